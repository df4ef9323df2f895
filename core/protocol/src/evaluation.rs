//! Running a function.

use serde::{Deserialize, Serialize};

use crate::{Bytes, Diagnostic, Summary};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Call {
    pub stop: u32,
    /// By default `main`, else the only public function.
    pub entry: Option<String>,
    /// By position. An argument without one gets seeded values.
    pub inputs: Vec<Input>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Input {
    pub fill: Fill,
    /// The sizes of the argument's dynamic dimensions, in order. A literal or a file brings its own.
    pub extents: Vec<u32>,
}

/// Where an argument's elements come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Fill {
    /// Pseudo-random values that depend only on the seed and the argument's position and type.
    Seed(u32),
    Zeros,
    Ones,
    /// 0, 1, 2 and so on, in row-major order.
    Iota,
    /// As `irpad run --input` takes it: `3`, `[[1, 2], [3, 4]]`.
    Literal(String),
    Npy(Bytes),
}

impl Default for Fill {
    fn default() -> Self {
        Self::Seed(0)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    /// Every function that could be the entry.
    pub functions: Vec<String>,
    /// The one that was chosen.
    pub entry: Option<String>,
    pub arguments: Vec<Argument>,
    /// Empty after an error.
    pub results: Vec<Summary>,
    /// The memref arguments that the run changed, by position.
    pub updated: Vec<(u32, Summary)>,
    /// What the program printed.
    pub printed: String,
    pub diagnostics: Vec<Diagnostic>,
    pub milliseconds: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    /// As declared.
    #[serde(rename = "type")]
    pub ty: String,
    /// Which dimensions of the declared type are dynamic.
    pub dynamic: Vec<u32>,
    /// None if the input does not fit the type.
    pub value: Option<Summary>,
}

/// What a check found. It is evidence, never a proof.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// How many inputs gave results that could be compared.
    pub compared: u32,
    /// The finding in words, with the number of inputs and the tolerance.
    pub summary: String,
    pub difference: Option<Difference>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// The first stop that disagrees with the one before.
    pub stop: u32,
    /// The arguments, the element and both values, a line each.
    pub details: Vec<String>,
    pub entry: String,
    /// They make [`Request::Evaluate`](crate::Request::Evaluate) show the difference.
    pub inputs: Vec<Input>,
}
