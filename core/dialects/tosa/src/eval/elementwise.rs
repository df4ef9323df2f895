//! Evaluating ops on each element, and reductions.

use irpad_eval::exec::Rounding;

use super::*;
use crate::ops::{REDUCE_ALL, REDUCE_ANY, REDUCE_MAX, REDUCE_MIN, REDUCE_PRODUCT};
use crate::schemas::Clamp;

/// Defines the result as exact integers of 64 bits, which must fit 32.
fn define_i32(op: Op, c: &mut Compiler, wide: Reg, what: &str) -> Result {
    require_within(c, wide, range(32, Sign::Signed), what)?;
    define_converted(op, c, wide)
}

/// The specification forbids overflow in i32, its only integer type for these ops. Other widths wrap.
pub(super) fn arithmetic(op: Op, c: &mut Compiler, prim: Prim, operands: &[Reg], what: &str) -> Result {
    if op.ty(c.ir).element(c.ir) != Type::I32 {
        let result = c.prim_broadcast(prim, operands)?;
        return c.define(op, result);
    }
    let wide = operands.iter().map(|&reg| c.convert(reg, Sign::Signed, Elem::I64)).collect::<exec::Result<Vec<_>>>()?;
    let exact = c.prim_broadcast(prim, &wide)?;
    define_i32(op, c, exact, what)
}

pub fn add(op: Op, c: &mut Compiler) -> Result {
    let terms: [Reg; 2] = c.operands(op);
    arithmetic(op, c, Prim::Add, &terms, "a sum")
}

pub fn sub(op: Op, c: &mut Compiler) -> Result {
    let terms: [Reg; 2] = c.operands(op);
    arithmetic(op, c, Prim::Sub, &terms, "a difference")
}

pub fn abs(op: Op, c: &mut Compiler) -> Result {
    let [input] = c.operands(op);
    if operand_sign(op, c.ir, 0).is_signed() {
        arithmetic(op, c, Prim::Abs, &[input], "a magnitude")
    } else {
        c.identity(op)
    }
}

pub fn reciprocal(op: Op, c: &mut Compiler) -> Result {
    let ([input], elem) = (c.operands(op), output_elem(op, c.ir)?);
    let one = c.int(elem, 1);
    let result = c.prim(Prim::Div, &[one, input])?;
    c.define(op, result)
}

pub fn maximum(op: Op, c: &mut Compiler) -> Result {
    c.elementwise_broadcast(op, extremum(op, c.ir, true)?.0)
}

pub fn minimum(op: Op, c: &mut Compiler) -> Result {
    c.elementwise_broadcast(op, extremum(op, c.ir, false)?.0)
}

/// The primitive of a comparison.
pub(crate) fn comparison(op: Op, ir: &Ir) -> Prim {
    Prim::Compare(op.interface(ir).copied().unwrap_or(Relation::EQ), operand_sign(op, ir, 0))
}

pub fn compare(op: Op, c: &mut Compiler) -> Result {
    c.elementwise_broadcast(op, comparison(op, c.ir))
}

pub fn shift(op: Op, c: &mut Compiler) -> Result {
    let prim: Prim = *op.interface(c.ir).ok_or_else(|| error!("it has no primitive"))?;
    let ([values, amounts], elem) = (c.operands(op), output_elem(op, c.ir)?);
    let mut result = c.prim_broadcast(prim, &[values, amounts])?;
    let last = i64::from(elem.width()) - 1;
    let outside = with_int(c, Prim::Compare(Relation::GT, Sign::Unsigned), amounts, last)?;
    forbid(c, outside, amounts, format!("a shift must be from 0 to {last}"));
    if op.property(c.ir, "round") == Some(Attr::TRUE) {
        // The last bit to be shifted out, which is zero for a shift of zero.
        let doubled = with_int(c, Prim::ShlTotal, values, 1)?;
        let last_out = c.prim_broadcast(prim, &[doubled, amounts])?;
        let carry = with_int(c, Prim::And, last_out, 1)?;
        result = c.prim(Prim::Add, &[result, carry])?;
    }
    c.define(op, result)
}

pub fn clamp(op: Op, c: &mut Compiler) -> Result {
    let ([input], ir) = (c.operands(op), c.ir);
    let (low, high) = (c.attr(Clamp(op).min_val(ir))?, c.attr(Clamp(op).max_val(ir))?);
    let raised = c.prim(extremum(op, ir, true)?.0, &[input, low])?;
    let result = c.prim(extremum(op, ir, false)?.0, &[raised, high])?;
    c.define(op, result)
}

