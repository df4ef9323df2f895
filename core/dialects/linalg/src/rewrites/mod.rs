//! Folds and canonicalizations of the structured ops.

pub mod fill;

use irpad_ir::prelude::*;
use irpad_tensor::mixed::{Indices, Values};
use irpad_tensor::tensor::{self, cast_to, replace_with_operands};

use crate::maps::{self, Positions};
use crate::nest::shape_of;
use crate::*;

pub fn fold_index(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let parent = op.parent_op(rw)?;
    let sizes = Nest::of(parent, rw)?.static_sizes(rw, &parent.operand_types(rw))?;
    (*sizes.get(LoopIndex(op).dim(rw) as usize)? == 1).then(|| rw.index_attr(0).into())
}

pub fn fold_transpose(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    Transpose(op).permutation(rw).is_sorted().then(|| op.operand(rw, 0).into())
}

pub fn no_iterations(op: Op, rw: &mut Rewriter) -> Option<()> {
    op.operand_types(rw).iter().any(|&ty| ty.is_memref(rw) && shape_of(rw, ty).contains(&0)).then(|| rw.erase_op(op))
}

/// The trip count of each loop that some operand's type gives, if each index is a loop and no two types disagree.
fn known_sizes(ir: &Ir, nest: &Nest, types: &[Type]) -> Option<Dims> {
    let mut sizes: Dims = smallvec![DYNAMIC; nest.loops()];
    for (map, &ty) in nest.maps.iter().zip(types) {
        for (dim, &extent) in
            maps::picked_dims(map)?.into_iter().zip(shape_of(ir, ty)).filter(|(_, extent)| **extent != DYNAMIC)
        {
            [DYNAMIC, extent].contains(&sizes[dim]).then(|| sizes[dim] = extent)?;
        }
    }
    Some(sizes)
}

/// An extent that one operand has holds of all that the same loop runs over.
pub fn share_static_extents(op: Op, rw: &mut Rewriter) -> Option<()> {
    let old = op.operand_types(rw);
    old.iter().find(|&&ty| ty.is_tensor(rw) && shape_of(rw, ty).contains(&DYNAMIC))?;
    let nest = Nest::of(op, rw)?;
    let sizes = known_sizes(rw, &nest, &old)?;
    let refined = |(map, &ty): (&AffineMap, &Type)| {
        let shape: Dims = maps::picked_dims(map)?.into_iter().map(|dim| sizes[dim]).collect();
        Some(if ty.is_tensor(rw) { ty.with_shape(rw, &shape) } else { ty })
    };
    let new: Types = nest.maps.iter().zip(&old).map(refined).collect::<Option<_>>().filter(|new| *new != old)?;
    let operands: Values = new.into_iter().enumerate().map(|(at, ty)| cast_to(rw, op.operand(rw, at), ty)).collect();
    replace_with_operands(rw, op, &operands);
    Some(())
}

/// Whether the op would still be valid with operands of these types, or once it has shared their extents.
fn accepts(op: Structured, ir: &Ir, types: &[Type]) -> bool {
    let nest = op.nest(ir);
    let is_projected = nest.maps.iter().all(|map| maps::picked_dims(map).is_some());
    if is_projected { known_sizes(ir, &nest, types).is_some() } else { verify::bounds(ir, &nest, types).is_ok() }
}

pub fn operand_casts(op: Op, rw: &mut Rewriter) -> Option<()> {
    let sharper = |&operand: &Value| tensor::sharper_source(rw, operand);
    op.operands(rw).iter().find_map(sharper)?;
    let types: Types = op.operands(rw).iter().map(|operand| sharper(operand).unwrap_or(*operand).ty(rw)).collect();
    accepts(Structured(op), rw, &types).then(|| tensor::absorb_operand_casts(op, rw))?
}

/// Moves a cast that adds extents from a result to its output.
pub fn cast_of_result(cast: Op, rw: &mut Rewriter) -> Option<()> {
    let result = cast.operand(rw, 0);
    let op = Structured::of(result.defining_op(rw)?, rw).filter(|op| op.block(rw) == cast.block(rw))?;
    let (position, mut types) = (op.inputs(rw).len() + result.position(rw), op.operand_types(rw));
    types[position] = cast.ty(rw);
    (tensor::refines(rw, result.ty(rw), cast.ty(rw)) && accepts(op, rw, &types)).then_some(())?;
    rw.focus(*op);
    let mut operands = Values::from_slice(op.operands(rw));
    operands[position] = cast_to(rw, operands[position], cast.ty(rw));
    let (at, new) = (result.position(rw), replace_with_operands(rw, *op, &operands));
    rw.replace_op(cast, &[new.results(rw)[at]]);
    Some(())
}

