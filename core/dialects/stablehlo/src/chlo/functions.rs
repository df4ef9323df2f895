//! Constants, and the functions of single elements.

use irpad_eval::{Eval, Scalar, attr_to_scalar, scalar_to_attr};
use irpad_ir::prelude::*;

use super::elementary::{self, widen, widened};
use super::formula::Term;
use super::special;
use crate::eval::chlo as eval;
use crate::ops::ShapeFunction;
use crate::rules::*;
use crate::types::{ANY_VALUES, Class, compatible};

schema! {
    Constant {
        results { output: ANY_VALUES }
        properties { literal as "value": ElementsAttr }
        syntax "attr-dict $literal"
    }
    ConstantLike {
        operands { like: TENSOR }
        results { result: TENSOR }
        properties { literal as "value": TypedAttr }
    }
    Unary {
        operands { input: TENSOR }
        results { result: TENSOR }
        syntax "$input attr-dict `:` type($input) `->` type($result)"
    }
    Binary {
        operands { lhs: TENSOR, rhs: TENSOR }
        results { result: TENSOR }
        syntax "$lhs `,` $rhs attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)"
    }
}

/// What a function is in StableHLO's ops. Legalization and evaluation both follow it.
pub struct Decomposition {
    pub accepts: Class,
    /// A function of one operand gets it twice.
    pub formula: for<'f> fn(Term<'f>, Term<'f>) -> Term<'f>,
}

const fn function(
    name: &'static str,
    schema: &'static Schema,
    shape: ShapeFunction,
    rule: &'static Decomposition,
) -> OpDef {
    OpDef::new(name, schema).pure().infer_with(shape, compatible).with(rule).with(&Eval(eval::function))
}

macro_rules! function {
    ($name:literal, $schema:ident, $shape:ident, $accepts:ident, $formula:expr) => {
        function(
            concat!("chlo.", $name),
            $schema::SCHEMA,
            $shape,
            &Decomposition { accepts: Class::$accepts, formula: $formula },
        )
    };
}

