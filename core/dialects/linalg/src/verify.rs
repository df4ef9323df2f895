//! The verifiers.

use irpad_ir::interfaces::function::check_types;
use irpad_ir::prelude::*;
use irpad_ir::types::show_shape;
use irpad_tensor::destination;
use irpad_tensor::slice::same_element;

use crate::nest::{RECORDED_MAPS, element_of, rank_of, shape_of};
use crate::*;

pub fn dialect_attr(_: Op, _: &Ir, name: &str, _: Attr) -> Result {
    ensure!(name == RECORDED_MAPS, "has the attribute '{name}', which linalg does not define");
    Ok(())
}

fn show_map(cx: &Context, map: &AffineMap) -> String {
    cx.map_attr(map.clone()).show(cx)
}

/// The rules of one form, which need not look at the body.
pub fn form(op: Op, ir: &Ir) -> Result {
    let op = Structured(op);
    let (inputs, outputs) = (ir.types_of(op.inputs(ir)), ir.types_of(op.outputs(ir)));
    let (rank, limit) =
        (inputs.iter().chain(&outputs).map(|&ty| rank_of(ir, ty)).max().unwrap_or(0), ir.limits.nesting);
    ensure!(
        rank <= limit as usize,
        "has an operand of rank {rank}, but loops nest no deeper than the limit of {limit}"
    );
    let arity = match *op.form(ir) {
        Form::Generic => return Ok(()),
        Form::Map => return same_shapes(ir, &op.operand_types(ir)).and_then(|()| body_arguments(op, ir)),
        Form::Reduce => return reduce(op, ir, &inputs, &outputs),
        Form::Transpose | Form::Broadcast => return rearrangement(op, ir, inputs[0], outputs[0]),
        Form::Pointwise(body) | Form::Fixed(_, body) => body.arity(),
        Form::Elementwise => Elementwise(*op).kind(ir).arity(),
        Form::Product(_) => 2,
    };
    let given = || [count(inputs.len(), "input"), count(outputs.len(), "output")].join(" and ");
    ensure!(inputs.len() == arity && outputs.len() == 1, "has {}, but needs {arity} and 1", given());
    match *op.form(ir) {
        Form::Fixed(formula, _) => fixed(op, ir, formula),
        Form::Product(Some(_)) => matrix_product(op, ir),
        Form::Product(None) => contraction(&op.nest(ir), ir),
        _ if op.is(ir, &FILL) => {
            let (value, element) = (inputs[0], element_of(ir, outputs[0]));
            ensure!(value == element, "fills elements of type {} with {}", element.show(ir), value.show(ir));
            Ok(())
        }
        _ => Ok(()),
    }
}

fn same_shapes(cx: &Context, types: &[Type]) -> Result {
    if let Some(pair) = types.windows(2).find(|pair| pair[0].shape(cx) != pair[1].shape(cx)) {
        bail!("needs one shape in {} and {}", pair[0].show(cx), pair[1].show(cx));
    }
    Ok(())
}

fn has_shape(cx: &Context, what: &str, ty: Type, expected: impl Iterator<Item = i64>) -> Result {
    let expected: Dims = expected.collect();
    ensure!(*shape_of(cx, ty) == *expected, "needs an {what} of shape {}, not {}", show_shape(&expected), ty.show(cx));
    Ok(())
}

fn listed_dims(op: Structured, ir: &Ir, rank: usize) -> Result<maps::Positions> {
    let numbers = op.properties(ir)[0].and_then(|attr| attr.as_i64_array(ir)).unwrap_or_default();
    maps::distinct_positions(numbers, rank)
        .ok_or_else(|| error!("needs distinct dimensions below {rank}, not {numbers:?}"))
}

fn without<'s>(shape: &'s [i64], dims: &'s [usize]) -> impl Iterator<Item = i64> + 's {
    shape.iter().enumerate().filter(|(dim, _)| !dims.contains(dim)).map(|(_, &extent)| extent)
}

