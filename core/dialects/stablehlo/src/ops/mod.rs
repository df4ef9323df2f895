//! The ops, by family.

mod communication;
mod contraction;
mod control;
mod custom_call;
mod dynamic;
mod elementwise;
mod indexing;
mod layout;
mod numerics;
mod reduction;

pub use communication::*;
pub use contraction::*;
pub use control::*;
pub use custom_call::*;
pub use dynamic::*;
pub use elementwise::*;
pub use indexing::*;
use irpad_ir::prelude::*;
pub use layout::*;
pub use numerics::*;
pub use reduction::*;

use crate::types::compatible;

pub static OPS: &[&[&OpDef]] = &[
    communication::OPS,
    contraction::OPS,
    control::OPS,
    custom_call::OPS,
    dynamic::OPS,
    elementwise::OPS,
    indexing::OPS,
    layout::OPS,
    numerics::OPS,
    reduction::OPS,
];

pub(crate) type ShapeFunction = fn(Op, &Query) -> Result<Types>;

/// An op whose effects are not known.
const fn effectful(name: &'static str, schema: &'static Schema, shape: ShapeFunction) -> OpDef {
    OpDef::new(name, schema).infer_with(shape, compatible)
}

/// An op without effects. It can still fail where the verifier could not check its shapes.
pub(crate) const fn computes(name: &'static str, schema: &'static Schema, shape: ShapeFunction) -> OpDef {
    effectful(name, schema, shape).is(Traits::NO_EFFECTS).speculatable(has_static_operands)
}

/// An op with the effects of its regions.
pub(crate) const fn nests(name: &'static str, schema: &'static Schema, shape: ShapeFunction) -> OpDef {
    effectful(name, schema, shape).recursively_pure().speculatable(has_static_operands)
}

fn has_static_operands(op: Op, ir: &Ir) -> bool {
    op.operands(ir).iter().map(|operand| operand.ty(ir)).all(|ty| !ty.is_tensor(ir) || ty.static_shape(ir).is_some())
}
