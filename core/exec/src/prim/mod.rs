//! The primitives: what one element of a result is, given one element of each operand.
//!
//! `int`, `float` and `complex` define them on scalars of every type. `lanes` has the same functions again for the
//! types that the processor has, and `op` picks between the two.

pub(crate) mod chain;
mod complex;
mod float;
pub(crate) mod half;
mod int;
mod lanes;
mod op;
mod vecmath;

use std::cmp::Ordering;

use irpad_numeric::{Float, FloatFormat, Int, Rounding};
pub(crate) use lanes::WordFn;
pub(crate) use op::{Memo, Op};

use crate::{Elem, Scalar, Sign};

/// The outcomes of a comparison that make it true.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Relation(u8);

impl Relation {
    pub const NEVER: Self = Self(0);
    pub const LT: Self = Self(1);
    pub const EQ: Self = Self(2);
    pub const LE: Self = Self(3);
    pub const GT: Self = Self(4);
    /// Less or greater, so false for NaN.
    pub const ORDERED_NE: Self = Self(5);
    pub const GE: Self = Self(6);
    /// Neither is NaN.
    pub const ORDERED: Self = Self(7);
    /// Either is NaN.
    pub const UNORDERED: Self = Self(8);
    /// Not equal, so true for NaN.
    pub const NE: Self = Self(13);
    pub const ALWAYS: Self = Self(15);

    /// Also true if either operand is NaN.
    pub const fn or_unordered(self) -> Self {
        Self(self.0 | Self::UNORDERED.0)
    }

    pub fn holds(self, order: Option<Ordering>) -> bool {
        let outcome = match order {
            Some(Ordering::Less) => Self::LT,
            Some(Ordering::Equal) => Self::EQ,
            Some(Ordering::Greater) => Self::GT,
            None => Self::UNORDERED,
        };
        self.0 & outcome.0 != 0
    }
}

/// The readings of its operands under which an operation promises not to overflow.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum NoWrap {
    Signed,
    Unsigned,
    Both,
}

/// An operation on elements. Unless a variant says otherwise, its operands and its result have one type, integers
/// wrap, and floats round to nearest.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Prim {
    // Integers, floats and complex numbers.
    Add,
    Sub,
    Mul,
    Neg,
    /// Of a signed integer, a float, or a complex number, for which it is a float.
    Abs,
    /// -1, 0 or 1 for a signed integer. Zeros and NaN stay. For a complex number, `z / |z|`.
    Signum,
    /// NaN wins, and -0 is less than +0. Complex numbers are ordered by real part, then imaginary part.
    Min(Sign),
    Max(Sign),
    /// Gives an `i1`.
    Compare(Relation, Sign),
    /// `(i1, if true, if false)`. The operand that is not chosen may be undefined.
    Select,
    /// `(i1, x)`: poison if the condition holds, else `x`. Promises such as `exact` are made of it.
    PoisonIf,
    /// The same bits as another type of the same width.
    Bitcast(Elem),
    /// The same number in another type. The sign is that of the operand if it is an integer, else of the result.
    /// Integers extend or truncate (to `i1` too). A float truncates to an integer, or to poison if it does not fit.
    /// A complex number gives its real part to other types.
    Convert(Sign, Elem),
    /// As `Convert`, but a float that does not fit an integer is clamped, and NaN gives 0.
    ConvertSaturating(Sign, Elem),

    // Integers.
    And,
    Or,
    Xor,
    Not,
    /// Poison on overflow.
    AddNoWrap(NoWrap),
    SubNoWrap(NoWrap),
    MulNoWrap(NoWrap),
    ShlNoWrap(NoWrap),
    /// The upper half of the double-width product.
    MulHigh(Sign),
    /// Rounds toward zero. Dividing by zero and overflowing are undefined behaviour, here and in the next two.
    DivInt(Sign),
    CeilDiv(Sign),
    FloorDiv,
    /// Has the sign of the dividend. A divisor of zero is undefined behaviour.
    RemInt(Sign),
    /// Has the sign of the divisor, for signed integers and for floats. An integer divisor of zero is undefined
    /// behaviour.
    FloorRem,
    /// As `DivInt`, but dividing by zero gives all ones and overflow wraps.
    DivTotal(Sign),
    /// As `RemInt`, but a divisor of zero gives the dividend.
    RemTotal(Sign),
    /// Poison if the amount is the width or more.
    Shl,
    Shr(Sign),
    /// An amount of the width or more shifts everything out.
    ShlTotal,
    ShrTotal(Sign),
    /// A negative exponent gives the truncated reciprocal, which for a base of zero is undefined behaviour.
    PowInt(Sign),
    /// As `PowInt`, but zero to a negative power is zero.
    PowTotal(Sign),
    LeadingZeros,
    TrailingZeros,
    CountOnes,
    ReverseBits,

    // Floats.
    /// C's `fmod`: has the sign of the dividend.
    Rem,
    /// The other operand if one is NaN.
    MinNum,
    MaxNum,
    /// Compares in the order -NaN, -inf, -0, +0, +inf, +NaN.
    CompareTotal(Relation),
    /// `a * b + c`, rounded once.
    Fma,
    CopySign,
    /// To a whole number: floor, ceiling, truncation and both kinds of nearest.
    Round(Rounding),
    ConvertRounding(Rounding, FloatFormat),
    /// Rounds as if to a format with these bits and no subnormals, and back.
    ReducePrecision {
        exponent_bits: u32,
        mantissa_bits: u32,
    },
    /// `(float, signed integer)`.
    PowFloatInt,
    IsNan,
    IsInfinite,
    IsFinite,
    IsNormal,
    Exp2,
    Log2,
    Log10,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Asinh,
    Acosh,
    Atanh,
    Erf,
    Erfc,

    // Floats and complex numbers.
    Div,
    Pow,
    /// `(y, x)`.
    Atan2,
    Sqrt,
    Rsqrt,
    Cbrt,
    Exp,
    Expm1,
    Log,
    Log1p,
    Logistic,
    Sin,
    Cos,
    Tan,
    Tanh,
    /// Gives a float; of a float, itself.
    Real,
    /// Gives a float; of a float, zero.
    Imag,

    // Complex numbers.
    /// `(real, imaginary)`, two floats.
    MakeComplex,
    Conj,
    /// Gives a float.
    Angle,
}

