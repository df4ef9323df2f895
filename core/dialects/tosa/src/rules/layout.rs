//! The rules of ops that move elements.

use irpad_ir::types::element_count;

use super::*;
use crate::constants::from_extent;
use crate::schemas::Transpose;

/// The input's extents, or `rank` dynamic ones. `None` if that is more than anyone could have written.
fn input_or_dynamic(s: &Shapes, rank: usize) -> Option<Dims> {
    s.shape(0).map(Dims::from).or_else(|| dynamic(rank))
}

fn dynamic(rank: usize) -> Option<Dims> {
    (rank <= usize::from(u16::MAX)).then(|| smallvec![DYNAMIC; rank])
}

/// Requires a shape operand to have one entry for each axis, and returns the rank.
fn one_for_each_axis(s: &Shapes, operand: usize) -> Result<usize> {
    let (len, name) = (s.len(operand), s.name(operand));
    let rank = s.ty(0).rank(s).or(s.output().rank(s)).unwrap_or(len);
    ensure!(len == rank, "has {} in its '{name}', but needs {rank}, one for each axis", count(len, "extent"));
    s.expect_rank(Some(rank))?;
    Ok(rank)
}

pub fn concat(s: &mut Shapes) -> Result {
    let inputs = 0..s.op.operands(s).len();
    ensure!(!inputs.is_empty(), "needs at least one input");
    inputs.clone().try_for_each(|at| s.keeps_element(STRICT, at))?;
    let Some(mut shape) = inputs.clone().find_map(|at| s.shape(at)).map(Dims::from) else {
        s.axis(s.output().rank(s))?;
        return s.gives(STRICT, None);
    };
    let joined = s.axis(Some(shape.len()))?;
    shape[joined] = 0;
    for at in inputs {
        shape[joined] = derive([shape[joined], s.extent(at, joined)], |[total, more]| total + more)?;
        let Some(other) = s.shape(at) else { continue };
        ensure!(other.len() == shape.len(), "needs inputs of one rank, not {} and {}", shape.len(), other.len());
        for (axis, (extent, &other)) in shape.iter_mut().zip(other).enumerate().filter(|entry| entry.0 != joined) {
            ensure!(compatible_extents(*extent, other), "needs one extent on axis {axis}, not {extent} and {other}");
            *extent = other.max(*extent);
        }
    }
    s.gives(STRICT, Some(&shape))
}

pub fn pad(s: &mut Shapes) -> Result {
    s.keeps_element(STRICT, 0)?;
    s.keeps_element(STRICT, 2)?;
    s.expect_rank(s.ty(0).rank(s))?;
    let len = s.len(1);
    let Some(mut shape) = input_or_dynamic(s, len / 2) else { return s.gives(STRICT, None) };
    let rank = shape.len();
    ensure!(len.is_multiple_of(2), "has {} of padding, but needs a pair for each axis", count(len, "amount"));
    ensure!(
        len / 2 == rank,
        "has {} of padding, but needs {rank}, one for each axis of its input",
        count(len / 2, "row")
    );
    let padding = s.extents(1).unwrap_or_else(|| smallvec![-1; len]);
    for (axis, (extent, pair)) in shape.iter_mut().zip(padding.chunks_exact(2)).enumerate() {
        ensure!(pair.iter().all(|&amount| amount >= -1), "cannot pad axis {axis} by {pair:?}: an amount is negative");
        *extent = derive([*extent, from_extent(pair[0]), from_extent(pair[1])], |parts| parts.iter().sum())?;
    }
    s.gives(STRICT, Some(&shape))
}

pub fn reshape(s: &mut Shapes) -> Result {
    s.keeps_element(STRICT, 0)?;
    let Some(extents) = s.extents(1) else { return s.gives(LAX, dynamic(s.len(1)).as_deref()) };
    let mut shape: Dims = extents.iter().copied().map(from_extent).collect();
    let open = extents.iter().filter(|&&extent| extent == -1).count();
    ensure!(open <= 1, "can work out only one extent, but its shape has -1 {open} times");
    let is_possible = shape.iter().all(|&extent| extent > 0 || extent == DYNAMIC);
    require!(s, strict: extents.iter().any(|&extent| extent < -1), is_possible,
        "needs extents that are positive or -1, not {extents:?}");
    s.expect(STRICT, &shape)?;
    if let Some(elements) = s.ty(0).element_count(s) {
        let is_ranked = s.output_shape().is_some();
        let known = element_count(&shape.iter().copied().filter(|&extent| extent > 0).collect::<Dims>());
        let (known, is_static) = (known.unwrap_or(u64::MAX), !shape.contains(&DYNAMIC));
        let declared = s.output().element_count(s).unwrap_or(elements);
        ensure!(declared == elements, "has {}, but declares a result of {declared}", count(elements, "element"));
        require!(s, strict: is_ranked && (is_static || known > elements),
            if is_static { known == elements } else { elements % known == 0 },
            "cannot arrange {} in the shape {extents:?}", count(elements, "element"));
        let rest = i64::try_from(elements / known).unwrap_or(DYNAMIC);
        shape.iter_mut().filter(|extent| **extent == DYNAMIC).for_each(|extent| *extent = rest);
    }
    s.gives(LAX, Some(&shape))
}

