//! Ops that ask about a memref's shape and layout.

use irpad_base::arith;
use irpad_eval::Eval;
use irpad_ir::prelude::*;
use irpad_tensor::mixed::{self, Index, Indices};
use irpad_tensor::slice;

use crate::layout::{STRIDED, Strided, retyped};
use crate::*;

const HAS_DIMENSIONS: Rule =
    Rule::Test("a memref that is not of rank 0", |cx, ty| ty.is_memref(cx) && ty.rank(cx) != Some(0));

schema! {
    Dim {
        operands { source: HAS_DIMENSIONS, index: INDEX }
        results { result: INDEX }
        syntax "attr-dict $source `,` $index `:` type($source)"
    }
    Rank {
        operands { memref: MEMREF }
        results { result: INDEX }
        syntax "$memref attr-dict `:` type($memref)"
    }
    Address {
        operands { source: MEMREF }
        results { result: INDEX }
        syntax "$source `:` type($source) `->` type(results) attr-dict"
    }
    Metadata {
        operands { source: STRIDED }
        results { base_buffer: MEMREF.ranks(0, 0), offset: INDEX, sizes[]: INDEX, strides[]: INDEX }
        syntax "$source `:` type($source) `->` type(results) attr-dict"
    }
}

ops! {
    /// The extent of one dimension.
    DIM = OpDef::new("memref.dim", Dim::SCHEMA)
        .is(Traits::NO_EFFECTS)
        .speculatable(|op, ir| dimension(op, ir, op.operand(ir, 1).constant(ir)).is_some())
        .result_name("dim")
        .with(&Eval(eval::dim))
        .fold(fold_dim)
        .patterns(patterns![read_extent_from_shape]);
    /// The number of dimensions.
    RANK = OpDef::new("memref.rank", Rank::SCHEMA)
        .pure()
        .with(&Eval(eval::rank))
        .fold(|op, _, rw| Some(rw.index_attr(op.operand(rw, 0).ty(rw).rank(rw)? as i64).into()));
    /// The address of a memref's allocation.
    EXTRACT_ALIGNED_POINTER =
        OpDef::new("memref.extract_aligned_pointer_as_index", Address::SCHEMA).pure().result_name("intptr");
    /// The allocation, offset, sizes and strides of a memref.
    EXTRACT_STRIDED_METADATA = OpDef::new("memref.extract_strided_metadata", Metadata::SCHEMA)
        .pure()
        .names(|op, ir, name| op.name_results_after_fields(ir, name))
        .infer(|op, query| {
            let source = query.type_of(op.operand(query, 0));
            let numbers = std::iter::repeat_n(Type::INDEX, 1 + 2 * source.rank(query).unwrap_or(0));
            Ok([retyped(query, source, &[], None)].into_iter().chain(numbers).collect())
        })
        .with(&Eval(eval::metadata))
        .patterns(patterns![use_known_metadata]);
}

/// Creates a `memref.dim`, or what it folds to.
pub fn dim(rw: &mut Rewriter, memref: Value, dimension: usize) -> Value {
    let index = arith::index_constant(rw, dimension as i64);
    rw.folded_value(DIM.build().operand(memref).operand(index))
}

/// The dimension that a `memref.dim` asks for, if its memref is known to have it.
fn dimension(op: Op, ir: &Ir, index: Option<Attr>) -> Option<usize> {
    usize::try_from(index?.as_i64(ir)?).ok().filter(|&at| Some(at) < op.operand(ir, 0).ty(ir).rank(ir))
}

/// The extents of a memref as the op that makes it was given them.
fn given_sizes(ir: &Ir, memref: Value) -> Option<Indices> {
    let maker = memref.defining_op(ir)?;
    let is = |defs: &[&OpDef]| defs.contains(&maker.def(ir));
    if is(&[&SUBVIEW]) {
        return Some(slice::kept(&mixed::read(maker, ir, "sizes"), &crate::subview::dropped_dims(maker, ir)?));
    }
    if is(&[&REINTERPRET_CAST]) {
        return Some(mixed::read(maker, ir, "sizes"));
    }
    is(&[&ALLOC, &ALLOCA, &VIEW]).then(|| Some(mixed::merge(memref.ty(ir).shape(ir)?, maker.field(ir, "sizes"))))?
}

fn fold_dim(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let (source, at) = (op.operand(rw, 0), dimension(op, rw, known[1])?);
    let extent = Some(source.ty(rw).extent(rw, at)).filter(|&extent| extent != DYNAMIC).map(Index::Static);
    match extent.or_else(|| given_sizes(rw, source)?.get(at).copied()) {
        Some(extent) => Some(extent.to_mixed(rw).into()),
        None => fold_operand_casts(op, known, rw),
    }
}

/// The extent of a `memref.reshape` is in its shape operand, as that was when it ran.
fn read_extent_from_shape(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (reshape, index) = (op.operand(rw, 0).defined_by(rw, &RESHAPE)?, op.operand(rw, 1));
    let is_available = match index.block(rw) == reshape.block(rw) {
        true => index.defining_op(rw).is_none_or(|maker| maker.is_before(rw, reshape)),
        false => {
            let (outer, inner) = (index.region(rw)?, reshape.parent_region(rw)?);
            op.block(rw) == reshape.block(rw) || (outer != inner && outer.encloses(rw, inner))
        }
    };
    is_available.then(|| rw.go_after(reshape))?;
    let mut extent = rw.value(LOAD.build().operand(reshape.operand(rw, 1)).operands(&[index]));
    if extent.ty(rw) != Type::INDEX {
        extent = rw.value(arith::INDEX_CAST.build().operand(extent).result(Type::INDEX));
    }
    rw.replace_op(op, &[extent]);
    Some(())
}

/// The offset, sizes and strides of a memref: from its type where that has them, and otherwise from `given`.
pub(crate) fn best_known(ir: &Ir, ty: Type, given: impl IntoIterator<Item = Index>) -> Option<Indices> {
    let layout = Strided::of(ir, ty)?;
    let declared = [&[layout.offset], ty.shape(ir)?, &layout.strides].concat();
    let best = |(number, given): (i64, Index)| if number == DYNAMIC { given.folded(ir) } else { Index::Static(number) };
    Some(declared.into_iter().zip(given).map(best).collect())
}

impl Metadata {
    pub(crate) fn numbers(self, ir: &Ir) -> Option<Indices> {
        best_known(ir, self.source(ir).ty(ir), self.results(ir)[1..].iter().map(|&result| result.into()))
    }
}

fn use_known_metadata(op: Op, rw: &mut Rewriter) -> Option<()> {
    let before = rw.revision();
    let results = op.results(rw)[1..].to_vec();
    for (result, number) in results.into_iter().zip(Metadata(op).numbers(rw)?) {
        if number.as_value().is_none() && !result.is_unused(rw) {
            let constant = number.materialize(rw);
            rw.replace_uses(result, constant);
        }
    }
    let source = op.operand(rw, 0).defined_by(rw, &CAST).map(|cast| cast.operand(rw, 0));
    if let Some(source) = source.filter(|source| STRIDED.accepts(rw, source.ty(rw))) {
        rw.set_operand(op, 0, source);
    }
    (rw.revision() != before).then_some(())
}