fn reduce(op: Structured, ir: &Ir, inputs: &[Type], outputs: &[Type]) -> Result {
    ensure!(!inputs.is_empty(), "needs at least 1 input, but has none");
    same_shapes(ir, inputs).and_then(|()| same_shapes(ir, outputs))?;
    let dims = listed_dims(op, ir, rank_of(ir, inputs[0]))?;
    ensure!(dims.is_sorted(), "needs rising dimensions, not {dims:?}");
    has_shape(ir, "output", outputs[0], without(shape_of(ir, inputs[0]), &dims))?;
    body_arguments(op, ir)
}

fn rearrangement(op: Structured, ir: &Ir, input: Type, output: Type) -> Result {
    same_element(ir, input, output)?;
    if op.is(ir, &BROADCAST) {
        return has_shape(
            ir,
            "input",
            input,
            without(shape_of(ir, output), &listed_dims(op, ir, rank_of(ir, output))?),
        );
    }
    let (rank, permutation) = (rank_of(ir, input), listed_dims(op, ir, rank_of(ir, input))?);
    ensure!(permutation.len() == rank, "permutes {} of an input of rank {rank}", count(permutation.len(), "dimension"));
    has_shape(ir, "output", output, permutation.iter().map(|&dim| input.extent(ir, dim)))
}

fn fixed(op: Structured, ir: &Ir, formula: &str) -> Result {
    let windows = formula.matches('(').count();
    for name in ["strides", "dilations"] {
        let given = op.property(ir, name).and_then(|attr| attr.as_dense(ir)).map_or(windows as u64, Dense::count);
        ensure!(given == windows as u64, "has {given} {name} for {}", count(windows, "spatial dimension"));
        let steps = op.property(ir, name).and_then(|attr| attr.to_i64s(ir)).unwrap_or_default();
        ensure!(!steps.contains(&0), "needs {name} other than 0, not {steps:?}");
    }
    let expected = maps::attr(ir, &op.nest(ir).maps);
    if let Some(recorded) = op.attr(ir, RECORDED_MAPS).filter(|&recorded| recorded != expected) {
        bail!("records the indexing maps {}, but has {}", recorded.show(ir), expected.show(ir));
    }
    Ok(())
}

/// A matrix product may transpose its inputs, and may leave out any of their loops but the one that is summed.
fn matrix_product(op: Structured, ir: &Ir) -> Result {
    let (maps, usual) = (op.nest(ir).maps, op.form(ir).default_maps(ir, &[]));
    ensure!(maps.len() == 3, "has {} for 3 operands", count(maps.len(), "indexing map"));
    for (position, (map, usual)) in maps.iter().zip(&usual).enumerate() {
        let (dims, allowed) = (maps::picked_dims(map), maps::picked_dims(usual).unwrap_or_default());
        let fits = dims
            .filter(|dims| map.dims == usual.dims && dims.iter().all(|dim| allowed.contains(dim)))
            .is_some_and(|dims| {
                if position == 2 {
                    return dims == allowed || usual.dims == 3 && dims.len() == 2;
                }
                let order = |dim: &usize| allowed.iter().position(|other| other == dim);
                dims.len() == allowed.len() && (usual.dims == 3 || dims[0] == 0)
                    || dims.contains(&(usual.dims as usize - 1)) && dims.is_sorted_by_key(order)
            });
        ensure!(
            fits,
            "cannot index operand {position} with {}, where {} is usual",
            show_map(ir, map),
            show_map(ir, usual)
        );
    }
    Ok(())
}

