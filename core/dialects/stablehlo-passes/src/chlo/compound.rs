//! `top_k` as a sort, `scan` as a loop, and `ragged_dot` as one masked dot for each group.

use irpad_eval::{Scalar, elem_of};
use irpad_ir::prelude::*;
use irpad_stablehlo::attrs::{ComparisonType, Direction, DotDimensions, Precision};
use irpad_stablehlo::chlo::{self, RaggedDot, RaggedMode, Scan, TopK};
use irpad_stablehlo::ops::*;

use super::{broadcast_like, splat_like};
use crate::build::*;

fn number(rw: &mut Rewriter, value: i64) -> Result<Value> {
    int_constant(rw, &[], Type::I64, &[value])
}

/// An extent, as a `tensor<i64>`.
fn measure(rw: &mut Rewriter, value: Value, dimension: usize) -> Value {
    let size = dimension_size(rw, value, dimension as i64);
    convert_elements(rw, size, Type::I64)
}

/// An extent, as a `tensor<1xi64>`.
fn extent(rw: &mut Rewriter, value: Value, dimension: usize) -> Result<Value> {
    let size = match value.ty(rw).extent(rw, dimension) {
        DYNAMIC => measure(rw, value, dimension),
        known => number(rw, known)?,
    };
    Ok(reshape(rw, size, &[1]))
}

fn extents(rw: &mut Rewriter, value: Value) -> Result<Vec<Value>> {
    (0..shape_of(rw, value).len()).map(|dimension| extent(rw, value, dimension)).collect()
}

/// `shape` is needed if `ty` is dynamic.
fn iota(rw: &mut Rewriter, ty: Type, dimension: usize, shape: Option<Value>) -> Value {
    let new = shape.map_or(IOTA.build(), |shape| DYNAMIC_IOTA.build().operand(shape));
    rw.value(new.prop("iota_dimension", rw.i64_attr(dimension as i64)).result(ty))
}

pub fn top_k(op: Op, rw: &mut Rewriter) -> Result<Vec<Value>> {
    let (input, k, mut sizes) = (TopK(op).input(rw), TopK(op).k(rw), shape_of(rw, TopK(op).input(rw)));
    let (last, types) = (sizes.len() - 1, [input.ty(rw), input.ty(rw).with_element(rw, Type::I32)]);
    let mut shapes = None;
    if !is_static(rw, input) {
        let mut all = extents(rw, input)?;
        let (whole, length) = (concatenate(rw, &all, 0), number(rw, k)?);
        all[last] = reshape(rw, length, &[1]);
        shapes = Some((whole, concatenate(rw, &all, 0)));
    }
    let indices = iota(rw, types[1], last, shapes.map(|(whole, _)| whole));
    let scalars = [0, 0, 1, 1].map(|at| rw.tensor_type(&[], types[at].element(rw)));
    let comparator = rw.build_region(&scalars, |rw, arguments| {
        let order = types[0].element(rw).is_float(rw).then(|| ComparisonType::TotalOrder.attr(rw));
        let new = COMPARE.build().operands(&arguments[..2]).prop("comparison_direction", Direction::Gt.attr(rw));
        let is_greater = rw.value(new.prop("compare_type", order));
        rw.create(RETURN.build().operand(is_greater));
    });
    let sort = SORT.build().operands(&[input, indices]).prop("dimension", rw.i64_attr(last as i64));
    let sort = rw.create(sort.prop("is_stable", Attr::TRUE).region(comparator).results(&types));
    let (sorted, rank) = (sort.results(rw).to_vec(), [sizes.len() as i64]);
    sizes[last] = k;
    let Some((_, limits)) = shapes else {
        return Ok(sorted.into_iter().map(|all| rw.value(block_op(rw, all, &vec![0; last + 1], &sizes))).collect());
    };
    let (starts, strides) = (int_constant(rw, &rank, Type::I64, &[0])?, int_constant(rw, &rank, Type::I64, &[1])?);
    let first = |all: Value| {
        let ty = rw.tensor_type(&sizes, all.ty(rw).element(rw));
        rw.value(REAL_DYNAMIC_SLICE.build().operands(&[all, starts, limits, strides]).result(ty))
    };
    Ok(sorted.into_iter().map(first).collect())
}

