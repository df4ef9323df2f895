//! Changing the IR. Everything goes through a [`Rewriter`], which checks types and keeps the greedy driver informed.

mod blocks;
mod build;
mod clone;
pub mod flow;
mod fold;
mod greedy;
mod merge;
mod regions;
mod worklist;

use std::ops::{Deref, Range};

use rustc_hash::FxHashMap;

pub use build::NewOp;
pub use clone::Mapping;
pub use fold::{ConstantPool, Fold, Known, Mixed};
pub use greedy::{Greedy, Simplify};
pub use merge::{
    drop_redundant_arguments, hash_header, merge_identical_blocks, retain_arguments, same_header, same_types,
};
pub use regions::{erase_dead_values, erase_unreachable_blocks};

use crate::prelude::*;
use worklist::Worklist;

/// Where new ops go: into a block, before an op or at the end.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Cursor {
    pub block: Block,
    pub before: Option<Op>,
}

/// The one way to change an [`Ir`]. Changes act at once.
///
/// A change that would break the IR is not made. It is recorded, and [`Rewriter::check`] fails the pass with it.
pub struct Rewriter<'a> {
    ir: &'a mut Ir,
    cursor: Option<Cursor>,
    loc: Loc,
    /// Present while the greedy driver runs.
    worklist: Option<Worklist>,
    /// The memory of the last worklist, which is as long as the arena: too much to clear for each function.
    listed: Vec<bool>,
    failure: Option<Diagnostic>,
    /// How often each pattern applied; folds count under the op's name.
    pub applied: FxHashMap<&'static str, u32>,
}

impl Deref for Rewriter<'_> {
    type Target = Ir;

    #[inline]
    fn deref(&self) -> &Ir {
        self.ir
    }
}

impl<'a> Rewriter<'a> {
    pub fn new(ir: &'a mut Ir) -> Rewriter<'a> {
        let (cursor, loc, worklist, listed, failure, applied) = Default::default();
        Rewriter { ir, cursor, loc, worklist, listed, failure, applied }
    }

    /// Fails the pass, from where an error cannot be returned. The first failure counts.
    pub fn fail(&mut self, error: Diagnostic) {
        self.failure.get_or_insert(error.at(self.loc.span));
    }

    /// The failure that was recorded since the last call.
    pub fn check(&mut self) -> Result {
        self.failure.take().map_or(Ok(()), Err)
    }

    /// The location that new ops get.
    pub fn loc(&self) -> Loc {
        self.loc
    }

    pub fn set_loc(&mut self, loc: Loc) {
        self.loc = loc;
    }

    pub fn cursor(&self) -> Option<Cursor> {
        self.cursor
    }

    /// Without a cursor, new ops are in no block.
    pub fn set_cursor(&mut self, cursor: Option<Cursor>) {
        self.cursor = cursor;
    }

    /// Puts the cursor before `op`, and takes its location. A pattern starts like this.
    pub fn focus(&mut self, op: Op) {
        self.loc = op.loc(self);
        self.go_before(op);
    }

    pub fn go_before(&mut self, op: Op) {
        self.cursor = op.block(self).map(|block| Cursor { block, before: Some(op) });
    }

    pub fn go_after(&mut self, op: Op) {
        self.cursor = op.block(self).map(|block| Cursor { block, before: op.next(self) });
    }

    pub fn go_to_start(&mut self, block: Block) {
        self.cursor = Some(Cursor { block, before: block.first_op(self) });
    }

    pub fn go_to_end(&mut self, block: Block) {
        self.cursor = Some(Cursor { block, before: None });
    }

    /// Runs `work`, then puts the cursor and the location back.
    pub fn aside<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let saved = (self.cursor, self.loc);
        let result = work(self);
        (self.cursor, self.loc) = saved;
        result
    }

    /// Has the greedy driver, if it runs, look at `op` again.
    #[inline]
    pub fn revisit(&mut self, op: Op) {
        if let Some(worklist) = &mut self.worklist {
            worklist.add(self.ir, op);
        }
    }

    /// Keeps the cursor valid when `op` is about to leave its place.
    fn vacate(&mut self, op: Op) {
        if let Some(cursor) = self.cursor.as_mut().filter(|cursor| cursor.before == Some(op)) {
            cursor.before = op.next(self.ir);
        }
    }

    pub fn move_op(&mut self, op: Op, to: Cursor) {
        self.vacate(op);
        self.ir.place_op(op, to.block, to.before);
        self.revisit(op);
    }

    pub fn move_before(&mut self, op: Op, other: Op) {
        if let Some(block) = other.block(self) {
            self.move_op(op, Cursor { block, before: Some(other) });
        }
    }

    /// Erases an op with everything in it. If a use of a result outlives the pass, the verifier reports it.
    pub fn erase_op(&mut self, op: Op) {
        if op.regions(self).is_empty() {
            return self.retire(op);
        }
        // Innermost and last first, so that users go before what they use.
        let mut pending = vec![(op, false)];
        while let Some((op, is_emptied)) = pending.pop() {
            if is_emptied || op.regions(self).is_empty() {
                self.retire(op);
            } else {
                pending.push((op, true));
                pending.extend(op.regions(self).iter().flat_map(|region| region.ops(self)).map(|op| (op, false)));
            }
        }
    }

