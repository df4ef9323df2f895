//! StableHLO 1.17, its client dialect [`chlo`], and the [`check`] ops of its tests.
//!
//! Each family under [`ops`] holds schemas, definitions and shape functions. A shape function also checks the op's
//! constraints, and names the one that fails by its id in the specification. What the ops compute is in `eval`.

/// Fails with a message that names a constraint of the specification, unless the condition holds.
macro_rules! require {
    ($id:expr, $condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err($crate::rules::violation($id, format_args!($($message)+))),
        }
    };
}

pub mod attrs;
pub mod check;
pub mod chlo;
mod eval;
pub mod ops;
mod quantized;
mod rules;
pub mod shape;
mod syntax;
pub mod types;

pub use eval::chlo::apply as evaluate_elementwise;
pub use eval::elementwise::{comparison, convert_register, element_prim};
pub use eval::layout::slice_view;
use irpad_ir::prelude::*;

pub static DIALECTS: &[&Dialect] = &[&DIALECT, &chlo::DIALECT, &check::DIALECT];
pub static PASSES: &[&PassDef] = &[];

pub static DIALECT: Dialect = Dialect {
    ops: ops::OPS,
    types: &[&types::TOKEN_TYPE, &types::FUTURE_TYPE],
    attrs: attrs::ITEMS,
    constant: Some(|cx, attr, ty| materialize(&ops::CONSTANT, cx, attr, ty)),
    ..Dialect::new("stablehlo")
};

fn materialize(constant: &'static OpDef, cx: &Context, attr: Attr, ty: Type) -> Option<NewOp> {
    (attr.is_elements(cx) && attr.ty(cx) == Some(ty)).then(|| constant.build().prop("value", attr))
}
