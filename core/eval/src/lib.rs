//! The bridge from IR to [`irpad_exec`], here named [`exec`]. This crate knows no dialect but `builtin`.
//!
//! An op says what it computes with an [`Eval`] hook, which writes register code through a [`Compiler`]:
//!
//! ```
//! use irpad_eval::{Compiler, Eval, Prim, kernels};
//! use irpad_ir::prelude::*;
//!
//! const fn difference(def: OpDef) -> OpDef {
//!     def.with(&Eval(|op, c| c.elementwise(op, Prim::Sub)))
//! }
//!
//! fn eval_join(op: Op, c: &mut Compiler) -> Result {
//!     let axis = op.attr(c.ir, "axis").and_then(|axis| axis.as_i64(c.ir)).unwrap_or(0) as usize;
//!     c.define_variadic(op, move |cx, parts| kernels::concat(cx, &parts, axis))
//! }
//! ```
//!
//! - The `Compiler` dereferences to an [`exec::Builder`], so it has `prim`, `view`, `reduce`, `load`, `native`,
//!   `begin_loop` and the rest. A closure given to those runs later: it owns its data, sees no IR, and fails with
//!   [`exec::fault!`] or [`exec::ensure!`].
//! - No hook is needed by a constant, a [`Call`](irpad_ir::interfaces::Call), or a terminator without successors, which
//!   hands its operands to whoever [`inline`](Compiler::inline)s its region.
//! - An op that has no hook, whose hook fails, or whose verifier warns, is a "cannot evaluate" error when a run
//!   reaches it.
//! - Folds compute with the same primitives and kernels, through [`fold`].

mod compiler;
mod executable;
pub mod fold;
mod ops;
pub mod runtime;
mod types;

pub use compiler::Compiler;
pub use executable::{Executable, Failure, context};
pub use irpad_exec as exec;
pub use irpad_exec::{Elem, Order, Prim, Reg, Relation, Scalar, Sign, Tensor, Ty, kernels};
use irpad_ir::prelude::*;
pub use types::{StoredAs, attr_to_scalar, attr_to_tensor, elem_of, scalar_to_attr, shape_of, sign_of, stored_type};
pub use types::{extents_of, tensor_to_attr, ty_of};

/// What an op computes. The hook sees only verified ops, and must [`define`](Compiler::define) every result.
pub struct Eval(pub fn(Op, &mut Compiler) -> Result);
