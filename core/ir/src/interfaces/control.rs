//! How control moves through the regions of an op, and what may be inlined.

use std::ops::Range;

use crate::prelude::*;

/// Where control comes from or goes to: one of an op's regions, by position, or with `None` the code around the op.
pub type Point = Option<usize>;
pub type Points = SmallVec<[Point; 2]>;

/// An op that runs its regions like the blocks of a function. Dataflow passes follow values through it.
///
/// The op and the terminators of its regions each hand one list of values to wherever control goes next: to the last
/// arguments of a region, or to the op's results. A [`Traits::RETURN_LIKE`] terminator hands on all its operands; see
/// [`Forwards`] for the op itself and for other terminators. Attach it only where the lists pair up like that.
pub struct RegionBranch {
    /// Where control can go from a point. `Known` is for the operands of the op, or of the terminator that ends the
    /// region, and may be empty.
    pub next: fn(Op, &Ir, Point, Known) -> Points,
    /// How many leading arguments of a region the op itself defines, such as a loop's counter.
    pub own_arguments: fn(Op, &Ir) -> usize,
}

impl RegionBranch {
    pub const fn new(next: fn(Op, &Ir, Point, Known) -> Points) -> RegionBranch {
        RegionBranch { next, own_arguments: |_, _| 0 }
    }

    /// The values that receive what is handed to a point.
    pub fn inputs<'i>(&self, op: Op, ir: &'i Ir, point: Point) -> &'i [Value] {
        match point {
            Some(region) => {
                op.regions(ir)[region].arguments(ir).get((self.own_arguments)(op, ir)..).unwrap_or_default()
            }
            None => op.results(ir),
        }
    }
}

/// The operand field that a [`RegionBranch`] op, or a terminator inside one, hands on.
pub struct Forwards(pub &'static str);

/// Marks an op whose regions may run many times, and from which invariant code may move to just before it.
pub struct Loop;

/// Restricts inlining. Attach it to an op or to a dialect; an op's own comes first.
///
/// Without it, any registered op that is not a symbol may be inlined anywhere. A `no_inline` attribute on a call or on
/// its callee always forbids it.
pub struct Inlining {
    /// Whether an op, anywhere in the callee's body, may be copied to the place of the call, which comes second.
    pub may_copy: fn(Op, Op, &Ir) -> bool,
    /// Whether the op that holds a call may receive the callee's body. Asked of that op; the call comes first.
    pub may_receive: fn(Op, Region, &Ir) -> bool,
}

impl Inlining {
    pub const ALWAYS: Inlining = Inlining { may_copy: |_, _, _| true, may_receive: |_, _, _| true };
    pub const NEVER: Inlining = Inlining { may_copy: |_, _, _| false, may_receive: |_, _, _| false };
}

/// A dialect's unconditional branch, whose only operands go to its only successor. It replaces the returns of an inlined
/// function of several blocks: that of the return's own dialect, or else that of the first dialect with one.
pub struct Jump(pub &'static OpDef);

/// A dialect's op for a value of any type that will never be looked at.
pub struct Placeholder(pub &'static OpDef);

impl Op {
    /// The operand field that this op hands on to a region or out of one, and its positions among all operands. `None`
    /// if the op does not say.
    pub fn forwarded_positions(self, ir: &Ir) -> Option<(&'static str, Range<usize>)> {
        match self.interface::<Forwards>(ir) {
            Some(&Forwards(field)) => Some((field, self.field_positions(ir, field))),
            None if self.has(ir, Traits::RETURN_LIKE) => {
                let field = self.def(ir).schema.operands.first().map_or("", |field| field.name);
                Some((field, 0..self.operands(ir).len()))
            }
            None => self.interface::<RegionBranch>(ir).map(|_| ("", 0..0)),
        }
    }

    pub fn forwarded(self, ir: &Ir) -> Option<&[Value]> {
        self.operands(ir).get(self.forwarded_positions(ir)?.1)
    }

    pub fn inlining(self, ir: &Ir) -> &'static Inlining {
        let own = self.interface(ir).or_else(|| self.dialect(ir)?.interface());
        own.unwrap_or(if self.is_registered(ir) { &Inlining::ALWAYS } else { &Inlining::NEVER })
    }
}
