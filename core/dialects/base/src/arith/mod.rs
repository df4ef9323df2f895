//! The `arith` dialect: integer and float arithmetic, comparisons and casts.

mod attrs;
mod constant;
mod ops;
mod rules;

use irpad_ir::prelude::*;

pub use attrs::{FastMath, FloatPredicate, IntPredicate, Overflow, RoundingMode};
pub use constant::{constant, index_constant, int_constant, materialize, mixed_index};
pub use ops::*;

pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    attrs: &[FastMath::ITEM, Overflow::ITEM],
    constant: Some(materialize),
    ..Dialect::new("arith")
};
