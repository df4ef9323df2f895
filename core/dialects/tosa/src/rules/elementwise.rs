//! The rules of ops that work on each element, and of reductions.

use std::cmp::Ordering;

use super::*;
use crate::schemas::{Clamp, Rescale};

/// Broadcasts the first `inputs` operands, which have one rank.
fn broadcast(s: &mut Shapes, is_strict: bool, inputs: usize) -> Result {
    let mut ranked = (0..inputs).filter_map(|at| s.shape(at)).collect::<SmallVec<[_; 3]>>().into_iter();
    let Some(mut shape) = ranked.next().map(Dims::from) else { return s.gives(is_strict, None) };
    let is_ranked = ranked.len() + 1 == inputs;
    // As upstream, nothing is inferred once a dynamic extent meets a static one other than 1.
    let mut is_inferred = is_ranked;
    for other in ranked {
        ensure!(other.len() == shape.len(), "needs operands of one rank, not {} and {}", shape.len(), other.len());
        for (axis, (extent, &other)) in shape.iter_mut().zip(other).enumerate() {
            if *extent == 1 {
                *extent = other;
            } else if other != 1 && other != *extent {
                let is_open = compatible_extents(*extent, other);
                ensure!(is_open, "cannot broadcast the extents {extent} and {other} of axis {axis}");
                (*extent, is_inferred) = (other.max(*extent), false);
            }
        }
    }
    s.expect_rank(Some(shape.len()))?;
    if !is_ranked {
        shape.iter_mut().filter(|extent| **extent == 1).for_each(|extent| *extent = DYNAMIC);
    }
    s.expect(is_strict, &shape)?;
    s.gives(is_strict, is_inferred.then_some(&shape))
}

fn same_operand_elements(s: &Shapes) -> Result {
    let (a, b) = (s.element(0), s.element(1));
    ensure!(a == b, "needs operands of one element type, not {} and {}", a.show(s), b.show(s));
    Ok(())
}

pub fn same_shape(s: &mut Shapes) -> Result {
    s.gives(STRICT, s.shape(0))
}

pub fn identity(s: &mut Shapes) -> Result {
    s.keeps_element(LAX, 0)?;
    s.gives(LAX, s.shape(0))
}

pub fn binary(s: &mut Shapes) -> Result {
    broadcast(s, STRICT, 2)
}

pub fn comparison(s: &mut Shapes) -> Result {
    same_operand_elements(s)?;
    binary(s)
}

pub fn select(s: &mut Shapes) -> Result {
    s.keeps_element(STRICT, 1)?;
    s.keeps_element(STRICT, 2)?;
    broadcast(s, STRICT, 3)
}

pub fn mul(s: &mut Shapes) -> Result {
    let [a, b, output] = [s.ty(0), s.ty(1), s.output()].map(|ty| stored_element(s, ty));
    ensure!(a == b, "needs operands of one element type, not {} and {}", a.show(s), b.show(s));
    let fits = if output.is_int(s) { a.is_int(s) && a.width(s) <= output.width(s) } else { a == output };
    ensure!(fits, "cannot give products of {} as {}", a.show(s), output.show(s));
    if let Some(shift) = s.scalar(2).and_then(|shift| shift.as_i64(s)) {
        ensure!(shift == 0 || output.is_int(s), "cannot shift a product of floats, but has the shift {shift}");
    }
    broadcast(s, LAX, 2)
}

pub fn negate(s: &mut Shapes) -> Result {
    s.keeps_element(STRICT, 0)?;
    s.zero_point(1, s.ty(0))?;
    s.zero_point(2, s.output())?;
    same_shape(s)
}

pub fn clamp(s: &mut Shapes) -> Result {
    let (low, high) = (Clamp(s.op).min_val(s), Clamp(s.op).max_val(s));
    let (element, stored) = (s.element(0), stored_element(s, s.ty(0)));
    let storage = Quantized::of(s, element).and_then(|quantized| quantized.storage);
    for ty in [low, high].into_iter().filter_map(|bound| bound.ty(s)) {
        let fits = ty == stored || storage.is_some_and(|storage| ty == storage.integer_type(s));
        ensure!(fits, "needs bounds of {}, like its elements, not of {}", stored.show(s), ty.show(s));
    }
    let is_signed = storage.map_or(!element.is_unsigned(s) && element != Type::I1, |storage| storage.is_signed);
    let order = match (low.as_int(s), high.as_int(s)) {
        (Some(low), Some(high)) => Some(low.compare(high, is_signed)),
        _ => low.as_float(s).zip(high.as_float(s)).and_then(|(low, high)| low.compare(&high)),
    };
    ensure!(
        order.is_some_and(Ordering::is_le),
        "needs min_val <= max_val, but has {} and {}",
        low.show(s),
        high.show(s)
    );
    same_shape(s)
}

