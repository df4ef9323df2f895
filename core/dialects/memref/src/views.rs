//! Views that arrange the same memory anew.

use irpad_eval::Eval;
use irpad_ir::prelude::*;
use irpad_ir::types::show_shape;
use irpad_tensor::mixed::{self, INDEX_LIST, Index, Indices};
use irpad_tensor::slice::{self, Slice};

use crate::allocation::{check_plain_layouts, check_same_element, check_same_space, check_sizes, with_constant_sizes};
use crate::casts::replace_with_cast_of;
use crate::layout::{STRIDED, Strided};
use crate::metadata::{Metadata, best_known};
use crate::*;

const BYTES: Rule = I8.memref().ranks(1, 1);
const EXTENTS: Rule = SIGNLESS_INT_OR_INDEX.memref().ranks(1, 1);

property! {
    /// Written without `affine_map<>`.
    BareMapAttr<'c>: "an affine map",
    AttrSyntax::Custom(|p| p.affine_map().map(|map| p.map_attr(map)), |p, attr| _ = attr.as_map(p.cx).map(|map| p.affine_map(map))),
    |cx, attr| -> &'c AffineMap { attr.as_map(cx) }
}

schema! {
    Reinterpret {
        operands { source: MEMREF, offsets[]: INDEX, sizes[]: INDEX, strides[]: INDEX }
        results { result: STRIDED }
        properties { static_offsets: DenseI64ArrayAttr, static_sizes: DenseI64ArrayAttr, static_strides: DenseI64ArrayAttr }
        syntax "$source `to` `offset` `` `:` custom<DynamicIndexList>($offsets, $static_offsets)
                `` `,` `sizes` `` `:` custom<DynamicIndexList>($sizes, $static_sizes)
                `` `,` `strides` `` `:` custom<DynamicIndexList>($strides, $static_strides)
                attr-dict `:` type($source) `to` type($result)"
        directives [&INDEX_LIST]
    }
    Transpose {
        operands { source: STRIDED }
        results { result: STRIDED }
        properties { permutation: BareMapAttr }
        syntax "$source $permutation attr-dict `:` type($source) `to` type($result)"
    }
    ByteView {
        operands { source: BYTES, shift: INDEX, sizes[]: INDEX }
        results { result: RANKED_MEMREF }
        syntax "$source `[` $shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)"
    }
    Reshape {
        operands { source: MEMREF, shape: EXTENTS }
        results { result: MEMREF }
        syntax "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)"
    }
}

const fn view(name: &'static str, schema: &'static Schema) -> OpDef {
    OpDef::new(name, schema).pure().result_name(name.split_at("memref.".len()).1)
}

ops! {
    /// A view of a memref's allocation with any offset, sizes and strides.
    REINTERPRET_CAST = view("memref.reinterpret_cast", Reinterpret::SCHEMA)
        .verify(verify_reinterpret)
        .with(&Eval(eval::reinterpret))
        .fold(fold_reinterpret)
        .patterns(patterns![reinterpret_the_original, make_known_layout_static]);
    /// A view with the dimensions in another order.
    TRANSPOSE = view("memref.transpose", Transpose::SCHEMA).verify(verify_transpose).with(&Eval(eval::transpose)).fold(fold_transpose);
    /// A view of bytes as elements of any type.
    VIEW = view("memref.view", ByteView::SCHEMA)
        .verify(verify_view)
        .with(&Eval(eval::byte_view))
        .fold(fold_view)
        .patterns(patterns![make_constant_sizes_static, view_before_cast]);
    /// A view whose shape is read from another memref.
    RESHAPE = view("memref.reshape", Reshape::SCHEMA).verify(verify_reshape).with(&Eval(eval::reshape));
}

/// The offset, sizes and strides that a `memref.reinterpret_cast` is given.
pub(crate) fn given_layout(op: Op, ir: &Ir) -> Indices {
    let Slice { offsets, sizes, strides } = Slice::of(op, ir);
    [offsets, sizes, strides].into_iter().flatten().collect()
}

fn verify_reinterpret(op: Op, ir: &Ir) -> Result {
    let (ty, rank) = (op.ty(ir), op.ty(ir).rank(ir).unwrap_or(0));
    slice::verify_lists(op, ir, [1, rank, rank])?;
    check_same_space(op, ir)?;
    check_same_element(op, ir)?;
    let given = mixed::statics(&given_layout(op, ir));
    let declared = best_known(ir, ty, given.iter().map(|&number| number.into())).unwrap_or_default();
    let (sizes, strides) = given[1..].split_at(rank);
    let [offset, sizes, strides] = [&given[..1], sizes, strides].map(show_shape);
    ensure!(
        mixed::statics(&declared) == given,
        "is given the offset {offset}, the sizes {sizes} and the strides {strides}, which is not what {} says",
        ty.show(ir)
    );
    Ok(())
}

fn fold_reinterpret(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let source = op.operand(rw, 0);
    let starts_at_origin = |view: Op| mixed::all_are(rw, &mixed::read(view, rw, "offsets"), 0);
    let keeps_allocation = |maker: &Op| {
        maker.is(rw, &REINTERPRET_CAST) || maker.is(rw, &CAST) || (maker.is(rw, &SUBVIEW) && starts_at_origin(*maker))
    };
    if let Some(maker) = source.defining_op(rw).filter(|maker| *maker != op).filter(keeps_allocation) {
        rw.set_operand(op, 0, maker.operand(rw, 0));
        return Some(Fold::InPlace);
    }
    // With a dynamic offset or stride, equal types do not make equal views.
    let is_plain = |layout: Strided| layout.offset == 0 && !layout.strides.contains(&DYNAMIC);
    let ty = op.ty(rw);
    (source.ty(rw) == ty && ty.static_shape(rw).is_some() && Strided::of(rw, ty).is_some_and(is_plain))
        .then_some(source.into())
}

