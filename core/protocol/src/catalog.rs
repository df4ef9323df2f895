//! What the engine knows, whatever the program.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    /// Sorted by name.
    pub passes: Vec<PassInfo>,
    /// Sorted by name.
    pub ops: Vec<OpInfo>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PassInfo {
    /// The flag, without dashes.
    pub name: String,
    pub summary: String,
    pub options: Vec<OptionInfo>,
    /// The dialects that the pass rewrites; none if it applies to any.
    pub dialects: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OptionInfo {
    pub name: String,
    pub summary: String,
    pub default: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpInfo {
    pub name: String,
    pub summary: String,
}
