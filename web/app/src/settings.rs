//! What the page is given at the start, apart from the user's work.

use irpad_protocol::Pad;
use serde::{Deserialize, Serialize};

/// The keys carry the format's version, so one release never misreads or overwrites another's data. A new field with a
/// default needs no new version.
pub const PAD_KEY: &str = "pad.v1";
pub const PREFERENCES_KEY: &str = "preferences.v1";

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Example {
    pub group: String,
    pub title: String,
    pub pad: Pad,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    /// None follows the system.
    pub dark: Option<bool>,
    /// Whether the editors break long lines.
    pub wrap: bool,
    /// In percent, the first pane's share at each of the three dividers.
    pub splits: [f64; 3],
}

impl Default for Preferences {
    fn default() -> Self {
        Self { dark: None, wrap: true, splits: [48.0, 74.0, 50.0] }
    }
}

/// How another page wants the playground shown. See `www/page/embedding.js`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Embedding {
    pub panes: Vec<String>,
    pub dark: Option<bool>,
    pub readonly: bool,
    /// None if it is in the link.
    pub pad: Option<Pad>,
}
