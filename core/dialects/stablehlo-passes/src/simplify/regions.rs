//! Rewrites of reductions, sorts and loops.

use irpad_ir::prelude::*;
use irpad_stablehlo::ops::*;
use rustc_hash::FxHashSet;

use crate::build::*;
use crate::folder::reduce_nothing;

pub fn add_patterns(greedy: &mut Greedy) {
    greedy.add(&REDUCE, patterns![reduce_nothing, reduce_empty, reduce_to_outer_values, drop_unused_reductions]);
    greedy.add(&SORT, patterns![drop_unused_rows, name_last_dimension]).add(&WHILE, patterns![capture_invariants]);
}

/// Replaces each result with a scalar of its elements, repeated.
fn replace_with_scalars(op: Op, rw: &mut Rewriter, scalars: &[Value]) -> Option<()> {
    let pairs: Vec<_> = scalars.iter().copied().zip(op.result_types(rw)).collect();
    let fits = |&(scalar, ty): &(Value, Type)| {
        ty.static_shape(rw).is_some() && scalar.ty(rw) == rw.tensor_type(&[], ty.element(rw))
    };
    (pairs.iter().all(fits) && op.has_no_effects(rw)).then_some(())?;
    let values: Vec<_> =
        pairs.into_iter().map(|(scalar, ty)| rw.value(broadcast_op(rw, scalar, &[]).result(ty))).collect();
    rw.replace_op(op, &values);
    Some(())
}

fn reduce_empty(op: Op, rw: &mut Rewriter) -> Option<()> {
    shape_of(rw, op.operand(rw, 0))
        .contains(&0)
        .then(|| replace_with_scalars(op, rw, &Vec::from(Reduce(op).init_values(rw))))?
}

fn reduce_to_outer_values(op: Op, rw: &mut Rewriter) -> Option<()> {
    let body = Reduce(op).body(rw);
    let is_constant = body.yielded(rw).iter().all(|&value| !body.defines(rw, value));
    (is_constant && op.operand(rw, 0).ty(rw).element_count(rw)? > 0)
        .then(|| replace_with_scalars(op, rw, &Vec::from(body.yielded(rw))))?
}

fn kept<T: Copy>(all: &[T], keep: &[bool]) -> Vec<T> {
    all.iter().zip(keep.iter().cycle()).filter_map(|(&each, &keep)| keep.then_some(each)).collect()
}

/// Rebuilds an op with only some of its results, and of the operands that go with each. Its regions move over.
fn narrow(op: Op, rw: &mut Rewriter, keep: &[bool]) {
    let mut new = op.rebuild(rw).without_operands().operands(&kept(op.operands(rw), keep));
    new = new.results(&kept(&op.result_types(rw), keep));
    for region in op.regions(rw).to_vec() {
        new = new.region(rw.take_region(region));
    }
    let new = rw.create(new);
    for (position, old) in kept(op.results(rw), keep).into_iter().enumerate() {
        rw.replace_uses(old, new.results(rw)[position]);
    }
    rw.erase_op(op);
}

/// Drops the unused results, if the others are computed from exactly their own inputs.
fn drop_unused_reductions(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (body, keep) =
        (Reduce(op).body(rw), op.results(rw).iter().map(|result| !result.is_unused(rw)).collect::<Vec<_>>());
    (keep.contains(&false) && keep.contains(&true) && op.has_no_effects(rw)).then_some(())?;
    let (block, end, returned) = (body.entry(rw)?, body.terminator(rw)?, kept(body.yielded(rw), &keep));
    let (mut needed, mut dead): (FxHashSet<_>, _) = (returned.iter().copied().collect(), Vec::new());
    for inner in block.ops_backward(rw).skip(1) {
        match inner.results(rw).iter().any(|result| needed.contains(result)) {
            true => needed.extend(inner.pre_order(rw).chain([inner]).flat_map(|nested| nested.operands(rw))),
            false => dead.push(inner),
        }
    }
    let (totals, elements) = body.arguments(rw).split_at(keep.len());
    totals
        .iter()
        .zip(elements)
        .map(|(a, b)| needed.contains(a) || needed.contains(b))
        .eq(keep.iter().copied())
        .then_some(())?;
    rw.set_operands(end, "values", &returned);
    dead.into_iter().for_each(|inner| rw.erase_op(inner));
    rw.retain_arguments(block, |position| keep[position % keep.len()]);
    narrow(op, rw, &keep);
    Some(())
}

/// Drops the inputs that are neither compared nor used.
fn drop_unused_rows(op: Op, rw: &mut Rewriter) -> Option<()> {
    let block = Sort(op).comparator(rw).entry(rw)?;
    let is_needed = |(result, pair): (&Value, &[Value])| pair.iter().chain([result]).any(|value| !value.is_unused(rw));
    let keep: Vec<_> = op.results(rw).iter().zip(block.arguments(rw).chunks(2)).map(is_needed).collect();
    (keep.contains(&false) && keep.contains(&true)).then_some(())?;
    rw.retain_arguments(block, |position| keep[position / 2]);
    narrow(op, rw, &keep);
    Some(())
}

fn name_last_dimension(op: Op, rw: &mut Rewriter) -> Option<()> {
    let last = op.ty(rw).rank(rw)? as i64 - 1;
    (Sort(op).dimension(rw) == -1).then(|| rw.set_attr(op, "dimension", rw.i64_attr(last)))
}

/// A value that a loop hands on unchanged is used from outside instead.
fn capture_invariants(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (cond, body) = (While(op).cond(rw).entry(rw)?, While(op).body(rw).entry(rw)?);
    let (end, inits) = (body.terminator(rw)?, op.operands(rw).to_vec());
    let stand_ins = |ir: &Ir, at: usize| [cond.arguments(ir)[at], body.arguments(ir)[at], op.results(ir)[at]];
    let varies = |(at, &init): (usize, &Value)| {
        let is_same = [init, body.arguments(rw)[at]].contains(&end.operand(rw, at));
        !is_same || stand_ins(rw, at).iter().any(|value| value.ty(rw) != init.ty(rw))
    };
    let keep: Vec<_> = inits.iter().enumerate().map(varies).collect();
    keep.contains(&false).then_some(())?;
    for at in (0..keep.len()).filter(|&at| !keep[at]) {
        stand_ins(rw, at).into_iter().for_each(|value| rw.replace_uses(value, inits[at]));
    }
    rw.set_operands(end, "values", &kept(end.operands(rw), &keep));
    [cond, body].into_iter().for_each(|block| rw.retain_arguments(block, |position| keep[position]));
    narrow(op, rw, &keep);
    Some(())
}
