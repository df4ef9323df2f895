//! A function as nodes and edges. Placing them is the client's job.

use serde::{Deserialize, Serialize};

use crate::{Span, TensorId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Drawing {
    /// By default the first with a body.
    pub function: Option<String>,
    pub flow: Flow,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Flow {
    /// Ops and arguments, joined by values.
    Data,
    /// Blocks, joined by branches.
    Control,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// How many nodes were left out, to keep to [`Graph::MAX_NODES`].
    pub omitted: u32,
}

impl Graph {
    pub const MAX_NODES: usize = 300;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// A title, then details.
    pub lines: Vec<String>,
    pub role: Role,
    /// Where it comes from in the program.
    pub span: Option<Span>,
    /// Its first value.
    pub tensor: Option<TensorId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    Argument,
    Constant,
    Op,
    Exit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    /// Positions in [`Graph::nodes`].
    pub from: u32,
    pub to: u32,
    pub label: String,
}
