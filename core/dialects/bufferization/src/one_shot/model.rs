//! What each op will do to the buffers of its tensors.

use std::ops::Deref;

use irpad_base::{arith, func};
use irpad_control::scf::{self, For, Forall};
use irpad_ir::interfaces::Loop;
use irpad_ir::interfaces::function::{self, ARGUMENT_ATTRS};
use irpad_ir::prelude::*;
use irpad_linalg::{self as linalg, Structured};
use irpad_tensor::slice::Slice;
use irpad_tensor::{destination, tensor};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Options, is_tensor, owner, tensor_uses};
use crate::ops::WRITABLE;
use crate::*;

/// How the buffer of a value relates to that of an operand which is used in place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    /// It is that buffer.
    Same,
    /// It is that buffer, or the whole buffer of another operand.
    OneOf,
    /// It may share memory with it.
    Overlaps,
}

/// What the callers of a function need to know of it.
#[derive(Default)]
pub struct Summary {
    pub arguments: Vec<Parameter>,
    /// For each result, the first one that may share memory with it.
    pub shared: Vec<usize>,
    /// The results that may be memory which nobody may write.
    pub constants: Vec<usize>,
}

pub struct Parameter {
    pub is_read: bool,
    pub is_written: bool,
    /// The results that may share its memory.
    pub results: Vec<(usize, Relation)>,
}

/// What lasts from one function to the next.
pub struct Program {
    pub options: Options,
    pub summaries: FxHashMap<Op, Summary>,
    callees: FxHashMap<Op, Op>,
}

impl Program {
    pub fn new(ir: &Ir, module: Op, options: Options) -> Program {
        let mut tables = SymbolTables::default();
        let calls = module.pre_order(ir).filter(|op| op.is(ir, &func::CALL));
        let callees = calls
            .filter_map(|call| Some((call, tables.resolve(ir, call, &[func::DirectCall(call).callee(ir)])?)))
            .collect();
        Program { options, summaries: FxHashMap::default(), callees }
    }

    pub fn callee(&self, call: Op) -> Option<Op> {
        self.callees.get(&call).copied()
    }

    pub fn summary(&self, call: Op) -> Option<&Summary> {
        self.summaries.get(&self.callee(call)?)
    }

    /// Whether the pass can and will bufferize an op.
    pub fn knows(&self, op: Op, ir: &Ir) -> bool {
        let is = |defs: &[&OpDef]| defs.contains(&op.def(ir));
        let can = match op.dialect(ir).map_or("", |dialect| dialect.name) {
            "arith" => {
                op.is(ir, &arith::CONSTANT) || (op.is(ir, &arith::SELECT) && op.operand(ir, 0).ty(ir) == Type::I1)
            }
            "bufferization" | "cf" => true,
            "func" => is(&[&func::FUNC, &func::RETURN, &func::CALL]),
            "linalg" => Structured::of(op, ir).is_some() || op.is(ir, &linalg::SOFTMAX),
            "scf" => !is(&[&scf::PARALLEL, &scf::REDUCE, &scf::REDUCE_RETURN]),
            "tensor" => !is(&[&tensor::BITCAST, &tensor::GATHER, &tensor::SCATTER]),
            "shape" => matches!(op.name(ir), "shape.assuming" | "shape.assuming_yield"),
            "vector" => matches!(
                op.name(ir),
                "vector.gather"
                    | "vector.mask"
                    | "vector.scatter"
                    | "vector.transfer_read"
                    | "vector.transfer_write"
                    | "vector.yield"
            ),
            _ => false,
        };
        can && op.is_registered(ir) && self.options.covers(op, ir)
    }
}

/// The facts about the ops in one root. An op that the pass does not know reads, writes and may return any operand.
pub struct Model<'a> {
    pub ir: &'a Ir,
    pub program: &'a Program,
    /// The tensors whose contents some op looks at, perhaps through views.
    read: FxHashSet<Value>,
}

impl Deref for Model<'_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.ir
    }
}

