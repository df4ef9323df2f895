//! Sliding windows.

use super::combine::{Stepper, common_shape};
use super::reduce::reduce_view;
use super::sort::Comparator;
use super::{Combiner, Order, Padding, pad};
use crate::{Closure, Context, Dims, Result, Tensor, View, ensure};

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
    if let Some(totals) = running_totals(cx, inputs, inits, window, combiner)? {
        return Ok(vec![totals]);
    }
    let padded = inputs.iter().zip(inits).map(|(input, init)| pad(cx, input, init, &paddings(window)));
    let padded = padded.collect::<Result<Vec<_>>>()?;
    let (view, rank) = (windows(common_shape(&padded)?, window)?, window.len());
    // With the window's axes just before the last, a row of totals stays in the cache and advances as a vector.
    let before = if view.shape()[..rank].last().is_some_and(|&row| row >= 4) { rank - 1 } else { rank };
    let order: Dims = (0..before).chain(rank..2 * rank).chain(before..rank).collect();
    let axes: Dims = (before..before + rank).collect();
    reduce_view(cx, &padded, &view.transpose(&order)?, inits, &axes, combiner, Order::Index)
}

/// A cumulative sum is written as a window that ends at each element and reaches back past the first. If the padding
/// changes nothing, each total continues the one before it, and the time is linear.
fn running_totals(
    cx: &Context,
    inputs: &[Tensor],
    inits: &[Tensor],
    window: &[WindowAxis],
    combiner: Combiner,
) -> Result<Option<Tensor>> {
    let mut sliding = window.iter().enumerate().filter(|(_, axis)| **axis != WindowAxis::default());
    let (Some((axis, slides)), None, [input], [init], Combiner::Prim(prim)) =
        (sliding.next(), sliding.next(), inputs, inits, combiner)
    else {
        return Ok(None);
    };
    let len = input.shape().get(axis).copied().unwrap_or_default();
    let padding = Padding { low: len as i64 - 1, ..Padding::default() };
    let is_neutral = init.get(0).is_ok_and(|init| prim.apply(&[init.clone(), init.clone()]) == Ok(init));
    if input.is_empty()
        || input.rank() != window.len()
        || !is_neutral
        || *slides != (WindowAxis { size: len, padding, ..WindowAxis::default() })
    {
        return Ok(None);
    }
    let (view, mut result) = (input.view(), Tensor::build(cx, init.elem(), input.shape(), |_| Ok(()))?);
    let (mut stepper, line) = (Stepper::new(combiner, inits, inputs), view.select(&[axis])?);
    for first in view.select(&crate::other_axes(input.rank(), &[axis])?)?.positions() {
        let mut total = [init.clone()];
        for position in line.moved_to(first).positions() {
            stepper.step(cx, &mut total, 0, inputs, position)?;
            result.set(cx, position, &total[0])?;
        }
    }
    Ok(Some(result))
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
    let (mut result, sources) = ([init.splat(operand.shape())?], std::slice::from_ref(source));
    let (mut stepper, mut keeps) =
        (Stepper::new(scatter, &result, sources), Comparator::new(select, std::slice::from_ref(operand)));
    for which in 0..source.len() {
        let mut best = None;
        for candidate in walk.by_ref().take(sizes.iter().product()).filter_map(|at| usize::try_from(positions[at]).ok())
        {
            best = match best {
                Some(best) if keeps.test(cx, best, candidate)? => Some(best),
                _ => Some(candidate),
            };
        }
        if let Some(best) = best {
            stepper.step(cx, &mut result, best, sources, which)?;
        }
    }
    let [result] = result;
    Ok(result)
}
