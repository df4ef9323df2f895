//! Writing MLIR's text. [`Printer`] writes types and attributes; [`OpPrinter`] adds ops and regions.
//!
//! Aliases are defined before the IR that uses them, so printing first tries without, and starts again if it meets
//! something that gets one.

mod affine;
mod aliases;
mod attrs;
mod dense;
mod file;
mod format;
mod hex;
mod names;
mod ops;
mod types;

use std::fmt::Write;
use std::ops::Deref;

pub use file::{Mark, Printed, print_op, print_op_lazily};
use hex::Held;
pub use hex::LazyText;
pub use ops::{FitsSyntax, OpPrinter, RegionStyle};

use crate::attrs::Part;
use crate::prelude::*;
use aliases::Aliases;

#[derive(Clone, Copy, Default, Debug, PartialEq, Eq)]
pub struct PrintOptions {
    pub generic: bool,
    /// Print `loc(...)`.
    pub debug_info: bool,
    /// No aliases and no metadata.
    pub local_scope: bool,
    /// Leave out the data of constants with more elements.
    pub elide_larger_than: Option<u64>,
    /// Record where each op and value is, in [`Printed::marks`].
    pub marks: bool,
}

/// Appends text. `write!(p, ...)` works on it, and cannot fail.
pub struct Printer<'a> {
    pub cx: &'a Context,
    pub options: PrintOptions,
    out: String,
    /// Where the hex digits of large constants belong in `out`, if they are left for later.
    held: Option<Held>,
    /// Past this length, types and attributes print as nothing.
    limit: usize,
    aliases: Aliases,
    /// The text of the tensors, vectors and memrefs of plain numbers that were printed.
    shaped: rustc_hash::FxHashMap<Type, Box<str>>,
    /// The keys of the resources that were printed.
    resources: Vec<Name>,
    distinct: rustc_hash::FxHashMap<u32, usize>,
}

impl Deref for Printer<'_> {
    type Target = Context;

    fn deref(&self) -> &Context {
        self.cx
    }
}

impl<'a> Printer<'a> {
    /// A printer that uses no aliases.
    pub fn new(cx: &'a Context, options: PrintOptions) -> Printer<'a> {
        let limit = cx.limits.output_bytes.try_into().unwrap_or(usize::MAX);
        let (out, aliases, shaped, resources, distinct) = Default::default();
        Printer { cx, options, out, held: None, limit, aliases, shaped, resources, distinct }
    }

    pub fn finish(self) -> String {
        self.out
    }

    fn is_full(&self) -> bool {
        self.out.len().saturating_add(self.held.as_ref().map_or(0, |held| held.digits)) > self.limit
    }

    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    pub fn write_fmt(&mut self, arguments: std::fmt::Arguments) {
        _ = self.out.write_fmt(arguments);
    }

    #[inline]
    pub fn int(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.text(itoa::Buffer::new().format(value))
    }

    /// A number, or `?` for [`DYNAMIC`].
    pub fn int_or_dynamic(&mut self, value: i64) -> &mut Self {
        if value == DYNAMIC { self.text("?") } else { self.int(value) }
    }

    /// `[1, 2]`.
    pub fn int_list(&mut self, values: &[i64]) -> &mut Self {
        self.text("[").separated(values, |p, &value| p.int(value)).text("]")
    }

    /// The items, with commas between.
    pub fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut item: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (position, value) in items.into_iter().enumerate() {
            item(if position == 0 { self } else { self.text(", ") }, value);
        }
        self
    }

    /// A string literal.
    pub fn string(&mut self, bytes: &[u8]) -> &mut Self {
        self.out.push('"');
        for &byte in bytes {
            match byte {
                b'\\' => self.out.push_str("\\\\"),
                b' '..=b'~' if byte != b'"' => self.out.push(byte.into()),
                _ => write!(self, "\\{byte:02X}"),
            }
        }
        self.text("\"")
    }

    /// A bare word if it can be one, else a string literal.
    pub fn word_or_string(&mut self, name: &[u8]) -> &mut Self {
        match str::from_utf8(name) {
            Ok(word) if crate::parse::is_bare_word(name) => self.text(word),
            _ => self.string(name),
        }
    }

    /// `@name`.
    pub fn symbol_name(&mut self, name: Name) -> &mut Self {
        let bytes = name.bytes(self.cx);
        self.text("@").word_or_string(bytes)
    }
}

impl Part {
    fn show(self, cx: &Context) -> String {
        const LONGEST: usize = 200;
        let options = PrintOptions { elide_larger_than: Some(LONGEST as u64), ..PrintOptions::default() };
        let mut printer = Printer { limit: LONGEST, ..Printer::new(cx, options) };
        printer.part(self);
        let text = printer.out;
        if text.len() > LONGEST { format!("{}...", &text[..text.floor_char_boundary(LONGEST)]) } else { text }
    }
}

impl Type {
    /// The type for a message: cut short if it is very long.
    pub fn show(self, cx: &Context) -> String {
        Part::Type(self).show(cx)
    }
}

impl Attr {
    /// The attribute for a message: cut short if it is very long.
    pub fn show(self, cx: &Context) -> String {
        Part::Attr(self).show(cx)
    }
}
