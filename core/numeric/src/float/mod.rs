//! Floats of every MLIR format.

mod arithmetic;
mod encoding;
mod format;
mod print;

use std::cmp::Ordering;
use std::fmt;

pub use encoding::Rounding;
use encoding::{Magnitude, QUIET};
pub use format::FloatFormat;

use crate::Int;

/// A float of any format. Equality and hashing go by format and bits; [`compare`](Self::compare) goes by value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Float {
    format: FloatFormat,
    bits: u128,
}

/// Construction and conversion.
impl Float {
    /// Ignores bits beyond the format's width.
    #[inline]
    pub fn from_bits(format: FloatFormat, bits: u128) -> Self {
        let bits = bits & u128::MAX >> (128 - format.width());
        Self { format, bits: if format == FloatFormat::F80 { encoding::canonical_f80(bits) } else { bits } }
    }

    /// Rounds to nearest, ties to even.
    #[inline]
    pub fn from_f64(format: FloatFormat, value: f64) -> Self {
        match format {
            FloatFormat::F32 if !value.is_nan() => Self::from(value as f32),
            _ => Self::from(value).convert(format).0,
        }
    }

    pub fn zero(format: FloatFormat) -> Self {
        Self { format, bits: 0 }
    }

    pub fn one(format: FloatFormat) -> Self {
        Self::from_f64(format, 1.0)
    }

    /// In a format without infinities, NaN; without NaN either, the largest value.
    pub fn infinity(format: FloatFormat, negative: bool) -> Self {
        Self::encode(format, negative, Magnitude::Infinite, Rounding::NearestEven).0
    }

    /// The default quiet NaN, or zero in a format without one.
    pub fn nan(format: FloatFormat) -> Self {
        Self::encode(format, false, Magnitude::Nan { payload: QUIET }, Rounding::NearestEven).0
    }

    #[inline]
    pub fn bits(&self) -> u128 {
        self.bits
    }

    #[inline]
    pub fn format(&self) -> FloatFormat {
        self.format
    }

    /// Exact for every format but `f80` and `f128`.
    #[inline]
    pub fn to_f64(&self) -> f64 {
        match self.format {
            FloatFormat::F32 if !f32::from_bits(self.bits as u32).is_nan() => f32::from_bits(self.bits as u32).into(),
            _ => f64::from_bits(self.convert(FloatFormat::F64).0.bits as u64),
        }
    }

    /// Rounds to nearest, ties to even. The flag says whether information was lost.
    pub fn convert(&self, format: FloatFormat) -> (Self, bool) {
        self.convert_rounding(format, Rounding::NearestEven)
    }

    /// The flag says whether information was lost.
    pub fn convert_rounding(&self, format: FloatFormat, rounding: Rounding) -> (Self, bool) {
        if format == self.format {
            return (*self, false);
        }
        Self::encode(format, self.is_negative(), self.magnitude(), rounding)
    }

    /// Rounds to nearest, ties to even. The flag says whether the result is inexact.
    pub fn from_int(format: FloatFormat, value: &Int, signed: bool) -> (Self, bool) {
        let negative = signed && value.is_negative();
        let value = if negative { value.neg() } else { value.clone() };
        // Bits below the top 128 matter only as "more than nothing".
        let dropped = value.active_bits().saturating_sub(128);
        let magnitude = match value.lshr(dropped).to_u128() {
            Some(0) | None => Magnitude::Zero,
            Some(top) => Magnitude::Finite {
                significand: top | u128::from(value.trailing_zeros() < dropped),
                exponent: dropped.min(1 << 20) as i32,
            },
        };
        Self::encode(format, negative, magnitude, Rounding::NearestEven)
    }

