//! Reading the constant operands and properties of ops, and writing new ones.

use irpad_ir::prelude::*;

use crate::ops::{CONST, CONST_SHAPE, PAD, RESHAPE, SLICE, TRANSPOSE};
use crate::types::{shape_len, shape_type};

/// An extent as a type has it. In a shape, -1 is the dynamic one.
pub fn from_extent(extent: i64) -> i64 {
    if extent == -1 { DYNAMIC } else { extent }
}

/// The extents of a constant `!tosa.shape`.
pub fn extents(ir: &Ir, shape: Value) -> Option<Dims> {
    known_extents(&Query::new(ir), shape)
}

pub(crate) fn known_extents(q: &Query, shape: Value) -> Option<Dims> {
    let (len, values) = (shape_len(q, q.type_of(shape))?, q.constant_of(shape)?.to_i64s(q)?);
    values.get(..len).map(Dims::from)
}

/// The one element of a constant such as a zero point or a shift.
pub fn scalar(ir: &Ir, value: Value) -> Option<Attr> {
    value.constant(ir)?.scalar_or_splat(ir)
}

/// The one element of a constant of integers, or zero for a float that is zero.
pub fn integer(ir: &Ir, value: Value) -> Option<i64> {
    let scalar = scalar(ir, value)?;
    scalar.as_i64(ir).or_else(|| scalar.as_float(ir)?.is_zero().then_some(0))
}

/// A property that lists integers, or nothing if the op has none of that name.
pub fn list<'i>(op: Op, ir: &'i Ir, name: &str) -> &'i [i64] {
    op.property(ir, name).and_then(|attr| attr.as_i64_array(ir)).unwrap_or_default()
}

/// The axis of a verified op that has one.
pub fn axis(op: Op, ir: &Ir) -> usize {
    op.property(ir, "axis").and_then(|axis| axis.as_i64(ir)).unwrap_or(0) as usize
}

pub(crate) fn materialize(cx: &Context, attr: Attr, ty: Type) -> Option<NewOp> {
    let def = if shape_len(cx, ty).is_some() { &CONST_SHAPE } else { &CONST };
    let fits = def.schema.results[0].rule.accepts(cx, ty) && attr.is_elements(cx);
    fits.then(|| def.build().prop("values", attr).result(ty))
}

/// Creates a constant `!tosa.shape`.
pub fn new_shape(rw: &mut Rewriter, extents: &[i64]) -> Value {
    let extents: Dims = extents.iter().map(|&extent| if extent == DYNAMIC { -1 } else { extent }).collect();
    let values = rw.dense_ints_attr(rw.tensor_type(&[extents.len() as i64], Type::INDEX), &extents).ok();
    rw.value(CONST_SHAPE.build().prop("values", values).result(shape_type(rw, extents.len())))
}

/// Creates a `tosa.const` of type `ty`. Without values, it fails to verify.
pub fn new_const(rw: &mut Rewriter, ty: Type, values: Option<Attr>) -> Value {
    rw.value(CONST.build().prop("values", values).result(ty))
}

/// Creates a tensor of one small number, such as a zero point.
pub fn new_single(rw: &mut Rewriter, element: Type, number: i64) -> Value {
    let ty = rw.tensor_type(&[1], element);
    let stored = ty.with_element(rw, crate::stored_element(rw, element));
    new_const(rw, ty, rw.number_attr(stored, number))
}

/// Creates a reshape. At most one extent may be dynamic.
pub fn reshape(rw: &mut Rewriter, input: Value, shape: &[i64]) -> Value {
    let (ty, shape) = (rw.tensor_type(shape, input.ty(rw).element(rw)), new_shape(rw, shape));
    rw.value(RESHAPE.build().operands(&[input, shape]).result(ty))
}

/// Describes a transpose, whose result type is inferred unless it is given.
pub fn transpose(cx: &Context, input: Value, permutation: &[usize]) -> NewOp {
    let perms: Vec<i32> = permutation.iter().map(|&axis| axis as i32).collect();
    TRANSPOSE.build().operand(input).prop("perms", cx.i32_array_attr(&perms))
}

/// Creates the shapes of a slice, and describes it.
pub(crate) fn slice(rw: &mut Rewriter, input: Value, start: &[i64], size: &[i64]) -> NewOp {
    SLICE.build().operands(&[input, new_shape(rw, start), new_shape(rw, size)])
}

/// Creates the shape of a pad, and describes it.
pub(crate) fn pad(rw: &mut Rewriter, input: Value, padding: &[i64], filler: Value) -> NewOp {
    PAD.build().operands(&[input, new_shape(rw, padding), filler])
}
