//! Canonicalizations of arithmetic.

use irpad_ir::prelude::*;

use super::compare::extended_alike;
use super::*;
use crate::computes::{operands_of, pair};
use crate::known_int;

fn scalar(ir: &Ir, value: Value) -> Option<&Int> {
    value.constant(ir)?.as_int(ir)
}

/// An addition or subtraction with one constant operand, as `sign * value + constant_sign * constant`.
struct Offset<'i> {
    value: Value,
    negates_value: bool,
    constant: &'i Int,
    negates_constant: bool,
}

fn offsets(op: Op, ir: &Ir) -> impl Iterator<Item = Offset<'_>> {
    let subtracts = op.is(ir, &SUBI);
    let operands = (subtracts || op.is(ir, &ADDI)).then(|| pair(op, ir));
    let right = operands.and_then(|[value, constant]| {
        Some(Offset { value, negates_value: false, constant: scalar(ir, constant)?, negates_constant: subtracts })
    });
    let left = operands.filter(|_| subtracts).and_then(|[constant, value]| {
        Some(Offset { value, negates_value: true, constant: scalar(ir, constant)?, negates_constant: false })
    });
    right.into_iter().chain(left)
}

/// The promises that both ops make, without those that combining their constants breaks.
fn kept_promises(outer: Op, inner: Op, ir: &Ir, overflows: impl Fn(bool) -> bool) -> Attr {
    let mut kept = Overflow::NONE;
    for (promise, signed) in [(Overflow::SIGNED, true), (Overflow::UNSIGNED, false)] {
        if [outer, inner].iter().all(|&op| Wrapping(op).overflow(ir).contains(promise)) && !overflows(signed) {
            kept = kept.union(promise);
        }
    }
    kept.attr(ir)
}

/// `(x + c0) - c1` is `x + (c0 - c1)`, and likewise for the other ways to add and subtract two constants.
pub fn combine_offsets(op: Op, rw: &mut Rewriter) -> Option<()> {
    let nested = |outer: Offset<'_>| {
        Some((outer.value.defining_op(rw)?, outer.negates_value, outer.constant.clone(), outer.negates_constant))
    };
    let (inner_op, negates, second, second_is_negative, inner) =
        offsets(op, rw).filter_map(nested).find_map(|(inner, negates, constant, is_negative)| {
            Some((inner, negates, constant, is_negative, offsets(inner, rw).next()?))
        })?;
    let (value, first, first_is_negative) = (inner.value, inner.constant.clone(), inner.negates_constant != negates);
    let combine = |signed| match (first_is_negative, second_is_negative) {
        (false, true) => first.overflowing_sub(&second, signed),
        (true, false) => second.overflowing_sub(&first, signed),
        _ => first.overflowing_add(&second, signed),
    };
    let negates_value = inner.negates_value != negates;
    // In these forms, constants that wrap as unsigned mean that the ops gave poison already.
    let was_poison = negates_value == (first_is_negative != second_is_negative);
    let promises = kept_promises(op, inner_op, rw, |signed| combine(signed).1 && (signed || !was_poison));
    let total = constant(rw, rw.wide_int_attr(op.ty(rw), &combine(true).0));
    let new = match (negates_value, first_is_negative && second_is_negative) {
        (true, _) => SUBI.build().operands(&[total, value]),
        (false, true) => SUBI.build().operands(&[value, total]),
        (false, false) => ADDI.build().operands(&[value, total]),
    };
    rw.replace_with(op, new.prop("overflow", promises));
    Some(())
}

pub fn combine_factors(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (second, inner) = (scalar(rw, op.operand(rw, 1))?, op.operand(rw, 0).defined_by(rw, &MULI)?);
    let first = scalar(rw, inner.operand(rw, 1))?;
    let promises = kept_promises(op, inner, rw, |signed| first.overflowing_mul(second, signed).1);
    let product = constant(rw, rw.wide_int_attr(op.ty(rw), &first.mul(second)));
    rw.replace_with(op, MULI.build().operands(&[inner.operand(rw, 0), product]).prop("overflow", promises));
    Some(())
}

