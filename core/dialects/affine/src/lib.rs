//! The affine dialect and its loop passes.

use irpad_ir::{Dialect, PassDef};

pub static DIALECTS: &[&Dialect] = &[];
pub static PASSES: &[&PassDef] = &[];
