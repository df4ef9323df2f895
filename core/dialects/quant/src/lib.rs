//! The `quant` dialect: types whose integers stand for real numbers, and the casts to and from them.
//!
//! Read a type with [`Quantized::of`], and build one with [`Quantized::intern`].

mod casts;
mod eval;
mod syntax;
mod types;

use irpad_ir::prelude::*;

pub use casts::{DCAST, QCAST, SCAST};
pub use types::{QUANTIZED, Quantized, Scheme, Storage, Uniform, is_quantized};

pub static DIALECT: Dialect = Dialect {
    ops: &[casts::OPS],
    types: &[&types::ANY_TYPE, &types::UNIFORM_TYPE, &types::CALIBRATED_TYPE],
    ..Dialect::new("quant")
};
