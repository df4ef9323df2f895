//! Every dialect and pass. A new crate of them is a new line here.

use std::sync::LazyLock;

use irpad_ir::prelude::*;
use irpad_passes::Registry;

static DIALECT_LISTS: &[&[&Dialect]] = &[
    irpad_base::DIALECTS,
    &[&irpad_quant::DIALECT],
    irpad_control::DIALECTS,
    irpad_tensor::DIALECTS,
    irpad_memref::DIALECTS,
    irpad_affine::DIALECTS,
    irpad_linalg::DIALECTS,
    irpad_bufferization::DIALECTS,
    irpad_vector::DIALECTS,
    irpad_stablehlo::DIALECTS,
    irpad_stablehlo_passes::DIALECTS,
    irpad_mo::DIALECTS,
    irpad_tosa::DIALECTS,
    irpad_tosa_lowering::DIALECTS,
    irpad_spirv::DIALECTS,
    irpad_irdl::DIALECTS,
];

pub static DIALECTS: LazyLock<Vec<&Dialect>> = LazyLock::new(|| DIALECT_LISTS.concat());

static PASS_LISTS: &[&[&PassDef]] = &[
    irpad_passes::PASSES,
    irpad_control::PASSES,
    irpad_tensor::PASSES,
    irpad_memref::PASSES,
    irpad_affine::PASSES,
    irpad_linalg::PASSES,
    irpad_bufferization::PASSES,
    irpad_vector::PASSES,
    irpad_stablehlo::PASSES,
    irpad_stablehlo_passes::PASSES,
    irpad_mo::PASSES,
    irpad_tosa::PASSES,
    irpad_tosa_lowering::PASSES,
    irpad_spirv::PASSES,
    irpad_irdl::PASSES,
];

/// Every pass, by name.
pub fn passes() -> Registry {
    static ALL: LazyLock<Vec<&PassDef>> = LazyLock::new(|| {
        let mut all = PASS_LISTS.concat();
        all.order_by_key(|pass| pass.name);
        all
    });
    &ALL
}
