//! The ops that the greedy driver has yet to look at. The order shows in its output.

use crate::prelude::*;

/// A stack on which each op is at most once. Erased ops are skipped when they come up.
pub(super) struct Worklist {
    scope: Region,
    stack: Vec<Op>,
    /// By the op's index.
    listed: Vec<bool>,
}

impl Worklist {
    /// `listed` is an empty list to reuse the memory of.
    pub fn new(scope: Region, listed: Vec<bool>) -> Worklist {
        Worklist { scope, stack: Vec::new(), listed }
    }

    pub fn into_memory(mut self) -> Vec<bool> {
        self.stack.iter().for_each(|op| self.listed[op.index()] = false);
        self.listed
    }

    #[inline]
    fn push(&mut self, ir: &Ir, op: Op) {
        if op.index() >= self.listed.len() {
            self.listed.resize(ir.op_capacity(), false);
        }
        if !std::mem::replace(&mut self.listed[op.index()], true) {
            self.stack.push(op);
        }
    }

    /// Adds an op and then the ops around it, if it is in the scope.
    #[inline]
    pub fn add(&mut self, ir: &Ir, op: Op) {
        if let Some(levels) = op.self_and_ancestors(ir).position(|op| op.parent_region(ir) == Some(self.scope)) {
            op.self_and_ancestors(ir).take(levels + 1).for_each(|op| self.push(ir, op));
        }
    }

    /// Adds the definers of the operands that are about to have one user or none.
    pub fn note_erased(&mut self, ir: &Ir, op: Op) {
        for value in op.operands(ir) {
            let mut others = value.users(ir).filter(|&user| user != op);
            let first = others.next();
            if let Some(definer) = value.defining_op(ir).filter(|_| others.all(|user| Some(user) == first)) {
                self.add(ir, definer);
            }
        }
    }

    pub fn reverse(&mut self) {
        self.stack.reverse();
    }

    pub fn pop(&mut self, ir: &Ir) -> Option<Op> {
        loop {
            let op = self.stack.pop()?;
            self.listed[op.index()] = false;
            if !op.is_erased(ir) {
                return Some(op);
            }
        }
    }
}
