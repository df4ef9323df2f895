//! The pass manager, and the generic passes. They know ops only through traits and interfaces, never by name.

mod canonicalize;
mod pipeline;

use irpad_ir::PassDef;

pub use pipeline::{Applied, Pipeline, Registry, Step};

#[rustfmt::skip]
pub static PASSES: &[&PassDef] = &[
    &canonicalize::CANONICALIZE,
];
