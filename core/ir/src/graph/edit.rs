//! The raw edits behind the rewriter and the parser. They keep links consistent and check nothing else.

use std::cell::Cell;
use std::ops::Range;

use super::{BlockData, List, OpData, RegionData, ValueData};
use crate::def::OpKind;
use crate::prelude::*;

/// The gap between order numbers, which lets most insertions keep a block ordered.
pub(super) const ORDER_STRIDE: u32 = 256;

/// Everything that a new op has but its results.
pub(crate) struct OpParts<'a> {
    pub kind: OpKind,
    pub loc: Loc,
    pub operands: &'a [Value],
    pub successors: &'a [Block],
    pub regions: &'a [Region],
    /// One for each slot of the schema.
    pub properties: &'a [Option<Attr>],
    pub attrs: Attr,
}

impl Ir {
    fn op_mut(&mut self, op: Op) -> &mut OpData {
        self.revision += 1;
        &mut self.ops[op.index()]
    }

    fn block_mut(&mut self, block: Block) -> &mut BlockData {
        self.revision += 1;
        &mut self.blocks[block.index()]
    }

    fn value_mut(&mut self, value: Value) -> &mut ValueData {
        self.revision += 1;
        &mut self.values[value.index()]
    }

    fn new_value(&mut self, ty: Type, def: ValueDef, loc: Loc) -> Value {
        self.values.push(ValueData { ty, def, loc });
        self.operands.add_target();
        Value::new(self.values.len() - 1)
    }

    /// Creates an op that is in no block and has no results yet. Absent properties get their defaults.
    pub(crate) fn new_op(&mut self, parts: OpParts) -> Op {
        let op = Op::new(self.ops.len());
        let info = self.cx.op_info(parts.kind);
        let defaults = info.filled_defaults(&self.cx);
        let properties = parts.properties.iter().zip(defaults).map(|(given, default)| given.or(*default));
        parts.regions.iter().for_each(|region| self.regions[region.index()].parent = Some(op));
        self.ops.push(OpData {
            def: Cell::new(info.def),
            kind: parts.kind,
            loc: parts.loc,
            parent: None,
            prev: None,
            next: None,
            order: Cell::new(0),
            operands: self.operands.append(op, parts.operands),
            successors: self.successors.append(op, parts.successors),
            results: List::default(),
            regions: List::append(&mut self.region_pool, parts.regions.iter().copied()),
            properties: List::append(&mut self.property_pool, properties).start,
            attrs: parts.attrs,
            erased: false,
        });
        op
    }

    pub(crate) fn give_results(&mut self, op: Op, types: &[Type]) {
        let start = self.result_pool.len() as u32;
        for (&ty, position) in types.iter().zip(0..) {
            let result = self.new_value(ty, ValueDef::Result(op, position), Loc::default());
            self.result_pool.push(result);
        }
        self.op_mut(op).results = List { start, len: types.len() as u32 };
    }

    pub(crate) fn new_block(&mut self) -> Block {
        self.blocks.push(BlockData::default());
        self.successors.add_target();
        Block::new(self.blocks.len() - 1)
    }

    pub(crate) fn new_region(&mut self) -> Region {
        self.regions.push(RegionData::default());
        Region::new(self.regions.len() - 1)
    }

    pub(crate) fn insert_argument(&mut self, block: Block, position: usize, ty: Type, loc: Loc) -> Value {
        let argument = self.new_value(ty, ValueDef::Argument(block, 0), loc);
        self.block_mut(block).arguments.insert(position, argument);
        self.renumber_arguments(block, position);
        argument
    }

    pub(crate) fn retain_arguments(&mut self, block: Block, keep: &mut dyn FnMut(usize) -> bool) {
        let mut positions = 0..;
        self.block_mut(block).arguments.retain(|_| positions.next().is_some_and(&mut *keep));
        self.renumber_arguments(block, 0);
    }

    fn renumber_arguments(&mut self, block: Block, from: usize) {
        for (position, argument) in self.blocks[block.index()].arguments.iter().enumerate().skip(from) {
            self.values[argument.index()].def = ValueDef::Argument(block, position as u32);
        }
    }