/// A value with one dimension of extent 1 added or dropped, so that it has the type `ty`.
fn regroup(rw: &mut Rewriter, value: Value, dimension: usize, ty: Type) -> Result<Value> {
    if ty.static_shape(rw).is_some() {
        return Ok(rw.value(RESHAPE.build().operand(value).result(ty)));
    }
    let mut all = extents(rw, value)?;
    if ty.rank(rw) < Some(all.len()) {
        all.remove(dimension);
    } else {
        all.insert(dimension, int_constant(rw, &[1], Type::I64, &[1])?);
    }
    let shape = concatenate(rw, &all, 0);
    Ok(rw.value(DYNAMIC_RESHAPE.build().operands(&[value, shape]).result(ty)))
}

/// The type with another extent in one dimension.
fn resized(cx: &Context, ty: Type, dimension: usize, extent: i64) -> Type {
    let mut shape = Dims::from(ty.shape(cx).unwrap_or_default());
    shape[dimension] = extent;
    cx.tensor_type(&shape, ty.element(cx))
}

/// The layer of `input` at an index that a run computes, as a value of type `ty`.
fn layer_at(rw: &mut Rewriter, input: Value, dimension: usize, index: Value, ty: Type) -> Result<Value> {
    let (rank, zero) = (shape_of(rw, input).len(), number(rw, 0)?);
    let starts: Vec<_> = (0..rank).map(|at| reshape(rw, if at == dimension { index } else { zero }, &[1])).collect();
    let starts = concatenate(rw, &starts, 0);
    let limit = |at| {
        if at != dimension {
            return extent(rw, input, at);
        }
        let next = successor(rw, index)?;
        Ok(reshape(rw, next, &[1]))
    };
    let limits = (0..rank).map(limit).collect::<Result<Vec<_>>>()?;
    let (limits, strides) = (concatenate(rw, &limits, 0), int_constant(rw, &[rank as i64], Type::I64, &[1])?);
    let slice = REAL_DYNAMIC_SLICE.build().operands(&[input, starts, limits, strides]);
    let slice = rw.value(slice.result(resized(rw, input.ty(rw), dimension, 1)));
    regroup(rw, slice, dimension, ty)
}

fn successor(rw: &mut Rewriter, index: Value) -> Result<Value> {
    let one = number(rw, 1)?;
    Ok(apply(rw, &ADD, &[index, one]))
}

/// The zeros that an output of a scan starts as. Dynamic extents but the scanned one are those of the first input.
fn empty_output(scan: Scan, rw: &mut Rewriter, ty: Type, length: Value) -> Result<Value> {
    let zero =
        filled(rw, rw.tensor_type(&[], ty.element(rw)), 0).ok_or_else(|| error!("has an output of {}", ty.show(rw)))?;
    let (zero, shape) = (constant(rw, zero), Dims::from(ty.shape(rw).unwrap_or_default()));
    if !shape.contains(&DYNAMIC) {
        return Ok(rw.value(BROADCAST.build().operand(zero).prop("broadcast_sizes", rw.i64_array_attr(&shape))));
    }
    let like = scan.inputs(rw).first().copied().filter(|&input| shape_of(rw, input).len() == shape.len());
    let size = |(at, &size): (usize, &i64)| match (size, like) {
        _ if at as i64 == scan.dimension(rw) => Ok(reshape(rw, length, &[1])),
        (DYNAMIC, Some(like)) => extent(rw, like, at),
        (DYNAMIC, None) => bail!("has an output of {}, whose extents no input gives", ty.show(rw)),
        _ => int_constant(rw, &[1], Type::I64, &[size]),
    };
    let sizes = shape.iter().enumerate().map(size).collect::<Result<Vec<_>>>()?;
    let sizes = concatenate(rw, &sizes, 0);
    Ok(rw.value(dynamic_broadcast_op(rw, zero, sizes, &[]).result(ty)))
}

