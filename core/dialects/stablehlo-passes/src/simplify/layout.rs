//! Rewrites of the ops that move elements.

use irpad_ir::prelude::*;
use irpad_stablehlo::ops::*;
use irpad_stablehlo::types::Class;

use super::{forward, replace, replace_with_data};
use crate::build::*;
use crate::evaluate::evaluate;

/// The most operands that flattening gives a concatenation.
const WIDEST_CONCATENATION: usize = 1024;

pub fn add_patterns(greedy: &mut Greedy) {
    greedy
        .add(&BROADCAST_IN_DIM, patterns![broadcast_nothing, merge_broadcasts])
        .add(&RESHAPE, patterns![merge_reshapes]);
    greedy.add(&TRANSPOSE, patterns![transpose_nothing, merge_transposes]).add(&REVERSE, patterns![reverse_less]);
    greedy
        .add(&CONCATENATE, patterns![flatten_concatenation])
        .add(&SLICE, patterns![slice_everything, slice_concatenation]);
    greedy.add(&PAD, patterns![pad_nothing]).add(&IOTA, patterns![known_result, broadcast_iota]);
    greedy.add(&GET_DIMENSION_SIZE, patterns![known_result]).add(&GATHER, patterns![gather_once]);
    greedy
        .add(&DYNAMIC_SLICE, patterns![slice_at_constant])
        .add(&DYNAMIC_UPDATE_SLICE, patterns![update_all_or_nothing]);
    greedy.add(&GET_TUPLE_ELEMENT, patterns![take_field]).add(&TUPLE_OP, patterns![repack]);
}

fn known_result(op: Op, rw: &mut Rewriter) -> Option<()> {
    replace_with_data(op, rw, evaluate(op, rw)?)
}

/// A broadcast that repeats nothing is a reshape or a transpose.
fn broadcast_nothing(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (input, dimensions) = (op.operand(rw, 0), Dims::from(BroadcastInDim(op).broadcast_dimensions(rw)));
    if is_identity(&dimensions) && input.ty(rw) == op.ty(rw) {
        return forward(op, rw, input);
    }
    (input.ty(rw).element_count(rw)? == op.ty(rw).element_count(rw)? && op.ty(rw).element_count(rw)? > 0)
        .then_some(())?;
    if dimensions.is_sorted() {
        return replace(op, rw, RESHAPE.build().operand(input));
    }
    (op.ty(rw).rank(rw)? == dimensions.len()).then_some(())?;
    let mut permutation = dimensions.clone();
    (0..).zip(dimensions).for_each(|(from, to)| permutation[to as usize] = from);
    replace(op, rw, TRANSPOSE.build().operand(input).prop("permutation", rw.i64_array_attr(&permutation)))
}

/// The entries of `list` at `positions`.
pub(super) fn pick(list: &[i64], positions: &[i64]) -> Dims {
    positions.iter().map(|&at| list[at as usize]).collect()
}

/// An inner broadcast that is about to become a reshape is left to do so.
fn merge_broadcasts(op: Op, rw: &mut Rewriter) -> Option<()> {
    let inner = BroadcastInDim(op.operand(rw, 0).defined_by(rw, &BROADCAST_IN_DIM)?);
    let count = inner.ty(rw).element_count(rw).filter(|&count| count > 0);
    if count.is_some()
        && inner.input(rw).ty(rw).element_count(rw) == count
        && inner.broadcast_dimensions(rw).is_sorted()
    {
        return None;
    }
    let dimensions = pick(BroadcastInDim(op).broadcast_dimensions(rw), inner.broadcast_dimensions(rw));
    replace(op, rw, broadcast_op(rw, inner.input(rw), &dimensions))
}

fn merge_reshapes(op: Op, rw: &mut Rewriter) -> Option<()> {
    let input = op.operand(rw, 0);
    forward(op, rw, input)
        .or_else(|| replace(op, rw, RESHAPE.build().operand(input.defined_by(rw, &RESHAPE)?.operand(rw, 0))))
}

