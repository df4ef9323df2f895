//! Constants, and the ops that work on each element alone.

use irpad_eval::exec::Rounding;
use irpad_eval::{Eval, Prim, Sign};
use irpad_ir::prelude::*;
use irpad_quant::Quantized;

use super::{ShapeFunction, computes};
use crate::attrs::{Accuracy, AccuracyMode, ComparisonType, Direction};
use crate::eval::elementwise as eval;
use crate::rules::*;
use crate::shape::{Ranked, most_specific, tensor_type};
use crate::syntax::*;
use crate::types::*;

schema! {
    Constant {
        results { output: ANY_VALUES }
        properties { literal as "value": ElementsAttr }
    }
    Unary {
        operands { input: ANY_VALUES }
        results { result: ANY_VALUES }
        syntax "operands attr-dict `:` custom<SameType>()" directives [&SAME_TYPE]
    }
    /// A function that is not computed exactly.
    Approximate {
        operands { input: ANY_VALUES }
        results { result: ANY_VALUES }
        properties { result_accuracy[?]: Accuracy<'static> = "<mode = #stablehlo.result_accuracy_mode<DEFAULT>>" }
        syntax "operands attr-dict `:` custom<SameType>()" directives [&SAME_TYPE]
    }
    /// An op of one operand whose types are always both written.
    Retyping {
        operands { input: ANY_VALUES }
        results { result: ANY_VALUES }
        syntax "operands attr-dict `:` functional-type(operands, results)"
    }
    Binary {
        operands { lhs: ANY_VALUES, rhs: ANY_VALUES }
        results { result: ANY_VALUES }
        syntax "operands attr-dict `:` custom<SameType>()" directives [&SAME_TYPE]
    }
    Complex {
        operands { lhs: VALUES, rhs: VALUES }
        results { result: VALUES }
        syntax "operands attr-dict `:` custom<ComplexType>()" directives [&COMPLEX_TYPE]
    }
    Compare {
        operands { lhs: VALUES, rhs: VALUES }
        results { result: PREDICATES }
        properties { comparison_direction: Direction, compare_type[?]: ComparisonType }
        syntax "custom<Word>($comparison_direction) `,` $lhs `,` $rhs (`,` custom<Word>($compare_type)^)? attr-dict
            `:` functional-type(operands, results)" directives [&WORD]
    }
    Select {
        operands { pred: PREDICATES, on_true: VALUES, on_false: VALUES }
        results { result: VALUES }
        syntax "operands attr-dict `:` custom<SelectType>()" directives [&SELECT_TYPE]
    }
    Clamp {
        operands { min: VALUES, input: VALUES, max: VALUES }
        results { result: VALUES }
        syntax "operands attr-dict `:` custom<SameType>()" directives [&SAME_TYPE]
    }
    ReducePrecision {
        operands { input: REALS }
        results { output: REALS }
        properties { exponent_bits: I32Attr, mantissa_bits: I32Attr }
        syntax "operands `,` `format` `=` custom<FloatFormat>($exponent_bits, $mantissa_bits) attr-dict
            `:` custom<SameType>()" directives [&FLOAT_FORMAT, &SAME_TYPE]
    }
}

/// What an op does to one element of each operand.
pub struct Pointwise {
    pub accepts: Class,
    pub commutes: bool,
    /// The primitive for elements of a class, which have this sign if they are integers.
    pub prim: fn(Class, Sign) -> Prim,
}

const fn pointwise(name: &'static str, schema: &'static Schema, shape: ShapeFunction) -> OpDef {
    computes(name, schema, shape).with(&Eval(eval::primitive))
}

/// Declares an op that is one primitive. `class` and `sign` name what the primitive may depend on.
macro_rules! primitive {
    ($name:literal, $schema:ident, $shape:expr, $accepts:expr, $commutes:literal, |$class:pat_param, $sign:pat_param| $prim:expr) => {
        pointwise(concat!("stablehlo.", $name), $schema::SCHEMA, $shape).with(&Pointwise {
            accepts: $accepts,
            commutes: $commutes,
            prim: |$class, $sign| $prim,
        })
    };
}

macro_rules! unary {
    ($name:literal, $accepts:expr, $prim:expr) => {
        primitive!($name, Unary, same_type, $accepts, false, |_, _| $prim)
    };
}

macro_rules! approximate {
    ($name:literal, $prim:ident) => {
        primitive!($name, Approximate, same_type, SMOOTH, false, |_, _| Prim::$prim).verify(verify_accuracy)
    };
}

const ROUNDED: Class = Class::FLOAT.or_quantized();
const SMOOTH: Class = Class::INEXACT.or_quantized();
const SIGNED: Class = SMOOTH.union(Class::SIGNED);
const NUMERIC: Class = Class::NUMBER.or_quantized();
const ORDERED: Class = Class::PLAIN.or_quantized();

ops! {
    /// A tensor whose elements are written out.
    CONSTANT = OpDef::new("stablehlo.constant", Constant::SCHEMA)
        .pure()
        .constant(|op, ir| Some(Constant(op).literal(ir)))
        .syntax(parse_constant, print_constant)
        .infer_with(constant, stores)
        .names(|op, ir, name| name(op.value(ir), if op.ty(ir).element(ir).is_int(ir) { "c" } else { "cst" }));
    /// The magnitude of each element.
    ABS = primitive!("abs", Unary, real_type, SIGNED, false, |_, _| Prim::Abs);
    /// The real part of each element.
    REAL = primitive!("real", Unary, real_type, Class::INEXACT, false, |_, _| Prim::Real);
    /// The imaginary part of each element.
    IMAG = primitive!("imag", Unary, real_type, Class::INEXACT, false, |_, _| Prim::Imag);
    /// Whether each element is neither infinite nor NaN.
    IS_FINITE = primitive!("is_finite", Retyping, boolean_type, ROUNDED, false, |_, _| Prim::IsFinite);
    /// Negates each element.
    NEGATE = unary!("negate", NUMERIC, Prim::Neg);
    /// The sign of each element: -1, 0 or 1, or a complex number of magnitude 1.
    SIGN = unary!("sign", SIGNED, Prim::Signum);
    /// Flips each bit.
    NOT = unary!("not", Class::BITS, Prim::Not);
    /// Counts the bits that are set in each element.
    POPCNT = unary!("popcnt", Class::INT, Prim::CountOnes);
    /// Counts the zeros above the highest set bit of each element.
    COUNT_LEADING_ZEROS = unary!("count_leading_zeros", Class::INT, Prim::LeadingZeros);
    /// Rounds each element up.
    CEIL = unary!("ceil", ROUNDED, Prim::Round(Rounding::Upward));
    /// Rounds each element down.
    FLOOR = unary!("floor", ROUNDED, Prim::Round(Rounding::Downward));
    /// Rounds each element to the nearest whole number, and halves away from zero.
    ROUND_NEAREST_AFZ = unary!("round_nearest_afz", ROUNDED, Prim::Round(Rounding::NearestAway));
    /// Rounds each element to the nearest whole number, and halves to the even one.
    ROUND_NEAREST_EVEN = unary!("round_nearest_even", ROUNDED, Prim::Round(Rounding::NearestEven));
    /// The cube root of each element.
    CBRT = approximate!("cbrt", Cbrt);
    /// The cosine of each element.
    COSINE = approximate!("cosine", Cos);
    /// e to the power of each element.
    EXPONENTIAL = approximate!("exponential", Exp);
    /// `exp(x) - 1`, accurate near zero.
    EXPONENTIAL_MINUS_ONE = approximate!("exponential_minus_one", Expm1);
    /// The natural logarithm of each element.
    LOG = approximate!("log", Log);
    /// `log(1 + x)`, accurate near zero.
    LOG_PLUS_ONE = approximate!("log_plus_one", Log1p);
    /// `1 / (1 + exp(-x))`.
    LOGISTIC = approximate!("logistic", Logistic);
    /// `1 / sqrt(x)`.
    RSQRT = approximate!("rsqrt", Rsqrt);
    /// The sine of each element.
    SINE = approximate!("sine", Sin);
    /// The square root of each element.
    SQRT = approximate!("sqrt", Sqrt);
    /// The tangent of each element.
    TAN = approximate!("tan", Tan);
    /// The hyperbolic tangent of each element.
    TANH = approximate!("tanh", Tanh);
    /// Adds element by element. For booleans it is *or*.
    ADD = primitive!("add", Binary, sum_type, Class::INDEX.complement(), true, |class, _| {
        if class == Class::BOOL { Prim::Or } else { Prim::Add }
    });
    /// Subtracts element by element.
    SUBTRACT = primitive!("subtract", Binary, same_type, NUMERIC, false, |_, _| Prim::Sub);
    /// Multiplies element by element. For booleans it is *and*.
    MULTIPLY = primitive!("multiply", Binary, same_type, ORDERED, true, |_, _| Prim::Mul);
    /// Divides element by element. An integer divided by zero has every bit set.
    DIVIDE = primitive!("divide", Binary, same_type, NUMERIC, false, |class, sign| {
        if Class::INT.contains(class) { Prim::DivTotal(sign) } else { Prim::Div }
    });
    /// The remainder of each division, with the sign of the dividend.
    REMAINDER = primitive!("remainder", Binary, same_type, NUMERIC, false, |class, sign| {
        if Class::INT.contains(class) { Prim::RemTotal(sign) } else { Prim::Rem }
    });
    /// Raises each element to a power.
    POWER = primitive!("power", Binary, same_type, NUMERIC, false, |class, sign| {
        if Class::INT.contains(class) { Prim::PowTotal(sign) } else { Prim::Pow }
    });
    /// The greater of each pair of elements, or NaN if either is.
    MAXIMUM = primitive!("maximum", Binary, same_type, ORDERED, true, |_, sign| Prim::Max(sign));
    /// The lesser of each pair of elements, or NaN if either is.
    MINIMUM = primitive!("minimum", Binary, same_type, ORDERED, true, |_, sign| Prim::Min(sign));
    /// The angle of each point, given as y and x.
    ATAN2 = primitive!("atan2", Binary, same_type, SMOOTH, false, |_, _| Prim::Atan2);
    /// Bitwise *and*.
    AND = primitive!("and", Binary, same_type, Class::BITS, true, |_, _| Prim::And);
    /// Bitwise *or*.
    OR = primitive!("or", Binary, same_type, Class::BITS, true, |_, _| Prim::Or);
    /// Bitwise exclusive *or*.
    XOR = primitive!("xor", Binary, same_type, Class::BITS, true, |_, _| Prim::Xor);
    /// Shifts each element left.
    SHIFT_LEFT = primitive!("shift_left", Binary, same_type, Class::INT, false, |_, _| Prim::ShlTotal);
    /// Shifts each element right, repeating its highest bit.
    SHIFT_RIGHT_ARITHMETIC =
        primitive!("shift_right_arithmetic", Binary, same_type, Class::INT, false, |_, _| Prim::ShrTotal(Sign::Signed));
    /// Shifts each element right, filling with zeros.
    SHIFT_RIGHT_LOGICAL =
        primitive!("shift_right_logical", Binary, same_type, Class::INT, false, |_, _| Prim::ShrTotal(Sign::Unsigned));
    /// Makes complex numbers of real and imaginary parts.
    MAKE_COMPLEX = primitive!("complex", Complex, complex_type, Class::FLOAT, false, |_, _| Prim::MakeComplex);
    /// Compares element by element.
    COMPARE = pointwise("stablehlo.compare", Compare::SCHEMA, compare);
    /// Converts each element to another type.
    CONVERT = pointwise("stablehlo.convert", Unary::SCHEMA, convert).with(&Eval(eval::convert));
    /// Rounds each element as if to a float format with fewer bits.
    REDUCE_PRECISION = pointwise("stablehlo.reduce_precision", ReducePrecision::SCHEMA, reduce_precision);
    /// Picks each element from one of two tensors.
    SELECT = computes("stablehlo.select", Select::SCHEMA, select).with(&Eval(eval::primitive));
    /// Limits each element to a range.
    CLAMP = computes("stablehlo.clamp", Clamp::SCHEMA, clamp).with(&Eval(eval::clamp));
    /// Quantizes floats, or quantizes again with other parameters.
    UNIFORM_QUANTIZE = pointwise("stablehlo.uniform_quantize", Unary::SCHEMA, quantize);
    /// The floats that quantized elements stand for.
    UNIFORM_DEQUANTIZE = pointwise("stablehlo.uniform_dequantize", Unary::SCHEMA, dequantize);
}

fn constant(op: Op, q: &Query) -> Result<Types> {
    Ok(Constant(op).literal(q).ty(q).into_iter().collect())
}

/// Whether data of type `data` is a constant of type `declared`. A quantized constant is written as its integers.
fn stores(cx: &Context, data: Type, declared: Type) -> bool {
    let storage = Quantized::of(cx, declared).and_then(|quantized| quantized.storage);
    data == storage.map_or(declared, |storage| declared.with_element(cx, storage.integer_type(cx)))
}

/// The one type of the operands, whose elements the op accepts.
pub(crate) fn operand_type(op: Op, q: &Query) -> Result<Type> {
    let (first, last) = (q.type_of(op.operand(q, 0)), q.type_of(op.operand(q, op.operands(q).len() - 1)));
    op.interface::<Pointwise>(q).map_or(Ok(()), |rule| rule.accepts.check(q, first))?;
    if first != last {
        same_elements("C1", q, first, last)?;
        same_shape("C1", q, first, last)?;
    }
    Ok(most_specific(q, first, last).unwrap_or(first))
}

fn same_type(op: Op, q: &Query) -> Result<Types> {
    gives("C1", op, q, operand_type(op, q)?)
}

fn sum_type(op: Op, q: &Query) -> Result<Types> {
    let [lhs, rhs] = Ranked::operands(op, q).map(|operand| operand.ty);
    let result = op.results(q).first().map_or(lhs, |result| result.ty(q));
    if ![lhs, rhs, result].iter().any(|&ty| Class::QUANTIZED.holds(q, ty)) {
        return same_type(op, q);
    }
    crate::quantized::add(q, [lhs, rhs, result])?;
    gives("C1", op, q, tensor_type(q, &common_shape("C1", q, &[lhs, rhs])?, result.element(q)))
}

fn real_type(op: Op, q: &Query) -> Result<Types> {
    let ty = operand_type(op, q)?;
    gives("C2", op, q, ty.with_element(q, real_part(q, ty.element(q))))
}

fn boolean_type(op: Op, q: &Query) -> Result<Types> {
    gives("C1", op, q, operand_type(op, q)?.with_element(q, Type::I1))
}

fn complex_type(op: Op, q: &Query) -> Result<Types> {
    let ty = operand_type(op, q)?;
    let part = ty.element(q);
    require!("I1", matches!(part, Type::F32 | Type::F64), "needs parts of f32 or f64, not {}", part.show(q));
    gives("C3", op, q, ty.with_element(q, q.ir.complex_type(part)))
}

fn compare(op: Op, q: &Query) -> Result<Types> {
    gives("C2", op, q, operand_type(op, q)?.with_element(q, Type::I1))
}

/// The operand's shape with the result's elements, for an op that takes and gives these classes.
fn converted(op: Op, q: &Query, from: Class, to: Class) -> Result<Types> {
    let ([operand], result) = (Ranked::operands(op, q), Ranked::result(op, q)?);
    from.check(q, operand.ty).and_then(|()| to.check(q, result.ty))?;
    gives("C1", op, q, operand.ty.with_element(q, result.element))
}

fn convert(op: Op, q: &Query) -> Result<Types> {
    converted(op, q, Class::PLAIN, Class::PLAIN)
}

fn expressed(cx: &Context, ty: Type) -> Type {
    Quantized::of(cx, ty).and_then(|quantized| quantized.expressed).unwrap_or(ty.element(cx))
}

fn quantize(op: Op, q: &Query) -> Result<Types> {
    let types = converted(op, q, Class::FLOAT | Class::QUANTIZED, Class::QUANTIZED)?;
    same_elements("C2", q, expressed(q, op.operand(q, 0).ty(q)), expressed(q, types[0])).map(|()| types)
}

fn dequantize(op: Op, q: &Query) -> Result<Types> {
    let ty = q.type_of(op.operand(q, 0));
    Class::QUANTIZED.check(q, ty)?;
    gives("C2", op, q, ty.with_element(q, expressed(q, ty)))
}

fn reduce_precision(op: Op, q: &Query) -> Result<Types> {
    at_least("C2", "exponent_bits", &[ReducePrecision(op).exponent_bits(q)], 1)?;
    at_least("C3", "mantissa_bits", &[ReducePrecision(op).mantissa_bits(q)], 0)?;
    same_type(op, q)
}

fn select(op: Op, q: &Query) -> Result<Types> {
    let [pred, on_true, on_false] = Ranked::operands(op, q);
    same_elements("C2", q, on_true.ty, on_false.ty)?;
    let shape = common_shape("C2", q, &[on_true.ty, on_false.ty])?;
    if pred.rank() > 0 {
        same_shape("C1", q, pred.ty, on_true.ty)?;
    }
    gives("C2", op, q, tensor_type(q, &shape, on_true.element))
}

fn clamp(op: Op, q: &Query) -> Result<Types> {
    let [min, operand, max] = Ranked::operands(op, q);
    for (id, limit) in [("C1", min), ("C2", max)] {
        same_elements("C3", q, limit.ty, operand.ty)?;
        if limit.rank() > 0 {
            same_shape(id, q, limit.ty, operand.ty)?;
        }
    }
    gives("C4", op, q, operand.ty)
}

fn verify_accuracy(op: Op, ir: &Ir) -> Result {
    let Some(accuracy) = op.properties(ir)[0].and_then(|attr| Accuracy::get(ir, attr)) else { return Ok(()) };
    let tolerances = [accuracy.atol.to_f64(), accuracy.rtol.to_f64(), accuracy.ulps as f64];
    ensure!(tolerances.iter().all(|&each| each >= 0.0), "cannot have negative tolerances, but has {tolerances:?}");
    let (mode, is_tolerant) = (accuracy.mode, tolerances != [0.0; 3]);
    let wanted = if is_tolerant { "no tolerance" } else { "a tolerance" };
    ensure!(is_tolerant == (mode == AccuracyMode::Tolerance), "needs {wanted} in the mode {}", mode.word());
    Ok(())
}
