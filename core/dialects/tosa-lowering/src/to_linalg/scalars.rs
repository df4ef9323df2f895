//! What each elementwise op does to one element.

use irpad_base::arith::{ADDF, ADDI, DIVF, MAXIMUMF, MINIMUMF, MULI, NEGF, SHRSI, SUBI};
use irpad_base::math;
use irpad_ir::builtin::CONVERSION_CAST;
use irpad_tosa::schemas::{Clamp, RightShift};

use super::*;

/// How to compute an element of an op's result from those of its operands.
#[derive(Clone, Copy)]
pub enum Body {
    /// The op does not take such elements.
    None,
    Op(&'static OpDef),
    Code(fn(&mut Rewriter, Op, &[Value]) -> Value),
}

/// An op with its body for floats and its body for integers.
static BODIES: &[(&OpDef, Body, Body)] = &[
    (&ABS, Body::Op(&math::ABSF), Body::Code(abs)),
    (&ADD, Body::Op(&ADDF), Body::Op(&ADDI)),
    (&SUB, Body::Op(&arith::SUBF), Body::Op(&SUBI)),
    (&MUL, Body::Code(|rw, _, x| rw.op(&arith::MULF, &x[..2])), Body::Code(mul)),
    (&NEGATE, Body::Code(|rw, _, x| rw.op(&NEGF, &x[..1])), Body::Code(negate)),
    (&INTDIV, Body::None, Body::Op(&arith::DIVSI)),
    (&RECIPROCAL, Body::Code(reciprocal), Body::None),
    (&SIGMOID, Body::Code(sigmoid), Body::None),
    (&CEIL, Body::Op(&math::CEIL), Body::None),
    (&COS, Body::Op(&math::COS), Body::None),
    (&ERF, Body::Op(&math::ERF), Body::None),
    (&EXP, Body::Op(&math::EXP), Body::None),
    (&FLOOR, Body::Op(&math::FLOOR), Body::None),
    (&LOG, Body::Op(&math::LOG), Body::None),
    (&POW, Body::Op(&math::POWF), Body::None),
    (&RSQRT, Body::Op(&math::RSQRT), Body::None),
    (&SIN, Body::Op(&math::SIN), Body::None),
    (&TANH, Body::Op(&math::TANH), Body::None),
    (&CLZ, Body::None, Body::Op(&math::CTLZ)),
    (&BITWISE_AND, Body::None, Body::Op(&arith::ANDI)),
    (&BITWISE_OR, Body::None, Body::Op(&arith::ORI)),
    (&BITWISE_XOR, Body::None, Body::Op(&arith::XORI)),
    (&BITWISE_NOT, Body::None, Body::Code(not)),
    (&LOGICAL_AND, Body::None, Body::Op(&arith::ANDI)),
    (&LOGICAL_OR, Body::None, Body::Op(&arith::ORI)),
    (&LOGICAL_XOR, Body::None, Body::Op(&arith::XORI)),
    (&LOGICAL_NOT, Body::None, Body::Code(not)),
    (&LOGICAL_LEFT_SHIFT, Body::None, Body::Op(&arith::SHLI)),
    (&LOGICAL_RIGHT_SHIFT, Body::None, Body::Op(&arith::SHRUI)),
    (&ARITHMETIC_RIGHT_SHIFT, Body::None, Body::Code(shift_right)),
    (&EQUAL, Body::Code(compare), Body::Code(compare)),
    (&GREATER, Body::Code(compare), Body::Code(compare)),
    (&GREATER_EQUAL, Body::Code(compare), Body::Code(compare)),
    (&MAXIMUM, Body::Code(choose), Body::Code(choose)),
    (&MINIMUM, Body::Code(choose), Body::Code(choose)),
    (&CLAMP, Body::Code(clamp_float), Body::Code(clamp_integer)),
    (&CAST, Body::Code(cast_float), Body::Code(cast_integer)),
    (&SELECT, Body::None, Body::Code(|rw, _, x| rw.select(x[0], x[1], x[2]))),
];

/// The body for the elements of an op's first operand.
pub fn body_of(op: Op, ir: &Ir) -> Result<Body> {
    let element = op.operand(ir, 0).ty(ir).element(ir);
    match BODIES.iter().find(|entry| op.is(ir, entry.0)).map(|entry| pick(ir, element, entry.1, entry.2)) {
        None | Some(Body::None) => bail!("cannot be lowered with elements of {}", element.show(ir)),
        Some(body) => Ok(body),
    }
}

impl Body {
    pub fn emit(self, rw: &mut Rewriter, op: Op, elements: &[Value]) -> Value {
        match self {
            Body::None => elements[0],
            Body::Op(def) => rw.op(def, elements),
            Body::Code(emit) => emit(rw, op, elements),
        }
    }
}

fn takes_unsigned(op: Op, ir: &Ir) -> bool {
    is_unsigned(ir, op.operand(ir, 0))
}

fn output(op: Op, ir: &Ir) -> Type {
    driver::signless(ir, op.ty(ir).element(ir))
}

fn abs(rw: &mut Rewriter, op: Op, x: &[Value]) -> Value {
    if takes_unsigned(op, rw) {
        return x[0];
    }
    let zero = rw.number(x[0].ty(rw), 0);
    let negated = rw.op(&SUBI, &[zero, x[0]]);
    rw.op(&arith::MAXSI, &[x[0], negated])
}

fn not(rw: &mut Rewriter, _: Op, x: &[Value]) -> Value {
    rw.with(&arith::XORI, x[0], -1)
}

fn reciprocal(rw: &mut Rewriter, _: Op, x: &[Value]) -> Value {
    let one = rw.real(x[0].ty(rw), 1.0);
    rw.op(&DIVF, &[one, x[0]])
}

fn sigmoid(rw: &mut Rewriter, _: Op, x: &[Value]) -> Value {
    let (one, negated) = (rw.real(x[0].ty(rw), 1.0), rw.op(&NEGF, x));
    let power = rw.op(&math::EXP, &[negated]);
    let sum = rw.op(&ADDF, &[power, one]);
    rw.op(&DIVF, &[one, sum])
}

fn mul(rw: &mut Rewriter, op: Op, x: &[Value]) -> Value {
    let (output, is_unsigned) = (output(op, rw), takes_unsigned(op, rw));
    let shift = match (x.get(2), integer(rw, op.operand(rw, 2))) {
        (Some(&shift), _) => shift,
        (None, Some(shift @ 1..)) => rw.number(Type::I8, shift),
        _ => {
            let factors = [x[0], x[1]].map(|factor| resize(rw, factor, output, is_unsigned));
            return rw.op(&MULI, &factors);
        }
    };
    let wide = if output == Type::I64 { output } else { Type::I32 };
    let [a, b] = [x[0], x[1]].map(|factor| resize(rw, factor, wide, is_unsigned));
    let scaled = apply_scale(rw, [a, b, shift], RoundingMode::Single, wide);
    resize(rw, scaled, output, false)
}

/// `input_zp + output_zp - x`, in a type that is wide enough, and then clamped.
fn negate(rw: &mut Rewriter, op: Op, x: &[Value]) -> Value {
    let (ty, is_unsigned) = (x[0].ty(rw), takes_unsigned(op, rw));
    let centre = if let [_, a, b] = *x {
        let zero_points = [a, b].map(|zero_point| resize(rw, zero_point, Type::I64, is_unsigned));
        rw.op(&ADDI, &zero_points)
    } else {
        let sum: i64 = op.operands(rw)[1..].iter().filter_map(|&zero_point| integer(rw, zero_point)).sum();
        let greatest = i128::from(range(width(rw, ty), is_unsigned)[1] as u64) + i128::from(sum.abs()) + 1;
        let bits = [16, 32].into_iter().find(|bits| greatest < 1 << (bits - 1)).unwrap_or(64);
        rw.number(rw.int_type(bits), sum)
    };
    let value = resize(rw, x[0], centre.ty(rw), is_unsigned);
    let negated = rw.op(&SUBI, &[centre, value]);
    saturate(rw, negated, ty, is_unsigned)
}

fn shift_right(rw: &mut Rewriter, op: Op, x: &[Value]) -> Value {
    let (shifted, ty) = (rw.op(&SHRSI, x), x[0].ty(rw));
    if !RightShift(op).round(rw) || ty == Type::I1 {
        return shifted;
    }
    let [one, zero, no, yes] =
        [(ty, 1), (ty, 0), (Type::I1, 0), (Type::I1, 1)].map(|(ty, number)| rw.number(ty, number));
    let (is_shifted, less) = (rw.cmpi(IntPredicate::Sgt, x[1], zero), rw.op(&SUBI, &[x[1], one]));
    let last_out = rw.op(&SHRSI, &[x[0], less]);
    let last_out = rw.convert(&arith::TRUNCI, last_out, Type::I1);
    let is_set = rw.op(&arith::ANDI, &[last_out, yes]);
    let rounds_up = rw.select(is_shifted, is_set, no);
    let carry = rw.convert(&arith::EXTUI, rounds_up, ty);
    rw.op(&ADDI, &[shifted, carry])
}

fn compare(rw: &mut Rewriter, op: Op, x: &[Value]) -> Value {
    let (float, signed, unsigned) = match op.def(rw) {
        def if def == &EQUAL => (FloatPredicate::Oeq, IntPredicate::Eq, IntPredicate::Eq),
        def if def == &GREATER => (FloatPredicate::Ogt, IntPredicate::Sgt, IntPredicate::Ugt),
        _ => (FloatPredicate::Oge, IntPredicate::Sge, IntPredicate::Uge),
    };
    match x[0].ty(rw) {
        ty if ty.is_float(rw) => rw.cmpf(float, x[0], x[1]),
        ty if ty == Type::I1 || takes_unsigned(op, rw) => rw.cmpi(unsigned, x[0], x[1]),
        _ => rw.cmpi(signed, x[0], x[1]),
    }
}

fn choose(rw: &mut Rewriter, op: Op, x: &[Value]) -> Value {
    let chosen = rw.op(extremum(rw, op.operand(rw, 0), op.is(rw, &MAXIMUM)), x);
    if !ignores_nan(op, rw) {
        return chosen;
    }
    let [first_is_nan, second_is_nan] = [x[0], x[1]].map(|element| is_nan(rw, element));
    let chosen = rw.select(first_is_nan, x[1], chosen);
    rw.select(second_is_nan, x[0], chosen)
}

fn between(rw: &mut Rewriter, value: Value, [low, high]: [Value; 2]) -> Value {
    let lowered = rw.op(&MINIMUMF, &[value, high]);
    rw.op(&MAXIMUMF, &[lowered, low])
}

fn clamp_float(rw: &mut Rewriter, op: Op, x: &[Value]) -> Value {
    let bounds = [Clamp(op).min_val(rw), Clamp(op).max_val(rw)].map(|bound| arith::constant(rw, bound));
    let clamped = between(rw, x[0], bounds);
    if !ignores_nan(op, rw) {
        return clamped;
    }
    let is_nan = is_nan(rw, x[0]);
    rw.select(is_nan, bounds[0], clamped)
}

fn clamp_integer(rw: &mut Rewriter, op: Op, x: &[Value]) -> Value {
    let bounds = [Clamp(op).min_val(rw), Clamp(op).max_val(rw)].map(|bound| bound.as_int(rw).map_or(0, Int::low_u64));
    let bounds = bounds.map(|bound| rw.number(x[0].ty(rw), bound as i64));
    clamp(rw, x[0], bounds, takes_unsigned(op, rw))
}

fn cast_integer(rw: &mut Rewriter, op: Op, x: &[Value]) -> Value {
    let (from, to, is_unsigned) = (x[0].ty(rw), output(op, rw), takes_unsigned(op, rw));
    if to.is_float(rw) {
        // Upstream leaves this cast of a type to itself.
        let value = if is_unsigned { rw.convert(&CONVERSION_CAST, x[0], from) } else { x[0] };
        return rw.convert(if is_unsigned || from == Type::I1 { &arith::UITOFP } else { &arith::SITOFP }, value, to);
    }
    if to == Type::I1 && from != to {
        let zero = rw.number(from, 0);
        return rw.cmpi(IntPredicate::Ne, x[0], zero);
    }
    resize(rw, x[0], to, is_unsigned || from == Type::I1)
}

fn cast_float(rw: &mut Rewriter, op: Op, x: &[Value]) -> Value {
    let (from, to) = (x[0].ty(rw), output(op, rw));
    if to.is_float(rw) {
        return resize(rw, x[0], to, false);
    }
    if to == Type::I1 {
        let zero = rw.real(from, 0.0);
        return rw.cmpf(FloatPredicate::Une, x[0], zero);
    }
    let (format, is_unsigned) = (from.as_float(rw).unwrap_or(FloatFormat::F64), is_unsigned(rw, op.value(rw)));
    let (limits, convert) =
        (range(width(rw, to), is_unsigned), if is_unsigned { &arith::FPTOUI } else { &arith::FPTOSI });
    let (magnitude_bits, whole) = (width(rw, to) - u32::from(!is_unsigned), rw.op(&math::ROUNDEVEN, x));
    if magnitude_bits as i32 > format.max_exponent() {
        // Every finite value fits, so only the infinities saturate.
        let floor = is_unsigned.then(|| rw.real(from, 0.0));
        let whole = floor.map_or(whole, |floor| rw.op(&MAXIMUMF, &[whole, floor]));
        let converted = rw.convert(convert, whole, to);
        let infinities = [f64::INFINITY, f64::NEG_INFINITY].map(|infinity| rw.real(from, infinity));
        let [is_high, is_low] = infinities.map(|infinity| rw.cmpf(FloatPredicate::Ueq, whole, infinity));
        let [low, high] = limits.map(|limit| rw.number(to, limit));
        let capped = rw.select(is_high, high, converted);
        return rw.select(is_low, low, capped);
    }
    let (low, beyond) = (rw.real(from, limits[0] as f64), (1u128 << magnitude_bits) as f64);
    if format.precision() >= magnitude_bits {
        let high = rw.real(from, beyond - 1.0);
        let clamped = between(rw, whole, [low, high]);
        return rw.convert(convert, clamped, to);
    }
    // The greatest integer is not a float, but the one after it is.
    let (beyond, high, raised) = (rw.real(from, beyond), rw.number(to, limits[1]), rw.op(&MAXIMUMF, &[whole, low]));
    let (converted, overflows) = (rw.convert(convert, raised, to), rw.cmpf(FloatPredicate::Uge, whole, beyond));
    rw.select(overflows, high, converted)
}
