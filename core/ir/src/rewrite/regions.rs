//! Tidying regions: unreachable blocks, and values that only feed each other.

use rustc_hash::FxHashSet;

use crate::prelude::*;

/// Erases the blocks that their entry does not reach, in `region` and inside it. Returns whether there were any.
pub fn erase_unreachable_blocks(rw: &mut Rewriter, region: Region) -> bool {
    let (mut changed, mut pending) = (false, vec![region]);
    while let Some(region) = pending.pop() {
        let is_kept = region.parent_op(rw).is_some_and(|parent| parent.has(rw, Traits::KEEPS_BLOCKS));
        if region.entry(rw) != region.last_block(rw) && !is_kept {
            let reachable = FxHashSet::from_iter(region.reachable_post_order(rw));
            for block in region.blocks(rw).filter(|block| !reachable.contains(block)).collect::<Vec<_>>() {
                rw.erase_block(block);
                changed = true;
            }
        }
        region.ops(rw).for_each(|op| pending.extend(op.regions(rw)));
    }
    changed
}

/// Erases the ops and block arguments that nothing with an effect depends on, even if they form a cycle.
/// Returns whether there were any.
pub fn erase_dead_values(rw: &mut Rewriter, region: Region) -> bool {
    // Without branches or graph regions there is no cycle, so all is live unless some op is plainly dead.
    let may_cycle = |region: &Region| region.entry(rw) != region.last_block(rw) || region.is_graph(rw);
    if !may_cycle(&region) && !region.pre_order(rw).any(|op| op.is_dead(rw) || op.regions(rw).iter().any(may_cycle)) {
        return false;
    }
    let ops: Vec<_> = region.pre_order(rw).collect();
    let live = Liveness::new(rw, &ops);
    let before = rw.revision();
    let blocks: Vec<_> = ops.iter().filter(|op| op.next(rw).is_none()).filter_map(|op| op.block(rw)).collect();
    for block in blocks.into_iter().filter(|block| !block.is_entry(rw)).collect::<Vec<_>>() {
        drop_dead_arguments(rw, block, &live);
    }
    ops.into_iter().rev().filter(|op| !live.ops[op.index() - live.first_op]).for_each(|op| rw.erase_op(op));
    rw.revision() != before
}

fn drop_dead_arguments(rw: &mut Rewriter, block: Block, live: &Liveness) {
    let kept: Vec<_> = block.arguments(rw).iter().map(|argument| live.arguments.contains(argument)).collect();
    if kept.iter().all(|&is_kept| is_kept) {
        return;
    }
    for (branch, successor) in block.incoming(rw).collect::<Vec<_>>() {
        let passed = branch.successor_operands(rw, successor).unwrap_or_default().iter().zip(&kept);
        let passed: Vec<_> = passed.filter_map(|(&value, &is_kept)| is_kept.then_some(value)).collect();
        rw.set_successor_operands(branch, successor, &passed);
    }
    rw.retain_arguments(block, |position| kept[position]);
}

struct Liveness {
    /// By the op's index, from that of the oldest op in the region.
    ops: Vec<bool>,
    first_op: usize,
    arguments: FxHashSet<Value>,
    pending: Vec<Value>,
}

impl Liveness {
    fn new(ir: &Ir, ops: &[Op]) -> Liveness {
        let indices = || ops.iter().map(|op| op.index());
        let first_op = indices().min().unwrap_or(0);
        let len = indices().max().map_or(0, |last| last + 1 - first_op);
        let mut live =
            Liveness { ops: vec![false; len], first_op, arguments: FxHashSet::default(), pending: Vec::new() };
        ops.iter().filter(|op| !op.is_removable(ir)).for_each(|&op| live.mark_op(ir, op));
        while let Some(value) = live.pending.pop() {
            match value.def(ir) {
                ValueDef::Result(op, _) => live.mark_op(ir, op),
                ValueDef::Argument(block, position) if !block.is_entry(ir) && live.arguments.insert(value) => {
                    let passed =
                        block.incoming(ir).filter_map(|(op, at)| op.successor_operands(ir, at)?.get(position as usize));
                    live.pending.extend(passed);
                }
                ValueDef::Argument(..) => {}
            }
        }
        live
    }

    /// Marks an op and what it uses, but for what it only hands on to a successor.
    fn mark_op(&mut self, ir: &Ir, op: Op) {
        let flag = op.index().checked_sub(self.first_op).and_then(|at| self.ops.get_mut(at));
        if flag.is_none_or(|flag| std::mem::replace(flag, true)) {
            return;
        }
        let Some(branch) = op.interface::<Branch>(ir).filter(|_| !op.successors(ir).is_empty()) else {
            self.pending.extend(op.operands(ir).iter().chain(op.successors(ir).iter().flat_map(|b| b.arguments(ir))));
            return;
        };
        let mut is_used = vec![true; op.operands(ir).len()];
        (0..op.successors(ir).len()).for_each(|successor| is_used[(branch.operands)(op, ir, successor).1].fill(false));
        self.pending
            .extend(op.operands(ir).iter().zip(is_used).filter_map(|(value, is_used)| is_used.then_some(value)));
    }
}
