//! Attributes, locations, and the types and attributes of dialects.

use crate::attrs::{FileRange, LocKind, Part};
use crate::prelude::*;

/// When the type after an attribute is left out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Elide {
    Never,
    /// If it is `i64` or `f64`, which a bare number has.
    Default,
    Always,
}

/// Whether `#dialect.body` reads back, or it has to be `#dialect<body>`.
fn is_pretty(body: &str) -> bool {
    let rest = body.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '.' || c == '_');
    body.starts_with(|c: char| c.is_ascii_alphabetic())
        && (rest.is_empty() || rest.starts_with('<') && rest.ends_with('>'))
}

impl Printer<'_> {
    pub fn attr(&mut self, attr: Attr) -> &mut Self {
        self.attr_eliding(attr, Elide::Never)
    }

    pub fn attr_without_type(&mut self, attr: Attr) -> &mut Self {
        self.attr_eliding(attr, Elide::Always)
    }

    /// An attribute as it stands in an array, where `i64` and `f64` are implied.
    pub fn attr_in_list(&mut self, attr: Attr) -> &mut Self {
        self.attr_eliding(attr, Elide::Default)
    }

    fn attr_eliding(&mut self, attr: Attr, elide: Elide) -> &mut Self {
        if self.abbreviate(Part::Attr(attr)) { self } else { self.attr_in_full(attr, elide) }
    }

    /// Writes a part out, even if it has an alias.
    pub(super) fn part(&mut self, part: Part) -> &mut Self {
        match part {
            Part::Type(ty) => self.type_in_full(ty),
            Part::Attr(attr) => self.attr_in_full(attr, Elide::Never),
        }
    }

    /// `{a = 1, b}`.
    pub fn dict<'n>(&mut self, entries: impl IntoIterator<Item = (&'n [u8], Attr)>) -> &mut Self {
        self.text("{").separated(entries, |p, (name, value)| match value {
            Attr::UNIT => p.word_or_string(name),
            _ => p.word_or_string(name).text(" = ").attr(value),
        });
        self.text("}")
    }

    /// A float without its type.
    pub fn float(&mut self, value: Float) -> &mut Self {
        value.write_mlir(&mut self.out);
        self
    }

    fn attr_in_full(&mut self, attr: Attr, elide: Elide) -> &mut Self {
        let cx = self.cx;
        let mut is_implied = false;
        match attr.kind(cx) {
            AttrKind::Unit => self.text("unit"),
            AttrKind::Int(Type::I1, value) => return self.text(if value.is_zero() { "false" } else { "true" }),
            AttrKind::Int(ty, value) => {
                value.write_decimal(!ty.is_unsigned(cx), &mut self.out);
                is_implied = *ty == Type::I64;
                &mut *self
            }
            AttrKind::Float(ty, value) => {
                is_implied = !value.write_mlir(&mut self.out) && *ty == Type::F64;
                &mut *self
            }
            AttrKind::String(text, _) => self.string(text.bytes(cx)),
            AttrKind::Type(ty) => self.ty(*ty),
            AttrKind::Array(items) => self.text("[").separated(items, |p, &item| p.attr_in_list(item)).text("]"),
            AttrKind::Dict(entries) => self.dict(entries.iter().map(|&(name, value)| (name.bytes(cx), value))),
            AttrKind::Symbol(path) => {
                path[1..].iter().fold(self.symbol_name(path[0]), |p, &name| p.text("::").symbol_name(name))
            }
            AttrKind::DenseArray { element, data } => {
                self.text("array<").ty(*element).text(if data.is_empty() { "" } else { ": " });
                self.array_elements(attr).text(">")
            }
            AttrKind::Dense(_) | AttrKind::DenseStrings { .. } | AttrKind::Sparse { .. } => self.elements(attr),
            AttrKind::Resource { key, .. } => {
                self.resources.push(*key);
                self.text("dense_resource<").word_or_string(key.bytes(cx)).text(">")
            }
            AttrKind::AffineMap(map) => self.text("affine_map<").affine_map(map).text(">"),
            AttrKind::IntegerSet(set) => self.text("affine_set<").integer_set(set).text(">"),
            AttrKind::Strided { strides, offset } => {
                self.text("strided<[").separated(strides, |p, &stride| p.int_or_dynamic(stride)).text("]");
                if *offset == 0 { self.text(">") } else { self.text(", offset: ").int_or_dynamic(*offset).text(">") }
            }
            AttrKind::Distinct { id, value } => {
                let number = self.distinct_number(*id);
                self.text("distinct[").int(number).text("]<");
                if *value == Attr::UNIT { self.text(">") } else { self.attr(*value).text(">") }
            }
            AttrKind::Loc(location) => self.text("loc(").location_in_full(location).text(")"),
            AttrKind::Dialect(item) => self.item("#", item),
            AttrKind::Opaque { dialect, data, .. } => self.opaque("#", *dialect, *data),
        };
        match attr.ty(cx).filter(|&ty| ty != Type::NONE) {
            Some(ty) if elide == Elide::Never || (elide == Elide::Default && !is_implied) => self.text(" : ").ty(ty),
            _ => self,
        }
    }

    /// Distinct attributes are numbered in the order that they are printed.
    fn distinct_number(&mut self, id: u32) -> usize {
        let next = self.distinct.len();
        *self.distinct.entry(id).or_insert(next)
    }

    /// What stands inside `loc(...)`.
    pub(super) fn location(&mut self, attr: Attr) -> &mut Self {
        match attr.as_loc(self.cx) {
            Some(location) if !self.abbreviate(Part::Attr(attr)) => self.location_in_full(location),
            _ => self,
        }
    }

    fn location_in_full(&mut self, location: &LocKind) -> &mut Self {
        let cx = self.cx;
        match *location {
            LocKind::Unknown => self.text("unknown"),
            LocKind::File(FileRange { file, start, end }) => {
                self.string(file.bytes(cx)).text(":").int(start.0).text(":").int(start.1);
                match end {
                    _ if end == start => self,
                    (line, column) if line == start.0 => self.text(" to :").int(column),
                    (line, column) => self.text(" to ").int(line).text(":").int(column),
                }
            }
            LocKind::Name { name, child: Attr::UNKNOWN_LOC } => self.string(name.bytes(cx)),
            LocKind::Name { name, child } => self.string(name.bytes(cx)).text("(").location(child).text(")"),
            LocKind::CallSite { callee, caller } => {
                self.text("callsite(").location(callee).text(" at ").location(caller).text(")")
            }
            LocKind::Fused { ref parts, metadata } => {
                metadata.iter().fold(self.text("fused"), |p, &attr| p.text("<").attr(attr).text(">"));
                self.text("[").separated(parts, |p, &part| p.location(part)).text("]")
            }
        }
    }

    pub(super) fn opaque(&mut self, sigil: &str, dialect: Name, data: Name) -> &mut Self {
        let (dialect, data) = (dialect.as_str(self.cx), data.as_str(self.cx));
        self.text(sigil).text(dialect);
        if is_pretty(data) { self.text(".").text(data) } else { self.text("<").text(data).text(">") }
    }

    pub(super) fn item(&mut self, sigil: &str, item: &Item) -> &mut Self {
        let (dialect, name) = item.def.split_name();
        let dot = self.text(sigil).text(dialect).out.len();
        self.text(".").text(name).item_body(item);
        if is_pretty(&self.out[dot + 1..]) {
            return self;
        }
        self.out.replace_range(dot..=dot, "<");
        self.text(">")
    }

    /// What follows the name of a dialect's type or attribute.
    pub fn item_body(&mut self, item: &Item) -> &mut Self {
        match item.def.body {
            ItemBody::None => self,
            ItemBody::Enum(def) => {
                let words = def.spell(item.params[0].as_i64(self).unwrap_or(0) as u32);
                let angled = matches!(def.storage, EnumStorage::Angled(_));
                if angled { self.text("<").text(&words).text(">") } else { self.text(" ").text(&words) }
            }
            ItemBody::Struct(fields) => self.struct_fields(fields, &item.params),
            ItemBody::Custom(_, print) => {
                print(self, &item.params);
                self
            }
        }
    }

    /// `<a = 1, b = 2>`, without the fields that are absent or have their default.
    pub fn struct_fields(&mut self, fields: &[PropertyDef], values: &[Attr]) -> &mut Self {
        let cx = self.cx;
        let shown =
            fields.iter().zip(values).filter(|&(field, &value)| value != field.default_value(cx).unwrap_or(Attr::UNIT));
        self.text("<")
            .separated(shown, |p, (field, &value)| p.text(field.name).text(" = ").property(field.kind.syntax, value));
        self.text(">")
    }

    /// An attribute in the syntax of a kind of property.
    pub fn property(&mut self, syntax: AttrSyntax, attr: Attr) -> &mut Self {
        match (syntax, attr.kind(self.cx)) {
            (AttrSyntax::Unit, _) => self,
            (AttrSyntax::Typed(_), _) => self.attr_without_type(attr),
            (AttrSyntax::SymbolName, &AttrKind::String(name, _)) => self.symbol_name(name),
            (AttrSyntax::DenseArray(_), AttrKind::DenseArray { .. }) => self.text("[").array_elements(attr).text("]"),
            (AttrSyntax::Enum(def), AttrKind::Int(..)) => {
                let words = def.spell(def.bits(self, attr).unwrap_or(0));
                self.word_or_string(words.as_bytes())
            }
            (AttrSyntax::Enum(_) | AttrSyntax::Stripped(_), AttrKind::Dialect(item)) => self.item_body(item),
            (AttrSyntax::Custom(_, print), _) => {
                print(self, attr);
                self
            }
            _ => self.attr(attr),
        }
    }
}
