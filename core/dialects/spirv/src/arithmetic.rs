//! Arithmetic, and operations on bits.

use irpad_base::Computes;
use irpad_eval::{Eval, Prim, Sign};
use irpad_ir::prelude::*;

use crate::rules::*;
use crate::types::{members, struct_type};
use crate::{eval, folds};

schema! {
    IntCellBinary<T: INT_CELLS> {
        operands { operand1: T, operand2: T }
        results { result: T }
        syntax "operands attr-dict `:` type($result)"
    }
    FloatCellBinary<T: FLOAT_CELLS> {
        operands { operand1: T, operand2: T }
        results { result: T }
        syntax "operands attr-dict `:` type($result)"
    }
    IntBinary<T: INTS> {
        operands { operand1: T, operand2: T }
        results { result: T }
        syntax "operands attr-dict `:` type($result)"
    }
    FloatBinary<T: FLOATS> {
        operands { operand1: T, operand2: T }
        results { result: T }
        syntax "operands attr-dict `:` type($result)"
    }
    IntCellUnary<T: INT_CELLS> {
        operands { operand: T }
        results { result: T }
        syntax "operands attr-dict `:` type($result)"
    }
    FloatCellUnary<T: FLOAT_CELLS> {
        operands { operand: T }
        results { result: T }
        syntax "operands attr-dict `:` type($result)"
    }
    IntUnary<T: INTS> {
        operands { operand: T }
        results { result: T }
        syntax "$operand `:` type($operand) attr-dict"
    }
    Extended<T: INTS> {
        operands { operand1: T, operand2: T }
        results { result: STRUCT }
        syntax "attr-dict $operand1 `,` $operand2 `:` custom<Halves>()" directives [&HALVES]
    }
    Shift<T: INTS> {
        operands { operand1: T, operand2: INTS }
        results { result: T }
        syntax "operands attr-dict `:` type($operand1) `,` type($operand2)"
    }
    FieldExtract<T: INTS> {
        operands { base: T, offset: INTEGER, count: INTEGER }
        results { result: T }
        syntax "operands attr-dict `:` type($base) `,` type($offset) `,` type($count)"
    }
    FieldInsert<T: INTS> {
        operands { base: T, insert: T, offset: INTEGER, count: INTEGER }
        results { result: T }
        syntax "operands attr-dict `:` type($base) `,` type($offset) `,` type($count)"
    }
}

/// The struct of the result, whose members have the type of the operands.
static HALVES: Directive = Directive {
    name: "Halves",
    parse: |p, draft, _| {
        let ty = p.ty()?;
        let Some(&[half, _]) = members(p, ty).as_deref() else {
            bail!("needs a struct of 2 members, not {}", ty.show(p))
        };
        draft.add_types("operand1", &[half]);
        draft.add_types("result", &[ty]);
        Ok(())
    },
    print: |op, ir, p, _| _ = p.ty(op.ty(ir)),
};

pub const fn primitive(name: &'static str, schema: &'static Schema, computes: &'static Computes) -> OpDef {
    computes.define(OpDef::new(name, schema).pure())
}

pub const fn computed(name: &'static str, schema: &'static Schema, eval: &'static Eval) -> OpDef {
    OpDef::new(name, schema).pure().with(eval)
}

/// An integer or logical op, which folds and can be specialized.
pub const fn folding(
    name: &'static str,
    schema: &'static Schema,
    computes: &'static Computes,
    fold: fn(Op, Known, &mut Rewriter) -> Option<Fold>,
) -> OpDef {
    primitive(name, schema, computes).fold(fold).with(&Specializable)
}

/// `computes` is the sum, the difference or the high half of the product.
const fn extended(name: &'static str, computes: &'static Computes) -> OpDef {
    computed(name, Extended::SCHEMA, &Eval(eval::extended)).with(computes).verify(verify_extended)
}

const fn shift(name: &'static str, computes: &'static Computes) -> OpDef {
    folding(name, Shift::SCHEMA, computes, folds::neutral_zero)
        .verify(|op, ir| same_form(ir, op.ty(ir), op.operand(ir, 1).ty(ir)))
        .with(&Eval(eval::shift))
}

