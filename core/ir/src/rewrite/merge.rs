//! Aggressive region simplification: merging blocks that do the same, and dropping arguments that never vary.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use crate::prelude::*;

/// Hashes what [`same_header`] compares.
pub fn hash_header(ir: &Ir, op: Op, hasher: &mut FxHasher) {
    (std::ptr::from_ref(op.def(ir)), op.attrs(ir), op.slots(ir)).hash(hasher);
    op.results(ir).iter().for_each(|result| result.ty(ir).hash(hasher));
}

/// Whether two ops differ only in which values they use, in their successors and in the contents of their regions.
pub fn same_header(ir: &Ir, a: Op, b: Op) -> bool {
    let counts = |op: Op| (op.operands(ir).len(), op.regions(ir).len(), op.successors(ir).len());
    a.def(ir) == b.def(ir)
        && (a.is_registered(ir) || a.name(ir) == b.name(ir))
        && (a.attrs(ir), a.slots(ir), counts(a)) == (b.attrs(ir), b.slots(ir), counts(b))
        && same_types(ir, a.results(ir), b.results(ir))
}

pub fn same_types(ir: &Ir, a: &[Value], b: &[Value]) -> bool {
    a.iter().map(|value| value.ty(ir)).eq(b.iter().map(|value| value.ty(ir)))
}

fn regions_with_branches(ir: &Ir, root: Region) -> Vec<Region> {
    let inner = root.pre_order(ir).flat_map(|op| op.regions(ir)).copied();
    [root].into_iter().chain(inner).filter(|region| region.entry(ir) != region.last_block(ir)).collect()
}

/// A block that could be merged with others.
struct Candidate {
    block: Block,
    /// For each operand of each op, the type and, if the block defines it, its number there.
    operands: Vec<(Type, Option<usize>)>,
    hash: u64,
}

impl Candidate {
    fn new(ir: &Ir, block: Block) -> Option<Candidate> {
        block.ops(ir).all(|op| op.regions(ir).iter().all(|region| region.is_empty(ir))).then_some(())?;
        let defined = || block.arguments(ir).iter().chain(block.ops(ir).flat_map(|op| op.results(ir)));
        defined().flat_map(|value| value.users(ir)).all(|user| user.block(ir) == Some(block)).then_some(())?;
        let numbers: FxHashMap<_, _> = defined().zip(0..).collect();
        let used = block.ops(ir).flat_map(|op| op.operands(ir));
        let operands: Vec<_> = used.map(|value| (value.ty(ir), numbers.get(value).copied())).collect();
        let mut hasher = FxHasher::default();
        (&operands, block.successors(ir), block.argument_types(ir)).hash(&mut hasher);
        block.ops(ir).for_each(|op| hash_header(ir, op, &mut hasher));
        Some(Candidate { block, operands, hash: hasher.finish() })
    }

    fn matches(&self, ir: &Ir, other: &Candidate) -> bool {
        let (a, b) = (self.block, other.block);
        self.operands == other.operands
            && a.successors(ir) == b.successors(ir)
            && a.argument_types(ir) == b.argument_types(ir)
            && a.ops(ir).count() == b.ops(ir).count()
            && a.ops(ir).zip(b.ops(ir)).all(|(a, b)| same_header(ir, a, b))
    }
}

/// Merges the blocks that differ only in values from outside, which become arguments.
pub fn merge_identical_blocks(rw: &mut Rewriter, root: Region) -> bool {
    let mut changed = false;
    for region in regions_with_branches(rw, root) {
        let mut blocks: Vec<_> = region.blocks(rw).skip(1).collect();
        let order: FxHashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
        while !blocks.is_empty() {
            let merged: Vec<_> = clusters(rw, &blocks).into_iter().filter(|cluster| merge(rw, cluster)).collect();
            changed |= !merged.is_empty();
            // Only the blocks that lead to a merged one have come to look alike.
            blocks =
                merged.iter().flat_map(|cluster| cluster[0].predecessors(rw)).filter(|b| !b.is_entry(rw)).collect();
            blocks.order_by_key(|block| order.get(block));
            blocks.dedup();
        }
    }
    changed
}

/// The groups of two or more blocks that match.
fn clusters(ir: &Ir, blocks: &[Block]) -> Vec<Vec<Block>> {
    let mut clusters: Vec<(Candidate, Vec<Block>)> = Vec::new();
    let mut by_hash = FxHashMap::<u64, Vec<usize>>::default();
    for candidate in blocks.iter().filter_map(|&block| Candidate::new(ir, block)) {
        let (block, alike) = (candidate.block, by_hash.entry(candidate.hash).or_default());
        if let Some(&at) = alike.iter().find(|&&at| clusters[at].0.matches(ir, &candidate)) {
            clusters[at].1.push(block);
        } else {
            alike.push(clusters.len());
            clusters.push((candidate, vec![block]));
        }
    }
    clusters.into_iter().map(|cluster| cluster.1).filter(|blocks| blocks.len() > 1).collect()
}

