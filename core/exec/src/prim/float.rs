//! The primitives on floats of any format.
//!
//! A function that is not correctly rounded is computed in `f32` for the formats up to `f32`, and in `f64` above.

use irpad_numeric::{Float, FloatFormat, Int};

use super::Prim::{self, *};
use super::{Accuracy, Outcome, Undefined, lanes};
use crate::{Elem, Scalar};

/// The `f64` form of a function of one operand.
pub(super) fn function(prim: Prim) -> Option<fn(f64) -> f64> {
    Some(match prim {
        Sqrt => libm::sqrt,
        Rsqrt => |x| 1.0 / libm::sqrt(x),
        Cbrt => libm::cbrt,
        Exp => libm::exp,
        Exp2 => libm::exp2,
        Expm1 => libm::expm1,
        Log => libm::log,
        Log2 => libm::log2,
        Log10 => libm::log10,
        Log1p => libm::log1p,
        Logistic => |x| 1.0 / (1.0 + libm::exp(-x)),
        Sin => libm::sin,
        Cos => libm::cos,
        Tan => libm::tan,
        Asin => libm::asin,
        Acos => libm::acos,
        Atan => libm::atan,
        Sinh => libm::sinh,
        Cosh => libm::cosh,
        Tanh => libm::tanh,
        Asinh => libm::asinh,
        Acosh => |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) },
        Atanh => libm::atanh,
        Erf => libm::erf,
        Erfc => libm::erfc,
        _ => return None,
    })
}

/// What the machine's `f32` kernel gives for a function, if it has one.
fn approximate(prim: Prim, x: f32) -> Option<f32> {
    (lanes::find(prim, Elem::F32)?.word)(x.to_bits().into(), 0, 0).map(|bits| f32::from_bits(bits as u32))
}

/// Squares are common, and a product is both faster and correctly rounded.
pub(super) fn pow(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 { base * base } else { libm::pow(base, exponent) }
}

fn round_function_result(format: FloatFormat, value: f64) -> Float {
    match value {
        _ if value.is_nan() => Float::nan(format),
        _ if format.width() <= 32 => Float::from(value as f32).convert(format).0,
        _ => Float::from_f64(format, value),
    }
}

pub(super) fn unary(prim: Prim, a: &Float, accuracy: Accuracy) -> Outcome {
    let format = a.format();
    Ok(Scalar::Float(match prim {
        IsNan => return Ok(a.is_nan().into()),
        IsInfinite => return Ok(a.is_infinite().into()),
        IsFinite => return Ok(a.is_finite().into()),
        IsNormal => return Ok(a.is_normal().into()),
        Neg => a.neg(),
        Abs => a.abs(),
        Signum if a.is_nan() || a.is_zero() => *a,
        Signum => Float::one(format).copy_sign(a),
        Real => *a,
        Imag => Float::zero(format),
        Round(rounding) => a.round_to_integral(rounding),
        ConvertRounding(rounding, to) => a.convert_rounding(to, rounding).0,
        ReducePrecision { exponent_bits, mantissa_bits } => reduce_precision(a, exponent_bits, mantissa_bits),
        _ => {
            let (exact, x) = (function(prim).ok_or(Undefined::Type)?, a.to_f64());
            let as_machine =
                (format.width() <= 32 && accuracy == Accuracy::AsMachine).then(|| approximate(prim, x as f32));
            round_function_result(format, as_machine.flatten().map_or_else(|| exact(x), f64::from))
        }
    }))
}

pub(super) fn binary(prim: Prim, a: &Float, b: &Float) -> Outcome {
    Ok(Scalar::Float(match prim {
        CompareTotal(relation) => return Ok(relation.holds(Some(a.total_cmp(b))).into()),
        MakeComplex => return Ok(Scalar::Complex(*a, *b)),
        Add => a.add(b),
        Sub => a.sub(b),
        Mul => a.mul(b),
        Div => a.div(b),
        Rem => a.rem(b),
        FloorRem => match a.rem(b) {
            rem if rem.is_zero() => rem.copy_sign(b),
            rem if rem.is_negative() == b.is_negative() => rem,
            rem => rem.add(b),
        },
        Min(_) => a.minimum(b),
        Max(_) => a.maximum(b),
        MinNum => a.min_num(b),
        MaxNum => a.max_num(b),
        CopySign => a.copy_sign(b),
        Pow => round_function_result(a.format(), pow(a.to_f64(), b.to_f64())),
        Atan2 => round_function_result(a.format(), libm::atan2(a.to_f64(), b.to_f64())),
        _ => return Err(Undefined::Type),
    }))
}

pub(super) fn power_of_int(base: &Float, exponent: &Int) -> Float {
    // The sign is found apart, because a large exponent loses its parity as a float.
    let magnitude = pow(base.to_f64().abs(), Float::from_int(FloatFormat::F64, exponent, true).0.to_f64());
    round_function_result(base.format(), if base.is_negative() && exponent.bit(0) { -magnitude } else { magnitude })
}

fn reduce_precision(a: &Float, exponent_bits: u32, mantissa_bits: u32) -> Float {
    let format = a.format();
    if a.is_nan() {
        return if mantissa_bits == 0 { Float::infinity(format, false) } else { *a };
    }
    // `f80` stores its leading bit, which a carry out of the fraction would clear. `f128` has the same exponents.
    let (mut value, working) = match format {
        FloatFormat::F80 => (a.convert(FloatFormat::F128).0.abs(), FloatFormat::F128),
        _ => (a.abs(), format),
    };
    if let dropped @ 1.. = (working.precision() - 1).saturating_sub(mantissa_bits) {
        let below_half = (1u128 << (dropped - 1)) - 1;
        let rounded = (value.bits() + below_half + (value.bits() >> dropped & 1)) >> dropped << dropped;
        let overflows = rounded > Float::largest(working, false).bits();
        value = if overflows { Float::infinity(working, false) } else { Float::from_bits(working, rounded) };
    }
    if exponent_bits < format.exponent_bits() && !value.is_nan() {
        let bias = (1 << exponent_bits.saturating_sub(1)) - 1;
        let exponent = (value.convert(FloatFormat::F128).0.bits() >> 112) as i32 - 16383;
        if exponent > bias {
            value = Float::infinity(working, false);
        } else if exponent <= -bias {
            value = Float::zero(working);
        }
    }
    value.convert(format).0.copy_sign(a)
}
