//! Folds and canonicalizations of the ops that make tensors, and of those that read one element or extent.

use irpad_base::arith;
use irpad_ir::prelude::*;

use super::casts::replace_with_new_cast;
use super::rules::asked_dim;
use super::*;
use crate::destination;
use crate::mixed::{self, Index};
use crate::slice::Slice;

/// The sizes of a `tensor.empty` or `tensor.generate`.
pub fn made_sizes(op: Op, ir: &Ir) -> mixed::Indices {
    mixed::merge(shape_of(ir, op.value(ir)), op.operands(ir))
}

/// A splat constant in the shape of the op's result.
pub(super) fn resized_splat(op: Op, ir: &Ir, attr: Option<Attr>) -> Option<Attr> {
    op.ty(ir).static_shape(ir)?;
    attr?.as_dense(ir).filter(|dense| dense.is_splat())?.reshaped(ir, op.ty(ir))
}

pub(super) fn fold_concat(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let &[input] = op.operands(rw) else { return None };
    Some(input.into())
}

pub(super) fn fold_gather(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    resized_splat(op, rw, known[0]).map(Fold::from)
}

pub(super) fn fold_rank(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    Some(rw.index_attr(op.operand(rw, 0).ty(rw).rank(rw)? as i64).into())
}

pub(super) fn fold_splat(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let scalar = known[0].filter(|attr| attr.bits(rw).is_some())?;
    op.ty(rw).static_shape(rw)?;
    rw.dense_attr(op.ty(rw), &[scalar]).ok().map(Fold::from)
}

pub(super) fn fold_from_elements(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let elements: Vec<Attr> = known.iter().copied().collect::<Option<_>>()?;
    rw.dense_attr(op.ty(rw), &elements).ok().map(Fold::from)
}

pub(super) fn fold_dim(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let (source, dim) = (Dim(op).source(rw), usize::try_from(known[1]?.as_i64(rw)?).ok()?);
    let (extent, rank) = (*shape_of(rw, source).get(dim)?, shape_of(rw, source).len());
    if extent != DYNAMIC {
        return Some(rw.index_attr(extent).into());
    }
    let producer = source.defining_op(rw)?;
    let sizes = if producer.is(rw, &GENERATE) {
        made_sizes(producer, rw)
    } else if producer.is(rw, &EXTRACT_SLICE) {
        Some(Slice::of(producer, rw).sizes).filter(|sizes| sizes.len() == rank)?
    } else {
        rw.set_operand(op, 0, sharper_source(rw, source)?);
        return Some(Fold::InPlace);
    };
    sizes.get(dim)?.as_value().map(Fold::from)
}

pub(super) fn dim_of_cast(op: Op, rw: &mut Rewriter) -> Option<()> {
    let source = cast_source(rw, Dim(op).source(rw)).filter(|source| source.ty(rw).rank(rw) != Some(0))?;
    rw.replace_with(op, DIM.build().operand(source).operand(Dim(op).index(rw)));
    Some(())
}

pub(super) fn dim_of_update(op: Op, rw: &mut Rewriter) -> Option<()> {
    rw.set_operand(op, 0, destination::tied_init(Dim(op).source(rw), rw)?);
    Some(())
}

pub(super) fn dim_of_reshape(op: Op, rw: &mut Rewriter) -> Option<()> {
    let shape = Dim(op).source(rw).defined_by(rw, &RESHAPE)?.operand(rw, 1);
    let mut extent = rw.value(EXTRACT.build().operand(shape).operands(&[Dim(op).index(rw)]));
    if extent.ty(rw) != Type::INDEX {
        extent = rw.value(arith::INDEX_CAST.build().operand(extent).result(Type::INDEX));
    }
    rw.replace_op(op, &[extent]);
    Some(())
}

pub(super) fn dim_of_empty(op: Op, rw: &mut Rewriter) -> Option<()> {
    let sizes = made_sizes(Dim(op).source(rw).defined_by(rw, &EMPTY)?, rw);
    rw.replace_op(op, &[sizes[asked_dim(op, rw)?].as_value()?]);
    Some(())
}