fn merge(rw: &mut Rewriter, blocks: &[Block]) -> bool {
    // An earlier merge may have given their branches more operands.
    let leader = blocks[0];
    let candidates: Option<Vec<_>> = blocks.iter().map(|&block| Candidate::new(rw, block)).collect();
    let Some(candidates) = candidates.filter(|all| all.iter().all(|each| each.matches(rw, &all[0]))) else {
        return false;
    };
    let uses = |block: &Block| block.ops(rw).flat_map(|op| op.operand_uses(rw)).collect::<Vec<_>>();
    let operands = |block: &Block| block.ops(rw).flat_map(|op| op.operands(rw)).copied().collect::<Vec<_>>();
    let rows: Vec<_> = blocks.iter().map(operands).collect();
    let column = |at: usize| rows.iter().map(|row| row[at]).collect::<Vec<_>>();
    let outside = uses(&leader).into_iter().enumerate().filter(|&(at, _)| candidates[0].operands[at].1.is_none());
    let differing: Vec<_> = outside
        .map(|(at, used)| (used, column(at)))
        .filter(|(_, values)| values.iter().any(|&v| v != values[0]))
        .collect();
    let can_pass_more = |(branch, successor): (Op, usize)| {
        let is_its_result = |value: &Value| value.defining_op(rw) == Some(branch);
        branch.successor_operands(rw, successor).is_some()
            && (branch.results(rw).is_empty() || !differing.iter().flat_map(|entry| &entry.1).any(is_its_result))
    };
    if !differing.is_empty() && !blocks.iter().flat_map(|block| block.incoming(rw)).all(can_pass_more) {
        return false;
    }
    let (mut arguments, mut columns) = (FxHashMap::default(), Vec::new());
    for (used, values) in &differing {
        let argument = *arguments.entry(values).or_insert_with(|| {
            columns.push(values);
            rw.set_loc(values[0].loc(rw));
            rw.add_argument(leader, values[0].ty(rw))
        });
        rw.set_use(*used, argument);
    }
    let edges: Vec<Vec<_>> = blocks.iter().map(|block| block.incoming(rw).collect()).collect();
    for (row, edges) in edges.into_iter().enumerate() {
        for (branch, successor) in edges {
            if !columns.is_empty() {
                let mut passed = branch.successor_operands(rw, successor).unwrap_or_default().to_vec();
                passed.extend(columns.iter().map(|values| values[row]));
                rw.set_successor_operands(branch, successor, &passed);
            }
            if row > 0 {
                rw.set_successor(branch, successor, leader);
            }
        }
    }
    blocks[1..].iter().for_each(|&block| rw.erase_block(block));
    true
}

/// Replaces each block argument to which every branch passes the same value.
pub fn drop_redundant_arguments(rw: &mut Rewriter, root: Region) -> bool {
    let blocks: Vec<_> = regions_with_branches(rw, root).iter().flat_map(|region| region.blocks(rw).skip(1)).collect();
    let mut changed = false;
    for block in blocks {
        let mut kept = Vec::new();
        for (at, argument) in block.arguments(rw).to_vec().into_iter().enumerate() {
            let common = common_value(rw, block, at).filter(|value| value.block(rw) != Some(block));
            common.into_iter().for_each(|value| rw.replace_uses(argument, value));
            kept.push(common.is_none());
        }
        if kept.contains(&false) {
            retain_arguments(rw, block, &kept);
            changed = true;
        }
    }
    changed
}

fn common_value(ir: &Ir, block: Block, position: usize) -> Option<Value> {
    let mut passed = block.incoming(ir).map(|(branch, at)| branch.successor_operands(ir, at)?.get(position).copied());
    let first = passed.next()??;
    passed.all(|value| value == Some(first)).then_some(first)
}

/// Drops some arguments of a block, and what its branches pass to them.
pub fn retain_arguments(rw: &mut Rewriter, block: Block, kept: &[bool]) {
    for (branch, successor) in block.incoming(rw).collect::<Vec<_>>() {
        let passed = branch.successor_operands(rw, successor).unwrap_or_default().iter().zip(kept);
        let passed: Vec<_> = passed.filter_map(|(&value, &is_kept)| is_kept.then_some(value)).collect();
        rw.set_successor_operands(branch, successor, &passed);
    }
    rw.retain_arguments(block, |position| kept[position]);
}
