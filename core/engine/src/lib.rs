//! What the command, the page and the JavaScript API share: reading a program, running passes on it, evaluating it.

pub mod check;
mod dumps;
pub mod evaluate;
mod fragment;
mod irdl;
mod options;
mod program;
pub mod reduce;
pub mod registry;
pub mod session;

pub use dumps::{is_dump_log, read_dump_log};
pub use irpad_eval::{Failure, exec};
pub use irpad_passes::{Applied, Pipeline, Step};
pub use options::Options;
pub use program::{Outcome, Program, sections};

/// The worked examples of the manual compile and run.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/architecture.md")]
struct Architecture;
