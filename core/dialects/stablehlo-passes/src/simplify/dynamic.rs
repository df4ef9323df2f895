//! Rewrites of the ops that take shapes as operands.

use irpad_base::arith;
use irpad_ir::prelude::*;
use irpad_stablehlo::ops::*;
use irpad_stablehlo::types::Class;
use irpad_tensor::shape;

use super::layout::pick;
use super::{forward, replace};
use crate::build::*;
use crate::dynamism::static_form;

pub fn add_patterns(greedy: &mut Greedy) {
    for def in
        [&DYNAMIC_BROADCAST_IN_DIM, &DYNAMIC_GATHER, &DYNAMIC_IOTA, &DYNAMIC_PAD, &DYNAMIC_RESHAPE, &REAL_DYNAMIC_SLICE]
    {
        greedy.add(def, patterns![make_static]);
    }
    greedy.add(&DYNAMIC_BROADCAST_IN_DIM, patterns![broadcast_to_constant, broadcast_to_own_shape, merge_broadcasts]);
    greedy.add(&DYNAMIC_RESHAPE, patterns![merge_reshapes]).add(&DYNAMIC_IOTA, patterns![broadcast_iota]);
    greedy.add(&shape::SHAPE_OF, patterns![shape_of_reshape]);
}

fn make_static(op: Op, rw: &mut Rewriter) -> Option<()> {
    let new = static_form(op, rw)?;
    replace(op, rw, new)
}

fn broadcast_to_constant(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (broadcast, input) = (DynamicBroadcastInDim(op), op.operand(rw, 0));
    let shape = ints(rw, op.operand(rw, 1)).filter(|_| is_static(rw, input) && Class::PLAIN.holds(rw, op.ty(rw)))?;
    let new = broadcast_op(rw, input, broadcast.broadcast_dimensions(rw)).attrs(op.attrs(rw));
    let result = rw.value(new.result(rw.tensor_type(&shape, op.ty(rw).element(rw))));
    let takes_any_shape = |user: Op| {
        is_from(user, rw, &["stablehlo"]) && user.regions(rw).is_empty() && !user.has(rw, Traits::TERMINATOR)
    };
    if !op.value(rw).users(rw).all(takes_any_shape) {
        return replace_converted(rw, op, &[result]);
    }
    rw.replace_uses_retyped(op.value(rw), result);
    rw.erase_op(op);
    Some(())
}

/// Whether a value has the extents that `shape` holds, being made from it or by elementwise ops from such a value.
fn has_shape(ir: &Ir, value: Value, shape: Value) -> bool {
    let is_reshape = |op: Op| op.is(ir, &DYNAMIC_RESHAPE) && op.operand(ir, 1) == shape;
    let is_mapped = |op: Op| {
        (op.interface::<Pointwise>(ir).is_some() || op.is(ir, &CONVERT))
            && op.operands(ir).first().and_then(|first| first.defining_op(ir)).is_some_and(is_reshape)
    };
    shape.defined_by(ir, &shape::SHAPE_OF).is_some_and(|of| of.operand(ir, 0) == value)
        || value.defining_op(ir).is_some_and(|op| is_reshape(op) || is_mapped(op))
}

fn broadcast_to_own_shape(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (broadcast, input) = (DynamicBroadcastInDim(op), op.operand(rw, 0));
    let (dimensions, rank) = (broadcast.broadcast_dimensions(rw), op.ty(rw).rank(rw)?);
    let expands_none = broadcast.known_nonexpanding_dimensions(rw).is_some_and(|kept| kept.len() == rank);
    (dimensions.len() == rank && is_identity(dimensions) && (expands_none || has_shape(rw, input, op.operand(rw, 1))))
        .then_some(())?;
    forward(op, rw, input).or_else(|| replace_converted(rw, op, &[input]))
}

fn merge_broadcasts(op: Op, rw: &mut Rewriter) -> Option<()> {
    let inner = DynamicBroadcastInDim(op.operand(rw, 0).defined_by(rw, &DYNAMIC_BROADCAST_IN_DIM)?);
    let dimensions = pick(DynamicBroadcastInDim(op).broadcast_dimensions(rw), inner.broadcast_dimensions(rw));
    replace(op, rw, dynamic_broadcast_op(rw, inner.input(rw), op.operand(rw, 1), &dimensions))
}

fn merge_reshapes(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (input, shape) = (op.operand(rw, 0), op.operand(rw, 1));
    match input.defined_by(rw, &DYNAMIC_RESHAPE) {
        Some(inner) => replace(op, rw, DYNAMIC_RESHAPE.build().operands(&[inner.operand(rw, 0), shape])),
        None => has_shape(rw, input, shape).then(|| forward(op, rw, input))?,
    }
}

fn shape_of_reshape(op: Op, rw: &mut Rewriter) -> Option<()> {
    forward(op, rw, op.operand(rw, 0).defined_by(rw, &DYNAMIC_RESHAPE)?.operand(rw, 1))
}

fn broadcast_iota(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (ty, shape, dimension) = (op.ty(rw), op.operand(rw, 0), DynamicIota(op).iota_dimension(rw));
    ty.rank(rw).filter(|&rank| rank > 1)?;
    let wide = shape.ty(rw).with_element(rw, Type::I64);
    let extents = match Class::INDEX.holds(rw, shape.ty(rw)) {
        true => rw.value(arith::INDEX_CAST.build().operand(shape).result(wide)),
        false => convert(rw, shape, wide),
    };
    let length = rw.value(block_op(rw, extents, &[dimension], &[1]));
    let row = rw.tensor_type(&[ty.extent(rw, dimension as usize)], ty.element(rw));
    let row = rw.value(DYNAMIC_IOTA.build().operand(length).prop("iota_dimension", rw.i64_attr(0)).result(row));
    replace(op, rw, dynamic_broadcast_op(rw, row, shape, &[dimension]))
}
