//! The dialects that every other one builds on: functions, and arithmetic on scalars and element by element.

pub mod arith;
pub mod func;
pub mod ub;
