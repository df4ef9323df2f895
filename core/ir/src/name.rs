//! Interned strings. MLIR's strings are bytes, and need not be UTF-8.

use std::borrow::Cow;

use crate::Context;
use crate::intern::Extent;

handle! {
    /// An interned string: an attribute's name, a symbol, the contents of a string attribute.
    Name
}

pub(crate) struct NameData {
    text: Box<str>,
    /// The real bytes, when they are not UTF-8 and `text` only approximates them.
    raw: Option<Box<[u8]>>,
}

impl NameData {
    fn bytes(&self) -> &[u8] {
        self.raw.as_deref().unwrap_or(self.text.as_bytes())
    }
}

impl Name {
    pub fn bytes(self, cx: &Context) -> &[u8] {
        cx.names.get(self.index()).bytes()
    }

    /// The text, with bytes that are not UTF-8 replaced.
    pub fn as_str(self, cx: &Context) -> &str {
        &cx.names.get(self.index()).text
    }
}

impl Context {
    pub fn name(&self, text: impl AsRef<[u8]>) -> Name {
        let make = |bytes: &[u8]| {
            let data = match String::from_utf8_lossy(bytes) {
                Cow::Borrowed(text) => NameData { text: text.into(), raw: None },
                Cow::Owned(text) => NameData { text: text.into(), raw: Some(bytes.into()) },
            };
            (data, Extent::LEAF)
        };
        Name::new(self.names.intern_with(text.as_ref(), |data, bytes| data.bytes() == *bytes, make))
    }
}
