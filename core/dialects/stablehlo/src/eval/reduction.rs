//! The ops that apply a region to elements.

use irpad_eval::exec::{self, Closure};
use irpad_eval::{Compiler, Order, Tensor, elem_of, kernels};
use irpad_ir::prelude::*;

use super::elementwise::element_prim;
use super::{axes, converted, size, window};
use crate::ops::{self, Reduce, Sort, window_of};

/// Defines the results by a kernel of the operands and the last region. `target` gives, for the position of an
/// operand, the result whose elements it is converted to.
pub(super) fn define_combined(
    op: Op,
    c: &mut Compiler,
    target: &dyn Fn(usize) -> Option<usize>,
    run: impl Fn(&exec::Context, Vec<Tensor>, &[&Closure]) -> exec::Result<Vec<Tensor>> + 'static,
) -> Result {
    let (ir, mut args) = (c.ir, Vec::new());
    for (position, &operand) in op.operands(ir).iter().enumerate() {
        args.push(converted(c, operand, target(position).map_or(operand, |at| op.results(ir)[at]).ty(ir))?);
    }
    let (tensors, types) = (args.len(), c.tys_of(op.results(ir)));
    args.extend(op.regions(ir).iter().map(|&region| c.region_closure(region)));
    let results = c.native(&args, &types, move |cx, args| {
        let (operands, regions) = args.split_at_mut(tensors);
        let regions = regions.iter().map(exec::Value::as_function).collect::<exec::Result<Vec<_>>>()?;
        Ok(run(cx, exec::Value::take_tensors(operands)?, &regions)?.into_iter().map(Into::into).collect())
    });
    c.define_all(op, &results)
}

pub fn reduce(op: Op, c: &mut Compiler) -> Result {
    let (ir, reduce) = (c.ir, Reduce(op));
    let (n, axes) = (op.results(ir).len(), axes(reduce.dimensions(ir)));
    if let (&[input, init], Some(prim)) = (op.operands(ir), c.region_prim(reduce.body(ir))) {
        let (input, init) = (converted(c, input, op.ty(ir))?, converted(c, init, op.ty(ir))?);
        let result = c.reduce(prim, input, init, &axes, Order::Any)?;
        return c.define(op, result);
    }
    define_combined(op, c, &|at| Some(at % n), move |cx, operands, body| {
        kernels::reduce(cx, &operands[..n], &operands[n..], &axes, body[0].into(), Order::Any)
    })
}

pub fn reduce_window(op: Op, c: &mut Compiler) -> Result {
    let (n, window) = (op.results(c.ir).len(), window(&window_of(op, c.ir)?));
    define_combined(op, c, &|at| Some(at % n), move |cx, operands, body| {
        kernels::reduce_window(cx, &operands[..n], &operands[n..], &window, body[0].into())
    })
}

pub fn select_and_scatter(op: Op, c: &mut Compiler) -> Result {
    let window = window(&window_of(op, c.ir)?);
    define_combined(op, c, &|at| (at > 0).then_some(0), move |cx, operands, regions| {
        let operands = [&operands[0], &operands[1], &operands[2]];
        Ok(vec![kernels::select_and_scatter(cx, operands, &window, regions[0], regions[1].into())?])
    })
}

pub fn map(op: Op, c: &mut Compiler) -> Result {
    let elem = elem_of(c.ir, op.ty(c.ir))?;
    define_combined(op, c, &|_| None, move |cx, inputs, body| kernels::map(cx, body[0], &inputs, &[elem]))
}

/// The comparison that a comparator makes of the first input's elements, if it does nothing else.
fn key_order(comparator: Region, ir: &Ir) -> Option<irpad_eval::Prim> {
    let compare = comparator.yielded(ir).first()?.defined_by(ir, &ops::COMPARE)?;
    let is_plain =
        comparator.ops(ir).nth(2).is_none() && Some(compare.operands(ir)) == comparator.arguments(ir).get(..2);
    element_prim(compare, ir).filter(|_| is_plain)
}

pub fn sort(op: Op, c: &mut Compiler) -> Result {
    let (ir, rank) = (c.ir, op.ty(c.ir).rank(c.ir).unwrap_or(1));
    let (axis, order) = (size(Sort(op).dimension(ir).rem_euclid(rank as i64)), key_order(Sort(op).comparator(ir), ir));
    define_combined(op, c, &|_| None, move |cx, inputs, comparator| match order {
        Some(before) => kernels::sort_by_key(cx, &inputs, axis, before),
        None => kernels::sort(cx, &inputs, axis, comparator[0]),
    })
}
