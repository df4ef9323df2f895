//! Folds and canonicalizations of integer and logical ops.

use std::cmp::Ordering;

use irpad_base::{Computes, fold_elements, known_int};
use irpad_eval::{Prim, Scalar, Sign, fold};
use irpad_ir::prelude::*;

use crate::arithmetic::U_MOD;
use crate::casts::U_CONVERT;
use crate::composite::{COMPOSITE_CONSTRUCT, COMPOSITE_INSERT};
use crate::constant::{UNDEF, constant};

fn constants(op: Op, known: Known, ir: &Ir) -> Option<Fold> {
    fold_elements(op, known, ir, Computes::of(op, ir)?)
}

fn operand(op: Op, ir: &Ir, position: usize) -> Option<Fold> {
    Some(op.operand(ir, position).into())
}

fn number(op: Op, ir: &Ir, value: i64) -> Option<Fold> {
    ir.number_attr(op.ty(ir), value).map(Fold::from)
}

fn has_equal_operands(op: Op, ir: &Ir) -> bool {
    op.operand(ir, 0) == op.operand(ir, 1)
}

/// Whether the right operand is a scalar or a splat that passes a test.
fn right_is(ir: &Ir, known: Known, test: fn(&Int) -> bool) -> bool {
    known_int(ir, known[1]).is_some_and(test)
}

/// For an op that leaves its left operand as it is if the right one is zero.
pub fn neutral_zero(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    if right_is(rw, known, Int::is_zero) { operand(op, rw, 0) } else { constants(op, known, rw) }
}

pub fn difference(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    if has_equal_operands(op, rw) { number(op, rw, 0) } else { constants(op, known, rw) }
}

pub fn product(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    if right_is(rw, known, Int::is_zero) { operand(op, rw, 1) } else { quotient(op, known, rw) }
}

pub fn quotient(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    if right_is(rw, known, Int::is_one) { operand(op, rw, 0) } else { constants(op, known, rw) }
}

pub fn remainder(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    if right_is(rw, known, Int::is_one) {
        return number(op, rw, 0);
    }
    // A remainder is undefined wherever its quotient is.
    let sign = if op.is(rw, &U_MOD) { Sign::Unsigned } else { Sign::Signed };
    fold_elements(op, known, rw, Prim::DivInt(sign)).and_then(|_| constants(op, known, rw))
}

pub fn involution(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    match op.operand(rw, 0).defined_by(rw, op.def(rw)) {
        Some(inner) => operand(inner, rw, 0),
        None => constants(op, known, rw),
    }
}

pub fn and(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let extended = op.operand(rw, 0).defined_by(rw, &U_CONVERT);
    let used_bits = extended.and_then(|cast| cast.operand(rw, 0).ty(rw).element(rw).width(rw)).unwrap_or(u32::MAX);
    match known_int(rw, known[1]) {
        _ if has_equal_operands(op, rw) => operand(op, rw, 0),
        Some(mask) if mask.is_zero() => operand(op, rw, 1),
        Some(mask) if mask.not().trailing_zeros() >= used_bits.min(mask.width()) => operand(op, rw, 0),
        _ => constants(op, known, rw),
    }
}

pub fn or(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    if has_equal_operands(op, rw) || right_is(rw, known, Int::is_all_ones) {
        return operand(op, rw, 1);
    }
    neutral_zero(op, known, rw)
}

pub fn xor(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    if right_is(rw, known, Int::is_zero) { operand(op, rw, 0) } else { difference(op, known, rw) }
}

/// `LogicalAnd` and `LogicalOr`.
pub fn logical(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let decides = known_int(rw, known[1])?.is_zero() == (Computes::of(op, rw)? == Prim::And);
    operand(op, rw, decides.into())
}

pub fn comparison(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    match Computes::of(op, rw)? {
        Prim::Compare(relation, _) if has_equal_operands(op, rw) => {
            number(op, rw, relation.holds(Some(Ordering::Equal)).into())
        }
        _ => constants(op, known, rw),
    }
}

pub fn select(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    match known_int(rw, known[0]) {
        _ if op.operand(rw, 1) == op.operand(rw, 2) => operand(op, rw, 1),
        Some(condition) => operand(op, rw, 1 + usize::from(condition.is_zero())),
        None => fold::prim(rw, Prim::Select, known, op.ty(rw)).map(Fold::from),
    }
}

/// `(x % a) % b` is `x % b` if `b` divides `a`.
pub fn skip_inner_modulus(op: Op, rw: &mut Rewriter) -> Option<()> {
    let inner = op.operand(rw, 0).defined_by(rw, &U_MOD).filter(|&inner| inner != op)?;
    let divisors = [inner, op].map(|op| op.operand(rw, 1).constant(rw));
    let rest = fold::prim(rw, Prim::RemInt(Sign::Unsigned), &divisors, op.ty(rw));
    known_int(rw, rest).filter(|rest| rest.is_zero())?;
    rw.replace_with(op, U_MOD.build().operands(&[inner.operand(rw, 0), op.operand(rw, 1)]));
    Some(())
}

/// Builds the struct of an extended sum or product whose halves are known.
pub fn split_extended(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (prim, [lhs, rhs]) = (Computes::of(op, rw)?, [op.operand(rw, 0), op.operand(rw, 1)]);
    let (known, ty) = ([lhs.constant(rw), rhs.constant(rw)], lhs.ty(rw));
    let halves = match prim {
        Prim::Add if right_is(rw, &known, Int::is_zero) => [lhs, rhs],
        _ if right_is(rw, &known, Int::is_zero) => [constant(rw, rw.number_attr(ty, 0)?, ty); 2],
        Prim::MulHigh(Sign::Unsigned) if known[0].is_none() && right_is(rw, &known, Int::is_one) => {
            [lhs, constant(rw, rw.number_attr(ty, 0)?, ty)]
        }
        _ => return insert_constant_halves(op, rw, prim, &known),
    };
    rw.replace_with(op, COMPOSITE_CONSTRUCT.build().operands(&halves));
    Some(())
}

fn insert_constant_halves(op: Op, rw: &mut Rewriter, prim: Prim, known: Known) -> Option<()> {
    let ty = op.operand(rw, 0).ty(rw);
    let carry = |terms: &[Scalar]| {
        let (sum, wrapped) = terms[0].as_int()?.overflowing_add(terms[1].as_int()?, false);
        Some(Int::from_u64(sum.width(), wrapped.into()).into())
    };
    let halves = match prim {
        Prim::Add => [fold::prim(rw, prim, known, ty)?, fold::map(rw, known, ty, carry)?],
        _ => [fold::prim(rw, Prim::Mul, known, ty)?, fold::prim(rw, prim, known, ty)?],
    };
    let halves = halves.map(|half| constant(rw, half, ty));
    let mut result = rw.value(UNDEF.build().result(op.ty(rw)));
    for (index, half) in (0..).zip(halves) {
        let indices = rw.array_attr([rw.int_attr(Type::I32, index)]);
        result = rw.value(COMPOSITE_INSERT.build().operands(&[half, result]).prop("indices", indices));
    }
    rw.replace_op(op, &[result]);
    Some(())
}
