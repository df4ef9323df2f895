//! The bodies that the names of ops imply.

use irpad_base::{arith, complex, math};
use irpad_ir::prelude::*;

use crate::nest::element_of;
use crate::schemas::{Conversion, Function};
use crate::{YIELD, build};

/// What a named op computes of its inputs and of the element that its output has so far.
#[derive(Clone, Copy)]
pub enum Body {
    /// The input, in the type of the output.
    Copy,
    Apply(Function),
    /// Adds the product of two inputs.
    MultiplyAdd,
    /// The same, after taking a zero point from each input.
    Quantized,
    /// Combines the first input into the output. The second only gives the window its shape.
    Pool(Function),
    /// A pseudo-random number between two bounds, from a seed and the two indices.
    Random,
}

/// A number in another type. It stays as it is if there is no conversion.
pub fn convert(rw: &mut Rewriter, value: Value, to: Type, how: Conversion) -> Value {
    let from = value.ty(rw);
    if from == to {
        return value;
    }
    if let Some(part) = to.as_complex(rw) {
        let parts = match from.as_complex(rw) {
            Some(own) => {
                let parts = [&complex::RE, &complex::IM].map(|def| rw.value(def.build().operand(value).result(own)));
                parts.map(|value| convert(rw, value, part, how))
            }
            None => [convert(rw, value, part, how), arith::int_constant(rw, part, 0)],
        };
        return rw.value(complex::CREATE.build().operands(&parts).result(to));
    }
    let signed = |signed, unsigned| if how == Conversion::Signed { signed } else { unsigned };
    let widens = from.width(rw) < to.width(rw);
    let def = match (from.kind(rw), to.kind(rw)) {
        (TypeKind::Float(_), TypeKind::Int { .. }) => signed(&arith::FPTOSI, &arith::FPTOUI),
        (TypeKind::Index, TypeKind::Int { .. }) => &arith::INDEX_CAST,
        (TypeKind::Int { .. }, TypeKind::Int { .. }) if widens => signed(&arith::EXTSI, &arith::EXTUI),
        (TypeKind::Int { .. }, TypeKind::Int { .. }) => &arith::TRUNCI,
        (TypeKind::Int { .. }, TypeKind::Float(_)) => signed(&arith::SITOFP, &arith::UITOFP),
        (TypeKind::Float(_), TypeKind::Float(_)) if widens => &arith::EXTF,
        (TypeKind::Float(_), TypeKind::Float(_)) if from != to && from.width(rw) == to.width(rw) => {
            let exact = convert(rw, value, Type::F32, how);
            return convert(rw, exact, to, how);
        }
        (TypeKind::Float(_), TypeKind::Float(_)) => &arith::TRUNCF,
        _ => return value,
    };
    rw.value(def.build().operand(value).result(to))
}

impl Function {
    /// The op that computes it on numbers of this type.
    fn op(self, cx: &Context, ty: Type) -> Option<&'static OpDef> {
        use Function::*;
        Some(match (self, ty.kind(cx)) {
            (Select, _) => &arith::SELECT,
            (Add, TypeKind::Complex(_)) => &complex::ADD,
            (Sub, TypeKind::Complex(_)) => &complex::SUB,
            (Mul, TypeKind::Complex(_)) => &complex::MUL,
            (Div, TypeKind::Complex(_)) => &complex::DIV,
            (Add, _) if ty == Type::I1 => &arith::ORI,
            (Mul, _) if ty == Type::I1 => &arith::ANDI,
            (Sub | Div | DivUnsigned, _) if ty == Type::I1 => return None,
            (Add, TypeKind::Int { .. }) => &arith::ADDI,
            (Sub, TypeKind::Int { .. }) => &arith::SUBI,
            (Mul, TypeKind::Int { .. }) => &arith::MULI,
            (Div, TypeKind::Int { .. }) => &arith::DIVSI,
            (DivUnsigned, TypeKind::Int { .. }) => &arith::DIVUI,
            (Max, TypeKind::Int { .. }) => &arith::MAXSI,
            (Min, TypeKind::Int { .. }) => &arith::MINSI,
            (MaxUnsigned, TypeKind::Int { .. }) => &arith::MAXUI,
            (MinUnsigned, TypeKind::Int { .. }) => &arith::MINUI,
            (DivUnsigned | MaxUnsigned | MinUnsigned, _) => return None,
            _ if !ty.is_float(cx) => return None,
            (Exp, _) => &math::EXP,
            (Log, _) => &math::LOG,
            (Abs, _) => &math::ABSF,
            (Ceil, _) => &math::CEIL,
            (Floor, _) => &math::FLOOR,
            (Neg, _) => &arith::NEGF,
            (Round, _) => &math::ROUND,
            (Sqrt, _) => &math::SQRT,
            (Rsqrt, _) => &math::RSQRT,
            (Tanh, _) => &math::TANH,
            (Erf, _) => &math::ERF,
            (Pow, _) => &math::POWF,
            (Add, _) => &arith::ADDF,
            (Sub, _) => &arith::SUBF,
            (Mul | Square, _) => &arith::MULF,
            (Div | Reciprocal, _) => &arith::DIVF,
            (Max, _) => &arith::MAXIMUMF,
            (Min, _) => &arith::MINIMUMF,
        })
    }

    fn apply(self, rw: &mut Rewriter, operands: &[Value]) -> Result<Value> {
        let (last, types) = (operands[operands.len() - 1], rw.types_of(operands));
        let ty = last.ty(rw);
        let def = self.op(rw, ty).filter(|_| types.iter().rev().take(2).all(|&other| other == ty));
        let def = def.ok_or_else(|| error!("cannot compute '{}' of {}", self.word(), show_types(rw, &types)))?;
        let new = match self {
            Function::Square => def.build().operands(&[last, last]),
            Function::Reciprocal => def.build().operands(&[arith::int_constant(rw, ty, 1), last]),
            _ => def.build().operands(operands),
        };
        Ok(rw.value(new.result(ty)))
    }
}

