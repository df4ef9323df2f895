//! Evaluating ops that move elements.

use irpad_eval::exec::{Indices, View};
use irpad_eval::kernels::{Bounds, Combiner, IndexDims, Padding};

use super::*;
use crate::schemas::{Resize, Transpose};
use crate::types::ResizeMode;

fn indices(cx: &exec::Context, shape: &Tensor) -> exec::Result<Indices> {
    shape.to_indices(cx, Sign::Signed)
}

/// The extents of an op's result as far as its type says, for a shape operand that has -1.
fn declared(op: Op, ir: &Ir) -> impl Fn(usize) -> Option<usize> + use<> {
    let shape = Dims::from(op.ty(ir).shape(ir).unwrap_or_default());
    move |axis| usize::try_from(*shape.get(axis)?).ok()
}

pub fn concat(op: Op, c: &mut Compiler) -> Result {
    let axis = axis(op, c.ir);
    c.define_variadic(op, move |cx, parts| kernels::concat(cx, &parts, axis))
}

pub fn pad(op: Op, c: &mut Compiler) -> Result {
    c.define_kernel(op, |cx, [input, padding, filler]| {
        let amounts = indices(cx, &padding)?;
        exec::ensure!(amounts.iter().all(|&amount| amount >= 0), "the padding {amounts:?} has a negative amount");
        let padding: Vec<_> =
            amounts.chunks_exact(2).map(|pair| Padding { low: pair[0], high: pair[1], interior: 0 }).collect();
        kernels::pad(cx, &input, &filler.reshape(&[])?, &padding)
    })
}

pub fn reshape(op: Op, c: &mut Compiler) -> Result {
    c.define_kernel(op, |cx, [input, shape]| {
        let mut extents = indices(cx, &shape)?;
        if let Some(open) = extents.iter().position(|&extent| extent == -1) {
            extents[open] = 1;
            extents[open] = (input.len() / exec::element_count(&exec::to_shape(&extents)?)?.max(1)) as i64;
        }
        input.reshape(&exec::to_shape(&extents)?)
    })
}

pub fn reverse(op: Op, c: &mut Compiler) -> Result {
    let axis = axis(op, c.ir);
    c.define_view(op, move |view| view.reverse(&[axis]))
}

pub fn transpose(op: Op, c: &mut Compiler) -> Result {
    let permutation = Transpose(op).permutation(c.ir);
    c.define_view(op, move |view| view.transpose(&permutation))
}

pub fn slice(op: Op, c: &mut Compiler) -> Result {
    let (ir, declared) = (c.ir, declared(op, c.ir));
    let block = move |view: &View, starts: &[i64], sizes: &[i64]| {
        let mut sizes = Indices::from(sizes);
        for (axis, ((size, start), &extent)) in sizes.iter_mut().zip(starts).zip(view.shape()).enumerate() {
            if *size == -1 {
                *size = declared(axis).map_or((extent as i64).saturating_sub(*start), |size| size as i64);
            }
        }
        view.block(starts, &exec::to_shape(&sizes)?)
    };
    match [1, 2].map(|position| constants::extents(ir, op.operand(ir, position))) {
        [Some(starts), Some(sizes)] => c.define_view(op, move |view| block(view, &starts, &sizes)),
        _ => c.define_kernel(op, move |cx, [input, starts, sizes]| {
            input.read(cx, &block(&input.view(), &indices(cx, &starts)?, &indices(cx, &sizes)?)?)
        }),
    }
}

pub fn tile(op: Op, c: &mut Compiler) -> Result {
    let declared = declared(op, c.ir);
    c.define_kernel(op, move |cx, [input, multiples]| {
        let (multiples, rank) = (indices(cx, &multiples)?, input.rank());
        exec::ensure!(multiples.len() == rank, "there are {} multiples for a tensor of rank {rank}", multiples.len());
        let mut pairs = Shape::new();
        for (axis, (&multiple, &extent)) in multiples.iter().zip(input.shape()).enumerate() {
            let implied = declared(axis).filter(|_| multiple == -1).map(|tiled| tiled / extent.max(1));
            let copies = implied.or(usize::try_from(multiple).ok());
            pairs.extend([copies.ok_or_else(|| exec::fault!("axis {axis} has the multiple {multiple}"))?, extent]);
        }
        let own: Shape = (0..rank).map(|axis| 2 * axis + 1).collect();
        let tiled = input.read(cx, &input.view().broadcast(&pairs, &own)?)?;
        tiled.reshape(&pairs.chunks_exact(2).map(|pair| pair[0] * pair[1]).collect::<Shape>())
    })
}

/// Indices of rank `rank`, each of which picks along one axis.
fn picking(axis: usize, window: Shape, batch: &[usize], rank: usize) -> IndexDims {
    IndexDims {
        window,
        collapsed: smallvec![axis],
        operand_batch: batch.into(),
        indices_batch: batch.into(),
        index_map: smallvec![axis],
        index_vector: rank,
        sign: Sign::Signed,
        bounds: Bounds::Checked,
    }
}

