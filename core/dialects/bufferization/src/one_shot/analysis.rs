//! Deciding which operands are used in place. Tensors that will share memory form a set; an operand is used in place
//! unless joining its set with those of its targets would let a write spoil a read, or touch read-only memory.

use irpad_base::{arith, func};
use irpad_control::scf::{self, For, While};
use irpad_ir::interfaces::function::{self, ARGUMENT_ATTRS};
use irpad_ir::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::conflicts::Conflicts;
use super::model::{Model, Parameter, Relation, Summary};
use super::{defined_tensors, is_tensor, tensor_uses};
use crate::ops::ACCESS;
use crate::{TO_TENSOR, ToTensor};

/// How many pairs of a read and a write are compared before the analysis starts to save time.
const PAIRS: usize = 1 << 20;
/// After that, an operand that takes more pairs than this to decide gets a copy.
const PAIRS_WHEN_SAVING: usize = 64;

/// Tensors that may share memory.
#[derive(Default)]
struct Set {
    members: Vec<Value>,
    reads: Vec<Use>,
    /// Those in place.
    writes: Vec<Use>,
    is_read_only: bool,
    /// Whether iterations that run at the same time would write the same memory.
    has_race: bool,
}

pub struct Analysis<'a> {
    pub model: &'a Model<'a>,
    pub conflicts: Conflicts<'a>,
    sets: Vec<Set>,
    set_of: FxHashMap<Value, usize>,
    in_place: FxHashSet<Use>,
    /// For a tensor that surely has the very buffer of another, the first with that buffer.
    same_as: FxHashMap<Value, Value>,
    pairs_left: usize,
}