impl Body {
    /// The number of inputs.
    pub fn arity(self) -> usize {
        match self {
            Body::Copy => 1,
            Body::Apply(function) => function.arity(),
            Body::MultiplyAdd | Body::Pool(_) => 2,
            Body::Random => 3,
            Body::Quantized => 4,
        }
    }

    /// The region of an op whose operands have these types.
    pub fn build(self, rw: &mut Rewriter, types: &[Type], how: Conversion) -> Result<Region> {
        let expected = count(self.arity(), "input");
        ensure!(
            types.len() == self.arity() + 1,
            "needs {expected} and 1 output, but has {}",
            count(types.len(), "operand")
        );
        let (elements, mut outcome) = (types.iter().map(|&ty| element_of(rw, ty)).collect::<Types>(), Ok(()));
        let region = rw.build_region(&elements, |rw, arguments| {
            outcome = self.compute(rw, arguments, how).map(|value| _ = rw.create(YIELD.build().operands(&[value])));
        });
        outcome.map(|()| region)
    }

    fn compute(self, rw: &mut Rewriter, arguments: &[Value], how: Conversion) -> Result<Value> {
        let (inputs, total) = (&arguments[..self.arity()], arguments[self.arity()]);
        let ty = total.ty(rw);
        let factors = match self {
            Body::Copy => return Ok(convert(rw, inputs[0], ty, how)),
            Body::Apply(function) => return function.apply(rw, inputs),
            Body::Random => return random(rw, inputs, ty),
            Body::Pool(function) => {
                let is_unsigned = matches!(function, Function::MaxUnsigned | Function::MinUnsigned);
                let element = convert(rw, inputs[0], ty, if is_unsigned { Conversion::Unsigned } else { how });
                return function.apply(rw, &[total, element]);
            }
            Body::MultiplyAdd => [0, 1].map(|at| convert(rw, inputs[at], ty, how)),
            Body::Quantized => {
                let mut centred = |at: usize| {
                    let pair = [at, at + 2].map(|at| convert(rw, inputs[at], ty, how));
                    Function::Sub.apply(rw, &pair)
                };
                [centred(0)?, centred(1)?]
            }
        };
        let product = Function::Mul.apply(rw, &factors)?;
        Function::Add.apply(rw, &[total, product])
    }
}

/// Two steps of a linear congruential generator, one for each index, scaled to lie between the bounds.
fn random(rw: &mut Rewriter, inputs: &[Value], ty: Type) -> Result<Value> {
    let (low, high, seed) = (inputs[0], inputs[1], inputs[2]);
    let number = |rw: &mut Rewriter, value: i64, to| {
        let constant = arith::int_constant(rw, Type::I64, value);
        convert(rw, constant, to, Conversion::Signed)
    };
    let offset = number(rw, i32::MAX.into(), Type::F64);
    let [column, row] = [1, 0].map(|dim| {
        let index = build::index(rw, dim);
        convert(rw, index, Type::I32, Conversion::Signed)
    });
    let mut state = seed;
    for index in [row, column] {
        state = Function::Add.apply(rw, &[index, state])?;
        for (function, constant) in [(Function::Mul, 1_103_515_245), (Function::Add, 12_345)] {
            let constant = number(rw, constant, Type::I32);
            state = function.apply(rw, &[state, constant])?;
        }
    }
    let state = convert(rw, state, Type::F64, Conversion::Signed);
    let (positive, range) = (Function::Add.apply(rw, &[offset, state])?, Function::Sub.apply(rw, &[high, low])?);
    let unit = arith::constant(rw, rw.attr_from_bits(Type::F64, Int::from_u64(64, 2.328_306_4e-10_f64.to_bits())));
    let step = Function::Mul.apply(rw, &[range, unit])?;
    let scaled = Function::Mul.apply(rw, &[positive, step])?;
    let value = Function::Add.apply(rw, &[scaled, low])?;
    Ok(convert(rw, value, ty, Conversion::Signed))
}
