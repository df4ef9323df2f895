//! Changing blocks, regions and branches.

use crate::prelude::*;

impl Rewriter<'_> {
    /// A region for an op that is yet to be created.
    pub fn new_region(&mut self) -> Region {
        self.ir.new_region()
    }

    /// Adds a block to a region, before another or at the end, and moves the cursor into it.
    pub fn add_block(&mut self, region: Region, before: Option<Block>, arguments: &[Type]) -> Block {
        let block = self.ir.new_block();
        self.ir.place_block(block, region, before);
        arguments.iter().for_each(|&ty| _ = self.add_argument(block, ty));
        self.go_to_end(block);
        block
    }

    /// A region of one block, which `body` fills. It gets the block's arguments. The cursor comes back afterwards.
    pub fn build_region(&mut self, arguments: &[Type], body: impl FnOnce(&mut Self, &[Value])) -> Region {
        let region = self.new_region();
        self.aside(|rw| {
            let arguments = rw.add_block(region, None, arguments).arguments(rw).to_vec();
            body(rw, &arguments);
        });
        region
    }

    /// Gives an empty region a block, and the last block a terminator if it has none.
    pub fn ensure_terminator(&mut self, region: Region, terminator: Option<&'static OpDef>) {
        self.aside(|rw| {
            let block = region.last_block(rw).unwrap_or_else(|| rw.add_block(region, None, &[]));
            if let Some(def) = terminator.filter(|_| block.last_op(rw).is_none_or(|op| !op.has(rw, Traits::TERMINATOR)))
            {
                rw.go_to_end(block);
                rw.create(def.build());
            }
        });
    }

    pub fn add_argument(&mut self, block: Block, ty: Type) -> Value {
        self.insert_argument(block, block.arguments(self).len(), ty)
    }

    pub fn insert_argument(&mut self, block: Block, position: usize, ty: Type) -> Value {
        self.ir.insert_argument(block, position, ty, self.loc)
    }

    /// Drops the arguments whose position `keep` refuses. They must be unused, and branches here are not changed.
    pub fn retain_arguments(&mut self, block: Block, mut keep: impl FnMut(usize) -> bool) {
        self.ir.retain_arguments(block, &mut keep);
    }

    pub fn move_block(&mut self, block: Block, region: Region, before: Option<Block>) {
        self.ir.place_block(block, region, before);
    }

    /// Moves every block of `source` into `target`, before a block or at the end.
    pub fn move_blocks(&mut self, source: Region, target: Region, before: Option<Block>) {
        while let Some(block) = source.entry(self) {
            self.move_block(block, target, before);
        }
    }

    /// A new region with the blocks of `source`, which is left empty.
    pub fn take_region(&mut self, source: Region) -> Region {
        let region = self.new_region();
        self.move_blocks(source, region, None);
        region
    }

    pub fn erase_block(&mut self, block: Block) {
        while let Some(op) = block.last_op(self) {
            self.erase_op(op);
        }
        self.ir.detach_block(block);
    }

    /// Moves `first` and the ops after it into a new block that follows this one. With `None`, that block is empty.
    pub fn split_block(&mut self, block: Block, first: Option<Op>) -> Block {
        let tail = self.ir.new_block();
        if let Some(region) = block.region(self) {
            self.ir.place_block(tail, region, block.next(self));
        }
        let cursor = self.cursor;
        while let Some(op) = block.last_op(self).filter(|_| first.is_some_and(|first| first.block(self) == Some(block)))
        {
            self.move_op(op, Cursor { block: tail, before: tail.first_op(self) });
        }
        self.cursor =
            cursor.map(|old| Cursor { block: old.before.and_then(|op| op.block(self)).unwrap_or(old.block), ..old });
        tail
    }

    /// Moves the ops of `source` to `to`, with `arguments` in place of its own, and erases it.
    pub fn inline_block(&mut self, source: Block, to: Cursor, arguments: &[Value]) {
        for (position, &value) in arguments.iter().enumerate().take(source.arguments(self).len()) {
            self.replace_uses(source.arguments(self)[position], value);
        }
        while let Some(op) = source.first_op(self) {
            self.move_op(op, to);
        }
        self.ir.detach_block(source);
    }

    /// Like [`Rewriter::inline_block`], to just before an op.
    pub fn inline_block_before(&mut self, source: Block, op: Op, arguments: &[Value]) {
        if let Some(block) = op.block(self) {
            self.inline_block(source, Cursor { block, before: Some(op) }, arguments);
        }
    }

    /// Replaces an op with the contents of one of its blocks, and its results with what that block yields.
    pub fn replace_with_block(&mut self, op: Op, block: Block, arguments: &[Value]) {
        let Some(terminator) = block.last_op(self) else { return };
        self.inline_block_before(block, op, arguments);
        self.replace_op(op, &SmallVec::<[Value; 4]>::from_slice(terminator.operands(self)));
        self.erase_op(terminator);
    }

    pub fn set_successor(&mut self, op: Op, position: usize, block: Block) {
        self.ir.set_successor(op, position, block);
        self.revisit(op);
    }

    /// Replaces what a [`Branch`] passes to a successor, with any number of values.
    pub fn set_successor_operands(&mut self, op: Op, successor: usize, values: &[Value]) {
        let Some(branch) = op.interface::<Branch>(self) else {
            return self.fail(op.error(self, "does not say what it passes to its successors"));
        };
        let (field, positions) = (branch.operands)(op, self, successor);
        self.splice_operands(op, field, positions, values);
        branch.resized.into_iter().for_each(|resized| resized(op, self, successor, values.len()));
    }
}