ops! {
    /// Adds floats.
    F_ADD = primitive("spirv.FAdd", FloatCellBinary::SCHEMA, &Computes(Prim::Add)).commutative();
    /// Subtracts floats.
    F_SUB = primitive("spirv.FSub", FloatCellBinary::SCHEMA, &Computes(Prim::Sub));
    /// Multiplies floats.
    F_MUL = primitive("spirv.FMul", FloatCellBinary::SCHEMA, &Computes(Prim::Mul)).commutative();
    /// Divides floats.
    F_DIV = primitive("spirv.FDiv", FloatCellBinary::SCHEMA, &Computes(Prim::Div));
    /// The remainder of floats, with the sign of the divisor.
    F_MOD = primitive("spirv.FMod", FloatBinary::SCHEMA, &Computes(Prim::FloorRem));
    /// The remainder of floats, with the sign of the dividend.
    F_REM = primitive("spirv.FRem", FloatBinary::SCHEMA, &Computes(Prim::Rem));
    /// Negates a float.
    F_NEGATE = primitive("spirv.FNegate", FloatCellUnary::SCHEMA, &Computes(Prim::Neg));
    /// Adds integers, and wraps.
    I_ADD = folding("spirv.IAdd", IntCellBinary::SCHEMA, &Computes(Prim::Add), folds::neutral_zero).commutative();
    /// Subtracts integers, and wraps.
    I_SUB = folding("spirv.ISub", IntCellBinary::SCHEMA, &Computes(Prim::Sub), folds::difference);
    /// Multiplies integers, and wraps.
    I_MUL = folding("spirv.IMul", IntCellBinary::SCHEMA, &Computes(Prim::Mul), folds::product).commutative();
    /// Divides signed integers, toward zero.
    S_DIV = folding("spirv.SDiv", IntCellBinary::SCHEMA, &Computes(Prim::DivInt(Sign::Signed)), folds::quotient);
    /// Divides unsigned integers.
    U_DIV = folding("spirv.UDiv", IntCellBinary::SCHEMA, &Computes(Prim::DivInt(Sign::Unsigned)), folds::quotient);
    /// The signed remainder, with the sign of the divisor.
    S_MOD = folding("spirv.SMod", IntBinary::SCHEMA, &Computes(Prim::FloorRem), folds::remainder);
    /// The signed remainder, with the sign of the dividend.
    S_REM = folding("spirv.SRem", IntBinary::SCHEMA, &Computes(Prim::RemInt(Sign::Signed)), folds::remainder);
    /// The unsigned remainder.
    U_MOD = folding("spirv.UMod", IntBinary::SCHEMA, &Computes(Prim::RemInt(Sign::Unsigned)), folds::remainder)
        .patterns(patterns![folds::skip_inner_modulus]);
    /// Negates an integer.
    S_NEGATE = folding("spirv.SNegate", IntCellUnary::SCHEMA, &Computes(Prim::Neg), folds::involution);
    /// The sum and the carry, in a struct.
    I_ADD_CARRY =
        extended("spirv.IAddCarry", &Computes(Prim::Add)).commutative().patterns(patterns![folds::split_extended]);
    /// The difference and the borrow, in a struct.
    I_SUB_BORROW = extended("spirv.ISubBorrow", &Computes(Prim::Sub));
    /// The low and high halves of a signed product, in a struct.
    S_MUL_EXTENDED = extended("spirv.SMulExtended", &Computes(Prim::MulHigh(Sign::Signed)))
        .commutative().patterns(patterns![folds::split_extended]);
    /// The low and high halves of an unsigned product, in a struct.
    U_MUL_EXTENDED = extended("spirv.UMulExtended", &Computes(Prim::MulHigh(Sign::Unsigned)))
        .commutative().patterns(patterns![folds::split_extended]);
    /// The bits that both have.
    BITWISE_AND = folding("spirv.BitwiseAnd", IntBinary::SCHEMA, &Computes(Prim::And), folds::and).commutative();
    /// The bits that either has.
    BITWISE_OR = folding("spirv.BitwiseOr", IntBinary::SCHEMA, &Computes(Prim::Or), folds::or).commutative();
    /// The bits that only one has.
    BITWISE_XOR = folding("spirv.BitwiseXor", IntBinary::SCHEMA, &Computes(Prim::Xor), folds::xor).commutative();
    /// Flips every bit.
    NOT = folding("spirv.Not", IntUnary::SCHEMA, &Computes(Prim::Not), folds::involution);
    /// Counts the bits that are set.
    BIT_COUNT = primitive("spirv.BitCount", IntUnary::SCHEMA, &Computes(Prim::CountOnes));
    /// Reverses the order of the bits.
    BIT_REVERSE = primitive("spirv.BitReverse", IntUnary::SCHEMA, &Computes(Prim::ReverseBits));
    /// Shifts left.
    SHIFT_LEFT_LOGICAL = shift("spirv.ShiftLeftLogical", &Computes(Prim::Shl));
    /// Shifts right, filling with zeros.
    SHIFT_RIGHT_LOGICAL = shift("spirv.ShiftRightLogical", &Computes(Prim::Shr(Sign::Unsigned)));
    /// Shifts right, filling with the sign.
    SHIFT_RIGHT_ARITHMETIC = shift("spirv.ShiftRightArithmetic", &Computes(Prim::Shr(Sign::Signed)));
    /// Replaces a run of bits.
    BIT_FIELD_INSERT = computed("spirv.BitFieldInsert", FieldInsert::SCHEMA, &Eval(eval::insert_field));
    /// Takes a run of bits, and extends its sign.
    BIT_FIELD_S_EXTRACT = computed("spirv.BitFieldSExtract", FieldExtract::SCHEMA, &Eval(|op, c| {
        eval::extract_field(op, c, Sign::Signed)
    }));
    /// Takes a run of bits, and extends it with zeros.
    BIT_FIELD_U_EXTRACT = computed("spirv.BitFieldUExtract", FieldExtract::SCHEMA, &Eval(|op, c| {
        eval::extract_field(op, c, Sign::Unsigned)
    }));
}

fn verify_extended(op: Op, ir: &Ir) -> Result {
    let halves = [op.operand(ir, 0).ty(ir); 2];
    let fits = members(ir, op.ty(ir)).is_some_and(|members| members[..] == halves);
    if fits { Ok(()) } else { expect_type(ir, "its result", op.ty(ir), struct_type(ir, &halves)) }
}
