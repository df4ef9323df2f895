//! A structured op on whole tensors: each operand is a view with one axis for each loop, and the body's ops work on
//! all of it at once. A reduction is then the reduction of one primitive, or a contraction.

use std::collections::HashMap;

use irpad_base::Computes;
use irpad_eval::{Compiler, Order, Prim, Reg, Ty, exec, kernels};
use irpad_ir::prelude::*;
use irpad_tensor::sweep;

use super::access::Access;
use super::{Run, contents};
use crate::LOOP_INDEX;
use crate::maps::{self, Positions};

/// The last op on the way to one output, which takes `term` into the output's element.
struct Accumulation {
    op: Op,
    prim: Prim,
    term: Value,
}

pub(super) struct Plan<'r> {
    run: &'r Run,
    accesses: Vec<Access>,
    /// The loops that index the outputs, in the order of the first one's dimensions.
    kept: Positions,
    /// The other loops.
    reduced: Positions,
    /// One for each output, if there are such loops.
    accumulations: Vec<Accumulation>,
}

/// The loops that index an output, if each of its indices is a constant or a loop of its own.
fn output_loops(map: &AffineMap) -> Option<Positions> {
    maps::picked_dims(&maps::of_exprs(
        map.dims as usize,
        map.results.iter().filter(|expr| expr.as_const().is_none()).cloned(),
    ))
}

fn accumulation(ir: &Ir, total: Value, yielded: Value) -> Option<Accumulation> {
    let op = yielded.defining_op(ir).filter(|_| total.has_one_use(ir) && yielded.has_one_use(ir))?;
    let (prim, &[a, b]) = (Computes::of(op, ir)?, op.operands(ir)) else { return None };
    let commutes = op.has(ir, Traits::COMMUTATIVE) || matches!(prim, Prim::Add | Prim::Mul);
    (commutes && op.results(ir).len() == 1 && (a == total || b == total)).then_some(Accumulation {
        op,
        prim,
        term: if a == total { b } else { a },
    })
}

