//! Removes a reshape between structured ops by splitting loops, so that the ops can be fused.

use irpad_affine::Applied;
use irpad_ir::prelude::*;
use irpad_tensor::mixed::{self, Index, Indices, Values};
use irpad_tensor::reassociation::{self, Groups, groups_of};
use irpad_tensor::tensor::{self, Pad, RESHAPES};

use super::fusion::has_one_use;
use super::{clone_body, loops};
use crate::maps::{self, Positions};
use crate::*;

/// The loops that index each operand, if the op can be expanded along the one at `position`.
fn operand_loops(op: Structured, ir: &Ir, position: usize) -> Option<Vec<Positions>> {
    let all: Vec<Positions> = op.nest(ir).maps.iter().map(maps::picked_dims).collect::<Option<_>>()?;
    (op.is_on_tensors(ir) && !all[position].is_empty()).then_some(all)
}

/// Whether each dimension of each operand is dynamic just if its loop is, which the reshapes need.
fn agrees_on_dynamic(op: Structured, ir: &Ir, dims: &[Positions]) -> bool {
    let mut sizes = std::collections::HashMap::new();
    let mut extents =
        op.operands(ir).iter().zip(dims).flat_map(|(&operand, dims)| dims.iter().zip(tensor::shape_of(ir, operand)));
    extents.all(|(dim, extent)| *sizes.entry(dim).or_insert(extent) == extent)
}

/// Creates a copy of `op` in which the operand at `position` has its dimensions split by `groups` into `sizes`, and
/// is `expanded` if that is given. Returns the new results, and the same in the old shapes.
fn expand(
    op: Structured,
    rw: &mut Rewriter,
    position: usize,
    groups: &Groups,
    sizes: &[Index],
    expanded: Option<Value>,
) -> Option<[Values; 2]> {
    let (nest, dims) = (op.nest(rw), operand_loops(op, rw, position)?);
    let mut splits: Vec<Indices> = loops::trip_counts(op, rw, &nest)?.into_iter().map(|size| smallvec![size]).collect();
    for (&dim, group) in dims[position].iter().zip(groups) {
        splits[dim] = group.iter().map(|&at| sizes[at]).collect();
    }
    let new_loops = reassociation::groups_of_lengths(splits.iter().map(|split| split.len()));
    let regrouping = |dims: &Positions| reassociation::groups_of_lengths(dims.iter().map(|&dim| splits[dim].len()));

    let mut operands = Values::from_slice(op.operands(rw));
    for (at, (operand, dims)) in operands.iter_mut().zip(&dims).enumerate() {
        let sizes: Indices = dims.iter().flat_map(|&dim| splits[dim].iter().copied()).collect();
        if let Some(expanded) = expanded.filter(|_| at == position) {
            *operand = expanded;
        } else if sizes.len() > dims.len() {
            let ty = operand.ty(rw).with_shape(rw, &mixed::statics(&sizes));
            *operand = rw.value(tensor::expand(rw, *operand, ty, &regrouping(dims), &sizes));
        }
    }
    let (inputs, outputs) = operands.split_at(op.inputs(rw).len());
    let iterators: SmallVec<_> =
        nest.iterators.iter().zip(&splits).flat_map(|(&iterator, split)| split.iter().map(move |_| iterator)).collect();
    let map = |dims: &Positions| {
        maps::projection(iterators.len(), dims.iter().flat_map(|&dim| new_loops[dim].iter().copied()))
    };
    let nest = Nest { maps: dims.iter().map(map).collect(), iterators };
    let new = if op.is(rw, &TRANSPOSE) {
        let permutation: Dims =
            maps::invert(&maps::picked_dims(&nest.maps[0])?).into_iter().map(|dim| dim as i64).collect();
        build::transpose(rw, inputs[0], outputs[0], &permutation)
    } else if op.is(rw, &FILL) || op.is(rw, &COPY) {
        let cast = op.property(rw, "cast").map(|cast| ("cast", cast));
        build::named(rw, op.def(rw), inputs, outputs[0], cast.as_slice())
    } else {
        build::generic(rw, inputs, outputs, &nest, |rw, elements| {
            let mut mapping = Mapping::new(op.body(rw).arguments(rw), elements);
            for index in op.index_ops(rw) {
                let dim = index.dim(rw) as usize;
                let counter = joined_counter(rw, &new_loops[dim], &splits[dim]);
                mapping.values.insert(index.value(rw), counter);
            }
            clone_body(rw, op.body(rw), &mut mapping)
        })
    };
    let results = Values::from_slice(new.results(rw));
    let collapse = |(&result, dims): (&Value, &Positions)| {
        let is_split = tensor::shape_of(rw, result).len() > dims.len();
        if is_split { rw.value(tensor::collapse(rw, result, &regrouping(dims))) } else { result }
    };
    let collapsed = results.iter().zip(&dims[inputs.len()..]).map(collapse).collect();
    Some([results, collapsed])
}

/// The counter that a loop had before it was split into these.
fn joined_counter(rw: &mut Rewriter, loops: &[usize], sizes: &[Index]) -> Value {
    let inner: Values = loops[1..].iter().map(|&dim| build::index(rw, dim)).collect();
    let step = AffineMap {
        dims: 2,
        symbols: 1,
        results: vec![AffineExpr::Dim(0) + AffineExpr::Dim(1) * AffineExpr::Symbol(0)],
    };
    let outer = build::index(rw, loops[0]);
    inner.into_iter().zip(&sizes[1..]).fold(outer, |total, (counter, size)| {
        Applied::of_mixed(rw, &step, &[counter.into(), total.into(), size.to_mixed(rw)]).folded_value(rw)
    })
}