/// Why a primitive has no value. A folder must leave the operation alone in each case.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Undefined {
    Poison,
    /// Undefined behaviour, and what it is.
    Behavior(&'static str),
    /// The primitive does not take such operands.
    Type,
}

type Outcome<T = Scalar> = Result<T, Undefined>;

/// How to compute the functions that have a vectorised approximation in `f32`.
#[derive(Clone, Copy, PartialEq)]
enum Accuracy {
    AsMachine,
    ViaF64,
}

impl Prim {
    /// The type of the result, or `None` if the primitive does not take these operands.
    pub fn result_type(self, operands: &[Elem]) -> Option<Elem> {
        use Elem::{Complex, Float, Int};
        use Prim::*;
        match (self, operands) {
            (Select, &[Elem::BOOL, a, b]) if a == b => Some(a),
            (PoisonIf, &[Elem::BOOL, a]) => Some(a),
            (Bitcast(to), &[from]) if from.width() == to.width() => Some(to),
            (Convert(_, to) | ConvertSaturating(_, to), &[_]) => Some(to),
            (ConvertRounding(_, to), &[Float(_)]) => Some(Float(to)),
            (PowFloatInt, &[a @ Float(_), Int(_)]) => Some(a),
            _ if operands.iter().any(|&elem| elem != operands[0]) => None,

            (Abs | Angle, &[Complex(format)]) | (Real | Imag, &[Complex(format) | Float(format)]) => {
                Some(Float(format))
            }
            (MakeComplex, &[Float(format), _]) => Some(Complex(format)),
            (Compare(..), [_, _]) | (CompareTotal(_), [Float(_), _]) => Some(Elem::BOOL),
            (IsNan | IsInfinite | IsFinite | IsNormal, [Float(_)]) => Some(Elem::BOOL),

            (Neg | Abs | Signum, &[a]) | (Add | Sub | Mul | Min(_) | Max(_), &[a, _]) => Some(a),
            (Not | LeadingZeros | TrailingZeros | CountOnes | ReverseBits, &[a @ Int(_)]) => Some(a),
            (And | Or | Xor | Shl | Shr(_) | ShlTotal | ShrTotal(_) | PowInt(_) | PowTotal(_), &[a @ Int(_), _]) => {
                Some(a)
            }
            (AddNoWrap(_) | SubNoWrap(_) | MulNoWrap(_) | ShlNoWrap(_) | MulHigh(_), &[a @ Int(_), _]) => Some(a),
            (DivInt(_) | CeilDiv(_) | FloorDiv | RemInt(_) | DivTotal(_) | RemTotal(_), &[a @ Int(_), _]) => Some(a),
            (FloorRem, &[a @ (Int(_) | Float(_)), _]) => Some(a),
            (Round(_) | ReducePrecision { .. } | Exp2 | Log2 | Log10 | Erf | Erfc, &[a @ Float(_)]) => Some(a),
            (Asin | Acos | Atan | Sinh | Cosh | Asinh | Acosh | Atanh, &[a @ Float(_)]) => Some(a),
            (Rem | MinNum | MaxNum | CopySign, &[a @ Float(_), _]) | (Fma, &[a @ Float(_), _, _]) => Some(a),
            (Sqrt | Rsqrt | Cbrt | Exp | Expm1 | Log | Log1p, &[a @ (Float(_) | Complex(_))]) => Some(a),
            (Logistic | Sin | Cos | Tan | Tanh, &[a @ (Float(_) | Complex(_))]) => Some(a),
            (Div | Pow | Atan2, &[a @ (Float(_) | Complex(_)), _]) | (Conj, &[a @ Complex(_)]) => Some(a),
            _ => None,
        }
    }

    /// Whether some operands make this undefined behaviour, so that it must not be run speculatively.
    pub fn can_trap(self) -> bool {
        use Prim::*;
        matches!(self, DivInt(_) | CeilDiv(_) | FloorDiv | RemInt(_) | FloorRem | PowInt(Sign::Signed))
    }

