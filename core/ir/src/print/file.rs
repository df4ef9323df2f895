//! A whole file: alias definitions, an op, and metadata.

use rustc_hash::FxHashSet;

use super::aliases::Stage;
use super::{Held, LazyText};
use crate::attrs::{Blob, ExternalValue};
use crate::prelude::*;

/// What a stretch of printed text shows.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Mark {
    /// A whole op, with its regions.
    Op(Op),
    /// A definition or a use. Results that share a name are marked as the first.
    Value(Value),
}

pub struct Printed {
    pub text: String,
    /// Empty unless [`PrintOptions::marks`] is set.
    pub marks: Vec<(Mark, Span)>,
}

/// Prints a verified op. In local scope, the text does not end in a line break.
pub fn print_op(ir: &Ir, op: Op, options: PrintOptions) -> Result<Printed> {
    print(ir, op, options, None).map(OpPrinter::finish)
}

/// Like [`print_op`], for text that goes to a file.
pub fn print_op_lazily(ir: &Ir, op: Op, options: PrintOptions) -> Result<LazyText> {
    let mut p = print(ir, op, options, Some(Held::default()))?;
    Ok(LazyText { held: p.held.take().unwrap_or_default(), text: p.finish().text })
}

fn print(ir: &Ir, op: Op, options: PrintOptions, held: Option<Held>) -> Result<OpPrinter<'_>> {
    let mut p = OpPrinter::new(ir, op, options);
    p.held = held;
    p.aliases.stage = if options.local_scope { Stage::Off } else { Stage::Collecting };
    p.op(op);
    if p.aliases.any_found() {
        p.aliases.assign_names();
        (p.out, p.resources, p.distinct, p.marks) = Default::default();
        p.held.iter_mut().for_each(|held| *held = Held::default());
        p.alias_definitions(false);
        p.op(op);
    }
    if !options.local_scope {
        p.text("\n").alias_definitions(true);
        p.metadata();
    }
    if p.is_full() {
        return Err(op.error(ir, format!("would print more than the limit of {} bytes", ir.limits.output_bytes)));
    }
    Ok(p)
}

impl Printer<'_> {
    fn alias_definitions(&mut self, is_late: bool) {
        for at in 0..self.aliases.list.len() {
            let alias = &self.aliases.list[at];
            if alias.is_late == is_late {
                let part = alias.part;
                self.out.push_str(&alias.name);
                self.text(" = ").part(part).text("\n");
            }
        }
    }

    fn blob_string(&mut self, blob: &Blob) {
        self.text("\"0x").hex(&blob.alignment.to_le_bytes()).shared_hex(&blob.data).text("\"");
    }

    /// `name: {` and the entries on lines of their own, at `depth`.
    fn section<T>(&mut self, depth: usize, name: &str, entries: &[T], mut entry: impl FnMut(&mut Self, &T)) {
        let indent = "  ".repeat(depth);
        self.text(name).text(": {");
        for (position, value) in entries.iter().enumerate() {
            entry(self.text(if position == 0 { "\n" } else { ",\n" }).text(&indent).text("  "), value);
        }
        self.text("\n").text(&indent).text("}");
    }

    fn metadata(&mut self) {
        let cx = self.cx;
        let mut seen = FxHashSet::default();
        let used = self.resources.iter().filter(|&&key| seen.insert(key));
        let blobs: Vec<_> = used.filter_map(|&key| Some((key, cx.blob(key)?))).collect();
        let resources = cx.resources();
        let external: Vec<_> = resources.external.iter().filter(|group| !group.entries.is_empty()).collect();
        if blobs.is_empty() && external.is_empty() {
            return;
        }
        self.text("\n{-#\n  ");
        if !blobs.is_empty() {
            self.section(1, "dialect_resources", &[()], |p, ()| {
                p.section(2, "builtin", &blobs, |p, (key, blob)| {
                    p.word_or_string(key.bytes(cx)).text(": ").blob_string(blob)
                })
            });
            self.text(if external.is_empty() { "" } else { ",\n  " });
        }
        if !external.is_empty() {
            self.section(1, "external_resources", &external, |p, group| {
                p.section(2, group.name.as_str(cx), &group.entries, |p, (key, value)| {
                    p.word_or_string(key.bytes(cx)).text(": ");
                    match value {
                        ExternalValue::Bool(flag) => write!(p, "{flag}"),
                        ExternalValue::String(text) => _ = p.string(text.bytes(cx)),
                        ExternalValue::Blob(blob) => p.blob_string(blob),
                    }
                })
            });
        }
        self.text("\n#-}\n");
    }
}
