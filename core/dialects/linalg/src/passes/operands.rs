//! Patterns that leave a `linalg.generic` with fewer operands, or with fewer reasons to wait for them.

use std::collections::HashMap;

use irpad_base::arith;
use irpad_ir::prelude::*;
use irpad_tensor::mixed::Values;
use irpad_tensor::tensor;

use crate::{FILL, Nest, Structured, build, maps};

fn on_tensors(op: Op, ir: &Ir) -> Option<Structured> {
    Some(Structured(op)).filter(|op| op.is_on_tensors(ir))
}

fn element(op: Structured, ir: &Ir, position: usize) -> Value {
    op.body(ir).arguments(ir)[position]
}

/// Whether the operands that are not `dropped` still give every loop its size.
fn can_drop(nest: &Nest, dropped: &[bool]) -> bool {
    maps::sources(nest.loops(), nest.maps.iter().zip(dropped).filter(|(_, dropped)| !**dropped).map(|(map, _)| map))
        .is_some()
}

/// Replaces `op` with one without the `dropped` operands, whose elements and results are unused by now.
fn drop_operands(op: Structured, rw: &mut Rewriter, dropped: &[bool]) -> Option<()> {
    let (mut nest, body, inputs) = (op.nest(rw), op.body(rw), op.inputs(rw).len());
    let (dropped_inputs, dropped_outputs) = dropped.split_at(inputs);
    let kept = irpad_tensor::slice::kept::<Value>;
    let mut flags = dropped.iter();
    nest.maps.retain(|_| flags.next() == Some(&false));
    rw.set_operands(body.terminator(rw)?, "values", &kept(body.yielded(rw), dropped_outputs));
    rw.retain_arguments(body.entry(rw)?, |position| !dropped[position]);
    let new =
        build::generic_op(rw, &kept(op.inputs(rw), dropped_inputs), &kept(op.outputs(rw), dropped_outputs), &nest);
    let new = ["doc", "library_call"].into_iter().fold(new, |new, name| new.prop(name, op.property(rw, name)));
    let body = rw.take_region(body);
    let new = rw.create(new.attrs(op.attrs(rw)).region(body));
    for (position, old) in kept(op.results(rw), dropped_outputs).into_iter().enumerate() {
        rw.replace_uses(old, new.results(rw)[position]);
    }
    rw.erase_op(*op);
    Some(())
}

pub fn filled_inputs(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (op, mut changed) = (on_tensors(op, rw)?, None);
    for position in 0..op.inputs(rw).len() {
        if let Some(fill) = op.operand(rw, position).defined_by(rw, &FILL).filter(|_| op.reads(rw, position)) {
            rw.replace_uses(element(op, rw, position), fill.operand(rw, 0));
            changed = Some(());
        }
    }
    changed
}

/// An input that is a constant number, or a splat of one, is that number in the body.
pub fn constant_input(op: Op, rw: &mut Rewriter) -> Option<()> {
    let op = on_tensors(op, rw)?;
    let only = |position: usize| (0..op.operands(rw).len()).map(|at| at == position).collect::<Vec<_>>();
    let number = |(position, input): (usize, &Value)| {
        let number = input
            .constant(rw)?
            .scalar_or_splat(rw)
            .filter(|number| number.ty(rw) == Some(element(op, rw, position).ty(rw)))?;
        (number.bits(rw).is_some() && can_drop(&op.nest(rw), &only(position)))
            .then(|| (position, number, only(position)))
    };
    let (position, number, dropped) = op.inputs(rw).iter().enumerate().find_map(number)?;
    let scalar = rw.materialize(&arith::DIALECT, number, number.ty(rw)?)?;
    rw.replace_uses(element(op, rw, position), scalar);
    drop_operands(op, rw, &dropped)
}

/// An output whose every element is overwritten unread might as well be empty.
pub fn unread_outputs(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (op, mut changed) = (on_tensors(op, rw)?, None);
    for position in op.inputs(rw).len()..op.operands(rw).len() {
        let (output, ty) = (op.operand(rw, position), op.operand(rw, position).ty(rw));
        if op.reads(rw, position) || output.defined_by(rw, &tensor::EMPTY).is_some() || ty.encoding(rw).is_some() {
            continue;
        }
        if maps::picked_dims(&op.nest(rw).maps[position]).is_some() {
            let sizes = tensor::sizes(rw, output);
            let empty = tensor::empty(rw, &sizes, ty.element(rw));
            rw.set_operand(*op, position, empty);
            changed = Some(());
        }
    }
    changed
}

/// Drops the operands that nothing reads, and those that repeat an earlier one.
pub fn needless_operands(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (op, nest, inputs) = (Structured(op), Structured(op).nest(rw), Structured(op).inputs(rw).len());
    let candidates = if op.is_on_tensors(rw) { nest.maps.len() } else { inputs };
    let (mut dropped, mut firsts, mut repeats) = (vec![false; nest.maps.len()], HashMap::new(), Vec::new());
    for position in 0..candidates {
        let (own, output) = (element(op, rw, position), position.checked_sub(inputs));
        let yielded = output.map(|output| op.body(rw).yielded(rw)[output]);
        let is_unread = own.is_unused(rw) || own.has_one_use(rw) && yielded == Some(own);
        dropped[position] = is_unread && output.is_none_or(|output| op.results(rw)[output].is_unused(rw));
        dropped[position] = dropped[position] && can_drop(&nest, &dropped);
        if !dropped[position] && (output.is_none() || own.is_unused(rw)) {
            let first = *firsts.entry((op.operand(rw, position), &nest.maps[position], yielded)).or_insert(position);
            dropped[position] = first != position;
            repeats.extend(dropped[position].then_some((position, first)));
        }
    }
    // Without any shaped operand, the op would be on neither tensors nor memrefs.
    let rest: Values = irpad_tensor::slice::kept(op.operands(rw), &dropped);
    (dropped.contains(&true) && (rest.is_empty() || rest.iter().any(|operand| operand.ty(rw).is_shaped(rw))))
        .then_some(())?;
    for (position, first) in repeats {
        let [old, new] = [position, first]
            .map(|at| at.checked_sub(inputs).map_or(element(op, rw, at), |output| op.results(rw)[output]));
        rw.replace_uses(old, new);
    }
    drop_operands(op, rw, &dropped)
}

/// Stops updating an output that only its own update reads.
pub fn unused_accumulations(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (op, mut changed) = (on_tensors(op, rw)?, None);
    for output in (0..op.results(rw).len()).filter(|&output| op.results(rw)[output].is_unused(rw)).collect::<Vec<_>>() {
        let (total, yielded) = (element(op, rw, op.inputs(rw).len() + output), op.body(rw).yielded(rw)[output]);
        let update =
            total.users(rw).next().filter(|update| update.results(rw) == [yielded] && update.has_no_effects(rw));
        if let Some(update) = update.filter(|_| total.has_one_use(rw) && yielded.has_one_use(rw)) {
            rw.replace_op(update, &[total]);
            rw.revisit(*op);
            changed = Some(());
        }
    }
    changed
}