    /// Puts `op` in `block`, before `next` or at the end, taking it out of wherever it was.
    pub(crate) fn place_op(&mut self, op: Op, block: Block, next: Option<Op>) {
        if next == Some(op) {
            return;
        }
        self.detach_op(op);
        let prev = next.map_or(block.last_op(self), |next| next.prev(self));
        let order = |op: Op| self.ops[op.index()].order.get();
        let low = prev.map_or(0, order);
        let high = next.map_or(low.saturating_add(2 * ORDER_STRIDE), order);
        let gap = high.saturating_sub(low);
        if gap < 2 {
            self.blocks[block.index()].ordered.set(false);
        }
        let data = self.op_mut(op);
        (data.parent, data.prev, data.next, data.order) = (Some(block), prev, next, Cell::new(low + gap / 2));
        self.join_ops(block, prev, Some(op));
        self.join_ops(block, Some(op), next);
    }

    pub(crate) fn detach_op(&mut self, op: Op) {
        let data = self.op_mut(op);
        if let (Some(block), prev, next) = (data.parent.take(), data.prev.take(), data.next.take()) {
            self.join_ops(block, prev, next);
        }
    }

    fn join_ops(&mut self, block: Block, prev: Option<Op>, next: Option<Op>) {
        match prev {
            Some(prev) => self.ops[prev.index()].next = next,
            None => self.blocks[block.index()].first = next,
        }
        match next {
            Some(next) => self.ops[next.index()].prev = prev,
            None => self.blocks[block.index()].last = prev,
        }
    }

    /// Puts `block` in `region`, before `next` or at the end, taking it out of wherever it was.
    pub(crate) fn place_block(&mut self, block: Block, region: Region, next: Option<Block>) {
        if next == Some(block) {
            return;
        }
        self.detach_block(block);
        let prev = next.map_or(region.last_block(self), |next| next.prev(self));
        self.block_mut(block).parent = Some(region);
        self.join_blocks(region, prev, Some(block));
        self.join_blocks(region, Some(block), next);
    }

    pub(crate) fn detach_block(&mut self, block: Block) {
        let data = self.block_mut(block);
        if let (Some(region), prev, next) = (data.parent.take(), data.prev.take(), data.next.take()) {
            self.join_blocks(region, prev, next);
        }
    }

    fn join_blocks(&mut self, region: Region, prev: Option<Block>, next: Option<Block>) {
        match prev {
            Some(prev) => self.blocks[prev.index()].next = next,
            None => self.regions[region.index()].first = next,
        }
        match next {
            Some(next) => self.blocks[next.index()].prev = prev,
            None => self.regions[region.index()].last = prev,
        }
    }

    /// Detaches one op and withdraws its uses. It can still be read, but for its place.
    pub(crate) fn retire_op(&mut self, op: Op) {
        self.detach_op(op);
        let data = self.op_mut(op);
        if !std::mem::replace(&mut data.erased, true) {
            let (operands, successors) = (data.operands, data.successors);
            self.operands.remove(operands);
            self.successors.remove(successors);
        }
    }

    pub(crate) fn set_use(&mut self, used: Use, value: Value) {
        self.revision += 1;
        self.operands.set(used, value);
    }

    pub(crate) fn splice_operands(&mut self, op: Op, replaced: Range<usize>, new: &[Value]) {
        let old = self.ops[op.index()].operands;
        self.op_mut(op).operands = self.operands.splice(op, old, replaced, new);
    }

    pub(crate) fn set_successor(&mut self, op: Op, position: usize, block: Block) {
        let edge = self.op_mut(op).successors.start as usize + position;
        self.successors.set(Use::new(edge), block);
    }

    pub(crate) fn set_slot(&mut self, op: Op, slot: usize, value: Option<Attr>) {
        let start = self.op_mut(op).properties as usize;
        self.property_pool[start + slot] = value;
    }

    pub(crate) fn set_attrs(&mut self, op: Op, attrs: Attr) {
        self.op_mut(op).attrs = attrs;
    }

    pub(crate) fn set_op_loc(&mut self, op: Op, loc: Loc) {
        self.op_mut(op).loc = loc;
    }

    pub(crate) fn set_value_loc(&mut self, value: Value, loc: Loc) {
        self.value_mut(value).loc = loc;
    }

    pub(crate) fn set_value_type(&mut self, value: Value, ty: Type) {
        self.value_mut(value).ty = ty;
    }
}
