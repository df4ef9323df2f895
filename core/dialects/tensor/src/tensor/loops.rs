//! Canonicalizations of `scf` loops that carry tensors.

use irpad_base::arith;
use irpad_control::scf::{self, For, Forall};
use irpad_ir::prelude::*;

use super::*;
use crate::mixed::Values;
use crate::slice::Slice;

/// Changes the type of a value, whose users get a cast to the old one. The cast goes to the cursor.
fn sharpen(rw: &mut Rewriter, value: Value, ty: Type, needs_cast: impl Fn(&Ir, Op) -> bool) {
    let cast = rw.create(CAST.build().operand(value).result(value.ty(rw)));
    rw.replace_uses_if(value, cast.value(rw), |ir, used| used.owner(ir) != cast && needs_cast(ir, used.owner(ir)));
    rw.set_type(value, ty);
}

pub(super) fn carry_sharper_tensor(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (at, source) = For(op).inits(rw).iter().zip(op.results(rw)).enumerate().find_map(|(at, (&init, result))| {
        Some((at, sharper_source(rw, init).filter(|source| source.ty(rw) != init.ty(rw) && result.has_one_use(rw))?))
    })?;
    let (ty, body) = (source.ty(rw), For(op).body(rw).entry(rw)?);
    let end = body.last_op(rw)?;
    rw.set_operand(op, op.field_positions(rw, "inits").start + at, source);
    rw.go_to_start(body);
    sharpen(rw, For(op).carried(rw)[at], ty, |_, _| true);
    rw.go_before(end);
    let yielded = cast_to(rw, end.operand(rw, at), ty);
    rw.set_operand(end, at, yielded);
    rw.go_after(op);
    sharpen(rw, op.results(rw)[at], ty, |_, _| true);
    Some(())
}

pub(super) fn share_sharper_tensors(op: Op, rw: &mut Rewriter) -> Option<()> {
    let view = Forall(op);
    let sources = view.inits(rw).iter().enumerate().filter_map(|(at, &init)| Some((at, sharper_source(rw, init)?)));
    let mut sources: Vec<_> = sources.collect();
    sources.retain(|&(at, source)| {
        let mut writes = view.writes(rw).filter(|write| write.operand(rw, 1) == view.shared(rw)[at]);
        writes.all(|write| Slice::of(write, rw).check_bounds(shape_of(rw, source)).is_ok())
    });
    let body = view.body(rw).entry(rw).filter(|_| !sources.is_empty())?;
    let (first, next) = (body.first_op(rw), op.next(rw));
    for (at, source) in sources {
        rw.set_operand(op, op.field_positions(rw, "inits").start + at, source);
        rw.set_cursor(Some(Cursor { block: body, before: first }));
        let argument = view.shared(rw)[at];
        sharpen(rw, argument, source.ty(rw), |ir, user| {
            !user.is(ir, &PARALLEL_INSERT_SLICE) || user.operand(ir, 1) != argument
        });
        rw.set_cursor(Some(Cursor { block: op.block(rw)?, before: next }));
        sharpen(rw, op.results(rw)[at], source.ty(rw), |_, _| true);
    }
    Some(())
}

pub(super) fn inline_only_iteration(op: Op, rw: &mut Rewriter) -> Option<()> {
    let view = Some(Forall(op)).filter(|view| view.mapping(rw).is_none_or(<[_]>::is_empty))?;
    view.trip_counts(rw).iter().all(|&count| count == Some(1)).then_some(())?;
    let ([lower, ..], mut results) = (view.bounds(rw), Values::from_slice(view.inits(rw)));
    let (body, end) = (view.body(rw).entry(rw)?, view.body(rw).terminator(rw)?);
    let writes: Vec<_> =
        view.writes(rw).map(|write| (write, write.operand(rw, 1).position(rw) - lower.len())).collect();
    let counters: Values = lower.into_iter().map(|bound| arith::mixed_index(rw, bound)).collect();
    rw.inline_block_before(body, op, &[counters, results.clone()].concat());
    for (write, at) in writes {
        results[at] = insert_slice(rw, write.operand(rw, 0), results[at], &Slice::of(write, rw));
    }
    rw.replace_op(op, &results);
    rw.erase_op(end);
    Some(())
}

pub(super) fn dim_of_forall(op: Op, rw: &mut Rewriter) -> Option<()> {
    let result = op.operand(rw, 0);
    rw.set_operand(op, 0, Forall(result.defined_by(rw, &scf::FORALL)?).inits(rw)[result.position(rw)]);
    Some(())
}
