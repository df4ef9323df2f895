//! The `memref` dialect: buffers, and views of them.

mod access;
mod allocation;
mod casts;
mod dma;
mod eval;
mod global;
mod layout;
mod metadata;
mod reshapes;
mod subview;
mod views;

use irpad_ir::prelude::*;

pub use access::{COPY, LOAD, Load, LocalityAttr, PREFETCH, PREFETCH_HINTS, STORE, Store};
pub use allocation::{ALLOC, ALLOCA, ALLOCA_SCOPE, AlignmentAttr, Alloc, DEALLOC, REALLOC};
pub use casts::{CAST, MEMORY_SPACE_CAST, cast, fold_operand_casts, uncast};
pub use dma::{DMA_START, DMA_WAIT};
pub use eval::{allocate, load_element, store_element};
pub use global::{GET_GLOBAL, GLOBAL, Global, constant_global_element};
pub use layout::{Strided, can_cast, knows_as_much, layout_of, memory_space};
pub use metadata::{DIM, EXTRACT_ALIGNED_POINTER, EXTRACT_STRIDED_METADATA, RANK, dim};
pub use reshapes::{COLLAPSE_SHAPE, EXPAND_SHAPE, collapsed_type, expanded_type, is_surely_collapsible};
pub use subview::{SUBVIEW, subview, subview_type};
pub use views::{REINTERPRET_CAST, RESHAPE, TRANSPOSE, VIEW};

pub static DIALECTS: &[&Dialect] = &[&DIALECT];
pub static PASSES: &[&PassDef] = &[];

static DIALECT: Dialect = Dialect {
    ops: &[
        access::OPS,
        allocation::OPS,
        casts::OPS,
        dma::OPS,
        global::OPS,
        metadata::OPS,
        reshapes::OPS,
        subview::OPS,
        views::OPS,
    ],
    constant: Some(irpad_base::arith::materialize),
    ..Dialect::new("memref")
};
