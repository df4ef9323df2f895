//! What casts compute, and their folds and patterns.

use irpad_eval::exec::Rounding;
use irpad_eval::{Compiler, Elem, Prim, Relation, Scalar, Sign, elem_of, fold};
use irpad_ir::prelude::*;

use super::*;
use crate::computes::operands_of;
use crate::{fold_elements, known_int};

fn sign_of(op: Op, ir: &Ir) -> Sign {
    let is_unsigned = [&EXTUI, &UITOFP, &FPTOUI, &INDEX_CASTUI].contains(&op.def(ir));
    if is_unsigned { Sign::Unsigned } else { Sign::Signed }
}

fn rounding_of(op: Op, ir: &Ir) -> Option<Rounding> {
    Some(match RoundingMode::get(ir, op.property(ir, "rounding")?)? {
        RoundingMode::NearestEven => Rounding::NearestEven,
        RoundingMode::Downward => Rounding::Downward,
        RoundingMode::Upward => Rounding::Upward,
        RoundingMode::TowardZero => Rounding::TowardZero,
        RoundingMode::NearestAway => Rounding::NearestAway,
    })
}

fn prim_of(op: Op, ir: &Ir) -> Result<Prim> {
    Ok(match (elem_of(ir, op.ty(ir))?, rounding_of(op, ir)) {
        (to, _) if op.is(ir, &BITCAST) => Prim::Bitcast(to),
        (Elem::Float(to), Some(rounding)) => Prim::ConvertRounding(rounding, to),
        (to, _) => Prim::Convert(sign_of(op, ir), to),
    })
}

pub fn eval(op: Op, c: &mut Compiler) -> Result {
    let ir = c.ir;
    ensure!(!op.ty(ir).is_memref(ir), "it casts a memref");
    let [input] = c.operands(op);
    let mut output = c.prim(prim_of(op, ir)?, &[input])?;
    let promises = op.cast::<TruncateInt>(ir).map_or(Overflow::NONE, |truncation| truncation.overflow(ir));
    for (promise, sign) in [(Overflow::SIGNED, Sign::Signed), (Overflow::UNSIGNED, Sign::Unsigned)] {
        if promises.contains(promise) {
            let wide = c.elem(input)?;
            let restored = c.convert(output, sign, wide)?;
            let lost = c.prim(Prim::Compare(Relation::NE, sign), &[restored, input])?;
            output = c.prim(Prim::PoisonIf, &[lost, output])?;
        }
    }
    c.define(op, output)
}

/// The scale counts only by its exponent.
pub fn eval_scaling(op: Op, c: &mut Compiler) -> Result {
    let ([input, scale], cast) = (c.operands(op), prim_of(op, c.ir)?);
    let power = c.convert(scale, Sign::Signed, Elem::Float(FloatFormat::F8E8M0FNU))?;
    let output = if op.is(c.ir, &SCALING_EXTF) {
        let (wide, factor) = (c.prim(cast, &[input])?, c.prim(cast, &[power])?);
        c.prim(Prim::Mul, &[wide, factor])?
    } else {
        let wide = c.elem(input)?;
        let divisor = c.convert(power, Sign::Signed, wide)?;
        let scaled = c.prim(Prim::Div, &[input, divisor])?;
        c.prim(cast, &[scaled])?
    };
    c.define(op, output)
}

pub fn constants(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    fold_elements(op, known, rw, known[0].and(prim_of(op, rw).ok())?)
}

fn width(ir: &Ir, value: Value) -> Option<u32> {
    value.ty(ir).element(ir).width(ir)
}

fn skip_to(op: Op, source: Value, rw: &mut Rewriter) -> Option<Fold> {
    rw.set_operand(op, 0, source);
    Some(Fold::InPlace)
}

/// Extending twice in one way, or truncating twice, is doing it once.
pub fn fold_repeated(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    match operands_of(rw, op.operand(rw, 0), op.def(rw)) {
        Some([source]) => skip_to(op, source, rw),
        None => constants(op, known, rw),
    }
}

/// The input of the integer extension that defines `value`, and that extension.
pub(super) fn extended(ir: &Ir, value: Value) -> Option<(Value, &'static OpDef)> {
    let extension = value.defining_op(ir)?.cast::<ExtendInt>(ir)?;
    Some((extension.input(ir), extension.def(ir)))
}

pub fn fold_trunci(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    match extended(rw, op.operand(rw, 0)) {
        Some((source, _)) if source.ty(rw) == op.ty(rw) => Some(source.into()),
        Some((source, _)) if width(rw, source) > width(rw, op.value(rw)) => {
            // What the extension promised of the high bits does not hold of the source.
            rw.set_attr(op, "overflow", Overflow::NONE.attr(rw));
            skip_to(op, source, rw)
        }
        _ => fold_repeated(op, known, rw),
    }
}

