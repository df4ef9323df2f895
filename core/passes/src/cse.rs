//! `cse`: an op that repeats one which dominates it is replaced by that one.

use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use irpad_ir::dominance::DominatorTree;
use irpad_ir::prelude::*;
use irpad_ir::rewrite::{hash_header, same_header, same_types};
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

pub static CSE: PassDef = PassDef {
    title: "CSE",
    ..PassDef::new("cse", "Replaces each op that repeats an earlier one, and erases dead ops", run)
};

fn run(op: Op, rw: &mut Rewriter, _: &PassOptions) -> Result {
    let mut cse = Cse::default();
    cse.regions(rw, op);
    cse.redundant.into_iter().for_each(|op| rw.erase_op(op));
    Ok(())
}

/// An op that later ones may be replaced by.
struct Available {
    op: Op,
    hash: u64,
    /// For an op that reads memory, the stretch between two writes that it is in.
    stretch: Option<u32>,
}

#[derive(Default)]
struct Cse {
    table: HashTable<Available>,
    /// The entries of the table, oldest first, to take out when their block no longer dominates.
    added: Vec<(u64, Op)>,
    stretches: u32,
    redundant: Vec<Op>,
}

impl Cse {
    fn regions(&mut self, rw: &mut Rewriter, op: Op) {
        let outer = op.might_have(rw, Traits::ISOLATED).then(|| std::mem::take(&mut self.table));
        (0..op.regions(rw).len()).for_each(|at| self.region(rw, op.regions(rw)[at]));
        outer.into_iter().for_each(|outer| self.table = outer);
    }

    fn region(&mut self, rw: &mut Rewriter, region: Region) {
        let start = self.added.len();
        if let Some(block) = region.only_block(rw) {
            self.block(rw, block, region.is_graph(rw));
        } else if !region.is_empty(rw) {
            let mut marks = Vec::new();
            for (block, depth) in DominatorTree::new(rw, region).pre_order() {
                marks.get(depth).into_iter().for_each(|&mark| self.forget_since(mark));
                marks.truncate(depth);
                marks.push(self.added.len());
                self.block(rw, block, false);
            }
        }
        self.forget_since(start);
    }

    fn forget_since(&mut self, mark: usize) {
        for (hash, op) in self.added.drain(mark..) {
            if let Ok(entry) = self.table.find_entry(hash, |entry| entry.op == op) {
                entry.remove();
            }
        }
    }

    fn new_stretch(&mut self) -> u32 {
        self.stretches += 1;
        self.stretches
    }

    fn block(&mut self, rw: &mut Rewriter, block: Block, is_graph: bool) {
        let (mut next, mut stretch) = (block.first_op(rw), self.new_stretch());
        // In a graph, an op in the table may use a later one, and must keep the operands that it was hashed with.
        let mut hashed = FxHashSet::default();
        while let Some(op) = next {
            next = op.next(rw);
            if !op.regions(rw).is_empty() && !op.has(rw, Traits::KEEPS_OPS) {
                self.regions(rw, op);
            }
            if op.is_dead(rw) {
                self.redundant.push(op);
                continue;
            }
            let (mut reads, mut allocates) = (false, false);
            let writes = !op.all_effects(rw, |_, effect| {
                reads |= effect.kind == EffectKind::Read;
                allocates |= matches!(effect.kind, EffectKind::Allocate | EffectKind::Free);
                effect.kind != EffectKind::Write
            });
            if writes {
                stretch = self.new_stretch();
            }
            let is_simple = op.regions(rw).iter().all(|region| region.entry(rw) == region.last_block(rw));
            let reads_inside = reads && op.has(rw, Traits::RECURSIVE_EFFECTS);
            if writes || allocates || reads_inside || !is_simple || op.has(rw, Traits::TERMINATOR) {
                continue;
            }
            match self.find_or_add(rw, op, reads.then_some(stretch)) {
                Some(earlier) => self.replace(rw, op, earlier, &hashed),
                None if is_graph => _ = hashed.insert(op),
                None => {}
            }
        }
    }

