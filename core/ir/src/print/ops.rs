//! Ops, blocks and regions.

use std::ops::{Deref, DerefMut};

use super::aliases::Stage;
use super::names::Names;
use super::{Mark, Printed};
use crate::attrs::Part;
use crate::def::SEGMENT_SIZES;
use crate::prelude::*;

/// Whether an op's own syntax can say all of it. If not, it is printed in the generic form.
pub struct FitsSyntax(pub fn(Op, &Ir) -> bool);

/// What the printer shows of a region.
#[derive(Clone, Copy)]
pub struct RegionStyle {
    /// The entry block's label, if it has arguments.
    pub arguments: bool,
    /// The entry block's terminator.
    pub terminator: bool,
    /// The entry block's label, if it has no ops.
    pub empty_block: bool,
}

impl RegionStyle {
    pub const FULL: RegionStyle = RegionStyle { arguments: true, terminator: true, empty_block: false };
    /// For a region whose arguments the op's syntax declares.
    pub const BODY: RegionStyle = RegionStyle { arguments: false, ..RegionStyle::FULL };

    pub fn terminator(self, terminator: bool) -> RegionStyle {
        RegionStyle { terminator, ..self }
    }
}

/// A [`Printer`] that also knows the names of values and blocks.
pub struct OpPrinter<'a> {
    pub(super) printer: Printer<'a>,
    pub(super) ir: &'a Ir,
    pub(super) names: Names,
    pub(super) marks: Vec<(Mark, Span)>,
    indent: usize,
    default_dialect: Option<&'static str>,
}

impl<'a> Deref for OpPrinter<'a> {
    type Target = Printer<'a>;

    fn deref(&self) -> &Printer<'a> {
        &self.printer
    }
}

impl DerefMut for OpPrinter<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.printer
    }
}

/// Repeats methods of [`Printer`], so that a chain of calls can go on with those of [`OpPrinter`].
macro_rules! chained {
    ($($method:ident($($argument:ident: $ty:ty),*);)+) => {$(
        #[doc = concat!("See [`Printer::", stringify!($method), "`].")]
        #[inline]
        pub fn $method(&mut self, $($argument: $ty),*) -> &mut Self {
            self.printer.$method($($argument),*);
            self
        }
    )+};
}

impl<'a> OpPrinter<'a> {
    pub(super) fn new(ir: &'a Ir, root: Op, options: PrintOptions) -> OpPrinter<'a> {
        let (printer, names) = (Printer::new(ir, options), Names::assign(ir, root, options.generic));
        OpPrinter { printer, ir, names, marks: Vec::new(), indent: 0, default_dialect: Some("builtin") }
    }

    pub(super) fn finish(self) -> Printed {
        Printed { text: self.printer.out, marks: self.marks }
    }

    chained! {
        text(text: &str);
        int(value: impl itoa::Integer);
        int_list(values: &[i64]);
        ty(ty: Type);
        types(types: &[Type]);
        result_types(types: &[Type]);
        optional_arrow_types(types: &[Type]);
        function_type(inputs: &[Type], results: &[Type]);
        attr(attr: Attr);
        attr_without_type(attr: Attr);
        property(syntax: AttrSyntax, attr: Attr);
        symbol_name(name: Name);
    }

    /// The items, with commas between.
    pub fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut item: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        items.into_iter().enumerate().fold(self, |p, (at, value)| item(p.text(if at == 0 { "" } else { ", " }), value))
    }

    /// Starts a line at the indentation of the op.
    pub fn newline(&mut self) -> &mut Self {
        self.text("\n").indentation()
    }

    fn indentation(&mut self) -> &mut Self {
        (0..self.indent).fold(self, |p, _| p.text("  "))
    }

    /// Prints with one more level of indentation.
    pub fn indented(&mut self, inside: impl FnOnce(&mut Self)) -> &mut Self {
        self.indent += 1;
        inside(self);
        self.indent -= 1;
        self
    }

    fn mark(&mut self, mark: Mark, start: usize) {
        if self.options.marks {
            self.marks.push((mark, Span::new(start, self.printer.out.len())));
        }
    }

    pub fn value(&mut self, value: Value) -> &mut Self {
        let start = self.out.len();
        self.names.write_use(&mut self.printer, value);
        self.mark(Mark::Value(value), start);
        self
    }

    pub fn values(&mut self, values: &[Value]) -> &mut Self {
        self.separated(values, |p, &value| p.value(value))
    }

    /// The types of the values, with commas between.
    pub fn types_of(&mut self, values: &[Value]) -> &mut Self {
        self.separated(values, |p, value| p.ty(value.ty(p.ir)))
    }

    /// `(operand types) -> result types`.
    pub fn signature(&mut self, op: Op) -> &mut Self {
        self.function_type(&op.operand_types(self.ir), &op.result_types(self.ir))
    }

