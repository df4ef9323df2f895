//! `arith.constant`, and creating one.

use irpad_ir::prelude::*;

use super::{CONSTANT, Constant};

/// The dialect's constant op for a fold: `arith.constant`, or `ub.poison`.
pub fn materialize(cx: &Context, attr: Attr, ty: Type) -> Option<NewOp> {
    let is_constant = attr.ty(cx) == Some(ty) && check(cx, attr, ty).is_ok();
    if is_constant { Some(CONSTANT.build().prop("value", attr)) } else { crate::ub::materialize(cx, attr, ty) }
}

/// Creates an `arith.constant` of a typed attribute.
pub fn constant(rw: &mut Rewriter, attr: Attr) -> Value {
    rw.value(CONSTANT.build().prop("value", attr).result(attr.ty(rw).unwrap_or(Type::NONE)))
}

/// Creates a small whole number of an integer, index or float type, or a splat of it.
pub fn int_constant(rw: &mut Rewriter, ty: Type, value: i64) -> Value {
    constant(rw, rw.number_attr(ty, value).unwrap_or(Attr::UNIT))
}

pub fn index_constant(rw: &mut Rewriter, value: i64) -> Value {
    constant(rw, rw.index_attr(value))
}

/// The value itself, or a new `index` constant for an integer attribute.
pub fn mixed_index(rw: &mut Rewriter, index: Mixed) -> Value {
    index.as_value().unwrap_or_else(|| index_constant(rw, index.constant_i64(rw).unwrap_or_default()))
}

fn check(cx: &Context, attr: Attr, ty: Type) -> Result {
    ensure!(!ty.is_int(cx) || ty.is_signless(cx), "needs a signless integer, not {}", ty.show(cx));
    let is_number = matches!(attr.kind(cx), AttrKind::Int(..) | AttrKind::Float(..));
    ensure!(is_number || attr.is_elements(cx), "holds an integer, a float or elements, not {}", attr.show(cx));
    let is_splat = attr.as_dense(cx).is_some_and(Dense::is_splat);
    ensure!(is_splat || !ty.is_scalable(cx), "can only be a splat when its vector is scalable");
    Ok(())
}

pub(super) fn verify(op: Op, ir: &Ir) -> Result {
    check(ir, Constant(op).contents(ir), op.ty(ir))
}

pub(super) fn names(op: Op, ir: &Ir, name: &mut dyn FnMut(Value, &str)) {
    let text = match Constant(op).contents(ir).kind(ir) {
        AttrKind::Int(Type::I1, value) => (!value.is_zero()).to_string(),
        AttrKind::Int(Type::INDEX, value) => format!("c{}", value.to_decimal(true)),
        AttrKind::Int(_, value) => format!("c{}_i{}", value.to_decimal(true), value.width()),
        _ => "cst".into(),
    };
    name(op.value(ir), &text);
}
