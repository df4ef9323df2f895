//! Errors, warnings and remarks, and the text that they point into.

mod render;
mod source;

use std::fmt::Display;
use std::ops::{Deref, DerefMut};

pub use source::{Source, Span};

pub type Result<T = ()> = std::result::Result<T, Diagnostic>;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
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

/// A message for the user. It is boxed so that `Result` stays small.
///
/// A hook may leave the position out: whoever called the hook for an op adds that op's position and name, so the
/// message reads on from the name, as in "'tensor.dim' needs a source of rank 1 or more".
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
pub struct Details {
    pub severity: Severity,
    pub span: Option<Span>,
    pub message: String,
    pub notes: Vec<Note>,
    /// What to write in place of the span, when it looks like a misspelling.
    pub suggestion: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Note {
    pub span: Option<Span>,
    pub message: String,
}

impl Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

/// Lets `?` pass on the errors of crates that know no IR.
impl<E: std::error::Error> From<E> for Diagnostic {
    fn from(error: E) -> Diagnostic {
        Diagnostic::error(error.to_string())
    }
}

impl Diagnostic {
    #[cold]
    pub fn error(message: impl Into<String>) -> Diagnostic {
        let message = message.into();
        Diagnostic(Box::new(Details {
            severity: Severity::Error,
            span: None,
            message,
            notes: vec![],
            suggestion: None,
        }))
    }

    /// Not inlined, so that the thousands of checks in dialects stay small.
    #[cold]
    #[inline(never)]
    #[doc(hidden)]
    pub fn formatted(message: std::fmt::Arguments) -> Diagnostic {
        Diagnostic::error(message.to_string())
    }

    /// Makes this a warning. From a `verify` or shape hook, it means that the op is accepted but cannot be evaluated.
    pub fn warning(mut self) -> Diagnostic {
        self.severity = Severity::Warning;
        self
    }

    pub fn remark(mut self) -> Diagnostic {
        self.severity = Severity::Remark;
        self
    }

    /// Sets the position, unless there is one.
    pub fn at(mut self, span: Span) -> Diagnostic {
        self.span.get_or_insert(span);
        self
    }

    pub fn note(mut self, message: impl Into<String>) -> Diagnostic {
        self.notes.push(Note { span: None, message: message.into() });
        self
    }

    pub fn note_at(mut self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.notes.push(Note { span: Some(span), message: message.into() });
        self
    }

    /// Suggests the candidate that is nearest to `written`, if one is near.
    pub fn suggest<S: AsRef<str>>(mut self, written: &str, candidates: impl IntoIterator<Item = S>) -> Diagnostic {
        const LONGEST_WORD: usize = 100;
        if written.len() <= LONGEST_WORD {
            let reach = (written.len() / 3).clamp(1, 3);
            let near = candidates.into_iter().filter(|word| word.as_ref().len().abs_diff(written.len()) <= reach);
            let scored = near.map(|word| (strsim::osa_distance(written, word.as_ref()), word.as_ref().to_owned()));
            self.suggestion = scored.filter(|(distance, _)| (1..=reach).contains(distance)).min().map(|(_, word)| word);
        }
        self
    }
}

/// "1 operand", "2 operands".
pub fn count(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    let plural = if number == "1" { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// An error [`Diagnostic`] from a format string.
#[macro_export]
macro_rules! error {
    ($($message:tt)+) => { $crate::Diagnostic::formatted(format_args!($($message)+)) };
}

/// Returns an error.
#[macro_export]
macro_rules! bail {
    ($($message:tt)+) => { return Err($crate::Diagnostic::formatted(format_args!($($message)+))) };
}

/// Returns an error unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err($crate::Diagnostic::formatted(format_args!($($message)+))),
        }
    };
}
