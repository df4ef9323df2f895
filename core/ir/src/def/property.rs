//! Kinds of property: what attribute one holds, how it is written, and what its accessor returns.

use crate::prelude::*;

/// A kind of property. [`property!`](crate::property) and [`enumeration!`](crate::enumeration) declare more.
pub trait Property {
    type Value<'c>;

    const KIND: PropertyKind;

    /// The value, if the attribute is of this kind.
    fn get(cx: &Context, attr: Attr) -> Option<Self::Value<'_>>;

    /// The value of a property of an op that fits its schema.
    fn verified(cx: &Context, attr: Option<Attr>) -> Self::Value<'_> {
        attr.and_then(|attr| Self::get(cx, attr)).expect("an op that does not fit its schema is quarantined")
    }
}

#[derive(Clone, Copy)]
pub struct PropertyKind {
    pub what: &'static str,
    pub syntax: AttrSyntax,
    pub accepts: fn(&Context, Attr) -> bool,
}

impl PropertyKind {
    pub const fn new<P: Property>(what: &'static str, syntax: AttrSyntax) -> PropertyKind {
        PropertyKind { what, syntax, accepts: |cx, attr| P::get(cx, attr).is_some() }
    }
}

/// How a property is written where a format string names it.
#[derive(Clone, Copy)]
pub enum AttrSyntax {
    /// As any attribute.
    Full,
    /// Without its type, which is this one.
    Typed(Type),
    /// A string, written `@name`.
    SymbolName,
    /// A dense array of this element, written `[1, 2]`.
    DenseArray(Type),
    Enum(&'static EnumDef),
    /// A dialect's attribute without its `#dialect.name`.
    Stripped(&'static ItemDef),
    /// Nothing: the optional group around it says whether it is there.
    Unit,
    Custom(fn(&mut Parser) -> Result<Attr>, fn(&mut Printer, Attr)),
}

/// A property of an op, or a field of an [`ItemBody::Struct`].
#[derive(Clone, Copy)]
pub struct PropertyDef {
    /// Its name in the IR.
    pub name: &'static str,
    pub accessor: &'static str,
    pub kind: PropertyKind,
    pub is_optional: bool,
    /// Written in the kind's syntax.
    pub default: Option<&'static str>,
}

impl PropertyDef {
    pub const fn new<P: Property>(name: &'static str) -> PropertyDef {
        let is_optional = matches!(P::KIND.syntax, AttrSyntax::Unit);
        PropertyDef { name, accessor: name, kind: P::KIND, is_optional, default: None }
    }

    pub const fn named(self, name: &'static str) -> PropertyDef {
        PropertyDef { name, ..self }
    }

    pub const fn optional(self, is_optional: bool) -> PropertyDef {
        PropertyDef { is_optional, ..self }
    }

    pub const fn default(self, text: &'static str) -> PropertyDef {
        PropertyDef { default: Some(text), ..self }
    }

    pub fn default_value(&self, cx: &Context) -> Option<Attr> {
        let parsed = Parser::new(cx, self.default?).property(self.kind.syntax);
        Some(parsed.expect("a default is written in its property's syntax"))
    }

    /// Checks the value, or the lack of one.
    pub fn check(&self, cx: &Context, value: Option<Attr>) -> Result {
        let PropertyDef { name, kind, .. } = self;
        let what = || if let AttrSyntax::Enum(def) = kind.syntax { def.describe() } else { kind.what.into() };
        match value {
            Some(attr) if !(kind.accepts)(cx, attr) => bail!("needs '{name}' to be {}, not {}", what(), attr.show(cx)),
            None if !self.is_optional => bail!("needs the attribute '{name}', which is {}", what()),
            _ => Ok(()),
        }
    }
}

/// A flag that is set by being present.
pub struct UnitAttr;

impl Property for UnitAttr {
    type Value<'c> = bool;

    const KIND: PropertyKind = PropertyKind::new::<Self>("a unit attribute", AttrSyntax::Unit);

    fn get(_: &Context, attr: Attr) -> Option<bool> {
        (attr == Attr::UNIT).then_some(true)
    }

    fn verified(_: &Context, attr: Option<Attr>) -> bool {
        attr.is_some()
    }
}

fn int_of(cx: &Context, attr: Attr, ty: Type) -> Option<i64> {
    attr.as_i64(cx).filter(|_| attr.ty(cx) == Some(ty))
}

fn float_of(cx: &Context, attr: Attr, ty: Type) -> Option<Float> {
    attr.as_float(cx).filter(|_| attr.ty(cx) == Some(ty))
}

/// The items of an array, if each is a `P`.
pub fn array_of<P: Property>(cx: &Context, attr: Attr) -> Option<&[Attr]> {
    attr.as_array(cx).filter(|items| items.iter().all(|&item| P::get(cx, item).is_some()))
}

use AttrSyntax::{DenseArray, Full, SymbolName, Typed};

property! {
    AnyAttr: "any attribute", Full, |_, attr| -> Attr { Some(attr) }
    TypedAttr: "an attribute with a type", Full, |cx, attr| -> Attr { attr.ty(cx).map(|_| attr) }
    BoolAttr: "true or false", Typed(Type::I1), |_, attr| -> bool { attr.as_bool() }
    I8Attr: "an i8", Typed(Type::I8), |cx, attr| -> i64 { int_of(cx, attr, Type::I8) }
    I32Attr: "an i32", Typed(Type::I32), |cx, attr| -> i64 { int_of(cx, attr, Type::I32) }
    I64Attr: "an i64", Typed(Type::I64), |cx, attr| -> i64 { int_of(cx, attr, Type::I64) }
    IndexAttr: "an index", Typed(Type::INDEX), |cx, attr| -> i64 { int_of(cx, attr, Type::INDEX) }
    IntAttr<'c>: "an integer", Full, |cx, attr| -> &'c Int { attr.as_int(cx) }
    F32Attr: "an f32", Typed(Type::F32), |cx, attr| -> Float { float_of(cx, attr, Type::F32) }
    F64Attr: "an f64", Typed(Type::F64), |cx, attr| -> Float { float_of(cx, attr, Type::F64) }
    StrAttr<'c>: "a string", Typed(Type::NONE), |cx, attr| -> &'c str { attr.as_str(cx) }
    SymbolNameAttr: "a string", SymbolName, |cx, attr| -> Name { attr.as_name(cx) }
    SymbolAttr<'c>: "a symbol", Full, |cx, attr| -> &'c [Name] { attr.as_symbol(cx) }
    FlatSymbolAttr: "a symbol without '::'", Full, |cx, attr| -> Name { attr.as_flat_symbol(cx) }
    TypeAttr: "a type", Full, |cx, attr| -> Type { attr.as_type(cx) }
    FunctionTypeAttr<'c>: "a function type", Full, |cx, attr| -> (&'c [Type], &'c [Type]) {
        attr.as_type(cx)?.as_function(cx)
    }
    ArrayAttr<'c>: "an array", Full, |cx, attr| -> &'c [Attr] { attr.as_array(cx) }
    DictAttr: "a dictionary", Full, |cx, attr| -> Attr { attr.as_dict(cx).map(|_| attr) }
    DictArrayAttr<'c>: "an array of dictionaries", Full, |cx, attr| -> &'c [Attr] { array_of::<DictAttr>(cx, attr) }
    /// `[1, 2]`, an array of attributes.
    I64ListAttr: "an array of i64", Full, |cx, attr| -> Dims {
        attr.as_array(cx)?.iter().map(|&item| I64Attr::get(cx, item)).collect()
    }
    /// `array<i64: 1, 2>`.
    DenseI64ArrayAttr<'c>: "an array<i64>", DenseArray(Type::I64), |cx, attr| -> &'c [i64] { attr.as_i64_array(cx) }
    DenseI32ArrayAttr<'c>: "an array<i32>", DenseArray(Type::I32), |cx, attr| -> &'c [i32] { attr.as_i32_array(cx) }
    DenseBoolArrayAttr<'c>: "an array<i1>", DenseArray(Type::I1), |cx, attr| -> &'c [u8] { attr.as_bool_array(cx) }
    ElementsAttr: "dense, sparse or resource data", Full, |cx, attr| -> Attr { attr.is_elements(cx).then_some(attr) }
    DenseIntsAttr<'c>: "dense integers", Full, |cx, attr| -> &'c Dense {
        attr.as_dense(cx).filter(|dense| dense.ty().element(cx).is_int_or_index(cx))
    }
    AffineMapAttr<'c>: "an affine map", Full, |cx, attr| -> &'c AffineMap { attr.as_map(cx) }
    IntegerSetAttr<'c>: "an integer set", Full, |cx, attr| -> &'c IntegerSet { attr.as_set(cx) }
}
