//! Tokens. What pasting adds to IR is white space: a byte order mark, no-break spaces and Markdown fences.

use std::borrow::Cow;

use memchr::{memchr, memchr3};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Token {
    End,
    Word,
    /// `%name`
    Value,
    /// `^name`
    Block,
    /// `@name`
    Symbol,
    /// `#name`
    Hash,
    /// `!name`
    Bang,
    Int,
    Float,
    String,
    Punctuation,
    Invalid(Flaw),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Flaw {
    Character,
    OpenString,
    Escape,
    MissingName,
}

impl Flaw {
    pub(super) fn message(self) -> &'static str {
        match self {
            Flaw::Character => "this character has no meaning in MLIR",
            Flaw::OpenString => "this string does not end on its line",
            Flaw::Escape => r#"a backslash in a string is followed by \, ", n, t or two hex digits"#,
            Flaw::MissingName => "a name must follow this sign",
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Lexeme {
    pub token: Token,
    pub start: usize,
    pub end: usize,
}

/// Which bytes continue a word (1), and which also continue a name after a sigil (1 or 2).
const CONTINUES: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < 128 {
        table[byte] = ((byte as u8).is_ascii_alphanumeric() || matches!(byte as u8, b'_' | b'$' | b'.')) as u8;
        byte += 1;
    }
    table[b'-' as usize] = 2;
    table
};

/// Whether a name can be written without quotes.
pub(crate) fn is_bare_word(bytes: &[u8]) -> bool {
    bytes.first().is_some_and(|&first| first == b'_' || first.is_ascii_alphabetic())
        && bytes.iter().all(|&byte| CONTINUES[usize::from(byte)] == 1)
}

#[inline]
fn skip(bytes: &[u8], mut at: usize, wanted: impl Fn(u8) -> bool) -> usize {
    while bytes.get(at).is_some_and(|&byte| wanted(byte)) {
        at += 1;
    }
    at
}

/// The first token at or after `start`.
pub(super) fn lex(text: &str, mut start: usize) -> Lexeme {
    let bytes = text.as_bytes();
    let byte = |at: usize| bytes.get(at).copied().unwrap_or(0);
    let word_end = |at| skip(bytes, at, |byte| CONTINUES[usize::from(byte)] == 1);
    loop {
        start = skip(bytes, start, |byte| matches!(byte, b' ' | b'\n' | b'\t' | b'\r' | 0));
        let Some(&first) = bytes.get(start) else {
            return Lexeme { token: Token::End, start: bytes.len(), end: bytes.len() };
        };
        let rest = &bytes[start..];
        let (token, end) = match first {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => (Token::Word, word_end(start + 1)),
            b'0'..=b'9' => number(bytes, start),
            b'"' => string(bytes, start),
            b'#' if rest.starts_with(b"#-}") => (Token::Punctuation, start + 3),
            b'%' => sigil(bytes, start, Token::Value),
            b'^' => sigil(bytes, start, Token::Block),
            b'#' => sigil(bytes, start, Token::Hash),
            b'!' => sigil(bytes, start, Token::Bang),
            b'@' => match byte(start + 1) {
                b'"' => match string(bytes, start + 1) {
                    (Token::String, end) => (Token::Symbol, end),
                    invalid => invalid,
                },
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => (Token::Symbol, word_end(start + 1)),
                _ => (Token::Invalid(Flaw::MissingName), start + 1),
            },
            b'/' | b'`' if rest.starts_with(b"//") || rest.starts_with(b"```") => {
                start = memchr::memchr2(b'\n', b'\r', rest).map_or(bytes.len(), |length| start + length);
                continue;
            }
            b'-' if byte(start + 1) == b'>' => (Token::Punctuation, start + 2),
            b'{' | b'.' if rest.starts_with(b"{-#") || rest.starts_with(b"...") => (Token::Punctuation, start + 3),
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b',' | b':' | b'=' | b'+' | b'-' | b'*' | b'/'
            | b'?' | b'|' => (Token::Punctuation, start + 1),
            _ => {
                let character = text[start..].chars().next().unwrap_or('?');
                if character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}') {
                    start += character.len_utf8();
                    continue;
                }
                (Token::Invalid(Flaw::Character), start + character.len_utf8())
            }
        };
        return Lexeme { token, start, end };
    }
}

#[inline]
fn sigil(bytes: &[u8], start: usize, token: Token) -> (Token, usize) {
    let end = match bytes.get(start + 1) {
        Some(b'0'..=b'9') => skip(bytes, start + 1, |byte| byte.is_ascii_digit()),
        _ => skip(bytes, start + 1, |byte| CONTINUES[usize::from(byte)] != 0),
    };
    (if end == start + 1 { Token::Invalid(Flaw::MissingName) } else { token }, end)
}

fn number(bytes: &[u8], start: usize) -> (Token, usize) {
    let digits = |at| skip(bytes, at, |byte| byte.is_ascii_digit());
    if bytes[start..].starts_with(b"0x") && bytes.get(start + 2).is_some_and(u8::is_ascii_hexdigit) {
        return (Token::Int, skip(bytes, start + 2, |byte| byte.is_ascii_hexdigit()));
    }
    let whole = digits(start);
    if bytes.get(whole) != Some(&b'.') {
        return (Token::Int, whole);
    }
    let fraction = digits(whole + 1);
    match bytes[fraction..] {
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => {
            (Token::Float, digits(fraction + 2))
        }
        _ => (Token::Float, fraction),
    }
}

fn string(bytes: &[u8], start: usize) -> (Token, usize) {
    let mut at = start + 1;
    loop {
        at = memchr3(b'"', b'\\', b'\n', &bytes[at..]).map_or(bytes.len(), |length| at + length);
        match bytes[at..] {
            [b'"', ..] => return (Token::String, at + 1),
            [b'\\', b'"' | b'\\' | b'n' | b't', ..] => at += 2,
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => at += 3,
            [b'\\', ..] => return (Token::Invalid(Flaw::Escape), at + 1),
            _ => return (Token::Invalid(Flaw::OpenString), at),
        }
    }
}

/// The bytes that a string token stands for.
pub(super) fn unquote(token: &str) -> Cow<'_, [u8]> {
    let mut rest = &token.as_bytes()[1..token.len() - 1];
    if memchr(b'\\', rest).is_none() {
        return rest.into();
    }
    let mut bytes = Vec::with_capacity(rest.len());
    let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or(0) as u8;
    loop {
        let (byte, length) = match *rest {
            [] => return bytes.into(),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', same @ (b'"' | b'\\'), ..] => (same, 2),
            [b'\\', high, low, ..] => (digit(high) << 4 | digit(low), 3),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// The offset after the bracket that closes the one at `open`, skipping strings and arrows.
pub(super) fn balanced_end(text: &str, open: usize) -> Result<usize, usize> {
    let (bytes, mut at) = (text.as_bytes(), open);
    let mut closers = Vec::new();
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'<' | b'[' | b'{' => closers.push(byte + 2),
            b'(' => closers.push(b')'),
            b'>' | b']' | b'}' | b')' if closers.pop() != Some(byte) => return Err(open),
            b'-' if bytes.get(at + 1) == Some(&b'>') => at += 1,
            b'"' => match string(bytes, at) {
                (Token::String, end) => at = end - 1,
                _ => return Err(at),
            },
            _ => {}
        }
        at += 1;
        if closers.is_empty() {
            return Ok(at);
        }
    }
    Err(open)
}
