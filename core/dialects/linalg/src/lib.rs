//! The linalg dialect and its passes.

use irpad_ir::{Dialect, PassDef};

pub static DIALECTS: &[&Dialect] = &[];
pub static PASSES: &[&PassDef] = &[];
