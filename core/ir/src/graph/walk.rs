//! Walks over nested ops, with no recursion.

use crate::prelude::*;

/// A pre-order walk that borrows the IR only while it steps, so the caller can rewrite between steps.
///
/// The op that was just returned may be erased, moved or changed; the ops after it must stay in place.
pub struct Walk {
    /// For each level, the next op to return, and the block that it was in.
    pending: Vec<(Option<Op>, Block)>,
    /// The op that was just returned, whose regions come next.
    current: Option<Op>,
}

impl Walk {
    /// Walks everything inside `op`.
    pub fn inside(op: Op) -> Walk {
        Walk { pending: Vec::new(), current: Some(op) }
    }

    pub fn region(ir: &Ir, region: Region) -> Walk {
        Walk { pending: region.entry(ir).map(|block| (block.first_op(ir), block)).into_iter().collect(), current: None }
    }

    /// Leaves out what is inside the op that was just returned.
    pub fn skip_regions(&mut self) {
        self.current = None;
    }

    pub fn step(&mut self, ir: &Ir) -> Option<Op> {
        if let Some(op) = self.current.take().filter(|op| !op.is_erased(ir)) {
            let entries = op.regions(ir).iter().rev().filter_map(|region| region.entry(ir));
            self.pending.extend(entries.map(|block| (block.first_op(ir), block)));
        }
        loop {
            let (next, block) = self.pending.last_mut()?;
            if let Some(op) = *next {
                *next = op.next(ir);
                self.current = Some(op);
                return Some(op);
            }
            match block.next(ir) {
                Some(following) => (*next, *block) = (following.first_op(ir), following),
                None => drop(self.pending.pop()),
            }
        }
    }

    pub fn ops(mut self, ir: &Ir) -> impl Iterator<Item = Op> {
        std::iter::from_fn(move || self.step(ir))
    }
}

/// Lists `roots` and what is inside them, each op after its contents.
fn post_order(ir: &Ir, roots: impl Iterator<Item = Op>) -> Vec<Op> {
    let mut pending: Vec<Op> = roots.collect();
    let mut order = Vec::with_capacity(pending.len());
    while let Some(op) = pending.pop() {
        order.push(op);
        pending.extend(op.regions(ir).iter().flat_map(|region| region.ops(ir)));
    }
    order.reverse();
    order
}

impl Op {
    /// This op and everything inside it, each op before its contents.
    pub fn pre_order(self, ir: &Ir) -> impl Iterator<Item = Op> {
        std::iter::once(self).chain(Walk::inside(self).ops(ir))
    }

    /// This op and everything inside it, each op after its contents.
    pub fn post_order(self, ir: &Ir) -> Vec<Op> {
        post_order(ir, std::iter::once(self))
    }
}

impl Region {
    pub fn pre_order(self, ir: &Ir) -> impl Iterator<Item = Op> {
        Walk::region(ir, self).ops(ir)
    }

    pub fn post_order(self, ir: &Ir) -> Vec<Op> {
        post_order(ir, self.ops(ir))
    }

    /// The blocks that the entry reaches, each after its successors unless they close a cycle.
    pub fn reachable_post_order(self, ir: &Ir) -> Vec<Block> {
        let Some(entry) = self.entry(ir) else { return Vec::new() };
        if entry.next(ir).is_none() {
            return vec![entry];
        }
        let mut seen = rustc_hash::FxHashSet::from_iter([entry]);
        let (mut order, mut path) = (Vec::new(), vec![(entry, entry.successors(ir).iter())]);
        while let Some((block, successors)) = path.last_mut() {
            match successors.find(|&&successor| seen.insert(successor)) {
                Some(&next) => path.push((next, next.successors(ir).iter())),
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order
    }
}
