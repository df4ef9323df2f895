//! Evaluating fixed-point arithmetic.

use super::*;
use crate::schemas::{ApplyScale, Rescale};
use crate::types::RoundingMode;

const SHIFT_RIGHT: Prim = Prim::Shr(Sign::Signed);

/// Half of two to the power of each shift.
fn half(c: &mut Compiler, shifts: Reg) -> Result<Reg> {
    let one = c.int(Elem::I64, 1);
    let whole = c.prim(Prim::Shl, &[one, shifts])?;
    with_int(c, Prim::Shr(Sign::Unsigned), whole, 1)
}

/// `(values * multipliers) >> shifts` in 64 bits, rounded half up.
pub(super) fn scale(c: &mut Compiler, [values, multipliers, shifts]: [Reg; 3], mode: RoundingMode) -> Result<Reg> {
    let (products, half) = (c.prim_broadcast(Prim::Mul, &[values, multipliers])?, half(c, shifts)?);
    let mut sums = c.prim_broadcast(Prim::Add, &[products, half])?;
    if mode == RoundingMode::Double {
        let (rounds_twice, is_negative) =
            (with_int(c, signed(Relation::GT), shifts, 31)?, with_int(c, signed(Relation::LT), values, 0)?);
        let [down, up, zero] = [-1 << 30, 1 << 30, 0].map(|amount| c.int(Elem::I64, amount));
        let outward = c.prim(Prim::Select, &[is_negative, down, up])?;
        let extra = c.prim_broadcast(Prim::Select, &[rounds_twice, outward, zero])?;
        sums = c.prim(Prim::Add, &[sums, extra])?;
    }
    Ok(c.prim_broadcast(SHIFT_RIGHT, &[sums, shifts])?)
}

fn widen(c: &mut Compiler, values: Reg) -> Result<Reg> {
    Ok(c.convert(values, Sign::Signed, Elem::I64)?)
}

pub fn apply_scale(op: Op, c: &mut Compiler) -> Result {
    let [values, multipliers, shifts] = c.operands(op);
    let wide = [widen(c, values)?, widen(c, multipliers)?, widen(c, shifts)?];
    let scaled = scale(c, wide, ApplyScale(op).rounding_mode(c.ir))?;
    define_converted(op, c, scaled)
}

pub fn mul(op: Op, c: &mut Compiler) -> Result {
    let ([a, b], ir, elem) = (c.operands(op), c.ir, output_elem(op, c.ir)?);
    let sign = operand_sign(op, ir, 0);
    let is_unshifted = constants::integer(ir, op.operand(ir, 2)) == Some(0);
    let (shift, input) = (scalar_operand(op, c, 2)?, c.elem(a)?);
    if !is_unshifted {
        require_within(
            c,
            shift,
            [0, if input == Elem::I32 { 63 } else { 0 }],
            &format!("the shift of a product of {input}"),
        )?;
    }
    if is_unshifted || input != Elem::I32 {
        let operands = [c.convert(a, sign, elem)?, c.convert(b, sign, elem)?];
        let products = c.prim_broadcast(Prim::Mul, &operands)?;
        return c.define(op, products);
    }
    let wide = [widen(c, a)?, widen(c, b)?, widen(c, shift)?];
    let scaled = scale(c, wide, RoundingMode::Single)?;
    // Only a shift of zero may drop high bits.
    let (is_shifted, zero) = (with_int(c, signed(Relation::NE), shift, 0)?, c.int(Elem::I64, 0));
    let checked = c.prim(Prim::Select, &[is_shifted, scaled, zero])?;
    require_within(c, checked, range(elem.width(), Sign::Signed), "a shifted product")?;
    define_converted(op, c, scaled)
}

