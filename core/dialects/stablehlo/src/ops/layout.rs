//! The ops that move elements to places that their attributes fix.

use irpad_eval::Eval;
use irpad_ir::prelude::*;
use irpad_ir::types::element_count;

use super::{Retyping, computes};
use crate::attrs::Ints;
use crate::eval::layout as eval;
use crate::quantized;
use crate::rules::*;
use crate::shape::*;
use crate::syntax::{LEADING_OPERANDS, RANGES, SAME_TYPE};
use crate::types::*;

schema! {
    Iota {
        results { output: VALUES }
        properties { iota_dimension: I64Attr }
        syntax "`dim` `=` $iota_dimension attr-dict `:` type($output)"
    }
    Broadcast {
        operands { input: VALUES }
        results { result: VALUES }
        properties { broadcast_sizes: Ints }
        syntax "$input `,` `sizes` `=` $broadcast_sizes attr-dict `:` functional-type(operands, results)"
    }
    BroadcastInDim {
        operands { input: ANY_VALUES }
        results { result: ANY_VALUES }
        properties { broadcast_dimensions: Ints }
        syntax "$input `,` `dims` `=` $broadcast_dimensions attr-dict `:` functional-type(operands, results)"
    }
    Transpose {
        operands { input: ANY_VALUES }
        results { result: ANY_VALUES }
        properties { permutation: Ints }
        syntax "$input `,` `dims` `=` $permutation attr-dict `:` functional-type(operands, results)"
    }
    Reverse {
        operands { input: VALUES }
        results { result: VALUES }
        properties { dimensions: Ints }
        syntax "operands `,` `dims` `=` $dimensions attr-dict `:` custom<SameType>()" directives [&SAME_TYPE]
    }
    Slice {
        operands { input: VALUES }
        results { result: VALUES }
        properties { start_indices: Ints, limit_indices: Ints, strides: Ints }
        syntax "$input custom<Ranges>($start_indices, $limit_indices, $strides) attr-dict
            `:` functional-type(operands, results)" directives [&RANGES]
    }
    Pad {
        operands { input: VALUES, padding_value: SCALAR }
        results { result: VALUES }
        properties { edge_padding_low: Ints, edge_padding_high: Ints, interior_padding: Ints }
        syntax "$input `,` $padding_value `,` `low` `=` $edge_padding_low `,` `high` `=` $edge_padding_high
            `,` `interior` `=` $interior_padding attr-dict `:` functional-type(operands, results)"
    }
    Concatenate {
        operands { inputs[]: VALUES }
        results { result: VALUES }
        properties { dimension: I64Attr }
        syntax "custom<LeadingOperands>() `dim` `=` $dimension attr-dict `:` functional-type(operands, results)"
            directives [&LEADING_OPERANDS]
    }
}

ops! {
    /// A tensor whose elements are their own indices along one dimension.
    IOTA = computes("stablehlo.iota", Iota::SCHEMA, iota).with(&Eval(eval::iota));
    /// Repeats a tensor along new leading dimensions. Deprecated for `broadcast_in_dim`.
    BROADCAST = computes("stablehlo.broadcast", Broadcast::SCHEMA, broadcast).with(&Eval(eval::broadcast));
    /// Repeats a tensor; `dims` says which dimension of the result each of the operand's becomes.
    BROADCAST_IN_DIM = computes("stablehlo.broadcast_in_dim", BroadcastInDim::SCHEMA, broadcast_in_dim)
        .with(&Eval(eval::broadcast_in_dim));
    /// The same elements in the same order, under another shape.
    RESHAPE = computes("stablehlo.reshape", Retyping::SCHEMA, reshape).with(&Eval(eval::reshape));
    /// The same bits as elements of another type.
    BITCAST_CONVERT = computes("stablehlo.bitcast_convert", Retyping::SCHEMA, bitcast).with(&Eval(eval::bitcast));
    /// Permutes the dimensions.
    TRANSPOSE = computes("stablehlo.transpose", Transpose::SCHEMA, transpose).with(&Eval(eval::transpose));
    /// Reverses the order of the elements along some dimensions.
    REVERSE = computes("stablehlo.reverse", Reverse::SCHEMA, reverse).with(&Eval(eval::reverse));
    /// The elements from `start` up to `limit`, `stride` apart, in each dimension.
    SLICE = computes("stablehlo.slice", Slice::SCHEMA, slice).with(&Eval(eval::slice));
    /// Puts a value around and between the elements. Negative padding at an edge removes elements.
    PAD = computes("stablehlo.pad", Pad::SCHEMA, pad).with(&Eval(eval::pad));
    /// Joins tensors along a dimension.
    CONCATENATE = computes("stablehlo.concatenate", Concatenate::SCHEMA, concatenate).with(&Eval(eval::concatenate));
}

