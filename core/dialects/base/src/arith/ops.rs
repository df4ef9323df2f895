//! The ops.

use irpad_eval::Sign::{Signed, Unsigned};
use irpad_eval::{Eval, Prim};
use irpad_ir::prelude::*;

use super::schemas::*;
use super::{casts, compare, constant, eval, folds, rewrites, rules};
use crate::Computes;

const fn total(name: &'static str, schema: &'static Schema) -> OpDef {
    OpDef::new(name, schema).pure().is(Traits::ELEMENTWISE)
}

const fn int(name: &'static str, computes: &'static Computes) -> OpDef {
    computes.define(total(name, IntBinary::SCHEMA))
}

const fn bitwise(name: &'static str, computes: &'static Computes) -> OpDef {
    int(name, computes).commutative().patterns(patterns![rewrites::bitwise_of_extensions])
}

const fn extremum(name: &'static str, computes: &'static Computes) -> OpDef {
    int(name, computes).commutative().fold(folds::int_extremum)
}

const fn wrapping(name: &'static str, computes: &'static Computes) -> OpDef {
    total(name, Wrapping::SCHEMA).with(computes).with(&Eval(eval::wrapping))
}

const fn exact(name: &'static str, computes: &'static Computes) -> OpDef {
    total(name, Exact::SCHEMA).with(computes).with(&Eval(eval::exact))
}

const fn wide_mul(name: &'static str, high: &'static Computes) -> OpDef {
    total(name, WideMul::SCHEMA)
        .commutative()
        .with(high)
        .with(&Eval(eval::wide_mul))
        .fold(folds::wide_mul)
        .names(Op::name_results_after_fields)
}

const fn division(def: OpDef) -> OpDef {
    def.speculatable(folds::has_safe_divisor).fold(folds::division)
}

const fn float(name: &'static str, computes: &'static Computes) -> OpDef {
    computes.define(total(name, FloatBinary::SCHEMA)).fold(folds::float_binary)
}

const fn cast(name: &'static str, schema: &'static Schema, rule: fn(Op, &Ir) -> Result) -> OpDef {
    total(name, schema).verify(rule).with(&Eval(casts::eval)).fold(casts::constants)
}

const fn index_cast(name: &'static str) -> OpDef {
    cast(name, IndexCast::SCHEMA, rules::crosses_index)
        .patterns(patterns![casts::index_cast_round_trip, casts::index_cast_of_extension])
}

