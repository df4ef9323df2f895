//! Folding `tensor.cast` into the ops around it.

use irpad_ir::prelude::*;
use irpad_ir::types::compatible_shapes;

use super::*;
use crate::destination;
use crate::mixed::{self, Index, Values};
use crate::slice::{self, Slice};

/// Whether `to` is a ranked tensor type that knows every extent that `from` does.
pub fn refines(cx: &Context, from: Type, to: Type) -> bool {
    let (Some(before), Some(after)) = (from.shape(cx), to.shape(cx)) else { return false };
    from.is_tensor(cx)
        && from.with_shape(cx, after) == to
        && before.len() == after.len()
        && before.iter().zip(after).all(|(&before, &after)| before == DYNAMIC || after != DYNAMIC)
}

/// The source of the `tensor.cast` that defines `value`.
pub fn cast_source(ir: &Ir, value: Value) -> Option<Value> {
    Some(value.defined_by(ir, &CAST)?.operand(ir, 0))
}

/// The source of the `tensor.cast` that defines `value`, if the cast only forgets extents.
pub fn sharper_source(ir: &Ir, value: Value) -> Option<Value> {
    cast_source(ir, value).filter(|source| refines(ir, value.ty(ir), source.ty(ir)))
}

/// Replaces `op` with a value, through a cast if the types differ.
pub fn replace_with_cast(rw: &mut Rewriter, op: Op, value: Value) -> Option<()> {
    let value = cast_to(rw, value, op.ty(rw));
    rw.replace_op(op, &[value]);
    Some(())
}

/// Replaces `op` with a cast of the value, even if that has its type.
pub(super) fn replace_with_new_cast(rw: &mut Rewriter, op: Op, value: Value) -> Option<()> {
    rw.replace_with(op, CAST.build().operand(value));
    Some(())
}

/// What two types together say of a shape: `None` if they disagree, and `Some(None)` if neither has a rank.
fn known_together(a: Option<&[i64]>, b: Option<&[i64]>) -> Option<Option<Dims>> {
    let (Some(a), Some(b)) = (a, b) else { return Some(a.or(b).map(Dims::from)) };
    compatible_shapes(a, b).then(|| Some(a.iter().zip(b).map(|(&a, &b)| a.max(b)).collect()))
}

pub(super) fn chained_casts(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (middle, source) = (op.operand(rw, 0), cast_source(rw, op.operand(rw, 0))?);
    let ends = known_together(source.ty(rw).shape(rw), op.ty(rw).shape(rw))?;
    (known_together(ends.as_deref(), middle.ty(rw).shape(rw))? == ends).then_some(())?;
    replace_with_new_cast(rw, op, source)
}

pub(super) fn chained_bitcasts(op: Op, rw: &mut Rewriter) -> Option<()> {
    let source = op.operand(rw, 0).defined_by(rw, &BITCAST)?.operand(rw, 0);
    source.ty(rw).shape_is_compatible(rw, op.ty(rw)).then_some(())?;
    rw.replace_with(op, BITCAST.build().operand(source));
    Some(())
}

/// The op of this kind whose result the cast only adds extents to.
fn refined_producer(cast: Op, ir: &Ir, def: &OpDef) -> Option<Op> {
    cast.operand(ir, 0).defined_by(ir, def).filter(|producer| refines(ir, producer.ty(ir), cast.ty(ir)))
}

pub(super) fn cast_of_slice(op: Op, rw: &mut Rewriter) -> Option<()> {
    let producer = refined_producer(op, rw, &EXTRACT_SLICE).filter(|producer| producer.ty(rw) != op.ty(rw))?;
    let (source, mut slice) = (producer.operand(rw, 0), Slice::of(producer, rw));
    let dropped = slice::rank_reduction(&slice.shape(), shape_of(rw, producer.value(rw)), false)?;
    let kept = slice.sizes.iter_mut().zip(dropped).filter(|(_, dropped)| !dropped);
    for ((size, _), &extent) in kept.zip(shape_of(rw, op.value(rw))).filter(|(_, extent)| **extent != DYNAMIC) {
        *size = Index::Static(extent);
    }
    slice.check_bounds(shape_of(rw, source)).ok()?;
    rw.replace_with(op, slice.add_to(EXTRACT_SLICE.build().operand(source), rw));
    Some(())
}

pub(super) fn cast_of_empty(op: Op, rw: &mut Rewriter) -> Option<()> {
    let producer = refined_producer(op, rw, &EMPTY)?;
    let sizes = mixed::merge(shape_of(rw, producer.value(rw)), producer.operands(rw));
    let still_dynamic = sizes.iter().zip(shape_of(rw, op.value(rw))).filter(|(_, extent)| **extent == DYNAMIC);
    let extents: Values = still_dynamic.filter_map(|(size, _)| size.as_value()).collect();
    rw.replace_with(op, EMPTY.build().operands(&extents));
    Some(())
}

/// Replaces an op in destination-passing style with a copy that has other operands, and casts of its results.
pub fn replace_with_operands(rw: &mut Rewriter, op: Op, operands: &[Value]) -> Op {
    let mut types = rw.types_of(&operands[destination::init_positions(op, rw).unwrap_or_default()]);
    types.retain(|ty| ty.is_tensor(rw));
    let mut new = op.rebuild(rw).without_operands().operands(operands).results(&types);
    for region in op.regions(rw).to_vec() {
        new = new.region(rw.take_region(region));
    }
    let new = rw.create(new);
    let pairs: Vec<_> = new.results(rw).iter().copied().zip(op.result_types(rw)).collect();
    let results: Values = pairs.into_iter().map(|(result, ty)| cast_to(rw, result, ty)).collect();
    rw.replace_op(op, &results);
    new
}

/// Lets an op in destination-passing style read the sources of casts that only forget extents.
pub fn absorb_operand_casts(op: Op, rw: &mut Rewriter) -> Option<()> {
    op.operands(rw).iter().find_map(|&operand| sharper_source(rw, operand))?;
    let operands: Values = op.operands(rw).iter().map(|&old| sharper_source(rw, old).unwrap_or(old)).collect();
    replace_with_operands(rw, op, &operands);
    Some(())
}

pub(super) fn concat_of_one(op: Op, rw: &mut Rewriter) -> Option<()> {
    let &[input] = op.operands(rw) else { return None };
    replace_with_new_cast(rw, op, input)
}

fn joined_shape(op: Op, ir: &Ir) -> Option<Dims> {
    concat_shape(Concat(op).dim(ir), op.operands(ir).iter().map(|&input| shape_of(ir, input))).ok()
}

/// What one input knows of the dimensions that are not joined holds of the others.
pub(super) fn refine_concat_inputs(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (mut shape, dim, mut changed) = (joined_shape(op, rw)?, Concat(op).dim(rw) as usize, None);
    for (position, input) in op.operands(rw).to_vec().into_iter().enumerate() {
        shape[dim] = input.ty(rw).extent(rw, dim);
        if *shape != *shape_of(rw, input) {
            let cast = cast_to(rw, input, input.ty(rw).with_shape(rw, &shape));
            rw.set_operand(op, position, cast);
            changed = Some(());
        }
    }
    changed
}

pub(super) fn refine_concat_result(op: Op, rw: &mut Rewriter) -> Option<()> {
    let ty = op.ty(rw).with_shape(rw, &joined_shape(op, rw)?);
    (!refines(rw, ty, op.ty(rw))).then_some(())?;
    let concat = rw.value(op.rebuild(rw).attrs(Attr::EMPTY_DICT).result(ty));
    replace_with_new_cast(rw, op, concat)
}
