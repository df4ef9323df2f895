//! The instructions that are more than one primitive.

use irpad_eval::exec::Rounding;
use irpad_eval::{Compiler, Elem, Prim, Reg, Relation, Sign, Ty, kernels};
use irpad_ir::prelude::*;

use crate::eval::{dot, tuple};

pub fn clamp(op: Op, c: &mut Compiler, sign: Sign) -> Result {
    let [x, low, high] = c.operands(op);
    let is_float = matches!(c.elem(x)?, Elem::Float(_));
    let raised = c.prim(if is_float { Prim::MaxNum } else { Prim::Max(sign) }, &[x, low])?;
    let clamped = c.prim(if is_float { Prim::MinNum } else { Prim::Min(sign) }, &[raised, high])?;
    let is_empty = c.prim(Prim::Compare(Relation::GT, sign), &[low, high])?;
    finish(op, c, Prim::PoisonIf, &[is_empty, clamped])
}

/// Defines the result as one last primitive.
fn finish(op: Op, c: &mut Compiler, prim: Prim, operands: &[Reg]) -> Result {
    let result = c.prim(prim, operands)?;
    c.define(op, result)
}

/// A constant with the element type of `like`.
fn number(c: &mut Compiler, like: Reg, value: i64) -> Result<Reg> {
    let elem = c.elem(like)?;
    Ok(c.int(elem, value))
}

pub fn fract(op: Op, c: &mut Compiler) -> Result {
    let [x] = c.operands(op);
    let floor = c.prim(Prim::Round(Rounding::Downward), &[x])?;
    finish(op, c, Prim::Sub, &[x, floor])
}

pub fn mix(op: Op, c: &mut Compiler) -> Result {
    let [x, y, share] = c.operands(op);
    let one = number(c, x, 1)?;
    let rest = c.prim(Prim::Sub, &[one, share])?;
    let terms = [c.prim(Prim::Mul, &[x, rest])?, c.prim(Prim::Mul, &[y, share])?];
    finish(op, c, Prim::Add, &terms)
}

/// `x * 2^exponent` in `f64`, in two steps so that neither factor overflows.
fn scale(c: &mut Compiler, x: Reg, exponent: Reg) -> Result<Reg> {
    let (mut x, exponent) = (c.convert(x, Sign::Signed, Elem::F64)?, c.convert(exponent, Sign::Signed, Elem::F64)?);
    let [half, low, high] = [0.5, -1074., 1023.].map(|value| c.float(Elem::F64, value));
    let first = c.prim(Prim::Mul, &[exponent, half])?;
    let first = c.prim(Prim::Round(Rounding::Downward), &[first])?;
    for step in [first, c.prim(Prim::Sub, &[exponent, first])?] {
        let step = c.prim(Prim::MaxNum, &[step, low])?;
        let step = c.prim(Prim::MinNum, &[step, high])?;
        let factor = c.prim(Prim::Exp2, &[step])?;
        x = c.prim(Prim::Mul, &[x, factor])?;
    }
    Ok(x)
}

pub fn ldexp(op: Op, c: &mut Compiler) -> Result {
    let [x, exponent] = c.operands(op);
    let (elem, scaled) = (c.elem(x)?, scale(c, x, exponent)?);
    let result = c.convert(scaled, Sign::Signed, elem)?;
    c.define(op, result)
}

pub fn frexp(op: Op, c: &mut Compiler) -> Result {
    let [x] = c.operands(op);
    let (elem, wide) = (c.elem(x)?, c.convert(x, Sign::Signed, Elem::F64)?);
    // The exponent field gives the answer, once a subnormal is scaled up.
    let [none, lift, shift, mask, bias] = [0, 64, 52, 0x7ff, 1022].map(|value| c.int(Elem::I64, value));
    let is_normal = c.prim(Prim::IsNormal, &[wide])?;
    let lift = c.prim(Prim::Select, &[is_normal, none, lift])?;
    let lifted = scale(c, wide, lift)?;
    let mut exponent = c.prim(Prim::Bitcast(Elem::I64), &[lifted])?;
    for (prim, operand) in [(Prim::Shr(Sign::Unsigned), shift), (Prim::And, mask), (Prim::Sub, bias), (Prim::Sub, lift)]
    {
        exponent = c.prim(prim, &[exponent, operand])?;
    }
    let has_exponent = c.prim(Prim::IsNormal, &[lifted])?;
    let exponent = c.prim(Prim::Select, &[has_exponent, exponent, none])?;
    let opposite = c.prim(Prim::Neg, &[exponent])?;
    let significand = scale(c, wide, opposite)?;
    let members = [c.convert(significand, Sign::Signed, elem)?, c.convert(exponent, Sign::Signed, Elem::I32)?];
    let result = tuple(c, &members);
    c.define(op, result)
}

