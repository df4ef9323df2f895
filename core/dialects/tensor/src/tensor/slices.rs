//! Folds and canonicalizations of `extract_slice`, `insert_slice` and `parallel_insert_slice`.

use irpad_ir::prelude::*;
use irpad_ir::types::compatible_shapes;

use super::elements::resized_splat;
use super::*;
use crate::mixed::Index;
use crate::slice::{self, Slice};

fn same_slice(a: Op, b: Op, ir: &Ir) -> bool {
    Slice::of(a, ir) == Slice::of(b, ir)
}

pub fn fold_extract_slice(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let source = op.operand(rw, 0);
    if let Some(splat) = resized_splat(op, rw, known[0]) {
        return Some(splat.into());
    }
    if source.ty(rw) == op.ty(rw) && Slice::of(op, rw).covers(rw, shape_of(rw, source)) {
        return Some(source.into());
    }
    source
        .defined_by(rw, &INSERT_SLICE)
        .filter(|&insert| same_slice(insert, op, rw))
        .map(|insert| insert.operand(rw, 0).into())
}

pub fn fold_insert_slice(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let (source, dest, slice) = (op.operand(rw, 0), op.operand(rw, 1), Slice::of(op, rw));
    if source.ty(rw) == dest.ty(rw) && slice.covers(rw, shape_of(rw, dest)) {
        return Some(source.into());
    }
    let is_overwritten = |earlier: &Op| earlier.operand(rw, 0).ty(rw) == source.ty(rw) && same_slice(*earlier, op, rw);
    if let Some(earlier) = dest.defined_by(rw, &INSERT_SLICE).filter(is_overwritten) {
        rw.set_operand(op, 1, earlier.operand(rw, 1));
        return Some(Fold::InPlace);
    }
    let puts_back = |extract: Op| extract.operand(rw, 0) == dest && same_slice(extract, op, rw);
    let is_empty = slice.sizes.iter().any(|size| size.constant(rw) == Some(0));
    (is_empty || source.defined_by(rw, &EXTRACT_SLICE).is_some_and(puts_back)).then(|| dest.into())
}

/// The slice with its constant operands made static, and the type that its part then has.
fn with_constants(op: Op, ir: &Ir, whole: Value, part: Value) -> Option<(Slice, Type)> {
    let (mut slice, old) = (Slice::of(op, ir), shape_of(ir, part));
    let dropped = slice::dropped_dims(&slice.shape(), old);
    slice.fold_constants(ir).then_some(())?;
    slice.check_bounds(shape_of(ir, whole)).ok()?;
    let usual = Some(slice::reduce_to_rank(&slice.shape(), old.len())).filter(|usual| compatible_shapes(usual, old));
    let shape = usual.unwrap_or_else(|| slice::kept(&slice.shape(), &dropped));
    Some((slice, part.ty(ir).with_shape(ir, &shape)))
}

fn has_constant_entry(op: Op, ir: &Ir) -> bool {
    op.operands(ir).iter().any(|operand| operand.constant_i64(ir).is_some())
}

pub fn extract_at_constants(op: Op, rw: &mut Rewriter) -> Option<()> {
    let source = op.operand(rw, 0);
    let (slice, ty) = with_constants(op, rw, source, op.value(rw))?;
    let part = extract_slice(rw, source, &slice, Some(ty));
    replace_with_cast(rw, op, part)
}

pub fn slice_of_cast(op: Op, rw: &mut Rewriter) -> Option<()> {
    let source = sharper_source(rw, op.operand(rw, 0)).filter(|_| !has_constant_entry(op, rw))?;
    let slice = Slice::of(op, rw);
    slice.check_bounds(shape_of(rw, source)).ok()?;
    rw.replace_with(op, slice.add_to(EXTRACT_SLICE.build().operand(source), rw));
    Some(())
}

/// Replaces either kind of insertion with another of its kind.
fn replace_insertion(op: Op, rw: &mut Rewriter, source: Value, dest: Value, slice: &Slice) -> Option<()> {
    let new = rw.create(slice.add_to(op.def(rw).build().operand(source).operand(dest), rw));
    match new.results(rw).first() {
        Some(&result) => replace_with_cast(rw, op, result)?,
        None => rw.erase_op(op),
    }
    Some(())
}

pub fn insert_at_constants(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (source, dest) = (op.operand(rw, 0), op.operand(rw, 1));
    let (slice, ty) = with_constants(op, rw, dest, source)?;
    let place = if op.is(rw, &INSERT_SLICE) { op } else { op.parent_op(rw)? };
    let source = rw.aside(|rw| {
        rw.go_before(place);
        cast_to(rw, source, ty)
    });
    replace_insertion(op, rw, source, dest, &slice)
}

pub fn insert_of_casts(op: Op, rw: &mut Rewriter) -> Option<()> {
    let old = [op.operand(rw, 0), op.operand(rw, 1)];
    let [source, dest] = old.map(|value| sharper_source(rw, value).unwrap_or(value));
    ([source, dest] != old && !has_constant_entry(op, rw)).then_some(())?;
    let (mut slice, shape) = (Slice::of(op, rw), shape_of(rw, source));
    let dropped = slice::rank_reduction(&slice.shape(), shape, true)?;
    let kept = slice.sizes.iter_mut().zip(dropped).filter(|(_, dropped)| !dropped);
    for ((size, _), &extent) in kept.zip(shape).take_while(|(_, extent)| **extent != DYNAMIC) {
        *size = Index::Static(extent);
    }
    slice::rank_reduction(&slice.shape(), shape, false)?;
    slice.check_bounds(shape_of(rw, dest)).ok()?;
    replace_insertion(op, rw, source, dest, &slice)
}
