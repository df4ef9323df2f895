//! Two's-complement integers of a fixed, arbitrary width.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint, Sign};

/// An integer of `width` bits with no sign of its own: each operation says how it reads the bits.
///
/// A binary operation has the width of its left operand, and wraps. Widths up to 128 do not allocate.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Int {
    width: u32,
    bits: Bits,
}

/// The unsigned value, below `2^width`. It is `Wide` exactly when the width exceeds 128.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
enum Bits {
    Narrow(u128),
    Wide(Box<BigUint>),
}

fn mask(width: u32) -> u128 {
    u128::MAX.checked_shr(128 - width).unwrap_or(0)
}

fn power_of_two(exponent: u32) -> BigUint {
    BigUint::from(1u8) << exponent
}

/// Construction and conversion.
impl Int {
    /// The widest integer type of MLIR.
    pub const MAX_WIDTH: u32 = (1 << 24) - 1;

    /// Zero-extends or truncates `value`.
    #[inline]
    pub fn from_u128(width: u32, value: u128) -> Self {
        let bits = if width <= 128 { Bits::Narrow(value & mask(width)) } else { Bits::Wide(Box::new(value.into())) };
        Self { width, bits }
    }

    /// Sign-extends or truncates `value`.
    #[inline]
    pub fn from_i128(width: u32, value: i128) -> Self {
        if width <= 128 { Self::from_u128(width, value as u128) } else { Self::from_signed(width, value.into()) }
    }

    /// Zero-extends or truncates `value`.
    #[inline]
    pub fn from_u64(width: u32, value: u64) -> Self {
        Self::from_u128(width, value.into())
    }

    /// Sign-extends or truncates `value`.
    #[inline]
    pub fn from_i64(width: u32, value: i64) -> Self {
        Self::from_i128(width, value.into())
    }

    /// An `i1`.
    pub fn from_bool(value: bool) -> Self {
        Self::from_u128(1, value.into())
    }

    pub fn zero(width: u32) -> Self {
        Self::from_u128(width, 0)
    }

    pub fn one(width: u32) -> Self {
        Self::from_u128(width, 1)
    }

    /// Minus one, which is also the greatest unsigned value.
    pub fn all_ones(width: u32) -> Self {
        Self::from_i128(width, -1)
    }

    pub fn signed_min(width: u32) -> Self {
        Self::one(width).shl(width.saturating_sub(1))
    }

    pub fn signed_max(width: u32) -> Self {
        Self::all_ones(width).lshr(1)
    }

    pub fn min_value(width: u32, signed: bool) -> Self {
        if signed { Self::signed_min(width) } else { Self::zero(width) }
    }

    pub fn max_value(width: u32, signed: bool) -> Self {
        if signed { Self::signed_max(width) } else { Self::all_ones(width) }
    }

    /// Reads unsigned digits, at the least width that holds them (at least 1). `None` if there is anything but
    /// digits, or the value is wider than [`MAX_WIDTH`](Self::MAX_WIDTH).
    pub fn parse(digits: &str, radix: u32) -> Option<Self> {
        if !(2..=36).contains(&radix) || digits.is_empty() || !digits.chars().all(|c| c.is_digit(radix)) {
            return None;
        }
        if let Ok(value) = u128::from_str_radix(digits, radix) {
            return Some(Self::from_u128((128 - value.leading_zeros()).max(1), value));
        }
        let digits = digits.trim_start_matches('0');
        if (digits.len() as u64 - 1) * u64::from(radix.ilog2()) > u64::from(Self::MAX_WIDTH) {
            return None;
        }
        let value = parse_wide(digits.as_bytes(), radix)?;
        let width = u32::try_from(value.bits()).ok().filter(|&width| width <= Self::MAX_WIDTH)?;
        Some(Self::from_unsigned(width, value))
    }