fn norm(c: &mut Compiler, x: Reg) -> Result<Reg> {
    let square = dot(c, x, x)?;
    Ok(c.prim(Prim::Sqrt, &[square])?)
}

/// The length of one operand, or of the difference of two.
pub fn length(op: Op, c: &mut Compiler) -> Result {
    let operands = c.regs(op.operands(c.ir));
    let x = if operands.len() == 2 { c.prim(Prim::Sub, &operands)? } else { operands[0] };
    let result = norm(c, x)?;
    c.define(op, result)
}

pub fn normalize(op: Op, c: &mut Compiler) -> Result {
    let [x] = c.operands(op);
    let length = norm(c, x)?;
    finish(op, c, Prim::Div, &[x, length])
}

pub fn cross(op: Op, c: &mut Compiler) -> Result {
    let ([x, y], ty) = (c.operands(op), op.ty(c.ir));
    ensure!(ty.shape(c.ir) == Some(&[3]), "a cross product takes vectors of 3 elements, not {}", ty.show(c.ir));
    let ty = c.ty(x);
    let mut rotated =
        |vector, order: [usize; 3]| c.kernel([vector], ty, move |cx, [vector]| vector.take(cx, &order, &[3]));
    let (first, second) =
        ([rotated(x, [1, 2, 0]), rotated(y, [2, 0, 1])], [rotated(y, [1, 2, 0]), rotated(x, [2, 0, 1])]);
    let terms = [c.prim(Prim::Mul, &first)?, c.prim(Prim::Mul, &second)?];
    finish(op, c, Prim::Sub, &terms)
}

pub fn reflect(op: Op, c: &mut Compiler) -> Result {
    let [incident, normal] = c.operands(op);
    let along = dot(c, normal, incident)?;
    let twice = c.prim(Prim::Add, &[along, along])?;
    let change = c.prim(Prim::Mul, &[twice, normal])?;
    finish(op, c, Prim::Sub, &[incident, change])
}

pub fn lowest_bit(op: Op, c: &mut Compiler) -> Result {
    let [x] = c.operands(op);
    let (zero, none, position) = (number(c, x, 0)?, number(c, x, -1)?, c.prim(Prim::TrailingZeros, &[x])?);
    let is_zero = c.prim(Prim::Compare(Relation::EQ, Sign::Signed), &[x, zero])?;
    finish(op, c, Prim::Select, &[is_zero, none, position])
}

pub fn highest_bit(op: Op, c: &mut Compiler, sign: Sign) -> Result {
    let ([mut x], top) = (c.operands(op), c.int(Elem::I32, 31));
    if sign.is_signed() {
        let signs = c.prim(Prim::Shr(sign), &[x, top])?;
        x = c.prim(Prim::Xor, &[x, signs])?;
    }
    let above = c.prim(Prim::LeadingZeros, &[x])?;
    finish(op, c, Prim::Sub, &[top, above])
}

fn clamp_to_unit(c: &mut Compiler, x: Reg) -> Result<Reg> {
    let [low, high] = [-1, 1].map(|end| c.int(Elem::F32, end));
    let raised = c.prim(Prim::MaxNum, &[x, low])?;
    Ok(c.prim(Prim::MinNum, &[raised, high])?)
}

pub fn pack(op: Op, c: &mut Compiler) -> Result {
    let [x] = c.operands(op);
    let narrow = if op.is(c.ir, &super::PACK_HALF_2X16) {
        c.convert(x, Sign::Signed, Elem::F16)?
    } else {
        let factors = [clamp_to_unit(c, x)?, c.int(Elem::F32, 127)];
        let scaled = c.prim(Prim::Mul, &factors)?;
        let rounded = c.prim(Prim::Round(Rounding::NearestAway), &[scaled])?;
        c.convert(rounded, Sign::Signed, Elem::I8)?
    };
    let word = c.kernel([narrow], Ty::Scalar(Elem::I32), |cx, [narrow]| kernels::bitcast(cx, &narrow, Elem::I32, &[]));
    c.define(op, word)
}

pub fn unpack(op: Op, c: &mut Compiler) -> Result {
    let (elem, length) = if op.is(c.ir, &super::UNPACK_HALF_2X16) { (Elem::F16, 2) } else { (Elem::I8, 4) };
    let word = c.operands::<1>(op);
    let narrow = c.kernel(word, Ty::Tensor(elem), move |cx, [word]| kernels::bitcast(cx, &word, elem, &[length]));
    let mut result = c.convert(narrow, Sign::Signed, Elem::F32)?;
    if elem == Elem::I8 {
        let largest = c.int(Elem::F32, 127);
        let scaled = c.prim(Prim::Div, &[result, largest])?;
        result = clamp_to_unit(c, scaled)?;
    }
    c.define(op, result)
}
