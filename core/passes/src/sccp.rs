//! `sccp`: sparse conditional constant propagation, through branches, regions and calls.

use std::collections::VecDeque;

use irpad_ir::interfaces::{Point, RegionBranch, function};
use irpad_ir::prelude::*;
use irpad_ir::rewrite::ConstantPool;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::call_graph::{CallGraph, Node};

pub static SCCP: PassDef = PassDef {
    title: "SCCP",
    ..PassDef::new("sccp", "Replaces the values that are constant on every path that can run", run)
};

fn run(root: Op, rw: &mut Rewriter, _: &PassOptions) -> Result {
    let mut solver = Solver::new(rw, root);
    while let Some(op) = solver.pending.pop_front() {
        solver.queued.remove(&op);
        solver.visit(rw, op);
    }
    replace_constants(rw, root, &solver.facts);
    Ok(())
}

/// What a value is in the runs that were found so far. A value that has no fact is not computed in any.
#[derive(Clone, Copy)]
enum Fact {
    /// With the dialect that can make an op of it.
    Constant(Attr, &'static Dialect),
    Varies,
}

impl Fact {
    fn constant(self) -> Option<Attr> {
        if let Fact::Constant(attr, _) = self { Some(attr) } else { None }
    }

    /// Widens `known` to cover this, and returns whether it changed.
    fn join_into(self, known: &mut Option<Fact>) -> bool {
        let is_covered = known.is_some_and(|known| known.constant().is_none_or(|attr| self.constant() == Some(attr)));
        if !is_covered {
            *known = Some(if known.is_some() { Fact::Varies } else { self });
        }
        !is_covered
    }
}

#[derive(Clone, Default)]
struct Summary {
    results: Vec<Option<Fact>>,
    /// The calls that can run.
    calls: Vec<Op>,
}

struct Solver {
    facts: FxHashMap<Value, Option<Fact>>,
    reached: FxHashSet<Block>,
    pending: VecDeque<Op>,
    queued: FxHashSet<Op>,
    graph: CallGraph,
    summaries: Vec<Summary>,
    called: FxHashSet<Op>,
    /// For a value, the ops that folded to it without using it themselves.
    watchers: FxHashMap<Value, Vec<Op>>,
}

impl Solver {
    fn new(ir: &Ir, root: Op) -> Solver {
        let graph = CallGraph::new(ir, root);
        let results = |op| function::signature(op, ir).map_or(0, |(_, results)| results.len());
        let summaries =
            graph.functions.iter().map(|&op| Summary { results: vec![None; results(op)], calls: Vec::new() }).collect();
        let (facts, reached, pending, queued, called, watchers) = Default::default();
        let mut solver = Solver { facts, reached, pending, queued, graph, summaries, called, watchers };
        solver.enter_regions(ir, root);
        solver
    }

    fn fact(&self, value: Value) -> Option<Fact> {
        *self.facts.get(&value)?
    }

    fn queue(&mut self, op: Op) {
        if self.queued.insert(op) {
            self.pending.push_back(op);
        }
    }

    fn learn(&mut self, ir: &Ir, value: Value, fact: Option<Fact>) {
        if fact.is_some_and(|fact| fact.join_into(self.facts.entry(value).or_default())) {
            for user in value.users(ir).chain(self.watchers.remove(&value).unwrap_or_default()) {
                if user.block(ir).is_some_and(|block| self.reached.contains(&block)) {
                    self.queue(user);
                }
            }
        }
    }

    fn give_up(&mut self, ir: &Ir, values: &[Value]) {
        values.iter().for_each(|&value| self.learn(ir, value, Some(Fact::Varies)));
    }

