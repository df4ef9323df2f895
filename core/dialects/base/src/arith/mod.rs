//! The `arith` dialect: integer and float arithmetic, comparisons and casts.

mod atomic;
mod attrs;
mod casts;
mod compare;
mod constant;
mod eval;
mod folds;
mod ops;
mod rewrites;
mod rules;
mod schemas;

use irpad_ir::prelude::*;

pub use atomic::AtomicKind;
pub use attrs::{FastMath, FloatPredicate, IntPredicate, Overflow, RoundingMode};
pub use compare::{cmpf, cmpi};
pub use constant::{constant, index_constant, int_constant, materialize, mixed_index};
pub use ops::*;
pub use schemas::*;

pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    attrs: &[FastMath::ITEM, Overflow::ITEM],
    constant: Some(materialize),
    ..Dialect::new("arith")
};
