//! Evaluation. A vector is a tensor, and a scalable dimension has its smallest size.

pub mod arithmetic;
pub mod memory;
pub mod movement;
mod window;
