//! Correctly rounded arithmetic. Each result has the format of `self`.
//!
//! Formats up to `f64` compute in hardware `f64`: it has more than twice the precision of the narrower ones, so
//! rounding twice is harmless. `f80` and `f128` compute in software.

use rustc_apfloat::ieee::{Quad, X87DoubleExtended};
use rustc_apfloat::{Float as Soft, Round, Status};

use super::encoding::{Magnitude, shift_rounding};
use super::{Float, FloatFormat, Rounding};

#[derive(Clone, Copy)]
enum Operation {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
}

impl Operation {
    fn in_hardware(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Rem => libm::fmod(a, b),
        }
    }

    fn in_software<S: Soft>(self, a: u128, b: u128) -> u128 {
        let (a, b) = (S::from_bits(a), S::from_bits(b));
        let result = match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Rem => a.c_fmod(b),
        };
        result.value.to_bits()
    }
}

impl Float {
    pub fn add(&self, other: &Self) -> Self {
        self.apply(Operation::Add, other)
    }

    pub fn sub(&self, other: &Self) -> Self {
        self.apply(Operation::Sub, other)
    }

    pub fn mul(&self, other: &Self) -> Self {
        self.apply(Operation::Mul, other)
    }

    pub fn div(&self, other: &Self) -> Self {
        self.apply(Operation::Div, other)
    }

    /// C's `fmod`: the result has the sign of `self`.
    pub fn rem(&self, other: &Self) -> Self {
        self.apply(Operation::Rem, other)
    }

    fn apply(&self, operation: Operation, other: &Self) -> Self {
        let format = self.format;
        let other = other.convert(format).0;
        if let Some(nan) = [self, &other].into_iter().find(|operand| operand.is_nan()) {
            return nan.quieted();
        }
        match format {
            FloatFormat::F80 => {
                Self::from_bits(format, operation.in_software::<X87DoubleExtended>(self.bits, other.bits))
            }
            FloatFormat::F128 => Self::from_bits(format, operation.in_software::<Quad>(self.bits, other.bits)),
            _ => match operation.in_hardware(self.to_f64(), other.to_f64()) {
                // The sign of a new NaN differs between processors.
                result if result.is_nan() => Self::nan(format),
                result => Self::from_f64(format, result),
            },
        }
    }

    /// `self * factor + addend`, rounded once.
    pub fn mul_add(&self, factor: &Self, addend: &Self) -> Self {
        let [a, b, c] = [self, factor, addend].map(|value| Quad::from_bits(value.convert(FloatFormat::F128).0.bits));
        let bits = if self.format == FloatFormat::F128 {
            a.mul_add(b, c).value.to_bits()
        } else {
            // Rounding to odd keeps what the second rounding needs to know.
            let truncated = a.mul_add_r(b, c, Round::TowardZero);
            truncated.value.to_bits() | u128::from(truncated.status.contains(Status::INEXACT))
        };
        Self::from_bits(FloatFormat::F128, bits).convert(self.format).0
    }

    /// The neighbouring whole number, with the sign of `self`.
    pub fn round_to_integral(&self, rounding: Rounding) -> Self {
        let Magnitude::Finite { significand, exponent: exponent @ ..0 } = self.magnitude() else {
            return self.quieted();
        };
        let whole = match shift_rounding(significand, exponent.unsigned_abs(), self.is_negative(), rounding).0 {
            0 => Magnitude::Zero,
            significand => Magnitude::Finite { significand, exponent: 0 },
        };
        Self::encode(self.format, self.is_negative(), whole, rounding).0
    }

    /// NaN if either is NaN; -0 is less than +0.
    pub fn minimum(&self, other: &Self) -> Self {
        self.pick(other, self.is_nan() || (!other.is_nan() && self.total_cmp(other).is_le()))
    }

    /// NaN if either is NaN; -0 is less than +0.
    pub fn maximum(&self, other: &Self) -> Self {
        self.pick(other, self.is_nan() || (!other.is_nan() && self.total_cmp(other).is_ge()))
    }

    /// The other operand if one is NaN; -0 is less than +0.
    pub fn min_num(&self, other: &Self) -> Self {
        self.pick(other, !self.is_nan() && (other.is_nan() || self.total_cmp(other).is_le()))
    }

    /// The other operand if one is NaN; -0 is less than +0.
    pub fn max_num(&self, other: &Self) -> Self {
        self.pick(other, !self.is_nan() && (other.is_nan() || self.total_cmp(other).is_ge()))
    }

    fn pick(&self, other: &Self, first: bool) -> Self {
        if first { self.quieted() } else { other.quieted() }
    }

    fn quieted(&self) -> Self {
        match self.magnitude() {
            nan @ Magnitude::Nan { .. } => Self::encode(self.format, self.is_negative(), nan, Rounding::NearestEven).0,
            _ => *self,
        }
    }
}
