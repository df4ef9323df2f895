//! The `vector` dialect: syntax, verifiers and evaluation. It has no folds or canonicalizations.

mod access;
mod contraction;
mod eval;
mod kind;
mod masks;
mod movement;
mod print;
mod reductions;
mod rules;
mod transfer;

use irpad_ir::prelude::*;

pub static DIALECT: Dialect = Dialect {
    ops: &[access::OPS, contraction::OPS, masks::OPS, movement::OPS, print::OPS, reductions::OPS, transfer::OPS],
    attrs: &[kind::Kind::ITEM, contraction::IteratorType::ITEM, print::Punctuation::ITEM],
    ..Dialect::new("vector")
};

pub static DIALECTS: &[&Dialect] = &[&DIALECT];
pub static PASSES: &[&PassDef] = &[];

/// What every op starts as.
const fn op(name: &'static str, schema: &'static Schema, eval: &'static irpad_eval::Eval) -> OpDef {
    OpDef::new(name, schema).with(eval).patterns(patterns![remark_left_alone])
}

/// Changes nothing. The remark stands at the outermost op, so that it is made only once.
fn remark_left_alone(op: Op, rw: &mut Rewriter) -> Option<()> {
    let remark = error!("canonicalize left the vector ops that are in use alone, as irpad has no rewrites for them");
    rw.notify(remark.remark().at(op.self_and_ancestors(rw).last()?.span(rw)));
    None
}