ops! {
    /// A tensor whose elements are written out.
    CONSTANT = OpDef::new("chlo.constant", Constant::SCHEMA)
        .pure()
        .constant(|op, ir| Some(Constant(op).literal(ir)))
        .infer(|op, q| Ok(Constant(op).literal(q).ty(q).into_iter().collect()));
    /// One number in the shape of the operand.
    CONSTANT_LIKE = OpDef::new("chlo.constant_like", ConstantLike::SCHEMA)
        .pure()
        .infer_with(constant_like, compatible)
        .fold(|op, _, rw| {
            op.ty(rw).static_shape(rw)?;
            scalar_to_attr(rw, op.ty(rw), &ConstantLike(op).number(rw)?).map(Fold::from)
        })
        .with(&Eval(eval::constant_like));
    /// The arccosine of each element.
    ACOS = function!("acos", Unary, same_type, INEXACT, |x, _| elementary::acos(x));
    /// The inverse hyperbolic cosine of each element.
    ACOSH = function!("acosh", Unary, same_type, INEXACT, |x, _| elementary::acosh(x));
    /// The arcsine of each element.
    ASIN = function!("asin", Unary, same_type, INEXACT, |x, _| elementary::asin(x));
    /// The inverse hyperbolic sine of each element.
    ASINH = function!("asinh", Unary, same_type, INEXACT, |x, _| elementary::asinh(x));
    /// The arctangent of each element.
    ATAN = function!("atan", Unary, same_type, INEXACT, |x, _| elementary::atan(x));
    /// The inverse hyperbolic tangent of each element.
    ATANH = function!("atanh", Unary, same_type, INEXACT, |x, _| elementary::atanh(x));
    /// The two numbers that the complex arcsine and arccosine are made from.
    ASIN_ACOS_KERNEL = function!("_asin_acos_kernel", Unary, same_type, COMPLEX, |x, _| elementary::arc_kernel(x));
    /// The hyperbolic cosine of each element.
    COSH = function!("cosh", Unary, same_type, INEXACT, |x, _| widened(x, elementary::cosh));
    /// The hyperbolic sine of each element.
    SINH = function!("sinh", Unary, same_type, INEXACT, |x, _| widened(x, elementary::sinh));
    /// The tangent of each element.
    TAN = function!("tan", Unary, same_type, INEXACT, |x, _| x.tan());
    /// The square of each element.
    SQUARE = function!("square", Unary, same_type, NUMBER, |x, _| elementary::square(x));
    /// The complex conjugate of each element.
    CONJ = function!("conj", Unary, same_type, INEXACT, |x, _| elementary::conj(x));
    /// The modified Bessel function of order 1, scaled by `exp(-|x|)`.
    BESSEL_I1E = function!("bessel_i1e", Unary, same_type, FLOAT, |x, _| widened(x, special::bessel_i1e));
    /// The logarithm of the magnitude of the gamma function.
    LGAMMA = function!("lgamma", Unary, same_type, FLOAT, |x, _| widened(x, special::lgamma));
    /// The derivative of `lgamma`.
    DIGAMMA = function!("digamma", Unary, same_type, FLOAT, |x, _| widened(x, special::digamma));
    /// The error function.
    ERF = function!("erf", Unary, same_type, FLOAT, |x, _| widened(x, special::erf));
    /// `1 - erf(x)`, accurate where that is small.
    ERFC = function!("erfc", Unary, same_type, FLOAT, |x, _| widened(x, special::erfc));
    /// The inverse of the error function.
    ERF_INV = function!("erf_inv", Unary, same_type, FLOAT, |x, _| widened(x, special::erf_inv));
    /// Whether each element is infinite.
    IS_INF = function!("is_inf", Unary, booleans, FLOAT, |x, _| x.abs().eq(f64::INFINITY));
    /// Whether each element is positive infinity.
    IS_POS_INF = function!("is_pos_inf", Unary, booleans, FLOAT, |x, _| x.eq(f64::INFINITY));
    /// Whether each element is negative infinity.
    IS_NEG_INF = function!("is_neg_inf", Unary, booleans, FLOAT, |x, _| x.eq(f64::NEG_INFINITY));
    /// The float next to the first operand, toward the second.
    NEXT_AFTER = function!("next_after", Binary, same_type, FLOAT, elementary::next_after);
    /// The upper half of each double-width product.
    MULHI = function!("mulhi", Binary, same_type, INT, elementary::mulhi);
    /// The derivative of `digamma` whose order is the first operand.
    POLYGAMMA =
        function!("polygamma", Binary, same_type, FLOAT, |n, x| special::polygamma(widen(n), widen(x)).convert(x.element));
    /// Hurwitz's zeta function.
    ZETA = function!("zeta", Binary, same_type, FLOAT, |x, q| special::zeta(widen(x), widen(q)).convert(x.element));
}

impl ConstantLike {
    pub fn number(self, ir: &Ir) -> Option<Scalar> {
        let literal = self.literal(ir);
        let AttrKind::Dialect(complex) = literal.kind(ir) else { return attr_to_scalar(ir, literal) };
        attr_to_scalar(ir, ir.array_attr(complex.params.iter().copied().take(2)))
    }
}

fn constant_like(op: Op, q: &Query) -> Result<Types> {
    let (like, element) = (q.type_of(op.operand(q, 0)), ConstantLike(op).literal(q).ty(q));
    gives("", op, q, like.with_element(q, element.unwrap_or(like).element(q)))
}

/// The one type of the operands. Quantized ones pass, though no formula takes them.
fn operand_type(op: Op, q: &Query) -> Result<Type> {
    let types = types_of(q, op.operands(q));
    let (first, last) = (types[0], types[types.len() - 1]);
    op.interface::<Decomposition>(q).map_or(Ok(()), |rule| rule.accepts.or_quantized().check(q, first))?;
    same_elements("", q, first, last).and_then(|()| same_shape("", q, first, last))?;
    Ok(crate::shape::most_specific(q, first, last).unwrap_or(first))
}

fn same_type(op: Op, q: &Query) -> Result<Types> {
    gives("", op, q, operand_type(op, q)?)
}

fn booleans(op: Op, q: &Query) -> Result<Types> {
    gives("", op, q, operand_type(op, q)?.with_element(q, Type::I1))
}
