//! Simplifying `scf.for`, `scf.parallel` and `scf.forall`.

use irpad_base::arith;
use irpad_ir::prelude::*;

use super::{does_nothing, end_of};
use crate::scf::{FORALL_BOUNDS, For, Forall, PARALLEL, Parallel, Values, forall, lower, trip_count};

/// Removes a loop that runs never or once, or that only yields values from outside.
pub(super) fn remove_trivial_loop(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (view, body) = (For(op), For(op).body(rw));
    let inits = Values::from_slice(view.inits(rw));
    match trip_count(rw, [0, 1, 2].map(|at| op.operand(rw, at).into()), view.is_unsigned(rw))? {
        0 => rw.replace_op(op, &inits),
        1 => rw.replace_with_block(op, body.entry(rw)?, &[&[view.lower(rw)], &inits[..]].concat()),
        _ => {
            let yielded = Values::from_slice(body.yielded(rw));
            (does_nothing(body, rw) && yielded.iter().all(|value| value.region(rw) != Some(body))).then_some(())?;
            rw.replace_op(op, &yielded);
        }
    }
    Some(())
}

fn parallel_with(bounds: &[[Value; 3]], inits: &[Value], ir: &Ir) -> NewOp {
    let column = |at: usize| bounds.iter().map(|bounds| bounds[at]).collect::<Values>();
    let new = (0..3).fold(PARALLEL.build(), |new, at| new.operands(&column(at)));
    new.operands(inits).results(&ir.types_of(inits))
}

/// Moves the body of `op` into `new`, without the arguments that have a replacement.
fn move_body(rw: &mut Rewriter, op: Op, new: Op, replacements: &[Option<Value>]) -> Option<()> {
    let (body, region) = (op.regions(rw)[0].entry(rw)?, new.regions(rw)[0]);
    rw.move_block(body, region, None);
    for (at, &replacement) in replacements.iter().enumerate() {
        replacement.into_iter().for_each(|value| rw.replace_uses(body.arguments(rw)[at], value));
    }
    rw.retain_arguments(body, |at| replacements.get(at).is_none_or(Option::is_none));
    Some(())
}

/// Gives `new` the body and the uses of `op`.
fn replace_loop(rw: &mut Rewriter, op: Op, new: NewOp, replacements: &[Option<Value>]) -> Option<()> {
    let new = rw.create(new);
    move_body(rw, op, new, replacements)?;
    rw.replace_op(op, &Values::from_slice(new.results(rw)));
    Some(())
}

pub(super) fn drop_trivial_parallel_dimensions(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (all, inits) = (Parallel(op).bounds(rw), Values::from_slice(Parallel(op).inits(rw)));
    let counts: Vec<_> = all.iter().map(|bounds| trip_count(rw, bounds.map(Mixed::from), false)).collect();
    if counts.contains(&Some(0)) {
        rw.replace_op(op, &inits);
        return Some(());
    }
    counts.contains(&Some(1)).then_some(())?;
    let counters: Vec<_> =
        all.iter().zip(&counts).map(|(bounds, &count)| (count == Some(1)).then_some(bounds[0])).collect();
    let kept: Vec<_> = all.iter().zip(&counters).filter(|each| each.1.is_none()).map(|each| *each.0).collect();
    if !kept.is_empty() {
        return replace_loop(rw, op, parallel_with(&kept, &inits, rw), &counters);
    }
    let results =
        lower::inline_iteration(Parallel(op), rw, &counters.into_iter().flatten().collect::<Values>(), &inits)?;
    rw.replace_op(op, &results);
    Some(())
}

pub(super) fn merge_nested_parallel_loops(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (region, body) = (Parallel(op).body(rw), Parallel(op).body(rw).entry(rw)?);
    let inner = body.first_op(rw).filter(|first| first.next(rw) == end_of(region, rw))?.cast::<Parallel>(rw)?;
    let is_independent = inner.operands(rw).iter().all(|value| value.argument_of(rw) != Some(body));
    (is_independent && op.results(rw).is_empty() && inner.results(rw).is_empty()).then_some(())?;
    let bounds = [Parallel(op).bounds(rw), inner.bounds(rw)].concat();
    let merged = rw.create(parallel_with(&bounds, &[], rw));
    let block = rw.add_block(merged.regions(rw)[0], None, &vec![Type::INDEX; bounds.len()]);
    let counters = block.arguments(rw).to_vec();
    let (outer_counters, inner_counters) = counters.split_at(body.arguments(rw).len());
    rw.inline_block(inner.body(rw).entry(rw)?, Cursor { block, before: None }, inner_counters);
    outer_counters.iter().enumerate().for_each(|(at, &counter)| rw.replace_uses(body.arguments(rw)[at], counter));
    rw.erase_op(op);
    Some(())
}

