//! `--verify-diagnostics`: comments such as `// expected-error@+1 {{some words}}`.

use std::sync::LazyLock;

use irpad_ir::prelude::*;
use regex_lite::Regex;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"expected-(error|warning|remark|note)(-re)? *(?:@([+-]\d+|above|below))? *\{\{(.*)\}\}";
    Regex::new(pattern).expect("the pattern is valid")
});

struct Expectation<'s> {
    comment: Span,
    kind: &'s str,
    line: i64,
    text: &'s str,
    /// With `-re`, the parts of the text in double braces are regular expressions.
    is_pattern: bool,
    is_met: bool,
}

impl Expectation<'_> {
    fn matches(&self, message: &str) -> bool {
        if !self.is_pattern {
            return message.contains(self.text);
        }
        let pieces = self.text.split("{{").flat_map(|piece| piece.splitn(2, "}}")).enumerate();
        let pattern: String = pieces
            .map(|(at, piece)| if at % 2 == 0 { regex_lite::escape(piece) } else { format!("(?:{piece})") })
            .collect();
        Regex::new(&pattern).is_ok_and(|pattern| pattern.is_match(message))
    }
}

fn expectations(source: &Source, span: Span) -> Vec<Expectation<'_>> {
    let mut all = Vec::new();
    let mut relative = Vec::new();
    for found in COMMENT.captures_iter(&source.text[span.range()]) {
        let group = |index| found.get(index).map_or("", |group| group.as_str());
        let start = span.start as usize + found.get(0).map_or(0, |whole| whole.start());
        let comment = Span::new(start, start + group(0).len());
        let line = i64::from(source.line_column(comment.start).0).saturating_add(group(3).parse().unwrap_or(0));
        relative.push(i64::from(group(3) == "below") - i64::from(group(3) == "above"));
        all.push(Expectation {
            comment,
            kind: group(1),
            line,
            text: group(4),
            is_pattern: !group(2).is_empty(),
            is_met: false,
        });
    }
    // `@above` and `@below` mean the nearest line that has no expectation.
    let own_lines: Vec<i64> = all.iter().map(|expected| source.line_column(expected.comment.start).0.into()).collect();
    for (expected, step) in all.iter_mut().zip(relative) {
        while step != 0 && own_lines.binary_search(&expected.line).is_ok() {
            expected.line += step;
        }
    }
    all
}

/// An error for each diagnostic that no comment expects, and for each comment that nothing met. Notes may go unexpected.
pub fn unmet(source: &Source, span: Span, diagnostics: &[Diagnostic]) -> Vec<Diagnostic> {
    let mut expected = expectations(source, span);
    let mut meets = |kind: &str, at: Option<Span>, message: &str| {
        let line = i64::from(source.line_column(at.unwrap_or_default().start).0);
        let fitting = expected.iter_mut().filter(|e| e.kind == kind && e.line == line && e.matches(message));
        fitting.map(|expectation| expectation.is_met = true).count() > 0
    };
    let mut errors = Vec::new();
    for diagnostic in diagnostics {
        let kind = diagnostic.severity.word();
        if !meets(kind, diagnostic.span, &diagnostic.message) {
            errors.push(error!("unexpected {kind}: {}", diagnostic.message).at(diagnostic.span.unwrap_or_default()));
        }
        diagnostic.notes.iter().for_each(|note| _ = meets("note", note.span.or(diagnostic.span), &note.message));
    }
    let missing = expected.iter().filter(|expectation| !expectation.is_met);
    errors.extend(missing.map(|e| error!("line {} has no {} that says \"{}\"", e.line, e.kind, e.text).at(e.comment)));
    errors
}
