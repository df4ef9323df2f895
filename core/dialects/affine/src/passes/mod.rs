//! The passes.

mod dependence;
mod lower;
mod tile;
mod unroll;

use irpad_ir::PassDef;

pub static PASSES: &[&PassDef] = &[&lower::LOWER, &tile::TILE, &unroll::UNROLL];
