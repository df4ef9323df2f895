//! Sums of products over strided views. Matrix products and convolutions are all of this form.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::matmul::multiply;
use super::products::{self, Loops};
use super::reduce::reduce_tiles;
use super::tiles::{Source, Tiles};
use super::{Order, elementwise};
use crate::prim::Op;
use crate::{Context, Dims, Elem, Prim, Result, Sign, State, Tensor, View, ensure, fault, other_axes};

type Operand<'a> = (&'a Tensor, &'a View);

/// Adds to `init` the products of two operands, each seen through a view.
///
/// Both views have the axes of `init`, followed by the axes to sum over; an operand that lacks an axis repeats along
/// it (see [`View::broadcast`]). All three tensors have one element type. Each product and each sum is rounded to it,
/// in index order, so the result is that of the plain loops. For `i1` the sum is *or*.
pub fn contract(cx: &Context, init: &Tensor, lhs: Operand, rhs: Operand) -> Result<Tensor> {
    let (elem, space) = (init.elem(), lhs.1.shape());
    ensure!(
        lhs.0.elem() == elem && rhs.0.elem() == elem,
        "cannot add products of {} and {} to elements of {elem}",
        lhs.0.elem(),
        rhs.0.elem()
    );
    ensure!(
        space == rhs.1.shape() && space.starts_with(init.shape()),
        "cannot contract the shapes {space:?} and {:?} into {:?}",
        rhs.1.shape(),
        init.shape()
    );
    if lhs.1.is_empty() {
        return Ok(init.clone());
    }
    lhs.1.check_within(lhs.0.len())?;
    rhs.1.check_within(rhs.0.len())?;
    if ![init, lhs.0, rhs.0].iter().all(|tensor| tensor.is_defined()) {
        return contract_by_slices(cx, init, lhs, rhs);
    }
    let widened = |wide, contract: fn(&Context, &Tensor, Operand, Operand) -> Result<Tensor>| {
        let convert = |tensor: &Tensor, to| elementwise(cx, Prim::Convert(Sign::Unsigned, to), &[tensor]);
        let (left, right) = (convert(lhs.0, wide)?, convert(rhs.0, wide)?);
        convert(&contract(cx, &convert(init, wide)?, (&left, lhs.1), (&right, rhs.1))?, elem)
    };
    match elem {
        Elem::F32 => contract_as(cx, &products::F32, init, lhs, rhs),
        Elem::F64 => contract_as(cx, &products::F64, init, lhs, rhs),
        Elem::I32 => contract_as(cx, &products::I32, init, lhs, rhs),
        Elem::I64 => contract_as(cx, &products::I64, init, lhs, rhs),
        Elem::F16 => widened(Elem::F32, |cx, init, lhs, rhs| contract_as(cx, &products::F16, init, lhs, rhs)),
        Elem::BF16 => widened(Elem::F32, |cx, init, lhs, rhs| contract_as(cx, &products::BF16, init, lhs, rhs)),
        // The low bits of a wrapping sum do not depend on the high ones.
        Elem::Int(width @ 2..64) => widened(if width < 32 { Elem::I32 } else { Elem::I64 }, contract),
        _ => contract_by_tiles(cx, init, lhs, rhs),
    }
}

#[inline(never)]
fn contract_as<T: Pod, const N: usize>(
    cx: &Context,
    loops: &Loops<T, N>,
    init: &Tensor,
    lhs: Operand,
    rhs: Operand,
) -> Result<Tensor> {
    cx.charge(lhs.1.len() as u64 / loops.per_step)?;
    let (left, right) = (lhs.0.dense(cx)?, rhs.0.dense(cx)?);
    Tensor::overwrite(cx, init.elem(), init.shape(), |sums| {
        let start = init.is_splat().then(|| bytemuck::pod_read_unaligned(init.bytes()));
        if start.is_none() {
            sums.copy_from_slice(init.bytes());
        }
        let operands = [(cast_slice(left.bytes()), lhs.1), (cast_slice(right.bytes()), rhs.1)];
        multiply(cx, loops, (cast_slice_mut(sums), &init.view()), start, operands)
    })
}

fn sum_of(elem: Elem) -> Prim {
    if elem == Elem::BOOL { Prim::Or } else { Prim::Add }
}

