//! Looking at the values of an evaluation. A scalar is a tensor of rank 0.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TensorId {
    Argument(u32),
    Result(u32),
    /// What the run left in a memref argument.
    Updated(u32),
    /// Any value of the IR at one stop, as a [`Description`](crate::Description) names it. In a loop, its last contents.
    Value {
        stop: u32,
        index: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inspection {
    /// `arg0`, `result0` or `%sum`.
    pub name: String,
    pub summary: Summary,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// With the extents that the value really has.
    #[serde(rename = "type")]
    pub ty: String,
    pub shape: Vec<u64>,
    pub element: Element,
    /// The first few elements.
    pub preview: String,
    /// None if no element is a finite real number.
    pub statistics: Option<Statistics>,
    pub nan: u64,
    pub infinite: u64,
    pub poison: u64,
    pub unwritten: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Element {
    #[default]
    Integer,
    Float,
    Complex,
}

/// Of the finite elements.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Statistics {
    pub min: f64,
    pub max: f64,
    pub mean: f64,
    /// Counts for equal intervals from `min` to `max`.
    pub histogram: Vec<u64>,
}

/// A box of elements, which [`Report::Cells`](crate::Report::Cells) lists in row-major order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub tensor: TensorId,
    /// One for each dimension.
    pub ranges: Vec<Range>,
}

impl Window {
    /// A larger window is refused.
    pub const MAX_CELLS: u64 = 1 << 16;
}

/// The indices `start`, `start + step` and so on, `count` in all.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Range {
    pub start: u64,
    pub count: u32,
    pub step: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// Exact: the shortest digits that give the element back, or `poison` or `unwritten`.
    pub text: String,
    /// The nearest double, if the element is a real number or NaN.
    pub value: Option<f64>,
}
