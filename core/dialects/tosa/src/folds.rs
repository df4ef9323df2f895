//! Folds. As upstream's, those of arithmetic take only splats.

use irpad_eval::{Elem, Prim, Scalar, Sign, Tensor, attr_to_scalar, attr_to_tensor, exec, fold, scalar_to_attr};
use irpad_ir::prelude::*;

use crate::constants::{axis, extents, integer};
use crate::eval::elementwise::{cast_steps, comparison};
use crate::ops::{ABS, CONCAT, EQUAL, NEGATE, RESHAPE};
use crate::schemas::Transpose;

fn is_plain(cx: &Context, ty: Type) -> bool {
    ty.element(cx).is_int(cx) || ty.element(cx).is_float(cx)
}

/// An operand in place of the op, if it has the op's type.
fn operand(op: Op, ir: &Ir, position: usize) -> Option<Fold> {
    Some(op.operand(ir, position)).filter(|value| value.ty(ir) == op.ty(ir)).map(Fold::from)
}

/// The op's type filled with one element, if that type can be a constant's.
fn filled(op: Op, ir: &Ir, element: &Scalar) -> Option<Fold> {
    let ty = Some(op.ty(ir)).filter(|&ty| is_plain(ir, ty) && ty.static_shape(ir).is_some())?;
    scalar_to_attr(ir, ty, element).map(Fold::from)
}

/// The element of an operand that is a splat of integers or floats.
fn splat(op: Op, ir: &Ir, known: Known, position: usize) -> Option<Scalar> {
    attr_to_scalar(ir, known[position].filter(|_| is_plain(ir, op.operand(ir, position).ty(ir)))?)
}

fn equals(scalar: &Scalar, number: i64) -> bool {
    match scalar {
        Scalar::Float(float) => float.to_f64() == number as f64 && float.is_zero() == (number == 0),
        _ => scalar.as_int().and_then(Int::to_u64) == u64::try_from(number).ok(),
    }
}

/// Operand `position`, if the other one is all `neutral`.
fn beside(op: Op, ir: &Ir, known: Known, position: usize, neutral: i64) -> Option<Fold> {
    splat(op, ir, known, 1 - position).filter(|other| equals(other, neutral) && op.ty(ir).rank(ir).is_some())?;
    operand(op, ir, position)
}

fn of_splats(op: Op, ir: &Ir, known: Known, prim: Prim) -> Option<Fold> {
    filled(op, ir, &prim.apply(&[splat(op, ir, known, 0)?, splat(op, ir, known, 1)?]).ok()?)
}

pub fn add(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    beside(op, rw, known, 0, 0).or_else(|| beside(op, rw, known, 1, 0)).or_else(|| of_splats(op, rw, known, Prim::Add))
}

pub fn sub(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    beside(op, rw, known, 0, 0).or_else(|| of_splats(op, rw, known, Prim::Sub))
}

pub fn intdiv(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    (op.operand(rw, 0).ty(rw) == op.operand(rw, 1).ty(rw)).then_some(())?;
    let zero = splat(op, rw, known, 0).filter(|dividend| equals(dividend, 0)).and_then(|zero| filled(op, rw, &zero));
    zero.or_else(|| beside(op, rw, known, 0, 1)).or_else(|| of_splats(op, rw, known, Prim::DivInt(Sign::Signed)))
}