    fn find_or_add(&mut self, ir: &Ir, op: Op, stretch: Option<u32>) -> Option<Op> {
        let mut hasher = FxHasher::default();
        stretch.hash(&mut hasher);
        hash_op(ir, op, &mut hasher);
        let hash = hasher.finish();
        let repeats = |entry: &Available| entry.hash == hash && entry.stretch == stretch && are_equal(ir, entry.op, op);
        if let Some(earlier) = self.table.find(hash, repeats) {
            return Some(earlier.op);
        }
        self.table.insert_unique(hash, Available { op, hash, stretch }, |entry| entry.hash);
        self.added.push((hash, op));
        None
    }

    fn replace(&mut self, rw: &mut Rewriter, op: Op, earlier: Op, hashed: &FxHashSet<Op>) {
        for at in 0..op.results(rw).len() {
            rw.replace_uses_if(op.results(rw)[at], earlier.results(rw)[at], |ir, used| {
                !hashed.contains(&used.owner(ir))
            });
        }
        if op.is_unused(rw) {
            self.redundant.push(op);
        }
        if earlier.loc(rw).explicit == Some(Attr::UNKNOWN_LOC) {
            rw.set_op_loc(earlier, op.loc(rw));
        }
    }
}

/// The operands, in an order that equal ops share.
fn sorted_operands(ir: &Ir, op: Op, rename: impl Fn(Value) -> Value) -> SmallVec<[Value; 4]> {
    let mut operands: SmallVec<[Value; 4]> = op.operands(ir).iter().map(|&value| rename(value)).collect();
    if op.has(ir, Traits::COMMUTATIVE) {
        operands.order_by_key(|value| value.index());
    }
    operands
}

fn hash_op(ir: &Ir, op: Op, hasher: &mut FxHasher) {
    hash_header(ir, op, hasher);
    sorted_operands(ir, op, |value| value).hash(hasher);
    // Without this, every conditional on one value would be compared with every other.
    for &region in op.regions(ir) {
        for inner in region.pre_order(ir) {
            hash_header(ir, inner, hasher);
            let captured = inner.operands(ir).iter().filter(|&&value| !region.defines(ir, value));
            captured.fold(0, |sum: usize, value| sum.wrapping_add(value.index())).hash(hasher);
        }
    }
}

fn are_equal(ir: &Ir, a: Op, b: Op) -> bool {
    let mut twins = Twins::default();
    twins.ops(ir, a, b)
}

/// What corresponds, in the second of two ops that are being compared, to each value and block of the first.
#[derive(Default)]
struct Twins {
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
}

impl Twins {
    fn ops(&mut self, ir: &Ir, a: Op, b: Op) -> bool {
        let twin = |value| self.values.get(&value).copied().unwrap_or(value);
        same_header(ir, a, b)
            && sorted_operands(ir, a, twin) == sorted_operands(ir, b, |value| value)
            && a.successors(ir).iter().zip(b.successors(ir)).all(|(a, b)| self.blocks.get(a) == Some(b))
            && a.regions(ir).iter().zip(b.regions(ir)).all(|(&a, &b)| self.regions(ir, a, b))
    }

    fn regions(&mut self, ir: &Ir, a: Region, b: Region) -> bool {
        self.blocks.extend(a.blocks(ir).zip(b.blocks(ir)));
        a.blocks(ir).count() == b.blocks(ir).count()
            && a.blocks(ir).zip(b.blocks(ir)).all(|(a, b)| {
                self.pair(a.arguments(ir), b.arguments(ir));
                same_types(ir, a.arguments(ir), b.arguments(ir))
                    && a.ops(ir).count() == b.ops(ir).count()
                    && a.ops(ir).zip(b.ops(ir)).all(|(a, b)| {
                        self.pair(a.results(ir), b.results(ir));
                        self.ops(ir, a, b)
                    })
            })
    }

    fn pair(&mut self, a: &[Value], b: &[Value]) {
        self.values.extend(a.iter().copied().zip(b.iter().copied()));
    }
}
