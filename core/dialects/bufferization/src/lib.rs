//! The `bufferization` dialect, which stands between tensors and memrefs, and the pass that turns one into the other.

mod eval;
mod one_shot;
mod ops;
mod rewrites;

use irpad_ir::interfaces::function::ArgumentAttrs;
use irpad_ir::prelude::*;

pub use ops::*;

pub static DIALECTS: &[&Dialect] = &[&DIALECT];
pub static PASSES: &[&PassDef] = &[&one_shot::ONE_SHOT_BUFFERIZE];

static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    patterns: rewrites::OF_OTHER_DIALECTS,
    verify_attr: Some(ops::verify_attr),
    interfaces: &[&ArgumentAttrs(ops::verify_argument_attr)],
    ..Dialect::new("bufferization")
};
