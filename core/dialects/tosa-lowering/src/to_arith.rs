//! `tosa-to-arith`.

use irpad_base::arith::IntPredicate::{Sge, Sgt, Ugt};
use irpad_base::arith::{self, ADDI, EXTUI, MULI, MULSI_EXTENDED, SHLI, SHRSI, SHRUI, SUBI};
use irpad_ir::prelude::*;
use irpad_tensor::mixed::Values;
use irpad_tosa::RoundingMode;
use irpad_tosa::ops::{APPLY_SCALE, CONST};
use irpad_tosa::schemas::{ApplyScale, Const};

use crate::driver::{self, Lowering, Treatment, element, fold_unless_in};
use crate::emit::{Emit, resize, width};

pub fn run(root: Op, rw: &mut Rewriter, options: &PassOptions) -> Result {
    let lowers_scaling = options.flag("include-apply-rescale");
    driver::run(root, rw, options, &|def| match def {
        def if def == &CONST => Treatment::Lower(constant),
        def if def == &APPLY_SCALE && lowers_scaling => Treatment::Lower(apply_scale),
        def => fold_unless_in(&["arith"], def),
    })
}

fn constant(l: &mut Lowering, op: Op) -> Result<Values> {
    Ok(smallvec![arith::constant(l.rw, Const(op).values(l.rw))])
}

fn apply_scale(l: &mut Lowering, op: Op) -> Result<Values> {
    let mode = ApplyScale(op).rounding_mode(l.rw);
    ensure!(mode != RoundingMode::Inexact, "can be lowered only with SINGLE_ROUND or DOUBLE_ROUND");
    let (operands, output) = ([0, 1, 2].map(|at| l.operand(op, at)), element(l.rw, op.value(l.rw))?);
    let is_narrow = operands.iter().all(|operand| width(l.rw, operand.ty(l.rw)) <= 32);
    let scale = if is_narrow && l.options.flag("use-32-bit") { in_halves } else { in_64_bits };
    let scaled = scale(l.rw, operands, op.ty(l.rw), mode == RoundingMode::Double);
    Ok(smallvec![resize(l.rw, scaled, output, false)])
}

fn in_64_bits(rw: &mut Rewriter, [value, multiplier, shift]: [Value; 3], like: Type, rounds_twice: bool) -> Value {
    let [narrow, wide] = [Type::I32, Type::I64].map(|element| like.with_element(rw, element));
    let (zero, one, last_bit) = (rw.number(value.ty(rw), 0), rw.number(wide, 1), rw.number(narrow, 31));
    let shift = rw.convert(&EXTUI, shift, Type::I32);
    let factors = [value, multiplier].map(|factor| resize(rw, factor, Type::I64, false));
    let product = rw.op(&MULI, &factors);
    let wide_shift = rw.convert(&EXTUI, shift, Type::I64);
    let whole = rw.op(&SHLI, &[one, wide_shift]);
    let half = rw.op(&SHRUI, &[whole, one]);
    let mut sum = rw.op(&ADDI, &[product, half]);
    if rounds_twice {
        let (up, down, is_positive) = (rw.number(wide, 1 << 30), rw.number(wide, -1 << 30), rw.cmpi(Sge, value, zero));
        let outward = rw.select(is_positive, up, down);
        let (further, is_long) = (rw.op(&ADDI, &[outward, sum]), rw.cmpi(Sgt, shift, last_bit));
        sum = rw.select(is_long, further, sum);
    }
    rw.op(&SHRSI, &[sum, wide_shift])
}

/// The same, with the product as a low and a high word of 32 bits.
fn in_halves(rw: &mut Rewriter, [value, multiplier, shift]: [Value; 3], like: Type, rounds_twice: bool) -> Value {
    let word = like.with_element(rw, Type::I32);
    let [value, multiplier] = [value, multiplier].map(|factor| resize(rw, factor, Type::I32, false));
    let shift = rw.convert(&EXTUI, shift, Type::I32);
    let [zero, one, two, thirty, bits] = [0, 1, 2, 30, 32].map(|number| rw.number(word, number));
    let product = rw.create(MULSI_EXTENDED.build().operands(&[value, multiplier]).results(&[word, word]));
    let (mut low, mut high) = (product.value(rw), product.results(rw)[1]);
    let (drops_low, rounds_high) = (rw.cmpi(Sge, shift, bits), rw.cmpi(Sgt, shift, bits));
    let (short_by, over_by) = (rw.op(&SUBI, &[bits, shift]), rw.op(&SUBI, &[shift, bits]));
    let (high_left, high_right) = (rw.select(drops_low, zero, short_by), rw.select(drops_low, over_by, zero));
    if rounds_twice {
        let (minus_one, is_positive) = (rw.number(word, -1), rw.cmpi(Sge, value, zero));
        let direction = rw.select(is_positive, one, minus_one);
        let direction = rw.select(drops_low, direction, zero);
        let top = rw.op(&SHRUI, &[low, thirty]);
        let top = rw.op(&ADDI, &[top, direction]);
        let (carry, step) = (rw.op(&SHRSI, &[top, two]), rw.op(&SHLI, &[direction, thirty]));
        (low, high) = (rw.op(&ADDI, &[low, step]), rw.op(&ADDI, &[high, carry]));
    }
    let half_of = |rw: &mut Rewriter, shift| {
        let below = rw.op(&SUBI, &[shift, one]);
        rw.op(&SHLI, &[one, below])
    };
    let half = half_of(rw, shift);
    let half = rw.select(rounds_high, zero, half);
    let rounded = rw.op(&ADDI, &[low, half]);
    let wrapped = rw.cmpi(Ugt, low, rounded);
    let carry = rw.convert(&EXTUI, wrapped, Type::I32);
    high = rw.op(&ADDI, &[high, carry]);
    let half = half_of(rw, high_right);
    let half = rw.select(rounds_high, half, zero);
    high = rw.op(&ADDI, &[high, half]);
    high = rw.op(&SHLI, &[high, high_left]);
    high = rw.op(&SHRSI, &[high, high_right]);
    low = rw.op(&SHRUI, &[rounded, shift]);
    low = rw.select(drops_low, zero, low);
    rw.op(&ADDI, &[low, high])
}
