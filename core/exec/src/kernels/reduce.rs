//! Reductions.

use irpad_numeric::BufferMut;

use super::combine::{Combiner, Stepper, common_shape};
use super::tiles::{Source, TILE, Tiles};
use crate::prim::Op;
use crate::view::Cursor;
use crate::{Context, Dims, Result, Tensor, View, ensure, other_axes};

/// The order in which a sum or a product of floats takes its elements. Either is the same on every machine.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Order {
    /// Row-major, one after another, as a loop would.
    Index,
    /// As `Index`, except that long runs of adjacent elements are taken in interleaved chains, which is faster.
    Any,
}

/// The longest run that [`Order::Any`] takes in order.
const SHORT_RUN: usize = 128;

/// Combines the elements of `inputs`, which have one shape, along `axes`. Each of `inits` is a scalar, or has the
/// shape of the results.
pub fn reduce(
    cx: &Context,
    inputs: &[Tensor],
    inits: &[Tensor],
    axes: &[usize],
    combiner: Combiner,
    order: Order,
) -> Result<Vec<Tensor>> {
    reduce_view(cx, inputs, &View::dense(common_shape(inputs)?)?, inits, axes, combiner, order)
}

/// As [`reduce`], of what `view` picks in each input.
pub(super) fn reduce_view(
    cx: &Context,
    inputs: &[Tensor],
    view: &View,
    inits: &[Tensor],
    axes: &[usize],
    combiner: Combiner,
    order: Order,
) -> Result<Vec<Tensor>> {
    ensure!(inputs.len() == inits.len(), "{} inputs need as many initial values, not {}", inputs.len(), inits.len());
    if let (Combiner::Prim(prim), [input], [init]) = (combiner, inputs, inits) {
        let op = Op::new(prim, &[init.elem(), input.elem()])?;
        ensure!(op.output == init.elem(), "the primitive {prim:?} cannot reduce elements of {}", init.elem());
        return Ok(vec![reduce_source(
            cx,
            &op,
            &Source { tensor: input.clone(), view: Some(view.clone()) },
            init,
            axes,
            order,
        )?]);
    }
    reduce_slices(cx, inputs, view, inits, axes, combiner)
}

pub(super) fn reduce_source(
    cx: &Context,
    op: &Op,
    source: &Source,
    init: &Tensor,
    axes: &[usize],
    order: Order,
) -> Result<Tensor> {
    if source.tensor.is_defined() {
        let mut tiles = Tiles::new(cx, source.shape());
        tiles.source(source)?;
        if let Some(result) = reduce_tiles(cx, op, &mut tiles, init, axes, order)? {
            return Ok(result);
        }
    }
    let (input, init) = (std::slice::from_ref(&source.tensor), std::slice::from_ref(init));
    Ok(reduce_slices(cx, input, &source.view(), init, axes, Combiner::Prim(op.prim))?.swap_remove(0))
}

/// The general way. If there are many totals they advance together, by one slice of the inputs at a time.
fn reduce_slices(
    cx: &Context,
    inputs: &[Tensor],
    view: &View,
    inits: &[Tensor],
    axes: &[usize],
    combiner: Combiner,
) -> Result<Vec<Tensor>> {
    let kept = other_axes(view.shape().len(), axes)?;
    let slice = view.select(&kept)?;
    let mut totals = inits.iter().map(|init| init.broadcast_to(cx, slice.shape())).collect::<Result<Vec<_>>>()?;
    if view.is_empty() {
        return Ok(totals);
    }
    let starts = view.select(&other_axes(view.shape().len(), &kept)?)?;
    if slice.len() < 64 {
        let mut stepper = Stepper::new(combiner, &totals, inputs);
        for (to, first) in slice.positions().enumerate() {
            starts.moved_to(first).positions().try_for_each(|from| stepper.step(cx, &mut totals, to, inputs, from))?;
        }
        return Ok(totals);
    }
    for start in starts.positions() {
        cx.charge(32)?;
        let slice = slice.moved_to(start);
        totals =
            combiner.apply(cx, totals, inputs.iter().map(|input| input.read(cx, &slice)).collect::<Result<_>>()?)?;
    }
    Ok(totals)
}

/// Reduces tiles as they are computed. `None` if an element may be undefined.
pub(super) fn reduce_tiles(
    cx: &Context,
    op: &Op,
    tiles: &mut Tiles,
    init: &Tensor,
    axes: &[usize],
    order: Order,
) -> Result<Option<Tensor>> {
    let shape = tiles.shape();
    let kept = other_axes(shape.len(), axes)?;
    let result_shape: Dims = kept.iter().map(|&axis| shape[axis]).collect();
    let init = init.broadcast_to(cx, &result_shape)?;
    if shape.contains(&0) || !init.is_defined() {
        return Ok(shape.contains(&0).then_some(init));
    }
    // Where each element goes. Along a run, that is either one total or consecutive ones.
    let mut targets = Cursor::new(&init.view().broadcast(shape, &kept)?);
    let (len, run, size) = (shape.iter().product::<usize>(), targets.run_len(), op.output.bytes());
    let in_order = op.order_matters() && (order == Order::Index || run <= SHORT_RUN);
    let one_by_one = targets.step() == 0 && (in_order || !op.has_reducer());
    cx.charge((len / run) as u64)?;
    if one_by_one { cx.charge_each(len, 1 + op.cost(1)) } else { cx.charge(op.cost(len)) }?;
    tiles.prepare(len)?;
    let mut scratch = BufferMut::zeroed(if op.has_reducer() { 0 } else { cx.reserve(run.min(TILE), size)? });

    let mut defined = true;
    let result = Tensor::overwrite(cx, op.output, &result_shape, |totals| {
        super::copy::spread(totals, &init);
        let mut left = len;
        while left > 0 && defined {
            let count = if run <= TILE { left.min(TILE / run * run) } else { TILE.min(targets.left_in_run()) };
            left -= count;
            defined = tiles.next(count).is_some_and(|tile| {
                tile.chunks(run.min(TILE) * size).all(|piece| {
                    let totals = &mut totals[targets.advance(run.min(count)).0 * size..];
                    match targets.step() {
                        0 => op.fold(&mut totals[..size], piece, in_order, &mut scratch),
                        _ => op.accumulate(&mut totals[..piece.len()], piece, &mut scratch),
                    }
                })
            });
        }
        Ok(())
    })?;
    Ok(defined.then_some(result))
}
