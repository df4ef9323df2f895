//! A text with positions both in bytes, as the engine has them, and in UTF-16 code units, as JavaScript does.

use std::cell::OnceCell;
use std::rc::Rc;

use irpad_ir::prelude::*;
use irpad_protocol::{self as protocol, Document};

pub struct Text {
    pub document: Document,
    pub source: Rc<Source>,
    /// The end of each character that is not ASCII, in bytes and in code units.
    wide: OnceCell<Vec<(u32, u32)>>,
}

impl Text {
    pub fn new(document: Document, text: impl Into<String>) -> Text {
        let name = match document {
            Document::Source | Document::Listing => "input.mlir",
            Document::After => "after.mlir",
            Document::Irdl => "dialect.irdl",
        };
        Text { document, source: Rc::new(Source::new(name, text)), wide: OnceCell::new() }
    }

    pub fn as_str(&self) -> &str {
        &self.source.text
    }

    /// Empty if the span is not one of this text.
    pub fn slice(&self, span: Span) -> &str {
        self.as_str().get(span.range()).unwrap_or("")
    }

    fn wide(&self) -> &[(u32, u32)] {
        self.wide.get_or_init(|| {
            let text = if self.as_str().is_ascii() { "" } else { self.as_str() };
            let mut saved = 0;
            let ends = text.char_indices().filter(|(_, c)| !c.is_ascii()).map(|(at, c)| {
                saved += c.len_utf8() - c.len_utf16();
                ((at + c.len_utf8()) as u32, (at + c.len_utf8() - saved) as u32)
            });
            ends.collect()
        })
    }

    /// The last pair of [`wide`](Self::wide) that `is_before` accepts, or the start.
    fn anchor(&self, is_before: impl Fn(&(u32, u32)) -> bool) -> (u32, u32) {
        self.wide()[..self.wide().partition_point(is_before)].last().copied().unwrap_or_default()
    }

    /// The offset in bytes of one in code units.
    pub fn offset(&self, units: u32) -> usize {
        let (bytes, passed) = self.anchor(|end| end.1 <= units);
        self.as_str().floor_char_boundary(bytes.saturating_add(units - passed) as usize)
    }

    pub fn locate(&self, span: Span) -> protocol::Span {
        let [start, end] = [span.start, span.end].map(|at| self.as_str().floor_char_boundary(at as usize) as u32);
        let units = |bytes: u32| {
            let (passed, units) = self.anchor(|end| end.0 <= bytes);
            units + (bytes - passed)
        };
        let (line, column) = self.source.line_column(start);
        protocol::Span { document: self.document, from: units(start), to: units(end.max(start)), line, column }
    }

    /// A diagnostic about this text, as plain data.
    pub fn report(&self, diagnostic: &Diagnostic) -> protocol::Diagnostic {
        let locate = |span: Option<Span>| span.map(|span| self.locate(span));
        let notes =
            diagnostic.notes.iter().map(|it| protocol::Note { message: it.message.clone(), span: locate(it.span) });
        let mut report = protocol::Diagnostic {
            severity: match diagnostic.severity {
                Severity::Error => protocol::Severity::Error,
                Severity::Warning => protocol::Severity::Warning,
                Severity::Remark => protocol::Severity::Remark,
            },
            message: diagnostic.message.clone(),
            span: locate(diagnostic.span),
            notes: notes.collect(),
            suggestion: diagnostic.suggestion.clone(),
            remedy: None,
        };
        if let Some(meant) = report.suggestion.take_if(|_| diagnostic.span.is_none()) {
            report.message += &format!("; did you mean '{meant}'?");
        }
        report
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_has_both_positions() {
        let text = Text::new(Document::Source, "aé\n𝑥€b");
        for (at, c) in text.as_str().char_indices() {
            let span = text.locate(Span::new(at, at + c.len_utf8()));
            let before = text.as_str()[..at].encode_utf16().count() as u32;
            assert_eq!((span.from, span.to, text.offset(span.from)), (before, before + c.len_utf16() as u32, at));
        }
        assert_eq!(text.offset(u32::MAX), text.as_str().len());
    }
}