impl<'a> Analysis<'a> {
    pub fn run(model: &'a Model<'a>, root: Op) -> Result<Analysis<'a>> {
        let (ir, ops) = (model.ir, root.post_order(model));
        let (sets, set_of, in_place, same_as) = Default::default();
        let mut analysis =
            Analysis { model, conflicts: Conflicts::new(model), sets, set_of, in_place, same_as, pairs_left: PAIRS };
        for &op in &ops {
            if op.is(ir, &TO_TENSOR) && model.knows(op) && !ToTensor(op).restrict(ir) && !op.is_unused(ir) {
                return Err(op.error(ir, "needs 'restrict' to be bufferized, as other tensors may share its buffer"));
            }
            for (at, &first) in model.program.summary(op).iter().flat_map(|summary| summary.shared.iter().enumerate()) {
                if at != first {
                    analysis.join(op.results(ir)[at], op.results(ir)[first]);
                }
            }
        }
        let (forced, mut free): (Vec<_>, Vec<_>) =
            ops.iter().flat_map(|&op| tensor_uses(op, ir)).partition(|&used| model.must_be_in_place(used));
        for used in forced {
            if let Some(obstacle) = analysis.obstacle(used, usize::MAX) {
                return Err(used
                    .owner(ir)
                    .error(ir, format!("has to use operand {} in place, but {obstacle}", used.position(ir))));
            }
            analysis.use_in_place(used);
        }
        if !model.program.options.is_top_down {
            free = free.chunk_by(|a, b| a.owner(ir) == b.owner(ir)).rev().flatten().copied().collect();
        }
        for used in free {
            if analysis.obstacle(used, analysis.pairs_left.max(PAIRS_WHEN_SAVING)).is_none() {
                analysis.use_in_place(used);
            }
        }
        ops.iter().for_each(|&op| analysis.find_same_buffers(op));
        ops.iter().try_for_each(|&op| analysis.check_loop(op))?;
        Ok(analysis)
    }

    fn set(&mut self, value: Value) -> usize {
        let model = self.model;
        *self.set_of.entry(value).or_insert_with(|| {
            let is_viewed =
                |used| !model.writes(used) && model.targets(used).iter().any(|target| model.is_read(target.0));
            let reads = value.uses(model).filter(|&used| model.reads(used) || is_viewed(used)).collect();
            self.sets.push(Set {
                members: vec![value],
                reads,
                is_read_only: !model.is_writable(value),
                ..Set::default()
            });
            self.sets.len() - 1
        })
    }

    fn join(&mut self, a: Value, b: Value) {
        let mut both = [self.set(a), self.set(b)];
        both.order_by_key(|&set| self.sets[set].members.len());
        let [smaller, larger] = both;
        if smaller != larger {
            let (old, set) = (std::mem::take(&mut self.sets[smaller]), &mut self.sets[larger]);
            self.set_of.extend(old.members.iter().map(|&member| (member, larger)));
            set.members.extend(old.members);
            set.reads.extend(old.reads);
            set.writes.extend(old.writes);
            set.is_read_only |= old.is_read_only;
            set.has_race |= old.has_race;
        }
    }

    fn use_in_place(&mut self, used: Use) {
        let value = used.value(self.model);
        self.in_place.insert(used);
        self.model.targets(used).into_iter().for_each(|(target, _)| self.join(value, target));
        if self.model.writes(used) {
            let set = self.set(value);
            self.sets[set].writes.push(used);
            self.sets[set].has_race |= self.conflicts.races(used);
        }
    }

    /// Why an operand cannot be used in place. Pairs inside one set were compared when it was formed.
    fn obstacle(&mut self, used: Use, most_pairs: usize) -> Option<&'static str> {
        let values = self.model.targets(used).into_iter().map(|target| target.0).chain([used.value(self.model)]);
        let mut joined: SmallVec<[usize; 2]> = values.map(|value| self.set(value)).collect();
        joined.order();
        joined.dedup();
        let sets = || joined.iter().map(|&set| &self.sets[set]);
        let own = self.model.writes(used).then_some(used);
        if own.is_none() && sets().all(|set| set.writes.is_empty()) {
            return None;
        } else if sets().any(|set| set.is_read_only) {
            return Some("that would write to a buffer which is read-only");
        }
        let has_race = own.is_some_and(|own| self.conflicts.races(own)) || sets().any(|set| set.has_race);
        if has_race && sets().any(|set| !set.reads.is_empty()) {
            return Some("iterations that run at the same time would then share a buffer");
        }
        let writes_for = |reader: &'_ Set| {
            let reader = std::ptr::from_ref(reader);
            sets().filter(move |&set| !std::ptr::eq(set, reader)).map(|set| &set.writes[..]).chain([own.as_slice()])
        };
        let pairs: usize =
            sets().map(|set| set.reads.len().saturating_mul(writes_for(set).map(<[_]>::len).sum())).sum();
        if pairs > most_pairs {
            return Some("too many ops share its buffer");
        }
        self.pairs_left = self.pairs_left.saturating_sub(pairs);
        let spoils = |set: &Set| {
            writes_for(set).flatten().any(|&write| set.reads.iter().any(|&read| self.conflicts.spoils(write, read)))
        };
        sets().any(spoils).then_some("a write would then change what is read later")
    }

    pub fn is_in_place(&self, used: Use) -> bool {
        self.in_place.contains(&used)
    }

    /// Whether some op writes in place to memory that a tensor may share.
    pub fn is_written(&self, value: Value) -> bool {
        self.set_of.get(&value).is_some_and(|&set| !self.sets[set].writes.is_empty())
    }

    fn first_with_buffer(&self, value: Value) -> Value {
        self.same_as.get(&value).copied().unwrap_or(value)
    }

    fn are_same(&self, a: Value, b: Value) -> bool {
        self.first_with_buffer(a) == self.first_with_buffer(b)
    }

    /// The tensors that may share memory with one, itself included.
    pub fn sharing<'v>(&'v self, value: &'v Value) -> &'v [Value] {
        self.set_of.get(value).map_or(std::slice::from_ref(value), |&set| &self.sets[set].members)
    }

    /// Whether the tensor at a position comes round a loop in the buffer that it started in.
    pub fn keeps_buffer(&self, op: Op, at: usize) -> bool {
        let ir = self.model.ir;
        let returns = |arguments: &[Value], region: Region| {
            let handed = region.terminator(ir).and_then(|end| end.forwarded(ir)?.get(at));
            arguments.get(at).zip(handed).is_some_and(|(&argument, &handed)| self.are_same(argument, handed))
        };
        match op.cast::<For>(ir) {
            Some(op) => returns(op.carried(ir), op.body(ir)),
            None => {
                op.is(ir, &scf::WHILE) && op.regions(ir).iter().all(|&region| returns(region.arguments(ir), region))
            }
        }
    }

    fn find_same_buffers(&mut self, op: Op) {
        let ir = self.model.ir;
        for &result in op.results(ir).iter().filter(|&&result| is_tensor(ir, result)) {
            let sources = self.model.sources(result);
            let is_whole = |relation| relation != Relation::Overlaps || self.keeps_buffer(op, result.position(ir));
            let Some(first) = sources.first().map(|source| source.0.value(ir)) else { continue };
            if sources.iter().all(|&(used, relation)| {
                is_whole(relation) && self.is_in_place(used) && self.are_same(used.value(ir), first)
            }) {
                self.same_as.insert(result, self.first_with_buffer(first));
            }
        }
    }

    fn check_loop(&self, op: Op) -> Result {
        let ir = self.model.ir;
        let is_loop = op.cast::<For>(ir).is_some() || op.cast::<While>(ir).is_some();
        if !is_loop || !self.model.knows(op) || self.model.program.options.allows_new_buffers_from_loops {
            return Ok(());
        }
        for end in op.regions(ir).iter().filter_map(|region| region.terminator(ir)) {
            let mut handed = end.forwarded(ir).unwrap_or_default().iter().enumerate();
            if let Some((at, _)) = handed.find(|&(at, &value)| is_tensor(ir, value) && !self.keeps_buffer(op, at)) {
                let error = end.error(ir, format!("hands on value {at} in another buffer than the loop gave it"));
                return Err(error.note("the option 'allow-return-allocs-from-loops' allows that"));
            }
        }
        Ok(())
    }

    /// What callers need to know, if `root` is a function.
    pub fn summarize(&self, root: Op) -> Option<Summary> {
        let ir = self.model.ir;
        let (inputs, outputs) = function::signature(root, ir).filter(|_| self.model.knows(root))?;
        let tensors = || (0..outputs.len()).filter(|&at| outputs[at].is_tensor(ir));
        let (body, set) = (root.regions(ir)[0], |value: Value| self.sharing(&value)[0]);
        let returns: Vec<_> =
            body.blocks(ir).filter_map(|block| block.last_op(ir)).filter(|end| end.is(ir, &func::RETURN)).collect();
        let returned = |at: usize| returns.iter().map(move |end| end.operand(ir, at));
        let mut results_in = FxHashMap::<Value, Vec<usize>>::default();
        tensors().for_each(|at| returned(at).for_each(|value| results_in.entry(set(value)).or_default().push(at)));
        results_in.values_mut().for_each(Vec::dedup);

        let parameter = |at: usize| {
            let mut parameter = match body.arguments(ir).get(at) {
                Some(&argument) => {
                    let results = results_in.get(&set(argument)).map_or(&[][..], Vec::as_slice);
                    let is_same = |at| results.len() == 1 && returned(at).all(|value| self.are_same(value, argument));
                    Parameter {
                        is_read: self.model.is_read(argument),
                        is_written: self.is_written(argument),
                        results: results
                            .iter()
                            .map(|&at| (at, if is_same(at) { Relation::Same } else { Relation::Overlaps }))
                            .collect(),
                    }
                }
                None => Parameter {
                    is_read: true,
                    is_written: true,
                    results: tensors().map(|at| (at, Relation::Overlaps)).collect(),
                },
            };
            if let Some(access) =
                function::attrs_at(root, ir, ARGUMENT_ATTRS, at).get(ir, ACCESS).and_then(|access| access.as_str(ir))
            {
                (parameter.is_read, parameter.is_written) = (access.contains("read"), access.contains("write"));
            }
            parameter
        };
        let mut summary = Summary {
            arguments: (0..inputs.len()).map(parameter).collect(),
            shared: (0..outputs.len()).collect(),
            constants: Vec::new(),
        };
        for results in results_in.values() {
            results.iter().for_each(|&at| summary.shared[at] = summary.shared[at].min(results[0]));
        }
        let made = body
            .pre_order(ir)
            .filter(|op| op.is(ir, &arith::CONSTANT) || op.is(ir, &func::CALL))
            .flat_map(|op| defined_tensors(op, ir));
        summary.constants.extend(
            made.filter(|&value| !self.model.is_writable(value))
                .filter_map(|value| results_in.get(&set(value)))
                .flatten(),
        );
        Some(summary)
    }
}