pub fn rescale(s: &mut Shapes) -> Result {
    let op = Rescale(s.op);
    for (zero_point, ty, is_unsigned) in [(3, s.ty(0), op.input_unsigned(s)), (4, s.output(), op.output_unsigned(s))] {
        let (name, given) = (s.name(zero_point), s.element(zero_point));
        let Some((width, _)) = stored_element(s, ty).as_int(s) else {
            bail!("works on integers, not on {}", ty.show(s))
        };
        let fits = given.as_int(s).is_some_and(|int| int.0 == width);
        ensure!(fits, "needs its '{name}' to be of integers of {width} bits, not {}", given.show(s));
        if let Some(value) = s.scalar(zero_point).filter(|&value| width != 8 && !is_zero(s, value)) {
            let is_middle = width == 16 && is_unsigned && value.as_int(s).is_some_and(Int::is_signed_min);
            ensure!(is_middle, "needs its '{name}' to be 0, or 32768 for unsigned 16 bits, not {}", value.show(s));
        }
    }
    let multiplier = if op.scale32(s) { Type::I32 } else { Type::I16 };
    let given = s.element(1);
    ensure!(
        given == multiplier,
        "has scale32 = {}, so it needs multipliers of {}, not {}",
        op.scale32(s),
        multiplier.show(s),
        given.show(s)
    );
    if let Some(shape) = s.shape(0) {
        let channels = if op.per_channel(s) { shape.last().copied() } else { Some(1) };
        let channels = channels.ok_or_else(|| error!("scales each channel, but its input has rank 0"))?;
        for operand in [1, 2] {
            let (name, given) = (s.name(operand), s.extent(operand, 0));
            ensure!(
                compatible_extents(given, channels),
                "needs {} in its '{name}', not {given}",
                count(channels, "element")
            );
        }
    }
    s.gives(LAX, s.shape(0))
}

pub fn reduce(s: &mut Shapes) -> Result {
    let axis = s.axis(s.ty(0).rank(s).or(s.output().rank(s)))?;
    let (given, declared) = (s.element(0), s.output().element(s));
    ensure!(given == declared, "reduces elements of {}, but declares {}", given.show(s), declared.show(s));
    let extent = s.output().extent(s, axis);
    ensure!(compatible_extents(extent, 1), "reduces axis {axis} to the extent 1, but declares {extent}");
    let mut shape = s.shape(0).map(Dims::from);
    shape.iter_mut().for_each(|shape| shape[axis] = 1);
    s.gives(STRICT, shape.as_deref())
}

pub fn argmax(s: &mut Shapes) -> Result {
    let (axis, element) = (s.axis(s.ty(0).rank(s))?, s.output().element(s));
    ensure!(element.is_int(s), "gives positions, which are integers, but declares {}", element.show(s));
    let shape = s.shape(0).map(|shape| [&shape[..axis], &shape[axis + 1..]].concat());
    s.gives(STRICT, shape.as_deref())
}

/// The shape of the scales for blocks of 32 along the last axis of `data`.
fn scales_shape(data: &[i64]) -> Result<Dims> {
    let mut shape = Dims::from(data);
    if let Some(last) = shape.last_mut().filter(|last| **last != DYNAMIC) {
        ensure!(*last % 32 == 0, "needs whole blocks of 32 on the last axis, whose extent is {last}");
        *last /= 32;
    }
    Ok(shape)
}

/// Checks an operand of scales against the data before it.
pub(super) fn block_scales(s: &Shapes, operand: usize) -> Result {
    if let (Some(expected), Some(given)) = (s.shape(operand - 1).map(scales_shape).transpose()?, s.shape(operand)) {
        let (name, fits) = (s.name(operand), compatible_shapes(&expected, given));
        ensure!(fits, "needs its '{name}' to have the shape {}, not {}", show_shape(&expected), show_shape(given));
    }
    Ok(())
}

pub fn from_blocks(s: &mut Shapes) -> Result {
    block_scales(s, 1)?;
    same_shape(s)
}

pub fn to_blocks(s: &mut Shapes) -> Result {
    let declared = s.output_shape().map(scales_shape).transpose()?;
    same_shape(s)?;
    declared.map_or(Ok(()), |declared| s.expect(STRICT, &declared))?;
    s.gives(STRICT, s.shape(0).map(scales_shape).transpose()?.as_deref())
}