    pub fn is_commutative(self) -> bool {
        use Prim::*;
        matches!(
            self,
            Add | Mul | Min(_) | Max(_) | MinNum | MaxNum | And | Or | Xor | AddNoWrap(_) | MulNoWrap(_) | MulHigh(_)
        )
    }

    /// The value that the machine computes.
    pub fn apply(self, operands: &[Scalar]) -> Result<Scalar, Undefined> {
        self.evaluate(operands, Accuracy::AsMachine)
    }

    /// As [`apply`](Self::apply), but `Exp`, `Log`, `Tanh`, `Erf`, `Logistic` and `Rsqrt` are computed in `f64` and
    /// rounded once. This can differ in the last bits, and is what a C library gives a constant folder.
    pub fn apply_precisely(self, operands: &[Scalar]) -> Result<Scalar, Undefined> {
        self.evaluate(operands, Accuracy::ViaF64)
    }

    fn evaluate(self, operands: &[Scalar], accuracy: Accuracy) -> Outcome {
        use Scalar as S;
        let types: smallvec::SmallVec<[Elem; 3]> = operands.iter().map(Scalar::elem).collect();
        self.result_type(&types).ok_or(Undefined::Type)?;
        match (self, operands) {
            (Self::Select, [S::Int(condition), a, b]) => Ok(if condition.is_one() { a } else { b }.clone()),
            (Self::PoisonIf, [S::Int(condition), a]) => condition.is_zero().then(|| a.clone()).ok_or(Undefined::Poison),
            (Self::Bitcast(to), [a]) => Ok(from_bits(to, &to_bits(a))),
            (Self::Convert(sign, to), [a]) => convert(a, sign, to, false),
            (Self::ConvertSaturating(sign, to), [a]) => convert(a, sign, to, true),
            (Self::Compare(relation, sign), [a, b]) => Ok(relation.holds(compare(a, b, sign)).into()),
            (_, [S::Int(a)]) => int::unary(self, a).map(S::Int),
            (_, [S::Int(a), S::Int(b)]) => int::binary(self, a, b).map(S::Int),
            (_, [S::Float(a)]) => float::unary(self, a, accuracy),
            (_, [S::Float(a), S::Float(b)]) => float::binary(self, a, b),
            (_, [S::Float(a), S::Int(b)]) => Ok(float::power_of_int(a, b).into()),
            (_, [S::Float(a), S::Float(b), S::Float(c)]) => Ok(a.mul_add(b, c).into()),
            (_, [S::Complex(re, im)]) => complex::unary(self, *re, *im),
            (_, [S::Complex(a, b), S::Complex(c, d)]) => complex::binary(self, (*a, *b), (*c, *d)),
            _ => Err(Undefined::Type),
        }
    }
}

fn compare(a: &Scalar, b: &Scalar, sign: Sign) -> Option<Ordering> {
    match (a, b) {
        (Scalar::Int(a), Scalar::Int(b)) => Some(a.compare(b, sign.is_signed())),
        (Scalar::Float(a), Scalar::Float(b)) => a.compare(b),
        (Scalar::Complex(a, b), Scalar::Complex(c, d)) => complex::compare((*a, *b), (*c, *d)),
        _ => None,
    }
}

fn to_bits(value: &Scalar) -> Int {
    let width = value.elem().width();
    match value {
        Scalar::Int(value) => value.clone(),
        Scalar::Float(value) => Int::from_u128(width, value.bits()),
        Scalar::Complex(re, im) => {
            Int::from_u128(width, im.bits()).shl(width / 2).or(&Int::from_u128(width, re.bits()))
        }
    }
}

fn from_bits(elem: Elem, bits: &Int) -> Scalar {
    let float = |format, bits: &Int| Float::from_bits(format, bits.zext_or_trunc(128).to_u128().unwrap_or_default());
    match elem {
        Elem::Int(_) => bits.clone().into(),
        Elem::Float(format) => float(format, bits).into(),
        Elem::Complex(format) => Scalar::Complex(float(format, bits), float(format, &bits.lshr(format.width()))),
    }
}

fn convert(value: &Scalar, sign: Sign, to: Elem, saturate: bool) -> Outcome {
    let signed = sign.is_signed();
    let real = |format| match value {
        Scalar::Int(value) => Float::from_int(format, value, signed).0,
        Scalar::Float(re) | Scalar::Complex(re, _) => re.convert(format).0,
    };
    Ok(match (value, to) {
        (Scalar::Int(value), Elem::Int(width)) => value.ext_or_trunc(width, signed).into(),
        (Scalar::Float(re) | Scalar::Complex(re, _), Elem::Int(width)) => match saturate {
            true => re.to_int_saturating(width, signed).into(),
            false => re.to_int(width, signed).ok_or(Undefined::Poison)?.into(),
        },
        (_, Elem::Float(format)) => real(format).into(),
        (Scalar::Complex(_, im), Elem::Complex(format)) => Scalar::Complex(real(format), im.convert(format).0),
        (_, Elem::Complex(format)) => Scalar::Complex(real(format), Float::zero(format)),
    })
}
