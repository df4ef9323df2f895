//! What the engine is asked and what it answers, as plain data. This crate knows nothing of the IR.
//!
//! The engine holds one program, one listing and one evaluation. [`Request::Compile`], [`Request::List`] and
//! [`Request::Evaluate`] replace them; every other request only looks at them. So large things (the IR after each pass,
//! tensors) stay in the engine, and a client asks for the part that it shows.
//!
//! In JavaScript, field and variant names are camel case, a variant with data is `{variant: data}`, and one without is a
//! string.

mod catalog;
mod evaluation;
pub mod flags;
mod graph;
pub mod link;
mod navigation;
mod pad;
mod program;
mod tensor;

pub use catalog::*;
pub use evaluation::*;
pub use graph::*;
pub use navigation::*;
pub use pad::*;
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
    /// Says what is at a place in the program or the listing.
    Describe(Position),
    /// Draws a function at the stop that is listed.
    Draw(Drawing),
    /// Writes a lit test that runs this command and expects the last stop.
    WriteTest(String),
    /// Runs a function at one stop of the pipeline.
    Evaluate(Call),
    /// Sums up a tensor.
    Inspect(TensorId),
    /// Reads part of a tensor.
    Read(Window),
    /// Encodes a tensor as a `.npy` file.
    Export(TensorId),
    /// Finds the first value of the evaluation that holds a NaN.
    FindNan,
    /// Runs every stop on the same inputs and compares the results.
    Check(Call),
    /// Shrinks the program while its error, or else its difference in results, remains.
    Reduce(Call),
}

/// The answer to the [`Request`] in the same position, or a refusal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Report {
    Catalog(Catalog),
    Compilation(Compilation),
    Listing(Listing),
    Description(Description),
    Graph(Graph),
    Test(String),
    Evaluation(Evaluation),
    Inspection(Inspection),
    Cells(Vec<Cell>),
    Npy(Bytes),
    Nan(Origin),
    Verdict(Verdict),
    Reduced(Program),
    /// Why the request cannot be met. A faulty program is not refused: it gets diagnostics.
    Refused(String),
}

/// A `Uint8Array` in JavaScript.
pub type Bytes = serde_bytes::ByteBuf;
