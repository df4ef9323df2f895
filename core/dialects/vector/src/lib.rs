//! The vector dialect.

use irpad_ir::{Dialect, PassDef};

pub static DIALECTS: &[&Dialect] = &[];
pub static PASSES: &[&PassDef] = &[];
