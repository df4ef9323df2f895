//! Formulas over StableHLO's elementwise ops, written with Rust's operators and recorded as a list of steps.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use irpad_eval::{Scalar, elem_of};
use irpad_ir::prelude::*;

use super::Decomposition;
use crate::attrs::Direction;
use crate::ops;
use crate::types::real_part;

pub enum Step {
    /// The operand at this position. It is the last one, if the op has fewer.
    Input(usize),
    /// The same number for every element.
    Constant(Scalar),
    Compare(Direction),
    /// An op without attributes.
    Op(&'static OpDef),
}

pub struct Node {
    pub step: Step,
    /// The positions of earlier nodes.
    pub args: SmallVec<[usize; 3]>,
    pub element: Type,
}

pub struct Formula<'c> {
    cx: &'c Context,
    nodes: RefCell<Vec<Node>>,
}

impl Formula<'_> {
    /// The steps of a function on operands of one element type, in order, and the position of its result.
    pub fn trace(cx: &Context, function: &Decomposition, element: Type) -> Result<(Vec<Node>, usize)> {
        function.accepts.check(cx, element).map_err(|error| error!("it {}", error.message))?;
        let formula = Formula { cx, nodes: RefCell::default() };
        let [x, y] = [0, 1].map(|position| formula.push(Step::Input(position), &[], element));
        let result = (function.formula)(x, y).at;
        Ok((formula.nodes.into_inner(), result))
    }

    fn push(&self, step: Step, args: &[Term], element: Type) -> Term<'_> {
        let mut nodes = self.nodes.borrow_mut();
        nodes.push(Node { step, args: args.iter().map(|arg| arg.at).collect(), element });
        Term { formula: self, at: nodes.len() - 1, element }
    }
}

/// A value in a formula. An `f64` next to one stands for a constant of its type.
#[derive(Clone, Copy)]
pub struct Term<'f> {
    formula: &'f Formula<'f>,
    at: usize,
    pub element: Type,
}

pub trait Operand<'f> {
    fn beside(self, other: Term<'f>) -> Term<'f>;
}

impl<'f> Operand<'f> for Term<'f> {
    fn beside(self, _: Term<'f>) -> Term<'f> {
        self
    }
}

impl<'f> Operand<'f> for f64 {
    fn beside(self, other: Term<'f>) -> Term<'f> {
        other.like(self)
    }
}

macro_rules! methods {
    (unary: $($unary:ident $of_one:ident),+; binary: $($binary:ident $of_two:ident),+; compare: $($name:ident $direction:ident),+) => {
        $(pub fn $unary(self) -> Self {
            self.apply(&ops::$of_one, &[self])
        })+
        $(pub fn $binary(self, other: impl Operand<'f>) -> Self {
            self.apply(&ops::$of_two, &[self, other.beside(self)])
        })+
        $(pub fn $name(self, other: impl Operand<'f>) -> Self {
            self.formula.push(Step::Compare(Direction::$direction), &[self, other.beside(self)], Type::I1)
        })+
    };
}

impl<'f> Term<'f> {
    methods! {
        unary: abs ABS, real REAL, imag IMAG, finite IS_FINITE, sign SIGN, floor FLOOR, sqrt SQRT, exp EXPONENTIAL,
            expm1 EXPONENTIAL_MINUS_ONE, log LOG, log1p LOG_PLUS_ONE, sin SINE, cos COSINE, tan TAN;
        binary: max MAXIMUM, min MINIMUM, pow POWER, atan2 ATAN2, modulo REMAINDER, complex MAKE_COMPLEX,
            shift_signed SHIFT_RIGHT_ARITHMETIC, shift_unsigned SHIFT_RIGHT_LOGICAL;
        compare: eq Eq, ne Ne, lt Lt, le Le, gt Gt, ge Ge
    }

    pub fn cx(self) -> &'f Context {
        self.formula.cx
    }

    fn apply(self, def: &'static OpDef, args: &[Term<'f>]) -> Self {
        let element = match def {
            _ if [&ops::ABS, &ops::REAL, &ops::IMAG].contains(&def) => real_part(self.cx(), self.element),
            _ if def == &ops::IS_FINITE => Type::I1,
            _ if def == &ops::MAKE_COMPLEX => self.cx().complex_type(self.element),
            _ => self.element,
        };
        self.formula.push(Step::Op(def), args, element)
    }

    fn constant(self, make: &dyn Fn(irpad_eval::Elem) -> Scalar) -> Self {
        let elem = elem_of(self.cx(), self.element).unwrap_or(irpad_eval::Elem::F64);
        self.formula.push(Step::Constant(make(elem)), &[], self.element)
    }

    /// A constant of this term's type.
    pub fn like(self, value: f64) -> Self {
        self.constant(&|elem| Scalar::from_f64(elem, value))
    }

    /// A constant of this term's type, with the low bits of `value`.
    pub fn bits(self, value: i64) -> Self {
        self.constant(&|elem| Scalar::from_i64(elem, value))
    }

    pub fn select(self, on_true: Self, on_false: Self) -> Self {
        on_true.apply(&ops::SELECT, &[self, on_true, on_false])
    }

    pub fn clamp(self, min: f64, max: f64) -> Self {
        self.apply(&ops::CLAMP, &[self.like(min), self, self.like(max)])
    }

    pub fn convert(self, element: Type) -> Self {
        if element == self.element { self } else { self.formula.push(Step::Op(&ops::CONVERT), &[self], element) }
    }

    pub fn bitcast(self, element: Type) -> Self {
        self.formula.push(Step::Op(&ops::BITCAST_CONVERT), &[self], element)
    }

    pub fn is_complex(self) -> bool {
        self.element.is_complex(self.cx())
    }

    /// The format of a float, or of the parts of a complex number.
    pub fn format(self) -> FloatFormat {
        real_part(self.cx(), self.element).as_float(self.cx()).unwrap_or(FloatFormat::F64)
    }

    /// The greatest finite number of this type.
    pub fn largest(self) -> Self {
        let (format, two) = (self.format(), 2f64);
        self.like((two - two.powi(1 - format.precision() as i32)) * two.powi(format.max_exponent()))
    }

    /// The polynomial with these coefficients, the highest power's first.
    pub fn polynomial(self, coefficients: &[f64]) -> Self {
        coefficients[1..].iter().fold(self.like(coefficients[0]), |sum, &next| sum * self + next)
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $def:ident),+) => {$(
        impl<'f, T: Operand<'f>> $operator<T> for Term<'f> {
            type Output = Term<'f>;

            fn $method(self, other: T) -> Term<'f> {
                self.apply(&ops::$def, &[self, other.beside(self)])
            }
        }

        impl<'f> $operator<Term<'f>> for f64 {
            type Output = Term<'f>;

            fn $method(self, other: Term<'f>) -> Term<'f> {
                other.like(self).$method(other)
            }
        }
    )+};
}

operators!(Add add ADD, Sub sub SUBTRACT, Mul mul MULTIPLY, Div div DIVIDE, BitAnd bitand AND, BitOr bitor OR);

impl Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(&ops::NEGATE, &[self])
    }
}

impl Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.apply(&ops::NOT, &[self])
    }
}
