//! Affine maps together with their operands: composing, simplifying and bounding them.

mod applied;
mod bounds;
mod flat;
mod system;

pub use applied::Applied;
pub(crate) use bounds::constant_range;
pub(crate) use flat::is_pure;
pub use flat::{linear_coefficients, simplify, simplify_map};
pub(crate) use system::System;