/// A transpose that moves only dimensions of extent 1 is a reshape.
fn transpose_nothing(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (input, permutation) = (op.operand(rw, 0), Transpose(op).permutation(rw));
    if is_identity(permutation) {
        return forward(op, rw, input);
    }
    let shape = input
        .ty(rw)
        .static_shape(rw)
        .filter(|_| is_static(rw, op.value(rw)) && !Class::PER_AXIS.holds(rw, op.ty(rw)))?;
    permutation
        .iter()
        .filter(|&&from| shape[from as usize] != 1)
        .is_sorted()
        .then(|| replace(op, rw, RESHAPE.build().operand(input)))?
}

fn merge_transposes(op: Op, rw: &mut Rewriter) -> Option<()> {
    let inner = Transpose(op.operand(rw, 0).defined_by(rw, &TRANSPOSE)?);
    let permutation = rw.i64_array_attr(&pick(inner.permutation(rw), Transpose(op).permutation(rw)));
    replace(op, rw, TRANSPOSE.build().operand(inner.input(rw)).prop("permutation", permutation))
}

fn reverse_less(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (input, dimensions) = (op.operand(rw, 0), Reverse(op).dimensions(rw));
    let moved: Dims = dimensions.iter().copied().filter(|&at| input.ty(rw).extent(rw, at as usize) != 1).collect();
    if moved.is_empty() || splat(rw, input).is_some() {
        return forward(op, rw, input);
    }
    (moved.len() < dimensions.len()).then(|| rw.set_attr(op, "dimensions", rw.i64_array_attr(&moved)))
}

/// Drops empty operands, and takes over those of concatenations that nothing else uses.
fn flatten_concatenation(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (operands, dimension) = (op.operands(rw), Concatenate(op).dimension(rw));
    if let &[only] = operands {
        return forward(op, rw, only);
    }
    let mut parts = Vec::new();
    for &operand in operands.iter().filter(|operand| operand.ty(rw).extent(rw, dimension as usize) != 0) {
        let inner = operand.defined_by(rw, &CONCATENATE).filter(|&inner| Concatenate(inner).dimension(rw) == dimension);
        let has_room = |inner: &Op| parts.len() + operands.len() + inner.operands(rw).len() <= WIDEST_CONCATENATION;
        match inner.filter(|inner| operand.has_one_use(rw) && has_room(inner)) {
            Some(inner) => parts.extend(inner.operands(rw)),
            None => parts.push(operand),
        }
    }
    (!parts.is_empty() && parts != operands).then(|| rw.set_operands(op, "inputs", &parts))
}

fn slice_everything(op: Op, rw: &mut Rewriter) -> Option<()> {
    is_static(rw, op.operand(rw, 0)).then(|| forward(op, rw, op.operand(rw, 0)))?
}

/// Concatenates only the operands that the slice reaches.
fn slice_concatenation(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (slice, whole) = (Slice(op), op.operand(rw, 0).defined_by(rw, &CONCATENATE)?);
    let (dimension, strides) = (Concatenate(whole).dimension(rw) as usize, Dims::from(slice.strides(rw)));
    let [mut starts, mut limits] = [slice.start_indices(rw), slice.limit_indices(rw)].map(Dims::from);
    let (mut offset, mut skipped, mut parts) = (0, 0, Vec::new());
    for &part in whole.operands(rw) {
        let end = offset + part.ty(rw).static_shape(rw)?[dimension];
        if end <= starts[dimension] {
            skipped = end;
        } else if offset < limits[dimension] {
            parts.push(part);
        }
        offset = end;
    }
    (!parts.is_empty() && parts.len() < whole.operands(rw).len()).then_some(())?;
    (starts[dimension], limits[dimension]) = (starts[dimension] - skipped, limits[dimension] - skipped);
    let reached = if let [only] = parts[..] { only } else { concatenate(rw, &parts, dimension as i64) };
    replace(op, rw, slice_op(rw, reached, [&starts, &limits, &strides]))
}