impl<'a> Model<'a> {
    pub fn new(ir: &'a Ir, program: &'a Program, root: Op) -> Model<'a> {
        let mut model = Model { ir, program, read: FxHashSet::default() };
        let (mut pending, mut implied) = (Vec::new(), FxHashMap::<Value, Vec<Value>>::default());
        for used in root.pre_order(ir).flat_map(|op| tensor_uses(op, ir)) {
            let mut imply = |cause| implied.entry(cause).or_default().push(used.value(ir));
            if model.reads(used) {
                pending.push(used.value(ir));
            } else if let Some(carried) = model.surely_carried_as(used) {
                imply(carried);
            } else if !model.writes(used) {
                model.targets(used).into_iter().for_each(|(target, _)| imply(target));
            }
        }
        while let Some(value) = pending.pop() {
            model.read.insert(value);
            pending.extend(implied.remove(&value).unwrap_or_default());
        }
        model
    }

    pub fn knows(&self, op: Op) -> bool {
        self.program.knows(op, self)
    }

    /// The argument that gets an initial value of a `scf.for` which runs at least once.
    fn surely_carried_as(&self, used: Use) -> Option<Value> {
        let op = used.owner(self).cast::<For>(self).filter(|op| self.knows(**op))?;
        let (lower, upper) = (op.lower(self).constant_i64(self)?, op.upper(self).constant_i64(self)?);
        let runs = if op.is_unsigned(self) { (lower as u64) < upper as u64 } else { lower < upper };
        runs.then(|| op.carried(self)[used.position(self) - op.field_positions(self, "inits").start])
    }

    fn parameter(&self, used: Use) -> Option<&Parameter> {
        self.program.summary(used.owner(self))?.arguments.get(used.position(self))
    }

    pub fn is_read(&self, value: Value) -> bool {
        self.read.contains(&value)
    }

    /// Whether the op itself needs the contents of an operand.
    pub fn reads(&self, used: Use) -> bool {
        let (op, at) = (used.owner(self), used.position(self));
        if !self.knows(op) {
            return true;
        } else if let Some(structured) = Structured::of(op, self) {
            return structured.reads(self, at);
        }
        match op.name(self) {
            "arith.select" | "bufferization.dealloc_tensor" | "cf.br" | "cf.cond_br" | "cf.switch" => false,
            "tensor.cast" | "tensor.dim" | "tensor.extract_slice" | "tensor.rank" => false,
            "bufferization.materialize_in_destination" | "linalg.softmax" | "tensor.parallel_insert_slice" => at == 0,
            "tensor.insert_slice" => {
                at == 0 || !Slice::of(op, self).covers(self, tensor::shape_of(self, op.value(self)))
            }
            "scf.for" => self.surely_carried_as(used).is_none_or(|carried| self.is_read(carried)),
            "func.call" => self.parameter(used).is_none_or(|parameter| parameter.is_read),
            "vector.transfer_write" => !overwrites_all(op, self),
            _ => true,
        }
    }

    pub fn writes(&self, used: Use) -> bool {
        let (op, at) = (used.owner(self), used.position(self));
        !self.knows(op)
            || match op.name(self) {
                "bufferization.to_buffer" => !ToBuffer(op).read_only(self),
                "func.call" => self.parameter(used).is_none_or(|parameter| parameter.is_written),
                "scf.for" | "scf.forall" | "scf.while" | "vector.scatter" | "vector.transfer_write" => true,
                "tensor.insert" | "tensor.insert_slice" | "tensor.parallel_insert_slice" => at == 1,
                _ => destination::init_positions(op, self).is_some_and(|inits| inits.contains(&at)),
            }
    }

    /// Whether a copy of this operand would defeat the op's purpose, or cannot be made as it has no rank.
    pub fn must_be_in_place(&self, used: Use) -> bool {
        let op = used.owner(self);
        let ends_region =
            op.forwarded(self).is_some() && op.has(self, Traits::TERMINATOR) && !op.is(self, &func::RETURN);
        let is_unranked = used.value(self).ty(self).rank(self).is_none();
        self.knows(op) && (is_unranked || ends_region || op.is(self, &MATERIALIZE_IN_DESTINATION))
    }

    /// The values that may share the memory of an operand which is used in place.
    pub fn targets(&self, used: Use) -> SmallVec<[(Value, Relation); 1]> {
        let (ir, op, at) = (self.ir, used.owner(self), used.position(self));
        let result =
            |op: Op, at: usize, relation| op.results(ir).get(at).map(|&value| (value, relation)).into_iter().collect();
        let any = |values: &mut dyn Iterator<Item = Value>| {
            values.filter(|&v| is_tensor(ir, v)).map(|v| (v, Relation::Overlaps)).collect()
        };
        let init = || at.wrapping_sub(op.field_positions(ir, "inits").start);
        if !self.knows(op) {
            let arguments = op.regions(ir).iter().flat_map(|region| region.arguments(ir));
            return any(&mut op.results(ir).iter().chain(arguments).copied());
        }
        match op.name(ir) {
            "arith.select" => result(op, 0, Relation::OneOf),
            "tensor.extract_slice" => result(op, 0, Relation::Overlaps),
            "tensor.cast" | "tensor.collapse_shape" | "tensor.expand_shape" | "tensor.reshape" => {
                result(op, at, Relation::Same)
            }
            "tensor.insert" | "tensor.insert_slice" | "vector.transfer_write" => {
                result(op, at.wrapping_sub(1), Relation::Same)
            }
            "scf.for" => result(op, init(), Relation::Overlaps),
            "scf.while" if op.results(ir).get(at).is_some_and(|v| v.ty(ir) == used.value(ir).ty(ir)) => {
                result(op, at, Relation::Overlaps)
            }
            "scf.forall" => result(op, init(), Relation::Same),
            "vector.scatter" => result(op, 0, Relation::Same),
            "scf.yield" | "shape.assuming_yield" | "vector.yield" => {
                match op.parent_op(ir).filter(|parent| parent.interface::<Loop>(ir).is_none()) {
                    Some(parent) => result(parent, at, Relation::OneOf),
                    None => SmallVec::new(),
                }
            }
            "cf.br" | "cf.cond_br" | "cf.switch" => {
                let passed = |(successor, block): (usize, &Block)| {
                    let positions = (op.interface::<Branch>(ir)?.operands)(op, ir, successor).1;
                    positions.contains(&at).then(|| (block.arguments(ir)[at - positions.start], Relation::OneOf))
                };
                op.successors(ir).iter().enumerate().filter_map(passed).collect()
            }
            "func.call" => match self.parameter(used) {
                Some(parameter) => {
                    parameter.results.iter().map(|&(at, relation)| (op.results(ir)[at], relation)).collect()
                }
                None => any(&mut op.results(ir).iter().copied()),
            },
            _ => destination::tied_result(op, ir, at).map(|value| (value, Relation::Same)).into_iter().collect(),
        }
    }

    /// The operands that have `value` among their [`Model::targets`], if the pass knows the op that defines it.
    pub fn sources(&self, value: Value) -> SmallVec<[(Use, Relation); 2]> {
        let ir = self.ir;
        let Some(op) = owner(ir, value).filter(|&op| self.knows(op)) else { return SmallVec::new() };
        let feeders: SmallVec<[Op; 3]> = match value.argument_of(ir) {
            Some(block) => block.incoming(ir).map(|(branch, _)| branch).collect(),
            None => yields(op, ir).chain([op]).collect(),
        };
        let relation = |used| Some((used, self.targets(used).into_iter().find(|target| target.0 == value)?.1));
        feeders.into_iter().flat_map(|feeder| tensor_uses(feeder, ir)).filter_map(relation).collect()
    }

    pub fn is_writable(&self, value: Value) -> bool {
        let (ir, at) = (self.ir, value.position(self));
        owner(ir, value).filter(|&op| self.knows(op)).is_some_and(|op| match op.name(ir) {
            "arith.constant" => false,
            "bufferization.to_tensor" => ToTensor(op).writable(ir),
            "func.call" => self.program.summary(op).is_none_or(|summary| !summary.constants.contains(&at)),
            "func.func" if value.argument_of(ir) == function::body(op, ir) => {
                function::attrs_at(op, ir, ARGUMENT_ATTRS, at).get(ir, WRITABLE) != Some(Attr::FALSE)
            }
            _ => true,
        })
    }

    /// Whether the iterations of an op's body may run at the same time.
    pub fn is_parallel(&self, op: Op) -> bool {
        op.is(self, &scf::PARALLEL) || (op.is(self, &scf::FORALL) && self.repeats(op))
    }

    /// Whether an op may run its regions more than once.
    pub fn repeats(&self, op: Op) -> bool {
        let runs_once =
            |op: Forall| op.trip_counts(self).into_iter().all(|count| count.is_some_and(|count| count <= 1));
        op.interface::<Loop>(self).is_some() && !op.cast(self).is_some_and(runs_once)
    }
}

/// The terminators that hand values to the results of an op.
fn yields(op: Op, ir: &Ir) -> impl Iterator<Item = Op> {
    let ends = op.regions(ir).iter().flat_map(|region| region.blocks(ir)).filter_map(|block| block.last_op(ir));
    ends.filter(|end| end.has(ir, Traits::RETURN_LIKE))
}

/// Whether a `vector.transfer_write` replaces every element of its tensor.
fn overwrites_all(op: Op, ir: &Ir) -> bool {
    let ([vector, whole], rest) = ([0, 1].map(|at| op.operand(ir, at).ty(ir)), &op.operands(ir)[2..]);
    let is_identity = op.attr(ir, "permutation_map").and_then(|map| map.as_map(ir)).is_some_and(AffineMap::is_identity);
    is_identity
        && whole.static_shape(ir).is_some()
        && whole.shape(ir) == vector.shape(ir)
        && rest.iter().all(|index| index.constant_i64(ir) == Some(0))
}
