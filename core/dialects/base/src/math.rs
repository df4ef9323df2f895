//! The `math` dialect: functions of floats and integers beyond arithmetic.

use irpad_eval::exec::Rounding;
use irpad_eval::{Compiler, Eval, Prim, Scalar, Sign, fold};
use irpad_ir::prelude::*;

use crate::arith::{self, FastMath, FloatBinary, FloatUnary, IntBinary};
use crate::computes::fold_constants;
use crate::{Computes, ub};

pub static DIALECT: Dialect = Dialect { ops: &[OPS], constant: Some(arith::materialize), ..Dialect::new("math") };

schema! {
    IntUnary<T: SIGNLESS_INT_LIKE> {
        operands { input: T }
        results { result: T }
        syntax "$input attr-dict `:` type($result)"
    }
    Classify<T: FLOAT_LIKE> {
        operands { input: T }
        results { result: T.booleans() }
        properties { fastmath: FastMath = "<none>" }
        syntax "$input attr-dict `:` type($input)"
    }
    MultiplyAdd<T: FLOAT_LIKE> {
        operands { lhs: T, rhs: T, addend: T }
        results { result: T }
        properties { fastmath: FastMath = "<none>" }
        syntax "$lhs `,` $rhs `,` $addend (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
    }
    Clamp<T: FLOAT_LIKE> {
        operands { input: T, min: T, max: T }
        results { result: T }
        properties { fastmath: FastMath = "<none>" }
        syntax "$input `to` ` ` `[` $min `,` $max `]` (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
    }
    SineAndCosine<T: FLOAT_LIKE> {
        operands { input: T }
        results { sin: T, cos: T }
        properties { fastmath: FastMath = "<none>" }
        syntax "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input)"
    }
    WholePower<T: FLOAT_LIKE> {
        operands { base: T, exponent: SIGNLESS_INT_LIKE }
        results { result: T }
        properties { fastmath: FastMath = "<none>" }
        syntax "$base `,` $exponent (`fastmath` `` $fastmath^)? attr-dict `:` type($base) `,` type($exponent)"
    }
}

const fn elementwise(name: &'static str, schema: &'static Schema) -> OpDef {
    OpDef::new(name, schema).pure().is(Traits::ELEMENTWISE)
}

/// An op that folds in every type.
const fn exact(name: &'static str, schema: &'static Schema, computes: &'static Computes) -> OpDef {
    computes.define(elementwise(name, schema)).fold(fold_constants)
}

const fn function(name: &'static str, computes: &'static Computes) -> OpDef {
    computes.define(elementwise(name, FloatUnary::SCHEMA)).fold(fold_like_c)
}

