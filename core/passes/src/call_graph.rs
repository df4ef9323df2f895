//! The functions inside an op, and which calls which.

use irpad_ir::interfaces::function;
use irpad_ir::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::symbols::{for_each_named, is_hidden, references};

/// A function's position in [`CallGraph::functions`].
pub type Node = usize;

/// A snapshot: rewriting does not change it.
pub struct CallGraph {
    /// Those with a body, in the order of the text.
    pub functions: Vec<Op>,
    nodes: FxHashMap<Op, Node>,
    pub tables: SymbolTables,
    /// For each function, those that it calls or holds, in order and once each.
    callees: Vec<Vec<Node>>,
    edges: FxHashSet<(Node, Node)>,
    /// For each function, whether all that can reach it are calls inside the root.
    pub is_closed: Vec<bool>,
}

impl CallGraph {
    pub fn new(ir: &Ir, root: Op) -> CallGraph {
        let has_body = |op: &Op| op.has(ir, Traits::FUNCTION) && function::body(*op, ir).is_some();
        let functions: Vec<_> = root.pre_order(ir).filter(has_body).collect();
        let mut graph = CallGraph {
            nodes: functions.iter().copied().zip(0..).collect(),
            tables: SymbolTables::default(),
            callees: vec![Vec::new(); functions.len()],
            edges: FxHashSet::default(),
            is_closed: functions.iter().map(|&function| is_hidden(ir, function, root)).collect(),
            functions,
        };
        for op in root.pre_order(ir) {
            let callee = graph.callee(ir, op);
            if let Some(target) = callee.or_else(|| graph.node(ir, op))
                && let Some(source) = graph.holder(ir, op)
                && graph.edges.insert((source, target))
            {
                graph.callees[source].push(target);
            }
            if references(ir, op).len() > usize::from(callee.is_some()) {
                graph.named_by(ir, op).into_iter().for_each(|node| graph.is_closed[node] = false);
            }
        }
        graph
    }

    pub fn node(&self, ir: &Ir, op: Op) -> Option<Node> {
        op.has(ir, Traits::FUNCTION).then(|| self.nodes.get(&op).copied())?
    }

    /// The function that `op` is in.
    pub fn holder(&self, ir: &Ir, op: Op) -> Option<Node> {
        self.node(ir, op.ancestor_with(ir, Traits::FUNCTION)?)
    }

    /// The function that an op calls by name, if it is in the graph.
    pub fn callee(&mut self, ir: &Ir, op: Op) -> Option<Node> {
        let Mixed::Attr(symbol) = (op.interface::<Call>(ir)?.callee)(op, ir) else { return None };
        let callee = self.tables.resolve(ir, op, symbol.as_symbol(ir)?)?;
        self.node(ir, callee)
    }

    /// The functions that an op itself refers to, in any way.
    pub fn named_by(&mut self, ir: &Ir, op: Op) -> SmallVec<[Node; 2]> {
        let mut named = SmallVec::new();
        for_each_named(ir, &mut self.tables, op, |symbol| named.extend(self.nodes.get(&symbol).copied()));
        named
    }

    pub fn calls(&self, source: Node, target: Node) -> bool {
        self.edges.contains(&(source, target))
    }

    /// The groups of functions that call each other, callees first. This is Tarjan's algorithm.
    pub fn components(&self) -> Vec<Vec<Node>> {
        const DONE: usize = usize::MAX;
        let (mut numbers, mut count) = (vec![0; self.functions.len()], 0);
        let (mut components, mut open) = (Vec::new(), Vec::new());
        // Each function on the path, with its callees that are left and the lowest number that it reaches.
        let mut path: Vec<(Node, std::slice::Iter<Node>, usize)> = Vec::new();
        let mut roots = 0..self.functions.len();
        loop {
            let next = match path.last_mut() {
                Some((_, callees, _)) => callees.next().copied(),
                None => roots.next(),
            };
            let reached = match next {
                Some(node) if numbers[node] == 0 => {
                    count += 1;
                    numbers[node] = count;
                    open.push(node);
                    path.push((node, self.callees[node].iter(), count));
                    continue;
                }
                Some(node) => numbers[node],
                None => {
                    let Some((node, _, lowest)) = path.pop() else { return components };
                    if lowest == numbers[node] {
                        let start = open.iter().rposition(|&member| member == node).unwrap_or(0);
                        open[start..].iter().for_each(|&member| numbers[member] = DONE);
                        components.push(open.drain(start..).rev().collect());
                    }
                    lowest
                }
            };
            path.last_mut().into_iter().for_each(|(_, _, lowest)| *lowest = reached.min(*lowest));
        }
    }
}
