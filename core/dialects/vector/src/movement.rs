//! Ops that make vectors and rearrange their elements.

use irpad_eval::Eval;
use irpad_ir::prelude::*;
use irpad_tensor::mixed::{self, INDEX_LIST};

use crate::eval::movement as eval;
use crate::rules::*;

/// A position that gives poison.
pub const POISON: i64 = -1;

const LINE: Rule = VECTOR.ranks(1, 1);
const SCALABLE_LINE: Rule = Rule::Test("a scalable vector of rank 1", |cx, ty| ty.scalable_dims(cx) == [true]);

schema! {
    Broadcast {
        operands { source: ANY }
        results { result: VECTOR }
        syntax "$source attr-dict `:` type($source) `to` type($result)"
    }
    Cast {
        operands { source: VECTOR }
        results { result: VECTOR }
        syntax "$source attr-dict `:` type($source) `to` type($result)"
    }
    Transpose {
        operands { source: VECTOR }
        results { result: VECTOR }
        properties { permutation: DenseI64ArrayAttr }
        syntax "$source `,` $permutation attr-dict `:` type($source) `to` type($result)"
    }
    Shuffle {
        operands { v1: FIXED, v2: FIXED }
        results { result: LANES }
        properties { mask: DenseI64ArrayAttr }
        syntax "operands $mask attr-dict `:` type(operands)"
    }
    Interleave<T: VECTOR> {
        operands { lhs: T, rhs: T }
        results { result: T.map(doubled) }
        syntax "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)"
    }
    Deinterleave<T: LANES> {
        operands { source: T }
        results { res1: T.map(halved), res2: T.map(halved) }
        syntax "$source attr-dict `:` type($source) `->` type($res1)"
    }
    Extract {
        operands { source: VECTOR, position[]: INDEX }
        results { result: ANY }
        properties { static_position: DenseI64ArrayAttr }
        syntax "$source `` custom<DynamicIndexList>($position, $static_position) attr-dict `:` type($result) `from`
                type($source)" directives [&INDEX_LIST]
    }
    Insert<T: VECTOR> {
        operands { stored: ANY, dest: T, position[]: INDEX }
        results { result: T }
        properties { static_position: DenseI64ArrayAttr }
        syntax "$stored `,` $dest custom<DynamicIndexList>($position, $static_position) attr-dict `:` type($stored)
                `into` type($dest)" directives [&INDEX_LIST]
    }
    ToElements {
        operands { source: FIXED }
        results { elements[]: ANY }
        syntax "$source attr-dict `:` type($source)"
    }
    FromElements<T: FIXED> {
        operands { elements[]: T.element() }
        results { dest: T }
        syntax "$elements attr-dict `:` type($dest)"
    }
    ExtractSlice {
        operands { source: LANES }
        results { result: LANES }
        properties { offsets: I64ListAttr, sizes: I64ListAttr, strides: I64ListAttr }
        syntax "$source attr-dict `:` type($source) `to` type($result)"
    }
    InsertSlice<T: LANES> {
        operands { stored: LANES, dest: T }
        results { result: T }
        properties { offsets: I64ListAttr, strides: I64ListAttr }
        syntax "$stored `,` $dest attr-dict `:` type($stored) `into` type($dest)"
    }
    ScalableExtract {
        operands { source: SCALABLE_LINE }
        results { result: LINE }
        properties { pos: I64Attr }
        syntax "$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)"
    }
    ScalableInsert<T: SCALABLE_LINE> {
        operands { stored: LINE, dest: T }
        results { result: T }
        properties { pos: I64Attr }
        syntax "$stored `,` $dest `[` $pos `]` attr-dict `:` type($stored) `into` type($dest)"
    }
    Step {
        results { result: INDEX.vector().ranks(1, 1) }
        syntax "attr-dict `:` type($result)"
    }
    Scale {
        results { result: INDEX }
        syntax "attr-dict"
    }
}

/// An op whose operands and results all have one element type.
const fn moving(name: &'static str, schema: &'static Schema, eval: &'static Eval) -> OpDef {
    crate::op(name, schema, eval).pure().is(Traits::SAME_ELEMENT_TYPE)
}

