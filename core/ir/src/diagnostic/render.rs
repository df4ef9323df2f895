//! Diagnostics as terminal text.

use std::fmt::Write;

use super::{Diagnostic, Source, Span};

/// Bytes of a line that are quoted on each side of the position: a line can hold megabytes of weights.
const QUOTED: usize = 100;

impl Diagnostic {
    /// `FILE:LINE:COL: error: ...`, then the line with the span underlined, the suggestion and the notes.
    pub fn render(&self, source: &Source) -> String {
        let mut out = String::new();
        located(&mut out, source, self.span.unwrap_or_default(), self.severity.word(), &self.message);
        if let Some(suggestion) = &self.suggestion {
            let _ = writeln!(out, "  help: did you mean '{suggestion}'?");
        }
        for note in &self.notes {
            match note.span {
                Some(span) => located(&mut out, source, span, "note", &note.message),
                None => out.extend(["  note: ", &note.message, "\n"]),
            }
        }
        out
    }
}

fn located(out: &mut String, source: &Source, span: Span, label: &str, message: &str) {
    let text = source.text.as_str();
    let start = text.floor_char_boundary(span.start as usize);
    let (line, column) = source.line_column(start as u32);
    let _ = writeln!(out, "{}:{line}:{column}: {label}: {message}", source.name);

    let whole = source.line_around(start as u32).range();
    let start = start.min(whole.end);
    let from = text.floor_char_boundary(start.saturating_sub(QUOTED)).max(whole.start);
    let to = text.floor_char_boundary(start + QUOTED).min(whole.end);
    let end = text.floor_char_boundary(span.end as usize).clamp(start, to);
    let ellipsis = |cut: bool| if cut { "..." } else { "" };
    let lead = ellipsis(from > whole.start);
    let quoted = text[from..to].replace(char::is_control, " ");
    let indent = " ".repeat(lead.len() + text[from..start].chars().count());
    let underline = "~".repeat(text[start..end].chars().count().saturating_sub(1));
    let _ = writeln!(out, "  {lead}{quoted}{}\n  {indent}^{underline}", ellipsis(to < whole.end));
}
