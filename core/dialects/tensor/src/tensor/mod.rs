//! The `tensor` dialect: making tensors, and moving their elements.

mod build;
mod ops;
mod rules;
mod schemas;

use irpad_base::{arith, complex};
use irpad_ir::prelude::*;

pub use build::*;
pub use ops::*;
pub use schemas::*;

pub static DIALECT: Dialect = Dialect { ops: &[OPS], constant: Some(materialize), ..Dialect::new("tensor") };

fn materialize(cx: &Context, attr: Attr, ty: Type) -> Option<NewOp> {
    arith::materialize(cx, attr, ty).or_else(|| complex::DIALECT.constant?(cx, attr, ty))
}