    fn retire(&mut self, op: Op) {
        self.vacate(op);
        if let Some(worklist) = &mut self.worklist {
            worklist.note_erased(self.ir, op);
        }
        self.ir.retire_op(op);
    }

    /// Gives the uses of an op's results to other values of the same types, and erases it.
    pub fn replace_op(&mut self, op: Op, values: &[Value]) {
        if values.len() != op.results(self).len() {
            let (results, given) = (count(op.results(self).len(), "result"), values.len());
            return self.fail(op.error(self, format!("has {results}, but a rewrite gave it {given}")));
        }
        for (position, &value) in values.iter().enumerate() {
            self.replace_uses(op.results(self)[position], value);
        }
        self.erase_op(op);
    }

    /// Creates an op at the cursor, and replaces `op` with it. It has the results of `op` unless it names its own.
    pub fn replace_with(&mut self, op: Op, new: NewOp) -> Op {
        let new = new.or_results(&op.result_types(self));
        let new = self.create(new);
        self.replace_op(op, &SmallVec::<[Value; 4]>::from_slice(new.results(self)));
        new
    }

    pub fn replace_uses(&mut self, old: Value, new: Value) {
        self.replace_uses_if(old, new, |_, _| true);
    }

    pub fn replace_uses_if(&mut self, old: Value, new: Value, wanted: impl FnMut(&Ir, Use) -> bool) {
        if old.ty(self) != new.ty(self) && !old.is_unused(self) {
            let (from, to) = (old.ty(self).show(self), new.ty(self).show(self));
            return self.fail(error!("a rewrite would change this value from {from} to {to}").at(old.loc(self).span));
        }
        self.retarget(old, new, wanted);
    }

    /// Like [`Rewriter::replace_uses`], for a rewrite that answers for the users accepting another type.
    pub fn replace_uses_retyped(&mut self, old: Value, new: Value) {
        self.retarget(old, new, |_, _| true);
    }

    fn retarget(&mut self, old: Value, new: Value, mut wanted: impl FnMut(&Ir, Use) -> bool) {
        for used in old.uses(self).filter(|&used| wanted(self, used)).collect::<SmallVec<[Use; 8]>>() {
            self.set_use(used, new);
        }
    }

    /// Changes one operand, to a value of any type.
    pub fn set_use(&mut self, used: Use, value: Value) {
        self.ir.set_use(used, value);
        self.revisit(used.owner(self));
    }

    pub fn set_operand(&mut self, op: Op, position: usize, value: Value) {
        if let Some(used) = op.operand_uses(self).nth(position) {
            self.set_use(used, value);
        }
    }

    /// Replaces all the operands of a field, with any number.
    pub fn set_operands(&mut self, op: Op, field: &str, values: &[Value]) {
        self.splice_operands(op, field, op.field_positions(self, field), values);
    }

    /// Replaces operands of a field, given by their positions among all operands, with any number.
    pub fn splice_operands(&mut self, op: Op, field: &str, replaced: Range<usize>, values: &[Value]) {
        let schema = op.def(self).schema;
        if let Some(field) = schema.operand_index(field).filter(|_| schema.has_segments) {
            let mut sizes = SmallVec::<[i32; 8]>::from_slice(op.segment_sizes(self).unwrap_or_default());
            sizes[field] += values.len() as i32 - replaced.len() as i32;
            self.ir.set_slot(op, schema.properties.len(), Some(self.i32_array_attr(&sizes)));
        }
        self.ir.splice_operands(op, replaced, values);
        self.revisit(op);
    }

    /// Changes the type of a result or an argument. The rewrite answers for its users.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.ir.set_value_type(value, ty);
        value.defining_op(self).into_iter().for_each(|op| self.revisit(op));
    }

    /// Sets a property, or a discardable attribute if the schema has no such property. `None` removes it.
    pub fn set_attr(&mut self, op: Op, name: &str, value: impl Into<Option<Attr>>) {
        let value = value.into();
        let Some(slot) = op.def(self).schema.declared_slot(name) else {
            let name = self.name(name);
            let others = op.attr_entries(self).iter().copied().filter(|entry| entry.0 != name);
            return self.set_attrs(op, self.dict_attr(others.chain(value.map(|value| (name, value)))));
        };
        self.ir.set_slot(op, slot, value);
        self.revisit(op);
    }

    /// Replaces the dictionary of discardable attributes.
    pub fn set_attrs(&mut self, op: Op, dict: Attr) {
        self.ir.set_attrs(op, dict);
        self.revisit(op);
    }

    pub fn set_op_loc(&mut self, op: Op, loc: Loc) {
        self.ir.set_op_loc(op, loc);
    }

    pub fn set_argument_loc(&mut self, argument: Value, loc: Loc) {
        self.ir.set_value_loc(argument, loc);
    }
}
