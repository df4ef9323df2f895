//! Tensors, primitives, kernels and a register machine. This crate knows no IR.
//!
//! - A [`Prim`] says what one element of a result is. [`Prim::apply`] computes it on [`Scalar`]s, for folders.
//! - A [`Value`] is a [`Tensor`] (a scalar has rank 0), a tuple, checked [`Memory`], a [`Pointer`] or a [`Closure`].
//! - A [`View`] describes a slice, transpose, broadcast, reversal or window. [`Tensor::read`] and [`Tensor::write`]
//!   move elements through one. The other operations on whole tensors are in [`kernels`].
//! - A [`Builder`] makes a function of typed register code, and a [`Program`] holds functions. Chains of
//!   [`Builder::prim`], [`Builder::view`] and [`Builder::reduce`] are fused. Anything else is a Rust closure:
//!   [`Builder::kernel`] or [`Builder::native`].
//! - A [`Context`] has the budget of a run. Whatever goes wrong is a [`Fault`], never a panic.
//!
//! Results have the same bits on every machine, except for the sign and payload of a NaN that arithmetic makes.
//!
//! ```
//! use irpad_exec::{Builder, Context, Elem, Order, Prim, Program, Tensor, Ty, kernels};
//!
//! // The sum of the squares in each row, twice over.
//! let mut b = Builder::new();
//! let x = b.param(Ty::Tensor(Elem::F32));
//! let squares = b.prim(Prim::Mul, &[x, x])?;
//! let zero = b.constant(Tensor::from(0f32));
//! let sums = b.reduce(Prim::Add, squares, zero, &[1], Order::Any)?;
//! let twice = b.kernel([sums], Ty::Tensor(Elem::F32), |cx, [sums]| kernels::concat(cx, &[sums.clone(), sums], 0));
//! b.ret(&[twice]);
//!
//! let mut program = Program::default();
//! let main = program.add(b);
//! let input = Tensor::from_lanes(&[2, 2], &[1f32, 2., 3., 4.])?;
//! let results = std::rc::Rc::new(program).call(&Context::default(), main, [input.into()])?;
//! assert_eq!(results[0].as_tensor()?.lanes::<f32>()?, [5., 25., 5., 25.]);
//! # Ok::<(), irpad_exec::Fault>(())
//! ```

mod code;
mod context;
mod fault;
pub mod kernels;
pub mod npy;
mod prim;
mod scalar;
mod seed;
mod value;
mod view;

pub use code::{Builder, Closure, FuncId, Label, Loop, Program, Reg, Ty};
pub use context::{Context, Limits};
pub use fault::{Fault, FaultDetails, FaultKind, Result, Site};
pub use irpad_numeric::{Float, FloatFormat, Int, Rounding};
pub use kernels::Order;
pub use prim::{NoWrap, Prim, Relation, Undefined};
pub use scalar::{Elem, Lane, Scalar, Sign};
pub use seed::{Random, seeded};
pub use value::{Memory, Owner, Pointer, State, Tensor, Value, Values};
pub use view::{Dims, Indices, View, broadcast_shapes, element_count, for_each_index, other_axes, to_shape};