fn can_expand(op: Structured, ir: &Ir, position: usize) -> bool {
    operand_loops(op, ir, position).is_some_and(|dims| agrees_on_dynamic(op, ir, &dims))
}

pub fn collapsed_input(op: Op, rw: &mut Rewriter) -> Option<()> {
    let op = Structured(op);
    let collapse = |(position, input): (usize, &Value)| {
        let collapse = input.defined_by(rw, &tensor::COLLAPSE_SHAPE)?;
        (input.has_one_use(rw) && can_expand(op, rw, position)).then_some((position, collapse))
    };
    let (position, collapse) = op.inputs(rw).iter().enumerate().find_map(collapse)?;
    let (source, groups) = (collapse.operand(rw, 0), groups_of(collapse, rw));
    let sizes = tensor::sizes(rw, source);
    let [_, results] = expand(op, rw, position, &groups, &sizes, Some(source))?;
    rw.replace_op(*op, &results);
    Some(())
}

pub fn expand_of_result(reshape: Op, rw: &mut Rewriter) -> Option<()> {
    let result = reshape.operand(rw, 0);
    let op = Structured::of(result.defining_op(rw)?, rw).filter(|op| has_one_use(op.0, rw) && op.has_no_effects(rw))?;
    let (output, sizes) = (result.position(rw), RESHAPES.output_sizes(reshape, rw));
    let position = op.inputs(rw).len() + output;
    (can_expand(op, rw, position) && *mixed::statics(&sizes) == *tensor::shape_of(rw, reshape.value(rw)))
        .then_some(())?;
    // The new op stands where the old one did, unless it has to wait for a size.
    let is_late = |size: &Value| {
        size.block(rw) != op.block(rw) || size.defining_op(rw).is_some_and(|late| op.is_before(rw, late))
    };
    if !mixed::values(&sizes).iter().any(is_late) {
        rw.focus(*op);
    }
    let [results, _] = expand(op, rw, position, &groups_of(reshape, rw), &sizes, None)?;
    rw.replace_op(reshape, &[results[output]]);
    rw.erase_op(*op);
    Some(())
}

/// Pads before collapsing, if only dimensions that stay whole are padded.
pub fn pad_of_collapse(op: Op, rw: &mut Rewriter) -> Option<()> {
    let collapse =
        op.operand(rw, 0).defined_by(rw, &tensor::COLLAPSE_SHAPE).filter(|&collapse| has_one_use(collapse, rw))?;
    let (source, groups, value) = (collapse.operand(rw, 0), groups_of(collapse, rw), Pad(op).uniform_value(rw)?);
    let [low, high] = Pad(op).paddings(rw).map(|list| {
        let spread = |(group, padding): (&SmallVec<[usize; 4]>, Index)| {
            (group.len() == 1 || padding == Index::Static(0)).then(|| vec![padding; group.len()])
        };
        Some(groups.iter().zip(list).map(spread).collect::<Option<Vec<_>>>()?.concat())
    });
    let (low, high, mut shape) = (low?, high?, Dims::from(tensor::shape_of(rw, source)));
    (!groups.is_empty() && !Pad(op).body(rw).defines(rw, value)).then_some(())?;
    for (dim, group) in groups.iter().enumerate().filter(|(_, group)| group.len() == 1) {
        shape[group[0]] = op.ty(rw).extent(rw, dim);
    }
    let padded = tensor::pad(rw, source, &low, &high, value, Some(op.ty(rw).with_shape(rw, &shape)));
    rw.set_attr(padded.defining_op(rw)?, "nofold", op.property(rw, "nofold"));
    let collapsed = rw.value(tensor::collapse(rw, padded, &groups));
    tensor::replace_with_cast(rw, op, collapsed)
}

/// Expands before collapsing, if no dimension is both merged and split.
pub fn expand_of_collapse(op: Op, rw: &mut Rewriter) -> Option<()> {
    let collapse = op.operand(rw, 0).defined_by(rw, &tensor::COLLAPSE_SHAPE)?;
    let (source, merged, split) = (collapse.operand(rw, 0), groups_of(collapse, rw), groups_of(op, rw));
    let is_parallel = merged.iter().zip(&split).all(|(merged, split)| merged.len() == 1 || split.len() == 1);
    (!merged.is_empty() && is_parallel).then_some(())?;
    let (before, after) = (tensor::sizes(rw, source), RESHAPES.output_sizes(op, rw));
    let (mut sizes, mut splits, mut merges) = (Indices::new(), Vec::new(), Vec::new());
    for (merged, split) in merged.iter().zip(&split) {
        if merged.len() > 1 {
            sizes.extend(merged.iter().map(|&dim| before[dim]));
            splits.extend(merged.iter().map(|_| 1));
            merges.push(merged.len());
        } else {
            sizes.extend(split.iter().map(|&dim| {
                if op.ty(rw).extent(rw, dim) == DYNAMIC {
                    Index::Dynamic(after[dim].materialize(rw))
                } else {
                    after[dim]
                }
            }));
            splits.push(split.len());
            merges.extend(split.iter().map(|_| 1));
        }
    }
    let ty = source.ty(rw).with_shape(rw, &mixed::statics(&sizes));
    let expanded = rw.value(tensor::expand(rw, source, ty, &reassociation::groups_of_lengths(splits), &sizes));
    rw.replace_with(op, tensor::collapse(rw, expanded, &reassociation::groups_of_lengths(merges)));
    Some(())
}
