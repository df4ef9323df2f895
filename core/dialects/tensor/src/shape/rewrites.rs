//! Canonicalizations.

use std::collections::HashSet;

use irpad_base::arith;
use irpad_ir::prelude::*;

use super::folds::broadcast_extents;
use super::*;
use crate::mixed::Values;
use crate::tensor::{self, cast_source};

fn replace(rw: &mut Rewriter, op: Op, new: NewOp) -> Option<()> {
    rw.replace_with(op, new);
    Some(())
}

fn replace_operands(op: Op, rw: &mut Rewriter, operands: &[Value]) -> Option<()> {
    if operands.len() < 2 && op.is(rw, &CSTR_BROADCASTABLE) {
        return replace(rw, op, const_witness(true));
    }
    replace(rw, op, op.rebuild(rw).without_operands().operands(operands))
}

/// Replaces `op` with the same shape, in the type of `op`.
fn replace_with_shape(rw: &mut Rewriter, op: Op, shape: Value) -> Option<()> {
    match (shape.ty(rw).is_tensor(rw), op.ty(rw).is_tensor(rw)) {
        (true, false) => replace(rw, op, FROM_EXTENT_TENSOR.build().operand(shape)),
        (true, true) if !shape.ty(rw).is_compatible(rw, op.ty(rw)) => None,
        _ => tensor::replace_with_cast(rw, op, shape),
    }
}

fn constant_extents(ir: &Ir, shape: Value) -> Option<Vec<i64>> {
    ConstShape(shape.defined_by(ir, &CONST_SHAPE)?).shape(ir).to_i64s(ir)
}

pub fn repeated_operands(op: Op, rw: &mut Rewriter) -> Option<()> {
    let mut seen = HashSet::new();
    let unique: Values = op.operands(rw).iter().copied().filter(|&operand| seen.insert(operand)).collect();
    (unique.len() < op.operands(rw).len()).then(|| replace_operands(op, rw, &unique))?
}

pub fn scalar_shapes(op: Op, rw: &mut Rewriter) -> Option<()> {
    let is_scalar = |shape: Value| {
        shape.ty(rw).extent(rw, 0) == 0 || constant_extents(rw, shape).is_some_and(|extents| extents.is_empty())
    };
    let rest: Values = op.operands(rw).iter().copied().filter(|&shape| !is_scalar(shape)).collect();
    if rest.is_empty() && op.is(rw, &BROADCAST) && op.ty(rw).extent(rw, 0) <= 0 {
        return replace_with_constant(rw, op, &[]);
    }
    (rest.len() < op.operands(rw).len()).then(|| replace_operands(op, rw, &rest))?
}

pub fn operands_cast_to_dynamic(op: Op, rw: &mut Rewriter) -> Option<()> {
    let source = |shape: Value| {
        cast_source(rw, shape)
            .filter(|source| shape.ty(rw).extent(rw, 0) == DYNAMIC && is_extent_tensor(rw, source.ty(rw)))
    };
    op.operands(rw).iter().find_map(|&shape| source(shape))?;
    let operands: Values = op.operands(rw).iter().map(|&shape| source(shape).unwrap_or(shape)).collect();
    replace_operands(op, rw, &operands)
}

pub fn constraint_on_one_shape(op: Op, rw: &mut Rewriter) -> Option<()> {
    op.operands(rw).windows(2).all(|pair| pair[0] == pair[1]).then(|| replace(rw, op, const_witness(true)))?
}

pub fn broadcast_of_known_rank(op: Op, rw: &mut Rewriter) -> Option<()> {
    let ranks: Dims = op.operand_types(rw).iter().map(|ty| ty.extent(rw, 0)).collect();
    (op.ty(rw) == extent_tensor_type(rw, DYNAMIC) && !ranks.contains(&DYNAMIC)).then_some(())?;
    let ty = extent_tensor_type(rw, ranks.into_iter().max().unwrap_or(0));
    let shape = rw.value(BROADCAST.build().operands(op.operands(rw)).result(ty));
    replace_with_shape(rw, op, shape)
}

