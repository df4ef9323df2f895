//! A lit test that expects what the passes print today.

use irpad_ir::prelude::*;
use irpad_protocol::{Document, View};
use rustc_hash::FxHashSet;

use super::listing::Listing;
use super::timeline::{Origin, Timeline};

pub fn write(timeline: &Timeline, command: &str) -> Result<String> {
    let last = timeline.stages.iter().rposition(|stage| stage.text.document == Document::Source);
    let (Some(last), Origin::Read(part)) = (last, &timeline.stage(0)?.origin) else { bail!("the input has errors") };
    let listing = Listing::new(timeline, View { stop: last as u32, ..View::default() })?;
    let mut test = format!("// RUN: {command} %s | FileCheck %s\n\n");
    let mut is_next = false;
    for line in patterns(&listing).lines() {
        if !line.is_empty() {
            test += &format!("// {} {line}\n", if is_next { "CHECK-NEXT:" } else { "CHECK:     " });
        }
        is_next = !line.is_empty();
    }
    let is_directive = |line: &str| {
        let comment = line.trim_start().strip_prefix("//").unwrap_or("").trim_start();
        comment.starts_with("RUN:") || comment.starts_with("CHECK")
    };
    let input: Vec<_> = listing.stage.text.slice(*part).lines().filter(|line| !is_directive(line)).collect();
    Ok(format!("{test}\n{}\n", input.join("\n").trim()))
}

/// The listing with a FileCheck variable for each value, and FileCheck's own brackets escaped.
fn patterns(listing: &Listing) -> String {
    let escaped = |text: &str| text.replace("{{", r"{{\{\{}}").replace("[[", r"{{\[\[}}");
    let (text, mut patterns, mut from, mut seen) = (listing.text.as_str(), String::new(), 0, FxHashSet::default());
    for (value, span) in listing.values() {
        let name = listing.name(span);
        let variable = name.replace('%', "V_").replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        // `%0#1` is a use of the group that `%0:2` defined.
        let is_new = !listing.text.slice(span).contains('#') && seen.insert(value);
        patterns += &escaped(text.get(from..span.start as usize).unwrap_or(""));
        patterns += &format!("%[[{variable}{}]]", if is_new { ":.*" } else { "" });
        from = span.start as usize + name.len();
    }
    patterns + &escaped(&text[from..])
}