pub fn mul(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let element = op.ty(rw).element(rw);
    let shift = if element.is_int(rw) { known[2]?.scalar_or_splat(rw)?.as_i64(rw)? } else { 0 };
    let shift = u32::try_from(shift).ok().filter(|&shift| shift < 63)?;
    for other in [1, 0].into_iter().filter(|&other| op.operand(rw, other).ty(rw) == op.ty(rw)) {
        let zero = splat(op, rw, known, 1 - other).filter(|factor| equals(factor, 0));
        // With a shift, 1 is a power of two, which must not be the sign bit.
        let one = || beside(op, rw, known, other, 1 << shift).filter(|_| Some(shift + 1) < element.width(rw));
        if let Some(found) = zero.and_then(|zero| filled(op, rw, &zero)).or_else(one) {
            return Some(found);
        }
    }
    let (Scalar::Int(a), Scalar::Int(b)) = (splat(op, rw, known, 0)?, splat(op, rw, known, 1)?) else {
        return of_splats(op, rw, known, Prim::Mul);
    };
    let (width, is_signed) = (element.width(rw)?, irpad_eval::sign_of(rw, op.operand(rw, 0).ty(rw)).is_signed());
    let wide = width.checked_add(64).filter(|&wide| wide <= rw.limits.integer_bits)?;
    let product = a.ext_or_trunc(wide, is_signed).mul(&b.ext_or_trunc(wide, is_signed));
    let rounded = product.add(&Int::one(wide).shl(shift).lshr(1)).ashr(shift);
    (shift == 0 || rounded.significant_bits() <= width).then(|| filled(op, rw, &rounded.sext_or_trunc(width).into()))?
}

pub fn compare(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let (a, b) = (op.operand(rw, 0), op.operand(rw, 1));
    if op.is(rw, &EQUAL) && a == b && a.ty(rw).element(rw).is_int(rw) {
        return filled(op, rw, &true.into());
    }
    // Quantized operands have one scale, so they are ordered like what they store.
    let stored = [attr_to_scalar(rw, known[0]?)?, attr_to_scalar(rw, known[1]?)?];
    filled(op, rw, &comparison(op, rw).apply(&stored).ok()?)
}

pub fn cast(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let step = |value: Scalar, prim: Prim| match prim {
        Prim::Compare(..) => prim.apply(&[Scalar::from_i64(value.elem(), 0), value]).ok(),
        _ => prim.apply(&[value]).ok(),
    };
    operand(op, rw, 0).or_else(|| {
        let value = splat(op, rw, known, 0)?;
        filled(op, rw, &cast_steps(op, rw).ok()?.into_iter().try_fold(value, step)?)
    })
}

pub fn abs(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    op.operand(rw, 0).defined_by(rw, &ABS).and_then(|_| operand(op, rw, 0))
}

pub fn negate(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let inner = op.operand(rw, 0).defined_by(rw, &NEGATE)?;
    let mut zero_points = [op, inner].into_iter().flat_map(|op| &op.operands(rw)[1..]);
    zero_points.all(|&zero_point| integer(rw, zero_point) == Some(0)).then(|| inner.operand(rw, 0).into())
}

fn one_over(value: &Scalar) -> Option<Scalar> {
    Prim::Div.apply(&[Scalar::from_i64(value.elem(), 1), value.clone()]).ok()
}

pub fn reciprocal(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    filled(op, rw, &one_over(&splat(op, rw, known, 0)?)?)
}

pub fn select(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let (condition, on_true) = (op.operand(rw, 0), op.operand(rw, 1));
    // With a dynamic extent, another operand may be what the chosen one is broadcast to.
    let covers = |chosen: Value, other: Value| match (chosen.ty(rw).shape(rw), other.ty(rw).shape(rw)) {
        (Some(own), Some(others)) => own.iter().zip(others).all(|(&own, &other)| own != DYNAMIC || other == 1),
        _ => false,
    };
    let position = if on_true == op.operand(rw, 2) { 1 } else { 1 + usize::from(equals(&splat(op, rw, known, 0)?, 0)) };
    let (chosen, other) = (op.operand(rw, position), op.operand(rw, 3 - position));
    operand(op, rw, position).filter(|_| covers(chosen, condition) && (chosen == other || covers(chosen, other)))
}

fn has_one_along_axis(op: Op, ir: &Ir) -> bool {
    op.operand(ir, 0).ty(ir).extent(ir, axis(op, ir)) == 1
}

pub fn reduce(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    operand(op, rw, 0).filter(|_| has_one_along_axis(op, rw))
}

pub fn argmax(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    op.operand(rw, 0).ty(rw).static_shape(rw).filter(|_| has_one_along_axis(op, rw))?;
    filled(op, rw, &Scalar::from_i64(Elem::Int(op.ty(rw).element(rw).width(rw)?), 0))
}

