//! A program, what is wrong with it, and what each pass makes of it.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Program {
    /// IR, or a log of `--mlir-print-ir-after-all`, whose stages become the stops.
    pub source: Rc<str>,
    /// Another version of the IR, which becomes one more stop.
    pub after: Rc<str>,
    /// Dialects defined in IRDL.
    pub irdl: Rc<str>,
    /// What one would type after `mlir-opt`: passes, `--pass-pipeline`, and flags for parsing and printing. See
    /// [`flags::split`](crate::flags::split).
    pub flags: Rc<str>,
    /// The section whose stops are wanted, if `// -----` lines divide the source.
    pub section: u32,
}

/// A text that positions point into.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Document {
    #[default]
    Source,
    After,
    Irdl,
    /// The latest [`Listing`].
    Listing,
}

impl Program {
    /// None for the listing, which is not part of the program.
    pub fn text(&self, document: Document) -> Option<&Rc<str>> {
        match document {
            Document::Source => Some(&self.source),
            Document::After => Some(&self.after),
            Document::Irdl => Some(&self.irdl),
            Document::Listing => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Compilation {
    /// Of every section.
    pub diagnostics: Vec<Diagnostic>,
    /// Empty unless there are several.
    pub sections: Vec<Section>,
    /// The input, then one stop for each pass that succeeded. Empty if the input is invalid.
    pub stops: Vec<Stop>,
    /// The pass that failed after the last stop.
    pub failed: Option<String>,
    /// The dialects of the ops at the last stop.
    pub dialects: Vec<String>,
    /// Whether a command would need `--allow-unregistered-dialect`.
    pub unregistered: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Section {
    pub line: u32,
    pub failed: bool,
}

/// The state of the IR between two passes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    /// The pass that led here; none for the input.
    pub pass: Option<String>,
    /// How long the pass took, or for a stop that was given as text, parsing and verifying. None for a stage of a log.
    pub milliseconds: Option<f64>,
    pub ops: u32,
    pub changed: bool,
    /// The patterns and folds that the pass applied, each with how often, the most frequent first.
    pub patterns: Vec<(String, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Severity {
    Error,
    Warning,
    Remark,
}

impl Severity {
    pub fn word(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Remark => "remark",
        }
    }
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
    /// A flag that would get past the trouble.
    pub remedy: Option<Remedy>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remedy {
    /// What the flag does, as a command to the page.
    pub label: String,
    pub flag: String,
}

impl Diagnostic {
    /// An error that has no place in the source.
    pub fn error(message: impl Into<String>) -> Self {
        let message = message.into();
        Self { severity: Severity::Error, message, span: None, notes: Vec::new(), suggestion: None, remedy: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub message: String,
    pub span: Option<Span>,
}

/// A part of a text.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub document: Document,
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
    pub text: Rc<str>,
    /// In order; only in a diff.
    pub changes: Rc<[Change]>,
}

/// Lines of a [`Listing`]: `removed` lines from `line` (counted from 1) on, then `added` ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub line: u32,
    pub removed: u32,
    pub added: u32,
}
