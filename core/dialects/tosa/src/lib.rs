//! The TOSA dialect and its passes.
//!
//! [`ops`] declares each op, with its rules (validity and shapes), its evaluation, its folds and its patterns. There is
//! one op set, that of MLIR 22: older spellings are upgraded as they are parsed.

pub mod constants;
mod eval;
mod folds;
pub mod ops;
mod passes;
mod patterns;
mod rules;
pub mod schemas;
mod syntax;
mod types;
mod upgrade;

use irpad_ir::prelude::*;

pub use eval::largest;
pub use passes::PASSES;
pub use types::{NanMode, ResizeMode, RoundingMode, shape_len, shape_type, stored_element};

pub static DIALECT: Dialect = Dialect {
    ops: &[ops::OPS, upgrade::OPS],
    types: &[&types::SHAPE_TYPE, &types::MXINT8_TYPE],
    attrs: types::ATTRS,
    constant: Some(constants::materialize),
    upgrade: Some(upgrade::upgrade),
    ..Dialect::new("tosa")
};

pub static DIALECTS: &[&Dialect] = &[&DIALECT];
