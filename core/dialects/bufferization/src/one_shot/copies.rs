//! Making explicit the copies that the analysis asks for.

use irpad_base::arith;
use irpad_control::scf;
use irpad_ir::prelude::*;
use irpad_linalg::Structured;
use irpad_tensor::mixed::{self, Values};
use irpad_tensor::slice::{self, Slice};
use irpad_tensor::tensor;
use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::Analysis;
use super::model::Model;
use super::{is_tensor, tensor_uses};
use crate::*;

pub struct NewBuffer {
    used: Use,
    /// The view to copy instead of the operand, which may be much larger.
    view: Option<Value>,
    needs_contents: bool,
}

/// For each new `alloc_tensor` without contents, the tensor that it stands in for.
pub type Origins = FxHashMap<Op, Value>;

fn new_buffer(model: &Model, used: Use, has_contents: bool) -> NewBuffer {
    let targets = model.targets(used);
    let is_view = |value: Value| {
        value.defining_op(model).is_some() && value.ty(model).rank(model).is_some() && model.sources(value).len() == 1
    };
    let view = targets
        .first()
        .map(|target| target.0)
        .filter(|&value| targets.len() == 1 && !model.writes(used) && is_view(value));
    let is_needed = model.reads(used) || (!model.writes(used) && targets.iter().any(|target| model.is_read(target.0)));
    NewBuffer { used, view, needs_contents: has_contents && is_needed }
}

/// The operands of an op that a copy can help. The iterations of a parallel loop have to write into the shared tensor.
fn copyable_uses(model: &Model, op: Op) -> Vec<Use> {
    let is_copyable = model.knows(op) && !op.is(model, &tensor::PARALLEL_INSERT_SLICE);
    tensor_uses(op, model).filter(|&used| is_copyable && !model.must_be_in_place(used)).collect()
}

pub fn before_every_write(model: &Model, root: Op) -> Vec<NewBuffer> {
    let uses = root.post_order(model).into_iter().flat_map(|op| copyable_uses(model, op));
    uses.filter(|&used| model.writes(used)).map(|used| new_buffer(model, used, true)).collect()
}

pub fn where_needed(analysis: &Analysis, root: Op) -> Vec<NewBuffer> {
    let (model, mut plan) = (analysis.model, Vec::new());
    for op in root.post_order(model) {
        for used in copyable_uses(model, op).into_iter().filter(|&used| !analysis.is_in_place(used)) {
            plan.push(new_buffer(model, used, !analysis.conflicts.definitions(used.value(model)).is_empty()));
        }
        let escaping = escaping_from_loop(analysis, op);
        plan.extend(escaping.into_iter().map(|used| NewBuffer { used, view: None, needs_contents: true }));
    }
    plan
}

/// The analysis takes each value that a loop carries to share memory with its own initial value at most. These break that.
fn escaping_from_loop(analysis: &Analysis, op: Op) -> Vec<Use> {
    let (ir, mut escaping) = (analysis.model.ir, Vec::new());
    let is_for = op.is(ir, &scf::FOR);
    if !analysis.model.knows(op) || !(is_for || op.is(ir, &scf::WHILE)) {
        return escaping;
    }
    let first = op.regions(ir)[0];
    let carried = &first.arguments(ir)[usize::from(is_for)..];
    for &region in op.regions(ir) {
        let Some((end, (_, positions))) =
            region.terminator(ir).and_then(|end| Some((end, end.forwarded_positions(ir)?)))
        else {
            continue;
        };
        let mut handed_sets = FxHashSet::default();
        for (at, used) in end.operand_uses(ir).skip(positions.start).enumerate() {
            let value = used.value(ir);
            if !is_tensor(ir, value) || analysis.keeps_buffer(op, at) {
                continue;
            }
            let own = region.arguments(ir).get(at + usize::from(is_for));
            let is_local = |value: &Value| region.defines(ir, *value) && value.argument_of(ir) != region.entry(ir);
            let sharing = analysis.sharing(&value);
            let is_shared =
                !handed_sets.insert(sharing[0]) || !sharing.iter().all(|value| Some(value) == own || is_local(value));
            // What the body of a `while` yields only lives until the test hands on a copy.
            let matters = || is_for || analysis.is_written(value) || analysis.is_written(carried[at]);
            let is_updated =
                || carried.get(at).into_iter().chain(op.results(ir).get(at)).any(|&later| analysis.is_written(later));
            let is_constant = || {
                sharing.iter().any(|&value| {
                    value.defining_op(ir).is_some_and(|op| analysis.model.knows(op))
                        && !analysis.model.is_writable(value)
                })
            };
            if end.is(ir, &scf::CONDITION) || (is_shared && matters()) || (is_updated() && is_constant()) {
                escaping.push(used);
            }
        }
    }
    escaping
}

