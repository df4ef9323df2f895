//! What each op computes. Integer results are those of the TOSA specification, bit for bit.

pub mod blocks;
pub mod contractions;
pub mod control;
pub mod elementwise;
pub mod layout;
pub mod quantized;
pub mod shapes;

use irpad_eval::exec::{self, Dims as Shape};
use irpad_eval::{Compiler, Elem, Order, Prim, Reg, Relation, Scalar, Sign, Tensor, Ty, elem_of, kernels};
use irpad_ir::prelude::*;
use irpad_quant::Quantized;

use crate::constants::{self, axis};
use crate::types::NanMode;

/// How the integers of a type are read.
pub(crate) fn sign_of(cx: &Context, ty: Type) -> Sign {
    match Quantized::of(cx, ty).and_then(|quantized| quantized.storage) {
        Some(storage) if !storage.is_signed => Sign::Unsigned,
        _ => irpad_eval::sign_of(cx, ty),
    }
}

fn operand_sign(op: Op, ir: &Ir, position: usize) -> Sign {
    sign_of(ir, op.operand(ir, position).ty(ir))
}

fn output_elem(op: Op, ir: &Ir) -> Result<Elem> {
    elem_of(ir, op.ty(ir))
}

/// Defines the op's result as signed `values`, converted to its elements.
fn define_converted(op: Op, c: &mut Compiler, values: Reg) -> Result {
    let elem = output_elem(op, c.ir)?;
    let result = c.convert(values, Sign::Signed, elem)?;
    c.define(op, result)
}

fn is_int(elem: Elem) -> bool {
    matches!(elem, Elem::Int(_))
}

/// An operand of one element, such as a zero point, as a scalar.
fn scalar_operand(op: Op, c: &mut Compiler, position: usize) -> Result<Reg> {
    let value = op.operand(c.ir, position);
    if let Some(known) = constants::scalar(c.ir, value) {
        return c.attr(known);
    }
    let reg = c.reg(value);
    let ty = Ty::Scalar(c.elem(reg)?);
    Ok(c.kernel([reg], ty, |_, [tensor]| tensor.reshape(&[])))
}

/// A kernel whose result has the elements of its first operand.
fn rearrange<const N: usize>(
    c: &mut Compiler,
    operands: [Reg; N],
    run: impl Fn(&exec::Context, [Tensor; N]) -> exec::Result<Tensor> + 'static,
) -> Result<Reg> {
    let ty = Ty::Tensor(c.elem(operands[0])?);
    Ok(c.kernel(operands, ty, run))
}

/// The extents of a tensor that must have rank `N`.
fn shape_of<const N: usize>(tensor: &Tensor) -> exec::Result<[usize; N]> {
    tensor
        .shape()
        .try_into()
        .map_err(|_| exec::fault!("expected a tensor of rank {N}, not of shape {:?}", tensor.shape()))
}

/// A primitive of a register and a small integer.
fn with_int(c: &mut Compiler, prim: Prim, reg: Reg, number: i64) -> Result<Reg> {
    let elem = c.elem(reg)?;
    let number = c.int(elem, number);
    Ok(c.prim(prim, &[reg, number])?)
}

fn signed(relation: Relation) -> Prim {
    Prim::Compare(relation, Sign::Signed)
}

/// Stops the run if `outside` is true anywhere, naming the element of `values` there and the rule that it breaks.
fn forbid(c: &mut Compiler, outside: Reg, values: Reg, rule: String) {
    c.effect(&[outside, values], move |cx, args| {
        let (outside, values) = (args[0].as_tensor()?, args[1].as_tensor()?);
        outside.require_defined()?;
        cx.charge(outside.bytes().len() as u64 / 64)?;
        let Some(position) = outside.bytes().iter().position(|&byte| byte != 0) else { return Ok(()) };
        let value = values.broadcast_to(cx, outside.shape())?.element_text(position, Sign::Signed);
        Err(exec::fault!(Undefined, "{rule}, but is {value}"))
    });
}