/// Moves the constant extents of `empty` or `generate` into its type.
pub(super) fn constant_extents(op: Op, rw: &mut Rewriter) -> Option<()> {
    let mut sizes = made_sizes(op, rw);
    mixed::fold_constants(rw, &mut sizes, |extent| extent >= 0).then_some(())?;
    let ty = op.ty(rw).with_shape(rw, &mixed::statics(&sizes));
    let mut new = op.def(rw).build().operands(&mixed::values(&sizes)).result(ty);
    if let Some(&body) = op.regions(rw).first() {
        new = new.region(rw.take_region(body));
    }
    let made = rw.value(new);
    replace_with_new_cast(rw, op, made)
}

/// The row-major position of an index, if it lies in the shape.
fn position(shape: &[i64], index: &[i64]) -> Option<u64> {
    shape.iter().zip(index).try_fold(0u64, |total, (&extent, at)| {
        (0..extent).contains(at).then(|| total.checked_mul(extent as u64)?.checked_add(*at as u64))?
    })
}

/// The element of a sparse constant, without writing the others out.
fn sparse_element(cx: &Context, attr: Attr, index: &[i64]) -> Option<Attr> {
    let &AttrKind::Sparse { ty, indices, values } = attr.kind(cx) else { return None };
    let (indices, values) = (indices.to_i64s(cx)?, values.as_dense(cx)?);
    match indices.chunks(index.len().max(1)).position(|entry| entry == index) {
        Some(entry) => ((entry as u64) < values.count()).then(|| values.element_attr(cx, entry as u64)),
        None => cx.number_attr(ty.element(cx), 0),
    }
}

pub(super) fn fold_extract(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let (tensor, dense) = (Extract(op).tensor(rw), known[0].and_then(|attr| attr.as_dense(rw)));
    if let Some(splat) = dense.filter(|dense| dense.is_splat() && dense.count() > 0) {
        return Some(splat.element_attr(rw, 0).into());
    }
    let index: Dims = known[1..].iter().map(|&attr| attr?.as_i64(rw)).collect::<Option<_>>()?;
    if let Some(insert) = tensor.defined_by(rw, &INSERT).map(Insert) {
        let is_same = |(&a, &b)| Index::Dynamic(a).equals(rw, Index::Dynamic(b));
        return insert.indices(rw).iter().zip(Extract(op).indices(rw)).all(is_same).then(|| insert.scalar(rw).into());
    }
    let position = position(shape_of(rw, tensor), &index)?;
    if let Some(list) = tensor.defined_by(rw, &FROM_ELEMENTS) {
        return list.operands(rw).get(usize::try_from(position).ok()?).map(|&element| element.into());
    }
    let element = dense.filter(|dense| position < dense.count()).map(|dense| dense.element_attr(rw, position));
    element.or_else(|| sparse_element(rw, known[0]?, &index)).map(Fold::from)
}

pub(super) fn fold_insert(_: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let dest = known[1]?.as_dense(rw).filter(|dense| dense.is_splat() && dense.count() > 0)?;
    (dest.element_attr(rw, 0) == known[0]?).then_some(known[1]?.into())
}

fn extract_from(op: Op, ir: &Ir, tensor: Value) -> NewOp {
    EXTRACT.build().operand(tensor).operands(Extract(op).indices(ir))
}

pub(super) fn extract_of_cast(op: Op, rw: &mut Rewriter) -> Option<()> {
    let source = cast_source(rw, Extract(op).tensor(rw)).filter(|source| source.ty(rw).rank(rw).is_some())?;
    rw.replace_with(op, extract_from(op, rw, source));
    Some(())
}

pub(super) fn extract_of_index_cast(op: Op, rw: &mut Rewriter) -> Option<()> {
    let source = Extract(op).tensor(rw).defined_by(rw, &arith::INDEX_CAST)?.operand(rw, 0);
    source.ty(rw).rank(rw)?;
    let element = rw.value(extract_from(op, rw, source));
    rw.replace_with(op, arith::INDEX_CAST.build().operand(element));
    Some(())
}

pub(super) fn extract_of_generate(op: Op, rw: &mut Rewriter) -> Option<()> {
    // A body that reads memory might find other contents here.
    let generate = Extract(op).tensor(rw).defined_by(rw, &GENERATE).filter(|generate| generate.has_no_effects(rw))?;
    let body = Generate(generate).body(rw);
    let mut mapping = Mapping::new(body.arguments(rw), Extract(op).indices(rw));
    for inner in body.ops(rw).filter(|inner| !inner.is(rw, &YIELD)).collect::<Vec<_>>() {
        rw.clone_op(inner, &mut mapping);
    }
    rw.replace_op(op, &mapping.get_all(body.yielded(rw)));
    Some(())
}