    /// An affine expression over values: the dimensions, then the symbols, which are written `symbol(%s)`.
    pub fn affine_expr_of(&mut self, expr: &AffineExpr, dims: &[Value], symbols: &[Value]) -> &mut Self {
        let names = &self.names;
        self.printer.affine_expr(expr, &mut |p, position, is_symbol| {
            if let Some(&value) = if is_symbol { symbols } else { dims }.get(position as usize) {
                names.write_use(p.text(if is_symbol { "symbol(" } else { "" }), value);
                p.text(if is_symbol { ")" } else { "" });
            }
        });
        self
    }

    pub fn successor(&mut self, block: Block) -> &mut Self {
        let number = self.names.block_number(block);
        self.text("^bb").int(number)
    }

    /// Prints the arguments of a region under the names of other values.
    pub fn shadow_arguments(&mut self, region: Region, names: &[Value]) {
        region.arguments(self.ir).iter().zip(names).for_each(|(&argument, &other)| self.names.share(argument, other));
    }

    /// `%name: type`, a dictionary unless it is empty, and the location.
    pub fn argument(&mut self, argument: Value, attrs: Attr) -> &mut Self {
        let ir = self.ir;
        self.value(argument).text(": ").ty(argument.ty(ir)).before_collecting(|p| _ = p.optional_dict(attrs));
        if self.options.debug_info {
            let location = Part::Attr(argument.loc(ir).attr(ir));
            self.collect(location, false);
            self.text(" ").part(location);
        }
        self
    }

    /// ` {...}`, unless the dictionary is empty.
    pub fn optional_dict(&mut self, dict: Attr) -> &mut Self {
        if dict == Attr::EMPTY_DICT { self } else { self.text(" ").attr(dict) }
    }

    fn collect(&mut self, part: Part, is_late: bool) {
        if self.aliases.stage == Stage::Collecting {
            self.printer.aliases.collect(self.ir, part, is_late);
        }
    }

    /// ` {...}` with the properties and attributes but those named, the segments, and defaults; or nothing.
    pub fn attr_dict(&mut self, op: Op, except: &[&str]) -> &mut Self {
        self.entries(" ", op, except)
    }

    /// The same after ` attributes`.
    pub fn attr_dict_with_keyword(&mut self, op: Op, except: &[&str]) -> &mut Self {
        self.entries(" attributes ", op, except)
    }

    fn entries(&mut self, prefix: &str, op: Op, except: &[&str]) -> &mut Self {
        let ir = self.ir;
        let slots = op.def(ir).schema.properties.iter().zip(op.properties(ir)).zip(op.info(ir).defaults(ir));
        let set = slots
            .filter(|((_, value), default)| value != default)
            .filter_map(|((def, value), _)| Some((def.name, (*value)?)));
        self.sorted_dict(prefix, set, op.attr_entries(ir), except)
    }

    /// Like [`OpPrinter::attr_dict`], but with the properties that have their default, and the segments.
    pub fn full_attr_dict(&mut self, op: Op, except: &[&str]) -> &mut Self {
        self.sorted_dict(" ", op.named_properties(self.ir), op.attr_entries(self.ir), except)
    }

