//! Ops that are one primitive of their operands, and what their folds share.

use irpad_eval::{Eval, Prim, fold};
use irpad_ir::prelude::*;

use crate::ub;

/// The primitive that an op applies to each element.
pub struct Computes(pub Prim);

impl Computes {
    pub fn of(op: Op, ir: &Ir) -> Option<Prim> {
        op.interface::<Computes>(ir).map(|computes| computes.0)
    }

    /// Makes `def` evaluate as this primitive.
    pub const fn define(&'static self, def: OpDef) -> OpDef {
        def.with(self).with(&Eval(|op, c| {
            c.elementwise(op, Computes::of(op, c.ir).ok_or_else(|| error!("it has no primitive"))?)
        }))
    }
}

/// The constant that `prim` makes of known operands. If one of them is poison, so is the result.
pub fn fold_elements(op: Op, known: Known, ir: &Ir, prim: Prim) -> Option<Fold> {
    let poison = known.iter().flatten().copied().find(|&attr| ub::is_poison(ir, attr));
    poison.or_else(|| fold::prim(ir, prim, known, op.ty(ir))).map(Fold::from)
}

/// The fold of an op that [`Computes`] and knows no identities.
pub(crate) fn fold_constants(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    if known.iter().all(Option::is_none) { None } else { fold_elements(op, known, rw, Computes::of(op, rw)?) }
}

/// The value of an integer, or of each element of a splat.
pub fn known_int(cx: &Context, attr: Option<Attr>) -> Option<&Int> {
    attr?.scalar_or_splat(cx)?.as_int(cx)
}

/// The value of a float, or of each element of a splat.
pub fn known_float(cx: &Context, attr: Option<Attr>) -> Option<Float> {
    attr?.scalar_or_splat(cx)?.as_float(cx)
}

/// The operands of the op that defines `value`, if that is a `def`.
pub(crate) fn operands_of<const N: usize>(ir: &Ir, value: Value, def: &OpDef) -> Option<[Value; N]> {
    value.defined_by(ir, def)?.operands(ir).try_into().ok()
}

/// The operands of an op whose schema has two.
pub(crate) fn pair(op: Op, ir: &Ir) -> [Value; 2] {
    [op.operand(ir, 0), op.operand(ir, 1)]
}

/// If `value` is one of the two, the other.
pub(crate) fn other_than([a, b]: [Value; 2], value: Value) -> Option<Value> {
    if b == value { Some(a) } else { (a == value).then_some(b) }
}