/// Fills the body of a scan's loop, which carries the counter, the carries and the outputs.
fn scan_step(scan: Scan, rw: &mut Rewriter, length: Value, carried: &[Value]) -> Result {
    let (dimension, body, inputs) = (scan.dimension(rw) as usize, scan.body(rw), scan.inputs(rw).to_vec());
    let (mut index, (carries, outputs)) = (carried[0], carried[1..].split_at(scan.inits(rw).len()));
    if scan.is_reverse(rw) {
        let done = successor(rw, index)?;
        index = apply(rw, &SUBTRACT, &[length, done]);
    }
    let layers = inputs.into_iter().zip(rw.types_of(body.arguments(rw)));
    let mut arguments =
        layers.map(|(input, ty)| layer_at(rw, input, dimension, index, ty)).collect::<Result<Vec<_>>>()?;
    arguments.extend(carries);
    let (block, end) = body.entry(rw).zip(body.terminator(rw)).ok_or_else(|| error!("has no body"))?;
    let cursor = rw.cursor().ok_or_else(|| error!("is in no block"))?;
    rw.inline_block(block, cursor, &arguments);
    let (yielded, mut updated) = (end.operands(rw).to_vec(), Vec::new());
    rw.erase_op(end);
    for (&output, &layer) in outputs.iter().zip(&yielded) {
        let (layer, zero) = (regroup(rw, layer, dimension, resized(rw, output.ty(rw), dimension, 1))?, number(rw, 0)?);
        let starts: Vec<_> =
            (0..shape_of(rw, output).len()).map(|at| if at == dimension { index } else { zero }).collect();
        updated.push(rw.value(DYNAMIC_UPDATE_SLICE.build().operand(output).operand(layer).operands(&starts)));
    }
    let next = successor(rw, carried[0])?;
    rw.create(RETURN.build().operands(&[&[next], &yielded[outputs.len()..], &updated].concat()));
    Ok(())
}

pub fn scan(op: Op, rw: &mut Rewriter) -> Result<Vec<Value>> {
    let (scan, dimension, outputs) = (Scan(op), Scan(op).dimension(rw) as usize, rw.types_of(Scan(op).outputs(rw)));
    let length = match scan.inputs(rw).first() {
        Some(&input) => measure(rw, input, dimension),
        None => {
            let length = scan.scan_dim_size(rw).unwrap_or(outputs[0].extent(rw, dimension));
            ensure!(length != DYNAMIC, "has no input, so it needs 'scan_dim_size'");
            number(rw, length)?
        }
    };
    let mut inits = [&[number(rw, 0)?], scan.inits(rw)].concat();
    for &ty in &outputs {
        inits.push(empty_output(scan, rw, ty, length)?);
    }
    let (types, mut outcome) = (rw.types_of(&inits), Ok(()));
    let cond = rw.build_region(&types, |rw, carried| {
        let goes_on = compare(rw, Direction::Lt, carried[0], length);
        rw.create(RETURN.build().operand(goes_on));
    });
    let body = rw.build_region(&types, |rw, carried| outcome = scan_step(scan, rw, length, carried));
    let results = outcome
        .map(|()| rw.create(WHILE.build().operands(&inits).results(&types).region(cond).region(body)))?
        .results(rw);
    let (carries, outputs) = results[1..].split_at(results.len() - 1 - outputs.len());
    Ok([outputs, carries].concat())
}

/// The layer at a constant index.
fn layer(rw: &mut Rewriter, value: Value, dimension: usize, index: i64) -> Result<Value> {
    let (mut sizes, ty) = (shape_of(rw, value), resized(rw, value.ty(rw), dimension, 1));
    let mut starts = vec![0; sizes.len()];
    (starts[dimension], sizes[dimension]) = (index, 1);
    let others = [&sizes[..dimension], &sizes[dimension + 1..]].concat();
    if is_static(rw, value) {
        let slice = rw.value(block_op(rw, value, &starts, &sizes));
        return Ok(reshape(rw, slice, &others));
    }
    let (mut firsts, mut limits) = (Vec::new(), Vec::new());
    for (at, start) in starts.into_iter().enumerate() {
        firsts.push(int_constant(rw, &[1], Type::I64, &[start])?);
        limits.push(if at == dimension {
            int_constant(rw, &[1], Type::I64, &[index + 1])?
        } else {
            let size = measure(rw, value, at);
            reshape(rw, size, &[1])
        });
    }
    let [starts, ends] = [&firsts, &limits].map(|list| concatenate(rw, list, 0));
    let strides = int_constant(rw, &[sizes.len() as i64], Type::I64, &[1])?;
    let slice = rw.value(REAL_DYNAMIC_SLICE.build().operands(&[value, starts, ends, strides]).result(ty));
    limits.remove(dimension);
    let shape = if limits.is_empty() { int_constant(rw, &[0], Type::I64, &[])? } else { concatenate(rw, &limits, 0) };
    Ok(rw.value(DYNAMIC_RESHAPE.build().operands(&[slice, shape]).result(rw.tensor_type(&others, ty.element(rw)))))
}