/// Stops the run unless every integer lies from `low` to `high`.
fn require_within(c: &mut Compiler, values: Reg, [low, high]: [i64; 2], what: &str) -> Result {
    let below = with_int(c, signed(Relation::LT), values, low)?;
    let above = with_int(c, signed(Relation::GT), values, high)?;
    let outside = c.prim(Prim::Or, &[below, above])?;
    forbid(c, outside, values, format!("{what} must be from {low} to {high}"));
    Ok(())
}

/// The least and the greatest integer of a width of up to 63 bits.
fn range(width: u32, sign: Sign) -> [i64; 2] {
    let width = width.clamp(1, 63);
    if sign.is_signed() { [-1 << (width - 1), (1 << (width - 1)) - 1] } else { [0, i64::MAX >> (63 - width)] }
}

/// Narrows signed integers, clamping them to what `elem` holds.
fn saturate(c: &mut Compiler, mut values: Reg, elem: Elem, sign: Sign) -> Result<Reg> {
    if elem.width() < c.elem(values)?.width() {
        let [low, high] = range(elem.width(), sign);
        values = with_int(c, Prim::Max(Sign::Signed), values, low)?;
        values = with_int(c, Prim::Min(Sign::Signed), values, high)?;
    }
    Ok(c.convert(values, Sign::Signed, elem)?)
}

/// An operand as elements of `elem`, less its zero point.
fn centred(op: Op, c: &mut Compiler, [operand, zero_point]: [usize; 2], sign: Sign, elem: Elem) -> Result<Reg> {
    let values = c.reg(op.operand(c.ir, operand));
    let values = c.convert(values, sign, elem)?;
    shifted(op, c, Prim::Sub, values, zero_point, sign)
}

/// Adds or subtracts the zero point that is operand `position`.
fn shifted(op: Op, c: &mut Compiler, prim: Prim, values: Reg, position: usize, sign: Sign) -> Result<Reg> {
    if constants::integer(c.ir, op.operand(c.ir, position)) == Some(0) {
        return Ok(values);
    }
    let (zero_point, elem) = (scalar_operand(op, c, position)?, c.elem(values)?);
    let given = c.elem(zero_point)?;
    if given != Elem::I8 && !(given == Elem::I16 && sign == Sign::Unsigned) {
        let is_set = with_int(c, signed(Relation::NE), zero_point, 0)?;
        forbid(c, is_set, zero_point, format!("a zero point of {given} must be 0"));
    }
    let zero_point = c.convert(zero_point, sign, elem)?;
    Ok(c.prim(prim, &[values, zero_point])?)
}

/// How an op picks the greater or the lesser of two elements, and the element that loses to every other.
pub(crate) fn extremum(op: Op, ir: &Ir, is_max: bool) -> Result<(Prim, Scalar)> {
    let (elem, sign) = (elem_of(ir, op.operand(ir, 0).ty(ir))?, operand_sign(op, ir, 0));
    let prim = if is_max { Prim::Max(sign) } else { Prim::Min(sign) };
    Ok(match elem {
        Elem::Float(format) if NanMode::of(op, ir) == NanMode::Ignore && format.has_nan() => {
            (if is_max { Prim::MaxNum } else { Prim::MinNum }, Float::nan(format).into())
        }
        Elem::Float(format) if format.has_infinity() => (prim, Float::infinity(format, is_max).into()),
        Elem::Float(format) => (prim, if is_max { largest(format).neg() } else { largest(format) }.into()),
        _ if is_max => (prim, Int::min_value(elem.width(), sign.is_signed()).into()),
        _ => (prim, Int::max_value(elem.width(), sign.is_signed()).into()),
    })
}

/// The greatest finite value of a format.
pub fn largest(format: FloatFormat) -> Float {
    Float::from(f64::MAX).convert_rounding(format, exec::Rounding::TowardZero).0
}
