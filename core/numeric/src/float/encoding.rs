//! Taking a float apart, and rounding the parts into any format.

use super::format::Specials;
use super::{Float, FloatFormat};

/// How a value between two floats picks one of them.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum Rounding {
    #[default]
    NearestEven,
    NearestAway,
    TowardZero,
    Upward,
    Downward,
}

/// A float without its sign.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Magnitude {
    Zero,
    /// `significand * 2^exponent`, and not zero.
    Finite {
        significand: u128,
        exponent: i32,
    },
    Infinite,
    /// The fraction, moved to the top: the highest bit is the quiet bit.
    Nan {
        payload: u128,
    },
}

pub(super) const QUIET: u128 = 1 << 127;
const F80_LEADING_BIT: u128 = 1 << 63;

fn low_bits(count: u32) -> u128 {
    u128::MAX.checked_shr(128 - count).unwrap_or(0)
}

/// Shifts `significand` right, rounding. Returns whether anything was dropped.
pub(super) fn shift_rounding(significand: u128, amount: u32, negative: bool, rounding: Rounding) -> (u128, bool) {
    let kept = significand.checked_shr(amount).unwrap_or(0);
    let dropped = significand & low_bits(amount.min(128));
    if dropped == 0 {
        return (kept, false);
    }
    let to_half = 1u128.checked_shl(amount - 1).map_or(std::cmp::Ordering::Less, |half| dropped.cmp(&half));
    let up = match rounding {
        Rounding::NearestEven => to_half.is_gt() || (to_half.is_eq() && kept & 1 == 1),
        Rounding::NearestAway => to_half.is_ge(),
        Rounding::TowardZero => false,
        Rounding::Upward => !negative,
        Rounding::Downward => negative,
    };
    (kept + u128::from(up), true)
}

/// Gives the encodings of `f80` that the x87 never makes the form that LLVM reads them as.
pub(super) fn canonical_f80(bits: u128) -> u128 {
    match (bits >> 64 & 0x7FFF, bits & F80_LEADING_BIT != 0) {
        (0, true) => bits | 1 << 64,
        (1.., false) => bits | 0x7FFF << 64,
        _ => bits,
    }
}

impl FloatFormat {
    /// The greatest finite magnitude, as the biased exponent followed by the fraction.
    fn largest_code(self) -> u128 {
        let layout = self.layout();
        let all_ones = low_bits(layout.exponent_bits + layout.fraction_bits);
        match layout.specials {
            Specials::Ieee => all_ones - (1 << layout.fraction_bits),
            Specials::NanAllOnes => all_ones - 1,
            Specials::NanNegativeZero | Specials::FiniteOnly => all_ones,
        }
    }

    /// The float whose biased exponent and fraction are `code`.
    fn with_code(self, negative: bool, code: u128) -> Float {
        let bits = match self {
            Self::F80 if code >= F80_LEADING_BIT => (code >> 63 << 64) | F80_LEADING_BIT | (code & low_bits(63)),
            _ => code,
        };
        let unsigned_zero = code == 0 && self.layout().specials == Specials::NanNegativeZero;
        Float { format: self, bits: if negative && !unsigned_zero { bits | self.sign_mask() } else { bits } }
    }
}

impl Float {
    /// The finite value of greatest magnitude.
    pub fn largest(format: FloatFormat, negative: bool) -> Self {
        format.with_code(negative, format.largest_code())
    }

    pub(super) fn magnitude(self) -> Magnitude {
        let format = self.format;
        let layout = format.layout();
        let unsigned = self.bits & !format.sign_mask();
        let fraction = unsigned & low_bits(layout.fraction_bits);
        let biased = (unsigned >> (layout.fraction_bits + u32::from(format == FloatFormat::F80))) as i32;
        let finite = |significand, exponent: i32| Magnitude::Finite {
            significand,
            exponent: exponent - layout.fraction_bits as i32,
        };
        match layout.specials {
            Specials::Ieee if biased == (1 << layout.exponent_bits) - 1 => {
                if fraction == 0 && (format != FloatFormat::F80 || unsigned & F80_LEADING_BIT != 0) {
                    Magnitude::Infinite
                } else {
                    Magnitude::Nan { payload: fraction << (128 - layout.fraction_bits) }
                }
            }
            Specials::NanAllOnes if unsigned > format.largest_code() => Magnitude::Nan { payload: QUIET },
            Specials::NanNegativeZero if self.bits == format.sign_mask() => Magnitude::Nan { payload: QUIET },
            _ if biased > 0 || !format.has_zero() => finite(fraction | 1 << layout.fraction_bits, biased - layout.bias),
            _ if fraction == 0 => Magnitude::Zero,
            _ => finite(fraction, format.min_exponent()),
        }
    }

    /// The float of `format` that stands for the given value, and whether it is not exactly that value.
    pub(super) fn encode(format: FloatFormat, negative: bool, value: Magnitude, rounding: Rounding) -> (Self, bool) {
        let layout = format.layout();
        let above_largest = format.largest_code() + 1;
        let (result, inexact) = match (value, layout.specials) {
            (Magnitude::Finite { significand, exponent }, _) => {
                round(format, negative, significand, exponent, rounding)
            }
            (Magnitude::Zero, specials) => (
                format.with_code(negative, 0),
                !format.has_zero() || (negative && specials == Specials::NanNegativeZero),
            ),
            (Magnitude::Infinite, Specials::Ieee) => (format.with_code(negative, above_largest), false),
            (Magnitude::Infinite, Specials::FiniteOnly) => (Self::largest(format, negative), true),
            (Magnitude::Nan { .. }, Specials::FiniteOnly) => (format.with_code(false, 0), true),
            (Magnitude::Nan { payload }, Specials::Ieee) => {
                let fraction = (payload | QUIET) >> (128 - layout.fraction_bits);
                (format.with_code(negative, above_largest | fraction), payload << layout.fraction_bits != 0)
            }
            (_, Specials::NanAllOnes) => (format.with_code(negative, above_largest), true),
            (_, Specials::NanNegativeZero) => (Self { format, bits: format.sign_mask() }, true),
        };
        (result, inexact || (negative && !format.has_zero()))
    }
}

fn round(format: FloatFormat, negative: bool, significand: u128, exponent: i32, rounding: Rounding) -> (Float, bool) {
    let fraction_bits = format.layout().fraction_bits;
    let leading = (exponent + significand.ilog2() as i32).max(format.min_exponent());
    let shift = leading - fraction_bits as i32 - exponent;
    let (kept, inexact) = match u32::try_from(shift) {
        Ok(shift) => shift_rounding(significand, shift, negative, rounding),
        Err(_) => (significand << -shift, false),
    };
    if leading <= format.max_exponent() {
        // The leading bit of `kept` adds one to the exponent field, and a carry out of the fraction adds another.
        let code = (((leading - format.min_exponent()) as u128) << fraction_bits) + kept;
        let code = if format.has_zero() { code } else { code.saturating_sub(1) };
        if code <= format.largest_code() {
            return (format.with_code(negative, code), inexact);
        }
    }
    let saturates = match rounding {
        Rounding::NearestEven | Rounding::NearestAway => false,
        Rounding::TowardZero => true,
        Rounding::Upward => negative,
        Rounding::Downward => !negative,
    };
    (if saturates { Float::largest(format, negative) } else { Float::infinity(format, negative) }, true)
}
