//! Which blocks and values dominate which.

use rustc_hash::FxHashMap;

use crate::prelude::*;

/// The dominator tree of the blocks that a region's entry reaches.
pub struct DominatorTree {
    /// Blocks are numbered in depth-first order of the control-flow graph.
    numbers: FxHashMap<Block, usize>,
    nodes: Vec<Node>,
}

#[derive(Clone)]
struct Node {
    block: Block,
    dominator: usize,
    /// The positions that its subtree takes in a pre-order walk of the tree.
    first: usize,
    size: usize,
}

impl DominatorTree {
    /// The semi-NCA algorithm, in near-linear time.
    pub fn new(ir: &Ir, region: Region) -> DominatorTree {
        let mut tree = DominatorTree { numbers: FxHashMap::default(), nodes: Vec::new() };
        let mut pending: Vec<_> = region.entry(ir).map(|entry| (entry, 0)).into_iter().collect();
        while let Some((block, parent)) = pending.pop() {
            let number = tree.nodes.len();
            if *tree.numbers.entry(block).or_insert(number) == number {
                tree.nodes.push(Node { block, dominator: parent, first: 0, size: 1 });
                pending.extend(block.successors(ir).iter().rev().map(|&next| (next, number)));
            }
        }
        let semidominators = tree.semidominators(ir);
        let nodes = &mut tree.nodes;
        for (at, &semidominator) in semidominators.iter().enumerate().skip(1) {
            while nodes[at].dominator > semidominator {
                nodes[at].dominator = nodes[nodes[at].dominator].dominator;
            }
        }
        for at in (1..nodes.len()).rev() {
            let Node { dominator, size, .. } = nodes[at];
            nodes[at].first = nodes[dominator].size;
            nodes[dominator].size += size;
        }
        for at in 1..nodes.len() {
            nodes[at].first += nodes[nodes[at].dominator].first;
        }
        tree
    }

    fn semidominators(&self, ir: &Ir) -> Vec<usize> {
        let mut ancestors: Vec<_> = self.nodes.iter().map(|node| node.dominator).collect();
        let mut semi: Vec<_> = (0..self.nodes.len()).collect();
        // The lowest semidominator on the compressed path from each node up to its ancestor.
        let mut lowest = semi.clone();
        let mut path = Vec::new();
        for at in (1..self.nodes.len()).rev() {
            for &from in self.nodes[at].block.predecessors(ir).filter_map(|block| self.numbers.get(&block)) {
                path.extend(
                    std::iter::successors(Some(from), |&node| Some(ancestors[node])).take_while(|&node| node > at),
                );
                let mut above = path.pop().unwrap_or(from);
                while let Some(node) = path.pop() {
                    (lowest[node], ancestors[node]) = (lowest[node].min(lowest[above]), ancestors[above]);
                    above = node;
                }
                semi[at] = semi[at].min(lowest[from]);
            }
            lowest[at] = semi[at];
        }
        semi
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.numbers.contains_key(&block)
    }

    /// Whether every path to `block` passes `dominator`. That holds of an unreachable block, and of itself.
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let node = |block| self.numbers.get(&block).map(|&number| &self.nodes[number]);
        node(block).is_none_or(|inner| {
            node(dominator).is_some_and(|outer| (outer.first..outer.first + outer.size).contains(&inner.first))
        })
    }

    /// The reachable blocks in pre-order of the tree, each with its depth.
    pub fn pre_order(&self) -> Vec<(Block, usize)> {
        let mut order: Vec<_> = self.nodes.iter().map(|node| (node.block, 0)).collect();
        for node in self.nodes.iter().skip(1) {
            order[node.first] = (node.block, order[self.nodes[node.dominator].first].1 + 1);
        }
        order
    }
}

/// Dominance across nested regions. It keeps each tree, so it goes stale when blocks or branches change.
#[derive(Default)]
pub struct Dominance {
    trees: FxHashMap<Region, DominatorTree>,
}

impl Dominance {
    pub fn tree(&mut self, ir: &Ir, region: Region) -> &DominatorTree {
        self.trees.entry(region).or_insert_with(|| DominatorTree::new(ir, region))
    }

    pub fn is_reachable(&mut self, ir: &Ir, block: Block) -> bool {
        block.prev(ir).is_none() || block.region(ir).is_some_and(|region| self.tree(ir, region).is_reachable(block))
    }

    /// Whether `user` may use `value`, leaving isolation aside.
    pub fn value_dominates(&mut self, ir: &Ir, value: Value, user: Op) -> bool {
        let Some((block, region)) = value.block(ir).zip(value.region(ir)) else { return false };
        let Some(user) = user.self_and_ancestors(ir).find(|op| op.parent_region(ir) == Some(region)) else {
            return false;
        };
        match (user.block(ir).filter(|&other| other != block), value.defining_op(ir)) {
            (Some(other), _) => self.tree(ir, region).dominates(block, other),
            (None, Some(definer)) => definer.is_before(ir, user) || region.is_graph(ir),
            (None, None) => true,
        }
    }

    /// Whether every path to `inner` passes `outer`, or the op that holds it is in such a block.
    pub fn block_dominates(&mut self, ir: &Ir, outer: Block, inner: Block) -> bool {
        let mut enclosing = std::iter::successors(Some(inner), |block| block.parent_op(ir)?.block(ir));
        match outer.region(ir).zip(enclosing.find(|block| block.region(ir) == outer.region(ir))) {
            Some((region, inner)) => outer == inner || self.tree(ir, region).dominates(outer, inner),
            None => false,
        }
    }
}