ops! {
    /// Repeats a scalar or a vector along new leading dimensions, and along those of extent 1.
    BROADCAST = moving("vector.broadcast", Broadcast::SCHEMA, &Eval(eval::broadcast)).verify(verify_broadcast);
    /// The same elements in another shape.
    SHAPE_CAST = moving("vector.shape_cast", Cast::SCHEMA, &Eval(eval::reshape)).verify(verify_shape_cast);
    /// The same bits as other elements, along the last dimension.
    BITCAST = crate::op("vector.bitcast", Cast::SCHEMA, &Eval(eval::bitcast)).pure().verify(verify_bitcast);
    /// Permutes the dimensions.
    TRANSPOSE = moving("vector.transpose", Transpose::SCHEMA, &Eval(eval::transpose)).infer(infer_transpose);
    /// Picks rows of two vectors. The position -1 gives poison.
    SHUFFLE = moving("vector.shuffle", Shuffle::SCHEMA, &Eval(eval::shuffle)).infer(infer_shuffle);
    /// Takes elements from two vectors in turn.
    INTERLEAVE = moving("vector.interleave", Interleave::SCHEMA, &Eval(eval::interleave));
    /// The elements at even positions, and those at odd ones.
    DEINTERLEAVE = moving("vector.deinterleave", Deinterleave::SCHEMA, &Eval(eval::deinterleave))
        .names(Op::name_results_after_fields);
    /// The element or the row at a position. The position -1 gives poison.
    EXTRACT = crate::op("vector.extract", Extract::SCHEMA, &Eval(eval::extract)).pure().verify(verify_extract);
    /// A vector with the element or the row at a position replaced.
    INSERT = crate::op("vector.insert", Insert::SCHEMA, &Eval(eval::insert)).pure().verify(verify_insert);
    /// Every element, in row-major order.
    TO_ELEMENTS = moving("vector.to_elements", ToElements::SCHEMA, &Eval(eval::to_elements)).infer(infer_elements);
    /// Makes a vector of its elements, in row-major order.
    FROM_ELEMENTS = moving("vector.from_elements", FromElements::SCHEMA, &Eval(eval::from_elements))
        .verify(verify_from_elements);
    /// A block of a vector.
    EXTRACT_SLICE = moving("vector.extract_strided_slice", ExtractSlice::SCHEMA, &Eval(eval::extract_block))
        .infer(infer_extract_slice);
    /// A vector with a block replaced.
    INSERT_SLICE = moving("vector.insert_strided_slice", InsertSlice::SCHEMA, &Eval(eval::insert_block))
        .verify(verify_insert_slice);
    /// A stretch of a scalable vector.
    SCALABLE_EXTRACT = moving("vector.scalable.extract", ScalableExtract::SCHEMA, &Eval(eval::extract_block))
        .verify(|op, ir| check_aligned(ScalableExtract(op).pos(ir), op.ty(ir).extent(ir, 0)));
    /// A scalable vector with a stretch replaced.
    SCALABLE_INSERT = moving("vector.scalable.insert", ScalableInsert::SCHEMA, &Eval(eval::insert_block))
        .verify(|op, ir| check_aligned(ScalableInsert(op).pos(ir), type_of(op, ir, 0).extent(ir, 0)));
    /// The indices 0, 1, 2 and so on.
    STEP = crate::op("vector.step", Step::SCHEMA, &Eval(eval::step)).pure();
    /// The factor by which scalable dimensions grow. It is 1 in irpad's evaluator.
    VSCALE = crate::op("vector.vscale", Scale::SCHEMA, &Eval(eval::vscale)).pure().result_name("vscale");
}

fn with_last_extent(cx: &Context, ty: Type, change: fn(i64) -> Option<i64>) -> Option<Type> {
    let mut axes = axes(cx, ty);
    let last = axes.pop().unwrap_or(Axis::fixed(1));
    axes.push(Axis { extent: change(last.extent)?, ..last });
    ty.is_vector(cx).then(|| vector_of(cx, &axes, ty.element(cx)))
}

fn doubled(cx: &Context, ty: Type) -> Option<Type> {
    with_last_extent(cx, ty, |extent| extent.checked_mul(2))
}

fn halved(cx: &Context, ty: Type) -> Option<Type> {
    with_last_extent(cx, ty, |extent| (extent % 2 == 0).then_some(extent / 2))
}

