//! The `tensor` dialect: making tensors, and moving their elements.

mod build;
mod casts;
mod elements;
mod eval;
mod loops;
mod ops;
mod padding;
mod reshapes;
mod rules;
mod schemas;
mod slices;

use irpad_base::{arith, complex};
use irpad_ir::prelude::*;

pub use build::*;
pub use casts::*;
pub use elements::made_sizes;
pub use ops::*;
pub use reshapes::RESHAPES;
pub use schemas::*;

pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    constant: Some(materialize),
    patterns: &[
        ("tensor.dim", patterns![elements::dim_of_empty]),
        ("scf.for", patterns![loops::carry_sharper_tensor]),
        ("scf.forall", patterns![loops::inline_only_iteration, loops::share_sharper_tensors]),
        ("tensor.dim", patterns![loops::dim_of_forall]),
    ],
    ..Dialect::new("tensor")
};

fn materialize(cx: &Context, attr: Attr, ty: Type) -> Option<NewOp> {
    arith::materialize(cx, attr, ty).or_else(|| complex::DIALECT.constant?(cx, attr, ty))
}
