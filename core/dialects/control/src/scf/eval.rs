//! Loops and conditionals as jumps in register code. Parallel loops run in row-major order.

use irpad_eval::{Compiler, Prim, Reg, Relation, Sign};
use irpad_ir::prelude::*;

use super::{ExecuteRegion, For, Forall, If, IndexSwitch, Parallel, While};

/// A variable for each of `values`, which starts as that value.
fn carry(c: &mut Compiler, values: &[Value]) -> Vec<Reg> {
    let (variables, initial) = (c.variables(values), c.regs(values));
    c.assign(&variables, &initial);
    variables
}

/// Writes the code of a region, and puts what it yields into `variables`.
fn run_into(c: &mut Compiler, region: Region, arguments: &[Reg], variables: &[Reg]) -> Result {
    let yielded = c.inline(region, arguments)?;
    c.assign(variables, &yielded);
    Ok(())
}

/// Writes `body`, which gets the counters, inside one loop for each dimension.
fn nest(
    c: &mut Compiler,
    [lower, upper, step]: [Vec<Reg>; 3],
    body: impl FnOnce(&mut Compiler, Vec<Reg>) -> Result,
) -> Result {
    let loops = (0..step.len()).map(|at| Ok(c.begin_loop([lower[at], upper[at], step[at]], Sign::Signed)?));
    let loops = loops.collect::<Result<Vec<_>>>()?;
    body(c, loops.iter().map(|each| each.counter).collect())?;
    loops.into_iter().rev().try_for_each(|each| Ok(c.end_loop(each)?))
}

pub(super) fn for_loop(op: Op, c: &mut Compiler) -> Result {
    let (ir, view, bounds) = (c.ir, For(op), c.operands(op));
    let carried = carry(c, view.inits(ir));
    let each = c.begin_loop(bounds, if view.is_unsigned(ir) { Sign::Unsigned } else { Sign::Signed })?;
    run_into(c, view.body(ir), &[&[each.counter], &carried[..]].concat(), &carried)?;
    c.end_loop(each)?;
    c.define_all(op, &carried)
}

pub(super) fn if_else(op: Op, c: &mut Compiler) -> Result {
    let (ir, [condition], otherwise, done) = (c.ir, c.operands(op), c.label(), c.label());
    let results = c.variables(op.results(ir));
    c.jump_if(condition, false, otherwise);
    run_into(c, If(op).then(ir), &[], &results)?;
    if !If(op).otherwise(ir).is_empty(ir) {
        c.jump(done);
    }
    c.place(otherwise);
    run_into(c, If(op).otherwise(ir), &[], &results)?;
    c.place(done);
    c.define_all(op, &results)
}

pub(super) fn while_loop(op: Op, c: &mut Compiler) -> Result {
    let (ir, again, done) = (c.ir, c.label(), c.label());
    let carried = carry(c, op.operands(ir));
    c.place(again);
    let tested = c.inline(While(op).before(ir), &carried)?;
    let Some((&condition, values)) = tested.split_first() else { bail!("it has no condition") };
    c.jump_if(condition, false, done);
    run_into(c, While(op).after(ir), values, &carried)?;
    c.jump(again);
    c.place(done);
    c.define_all(op, values)
}

pub(super) fn execute_region(op: Op, c: &mut Compiler) -> Result {
    let results = c.inline(ExecuteRegion(op).body(c.ir), &[])?;
    let results = if results.len() == op.results(c.ir).len() { results } else { c.variables(op.results(c.ir)) };
    c.define_all(op, &results)
}

pub(super) fn index_switch(op: Op, c: &mut Compiler) -> Result {
    let (ir, view, [flag], done) = (c.ir, IndexSwitch(op), c.operands(op), c.label());
    let results = c.variables(op.results(ir));
    for (&case, &body) in view.cases(ir).iter().zip(view.bodies(ir)) {
        let (case, next) = (c.index(case), c.label());
        let matches = c.prim(Prim::Compare(Relation::EQ, Sign::Signed), &[flag, case])?;
        c.jump_if(matches, false, next);
        run_into(c, body, &[], &results)?;
        c.jump(done);
        c.place(next);
    }
    run_into(c, view.default(ir), &[], &results)?;
    c.place(done);
    c.define_all(op, &results)
}

pub(super) fn parallel(op: Op, c: &mut Compiler) -> Result {
    let (ir, view) = (c.ir, Parallel(op));
    let bounds = [view.lower(ir), view.upper(ir), view.step(ir)].map(|values| c.regs(values));
    let totals = carry(c, view.inits(ir));
    nest(c, bounds, |c, counters| {
        let values = c.inline(view.body(ir), &counters)?;
        let combiners = view.body(ir).terminator(ir).map_or(&[][..], |reduce| reduce.regions(ir));
        let mut reductions = combiners.iter().zip(&totals).zip(values);
        reductions.try_for_each(|((&combiner, &total), value)| run_into(c, combiner, &[total, value], &[total]))
    })?;
    c.define_all(op, &totals)
}

pub(super) fn forall(op: Op, c: &mut Compiler) -> Result {
    let (ir, view) = (c.ir, Forall(op));
    let mut reg = |bound| match bound {
        Mixed::Value(value) => c.reg(value),
        Mixed::Attr(number) => c.index(number.as_i64(ir).unwrap_or_default()),
    };
    let bounds = view.bounds(ir).map(|bounds| bounds.into_iter().map(&mut reg).collect());
    let shared = carry(c, view.inits(ir));
    nest(c, bounds, |c, counters| {
        c.inline(view.body(ir), &[counters, shared.clone()].concat())?;
        let written = c.regs(view.shared(ir));
        c.assign(&shared, &written);
        Ok(())
    })?;
    c.define_all(op, &shared)
}

/// Each write assigns to the register of its destination, or binds the destination to a new one.
pub(super) fn in_parallel(op: Op, c: &mut Compiler) -> Result {
    let ir = c.ir;
    op.regions(ir)[0].ops(ir).for_each(|write| c.op(write));
    c.leave(&[]);
    Ok(())
}
