//! The text of one check, and where it matches.

use std::collections::HashMap;
use std::ops::Range;

use fancy_regex::{Regex, escape};

pub type Variables = HashMap<String, String>;

enum Piece {
    Text(String),
    Regex(String),
    Define { name: String, regex: String },
    Use(String),
}

pub struct Pattern(Vec<Piece>);

/// Turns each run of spaces and tabs into one space, and drops carriage returns.
pub fn squeeze(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            ' ' | '\t' if !out.ends_with(' ') => out.push(' '),
            ' ' | '\t' | '\r' => {}
            _ => out.push(c),
        }
    }
    out
}

impl Pattern {
    pub fn literal(text: &str) -> Self {
        Self(vec![Piece::Text(squeeze(text))])
    }

    /// Parses a check that stands on `line`.
    pub fn parse(text: &str, line: usize) -> Result<Self, String> {
        let text = squeeze(text);
        let (mut rest, mut pieces) = (text.as_str(), Vec::new());
        while let Some(c) = rest.chars().next() {
            if let Some(after) = rest.strip_prefix("{{") {
                let (regex, after) = after.split_once("}}").ok_or("`{{` is not closed")?;
                pieces.push(Piece::Regex(regex.into()));
                rest = after;
            } else if let Some((piece, after)) = rest.strip_prefix("[[").and_then(|after| variable(after, line)) {
                pieces.push(piece);
                rest = after;
            } else {
                match pieces.last_mut() {
                    Some(Piece::Text(text)) => text.push(c),
                    _ => pieces.push(Piece::Text(c.into())),
                }
                rest = &rest[c.len_utf8()..];
            }
        }
        Ok(Self(pieces))
    }

    /// The first match within `input[range]`, which binds the variables that the pattern defines.
    pub fn find(
        &self,
        input: &str,
        range: Range<usize>,
        known: &mut Variables,
    ) -> Result<Option<Range<usize>>, String> {
        let (offset, input) = (range.start, &input[range]);
        if let [Piece::Text(text)] = &self.0[..] {
            return Ok(input.find(text).map(|start| offset + start..offset + start + text.len()));
        }
        let mut source = String::from("(?m)");
        let mut defined = Vec::new();
        for piece in &self.0 {
            source += &match piece {
                Piece::Text(text) => escape(text).into_owned(),
                Piece::Regex(regex) => format!("(?:{regex})"),
                Piece::Define { name, regex } => {
                    defined.push(name);
                    format!("(?P<v{}>{regex})", defined.len() - 1)
                }
                Piece::Use(name) => match defined.iter().rposition(|&other| other == name) {
                    Some(group) => format!(r"\k<v{group}>"),
                    None => escape(known.get(name).ok_or(format!("[[{name}]] is not defined"))?).into_owned(),
                },
            };
        }
        let regex = Regex::new(&source).map_err(|error| error.to_string())?;
        let Some(captures) = regex.captures(input).map_err(|error| error.to_string())? else { return Ok(None) };
        for (group, name) in defined.into_iter().enumerate() {
            known.insert(name.clone(), captures[format!("v{group}").as_str()].to_owned());
        }
        Ok(captures.get(0).map(|found| offset + found.start()..offset + found.end()))
    }
}

/// Reads what follows `[[`, if it is a variable: `[[1, 2]]` is plain text.
fn variable(text: &str, line: usize) -> Option<(Piece, &str)> {
    if let Some(text) = text.trim_start_matches('#').strip_prefix("@LINE") {
        let (offset, rest) = text.split_once("]]")?;
        let offset = if offset.is_empty() { 0 } else { offset.replace(' ', "").parse().ok()? };
        return Some((Piece::Text(line.checked_add_signed(offset)?.to_string()), rest));
    }
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '$')?);
    if !name.starts_with(|c: char| !c.is_ascii_digit()) {
        return None;
    }
    if let Some(rest) = rest.strip_prefix("]]") {
        return Some((Piece::Use(name.into()), rest));
    }
    let regex = rest.strip_prefix(':')?;
    let mut depth = 0usize;
    let mut chars = regex.char_indices();
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' => _ = chars.next(),
            '[' => depth += 1,
            ']' if depth > 0 => depth -= 1,
            ']' => {
                let piece = Piece::Define { name: name.into(), regex: regex[..at].into() };
                return Some((piece, regex[at..].strip_prefix("]]")?));
            }
            _ => {}
        }
    }
    None
}
