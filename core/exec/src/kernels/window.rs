//! Sliding windows.

use super::reduce::{common_shape, reduce_view};
use super::{Combiner, Order, Padding, pad};
use crate::{Closure, Context, Dims, Result, Tensor, View, ensure, fault};

/// How a window slides along one axis.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct WindowAxis {
    /// How many elements it holds. A convolution takes that from its kernel instead.
    pub size: usize,
    pub stride: usize,
    /// The distance between the elements that it holds.
    pub dilation: usize,
    /// What is done to the operand first. A base dilation of `d` is an interior padding of `d - 1`.
    pub padding: Padding,
}

impl Default for WindowAxis {
    fn default() -> Self {
        Self { size: 1, stride: 1, dilation: 1, padding: Padding::default() }
    }
}

/// Every window over a padded operand of `shape`: the axes that say which window, then those within one.
pub(super) fn windows(shape: &[usize], window: &[WindowAxis]) -> Result<View> {
    ensure!(shape.len() == window.len(), "a window of rank {} cannot slide over the shape {shape:?}", window.len());
    let (mut outer, mut inner) = (Vec::new(), Vec::new());
    for ((axis, &extent), &stride) in window.iter().zip(shape).zip(View::dense(shape)?.strides()) {
        ensure!(axis.stride > 0 && axis.dilation > 0, "the strides and dilations of a window must be positive");
        let span = axis.size.checked_sub(1).map_or(0, |gaps| gaps.saturating_mul(axis.dilation).saturating_add(1));
        let count = extent.checked_sub(span).filter(|_| extent > 0).map_or(0, |room| room / axis.stride + 1);
        // A step beyond the extent is never taken.
        outer.push((count, stride as i64 * axis.stride.min(extent) as i64));
        inner.push((axis.size, stride as i64 * axis.dilation.min(extent) as i64));
    }
    let (shape, strides): (Dims, Vec<_>) = outer.into_iter().chain(inner).unzip();
    View::new(0, &shape, &strides)
}

pub(super) fn paddings(window: &[WindowAxis]) -> Vec<Padding> {
    window.iter().map(|axis| axis.padding).collect()
}

/// Reduces each window of `inputs`, in index order. They are padded with `inits`, which are scalars.
pub fn reduce_window(
    cx: &Context,
    inputs: &[Tensor],
    inits: &[Tensor],
    window: &[WindowAxis],
    combiner: Combiner,
) -> Result<Vec<Tensor>> {
    let padded = inputs.iter().zip(inits).map(|(input, init)| pad(cx, input, init, &paddings(window)));
    let padded = padded.collect::<Result<Vec<_>>>()?;
    let (view, rank) = (windows(common_shape(&padded)?, window)?, window.len());
    // With the window's axes just before the last, a row of totals stays in the cache and advances as a vector.
    let before = if view.shape()[..rank].last().is_some_and(|&row| row >= 4) { rank - 1 } else { rank };
    let order: Dims = (0..before).chain(rank..2 * rank).chain(before..rank).collect();
    let axes: Dims = (before..before + rank).collect();
    reduce_view(cx, &padded, &view.transpose(&order)?, inits, &axes, combiner, Order::Index)
}

/// In each window of `operand`, `select` picks an element: it says whether to keep its first argument. That window's
/// element of `source` is then combined into the result there. Padding is never picked.
pub fn select_and_scatter(
    cx: &Context,
    [operand, source, init]: [&Tensor; 3],
    window: &[WindowAxis],
    select: &Closure,
    scatter: Combiner,
) -> Result<Tensor> {
    let positions = super::iota(cx, crate::Elem::INDEX, &[operand.len()], 0)?.reshape(operand.shape())?;
    let positions = pad(cx, &positions, &(-1i64).into(), &paddings(window))?.dense(cx)?;
    let view = windows(positions.shape(), window)?;
    let (counts, sizes) = view.shape().split_at(window.len());
    ensure!(source.shape() == counts, "the source has the shape {:?}, but the windows have {counts:?}", source.shape());
    cx.charge(view.len() as u64)?;

    let (positions, mut walk) = (positions.lanes::<i64>()?, view.positions());
    let mut result = init.splat(operand.shape())?;
    for which in 0..source.len() {
        let mut best = None;
        for candidate in walk.by_ref().take(sizes.iter().product()).filter_map(|at| usize::try_from(positions[at]).ok())
        {
            best = match best {
                Some(best) if select.test(cx, [operand.element(best)?, operand.element(candidate)?])? => Some(best),
                _ => Some(candidate),
            };
        }
        if let Some(best) = best {
            let combined = scatter.apply(cx, vec![result.element(best)?], vec![source.element(which)?])?;
            result.set(cx, best, combined.first().ok_or_else(|| fault!("expected one result"))?)?;
        }
    }
    Ok(result)
}
