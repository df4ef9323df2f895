//! Canonicalizations.

use std::cmp::Ordering;

use irpad_ir::prelude::*;

use crate::constants::{self, axis, extents, list, new_shape};
use crate::eval::{largest, sign_of};
use crate::ops::{CONCAT, LOGICAL_NOT, MAX_POOL2D, PAD, RESHAPE, SLICE, TRANSPOSE};
use crate::schemas::{Clamp, Pad, Slice, Transpose};
use crate::types::NanMode;

/// Replaces an op with its first operand, if that has its type.
fn bypass(op: Op, rw: &mut Rewriter) -> Option<()> {
    let input = op.operand(rw, 0);
    (input.ty(rw) == op.ty(rw)).then(|| rw.replace_op(op, &[input]))
}

/// The op that defines the first operand, if it is a `def`.
fn source(op: Op, ir: &Ir, def: &OpDef) -> Option<Op> {
    op.operand(ir, 0).defined_by(ir, def).filter(|&source| source != op)
}

pub fn drop_concat_of_one(op: Op, rw: &mut Rewriter) -> Option<()> {
    let &[input] = op.operands(rw) else { return None };
    bypass(op, rw).or_else(|| {
        let fits = input.ty(rw).is_compatible(rw, op.ty(rw));
        fits.then(|| _ = rw.replace_with(op, irpad_tensor::tensor::CAST.build().operand(input)))
    })
}

pub fn select_without_not(op: Op, rw: &mut Rewriter) -> Option<()> {
    let condition = source(op, rw, &LOGICAL_NOT)?.operand(rw, 0);
    for (position, value) in [condition, op.operand(rw, 2), op.operand(rw, 1)].into_iter().enumerate() {
        rw.set_operand(op, position, value);
    }
    Some(())
}

pub fn drop_idle_clamp(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (low, high) = (Clamp(op).min_val(rw), Clamp(op).max_val(rw));
    let is_signed = sign_of(rw, op.ty(rw)).is_signed();
    let is_idle = match (low.as_int(rw), high.as_int(rw)) {
        (Some(low), Some(high)) => {
            *low == Int::min_value(low.width(), is_signed) && *high == Int::max_value(high.width(), is_signed)
        }
        _ => {
            let is_endless =
                low.as_float(rw)?.to_f64() == f64::NEG_INFINITY && high.as_float(rw)?.to_f64() == f64::INFINITY;
            is_endless && NanMode::of(op, rw) == NanMode::Propagate
        }
    };
    is_idle.then(|| bypass(op, rw))?
}

pub fn merge_clamps(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (outer, inner) = (Clamp(op), Clamp(source(op, rw, op.def(rw))?));
    let mode = inner.nan_mode(rw);
    (outer.nan_mode(rw) == NanMode::Propagate || mode == NanMode::Ignore).then_some(())?;
    let is_signed = sign_of(rw, op.ty(rw)).is_signed();
    let is_less = |a: Attr, b: Attr| match (a.as_int(rw), b.as_int(rw)) {
        (Some(a), Some(b)) => a.compare(b, is_signed).is_lt(),
        _ => a.as_float(rw).zip(b.as_float(rw)).and_then(|(a, b)| a.compare(&b)) == Some(Ordering::Less),
    };
    let [[low, high], [inner_low, inner_high]] = [outer, inner].map(|clamp| [clamp.min_val(rw), clamp.max_val(rw)]);
    (is_less(low, inner_high) && is_less(inner_low, high)).then_some(())?;
    let low = if is_less(low, inner_low) { inner_low } else { low };
    let high = if is_less(inner_high, high) { inner_high } else { high };
    let merged = op.def(rw).build().operand(inner.input(rw)).prop("min_val", low).prop("max_val", high);
    rw.replace_with(op, merged.prop("nan_mode", mode.attr(rw)));
    Some(())
}

pub fn merge_transposes(op: Op, rw: &mut Rewriter) -> Option<()> {
    let inner = Transpose(source(op, rw, &TRANSPOSE)?);
    let first = inner.permutation(rw);
    let both: Vec<_> =
        Transpose(op).permutation(rw).into_iter().map(|axis| first.get(axis).copied()).collect::<Option<_>>()?;
    (both.len() == first.len()).then(|| _ = rw.replace_with(op, constants::transpose(rw, inner.input(rw), &both)))
}

/// A transpose that moves only axes of extent 1 keeps the order of the elements.
pub fn transpose_by_reshaping(op: Op, rw: &mut Rewriter) -> Option<()> {
    let merges = source(op, rw, &TRANSPOSE).is_some() || op.value(rw).users(rw).any(|user| user.is(rw, &TRANSPOSE));
    let (input, permutation) = (op.operand(rw, 0), Transpose(op).permutation(rw));
    let before = input.ty(rw).shape(rw).filter(|_| !merges)?;
    let after: Dims = permutation.iter().map(|&axis| before[axis]).collect();
    let keeps_order = permutation.iter().filter(|&&axis| before[axis] != 1).is_sorted();
    (keeps_order && after.iter().filter(|&&extent| extent == DYNAMIC).count() <= 1).then_some(())?;
    let shape = new_shape(rw, &after);
    rw.replace_with(op, RESHAPE.build().operands(&[input, shape]));
    Some(())
}

