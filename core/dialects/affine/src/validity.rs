//! Which values may be the dimensions and symbols of a map.
//!
//! A symbol does not change during an affine scope, such as a function. A dimension may also be a loop's counter.

use irpad_ir::prelude::*;

use crate::{APPLY, DELINEARIZE_INDEX, FOR, LINEARIZE_INDEX, PARALLEL};

/// A search through the ops that compute a value gives up after this many, to keep verifying linear.
const MOST_STEPS: usize = 200;

fn is_top_level(ir: &Ir, value: Value) -> bool {
    value.block(ir).and_then(|block| block.parent_op(ir)).is_some_and(|op| op.has(ir, Traits::AFFINE_SCOPE))
}

/// The region of the nearest affine scope around an op.
pub(crate) fn scope_of(ir: &Ir, op: Op) -> Option<Region> {
    op.self_and_ancestors(ir)
        .find(|op| op.parent_op(ir).is_some_and(|parent| parent.has(ir, Traits::AFFINE_SCOPE)))?
        .parent_region(ir)
}

pub(crate) fn is_counter(ir: &Ir, value: Value) -> bool {
    let owner = value.argument_of(ir).and_then(|block| block.parent_op(ir));
    owner.is_some_and(|op| op.is(ir, &PARALLEL) || (op.is(ir, &FOR) && value.position(ir) == 0))
}

/// What must be symbols for the extent that a `dim` op reads to be one.
fn extent_needs(ir: &Ir, dim: Op) -> Option<Option<Value>> {
    let mut source = dim.operand(ir, 0);
    if is_top_level(ir, source) {
        return Some(None);
    }
    let (_, axis) = (source.defining_op(ir)?, usize::try_from(dim.operand(ir, 1).constant_i64(ir)?).ok()?);
    for _ in 0..MOST_STEPS {
        let Some(cast) = source.defining_op(ir).filter(|op| op.name(ir) == "memref.cast") else { break };
        source = cast.operand(ir, 0);
    }
    let (producer, shape) = (source.defining_op(ir)?, source.ty(ir).shape(ir)?);
    ["memref.alloc", "memref.view", "memref.subview"].contains(&producer.name(ir)).then_some(())?;
    let earlier = shape.get(..axis)?.iter().filter(|&&extent| extent == DYNAMIC).count();
    if *shape.get(axis)? == DYNAMIC { producer.field(ir, "sizes").get(earlier).copied().map(Some) } else { Some(None) }
}

/// Whether a value is a symbol, or a dimension if that is allowed, in `scope`. `None` if the search gave up.
pub(crate) fn is_valid_in(ir: &Ir, value: Value, scope: Option<Region>, allows_dim: bool) -> Option<bool> {
    let mut pending: SmallVec<[_; 8]> = smallvec![(value, allows_dim)];
    for _ in 0..MOST_STEPS {
        let Some((value, allows_dim)) = pending.pop() else { return Some(true) };
        if value.ty(ir) != Type::INDEX {
            return Some(false);
        }
        let is_outside = scope.zip(value.region(ir)).is_some_and(|(scope, home)| home.encloses(ir, scope));
        if is_outside
            || is_top_level(ir, value)
            || value.constant(ir).is_some()
            || (allows_dim && is_counter(ir, value))
        {
            continue;
        }
        let Some(op) = value.defining_op(ir) else { return Some(false) };
        if matches!(op.name(ir), "memref.dim" | "tensor.dim") {
            let Some(needs) = extent_needs(ir, op) else { return Some(false) };
            pending.extend(needs.map(|size| (size, false)));
        } else if op.regions(ir).is_empty()
            && op.has_no_effects(ir)
            && (op.has(ir, Traits::SPECULATABLE) || op.is_speculatable(ir))
        {
            let keeps_dims = allows_dim && [&APPLY, &DELINEARIZE_INDEX, &LINEARIZE_INDEX].contains(&op.def(ir));
            pending.extend(op.operands(ir).iter().map(|&operand| (operand, keeps_dims)));
        } else {
            return Some(false);
        }
    }
    None
}

fn own_scope(ir: &Ir, value: Value) -> Option<Region> {
    scope_of(ir, value.defining_op(ir)?)
}

/// Whether a value may be a symbol where it is defined.
pub fn is_valid_symbol(ir: &Ir, value: Value) -> bool {
    is_valid_in(ir, value, own_scope(ir, value), false) == Some(true)
}

/// Whether a value may be a dimension where it is defined.
pub fn is_valid_dim(ir: &Ir, value: Value) -> bool {
    is_valid_in(ir, value, own_scope(ir, value), true) == Some(true)
}
