//! Element types, and single elements.

use std::fmt;

use irpad_numeric::{Float, FloatFormat, Int, lane_bytes};

/// How an operation reads the bits of an integer. Floats and complex numbers ignore it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Sign {
    Signed,
    Unsigned,
}

impl Sign {
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::Signed)
    }
}

/// The type of an element. Integers are signless; the primitives that care take a [`Sign`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Elem {
    Int(u32),
    Float(FloatFormat),
    Complex(FloatFormat),
}

impl Elem {
    pub const BOOL: Self = Self::Int(1);
    pub const I8: Self = Self::Int(8);
    pub const I16: Self = Self::Int(16);
    pub const I32: Self = Self::Int(32);
    pub const I64: Self = Self::Int(64);
    pub const INDEX: Self = Self::I64;
    pub const F16: Self = Self::Float(FloatFormat::F16);
    pub const BF16: Self = Self::Float(FloatFormat::BF16);
    pub const F32: Self = Self::Float(FloatFormat::F32);
    pub const F64: Self = Self::Float(FloatFormat::F64);

    /// The bits of a value.
    pub const fn width(self) -> u32 {
        match self {
            Self::Int(width) => width,
            Self::Float(format) => format.width(),
            Self::Complex(format) => 2 * format.width(),
        }
    }

    /// The bytes that an element takes in a tensor.
    #[inline]
    pub const fn bytes(self) -> usize {
        match self {
            Self::Int(width) => lane_bytes(width),
            Self::Float(format) => lane_bytes(format.width()),
            Self::Complex(format) => 2 * lane_bytes(format.width()),
        }
    }

    /// Whether an element fits a register of the machine.
    #[inline]
    pub(crate) const fn is_word(self) -> bool {
        self.bytes() <= 8
    }
}

impl fmt::Display for Elem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(width) => write!(f, "i{width}"),
            Self::Float(format) => f.write_str(format.name()),
            Self::Complex(format) => write!(f, "complex<{}>", format.name()),
        }
    }
}

/// One defined element of any type.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Scalar {
    Int(Int),
    Float(Float),
    /// The real and the imaginary part, of one format.
    Complex(Float, Float),
}

impl Scalar {
    /// `value` wrapped or rounded to `elem`.
    pub fn from_i64(elem: Elem, value: i64) -> Self {
        let float = |format| Float::from_int(format, &Int::from_i64(64, value), true).0;
        match elem {
            Elem::Int(width) => Self::Int(Int::from_i64(width, value)),
            Elem::Float(format) => Self::Float(float(format)),
            Elem::Complex(format) => Self::Complex(float(format), Float::zero(format)),
        }
    }

    /// `value` rounded to `elem`; for an integer, toward zero and clamped to its signed range.
    pub fn from_f64(elem: Elem, value: f64) -> Self {
        match elem {
            Elem::Int(width) => Self::Int(Float::from(value).to_int_saturating(width, true)),
            Elem::Float(format) => Self::Float(Float::from_f64(format, value)),
            Elem::Complex(format) => Self::Complex(Float::from_f64(format, value), Float::zero(format)),
        }
    }

    /// Reads an element as a tensor stores it.
    pub fn from_bytes(elem: Elem, bytes: &[u8]) -> Self {
        let float = |format, bytes: &[u8]| {
            Float::from_bits(format, bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte)))
        };
        match elem {
            Elem::Int(width) => Self::Int(Int::from_le_bytes(width, bytes)),
            Elem::Float(format) => Self::Float(float(format, bytes)),
            Elem::Complex(format) => {
                let (re, im) = bytes.split_at(bytes.len() / 2);
                Self::Complex(float(format, re), float(format, im))
            }
        }
    }

    /// Writes the element as a tensor stores it. `out` has [`Elem::bytes`] bytes.
    pub fn write_bytes(&self, out: &mut [u8]) {
        let float = |value: &Float, out: &mut [u8]| Int::from_u128(128, value.bits()).write_le_bytes(out);
        match self {
            Self::Int(value) => value.write_le_bytes(out),
            Self::Float(value) => float(value, out),
            Self::Complex(re, im) => {
                let (re_out, im_out) = out.split_at_mut(out.len() / 2);
                float(re, re_out);
                float(im, im_out);
            }
        }
    }

    pub fn elem(&self) -> Elem {
        match self {
            Self::Int(value) => Elem::Int(value.width()),
            Self::Float(value) => Elem::Float(value.format()),
            Self::Complex(re, _) => Elem::Complex(re.format()),
        }
    }

    pub fn as_int(&self) -> Option<&Int> {
        if let Self::Int(value) = self { Some(value) } else { None }
    }

    pub fn as_float(&self) -> Option<Float> {
        if let Self::Float(value) = self { Some(*value) } else { None }
    }

    /// Decimal text for people: the shortest that tells floats apart, and `(re,im)` for a complex number.
    pub fn to_text(&self, sign: Sign) -> String {
        match self {
            Self::Int(value) if value.width() == 1 => value.is_one().to_string(),
            Self::Int(value) => value.to_decimal(sign.is_signed()),
            Self::Float(value) => float_text(value),
            Self::Complex(re, im) => format!("({},{})", float_text(re), float_text(im)),
        }
    }
}

fn float_text(value: &Float) -> String {
    let double = value.to_f64();
    if value.is_nan() {
        return "nan".into();
    }
    if value.convert(FloatFormat::F64).1 {
        let mut literal = String::new();
        value.write_mlir(&mut literal);
        return literal;
    }
    let shortest = match value.format().width() {
        64.. => None,
        _ => (0..9).filter_map(|digits| format!("{double:.digits$e}").parse::<f64>().ok()).find(|&short| {
            Float::from_f64(value.format(), short) == *value
                && (double.fract() != 0.0 || double.abs() >= 1e7 || short == double)
        }),
    };
    format!("{:?}", shortest.unwrap_or(double))
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_text(Sign::Signed))
    }
}

impl From<Int> for Scalar {
    fn from(value: Int) -> Self {
        Self::Int(value)
    }
}

impl From<Float> for Scalar {
    fn from(value: Float) -> Self {
        Self::Float(value)
    }
}

impl From<bool> for Scalar {
    fn from(value: bool) -> Self {
        Self::Int(Int::from_bool(value))
    }
}

/// A machine type that is the stored form of an element type.
pub trait Lane: bytemuck::Pod {
    const ELEM: Elem;
}

macro_rules! lanes {
    ($($lane:ty => $elem:ident),*) => { $(impl Lane for $lane { const ELEM: Elem = Elem::$elem; })* };
}

lanes!(u8 => I8, i8 => I8, u16 => I16, i16 => I16, u32 => I32, i32 => I32, u64 => I64, i64 => I64, f32 => F32, f64 => F64);