fn reinterpret_the_original(op: Op, rw: &mut Rewriter) -> Option<()> {
    let metadata: Metadata = op.operand(rw, 0).defining_op(rw)?.cast(rw)?;
    let (original, ty) = (metadata.source(rw), op.ty(rw));
    if metadata.numbers(rw) == best_known(rw, ty, given_layout(op, rw)) && can_cast(rw, original.ty(rw), ty) {
        let same = if original.ty(rw) == ty { original } else { cast(rw, original, ty) };
        rw.replace_op(op, &[same]);
    } else {
        rw.set_operand(op, 0, original);
    }
    Some(())
}

fn make_known_layout_static(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (given, old) = (given_layout(op, rw), op.ty(rw));
    let known = best_known(rw, old, given.clone()).filter(|known| *known != given)?;
    let (extents, strides) = known.split_at(1 + old.rank(rw)?);
    extents.iter().all(|number| !matches!(number, Index::Static(..0))).then_some(())?;
    let slice = Slice { offsets: extents[..1].into(), sizes: extents[1..].into(), strides: strides.into() };
    let ty =
        Strided { strides: mixed::statics(strides), offset: known[0].or_dynamic() }.memref(rw, &slice.shape(), old);
    replace_with_cast_of(rw, op, slice.add_to(REINTERPRET_CAST.build().operand(op.operand(rw, 0)), rw).result(ty))
}

impl Transpose {
    /// For each dimension of the result, that of the source.
    pub(crate) fn order(self, ir: &Ir) -> Option<Vec<usize>> {
        let map = self.permutation(ir);
        let order: Vec<_> = map.results.iter().map(|result| Some(result.as_dim()? as usize)).collect::<Option<_>>()?;
        let is_whole = irpad_eval::exec::other_axes(map.dims as usize, &order).is_ok_and(|rest| rest.is_empty());
        (is_whole && map.symbols == 0).then_some(order)
    }
}

fn verify_transpose(op: Op, ir: &Ir) -> Result {
    let (source, declared) = (op.operand(ir, 0).ty(ir), op.ty(ir));
    let (Some(shape), Some(layout)) = (source.shape(ir), Strided::of(ir, source)) else { return Ok(()) };
    let order = Transpose(op).order(ir).filter(|order| order.len() == shape.len());
    let order =
        order.ok_or_else(|| error!("needs a map that lists each of {} once", count(shape.len(), "dimension")))?;
    let permuted = |all: &[i64]| order.iter().map(|&from| all[from]).collect::<Dims>();
    let expected = Strided { strides: permuted(&layout.strides), ..layout }.memref(ir, &permuted(shape), source);
    let facts = |ty: Type| (ty.shape(ir), ty.element(ir), memory_space(ir, ty), Strided::of(ir, ty));
    ensure!(facts(expected) == facts(declared), "has the type {}, but gives {}", declared.show(ir), expected.show(ir));
    Ok(())
}

fn fold_transpose(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let (source, map) = (op.operand(rw, 0), Transpose(op).permutation(rw));
    if map.is_identity() && source.ty(rw) == op.ty(rw) {
        return Some(source.into());
    }
    let earlier: Transpose = source.defining_op(rw).filter(|&maker| maker != op)?.cast(rw)?;
    let results = map.results.iter().map(|result| result.replace(&earlier.permutation(rw).results, &[])).collect();
    rw.set_attr(op, "permutation", rw.map_attr(AffineMap { results, ..*map }));
    rw.set_operand(op, 0, earlier.source(rw));
    Some(Fold::InPlace)
}

fn verify_view(op: Op, ir: &Ir) -> Result {
    check_plain_layouts(op, ir)?;
    check_same_space(op, ir)?;
    check_sizes(op, ir, ByteView(op).sizes(ir))
}

fn fold_view(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let (source, ty) = (op.operand(rw, 0), op.ty(rw));
    (source.ty(rw) == ty && ty.static_shape(rw).is_some() && known[1]?.as_i64(rw) == Some(0)).then_some(source.into())
}

fn make_constant_sizes_static(op: Op, rw: &mut Rewriter) -> Option<()> {
    let this = ByteView(op);
    let (ty, sizes) = with_constant_sizes(op, rw, this.sizes(rw))?;
    replace_with_cast_of(
        rw,
        op,
        VIEW.build().operand(this.source(rw)).operand(this.shift(rw)).operands(&sizes).result(ty),
    )
}

fn view_before_cast(op: Op, rw: &mut Rewriter) -> Option<()> {
    let bytes = op.operand(rw, 0).defined_by(rw, &CAST)?.operand(rw, 0);
    (BYTES.accepts(rw, bytes.ty(rw)) && layout_of(rw, bytes.ty(rw)).is_none()).then(|| rw.set_operand(op, 0, bytes))
}

fn verify_reshape(op: Op, ir: &Ir) -> Result {
    check_same_element(op, ir)?;
    check_plain_layouts(op, ir)?;
    let extents = Reshape(op).shape(ir).ty(ir);
    if let Some(rank) = op.ty(ir).rank(ir) {
        ensure!(
            extents.extent(ir, 0) == rank as i64,
            "needs a shape of {}, not {}",
            count(rank, "extent"),
            extents.show(ir)
        );
    }
    Ok(())
}
