//! The ops.

use irpad_ir::prelude::*;

use super::attrs::*;
use super::{constant, rules};

const FIXED_INT_LIKE: Rule = SIGNLESS_INT.like();
const INDEX_CASTABLE: Rule = Rule::OneOf(&[SIGNLESS_INT_LIKE, SIGNLESS_INT_OR_INDEX.memref().ranked()]);
const BITS: Rule = Rule::OneOf(&[SIGNLESS_INT, FLOAT]);
const BITCASTABLE: Rule = Rule::OneOf(&[BITS.like(), BITS.memref().ranked()]);

schema! {
    Constant {
        results { result: ANY }
        properties { contents as "value": TypedAttr }
        syntax "attr-dict $contents"
    }
    IntBinary<T: SIGNLESS_INT_LIKE> {
        operands { lhs: T, rhs: T }
        results { result: T }
        syntax "$lhs `,` $rhs attr-dict `:` type($result)"
    }
    /// Integer arithmetic that can promise not to wrap.
    Wrapping<T: SIGNLESS_INT_LIKE> {
        operands { lhs: T, rhs: T }
        results { result: T }
        properties { overflow as "overflowFlags": Overflow = "<none>" }
        syntax "$lhs `,` $rhs (`overflow` `` $overflow^)? attr-dict `:` type($result)"
    }
    /// A division or shift that can promise to lose nothing.
    Exact<T: SIGNLESS_INT_LIKE> {
        operands { lhs: T, rhs: T }
        results { result: T }
        properties { exact as "isExact": UnitAttr }
        syntax "$lhs `,` $rhs (`exact` $exact^)? attr-dict `:` type($result)"
    }
    AddWithCarry<T: SIGNLESS_INT_LIKE> {
        operands { lhs: T, rhs: T }
        results { sum: T, overflow: T.booleans() }
        syntax "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)"
    }
    WideMul<T: SIGNLESS_INT_LIKE> {
        operands { lhs: T, rhs: T }
        results { low: T, high: T }
        syntax "$lhs `,` $rhs attr-dict `:` type($lhs)"
    }
    FloatUnary<T: FLOAT_LIKE> {
        operands { input: T }
        results { result: T }
        properties { fastmath: FastMath = "<none>" }
        syntax "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
    }
    FloatBinary<T: FLOAT_LIKE> {
        operands { lhs: T, rhs: T }
        results { result: T }
        properties { fastmath: FastMath = "<none>" }
        syntax "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
    }
    ExtendInt {
        operands { input: FIXED_INT_LIKE }
        results { output: FIXED_INT_LIKE }
        syntax "$input attr-dict `:` type($input) `to` type($output)"
    }
    TruncateInt {
        operands { input: FIXED_INT_LIKE }
        results { output: FIXED_INT_LIKE }
        properties { overflow as "overflowFlags": Overflow = "<none>" }
        syntax "$input (`overflow` `` $overflow^)? attr-dict `:` type($input) `to` type($output)"
    }
    ExtendFloat {
        operands { input: FLOAT_LIKE }
        results { output: FLOAT_LIKE }
        properties { fastmath[?]: FastMath }
        syntax "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($output)"
    }
    TruncateFloat {
        operands { input: FLOAT_LIKE }
        results { output: FLOAT_LIKE }
        properties { rounding[?] as "roundingmode": RoundingMode, fastmath[?]: FastMath }
        syntax "$input ($rounding^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($output)"
    }
    ScalingExtend {
        operands { input: FLOAT_LIKE, scale: FLOAT_LIKE }
        results { output: FLOAT_LIKE }
        properties { fastmath[?]: FastMath }
        syntax "$input `,` $scale (`fastmath` `` $fastmath^)? attr-dict
                `:` type($input) `,` type($scale) `to` type($output)"
    }
    ScalingTruncate {
        operands { input: FLOAT_LIKE, scale: FLOAT_LIKE }
        results { output: FLOAT_LIKE }
        properties { rounding[?] as "roundingmode": RoundingMode, fastmath[?]: FastMath }
        syntax "$input `,` $scale ($rounding^)? (`fastmath` `` $fastmath^)? attr-dict
                `:` type($input) `,` type($scale) `to` type($output)"
    }
    IntToFloat {
        operands { input: FIXED_INT_LIKE }
        results { output: FLOAT_LIKE }
        syntax "$input attr-dict `:` type($input) `to` type($output)"
    }
    FloatToInt {
        operands { input: FLOAT_LIKE }
        results { output: FIXED_INT_LIKE }
        syntax "$input attr-dict `:` type($input) `to` type($output)"
    }
    IndexCast {
        operands { input: INDEX_CASTABLE }
        results { output: INDEX_CASTABLE }
        syntax "$input attr-dict `:` type($input) `to` type($output)"
    }
    Bitcast {
        operands { input: BITCASTABLE }
        results { output: BITCASTABLE }
        syntax "$input attr-dict `:` type($input) `to` type($output)"
    }
    CompareInts<T: SIGNLESS_INT_LIKE> {
        operands { lhs: T, rhs: T }
        results { result: T.booleans() }
        properties { predicate: IntPredicate }
        syntax "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)"
    }
    CompareFloats<T: FLOAT_LIKE> {
        operands { lhs: T, rhs: T }
        results { result: T.booleans() }
        properties { predicate: FloatPredicate, fastmath: FastMath = "<none>" }
        syntax "$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)"
    }
    Select<T: ANY> {
        operands { condition: BOOL_LIKE, when_true: T, when_false: T }
        results { result: T }
        syntax "$condition `,` $when_true `,` $when_false attr-dict `:` custom<SelectTypes>()"
        directives [&rules::SELECT_TYPES]
    }
}