/// The primitives that a cast applies in turn. A comparison is with zero.
pub(crate) fn cast_steps(op: Op, ir: &Ir) -> Result<SmallVec<[Prim; 2]>> {
    let (from, to) = (elem_of(ir, op.operand(ir, 0).ty(ir))?, output_elem(op, ir)?);
    Ok(match (from, to) {
        (_, Elem::BOOL) => smallvec![signed(Relation::NE)],
        (Elem::Float(_), Elem::Int(_)) => {
            smallvec![Prim::Round(Rounding::NearestEven), Prim::ConvertSaturating(sign_of(ir, op.ty(ir)), to)]
        }
        _ => smallvec![Prim::Convert(operand_sign(op, ir, 0), to)],
    })
}

pub fn cast(op: Op, c: &mut Compiler) -> Result {
    let [mut values] = c.operands(op);
    for step in cast_steps(op, c.ir)? {
        values = if let Prim::Compare(..) = step { with_int(c, step, values, 0)? } else { c.prim(step, &[values])? };
    }
    c.define(op, values)
}

/// How a reduction combines elements of `elem`, and where it starts.
pub(crate) fn reducer(op: Op, ir: &Ir, elem: Elem) -> Result<(Prim, Scalar)> {
    let (prim, start) = match op.def(ir) {
        def if def == &REDUCE_MAX || def == &REDUCE_MIN => return extremum(op, ir, def == &REDUCE_MAX),
        def if def == &REDUCE_ALL => (Prim::And, -1),
        def if def == &REDUCE_ANY => (Prim::Or, 0),
        def if def == &REDUCE_PRODUCT => (Prim::Mul, 1),
        _ => (Prim::Add, 0),
    };
    Ok((prim, Scalar::from_i64(elem, start)))
}

/// Reduces along an axis, and leaves it with the extent 1.
fn reduce_in_place(c: &mut Compiler, (prim, start): (Prim, Scalar), values: Reg, axis: usize) -> Result<Reg> {
    let start = c.constant(Tensor::from(start));
    let totals = c.reduce(prim, values, start, &[axis], Order::Any)?;
    rearrange(c, [totals], move |_, [totals]| {
        let mut shape = Shape::from(totals.shape());
        shape.insert(axis.min(shape.len()), 1);
        totals.reshape(&shape)
    })
}

pub fn reduce(op: Op, c: &mut Compiler) -> Result {
    let ([input], ir, elem) = (c.operands(op), c.ir, output_elem(op, c.ir)?);
    if op.operand(ir, 0).ty(ir).extent(ir, axis(op, ir)) == 1 {
        return c.identity(op);
    }
    let wide = match (reducer(op, ir, elem)?.0, op.ty(ir).element(ir)) {
        (Prim::Add, Type::I32) => Elem::I64,
        (Prim::Add, Type::BF16) => Elem::F32,
        _ => elem,
    };
    let values = c.convert(input, Sign::Signed, wide)?;
    let totals = reduce_in_place(c, reducer(op, ir, wide)?, values, axis(op, ir))?;
    if (elem, wide) == (Elem::I32, Elem::I64) {
        return define_i32(op, c, totals, "a sum");
    }
    define_converted(op, c, totals)
}

pub fn argmax(op: Op, c: &mut Compiler) -> Result {
    let ([input], ir, axis) = (c.operands(op), c.ir, axis(op, c.ir));
    let greatest = reduce_in_place(c, extremum(op, ir, true)?, input, axis)?;
    let mut wins = c.prim_broadcast(signed(Relation::EQ), &[input, greatest])?;
    if !is_int(c.elem(input)?) {
        // A NaN wins when the greatest is one, which under IGNORE means that all are.
        let (is_nan, wants_nan) = (c.prim(Prim::IsNan, &[input])?, c.prim(Prim::IsNan, &[greatest])?);
        let nan_wins = c.prim_broadcast(Prim::And, &[is_nan, wants_nan])?;
        wins = c.prim(Prim::Or, &[wins, nan_wins])?;
    }
    let positions = c.kernel([input], Ty::Tensor(Elem::I32), move |cx, [input]| {
        let shape: Shape = (0..).zip(input.shape()).map(|(at, &extent)| if at == axis { extent } else { 1 }).collect();
        kernels::iota(cx, Elem::I32, &shape, axis)
    });
    let never = c.int(Elem::I32, i32::MAX.into());
    let candidates = c.prim_broadcast(Prim::Select, &[wins, positions, never])?;
    let first = c.reduce(Prim::Min(Sign::Signed), candidates, never, &[axis], Order::Any)?;
    define_converted(op, c, first)
}
