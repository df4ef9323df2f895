//! Whether linear inequalities over the integers can all hold.

use irpad_ir::affine::{AffineOp, gcd};
use irpad_ir::prelude::*;
use rustc_hash::FxHashSet;

use super::flat::{Flattener, Sum};

/// Conditions on unknown integers, which are written as dimensions.
#[derive(Clone, Default)]
pub(crate) struct System {
    unknowns: u32,
    /// Each is at least zero.
    conditions: Vec<AffineExpr>,
}

/// Elimination gives up past this many inequalities.
const MOST_ROWS: usize = 2000;

impl System {
    pub fn unknown(&mut self) -> AffineExpr {
        self.unknowns += 1;
        AffineExpr::Dim(self.unknowns - 1)
    }

    pub fn at_least(&mut self, larger: &AffineExpr, smaller: &AffineExpr) {
        self.conditions.push(larger.clone() - smaller.clone());
    }

    pub fn equal(&mut self, a: &AffineExpr, b: &AffineExpr) {
        self.at_least(a, b);
        self.at_least(b, a);
    }

    /// True only if there is no solution; false if there is one, or if that could not be ruled out.
    pub fn is_impossible(&self) -> bool {
        self.rows().and_then(eliminate).unwrap_or(false)
    }

    fn rows(&self) -> Option<Vec<Sum>> {
        let mut flattener = Flattener::new(self.unknowns, 0);
        let mut rows: Vec<_> = self.conditions.iter().filter_map(|condition| flattener.flatten(condition)).collect();
        for (at, local) in flattener.locals.clone().iter().enumerate() {
            let rounded_up =
                || local.split_const(AffineOp::CeilDiv).map(|(dividend, by)| (dividend.clone() + (by - 1), by));
            let rounded_down = local.split_const(AffineOp::FloorDiv).map(|(dividend, by)| (dividend.clone(), by));
            if let Some((dividend, by)) = rounded_down.or_else(rounded_up) {
                let remainder = flattener.flatten(&dividend)?.plus(-by, &Sum::unit(self.unknowns as usize + at))?;
                rows.extend([Sum { terms: Vec::new(), constant: by - 1 }.plus(-1, &remainder)?, remainder]);
            }
        }
        Some(rows)
    }
}

/// Divides a row by the common factor of its terms, rounding the constant down, which only integers allow.
fn tighten(row: Sum) -> Sum {
    let common =
        row.terms.iter().fold(0, |common, term| gcd(common, term.unsigned_abs())).clamp(1, i64::MAX as u64) as i64;
    Sum { terms: row.terms.iter().map(|term| term / common).collect(), constant: row.constant.div_euclid(common) }
}

/// Fourier-Motzkin elimination: whether the rows contradict each other, unless the work grows too large.
fn eliminate(mut rows: Vec<Sum>) -> Option<bool> {
    loop {
        let mut seen = FxHashSet::default();
        rows = rows.into_iter().map(tighten).filter(|row| seen.insert((row.terms.clone(), row.constant))).collect();
        if rows.iter().any(|row| row.constant < 0 && row.terms.iter().all(|&term| term == 0)) {
            return Some(true);
        }
        let signs = |column: usize, sign: i64| rows.iter().filter(move |row| row.get(column).signum() == sign);
        let used = (0..rows.iter().map(|row| row.terms.len()).max()?).filter(|&at| signs(at, 0).count() < rows.len());
        let (pairs, column) = used.map(|at| (signs(at, 1).count() * signs(at, -1).count(), at)).min()?;
        (pairs <= MOST_ROWS).then_some(())?;
        let mut next: Vec<_> = signs(column, 0).cloned().collect();
        for (low, high) in signs(column, 1).flat_map(|low| signs(column, -1).map(move |high| (low, high))) {
            next.push(Sum::default().plus(high.get(column).checked_neg()?, low)?.plus(low.get(column), high)?);
        }
        rows = next;
    }
}