pub fn reverse(s: &mut Shapes) -> Result {
    s.keeps_element(STRICT, 0)?;
    s.expect_rank(s.ty(0).rank(s))?;
    s.axis(s.ty(0).rank(s).or(s.output().rank(s)))?;
    s.gives(LAX, s.shape(0))
}

pub fn slice(s: &mut Shapes) -> Result {
    s.keeps_element(STRICT, 0)?;
    let rank = one_for_each_axis(s, 1).and(one_for_each_axis(s, 2))?;
    let (Some(starts), Some(mut shape)) = (s.extents(1), s.extents(2)) else {
        return s.gives(LAX, dynamic(rank).as_deref());
    };
    for (axis, (size, start)) in shape.iter_mut().zip(starts).enumerate() {
        let extent = s.extent(0, axis);
        let rest = if start < 0 { DYNAMIC } else { derive([extent, start], |[extent, start]| extent - start)? };
        let fits = start >= 0 && (*size > 0 || *size == -1) && (rest == DYNAMIC || rest >= 1.max(*size));
        require!(s, strict: false, fits,
            "cannot take {size} elements from position {start} of axis {axis}, of {}", show_shape(&[extent]));
        *size = match *size {
            _ if !fits => DYNAMIC,
            -1 => rest,
            size => size,
        };
    }
    s.gives(LAX, Some(&shape))
}

pub fn tile(s: &mut Shapes) -> Result {
    s.keeps_element(STRICT, 0)?;
    let rank = one_for_each_axis(s, 1)?;
    let (Some(multiples), Some(mut shape)) = (s.extents(1), input_or_dynamic(s, rank)) else {
        return s.gives(LAX, dynamic(rank).as_deref());
    };
    for (extent, multiple) in shape.iter_mut().zip(multiples) {
        ensure!(multiple > 0 || multiple == -1, "needs multiples that are positive or -1, not {multiple}");
        *extent = derive([*extent, from_extent(multiple)], |[extent, multiple]| extent * multiple)?;
    }
    s.gives(LAX, Some(&shape))
}

pub fn transpose(s: &mut Shapes) -> Result {
    let perms = Transpose(s.op).perms(s.ir());
    let rank = s.ty(0).rank(s).unwrap_or(perms.len());
    let mut sorted = perms.to_vec();
    sorted.order();
    ensure!(
        sorted.into_iter().eq(0..rank as i32),
        "needs its 'perms' to name each of {rank} axes once, but has {perms:?}"
    );
    s.expect_rank(Some(rank))?;
    let shape = s.shape(0).map(|shape| perms.iter().map(|&axis| shape[axis as usize]).collect::<Dims>());
    s.gives(STRICT, shape.as_deref())
}

pub fn gather(s: &mut Shapes) -> Result {
    s.keeps_element(STRICT, 0)?;
    let batch = s.shared_extent(STRICT, &[(0, 0), (1, 0)])?;
    s.gives(STRICT, Some(&[batch, s.extent(1, 1), s.extent(0, 2)]))
}

pub fn scatter(s: &mut Shapes) -> Result {
    s.keeps_element(STRICT, 0)?;
    s.keeps_element(STRICT, 2)?;
    let batch = s.shared_extent(STRICT, &[(0, 0), (1, 0), (2, 0)])?;
    let written = s.shared_extent(STRICT, &[(1, 1), (2, 1)])?;
    let channels = s.shared_extent(STRICT, &[(0, 2), (2, 2)])?;
    let rows = s.extent(0, 1).max(s.output().extent(s, 1));
    ensure!(rows == DYNAMIC || written <= rows, "writes {written} different rows, but has only {rows}");
    s.gives(STRICT, Some(&[batch, s.extent(0, 1), channels]))
}

pub fn resize(s: &mut Shapes) -> Result {
    let (Some(scale), Some(offset), Some(border)) = (s.extents(1), s.extents(2), s.extents(3)) else {
        return s.gives(LAX, None);
    };
    ensure!(scale.iter().all(|&part| part > 0), "needs a scale of positive numbers, not {scale:?}");
    let is_ranked = s.output_shape().is_some();
    let mut shape = [s.extent(0, 0), DYNAMIC, DYNAMIC, s.extent(0, 3)];
    for at in 0..2 {
        let (axis, extent, step) = (at + 1, s.extent(0, at + 1), scale[2 * at + 1]);
        let parts = [extent, scale[2 * at], offset[at], border[at]];
        let span = derive(parts, |[extent, scale, offset, border]| (extent - 1) * scale - offset + border)?;
        let declared = s.output().extent(s, axis);
        // A single row or column is repeated as often as the result's type says.
        if extent == 1 && declared != DYNAMIC {
            shape[axis] = declared;
            continue;
        }
        require!(s, strict: is_ranked && extent != 1, span == DYNAMIC || span % step == 0,
            "spans {span} on axis {axis}, which is not a multiple of the scale's denominator, {step}");
        shape[axis] = derive([span, step], |[span, step]| span / step + 1)?;
    }
    s.expect(STRICT, &[DYNAMIC, shape[1], shape[2], DYNAMIC])?;
    s.gives(LAX, (!shape[1..3].contains(&DYNAMIC)).then_some(&shape))
}
