//! The constraints on quantized types, and on how ops may change them.

use irpad_ir::prelude::*;
use irpad_ir::types::{compatible_extents, element_count};
use irpad_quant::Quantized;

use crate::rules::violation;
use crate::shape::Ranked;
use crate::types::Class;

/// The class of a tensor's quantized elements; empty if they are something else, or do not suit the tensor.
pub fn class(cx: &Context, ty: Type) -> Class {
    let Some((quantized, storage)) = Quantized::of(cx, ty).and_then(|q| q.storage.map(|storage| (q, storage))) else {
        return Class::empty();
    };
    let format = quantized.expressed.and_then(|expressed| expressed.as_float(cx));
    let is_scale = |&scale: &f64| {
        format
            .map(|format| Float::from_f64(format, scale))
            .is_some_and(|s| scale > 0.0 && s.is_finite() && !s.is_zero())
    };
    let is_sound = matches!(storage.width, 2 | 4 | 8 | 16 | 32)
        && quantized.scales().iter().all(is_scale)
        && quantized.zero_points().iter().all(|point| (storage.min..=storage.max).contains(point));
    let spans = |axis: i64| {
        let size = |shape: &[i64]| shape.get(usize::try_from(axis).ok()?).copied();
        let scales = quantized.scales().len() as i64;
        ty.shape(cx).is_none_or(|shape| size(shape).is_some_and(|size| compatible_extents(size, scales)))
    };
    match quantized.axis() {
        None if is_sound && quantized.is_per_tensor() => Class::PER_TENSOR,
        Some(axis) if is_sound && spans(axis) => Class::PER_AXIS,
        _ => Class::empty(),
    }
}

/// Checks that an op which only moves elements keeps their type, but for the axis that they are quantized along.
/// Returns that axis before and after.
pub fn moved(id: &str, cx: &Context, from: Ranked, to: Ranked, may_repeat: bool) -> Result<Option<(i64, i64)>> {
    let differs = || violation(id, format_args!("changes {} to {}", from.element.show(cx), to.element.show(cx)));
    let per_axis = |ty| Quantized::of(cx, ty).and_then(|quantized| Some((quantized.axis()?, quantized)));
    let (Some((old_axis, old)), Some((new_axis, new))) = (per_axis(from.ty), per_axis(to.ty)) else {
        return if from.element == to.element { Ok(None) } else { Err(differs()) };
    };
    let parameters = |q: &Quantized| q.scales().iter().copied().zip(q.zero_points().to_vec()).collect::<Vec<_>>();
    let (before, after) = (parameters(&old), parameters(&new));
    let is_kept = match before[..] {
        [only] if may_repeat => after.iter().all(|&each| each == only),
        _ => before == after,
    };
    let is_same = is_kept && old.storage == new.storage && old.expressed == new.expressed;
    if is_same { Ok(Some((old_axis, new_axis))) } else { Err(differs()) }
}

/// Checks the elements of a broadcast whose operand's dimensions go to `dimensions`.
pub fn broadcast(cx: &Context, from: Ranked, to: Ranked, dimensions: &[i64]) -> Result {
    let id = if Class::PER_AXIS.holds(cx, to.ty) { "C6" } else { "C1" };
    if let Some((old, new)) = moved(id, cx, from, to, true)? {
        let expected = dimensions.get(old as usize).copied().unwrap_or(old);
        require!(id, new == expected, "needs a result that is quantized along dimension {expected}, not {new}");
    }
    Ok(())
}

/// Checks that a reshape keeps each element with its scale.
pub fn reshape(cx: &Context, from: Ranked, to: Ranked) -> Result {
    if let Some((old, new)) = moved("C1", cx, from, to, false)? {
        let before = |shaped: Ranked, axis: i64| element_count(shaped.shape.get(..axis as usize)?);
        let is_kept = compatible_extents(from.size(old), to.size(new))
            && before(from, old).zip(before(to, new)).is_none_or(|(old, new)| old == new);
        require!("C3", is_kept, "cannot make dimension {old} of {} dimension {new} of {}", from.show(), to.show());
    }
    Ok(())
}

pub fn add(cx: &Context, types: [Type; 3]) -> Result {
    let [Some(lhs), Some(rhs), Some(result)] = types.map(|ty| Quantized::of(cx, ty)) else {
        return Err(violation("C2", format_args!("needs its operands and result all quantized, or none")));
    };
    let stored = |quantized: &Quantized| quantized.storage.map(|storage| (storage.width, storage.is_signed));
    let show = || show_types(cx, &types.map(|ty| ty.element(cx)));
    for (id, operand) in [("C6", &lhs), ("C7", &rhs)] {
        require!("C3", stored(operand) == stored(&result), "needs one storage type, but has {}", show());
        require!("C4", operand.expressed == result.expressed, "needs one expressed type, but has {}", show());
        let agrees = operand.axis().is_none() || result.axis().is_none() || operand.axis() == result.axis();
        require!(id, agrees, "needs one quantized dimension, but has {}", show());
    }
    let follows = lhs.axis().or(rhs.axis()).is_some() == result.axis().is_some();
    require!("C5", follows, "needs a per-axis result just if an operand is per-axis, but has {}", show());
    Ok(())
}

/// Checks the elements of a contraction or convolution. `ids` are the constraints on which of them are quantized, on
/// storage types, on expressed types, on granularity, and on a float input.
pub fn product(ids: [&str; 5], cx: &Context, types: [Type; 3]) -> Result {
    let show = || show_types(cx, &types.map(|ty| ty.element(cx)));
    match types.map(|ty| Quantized::of(cx, ty)) {
        [None, None, None] => {}
        [Some(lhs), Some(rhs), Some(result)] => {
            let stored = |quantized: &Quantized| quantized.storage.map(|storage| (storage.width, storage.is_signed));
            require!(ids[1], stored(&lhs) == stored(&rhs), "needs operands of one storage type, but has {}", show());
            let agree = lhs.expressed == rhs.expressed && lhs.expressed == result.expressed;
            require!(ids[2], agree, "needs one expressed type, but has {}", show());
            let follows = !rhs.is_per_tensor() || result.is_per_tensor();
            require!(ids[3], follows, "needs a per-tensor result for a per-tensor 'rhs', but has {}", show());
        }
        [None, Some(rhs), None] => {
            let agree = [types[0], types[2]].iter().all(|ty| Some(ty.element(cx)) == rhs.expressed);
            require!(
                ids[4],
                agree,
                "needs 'lhs' and its result to have the expressed type of 'rhs', but has {}",
                show()
            );
        }
        _ => require!(ids[0], false, "can quantize 'rhs' alone, or both operands and the result, but has {}", show()),
    }
    Ok(())
}