/// Folds a constant only if the conversion loses nothing.
fn exact_constants(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let format = op.ty(rw).element(rw).as_float(rw)?;
    let exactly = |scalars: &[Scalar]| {
        let (converted, loses) = scalars[0].as_float()?.convert(format);
        (!loses).then(|| converted.into())
    };
    known[0]
        .filter(|&attr| crate::ub::is_poison(rw, attr))
        .or_else(|| fold::map(rw, known, op.ty(rw), exactly))
        .map(Fold::from)
}

pub fn fold_extf(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let contracts = |op: Op| {
        op.property(rw, "fastmath")
            .and_then(|flags| FastMath::get(rw, flags))
            .is_some_and(|all| all.contains(FastMath::CONTRACT))
    };
    match op.operand(rw, 0).defined_by(rw, &TRUNCF).filter(|&inner| contracts(inner) && contracts(op)) {
        Some(inner) if inner.operand(rw, 0).ty(rw) == op.ty(rw) => Some(inner.operand(rw, 0).into()),
        _ => exact_constants(op, known, rw),
    }
}

pub fn fold_truncf(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let format = |value: Value| value.ty(rw).element(rw).as_float(rw);
    let wide = format(op.operand(rw, 0))?;
    let fits = |narrow: FloatFormat| {
        narrow.precision() <= wide.precision()
            && narrow.max_exponent() <= wide.max_exponent()
            && narrow.min_exponent() >= wide.min_exponent()
    };
    match operands_of(rw, op.operand(rw, 0), &EXTF).filter(|&[source]| format(source).is_some_and(fits)) {
        Some([source]) if source.ty(rw) == op.ty(rw) => Some(source.into()),
        Some([source]) if width(rw, source) > width(rw, op.value(rw)) => skip_to(op, source, rw),
        _ => exact_constants(op, known, rw),
    }
}

/// Replaces `op` with a `def` of `input`.
fn recast(op: Op, def: &'static OpDef, input: Value, rw: &mut Rewriter) -> Option<()> {
    rw.replace_with(op, def.build().operand(input));
    Some(())
}

pub fn extsi_of_extui(op: Op, rw: &mut Rewriter) -> Option<()> {
    let [source] = operands_of(rw, op.operand(rw, 0), &EXTUI)?;
    recast(op, &EXTUI, source, rw)
}

pub fn bitcast_of_bitcast(op: Op, rw: &mut Rewriter) -> Option<()> {
    let [source] = operands_of(rw, op.operand(rw, 0), &BITCAST)?;
    recast(op, &BITCAST, source, rw)
}

/// There and back changes nothing, unless the type in between is narrower.
pub fn index_cast_round_trip(op: Op, rw: &mut Rewriter) -> Option<()> {
    let between = op.operand(rw, 0);
    let [source] = operands_of(rw, between, op.def(rw))?;
    (source.ty(rw) == op.ty(rw) && width(rw, between) >= width(rw, source)).then(|| rw.replace_op(op, &[source]))
}

pub fn index_cast_of_extension(op: Op, rw: &mut Rewriter) -> Option<()> {
    let [source] = operands_of(rw, op.operand(rw, 0), if sign_of(op, rw).is_signed() { &EXTSI } else { &EXTUI })?;
    recast(op, op.def(rw), source, rw)
}

pub fn trunci_of_wider_extension(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (source, extension) = extended(rw, op.operand(rw, 0))?;
    if width(rw, source) < width(rw, op.value(rw)) { recast(op, extension, source, rw) } else { None }
}

/// The sign that a shift brings in does not matter if the truncation drops exactly those bits.
pub fn trunci_of_shrsi(op: Op, rw: &mut Rewriter) -> Option<()> {
    let shift = op.operand(rw, 0).defined_by(rw, &SHRSI).map(Exact)?;
    let dropped = width(rw, shift.value(rw))? - width(rw, op.value(rw))?;
    (known_int(rw, shift.rhs(rw).constant(rw))?.to_u64()? == dropped.into()).then_some(())?;
    let shifted = rw.value(SHRUI.build().operands(shift.operands(rw)).prop("exact", shift.property(rw, "exact")));
    recast(op, &TRUNCI, shifted, rw)
}

pub fn truncf_of_int(op: Op, rw: &mut Rewriter) -> Option<()> {
    let conversion =
        op.operand(rw, 0).defining_op(rw)?.cast::<IntToFloat>(rw).filter(|_| rounding_of(op, rw).is_none())?;
    recast(op, conversion.def(rw), conversion.input(rw), rw)
}
