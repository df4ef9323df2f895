//! Structured ops on memrefs, written out as loops.

use irpad_affine::{self as affine, Applied};
use irpad_base::arith;
use irpad_control::scf;
use irpad_ir::prelude::*;
use irpad_memref as memref;
use irpad_tensor::mixed::{Index, Indices, Values};
use irpad_tensor::{destination, tensor};

use super::clone_body;
use crate::nest::shape_of;
use crate::{IteratorType, Nest, Structured};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loops {
    /// `scf.for`.
    Sequential,
    /// `scf.parallel` for each run of parallel loops, and `scf.for` for the others.
    Parallel,
    Affine,
}

pub fn run(root: Op, rw: &mut Rewriter, kind: Loops) -> Result {
    let lower = |op: Op, rw: &mut Rewriter| lower(op, rw, kind);
    let mut greedy = Greedy::default();
    greedy.add_closure(None, "loops::lower", &lower);
    for def in [&memref::DIM, &memref::EXTRACT_STRIDED_METADATA, &tensor::DIM, &affine::APPLY] {
        greedy.add(def, def.patterns);
    }
    greedy.run(rw, root).map(drop)
}

/// The trip count of each loop. Every dynamic extent is asked for, since that decides the order of the constants.
pub fn trip_counts(op: Structured, rw: &mut Rewriter, nest: &Nest) -> Option<Indices> {
    let mut extents = Vec::new();
    for operand in op.operands(rw).to_vec() {
        let dim = if operand.ty(rw).is_memref(rw) { memref::dim } else { tensor::dim };
        let shape = Dims::from(shape_of(rw, operand.ty(rw)));
        let extent = |(at, extent): (usize, i64)| {
            if extent == DYNAMIC { dim(rw, operand, at).into() } else { Index::Static(extent) }
        };
        extents.push(shape.into_iter().enumerate().map(extent).collect::<Indices>());
    }
    Some(nest.sources()?.into_iter().map(|(operand, axis)| extents[operand][axis]).collect())
}

fn lower(op: Op, rw: &mut Rewriter, kind: Loops) -> Option<()> {
    let op = Structured::of(op, rw).filter(|op| destination::is_on_memrefs(op.0, rw))?;
    let nest = op.nest(rw);
    if nest.loops() + op.self_and_ancestors(rw).count() > rw.limits.nesting as usize {
        rw.fail(op.error(
            rw,
            format!("has {} loops, which would nest deeper than the limit of {}", nest.loops(), rw.limits.nesting),
        ));
        return None;
    }
    let sizes = trip_counts(op, rw, &nest)?;
    let bounds: Vec<_> =
        sizes.into_iter().map(|size| [0.into(), size, 1.into()].map(|bound| bound.materialize(rw))).collect();
    emit_loops(rw, kind, &bounds, &nest.iterators, &[], &|rw, counters| emit_iteration(op, rw, kind, &nest, counters));
    rw.erase_op(*op);
    Some(())
}

/// Writes the loops that `bounds` has left, inside those whose `counters` are given.
fn emit_loops(
    rw: &mut Rewriter,
    kind: Loops,
    bounds: &[[Value; 3]],
    iterators: &[IteratorType],
    counters: &[Value],
    body: &dyn Fn(&mut Rewriter, &[Value]),
) {
    let Some(&[lower, upper, step]) = bounds.get(counters.len()) else { return body(rw, counters) };
    let inside =
        |rw: &mut Rewriter, more: &[Value]| emit_loops(rw, kind, bounds, iterators, &[counters, more].concat(), body);
    let parallel =
        iterators[counters.len()..].iter().take_while(|&&iterator| iterator == IteratorType::Parallel).count();
    match kind {
        Loops::Parallel if parallel > 0 => _ = scf::parallel(rw, &bounds[counters.len()..][..parallel], inside),
        Loops::Affine => {
            let [lower, upper] = [lower, upper].map(|bound| {
                let mut bound = Applied::new(&AffineMap::identity(1), &[bound]);
                bound.canonicalize(rw);
                bound
            });
            affine::build_for(rw, [&lower, &upper], 1, &[], |rw, counter, _| {
                inside(rw, &[counter]);
                Vec::new()
            });
        }
        _ => {
            scf::for_loop(rw, [lower, upper, step], &[], |rw, counter, _| {
                inside(rw, &[counter]);
                SmallVec::new()
            });
        }
    }
}

fn subscripts(rw: &mut Rewriter, map: &AffineMap, counters: &[Value]) -> Values {
    let subscript = |expr: &AffineExpr| match *expr {
        AffineExpr::Dim(dim) => counters[dim as usize],
        AffineExpr::Const(number) => arith::index_constant(rw, number),
        _ => {
            let mut applied = Applied::of(vec![expr.clone()], counters, &[]);
            applied.canonicalize(rw);
            applied.apply(rw)
        }
    };
    map.results.iter().map(subscript).collect()
}

fn emit_iteration(op: Structured, rw: &mut Rewriter, kind: Loops, nest: &Nest, counters: &[Value]) {
    let (operands, inputs) = (Values::from_slice(op.operands(rw)), op.inputs(rw).len());
    let access = |rw: &mut Rewriter, stored: Option<Value>, memory: Value, index: &[Value]| {
        let defs =
            if kind == Loops::Affine { [&affine::LOAD, &affine::STORE] } else { [&memref::LOAD, &memref::STORE] };
        let new =
            stored.map_or(defs[0].build(), |stored| defs[1].build().operand(stored)).operand(memory).operands(index);
        rw.create(if kind == Loops::Affine {
            new.prop("map", rw.map_attr(AffineMap::identity(index.len())))
        } else {
            new
        })
    };
    let load = |(&operand, map): (&Value, &AffineMap)| {
        if !operand.ty(rw).is_memref(rw) {
            return operand;
        }
        let index = subscripts(rw, map, counters);
        access(rw, None, operand, &index).value(rw)
    };
    let elements: Values = operands.iter().zip(&nest.maps).map(load).collect();
    let indices: Vec<_> = nest.maps[inputs..].iter().map(|map| subscripts(rw, map, counters)).collect();
    let mut mapping = Mapping::new(op.body(rw).arguments(rw), &elements);
    mapping.values.extend(op.index_ops(rw).iter().map(|index| (index.value(rw), counters[index.dim(rw) as usize])));
    for ((element, &output), index) in
        clone_body(rw, op.body(rw), &mut mapping).into_iter().zip(&operands[inputs..]).zip(indices)
    {
        access(rw, Some(element), output, &index);
    }
}
