//! The extended instructions of GLSL.

mod eval;

use eval::*;
use irpad_base::Computes;
use irpad_eval::exec::Rounding;
use irpad_eval::{Eval, Prim, Sign};
use irpad_ir::prelude::*;

use crate::arithmetic::{FloatBinary, IntBinary, IntUnary, computed, primitive};
use crate::rules::*;
use crate::types::members;

const TWO_FLOATS: Rule = Rule::Built(|cx| cx.vector_type(&[2], Type::F32));
const FOUR_FLOATS: Rule = Rule::Built(|cx| cx.vector_type(&[4], Type::F32));

schema! {
    FloatUnary<T: FLOATS> {
        operands { operand: T }
        results { result: T }
        syntax "$operand `:` type($operand) attr-dict"
    }
    ShortUnary<T: SHORT_FLOATS> {
        operands { operand: T }
        results { result: T }
        syntax "$operand `:` type($operand) attr-dict"
    }
    WordUnary<T: INTS_32> {
        operands { operand: T }
        results { result: T }
        syntax "$operand `:` type($operand) attr-dict"
    }
    ShortBinary<T: SHORT_FLOATS> {
        operands { lhs: T, rhs: T }
        results { result: T }
        syntax "operands attr-dict `:` type($result)"
    }
    FloatTernary<T: FLOATS> {
        operands { x: T, y: T, z: T }
        results { result: T }
        syntax "operands attr-dict `:` type($result)"
    }
    IntTernary<T: INTS> {
        operands { x: T, y: T, z: T }
        results { result: T }
        syntax "operands attr-dict `:` type($result)"
    }
    Mix<T: FLOATS> {
        operands { x: T, y: T, a: T }
        results { result: T }
        syntax "attr-dict $x `:` type($x) `,` $y `:` type($y) `,` $a `:` type($a) `->` type($result)"
    }
    Ldexp<T: FLOATS> {
        operands { x: T, exp: INTS }
        results { result: T }
        syntax "attr-dict $x `:` type($x) `,` $exp `:` type($exp) `->` type($result)"
    }
    Length<T: FLOATS> {
        operands { operand: T }
        results { result: T.element() }
        syntax "$operand attr-dict `:` type($operand) `->` type($result)"
    }
    Distance<T: FLOATS> {
        operands { p0: T, p1: T }
        results { result: T.element() }
        syntax "operands attr-dict `:` type($p0) `,` type($p1) `->` type($result)"
    }
    Frexp {
        operands { operand: FLOATS }
        results { result: STRUCT }
        syntax "attr-dict $operand `:` type($operand) `->` type($result)"
    }
    PackTwo {
        operands { operand: TWO_FLOATS }
        results { result: I32 }
        syntax "attr-dict $operand `:` type($operand) `->` type($result)"
    }
    UnpackTwo {
        operands { operand: I32 }
        results { result: TWO_FLOATS }
        syntax "attr-dict $operand `:` type($operand) `->` type($result)"
    }
    PackFour {
        operands { operand: FOUR_FLOATS }
        results { result: I32 }
        syntax "attr-dict $operand `:` type($operand) `->` type($result)"
    }
    UnpackFour {
        operands { operand: I32 }
        results { result: FOUR_FLOATS }
        syntax "attr-dict $operand `:` type($operand) `->` type($result)"
    }
}