fn iota(op: Op, q: &Query) -> Result<Types> {
    let result = Ranked::result(op, q)?;
    Class::NUMBER.or_quantized().check(q, result.ty)?;
    ensure!(result.is_static(), "needs a static shape, not {}; 'stablehlo.dynamic_iota' takes one", result.show());
    in_range("C1", "iota_dimension", &[Iota(op).iota_dimension(q)], result.rank())?;
    Ok(smallvec![result.ty])
}

fn broadcast(op: Op, q: &Query) -> Result<Types> {
    let ([operand], sizes) = (Ranked::operands(op, q), Broadcast(op).broadcast_sizes(q));
    at_least("", "broadcast_sizes", sizes, 0)?;
    gives("", op, q, tensor_type(q, &[unbounded(sizes), operand.extents()].concat(), operand.element))
}

/// The result of an op that cannot work out dynamic extents. It may still hand on one bounded dimension.
fn fixed_result<'c>(op: Op, q: &Query<'c>) -> Result<Ranked<'c>> {
    let result = Ranked::result(op, q)?;
    let mut dynamic = result.extents().into_iter().filter(|extent| extent.known().is_none());
    let is_fixed = dynamic.next().is_none_or(|first| first.limit().is_some() && dynamic.next().is_none());
    ensure!(is_fixed, "needs a result that is static but for one bounded dimension, not {}", result.ty.show(q));
    Ok(result)
}

/// The constraints that the static and the dynamic broadcast share.
pub(super) fn check_broadcast(cx: &Context, operand: Ranked, result: Ranked, dimensions: &[i64]) -> Result {
    has_length("C2", "broadcast_dimensions", dimensions.len(), operand.rank())?;
    in_range("C3", "broadcast_dimensions", dimensions, result.rank())?;
    unique("C4", "broadcast_dimensions", &[dimensions])?;
    for (&size, &to) in operand.shape.iter().zip(dimensions).filter(|&(&size, _)| size != 1) {
        same_size("C5", ("an operand extent", size), ("a result extent", result.size(to)))?;
    }
    quantized::broadcast(cx, operand, result, dimensions)
}

fn broadcast_in_dim(op: Op, q: &Query) -> Result<Types> {
    let ([operand], result) = (Ranked::operands(op, q), fixed_result(op, q)?);
    check_broadcast(q, operand, result, BroadcastInDim(op).broadcast_dimensions(q))?;
    Ok(smallvec![result.ty])
}

/// Checks that two shapes have as many elements, if both are static.
pub(super) fn same_count(id: &str, from: &[i64], to: &[i64]) -> Result {
    if !from.contains(&DYNAMIC) && !to.contains(&DYNAMIC) {
        let show = |shape| element_count(shape).map_or("too many".into(), |count| count.to_string());
        require!(id, element_count(from) == element_count(to), "has {} elements, but gives {}", show(from), show(to));
    }
    Ok(())
}

fn reshape(op: Op, q: &Query) -> Result<Types> {
    let ([operand], result) = (Ranked::operands(op, q), fixed_result(op, q)?);
    same_count("C2", operand.shape, result.shape)?;
    quantized::reshape(q, operand, result).map(|()| smallvec![result.ty])
}

fn bitcast(op: Op, q: &Query) -> Result<Types> {
    let ([operand], result) = (Ranked::operands(op, q), Ranked::result(op, q)?);
    let (from, to) = (operand.element, result.element);
    let stays = from.is_complex(q) == to.is_complex(q);
    require!("C2", stays, "cannot turn complex into real or back, but turns {} into {}", from.show(q), to.show(q));
    let (old, new) = (i64::from(bit_width(q, from)), i64::from(bit_width(q, to)));
    require!("C1", old.max(new) % old.min(new).max(1) == 0, "cannot make elements of {new} bits from ones of {old}");
    let mut extents = operand.extents();
    if new < old {
        extents.push(Extent::new(old / new));
    } else if new > old {
        let last = extents.pop().map_or(1, |last| last.size);
        same_size("C1", ("a last extent", last), ("a ratio of widths", new / old))?;
    }
    gives("C1", op, q, tensor_type(q, &extents, to))
}

