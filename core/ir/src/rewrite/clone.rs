//! Copying ops and regions.

use rustc_hash::FxHashMap;

use crate::graph::OpParts;
use crate::prelude::*;

/// What stands for each value and block in a copy. Copying adds what it creates.
#[derive(Clone, Default)]
pub struct Mapping {
    pub values: FxHashMap<Value, Value>,
    pub blocks: FxHashMap<Block, Block>,
}

impl Mapping {
    pub fn new(old: &[Value], new: &[Value]) -> Mapping {
        let mut mapping = Mapping::default();
        mapping.extend(old, new);
        mapping
    }

    pub fn extend(&mut self, old: &[Value], new: &[Value]) {
        self.values.extend(old.iter().copied().zip(new.iter().copied()));
    }

    /// The value's stand-in, or the value itself.
    pub fn get(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    pub fn get_all(&self, values: &[Value]) -> SmallVec<[Value; 4]> {
        values.iter().map(|&value| self.get(value)).collect()
    }
}

impl Rewriter<'_> {
    /// Copies an op, with everything in it, to the cursor.
    pub fn clone_op(&mut self, op: Op, mapping: &mut Mapping) -> Op {
        let copy = self.clone_shell(op, mapping);
        let pending = op.regions(self).iter().copied().zip(copy.regions(self).iter().copied());
        self.clone_contents(pending.map(|(from, to)| (from, to, None)).collect(), vec![(op, copy)], mapping);
        self.insert(copy);
        copy
    }

    /// Copies the blocks of `source` into `target`, before a block or at the end. A block argument that is already
    /// mapped is left out of the copy.
    pub fn clone_blocks(&mut self, source: Region, target: Region, before: Option<Block>, mapping: &mut Mapping) {
        let copies = self.clone_contents(vec![(source, target, before)], Vec::new(), mapping);
        copies.into_iter().for_each(|(_, copy)| self.revisit(copy));
    }

    /// A copy of a region, for an op that is yet to be created.
    pub fn clone_region(&mut self, source: Region, mapping: &mut Mapping) -> Region {
        let region = self.new_region();
        self.clone_blocks(source, region, None, mapping);
        region
    }

    /// A copy with empty regions and no operands yet, since those may be defined further on.
    fn clone_shell(&mut self, op: Op, mapping: &mut Mapping) -> Op {
        let regions: SmallVec<[Region; 2]> = (0..op.regions(self).len()).map(|_| self.new_region()).collect();
        let successors = op.successors(self).iter().map(|block| *mapping.blocks.get(block).unwrap_or(block));
        let copy = self.new_op(OpParts {
            kind: op.kind(self),
            loc: op.loc(self),
            operands: &[],
            successors: &successors.collect::<SmallVec<[Block; 2]>>(),
            regions: &regions,
            properties: &SmallVec::<[_; 4]>::from_slice(op.slots(self)),
            attrs: op.attrs(self),
        });
        self.ir.give_results(copy, &op.result_types(self));
        mapping.extend(op.results(self), copy.results(self));
        copy
    }

    fn clone_contents(
        &mut self,
        mut pending: Vec<(Region, Region, Option<Block>)>,
        mut copies: Vec<(Op, Op)>,
        mapping: &mut Mapping,
    ) -> Vec<(Op, Op)> {
        // Only the outermost blocks lose mapped arguments: those further in may be mapped from an earlier copy.
        let mut drops_mapped = copies.is_empty();
        while let Some((source, target, before)) = pending.pop() {
            let blocks: SmallVec<[Block; 2]> = source.blocks(self).collect();
            for &block in &blocks {
                let copy = self.clone_header(block, drops_mapped, mapping);
                self.ir.place_block(copy, target, before);
            }
            for block in blocks {
                let (into, mut next) = (mapping.blocks[&block], block.first_op(self));
                while let Some(op) = next {
                    let copy = self.clone_shell(op, mapping);
                    self.ir.place_op(copy, into, None);
                    pending
                        .extend(op.regions(self).iter().zip(copy.regions(self)).map(|(&from, &to)| (from, to, None)));
                    copies.push((op, copy));
                    next = op.next(self);
                }
            }
            drops_mapped = false;
        }
        for &(op, copy) in &copies {
            self.ir.splice_operands(copy, 0..0, &mapping.get_all(op.operands(self)));
        }
        copies
    }

    fn clone_header(&mut self, block: Block, drops_mapped: bool, mapping: &mut Mapping) -> Block {
        let copy = self.ir.new_block();
        mapping.blocks.insert(block, copy);
        for argument in SmallVec::<[Value; 4]>::from_slice(block.arguments(self)) {
            if !(drops_mapped && mapping.values.contains_key(&argument)) {
                let new =
                    self.ir.insert_argument(copy, copy.arguments(self).len(), argument.ty(self), argument.loc(self));
                mapping.values.insert(argument, new);
            }
        }
        copy
    }
}
