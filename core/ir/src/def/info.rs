//! What a context works out once for each op name.

use std::cell::OnceCell;

use super::format::Format;
use crate::prelude::*;

handle! {
    /// An op's name, interned.
    OpKind
}

pub(crate) struct OpInfo {
    pub name: Box<str>,
    pub def: &'static OpDef,
    pub dialect: Option<&'static Dialect>,
    defaults: OnceCell<Defaults>,
    format: OnceCell<Option<Format>>,
}

struct Defaults {
    all: Box<[Option<Attr>]>,
    filled: Box<[Option<Attr>]>,
}

impl OpInfo {
    pub fn new(cx: &Context, name: &str, def: &'static OpDef) -> OpInfo {
        let dialect = name.split_once('.').and_then(|(prefix, _)| cx.dialect(prefix));
        OpInfo { name: name.into(), def, dialect, defaults: OnceCell::new(), format: OnceCell::new() }
    }

    /// An unregistered op has one slot, for whatever stood between `<` and `>`.
    pub fn slot_count(&self) -> usize {
        if self.def.is_registered() { self.def.schema.slot_count() } else { 1 }
    }

    fn both_defaults(&self, cx: &Context) -> &Defaults {
        self.defaults.get_or_init(|| {
            let slots = || (0..self.slot_count()).map(|slot| self.def.schema.properties.get(slot));
            Defaults {
                all: slots().map(|property| property?.default_value(cx)).collect(),
                filled: slots().map(|property| property.filter(|p| !p.is_optional)?.default_value(cx)).collect(),
            }
        })
    }

    /// The default of each slot.
    pub fn defaults(&self, cx: &Context) -> &[Option<Attr>] {
        &self.both_defaults(cx).all
    }

    /// The defaults that a new op gets.
    pub fn filled_defaults(&self, cx: &Context) -> &[Option<Attr>] {
        &self.both_defaults(cx).filled
    }

    pub fn format(&self) -> Option<&Format> {
        let compile = || Format::compile(self.def.schema).unwrap_or_else(|why| panic!("{}: {why}", self.name));
        self.format.get_or_init(compile).as_ref()
    }
}

impl OpDef {
    /// Panics if the format string or a default is malformed. A test calls it for every op.
    pub fn assert_well_formed(&'static self, cx: &Context) {
        let info = OpInfo::new(cx, self.name, self);
        info.format();
        for (property, default) in self.schema.properties.iter().zip(info.defaults(cx)) {
            assert!(default.is_none() || property.check(cx, *default).is_ok(), "{}: {}", self.name, property.name);
        }
    }
}
