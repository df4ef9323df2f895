//! Comparisons and `arith.select`: what they compute, and their folds and patterns.

use irpad_eval::exec::Rounding;
use irpad_eval::{Prim, Relation, Sign, fold};
use irpad_ir::prelude::*;

use super::casts::extended;
use super::*;
use crate::computes::{operands_of, pair};
use crate::{fold_elements, known_int, ub};

impl IntPredicate {
    pub fn prim(self) -> Prim {
        use Relation as R;
        let relation = [R::EQ, R::NE, R::LT, R::LE, R::GT, R::GE, R::LT, R::LE, R::GT, R::GE][self as usize];
        Prim::Compare(relation, if self.bits() >= IntPredicate::Ult.bits() { Sign::Unsigned } else { Sign::Signed })
    }

    pub fn holds_of_equals(self) -> bool {
        use IntPredicate::*;
        matches!(self, Eq | Sle | Sge | Ule | Uge)
    }
}

impl FloatPredicate {
    fn relation(self) -> Relation {
        use Relation as R;
        let ordered = [R::NEVER, R::EQ, R::GT, R::GE, R::LT, R::LE, R::ORDERED_NE, R::ORDERED];
        match self {
            FloatPredicate::True => R::ALWAYS,
            FloatPredicate::Uno => R::UNORDERED,
            _ => ordered.get(self as usize).copied().unwrap_or_else(|| ordered[self as usize - 7].or_unordered()),
        }
    }

    pub fn prim(self) -> Prim {
        Prim::Compare(self.relation(), Sign::Signed)
    }
}

/// Describes an `arith.cmpi`.
pub fn cmpi(cx: &Context, predicate: IntPredicate, lhs: Value, rhs: Value) -> NewOp {
    CMPI.build().operands(&[lhs, rhs]).prop("predicate", predicate.attr(cx))
}

/// Describes an `arith.cmpf`.
pub fn cmpf(cx: &Context, predicate: FloatPredicate, lhs: Value, rhs: Value) -> NewOp {
    CMPF.build().operands(&[lhs, rhs]).prop("predicate", predicate.attr(cx))
}

pub fn fold_cmpi(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let ([lhs, rhs], predicate) = (pair(op, rw), CompareInts(op).predicate(rw));
    if lhs == rhs {
        return rw.number_attr(op.ty(rw), predicate.holds_of_equals().into()).map(Fold::from);
    }
    let is_bool = |value: &Value| value.ty(rw).element(rw) == Type::I1;
    let tested = match (predicate, known_int(rw, known[1])) {
        (IntPredicate::Ne, Some(zero)) if zero.is_zero() => Some(extended(rw, lhs).map_or(lhs, |source| source.0)),
        (IntPredicate::Eq, Some(one)) if one.is_one() => Some(lhs),
        _ => None,
    };
    match (tested.filter(is_bool), known) {
        (Some(flag), _) => Some(flag.into()),
        (None, [Some(_), None]) => {
            rw.set_attr(op, "predicate", predicate.swapped().attr(rw));
            rw.set_operand(op, 0, rhs);
            rw.set_operand(op, 1, lhs);
            Some(Fold::InPlace)
        }
        (None, [Some(first), _]) if !ub::is_poison(rw, *first) => fold_elements(op, known, rw, predicate.prim()),
        (None, _) => None,
    }
}

pub fn fold_cmpf(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let [lhs, rhs] = [known[0], known[1]].map(|attr| attr?.as_float(rw));
    let has_nan = lhs.iter().chain(&rhs).any(Float::is_nan);
    let order = if has_nan { None } else { lhs?.compare(&rhs?) };
    Some(Attr::bool(CompareFloats(op).predicate(rw).relation().holds(order)).into())
}

pub fn equality_of_extensions(op: Op, rw: &mut Rewriter) -> Option<()> {
    let predicate = Some(CompareInts(op).predicate(rw)).filter(|p| matches!(p, IntPredicate::Eq | IntPredicate::Ne))?;
    let (lhs, rhs, _) = extended_alike(op, rw)?;
    rw.replace_with(op, cmpi(rw, predicate, lhs, rhs));
    Some(())
}

/// The sources of two operands that are extended in one way from one type, and the extension.
pub(super) fn extended_alike(op: Op, ir: &Ir) -> Option<(Value, Value, &'static OpDef)> {
    let [(lhs, first), (rhs, second)] = [extended(ir, op.operand(ir, 0))?, extended(ir, op.operand(ir, 1))?];
    (first == second && lhs.ty(ir) == rhs.ty(ir)).then_some((lhs, rhs, first))
}