pub fn broadcast_of_constants(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (mut merged, mut rest) = (Vec::new(), Values::new());
    for &shape in op.operands(rw) {
        match constant_extents(rw, shape).and_then(|extents| broadcast_extents(&[&merged, &extents])) {
            Some(both) => merged = both,
            None => rest.push(shape),
        }
    }
    (op.operands(rw).len() >= rest.len() + 2).then_some(())?;
    rest.push(rw.value(const_shape(rw, &merged)));
    replace(rw, op, BROADCAST.build().operands(&rest))
}

pub fn broadcast_of_one(op: Op, rw: &mut Rewriter) -> Option<()> {
    let &[shape] = op.operands(rw) else { return None };
    replace_with_shape(rw, op, shape)
}

pub fn unused_assumed_results(op: Op, rw: &mut Rewriter) -> Option<()> {
    let body = Assuming(op).body(rw);
    let used = op.results(rw).iter().zip(body.yielded(rw)).filter(|(result, _)| !result.is_unused(rw));
    let (results, yielded): (Values, Values) = used.map(|(&result, &value)| (result, value)).unzip();
    (results.len() < op.results(rw).len()).then_some(())?;
    rw.set_operands(body.terminator(rw)?, "values", &yielded);
    let body = rw.take_region(body);
    let new = rw.create(ASSUMING.build().operand(op.operand(rw, 0)).results(&rw.types_of(&results)).region(body));
    for (position, old) in results.into_iter().enumerate() {
        rw.replace_uses(old, new.results(rw)[position]);
    }
    rw.erase_op(op);
    Some(())
}

pub fn assuming_true(op: Op, rw: &mut Rewriter) -> Option<()> {
    (op.operand(rw, 0).constant(rw)? == Attr::TRUE).then_some(())?;
    rw.replace_with_block(op, Assuming(op).body(rw).entry(rw)?, &[]);
    Some(())
}

pub fn nested_conjunctions(op: Op, rw: &mut Rewriter) -> Option<()> {
    let mut operands = Values::new();
    for witness in op.operands(rw) {
        operands.extend_from_slice(
            witness.defined_by(rw, &ASSUMING_ALL).map_or(std::slice::from_ref(witness), |all| all.operands(rw)),
        );
    }
    (operands.len() != op.operands(rw).len()).then(|| replace(rw, op, ASSUMING_ALL.build().operands(&operands)))?
}

pub fn conjunction_of_one(op: Op, rw: &mut Rewriter) -> Option<()> {
    let &[witness] = op.operands(rw) else { return None };
    rw.replace_op(op, &[witness]);
    Some(())
}

/// Drops each `cstr_broadcastable` whose shapes are among those of another.
pub fn implied_broadcasts(op: Op, rw: &mut Rewriter) -> Option<()> {
    let mut seen = HashSet::new();
    let unique = op.operands(rw).iter().filter(|&&witness| seen.insert(witness));
    let mut constraints: Vec<Op> =
        unique.map(|witness| witness.defined_by(rw, &CSTR_BROADCASTABLE)).collect::<Option<_>>()?;
    constraints.order_by_key(|constraint| std::cmp::Reverse(constraint.operands(rw).len()));
    let (mut kept, mut implied) = (Vec::<Op>::new(), Vec::new());
    for constraint in constraints {
        let covers = |other: &Op| constraint.operands(rw).iter().all(|shape| other.operands(rw).contains(shape));
        if kept.iter().any(covers) { implied.push(constraint) } else { kept.push(constraint) }
    }
    implied.first()?;
    let witnesses: Values = kept.iter().map(|constraint| constraint.value(rw)).collect();
    rw.replace_with(op, ASSUMING_ALL.build().operands(&witnesses));
    implied.retain(|constraint| constraint.is_unused(rw));
    implied.into_iter().for_each(|constraint| rw.erase_op(constraint));
    Some(())
}

