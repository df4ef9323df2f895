//! The ops that take sizes and positions as operands.

use irpad_eval::Eval;
use irpad_ir::prelude::*;
use irpad_ir::types::{compatible_shapes, show_shape};

use super::layout::{check_broadcast, padded, same_count, sliced};
use super::{ShapeFunction, computes};
use crate::attrs::Ints;
use crate::eval::layout as eval;
use crate::quantized;
use crate::rules::*;
use crate::shape::*;
use crate::syntax::LEADING_OPERANDS;
use crate::types::{ANY_VALUES, EXTENTS, INDEX_LIST, INTEGER, SCALAR, SCALAR_I32, VALUES};

schema! {
    DynamicIota {
        operands { output_shape: EXTENTS }
        results { result: VALUES }
        properties { iota_dimension: I64Attr }
        syntax "$output_shape `,` `dim` `=` $iota_dimension attr-dict `:` functional-type(operands, results)"
    }
    DynamicBroadcastInDim {
        operands { input: ANY_VALUES, output_dimensions: EXTENTS }
        results { result: ANY_VALUES }
        properties {
            broadcast_dimensions: Ints,
            known_expanding_dimensions[?]: Ints,
            known_nonexpanding_dimensions[?]: Ints,
        }
        syntax "operands `,` `dims` `=` $broadcast_dimensions attr-dict `:` functional-type(operands, results)"
    }
    DynamicReshape {
        operands { input: ANY_VALUES, output_shape: EXTENTS }
        results { result: ANY_VALUES }
        syntax "operands attr-dict `:` functional-type(operands, results)"
    }
    DynamicPad {
        operands { input: VALUES, padding_value: SCALAR, low: EXTENTS, high: EXTENTS, interior: EXTENTS }
        results { result: VALUES }
        syntax "operands attr-dict `:` functional-type(operands, results)"
    }
    RealDynamicSlice {
        operands { input: VALUES, start_indices: INDEX_LIST, limit_indices: INDEX_LIST, strides: INDEX_LIST }
        results { result: VALUES }
        syntax "operands attr-dict `:` functional-type(operands, results)"
    }
    DynamicSlice {
        operands { input: VALUES, start_indices[]: INTEGER }
        results { result: VALUES }
        properties { slice_sizes: Ints }
        syntax "custom<LeadingOperands>() `sizes` `=` $slice_sizes attr-dict `:` functional-type(operands, results)"
            directives [&LEADING_OPERANDS]
    }
    DynamicUpdateSlice {
        operands { input: VALUES, update: VALUES, start_indices[]: INTEGER }
        results { result: VALUES }
        syntax "operands attr-dict `:` functional-type(operands, results)"
    }
    GetDimensionSize {
        operands { input: ANY_VALUES }
        results { result: SCALAR_I32 }
        properties { dimension: I64Attr }
        syntax "$input `,` `dim` `=` $dimension attr-dict `:` functional-type(operands, results)"
    }
    SetDimensionSize {
        operands { input: VALUES, size: SCALAR_I32 }
        results { result: VALUES }
        properties { dimension: I64Attr }
        syntax "operands `,` `dim` `=` $dimension attr-dict `:` functional-type(operands, results)"
    }
}

/// An op that fails if the sizes that it is given are wrong.
pub(super) const fn sized(name: &'static str, schema: &'static Schema, shape: ShapeFunction) -> OpDef {
    computes(name, schema, shape).speculatable(|_, _| false)
}