    /// Zero-extends or truncates little-endian bytes.
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        if width > 128 {
            return Self::from_unsigned(width, BigUint::from_bytes_le(bytes));
        }
        let mut padded = [0; 16];
        let len = bytes.len().min(16);
        padded[..len].copy_from_slice(&bytes[..len]);
        Self::from_u128(width, u128::from_le_bytes(padded))
    }

    /// Fills `out` with the value, zero-extended or truncated.
    pub fn write_le_bytes(&self, out: &mut [u8]) {
        let mut write = |bytes: &[u8]| {
            let len = bytes.len().min(out.len());
            out[..len].copy_from_slice(&bytes[..len]);
            out[len..].fill(0);
        };
        match &self.bits {
            Bits::Narrow(value) => write(&value.to_le_bytes()),
            Bits::Wide(value) => write(&value.to_bytes_le()),
        }
    }

    pub fn write_decimal(&self, signed: bool, out: &mut String) {
        if signed && self.is_negative() {
            out.push('-');
            return self.neg().write_decimal(false, out);
        }
        match self.to_u64() {
            Some(value) => out.push_str(decimal_digits(value, &mut [0; 20])),
            None => out.push_str(&self.unsigned().to_string()),
        }
    }

    pub fn to_decimal(&self, signed: bool) -> String {
        let mut out = String::new();
        self.write_decimal(signed, &mut out);
        out
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u128(&self) -> Option<u128> {
        match &self.bits {
            Bits::Narrow(value) => Some(*value),
            Bits::Wide(value) => u128::try_from(&**value).ok(),
        }
    }

    /// The signed value, if it fits.
    #[inline]
    pub fn to_i128(&self) -> Option<i128> {
        match &self.bits {
            Bits::Narrow(_) if self.width == 0 => Some(0),
            Bits::Narrow(value) => Some((*value as i128) << (128 - self.width) >> (128 - self.width)),
            Bits::Wide(_) => i128::try_from(&self.signed()).ok(),
        }
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        self.to_u128()?.try_into().ok()
    }

    /// The signed value, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        self.to_i128()?.try_into().ok()
    }

    /// The lowest 64 bits.
    #[inline]
    pub fn low_u64(&self) -> u64 {
        match &self.bits {
            Bits::Narrow(value) => *value as u64,
            Bits::Wide(value) => value.iter_u64_digits().next().unwrap_or(0),
        }
    }

    pub fn zext_or_trunc(&self, width: u32) -> Self {
        match &self.bits {
            Bits::Narrow(value) => Self::from_u128(width, *value),
            Bits::Wide(value) => Self::from_unsigned(width, (**value).clone()),
        }
    }

    pub fn sext_or_trunc(&self, width: u32) -> Self {
        match self.to_i128() {
            Some(value) => Self::from_i128(width, value),
            None => Self::from_signed(width, self.signed()),
        }
    }

    pub fn ext_or_trunc(&self, width: u32, signed: bool) -> Self {
        if signed { self.sext_or_trunc(width) } else { self.zext_or_trunc(width) }
    }

    fn from_unsigned(width: u32, mut value: BigUint) -> Self {
        if value.bits() > u64::from(width) {
            value &= power_of_two(width) - 1u8;
        }
        match u128::try_from(&value) {
            Ok(value) => Self::from_u128(width, value),
            Err(_) => Self { width, bits: Bits::Wide(Box::new(value)) },
        }
    }

    fn from_signed(width: u32, value: BigInt) -> Self {
        let (sign, magnitude) = value.into_parts();
        let magnitude = Self::from_unsigned(width, magnitude);
        if sign == Sign::Minus { magnitude.neg() } else { magnitude }
    }

    fn unsigned(&self) -> BigUint {
        match &self.bits {
            Bits::Narrow(value) => (*value).into(),
            Bits::Wide(value) => (**value).clone(),
        }
    }

    fn signed(&self) -> BigInt {
        if self.is_negative() { -BigInt::from(self.neg().unsigned()) } else { self.unsigned().into() }
    }
}

