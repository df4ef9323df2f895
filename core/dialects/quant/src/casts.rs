//! The casts between real, quantized and stored values.

use irpad_eval::Eval;
use irpad_ir::prelude::*;
use irpad_ir::types::show_shape;

use crate::{QUANTIZED, Quantized, Uniform, eval, is_quantized};

const REAL: Rule = Rule::OneOf(&[FLOAT, FLOAT.tensor()]);
const CODED: Rule = Rule::OneOf(&[QUANTIZED, QUANTIZED.tensor()]);
const CODED_OR_STORED: Rule = Rule::OneOf(&[CODED, SIGNLESS_INT, SIGNLESS_INT.tensor()]);

schema! {
    Quantize {
        operands { input: REAL }
        results { result: CODED }
        syntax "$input attr-dict `:` type($input) `to` type($result)"
    }
    Dequantize {
        operands { input: CODED }
        results { result: REAL }
        syntax "$input attr-dict `:` type($input) `to` type($result)"
    }
    Reinterpret {
        operands { input: CODED_OR_STORED }
        results { result: CODED_OR_STORED }
        syntax "$input attr-dict `:` type($input) `to` type($result)"
    }
}

const fn cast(name: &'static str, schema: &'static Schema) -> OpDef {
    OpDef::new(name, schema).pure().verify(verify)
}

ops! {
    /// Rounds real values to the nearest that a quantized type holds.
    QCAST = cast("quant.qcast", Quantize::SCHEMA).fold(|op, _, rw| undo(op, rw, &DCAST)).with(&Eval(eval::quantize));
    /// The real values that quantized ones stand for.
    DCAST = cast("quant.dcast", Dequantize::SCHEMA).fold(|op, _, rw| undo(op, rw, &QCAST)).with(&Eval(eval::dequantize));
    /// Sees quantized values as the integers that hold them, or the other way round.
    SCAST = cast("quant.scast", Reinterpret::SCHEMA)
        .fold(|op, _, rw| undo(op, rw, &SCAST))
        .with(&Eval(|op, c| c.identity(op)));
}

/// The value that an `inverse` cast made the operand from.
fn undo(op: Op, ir: &Ir, inverse: &OpDef) -> Option<Fold> {
    Some(op.operand(ir, 0).defined_by(ir, inverse)?.operand(ir, 0).into())
}

fn verify(op: Op, ir: &Ir) -> Result {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.ty(ir));
    let keeps_shape = from.is_tensor(ir) == to.is_tensor(ir) && from.shape(ir) == to.shape(ir);
    ensure!(keeps_shape, "cannot change the shape from {} to {}", from.show(ir), to.show(ir));
    let (coded, other) = if is_quantized(ir, from.element(ir)) { (from, to) } else { (to, from) };
    let other = other.element(ir);
    let Some(quantized) = Quantized::of(ir, coded).filter(|_| !is_quantized(ir, other)) else {
        bail!("casts between a quantized type and an integer, not from {} to {}", from.show(ir), to.show(ir))
    };
    let (role, expected) = match op.is(ir, &SCAST) {
        true => ("storage", quantized.storage.map(|storage| ir.int_type(storage.width))),
        false => ("expressed", quantized.expressed),
    };
    let shown = || expected.map_or("missing".into(), |ty| ty.show(ir));
    ensure!(expected == Some(other), "has elements of {}, but the {role} type is {}", other.show(ir), shown());
    fits_container(ir, &quantized, coded)
}

/// Checks that a tensor has the axes and extents that its element's scales are for.
fn fits_container(cx: &Context, quantized: &Quantized, container: Type) -> Result {
    let Some(over) = quantized.uniform().filter(|over| **over != Uniform::PerTensor) else { return Ok(()) };
    ensure!(container.is_tensor(cx), "needs a tensor, not a scalar, for a type with several scales");
    let Some(extents) = container.shape(cx) else {
        ensure!(quantized.axis().is_some(), "needs a ranked tensor for a sub-channel type");
        return Ok(());
    };
    let extent = |axis: i64| {
        let found = usize::try_from(axis).ok().and_then(|axis| extents.get(axis).copied());
        found.ok_or_else(|| error!("quantizes axis {axis} of a tensor of rank {}", extents.len()))
    };
    match over {
        Uniform::PerTensor => {}
        &Uniform::PerAxis(axis) => {
            let (extent, scales) = (extent(axis)?, quantized.scales().len() as i64);
            ensure!([DYNAMIC, scales].contains(&extent), "has {} for an axis of {extent}", count(scales, "scale"));
        }
        Uniform::SubChannel { axes, sizes, shape } => {
            ensure!(!extents.contains(&0), "cannot cut an empty tensor into blocks");
            let mut blocks = vec![1; extents.len()];
            for (&axis, &size) in axes.iter().zip(sizes) {
                let extent = extent(axis)?;
                ensure!(
                    extent == DYNAMIC || extent % size == 0,
                    "cannot cut an axis of {extent} into blocks of {size}"
                );
                blocks[axis as usize] = if extent == DYNAMIC { DYNAMIC } else { extent / size };
            }
            let fits = irpad_ir::types::compatible_shapes(&blocks, shape);
            ensure!(fits, "needs scales of shape {}, not {}", show_shape(&blocks), show_shape(shape));
        }
    }
    Ok(())
}