fn pad_nothing(op: Op, rw: &mut Rewriter) -> Option<()> {
    let pad = Pad(op);
    if shape_of(rw, pad.input(rw)).contains(&0) && is_static(rw, op.value(rw)) {
        return replace(op, rw, broadcast_op(rw, pad.padding_value(rw), &[]));
    }
    let amounts = [pad.edge_padding_low(rw), pad.edge_padding_high(rw), pad.interior_padding(rw)];
    let adds_nothing = amounts.into_iter().flatten().all(|&amount| amount == 0);
    adds_nothing.then(|| forward(op, rw, pad.input(rw)))?
}

fn broadcast_iota(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (ty, dimension) = (op.ty(rw), Iota(op).iota_dimension(rw));
    ty.rank(rw).filter(|&rank| rank > 1)?;
    let row = rw.tensor_type(&[ty.extent(rw, dimension as usize)], ty.element(rw));
    let row = rw.value(IOTA.build().prop("iota_dimension", rw.i64_attr(0)).result(row));
    replace(op, rw, broadcast_op(rw, row, &[dimension]))
}

/// Starts, moved as little as keeps a block inside a static shape.
fn clamped(ir: &Ir, input: Value, starts: &[i64], sizes: &[i64]) -> Option<Dims> {
    let shape = input.ty(ir).static_shape(ir)?;
    starts
        .iter()
        .zip(shape)
        .zip(sizes)
        .map(|((&start, extent), size)| (size <= extent).then(|| start.clamp(0, extent - size)))
        .collect()
}

/// The integers of a constant. Unsigned ones that do not fit are as large as can be.
fn positions(ir: &Ir, value: Value) -> Option<Vec<i64>> {
    let is_unsigned = Class::UNSIGNED.holds(ir, value.ty(ir));
    Some(ints(ir, value)?.into_iter().map(|at| if is_unsigned && at < 0 { i64::MAX } else { at }).collect())
}

fn slice_at_constant(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (slice, sizes) = (DynamicSlice(op), Dims::from(DynamicSlice(op).slice_sizes(rw)));
    let starts: Dims =
        slice.start_indices(rw).iter().map(|&start| positions(rw, start)?.pop()).collect::<Option<_>>()?;
    replace(op, rw, block_op(rw, slice.input(rw), &clamped(rw, slice.input(rw), &starts, &sizes)?, &sizes))
}

/// A gather at one constant index is a slice.
fn gather_once(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (gather, sizes) = (Gather(op), Dims::from(Gather(op).slice_sizes(rw)));
    let (dims, index) = (gather.dimension_numbers(rw), gather.start_indices(rw));
    (dims.index_vector_dim == 0 && index.ty(rw).rank(rw)? <= 1 && !sizes.contains(&0) && is_static(rw, op.value(rw)))
        .then_some(())?;
    let mut starts = vec![0; sizes.len()];
    dims.start_index_map.iter().zip(positions(rw, index)?).for_each(|(&at, start)| starts[at as usize] = start);
    let block = block_op(rw, gather.input(rw), &clamped(rw, gather.input(rw), &starts, &sizes)?, &sizes);
    if dims.collapsed_slice_dims.is_empty() {
        return replace(op, rw, block);
    }
    let block = rw.value(block);
    replace(op, rw, RESHAPE.build().operand(block))
}

fn update_all_or_nothing(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (input, update) = (op.operand(rw, 0), op.operand(rw, 1));
    if shape_of(rw, update).contains(&0) {
        return forward(op, rw, input);
    }
    is_static(rw, update).then(|| forward(op, rw, update))?
}

fn take_field(op: Op, rw: &mut Rewriter) -> Option<()> {
    forward(op, rw, op.operand(rw, 0).defined_by(rw, &TUPLE_OP)?.operand(rw, GetTupleElement(op).position(rw) as usize))
}

/// A tuple of all the fields of another, in order, is that one.
fn repack(op: Op, rw: &mut Rewriter) -> Option<()> {
    let source = |(at, field): (i64, &Value)| {
        let get = GetTupleElement(field.defined_by(rw, &GET_TUPLE_ELEMENT)?);
        (get.position(rw) == at).then(|| get.tuple(rw))
    };
    let whole = source((0, op.operands(rw).first()?))?;
    (0..).zip(op.operands(rw)).all(|field| source(field) == Some(whole)).then(|| forward(op, rw, whole))?
}
