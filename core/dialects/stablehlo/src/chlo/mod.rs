//! CHLO: the ops that front ends find convenient, all of which StableHLO can express.

mod broadcasting;
mod coefficients;
mod compound;
mod elementary;
pub mod formula;
mod functions;
mod special;

pub use broadcasting::*;
pub use compound::*;
pub use functions::*;
use irpad_ir::prelude::*;

crate::attrs::shared_enums!("chlo");

pub static OPS: &[&[&OpDef]] = &[broadcasting::OPS, compound::OPS, functions::OPS];

pub static DIALECT: Dialect = Dialect {
    ops: OPS,
    attrs: &[Direction::ITEM, ComparisonType::ITEM, Precision::ITEM, RaggedDimensions::ITEM],
    constant: Some(|cx, attr, ty| crate::materialize(&CONSTANT, cx, attr, ty)),
    ..Dialect::new("chlo")
};