ops! {
    /// An `iota` whose shape is an operand.
    DYNAMIC_IOTA = sized("stablehlo.dynamic_iota", DynamicIota::SCHEMA, iota).with(&Eval(eval::dynamic_iota));
    /// A `broadcast_in_dim` whose shape is an operand.
    DYNAMIC_BROADCAST_IN_DIM = sized("stablehlo.dynamic_broadcast_in_dim", DynamicBroadcastInDim::SCHEMA, broadcast)
        .with(&Eval(eval::dynamic_broadcast));
    /// A `reshape` whose shape is an operand.
    DYNAMIC_RESHAPE =
        sized("stablehlo.dynamic_reshape", DynamicReshape::SCHEMA, reshape).with(&Eval(eval::dynamic_reshape));
    /// A `pad` whose amounts are operands.
    DYNAMIC_PAD = sized("stablehlo.dynamic_pad", DynamicPad::SCHEMA, pad).with(&Eval(eval::dynamic_pad));
    /// A `slice` whose starts, limits and strides are operands.
    REAL_DYNAMIC_SLICE = sized("stablehlo.real_dynamic_slice", RealDynamicSlice::SCHEMA, real_slice)
        .with(&Eval(eval::real_dynamic_slice));
    /// A block of fixed sizes, whose start is given by operands and moved to keep it inside.
    DYNAMIC_SLICE = computes("stablehlo.dynamic_slice", DynamicSlice::SCHEMA, slice).with(&Eval(eval::dynamic_slice));
    /// Replaces a block, whose start is given by operands and moved to keep it inside.
    DYNAMIC_UPDATE_SLICE = computes("stablehlo.dynamic_update_slice", DynamicUpdateSlice::SCHEMA, update_slice)
        .with(&Eval(eval::dynamic_update_slice));
    /// The extent of a dimension.
    GET_DIMENSION_SIZE = computes("stablehlo.get_dimension_size", GetDimensionSize::SCHEMA, get_size)
        .with(&Eval(eval::get_dimension_size));
    /// Makes a dimension dynamic, with the given extent and its old one as the bound.
    SET_DIMENSION_SIZE = sized("stablehlo.set_dimension_size", SetDimensionSize::SCHEMA, set_size)
        .with(&Eval(eval::set_dimension_size));
}

/// The declared result, with the extents that the operand `shape` is known to hold.
pub(super) fn shaped_by(id: &str, op: Op, q: &Query, shape: Value) -> Result<Type> {
    let result = Ranked::result(op, q)?;
    same_size(id, ("a shape of a length", Ranked::of(q, shape).size(0)), ("a result of a rank", result.rank() as i64))?;
    let Some(sizes) = known_ints(q, shape) else { return Ok(result.ty) };
    at_least(id, "shape", &sizes, 0)?;
    let fits = compatible_shapes(&sizes, result.shape);
    require!(id, fits, "is given the shape {}, but declares {}", show_shape(&sizes), result.show());
    Ok(q.tensor_type(&sizes, result.element))
}

fn iota(op: Op, q: &Query) -> Result<Types> {
    let ty = shaped_by("C2", op, q, op.operand(q, 0))?;
    in_range("C1", "iota_dimension", &[DynamicIota(op).iota_dimension(q)], Ranked::new(q, ty).rank())?;
    Ok(smallvec![ty])
}

fn broadcast(op: Op, q: &Query) -> Result<Types> {
    let ([operand], broadcast) = (Ranked::operands(op, q), DynamicBroadcastInDim(op));
    check_broadcast(q, operand, Ranked::result(op, q)?, broadcast.broadcast_dimensions(q))?;
    let ty = shaped_by("C7", op, q, broadcast.output_dimensions(q))?;
    check_broadcast(q, operand, Ranked::new(q, ty), broadcast.broadcast_dimensions(q))?;
    let known = [broadcast.known_expanding_dimensions(q), broadcast.known_nonexpanding_dimensions(q)];
    let known = known.map(Option::unwrap_or_default);
    unique("C8", "known_expanding_dimensions' and 'known_nonexpanding_dimensions", &known)?;
    in_range("C9", "known_expanding_dimensions", known[0], operand.rank())?;
    in_range("C10", "known_nonexpanding_dimensions", known[1], operand.rank())?;
    Ok(smallvec![ty])
}

fn reshape(op: Op, q: &Query) -> Result<Types> {
    let ([operand], ty) = (Ranked::operands(op, q), shaped_by("C4", op, q, op.operand(q, 1))?);
    same_count("C2", operand.shape, Ranked::new(q, ty).shape)?;
    quantized::reshape(q, operand, Ranked::new(q, ty)).map(|()| smallvec![ty])
}

