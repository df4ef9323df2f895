//! Small changes to IR that often keep it parsing, and put its rules to the test.

use crate::Dice;
use crate::tensors::literal;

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
    /// A size in a shape.
    Extent,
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
        '0'..='9' | '?' => {
            let len = span(1, |c| c.is_ascii_digit());
            (if text[len..].starts_with('x') { Kind::Extent } else { Kind::Number }, len)
        }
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
        Kind::Extent,
        Kind::Extent,
        Kind::Element,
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
        Kind::Extent if dice.one_in(2) => dice.pick(&["?", "0", "1", "2", "3"]).to_string(),
        Kind::Number | Kind::Extent => dice.pick(NUMBERS).to_string(),
        Kind::Element => dice.pick(ELEMENTS).to_string(),
        Kind::Type if dice.one_in(2) => reranked(old, dice),
        _ => dice.any(of_kind())?.1.into(),
    };
    let everywhere =
        matches!(kind, Kind::Type | Kind::Element | Kind::Extent) || (kind == Kind::Number && dice.one_in(2));
    let of_any_kind = new != "?" && dice.one_in(2);
    let is_changed =
        |at: usize, (own, token)| at == position || (everywhere && token == old && (own == kind || of_any_kind));
    Some(all.iter().enumerate().map(|(at, &token)| if is_changed(at, token) { &new } else { token.1 }).collect())
}

/// Drops or repeats a stretch that ends with `separator`.
fn change_part(text: &str, separator: char, dice: &mut Dice) -> Option<String> {
    let end = dice.any(text.match_indices(separator))?.0;
    let start = text[..end].rfind(|c| c == '\n' || (separator == ',' && ",[(<{:".contains(c))).map_or(0, |at| at + 1);
    Some([&text[..start], &text[start..=end].repeat(2 * dice.below(2)), &text[end + 1..]].concat())
}

/// An op that gives a constant of a scalar, tensor or vector type.
fn constant(ty: &str, dialect: &str, dice: &mut Dice) -> Option<String> {
    let shaped = ty.strip_prefix("tensor<").or(ty.strip_prefix("vector<")).and_then(|body| body.strip_suffix('>'));
    let (mut shape, mut element) = (Vec::new(), shaped.unwrap_or(ty));
    while let Some((Ok(extent), rest)) = element.split_once('x').map(|(extent, rest)| (extent.parse(), rest)) {
        shape.push(extent);
        element = rest;
    }
    ELEMENTS.contains(&element).then_some(())?;
    let values = literal(&shape, element, dice);
    Some(match (shaped, dialect) {
        (None, _) if element == "i1" => format!("arith.constant {values}"),
        (None, _) => format!("arith.constant {values} : {ty}"),
        (_, "tosa") => format!("\"tosa.const\"() <{{values = dense<{values}> : {ty}}}> : () -> {ty}"),
        _ => format!("{dialect}.constant dense<{values}> : {ty}"),
    })
}

/// Puts constants in the place of most of a function's arguments.
fn fix_arguments(text: &str, dice: &mut Dice) -> Option<String> {
    let start = dice.any(text.match_indices(".func "))?.0;
    let end = start + text[start..].find("{\n")? + 2;
    let dialect = ["stablehlo", "tosa"].into_iter().find(|&name| text.contains(name)).unwrap_or("arith");
    let mut constants = String::new();
    let fix = |(at, part): (usize, &str)| {
        let argument = part.split_once(':').filter(|_| at > 0 && !dice.one_in(4));
        let fixed = argument.and_then(|(name, rest)| {
            constants += &format!("%{name} = {}\n", constant(rest.split([',', ')']).next()?.trim(), dialect, dice)?);
            Some(format!("unused_{part}"))
        });
        fixed.unwrap_or(part.into())
    };
    let header: Vec<_> = text[start..end].split('%').enumerate().map(fix).collect();
    Some([&text[..start], &header.join("%"), &constants, &text[end..]].concat())
}

/// Makes every long axis short, so that the program is quick to run.
fn shrink(text: &str) -> String {
    let short = |(kind, token): (Kind, &str)| match token.parse::<u64>() {
        Ok(extent @ 9..) if kind != Kind::Other => (2 + extent % 5).to_string(),
        _ => token.into(),
    };
    tokens(text, false).into_iter().map(short).collect()
}

pub fn mutate(text: &str, dice: &mut Dice) -> String {
    (0..*dice.pick(&[1, 1, 2, 2, 3])).fold(text.to_owned(), |text, _| {
        let changed = match dice.below(12) {
            0 => change_part(&text, '\n', dice),
            1 => change_part(&text, ',', dice),
            2..5 => fix_arguments(&text, dice),
            5 => Some(shrink(&text)),
            _ => change_token(&text, dice),
        };
        changed.unwrap_or(text)
    })
}
