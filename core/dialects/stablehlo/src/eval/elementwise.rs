//! The ops that work on each element alone.

use irpad_eval::{Compiler, Prim, Reg, Relation, Sign, elem_of, sign_of};
use irpad_ir::prelude::*;

use super::refuse_quantized;
use crate::attrs::{ComparisonType, Direction};
use crate::ops::{self, Compare, Pointwise, ReducePrecision};
use crate::types::Class;

/// The primitive of a `compare` of elements of `ty`.
pub fn comparison(cx: &Context, direction: Direction, kind: Option<ComparisonType>, ty: Type) -> Prim {
    let relation = match direction {
        Direction::Eq => Relation::EQ,
        Direction::Ne => Relation::NE,
        Direction::Ge => Relation::GE,
        Direction::Gt => Relation::GT,
        Direction::Le => Relation::LE,
        Direction::Lt => Relation::LT,
    };
    match kind {
        Some(ComparisonType::TotalOrder) if ty.element(cx).is_float(cx) => Prim::CompareTotal(relation),
        Some(ComparisonType::Unsigned) => Prim::Compare(relation, Sign::Unsigned),
        _ => Prim::Compare(relation, sign_of(cx, ty)),
    }
}

/// The primitive of an op without attributes, whose first operand has the elements of `ty`.
pub(super) fn plain_prim(cx: &Context, def: &OpDef, ty: Type) -> Option<Prim> {
    if def == &ops::SELECT {
        return Some(Prim::Select);
    }
    Some((def.interface::<Pointwise>()?.prim)(Class::of(cx, ty), sign_of(cx, ty)))
}

/// The one primitive that an op applies to each element, if there is one.
pub fn element_prim(op: Op, ir: &Ir) -> Option<Prim> {
    let ty = op.operands(ir).first()?.ty(ir);
    refuse_quantized(op, ir).ok()?;
    if let Some(compare) = op.cast::<Compare>(ir) {
        return Some(comparison(ir, compare.comparison_direction(ir), compare.compare_type(ir), ty));
    }
    if let Some(reduce) = op.cast::<ReducePrecision>(ir) {
        let (exponent_bits, mantissa_bits) = (reduce.exponent_bits(ir) as u32, reduce.mantissa_bits(ir) as u32);
        return Some(Prim::ReducePrecision { exponent_bits, mantissa_bits });
    }
    plain_prim(ir, op.def(ir), ty)
}

pub fn primitive(op: Op, c: &mut Compiler) -> Result {
    refuse_quantized(op, c.ir)?;
    c.elementwise(op, element_prim(op, c.ir).ok_or_else(|| error!("it is no function of single elements"))?)
}

/// Converts elements as `convert` does: a float saturates, and a boolean says whether a number is other than zero.
pub fn convert_register(c: &mut Compiler, mut reg: Reg, from: Type, to: Type) -> Result<Reg> {
    let ir = c.ir;
    if from == to {
        return Ok(reg);
    }
    ensure!(![from, to].iter().any(|&ty| Class::QUANTIZED.holds(ir, ty)), "irpad has no arithmetic on quantized types");
    let elem = elem_of(ir, to)?;
    if to == Type::I1 {
        if from.is_complex(ir) {
            reg = c.prim(Prim::Real, &[reg])?;
        }
        let elem = c.elem(reg)?;
        let zero = c.int(elem, 0);
        return Ok(c.prim(Prim::Compare(Relation::NE, Sign::Unsigned), &[reg, zero])?);
    }
    Ok(match (from.is_int_or_index(ir), to.is_int_or_index(ir)) {
        (false, true) => c.prim(Prim::ConvertSaturating(sign_of(ir, to), elem), &[reg])?,
        _ => c.convert(reg, sign_of(ir, from), elem)?,
    })
}

pub fn convert(op: Op, c: &mut Compiler) -> Result {
    let result = super::converted(c, op.operand(c.ir, 0), op.ty(c.ir))?;
    c.define(op, result)
}

pub(super) fn clamp_registers(c: &mut Compiler, [min, operand, max]: [Reg; 3], sign: Sign) -> Result<Reg> {
    let raised = c.prim(Prim::Max(sign), &[operand, min])?;
    Ok(c.prim(Prim::Min(sign), &[raised, max])?)
}

pub fn clamp(op: Op, c: &mut Compiler) -> Result {
    refuse_quantized(op, c.ir)?;
    let operands = c.operands(op);
    let result = clamp_registers(c, operands, sign_of(c.ir, op.ty(c.ir)))?;
    c.define(op, result)
}
