//! What the ops compute.
//!
//! A structured op runs on [whole tensors](whole) if its maps and its body allow that, and otherwise as scalar loops.

mod access;
mod whole;

use irpad_affine::compile_map;
use irpad_eval::{Compiler, Order, Prim, Reg, Tensor, Ty, exec};
use irpad_ir::prelude::*;
use irpad_tensor::sweep;

use crate::nest::{element_of, rank_of, shape_of};
use crate::{Nest, Softmax, Structured};

/// A structured op that is being compiled.
struct Run {
    op: Structured,
    nest: Nest,
    operands: Vec<Reg>,
    /// The trip count of each loop.
    sizes: Vec<Reg>,
    /// The same as far as types say.
    static_sizes: Dims,
}

/// For each loop, the dimensions of operands that it runs over.
fn spans(nest: &Nest) -> Vec<Vec<(usize, usize)>> {
    let mut spans = vec![Vec::new(); nest.loops()];
    for (operand, map) in nest.maps.iter().enumerate() {
        for (axis, expr) in map.results.iter().enumerate() {
            expr.as_dim().into_iter().for_each(|dim| spans[dim as usize].push((operand, axis)));
        }
    }
    spans
}

impl Run {
    fn new(op: Structured, c: &mut Compiler) -> Run {
        let (ir, nest, types) = (c.ir, op.nest(c.ir), op.operand_types(c.ir));
        let (operands, spans) = (c.regs(op.operands(ir)), spans(&nest));
        let declared = |span: &Vec<(usize, usize)>| {
            span.iter().map(|&(operand, axis)| shape_of(ir, types[operand])[axis]).collect()
        };
        let declared: Vec<Dims> = spans.iter().map(declared).collect();
        let static_sizes: Dims =
            declared.iter().map(|extents| extents.iter().copied().max().unwrap_or(DYNAMIC)).collect();
        let sizes = if declared.iter().flatten().all(|&extent| extent != DYNAMIC)
            && declared.iter().all(|extents| extents.iter().all(|&extent| extent == extents[0]))
        {
            static_sizes.iter().map(|&size| c.index(size)).collect()
        } else {
            c.native(&operands, &vec![Ty::INDEX; spans.len()], move |_, operands| {
                let size = |(dim, span): (usize, &Vec<(usize, usize)>)| {
                    let extents = span
                        .iter()
                        .map(|&(operand, axis)| Ok(operands[operand].shape()?.get(axis).copied().unwrap_or(0)));
                    let extents = extents.collect::<exec::Result<exec::Dims>>()?;
                    exec::ensure!(
                        extents.iter().all(|&extent| extent == extents[0]),
                        Undefined,
                        "loop d{dim} runs over dimensions of the different extents {extents:?}"
                    );
                    Ok(Tensor::from(extents[0] as i64).into())
                };
                spans.iter().enumerate().map(size).collect()
            })
        };
        Run { op, nest, operands, sizes, static_sizes }
    }

    /// One iteration at a time. Returns the outputs.
    fn in_loops(&self, c: &mut Compiler) -> Result<Vec<Reg>> {
        let (ir, op, inputs) = (c.ir, self.op, self.op.inputs(c.ir).len());
        let (types, mut operands) = (op.operand_types(ir), self.operands.clone());
        let is_whole_value = |position: usize| !types[position].is_memref(ir) && rank_of(ir, types[position]) == 0;
        for (position, output) in
            operands.iter_mut().enumerate().skip(inputs).filter(|(position, _)| !types[*position].is_memref(ir))
        {
            let variable = c.variables(&[op.operand(ir, position)])[0];
            c.assign(&[variable], &[*output]);
            *output = variable;
        }
        sweep::loops(c, &self.sizes, &mut |c, counters| {
            let indices = self.nest.maps.iter().map(|map| compile_map(c, map, counters)).collect::<Result<Vec<_>>>()?;
            let mut elements = operands.clone();
            for (position, element) in elements.iter_mut().enumerate().filter(|(position, _)| op.reads(ir, *position)) {
                *element = match is_whole_value(position) {
                    true => c.copy(*element),
                    false => sweep::load(c, *element, &indices[position], element_of(ir, types[position]))?,
                };
            }
            op.index_ops(ir).into_iter().for_each(|index| c.bind(index.value(ir), counters[index.dim(ir) as usize]));
            for (position, element) in (inputs..).zip(c.inline(op.body(ir), &elements)?) {
                let (output, ty) = (operands[position], types[position]);
                let updated = if is_whole_value(position) {
                    element
                } else {
                    sweep::store(c, output, &indices[position], element, ty.element(ir))
                };
                if !ty.is_memref(ir) {
                    c.assign(&[output], &[updated]);
                }
            }
            Ok(())
        })?;
        Ok(operands.split_off(inputs))
    }

