//! MAX graphs: the `mo` and `rmo` dialects, as far as public bug reports show them, and their lowering to StableHLO.

mod graph;
mod lower;
mod rmo;
mod types;

use irpad_ir::prelude::*;

pub static DIALECTS: &[&Dialect] = &[
    &Dialect { ops: &[graph::OPS], types: &[&types::TENSOR_TYPE, &types::CHAIN_TYPE], ..Dialect::new("mo") },
    &Dialect { ops: &[rmo::OPS], ..Dialect::new("rmo") },
    &Dialect { attrs: &[&types::DECLARATIONS], ..Dialect::new("kgen") },
];

pub static PASSES: &[&PassDef] = &[&PassDef {
    title: "ConvertMoToStablehlo",
    anchor: Anchor::Op("builtin.module"),
    dialects: &["mo", "rmo"],
    ..PassDef::new("convert-mo-to-stablehlo", "Lowers MAX graphs to functions of StableHLO", lower::run)
}];
