//! Enums that are only a list of words. An attribute holds its word as a string, so a case costs no more than its text.

use std::any::Any;

use irpad_ir::prelude::*;

/// The cases, with spaces between.
pub struct Words(pub &'static str);

/// Defines `#spirv.name<Word>`.
pub const fn words(name: &'static str, cases: &'static Words) -> ItemDef {
    let body = ItemBody::Custom(
        |p| p.enclosed("<>", |p| Ok(smallvec![p.cx.str_attr(p.word()?)])),
        |p, params| write!(p, "<{}>", text(p.cx, params[0])),
    );
    let def = ItemDef::new(name, body).verify(|cx, item| position(item.def, text(cx, item.params[0])).map(drop));
    ItemDef { extension: Some(cases), ..def }
}

/// The contents of a string parameter.
pub fn text(cx: &Context, attr: Attr) -> &str {
    attr.as_str(cx).unwrap_or_default()
}

/// Where a word stands among the cases.
pub fn position(def: &ItemDef, word: &str) -> Result<usize> {
    let cases = def.extension.and_then(|cases| (cases as &dyn Any).downcast_ref::<Words>()).map_or("", |cases| cases.0);
    let unknown = || error!("'{word}' is not a case of #{}", def.name).suggest(word, cases.split(' '));
    cases.split(' ').position(|case| case == word).ok_or_else(unknown)
}

/// Reads a case, bare or in quotes, as a string.
pub fn parse_word(p: &mut Parser, def: &ItemDef) -> Result<Attr> {
    if !matches!(p.token(), Token::Word | Token::String) {
        return Err(p.expected(&format!("a case of #{}", def.name)));
    }
    let (span, word) = (p.span(), p.advance().trim_matches('"'));
    position(def, word).map(|_| p.str_attr(word)).map_err(|error| error.at(span))
}

/// Reads a case, bare or in quotes, as an attribute of its enum.
pub fn parse_case(p: &mut Parser, def: &'static ItemDef) -> Result<Attr> {
    parse_word(p, def).map(|word| p.dialect_attr(def, &[word]))
}

/// The word of an enum's attribute.
pub fn word_of(cx: &Context, attr: Attr) -> &str {
    match attr.kind(cx) {
        AttrKind::Dialect(item) => item.params.first().map_or("", |&word| text(cx, word)),
        _ => "",
    }
}

/// The word, if the attribute is of this enum.
pub fn case_of<'c>(cx: &'c Context, attr: Attr, def: &ItemDef) -> Option<&'c str> {
    attr.is(cx, def).then(|| word_of(cx, attr))
}

pub fn print_quoted(p: &mut Printer, attr: Attr) {
    write!(p, "\"{}\"", word_of(p.cx, attr));
}
