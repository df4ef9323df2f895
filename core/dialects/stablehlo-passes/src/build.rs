//! Reading constants, and creating the ops that many rewrites need.

use irpad_eval::{Scalar, attr_to_scalar, elem_of, scalar_to_attr};
use irpad_ir::prelude::*;
use irpad_stablehlo::attrs::Direction;
use irpad_stablehlo::ops::*;
use irpad_stablehlo::types::Class;

pub fn is_from(op: Op, ir: &Ir, dialects: &[&str]) -> bool {
    op.dialect(ir).is_some_and(|dialect| dialects.contains(&dialect.name))
}

/// The shape of a ranked value. An unranked one looks like a scalar.
pub fn shape_of(ir: &Ir, value: Value) -> Dims {
    value.ty(ir).shape(ir).unwrap_or_default().into()
}

pub fn is_static(ir: &Ir, value: Value) -> bool {
    value.ty(ir).static_shape(ir).is_some()
}

/// The integers of a constant.
pub fn ints(ir: &Ir, value: Value) -> Option<Vec<i64>> {
    value.constant(ir)?.as_dense(ir)?.to_i64s(ir)
}

/// The one number that all elements of a constant are. A quantized constant does not hold its numbers.
pub fn splat(ir: &Ir, value: Value) -> Option<Scalar> {
    attr_to_scalar(ir, value.constant(ir).filter(|_| !Class::QUANTIZED.holds(ir, value.ty(ir)))?)
}

pub fn is_identity(dimensions: &[i64]) -> bool {
    dimensions.iter().copied().eq(0..dimensions.len() as i64)
}

pub fn constant(rw: &mut Rewriter, data: Attr) -> Value {
    rw.value(CONSTANT.build().prop("value", data))
}

/// The data of a static type in which every element is `number`.
pub fn filled(cx: &Context, ty: Type, number: i64) -> Option<Attr> {
    ty.static_shape(cx).filter(|_| Class::PLAIN.holds(cx, ty))?;
    scalar_to_attr(cx, ty, &Scalar::from_i64(elem_of(cx, ty).ok()?, number))
}

/// A constant of integers: one for each element, or one for all.
pub fn int_constant(rw: &mut Rewriter, shape: &[i64], element: Type, values: &[i64]) -> Result<Value> {
    let data = rw.dense_ints_attr(rw.tensor_type(shape, element), values)?;
    Ok(constant(rw, data))
}

/// An elementwise op whose result has the type of its last operand.
pub fn apply(rw: &mut Rewriter, def: &'static OpDef, operands: &[Value]) -> Value {
    rw.value(def.build().operands(operands).result(operands[operands.len() - 1].ty(rw)))
}

pub fn compare(rw: &mut Rewriter, direction: Direction, lhs: Value, rhs: Value) -> Value {
    rw.value(COMPARE.build().operands(&[lhs, rhs]).prop("comparison_direction", direction.attr(rw)))
}

/// The value, converted to `ty` unless it has that type.
pub fn convert(rw: &mut Rewriter, value: Value, ty: Type) -> Value {
    if value.ty(rw) == ty { value } else { rw.value(CONVERT.build().operand(value).result(ty)) }
}

pub fn convert_elements(rw: &mut Rewriter, value: Value, element: Type) -> Value {
    convert(rw, value, value.ty(rw).with_element(rw, element))
}

pub fn reshape(rw: &mut Rewriter, value: Value, shape: &[i64]) -> Value {
    rw.value(RESHAPE.build().operand(value).result(rw.tensor_type(shape, value.ty(rw).element(rw))))
}

pub fn broadcast_op(cx: &Context, value: Value, dimensions: &[i64]) -> NewOp {
    BROADCAST_IN_DIM.build().operand(value).prop("broadcast_dimensions", cx.i64_array_attr(dimensions))
}

pub fn dynamic_broadcast_op(cx: &Context, value: Value, shape: Value, dimensions: &[i64]) -> NewOp {
    DYNAMIC_BROADCAST_IN_DIM
        .build()
        .operands(&[value, shape])
        .prop("broadcast_dimensions", cx.i64_array_attr(dimensions))
}

/// Sets list properties.
pub fn with_lists<const N: usize>(cx: &Context, new: NewOp, names: [&str; N], lists: [&[i64]; N]) -> NewOp {
    names.into_iter().zip(lists).fold(new, |new, (name, list)| new.prop(name, cx.i64_array_attr(list)))
}

pub fn slice_op(cx: &Context, value: Value, lists: [&[i64]; 3]) -> NewOp {
    with_lists(cx, SLICE.build().operand(value), ["start_indices", "limit_indices", "strides"], lists)
}

/// A slice with strides of 1, which must lie inside the value.
pub fn block_op(cx: &Context, value: Value, starts: &[i64], sizes: &[i64]) -> NewOp {
    let limits: Dims = starts.iter().zip(sizes).map(|(start, size)| start + size).collect();
    slice_op(cx, value, [starts, &limits, &vec![1; starts.len()]])
}

/// One element, as a tensor of rank 0.
pub fn element_at(rw: &mut Rewriter, value: Value, index: &[i64]) -> Value {
    let block = rw.value(block_op(rw, value, index, &vec![1; index.len()]));
    reshape(rw, block, &[])
}

pub fn concatenate(rw: &mut Rewriter, parts: &[Value], dimension: i64) -> Value {
    rw.value(CONCATENATE.build().operands(parts).prop("dimension", rw.i64_attr(dimension)))
}

pub fn dimension_size(rw: &mut Rewriter, value: Value, dimension: i64) -> Value {
    rw.value(GET_DIMENSION_SIZE.build().operand(value).prop("dimension", rw.i64_attr(dimension)))
}

/// Replaces the results of an op with values of compatible types.
pub fn replace_converted(rw: &mut Rewriter, op: Op, values: &[Value]) -> Option<()> {
    let pairs: Vec<_> = values.iter().copied().zip(op.result_types(rw)).collect();
    pairs
        .iter()
        .all(|&(value, ty)| value.ty(rw) == ty || Class::PLAIN.holds(rw, ty) && ty.is_tensor(rw))
        .then_some(())?;
    let values: Vec<_> = pairs.into_iter().map(|(value, ty)| convert(rw, value, ty)).collect();
    rw.replace_op(op, &values);
    Some(())
}

/// Calls `rewrite` on each op inside `root`, outer ones first, with the cursor before it. An error is put on that op.
pub fn rewrite_each(root: Op, rw: &mut Rewriter, rewrite: &mut dyn FnMut(Op, &mut Rewriter) -> Result) -> Result {
    for op in root.pre_order(rw).filter(|&op| op != root).collect::<Vec<_>>() {
        if !op.is_erased(rw) {
            rw.focus(op);
            rewrite(op, rw).and_then(|()| rw.check()).map_err(|error| op.blame(rw, error))?;
        }
    }
    Ok(())
}
