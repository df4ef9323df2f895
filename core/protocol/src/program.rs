//! A program, what is wrong with it, and what each pass makes of it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Program {
    pub source: String,
    /// What one would type after `mlir-opt`: passes, `--pass-pipeline`, and flags for parsing and printing.
    #[serde(default)]
    pub flags: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Compilation {
    pub diagnostics: Vec<Diagnostic>,
    /// The input, then one stop for each pass that succeeded. Empty if the input is invalid.
    pub stops: Vec<Stop>,
    /// The pass that failed after the last stop.
    pub failed: Option<String>,
    /// The dialects of the ops at the last stop.
    pub dialects: Vec<String>,
}

/// The state of the IR between two passes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    /// The pass that led here; none for the input.
    pub pass: Option<String>,
    /// How long the pass took, or for the input, parsing and verifying.
    pub milliseconds: f64,
    pub ops: u32,
    pub changed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Severity {
    Error,
    Warning,
    Remark,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// None if the trouble is not in the source, but in the flags or the inputs.
    pub span: Option<Span>,
    pub notes: Vec<Note>,
    /// Text to put in the place of the span.
    pub suggestion: Option<String>,
}

impl Diagnostic {
    /// An error that has no place in the source.
    pub fn error(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), span: None, notes: Vec::new(), suggestion: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub message: String,
    pub span: Option<Span>,
}

/// A part of the source.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    /// In UTF-16 code units, as JavaScript indexes strings.
    pub from: u32,
    pub to: u32,
    /// Of the start, from 1.
    pub line: u32,
    /// Of the start, in bytes and from 1, as the command reports it.
    pub column: u32,
}

/// How to show a stop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    pub stop: u32,
    /// Interleaves the lines that the pass removed, and marks what it removed and added.
    pub diff: bool,
    /// The generic form, even if the flags do not ask for it.
    pub generic: bool,
    /// Locations, even if the flags do not ask for them.
    pub locations: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub text: String,
    /// In order; only in a diff.
    pub changes: Vec<Change>,
}

/// Lines of a [`Listing`]: `removed` lines from `line` (counted from 1) on, then `added` ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub line: u32,
    pub removed: u32,
    pub added: u32,
}
