//! Every MLIR float format, integers of any width, and aligned buffers.
//!
//! [`Int`] and [`Float`] behave as LLVM's `APInt` and `APFloat` do, except that nothing here asserts: each operation
//! has a result for every input, or returns `None`.

mod buffer;
mod float;
mod int;

pub use buffer::{Buffer, BufferMut};
pub use float::{Float, FloatFormat, Rounding};
pub use int::Int;

/// The bytes that one element of `width` bits takes in a dense [`Buffer`], where it is little-endian and
/// zero-extended: the least of 1, 2, 4, 8 and 16 that holds it, and above that a multiple of 8.
pub const fn lane_bytes(width: u32) -> usize {
    if width <= 128 { width.div_ceil(8).next_power_of_two() as usize } else { width.div_ceil(64) as usize * 8 }
}
