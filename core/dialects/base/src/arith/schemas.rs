//! What the ops are made of.

use irpad_ir::prelude::*;

use super::attrs::*;
use super::rules;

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
