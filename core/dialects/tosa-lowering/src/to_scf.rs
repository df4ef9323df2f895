//! `tosa-to-scf`.

use irpad_base::arith::INDEX_CAST;
use irpad_control::scf;
use irpad_ir::prelude::*;
use irpad_tensor::mixed::{Index, Values};
use irpad_tensor::slice::Slice;
use irpad_tensor::tensor;
use irpad_tosa::ops::{COND_IF, SCATTER, WHILE_LOOP};
use irpad_tosa::schemas::{If, While};

use crate::driver::{self, Lower, Lowering, fold_unless_in, look_up, shape};
use crate::emit::Emit;

static LOWERINGS: [(&OpDef, Lower); 3] = [(&COND_IF, conditional), (&WHILE_LOOP, while_loop), (&SCATTER, scatter)];

pub fn run(root: Op, rw: &mut Rewriter, options: &PassOptions) -> Result {
    driver::run(root, rw, options, &|def| look_up(&LOWERINGS, def).unwrap_or(fold_unless_in(&["scf", "tensor"], def)))
}

/// The only element of a tensor.
fn truth(rw: &mut Rewriter, condition: Value) -> Result<Value> {
    let position: Values = shape(rw, condition)?.iter().map(|_| rw.index(0)).collect();
    Ok(rw.extract(condition, &position))
}

/// TOSA lets what is handed on be more or less precise than what receives it. scf does not.
fn cast_all(rw: &mut Rewriter, values: &[Value], types: &[Type]) -> Values {
    values.iter().zip(types).map(|(&value, &ty)| tensor::cast_to(rw, value, ty)).collect()
}

/// Takes a region, and replaces its `tosa.yield` with what `finish` makes of the yielded values.
fn take(rw: &mut Rewriter, region: Region, finish: impl FnOnce(&mut Rewriter, &[Value]) -> Result) -> Result<Region> {
    let end = region.terminator(rw).ok_or_else(|| error!("has a region that does not end"))?;
    rw.aside(|rw| {
        rw.focus(end);
        finish(rw, &Values::from(end.operands(rw)))
    })?;
    rw.erase_op(end);
    Ok(rw.take_region(region))
}

fn yielding(rw: &mut Rewriter, region: Region, types: &[Type]) -> Result<Region> {
    take(rw, region, |rw, values| {
        let values = cast_all(rw, values, types);
        scf::yield_values(rw, &values);
        Ok(())
    })
}

fn conditional(l: &mut Lowering, op: Op) -> Result<Values> {
    let (view, types, rw) = (If(op), op.result_types(l.rw), &mut *l.rw);
    let (inputs, condition) = (Values::from(view.input_list(rw)), truth(rw, view.condition(rw))?);
    let mut new = scf::IF.build().operand(condition).results(&types);
    for region in [view.then_graph(rw), view.else_graph(rw)] {
        let arguments = Values::from(region.arguments(rw));
        let inputs = cast_all(rw, &inputs, &rw.types_of(&arguments));
        arguments.into_iter().zip(inputs).for_each(|(argument, input)| rw.replace_uses(argument, input));
        region.entry(rw).into_iter().for_each(|block| rw.retain_arguments(block, |_| false));
        new = new.region(yielding(rw, region, &types)?);
    }
    Ok(rw.create(new).results(rw).into())
}

fn while_loop(l: &mut Lowering, op: Op) -> Result<Values> {
    let (test, body, rw) = (While(op).cond_graph(l.rw), While(op).body_graph(l.rw), &mut *l.rw);
    let (carried, passed) = (Values::from(test.arguments(rw)), rw.types_of(body.arguments(rw)));
    let types = rw.types_of(&carried);
    let inputs = cast_all(rw, &Values::from(op.operands(rw)), &types);
    let test = take(rw, test, |rw, values| {
        let (condition, values) = (truth(rw, values[0])?, cast_all(rw, &carried, &passed));
        rw.create(scf::CONDITION.build().operand(condition).operands(&values));
        Ok(())
    })?;
    let body = yielding(rw, body, &types)?;
    Ok(rw.create(scf::WHILE.build().operands(&inputs).results(&passed).region(test).region(body)).results(rw).into())
}

fn scatter(l: &mut Lowering, op: Op) -> Result<Values> {
    let (values, rows, input, rw) = (l.ranked(op, 0)?, l.ranked(op, 1)?, l.ranked(op, 2)?, &mut *l.rw);
    let [batch, written, channels] = [0, 1, 2].map(|axis| tensor::dim(rw, input, axis));
    let (zero, one) = (rw.index(0), rw.index(1));
    Ok(scf::loop_nest(rw, &[[zero, batch, one], [zero, written, one]], &[values], |rw, at, values| {
        let row = rw.extract(rows, at);
        let row = rw.convert(&INDEX_CAST, row, Type::INDEX);
        let list = |values: [Value; 3]| values.into_iter().map(Index::from).collect();
        let line = |row| Slice {
            offsets: list([at[0], row, zero]),
            sizes: list([one, one, channels]),
            strides: list([one; 3]),
        };
        let source = tensor::extract_slice(rw, input, &line(at[1]), None);
        smallvec![tensor::insert_slice(rw, source, values[0], &line(row))]
    }))
}