    /// Whether an iteration may read memory that another one writes.
    fn overlaps(&self, c: &mut Compiler, updates_once: bool) -> Reg {
        let (inputs, maps) = (self.op.inputs(c.ir).len(), self.nest.maps.clone());
        c.compute(&self.operands, Ty::BOOL, move |_, operands| {
            let clash = |(written, other): (usize, usize)| match (&operands[written], &operands[other]) {
                (exec::Value::Memory(a), exec::Value::Memory(b)) => {
                    a.shares_allocation(b) && !(updates_once && maps[written] == maps[other] && a.view() == b.view())
                }
                _ => false,
            };
            let mut pairs =
                (inputs..operands.len()).flat_map(|written| (0..written).map(move |other| (written, other)));
            Ok(Tensor::from(pairs.any(clash)))
        })
    }
}

pub fn structured(op: Op, c: &mut Compiler) -> Result {
    let run = Run::new(Structured(op), c);
    let plan = whole::Plan::new(&run, c.ir);
    if run.op.is_on_tensors(c.ir) {
        let outputs = match plan {
            Some(plan) => plan.compile(c)?,
            None => run.in_loops(c)?,
        };
        op.results(c.ir).iter().zip(outputs).for_each(|(&result, output)| c.bind(result, output));
        return Ok(());
    }
    let end = c.label();
    if let Some(plan) = plan {
        let (overlaps, slowly) = (run.overlaps(c, plan.updates_once()), c.label());
        c.jump_if(overlaps, true, slowly);
        plan.compile(c)?;
        c.jump(end);
        c.place(slowly);
    }
    run.in_loops(c)?;
    c.place(end);
    Ok(())
}

/// The op around it has bound its result already.
pub fn index(_: Op, _: &mut Compiler) -> Result {
    Ok(())
}

/// What an operand holds, as a tensor.
fn contents(c: &mut Compiler, operand: Reg) -> Reg {
    let Ty::Memory(elem) = c.ty(operand) else { return operand };
    c.compute(&[operand], Ty::Tensor(elem), |cx, args| args[0].as_memory()?.read(cx))
}

pub fn softmax(op: Op, c: &mut Compiler) -> Result {
    let ([input, output], axis) = (c.operands(op), Softmax(op).dimension(c.ir) as usize);
    let (input, elem) = (contents(c, input), c.elem(input)?);
    let along_axis = |c: &mut Compiler, prim, tensor, start| {
        let start = c.float(elem, start);
        let totals = c.reduce(prim, tensor, start, &[axis], Order::Index)?;
        c.view(totals, move |totals| {
            let mut shape = exec::Dims::from(totals.shape());
            shape.insert(axis, 1);
            totals.broadcast(&shape, &exec::other_axes(shape.len(), &[axis])?)
        })
    };
    let largest = along_axis(c, Prim::MaxNum, input, f64::NEG_INFINITY)?;
    let shifted = c.prim_broadcast(Prim::Sub, &[input, largest])?;
    let weights = c.prim(Prim::Exp, &[shifted])?;
    let sums = along_axis(c, Prim::Add, weights, 0.0)?;
    let result = c.prim_broadcast(Prim::Div, &[weights, sums])?;
    if op.results(c.ir).is_empty() {
        c.effect(&[output, result], |cx, args| args[0].as_memory()?.write(cx, args[1].as_tensor()?));
        return Ok(());
    }
    c.define(op, result)
}
