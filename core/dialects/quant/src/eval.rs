//! Evaluating the casts between real and uniformly quantized values.

use irpad_eval::exec::{self, Rounding, View};
use irpad_eval::{Compiler, Elem, Prim, Reg, Sign, Tensor, Ty, elem_of};
use irpad_ir::prelude::*;

use crate::{Quantized, Storage, Uniform};

/// The scale and the zero point of each element, as `f64`.
struct Parameters {
    storage: Storage,
    scales: Reg,
    zero_points: Reg,
}

impl Parameters {
    /// For a tensor of the quantized type `ty`, which has the shape of `like`.
    fn of(c: &mut Compiler, ty: Type, like: Reg) -> Result<Parameters> {
        let known = Quantized::of(c.ir, ty).and_then(|ty| Some((ty.storage?, ty.uniform()?.clone(), ty)));
        let (storage, over, ty) =
            known.ok_or_else(|| error!("only a uniform type says what its integers stand for"))?;
        let zero_points: Vec<f64> = ty.zero_points().iter().map(|&point| point as f64).collect();
        let [scales, zero_points] = [ty.scales(), &zero_points].map(|table| spread(c, table, over.clone(), like));
        Ok(Parameters { storage, scales: scales?, zero_points: zero_points? })
    }

    fn sign(&self) -> Sign {
        if self.storage.is_signed { Sign::Signed } else { Sign::Unsigned }
    }
}

/// Repeats each entry of a table over its block of a tensor.
fn spread(c: &mut Compiler, table: &[f64], over: Uniform, like: Reg) -> Result<Reg> {
    if let (Uniform::PerTensor, &[only]) = (&over, table) {
        return Ok(c.float(Elem::F64, only));
    }
    let table = Tensor::from_lanes(&[table.len()], table)?;
    Ok(c.kernel([like], Ty::Tensor(Elem::F64), move |cx, [like]| {
        let grid = match &over {
            Uniform::SubChannel { shape, .. } => exec::to_shape(shape)?,
            _ => (0..like.rank() as i64)
                .map(|axis| if over == Uniform::PerAxis(axis) { table.len() } else { 1 })
                .collect(),
        };
        let split: exec::Dims =
            grid.iter().zip(like.shape()).flat_map(|(&blocks, extent)| [blocks, extent / blocks.max(1)]).collect();
        let outer: exec::Dims = (0..split.len()).step_by(2).collect();
        table.reshape(&grid)?.read(cx, &View::dense(&grid)?.broadcast(&split, &outer)?)?.reshape(like.shape())
    }))
}

pub fn quantize(op: Op, c: &mut Compiler) -> Result {
    let ([real], ty) = (c.operands(op), op.ty(c.ir));
    let (parameters, stored, expressed) = (Parameters::of(c, ty, real)?, elem_of(c.ir, ty)?, c.elem(real)?);
    let scales = c.convert(parameters.scales, Sign::Signed, expressed)?;
    let steps = c.prim(Prim::Div, &[real, scales])?;
    let steps = c.convert(steps, Sign::Signed, Elem::F64)?;
    let mut whole = c.prim(Prim::Add, &[steps, parameters.zero_points])?;
    whole = c.prim(Prim::Round(Rounding::NearestEven), &[whole])?;
    for (prim, limit) in [(Prim::MaxNum, parameters.storage.min), (Prim::MinNum, parameters.storage.max)] {
        let limit = c.int(Elem::F64, limit);
        whole = c.prim(prim, &[whole, limit])?;
    }
    let result = c.convert(whole, parameters.sign(), stored)?;
    c.define(op, result)
}

pub fn dequantize(op: Op, c: &mut Compiler) -> Result {
    let ([stored], ir) = (c.operands(op), c.ir);
    let (parameters, expressed) = (Parameters::of(c, op.operand(ir, 0).ty(ir), stored)?, elem_of(ir, op.ty(ir))?);
    let whole = c.convert(stored, parameters.sign(), Elem::F64)?;
    let steps = c.prim(Prim::Sub, &[whole, parameters.zero_points])?;
    let factors = [c.convert(steps, Sign::Signed, expressed)?, c.convert(parameters.scales, Sign::Signed, expressed)?];
    let result = c.prim(Prim::Mul, &factors)?;
    c.define(op, result)
}