fn block(slice: Op, ir: &Ir) -> Option<(Dims, Dims)> {
    extents(ir, Slice(slice).start(ir)).zip(extents(ir, Slice(slice).size(ir)))
}

/// A slice of a concatenation that lies within one part is a slice of that part.
pub fn slice_one_part(op: Op, rw: &mut Rewriter) -> Option<()> {
    let joined = source(op, rw, &CONCAT).filter(|joined| joined.ty(rw).static_shape(rw).is_some())?;
    let ((mut start, size), axis) = (block(op, rw)?, axis(joined, rw));
    for part in joined.operands(rw).to_vec() {
        let extent = part.ty(rw).static_shape(rw)?[axis];
        (start[axis] >= 0 && size[axis] > 0).then_some(())?;
        if size[axis] <= extent - start[axis] {
            let slice = constants::slice(rw, part, &start, &size);
            rw.replace_with(op, slice);
            return Some(());
        }
        start[axis] -= extent;
    }
    None
}

/// Drops the padding that a slice leaves out.
pub fn pad_only_what_is_sliced(op: Op, rw: &mut Rewriter) -> Option<()> {
    let pad = Pad(source(op, rw, &PAD).filter(|pad| pad.value(rw).has_one_use(rw) && pad.ty(rw).rank(rw).is_some())?);
    let ((mut starts, sizes), old) = (block(op, rw)?, extents(rw, pad.padding(rw))?);
    let (mut shape, mut padding, old_starts) =
        (Dims::from(pad.input(rw).ty(rw).shape(rw)?), old.clone(), starts.clone());
    for (axis, pair) in padding.chunks_exact_mut(2).enumerate() {
        let (extent, start, size) = (shape[axis], starts[axis], sizes[axis]);
        if extent == DYNAMIC {
            ((start, size) == (0, -1)).then_some(())?;
            continue;
        }
        (pair[0] >= 0 && pair[1] >= 0 && start >= 0).then_some(())?;
        let (data_end, total) = (pair[0] + extent, pair[0] + extent + pair[1]);
        let end =
            if size == -1 { total } else { start.checked_add(size).filter(|&end| end > start && end <= total)? };
        starts[axis] = (start - pair[0]).max(0);
        (pair[0], pair[1]) = ((pair[0] - start).max(0), (end - data_end).max(0));
        shape[axis] = pair[0] + extent + pair[1];
    }
    (padding != old || starts != old_starts).then_some(())?;
    let smaller =
        constants::pad(rw, pad.input(rw), &padding, pad.pad_const(rw)).result(pad.ty(rw).with_shape(rw, &shape));
    let operands = [rw.value(smaller), new_shape(rw, &starts), Slice(op).size(rw)];
    rw.replace_with(op, SLICE.build().operands(&operands));
    Some(())
}

pub fn make_sizes_static(op: Op, rw: &mut Rewriter) -> Option<()> {
    let old = extents(rw, Slice(op).size(rw))?;
    let new: Dims = (0..)
        .zip(&old)
        .map(|(axis, &size)| if size == -1 { op.ty(rw).extent(rw, axis).max(-1) } else { size })
        .collect();
    (new != old).then_some(())?;
    let operands = [op.operand(rw, 0), op.operand(rw, 1), new_shape(rw, &new)];
    rw.replace_with(op, SLICE.build().operands(&operands));
    Some(())
}

pub fn drop_pool_of_one_pixel(op: Op, rw: &mut Rewriter) -> Option<()> {
    matches!(op.ty(rw).static_shape(rw)?, [_, 1, 1, _]).then(|| bypass(op, rw))?
}

/// The largest padding that TOSA's level `8k` allows a window.
const MOST_PADDING: i64 = 8192;

/// Lets a convolution or pool do the padding, if that pads with what the op itself would.
pub fn absorb_pad(op: Op, rw: &mut Rewriter) -> Option<()> {
    let pad = Pad(source(op, rw, &PAD)?);
    let [0, 0, top, bottom, left, right, 0, 0] = extents(rw, pad.padding(rw))?[..] else { return None };
    let add = |(more, own): (i64, &i64)| more.checked_add(*own).filter(|&sum| more >= 0 && sum <= MOST_PADDING);
    let padding: Dims =
        [top, bottom, left, right].into_iter().zip(list(op, rw, "pad")).map(add).collect::<Option<_>>()?;
    let filler = constants::scalar(rw, pad.pad_const(rw))?;
    let fits = if op.is(rw, &MAX_POOL2D) {
        let is_signed = sign_of(rw, op.ty(rw)).is_signed();
        let is_least = match filler.as_float(rw) {
            Some(filler) => filler == largest(filler.format()).neg(),
            None => filler.as_int(rw).is_some_and(|filler| *filler == Int::min_value(filler.width(), is_signed)),
        };
        is_least
            && padding.chunks_exact(2).zip(list(op, rw, "kernel")).all(|(pair, size)| pair.iter().all(|n| n < size))
    } else {
        let zero_point = op.operand(rw, 3);
        let both_zero = [zero_point, pad.pad_const(rw)].map(|value| constants::integer(rw, value)) == [Some(0); 2];
        both_zero || constants::scalar(rw, zero_point) == Some(filler)
    };
    fits.then(|| {
        rw.set_operand(op, 0, pad.input(rw));
        rw.set_attr(op, "pad", rw.i64_array_attr(&padding));
    })
}
