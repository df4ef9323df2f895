//! Folds of arithmetic: identities first, then constants.

use irpad_eval::{Prim, Relation, Sign, fold};
use irpad_ir::prelude::*;

use super::*;
use crate::computes::{fold_constants, operands_of, other_than, pair};
use crate::{Computes, known_float, known_int};

fn rhs_is(known: Known, cx: &Context, test: fn(&Int) -> bool) -> bool {
    known_int(cx, known[1]).is_some_and(test)
}

/// The left operand, if the right one is a constant that passes `test`.
fn lhs_if(op: Op, known: Known, ir: &Ir, test: fn(&Int) -> bool) -> Option<Fold> {
    rhs_is(known, ir, test).then(|| op.operand(ir, 0).into())
}

/// The right operand, if it is a constant that passes `test`.
fn rhs_if(op: Op, known: Known, ir: &Ir, test: fn(&Int) -> bool) -> Option<Fold> {
    rhs_is(known, ir, test).then(|| op.operand(ir, 1).into())
}

fn zero(op: Op, ir: &Ir) -> Option<Fold> {
    ir.number_attr(op.ty(ir), 0).map(Fold::from)
}

fn either_if_same(op: Op, ir: &Ir) -> Option<Fold> {
    let [lhs, rhs] = pair(op, ir);
    (lhs == rhs).then(|| lhs.into())
}

/// What `find` makes of the operands, in their order or else swapped.
fn either_way<T>(op: Op, ir: &Ir, find: impl Fn(Value, Value) -> Option<T>) -> Option<T> {
    let [lhs, rhs] = pair(op, ir);
    find(lhs, rhs).or_else(|| find(rhs, lhs))
}

pub fn addi(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let undone = |a, b| operands_of(rw, a, &SUBI).filter(|&[_, taken]| taken == b).map(|[from, _]| from.into());
    lhs_if(op, known, rw, Int::is_zero).or_else(|| either_way(op, rw, undone)).or_else(|| fold_constants(op, known, rw))
}

pub fn subi(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let [lhs, rhs] = pair(op, rw);
    (lhs == rhs)
        .then(|| zero(op, rw))
        .flatten()
        .or_else(|| lhs_if(op, known, rw, Int::is_zero))
        .or_else(|| other_than(operands_of(rw, lhs, &ADDI)?, rhs).map(Fold::from))
        .or_else(|| fold_constants(op, known, rw))
}

pub fn muli(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    rhs_if(op, known, rw, Int::is_zero)
        .or_else(|| lhs_if(op, known, rw, Int::is_one))
        .or_else(|| fold_constants(op, known, rw))
}

pub fn division(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let [lhs, rhs] = pair(op, rw);
    // Upstream leaves these alone, as its formula would negate them.
    if op.is(rw, &CEILDIVSI)
        && known_int(rw, known[0]).is_some_and(Int::is_signed_min)
        && !rhs_is(known, rw, Int::is_one)
    {
        return None;
    }
    let other_factor = || {
        let Prim::DivInt(sign) = Computes::of(op, rw)? else { return None };
        let needed = if sign.is_signed() { Overflow::SIGNED } else { Overflow::UNSIGNED };
        let product = lhs.defined_by(rw, &MULI).filter(|&product| Wrapping(product).overflow(rw).contains(needed))?;
        other_than(pair(product, rw), rhs)
    };
    let identity = if rhs_is(known, rw, Int::is_one) { Some(lhs) } else { other_factor() };
    identity.map(Fold::from).or_else(|| fold_constants(op, known, rw))
}

pub fn remainder(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    if rhs_is(known, rw, Int::is_one) { zero(op, rw) } else { fold_constants(op, known, rw) }
}

/// A division can run ahead of its guard only if the divisor is a constant for which it is always defined.
pub fn has_safe_divisor(op: Op, ir: &Ir) -> bool {
    let overflows =
        matches!(Computes::of(op, ir), Some(Prim::DivInt(Sign::Signed) | Prim::CeilDiv(Sign::Signed) | Prim::FloorDiv));
    known_int(ir, op.operand(ir, 1).constant(ir)).is_some_and(|by| !(by.is_zero() || overflows && by.is_all_ones()))
}

/// The constant of all ones, if `negation` is `value` exclusive-or that.
fn negating_ones(ir: &Ir, value: Value, negation: Value) -> Option<Value> {
    let [inner, ones] = operands_of(ir, negation, &XORI)?;
    (inner == value && known_int(ir, ones.constant(ir))?.is_all_ones()).then_some(ones)
}

pub fn andi(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let repeated = |a, b| other_than(operands_of(rw, a, &ANDI)?, b).map(|_| a.into());
    rhs_if(op, known, rw, Int::is_zero)
        .or_else(|| lhs_if(op, known, rw, Int::is_all_ones))
        .or_else(|| either_way(op, rw, |a, b| negating_ones(rw, a, b)).and_then(|_| zero(op, rw)))
        .or_else(|| either_way(op, rw, repeated))
        .or_else(|| fold_constants(op, known, rw))
}

