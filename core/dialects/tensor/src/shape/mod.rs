//! The `shape` dialect: computing with shapes, and stating what must hold of them.

mod ops;
mod rules;
mod schemas;
mod syntax;

use irpad_base::arith;
use irpad_ir::prelude::*;

pub use ops::*;
pub use schemas::*;

pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    types: &[&SHAPE_TYPE, &SIZE_TYPE, &VALUE_SHAPE_TYPE, &WITNESS_TYPE],
    is_open: true,
    constant: Some(materialize),
    verify_attr: Some(rules::library_attr),
    ..Dialect::new("shape")
};

/// A list of extents, or an error.
pub static SHAPE_TYPE: ItemDef = ItemDef::new("shape.shape", ItemBody::None);
/// An extent, or an error.
pub static SIZE_TYPE: ItemDef = ItemDef::new("shape.size", ItemBody::None);
/// A value together with a shape.
pub static VALUE_SHAPE_TYPE: ItemDef = ItemDef::new("shape.value_shape", ItemBody::None);
/// The proof that a constraint holds.
pub static WITNESS_TYPE: ItemDef = ItemDef::new("shape.witness", ItemBody::None);

/// Whether the type is a tensor of `index` with rank 1.
pub fn is_extent_tensor(cx: &Context, ty: Type) -> bool {
    ty.is_tensor(cx) && ty.rank(cx) == Some(1) && ty.element(cx) == Type::INDEX
}

/// The type of the extents of a shape of this rank, which may be [`DYNAMIC`].
pub fn extent_tensor_type(cx: &Context, rank: i64) -> Type {
    cx.tensor_type(&[rank], Type::INDEX)
}

/// The attribute of a constant shape.
pub fn extents_attr(cx: &Context, extents: &[i64]) -> Option<Attr> {
    cx.dense_ints_attr(extent_tensor_type(cx, extents.len() as i64), extents).ok()
}

fn materialize(cx: &Context, attr: Attr, ty: Type) -> Option<NewOp> {
    let holds = |def: &'static OpDef| {
        let property = &def.schema.properties[0];
        (property.kind.accepts)(cx, attr).then(|| def.build().prop(property.name, attr))
    };
    let constant = if ty.is(cx, &SHAPE_TYPE) || is_extent_tensor(cx, ty) {
        holds(&CONST_SHAPE).filter(|_| attr.ty(cx).is_some_and(|own| rules::same_shape_type(cx, own, ty)))
    } else if ty.is(cx, &SIZE_TYPE) {
        holds(&CONST_SIZE)
    } else if ty.is(cx, &WITNESS_TYPE) {
        holds(&CONST_WITNESS)
    } else {
        None
    };
    constant.or_else(|| arith::materialize(cx, attr, ty))
}
