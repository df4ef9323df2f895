//! Intrusive use lists, for operands and for successors. The newest use comes first, and that order shows in output.

use super::{Block, Ir, List, Op, Value};

handle! {
    /// One operand of one op. It goes stale when the op's number of operands changes.
    Use
}

pub(super) trait Target: Copy {
    fn slot(self) -> usize;
}

impl Target for Value {
    fn slot(self) -> usize {
        self.index()
    }
}

impl Target for Block {
    fn slot(self) -> usize {
        self.index()
    }
}

#[derive(Clone, Copy)]
struct Link {
    owner: Op,
    prev: Option<Use>,
    next: Option<Use>,
}

/// Targets and links are apart so that an op's operands are a plain slice.
#[derive(Clone)]
pub(super) struct UseLists<T> {
    targets: Vec<T>,
    links: Vec<Link>,
    heads: Vec<Option<Use>>,
}

impl<T> Default for UseLists<T> {
    fn default() -> Self {
        UseLists { targets: Vec::new(), links: Vec::new(), heads: Vec::new() }
    }
}

impl<T: Target> UseLists<T> {
    /// Makes room for the value or block that was just created.
    pub fn add_target(&mut self) {
        self.heads.push(None);
    }

    #[inline]
    pub fn targets(&self, list: List) -> &[T] {
        &self.targets[list.range()]
    }

    #[inline]
    pub fn owner(&self, used: Use) -> Op {
        self.links[used.index()].owner
    }

    #[inline]
    pub fn uses(&self, target: T) -> impl Iterator<Item = Use> + Clone {
        std::iter::successors(self.heads[target.slot()], |used| self.links[used.index()].next)
    }

    pub fn append(&mut self, owner: Op, targets: &[T]) -> List {
        let list = List::append(&mut self.targets, targets.iter().copied());
        self.links.resize(self.targets.len(), Link { owner, prev: None, next: None });
        list.range().for_each(|at| self.link(Use::new(at)));
        list
    }

    pub fn set(&mut self, used: Use, target: T) {
        self.unlink(used);
        self.targets[used.index()] = target;
        self.link(used);
    }

    pub fn remove(&mut self, list: List) {
        list.range().for_each(|at| self.unlink(Use::new(at)));
    }

    /// Replaces a stretch of `list`. The other entries keep their places in their use lists.
    pub fn splice(&mut self, owner: Op, list: List, replaced: std::ops::Range<usize>, new: &[T]) -> List {
        let old = list.start as usize;
        let len = list.len as usize - replaced.len() + new.len();
        replaced.clone().for_each(|at| self.unlink(Use::new(old + at)));
        let grows = new.len() > replaced.len();
        let start = if grows { self.targets.len() } else { old };
        if grows {
            self.targets.resize(start + len, new[0]);
            self.links.resize(start + len, Link { owner, prev: None, next: None });
            (0..replaced.start).for_each(|at| self.relocate(old + at, start + at));
        }
        if new.len() != replaced.len() {
            let tail = start + replaced.start + new.len();
            (replaced.end..list.len as usize).zip(tail..).for_each(|(from, to)| self.relocate(old + from, to));
        }
        for (at, &target) in (start + replaced.start..).zip(new) {
            self.targets[at] = target;
            self.link(Use::new(at));
        }
        List { start: start as u32, len: len as u32 }
    }

    fn relocate(&mut self, from: usize, to: usize) {
        (self.targets[to], self.links[to]) = (self.targets[from], self.links[from]);
        let moved = Some(Use::new(to));
        self.point_neighbours(to, moved, moved);
    }

    fn link(&mut self, used: Use) {
        let next = self.heads[self.targets[used.index()].slot()];
        let link = &mut self.links[used.index()];
        (link.prev, link.next) = (None, next);
        self.point_neighbours(used.index(), Some(used), Some(used));
    }

    fn unlink(&mut self, used: Use) {
        let Link { prev, next, .. } = self.links[used.index()];
        self.point_neighbours(used.index(), next, prev);
    }

    /// Makes the entry before `at` lead to `forward`, and the one after it lead back to `backward`.
    fn point_neighbours(&mut self, at: usize, forward: Option<Use>, backward: Option<Use>) {
        let Link { prev, next, .. } = self.links[at];
        match prev {
            Some(prev) => self.links[prev.index()].next = forward,
            None => self.heads[self.targets[at].slot()] = forward,
        }
        if let Some(next) = next {
            self.links[next.index()].prev = backward;
        }
    }
}

impl Use {
    pub fn owner(self, ir: &Ir) -> Op {
        ir.operands.owner(self)
    }

    /// Its position among the owner's operands.
    pub fn position(self, ir: &Ir) -> usize {
        self.index() - ir.ops[self.owner(ir).index()].operands.start as usize
    }

    pub fn value(self, ir: &Ir) -> Value {
        ir.operands.targets[self.index()]
    }
}
