//! Creating tensor ops.

use irpad_base::arith;
use irpad_ir::prelude::*;

use super::ops::*;
pub use super::rules::{concat_shape, padded_shape};
use super::schemas::Pad;
use crate::mixed::{self, Index, Indices};
use crate::reassociation::{self, Groups};
use crate::slice::Slice;

/// The extents of a value's type; none if it is a scalar or has no rank.
pub fn shape_of(ir: &Ir, value: Value) -> &[i64] {
    value.ty(ir).shape(ir).unwrap_or_default()
}

/// A `tensor.cast` of the value, or the value itself if it has the type.
pub fn cast_to(rw: &mut Rewriter, value: Value, ty: Type) -> Value {
    if value.ty(rw) == ty { value } else { rw.value(CAST.build().operand(value).result(ty)) }
}

/// A `tensor.dim`, or what it folds to, after a constant for the dimension.
pub fn dim(rw: &mut Rewriter, tensor: Value, dim: usize) -> Value {
    let index = arith::index_constant(rw, dim as i64);
    rw.folded_value(DIM.build().operand(tensor).operand(index))
}

/// One extent: the type's if that is static, else a [`dim`].
pub fn size(rw: &mut Rewriter, tensor: Value, at: usize) -> Index {
    match tensor.ty(rw).extent(rw, at) {
        DYNAMIC => dim(rw, tensor, at).into(),
        extent => extent.into(),
    }
}

pub fn sizes(rw: &mut Rewriter, tensor: Value) -> Indices {
    (0..shape_of(rw, tensor).len()).map(|at| size(rw, tensor, at)).collect()
}

pub fn empty(rw: &mut Rewriter, sizes: &[Index], element: Type) -> Value {
    let ty = rw.tensor_type(&mixed::statics(sizes), element);
    rw.value(EMPTY.build().operands(&mixed::values(sizes)).result(ty))
}

/// A `tensor.extract_slice` of type `ty`, or else of the type that drops no dimension.
pub fn extract_slice(rw: &mut Rewriter, source: Value, slice: &Slice, ty: Option<Type>) -> Value {
    let ty = ty.unwrap_or_else(|| source.ty(rw).with_shape(rw, &slice.shape()));
    rw.value(slice.add_to(EXTRACT_SLICE.build().operand(source).result(ty), rw))
}

pub fn insert_slice(rw: &mut Rewriter, source: Value, dest: Value, slice: &Slice) -> Value {
    rw.value(slice.add_to(INSERT_SLICE.build().operand(source).operand(dest), rw))
}

/// Describes a `tensor.collapse_shape`.
pub fn collapse(ir: &Ir, source: Value, groups: &Groups) -> NewOp {
    let ty = source.ty(ir).with_shape(ir, &reassociation::collapsed_shape(shape_of(ir, source), groups));
    COLLAPSE_SHAPE.build().operand(source).prop("reassociation", reassociation::groups_attr(ir, groups)).result(ty)
}

/// Describes a `tensor.expand_shape`.
pub fn expand(cx: &Context, source: Value, ty: Type, groups: &Groups, sizes: &[Index]) -> NewOp {
    let new = EXPAND_SHAPE.build().operand(source).prop("reassociation", reassociation::groups_attr(cx, groups));
    mixed::add(new.result(ty), cx, "static_output_shape", sizes)
}

/// The sizes that `source` expands to in a tensor of `shape`, unless a group has two dynamic extents.
pub fn expanded_sizes(rw: &mut Rewriter, source: Value, shape: &[i64], groups: &Groups) -> Option<Indices> {
    let extents = |group: &[usize]| group.iter().map(|&dim| shape[dim]).collect::<Dims>();
    if groups.iter().any(|group| mixed::dynamic_count(&extents(group)) > 1) {
        return None;
    }
    let before = sizes(rw, source);
    let mut quotients = mixed::Values::new();
    for (group, total) in groups.iter().zip(before).filter(|(group, _)| extents(group).contains(&DYNAMIC)) {
        let rest = reassociation::product(extents(group).into_iter().filter(|&extent| extent != DYNAMIC));
        let operands = [total.materialize(rw), arith::index_constant(rw, rest)];
        quotients.push(rw.folded_value(arith::DIVSI.build().operands(&operands)));
    }
    Some(mixed::merge(shape, &quotients))
}

/// Describes a `tensor.pad` without its body.
pub fn pad_op(cx: &Context, source: Value, ty: Type, low: &[Index], high: &[Index]) -> NewOp {
    mixed::add(mixed::add(PAD.build().operand(source).result(ty), cx, "static_low", low), cx, "static_high", high)
}

/// A body for `tensor.pad` or `tensor.generate` that yields one value everywhere.
pub fn uniform_body(rw: &mut Rewriter, rank: usize, element: Value) -> Region {
    rw.build_region(&vec![Type::INDEX; rank], |rw, _| _ = rw.create(YIELD.build().operand(element)))
}

/// A `tensor.pad` with one value, of type `ty` or else of the type that the paddings give.
pub fn pad(rw: &mut Rewriter, source: Value, low: &[Index], high: &[Index], element: Value, ty: Option<Type>) -> Value {
    let shape = padded_shape(shape_of(rw, source), &mixed::statics(low), &mixed::statics(high));
    let ty = ty.unwrap_or_else(|| rw.tensor_type(&shape, source.ty(rw).element(rw)));
    let body = uniform_body(rw, shape.len(), element);
    rw.value(pad_op(rw, source, ty, low, high).region(body))
}

impl Pad {
    /// The padding, if it is a constant or comes from outside the body.
    pub fn uniform_value(self, ir: &Ir) -> Option<Value> {
        let (body, &value) = (self.body(ir), self.body(ir).yielded(ir).first()?);
        (value.constant(ir).is_some() || !body.defines(ir, value)).then_some(value)
    }

    /// The low and the high paddings.
    pub fn paddings(self, ir: &Ir) -> [Indices; 2] {
        ["low", "high"].map(|field| mixed::read(*self, ir, field))
    }
}
