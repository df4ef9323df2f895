//! Small changes to IR that often keep it parsing, and put its rules to the test.

use crate::Dice;

#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "0", "1", "2", "3", "-1", "7", "64", "65536", "2147483647", "4294967296", "4611686018427387904",
    "9223372036854775807", "-9223372036854775808", "?",
];
const ELEMENTS: &[&str] = &[
    "i0",
    "i1",
    "i8",
    "ui8",
    "si32",
    "i32",
    "i64",
    "i129",
    "index",
    "f16",
    "bf16",
    "f32",
    "f64",
    "f8E5M2",
    "complex<f32>",
];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Number,
    Element,
    Value,
    Label,
    /// `dialect.op`.
    Name,
    /// A whole shaped type.
    Type,
    Other,
}

fn token_at(text: &str, keeps_types: bool) -> (Kind, usize) {
    let span =
        |skip: usize, is_part: fn(char) -> bool| text[skip..].find(|c| !is_part(c)).map_or(text.len(), |at| skip + at);
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '.';
    let first = text.chars().next().unwrap_or(' ');
    let is_type = ["tensor<", "memref<", "vector<"].iter().any(|start| text.starts_with(start));
    match first {
        _ if keeps_types && is_type => (Kind::Type, text.find('>').map_or(text.len(), |at| at + 1)),
        '%' => (Kind::Value, span(1, is_word)),
        '^' | '@' => (Kind::Label, span(1, is_word)),
        '0'..='9' => (Kind::Number, span(0, |c| c.is_ascii_digit())),
        '?' => (Kind::Number, 1),
        // The `x` of a shape.
        'x' => (Kind::Other, 1),
        'a'..='z' => match &text[..span(0, is_word)] {
            word if ELEMENTS.contains(&word) => (Kind::Element, word.len()),
            word => (if word.contains('.') { Kind::Name } else { Kind::Other }, word.len()),
        },
        _ => (Kind::Other, first.len_utf8()),
    }
}

fn tokens(mut text: &str, keeps_types: bool) -> Vec<(Kind, &str)> {
    std::iter::from_fn(|| {
        let (kind, len) = (!text.is_empty()).then(|| token_at(text, keeps_types))?;
        let token;
        (token, text) = text.split_at(len);
        Some((kind, token))
    })
    .collect()
}

/// A type with another rank.
fn reranked(ty: &str, dice: &mut Dice) -> String {
    let (container, body) = ty.split_once('<').unwrap_or((ty, ""));
    let element = body.trim_start_matches(|c: char| c.is_ascii_digit() || "x?*".contains(c));
    let shorter = body.split_once('x').filter(|_| element != body).map_or(body, |parts| parts.1);
    let (extents, rest) =
        *dice.pick(&[("", element), ("*x", element), ("", shorter), ("1x", body), ("0x", body), ("?x", shorter)]);
    format!("{container}<{extents}{rest}")
}

fn change_token(text: &str, dice: &mut Dice) -> Option<String> {
    let kind = *dice.pick(&[
        Kind::Number,
        Kind::Number,
        Kind::Type,
        Kind::Type,
        Kind::Element,
        Kind::Value,
        Kind::Name,
        Kind::Label,
    ]);
    let all = tokens(text, kind == Kind::Type);
    let of_kind = || all.iter().enumerate().filter(|token| token.1.0 == kind).map(|(at, token)| (at, token.1));
    let (position, old) = dice.any(of_kind())?;
    let new = match kind {
        Kind::Number => dice.pick(NUMBERS).to_string(),
        Kind::Element => dice.pick(ELEMENTS).to_string(),
        Kind::Type if dice.one_in(2) => reranked(old, dice),
        _ => dice.any(of_kind())?.1.into(),
    };
    let everywhere = matches!(kind, Kind::Type | Kind::Element) || (kind == Kind::Number && dice.one_in(2));
    let is_changed = |at: usize, token: &str| at == position || (everywhere && token == old);
    Some(all.iter().enumerate().map(|(at, &(_, token))| if is_changed(at, token) { &new } else { token }).collect())
}

/// Drops or repeats a stretch that ends with `separator`.
fn change_part(text: &str, separator: char, dice: &mut Dice) -> Option<String> {
    let end = dice.any(text.match_indices(separator))?.0;
    let start = text[..end].rfind(|c| c == '\n' || (separator == ',' && ",[(<{:".contains(c))).map_or(0, |at| at + 1);
    Some([&text[..start], &text[start..=end].repeat(2 * dice.below(2)), &text[end + 1..]].concat())
}

pub fn mutate(text: &str, dice: &mut Dice) -> String {
    (0..1 + dice.below(3)).fold(text.to_owned(), |text, _| {
        let changed = match dice.below(8) {
            0 => change_part(&text, '\n', dice),
            1 => change_part(&text, ',', dice),
            _ => change_token(&text, dice),
        };
        changed.unwrap_or(text)
    })
}