/// Equalities that each share a shape with the earlier ones are one equality.
pub fn chained_equalities(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (mut shapes, mut seen) = (Values::new(), HashSet::new());
    for witness in op.operands(rw) {
        let more = witness.defined_by(rw, &CSTR_EQ)?.operands(rw);
        (shapes.is_empty() || more.is_empty() || more.iter().any(|shape| seen.contains(shape))).then_some(())?;
        shapes.extend_from_slice(more);
        seen.extend(more.iter().copied());
    }
    replace(rw, op, CSTR_EQ.build().operands(&shapes))
}

/// Between `index` and `!shape.size`, and back.
pub fn size_round_trip(op: Op, rw: &mut Rewriter) -> Option<()> {
    let inverse = if op.is(rw, &INDEX_TO_SIZE) { &SIZE_TO_INDEX } else { &INDEX_TO_SIZE };
    let origin = op.operand(rw, 0).defined_by(rw, inverse)?.operand(rw, 0);
    (origin.ty(rw) == op.ty(rw)).then(|| rw.replace_op(op, &[origin]))
}

/// The value that `shape` is the shape of.
fn shaped_value(ir: &Ir, shape: Value) -> Option<Value> {
    Some(shape.defined_by(ir, &SHAPE_OF)?.operand(ir, 0)).filter(|value| value.ty(ir).is_tensor(ir))
}

pub fn rank_of_ranked(op: Op, rw: &mut Rewriter) -> Option<()> {
    let rank = shaped_value(rw, op.operand(rw, 0))?.ty(rw).rank(rw)?;
    let constant = rw.materialize(&DIALECT, rw.index_attr(rank as i64), op.ty(rw))?;
    rw.replace_op(op, &[constant]);
    Some(())
}

pub fn shape_of_reshape(op: Op, rw: &mut Rewriter) -> Option<()> {
    let shape = op.operand(rw, 0).defined_by(rw, &tensor::RESHAPE).filter(|_| op.ty(rw).is_tensor(rw))?.operand(rw, 1);
    shape.ty(rw).shape_is_compatible(rw, op.ty(rw)).then_some(())?;
    if shape.ty(rw).element(rw) == Type::INDEX {
        return replace_with_shape(rw, op, shape);
    }
    let shape = rw.value(arith::INDEX_CAST.build().operand(shape).result(shape.ty(rw).with_element(rw, Type::INDEX)));
    replace_with_shape(rw, op, shape)
}

pub fn shape_of_static(op: Op, rw: &mut Rewriter) -> Option<()> {
    let extents = Dims::from(op.operand(rw, 0).ty(rw).static_shape(rw)?);
    replace_with_constant(rw, op, &extents)
}

fn replace_with_constant(rw: &mut Rewriter, op: Op, extents: &[i64]) -> Option<()> {
    let constant = const_shape(rw, extents);
    if !op.ty(rw).is_tensor(rw) {
        return replace(rw, op, constant.results(&[op.ty(rw)]));
    }
    let shape = rw.value(constant);
    replace_with_shape(rw, op, shape)
}

pub fn cast_of_constant_shape(op: Op, rw: &mut Rewriter) -> Option<()> {
    let extents = constant_extents(rw, op.operand(rw, 0))?;
    (op.ty(rw) == extent_tensor_type(rw, extents.len() as i64)).then(|| replace(rw, op, const_shape(rw, &extents)))?
}

pub fn cast_of_shape_of(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (value, ty) = (shaped_value(rw, op.operand(rw, 0))?, op.ty(rw));
    let rank = value.ty(rw).rank(rw)? as i64;
    (ty.rank(rw) == Some(1) && [DYNAMIC, rank].contains(&ty.extent(rw, 0))).then_some(())?;
    replace(rw, op, SHAPE_OF.build().operand(value))
}

pub fn extract_of_shape_of(op: Op, rw: &mut Rewriter) -> Option<()> {
    let value = shaped_value(rw, op.operand(rw, 0)).filter(|value| value.ty(rw).rank(rw) != Some(0))?;
    replace(rw, op, tensor::DIM.build().operand(value).operand(op.operand(rw, 1)))
}
