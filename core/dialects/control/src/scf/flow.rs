//! Which regions of each op can run, and how often.

use irpad_base::arith::{self, Overflow};
use irpad_ir::interfaces::RegionBranch;
use irpad_ir::prelude::*;

use super::{If, IndexSwitch};

fn known_bool(known: Known) -> Option<bool> {
    (*known.first()?)?.as_bool()
}

pub(super) static FOR: RegionBranch =
    RegionBranch { next: |_, _, _, _| smallvec![Some(0), None], own_arguments: |_, _| 1 };

pub(super) static IF: RegionBranch = RegionBranch::new(|op, ir, from, known| {
    let otherwise = (!If(op).otherwise(ir).is_empty(ir)).then_some(1);
    match (from, known_bool(known)) {
        (Some(_), _) => smallvec![None],
        (None, Some(true)) => smallvec![Some(0)],
        (None, Some(false)) => smallvec![otherwise],
        (None, None) => smallvec![Some(0), otherwise],
    }
});

pub(super) static WHILE: RegionBranch = RegionBranch::new(|_, _, from, known| match (from, known_bool(known)) {
    (Some(0), Some(goes_on)) => smallvec![goes_on.then_some(1)],
    (Some(0), None) => smallvec![Some(1), None],
    _ => smallvec![Some(0)],
});

pub(super) static EXECUTE_REGION: RegionBranch =
    RegionBranch::new(|_, _, from, _| smallvec![from.is_none().then_some(0)]);

pub(super) static INDEX_SWITCH: RegionBranch =
    RegionBranch::new(|op, ir, from, known| match (from, known.first().and_then(|flag| (*flag)?.as_i64(ir))) {
        (Some(_), _) => smallvec![None],
        (None, Some(flag)) => smallvec![Some(IndexSwitch(op).region_for(ir, flag))],
        (None, None) => (0..op.regions(ir).len()).map(Some).collect(),
    });

impl IndexSwitch {
    /// The position of the region that runs for a value of the flag.
    pub fn region_for(self, ir: &Ir, flag: i64) -> usize {
        self.cases(ir).iter().position(|&case| case == flag).map_or(0, |case| case + 1)
    }
}

/// How often a loop with a lower bound, an upper bound and a step runs, if that is the same in every run.
pub fn trip_count(ir: &Ir, [lower, upper, step]: [Mixed; 3], is_unsigned: bool) -> Option<u128> {
    let number = |bound: Mixed| -> Option<i128> {
        let attr = bound.constant(ir)?;
        if is_unsigned { attr.as_int(ir)?.to_u64().map(i128::from) } else { attr.as_i64(ir).map(i128::from) }
    };
    // A loop whose step is not positive is only defined if it is empty.
    if lower == upper || number(step) == Some(0) {
        return Some(0);
    }
    let distance = match (number(lower), number(upper)) {
        (Some(lower), Some(upper)) => upper - lower,
        _ => {
            let sum = upper.as_value()?.defined_by(ir, &arith::ADDI)?;
            let exact = if is_unsigned { Overflow::UNSIGNED } else { Overflow::SIGNED };
            arith::Wrapping(sum).overflow(ir).contains(exact).then_some(())?;
            let position = sum.operands(ir).iter().position(|&term| Mixed::from(term) == lower)?;
            number(sum.operand(ir, 1 - position).into())?
        }
    };
    if distance <= 0 || number(step).is_some_and(|step| step < 0) {
        return Some(0);
    }
    Some((distance as u128).div_ceil(number(step)? as u128))
}
