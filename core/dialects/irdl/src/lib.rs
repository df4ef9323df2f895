//! The IRDL dialect, and the dialects that users define in it.

mod base;
mod constraints;
mod defined;
mod load;
mod ops;
mod syntax;

use irpad_ir::prelude::*;
pub use load::load;

pub static DIALECT: Dialect = Dialect {
    ops: &[ops::OPS],
    types: &[&ops::CONSTRAINT_TYPE, &ops::REGION_TYPE],
    attrs: &[syntax::Variadicity::ITEM, &syntax::VARIADICITIES],
    ..Dialect::new("irdl")
};

pub static DIALECTS: &[&Dialect] = &[&DIALECT];
pub static PASSES: &[&PassDef] = &[];