pub fn negate(op: Op, c: &mut Compiler) -> Result {
    let (elem, sign) = (output_elem(op, c.ir)?, operand_sign(op, c.ir, 0));
    let wide = if is_int(elem) && elem.width() < 64 { Elem::I64 } else { elem };
    let values = centred(op, c, [0, 1], sign, wide)?;
    let negated = c.prim(Prim::Neg, &[values])?;
    let moved = shifted(op, c, Prim::Add, negated, 2, sign)?;
    if elem == Elem::I32 && sign.is_signed() {
        require_within(c, moved, range(32, sign), "a negated element")?;
    }
    let result = saturate(c, moved, elem, sign)?;
    c.define(op, result)
}

pub fn rescale(op: Op, c: &mut Compiler) -> Result {
    let (view, ir, elem) = (Rescale(op), c.ir, output_elem(op, c.ir)?);
    let mode = view.rounding_mode(ir);
    ensure!(view.scale32(ir) || mode != RoundingMode::Double, "it can round twice only with scale32 = true");
    let sign = |is_unsigned| if is_unsigned { Sign::Unsigned } else { Sign::Signed };
    let (from, to) = (sign(view.input_unsigned(ir)), sign(view.output_unsigned(ir)));
    let values = centred(op, c, [0, 3], from, Elem::I64)?;
    let mut parameter = |position| {
        let reg = if view.per_channel(ir) { c.reg(op.operand(ir, position)) } else { scalar_operand(op, c, position)? };
        widen(c, reg)
    };
    let (multipliers, shifts) = (parameter(1)?, parameter(2)?);
    require_within(c, multipliers, [0, i32::MAX.into()], "a multiplier")?;
    require_within(c, shifts, [2, 62], "a shift")?;
    if view.scale32(ir) {
        let (limit, signs) = (half(c, shifts)?, with_int(c, SHIFT_RIGHT, values, 63)?);
        let sizes = c.prim(Prim::Xor, &[values, signs])?;
        let outside = c.prim_broadcast(signed(Relation::GE), &[sizes, limit])?;
        forbid(c, outside, values, "an input less its zero point must fit as many bits as its shift".into());
    }
    let scaled = scale(c, [values, multipliers, shifts], mode)?;
    require_within(c, scaled, range(32, Sign::Signed), "a scaled element")?;
    let moved = shifted(op, c, Prim::Add, scaled, 4, to)?;
    let result = saturate(c, moved, elem, to)?;
    c.define(op, result)
}

/// The entries at some positions of a table, which must have `len`.
fn look_up(c: &mut Compiler, table: Reg, len: usize, positions: Reg) -> Result<Reg> {
    rearrange(c, [table, positions], move |cx, [table, positions]| {
        exec::ensure!(table.shape() == [len], "the table needs {len} entries, but has the shape {:?}", table.shape());
        layout::take_along(cx, &table, 0, &positions)
    })
}

pub fn table(op: Op, c: &mut Compiler) -> Result {
    let [input, table] = c.operands(op);
    let (elem, values) = (c.elem(input)?, c.convert(input, Sign::Signed, Elem::I32)?);
    if elem == Elem::I8 {
        let positions = with_int(c, Prim::Add, values, 128)?;
        let result = look_up(c, table, 256, positions)?;
        return c.define(op, result);
    }
    ensure!(elem == Elem::I16, "it looks up elements of i8 or i16, not of {elem}");
    let (table, offsets) = (c.convert(table, Sign::Signed, Elem::I32)?, with_int(c, Prim::Add, values, 32768)?);
    let (before, fractions) = (with_int(c, SHIFT_RIGHT, offsets, 7)?, with_int(c, Prim::And, offsets, 127)?);
    let after = with_int(c, Prim::Add, before, 1)?;
    let (base, next) = (look_up(c, table, 513, before)?, look_up(c, table, 513, after)?);
    let slopes = c.prim(Prim::Sub, &[next, base])?;
    require_within(c, slopes, range(16, Sign::Signed), "the step between two entries")?;
    let (whole, rest) = (with_int(c, Prim::Mul, base, 128)?, c.prim(Prim::Mul, &[slopes, fractions])?);
    let result = c.prim(Prim::Add, &[whole, rest])?;
    c.define(op, result)
}