/// The index of each element of `lhs` along one dimension, in a tensor whose other extents are 1.
fn index_along(rw: &mut Rewriter, lhs: Value, along: usize, element: Type) -> Result<Value> {
    let sizes: Dims =
        shape_of(rw, lhs).into_iter().enumerate().map(|(at, size)| if at == along { size } else { 1 }).collect();
    let mut shape = None;
    if sizes.contains(&DYNAMIC) {
        let size = |at| if at == along { extent(rw, lhs, at) } else { int_constant(rw, &[1], Type::I64, &[1]) };
        let all = (0..sizes.len()).map(size).collect::<Result<Vec<_>>>()?;
        shape = Some(concatenate(rw, &all, 0));
    }
    Ok(iota(rw, rw.tensor_type(&sizes, element), along, shape))
}

pub fn ragged_dot(op: Op, rw: &mut Rewriter) -> Result<Value> {
    let (ragged, ty) = (RaggedDot(op), op.ty(rw));
    let (lhs, rhs, sizes, mode) = (ragged.lhs(rw), ragged.rhs(rw), ragged.group_sizes(rw), ragged.mode(rw));
    let (dims, prefix) = (ragged.ragged_dot_dimension_numbers(rw), ragged.group_prefix(rw));
    let (along, group_dimension) = (dims.lhs_ragged_dimensions[0] as usize, dims.rhs_group_dimensions.first().copied());
    let translate = |&each: &Attr| Some(Precision::from_bits(chlo::Precision::get(rw, each)?.bits())?.attr(rw));
    let precisions = ragged.precision_config(rw).map(|all| rw.array_attr(all.iter().filter_map(translate)));
    let numbers = DotDimensions::attr(rw, ragged.group_dot(rw).each_ref().map(|list| &list[..]));
    let mut each = Dims::from(ty.shape(rw).unwrap_or_default());
    each.drain(..usize::from(mode == RaggedMode::Contracting));
    let dot = |rw: &mut Rewriter, operands: [Value; 2]| {
        let new = DOT_GENERAL
            .build()
            .operands(&operands)
            .prop("dot_dimension_numbers", numbers)
            .prop("precision_config", precisions);
        rw.value(new.result(rw.tensor_type(&each, ty.element(rw))))
    };
    if mode == RaggedMode::Batch {
        return Ok(dot(rw, [lhs, rhs]));
    }
    ensure!(is_static(rw, sizes), "needs group sizes of a static shape, not {}", sizes.ty(rw).show(rw));
    let (mut batch, element) = (shape_of(rw, sizes), sizes.ty(rw).element(rw));
    let groups = batch.pop().filter(|&groups| groups > 0).ok_or_else(|| error!("needs at least one group"))?;
    rw.reserve_ops((groups as u64).saturating_mul(8))?;
    let (mut start, index) = (int_constant(rw, &batch, element, &[0])?, index_along(rw, lhs, along, element)?);
    let (scalar, mut parts) = (lhs.ty(rw).element(rw), Vec::new());
    let (zeros, all) = (
        splat_like(rw, lhs, scalar, &Scalar::from_i64(elem_of(rw, scalar)?, 0))?,
        (0..shape_of(rw, lhs).len() as i64).collect::<Dims>(),
    );
    for group in 0..groups {
        let size = layer(rw, sizes, batch.len(), group)?;
        let end = apply(rw, &ADD, &[start, size]);
        let [low, high, at] = [(start, &prefix), (end, &prefix), (index, &all)]
            .map(|(value, places)| broadcast_like(rw, value, places, lhs));
        let tests = [compare(rw, Direction::Ge, at, low), compare(rw, Direction::Lt, at, high)];
        let is_inside = apply(rw, &AND, &tests);
        let masked = apply(rw, &SELECT, &[is_inside, lhs, zeros]);
        let factor = group_dimension.map_or(Ok(rhs), |dimension| layer(rw, rhs, dimension as usize, group))?;
        let product = dot(rw, [masked, factor]);
        match parts.first_mut().filter(|_| mode == RaggedMode::Rows) {
            Some(sum) => *sum = apply(rw, &ADD, &[*sum, product]),
            None => parts.push(product),
        }
        start = end;
    }
    if mode == RaggedMode::Rows {
        return Ok(parts[0]);
    }
    let parts =
        parts.into_iter().map(|part| regroup(rw, part, 0, resized(rw, ty, 0, 1))).collect::<Result<Vec<_>>>()?;
    Ok(concatenate(rw, &parts, 0))
}
