//! What the bounds and steps of loops say about expressions of their counters.

use irpad_ir::affine::{AffineOp, gcd};
use irpad_ir::prelude::*;

use super::{Applied, linear_coefficients};
use crate::For;

/// The lowest and the highest value, each if it is known.
pub(crate) type Interval = [Option<i64>; 2];

/// The values of a constant, or of the counter of a loop with constant bounds.
pub(crate) fn constant_range(ir: &Ir, value: Value) -> Interval {
    let Some(owner) = For::of_counter(ir, value) else { return [value.constant_i64(ir); 2] };
    let (low, end, step) = (owner.lower(ir).as_constant(), owner.upper(ir).as_constant(), owner.step(ir));
    let last = |end: i64| match low {
        Some(low) => low.checked_add(end.checked_sub(low)?.checked_sub(1)?.checked_div(step)? * step),
        None => end.checked_sub(1),
    };
    [low, end.and_then(last)]
}

impl Applied {
    /// The values of an expression, given those of each operand.
    pub(crate) fn range_with(&self, expr: &AffineExpr, range_of: &dyn Fn(Value) -> Interval) -> Interval {
        if let AffineExpr::Binary(binary) = expr
            && !matches!(binary.op, AffineOp::Add | AffineOp::Mul)
        {
            let Some(divisor) = binary.rhs.as_const().filter(|&divisor| divisor > 0) else { return [None; 2] };
            let ends = self.range_with(&binary.lhs, range_of);
            let is_one_period = matches!(ends, [Some(a), Some(b)] if a.div_euclid(divisor) == b.div_euclid(divisor));
            if binary.op == AffineOp::Mod && !is_one_period {
                return [Some(0), Some(divisor - 1)];
            }
            return ends.map(|end| binary.op.apply(end?, divisor));
        }
        let Some(factors) = linear_coefficients(expr, self.map.dims, self.map.symbols) else { return [None; 2] };
        [false, true].map(|is_high| {
            let mut terms = self.operands.iter().zip(&factors).filter(|(_, factor)| **factor != 0);
            terms.try_fold(*factors.last()?, |sum, (&value, &factor)| {
                sum.checked_add(range_of(value)[usize::from(is_high == (factor > 0))]?.checked_mul(factor)?)
            })
        })
    }

    fn range(&self, ir: &Ir, expr: &AffineExpr) -> Interval {
        self.range_with(expr, &|value| constant_range(ir, value))
    }

    fn counter(&self, ir: &Ir, expr: &AffineExpr) -> Option<For> {
        expr.as_dim().and_then(|_| For::of_counter(ir, self.operand_of(expr)?))
    }

    fn known_divisor(&self, ir: &Ir, expr: &AffineExpr) -> i64 {
        let of_counter = |owner: For| {
            let starts = owner.lower_map(ir).results.iter().map(AffineExpr::known_divisor);
            starts.fold(owner.step(ir).unsigned_abs(), gcd)
        };
        self.counter(ir, expr).map_or(expr.known_divisor(), of_counter).try_into().unwrap_or(1)
    }

    fn is_in_zero_to(&self, ir: &Ir, expr: &AffineExpr, end: i64) -> bool {
        let of_counter =
            |owner: For| Some(owner.lower(ir).as_constant()? >= 0 && owner.upper(ir).as_constant()? <= end);
        expr.as_const().map(|n| (0..end).contains(&n)).or_else(|| of_counter(self.counter(ir, expr)?)).unwrap_or(false)
    }

    fn simplify_division(&self, ir: &Ir, op: AffineOp, lhs: &AffineExpr, divisor: i64) -> Option<AffineExpr> {
        if let [Some(low), Some(high)] = self.range(ir, lhs) {
            if op == AffineOp::Mod {
                return (low >= 0 && high < divisor).then(|| lhs.clone());
            }
            if let Some(only) = op.apply(low, divisor).filter(|&first| Some(first) == op.apply(high, divisor)) {
                return Some(only.into());
            }
        }
        // A multiple of some stride, plus less than that stride.
        let split = |(multiple, rest): (&AffineExpr, &AffineExpr)| {
            let stride = self.known_divisor(ir, multiple);
            self.is_in_zero_to(ir, rest, stride).then(|| (multiple.clone(), rest.clone(), stride))
        };
        match (op, lhs.split(AffineOp::Add).and_then(|(a, b)| split((a, b)).or_else(|| split((b, a))))) {
            (AffineOp::FloorDiv, Some((multiple, _, stride))) => {
                (divisor.checked_rem(stride)? == 0).then(|| multiple.floor_div(divisor))
            }
            (AffineOp::Mod, Some((_, rest, stride))) => (stride % divisor == 0).then(|| rest % divisor),
            (AffineOp::FloorDiv, None) => self.is_in_zero_to(ir, lhs, divisor).then_some(0.into()),
            (AffineOp::Mod, None) => (self.known_divisor(ir, lhs) % divisor == 0).then_some(0.into()),
            _ => None,
        }
    }

    fn simplify_with_ranges(&self, ir: &Ir, expr: &AffineExpr) -> AffineExpr {
        let AffineExpr::Binary(binary) = expr else { return expr.clone() };
        let [lhs, rhs] = [&binary.lhs, &binary.rhs].map(|side| self.simplify_with_ranges(ir, side));
        let expr = AffineExpr::binary(binary.op, lhs, rhs);
        let simpler = [AffineOp::FloorDiv, AffineOp::CeilDiv, AffineOp::Mod].into_iter().find_map(|op| {
            let (lhs, divisor) = expr.split_const(op).filter(|&(_, divisor)| divisor > 0)?;
            self.simplify_division(ir, op, lhs, divisor)
        });
        simpler.unwrap_or(expr)
    }

    /// Drops the divisions and remainders that the ranges of the operands decide.
    pub(crate) fn simplify_divisions(&mut self, ir: &Ir) {
        self.map.results = self.map.results.iter().map(|result| self.simplify_with_ranges(ir, result)).collect();
    }

    /// Drops the results that can never be the largest, or the smallest.
    pub(crate) fn drop_dominated_results(&mut self, ir: &Ir, takes_largest: bool) {
        if self.operands.is_empty() {
            return;
        }
        let ranges: Vec<_> = self.map.results.iter().map(|result| self.range(ir, result)).collect();
        // Inside a loop that never runs, a range can be empty, and every result would beat every other.
        if ranges.iter().any(|range| matches!(range, [Some(low), Some(high)] if low > high)) {
            return;
        }
        let exact = |at: usize| ranges[at][0].filter(|_| ranges[at][0] == ranges[at][1]);
        let beats = |winner: usize, loser: usize| {
            let (high, low) = if takes_largest {
                (ranges[winner][0], ranges[loser][1])
            } else {
                (ranges[loser][0], ranges[winner][1])
            };
            let is_later_twin = exact(winner).is_some() && exact(winner) == exact(loser) && winner > loser;
            winner != loser && !is_later_twin && high.zip(low).is_some_and(|(high, low)| high >= low)
        };
        let kept = (0..ranges.len()).filter(|&at| !(0..ranges.len()).any(|other| beats(other, at)));
        self.map.results = kept.map(|at| exact(at).map_or_else(|| self.map.results[at].clone(), Into::into)).collect();
    }
}