/// Replaces an axis with those of `positions`, which pick along it.
pub(super) fn take_along(cx: &exec::Context, tensor: &Tensor, axis: usize, positions: &Tensor) -> exec::Result<Tensor> {
    let sizes: Shape = (0..).zip(tensor.shape()).map(|(at, &extent)| if at == axis { 1 } else { extent }).collect();
    let window = (0..axis).chain((axis + 1..tensor.rank()).map(|at| at - 1 + positions.rank())).collect();
    kernels::gather(cx, tensor, positions, &sizes, &picking(axis, window, &[], positions.rank()))
}

pub fn gather(op: Op, c: &mut Compiler) -> Result {
    c.define_kernel(op, |cx, [values, rows]| {
        let ([_, _, channels], [_, _]) = (shape_of(&values)?, shape_of(&rows)?);
        kernels::gather(cx, &values, &rows, &[1, 1, channels], &picking(1, smallvec![2], &[0], 2))
    })
}

pub fn scatter(op: Op, c: &mut Compiler) -> Result {
    c.define_kernel(op, |cx, [values, rows, input]| {
        let ([_, _, channels], [_, written], [_, _, given]) = (shape_of(&values)?, shape_of(&rows)?, shape_of(&input)?);
        exec::ensure!(given == channels, "the input has {given} channels, but the values have {channels}");
        for batch in indices(cx, &rows)?.chunks_mut(written.max(1)) {
            batch.order();
            if let Some(pair) = batch.windows(2).find(|pair| pair[0] == pair[1]) {
                return Err(exec::fault!(Undefined, "row {} is written twice", pair[0]));
            }
        }
        let dims = picking(1, smallvec![2], &[0], 2);
        Ok(kernels::scatter(cx, vec![values], &rows, &[input], &dims, Combiner::Replace)?.swap_remove(0))
    })
}

/// Where the pixels of a resized axis come from: pixel `i` is at `(i * step + offset) / unit` in the input.
struct Sampling {
    axis: usize,
    len: usize,
    unit: i64,
    step: i64,
    offset: i64,
}

impl Sampling {
    fn apply(&self, cx: &exec::Context, images: &Tensor, mode: ResizeMode) -> exec::Result<Tensor> {
        let Sampling { axis, len, unit, step, offset } = *self;
        cx.reserve(len, 64)?;
        let places = (0..len as i64).map(|pixel| pixel.saturating_mul(step).saturating_add(offset));
        let last = (images.dim(axis as i64)? as i64 - 1).max(0);
        let pixels = |is_next: &dyn Fn(i64) -> bool| {
            let position = |place: i64| place.div_euclid(unit).saturating_add(is_next(place.rem_euclid(unit)).into());
            let positions: Vec<_> = places.clone().map(|place| position(place).clamp(0, last)).collect();
            take_along(cx, images, axis, &Tensor::from_indices(&positions))
        };
        if mode == ResizeMode::Nearest {
            return pixels(&|fraction| fraction >= unit - fraction);
        }
        let (elem, before, after) = (images.elem(), pixels(&|_| false)?, pixels(&|_| true)?);
        let apply = |prim, operands: &[&Tensor]| kernels::elementwise(cx, prim, operands);
        let number = |tensor: &Tensor| apply(Prim::Convert(Sign::Signed, elem), &[tensor]);
        let mut whole = number(&unit.into())?;
        let mut far = number(&Tensor::from_indices(&places.map(|place| place.rem_euclid(unit)).collect::<Vec<_>>()))?;
        if !is_int(elem) {
            (far, whole) = (apply(Prim::Div, &[&far, &whole])?, number(&1i64.into())?);
        }
        let weigh = |pixels: &Tensor, weights: &Tensor| {
            apply(Prim::Mul, &[pixels, &weights.read(cx, &weights.view().broadcast(pixels.shape(), &[axis])?)?])
        };
        apply(Prim::Add, &[&weigh(&before, &apply(Prim::Sub, &[&whole, &far])?)?, &weigh(&after, &far)?])
    }
}

pub fn resize(op: Op, c: &mut Compiler) -> Result {
    let ([input, scale, offset, border], ir) = (c.operands(op), c.ir);
    let (mode, declared, elem) = (Resize(op).mode(ir), declared(op, ir), output_elem(op, ir)?);
    let input = c.convert(input, operand_sign(op, ir, 0), elem)?;
    let result = rearrange(c, [input, scale, offset, border], move |cx, [mut images, scale, offset, border]| {
        let shape = shape_of::<4>(&images)?;
        let (scale, offset, border) = (indices(cx, &scale)?, indices(cx, &offset)?, indices(cx, &border)?);
        exec::ensure!(scale.iter().all(|&part| part > 0), "the scale {scale:?} is not positive");
        for at in [1, 0] {
            let (axis, unit, step, offset) = (at + 1, scale[2 * at], scale[2 * at + 1], offset[at]);
            let span = (shape[axis] as i128 - 1) * i128::from(unit) - i128::from(offset) + i128::from(border[at]);
            let computed = usize::try_from(span / i128::from(step) + 1).ok().filter(|_| span % i128::from(step) == 0);
            let len = declared(axis).filter(|_| shape[axis] == 1).or(computed);
            let len = len
                .ok_or_else(|| exec::fault!("axis {axis} spans {span}, which is no whole number of steps of {step}"))?;
            images = Sampling { axis, len, unit, step, offset }.apply(cx, &images, mode)?;
        }
        Ok(images)
    })?;
    c.define(op, result)
}
