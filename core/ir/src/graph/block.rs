//! Reading blocks and regions.

use std::iter::successors;

use crate::prelude::*;

impl Block {
    pub fn region(self, ir: &Ir) -> Option<Region> {
        ir.blocks[self.index()].parent
    }

    pub fn parent_op(self, ir: &Ir) -> Option<Op> {
        self.region(ir)?.parent_op(ir)
    }

    pub fn arguments(self, ir: &Ir) -> &[Value] {
        &ir.blocks[self.index()].arguments
    }

    pub fn argument_types(self, ir: &Ir) -> Types {
        ir.types_of(self.arguments(ir))
    }

    pub fn first_op(self, ir: &Ir) -> Option<Op> {
        ir.blocks[self.index()].first
    }

    pub fn last_op(self, ir: &Ir) -> Option<Op> {
        ir.blocks[self.index()].last
    }

    /// The last op, if it is or may be a terminator.
    pub fn terminator(self, ir: &Ir) -> Option<Op> {
        self.last_op(ir).filter(|op| op.might_have(ir, Traits::TERMINATOR))
    }

    pub fn ops(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        successors(self.first_op(ir), |op| op.next(ir))
    }

    pub fn ops_backward(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        successors(self.last_op(ir), |op| op.prev(ir))
    }

    /// The only op, if there is exactly one.
    pub fn only_op(self, ir: &Ir) -> Option<Op> {
        self.first_op(ir).filter(|op| op.next(ir).is_none())
    }

    pub fn next(self, ir: &Ir) -> Option<Block> {
        ir.blocks[self.index()].next
    }

    pub fn prev(self, ir: &Ir) -> Option<Block> {
        ir.blocks[self.index()].prev
    }

    pub fn is_entry(self, ir: &Ir) -> bool {
        self.region(ir).is_some() && self.prev(ir).is_none()
    }

    pub fn successors(self, ir: &Ir) -> &[Block] {
        self.last_op(ir).map_or(&[], |op| op.successors(ir))
    }

    /// Each edge that leads here, newest first: the branch, and which of its successors this is.
    pub fn incoming(self, ir: &Ir) -> impl Iterator<Item = (Op, usize)> {
        ir.successors.uses(self).map(|edge| {
            let branch = ir.successors.owner(edge);
            (branch, edge.index() - ir.ops[branch.index()].successors.start as usize)
        })
    }

    /// The source of each incoming edge, so a block can come twice.
    pub fn predecessors(self, ir: &Ir) -> impl Iterator<Item = Block> {
        self.incoming(ir).filter_map(|(branch, _)| branch.block(ir))
    }

    /// The op in this block that is `op` or holds it.
    pub fn ancestor_of(self, ir: &Ir, op: Op) -> Option<Op> {
        op.self_and_ancestors(ir).find(|op| op.block(ir) == Some(self))
    }
}

impl Region {
    pub fn parent_op(self, ir: &Ir) -> Option<Op> {
        ir.regions[self.index()].parent
    }

    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        self.parent_op(ir)?.parent_region(ir)
    }

    pub fn entry(self, ir: &Ir) -> Option<Block> {
        ir.regions[self.index()].first
    }

    pub fn last_block(self, ir: &Ir) -> Option<Block> {
        ir.regions[self.index()].last
    }

    pub fn is_empty(self, ir: &Ir) -> bool {
        self.entry(ir).is_none()
    }

    /// The only block, if there is exactly one.
    pub fn only_block(self, ir: &Ir) -> Option<Block> {
        self.entry(ir).filter(|block| block.next(ir).is_none())
    }

    pub fn blocks(self, ir: &Ir) -> impl Iterator<Item = Block> + Clone {
        successors(self.entry(ir), |block| block.next(ir))
    }

    /// The ops directly in its blocks.
    pub fn ops(self, ir: &Ir) -> impl Iterator<Item = Op> {
        self.blocks(ir).flat_map(|block| block.ops(ir))
    }

    /// The arguments of the entry block.
    pub fn arguments(self, ir: &Ir) -> &[Value] {
        self.entry(ir).map_or(&[], |block| block.arguments(ir))
    }

    /// The terminator of the entry block.
    pub fn terminator(self, ir: &Ir) -> Option<Op> {
        self.entry(ir)?.terminator(ir)
    }

    /// The operands of the entry block's terminator.
    pub fn yielded(self, ir: &Ir) -> &[Value] {
        self.terminator(ir).map_or(&[], |op| op.operands(ir))
    }

    /// Its position among its op's regions.
    pub fn position(self, ir: &Ir) -> usize {
        self.parent_op(ir).and_then(|op| op.regions(ir).iter().position(|&region| region == self)).unwrap_or(0)
    }

    /// Whether `other` is this region or is inside it.
    pub fn encloses(self, ir: &Ir, other: Region) -> bool {
        successors(Some(other), |region| region.parent_region(ir)).any(|region| region == self)
    }

    /// Whether `value` is defined anywhere inside.
    pub fn defines(self, ir: &Ir, value: Value) -> bool {
        value.region(ir).is_some_and(|region| self.encloses(ir, region))
    }

    /// Whether the order of its ops is free, so that a value may be used before it is defined.
    pub fn is_graph(self, ir: &Ir) -> bool {
        self.only_block(ir).is_some() && self.parent_op(ir).is_none_or(|op| op.might_have(ir, Traits::GRAPH_REGIONS))
    }
}