/// The result of an op that ends in three lists of one number for each dimension of its first operand.
fn by_three_lists(id: &str, op: Op, q: &Query, shape: fn(Ranked, [&[i64]; 3]) -> Result<Extents>) -> Result<Types> {
    let ([operand], lists) = (Ranked::operands(op, q), &op.operands(q)[op.operands(q).len() - 3..]);
    for &list in lists {
        same_size("C2", ("a list of a length", Ranked::of(q, list).size(0)), ("a rank", operand.rank() as i64))?;
    }
    let extents = match [0, 1, 2].map(|at| known_ints(q, lists[at])) {
        [Some(a), Some(b), Some(c)] => shape(operand, [&a, &b, &c])?,
        _ => smallvec![Extent::UNKNOWN; operand.rank()],
    };
    gives(id, op, q, tensor_type(q, &extents, operand.element))
}

fn pad(op: Op, q: &Query) -> Result<Types> {
    let [operand, value] = Ranked::operands(op, q);
    same_elements("C1", q, operand.ty, value.ty)?;
    at_least("C3", "interior_padding", &known_ints(q, DynamicPad(op).interior(q)).unwrap_or_default(), 0)?;
    by_three_lists("C4", op, q, padded)
}

fn real_slice(op: Op, q: &Query) -> Result<Types> {
    by_three_lists("", op, q, sliced)
}

fn check_starts(ids: [&str; 2], q: &Query, starts: &[Value], rank: usize) -> Result {
    has_length(ids[0], "start_indices", starts.len(), rank)?;
    starts.windows(2).try_for_each(|pair| same_elements(ids[1], q, pair[0].ty(q), pair[1].ty(q)))
}

/// Checks that a block of `sizes`, which may be dynamic, fits in a tensor of as many dimensions.
pub(super) fn fits_inside(id: &str, what: &str, sizes: &[i64], operand: Ranked) -> Result {
    for (dimension, (&size, &most)) in sizes.iter().zip(operand.shape).enumerate() {
        let fits = most == DYNAMIC || size <= most;
        require!(id, fits, "has {size} in '{what}', but dimension {dimension} of its operand is only {most}");
    }
    Ok(())
}

fn slice(op: Op, q: &Query) -> Result<Types> {
    let ([operand], sizes) = (Ranked::operands(op, q), DynamicSlice(op).slice_sizes(q));
    check_starts(["C2", "C3"], q, DynamicSlice(op).start_indices(q), operand.rank())?;
    has_length("C2", "slice_sizes", sizes.len(), operand.rank())?;
    at_least("C4", "slice_sizes", sizes, 0)?;
    fits_inside("C4", "slice_sizes", sizes, operand)?;
    gives("C5", op, q, q.tensor_type(sizes, operand.element))
}

fn update_slice(op: Op, q: &Query) -> Result<Types> {
    let [operand, update] = Ranked::operands(op, q);
    same_elements("C2", q, operand.ty, update.ty)?;
    same_size("C3", ("an update of a rank", update.rank() as i64), ("an operand of a rank", operand.rank() as i64))?;
    check_starts(["C4", "C5"], q, DynamicUpdateSlice(op).start_indices(q), operand.rank())?;
    fits_inside("C6", "update", update.shape, operand)?;
    gives("C1", op, q, operand.ty)
}

fn get_size(op: Op, q: &Query) -> Result<Types> {
    let [operand] = Ranked::operands(op, q);
    in_range("C1", "dimension", &[GetDimensionSize(op).dimension(q)], operand.rank())?;
    Ok(smallvec![q.tensor_type(&[], Type::I32)])
}

fn set_size(op: Op, q: &Query) -> Result<Types> {
    let ([operand], dimension) = (Ranked::operands(op, q), SetDimensionSize(op).dimension(q));
    in_range("", "dimension", &[dimension], operand.rank())?;
    let mut extents = operand.extents();
    extents[dimension as usize] = match known_ints(q, op.operand(q, 1)).as_deref() {
        Some(&[size @ (0..)]) => Extent::new(size),
        _ => Extent::at_most(operand.extent(dimension).limit()),
    };
    gives("", op, q, tensor_type(q, &extents, operand.element))
}
