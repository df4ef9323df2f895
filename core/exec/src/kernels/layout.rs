//! Padding, joining, counting and regrouping bits.

use super::elementwise;
use crate::{Context, Dims, Elem, Indices, Int, Prim, Result, Scalar, Sign, Tensor, View, ensure, fault, to_shape};

/// Elements added before, after and between those of one axis. A negative number at an end removes elements.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Padding {
    pub low: i64,
    pub high: i64,
    pub interior: i64,
}

/// Surrounds `operand` with the scalar `value`.
pub fn pad(cx: &Context, operand: &Tensor, value: &Tensor, padding: &[Padding]) -> Result<Tensor> {
    ensure!(padding.len() == operand.rank(), "cannot pad {} axes of the shape {:?}", padding.len(), operand.shape());
    if padding.iter().all(|axis| *axis == Padding::default()) {
        return Ok(operand.clone());
    }
    let [mut extents, mut skipped, mut starts, mut steps]: [Indices; 4] = Default::default();
    let mut kept = Dims::new();
    for (&Padding { low, high, interior }, &extent) in padding.iter().zip(operand.shape()) {
        ensure!(interior >= 0, "interior padding cannot be negative, but it is {interior}");
        let (low, step, extent) = (i128::from(low), i128::from(interior) + 1, extent as i128);
        let padded = low + ((extent - 1) * step + 1).max(0) + i128::from(high);
        // The first element that lands at or after a position.
        let first_from = |position: i128| (position - low + step - 1).div_euclid(step).clamp(0, extent);
        let narrow = |value: i128| value.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        extents.push(narrow(padded));
        skipped.push(first_from(0) as i64);
        kept.push((first_from(padded) - first_from(0)).max(0) as usize);
        starts.push(narrow(low + first_from(0) * step));
        steps.push(narrow(step));
    }
    let shape = to_shape(&extents)?;
    let mut result = value.splat(&shape)?;
    if kept.contains(&0) {
        return Ok(result);
    }
    let whole = result.view();
    if steps.iter().all(|&step| step == 1) && shape.last() > Some(&15) {
        // Only the margins need the value.
        result = Tensor::overwrite(cx, value.elem(), &shape, |_| Ok(()))?;
        for axis in 0..shape.len() {
            let end = starts[axis] as usize + kept[axis];
            for (from, to) in
                [(0, starts[axis] as usize), (end, shape[axis])].into_iter().filter(|(from, to)| from < to)
            {
                let (mut corner, mut sizes) = (Indices::from_elem(0, shape.len()), shape.clone());
                (corner[axis], sizes[axis]) = (from as i64, to - from);
                result.write(cx, &whole.block(&corner, &sizes)?, value, &View::repeat(&sizes))?;
            }
        }
    }
    result.write(cx, &whole.slice(&starts, &kept, &steps)?, operand, &operand.view().block(&skipped, &kept)?)?;
    Ok(result)
}

/// Joins tensors along `axis`.
pub fn concat(cx: &Context, parts: &[Tensor], axis: usize) -> Result<Tensor> {
    let first = parts.first().ok_or_else(|| fault!("expected at least one operand"))?;
    first.dim(axis as i64)?;
    let mut shape = Dims::from_slice(first.shape());
    shape[axis] = 0;
    for part in parts {
        ensure!(
            part.rank() == shape.len()
                && (0..shape.len()).all(|other| other == axis || part.shape()[other] == shape[other]),
            "cannot join the shapes {:?} and {:?} along axis {axis}",
            first.shape(),
            part.shape()
        );
        shape[axis] = shape[axis].saturating_add(part.shape()[axis]);
    }
    let mut result = Tensor::overwrite(cx, first.elem(), &shape, |_| Ok(()))?;
    let (whole, mut starts) = (result.view(), Indices::from_elem(0, shape.len()));
    for part in parts.iter().filter(|part| !part.is_empty()) {
        result.write(cx, &whole.block(&starts, part.shape())?, part, &part.view())?;
        starts[axis] += part.shape()[axis] as i64;
    }
    Ok(result)
}

/// Each element is its own coordinate on `axis`, converted to `elem`.
pub fn iota(cx: &Context, elem: Elem, shape: &[usize], axis: usize) -> Result<Tensor> {
    let &extent = shape.get(axis).ok_or_else(|| fault!("axis {axis} is out of range for the shape {shape:?}"))?;
    if shape.contains(&0) {
        return Tensor::build(cx, elem, shape, |_| Ok(()));
    }
    let line = Tensor::overwrite(cx, Elem::I64, &[extent], |bytes| {
        bytemuck::cast_slice_mut(bytes).iter_mut().zip(0i64..).for_each(|(slot, at)| *slot = at);
        Ok(())
    })?;
    let line = elementwise(cx, Prim::Convert(Sign::Signed, elem), &[&line])?;
    line.read(cx, &line.view().broadcast(shape, &[axis])?)
}

/// The same bits, least significant first, as elements of `elem` in `shape`.
pub fn bitcast(cx: &Context, operand: &Tensor, elem: Elem, shape: &[usize]) -> Result<Tensor> {
    let (from, to) = (operand.elem().width(), elem.width());
    let (have, need) =
        (operand.len() as u128 * u128::from(from), crate::element_count(shape)? as u128 * u128::from(to));
    ensure!(have == need, "cannot regroup {have} bits as the {need} of {shape:?} elements of {elem}");
    if from == to {
        return elementwise(cx, Prim::Bitcast(elem), &[operand])?.reshape(shape);
    }
    let operand = operand.dense(cx)?;
    if [operand.elem(), elem].iter().all(|elem| elem.width() as usize == 8 * elem.bytes()) {
        return Tensor::overwrite(cx, elem, shape, |bytes| {
            bytes.copy_from_slice(&operand.bytes()[..bytes.len()]);
            Ok(())
        });
    }
    cx.charge(u64::try_from(have).unwrap_or(u64::MAX))?;
    let source = elementwise(cx, Prim::Bitcast(Elem::Int(from)), &[&operand])?.dense(cx)?;
    let elements = source.bytes().chunks_exact(source.elem().bytes());
    let mut bits = elements.flat_map(|bytes| (0..from as usize).map(|bit| bytes[bit / 8] >> (bit % 8) & 1));
    let regrouped = Tensor::from_fn(cx, Elem::Int(to), shape, |_| {
        let mut bytes = vec![0; to.div_ceil(8) as usize];
        (0..to as usize).zip(&mut bits).for_each(|(at, bit)| bytes[at / 8] |= bit << (at % 8));
        Ok(Scalar::from(Int::from_le_bytes(to, &bytes)).into())
    })?;
    elementwise(cx, Prim::Bitcast(elem), &[&regrouped])
}