impl<'r> Plan<'r> {
    pub fn new(run: &'r Run, ir: &Ir) -> Option<Plan<'r>> {
        let (body, inputs) = (run.op.body(ir), run.op.inputs(ir).len());
        let is_index = |op: Op, ir: &Ir| op.is(ir, &LOOP_INDEX) || op.is(ir, &irpad_affine::APPLY);
        (run.nest.loops() > 0 && sweep::works_on_tensors(body, ir, is_index)).then_some(())?;
        let kept = output_loops(run.nest.maps.get(inputs)?)?;
        let is_alike = |map| {
            output_loops(map).is_some_and(|own| own.len() == kept.len() && own.iter().all(|dim| kept.contains(dim)))
        };
        run.nest.maps[inputs..].iter().all(is_alike).then_some(())?;
        let reduced: Positions = (0..run.nest.loops()).filter(|dim| !kept.contains(dim)).collect();
        let pairs = body.arguments(ir)[inputs..].iter().zip(body.yielded(ir)).filter(|_| !reduced.is_empty());
        let accumulations = pairs.map(|(&total, &yielded)| accumulation(ir, total, yielded)).collect::<Option<_>>()?;
        Some(Plan {
            run,
            accesses: run.nest.maps.iter().map(Access::of).collect::<Option<_>>()?,
            kept,
            reduced,
            accumulations,
        })
    }

    /// Whether each element of an output belongs to one iteration.
    pub fn updates_once(&self) -> bool {
        self.reduced.is_empty()
    }

    /// An operand with one axis for each of `loops`. It is a copy only if its view depends on other operands' shapes.
    fn spread(&self, c: &mut Compiler, position: usize, loops: &Positions) -> Result<Reg> {
        let (map, tensor) = (&self.run.nest.maps[position], contents(c, self.run.operands[position]));
        if map.results.len() == loops.len() && maps::picked_dims(map).as_ref() == Some(loops) {
            return Ok(tensor);
        }
        let (access, loops, statics) = (self.accesses[position].clone(), loops.clone(), self.run.static_sizes.clone());
        let own_axis = |dim: usize| map.results.iter().position(|expr| expr.as_dim() == Some(dim as u32));
        let axes: Vec<_> = (0..statics.len()).map(own_axis).collect();
        if loops.iter().all(|&dim| statics[dim] != DYNAMIC || axes[dim].is_some()) {
            return Ok(c.view(tensor, move |view| {
                let size = |(axis, &size): (&Option<usize>, &i64)| {
                    axis.and_then(|axis| view.shape().get(axis).copied())
                        .unwrap_or(size.try_into().unwrap_or(usize::MAX))
                };
                access.view(view, &axes.iter().zip(&statics).map(size).collect::<exec::Dims>(), &loops)
            })?);
        }
        let ty = Ty::Tensor(c.elem(tensor)?);
        Ok(c.compute(&[&[tensor], &self.run.sizes[..]].concat(), ty, move |cx, args| {
            let tensor = args[0].as_tensor()?;
            tensor.read(cx, &access.view(&tensor.view(), &sweep::extents(&args[1..])?, &loops)?)
        }))
    }

    /// An operand that has no index, as the scalar that it is.
    fn scalar(&self, c: &mut Compiler, position: usize) -> Result<Reg> {
        let operand = self.run.operands[position];
        Ok(if let Ty::Memory(_) = c.ty(operand) { c.load(operand, &[])? } else { operand })
    }

    /// Puts elements, which have the kept loops as their axes or are one scalar, into an output.
    fn update(&self, c: &mut Compiler, position: usize, elements: Reg) -> Reg {
        let (access, kept, output) = (self.accesses[position].clone(), self.kept.clone(), self.run.operands[position]);
        let ty = c.ty(output);
        c.compute(&[&[output, elements], &self.run.sizes[..]].concat(), ty, move |cx, args| {
            let (elements, sizes) = (args[1].take_tensor()?, sweep::extents(&args[2..])?);
            if let exec::Value::Memory(memory) = &args[0] {
                let view = access.view(memory.view(), &sizes, &kept)?;
                let elements = elements.broadcast_to(cx, view.shape())?;
                return memory.with_view(view).write(cx, &elements).map(|()| args[0].clone());
            }
            let mut output = args[0].take_tensor()?;
            let view = access.view(&output.view(), &sizes, &kept)?;
            let elements = elements.broadcast_to(cx, view.shape())?;
            if view.len() == output.len() && view.is_contiguous() {
                return Ok(elements.reshape(output.shape())?.into());
            }
            output.write(cx, &view, &elements, &elements.view()).map(|()| output.into())
        })
    }

    /// Compiles the ops of the body but its terminator and those `left_out`.
    fn compile_body(&self, c: &mut Compiler, left_out: &[Op]) {
        let ir = c.ir;
        self.run
            .op
            .body(ir)
            .ops(ir)
            .filter(|op| !op.has(ir, Traits::TERMINATOR) && !left_out.contains(op))
            .for_each(|op| c.op(op));
    }

    /// The multiplication of a sum of products, and for each of its factors the only input that it depends on.
    fn factors(&self, ir: &Ir) -> Option<(Op, [usize; 2])> {
        let [sum] = &self.accumulations[..] else { return None };
        let (body, product) = (self.run.op.body(ir), sum.term.defining_op(ir)?);
        let is_boolean = sum.term.ty(ir) == Type::I1;
        let prims = if is_boolean { (Prim::Or, Prim::And) } else { (Prim::Add, Prim::Mul) };
        ((sum.prim, Computes::of(product, ir)?) == prims && sum.term.has_one_use(ir)).then_some(())?;

        let indexed = body
            .arguments(ir)
            .iter()
            .copied()
            .zip(0..)
            .filter(|&(_, position): &(Value, usize)| !self.run.nest.maps[position].results.is_empty());
        let mut sources: HashMap<Value, usize> = indexed.collect();
        for op in body.ops(ir).filter(|&op| op != sum.op && op != product && !op.has(ir, Traits::TERMINATOR)) {
            // It will also see the elements that no iteration picks.
            (op.is_speculatable(ir) && (op.has(ir, Traits::ELEMENTWISE) || op.def(ir).constant.is_some()))
                .then_some(())?;
            let own: Positions = op.operands(ir).iter().filter_map(|operand| sources.get(operand).copied()).collect();
            own.windows(2).all(|pair| pair[0] == pair[1]).then_some(())?;
            sources.extend(
                own.first().iter().flat_map(|&&source| op.results(ir).iter().map(move |&result| (result, source))),
            );
        }
        Some((product, [*sources.get(&product.operand(ir, 0))?, *sources.get(&product.operand(ir, 1))?]))
    }

    fn contract(&self, c: &mut Compiler, product: Op, sources: [usize; 2]) -> Result<Reg> {
        let (ir, op) = (c.ir, self.run.op);
        let output = op.inputs(ir).len();
        for position in (0..output).filter(|&position| op.reads(ir, position)) {
            let is_scalar = self.run.nest.maps[position].results.is_empty();
            let whole = if is_scalar { self.scalar(c, position)? } else { contents(c, self.run.operands[position]) };
            c.bind(op.body(ir).arguments(ir)[position], whole);
        }
        self.compile_body(c, &[product, self.accumulations[0].op]);
        let ([lhs, rhs], init) = (c.operands(product), self.spread(c, output, &self.kept)?);
        let (accesses, loops) =
            (sources.map(|source| self.accesses[source].clone()), [&self.kept[..], &self.reduced].concat());
        let ty = Ty::Tensor(c.elem(init)?);
        let sums = c.compute(&[&[lhs, rhs, init], &self.run.sizes[..]].concat(), ty, move |cx, args| {
            let (lhs, rhs, sizes) = (args[0].as_tensor()?, args[1].as_tensor()?, sweep::extents(&args[3..])?);
            let (left, right) =
                (accesses[0].view(&lhs.view(), &sizes, &loops)?, accesses[1].view(&rhs.view(), &sizes, &loops)?);
            kernels::contract(cx, args[2].as_tensor()?, (lhs, &left), (rhs, &right))
        });
        Ok(self.update(c, output, sums))
    }

    /// The loop of each axis of the body's tensors.
    fn loop_order(&self) -> Positions {
        let slides = |expr: &AffineExpr| expr.as_dim().is_none() && expr.as_const().is_none();
        if let [outer @ .., last] = &self.kept[..]
            && self.run.nest.maps.iter().any(|map| map.results.iter().any(slides))
        {
            // With a window's loops just before the last, a row of totals advances as a vector.
            return outer.iter().chain(&self.reduced).chain([last]).copied().collect();
        }
        // Reduced loops stay where they are, as the inputs are most likely laid out in that order.
        let mut kept = self.kept.iter().copied();
        (0..self.run.nest.loops())
            .map(|dim| if self.reduced.contains(&dim) { dim } else { kept.next().unwrap_or(dim) })
            .collect()
    }

    /// Returns the outputs.
    pub fn compile(&self, c: &mut Compiler) -> Result<Vec<Reg>> {
        let (ir, op) = (c.ir, self.run.op);
        if let Some((product, sources)) = self.factors(ir) {
            return Ok(vec![self.contract(c, product, sources)?]);
        }
        let loops = self.loop_order();
        let (sizes, axes): (Vec<_>, _) = (loops.iter().map(|&dim| self.run.sizes[dim]).collect(), maps::invert(&loops));

        let (body, inputs) = (op.body(ir), op.inputs(ir).len());
        let bound = if self.updates_once() { op.operands(ir).len() } else { inputs };
        for position in (0..bound).filter(|&position| op.reads(ir, position)) {
            let is_scalar = self.run.nest.maps[position].results.is_empty();
            let elements = if is_scalar { self.scalar(c, position)? } else { self.spread(c, position, &loops)? };
            c.bind(body.arguments(ir)[position], elements);
        }
        for index in op.index_ops(ir) {
            let counters = sweep::coordinates(c, &sizes, axes[index.dim(ir) as usize]);
            c.bind(index.value(ir), counters);
        }
        self.compile_body(c, &self.accumulations.iter().map(|accumulation| accumulation.op).collect::<Vec<_>>());

        let mut results = if self.updates_once() { c.regs(body.yielded(ir)) } else { Vec::new() };
        for (position, accumulation) in (inputs..).zip(&self.accumulations) {
            let (mut terms, init) = (c.reg(accumulation.term), self.spread(c, position, &self.kept)?);
            if let Ty::Scalar(elem) = c.ty(terms) {
                terms = c.compute(&[&[terms], &sizes[..]].concat(), Ty::Tensor(elem), |cx, args| {
                    args[0].as_tensor()?.broadcast_to(cx, &sweep::extents(&args[1..])?)
                });
            }
            let reduced: Positions = self.reduced.iter().map(|&dim| axes[dim]).collect();
            results.push(c.reduce(accumulation.prim, terms, init, &reduced, Order::Index)?);
        }
        let finish = |(position, elements): (usize, Reg)| {
            let (map, output) = (&self.run.nest.maps[position], self.run.operands[position]);
            let is_output = c.ty(elements) == c.ty(output) && maps::picked_dims(map).as_ref() == Some(&self.kept);
            // Passing it on as it is lets the next op's primitives join these.
            if is_output { elements } else { self.update(c, position, elements) }
        };
        Ok((inputs..).zip(results).map(finish).collect())
    }
}
