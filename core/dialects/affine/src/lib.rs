//! The `affine` dialect: loops, conditions and accesses whose indices are affine maps of their operands.

pub mod algebra;
mod basis;
mod eval;
mod folds;
mod inlining;
mod loops;
mod ops;
mod passes;
mod rules;
mod syntax;
mod validity;

use irpad_ir::prelude::*;

pub use algebra::Applied;
pub use eval::compile_map;
pub use loops::build_for;
pub use ops::*;
pub use passes::PASSES;
pub use validity::{is_valid_dim, is_valid_symbol};

pub static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    constant: Some(irpad_base::arith::materialize),
    interfaces: &[&inlining::INLINING],
    ..Dialect::new("affine")
};
