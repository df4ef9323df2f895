//! Operations on whole tensors. Each checks its operands and pays for its work.
//!
//! Slices, transposes, broadcasts and reversals are not here: they are a [`View`](crate::View) and
//! [`Tensor::read`](crate::Tensor::read), or [`Tensor::write`](crate::Tensor::write) for an update.

mod combine;
mod contract;
mod convolution;
pub(crate) mod copy;
mod fft;
pub(crate) mod fusion;
mod indexing;
mod layout;
mod matmul;
mod products;
mod reduce;
mod sort;
mod tiles;
mod window;

pub use combine::{Combiner, map};
pub use contract::{DotDims, contract, dot_general};
pub use convolution::{ConvDims, Convolution, convolution, convolution_from};
pub use fft::{Fft, fft};
pub use fusion::elementwise;
pub use indexing::{Bounds, IndexDims, gather, scatter};
pub use layout::{Padding, bitcast, concat, iota, pad};
pub use reduce::{Order, reduce};
pub use sort::{sort, sort_by_key};
pub use window::{WindowAxis, reduce_window, select_and_scatter};