/// Any element type, as a fused product and reduction.
fn contract_by_tiles(cx: &Context, init: &Tensor, lhs: Operand, rhs: Operand) -> Result<Tensor> {
    // With the last axis of the result innermost, a row of sums advances as a vector.
    let (rank, loops) = (init.rank(), lhs.1.shape().len());
    let outer = rank.saturating_sub(1);
    let order: Dims = (0..outer).chain(rank..loops).chain(outer..rank).collect();
    let source = |(tensor, view): Operand| Ok(Source { tensor: tensor.clone(), view: Some(view.transpose(&order)?) });
    let (left, right): (Source, Source) = (source(lhs)?, source(rhs)?);
    let (product, sum) = (Op::new(Prim::Mul, &[init.elem(); 2])?, Op::new(sum_of(init.elem()), &[init.elem(); 2])?);
    let mut tiles = Tiles::new(cx, left.shape());
    let (a, b) = (tiles.source(&left)?, tiles.source(&right)?);
    tiles.step(&product, [a, b, b]);
    let axes: Dims = (outer..outer + loops - rank).collect();
    reduce_tiles(cx, &sum, &mut tiles, init, &axes, Order::Index)?.ok_or_else(|| fault!("a product has no value"))
}

/// Elements in any state.
fn contract_by_slices(cx: &Context, init: &Tensor, lhs: Operand, rhs: Operand) -> Result<Tensor> {
    let (kept, summed): (Dims, Dims) = ((0..init.rank()).collect(), (init.rank()..lhs.1.shape().len()).collect());
    let (left, right, mut sums) = (lhs.1.select(&kept)?, rhs.1.select(&kept)?, init.clone());
    for (a, b) in lhs.1.select(&summed)?.positions().zip(rhs.1.select(&summed)?.positions()) {
        let products =
            elementwise(cx, Prim::Mul, &[&lhs.0.read(cx, &left.moved_to(a))?, &rhs.0.read(cx, &right.moved_to(b))?])?;
        sums = elementwise(cx, sum_of(init.elem()), &[&sums, &products])?;
    }
    Ok(sums)
}

/// The axes that pair up in a [`dot_general`].
#[derive(Clone, Debug, Default)]
pub struct DotDims {
    pub lhs_batch: Dims,
    pub rhs_batch: Dims,
    pub lhs_contracting: Dims,
    pub rhs_contracting: Dims,
}

/// A [`contract`]ion from zero. The result has the batch axes, the other axes of `lhs`, then those of `rhs`.
pub fn dot_general(cx: &Context, lhs: &Tensor, rhs: &Tensor, dims: &DotDims) -> Result<Tensor> {
    let lhs_free = other_axes(lhs.rank(), &[&dims.lhs_batch[..], &dims.lhs_contracting].concat())?;
    let rhs_free = other_axes(rhs.rank(), &[&dims.rhs_batch[..], &dims.rhs_contracting].concat())?;
    let extents = |tensor: &Tensor, axes: &[usize]| axes.iter().map(|&axis| tensor.shape()[axis]).collect::<Dims>();
    let (batch, summed) = (extents(lhs, &dims.lhs_batch), extents(lhs, &dims.lhs_contracting));
    for (what, left, right) in [("batch", &batch, &dims.rhs_batch), ("contracting", &summed, &dims.rhs_contracting)] {
        ensure!(*left == extents(rhs, right), "the {what} extents {left:?} and {:?} differ", extents(rhs, right));
    }
    let shape = [&batch[..], &extents(lhs, &lhs_free), &extents(rhs, &rhs_free)].concat();
    let space = [&shape[..], &summed].concat();
    let spread = |tensor: &Tensor, axes: [&[usize]; 3], first_free: usize| {
        let places = (0..batch.len()).chain(first_free..first_free + axes[1].len()).chain(shape.len()..space.len());
        tensor.view().transpose(&axes.concat())?.broadcast(&space, &places.collect::<Dims>())
    };
    let left = spread(lhs, [&dims.lhs_batch, &lhs_free, &dims.lhs_contracting], batch.len())?;
    let right = spread(rhs, [&dims.rhs_batch, &rhs_free, &dims.rhs_contracting], batch.len() + lhs_free.len())?;
    contract(cx, &Tensor::blank(lhs.elem(), State::Defined).splat(&shape)?, (lhs, &left), (rhs, &right))
}
