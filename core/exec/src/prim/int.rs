//! The primitives on integers of any width.

use irpad_numeric::Int;

use super::Prim::{self, *};
use super::{NoWrap, Outcome, Undefined};
use crate::Sign;

const BY_ZERO: Undefined = Undefined::Behavior("division by zero");

pub(super) fn unary(prim: Prim, a: &Int) -> Outcome<Int> {
    let count = |count: u32| Int::from_u64(a.width(), count.into());
    Ok(match prim {
        Neg => a.neg(),
        Abs => a.abs(),
        Signum if a.is_negative() => Int::all_ones(a.width()),
        Signum => count((!a.is_zero()).into()),
        Not => a.not(),
        LeadingZeros => count(a.leading_zeros()),
        TrailingZeros => count(a.trailing_zeros()),
        CountOnes => count(a.count_ones()),
        ReverseBits => a.reverse_bits(),
        _ => return Err(Undefined::Type),
    })
}

pub(super) fn binary(prim: Prim, a: &Int, b: &Int) -> Outcome<Int> {
    let width = a.width();
    let amount = || b.to_u64().map_or(width, |amount| amount.min(width.into()) as u32);
    let amount_in_range = || Some(amount()).filter(|&amount| amount < width).ok_or(Undefined::Poison);
    Ok(match prim {
        Add => a.add(b),
        Sub => a.sub(b),
        Mul => a.mul(b),
        And => a.and(b),
        Or => a.or(b),
        Xor => a.xor(b),
        Min(sign) => if a.compare(b, sign.is_signed()).is_le() { a } else { b }.clone(),
        Max(sign) => if a.compare(b, sign.is_signed()).is_ge() { a } else { b }.clone(),
        AddNoWrap(promise) => keep(promise, |signed| a.overflowing_add(b, signed))?,
        SubNoWrap(promise) => keep(promise, |signed| a.overflowing_sub(b, signed))?,
        MulNoWrap(promise) => keep(promise, |signed| a.overflowing_mul(b, signed))?,
        ShlNoWrap(promise) => {
            let amount = amount_in_range()?;
            keep(promise, |signed| (a.shl(amount), shift_right(&a.shl(amount), amount, signed) != *a))?
        }
        MulHigh(sign) => a.mul_high(b, sign.is_signed()),
        DivInt(sign) => divide(a, b, sign)?,
        CeilDiv(sign) => {
            let positive = !sign.is_signed() || a.is_negative() == b.is_negative();
            divide(a, b, sign)?.add(&Int::from_u64(width, (positive && !remainder(a, b, sign)?.is_zero()).into()))
        }
        FloorDiv => divide(a, b, Sign::Signed)?.sub(&Int::from_u64(width, floor_differs(a, b)?.into())),
        RemInt(sign) => remainder(a, b, sign)?,
        FloorRem if floor_differs(a, b)? => remainder(a, b, Sign::Signed)?.add(b),
        FloorRem => remainder(a, b, Sign::Signed)?,
        DivTotal(sign) => if sign.is_signed() { a.sdiv(b) } else { a.udiv(b) }.unwrap_or_else(|| Int::all_ones(width)),
        RemTotal(sign) => remainder(a, b, sign).unwrap_or_else(|_| a.clone()),
        Shl => a.shl(amount_in_range()?),
        Shr(sign) => shift_right(a, amount_in_range()?, sign.is_signed()),
        ShlTotal => a.shl(amount()),
        ShrTotal(sign) => shift_right(a, amount(), sign.is_signed()),
        PowInt(Sign::Signed) if a.is_zero() && b.is_negative() => {
            return Err(Undefined::Behavior("zero to a negative power"));
        }
        PowInt(sign) | PowTotal(sign) => power(a, b, sign),
        _ => return Err(Undefined::Type),
    })
}

/// The result of `operation`, or poison if it overflows in a way that was promised not to happen.
fn keep(promise: NoWrap, operation: impl Fn(bool) -> (Int, bool)) -> Outcome<Int> {
    let (value, overflow) = operation(promise != NoWrap::Unsigned);
    if overflow || (promise == NoWrap::Both && operation(false).1) { Err(Undefined::Poison) } else { Ok(value) }
}

fn shift_right(a: &Int, amount: u32, signed: bool) -> Int {
    if signed { a.ashr(amount) } else { a.lshr(amount) }
}

fn divide(a: &Int, b: &Int, sign: Sign) -> Outcome<Int> {
    match sign {
        Sign::Signed if a.sdiv_overflows(b) => Err(Undefined::Behavior("signed division overflows")),
        Sign::Signed => a.sdiv(b).ok_or(BY_ZERO),
        Sign::Unsigned => a.udiv(b).ok_or(BY_ZERO),
    }
}

fn remainder(a: &Int, b: &Int, sign: Sign) -> Outcome<Int> {
    if sign.is_signed() { a.srem(b) } else { a.urem(b) }.ok_or(BY_ZERO)
}

/// Whether rounding the signed quotient down differs from rounding it toward zero.
fn floor_differs(a: &Int, b: &Int) -> Outcome<bool> {
    Ok(!remainder(a, b, Sign::Signed)?.is_zero() && a.is_negative() != b.is_negative())
}

fn power(base: &Int, exponent: &Int, sign: Sign) -> Int {
    let one = Int::one(base.width());
    if sign.is_signed() && exponent.is_negative() {
        return match base.abs().is_one() {
            true if exponent.bit(0) => base.clone(),
            true => one,
            false => Int::zero(base.width()),
        };
    }
    (0..exponent.active_bits()).rev().fold(one, |result, bit| {
        let square = result.mul(&result);
        if exponent.bit(bit) { square.mul(base) } else { square }
    })
}