pub fn insert(rw: &mut Rewriter, plan: Vec<NewBuffer>) -> Result<Origins> {
    let mut origins = Origins::default();
    for NewBuffer { used, view, needs_contents } in plan {
        let (op, source) = (used.owner(rw), view.unwrap_or(used.value(rw)));
        if used.value(rw).ty(rw).rank(rw).is_none() {
            return Err(op.error(rw, format!("needs a copy of operand {}, which has no rank", used.position(rw))));
        }
        rw.focus(op);
        if view.is_some() {
            rw.go_after(op);
        }
        let new = match needs_contents {
            true => ALLOC_TENSOR.build().operands(&[]).operand(source),
            false => ALLOC_TENSOR.build().operands(&dynamic_extents(rw, source)),
        };
        let new = rw.create(new.result(source.ty(rw)));
        origins.insert(new, source);
        match view {
            Some(view) => rw.replace_uses_if(view, new.value(rw), |ir, used| {
                used.owner(ir) != new && !used.owner(ir).is(ir, &tensor::DIM)
            }),
            None => rw.set_use(used, new.value(rw)),
        }
    }
    Ok(origins)
}

/// The dynamic extents of a tensor, from the operands of its op where those tell.
fn dynamic_extents(rw: &mut Rewriter, value: Value) -> Values {
    let shape = Dims::from(tensor::shape_of(rw, value));
    let dynamic = (0..shape.len()).filter(|&at| shape[at] == DYNAMIC);
    let mut origins: Vec<_> = (0..shape.len()).map(|at| (value, at)).collect();
    match value.defining_op(rw) {
        Some(op) if op.is(rw, &tensor::EMPTY) || op.is(rw, &tensor::GENERATE) => return op.operands(rw).into(),
        Some(op) if op.is(rw, &ALLOC_TENSOR) => match AllocTensor(op).copy(rw) {
            Some(copied) => origins.iter_mut().for_each(|origin| origin.0 = copied),
            None => return AllocTensor(op).extents(rw).into(),
        },
        Some(op) if op.is(rw, &tensor::EXTRACT_SLICE) => {
            let sizes = Slice::of(op, rw).sizes;
            let sizes = slice::kept(&sizes, &slice::dropped_dims(&mixed::statics(&sizes), &shape));
            return dynamic.map(|at| sizes[at].materialize(rw)).collect();
        }
        Some(op) if op.is(rw, &tensor::INSERT_SLICE) => {
            origins.iter_mut().for_each(|origin| origin.0 = op.operand(rw, 1))
        }
        Some(op) => origins = Structured::of(op, rw).and_then(|op| loop_origins(op, rw, value)).unwrap_or(origins),
        None => {}
    }
    let dim = |at: usize| {
        let index = arith::index_constant(rw, origins[at].1 as i64);
        rw.value(tensor::DIM.build().operand(origins[at].0).operand(index))
    };
    dynamic.map(dim).collect()
}

/// For each dimension of a result, the first operand and dimension that the same loop runs over.
fn loop_origins(op: Structured, ir: &Ir, result: Value) -> Option<Vec<(Value, usize)>> {
    let nest = op.nest(ir);
    let (sources, map) = (nest.sources()?, nest.maps.get(op.inputs(ir).len() + result.position(ir))?);
    let origin =
        |expr: &AffineExpr| sources.get(expr.as_dim()? as usize).map(|&(operand, at)| (op.0.operand(ir, operand), at));
    map.results.iter().map(|expr| origin(expr).filter(|origin| is_tensor(ir, origin.0))).collect()
}
