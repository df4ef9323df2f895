//! What is at a place in a text.

use serde::{Deserialize, Serialize};

use crate::{Document, Span, TensorId};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub document: Document,
    /// In UTF-16 code units.
    pub offset: u32,
    /// Whether to work out what a value holds, which may run the function again.
    pub contents: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub value: Option<ValueInfo>,
    /// The ops of the listing that this line of the program became, or the ops that this line of the listing came from.
    pub linked: Vec<Span>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ValueInfo {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    /// The type that the op's shape function gives, if it says more.
    pub inferred: Option<String>,
    /// What it held in the evaluation, a line for each fact.
    pub contents: Vec<String>,
    pub tensor: TensorId,
    /// The mention that was asked about.
    pub span: Span,
    pub definition: Span,
    pub uses: Vec<Span>,
}

/// A value, and the op in the program that it comes from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub tensor: TensorId,
    pub span: Option<Span>,
}