pub fn add_of_negation(op: Op, rw: &mut Rewriter) -> Option<()> {
    let negated = |value| {
        let [inner, factor] = operands_of(rw, value, &MULI)?;
        known_int(rw, factor.constant(rw))?.is_all_ones().then_some(inner)
    };
    let [lhs, rhs] = pair(op, rw);
    let operands = negated(rhs).map(|taken| [lhs, taken]).or_else(|| Some([rhs, negated(lhs)?]))?;
    rw.replace_with(op, SUBI.build().operands(&operands));
    Some(())
}

/// `(a - b) - a` is `0 - b`.
pub fn difference_minus_minuend(op: Op, rw: &mut Rewriter) -> Option<()> {
    let inner = op.operand(rw, 0).defined_by(rw, &SUBI).filter(|inner| inner.operand(rw, 0) == op.operand(rw, 1))?;
    let zero = constant(rw, rw.number_attr(op.ty(rw), 0)?);
    let promises = kept_promises(op, inner, rw, |_| false);
    rw.replace_with(op, SUBI.build().operands(&[zero, inner.operand(rw, 1)]).prop("overflow", promises));
    Some(())
}

/// An extended sum or product whose second result is unused is a plain one.
pub fn drop_unused_half(op: Op, rw: &mut Rewriter) -> Option<()> {
    op.results(rw)[1].is_unused(rw).then_some(())?;
    let plain = if op.is(rw, &ADDUI_EXTENDED) { &ADDI } else { &MULI };
    let low = rw.value(plain.build().operands(op.operands(rw)));
    rw.replace_op(op, &[low, low]);
    Some(())
}

/// The high half of `x * 1` is the sign of `x`.
pub fn signed_product_with_one(op: Op, rw: &mut Rewriter) -> Option<()> {
    let ([value, one], ty) = (pair(op, rw), op.ty(rw));
    known_int(rw, one.constant(rw)).filter(|one| one.is_one() && one.width() > 1 && ty.element(rw) != Type::INDEX)?;
    let zero = constant(rw, rw.number_attr(ty, 0)?);
    let is_negative = rw.value(cmpi(rw, IntPredicate::Slt, value, zero));
    let high = rw.value(EXTSI.build().operand(is_negative).result(ty));
    rw.replace_op(op, &[value, high]);
    Some(())
}

pub fn bitwise_of_extensions(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (lhs, rhs, extension) = extended_alike(op, rw)?;
    let narrow = rw.value(op.def(rw).build().operands(&[lhs, rhs]));
    rw.replace_with(op, extension.build().operand(narrow));
    Some(())
}

pub fn negated_comparison(op: Op, rw: &mut Rewriter) -> Option<()> {
    let comparison =
        op.operand(rw, 0).defined_by(rw, &CMPI).filter(|_| op.operand(rw, 1).constant(rw) == Some(Attr::TRUE))?;
    let [lhs, rhs] = pair(comparison, rw);
    rw.replace_with(op, cmpi(rw, CompareInts(comparison).predicate(rw).negated(), lhs, rhs));
    Some(())
}

/// Two negations cancel in a product or a quotient.
pub fn cancel_negations(op: Op, rw: &mut Rewriter) -> Option<()> {
    let ([lhs], [rhs]) = (operands_of(rw, op.operand(rw, 0), &NEGF)?, operands_of(rw, op.operand(rw, 1), &NEGF)?);
    rw.replace_with(op, op.def(rw).build().operands(&[lhs, rhs]).prop("fastmath", op.property(rw, "fastmath")));
    Some(())
}

/// Names a constant multiple of `vector.vscale` after both.
pub fn product_name(op: Op, ir: &Ir, name: &mut dyn FnMut(Value, &str)) {
    let is_scale = |value: Value| value.defining_op(ir).is_some_and(|op| op.name(ir) == "vector.vscale");
    let [lhs, rhs] = pair(op, ir);
    let factor = [(lhs, rhs), (rhs, lhs)].into_iter().find_map(|(a, b)| a.constant_i64(ir).filter(|_| is_scale(b)));
    factor.into_iter().for_each(|factor| name(op.value(ir), &format!("c{factor}_vscale")));
}