    /// Rounds toward zero. `None` for NaN and for a value out of the integer's range.
    pub fn to_int(&self, width: u32, signed: bool) -> Option<Int> {
        let (significand, shift) = match self.magnitude() {
            Magnitude::Infinite | Magnitude::Nan { .. } => return None,
            Magnitude::Zero => (0, 0),
            Magnitude::Finite { significand, exponent: exponent @ 0.. } => (significand, exponent.unsigned_abs()),
            Magnitude::Finite { significand, exponent } => (significand.unbounded_shr(exponent.unsigned_abs()), 0),
        };
        if significand == 0 {
            return Some(Int::zero(width));
        }
        if significand.ilog2() + shift >= width {
            return None;
        }
        let magnitude = Int::from_u128(width, significand).shl(shift);
        let value = if self.is_negative() { magnitude.neg() } else { magnitude };
        (self.is_negative() == (signed && value.is_negative())).then_some(value)
    }

    /// Rounds toward zero, and clamps to the integer's range. NaN gives zero.
    pub fn to_int_saturating(&self, width: u32, signed: bool) -> Int {
        self.to_int(width, signed).unwrap_or_else(|| match (self.is_nan(), self.is_negative()) {
            (true, _) => Int::zero(width),
            (false, true) => Int::min_value(width, signed),
            (false, false) => Int::max_value(width, signed),
        })
    }
}

/// Queries, and operations on the sign.
impl Float {
    pub fn is_nan(&self) -> bool {
        matches!(self.magnitude(), Magnitude::Nan { .. })
    }

    pub fn is_infinite(&self) -> bool {
        self.magnitude() == Magnitude::Infinite
    }

    pub fn is_finite(&self) -> bool {
        matches!(self.magnitude(), Magnitude::Zero | Magnitude::Finite { .. })
    }

    pub fn is_zero(&self) -> bool {
        self.magnitude() == Magnitude::Zero
    }

    /// Finite, and neither zero nor subnormal.
    pub fn is_normal(&self) -> bool {
        matches!(self.magnitude(), Magnitude::Finite { significand, .. } if significand.ilog2() + 1 == self.format.precision())
    }

    /// Whether the sign bit is set.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.bits & self.format.sign_mask() != 0
    }

    /// Whether this is `value`, rounded to this format, bit for bit.
    pub fn is_exactly(&self, value: f64) -> bool {
        *self == Self::from_f64(self.format, value)
    }

    /// In the formats that spend negative zero on NaN, zero and NaN stay as they are.
    pub fn neg(&self) -> Self {
        let sign = self.format.sign_mask();
        if self.format.layout().specials == format::Specials::NanNegativeZero && self.bits & !sign == 0 {
            return *self;
        }
        Self { format: self.format, bits: self.bits ^ sign }
    }

    pub fn abs(&self) -> Self {
        if self.is_negative() { self.neg() } else { *self }
    }

    pub fn copy_sign(&self, sign: &Self) -> Self {
        if self.is_negative() == sign.is_negative() { *self } else { self.neg() }
    }

    /// The order of two values: `None` if either is NaN, and the zeros are equal.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        if self.format != other.format {
            return self.convert(FloatFormat::F128).0.compare(&other.convert(FloatFormat::F128).0);
        }
        if self.is_nan() || other.is_nan() {
            return None;
        }
        Some(if self.is_zero() && other.is_zero() { Ordering::Equal } else { self.total_cmp(other) })
    }

    /// IEEE 754's total order of two values of one format: -NaN, -inf, -0, +0, +inf, +NaN.
    pub fn total_cmp(&self, other: &Self) -> Ordering {
        let key = |value: &Self| {
            let magnitude = (value.bits & !value.format.sign_mask()) as i128;
            match value.is_negative() {
                true if magnitude == 0 && value.is_nan() => i128::MIN,
                true => !magnitude,
                false => magnitude,
            }
        };
        key(self).cmp(&key(other))
    }
}

impl From<f32> for Float {
    #[inline]
    fn from(value: f32) -> Self {
        Self { format: FloatFormat::F32, bits: value.to_bits().into() }
    }
}

impl From<f64> for Float {
    #[inline]
    fn from(value: f64) -> Self {
        Self { format: FloatFormat::F64, bits: value.to_bits().into() }
    }
}

impl fmt::Debug for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut literal = String::new();
        self.write_mlir(&mut literal);
        write!(f, "{literal} : {}", self.format.name())
    }
}
