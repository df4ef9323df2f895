//! Folds and canonicalizations of maps, accesses and conditionals.

use irpad_base::ub;
use irpad_ir::affine::{AffineConstraint, AffineOp};
use irpad_ir::prelude::*;

use crate::algebra::linear_coefficients;
use crate::*;

/// Whether a divisor in the expression is a constant that makes it undefined.
fn divides_by_zero(applied: &Applied, cx: &Context, known: Known, expr: &AffineExpr) -> bool {
    let AffineExpr::Binary(binary) = expr else { return false };
    let is_undefined = match (
        binary.op,
        &applied.with_results(vec![binary.lhs.clone(), binary.rhs.clone()]).constant_results(cx, known)[..],
    ) {
        (AffineOp::Mod, &[Some(_), Some(modulus)]) => modulus < 1,
        (AffineOp::FloorDiv | AffineOp::CeilDiv, &[Some(_), Some(divisor)]) => divisor == 0,
        _ => false,
    };
    is_undefined || [&binary.lhs, &binary.rhs].into_iter().any(|side| divides_by_zero(applied, cx, known, side))
}

pub fn apply(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let applied = MapOp(op).applied(rw);
    let expr = &applied.map.results[0];
    let constant = || applied.constant_results(rw, known)[0].map(|value| rw.index_attr(value));
    let poison = || (!known.contains(&None) && divides_by_zero(&applied, rw, known, expr)).then(|| ub::poison(rw));
    applied.operand_of(expr).map(Fold::from).or_else(|| constant().or_else(poison).map(Fold::from))
}

pub fn extremum(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let applied = MapOp(op).applied(rw);
    let values = applied.constant_results(rw, known);
    if let Some(all) = values.iter().copied().collect::<Option<Vec<_>>>() {
        let chosen = if op.is(rw, &MIN) { all.into_iter().min() } else { all.into_iter().max() };
        return Some(rw.index_attr(chosen?).into());
    }
    if let ([AffineExpr::Symbol(_)], &[only]) = (&applied.map.results[..], &applied.operands[..]) {
        return Some(only.into());
    }
    let results =
        applied.map.results.iter().zip(values).map(|(expr, value)| value.map_or_else(|| expr.clone(), Into::into));
    let folded = applied.with_results(results.collect());
    (folded != applied).then(|| {
        rw.set_attr(op, "map", rw.map_attr(folded.map));
        Fold::InPlace
    })
}

/// Replaces an op with one that has another map and other indices, if they are other.
fn remap(op: Op, new: Applied, rw: &mut Rewriter) -> Option<()> {
    (new != MapOp(op).applied(rw)).then_some(())?;
    let fixed = &op.operands(rw)[..op.field_positions(rw, "indices").start];
    let description = op.rebuild(rw).without_operands().operands(fixed).operands(&new.operands).attrs(Attr::EMPTY_DICT);
    rw.replace_with(op, description.prop("map", rw.map_attr(new.map)));
    Some(())
}

pub fn compose(op: Op, rw: &mut Rewriter) -> Option<()> {
    let mut applied = MapOp(op).applied(rw).composed(rw);
    applied.simplify_divisions(rw);
    remap(op, applied, rw)
}

pub fn only_result(op: Op, rw: &mut Rewriter) -> Option<()> {
    let applied = Some(MapOp(op).applied(rw)).filter(|applied| applied.map.results.len() == 1)?;
    rw.replace_with(op, applied.describe(rw, &APPLY));
    Some(())
}

pub fn drop_repeats(op: Op, rw: &mut Rewriter) -> Option<()> {
    let mut applied = MapOp(op).applied(rw);
    applied.drop_repeated_results();
    remap(op, applied, rw)
}

/// A minimum of minima is one minimum.
pub fn merge_extrema(op: Op, rw: &mut Rewriter) -> Option<()> {
    /// Merging stops here, as sharing can double the results at each step.
    const MOST_RESULTS: usize = 256;
    let old = MapOp(op).applied(rw);
    let producer =
        |result: &AffineExpr| old.operand_of(result)?.defined_by(rw, op.def(rw)).filter(|&inner| inner != op);
    let mut new =
        old.with_results(old.map.results.iter().filter(|result| producer(result).is_none()).cloned().collect());
    for inner in old.map.results.iter().filter_map(producer) {
        let results = new.import(&MapOp(inner).applied(rw));
        new.map.results.extend(results);
    }
    if new.map.results.len() > MOST_RESULTS { None } else { remap(op, new, rw) }
}

pub fn sort_results(op: Op, rw: &mut Rewriter) -> Option<()> {
    let old = MapOp(op).applied(rw);
    let keyed = old
        .map
        .results
        .iter()
        .map(|result| Some((linear_coefficients(result, old.map.dims, old.map.symbols)?, result)));
    let mut keyed: Vec<_> = keyed.collect::<Option<_>>()?;
    (!keyed.is_sorted_by(|a, b| a.0 <= b.0)).then_some(())?;
    keyed.order_by(|a, b| a.0.cmp(&b.0));
    let results = keyed.into_iter().map(|(_, result)| algebra::simplify(result, old.map.dims, old.map.symbols));
    remap(op, old.with_results(results.collect()), rw)
}

pub fn load(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    irpad_memref::fold_operand_casts(op, known, rw).or_else(|| {
        let indices = Load(op).map(rw).results.iter().map(AffineExpr::as_const).collect::<Option<Vec<_>>>();
        irpad_memref::constant_global_element(rw, Load(op).memref(rw), indices.as_deref()).map(Fold::from)
    })
}

pub fn conditional(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let old = If(op).applied(rw);
    let mut new = old.clone();
    if old.operands.iter().any(|operand| operand.defined_by(rw, &APPLY).is_some()) {
        new.compose(rw);
    }
    new.canonicalize(rw);
    (new != old).then_some(())?;
    let constraints = If(op).condition(rw).constraints.iter().zip(new.map.results);
    let constraints = constraints.map(|(old, expr)| AffineConstraint { expr, is_equality: old.is_equality }).collect();
    let set = IntegerSet { dims: new.map.dims, symbols: new.map.symbols, constraints };
    rw.set_attr(op, "condition", rw.attr(AttrKind::IntegerSet(set)));
    rw.set_operands(op, "indices", &new.operands);
    Some(Fold::InPlace)
}

pub fn drop_empty_else(op: Op, rw: &mut Rewriter) -> Option<()> {
    let block =
        If(op).else_region(rw).entry(rw).filter(|block| block.only_op(rw).is_some() && op.results(rw).is_empty())?;
    rw.erase_block(block);
    rw.revisit(op);
    Some(())
}

pub fn decide_condition(op: Op, rw: &mut Rewriter) -> Option<()> {
    let region = match If(op).condition(rw).constraints[..] {
        [AffineConstraint { expr: AffineExpr::Const(0), is_equality: true }] => If(op).then_region(rw),
        [AffineConstraint { expr: AffineExpr::Const(1), is_equality: true }] => If(op).else_region(rw),
        _ => return None,
    };
    match region.entry(rw) {
        Some(block) => rw.replace_with_block(op, block, &[]),
        None => rw.erase_op(op),
    }
    Some(())
}
