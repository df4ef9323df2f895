//! Evaluating the ops that are more than one primitive, or whose flags make promises.

use irpad_eval::exec::{self, NoWrap};
use irpad_eval::{Compiler, Prim, Relation, Sign, Ty};
use irpad_ir::prelude::*;

use super::*;
use crate::Computes;

fn prim(op: Op, ir: &Ir) -> Result<Prim> {
    Computes::of(op, ir).ok_or_else(|| error!("it has no primitive"))
}

pub fn wrapping(op: Op, c: &mut Compiler) -> Result {
    let (plain, promises) = (prim(op, c.ir)?, Wrapping(op).overflow(c.ir));
    let promise = match (promises.contains(Overflow::SIGNED), promises.contains(Overflow::UNSIGNED)) {
        (false, false) => return c.elementwise(op, plain),
        (true, false) => NoWrap::Signed,
        (false, true) => NoWrap::Unsigned,
        (true, true) => NoWrap::Both,
    };
    let checked = match plain {
        Prim::Add => Prim::AddNoWrap,
        Prim::Sub => Prim::SubNoWrap,
        Prim::Mul => Prim::MulNoWrap,
        _ => Prim::ShlNoWrap,
    };
    c.elementwise(op, checked(promise))
}

pub fn exact(op: Op, c: &mut Compiler) -> Result {
    let (prim, [lhs, rhs]) = (prim(op, c.ir)?, c.operands(op));
    let mut result = c.prim(prim, &[lhs, rhs])?;
    if Exact(op).exact(c.ir) {
        let restored = c.prim(if matches!(prim, Prim::Shr(_)) { Prim::Shl } else { Prim::Mul }, &[result, rhs])?;
        let lost = c.prim(Prim::Compare(Relation::NE, Sign::Signed), &[restored, lhs])?;
        result = c.prim(Prim::PoisonIf, &[lost, result])?;
    }
    c.define(op, result)
}

pub fn add_with_carry(op: Op, c: &mut Compiler) -> Result {
    let [lhs, rhs] = c.operands(op);
    let sum = c.prim(Prim::Add, &[lhs, rhs])?;
    let carry = c.prim(Prim::Compare(Relation::LT, Sign::Unsigned), &[sum, lhs])?;
    c.define_all(op, &[sum, carry])
}

pub fn wide_mul(op: Op, c: &mut Compiler) -> Result {
    let (high, operands) = (prim(op, c.ir)?, c.operands::<2>(op));
    let halves = [c.prim(Prim::Mul, &operands)?, c.prim(high, &operands)?];
    c.define_all(op, &halves)
}

pub fn select(op: Op, c: &mut Compiler) -> Result {
    let (ir, ty) = (c.ir, c.ty_of(op.value(c.ir)));
    // Whole tensors of different shapes may be chosen between.
    let is_whole = Select(op).condition(ir).ty(ir) == Type::I1 && op.ty(ir).static_shape(ir).is_none();
    if matches!(ty, Ty::Scalar(_)) || (matches!(ty, Ty::Tensor(_)) && !is_whole) {
        return c.elementwise(op, Prim::Select);
    }
    c.define_native(op, |_, args| {
        let chosen: exec::Value = args[if args[0].as_tensor()?.to_bool()? { 1 } else { 2 }].clone();
        Ok([chosen].into_iter().collect())
    })
}