    fn sorted_dict(
        &mut self,
        prefix: &str,
        properties: impl Iterator<Item = (&'static str, Attr)>,
        attrs: &[NamedAttr],
        except: &[&str],
    ) -> &mut Self {
        let attrs = attrs.iter().map(|&(name, value)| (name.bytes(self.ir), value));
        let all = properties.map(|(name, value)| (name.as_bytes(), value)).chain(attrs);
        let mut shown: SmallVec<[_; 4]> =
            all.filter(|entry| !except.iter().any(|name| name.as_bytes() == entry.0)).collect();
        if !shown.is_empty() {
            shown.order_by_key(|entry| entry.0);
            self.text(prefix).dict(shown);
        }
        self
    }

    pub fn region(&mut self, region: Region, style: RegionStyle) -> &mut Self {
        let ir = self.ir;
        let inner = region.parent_op(ir).and_then(|parent| parent.def(ir).default_dialect);
        let outer = std::mem::replace(&mut self.default_dialect, inner);
        self.text("{\n");
        for block in region.blocks(ir) {
            let is_entry = block.is_entry(ir);
            let is_empty = block.first_op(ir).is_none();
            if !is_entry || (style.empty_block && is_empty) || (style.arguments && !block.arguments(ir).is_empty()) {
                self.block_label(block);
            }
            let hidden = block.last_op(ir).filter(|op| is_entry && !style.terminator && op.has(ir, Traits::TERMINATOR));
            self.indent += 1;
            for op in block.ops(ir).take_while(|&op| Some(op) != hidden) {
                if !self.is_full() {
                    self.indentation().op(op).text("\n");
                }
            }
            self.indent -= 1;
        }
        self.default_dialect = outer;
        self.indentation().text("}")
    }

    fn block_label(&mut self, block: Block) {
        let ir = self.ir;
        self.indentation().successor(block);
        if !block.arguments(ir).is_empty() {
            self.text("(")
                .separated(block.arguments(ir), |p, &argument| p.argument(argument, Attr::EMPTY_DICT))
                .text(")");
        }
        let mut predecessors: Vec<_> = block.predecessors(ir).collect();
        predecessors.order_by_key(|&block| self.names.block_number(block));
        match predecessors.len() {
            0 if block.is_entry(ir) => self.text(":"),
            0 => self.text(":  // no predecessors"),
            1 => self.text(":  // pred: "),
            many => self.text(":  // ").int(many).text(" preds: "),
        };
        self.separated(predecessors, Self::successor).text("\n");
    }

    pub(super) fn op(&mut self, op: Op) -> &mut Self {
        let (ir, start) = (self.ir, self.out.len());
        let location = self.options.debug_info.then(|| op.loc(ir).attr(ir));
        location.iter().for_each(|&location| self.collect(Part::Attr(location), true));
        let mut unnamed = op.results(ir);
        while let Some(&first) = unnamed.first() {
            let start = self.out.len();
            unnamed = &unnamed[self.names.write_definition(&mut self.printer, first)..];
            self.mark(Mark::Value(first), start);
            self.text(if unnamed.is_empty() { " = " } else { ", " });
        }
        self.op_after_names(op);
        if let Some(location) = location.filter(|_| self.aliases.stage != Stage::Collecting) {
            self.text(" loc(").location(location).text(")");
        }
        self.mark(Mark::Op(op), start);
        self
    }

    /// An op without its results' names and its location.
    pub fn op_after_names(&mut self, op: Op) -> &mut Self {
        let ir = self.ir;
        let (name, def) = (op.name(ir), op.def(ir));
        let loses_something =
            def.syntax.is_some() && op.interface::<FitsSyntax>(ir).is_some_and(|fits| !fits.0(op, ir));
        if self.options.generic || loses_something || (def.syntax.is_none() && def.schema.syntax.is_none()) {
            self.string(name.as_bytes());
            return self.generic_op(op);
        }
        let short = self.default_dialect.and_then(|dialect| name.strip_prefix(dialect)?.strip_prefix('.'));
        self.text(short.filter(|short| !short.contains('.')).unwrap_or(name));
        match (def.syntax, op.info(ir).format()) {
            (Some((_, print)), _) => print(op, ir, self),
            (None, Some(format)) => self.follow(op, format, &format.steps),
            (None, None) => {}
        }
        self
    }

    /// The generic form, from the operands on.
    pub fn generic_op(&mut self, op: Op) -> &mut Self {
        let ir = self.ir;
        self.text("(").values(op.operands(ir)).text(")");
        if !op.successors(ir).is_empty() {
            self.text("[").separated(op.successors(ir), |p, &block| p.successor(block)).text("]");
        }
        self.before_collecting(|p| p.generic_properties(op));
        if !op.regions(ir).is_empty() {
            let style = RegionStyle { empty_block: true, ..RegionStyle::FULL };
            self.text(" (").separated(op.regions(ir), |p, &region| p.region(region, style)).text(")");
        }
        self.before_collecting(|p| _ = p.sorted_dict(" ", std::iter::empty(), op.attr_entries(ir), &[]));
        self.text(" : ").signature(op);
        if self.aliases.stage == Stage::Collecting {
            let attrs = op.attr_entries(ir).iter().map(|&(name, value)| (name.as_str(ir), value));
            let mut all: SmallVec<[_; 4]> = op
                .named_properties(ir)
                .filter(|p| p.0 != SEGMENT_SIZES)
                .map(|(name, value)| (name as &str, value))
                .chain(attrs)
                .collect();
            all.order_by_key(|entry| entry.0);
            all.iter().for_each(|entry| self.collect(Part::Attr(entry.1), false));
        }
        self
    }

    /// Prints attributes whose aliases are numbered later than they stand.
    fn before_collecting(&mut self, print: impl FnOnce(&mut Self)) {
        match self.aliases.stage {
            Stage::Collecting if self.aliases.any_found() => {}
            Stage::Collecting => {
                self.aliases.stage = Stage::Off;
                print(self);
                self.aliases.stage = Stage::Collecting;
            }
            Stage::Off | Stage::Named => print(self),
        }
    }

    fn generic_properties(&mut self, op: Op) {
        let ir = self.ir;
        match op.slots(ir) {
            slots if slots.iter().all(Option::is_none) => self,
            &[Some(opaque)] if !op.is_registered(ir) => self.text(" <").attr(opaque).text(">"),
            _ => self.sorted_dict(" <", op.named_properties(ir), &[], &[]).text(">"),
        };
    }
}
