//! The tensor and shape dialects, and what every dialect that slices or reshapes shares.

pub mod destination;
pub mod mixed;
pub mod reassociation;
pub mod regroup;
pub mod shape;
pub mod slice;
pub mod sweep;
pub mod tensor;

use irpad_ir::{Dialect, PassDef};

pub static DIALECTS: &[&Dialect] = &[&shape::DIALECT, &tensor::DIALECT];
pub static PASSES: &[&PassDef] =
    &[&shape::CONVERT_CONSTRAINTS, &shape::CONVERT_TO_STD, &shape::REMOVE_CONSTRAINTS, &shape::SHAPE_TO_SHAPE];
