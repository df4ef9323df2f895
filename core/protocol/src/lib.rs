//! What the engine is asked and what it answers, as plain data. This crate knows nothing of the IR.
//!
//! The engine holds one program and one evaluation of it. [`Request::Compile`] replaces the first and
//! [`Request::Evaluate`] the second; every other request only looks at them. So large things (the IR after each pass,
//! tensors) stay in the engine, and a client asks for the part that it shows.
//!
//! In JavaScript, field and variant names are camel case, a variant with data is `{variant: data}`, and one without is a
//! string.

mod catalog;
mod evaluation;
mod program;
mod tensor;

pub use catalog::*;
pub use evaluation::*;
pub use program::*;
use serde::{Deserialize, Serialize};
pub use tensor::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    /// Lists the passes and ops.
    Catalog,
    /// Parses and verifies a program and runs its pipeline.
    Compile(Program),
    /// Prints the IR at one stop of the pipeline.
    List(View),
    /// Runs a function at one stop of the pipeline.
    Evaluate(Call),
    /// Reads part of a tensor.
    Read(Window),
    /// Encodes a tensor as a `.npy` file.
    Export(TensorId),
}

/// The answer to the [`Request`] in the same position, or a refusal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Report {
    Catalog(Catalog),
    Compilation(Compilation),
    Listing(Listing),
    Evaluation(Evaluation),
    Cells(Vec<Cell>),
    Npy(Bytes),
    /// The request names a stop or a tensor that does not exist, or cannot be met. A faulty program is not refused: it
    /// gets diagnostics.
    Refused(String),
}

/// A `Uint8Array` in JavaScript.
pub type Bytes = serde_bytes::ByteBuf;
