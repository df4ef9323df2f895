//! The tensor and shape dialects, and what every dialect that slices or reshapes shares.

use irpad_ir::{Dialect, PassDef};

pub static DIALECTS: &[&Dialect] = &[];
pub static PASSES: &[&PassDef] = &[];
