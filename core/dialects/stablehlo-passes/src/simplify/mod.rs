//! `--stablehlo-aggressive-simplification`.

mod dynamic;
mod elementwise;
mod layout;
mod regions;

use irpad_ir::prelude::*;
use irpad_stablehlo::ops::*;
use irpad_stablehlo::types::Class;

use crate::build::{constant, is_from};
use crate::evaluate::tensor_of_nothing;

pub fn add_patterns(greedy: &mut Greedy) {
    for add in [elementwise::add_patterns, layout::add_patterns, dynamic::add_patterns, regions::add_patterns] {
        add(greedy);
    }
    greedy.add(&CUSTOM_CALL, patterns![register_config]).add_for_any(patterns![name_empty_tensors]);
}

/// The entries of two dictionaries, and of the dictionaries in both. Those of `newer` win, except for a payload.
fn merged(cx: &Context, older: Attr, newer: Attr) -> Attr {
    let (Some(old), Some(new)) = (older.as_dict(cx), newer.as_dict(cx)) else { return newer };
    let update = |&(name, value): &NamedAttr| match older.get(cx, name.as_str(cx)) {
        Some(earlier) if name.as_str(cx) == "xla_metadata_payload" => (name, earlier),
        Some(earlier) => (name, merged(cx, earlier, value)),
        None => (name, value),
    };
    let only_old = old.iter().copied().filter(|(name, _)| newer.get(cx, name.as_str(cx)).is_none());
    cx.dict_attr(only_old.chain(new.iter().map(update)))
}

/// Replaces an op with a value of its type, whose op takes over the discardable attributes.
pub fn forward(op: Op, rw: &mut Rewriter, value: Value) -> Option<()> {
    (value.ty(rw) == op.ty(rw) && value != op.value(rw)).then_some(())?;
    if let Some(source) = value.defining_op(rw).filter(|_| op.attrs(rw) != Attr::EMPTY_DICT) {
        rw.set_attrs(source, merged(rw, source.attrs(rw), op.attrs(rw)));
    }
    rw.replace_op(op, &[value]);
    Some(())
}

/// Replaces an op with a new one that has its results and its discardable attributes.
fn replace(op: Op, rw: &mut Rewriter, new: NewOp) -> Option<()> {
    rw.replace_with(op, new.attrs(op.attrs(rw)));
    Some(())
}

fn replace_with_data(op: Op, rw: &mut Rewriter, data: Attr) -> Option<()> {
    replace(op, rw, CONSTANT.build().prop("value", data))
}

/// Moves a dictionary from `mhlo.backend_config` to the property that the typed API reads.
fn register_config(op: Op, rw: &mut Rewriter) -> Option<()> {
    let config = op.attr(rw, "mhlo.backend_config").filter(|config| config.as_dict(rw).is_some())?;
    let is_free = CustomCall(op).backend_config(rw).is_none_or(|old| old.as_str(rw) == Some(""));
    (is_free && CustomCall(op).api_version(rw) == 1).then_some(())?;
    rw.set_attr(op, "mhlo.backend_config", None);
    rw.set_attr(op, "backend_config", config);
    rw.set_attr(op, "api_version", rw.int_attr(Type::I32, 4));
    Some(())
}

/// Makes constants of the results and operands that have no elements.
fn name_empty_tensors(op: Op, rw: &mut Rewriter) -> Option<()> {
    let data = |ir: &Ir, value: Value| {
        let ty = value.ty(ir);
        let is_empty = ty.is_tensor(ir) && ty.element_count(ir) == Some(0) && Class::PLAIN.holds(ir, ty);
        (is_empty && value.constant(ir).is_none() && !value.is_unused(ir)).then(|| tensor_of_nothing(ir, ty))?
    };
    let values = op.results(rw).iter().chain(op.operands(rw)).copied().enumerate();
    let empty: Vec<_> = values.filter_map(|(at, value)| Some((at, value, data(rw, value)?))).collect();
    (!empty.is_empty() && is_from(op, rw, &["stablehlo"]) && op.has_no_effects(rw)).then_some(())?;
    for (at, value, data) in empty {
        let nothing = constant(rw, data);
        match at.checked_sub(op.results(rw).len()) {
            Some(position) => rw.set_operand(op, position, nothing),
            None => rw.replace_uses(value, nothing),
        }
    }
    Some(())
}
