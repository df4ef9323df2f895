//! Evaluating arithmetic that is more than one primitive, and making composite values.

use irpad_base::Computes;
use irpad_eval::exec::{self, State};
use irpad_eval::{Compiler, Elem, Order, Prim, Reg, Relation, Sign, Tensor, Ty, elem_of, shape_of, stored_type};
use irpad_ir::prelude::*;

fn prim_of(op: Op, ir: &Ir) -> Result<Prim> {
    Computes::of(op, ir).ok_or_else(|| error!("it has no primitive"))
}

pub fn tuple(c: &mut Compiler, members: &[Reg]) -> Reg {
    c.compute(members, Ty::Other, |_, members| Ok(members.to_vec()))
}

/// A value of a type whose every element is in `state`.
pub fn blank(cx: &Context, ty: Type, state: State) -> Result<exec::Value> {
    if ty.is(cx, &crate::types::POINTER) {
        return Ok(exec::Value::Token);
    }
    match stored_type(cx, ty).as_tuple(cx) {
        Some(all @ [first, ..]) if all.iter().all(|ty| ty == first) => {
            Ok(vec![blank(cx, *first, state)?; all.len()].into())
        }
        Some(members) => members.iter().map(|&ty| blank(cx, ty, state)).collect::<Result<Vec<_>>>().map(Into::into),
        None => Ok(Tensor::blank(elem_of(cx, ty)?, state).splat(&shape_of(cx, ty)?)?.into()),
    }
}

/// The sum of the products of two vectors, or the product of two scalars.
pub fn dot(c: &mut Compiler, x: Reg, y: Reg) -> Result<Reg> {
    let products = c.prim(Prim::Mul, &[x, y])?;
    let Ty::Tensor(elem) = c.ty(products) else { return Ok(products) };
    let zero = c.float(elem, -0.);
    Ok(c.reduce(Prim::Add, products, zero, &[0], Order::Index)?)
}

pub fn extended(op: Op, c: &mut Compiler) -> Result {
    let (prim, [lhs, rhs]) = (prim_of(op, c.ir)?, c.operands(op));
    let halves = if let Prim::MulHigh(_) = prim {
        [c.prim(Prim::Mul, &[lhs, rhs])?, c.prim(prim, &[lhs, rhs])?]
    } else {
        let (elem, low) = (c.elem(lhs)?, c.prim(prim, &[lhs, rhs])?);
        let compared = if prim == Prim::Add { [low, lhs] } else { [lhs, rhs] };
        let wrapped = c.prim(Prim::Compare(Relation::LT, Sign::Unsigned), &compared)?;
        [low, c.convert(wrapped, Sign::Unsigned, elem)?]
    };
    let result = tuple(c, &halves);
    c.define(op, result)
}

/// A number of bits in the type `elem`. One too large for that type stays too large for its width.
fn bit_count(c: &mut Compiler, count: Reg, elem: Elem) -> Result<Reg> {
    let own = c.elem(count)?;
    if own.width() <= elem.width() {
        return Ok(c.convert(count, Sign::Unsigned, elem)?);
    }
    let most = c.int(own, 127);
    let limited = c.prim(Prim::Min(Sign::Unsigned), &[count, most])?;
    Ok(c.convert(limited, Sign::Unsigned, elem)?)
}

pub fn shift(op: Op, c: &mut Compiler) -> Result {
    let (prim, [base, amount]) = (prim_of(op, c.ir)?, c.operands(op));
    let amount = bit_count(c, amount, c.elem(base)?)?;
    let result = c.prim(prim, &[base, amount])?;
    c.define(op, result)
}

/// The bits below a field, which its last two operands give, and the bits above. Poison if it does not fit.
fn margins(op: Op, c: &mut Compiler, elem: Elem) -> Result<[Reg; 2]> {
    let operands = c.regs(op.operands(c.ir));
    let [below, count] = [2, 1].map(|back| bit_count(c, operands[operands.len() - back], elem));
    let (below, width) = (below?, c.int(elem, elem.width().into()));
    let sub = Prim::SubNoWrap(exec::NoWrap::Unsigned);
    let rest = c.prim(sub, &[width, below])?;
    Ok([below, c.prim(sub, &[rest, count?])?])
}

pub fn extract_field(op: Op, c: &mut Compiler, sign: Sign) -> Result {
    let [base] = c.operands(op);
    let elem = c.elem(base)?;
    let ([below, above], [zero, width]) = (margins(op, c, elem)?, [0, elem.width().into()].map(|n| c.int(elem, n)));
    let (raised, outside) = (c.prim(Prim::ShlTotal, &[base, above])?, c.prim(Prim::Add, &[below, above])?);
    let field = c.prim(Prim::ShrTotal(sign), &[raised, outside])?;
    let is_empty = c.prim(Prim::Compare(Relation::EQ, sign), &[outside, width])?;
    let result = c.prim(Prim::Select, &[is_empty, zero, field])?;
    c.define(op, result)
}

pub fn insert_field(op: Op, c: &mut Compiler) -> Result {
    let [base, insert] = c.operands(op);
    let elem = c.elem(base)?;
    let ([below, above], ones) = (margins(op, c, elem)?, c.int(elem, -1));
    let masks = [c.prim(Prim::ShlTotal, &[ones, below])?, c.prim(Prim::ShrTotal(Sign::Unsigned), &[ones, above])?];
    let mut result = c.prim(Prim::ShlTotal, &[insert, below])?;
    for (prim, operand) in [(Prim::Xor, base), (Prim::And, masks[0]), (Prim::And, masks[1]), (Prim::Xor, base)] {
        result = c.prim(prim, &[result, operand])?;
    }
    c.define(op, result)
}

pub fn select(op: Op, c: &mut Compiler) -> Result {
    if c.ty_of(op.value(c.ir)) != Ty::Other {
        return c.elementwise(op, Prim::Select);
    }
    c.define_native(op, |_, args| Ok(smallvec![args[if args[0].as_tensor()?.to_bool()? { 1 } else { 2 }].clone()]))
}