/// Halves the digits, so that a long literal is not quadratic.
fn parse_wide(digits: &[u8], radix: u32) -> Option<BigUint> {
    if digits.len() <= 2048 || radix.is_power_of_two() {
        return BigUint::parse_bytes(digits, radix);
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    Some(parse_wide(high, radix)? * BigUint::from(radix).pow(low.len() as u32) + parse_wide(low, radix)?)
}

pub(crate) fn decimal_digits(mut value: u64, buffer: &mut [u8; 20]) -> &str {
    let mut start = buffer.len();
    loop {
        start -= 1;
        buffer[start] = b'0' + (value % 10) as u8;
        value /= 10;
        if value == 0 {
            return std::str::from_utf8(&buffer[start..]).unwrap_or_default();
        }
    }
}

/// Queries.
impl Int {
    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The least width that holds the unsigned value.
    pub fn active_bits(&self) -> u32 {
        match &self.bits {
            Bits::Narrow(value) => 128 - value.leading_zeros(),
            Bits::Wide(value) => value.bits() as u32,
        }
    }

    /// The least width that holds the signed value.
    pub fn significant_bits(&self) -> u32 {
        1 + if self.is_negative() { self.not().active_bits() } else { self.active_bits() }
    }

    pub fn bit(&self, index: u32) -> bool {
        match &self.bits {
            Bits::Narrow(value) => index < 128 && value >> index & 1 == 1,
            Bits::Wide(value) => value.bit(index.into()),
        }
    }

    pub fn leading_zeros(&self) -> u32 {
        self.width - self.active_bits()
    }

    pub fn trailing_zeros(&self) -> u32 {
        match &self.bits {
            Bits::Narrow(value) => value.trailing_zeros().min(self.width),
            Bits::Wide(value) => value.trailing_zeros().map_or(self.width, |count| count as u32),
        }
    }

    pub fn count_ones(&self) -> u32 {
        match &self.bits {
            Bits::Narrow(value) => value.count_ones(),
            Bits::Wide(value) => value.count_ones() as u32,
        }
    }

    pub fn is_zero(&self) -> bool {
        self.active_bits() == 0
    }

    pub fn is_one(&self) -> bool {
        self.active_bits() == 1
    }

    pub fn is_all_ones(&self) -> bool {
        self.count_ones() == self.width
    }

    pub fn is_negative(&self) -> bool {
        self.width > 0 && self.bit(self.width - 1)
    }

    pub fn is_power_of_two(&self) -> bool {
        self.count_ones() == 1
    }

    pub fn is_signed_min(&self) -> bool {
        self.is_negative() && self.is_power_of_two()
    }

    pub fn is_signed_max(&self) -> bool {
        !self.is_negative() && self.count_ones() + 1 == self.width
    }

    pub fn cmp_unsigned(&self, other: &Self) -> Ordering {
        match (&self.bits, &other.bits) {
            (Bits::Narrow(a), Bits::Narrow(b)) => a.cmp(b),
            _ => self.unsigned().cmp(&other.unsigned()),
        }
    }

    pub fn cmp_signed(&self, other: &Self) -> Ordering {
        match (self.to_i128(), other.to_i128()) {
            (Some(a), Some(b)) => a.cmp(&b),
            _ => self.signed().cmp(&other.signed()),
        }
    }

    pub fn compare(&self, other: &Self, signed: bool) -> Ordering {
        if signed { self.cmp_signed(other) } else { self.cmp_unsigned(other) }
    }
}

/// Arithmetic.
impl Int {
    #[inline]
    fn combine(&self, other: &Self, narrow: fn(u128, u128) -> u128, wide: fn(BigUint, BigUint) -> BigUint) -> Self {
        match (&self.bits, &other.bits) {
            (Bits::Narrow(a), Bits::Narrow(b)) => Self::from_u128(self.width, narrow(*a, *b)),
            _ => Self::from_unsigned(self.width, wide(self.unsigned(), other.unsigned())),
        }
    }

    pub fn neg(&self) -> Self {
        match &self.bits {
            Bits::Narrow(value) => Self::from_u128(self.width, value.wrapping_neg()),
            Bits::Wide(value) => Self::from_unsigned(self.width, power_of_two(self.width) - &**value),
        }
    }

    pub fn not(&self) -> Self {
        self.xor(&Self::all_ones(self.width))
    }

    /// The least signed value is its own magnitude.
    pub fn abs(&self) -> Self {
        if self.is_negative() { self.neg() } else { self.clone() }
    }

    pub fn add(&self, other: &Self) -> Self {
        self.combine(other, u128::wrapping_add, |a, b| a + b)
    }

    pub fn sub(&self, other: &Self) -> Self {
        self.add(&other.neg())
    }

    pub fn mul(&self, other: &Self) -> Self {
        self.combine(other, u128::wrapping_mul, |a, b| a * b)
    }

    pub fn and(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a & b, |a, b| a & b)
    }

    pub fn or(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a | b, |a, b| a | b)
    }

    pub fn xor(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a ^ b, |a, b| a ^ b)
    }

    /// `None` if `other` is zero.
    pub fn udiv(&self, other: &Self) -> Option<Self> {
        (!other.is_zero()).then(|| self.combine(other, |a, b| a / b, |a, b| a / b))
    }

    /// `None` if `other` is zero.
    pub fn urem(&self, other: &Self) -> Option<Self> {
        (!other.is_zero()).then(|| self.combine(other, |a, b| a % b, |a, b| a % b))
    }

    /// Rounds toward zero, and wraps on overflow. `None` if `other` is zero.
    pub fn sdiv(&self, other: &Self) -> Option<Self> {
        let quotient = self.abs().udiv(&other.abs())?;
        Some(if self.is_negative() == other.is_negative() { quotient } else { quotient.neg() })
    }

    /// Has the sign of `self`. `None` if `other` is zero.
    pub fn srem(&self, other: &Self) -> Option<Self> {
        let remainder = self.abs().urem(&other.abs())?;
        Some(if self.is_negative() { remainder.neg() } else { remainder })
    }

    /// Whether [`sdiv`](Self::sdiv) wraps: the least value over minus one.
    pub fn sdiv_overflows(&self, other: &Self) -> bool {
        self.is_signed_min() && other.is_all_ones()
    }

    /// The wrapped sum, and whether it differs from the true one.
    pub fn overflowing_add(&self, other: &Self, signed: bool) -> (Self, bool) {
        let sum = self.add(other);
        let overflow = match signed {
            true => self.is_negative() == other.is_negative() && sum.is_negative() != self.is_negative(),
            false => sum.cmp_unsigned(self).is_lt(),
        };
        (sum, overflow)
    }

    /// The wrapped difference, and whether it differs from the true one.
    pub fn overflowing_sub(&self, other: &Self, signed: bool) -> (Self, bool) {
        let difference = self.sub(other);
        let overflow = match signed {
            true => self.is_negative() != other.is_negative() && difference.is_negative() != self.is_negative(),
            false => self.cmp_unsigned(other).is_lt(),
        };
        (difference, overflow)
    }

    /// The wrapped product, and whether it differs from the true one.
    pub fn overflowing_mul(&self, other: &Self, signed: bool) -> (Self, bool) {
        let full = self.full_product(other, signed);
        let product = full.zext_or_trunc(self.width);
        let overflow = product.ext_or_trunc(full.width, signed) != full;
        (product, overflow)
    }

    /// The upper half of the double-width product.
    pub fn mul_high(&self, other: &Self, signed: bool) -> Self {
        self.full_product(other, signed).lshr(self.width).zext_or_trunc(self.width)
    }

    fn full_product(&self, other: &Self, signed: bool) -> Self {
        let width = self.width.saturating_mul(2);
        self.ext_or_trunc(width, signed).mul(&other.ext_or_trunc(width, signed))
    }

    /// Zero if `amount` is the width or more.
    pub fn shl(&self, amount: u32) -> Self {
        match &self.bits {
            _ if amount >= self.width => Self::zero(self.width),
            Bits::Narrow(value) => Self::from_u128(self.width, value << amount),
            Bits::Wide(value) => Self::from_unsigned(self.width, &**value << amount),
        }
    }

    /// Zero if `amount` is the width or more.
    pub fn lshr(&self, amount: u32) -> Self {
        match &self.bits {
            _ if amount >= self.width => Self::zero(self.width),
            Bits::Narrow(value) => Self::from_u128(self.width, value >> amount),
            Bits::Wide(value) => Self::from_unsigned(self.width, &**value >> amount),
        }
    }

    /// Copies of the sign if `amount` is the width or more.
    pub fn ashr(&self, amount: u32) -> Self {
        if self.is_negative() { self.not().lshr(amount).not() } else { self.lshr(amount) }
    }

    pub fn reverse_bits(&self) -> Self {
        let mut bytes = vec![0; self.width.div_ceil(8) as usize];
        self.write_le_bytes(&mut bytes);
        bytes.reverse();
        bytes.iter_mut().for_each(|byte| *byte = byte.reverse_bits());
        let padded = self.width.next_multiple_of(8);
        Self::from_le_bytes(padded, &bytes).lshr(padded - self.width).zext_or_trunc(self.width)
    }
}
