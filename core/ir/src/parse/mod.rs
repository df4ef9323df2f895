//! Reading MLIR's text. [`Parser`] reads tokens, types and attributes; [`OpParser`] adds ops and regions.

mod affine;
mod attrs;
mod dense;
mod draft;
mod file;
mod format;
mod items;
mod lexer;
mod location;
mod numbers;
mod ops;
mod scope;
mod types;

use std::borrow::Cow;
use std::ops::Deref;

use rustc_hash::FxHashMap;

pub use draft::Draft;
pub use file::{Parsed, parse_file, parse_into};
pub use lexer::Token;
pub(crate) use lexer::is_bare_word;
pub use ops::{Argument, OpParser};
pub use scope::{Operand, Operands};

use crate::attrs::Part;
use crate::prelude::*;
use lexer::Lexeme;

/// A cursor over tokens. Keywords and punctuation are both matched by their text: `p.expect("->")`, `p.eat("to")`.
pub struct Parser<'a> {
    pub cx: &'a Context,
    /// The text from the start of the file, so that offsets are spans.
    text: &'a str,
    current: Lexeme,
    previous_end: usize,
    depth: u32,
    /// By name, with the `#` or `!`.
    aliases: FxHashMap<&'a str, Part>,
    distinct: FxHashMap<u64, Attr>,
    /// The shaped types that were read, by their text.
    shaped: FxHashMap<&'a str, Type>,
}

impl Deref for Parser<'_> {
    type Target = Context;

    fn deref(&self) -> &Context {
        self.cx
    }
}