fn transpose(op: Op, q: &Query) -> Result<Types> {
    let ([operand], permutation) = (Ranked::operands(op, q), Transpose(op).permutation(q));
    has_length("C2", "permutation", permutation.len(), operand.rank())?;
    in_range("C2", "permutation", permutation, operand.rank())?;
    unique("C2", "permutation", &[permutation])?;
    let result = Ranked::result(op, q).unwrap_or(operand);
    if let Some((old, new)) = quantized::moved("C1", q, operand, result, false)?.filter(|_| !op.results(q).is_empty()) {
        let follows = permutation.get(new as usize) == Some(&old);
        require!("C4", follows, "does not move the quantized dimension {old} to {new}");
    }
    let extents: Extents = permutation.iter().map(|&from| operand.extent(from)).collect();
    gives("C3", op, q, tensor_type(q, &extents, result.element))
}

fn reverse(op: Op, q: &Query) -> Result<Types> {
    let ([operand], dimensions) = (Ranked::operands(op, q), Reverse(op).dimensions(q));
    unique("C2", "dimensions", &[dimensions])?;
    in_range("C3", "dimensions", dimensions, operand.rank())?;
    gives("C1", op, q, operand.ty)
}

/// The shape of a slice, given its starts, limits and strides.
pub(super) fn sliced(operand: Ranked, lists @ [starts, limits, strides]: [&[i64]; 3]) -> Result<Extents> {
    for (what, list) in ["start_indices", "limit_indices", "strides"].into_iter().zip(lists) {
        has_length("C2", what, list.len(), operand.rank())?;
    }
    at_least("C4", "strides", strides, 1)?;
    let extent = |(dimension, extent): (usize, Extent)| {
        let (start, limit, most) = (starts[dimension], limits[dimension], extent.limit().unwrap_or(i64::MAX));
        let fits = 0 <= start && start <= limit && limit <= most;
        require!(
            "C3",
            fits,
            "takes {start}:{limit} of dimension {dimension}, which needs 0 <= start <= limit <= {most}"
        );
        Ok(Extent::new(((limit - start) as u64).div_ceil(strides[dimension] as u64) as i64))
    };
    operand.extents().into_iter().enumerate().map(extent).collect()
}

fn slice(op: Op, q: &Query) -> Result<Types> {
    let ([operand], slice) = (Ranked::operands(op, q), Slice(op));
    let extents = sliced(operand, [slice.start_indices(q), slice.limit_indices(q), slice.strides(q)])?;
    gives("C5", op, q, tensor_type(q, &extents, operand.element))
}

/// The shape after padding by low, high and interior amounts.
pub(super) fn padded(operand: Ranked, lists @ [low, high, interior]: [&[i64]; 3]) -> Result<Extents> {
    for (what, list) in ["edge_padding_low", "edge_padding_high", "interior_padding"].into_iter().zip(lists) {
        has_length("C2", what, list.len(), operand.rank())?;
    }
    at_least("C3", "interior_padding", interior, 0)?;
    let extent = |(at, extent): (usize, Extent)| {
        let [low, high, interior] = [low[at], high[at], interior[at]].map(i128::from);
        under("C4", extent.map(|size| low + size + (size - 1).max(0) * interior + high))
    };
    operand.extents().into_iter().enumerate().map(extent).collect()
}

fn pad(op: Op, q: &Query) -> Result<Types> {
    let ([operand, value], pad) = (Ranked::operands(op, q), Pad(op));
    same_elements("C1", q, operand.ty, value.ty)?;
    let extents = padded(operand, [pad.edge_padding_low(q), pad.edge_padding_high(q), pad.interior_padding(q)])?;
    gives("C4", op, q, tensor_type(q, &extents, operand.element))
}

fn concatenate(op: Op, q: &Query) -> Result<Types> {
    require!("C3", !op.operands(q).is_empty(), "needs at least one input");
    let ([first], dimension) = (Ranked::operands(op, q), Concatenate(op).dimension(q));
    in_range("C4", "dimension", &[dimension], first.rank())?;
    let (mut across, mut along) = (first.extents_but(&[dimension]), first.extent(dimension));
    for input in op.operands(q)[1..].iter().map(|&input| Ranked::of(q, input)) {
        same_elements("C1", q, first.ty, input.ty)?;
        let known = meet(&across, &input.extents_but(&[dimension])).filter(|_| input.rank() == first.rank());
        across = known.ok_or_else(|| {
            let (a, b) = (first.show(), input.show());
            violation("C2", format_args!("joins {a} and {b}, which may differ only in dimension {dimension}"))
        })?;
        let more = input.extent(dimension);
        let base = if more.known().is_some() { along } else { Extent::at_most(along.limit()) };
        along = more.limit().map_or(Ok(Extent::UNKNOWN), |more| base.map(|size| size + i128::from(more)))?;
    }
    across.insert(dimension as usize, along);
    gives("C6", op, q, tensor_type(q, &across, first.element))
}
