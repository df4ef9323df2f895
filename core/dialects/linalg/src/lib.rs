//! The `linalg` dialect: loop nests over tensors and memrefs, described by indexing maps and a scalar body.
//!
//! Every structured op has a [`Form`], from which [`Nest::of`] gives its maps and iterators. Past the syntax, nothing
//! tells a named op from a `linalg.generic`.

mod body;
pub mod build;
mod eval;
pub mod maps;
mod named;
mod nest;
mod ops;
mod pack;
mod passes;
mod rewrites;
mod schemas;
mod syntax;
mod verify;

use irpad_ir::prelude::*;
use rewrites::fill;

pub use body::{Body, convert};
pub use named::*;
pub use nest::{Form, Nest, Structured};
pub use ops::*;
pub use pack::Tiling;
pub use passes::PASSES;
pub use schemas::*;

pub static OPS: &[&[&OpDef]] = &[ops::OPS, named::OPS];

pub static DIALECT: Dialect = Dialect {
    ops: OPS,
    attrs: &[IteratorType::ITEM, Function::ITEM, Conversion::ITEM, UnaryFn::ITEM, BinaryFn::ITEM, TernaryFn::ITEM],
    constant: Some(irpad_base::arith::materialize),
    patterns: &[
        ("tensor.cast", patterns![rewrites::cast_of_result]),
        ("tensor.collapse_shape", patterns![fill::reshape_of_fill]),
        ("tensor.concat", patterns![fill::concat_of_fills]),
        ("tensor.expand_shape", patterns![fill::reshape_of_fill]),
        ("tensor.extract", patterns![fill::extract_of_fill]),
        ("tensor.insert_slice", patterns![fill::insert_of_padding]),
        ("tensor.pad", patterns![fill::pad_of_fill]),
    ],
    verify_attr: Some(verify::dialect_attr),
    upgrade: Some(nest::record_maps),
    ..Dialect::new("linalg")
};

pub static DIALECTS: &[&Dialect] = &[&DIALECT];