pub(super) fn make_bounds_static(op: Op, rw: &mut Rewriter) -> Option<()> {
    let number = |ir: &Ir, bound: Mixed| bound.constant_i64(ir).filter(|&number| number != DYNAMIC);
    op.operands(rw).iter().find_map(|&value| number(rw, value.into()))?;
    for ((field, property), bounds) in FORALL_BOUNDS.into_iter().zip(Forall(op).bounds(rw)) {
        let numbers: Dims = bounds.iter().map(|&bound| number(rw, bound).unwrap_or(DYNAMIC)).collect();
        let values: Values =
            bounds.iter().filter(|&&bound| number(rw, bound).is_none()).filter_map(|bound| bound.as_value()).collect();
        rw.set_operands(op, field, &values);
        rw.set_attr(op, property, rw.i64_array_attr(&numbers));
    }
    Some(())
}

/// Drops the shared tensors that no iteration writes or whose result is unused.
pub(super) fn drop_unwritten_outputs(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (view, rank) = (Forall(op), Forall(op).rank(rw));
    let mut is_kept = vec![false; op.results(rw).len()];
    let output_of = |ir: &Ir, write: Op| write.operand(ir, 1).position(ir) - rank;
    view.writes(rw).map(|write| output_of(rw, write)).for_each(|at| is_kept[at] = !op.results(rw)[at].is_unused(rw));
    is_kept.contains(&false).then_some(())?;
    let dropped: Vec<_> = view.writes(rw).filter(|&write| !is_kept[output_of(rw, write)]).collect();
    dropped.into_iter().for_each(|write| rw.erase_op(write));

    let inits = || view.inits(rw).iter().copied().zip(&is_kept);
    let kept: Values = inits().filter_map(|(init, is_kept)| is_kept.then_some(init)).collect();
    let replacements: Vec<_> = inits().map(|(init, is_kept)| (!is_kept).then_some(init)).collect();
    let new = rw.create(forall(rw, &view.bounds(rw), &kept).prop("mapping", op.property(rw, "mapping")));
    move_body(rw, op, new, &[&vec![None; rank][..], &replacements].concat())?;
    let mut written = new.results(rw).iter().copied();
    rw.replace_op(op, &replacements.iter().filter_map(|init| init.or_else(|| written.next())).collect::<Values>());
    Some(())
}

/// Where every dimension is trivial and there are shared tensors, the tensor dialect removes the loop.
pub(super) fn drop_trivial_forall_dimensions(op: Op, rw: &mut Rewriter) -> Option<()> {
    let view = Some(Forall(op)).filter(|view| view.mapping(rw).is_none_or(<[_]>::is_empty))?;
    let (counts, inits) = (view.trip_counts(rw), Values::from_slice(view.inits(rw)));
    if counts.contains(&Some(0)) {
        rw.replace_op(op, &inits);
        return Some(());
    }
    let runs_once = counts.iter().all(|&count| count == Some(1));
    (if runs_once { inits.is_empty() } else { counts.contains(&Some(1)) }).then_some(())?;
    let mut bounds = view.bounds(rw);
    let counters =
        bounds[0].iter().zip(&counts).map(|(&lower, &count)| (count == Some(1)).then(|| arith::mixed_index(rw, lower)));
    let counters: Vec<_> = counters.collect();
    if runs_once {
        rw.replace_with_block(op, view.body(rw).entry(rw)?, &counters.into_iter().flatten().collect::<Values>());
        return Some(());
    }
    for list in &mut bounds {
        let mut counters = counters.iter();
        list.retain(|_| counters.next() == Some(&None));
    }
    let new = forall(rw, &bounds, &inits).prop("mapping", op.property(rw, "mapping")).attrs(op.attrs(rw));
    replace_loop(rw, op, new, &counters)
}

pub(super) fn replace_constant_counters(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (view, before) = (Forall(op), rw.revision());
    let [lower, ..] = view.bounds(rw);
    for (at, count) in view.trip_counts(rw).into_iter().enumerate() {
        let counter = view.body(rw).arguments(rw)[at];
        if count == Some(1) && !counter.is_unused(rw) {
            let value = arith::mixed_index(rw, lower[at]);
            rw.replace_uses(counter, value);
        }
    }
    (rw.revision() != before).then_some(())
}
