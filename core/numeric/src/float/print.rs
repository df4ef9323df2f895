//! Float literals, digit for digit as `mlir-opt` prints them.
//!
//! Upstream does not round correctly: it first cuts the exact decimal expansion to an estimate of the digits that it
//! needs, then rounds half up. Both steps show in the output, so both are done here.

use std::fmt::Write;

use num_bigint::BigUint;
use rustc_apfloat::Float as _;
use rustc_apfloat::ieee::{Quad, X87DoubleExtended};

use super::encoding::Magnitude;
use super::{Float, FloatFormat};
use crate::int::decimal_digits;

const SHORT_DIGITS: u32 = 6;
/// The most zeros that the long form writes after the point before it turns to an exponent.
const MAX_PADDING: i32 = 3;

const POWERS_OF_FIVE: [u128; 56] = {
    let mut table = [1; 56];
    let mut i = 1;
    while i < table.len() {
        table[i] = table[i - 1] * 5;
        i += 1;
    }
    table
};

/// The powers of ten that an `f64` holds exactly.
const POWERS_OF_TEN: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
    1e21, 1e22,
];

impl Float {
    /// Appends the literal: six digits in scientific form if they read back as this value, else all the digits of the
    /// format if that gives a decimal point, else the bits in hexadecimal. Returns true in the last case.
    pub fn write_mlir(&self, out: &mut String) -> bool {
        let sign = if self.is_negative() { "-" } else { "" };
        match self.magnitude() {
            Magnitude::Zero => {
                out.extend([sign, "0.000000e+00"]);
                return false;
            }
            Magnitude::Finite { significand, exponent } => {
                let zeros = significand.trailing_zeros();
                let (significand, exponent) = (significand >> zeros, exponent + zeros as i32);
                let short = Decimal::new(significand, exponent, SHORT_DIGITS);
                if short.read_as(self.format) == Some(self.abs()) {
                    out.push_str(sign);
                    short.write_short(out);
                    return false;
                }
                let precision = 2 + self.format.precision() * 59 / 196;
                let long = Decimal::new(significand, exponent, precision);
                if !long.prints_as_integer(precision) {
                    out.push_str(sign);
                    long.write_long(out);
                    return false;
                }
            }
            Magnitude::Infinite | Magnitude::Nan { .. } => {}
        }
        // Writing to a string cannot fail.
        let _ = write!(out, "0x{:X}", self.bits);
        true
    }
}

/// `digits * 10^exponent`, where `digits` does not end in zero.
struct Decimal {
    digits: u128,
    exponent: i32,
}

/// How many digits upstream cuts from a number of `bits` bits before it rounds to `precision` digits.
fn digits_to_cut(bits: u32, precision: u32) -> u32 {
    bits.saturating_sub((precision * 196).div_ceil(59)) * 59 / 196
}

/// The cut expansion of `significand / 2^scale`, if 128 bits are enough to find it.
fn cut_narrow(significand: u128, scale: u32, precision: u32) -> Option<(u128, i32)> {
    let significand = u64::try_from(significand).ok()?;
    let five = |power: u32| POWERS_OF_FIVE.get(power as usize).copied();
    // The expansion is `significand * 5^scale`. An estimate gives its length, unless it is close to a power of two.
    let estimate = (significand as f64 * five(scale / 2)? as f64 * five(scale - scale / 2)? as f64).to_bits();
    if scale > 0 && matches!(estimate >> 8 & ((1 << 44) - 1), 0 | 0xFFF_FFFF_FFFF) {
        return None;
    }
    let bits = if scale == 0 { significand.ilog2() + 1 } else { (estimate >> 52) as u32 - 1022 };
    let cut = digits_to_cut(bits, precision);
    let digits = match scale.checked_sub(cut) {
        Some(fives) => u128::from(significand).checked_mul(five(fives)?)?,
        None => u128::from(significand) / five(cut - scale)?,
    };
    Some((digits.checked_shr(cut)?, cut as i32 - scale as i32))
}