fn verify_broadcast(op: Op, ir: &Ir) -> Result {
    let (source, result) = (type_of(op, ir, 0), op.ty(ir));
    let (from, to) = (axes(ir, source), axes(ir, result));
    let stretches = from.iter().rev().zip(to.iter().rev()).all(|(from, to)| from == to || *from == Axis::fixed(1));
    let fits = lane(ir, source) == result.element(ir) && from.len() <= to.len() && stretches;
    ensure!(fits, "cannot stretch {} to {}", source.show(ir), result.show(ir));
    Ok(())
}

fn verify_shape_cast(op: Op, ir: &Ir) -> Result {
    let types = [type_of(op, ir, 0), op.ty(ir)];
    let [Some(from), Some(to)] = types.map(|ty| ty.element_count(ir)) else { bail!("has too many elements to count") };
    ensure!(from == to, "takes {}, but gives {to}", count(from, "element"));
    let [from, to] = types.map(|ty| axes(ir, ty).iter().filter(|axis| axis.is_scalable).count());
    ensure!(from == to, "takes {}, but gives {to}", count(from, "scalable dimension"));
    Ok(())
}

fn verify_bitcast(op: Op, ir: &Ir) -> Result {
    let types = [type_of(op, ir, 0), op.ty(ir)];
    let [from, to] = types.map(|ty| ty.shape(ir).and_then(|shape| Some(shape.split_last()?.1)));
    ensure!(from == to, "can change only the last dimension, but casts {} to {}", types[0].show(ir), types[1].show(ir));
    let [from, to] = types.map(|ty| row_bits(ir, ty));
    ensure!(from == to, "takes {from} bits along the last dimension, but gives {to}");
    Ok(())
}

fn infer_transpose(op: Op, q: &Query) -> Result<Types> {
    let (source, permutation) = (q.type_of(op.operand(q, 0)), Transpose(op).permutation(q));
    one_for_each_axis(q, "permuted dimension", permutation.len(), source)?;
    let mut left: Vec<_> = axes(q, source).into_iter().map(Some).collect();
    let picked =
        permutation.iter().map(|&dim| left.get_mut(usize::try_from(dim).ok()?)?.take()).collect::<Option<Axes>>();
    let Some(picked) = picked else { bail!("needs each dimension once in its permutation, which is {permutation:?}") };
    Ok(smallvec![vector_of(q, &picked, source.element(q))])
}

fn infer_shuffle(op: Op, q: &Query) -> Result<Types> {
    let (types, mask) = ([0, 1].map(|at| q.type_of(op.operand(q, at))), Shuffle(op).mask(q));
    let [first, second] = types.map(|ty| axes(q, ty));
    ensure!(
        first.get(1..) == second.get(1..),
        "needs operands that differ only in their first extent, not {} and {}",
        types[0].show(q),
        types[1].show(q)
    );
    ensure!(!mask.is_empty(), "must pick at least one row");
    let [a, b] = [&first, &second].map(|axes| axes.first().map_or(1, |axis| axis.extent));
    if let Some(wrong) = mask.iter().find(|&row| !(POISON..a.saturating_add(b)).contains(row)) {
        bail!("picks row {wrong}, but its operands have {a} and {b}");
    }
    let result = [&[Axis::fixed(mask.len() as i64)], first.get(1..).unwrap_or_default()].concat();
    Ok(smallvec![vector_of(q, &result, types[0].element(q))])
}

/// The type of what lies at the op's position in `whole`.
fn type_at_position(op: Op, ir: &Ir, whole: Type) -> Result<Type> {
    let position = op.property(ir, "static_position").and_then(|list| list.as_i64_array(ir)).unwrap_or_default();
    mixed::verify("position", position.len(), position, op.field(ir, "position"))?;
    let axes = axes(ir, whole);
    let Some(rest) = axes.get(position.len()..) else {
        bail!("has {}, but {} has rank {}", count(position.len(), "position"), whole.show(ir), axes.len())
    };
    for (&at, axis) in position.iter().zip(&axes) {
        let fits = at == DYNAMIC || (POISON..axis.extent).contains(&at);
        ensure!(fits, "has the position {at} in a dimension of extent {}", axis.extent);
    }
    Ok(vector_or_scalar(ir, rest, whole.element(ir)))
}

fn verify_extract(op: Op, ir: &Ir) -> Result {
    let part = type_at_position(op, ir, type_of(op, ir, 0))?;
    // An element may come as a vector of one.
    let is_alike = |a: Type, b: Type| a == vector_of(ir, &[Axis::fixed(1)], b);
    if is_alike(op.ty(ir), part) || is_alike(part, op.ty(ir)) {
        Ok(())
    } else {
        expect_type(ir, "its result", op.ty(ir), part)
    }
}

