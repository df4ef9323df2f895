//! A whole file: ops, alias definitions and metadata, and going on after an error.

use std::rc::Rc;

use crate::attrs::{Blob, ExternalGroup, ExternalValue, Part};
use crate::builtin::MODULE;
use crate::prelude::*;

/// IR that was read but is not verified yet.
pub struct Parsed {
    pub ir: Ir,
    /// The file's module, which is implied unless it is the only op.
    pub root: Op,
    /// Stand-ins for the values that a fragment uses but does not define, in order of first use.
    pub undefined: Vec<Value>,
}

/// Reads a stretch of the context's source. Unless it `is_fragment`, a value that is not defined is an error.
pub fn parse_file(cx: &Rc<Context>, span: Span, is_fragment: bool) -> std::result::Result<Parsed, Vec<Diagnostic>> {
    parse_into(Ir::new(cx.clone()), span, is_fragment)
}

/// Like [`parse_file`], beside the ops that `ir` has already.
pub fn parse_into(ir: Ir, span: Span, is_fragment: bool) -> std::result::Result<Parsed, Vec<Diagnostic>> {
    let cx = &ir.context();
    let text = &cx.source().text[..span.end as usize];
    let mut p = OpParser::new(Parser::starting_at(cx, text, span.start as usize), ir);
    let block = p.ir.new_block();
    p.scopes.open_region();
    if let Err(error) = p.top_level(block) {
        p.errors.push(error);
    }
    let undefined = p.scopes.undefined_since(&p.ir, 0);
    if p.errors.is_empty() && !is_fragment {
        let errors = undefined.iter().take(cx.limits.diagnostics as usize);
        p.errors = errors.map(|&value| p.scopes.undefined_error(&p.ir, value)).collect();
    }
    if !p.errors.is_empty() {
        return Err(p.errors);
    }
    let mut ir = p.ir;
    let root = block.only_op(&ir).filter(|op| op.is(&ir, &MODULE)).unwrap_or_else(|| {
        let region = ir.new_region();
        ir.place_block(block, region, None);
        let mut rewriter = Rewriter::new(&mut ir);
        rewriter.set_loc(Loc::at(Span { start: span.start, end: span.start }));
        rewriter.create(MODULE.build().region(region))
    });
    ir.detach_op(root);
    Ok(Parsed { ir, root, undefined })
}

impl OpParser<'_> {
    fn top_level(&mut self, block: Block) -> Result {
        loop {
            match self.token() {
                Token::End => break,
                Token::Hash | Token::Bang => self.alias_definition()?,
                _ if self.at("{-#") => self.metadata()?,
                _ => self.op_or_recover(block)?,
            }
        }
        if self.errors.is_empty() {
            self.resolve_late_locations()?;
        }
        self.scopes.close_region()
    }

    /// Reads an op. After an error in a function or the like, goes on with the next one that has the same indentation.
    pub(super) fn op_or_recover(&mut self, block: Block) -> Result {
        let (start, depth, scopes, parent) = (self.span(), self.depth, self.scopes.depth(), self.parent);
        let is_named = self.token() == Token::Value;
        let Err(error) = self.op(block) else { return Ok(()) };
        let can_recover = parent == &MODULE && !is_named && self.errors.len() < self.limits.diagnostics as usize;
        let Some(next) = can_recover.then(|| self.next_sibling(start)).flatten() else { return Err(error) };
        self.errors.push(error);
        self.scopes.recover(scopes);
        (self.depth, self.parent) = (depth, parent);
        self.restart_at(next);
        Ok(())
    }

    /// The start of the next line that begins as the op at `start` does.
    fn next_sibling(&self, start: Span) -> Option<usize> {
        let line = self.text[..start.start as usize].rfind('\n').map_or(0, |at| at + 1);
        let opening = format!("\n{} ", &self.text[line..start.end as usize]);
        let from = self.current.start.max(start.end as usize);
        self.text[from..].find(&opening).map(|at| from + at)
    }

    fn resolve_late_locations(&mut self) -> Result {
        for (target, span) in std::mem::take(&mut self.late_locations) {
            let name = &self.text[span.range()];
            match self.aliases.get(name) {
                Some(&Part::Attr(attr)) if attr.as_loc(self).is_some() => self.set_location(target, attr),
                Some(_) => return Err(error!("'{name}' is not a location").at(span)),
                None => return Err(error!("the location '{name}' is not defined").at(span)),
            }
        }
        Ok(())
    }
}

impl Parser<'_> {
    fn alias_definition(&mut self) -> Result {
        let (span, token, name) = (self.span(), self.token(), self.advance());
        if name.contains('.') {
            return Err(error!("an alias cannot have a dot in its name: '{name}' would be a dialect's").at(span));
        }
        self.expect("=")?;
        let part = if token == Token::Hash { Part::Attr(self.attr()?) } else { Part::Type(self.ty()?) };
        self.aliases.insert(name, part).map_or(Ok(()), |_| Err(error!("the alias '{name}' is defined twice").at(span)))
    }

    /// `name: value`.
    fn keyed(&mut self, value: impl FnOnce(&mut Self, Name) -> Result) -> Result {
        let (span, name) = (self.span(), self.word_or_string()?);
        self.expect(":")?;
        value(self, name).map_err(|error| error.at(span))
    }

    fn keyed_list(&mut self, mut value: impl FnMut(&mut Self, Name) -> Result) -> Result {
        self.list("{}", |p| p.keyed(&mut value)).map(drop)
    }

    fn metadata(&mut self) -> Result {
        self.advance();
        while !self.eat("#-}") {
            self.keyed(|p, section| match section.as_str(p.cx) {
                "dialect_resources" => p.keyed_list(Self::dialect_resources),
                "external_resources" => p.keyed_list(Self::external_group),
                other => bail!("metadata has 'dialect_resources' and 'external_resources', not '{other}'"),
            })?;
            if !self.at("#-}") {
                self.expect(",")?;
            }
        }
        Ok(())
    }

    fn dialect_resources(&mut self, dialect: Name) -> Result {
        let name = dialect.as_str(self.cx);
        self.keyed_list(|p, key| {
            let blob = p.blob_value()?;
            ensure!(name == "builtin", "only the dialect 'builtin' has resources, not '{name}'");
            p.resources.borrow_mut().blobs.insert(key, blob);
            Ok(())
        })
    }

    fn external_group(&mut self, name: Name) -> Result {
        let mut entries = Vec::new();
        self.keyed_list(|p, key| {
            let value = match p.spelling() {
                "true" | "false" => ExternalValue::Bool(p.advance() == "true"),
                text if text.starts_with("\"0x") => ExternalValue::Blob(p.blob_value()?),
                _ => ExternalValue::String(p.cx.name(p.string()?)),
            };
            entries.push((key, value));
            Ok(())
        })?;
        self.resources.borrow_mut().external.push(ExternalGroup { name, entries });
        Ok(())
    }

    /// A hex string: four bytes of alignment, then the data.
    fn blob_value(&mut self) -> Result<Blob> {
        let span = self.span();
        let text = self.take(Token::String, "a hex string")?;
        let alignment = text.get(3..11).and_then(|digits| u32::from_str_radix(digits, 16).ok()).map(u32::swap_bytes);
        let alignment = alignment.filter(|alignment| alignment.is_power_of_two());
        let alignment =
            alignment.ok_or_else(|| error!("a blob starts with its alignment, a power of two in four bytes"))?;
        Ok(Blob { alignment, data: self.hex_bytes(span, 4)?.freeze() })
    }
}
