//! Identities of arithmetic, comparisons and selections.

use irpad_eval::Scalar;
use irpad_ir::prelude::*;
use irpad_stablehlo::attrs::{ComparisonType, Direction};
use irpad_stablehlo::ops::*;
use irpad_stablehlo::types::Class;

use super::{forward, replace, replace_with_data};
use crate::build::*;
use crate::folder::select_constant;

pub fn add_patterns(greedy: &mut Greedy) {
    for def in [&ADD, &AND, &MAXIMUM, &MINIMUM, &MULTIPLY, &OR, &XOR, &COMPARE] {
        greedy.add(def, patterns![move_constant_right]);
    }
    for def in [&ADD, &AND, &MULTIPLY, &OR, &SUBTRACT, &XOR] {
        greedy.add(def, patterns![apply_identity]);
    }
    greedy.add(&SUBTRACT, patterns![cancel]).add(&XOR, patterns![cancel]);
    greedy
        .add(&COMPARE, patterns![compare_with_itself, compare_with_boolean])
        .add(&CONVERT, patterns![drop_conversion]);
    greedy.add(&SELECT, patterns![select_constant, select_same, select_negated, select_extreme]);
    greedy.add(&MAKE_COMPLEX, patterns![join_parts]).add(&REAL, patterns![take_part]).add(&IMAG, patterns![take_part]);
}

fn move_constant_right(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (lhs, rhs) = (op.operand(rw, 0), op.operand(rw, 1));
    (lhs.constant(rw).is_some() && rhs.constant(rw).is_none()).then_some(())?;
    rw.set_operand(op, 0, rhs);
    rw.set_operand(op, 1, lhs);
    if let Some(compare) = op.cast::<Compare>(rw) {
        rw.set_attr(op, "comparison_direction", compare.comparison_direction(rw).mirrored().attr(rw));
    }
    Some(())
}

fn apply_identity(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (def, lhs, rhs) = (op.def(rw), op.operand(rw, 0), op.operand(rw, 1));
    let number = splat(rw, rhs)?;
    let is = |value: i64| number == Scalar::from_i64(number.elem(), value);
    let is_integer_zero = number.as_int().is_some_and(Int::is_zero);
    // Adding 0.0 changes -0.0, and multiplying by it changes a sign or gives NaN.
    let is_neutral_zero =
        number.as_float().is_some_and(|float| float.is_zero() && float.is_negative() == (def == &ADD));
    let (is_neutral, absorbs) = match () {
        _ if def == &MULTIPLY => (is(1) && !matches!(number, Scalar::Complex(..)), is_integer_zero),
        _ if def == &AND => (is(-1), is_integer_zero),
        _ if def == &OR => (is_integer_zero, is(-1)),
        _ => (is_integer_zero || is_neutral_zero, false),
    };
    forward(op, rw, if is_neutral { lhs } else { absorbs.then_some(rhs)? })
}

/// `x - x` and `x ^ x`.
fn cancel(op: Op, rw: &mut Rewriter) -> Option<()> {
    (op.operand(rw, 0) == op.operand(rw, 1) && Class::BITS.holds(rw, op.ty(rw))).then_some(())?;
    replace_with_data(op, rw, filled(rw, op.ty(rw), 0)?)
}

fn compare_with_itself(op: Op, rw: &mut Rewriter) -> Option<()> {
    (op.operand(rw, 0) == op.operand(rw, 1) && Class::BITS.holds(rw, op.operand(rw, 0).ty(rw))).then_some(())?;
    let holds = matches!(Compare(op).comparison_direction(rw), Direction::Eq | Direction::Ge | Direction::Le);
    replace_with_data(op, rw, filled(rw, op.ty(rw), holds.into())?)
}

/// `x != false` and `x == true`.
fn compare_with_boolean(op: Op, rw: &mut Rewriter) -> Option<()> {
    let wanted = if splat(rw, op.operand(rw, 1))?.as_int()?.is_zero() { Direction::Ne } else { Direction::Eq };
    (Compare(op).comparison_direction(rw) == wanted).then(|| forward(op, rw, op.operand(rw, 0)))?
}

fn drop_conversion(op: Op, rw: &mut Rewriter) -> Option<()> {
    forward(op, rw, op.operand(rw, 0))
}

fn select_same(op: Op, rw: &mut Rewriter) -> Option<()> {
    (op.operand(rw, 1) == op.operand(rw, 2)).then(|| forward(op, rw, op.operand(rw, 1)))?
}

/// Swaps the choices instead of negating the predicate, even through a broadcast.
fn select_negated(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (pred, on_true, on_false) = (op.operand(rw, 0), op.operand(rw, 1), op.operand(rw, 2));
    let broadcast = pred.defined_by(rw, &BROADCAST_IN_DIM);
    let mut plain = broadcast.map_or(pred, |broadcast| broadcast.operand(rw, 0)).defined_by(rw, &NOT)?.operand(rw, 0);
    if let Some(broadcast) = broadcast {
        plain = rw.value(broadcast.rebuild(rw).without_operands().operand(plain).results(&[pred.ty(rw)]));
    }
    replace(op, rw, SELECT.build().operands(&[plain, on_false, on_true]))
}

/// Selecting between the integers that were compared is a maximum or a minimum.
fn select_extreme(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (compare, choices) =
        (Compare(op.operand(rw, 0).defined_by(rw, &COMPARE)?), [op.operand(rw, 1), op.operand(rw, 2)]);
    let own = if Class::SIGNED.holds(rw, op.ty(rw)) { ComparisonType::Signed } else { ComparisonType::Unsigned };
    (Class::BITS.holds(rw, op.ty(rw)) && compare.compare_type(rw).is_none_or(|kind| kind == own)).then_some(())?;
    let direction = match [compare.lhs(rw), compare.rhs(rw)] {
        compared if compared == choices => compare.comparison_direction(rw),
        [lhs, rhs] if [rhs, lhs] == choices => compare.comparison_direction(rw).mirrored(),
        _ => return None,
    };
    let def = match direction {
        Direction::Ge | Direction::Gt => &MAXIMUM,
        Direction::Le | Direction::Lt => &MINIMUM,
        Direction::Eq | Direction::Ne => return None,
    };
    replace(op, rw, def.build().operands(&choices))
}

fn join_parts(op: Op, rw: &mut Rewriter) -> Option<()> {
    let whole = op.operand(rw, 0).defined_by(rw, &REAL)?.operand(rw, 0);
    (op.operand(rw, 1).defined_by(rw, &IMAG)?.operand(rw, 0) == whole).then(|| forward(op, rw, whole))?
}

fn take_part(op: Op, rw: &mut Rewriter) -> Option<()> {
    forward(op, rw, op.operand(rw, 0).defined_by(rw, &MAKE_COMPLEX)?.operand(rw, usize::from(op.is(rw, &IMAG))))
}