/// An op that only hands on elements, each to its own index.
pub fn identity(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (op, body) = (Structured(op), Structured(op).body(rw));
    let block = body.entry(rw).filter(|block| block.only_op(rw).is_some())?;
    op.nest(rw).maps.windows(2).all(|pair| pair[0] == pair[1]).then_some(())?;
    let source = |element: &Value| (element.argument_of(rw)? == block).then(|| op.operand(rw, element.position(rw)));
    let sources: Values = body.yielded(rw).iter().map(source).collect::<Option<_>>()?;
    if !op.is_on_tensors(rw) {
        return (op.inputs(rw) == op.outputs(rw) && *sources == *op.outputs(rw)).then(|| rw.erase_op(*op));
    }
    let types = op.result_types(rw);
    sources.iter().zip(&types).all(|(source, &ty)| source.ty(rw).is_compatible(rw, ty)).then_some(())?;
    let results: Values = sources.into_iter().zip(types).map(|(source, ty)| cast_to(rw, source, ty)).collect();
    rw.replace_op(*op, &results);
    Some(())
}

pub fn copy_onto_itself(op: Op, rw: &mut Rewriter) -> Option<()> {
    let source = Some(op.operand(rw, 0)).filter(|&source| source == op.operand(rw, 1))?;
    rw.replace_op(op, &[source][..op.results(rw).len()]);
    Some(())
}

fn replace(rw: &mut Rewriter, op: Op, new: Op) -> Option<()> {
    rw.replace_op(op, &[new.value(rw)]);
    Some(())
}

/// For a broadcast, the dimension of the output that each of the input's becomes.
fn kept_dims(broadcast: Op, ir: &Ir) -> Option<Positions> {
    maps::picked_dims(Nest::of(broadcast, ir)?.maps.first()?)
}

pub fn broadcast_of_broadcast(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (earlier, kept) = (op.operand(rw, 0).defined_by(rw, &BROADCAST)?, kept_dims(op, rw)?);
    let carried = Broadcast(earlier).dimensions(rw).iter().map(|&dim| kept[dim as usize] as i64);
    let mut added: Dims = Broadcast(op).dimensions(rw).iter().copied().chain(carried).collect();
    added.order();
    let new = build::broadcast(rw, earlier.operand(rw, 0), op.operand(rw, 1), &added);
    replace(rw, op, new)
}

pub fn transpose_of_transpose(op: Op, rw: &mut Rewriter) -> Option<()> {
    let earlier = Transpose(op.operand(rw, 0).defined_by(rw, &TRANSPOSE)?);
    let both: Dims = Transpose(op).permutation(rw).iter().map(|&dim| earlier.permutation(rw)[dim as usize]).collect();
    let new = build::transpose(rw, earlier.operand(rw, 0), op.operand(rw, 1), &both);
    replace(rw, op, new)
}

/// Transposes before broadcasting, while there are fewer elements.
pub fn transpose_of_broadcast(op: Op, rw: &mut Rewriter) -> Option<()> {
    let broadcast =
        op.operand(rw, 0).defined_by(rw, &BROADCAST).filter(|broadcast| broadcast.value(rw).has_one_use(rw))?;
    let (source, kept) = (broadcast.operand(rw, 0), kept_dims(broadcast, rw)?);
    let permutation: Positions = Transpose(op).permutation(rw).iter().map(|&dim| dim as usize).collect();
    let places = maps::invert(&permutation);
    let added: Dims = Broadcast(broadcast).dimensions(rw).iter().map(|&dim| places[dim as usize] as i64).collect();
    let order: Dims =
        permutation.iter().filter_map(|dim| kept.iter().position(|kept| kept == dim)).map(|at| at as i64).collect();
    let sizes = tensor::sizes(rw, source);
    let permuted: Indices = order.iter().map(|&dim| sizes[dim as usize]).collect();
    let init = tensor::empty(rw, &permuted, source.ty(rw).element(rw));
    let transposed = build::transpose(rw, source, init, &order).value(rw);
    let new = build::broadcast(rw, transposed, op.operand(rw, 1), &added);
    replace(rw, op, new)
}
