//! Enums and sets of flags, as data.

use crate::prelude::*;

/// The attribute that holds an enum.
#[derive(Clone, Copy)]
pub enum EnumStorage {
    /// An integer of this type. A format string writes the bare case.
    Int(Type),
    /// `#dialect.name<case>`. A format string writes `<case>`.
    Angled(&'static str),
    /// `#dialect<name case>`. A format string writes the case after a space of its own.
    Spaced(&'static str),
}

impl EnumStorage {
    pub const fn name(self) -> &'static str {
        match self {
            EnumStorage::Int(_) => "",
            EnumStorage::Angled(name) | EnumStorage::Spaced(name) => name,
        }
    }
}

pub struct EnumDef {
    pub cases: &'static [(&'static str, u32)],
    /// What stands between flags; `None` for a plain enum.
    pub separator: Option<&'static str>,
    pub storage: EnumStorage,
    pub item: &'static ItemDef,
}

impl EnumDef {
    /// Whether the bits are a case, or a union of flags.
    pub fn holds(&self, bits: u32) -> bool {
        match self.separator {
            Some(_) => self.cases.iter().fold(bits, |left, case| left & !case.1) == 0,
            None => self.cases.iter().any(|case| case.1 == bits),
        }
    }

    pub fn attr(&self, cx: &Context, bits: u32) -> Attr {
        match self.storage {
            EnumStorage::Int(ty) => cx.int_attr(ty, bits.into()),
            _ => cx.dialect_attr(self.item, &[cx.i64_attr(bits.into())]),
        }
    }

    pub fn bits(&self, cx: &Context, attr: Attr) -> Option<u32> {
        let number = match self.storage {
            EnumStorage::Int(ty) => Some(attr).filter(|attr| attr.ty(cx) == Some(ty))?,
            _ => *attr.params(cx, self.item)?.first()?,
        };
        number.as_int(cx)?.to_u64()?.try_into().ok()
    }

    /// The bits of one case.
    pub fn case(&self, word: &str) -> Option<u32> {
        self.cases.iter().find(|case| case.0 == word).map(|case| case.1)
    }

    /// The bits of a case, or of flags with their separator between them.
    pub fn read(&self, text: &str) -> Option<u32> {
        match self.separator {
            Some(separator) => {
                text.split(separator.trim()).try_fold(0, |all, word| Some(all | self.case(word.trim())?))
            }
            None => self.case(text),
        }
    }

    pub fn spell(&self, bits: u32) -> String {
        if let Some(case) = self.cases.iter().find(|case| case.1 == bits) {
            return case.0.into();
        }
        let mut left = bits;
        let mut words = Vec::new();
        for &(word, flag) in self.cases {
            if flag != 0 && left & flag == flag {
                words.push(word);
                left &= !flag;
            }
        }
        words.join(self.separator.unwrap_or(""))
    }

    pub(crate) fn describe(&self) -> String {
        const SHOWN: usize = 16;
        let words: Vec<_> = self.cases.iter().take(SHOWN).map(|case| case.0).collect();
        let more = if self.cases.len() > SHOWN { ", ..." } else { "" };
        match self.storage {
            EnumStorage::Int(_) => format!("one of {}{more}", words.join(", ")),
            stored => format!("a #{} of {}{more}", stored.name(), words.join(", ")),
        }
    }
}
