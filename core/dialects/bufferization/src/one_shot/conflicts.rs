//! Whether a write can come between the definition of a tensor and a read of it, if they share a buffer.

use std::cell::RefCell;
use std::rc::Rc;

use irpad_ir::dominance::Dominance;
use irpad_ir::interfaces::RegionBranch;
use irpad_ir::prelude::*;
use irpad_linalg::Structured;
use irpad_tensor::slice::Slice;
use irpad_tensor::tensor;
use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{Model, Relation};
use crate::*;

pub struct Conflicts<'a> {
    model: &'a Model<'a>,
    dominance: RefCell<Dominance>,
    definitions: RefCell<FxHashMap<Value, Rc<[Value]>>>,
    /// Whether a path leads from one block to another without passing a third.
    paths: RefCell<FxHashMap<(Block, Block, Option<Block>), bool>>,
}

/// Where a search back through the operands that a tensor may share memory with has ended.
#[derive(Default)]
struct Ends {
    found: Vec<Value>,
    /// Those that have no such operand.
    leaves: Vec<Value>,
}

impl<'a> Conflicts<'a> {
    pub fn new(model: &'a Model<'a>) -> Conflicts<'a> {
        let (dominance, definitions, paths) = Default::default();
        Conflicts { model, dominance, definitions, paths }
    }

    fn search(
        &self,
        start: Value,
        is_wanted: impl Fn(Value) -> bool,
        follows: impl Fn(Value, Value, Relation) -> bool,
    ) -> Ends {
        let (mut ends, mut seen, mut pending) = (Ends::default(), FxHashSet::default(), vec![start]);
        while let Some(value) = pending.pop() {
            if !seen.insert(value) {
                continue;
            } else if is_wanted(value) {
                ends.found.push(value);
                continue;
            }
            let sources = self.model.sources(value);
            ends.leaves.extend(sources.is_empty().then_some(value));
            let sources = sources.into_iter().map(|(used, relation)| (used.value(self.model), relation));
            pending
                .extend(sources.filter(|&(source, relation)| follows(value, source, relation)).map(|source| source.0));
        }
        ends
    }

    /// Whether a tensor gets its contents where it is defined, instead of having none or those of another.
    fn is_written(&self, value: Value) -> bool {
        let model = self.model;
        let Some(op) = value.defining_op(model).filter(|&op| model.knows(op)) else { return true };
        if op.is(model, &tensor::EMPTY) || op.is(model, &ALLOC_TENSOR) {
            return op.cast::<AllocTensor>(model).is_some_and(|op| op.copy(model).is_some());
        }
        let sources = model.sources(value);
        let is_inside = |value: Value| op.regions(model).iter().any(|region| region.defines(model, value));
        let is_written_inside = |start: Value| {
            is_inside(start)
                && !self
                    .search(start, |value| self.is_written(value), |_, source, _| is_inside(source))
                    .found
                    .is_empty()
        };
        sources.is_empty()
            || sources.iter().any(|&(used, _)| model.writes(used) || is_written_inside(used.value(model)))
    }

    /// The tensors that `value` gets its contents from; none if it has no contents.
    pub fn definitions(&self, value: Value) -> Rc<[Value]> {
        if let Some(known) = self.definitions.borrow().get(&value) {
            return known.clone();
        }
        let found: Rc<[Value]> = self.search(value, |value| self.is_written(value), |_, _, _| true).found.into();
        self.definitions.borrow_mut().insert(value, found.clone());
        found
    }

    /// The regions around a block, innermost first, whose op passes a test.
    fn regions_around(&self, block: Option<Block>, test: impl Fn(Op) -> bool) -> impl Iterator<Item = Region> {
        let ir = self.model.ir;
        let regions =
            std::iter::successors(block.and_then(|block| block.region(ir)), |region| region.parent_region(ir));
        regions.filter(move |region| region.parent_op(ir).is_some_and(&test))
    }

    /// Whether a write in a parallel loop would go to a buffer from outside it.
    pub fn races(&self, write: Use) -> bool {
        let model = self.model;
        let parallel = |block| self.regions_around(block, |op| model.is_parallel(op)).next();
        let own = parallel(write.owner(model).block(model)).filter(|_| model.program.options.checks_parallel_regions);
        own.is_some() && {
            let ends = self.search(write.value(model), |value| self.is_written(value), |_, _, _| true);
            ends.found.iter().chain(&ends.leaves).any(|origin| parallel(origin.block(model)) != own)
        }
    }

    fn dominates(&self, a: Block, b: Block) -> bool {
        self.dominance.borrow_mut().block_dominates(self.model, a, b)
    }

    /// Whether `a`, or an op around it, has ended whenever `b` starts.
    fn precedes(&self, a: Op, b: Op) -> bool {
        let ir = self.model.ir;
        a.self_and_ancestors(ir).take_while(|&a| a == b || !a.encloses(ir, b)).any(|a| {
            let (Some(first), Some(second)) = (a.block(ir), b.block(ir)) else { return false };
            first.ancestor_of(ir, b).map_or_else(|| self.dominates(first, second), |beside| a.is_before(ir, beside))
        })
    }

    /// Whether two ops are in regions of one op, of which only one runs.
    fn exclude_each_other(&self, a: Op, b: Op) -> bool {
        let ir = self.model.ir;
        let Some(own) = self.regions_around(a.block(ir), |op| op != b && op.encloses(ir, b)).next() else {
            return false;
        };
        let is_choice = |op: Op| {
            let ends = |branch: &RegionBranch| {
                (0..op.regions(ir).len()).all(|at| (branch.next)(op, ir, Some(at), &[])[..] == [None])
            };
            op.interface(ir).is_some_and(ends)
        };
        b.parent_region(ir).is_some_and(|other| !own.encloses(ir, other)) && own.parent_op(ir).is_some_and(is_choice)
    }

    fn leads_to(&self, from: Block, to: Block, avoided: Option<Block>) -> bool {
        let ir = self.model.ir;
        *self.paths.borrow_mut().entry((from, to, avoided)).or_insert_with(|| {
            let (mut seen, mut pending) = (FxHashSet::from_iter(avoided), from.successors(ir).to_vec());
            while let Some(block) = pending.pop() {
                if seen.insert(block) {
                    if block == to {
                        return true;
                    }
                    pending.extend(block.successors(ir));
                }
            }
            false
        })
    }

    /// Whether the read and the write can repeat without the definition doing so. Their order then says nothing.
    fn repeat_together(&self, reader: Op, writer: Op, definition: Value) -> bool {
        let ir = self.model.ir;
        self.regions_around(reader.block(ir), |op| op.encloses(ir, writer)).any(|region| {
            let in_region = |block: Option<Block>| {
                std::iter::successors(block, |block| block.parent_op(ir)?.block(ir))
                    .find(|block| block.region(ir) == Some(region))
            };
            let defined = in_region(definition.block(ir));
            let is_cycle = |(a, b)| self.leads_to(a, b, defined) && self.leads_to(b, a, defined);
            let is_outside = |op: Op| !op.regions(ir).iter().any(|region| region.defines(ir, definition));
            region.parent_op(ir).is_some_and(|op| self.model.repeats(op) && is_outside(op))
                || (region.only_block(ir).is_none()
                    && in_region(reader.block(ir)).zip(in_region(writer.block(ir))).is_some_and(is_cycle))
        })
    }

    /// Whether an op reads each element of one operand just before it writes that element of another, the same buffer.
    fn is_elementwise_update(&self, write: Use, read: Use) -> bool {
        let (ir, op) = (self.model.ir, write.owner(self.model));
        let is_elementwise = |nest: irpad_linalg::Nest| {
            nest.is_parallel() && [write, read].iter().all(|used| nest.maps[used.position(ir)].is_identity())
        };
        let keeps_layout = |value: Value, source: Value, relation| {
            relation != Relation::Overlaps
                && (value.ty(ir) == source.ty(ir) || value.defined_by(ir, &tensor::CAST).is_some())
        };
        let comes_from =
            |a: Use, b: Use| !self.search(a.value(ir), |value| value == b.value(ir), keeps_layout).found.is_empty();
        self.model.knows(op)
            && (op.is(ir, &MATERIALIZE_IN_DESTINATION)
                || Structured::of(op, ir).is_some_and(|op| is_elementwise(op.nest(ir))))
            && (comes_from(read, write) || comes_from(write, read))
    }

    /// Whether `value` is always an update of just the slice that `insertion` writes.
    fn is_slice_of(&self, value: Value, insertion: Op) -> bool {
        let ir = self.model.ir;
        let is_same_slice = |op: Op| {
            op.operand(ir, 0) == insertion.operand(ir, 1) && Slice::of(op, ir).equals(ir, &Slice::of(insertion, ir))
        };
        let matches = |value: Value| value.defined_by(ir, &tensor::EXTRACT_SLICE).is_some_and(is_same_slice);
        self.search(value, matches, |_, _, _| true).leaves.is_empty()
    }

    /// An insertion neither reads the slice of its destination that it replaces, nor changes a slice that came from there.
    fn touch_other_parts(&self, write: Use, read: Use) -> bool {
        let ir = self.model.ir;
        let is_insertion = |op: Op| {
            [&tensor::INSERT_SLICE, &tensor::PARALLEL_INSERT_SLICE].contains(&op.def(ir)) && self.model.knows(op)
        };
        let (writer, reader) = (write.owner(ir), read.owner(ir));
        (is_insertion(reader) && read.position(ir) == 1 && self.is_slice_of(write.value(ir), reader))
            || (is_insertion(writer)
                && read.value(ir) == writer.operand(ir, 0)
                && self.is_slice_of(read.value(ir), writer))
    }

    pub fn spoils(&self, write: Use, read: Use) -> bool {
        let ir = self.model.ir;
        let (writer, reader, definitions) = (write.owner(ir), read.owner(ir), self.definitions(read.value(ir)));
        let can_follow = |&definition: &Value| {
            let is_later = match definition.def(ir) {
                ValueDef::Result(op, _) => !self.precedes(writer, op) && (op == writer || !op.encloses(ir, writer)),
                ValueDef::Argument(block, _) => writer.block(ir).is_some_and(|own| self.dominates(block, own)),
            };
            is_later && !matches!(self.model.targets(write)[..], [(only, _)] if only == definition)
        };
        let is_harmless_in_order = || {
            write == read
                || self.precedes(reader, writer)
                || self.exclude_each_other(reader, writer)
                || (reader == writer && self.is_elementwise_update(write, read))
        };
        let is_ordered = || !definitions.iter().any(|&definition| self.repeat_together(reader, writer, definition));
        definitions.iter().any(can_follow)
            && !(is_harmless_in_order() && is_ordered())
            && !self.touch_other_parts(write, read)
    }
}