fn contraction(nest: &Nest, cx: &Context) -> Result {
    ensure!(nest.maps.len() == 3, "has {} for 3 operands", count(nest.maps.len(), "indexing map"));
    if let Some(map) = nest.maps.iter().find(|map| maps::picked_dims(map).is_none()) {
        bail!("needs maps whose results are distinct loops, not {}", show_map(cx, map));
    }
    for dim in 0..nest.loops() {
        let [lhs, rhs, output] = [0, 1, 2].map(|at| maps::uses_dim(&nest.maps[at], dim));
        ensure!(output || lhs && rhs, "sums over d{dim}, so that loop must index both inputs");
    }
    ensure!(!nest.is_parallel(), "needs a loop to sum over, but its output is indexed by all of them");
    Ok(())
}

fn body_arguments(op: Structured, ir: &Ir) -> Result {
    let elements: Types = op.operand_types(ir).into_iter().map(|ty| element_of(ir, ty)).collect();
    check_types(ir, "body argument", &ir.types_of(op.body(ir).arguments(ir)), "its operands hold", &elements)
}

/// The value of an index at the first or the last iteration.
fn index_at(expr: &AffineExpr, loops: &[AffineExpr]) -> Option<i64> {
    expr.replace(loops, &[]).as_const()
}

/// Checks that each loop has a size, and that the indices stay within operands of these types.
pub fn bounds(cx: &Context, nest: &Nest, types: &[Type]) -> Result {
    let sizes =
        nest.static_sizes(cx, types).ok_or_else(|| error!("has a loop that runs over no dimension of an operand"))?;
    if !sizes.contains(&DYNAMIC) {
        let first = vec![AffineExpr::Const(0); sizes.len()];
        let last: Vec<_> = sizes.iter().map(|size| AffineExpr::Const(size - 1)).collect();
        for (position, (map, &ty)) in nest.maps.iter().zip(types).enumerate() {
            for (dim, (expr, &extent)) in
                map.results.iter().zip(shape_of(cx, ty)).enumerate().filter(|(_, (_, extent))| **extent > 0)
            {
                let (Some(a), Some(b)) = (index_at(expr, &first), index_at(expr, &last)) else { continue };
                let fits = a.min(b) >= 0 && if expr.as_dim().is_some() { b == extent - 1 } else { a.max(b) < extent };
                ensure!(
                    fits,
                    "indexes dimension {dim} of operand {position} from {a} to {b}, but its extent is {extent}"
                );
            }
        }
    }
    Ok(())
}

/// What holds of every structured op.
pub fn structure(op: Op, ir: &Ir) -> Result {
    let (op, types) = (Structured(op), op.operand_types(ir));
    let nest = op.nest(ir);
    destination::verify(*op, ir)?;
    ensure!(
        types.is_empty() || op.is_on_tensors(ir) || destination::is_on_memrefs(*op, ir),
        "needs either tensors or memrefs, not {}",
        show_types(ir, &types)
    );
    ensure!(
        nest.maps.len() == types.len(),
        "has {} for {}",
        count(nest.maps.len(), "indexing map"),
        count(types.len(), "operand")
    );
    for (position, (map, &ty)) in nest.maps.iter().zip(&types).enumerate() {
        let fits = map.symbols == 0 && map.dims as usize == nest.loops();
        ensure!(fits, "needs maps of {} and no symbol, not {}", count(nest.loops(), "dimension"), show_map(ir, map));
        let is_indexable = map.results.len() == rank_of(ir, ty) && (!ty.is_shaped(ir) || ty.rank(ir).is_some());
        ensure!(is_indexable, "cannot index operand {position} of type {} with {}", ty.show(ir), show_map(ir, map));
    }
    bounds(ir, &nest, &types)?;
    ensure!(op.body(ir).only_block(ir).is_some(), "needs a body of 1 block");
    body_arguments(op, ir)
}

fn structured_parent(op: Op, ir: &Ir) -> Result<Structured> {
    op.parent_op(ir)
        .and_then(|parent| Structured::of(parent, ir))
        .ok_or_else(|| error!("must be directly inside a structured linalg op"))
}

