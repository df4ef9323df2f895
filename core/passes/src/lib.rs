//! The pass manager, and the generic passes. They know ops only through traits and interfaces, never by name.

mod call_graph;
mod canonicalize;
mod casts;
mod cse;
mod dead_values;
mod inline;
mod locations;
mod motion;
mod pipeline;
mod sccp;
mod symbols;

use irpad_ir::PassDef;

pub use pipeline::{Applied, Pipeline, Registry, Step};

#[rustfmt::skip]
pub static PASSES: &[&PassDef] = &[
    &canonicalize::CANONICALIZE,
    &cse::CSE,
    &inline::INLINE,
    &sccp::SCCP,
    &dead_values::REMOVE_DEAD_VALUES,
    &symbols::SYMBOL_DCE,
    &symbols::SYMBOL_PRIVATIZE,
    &motion::LOOP_INVARIANT_CODE_MOTION,
    &motion::CONTROL_FLOW_SINK,
    &locations::STRIP_DEBUGINFO,
    &casts::RECONCILE_UNREALIZED_CASTS,
];
