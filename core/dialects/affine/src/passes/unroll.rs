//! `affine-loop-unroll`.

use irpad_ir::prelude::*;

use crate::*;

pub static UNROLL: PassDef = PassDef {
    title: "AffineLoopUnroll",
    anchor: Anchor::Function,
    dialects: &["affine"],
    options: &[
        PassOption::new("unroll-factor", OptionKind::Int, "4", "Copies of the body; -1 for one for each iteration"),
        PassOption::new("unroll-up-to-factor", OptionKind::Flag, "false", "Unroll a shorter loop as far as it goes"),
        PassOption::new("unroll-num-reps", OptionKind::Int, "1", "How often to unroll what is then innermost"),
        PassOption::new("unroll-full-threshold", OptionKind::Int, "-1", "With factor -1, unroll every loop this short"),
        PassOption::new(
            "cleanup-unroll",
            OptionKind::Flag,
            "false",
            "Unroll fully where iterations would be left over",
        ),
    ],
    ..PassDef::new("affine-loop-unroll", "Repeats the bodies of the innermost affine loops", run)
};

fn run(function: Op, rw: &mut Rewriter, options: &PassOptions) -> Result {
    let factor = options.int("unroll-factor");
    ensure!(factor > 0 || factor == -1, "cannot be unrolled by {factor}: the factor is positive, or -1");
    let loops = |ir: &Ir| function.post_order(ir).into_iter().filter_map(|op| op.cast::<For>(ir)).collect::<Vec<_>>();
    if let (-1, Ok(most)) = (factor, u64::try_from(options.int("unroll-full-threshold"))) {
        let short: Vec<_> =
            loops(rw).into_iter().filter(|this| this.trip_count(rw).is_some_and(|trips| trips <= most)).collect();
        return short.into_iter().try_for_each(|this| unroll_fully(this, rw));
    }
    for _ in 0..options.int("unroll-num-reps") {
        let is_innermost = |this: &For| !this.region(rw).pre_order(rw).any(|op| op.is(rw, &FOR));
        let before = rw.revision();
        for this in loops(rw).into_iter().filter(is_innermost).collect::<Vec<_>>() {
            match (u64::try_from(factor), this.trip_count(rw)) {
                (Err(_), _) => unroll_fully(this, rw)?,
                (Ok(factor), Some(trips)) if options.flag("unroll-up-to-factor") => {
                    unroll(this, rw, factor.min(trips), false)?
                }
                (Ok(factor), _) => unroll(this, rw, factor, options.flag("cleanup-unroll"))?,
            }
        }
        if rw.revision() == before {
            break;
        }
    }
    Ok(())
}

fn unroll_fully(this: For, rw: &mut Rewriter) -> Result {
    this.trip_count(rw).map_or(Ok(()), |trips| unroll(this, rw, trips, false))
}

fn unroll(this: For, rw: &mut Rewriter, factor: u64, avoids_remainder: bool) -> Result {
    let (ops, trips) = (this.region(rw).pre_order(rw).count() as u64, this.trip_count(rw));
    if factor <= 1 || ops == 1 {
        if factor == 1 {
            this.inline_if_single(rw);
        }
        return Ok(());
    }
    let is_short = trips.is_some_and(|trips| trips < factor);
    let has_remainder = !this.trip_count_divisor(rw).is_multiple_of(factor);
    if is_short
        || (has_remainder
            && (this.lower_map(rw).results.len() > 1 || this.upper_map(rw).results.len() > 1 || avoids_remainder))
    {
        return if avoids_remainder { unroll_fully(this, rw) } else { Ok(()) };
    }
    let too_large = |error: Diagnostic| this.error(rw, format!("unrolled {factor} times {}", error.message));
    rw.reserve_ops(ops.saturating_mul(factor)).map_err(too_large)?;
    let step = this.step(rw);
    let Some(wide_step) = step.checked_mul(factor as i64) else { return Ok(()) };
    if has_remainder {
        split_off_remainder(this, rw, factor as i64);
    }
    rw.set_attr(*this, "step", rw.index_attr(wide_step));
    repeat_body(this, rw, (step..wide_step).step_by(step as usize));
    this.inline_if_single(rw);
    Ok(())
}

/// Ends the loop at a multiple of `factor` iterations, and runs the rest in a copy.
fn split_off_remainder(this: For, rw: &mut Rewriter, factor: i64) {
    let (Some(mut boundary), step) = (this.trip_counts(rw), this.step(rw)) else { return };
    rw.focus(*this);
    let whole = |trips: &AffineExpr| (trips.clone() - trips.clone() % factor) * step;
    boundary.map.results = boundary.map.results.iter().map(whole).collect();
    let parts = [this.lower(rw).apply(rw), boundary.apply(rw)];
    let boundary = Applied::of(vec![AffineExpr::Dim(0) + AffineExpr::Dim(1)], &parts, &[]).composed(rw);
    for part in parts.into_iter().filter(|part| !boundary.operands.contains(part)) {
        part.defining_op(rw).into_iter().for_each(|op| rw.erase_op(op));
    }
    rw.go_after(*this);
    let rest = For(rw.clone_op(*this, &mut Mapping::default()));
    let results = this.results(rw).to_vec();
    results.iter().enumerate().for_each(|(at, &result)| rw.replace_uses(result, rest.results(rw)[at]));
    rw.set_operands(*rest, "inits", &results);
    rest.set_lower(rw, &boundary);
    rest.inline_if_single(rw);
    this.set_upper(rw, &boundary);
}

/// Adds a copy of the body for each offset of the counter.
fn repeat_body(this: For, rw: &mut Rewriter, offsets: impl Iterator<Item = i64>) {
    let mut body: Vec<_> = this.region(rw).ops(rw).collect();
    let (Some(terminator), counter) = (body.pop(), this.counter(rw)) else { return };
    let (yielded, uses_counter) = (terminator.operands(rw).to_vec(), !counter.is_unused(rw));
    let mut latest = yielded.clone();
    rw.go_before(terminator);
    rw.set_loc(this.loc(rw));
    for offset in offsets {
        let mut mapping = Mapping::new(this.carried(rw), &latest);
        if uses_counter {
            mapping.values.insert(counter, Applied::of(vec![AffineExpr::Dim(0) + offset], &[counter], &[]).apply(rw));
        }
        body.iter().for_each(|&op| _ = rw.clone_op(op, &mut mapping));
        latest = mapping.get_all(&yielded).into_vec();
    }
    rw.set_operands(terminator, "values", &latest);
}