ops! {
    /// The sine.
    SIN = primitive("spirv.GL.Sin", ShortUnary::SCHEMA, &Computes(Prim::Sin));
    /// The cosine.
    COS = primitive("spirv.GL.Cos", ShortUnary::SCHEMA, &Computes(Prim::Cos));
    /// The tangent.
    TAN = primitive("spirv.GL.Tan", ShortUnary::SCHEMA, &Computes(Prim::Tan));
    /// The inverse sine.
    ASIN = primitive("spirv.GL.Asin", ShortUnary::SCHEMA, &Computes(Prim::Asin));
    /// The inverse cosine.
    ACOS = primitive("spirv.GL.Acos", ShortUnary::SCHEMA, &Computes(Prim::Acos));
    /// The inverse tangent.
    ATAN = primitive("spirv.GL.Atan", ShortUnary::SCHEMA, &Computes(Prim::Atan));
    /// The hyperbolic sine.
    SINH = primitive("spirv.GL.Sinh", ShortUnary::SCHEMA, &Computes(Prim::Sinh));
    /// The hyperbolic cosine.
    COSH = primitive("spirv.GL.Cosh", ShortUnary::SCHEMA, &Computes(Prim::Cosh));
    /// The hyperbolic tangent.
    TANH = primitive("spirv.GL.Tanh", ShortUnary::SCHEMA, &Computes(Prim::Tanh));
    /// The inverse hyperbolic sine.
    ASINH = primitive("spirv.GL.Asinh", ShortUnary::SCHEMA, &Computes(Prim::Asinh));
    /// The inverse hyperbolic cosine.
    ACOSH = primitive("spirv.GL.Acosh", ShortUnary::SCHEMA, &Computes(Prim::Acosh));
    /// The inverse hyperbolic tangent.
    ATANH = primitive("spirv.GL.Atanh", ShortUnary::SCHEMA, &Computes(Prim::Atanh));
    /// e to a power.
    EXP = primitive("spirv.GL.Exp", ShortUnary::SCHEMA, &Computes(Prim::Exp));
    /// 2 to a power.
    EXP2 = primitive("spirv.GL.Exp2", ShortUnary::SCHEMA, &Computes(Prim::Exp2));
    /// The natural logarithm.
    LOG = primitive("spirv.GL.Log", ShortUnary::SCHEMA, &Computes(Prim::Log));
    /// The logarithm to base 2.
    LOG2 = primitive("spirv.GL.Log2", ShortUnary::SCHEMA, &Computes(Prim::Log2));
    /// A float to a power.
    POW = primitive("spirv.GL.Pow", ShortBinary::SCHEMA, &Computes(Prim::Pow));
    /// The square root.
    SQRT = primitive("spirv.GL.Sqrt", FloatUnary::SCHEMA, &Computes(Prim::Sqrt));
    /// One over the square root.
    INVERSE_SQRT = primitive("spirv.GL.InverseSqrt", FloatUnary::SCHEMA, &Computes(Prim::Rsqrt));
    /// The magnitude of a float.
    F_ABS = primitive("spirv.GL.FAbs", FloatUnary::SCHEMA, &Computes(Prim::Abs));
    /// The magnitude of a signed integer.
    S_ABS = primitive("spirv.GL.SAbs", IntUnary::SCHEMA, &Computes(Prim::Abs));
    /// The sign of a float, as -1, 0 or 1.
    F_SIGN = primitive("spirv.GL.FSign", FloatUnary::SCHEMA, &Computes(Prim::Signum));
    /// The sign of an integer, as -1, 0 or 1.
    S_SIGN = primitive("spirv.GL.SSign", IntUnary::SCHEMA, &Computes(Prim::Signum));
    /// Rounds down.
    FLOOR = primitive("spirv.GL.Floor", FloatUnary::SCHEMA, &Computes(Prim::Round(Rounding::Downward)));
    /// Rounds up.
    CEIL = primitive("spirv.GL.Ceil", FloatUnary::SCHEMA, &Computes(Prim::Round(Rounding::Upward)));
    /// Rounds to the nearest whole number.
    ROUND = primitive("spirv.GL.Round", FloatUnary::SCHEMA, &Computes(Prim::Round(Rounding::NearestAway)));
    /// Rounds to the nearest whole number, and a half to the even one.
    ROUND_EVEN = primitive("spirv.GL.RoundEven", FloatUnary::SCHEMA, &Computes(Prim::Round(Rounding::NearestEven)));
    /// The smaller float.
    F_MIN = primitive("spirv.GL.FMin", FloatBinary::SCHEMA, &Computes(Prim::MinNum));
    /// The larger float.
    F_MAX = primitive("spirv.GL.FMax", FloatBinary::SCHEMA, &Computes(Prim::MaxNum));
    /// The smaller signed integer.
    S_MIN = primitive("spirv.GL.SMin", IntBinary::SCHEMA, &Computes(Prim::Min(Sign::Signed)));
    /// The larger signed integer.
    S_MAX = primitive("spirv.GL.SMax", IntBinary::SCHEMA, &Computes(Prim::Max(Sign::Signed)));
    /// The smaller unsigned integer.
    U_MIN = primitive("spirv.GL.UMin", IntBinary::SCHEMA, &Computes(Prim::Min(Sign::Unsigned)));
    /// The larger unsigned integer.
    U_MAX = primitive("spirv.GL.UMax", IntBinary::SCHEMA, &Computes(Prim::Max(Sign::Unsigned)));
    /// A product and a sum, rounded once.
    FMA = primitive("spirv.GL.Fma", FloatTernary::SCHEMA, &Computes(Prim::Fma));
    /// Limits a float to a range.
    F_CLAMP = computed("spirv.GL.FClamp", FloatTernary::SCHEMA, &Eval(|op, c| clamp(op, c, Sign::Signed)));
    /// Limits a signed integer to a range.
    S_CLAMP = computed("spirv.GL.SClamp", IntTernary::SCHEMA, &Eval(|op, c| clamp(op, c, Sign::Signed)));
    /// Limits an unsigned integer to a range.
    U_CLAMP = computed("spirv.GL.UClamp", IntTernary::SCHEMA, &Eval(|op, c| clamp(op, c, Sign::Unsigned)));
    /// A float minus its floor.
    FRACT = computed("spirv.GL.Fract", FloatUnary::SCHEMA, &Eval(fract));
    /// Blends two floats linearly.
    F_MIX = computed("spirv.GL.FMix", Mix::SCHEMA, &Eval(mix));
    /// A float times a power of two.
    LDEXP = computed("spirv.GL.Ldexp", Ldexp::SCHEMA, &Eval(ldexp))
        .verify(|op, ir| same_form(ir, op.ty(ir), op.operand(ir, 1).ty(ir)));
    /// The significand and the exponent, in a struct.
    FREXP_STRUCT = computed("spirv.GL.FrexpStruct", Frexp::SCHEMA, &Eval(frexp)).verify(verify_frexp);
    /// The Euclidean length.
    LENGTH = computed("spirv.GL.Length", Length::SCHEMA, &Eval(length));
    /// The Euclidean distance.
    DISTANCE = computed("spirv.GL.Distance", Distance::SCHEMA, &Eval(length));
    /// A vector over its length.
    NORMALIZE = computed("spirv.GL.Normalize", FloatUnary::SCHEMA, &Eval(normalize));
    /// The cross product of two vectors of 3 elements.
    CROSS = computed("spirv.GL.Cross", FloatBinary::SCHEMA, &Eval(cross));
    /// Reflects a direction at a surface with this normal.
    REFLECT = computed("spirv.GL.Reflect", FloatBinary::SCHEMA, &Eval(reflect));
    /// The position of the lowest set bit, or -1.
    FIND_I_LSB = computed("spirv.GL.FindILsb", IntUnary::SCHEMA, &Eval(lowest_bit));
    /// The position of the highest bit that differs from the sign, or -1.
    FIND_S_MSB = computed("spirv.GL.FindSMsb", WordUnary::SCHEMA, &Eval(|op, c| highest_bit(op, c, Sign::Signed)));
    /// The position of the highest set bit, or -1.
    FIND_U_MSB = computed("spirv.GL.FindUMsb", WordUnary::SCHEMA, &Eval(|op, c| highest_bit(op, c, Sign::Unsigned)));
    /// Packs 2 floats into a word, as f16.
    PACK_HALF_2X16 = computed("spirv.GL.PackHalf2x16", PackTwo::SCHEMA, &Eval(pack));
    /// Takes 2 f16 out of a word.
    UNPACK_HALF_2X16 = computed("spirv.GL.UnpackHalf2x16", UnpackTwo::SCHEMA, &Eval(unpack));
    /// Packs 4 floats from -1 to 1 into a word, as signed bytes.
    PACK_SNORM_4X8 = computed("spirv.GL.PackSnorm4x8", PackFour::SCHEMA, &Eval(pack));
    /// Takes 4 signed bytes out of a word, as floats from -1 to 1.
    UNPACK_SNORM_4X8 = computed("spirv.GL.UnpackSnorm4x8", UnpackFour::SCHEMA, &Eval(unpack));
}

fn verify_frexp(op: Op, ir: &Ir) -> Result {
    let (operand, members) = (op.operand(ir, 0).ty(ir), members(ir, op.ty(ir)).unwrap_or_default());
    let [significand, exponent] = members[..] else { bail!("needs a struct of 2 members, not of {}", members.len()) };
    expect_type(ir, "the first member of its result", significand, operand)?;
    let is_word = matches!(exponent.element(ir).as_int(ir), Some((32, _)));
    ensure!(is_word, "needs an exponent of 32-bit integers, not {}", exponent.show(ir));
    same_form(ir, operand, exponent)
}