/// Compares an integer itself instead of the float that it converts to.
pub fn cmpf_of_converted_int(op: Op, rw: &mut Rewriter) -> Option<()> {
    let bound = op.operand(rw, 1).constant(rw)?.as_float(rw).filter(|bound| !bound.is_nan())?;
    let conversion = op.operand(rw, 0).defining_op(rw)?.cast::<IntToFloat>(rw)?;
    let (input, signed) = (conversion.input(rw), conversion.is(rw, &SITOFP));
    let (width, format) = (input.ty(rw).width(rw).filter(|&width| width > 0)?, bound.format());
    let magnitude_bits = width - u32::from(signed);
    // Where the conversion rounds, it could change the answer.
    let exponent =
        if bound.is_infinite() { f64::from(format.max_exponent()) } else { bound.to_f64().abs().log2().floor() };
    let is_near = if bound.is_infinite() {
        exponent < magnitude_bits.into()
    } else {
        (format.precision().into()..=magnitude_bits.into()).contains(&exponent)
    };
    (width <= format.precision() || !is_near).then_some(())?;

    use std::cmp::Ordering::{Equal, Greater, Less};
    let relation = CompareFloats(op).predicate(rw).relation();
    let [below, at, above] = [Less, Equal, Greater].map(|order| relation.holds(Some(order)));
    let extreme = |value: Int| Float::from_int(format, &value, signed).0.compare(&bound);
    let whole = bound.round_to_integral(Rounding::TowardZero);
    let side = bound.compare(&whole)?;
    // Against the whole part, the fraction moves equality to the side that the whole part is on.
    let at = [above, at, below][(side as i8 + 1) as usize];
    let answer = match () {
        () if matches!(relation, Relation::NEVER | Relation::ALWAYS) => return None,
        () if extreme(Int::max_value(width, signed)) == Some(Less) => Some(below),
        () if extreme(Int::min_value(width, signed)) == Some(Greater) => Some(above),
        () => (below == at && at == above).then_some(at),
    };
    if let Some(answer) = answer {
        rw.replace_with(op, CONSTANT.build().prop("value", Attr::bool(answer)));
        return Some(());
    }
    use IntPredicate::*;
    let predicate = match (below, at, above) {
        (false, true, false) => Eq,
        (true, false, true) => Ne,
        (true, at, _) => [[Ult, Ule], [Slt, Sle]][usize::from(signed)][usize::from(at)],
        (false, at, _) => [[Ugt, Uge], [Sgt, Sge]][usize::from(signed)][usize::from(at)],
    };
    let limit = constant(rw, rw.wide_int_attr(input.ty(rw), &whole.to_int(width, signed)?));
    rw.replace_with(op, cmpi(rw, predicate, input, limit));
    Some(())
}

pub fn fold_select(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let &[condition, when_true, when_false] = op.operands(rw) else { return None };
    let is_poison = |attr: Option<Attr>| attr.is_some_and(|attr| ub::is_poison(rw, attr));
    let of_equality = || {
        let comparison = condition.defined_by(rw, &CMPI)?;
        ([[when_true, when_false], [when_false, when_true]].contains(&pair(comparison, rw))).then_some(())?;
        match CompareInts(comparison).predicate(rw) {
            IntPredicate::Eq => Some(when_false),
            IntPredicate::Ne => Some(when_true),
            _ => None,
        }
    };
    let chosen = match known_int(rw, known[0]) {
        _ if when_true == when_false => Some(when_true),
        Some(flag) => Some(if flag.is_zero() { when_false } else { when_true }),
        None if is_poison(known[1]) => Some(when_false),
        None if is_poison(known[2]) => Some(when_true),
        None if known[1..] == [Some(Attr::TRUE), Some(Attr::FALSE)] => Some(condition),
        None => of_equality(),
    };
    chosen.map(Fold::from).or_else(|| fold::prim(rw, Prim::Select, known, op.ty(rw)).map(Fold::from))
}

fn reselect(op: Op, operands: [Value; 3], rw: &mut Rewriter) -> Option<()> {
    rw.replace_with(op, SELECT.build().operands(&operands));
    Some(())
}

pub fn select_of_same_condition(op: Op, rw: &mut Rewriter) -> Option<()> {
    let &[condition, when_true, when_false] = op.operands(rw) else { return None };
    let inner = |value| operands_of::<3>(rw, value, &SELECT).filter(|inner| inner[0] == condition);
    match (inner(when_true), inner(when_false)) {
        (_, Some([_, _, otherwise])) => reselect(op, [condition, when_true, otherwise], rw),
        (Some([_, first, _]), None) => reselect(op, [condition, first, when_false], rw),
        (None, None) => None,
    }
}

pub fn select_of_negation(op: Op, rw: &mut Rewriter) -> Option<()> {
    let select = Select(op);
    let [condition, ones] = operands_of(rw, select.condition(rw), &XORI)?;
    known_int(rw, ones.constant(rw)).filter(|ones| ones.is_all_ones())?;
    reselect(op, [condition, select.when_false(rw), select.when_true(rw)], rw)
}

/// Choosing between 0 and 1 is the condition or its negation, widened.
pub fn select_of_zero_and_one(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (select, ty) = (Select(op), op.ty(rw));
    let [when_true, when_false] =
        [select.when_true(rw), select.when_false(rw)].map(|v| v.constant(rw)?.as_int(rw)?.to_u64());
    let mut flag = Some(select.condition(rw)).filter(|_| ty.is_int(rw))?;
    match (when_true?, when_false?) {
        (1, 0) if ty != Type::I1 => {}
        (0, 1) => {
            let ones = if ty == Type::I1 { select.when_false(rw) } else { constant(rw, Attr::TRUE) };
            flag = rw.value(XORI.build().operands(&[flag, ones]));
        }
        _ => return None,
    }
    let result = if ty == Type::I1 { flag } else { rw.value(EXTUI.build().operand(flag).result(ty)) };
    rw.replace_op(op, &[result]);
    Some(())
}
