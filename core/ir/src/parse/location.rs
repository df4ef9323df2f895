//! What stands inside `loc(...)`.

use crate::attrs::{FileRange, LocKind, Part};
use crate::prelude::*;

impl Parser<'_> {
    pub(super) fn location(&mut self) -> Result<Attr> {
        self.nested(|p| {
            let location = p.any_location()?;
            Part::Attr(location).check_limits(p).map(|()| location)
        })
    }

    fn any_location(&mut self) -> Result<Attr> {
        let cx = self.cx;
        if self.token() == Token::Hash {
            let attr = self.attr()?;
            ensure!(attr.as_loc(cx).is_some(), "expected a location, found {}", attr.show(cx));
            Ok(attr)
        } else if self.token() == Token::String {
            let name = cx.name(self.string()?);
            if self.eat(":") {
                return Ok(cx.loc_attr(LocKind::File(self.file_range(name)?)));
            }
            let child = if self.at("(") { self.enclosed("()", Self::location)? } else { Attr::UNKNOWN_LOC };
            Ok(cx.loc_attr(LocKind::Name { name, child }))
        } else if self.eat("callsite") {
            self.enclosed("()", |p| {
                let callee = p.location()?;
                p.expect("at")?;
                Ok(cx.loc_attr(LocKind::CallSite { callee, caller: p.location()? }))
            })
        } else if self.eat("fused") {
            let metadata = if self.at("<") { Some(self.enclosed("<>", Self::attr)?) } else { None };
            Ok(cx.fused_loc_attr(&self.list("[]", Self::location)?, metadata))
        } else if self.eat("unknown") {
            Ok(Attr::UNKNOWN_LOC)
        } else {
            Err(self.expected("a location"))
        }
    }

    fn file_range(&mut self, file: Name) -> Result<FileRange> {
        let line = self.int_as()?;
        let start = (line, if self.eat(":") { self.int_as()? } else { 0 });
        let mut end = start;
        if self.eat("to") {
            end.0 = if self.at(":") { line } else { self.int_as()? };
            self.expect(":")?;
            end.1 = self.int_as()?;
        }
        Ok(FileRange { file, start, end })
    }
}
