//! Every dialect and pass. A new one is a new line here.

use std::sync::LazyLock;

use irpad_ir::{Dialect, PassDef};
use irpad_passes::Registry;

#[rustfmt::skip]
pub static DIALECTS: &[&Dialect] = &[
    &irpad_base::arith::DIALECT,
    &irpad_base::complex::DIALECT,
    &irpad_base::func::DIALECT,
    &irpad_base::index::DIALECT,
    &irpad_base::math::DIALECT,
    &irpad_base::ub::DIALECT,
    &irpad_quant::DIALECT,
];

#[rustfmt::skip]
static PASS_LISTS: &[&[&PassDef]] = &[
    irpad_passes::PASSES,
];

/// Every pass, by name.
pub fn passes() -> Registry {
    static ALL: LazyLock<Vec<&PassDef>> = LazyLock::new(|| {
        let mut all = PASS_LISTS.concat();
        all.sort_by_key(|pass| pass.name);
        all
    });
    &ALL
}
