//! One stop as text, with the place of each op and value in it.

use std::rc::Rc;

use irpad_ir::prelude::*;
use irpad_ir::print::{Mark, Printed, print_op};
use irpad_protocol::{self as protocol, Change, Document, View};

use super::timeline::{Stage, Timeline};
use super::{Text, diff};

pub struct Listing {
    pub stop: u32,
    pub stage: Stage,
    pub text: Text,
    /// Those of a diff's removed lines are left out.
    pub marks: Vec<(Mark, Span)>,
    changes: Rc<[Change]>,
}

impl Listing {
    pub fn new(timeline: &Timeline, view: View) -> Result<Listing> {
        let mut options = PrintOptions { marks: true, ..timeline.options.print };
        options.generic |= view.generic;
        options.debug_info |= view.locations;
        let print = |stage: &Stage| print_op(&stage.program.ir, stage.program.root, options);
        let stage = timeline.stage(view.stop)?.clone();
        let (mut printed, mut changes) = (print(&stage)?, Vec::new());
        if let Some(before) = view.stop.checked_sub(1).filter(|_| view.diff) {
            let before = timeline.stage(before)?;
            let share_handles = Rc::ptr_eq(&before.program.ir.context(), &stage.program.ir.context());
            (printed, changes) = diff::interleave(&print(before)?, printed, share_handles);
        }
        let Printed { text, marks } = printed;
        Ok(Listing { stop: view.stop, stage, text: Text::new(Document::Listing, text), marks, changes: changes.into() })
    }

    pub fn report(&self) -> protocol::Listing {
        protocol::Listing { text: self.text.as_str().into(), changes: self.changes.clone() }
    }

    /// Each definition and use of a value, in order.
    pub fn values(&self) -> impl Iterator<Item = (Value, Span)> {
        self.marks
            .iter()
            .filter_map(|&(mark, span)| if let Mark::Value(value) = mark { Some((value, span)) } else { None })
    }

    /// Each op, after those inside it.
    pub fn ops(&self) -> impl Iterator<Item = (Op, Span)> {
        self.marks.iter().filter_map(|&(mark, span)| if let Mark::Op(op) = mark { Some((op, span)) } else { None })
    }

    /// `%0` for a mention such as `%0`, `%0:2` or `%0#1`.
    pub fn name(&self, mention: Span) -> &str {
        self.text.slice(mention).split([':', '#']).next().unwrap_or("")
    }
}