ops! {
    /// An integer, a float, or a vector or tensor of them.
    CONSTANT = OpDef::new("arith.constant", Constant::SCHEMA)
        .pure()
        .constant(|op, ir| op.properties(ir)[0])
        .infer(|op, q| Ok(Constant(op).contents(q).ty(q).into_iter().collect()))
        .verify(constant::verify)
        .names(constant::names);
    /// Adds integers, wrapping around.
    ADDI = wrapping("arith.addi", &Computes(Prim::Add))
        .commutative()
        .fold(folds::addi)
        .patterns(patterns![rewrites::combine_offsets, rewrites::add_of_negation]);
    /// Subtracts integers, wrapping around.
    SUBI = wrapping("arith.subi", &Computes(Prim::Sub))
        .fold(folds::subi)
        .patterns(patterns![rewrites::combine_offsets, rewrites::difference_minus_minuend]);
    /// Multiplies integers, wrapping around.
    MULI = wrapping("arith.muli", &Computes(Prim::Mul))
        .commutative()
        .fold(folds::muli)
        .patterns(patterns![rewrites::combine_factors])
        .names(rewrites::product_name);
    /// Adds unsigned integers, and says whether the sum wrapped.
    ADDUI_EXTENDED = total("arith.addui_extended", AddWithCarry::SCHEMA)
        .commutative()
        .with(&Eval(eval::add_with_carry))
        .fold(folds::addui_extended)
        .patterns(patterns![rewrites::drop_unused_half])
        .names(Op::name_results_after_fields);
    /// The low and high halves of a signed product.
    MULSI_EXTENDED = wide_mul("arith.mulsi_extended", &Computes(Prim::MulHigh(Signed)))
        .patterns(patterns![rewrites::signed_product_with_one, rewrites::drop_unused_half]);
    /// The low and high halves of an unsigned product.
    MULUI_EXTENDED = wide_mul("arith.mului_extended", &Computes(Prim::MulHigh(Unsigned)))
        .patterns(patterns![rewrites::drop_unused_half]);
    /// Divides unsigned integers, rounding down.
    DIVUI = division(exact("arith.divui", &Computes(Prim::DivInt(Unsigned))));
    /// Divides signed integers, rounding toward zero.
    DIVSI = division(exact("arith.divsi", &Computes(Prim::DivInt(Signed))));
    /// Divides unsigned integers, rounding up.
    CEILDIVUI = division(int("arith.ceildivui", &Computes(Prim::CeilDiv(Unsigned))));
    /// Divides signed integers, rounding up.
    CEILDIVSI = division(int("arith.ceildivsi", &Computes(Prim::CeilDiv(Signed))));
    /// Divides signed integers, rounding down.
    FLOORDIVSI = division(int("arith.floordivsi", &Computes(Prim::FloorDiv)));
    /// The remainder of an unsigned division.
    REMUI = division(int("arith.remui", &Computes(Prim::RemInt(Unsigned)))).fold(folds::remainder);
    /// The remainder of a signed division, with the dividend's sign.
    REMSI = division(int("arith.remsi", &Computes(Prim::RemInt(Signed)))).fold(folds::remainder);
    /// Bitwise and.
    ANDI = bitwise("arith.andi", &Computes(Prim::And)).is(Traits::IDEMPOTENT).fold(folds::andi);
    /// Bitwise or.
    ORI = bitwise("arith.ori", &Computes(Prim::Or)).is(Traits::IDEMPOTENT).fold(folds::ori);
    /// Bitwise exclusive or.
    XORI = bitwise("arith.xori", &Computes(Prim::Xor))
        .fold(folds::xori)
        .patterns(patterns![rewrites::negated_comparison, rewrites::bitwise_of_extensions]);
    /// Shifts left.
    SHLI = wrapping("arith.shli", &Computes(Prim::Shl)).fold(folds::shift);
    /// Shifts right, filling with zeros.
    SHRUI = exact("arith.shrui", &Computes(Prim::Shr(Unsigned))).fold(folds::shift);
    /// Shifts right, filling with the sign.
    SHRSI = exact("arith.shrsi", &Computes(Prim::Shr(Signed))).fold(folds::shift);
    /// The larger signed integer.
    MAXSI = extremum("arith.maxsi", &Computes(Prim::Max(Signed)));
    /// The larger unsigned integer.
    MAXUI = extremum("arith.maxui", &Computes(Prim::Max(Unsigned)));
    /// The smaller signed integer.
    MINSI = extremum("arith.minsi", &Computes(Prim::Min(Signed)));
    /// The smaller unsigned integer.
    MINUI = extremum("arith.minui", &Computes(Prim::Min(Unsigned)));
    /// Flips the sign of a float.
    NEGF = Computes(Prim::Neg).define(total("arith.negf", FloatUnary::SCHEMA)).fold(folds::negf);
    /// Adds floats.
    ADDF = float("arith.addf", &Computes(Prim::Add)).commutative();
    /// Subtracts floats.
    SUBF = float("arith.subf", &Computes(Prim::Sub));
    /// Multiplies floats.
    MULF = float("arith.mulf", &Computes(Prim::Mul)).commutative().patterns(patterns![rewrites::cancel_negations]);
    /// Divides floats.
    DIVF = float("arith.divf", &Computes(Prim::Div)).patterns(patterns![rewrites::cancel_negations]);
    /// The remainder of a float division, with the dividend's sign.
    REMF = float("arith.remf", &Computes(Prim::Rem));
    /// The larger float, or NaN if either is.
    MAXIMUMF = float("arith.maximumf", &Computes(Prim::Max(Signed))).commutative();
    /// The smaller float, or NaN if either is.
    MINIMUMF = float("arith.minimumf", &Computes(Prim::Min(Signed))).commutative();
    /// The larger float, ignoring a NaN.
    MAXNUMF = float("arith.maxnumf", &Computes(Prim::MaxNum)).commutative();
    /// The smaller float, ignoring a NaN.
    MINNUMF = float("arith.minnumf", &Computes(Prim::MinNum)).commutative();
    /// Widens an integer with zeros.
    EXTUI = cast("arith.extui", ExtendInt::SCHEMA, rules::widens).fold(casts::fold_repeated);
    /// Widens an integer with its sign.
    EXTSI = cast("arith.extsi", ExtendInt::SCHEMA, rules::widens)
        .fold(casts::fold_repeated)
        .patterns(patterns![casts::extsi_of_extui]);
    /// Keeps the low bits of an integer.
    TRUNCI = cast("arith.trunci", TruncateInt::SCHEMA, rules::narrows)
        .fold(casts::fold_trunci)
        .patterns(patterns![casts::trunci_of_shrsi, casts::trunci_of_wider_extension]);
    /// Widens a float.
    EXTF = cast("arith.extf", ExtendFloat::SCHEMA, rules::widens).fold(casts::fold_extf);
    /// Rounds a float to a narrower format.
    TRUNCF = cast("arith.truncf", TruncateFloat::SCHEMA, rules::narrows)
        .fold(casts::fold_truncf)
        .patterns(patterns![casts::truncf_of_int]);
    /// Widens a float and multiplies it by a scale.
    SCALING_EXTF = total("arith.scaling_extf", ScalingExtend::SCHEMA).verify(rules::widens).with(&Eval(casts::eval_scaling));
    /// Divides a float by a scale and rounds it to a narrower format.
    SCALING_TRUNCF = total("arith.scaling_truncf", ScalingTruncate::SCHEMA)
        .verify(rules::narrows)
        .with(&Eval(casts::eval_scaling));
    /// The float nearest to an unsigned integer.
    UITOFP = cast("arith.uitofp", IntToFloat::SCHEMA, rules::same_container);
    /// The float nearest to a signed integer.
    SITOFP = cast("arith.sitofp", IntToFloat::SCHEMA, rules::same_container);
    /// Rounds a float toward zero to an unsigned integer.
    FPTOUI = cast("arith.fptoui", FloatToInt::SCHEMA, rules::same_container);
    /// Rounds a float toward zero to a signed integer.
    FPTOSI = cast("arith.fptosi", FloatToInt::SCHEMA, rules::same_container);
    /// Casts between `index` and a signed integer.
    INDEX_CAST = index_cast("arith.index_cast");
    /// Casts between `index` and an unsigned integer.
    INDEX_CASTUI = index_cast("arith.index_castui");
    /// The same bits as another type.
    BITCAST = cast("arith.bitcast", Bitcast::SCHEMA, rules::keeps_width)
        .is(Traits::CAST)
        .patterns(patterns![casts::bitcast_of_bitcast]);
    /// Compares integers.
    CMPI = total("arith.cmpi", CompareInts::SCHEMA)
        .with(&Eval(|op, c| c.elementwise(op, CompareInts(op).predicate(c.ir).prim())))
        .fold(compare::fold_cmpi)
        .patterns(patterns![compare::equality_of_extensions]);
    /// Compares floats.
    CMPF = total("arith.cmpf", CompareFloats::SCHEMA)
        .with(&Eval(|op, c| c.elementwise(op, CompareFloats(op).predicate(c.ir).prim())))
        .fold(compare::fold_cmpf)
        .patterns(patterns![compare::cmpf_of_converted_int]);
    /// One of two values, by a condition.
    SELECT = total("arith.select", Select::SCHEMA)
        .verify(rules::select)
        .with(&Eval(eval::select))
        .fold(compare::fold_select)
        .patterns(patterns![compare::select_of_same_condition, compare::select_of_negation, compare::select_of_zero_and_one]);
}
