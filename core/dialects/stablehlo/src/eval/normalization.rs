//! Batch normalisation, by the formulas of the specification.

use irpad_eval::{Compiler, Elem, Order, Prim, Reg, Scalar, Ty, elem_of, exec};
use irpad_ir::prelude::*;

use super::{refuse_quantized, size};

/// Writes code on a batch, and on vectors with one element for each of its features.
struct Batch<'c, 'a> {
    c: &'c mut Compiler<'a>,
    elem: Elem,
    feature: usize,
    rank: usize,
    epsilon: Reg,
}

impl<'c, 'a> Batch<'c, 'a> {
    fn new(op: Op, c: &'c mut Compiler<'a>) -> Result<Self> {
        let (ir, ty) = (c.ir, op.ty(c.ir));
        refuse_quantized(op, ir)?;
        let (elem, feature) = (elem_of(ir, ty)?, size(I64Attr::verified(ir, op.property(ir, "feature_index"))));
        let epsilon = c.float(elem, F32Attr::verified(ir, op.property(ir, "epsilon")).to_f64());
        Ok(Batch { c, elem, feature, rank: ty.rank(ir).unwrap_or(1), epsilon })
    }

    fn apply(&mut self, prim: Prim, a: Reg, b: Reg) -> Result<Reg> {
        Ok(self.c.prim(prim, &[a, b])?)
    }

    /// Combines each element of a batch with that of its feature.
    fn spread(&mut self, prim: Prim, batch: Reg, features: Reg) -> Result<Reg> {
        let (rank, feature) = (self.rank, self.feature);
        let lined_up = self.c.view(features, move |view| {
            let shape: exec::Dims = (0..rank).map(|axis| if axis == feature { view.len() } else { 1 }).collect();
            view.broadcast(&shape, &[feature])
        })?;
        Ok(self.c.prim_broadcast(prim, &[batch, lined_up])?)
    }

    fn sum(&mut self, batch: Reg) -> Result<Reg> {
        let (zero, axes) = (self.c.int(self.elem, 0), exec::other_axes(self.rank, &[self.feature])?);
        Ok(self.c.reduce(Prim::Add, batch, zero, &axes, Order::Any)?)
    }

    /// How many elements each feature has.
    fn count(&mut self, batch: Reg) -> Reg {
        let (elem, feature) = (self.elem, self.feature as i64);
        self.c.kernel([batch], Ty::Scalar(elem), move |_, [batch]| {
            Ok(Scalar::from_i64(elem, (batch.len() / batch.dim(feature)?.max(1)) as i64).into())
        })
    }

    fn mean(&mut self, batch: Reg, count: Reg) -> Result<Reg> {
        let sum = self.sum(batch)?;
        self.apply(Prim::Div, sum, count)
    }

    /// The variance with epsilon added, and its root.
    fn deviation(&mut self, variance: Reg) -> Result<[Reg; 2]> {
        let padded = self.apply(Prim::Add, variance, self.epsilon)?;
        Ok([padded, self.c.prim(Prim::Sqrt, &[padded])?])
    }

    fn normalize(&mut self, centered: Reg, [scale, offset, variance]: [Reg; 3]) -> Result<Reg> {
        let [_, deviation] = self.deviation(variance)?;
        let steps = [(Prim::Div, deviation), (Prim::Mul, scale), (Prim::Add, offset)];
        steps.into_iter().try_fold(centered, |batch, (prim, features)| self.spread(prim, batch, features))
    }
}

pub fn inference(op: Op, c: &mut Compiler) -> Result {
    let ([input, scale, offset, mean, variance], mut b) = (c.operands(op), Batch::new(op, c)?);
    let centered = b.spread(Prim::Sub, input, mean)?;
    let result = b.normalize(centered, [scale, offset, variance])?;
    c.define(op, result)
}

pub fn training(op: Op, c: &mut Compiler) -> Result {
    let ([input, scale, offset], mut b) = (c.operands(op), Batch::new(op, c)?);
    let count = b.count(input);
    let mean = b.mean(input, count)?;
    let centered = b.spread(Prim::Sub, input, mean)?;
    let squares = b.apply(Prim::Mul, centered, centered)?;
    let variance = b.mean(squares, count)?;
    let result = b.normalize(centered, [scale, offset, variance])?;
    c.define_all(op, &[result, mean, variance])
}

pub fn gradient(op: Op, c: &mut Compiler) -> Result {
    let ([input, scale, mean, variance, grad], mut b) = (c.operands(op), Batch::new(op, c)?);
    let (count, centered, [padded, deviation]) =
        (b.count(input), b.spread(Prim::Sub, input, mean)?, b.deviation(variance)?);
    let (grad_offset, weighted) = (b.sum(grad)?, b.apply(Prim::Mul, grad, centered)?);
    let covariance = b.sum(weighted)?;
    let along = b.spread(Prim::Mul, centered, covariance)?;
    let (along, total) = (b.spread(Prim::Div, along, padded)?, b.apply(Prim::Mul, grad, count)?);
    let rest = b.spread(Prim::Sub, total, grad_offset)?;
    let (rest, gain) = (b.apply(Prim::Sub, rest, along)?, b.apply(Prim::Div, scale, deviation)?);
    let gain = b.apply(Prim::Div, gain, count)?;
    let (grad_input, normalized) = (b.spread(Prim::Mul, rest, gain)?, b.spread(Prim::Div, centered, deviation)?);
    let scaled = b.apply(Prim::Mul, grad, normalized)?;
    let grad_scale = b.sum(scaled)?;
    c.define_all(op, &[grad_input, grad_scale, grad_offset])
}
