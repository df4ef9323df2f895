//! The verifiers, and the shapes that they expect.

use irpad_ir::prelude::*;
use irpad_ir::types::{compatible_extents, compatible_shapes, show_shape};

use super::schemas::*;
use super::shape_of;
use crate::slice::same_element;
use crate::{mixed, reassociation, slice};

/// The sum of two extents or paddings; dynamic if one of them is, or if it overflows.
fn sum(a: i64, b: i64) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { a.checked_add(b).unwrap_or(DYNAMIC) }
}

fn source_and_result(op: Op, ir: &Ir) -> (Type, Type) {
    (op.operand(ir, 0).ty(ir), op.ty(ir))
}

fn same_shape(cx: &Context, from: Type, to: Type) -> Result {
    ensure!(
        from.shape_is_compatible(cx, to),
        "cannot change the shape of {} to that of {}",
        from.show(cx),
        to.show(cx)
    );
    Ok(())
}

pub fn bitcast(op: Op, ir: &Ir) -> Result {
    let (from, to) = source_and_result(op, ir);
    let [from_bits, to_bits] = [from, to].map(|ty| ty.element(ir).width(ir).unwrap_or_default());
    ensure!(from_bits == to_bits, "cannot read elements of {from_bits} bits as elements of {to_bits} bits");
    same_shape(ir, from, to)
}

pub fn cast(op: Op, ir: &Ir) -> Result {
    let (from, to) = source_and_result(op, ir);
    same_element(ir, from, to).and_then(|()| same_shape(ir, from, to))
}

/// The shape of tensors of these shapes, joined along `dim`.
pub fn concat_shape<'s>(dim: i64, shapes: impl IntoIterator<Item = &'s [i64]>) -> Result<Dims> {
    let mut shapes = shapes.into_iter();
    let mut total = Dims::from(shapes.next().ok_or_else(|| error!("needs at least 1 input, but has none"))?);
    let Some(dim) = usize::try_from(dim).ok().filter(|&dim| dim < total.len()) else {
        bail!("joins along dimension {dim}, but its inputs have rank {}", total.len())
    };
    for shape in shapes {
        ensure!(shape.len() == total.len(), "has inputs of rank {} and of rank {}", total.len(), shape.len());
        for (at, (total, &extent)) in total.iter_mut().zip(shape).enumerate() {
            ensure!(
                at == dim || compatible_extents(*total, extent),
                "has inputs with the extents {total} and {extent} in dimension {at}"
            );
            *total = if at == dim { sum(*total, extent) } else { extent.max(*total) };
        }
    }
    Ok(total)
}

pub fn concat(op: Op, ir: &Ir) -> Result {
    let expected = concat_shape(Concat(op).dim(ir), op.operands(ir).iter().map(|&input| shape_of(ir, input)))?;
    op.operands(ir).iter().try_for_each(|input| same_element(ir, input.ty(ir), op.ty(ir)))?;
    let actual = shape_of(ir, op.value(ir));
    ensure!(
        compatible_shapes(actual, &expected),
        "has a result of shape {}, but its inputs give {}",
        show_shape(actual),
        show_shape(&expected)
    );
    Ok(())
}

pub fn dim(op: Op, ir: &Ir) -> Result {
    ensure!(Dim(op).source(ir).ty(ir).rank(ir) != Some(0), "needs a source of rank 1 or more, not of rank 0");
    Ok(())
}

/// The dimension that `tensor.dim` asks for, if it is a constant that the source has.
pub fn asked_dim(op: Op, ir: &Ir) -> Option<usize> {
    let dim = usize::try_from(Dim(op).index(ir).constant_i64(ir)?).ok()?;
    (dim < Dim(op).source(ir).ty(ir).rank(ir)?).then_some(dim)
}

pub fn dim_is_in_range(op: Op, ir: &Ir) -> bool {
    asked_dim(op, ir).is_some()
}

pub fn dynamic_extents(op: Op, ir: &Ir) -> Result {
    mixed::verify_dynamic_extents(ir, op.ty(ir), op.operands(ir))
}

pub fn splat(op: Op, ir: &Ir) -> Result {
    mixed::verify_dynamic_extents(ir, op.ty(ir), Splat(op).extents(ir))
}

/// For `extract` and `insert`, whose tensor stands just before the indices.
pub fn indices(op: Op, ir: &Ir) -> Result {
    let indices = op.field_positions(ir, "indices");
    let rank = shape_of(ir, op.operand(ir, indices.start - 1)).len();
    ensure!(
        indices.len() == rank,
        "needs one index for each of {}, but has {}",
        count(rank, "dimension"),
        indices.len()
    );
    Ok(())
}

pub fn extract_slice(op: Op, ir: &Ir) -> Result {
    slice::verify(op, ir, op.operand(ir, 0).ty(ir), op.ty(ir)).map(drop)
}

pub fn insert_slice(op: Op, ir: &Ir) -> Result {
    slice::verify(op, ir, op.operand(ir, 1).ty(ir), op.operand(ir, 0).ty(ir)).map(drop)
}

pub fn from_elements(op: Op, ir: &Ir) -> Result {
    let (given, ty) = (op.operands(ir).len(), op.ty(ir));
    ensure!(
        ty.element_count(ir) == Some(given as u64),
        "has {}, but needs one for each element of {}",
        count(given, "operand"),
        ty.show(ir)
    );
    Ok(())
}

