//! Inlining must leave dimensions and symbols valid, and affine loops free of effects that they cannot describe.

use irpad_ir::interfaces::Inlining;
use irpad_ir::prelude::*;

use crate::{APPLY, is_valid_dim, is_valid_symbol};

pub static INLINING: Inlining = Inlining { may_copy, may_receive };

fn is_affine(op: Op, ir: &Ir) -> bool {
    op.dialect(ir).is_some_and(|dialect| dialect.name == "affine")
}

fn may_receive(_: Op, body: Region, ir: &Ir) -> bool {
    let is_structured = |op: Op| is_affine(op, ir) && !op.regions(ir).is_empty();
    let is_access = |op: Op| is_affine(op, ir) && op.regions(ir).is_empty();
    body.only_block(ir).is_some()
        && body.ops(ir).all(|op| (op.has_no_effects(ir) && !is_structured(op)) || is_access(op))
}

fn may_copy(op: Op, call: Op, ir: &Ir) -> bool {
    let (Some(parent), Some(interface)) = (call.parent_op(ir), call.interface::<Call>(ir)) else { return false };
    let has_symbols = op.named_properties(ir).any(|(_, attr)| {
        attr.as_map(ir).is_some_and(|map| map.symbols > 0) || attr.as_set(ir).is_some_and(|set| set.symbols > 0)
    });
    let stays_valid = |value: Value| match value.def(ir) {
        ValueDef::Result(definer, _) => value.constant(ir).is_some() || (definer.is(ir, &APPLY) && !has_symbols),
        ValueDef::Argument(block, _) if block.parent_op(ir).is_some_and(|owner| is_affine(owner, ir)) => true,
        ValueDef::Argument(_, at) => {
            let passed = call.field(ir, interface.arguments).get(at as usize);
            passed.is_some_and(|&passed| is_valid_symbol(ir, passed) || (!has_symbols && is_valid_dim(ir, passed)))
        }
    };
    let indices_stay_valid = || op.operands(ir).iter().all(|&value| value.ty(ir) != Type::INDEX || stays_valid(value));
    parent.has(ir, Traits::AFFINE_SCOPE)
        || (is_affine(parent, ir) && (op.has(ir, Traits::TERMINATOR) || indices_stay_valid()))
}
