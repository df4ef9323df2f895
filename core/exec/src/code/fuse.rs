//! Groups the primitives, views and reductions of straight-line code into [`Fusion`]s.
//!
//! A primitive joins the group that has all of its readers, so nothing is computed twice. A view costs nothing, so it
//! joins every group that reads it, and is only copied out if something else does too.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Action, Reg, Registers, Stmt};
use crate::kernels::fusion::{Fusion, Operation};

/// The most statements in a group, and the longest chain of views that it looks through.
const MAX_GROUP: usize = 48;
const MAX_VIEWS: usize = 4;

/// Who reads a register.
#[derive(Clone, Copy, PartialEq)]
enum Readers {
    None,
    /// Only the primitives of the group that ends at this statement.
    Group(usize),
    /// Only groups that look through the view which defines it.
    Viewers,
    Others,
}

fn operation(stmt: &Stmt) -> Option<&Operation> {
    if let Action::Fusible(operation) = &stmt.action { Some(operation) } else { None }
}

struct Plan<'a> {
    stmts: &'a [Stmt],
    /// Statements can move within a stretch: no label, branch or assignment divides it.
    stretch: Vec<u32>,
    /// The fusible statement that defines each value register.
    definitions: Vec<Option<usize>>,
    /// For a view, how many views lead up to it, itself included.
    depth: Vec<usize>,
    /// Whether a statement's result is stored.
    stored: Vec<bool>,
}

pub(super) fn fuse(mut stmts: Vec<Stmt>, registers: &Registers) -> Vec<Stmt> {
    if !stmts.iter().any(|stmt| operation(stmt).is_some()) {
        return stmts;
    }
    let mut plan = Plan::new(&stmts, registers.value_types.len());
    plan.choose_stored();
    let fusions: Vec<_> = (0..stmts.len()).map(|at| plan.stored[at].then(|| plan.group(at))).collect();
    let mut fusions = fusions.into_iter();
    stmts.retain_mut(|stmt| {
        if let Some(Some(group)) = fusions.next() {
            (stmt.action, stmt.args) = (Action::Fused(group.fusion.into()), group.inputs);
        }
        operation(stmt).is_none()
    });
    stmts
}

impl<'a> Plan<'a> {
    fn new(stmts: &'a [Stmt], registers: usize) -> Self {
        let (stretch, definitions) = (Vec::with_capacity(stmts.len()), vec![None; registers]);
        let mut plan =
            Self { stmts, stretch, definitions, depth: vec![0; stmts.len()], stored: vec![false; stmts.len()] };
        let mut stretch = 0;
        for (at, stmt) in stmts.iter().enumerate() {
            stretch += u32::from(stmt.action.ends_block() || matches!(stmt.action, Action::Place(_) | Action::Assign));
            plan.stretch.push(stretch);
            if let Some(operation) = operation(stmt) {
                if let Operation::View(_) = operation {
                    plan.depth[at] = plan.producer(at, stmt.args[0]).map_or(0, |from| plan.depth[from] % MAX_VIEWS) + 1;
                }
                plan.definitions[stmt.results[0].index()] = Some(at);
            }
        }
        plan
    }

    /// The statement that defines `reg`, if it could move down to `reader`.
    fn producer(&self, reader: usize, reg: Reg) -> Option<usize> {
        let at = (!reg.is_word()).then(|| self.definitions[reg.index()])??;
        (self.stretch[at] == self.stretch[reader]).then_some(at)
    }

    /// Whether a group that holds `reader` would look through the view at `view`.
    fn looks_through(&self, reader: usize, view: usize) -> bool {
        self.depth[view] > 0 && (self.depth[reader] == 0 || self.depth[view] < MAX_VIEWS)
    }

    fn choose_stored(&mut self) {
        let (mut readers, mut sizes) = (vec![Readers::None; self.stmts.len()], vec![0; self.stmts.len()]);
        for (at, stmt) in self.stmts.iter().enumerate().rev() {
            let mut group = at;
            self.stored[at] = match (operation(stmt), readers[at]) {
                (Some(Operation::Prim(op, _)), Readers::Group(end))
                    if sizes[end] < MAX_GROUP && !op.prim.can_trap() =>
                {
                    group = end;
                    false
                }
                (operation, readers) => operation.is_some() && readers != Readers::Viewers,
            };
            sizes[group] += 1;
            for (position, &reg) in stmt.args.iter().enumerate().filter(|(_, reg)| !reg.is_word()) {
                let Some(from) = self.definitions[reg.index()] else { continue };
                let reader = match operation(stmt).filter(|_| self.producer(at, reg).is_some()) {
                    Some(_) if self.looks_through(at, from) => Readers::Viewers,
                    Some(Operation::Prim(..)) => Readers::Group(group),
                    Some(Operation::Reduce(..)) if position == 0 => Readers::Group(group),
                    _ => Readers::Others,
                };
                readers[from] = if [Readers::None, reader].contains(&readers[from]) { reader } else { Readers::Others };
            }
        }
    }

    fn group(&self, end: usize) -> Group {
        let mut group = Group::default();
        self.add_statement(&mut group, end);
        group
    }

    /// Adds a statement after what it reads. The recursion is no deeper than a group is large.
    fn add_statement(&self, group: &mut Group, at: usize) -> usize {
        let stmt = &self.stmts[at];
        let args: SmallVec<[usize; 3]> = stmt.args.iter().map(|&reg| self.add_register(group, at, reg)).collect();
        operation(stmt).map_or(0, |operation| group.fusion.push(operation.clone(), &args, Some(stmt.site)))
    }

    fn add_register(&self, group: &mut Group, reader: usize, reg: Reg) -> usize {
        if let Some(&node) = group.nodes.get(&reg) {
            return node;
        }
        let node = match self.producer(reader, reg) {
            Some(from) if !self.stored[from] => self.add_statement(group, from),
            _ => {
                group.inputs.push(reg);
                group.fusion.push(Operation::Input(group.inputs.len() - 1), &[], None)
            }
        };
        group.nodes.insert(reg, node);
        node
    }
}

#[derive(Default)]
struct Group {
    fusion: Fusion,
    inputs: SmallVec<[Reg; 4]>,
    nodes: FxHashMap<Reg, usize>,
}