pub fn ori(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    lhs_if(op, known, rw, Int::is_zero)
        .or_else(|| known[1].filter(|_| rhs_is(known, rw, Int::is_all_ones)).map(Fold::from))
        .or_else(|| either_way(op, rw, |a, b| negating_ones(rw, a, b)).map(Fold::from))
        .or_else(|| fold_constants(op, known, rw))
}

pub fn xori(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    lhs_if(op, known, rw, Int::is_zero)
        .or_else(|| either_if_same(op, rw).and_then(|_| zero(op, rw)))
        .or_else(|| either_way(op, rw, |a, b| other_than(operands_of(rw, a, &XORI)?, b)).map(Fold::from))
        .or_else(|| fold_constants(op, known, rw))
}

pub fn shift(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    lhs_if(op, known, rw, Int::is_zero).or_else(|| fold_constants(op, known, rw))
}

pub fn int_extremum(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let prim @ (Prim::Max(sign) | Prim::Min(sign)) = Computes::of(op, rw)? else { return None };
    let (lowest, highest): (fn(&Int) -> bool, fn(&Int) -> bool) =
        if sign.is_signed() { (Int::is_signed_min, Int::is_signed_max) } else { (Int::is_zero, Int::is_all_ones) };
    let (wins, loses) = if prim == Prim::Max(sign) { (highest, lowest) } else { (lowest, highest) };
    either_if_same(op, rw)
        .or_else(|| rhs_if(op, known, rw, wins))
        .or_else(|| lhs_if(op, known, rw, loses))
        .or_else(|| fold_constants(op, known, rw))
}

fn two(first: impl Into<Mixed>, second: impl Into<Mixed>) -> Option<Fold> {
    Some(Fold::To(smallvec![first.into(), second.into()]))
}

pub fn addui_extended(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let flag = AddWithCarry(op).overflow(rw).ty(rw);
    if rhs_is(known, rw, Int::is_zero) {
        return two(op.operand(rw, 0), rw.number_attr(flag, 0)?);
    }
    let Fold::To(sum) = crate::fold_elements(op, known, rw, Prim::Add)? else { return None };
    let sum = sum[0].constant(rw)?;
    let carry = fold::prim(rw, Prim::Compare(Relation::LT, Sign::Unsigned), &[Some(sum), known[0]], flag);
    two(sum, if crate::ub::is_poison(rw, sum) { sum } else { carry? })
}

pub fn wide_mul(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let (high, ty) = (Computes::of(op, rw)?, op.ty(rw));
    let poison = known.iter().flatten().copied().find(|&attr| crate::ub::is_poison(rw, attr));
    if let Some(both) = known[1].filter(|_| rhs_is(known, rw, Int::is_zero)) {
        two(both, both)
    } else if high == Prim::MulHigh(Sign::Unsigned) && rhs_is(known, rw, Int::is_one) {
        two(op.operand(rw, 0), rw.number_attr(ty, 0)?)
    } else if let Some(both) = poison {
        two(both, both)
    } else {
        two(fold::prim(rw, Prim::Mul, known, ty)?, fold::prim(rw, high, known, ty)?)
    }
}

pub fn negf(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    operands_of(rw, op.operand(rw, 0), &NEGF).map(|[input]| input.into()).or_else(|| fold_constants(op, known, rw))
}

pub fn float_binary(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let prim = Computes::of(op, rw)?;
    if let (Prim::Max(_) | Prim::Min(_) | Prim::MaxNum | Prim::MinNum, Some(same)) = (prim, either_if_same(op, rw)) {
        return Some(same);
    }
    let Some(rhs) = known_float(rw, known[1]) else { return fold_constants(op, known, rw) };
    let is_identity = match prim {
        Prim::Add => rhs.is_zero() && rhs.is_negative(),
        Prim::Sub => rhs.is_zero() && !rhs.is_negative(),
        Prim::Mul | Prim::Div => rhs.is_exactly(1.0),
        Prim::Max(_) => rhs.is_infinite() && rhs.is_negative(),
        Prim::Min(_) => rhs.is_infinite() && !rhs.is_negative(),
        Prim::MaxNum | Prim::MinNum => rhs.is_nan(),
        _ => false,
    };
    let relaxed = FloatBinary(op).fastmath(rw).contains(FastMath::NO_NAN.union(FastMath::NO_SIGNED_ZERO));
    match (is_identity, prim == Prim::Mul && relaxed && rhs.is_zero()) {
        (true, _) => Some(op.operand(rw, 0).into()),
        (false, true) => Some(op.operand(rw, 1).into()),
        (false, false) => fold_constants(op, known, rw),
    }
}