pub fn yields(op: Op, ir: &Ir) -> Result {
    let elements: Types =
        structured_parent(op, ir)?.outputs(ir).iter().map(|output| element_of(ir, output.ty(ir))).collect();
    check_types(ir, "operand", &op.operand_types(ir), "the outputs hold", &elements)
}

pub fn index(op: Op, ir: &Ir) -> Result {
    let (loops, dim) = (structured_parent(op, ir)?.nest(ir).loops(), LoopIndex(op).dim(ir));
    ensure!((0..loops as i64).contains(&dim), "asks for loop {dim}, but the op around it has {}", count(loops, "loop"));
    Ok(())
}

pub fn softmax(op: Op, ir: &Ir) -> Result {
    let ([input, output], dim) = ([0, 1].map(|at| op.operand(ir, at).ty(ir)), Softmax(op).dimension(ir));
    same_element(ir, input, output)?;
    ensure!(input.shape_is_compatible(ir, output), "needs one shape in {} and {}", input.show(ir), output.show(ir));
    ensure!(
        (0..rank_of(ir, input) as i64).contains(&dim),
        "works along dimension {dim}, which {} does not have",
        input.show(ir)
    );
    destination::verify(op, ir)
}

pub fn winograd(op: Op, ir: &Ir) -> Result {
    let [input, output] = [0, 1].map(|at| op.operand(ir, at).ty(ir));
    same_element(ir, input, output).and_then(|()| destination::verify(op, ir))?;
    let (tile, filter) = match Winograd(op).fmr(ir) {
        WinogradSizes::F2x3 => (2, 3),
        WinogradSizes::F4x3 => (4, 3),
        WinogradSizes::F2x5 => (2, 5),
    };
    let (window, from, to) = (tile + filter - 1, shape_of(ir, input), shape_of(ir, output));
    // An extent of 1 is a dimension that is not transformed.
    let windowed = |extent: i64| if extent == 1 { 1 } else { window };
    let expected = match (from, to) {
        (&[filters, height, width, channels], _) if op.is(ir, &WINOGRAD_FILTER_TRANSFORM) => {
            let fits = [height, width].iter().all(|extent| [1, filter].contains(extent)) && [height, width] != [1, 1];
            ensure!(
                fits,
                "needs a filter of {filter} by {filter}, {filter} by 1 or 1 by {filter}, not {}",
                input.show(ir)
            );
            vec![windowed(height), windowed(width), channels, filters]
        }
        (&[batch, height, width, channels], &[rows, columns, ..]) if op.is(ir, &WINOGRAD_INPUT_TRANSFORM) => {
            let tiles = |extent, transformed| match (extent, transformed) {
                (DYNAMIC, _) => [window, DYNAMIC],
                (_, 1) => [1, extent],
                _ => [window, (extent - (filter - 1)) / tile],
            };
            let (down, across) = (tiles(height, rows), tiles(width, columns));
            vec![down[0], across[0], down[1], across[1], batch, channels]
        }
        (&[rows, columns, down, across, batch, filters], _) if op.is(ir, &WINOGRAD_OUTPUT_TRANSFORM) => {
            let fits = [rows, columns].iter().all(|extent| [1, window, DYNAMIC].contains(extent));
            ensure!(fits, "needs tiles whose extents are {window} or 1, not {}", input.show(ir));
            let extent = |size, tiles: i64| match size {
                _ if size == DYNAMIC || tiles == DYNAMIC => DYNAMIC,
                1 => tiles,
                _ => tiles.saturating_mul(tile),
            };
            vec![batch, extent(rows, down), extent(columns, across), filters]
        }
        _ => bail!("cannot transform {} into {}", input.show(ir), output.show(ir)),
    };
    ensure!(
        irpad_ir::types::compatible_shapes(&expected, to),
        "needs an output of shape {}, not {}",
        show_shape(&expected),
        output.show(ir)
    );
    Ok(())
}
