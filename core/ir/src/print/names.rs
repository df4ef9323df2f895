//! The names that values and blocks are printed under.

use std::fmt::Write;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::prelude::*;

#[derive(Clone, Copy, Default)]
enum Stem {
    #[default]
    Unknown,
    Number(u32),
    Argument(u32),
    /// An index into the texts.
    Text(u32),
}

#[derive(Clone, Copy, Default)]
struct Label {
    stem: Stem,
    /// Its position among the results that share the stem, and their number.
    member: u32,
    members: u32,
}

#[derive(Clone, Copy, Default)]
struct Counters {
    values: u32,
    arguments: u32,
    conflicts: u32,
}

pub(super) struct Names {
    labels: Vec<Label>,
    blocks: Vec<u32>,
    texts: Vec<Rc<str>>,
    /// The texts of this region and of those around it.
    visible: Vec<Rc<str>>,
    taken: FxHashSet<Rc<str>>,
    counters: Counters,
    is_generic: bool,
}

/// Makes a valid name of any text.
fn sanitize(name: &str) -> String {
    let mut clean = String::from(if name.starts_with(|c: char| c.is_ascii_digit()) { "_" } else { "" });
    for byte in name.bytes() {
        match byte {
            b' ' => clean.push('_'),
            _ if byte.is_ascii_alphanumeric() || b"$._-".contains(&byte) => clean.push(byte.into()),
            _ => _ = write!(clean, "{byte:X}"),
        }
    }
    clean
}

impl Names {
    /// Names a region's own values before those of the regions inside it. In the custom form, sibling regions reuse
    /// numbers.
    pub fn assign(ir: &Ir, root: Op, is_generic: bool) -> Names {
        let (labels, blocks) = (vec![Label::default(); ir.value_capacity()], vec![0; ir.block_capacity()]);
        let (texts, visible, taken, counters) = Default::default();
        let mut names = Names { labels, blocks, texts, visible, taken, counters, is_generic };
        names.name_results(ir, root);
        let mut pending: Vec<_> = root.regions(ir).iter().map(|&r| (r, names.counters, names.visible.len())).collect();
        while let Some((region, counters, visible)) = pending.pop() {
            if !is_generic {
                names.counters = counters;
            }
            names.visible.drain(visible..).for_each(|text| _ = names.taken.remove(&text));
            let inner = names.name_region(ir, region);
            pending.extend(inner.into_iter().map(|region| (region, names.counters, names.visible.len())));
        }
        names
    }

    /// Returns the regions directly inside.
    fn name_region(&mut self, ir: &Ir, region: Region) -> Vec<Region> {
        if let Some(parent) = region.parent_op(ir).filter(|_| !self.is_generic)
            && let Some(hook) = parent.def(ir).names
        {
            hook(parent, ir, &mut |value, name| {
                if value.argument_of(ir).is_some_and(|block| block.region(ir) == Some(region)) {
                    self.labels[value.index()] = self.named(name);
                }
            });
        }
        let mut inner = Vec::new();
        for (block, number) in region.blocks(ir).zip(0..) {
            self.blocks[block.index()] = number;
            for argument in block.arguments(ir) {
                if matches!(self.labels[argument.index()].stem, Stem::Unknown) {
                    self.labels[argument.index()] = if number == 0 { self.next_argument() } else { self.next_number() };
                }
            }
            for op in block.ops(ir) {
                self.name_results(ir, op);
                inner.extend(op.regions(ir));
            }
        }
        inner
    }

    fn next_argument(&mut self) -> Label {
        self.counters.arguments += 1;
        Label { stem: Stem::Argument(self.counters.arguments - 1), member: 0, members: 1 }
    }

    fn next_number(&mut self) -> Label {
        self.counters.values += 1;
        Label { stem: Stem::Number(self.counters.values - 1), member: 0, members: 1 }
    }

    fn named(&mut self, name: &str) -> Label {
        if name.is_empty() {
            return self.next_number();
        }
        let mut text = sanitize(name);
        let stem = text.len();
        while self.taken.contains(&*text) {
            text.truncate(stem);
            text.push('_');
            text.push_str(itoa::Buffer::new().format(self.counters.conflicts));
            self.counters.conflicts += 1;
        }
        let text: Rc<str> = text.into();
        self.taken.insert(text.clone());
        self.visible.push(text.clone());
        self.texts.push(text);
        Label { stem: Stem::Text(self.texts.len() as u32 - 1), member: 0, members: 1 }
    }

    /// A result that has no name of its own joins the one before it.
    fn name_results(&mut self, ir: &Ir, op: Op) {
        let (results, def) = (op.results(ir), op.def(ir));
        let Some(first) = results.first() else { return };
        match (def.names, def.result_name) {
            _ if self.is_generic => {}
            (Some(hook), _) => hook(op, ir, &mut |value, name| {
                if value.defining_op(ir) == Some(op) {
                    self.labels[value.index()] = self.named(name);
                }
            }),
            (None, Some(name)) => self.labels[first.index()] = self.named(name),
            (None, None) => {}
        }
        if matches!(self.labels[first.index()].stem, Stem::Unknown) {
            self.labels[first.index()] = self.next_number();
        }
        let mut rest = results;
        while let [head, tail @ ..] = rest {
            let members = 1 + tail.iter().take_while(|v| matches!(self.labels[v.index()].stem, Stem::Unknown)).count();
            let stem = self.labels[head.index()].stem;
            for (value, member) in rest[..members].iter().zip(0..) {
                self.labels[value.index()] = Label { stem, member, members: members as u32 };
            }
            rest = &rest[members..];
        }
    }

    /// Prints `value` under the name of `other`.
    pub fn share(&mut self, value: Value, other: Value) {
        self.labels[value.index()] = self.labels[other.index()];
    }

    pub fn block_number(&self, block: Block) -> u32 {
        self.blocks[block.index()]
    }

    fn write_stem(&self, p: &mut Printer, stem: Stem) {
        match stem {
            Stem::Unknown => p.text("<<UNKNOWN SSA VALUE>>"),
            Stem::Number(number) => p.text("%").int(number),
            Stem::Argument(number) => p.text("%arg").int(number),
            Stem::Text(index) => p.text("%").text(&self.texts[index as usize]),
        };
    }

    /// `%name` or `%name#1`.
    pub fn write_use(&self, p: &mut Printer, value: Value) {
        let label = self.labels[value.index()];
        self.write_stem(p, label.stem);
        if label.members > 1 {
            p.text("#").int(label.member);
        }
    }

    /// `%name` or `%name:2`; returns how many results that names.
    pub fn write_definition(&self, p: &mut Printer, first: Value) -> usize {
        let label = self.labels[first.index()];
        self.write_stem(p, label.stem);
        if label.members > 1 {
            p.text(":").int(label.members);
        }
        label.members.max(1) as usize
    }
}