fn verify_insert(op: Op, ir: &Ir) -> Result {
    let (stored, part) = (type_of(op, ir, 0), type_at_position(op, ir, op.ty(ir))?);
    let has_wrong_extents =
        stored.is_vector(ir) && stored.rank(ir) == part.rank(ir) && stored.element(ir) == part.element(ir);
    expect_type(ir, "the new part", stored, part)
        .map_err(|error| if has_wrong_extents { error.warning() } else { error })
}

fn infer_elements(op: Op, q: &Query) -> Result<Types> {
    let source = q.type_of(op.operand(q, 0));
    let total = source.element_count(q).filter(|&total| total <= u64::from(q.limits.ops));
    let Some(total) = total else { bail!("would have more results than the limit of {}", q.limits.ops) };
    Ok(smallvec![source.element(q); total as usize])
}

fn verify_from_elements(op: Op, ir: &Ir) -> Result {
    let (ty, given) = (op.ty(ir), op.operands(ir).len() as u64);
    ensure!(
        ty.element_count(ir) == Some(given),
        "has {}, which does not fill {}",
        count(given, "element"),
        ty.show(ir)
    );
    Ok(())
}

fn check_unit_strides(strides: &[i64], wanted: usize) -> Result {
    ensure!(strides.len() == wanted, "has {}, but needs {wanted}", count(strides.len(), "stride"));
    ensure!(strides.iter().all(|&stride| stride == 1), "needs strides of 1, not {strides:?}");
    Ok(())
}

/// Checks that a part lies inside an axis. A scalable one can only be taken whole.
fn check_part(dim: usize, whole: Axis, offset: i64, part: Axis) -> Result {
    let (size, extent) = (part.extent, whole.extent);
    let fits = offset >= 0 && size >= 1 && offset.checked_add(size).is_some_and(|end| end <= extent);
    ensure!(fits, "takes {size} from offset {offset} in dimension {dim}, whose extent is {extent}");
    let is_partial = (whole.is_scalable || part.is_scalable) && part != whole;
    ensure!(!is_partial, "must take all of dimension {dim}, with the same scaling, as it is scalable");
    Ok(())
}

fn infer_extract_slice(op: Op, q: &Query) -> Result<Types> {
    let (slice, source) = (ExtractSlice(op), q.type_of(op.operand(q, 0)));
    let (offsets, sizes, mut axes) = (slice.offsets(q), slice.sizes(q), axes(q, source));
    ensure!(sizes.len() == offsets.len(), "has {}, but {}", count(offsets.len(), "offset"), count(sizes.len(), "size"));
    check_unit_strides(&slice.strides(q), offsets.len())?;
    one_for_each_axis(q, "offset", offsets.len().max(axes.len()), source)?;
    for (dim, ((axis, offset), extent)) in axes.iter_mut().zip(offsets).zip(sizes).enumerate() {
        check_part(dim, *axis, offset, Axis { extent, ..*axis })?;
        axis.extent = extent;
    }
    Ok(smallvec![vector_of(q, &axes, source.element(q))])
}

fn verify_insert_slice(op: Op, ir: &Ir) -> Result {
    let (offsets, part, whole) = (InsertSlice(op).offsets(ir), axes(ir, type_of(op, ir, 0)), axes(ir, op.ty(ir)));
    one_for_each_axis(ir, "offset", offsets.len(), op.ty(ir))?;
    check_unit_strides(&InsertSlice(op).strides(ir), part.len())?;
    let Some(leading) = whole.len().checked_sub(part.len()) else {
        bail!("cannot put a vector of rank {} into one of rank {}", part.len(), whole.len())
    };
    whole.iter().zip(offsets).enumerate().try_for_each(|(dim, (&axis, offset))| match dim.checked_sub(leading) {
        Some(own) => check_part(dim, axis, offset, part[own]),
        None => check_part(dim, Axis::fixed(axis.extent), offset, Axis::fixed(1)),
    })
}

fn check_aligned(position: i64, length: i64) -> Result {
    ensure!(position >= 0 && position % length == 0, "needs a position that is a multiple of {length}, not {position}");
    Ok(())
}
