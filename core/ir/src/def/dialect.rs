//! A dialect: a name, and lists of definitions.

use super::Interface;
use crate::prelude::*;

/// Write one as `Dialect { ops: &[OPS], ..Dialect::new("name") }`.
pub struct Dialect {
    pub name: &'static str,
    pub ops: &'static [&'static [&'static OpDef]],
    pub types: &'static [&'static ItemDef],
    pub attrs: &'static [&'static ItemDef],
    /// Whether ops that it does not define are accepted, as unregistered ones.
    pub is_open: bool,
    /// Describes the constant op for the result of a fold.
    pub constant: Option<fn(&Context, Attr, Type) -> Option<NewOp>>,
    /// Canonicalizations of other dialects' ops, by the op's name; `""` stands for every op.
    pub patterns: &'static [(&'static str, &'static [Pattern])],
    /// Checks a discardable attribute whose name starts with this dialect's.
    pub verify_attr: Option<fn(Op, &Ir, &str, Attr) -> Result>,
    /// Sees each of its ops as soon as it is parsed, before any check, and may rewrite an older spelling. If it
    /// replaces the op, the last op of the block gets the names.
    pub upgrade: Option<fn(Op, &mut Rewriter) -> Result>,
    pub interfaces: &'static [Interface],
}

impl Dialect {
    pub const fn new(name: &'static str) -> Dialect {
        Dialect {
            name,
            ops: &[],
            types: &[],
            attrs: &[],
            is_open: false,
            constant: None,
            patterns: &[],
            verify_attr: None,
            upgrade: None,
            interfaces: &[],
        }
    }

    pub fn ops(&self) -> impl Iterator<Item = &'static OpDef> + use<> {
        self.ops.iter().flat_map(|group| group.iter().copied())
    }

    pub fn interface<T: std::any::Any>(&self) -> Option<&'static T> {
        self.interfaces.iter().find_map(|&interface| super::op::downcast(interface))
    }
}