const fn total(name: &'static str, schema: &'static Schema) -> OpDef {
    OpDef::new(name, schema).pure().is(Traits::ELEMENTWISE)
}

const fn division(name: &'static str, schema: &'static Schema) -> OpDef {
    OpDef::new(name, schema).is(Traits::NO_EFFECTS).is(Traits::ELEMENTWISE)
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
    ADDI = total("arith.addi", Wrapping::SCHEMA).commutative();
    /// Subtracts integers, wrapping around.
    SUBI = total("arith.subi", Wrapping::SCHEMA);
    /// Multiplies integers, wrapping around.
    MULI = total("arith.muli", Wrapping::SCHEMA).commutative();
    /// Adds unsigned integers, and says whether the sum wrapped.
    ADDUI_EXTENDED = total("arith.addui_extended", AddWithCarry::SCHEMA).commutative();
    /// The low and high halves of a signed product.
    MULSI_EXTENDED = total("arith.mulsi_extended", WideMul::SCHEMA).commutative();
    /// The low and high halves of an unsigned product.
    MULUI_EXTENDED = total("arith.mului_extended", WideMul::SCHEMA).commutative();
    /// Divides unsigned integers, rounding down.
    DIVUI = division("arith.divui", Exact::SCHEMA);
    /// Divides signed integers, rounding toward zero.
    DIVSI = division("arith.divsi", Exact::SCHEMA);
    /// Divides unsigned integers, rounding up.
    CEILDIVUI = division("arith.ceildivui", IntBinary::SCHEMA);
    /// Divides signed integers, rounding up.
    CEILDIVSI = division("arith.ceildivsi", IntBinary::SCHEMA);
    /// Divides signed integers, rounding down.
    FLOORDIVSI = division("arith.floordivsi", IntBinary::SCHEMA);
    /// The remainder of an unsigned division.
    REMUI = division("arith.remui", IntBinary::SCHEMA);
    /// The remainder of a signed division, with the dividend's sign.
    REMSI = division("arith.remsi", IntBinary::SCHEMA);
    /// Bitwise and.
    ANDI = total("arith.andi", IntBinary::SCHEMA).commutative().is(Traits::IDEMPOTENT);
    /// Bitwise or.
    ORI = total("arith.ori", IntBinary::SCHEMA).commutative().is(Traits::IDEMPOTENT);
    /// Bitwise exclusive or.
    XORI = total("arith.xori", IntBinary::SCHEMA).commutative();
    /// Shifts left.
    SHLI = total("arith.shli", Wrapping::SCHEMA);
    /// Shifts right, filling with zeros.
    SHRUI = total("arith.shrui", Exact::SCHEMA);
    /// Shifts right, filling with the sign.
    SHRSI = total("arith.shrsi", Exact::SCHEMA);
    /// The larger signed integer.
    MAXSI = total("arith.maxsi", IntBinary::SCHEMA).commutative();
    /// The larger unsigned integer.
    MAXUI = total("arith.maxui", IntBinary::SCHEMA).commutative();
    /// The smaller signed integer.
    MINSI = total("arith.minsi", IntBinary::SCHEMA).commutative();
    /// The smaller unsigned integer.
    MINUI = total("arith.minui", IntBinary::SCHEMA).commutative();
    /// Flips the sign of a float.
    NEGF = total("arith.negf", FloatUnary::SCHEMA);
    /// Adds floats.
    ADDF = total("arith.addf", FloatBinary::SCHEMA).commutative();
    /// Subtracts floats.
    SUBF = total("arith.subf", FloatBinary::SCHEMA);
    /// Multiplies floats.
    MULF = total("arith.mulf", FloatBinary::SCHEMA).commutative();
    /// Divides floats.
    DIVF = total("arith.divf", FloatBinary::SCHEMA);
    /// The remainder of a float division, with the dividend's sign.
    REMF = total("arith.remf", FloatBinary::SCHEMA);
    /// The larger float, or NaN if either is.
    MAXIMUMF = total("arith.maximumf", FloatBinary::SCHEMA).commutative();
    /// The smaller float, or NaN if either is.
    MINIMUMF = total("arith.minimumf", FloatBinary::SCHEMA).commutative();
    /// The larger float, ignoring a NaN.
    MAXNUMF = total("arith.maxnumf", FloatBinary::SCHEMA).commutative();
    /// The smaller float, ignoring a NaN.
    MINNUMF = total("arith.minnumf", FloatBinary::SCHEMA).commutative();
    /// Widens an integer with zeros.
    EXTUI = total("arith.extui", ExtendInt::SCHEMA).verify(rules::widens);
    /// Widens an integer with its sign.
    EXTSI = total("arith.extsi", ExtendInt::SCHEMA).verify(rules::widens);
    /// Keeps the low bits of an integer.
    TRUNCI = total("arith.trunci", TruncateInt::SCHEMA).verify(rules::narrows);
    /// Widens a float.
    EXTF = total("arith.extf", ExtendFloat::SCHEMA).verify(rules::widens);
    /// Rounds a float to a narrower format.
    TRUNCF = total("arith.truncf", TruncateFloat::SCHEMA).verify(rules::narrows);
    /// Widens a float and multiplies it by a scale.
    SCALING_EXTF = total("arith.scaling_extf", ScalingExtend::SCHEMA).verify(rules::widens);
    /// Divides a float by a scale and rounds it to a narrower format.
    SCALING_TRUNCF = total("arith.scaling_truncf", ScalingTruncate::SCHEMA).verify(rules::narrows);
    /// The float nearest to an unsigned integer.
    UITOFP = total("arith.uitofp", IntToFloat::SCHEMA).verify(rules::same_container);
    /// The float nearest to a signed integer.
    SITOFP = total("arith.sitofp", IntToFloat::SCHEMA).verify(rules::same_container);
    /// Rounds a float toward zero to an unsigned integer.
    FPTOUI = total("arith.fptoui", FloatToInt::SCHEMA).verify(rules::same_container);
    /// Rounds a float toward zero to a signed integer.
    FPTOSI = total("arith.fptosi", FloatToInt::SCHEMA).verify(rules::same_container);
    /// Casts between `index` and a signed integer.
    INDEX_CAST = total("arith.index_cast", IndexCast::SCHEMA).verify(rules::crosses_index);
    /// Casts between `index` and an unsigned integer.
    INDEX_CASTUI = total("arith.index_castui", IndexCast::SCHEMA).verify(rules::crosses_index);
    /// The same bits as another type.
    BITCAST = total("arith.bitcast", Bitcast::SCHEMA).is(Traits::CAST).verify(rules::keeps_width);
    /// Compares integers.
    CMPI = total("arith.cmpi", CompareInts::SCHEMA);
    /// Compares floats.
    CMPF = total("arith.cmpf", CompareFloats::SCHEMA);
    /// One of two values, by a condition.
    SELECT = total("arith.select", Select::SCHEMA).verify(rules::select);
}
