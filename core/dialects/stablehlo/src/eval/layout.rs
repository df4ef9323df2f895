//! The ops that move elements.

use irpad_eval::exec::{self, Indices, View};
use irpad_eval::kernels::{self, Padding};
use irpad_eval::{Compiler, Elem, Scalar, Sign, Tensor, elem_of, shape_of, sign_of};
use irpad_ir::prelude::*;

use super::{axes, refuse_quantized, size};
use crate::ops::*;
use crate::shape::Ranked;
use crate::types::bit_width;

/// How the integers of an op's last operand are read.
fn last_sign(op: Op, ir: &Ir) -> Sign {
    op.operands(ir).last().map_or(Sign::Signed, |last| sign_of(ir, last.ty(ir)))
}

fn read_shape(cx: &exec::Context, shape: &Tensor, sign: Sign) -> exec::Result<exec::Dims> {
    exec::to_shape(&shape.to_indices(cx, sign)?)
}

pub fn iota(op: Op, c: &mut Compiler) -> Result {
    refuse_quantized(op, c.ir)?;
    let (ty, axis) = (op.ty(c.ir), size(Iota(op).iota_dimension(c.ir)));
    let (elem, shape) = (elem_of(c.ir, ty)?, shape_of(c.ir, ty)?);
    let length = if shape.contains(&0) { 0 } else { shape[axis] };
    let row = c.kernel([], irpad_eval::Ty::Tensor(elem), move |cx, []| kernels::iota(cx, elem, &[length], 0));
    let result =
        c.view(row, move |row| if length == 0 { View::dense(&shape) } else { row.broadcast(&shape, &[axis]) })?;
    c.define(op, result)
}

pub fn dynamic_iota(op: Op, c: &mut Compiler) -> Result {
    refuse_quantized(op, c.ir)?;
    let (elem, axis, sign) =
        (elem_of(c.ir, op.ty(c.ir))?, size(DynamicIota(op).iota_dimension(c.ir)), last_sign(op, c.ir));
    define_sized(op, c, move |cx, operands| kernels::iota(cx, elem, &read_shape(cx, &operands[0], sign)?, axis))
}

/// Defines the result of an op whose operands decide its shape, which must then fit the declared one.
pub(super) fn define_sized(
    op: Op,
    c: &mut Compiler,
    run: impl Fn(&exec::Context, Vec<Tensor>) -> exec::Result<Tensor> + 'static,
) -> Result {
    let (operands, ty) = (c.regs(op.operands(c.ir)), c.ty_of(op.value(c.ir)));
    let result = c.kernel_variadic(&operands, ty, run);
    c.expect_type(result, op.ty(c.ir));
    c.bind(op.value(c.ir), result);
    Ok(())
}

pub fn broadcast(op: Op, c: &mut Compiler) -> Result {
    let leading = axes(Broadcast(op).broadcast_sizes(c.ir));
    c.define_view(op, move |view| view.broadcast_to(&[&leading, view.shape()].concat()))
}

pub fn broadcast_in_dim(op: Op, c: &mut Compiler) -> Result {
    let (declared, dimensions) = (Ranked::new(c.ir, op.ty(c.ir)), axes(BroadcastInDim(op).broadcast_dimensions(c.ir)));
    let limits: Dims = declared.extents().iter().map(|extent| extent.limit().unwrap_or(0)).collect();
    let (shape, bounded) = (exec::to_shape(&limits)?, declared.shape.iter().position(|&size| size == DYNAMIC));
    let source = bounded.and_then(|to| Some((dimensions.iter().position(|&each| each == to)?, to)));
    c.define_view(op, move |view| {
        let mut shape = shape.clone();
        if let Some((from, to)) = source {
            shape[to] = view.shape().get(from).copied().unwrap_or(0);
        }
        view.broadcast(&shape, &dimensions)
    })
}

pub fn dynamic_broadcast(op: Op, c: &mut Compiler) -> Result {
    let (dimensions, sign) = (axes(DynamicBroadcastInDim(op).broadcast_dimensions(c.ir)), last_sign(op, c.ir));
    define_sized(op, c, move |cx, operands| {
        operands[0].read(cx, &operands[0].view().broadcast(&read_shape(cx, &operands[1], sign)?, &dimensions)?)
    })
}

pub fn reshape(op: Op, c: &mut Compiler) -> Result {
    let declared = Dims::from(Ranked::new(c.ir, op.ty(c.ir)).shape);
    let bounded = declared.iter().position(|&size| size == DYNAMIC);
    let shape = exec::to_shape(&declared.iter().map(|&size| if size == DYNAMIC { 1 } else { size }).collect::<Dims>())?;
    c.define_kernel(op, move |_, [operand]| {
        let mut shape = shape.clone();
        if let Some(at) = bounded {
            shape[at] = operand.len() / exec::element_count(&shape)?.max(1);
        }
        operand.reshape(&shape)
    })
}

pub fn dynamic_reshape(op: Op, c: &mut Compiler) -> Result {
    let sign = last_sign(op, c.ir);
    define_sized(op, c, move |cx, operands| operands[0].reshape(&read_shape(cx, &operands[1], sign)?))
}

pub fn bitcast(op: Op, c: &mut Compiler) -> Result {
    let (ir, elem) = (c.ir, elem_of(c.ir, op.ty(c.ir))?);
    let [old, new] = [op.operand(ir, 0).ty(ir), op.ty(ir)].map(|ty| bit_width(ir, ty.element(ir)) as usize);
    if old == new && !matches!(elem, Elem::Complex(_)) {
        return c.elementwise(op, irpad_eval::Prim::Bitcast(elem));
    }
    c.define_kernel(op, move |cx, [operand]| {
        let mut shape = exec::Dims::from(operand.shape());
        if new < old {
            shape.push(old / new);
        } else if new > old {
            shape.pop();
        }
        kernels::bitcast(cx, &operand, elem, &shape)
    })
}

