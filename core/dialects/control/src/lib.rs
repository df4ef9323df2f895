//! The cf and scf dialects: branches, loops and conditionals.

pub mod cf;
pub mod scf;

use irpad_ir::{Dialect, PassDef};

pub static DIALECTS: &[&Dialect] = &[&cf::DIALECT, &scf::DIALECT];
pub static PASSES: &[&PassDef] = &[&scf::CONVERT_SCF_TO_CF];