/// The cut expansion of `significand * 2^exponent`.
fn cut_wide(significand: u128, exponent: i32, precision: u32) -> (u128, i32) {
    let expansion = match u32::try_from(exponent) {
        Ok(shift) => BigUint::from(significand) << shift,
        Err(_) => BigUint::from(5u8).pow(exponent.unsigned_abs()) * significand,
    };
    let mut cut = digits_to_cut(expansion.bits() as u32, precision);
    let mut digits = expansion / BigUint::from(10u8).pow(cut);
    // Only the first digit after `precision` is looked at, and 38 digits always include it.
    loop {
        if let Ok(digits) = u128::try_from(&digits) {
            return (digits, cut as i32 + exponent.min(0));
        }
        digits /= 10u8;
        cut += 1;
    }
}

fn div_rem_10(value: u128) -> (u128, u8) {
    match u64::try_from(value) {
        Ok(value) => ((value / 10).into(), (value % 10) as u8),
        Err(_) => (value / 10, (value % 10) as u8),
    }
}

impl Decimal {
    fn new(significand: u128, exponent: i32, precision: u32) -> Self {
        let narrow = match u32::try_from(exponent) {
            Ok(shift) if shift < significand.leading_zeros() => cut_narrow(significand << shift, 0, precision),
            Ok(_) => None,
            Err(_) => cut_narrow(significand, exponent.unsigned_abs(), precision),
        };
        let (mut digits, mut exponent) = narrow.unwrap_or_else(|| cut_wide(significand, exponent, precision));
        let limit = POWERS_OF_FIVE[precision as usize] << precision;
        let mut first_dropped = 0;
        while digits >= limit {
            (digits, first_dropped) = div_rem_10(digits);
            exponent += 1;
        }
        digits += u128::from(first_dropped >= 5);
        while let (shorter @ 1.., 0) = div_rem_10(digits) {
            digits = shorter;
            exponent += 1;
        }
        Self { digits, exponent }
    }

    /// The float that a short decimal reads as. Six digits never fall so close to the midpoint of two narrow floats
    /// that going through `f64` would matter.
    fn read_as(&self, format: FloatFormat) -> Option<Float> {
        let text = || format!("{}e{}", self.digits, self.exponent);
        let digits = f64::from(self.digits as u32);
        Some(match (format, POWERS_OF_TEN.get(self.exponent.unsigned_abs() as usize)) {
            (FloatFormat::F80, _) => Float::from_bits(format, text().parse::<X87DoubleExtended>().ok()?.to_bits()),
            (FloatFormat::F128, _) => Float::from_bits(format, text().parse::<Quad>().ok()?.to_bits()),
            (_, Some(power)) if self.exponent < 0 => Float::from_f64(format, digits / power),
            (_, Some(power)) => Float::from_f64(format, digits * power),
            (_, None) => Float::from_f64(format, text().parse().ok()?),
        })
    }

    fn prints_as_integer(&self, precision: u32) -> bool {
        (0..=MAX_PADDING).contains(&self.exponent) && self.digits.ilog10() + self.exponent.unsigned_abs() < precision
    }

    /// Calls `write` with the digits, and the power of ten of the first.
    fn with_digits(&self, write: impl FnOnce(&str, i32)) {
        let write = |digits: &str| write(digits, self.exponent + digits.len() as i32 - 1);
        match u64::try_from(self.digits) {
            Ok(digits) => write(decimal_digits(digits, &mut [0; 20])),
            Err(_) => write(&self.digits.to_string()),
        }
    }

    fn write_short(&self, out: &mut String) {
        self.with_digits(|digits, power| {
            out.extend([&digits[..1], ".", &digits[1..], &"000000"[digits.len() - 1..], "e"]);
            write_exponent(power, 2, out);
        });
    }

    fn write_long(&self, out: &mut String) {
        self.with_digits(|digits, power| {
            if self.exponent >= 0 || power < -MAX_PADDING {
                out.extend([&digits[..1], ".", if digits.len() > 1 { &digits[1..] } else { "0" }, "E"]);
                write_exponent(power, 1, out);
            } else if let Ok(whole) = usize::try_from(power) {
                out.extend([&digits[..=whole], ".", &digits[whole + 1..]]);
            } else {
                out.extend([&"0.00"[..=power.unsigned_abs() as usize], digits]);
            }
        });
    }
}

fn write_exponent(power: i32, min_digits: usize, out: &mut String) {
    let mut buffer = [0; 20];
    let digits = decimal_digits(power.unsigned_abs().into(), &mut buffer);
    out.extend([if power < 0 { "-" } else { "+" }, if digits.len() < min_digits { "0" } else { "" }, digits]);
}