ops! {
    /// The magnitude of a float.
    ABSF = exact("math.absf", FloatUnary::SCHEMA, &Computes(Prim::Abs));
    /// The magnitude of a signed integer.
    ABSI = exact("math.absi", IntUnary::SCHEMA, &Computes(Prim::Abs));
    /// The inverse cosine.
    ACOS = function("math.acos", &Computes(Prim::Acos));
    /// The inverse hyperbolic cosine.
    ACOSH = function("math.acosh", &Computes(Prim::Acosh));
    /// The inverse sine.
    ASIN = function("math.asin", &Computes(Prim::Asin));
    /// The inverse hyperbolic sine.
    ASINH = function("math.asinh", &Computes(Prim::Asinh));
    /// The inverse tangent.
    ATAN = function("math.atan", &Computes(Prim::Atan));
    /// The angle of the point whose y and x are given.
    ATAN2 = exact("math.atan2", FloatBinary::SCHEMA, &Computes(Prim::Atan2)).fold(fold_like_c);
    /// The inverse hyperbolic tangent.
    ATANH = function("math.atanh", &Computes(Prim::Atanh));
    /// The cube root.
    CBRT = Computes(Prim::Cbrt).define(elementwise("math.cbrt", FloatUnary::SCHEMA));
    /// Rounds up to a whole number.
    CEIL = exact("math.ceil", FloatUnary::SCHEMA, &Computes(Prim::Round(Rounding::Upward)));
    /// Limits a float to a range.
    CLAMPF = elementwise("math.clampf", Clamp::SCHEMA).with(&Eval(eval_clamp));
    /// The magnitude of one float with the sign of another.
    COPYSIGN = exact("math.copysign", FloatBinary::SCHEMA, &Computes(Prim::CopySign));
    /// The cosine.
    COS = function("math.cos", &Computes(Prim::Cos));
    /// The hyperbolic cosine.
    COSH = function("math.cosh", &Computes(Prim::Cosh));
    /// Counts the zeros above the highest one bit.
    CTLZ = exact("math.ctlz", IntUnary::SCHEMA, &Computes(Prim::LeadingZeros));
    /// Counts the one bits.
    CTPOP = exact("math.ctpop", IntUnary::SCHEMA, &Computes(Prim::CountOnes));
    /// Counts the zeros below the lowest one bit.
    CTTZ = exact("math.cttz", IntUnary::SCHEMA, &Computes(Prim::TrailingZeros));
    /// The error function.
    ERF = function("math.erf", &Computes(Prim::Erf));
    /// One minus the error function.
    ERFC = function("math.erfc", &Computes(Prim::Erfc));
    /// e to a power.
    EXP = function("math.exp", &Computes(Prim::Exp));
    /// 2 to a power.
    EXP2 = function("math.exp2", &Computes(Prim::Exp2));
    /// e to a power, minus 1.
    EXPM1 = function("math.expm1", &Computes(Prim::Expm1));
    /// Rounds down to a whole number.
    FLOOR = exact("math.floor", FloatUnary::SCHEMA, &Computes(Prim::Round(Rounding::Downward)));
    /// Multiplies and adds, rounding once.
    FMA = Computes(Prim::Fma).define(elementwise("math.fma", MultiplyAdd::SCHEMA));
    /// A float to an integer power.
    FPOWI = Computes(Prim::PowFloatInt).define(elementwise("math.fpowi", WholePower::SCHEMA)).is(Traits::SAME_SHAPE);
    /// A signed integer to an integer power.
    IPOWI = exact("math.ipowi", IntBinary::SCHEMA, &Computes(Prim::PowInt(Sign::Signed)));
    /// Whether a float is neither infinite nor NaN.
    ISFINITE = exact("math.isfinite", Classify::SCHEMA, &Computes(Prim::IsFinite));
    /// Whether a float is infinite.
    ISINF = exact("math.isinf", Classify::SCHEMA, &Computes(Prim::IsInfinite));
    /// Whether a float is NaN.
    ISNAN = exact("math.isnan", Classify::SCHEMA, &Computes(Prim::IsNan));
    /// Whether a float is finite, and neither zero nor subnormal.
    ISNORMAL = exact("math.isnormal", Classify::SCHEMA, &Computes(Prim::IsNormal));
    /// The natural logarithm.
    LOG = function("math.log", &Computes(Prim::Log));
    /// The logarithm to base 10.
    LOG10 = function("math.log10", &Computes(Prim::Log10));
    /// The natural logarithm of one more than the operand.
    LOG1P = function("math.log1p", &Computes(Prim::Log1p));
    /// The logarithm to base 2.
    LOG2 = function("math.log2", &Computes(Prim::Log2));
    /// A float to a float power.
    POWF = exact("math.powf", FloatBinary::SCHEMA, &Computes(Prim::Pow)).fold(fold_like_c);
    /// The nearest whole number, with ties away from zero.
    ROUND = function("math.round", &Computes(Prim::Round(Rounding::NearestAway)));
    /// The nearest whole number, with ties to the even one.
    ROUNDEVEN = function("math.roundeven", &Computes(Prim::Round(Rounding::NearestEven)));
    /// One over the square root.
    RSQRT = Computes(Prim::Rsqrt).define(elementwise("math.rsqrt", FloatUnary::SCHEMA));
    /// The sine.
    SIN = function("math.sin", &Computes(Prim::Sin));
    /// The sine and the cosine.
    SINCOS = elementwise("math.sincos", SineAndCosine::SCHEMA).names(Op::name_results_after_fields).with(&Eval(eval_sincos));
    /// The hyperbolic sine.
    SINH = function("math.sinh", &Computes(Prim::Sinh));
    /// The square root.
    SQRT = function("math.sqrt", &Computes(Prim::Sqrt));
    /// The tangent.
    TAN = function("math.tan", &Computes(Prim::Tan));
    /// The hyperbolic tangent.
    TANH = function("math.tanh", &Computes(Prim::Tanh));
    /// Rounds toward zero to a whole number.
    TRUNC = function("math.trunc", &Computes(Prim::Round(Rounding::TowardZero)));
}

/// Folds only in the types that C's library has, and not a logarithm or root outside its domain.
fn fold_like_c(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let (prim, ty) = (Computes::of(op, rw)?, op.ty(rw));
    if let Some(poison) = known.iter().flatten().find(|&&attr| ub::is_poison(rw, attr)) {
        return Some((*poison).into());
    }
    let element = |scalars: &[Scalar]| {
        let first = scalars[0].as_float()?;
        let is_outside = match prim {
            Prim::Log | Prim::Log2 | Prim::Log10 | Prim::Sqrt => first.is_negative(),
            Prim::Log1p => first.to_f64() < -1.0,
            _ => false,
        };
        if is_outside { None } else { prim.apply_precisely(scalars).ok() }
    };
    [Type::F32, Type::F64].contains(&ty.element(rw)).then(|| fold::map(rw, known, ty, element))?.map(Fold::from)
}

fn eval_clamp(op: Op, c: &mut Compiler) -> Result {
    let [input, min, max] = c.operands(op);
    let capped = c.prim(Prim::Min(Sign::Signed), &[input, max])?;
    let clamped = c.prim(Prim::Max(Sign::Signed), &[capped, min])?;
    c.define(op, clamped)
}

fn eval_sincos(op: Op, c: &mut Compiler) -> Result {
    let input = c.operands::<1>(op);
    let both = [c.prim(Prim::Sin, &input)?, c.prim(Prim::Cos, &input)?];
    c.define_all(op, &both)
}