pub fn transpose(op: Op, c: &mut Compiler) -> Result {
    let permutation = axes(Transpose(op).permutation(c.ir));
    c.define_view(op, move |view| view.transpose(&permutation))
}

pub fn reverse(op: Op, c: &mut Compiler) -> Result {
    let dimensions = axes(Reverse(op).dimensions(c.ir));
    c.define_view(op, move |view| view.reverse(&dimensions))
}

/// The view of a slice, given its starts, limits and strides.
pub fn slice_view(view: &View, [starts, limits, strides]: [&[i64]; 3]) -> exec::Result<View> {
    let extent = |((&start, &limit), &stride): ((&i64, &i64), &i64)| {
        exec::ensure!(0 <= start && start <= limit && stride > 0, "there is no slice {start}:{limit}:{stride}");
        Ok(size(((limit - start) as u64).div_ceil(stride as u64) as i64))
    };
    let sizes: exec::Dims = starts.iter().zip(limits).zip(strides).map(extent).collect::<exec::Result<_>>()?;
    view.slice(starts, &sizes, strides)
}

pub fn slice(op: Op, c: &mut Compiler) -> Result {
    let (ir, slice) = (c.ir, Slice(op));
    let [starts, limits, strides] =
        [slice.start_indices(ir), slice.limit_indices(ir), slice.strides(ir)].map(Dims::from);
    c.define_view(op, move |view| slice_view(view, [&starts, &limits, &strides]))
}

/// The integers of the last three operands.
fn three_lists(cx: &exec::Context, operands: &[Tensor], sign: Sign) -> exec::Result<[Indices; 3]> {
    let list = |back: usize| operands[operands.len() - back].to_indices(cx, sign);
    Ok([list(3)?, list(2)?, list(1)?])
}

pub fn real_dynamic_slice(op: Op, c: &mut Compiler) -> Result {
    let sign = last_sign(op, c.ir);
    define_sized(op, c, move |cx, operands| {
        let [starts, limits, strides] = three_lists(cx, &operands, sign)?;
        operands[0].read(cx, &slice_view(&operands[0].view(), [&starts, &limits, &strides])?)
    })
}

fn paddings([low, high, interior]: [&[i64]; 3]) -> Vec<Padding> {
    low.iter().zip(high).zip(interior).map(|((&low, &high), &interior)| Padding { low, high, interior }).collect()
}

pub fn pad(op: Op, c: &mut Compiler) -> Result {
    let (ir, pad) = (c.ir, Pad(op));
    let padding = paddings([pad.edge_padding_low(ir), pad.edge_padding_high(ir), pad.interior_padding(ir)]);
    c.define_kernel(op, move |cx, [operand, value]| kernels::pad(cx, &operand, &value, &padding))
}

pub fn dynamic_pad(op: Op, c: &mut Compiler) -> Result {
    let sign = last_sign(op, c.ir);
    define_sized(op, c, move |cx, operands| {
        let [low, high, interior] = three_lists(cx, &operands, sign)?;
        kernels::pad(cx, &operands[0], &operands[1], &paddings([&low, &high, &interior]))
    })
}

pub fn concatenate(op: Op, c: &mut Compiler) -> Result {
    let axis = size(Concatenate(op).dimension(c.ir));
    c.define_variadic(op, move |cx, parts| kernels::concat(cx, &parts, axis))
}

fn starts(scalars: &[Tensor], sign: Sign) -> exec::Result<Indices> {
    scalars.iter().map(|start| start.index_at(0, sign)).collect()
}

pub fn dynamic_slice(op: Op, c: &mut Compiler) -> Result {
    let (sizes, sign) = (axes(DynamicSlice(op).slice_sizes(c.ir)), last_sign(op, c.ir));
    c.define_variadic(op, move |cx, operands| {
        operands[0].read(cx, &operands[0].view().clamped_block(&starts(&operands[1..], sign)?, &sizes)?)
    })
}

pub fn dynamic_update_slice(op: Op, c: &mut Compiler) -> Result {
    let sign = last_sign(op, c.ir);
    c.define_variadic(op, move |cx, mut operands| {
        let (mut target, update) = (operands.remove(0), &operands[0]);
        let block = target.view().clamped_block(&starts(&operands[1..], sign)?, update.shape())?;
        target.write(cx, &block, update, &update.view()).map(|()| target)
    })
}

pub fn get_dimension_size(op: Op, c: &mut Compiler) -> Result {
    let dimension = GetDimensionSize(op).dimension(c.ir);
    c.define_kernel(op, move |_, [operand]| Ok(Scalar::from_i64(Elem::I32, operand.dim(dimension)? as i64).into()))
}

/// Cuts the dimension short, or lengthens it with zeros up to its bound.
pub fn set_dimension_size(op: Op, c: &mut Compiler) -> Result {
    let (dimension, operand) = (SetDimensionSize(op).dimension(c.ir), Ranked::new(c.ir, op.operand(c.ir, 0).ty(c.ir)));
    let (bound, rank) = (operand.extent(dimension).limit(), operand.rank());
    define_sized(op, c, move |cx, operands| {
        let (old, new) = (operands[0].dim(dimension)? as i64, operands[1].to_index()?);
        let bound = bound.unwrap_or(old);
        exec::ensure!((0..=bound).contains(&new), Undefined, "the size {new} is outside [0, {bound}]");
        let mut padding = vec![Padding { low: 0, high: 0, interior: 0 }; rank];
        padding[size(dimension)].high = new - old;
        kernels::pad(cx, &operands[0], &Scalar::from_i64(operands[0].elem(), 0).into(), &padding)
    })
}