    /// Lets `inputs` receive what an op hands on; anything, if the two do not pair up.
    fn pass(&mut self, ir: &Ir, handed: Option<&[Value]>, inputs: &[Value]) {
        let pairs_up = |handed: &&[Value]| handed.iter().map(|v| v.ty(ir)).eq(inputs.iter().map(|v| v.ty(ir)));
        match handed.filter(pairs_up) {
            Some(handed) => handed.iter().zip(inputs).for_each(|(&from, &to)| self.learn(ir, to, self.fact(from))),
            None => self.give_up(ir, inputs),
        }
    }

    fn reach(&mut self, ir: &Ir, block: Block) {
        if self.reached.insert(block) {
            block.ops(ir).for_each(|op| self.queue(op));
        }
    }

    /// For an op of which nothing is known: any region may run, with any arguments.
    fn enter_regions(&mut self, ir: &Ir, op: Op) {
        for entry in op.regions(ir).iter().filter_map(|region| region.entry(ir)) {
            self.give_up(ir, entry.arguments(ir));
            self.reach(ir, entry);
        }
    }

    fn visit(&mut self, rw: &mut Rewriter, op: Op) {
        let known: Option<SmallVec<[_; 4]>> =
            op.operands(rw).iter().map(|&v| self.fact(v).map(Fact::constant)).collect();
        if let Some(callee) = self.graph.callee(rw, op) {
            self.visit_call(rw, op, callee);
        } else if let Some(node) = self.graph.node(rw, op) {
            if !self.graph.is_closed[node] {
                self.enter_regions(rw, op);
            }
        } else if let Some(branch) = op.interface::<RegionBranch>(rw) {
            known.iter().for_each(|known| self.follow(rw, op, branch, (None, op), known));
        } else if !op.regions(rw).is_empty() || op.interface::<Call>(rw).is_some() {
            self.enter_regions(rw, op);
            self.give_up(rw, op.results(rw));
        } else if let Some(known) = known.as_ref().filter(|_| !op.results(rw).is_empty()) {
            self.fold(rw, op, known);
        }
        if op.next(rw).is_none() {
            self.visit_terminator(rw, op, known.as_deref());
        }
    }

    fn visit_call(&mut self, ir: &Ir, call: Op, callee: Node) {
        if self.called.insert(call) {
            self.summaries[callee].calls.push(call);
        }
        if let Some(entry) = function::body(self.graph.functions[callee], ir) {
            self.pass(ir, call.interface::<Call>(ir).map(|each| call.field(ir, each.arguments)), entry.arguments(ir));
            self.reach(ir, entry);
        }
        for (at, &result) in call.results(ir).iter().enumerate() {
            self.learn(ir, result, self.summaries[callee].results.get(at).map_or(Some(Fact::Varies), |&fact| fact));
        }
    }

    fn visit_terminator(&mut self, ir: &Ir, end: Op, known: Option<Known>) {
        let (Some(region), Some(parent)) = (end.parent_region(ir), end.parent_op(ir)) else { return };
        if !end.successors(ir).is_empty() {
            let Some(known) = known else { return };
            let taken = end.interface::<Branch>(ir).and_then(|branch| (branch.taken)(end, ir, known));
            for at in taken.map_or(0..end.successors(ir).len(), |at| at..at + 1) {
                self.pass(ir, end.successor_operands(ir, at), end.successors(ir)[at].arguments(ir));
                self.reach(ir, end.successors(ir)[at]);
            }
        } else if let Some(branch) = parent.interface::<RegionBranch>(ir) {
            known
                .into_iter()
                .for_each(|known| self.follow(ir, parent, branch, (Some(region.position(ir)), end), known));
        } else if let Some(node) = self.graph.node(ir, parent) {
            let mut changed = false;
            for at in 0..self.summaries[node].results.len() {
                let returned = end.forwarded(ir).and_then(|values| values.get(at));
                let fact = returned.map_or(Some(Fact::Varies), |&value| self.fact(value));
                changed |= fact.is_some_and(|fact| fact.join_into(&mut self.summaries[node].results[at]));
            }
            if changed {
                self.summaries[node].calls.clone().into_iter().for_each(|call| self.queue(call));
            }
        }
    }

