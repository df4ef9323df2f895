//! The SPIR-V dialect.

mod arithmetic;
mod attrs;
mod casts;
mod composite;
mod constant;
mod control;
mod enums;
mod eval;
mod folds;
mod gl;
mod logical;
mod matrix;
mod memory;
mod rules;
mod structure;
mod types;
mod words;

use enums::*;
use irpad_ir::interfaces::Jump;
use irpad_ir::prelude::*;

pub static DIALECT: Dialect = Dialect {
    ops: &[
        arithmetic::OPS,
        casts::OPS,
        composite::OPS,
        constant::OPS,
        control::OPS,
        gl::OPS,
        logical::OPS,
        matrix::OPS,
        memory::OPS,
        structure::OPS,
    ],
    types: types::ALL,
    attrs: &[
        &attrs::VCE,
        &attrs::LINKAGE,
        &attrs::TARGET_ENV,
        &attrs::RESOURCE_LIMITS,
        &attrs::ENTRY_POINT_ABI,
        &attrs::INTERFACE_VAR_ABI,
        &ADDRESSING_MODEL,
        &MEMORY_MODEL,
        &EXECUTION_MODEL,
        &EXECUTION_MODE,
        &STORAGE_CLASS,
        &SCOPE,
        &LINKAGE_TYPE,
        &DECORATION,
        &VERSION,
        &CAPABILITY,
        &EXTENSION,
        &CLIENT_API,
        &VENDOR,
        &DEVICE_TYPE,
        &DIM,
        &IMAGE_DEPTH_INFO,
        &IMAGE_ARRAYED_INFO,
        &IMAGE_SAMPLING_INFO,
        &IMAGE_SAMPLER_USE_INFO,
        &IMAGE_FORMAT,
        &MATRIX_USE,
        &ROUNDING_MODE,
        FunctionControl::ITEM,
        LoopControl::ITEM,
        SelectionControl::ITEM,
        MemoryAccess::ITEM,
        FastMath::ITEM,
    ],
    constant: Some(constant::materialize),
    verify_attr: Some(attrs::verify_discardable),
    interfaces: &[&Jump(&control::BRANCH), &control::INLINING],
    ..Dialect::new("spirv")
};

pub static DIALECTS: &[&Dialect] = &[&DIALECT];
pub static PASSES: &[&PassDef] = &[];