impl<'a> Parser<'a> {
    /// Reads a text of its own, such as a pass option. Spans then point into that text.
    pub fn new(cx: &'a Context, text: &'a str) -> Parser<'a> {
        Parser::starting_at(cx, text, 0)
    }

    fn starting_at(cx: &'a Context, text: &'a str, start: usize) -> Parser<'a> {
        let (aliases, distinct, shaped) = Default::default();
        Parser { cx, text, current: lexer::lex(text, start), previous_end: start, depth: 0, aliases, distinct, shaped }
    }

    #[inline]
    pub fn token(&self) -> Token {
        self.current.token
    }

    /// The text of the current token.
    #[inline]
    pub fn spelling(&self) -> &'a str {
        &self.text[self.current.start..self.current.end]
    }

    pub fn span(&self) -> Span {
        Span::new(self.current.start, self.current.end)
    }

    /// From the start of `first` to the end of the last token that was read.
    pub fn span_since(&self, first: Span) -> Span {
        Span { start: first.start, end: first.start.max(self.previous_end as u32) }
    }

    /// Moves on, and returns the text of the token that was current.
    #[inline]
    pub fn advance(&mut self) -> &'a str {
        let spelling = self.spelling();
        self.restart_at(self.current.end);
        spelling
    }

    /// Reads on from an offset: to look ahead and come back, or to split a token.
    pub fn restart_at(&mut self, offset: usize) {
        self.previous_end = offset;
        self.current = lexer::lex(self.text, offset);
    }

    /// The text of the token after the current one.
    pub fn peek(&self) -> &'a str {
        let next = lexer::lex(self.text, self.current.end);
        &self.text[next.start..next.end]
    }

    #[inline]
    pub fn at(&self, text: &str) -> bool {
        match (&self.text.as_bytes()[self.current.start..self.current.end], text.as_bytes()) {
            // Most are punctuation, for which a call to compare memory would cost more than the rest.
            (current, [only]) => matches!(current, [byte] if byte == only),
            (current, wanted) => current == wanted,
        }
    }

    #[inline]
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.restart_at(self.current.end);
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, text: &str) -> Result {
        if self.eat(text) { Ok(()) } else { Err(self.expected_text(text)) }
    }

    #[cold]
    fn expected_text(&self, text: &str) -> Diagnostic {
        self.expected(&format!("'{text}'"))
    }

    /// The text of the current token, which must be of this kind.
    pub fn take(&mut self, token: Token, what: &str) -> Result<&'a str> {
        if self.token() == token { Ok(self.advance()) } else { Err(self.expected(what)) }
    }

    pub fn word(&mut self) -> Result<&'a str> {
        self.take(Token::Word, "a keyword")
    }

    /// The error for a token that does not belong. If it starts a later line, the line before is taken to be unfinished.
    #[cold]
    pub fn expected(&self, what: &str) -> Diagnostic {
        if let Token::Invalid(flaw) = self.token() {
            return Diagnostic::error(flaw.message()).at(self.span());
        }
        let found = match self.token() {
            Token::End => "the end of the input".into(),
            _ => format!("'{}'", &self.spelling()[..self.spelling().floor_char_boundary(40)]),
        };
        let gap = self.text.get(self.previous_end..self.current.start).unwrap_or("");
        let awaits_item = self.text[..self.previous_end].ends_with([',', '{']) && self.token() != Token::End;
        let stays = gap.contains('\n') && self.previous_end > 0 && (!awaits_item || self.at("}"));
        let span = if stays { Span::new(self.previous_end, self.previous_end) } else { self.span() };
        error!("expected {what}, found {found}").at(span)
    }

    /// One item or more, with commas between.
    pub fn separated<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<SmallVec<[T; 4]>> {
        separated(self, |p| p, item)
    }

    /// Any number of items between brackets, such as `"()"` or `"<>"`.
    pub fn list<T>(&mut self, brackets: &str, item: impl FnMut(&mut Self) -> Result<T>) -> Result<SmallVec<[T; 4]>> {
        list(self, |p| p, brackets, item)
    }

    /// One thing between brackets.
    pub fn enclosed<T>(&mut self, brackets: &str, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(&brackets[..1])?;
        let value = inside(self)?;
        self.expect(&brackets[1..]).map(|()| value)
    }

    /// The bytes of a string literal.
    pub fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        self.take(Token::String, "a string").map(lexer::unquote)
    }

    /// A bare word or a string literal.
    pub fn word_or_string(&mut self) -> Result<Name> {
        match self.token() {
            Token::String => Ok(self.cx.name(self.string()?)),
            _ => Ok(self.cx.name(self.take(Token::Word, "a name")?)),
        }
    }

    /// `@name` or `@"name"`.
    pub fn symbol_name(&mut self) -> Result<Name> {
        let name = &self.take(Token::Symbol, "a symbol such as '@name'")?[1..];
        Ok(if name.starts_with('"') { self.cx.name(lexer::unquote(name)) } else { self.cx.name(name) })
    }

    fn enter(&mut self) -> Result {
        let limit = self.limits.nesting;
        if self.depth >= limit {
            return Err(error!("this is nested deeper than the limit of {limit} levels").at(self.span()));
        }
        self.depth += 1;
        Ok(())
    }

    /// Runs a step that can come back to itself, within the nesting limit. An error without a position gets the
    /// step's own.
    pub fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let first = self.span();
        self.enter()?;
        let result = step(self);
        self.depth -= 1;
        result.map_err(|error| error.at(self.span_since(first)))
    }
}

fn separated<'a, P, T>(
    p: &mut P,
    tokens: impl Fn(&mut P) -> &mut Parser<'a>,
    mut item: impl FnMut(&mut P) -> Result<T>,
) -> Result<SmallVec<[T; 4]>> {
    let mut items = SmallVec::new();
    while items.is_empty() || tokens(p).eat(",") {
        items.push(item(p)?);
    }
    Ok(items)
}

fn list<'a, P, T>(
    p: &mut P,
    tokens: impl Fn(&mut P) -> &mut Parser<'a> + Copy,
    brackets: &str,
    item: impl FnMut(&mut P) -> Result<T>,
) -> Result<SmallVec<[T; 4]>> {
    let (open, close) = brackets.split_at(1);
    tokens(p).expect(open)?;
    let items = if tokens(p).at(close) { SmallVec::new() } else { separated(p, tokens, item)? };
    tokens(p).expect(close).map(|()| items)
}
