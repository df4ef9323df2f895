//! How a pass is declared. The pass manager is in `irpad-passes`.

use crate::prelude::*;

/// The ops that a pass can run on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    Any,
    /// Ops of this name. Given as a flag, the pass runs on each of them in the module.
    Op(&'static str),
    /// Ops with [`Traits::FUNCTION`], likewise.
    Function,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OptionKind {
    Flag,
    Int,
    Text,
    Choice(&'static [&'static str]),
    /// Separated by commas.
    Ints,
    /// Separated by commas that are not inside brackets.
    Texts,
}

#[derive(Clone, Copy)]
pub struct PassOption {
    pub name: &'static str,
    pub kind: OptionKind,
    pub default: &'static str,
    pub summary: &'static str,
}

impl PassOption {
    pub const fn new(name: &'static str, kind: OptionKind, default: &'static str, summary: &'static str) -> PassOption {
        PassOption { name, kind, default, summary }
    }
}

pub struct PassDef {
    /// Its flag, without the dashes.
    pub name: &'static str,
    pub summary: &'static str,
    /// What the header of a dump calls it.
    pub title: &'static str,
    pub anchor: Anchor,
    /// The dialects that it works on, for suggesting it; empty if it works on any.
    pub dialects: &'static [&'static str],
    pub options: &'static [PassOption],
    /// Runs on verified IR, and changes only the op and what is inside it.
    pub run: fn(Op, &mut Rewriter, &PassOptions) -> Result,
}

impl PassDef {
    pub const fn new(
        name: &'static str,
        summary: &'static str,
        run: fn(Op, &mut Rewriter, &PassOptions) -> Result,
    ) -> PassDef {
        PassDef { name, summary, title: name, anchor: Anchor::Any, dialects: &[], options: &[], run }
    }
}

/// The value of each option of a pass, checked against its kind.
#[derive(Clone)]
pub struct PassOptions {
    pub pass: &'static PassDef,
    /// Every pass there is, for a pass that runs a pipeline of its own.
    pub registry: &'static [&'static PassDef],
    values: Vec<String>,
}

/// The value of a flag that is on or off; on, if the text is empty.
pub fn read_flag(text: &str) -> Option<bool> {
    match text {
        "" | "1" | "true" | "True" | "TRUE" => Some(true),
        "0" | "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}

/// Splits at each separator that is outside brackets and quotes, and drops empty pieces.
pub fn split_outside_brackets(text: &str, is_separator: fn(char) -> bool) -> Vec<&str> {
    let (mut depth, mut quote) = (0usize, None);
    let splits = |c: char| {
        match c {
            _ if quote.is_some() => quote = quote.filter(|&open| open != c),
            '"' | '\'' => quote = Some(c),
            '(' | '{' | '[' => depth += 1,
            ')' | '}' | ']' => depth = depth.saturating_sub(1),
            _ => return depth == 0 && is_separator(c),
        }
        false
    };
    text.split(splits).map(str::trim).filter(|piece| !piece.is_empty()).collect()
}

fn unwrap_value(text: &str) -> &str {
    let inside = |[open, close]: [char; 2]| text.strip_prefix(open)?.strip_suffix(close);
    [['"', '"'], ['\'', '\''], ['{', '}']].into_iter().find_map(inside).unwrap_or(text)
}

impl PassOptions {
    /// Reads `name=value flag`.
    pub fn parse(pass: &'static PassDef, registry: &'static [&'static PassDef], text: &str) -> Result<PassOptions> {
        let mut values: Vec<String> = pass.options.iter().map(|option| option.default.into()).collect();
        for setting in split_outside_brackets(text, char::is_whitespace) {
            let (name, value) =
                setting.split_once('=').map_or((setting, ""), |(name, value)| (name, unwrap_value(value)));
            let known = || pass.options.iter().map(|option| option.name);
            let unknown = || error!("the pass '{}' has no option '{name}'", pass.name).suggest(name, known());
            let at = known().position(|known| known == name).ok_or_else(unknown)?;
            let is_int = |text: &str| text.parse::<i64>().is_ok();
            let (fits, wanted) = match pass.options[at].kind {
                OptionKind::Flag => (read_flag(value).is_some(), "true or false".into()),
                OptionKind::Int => (is_int(value), "a whole number".into()),
                OptionKind::Ints => {
                    (split_outside_brackets(value, |c| c == ',').into_iter().all(is_int), "whole numbers".into())
                }
                OptionKind::Choice(choices) => (choices.contains(&value), choices.join(" or ")),
                OptionKind::Text | OptionKind::Texts => (true, String::new()),
            };
            ensure!(fits, "the option '{name}' of '{}' takes {wanted}, not '{value}'", pass.name);
            values[at] = value.into();
        }
        Ok(PassOptions { pass, registry, values })
    }

    pub fn text(&self, name: &str) -> &str {
        let at = self.pass.options.iter().position(|option| option.name == name);
        &self.values[at.unwrap_or_else(|| panic!("{} does not declare the option '{name}'", self.pass.name))]
    }

    pub fn flag(&self, name: &str) -> bool {
        read_flag(self.text(name)) == Some(true)
    }

    pub fn int(&self, name: &str) -> i64 {
        self.text(name).parse().unwrap_or_default()
    }

    pub fn texts(&self, name: &str) -> Vec<&str> {
        split_outside_brackets(self.text(name), |c| c == ',').into_iter().map(unwrap_value).collect()
    }

    pub fn ints(&self, name: &str) -> Vec<i64> {
        self.texts(name).into_iter().filter_map(|text| text.parse().ok()).collect()
    }
}
