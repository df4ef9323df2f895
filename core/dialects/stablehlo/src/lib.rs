//! StableHLO, CHLO and the check ops: syntax, constraints, shapes and evaluation.

use irpad_ir::{Dialect, PassDef};

pub static DIALECTS: &[&Dialect] = &[];
pub static PASSES: &[&PassDef] = &[];
