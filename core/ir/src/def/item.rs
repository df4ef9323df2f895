//! The types and attributes of dialects. Both are a definition and a list of attributes.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::Interface;
use crate::prelude::*;

pub type Params = SmallVec<[Attr; 4]>;

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Item {
    pub def: &'static ItemDef,
    pub params: Params,
}

/// What follows the name.
#[derive(Clone, Copy)]
pub enum ItemBody {
    None,
    Enum(&'static EnumDef),
    /// `<a = 1, b = [2]>`, in any order. An absent field is its default, or [`Attr::UNIT`], and is not printed.
    Struct(&'static [PropertyDef]),
    /// Reads and writes everything after the name, brackets included.
    Custom(fn(&mut Parser) -> Result<Params>, fn(&mut Printer, &[Attr])),
}

/// The definition of a type or attribute. Two are equal only if they are the same static.
pub struct ItemDef {
    /// `dialect.name`.
    pub name: &'static str,
    pub body: ItemBody,
    /// Checks what the parser read.
    pub verify: Option<fn(&Context, &Item) -> Result>,
    /// The type of a typed attribute.
    pub type_of: Option<fn(&Context, &[Attr]) -> Type>,
    /// Makes the printer define an alias of this name.
    pub alias: Option<&'static str>,
    /// Data for hooks, when the definition is made at run time.
    pub extension: Option<Interface>,
}

/// An attribute's [`extension`](ItemDef::extension): it checks a tensor type that has the attribute as its encoding.
pub struct EncodingRule(pub fn(&Context, Type) -> Result);

/// The [`extension`](ItemDef::extension) of an older spelling, which the parser turns into this definition.
pub struct StandsFor(pub &'static ItemDef);

impl ItemDef {
    /// The extension, if it is a `T`.
    pub fn extension_as<T: std::any::Any>(&self) -> Option<&'static T> {
        super::op::downcast(self.extension?)
    }

    pub const fn new(name: &'static str, body: ItemBody) -> ItemDef {
        ItemDef { name, body, verify: None, type_of: None, alias: None, extension: None }
    }

    pub const fn verify(self, verify: fn(&Context, &Item) -> Result) -> ItemDef {
        ItemDef { verify: Some(verify), ..self }
    }

    pub const fn typed(self, type_of: fn(&Context, &[Attr]) -> Type) -> ItemDef {
        ItemDef { type_of: Some(type_of), ..self }
    }

    /// The dialect, and the name within it.
    pub fn split_name(&self) -> (&'static str, &'static str) {
        self.name.split_once('.').unwrap_or((self.name, ""))
    }
}

impl PartialEq for ItemDef {
    fn eq(&self, other: &ItemDef) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for ItemDef {}

impl Hash for ItemDef {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl fmt::Debug for ItemDef {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name)
    }
}