/// Checks the type of the slices that `gather` and `scatter` move at `indices` in `whole`.
fn slices_at(ir: &Ir, whole: Value, indices: Value, dims: &[i64], slices: Type) -> Result {
    let shape = shape_of(ir, whole);
    ensure!(!dims.is_empty(), "needs at least 1 indexed dimension, but has none");
    let in_range = dims.iter().all(|dim| (0..shape.len() as i64).contains(dim));
    ensure!(in_range && dims.is_sorted_by(|a, b| a < b), "needs rising dimensions below {}, not {dims:?}", shape.len());
    let Some((_, batch)) = shape_of(ir, indices).split_last().filter(|(last, _)| **last == dims.len() as i64) else {
        bail!("needs indices whose last extent is {}, not {}", dims.len(), indices.ty(ir).show(ir))
    };
    let [full, reduced] = [Some(1), None].map(|unit| {
        let rest = (0..).zip(shape).filter_map(|(dim, &extent)| if dims.contains(&dim) { unit } else { Some(extent) });
        whole.ty(ir).with_shape(ir, &batch.iter().copied().chain(rest).collect::<Dims>())
    });
    ensure!(
        slices == full || slices == reduced,
        "moves slices of type {} or {}, not {}",
        full.show(ir),
        reduced.show(ir),
        slices.show(ir)
    );
    Ok(())
}

pub fn gather(op: Op, ir: &Ir) -> Result {
    let gather = Gather(op);
    slices_at(ir, gather.source(ir), gather.indices(ir), gather.dims(ir), op.ty(ir))
}

pub fn scatter(op: Op, ir: &Ir) -> Result {
    let scatter = Scatter(op);
    slices_at(ir, scatter.dest(ir), scatter.indices(ir), scatter.dims(ir), scatter.source(ir).ty(ir))?;
    ensure!(scatter.unique(ir), "needs the keyword 'unique', which promises that no coordinate repeats");
    let (dest, result) = (scatter.dest(ir).ty(ir), op.ty(ir));
    if !dest.is_compatible(ir, result) {
        return Err(error!("has a result of type {}, but updates {}", result.show(ir), dest.show(ir)).warning());
    }
    Ok(())
}

/// The body of `generate` or `pad` takes the indices of an element, and yields it.
pub fn element_body(op: Op, ir: &Ir) -> Result {
    let (body, rank) = (op.regions(ir)[0], shape_of(ir, op.value(ir)).len());
    let arguments = ir.types_of(body.arguments(ir));
    ensure!(
        arguments.len() == rank && arguments.iter().all(|&ty| ty == Type::INDEX),
        "needs a body with {} of type index, not {}",
        count(rank, "argument"),
        show_types(ir, &arguments)
    );
    let (yielded, element) = (ir.types_of(body.yielded(ir)), op.ty(ir).element(ir));
    ensure!(
        *yielded == [element],
        "has a body that yields {}, but elements of type {}",
        show_types(ir, &yielded),
        element.show(ir)
    );
    Ok(())
}

/// The shape of `source` with these static paddings.
pub fn padded_shape(source: &[i64], low: &[i64], high: &[i64]) -> Dims {
    source.iter().zip(low).zip(high).map(|((&extent, &low), &high)| sum(sum(extent, low), high)).collect()
}

pub fn pad(op: Op, ir: &Ir) -> Result {
    let pad = Pad(op);
    let (source, actual) = (shape_of(ir, pad.source(ir)), shape_of(ir, op.value(ir)));
    mixed::verify("low padding", source.len(), pad.static_low(ir), pad.low(ir))?;
    mixed::verify("high padding", source.len(), pad.static_high(ir), pad.high(ir))?;
    let expected = padded_shape(source, pad.static_low(ir), pad.static_high(ir));
    let fits = actual.len() == expected.len() && actual.iter().zip(&expected).all(|(a, e)| a == e || *e == DYNAMIC);
    ensure!(fits, "has a result of shape {}, but its paddings give {}", show_shape(actual), show_shape(&expected));
    same_element(ir, pad.source(ir).ty(ir), op.ty(ir)).map_err(Diagnostic::warning)
}

pub fn reshape(op: Op, ir: &Ir) -> Result {
    let (from, to) = source_and_result(op, ir);
    same_element(ir, from, to)?;
    if let (Some(before), Some(after)) = (from.element_count(ir), to.element_count(ir)) {
        ensure!(before == after, "cannot reshape {} to {after}", count(before, "element"));
    }
    let shape = Reshape(op).shape(ir).ty(ir);
    if let Some(rank) = to.rank(ir) {
        ensure!(
            shape.extent(ir, 0) == rank as i64,
            "needs a shape of {} for its result, not {}",
            count(rank, "extent"),
            shape.show(ir)
        );
    }
    Ok(())
}

fn regrouped(op: Op, ir: &Ir, expanded: Value, collapsed: Value) -> Result {
    same_element(ir, expanded.ty(ir), collapsed.ty(ir))?;
    reassociation::verify(shape_of(ir, expanded), shape_of(ir, collapsed), &reassociation::groups_of(op, ir))
}

pub fn collapse_shape(op: Op, ir: &Ir) -> Result {
    regrouped(op, ir, op.operand(ir, 0), op.value(ir))
}

pub fn expand_shape(op: Op, ir: &Ir) -> Result {
    regrouped(op, ir, op.value(ir), op.operand(ir, 0))?;
    reassociation::verify_output_shape(op, ir)
}

/// Whether a `tensor.extract` reads an element that is known to exist.
pub fn is_in_bounds(op: Op, ir: &Ir) -> bool {
    let mut axes = op.operands(ir)[1..].iter().zip(shape_of(ir, op.operand(ir, 0)));
    axes.all(|(index, &extent)| index.constant_i64(ir).is_some_and(|at| (0..extent).contains(&at)))
}
