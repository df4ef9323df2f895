//! The `shape` dialect: computing with shapes, and stating what must hold of them.

mod constraints;
mod eval;
mod folds;
mod lower;
mod ops;
mod rewrites;
mod rules;
mod schemas;
mod syntax;

use irpad_base::arith;
use irpad_eval::StoredAs;
use irpad_ir::prelude::*;

pub use constraints::{CONVERT_CONSTRAINTS, REMOVE_CONSTRAINTS, SHAPE_TO_SHAPE};
pub use lower::CONVERT_TO_STD;
pub use ops::*;
pub use schemas::*;

pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    types: &[&SHAPE_TYPE, &SIZE_TYPE, &VALUE_SHAPE_TYPE, &WITNESS_TYPE],
    is_open: true,
    constant: Some(materialize),
    patterns: &[
        ("tensor.cast", patterns![rewrites::cast_of_constant_shape, rewrites::cast_of_shape_of]),
        ("tensor.extract", patterns![rewrites::extract_of_shape_of]),
    ],
    verify_attr: Some(rules::library_attr),
    ..Dialect::new("shape")
};

const fn stored(name: &'static str, stored_as: &'static StoredAs) -> ItemDef {
    ItemDef { extension: Some(stored_as), ..ItemDef::new(name, ItemBody::None) }
}

/// A list of extents, or an error.
pub static SHAPE_TYPE: ItemDef = stored("shape.shape", &StoredAs(|_, cx| Some(extent_tensor_type(cx, DYNAMIC))));
/// An extent, or an error.
pub static SIZE_TYPE: ItemDef = stored("shape.size", &StoredAs(|_, _| Some(Type::INDEX)));
/// A value together with a shape.
pub static VALUE_SHAPE_TYPE: ItemDef = ItemDef::new("shape.value_shape", ItemBody::None);
/// The proof that a constraint holds.
pub static WITNESS_TYPE: ItemDef = stored("shape.witness", &StoredAs(|_, _| Some(Type::I1)));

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

/// Describes a `shape.const_shape`, whose type is a tensor unless another is given.
pub fn const_shape(cx: &Context, extents: &[i64]) -> NewOp {
    CONST_SHAPE.build().prop("shape", extents_attr(cx, extents))
}

/// Describes a `shape.const_witness`.
pub fn const_witness(passing: bool) -> NewOp {
    CONST_WITNESS.build().prop("passing", Attr::bool(passing))
}

fn materialize(cx: &Context, attr: Attr, ty: Type) -> Option<NewOp> {
    let holds = |def: &'static OpDef| {
        let property = &def.schema.properties[0];
        (property.kind.accepts)(cx, attr).then(|| def.build().prop(property.name, attr))
    };
    let constant = if ty.is(cx, &SHAPE_TYPE) || is_extent_tensor(cx, ty) {
        holds(&CONST_SHAPE).filter(|_| attr.ty(cx).is_some_and(|own| rules::holds_constant(cx, own, ty)))
    } else if ty.is(cx, &SIZE_TYPE) {
        holds(&CONST_SIZE)
    } else if ty.is(cx, &WITNESS_TYPE) {
        holds(&CONST_WITNESS)
    } else {
        None
    };
    constant.or_else(|| arith::materialize(cx, attr, ty))
}
