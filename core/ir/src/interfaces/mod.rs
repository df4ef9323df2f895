//! What generic code may ask of any op. A definition answers through its hooks and [`OpDef::with`].

mod control;
mod effects;
pub mod function;
mod shape;

use std::ops::Range;

pub use control::{Forwards, Inlining, Jump, Loop, Placeholder, Point, Points, RegionBranch};
pub use effects::{Effect, EffectKind, Effects};
pub use shape::Query;
pub(crate) use shape::infer_missing_results;

use crate::prelude::*;

/// A terminator that passes values to the arguments of its successors. The verifier checks their types.
pub struct Branch {
    /// The operand field that holds what a successor gets, and the positions among all operands.
    pub operands: fn(Op, &Ir, usize) -> (&'static str, Range<usize>),
    /// Keeps properties in step when a successor gets another number of operands.
    pub resized: Option<fn(Op, &mut Rewriter, usize, usize)>,
    /// The successor that is taken, if the known operands decide it.
    pub taken: fn(Op, &Ir, Known) -> Option<usize>,
}

/// An op that calls a function and has its results.
pub struct Call {
    /// A symbol, or a value of function type.
    pub callee: fn(Op, &Ir) -> Mixed,
    /// The operand field that holds the arguments.
    pub arguments: &'static str,
}

impl Op {
    /// The positions of an operand field among all operands.
    pub fn field_positions(self, ir: &Ir, field: &str) -> Range<usize> {
        match self.def(ir).schema.operand_index(field) {
            Some(field) => self.operand_range(ir, field),
            None => 0..0,
        }
    }

    /// What a [`Branch`] passes to a successor.
    pub fn successor_operands(self, ir: &Ir, successor: usize) -> Option<&[Value]> {
        self.operands(ir).get((self.interface::<Branch>(ir)?.operands)(self, ir, successor).1)
    }
}