    /// Follows control out of a point of `op`, which `source` leaves.
    fn follow(&mut self, ir: &Ir, op: Op, branch: &RegionBranch, (from, source): (Point, Op), known: Known) {
        for to in (branch.next)(op, ir, from, known) {
            let inputs = branch.inputs(op, ir, to);
            self.pass(ir, source.forwarded(ir), inputs);
            if let Some(entry) = to.and_then(|region| op.regions(ir)[region].entry(ir)) {
                self.give_up(ir, &entry.arguments(ir)[..entry.arguments(ir).len() - inputs.len()]);
                self.reach(ir, entry);
            }
        }
    }

    fn fold(&mut self, rw: &mut Rewriter, op: Op, known: Known) {
        let (Some(Fold::To(folded)), Some(dialect)) = (fold_without_changing(rw, op, known), op.dialect(rw)) else {
            return self.give_up(rw, op.results(rw));
        };
        for (&result, folded) in op.results(rw).iter().zip(folded) {
            let fact = match folded {
                Mixed::Attr(attr) => Some(Fact::Constant(attr, dialect)),
                Mixed::Value(value) => {
                    if !op.operands(rw).contains(&value) {
                        self.watchers.entry(value).or_default().push(op);
                    }
                    self.fact(value)
                }
            };
            self.learn(rw, result, fact);
        }
    }
}

/// Folds with operands that may turn out not to be constant, so it undoes what the fold does to the op.
fn fold_without_changing(rw: &mut Rewriter, op: Op, known: Known) -> Option<Fold> {
    let operands = SmallVec::<[Value; 4]>::from_slice(op.operands(rw));
    let (slots, attrs, types) = (SmallVec::<[_; 4]>::from_slice(op.properties(rw)), op.attrs(rw), op.result_types(rw));
    let (before, folded) = (rw.revision(), rw.fold(op, known));
    if rw.revision() != before {
        rw.splice_operands(op, "", 0..op.operands(rw).len(), &operands);
        let names =
            op.def(rw).schema.properties.iter().map(|property| property.name).chain([irpad_ir::def::SEGMENT_SIZES]);
        names.zip(slots).for_each(|(name, value)| rw.set_attr(op, name, value));
        rw.set_attrs(op, attrs);
        types.into_iter().enumerate().for_each(|(at, ty)| rw.set_type(op.results(rw)[at], ty));
    }
    folded
}

fn replace_constants(rw: &mut Rewriter, root: Op, facts: &FxHashMap<Value, Option<Fact>>) {
    let mut pool = ConstantPool::default();
    let mut replace = |rw: &mut Rewriter, block: Block, value: Value| {
        let Some(Fact::Constant(attr, dialect)) = *facts.get(&value)? else { return None };
        rw.set_loc(value.loc(rw));
        let constant = pool.get(rw, block, dialect, attr, value.ty(rw))?;
        rw.replace_uses(value, constant);
        Some(())
    };
    let add_blocks = |ir: &Ir, op: Op, pending: &mut Vec<Block>| {
        for region in op.regions(ir) {
            pending.extend(std::iter::successors(region.last_block(ir), |block| block.prev(ir)));
        }
    };
    let mut pending = Vec::new();
    add_blocks(rw, root, &mut pending);
    while let Some(block) = pending.pop() {
        for op in block.ops(rw).collect::<Vec<_>>() {
            let results = op.results(rw).len();
            let replaced = (0..results).filter_map(|at| replace(rw, block, op.results(rw)[at])).count();
            if results > 0 && replaced == results && op.is_removable(rw) {
                rw.erase_op(op);
            } else if !op.has(rw, Traits::KEEPS_OPS) {
                add_blocks(rw, op, &mut pending);
            }
        }
        block.arguments(rw).to_vec().into_iter().for_each(|argument| _ = replace(rw, block, argument));
    }
}