/// Takes in the inputs of inputs that are joined along the same axis.
pub fn concat(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let inner =
        |input: Value| input.defined_by(rw, &CONCAT).filter(|&inner| inner != op && axis(inner, rw) == axis(op, rw));
    op.operands(rw).iter().find_map(|&input| inner(input))?;
    let parts = op
        .operands(rw)
        .iter()
        .flat_map(|input| inner(*input).map_or(std::slice::from_ref(input), |op| op.operands(rw)));
    // A tensor that is joined to itself again and again would double the operands each time.
    let most = op.operands(rw).len().max(4096);
    let parts: Vec<Value> = parts.copied().take(most + 1).collect();
    (parts.len() <= most).then(|| rw.set_operands(op, "inputs", &parts)).map(|()| Fold::InPlace)
}

/// The input, if every extent of a shape operand is `idle`.
fn if_all(op: Op, ir: &Ir, position: usize, idle: i64) -> Option<Fold> {
    extents(ir, op.operand(ir, position))?.iter().all(|&extent| extent == idle).then(|| operand(op, ir, 0))?
}

pub fn pad(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    if_all(op, rw, 1, 0)
}

pub fn tile(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    if_all(op, rw, 1, 1)
}

pub fn resize(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let is_scaled =
        op.ty(rw).element(rw).is_int(rw) && crate::schemas::Resize(op).mode(rw) == crate::ResizeMode::Bilinear;
    extents(rw, op.operand(rw, 1))?
        .chunks_exact(2)
        .all(|pair| pair[0] == pair[1] && (!is_scaled || pair[0] == 1))
        .then_some(())?;
    if_all(op, rw, 2, 0).and(if_all(op, rw, 3, 0))
}

/// Moving the elements of a splat gives a splat.
fn moved_splat(op: Op, ir: &Ir, known: Known) -> Option<Fold> {
    filled(op, ir, &splat(op, ir, known, 0)?)
}

pub fn reshape(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let (input, ty) = (op.operand(rw, 0), op.ty(rw));
    let shape = input.ty(rw).rank(rw).and(ty.shape(rw))?;
    if input.ty(rw) == ty && shape.iter().filter(|&&extent| extent == DYNAMIC).count() < 2 {
        return Some(input.into());
    }
    if let Some(source) =
        input.defined_by(rw, &RESHAPE).map(|inner| inner.operand(rw, 0)).filter(|&source| source != input)
    {
        rw.set_operand(op, 0, source);
        return Some(Fold::InPlace);
    }
    moved_splat(op, rw, known).or_else(|| {
        let dense = known[0]?.as_dense(rw).filter(|_| is_plain(rw, ty) && input.has_one_use(rw))?;
        dense.reshaped(rw, ty.static_shape(rw).map(|_| ty)?).map(Fold::from)
    })
}

pub fn reverse(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    moved_splat(op, rw, known).or_else(|| reduce(op, known, rw))
}

pub fn slice(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let whole = op.ty(rw).static_shape(rw).and(operand(op, rw, 0));
    whole.or_else(|| moved_splat(op, rw, known)).or_else(|| {
        (op.ty(rw).element_count(rw) == Some(1)).then_some(())?;
        let tensor = attr_to_tensor(rw, known[0].filter(|values| values.as_dense(rw).is_some())?).ok()?;
        filled(op, rw, &tensor.get(tensor.view().position(&extents(rw, op.operand(rw, 1))?).ok()?).ok()?)
    })
}

pub fn transpose(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    moved_splat(op, rw, known).or_else(|| operand(op, rw, 0).filter(|_| Transpose(op).perms(rw).is_sorted()))
}

/// A constant of the op's type, from its first operand by a kernel.
pub(crate) fn by_kernel(
    op: Op,
    ir: &Ir,
    kernel: impl FnOnce(&exec::Context, &Tensor) -> exec::Result<Tensor>,
) -> Option<Attr> {
    let values = op.operand(ir, 0).constant(ir).filter(|_| is_plain(ir, op.ty(ir)))?.to_dense(ir).ok()?.intern(ir);
    fold::tensors(ir, &[Some(values)], op.ty(ir), |cx, operands| kernel(cx, &operands[0]))
}
