//! The dialects that every other one builds on: functions, and arithmetic on scalars and element by element.

pub mod arith;
pub mod complex;
mod computes;
pub mod func;
pub mod index;
pub mod math;
pub mod ub;

pub use computes::{Computes, fold_elements, known_float, known_int};

pub static DIALECTS: &[&irpad_ir::Dialect] =
    &[&arith::DIALECT, &complex::DIALECT, &func::DIALECT, &index::DIALECT, &math::DIALECT, &ub::DIALECT];
