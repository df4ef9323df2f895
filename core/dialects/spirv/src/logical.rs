//! Comparisons, and operations on booleans.

use irpad_base::Computes;
use irpad_eval::{Eval, Prim, Relation, Sign};
use irpad_ir::prelude::*;

use crate::arithmetic::{folding, primitive};
use crate::rules::*;
use crate::{eval, folds};

schema! {
    FloatComparison<T: FLOATS> {
        operands { operand1: T, operand2: T }
        results { result: T.booleans() }
        syntax "$operand1 `,` $operand2 `:` type($operand1) attr-dict"
    }
    IntComparison<T: INTS> {
        operands { operand1: T, operand2: T }
        results { result: T.booleans() }
        syntax "$operand1 `,` $operand2 `:` type($operand1) attr-dict"
    }
    FloatTest<T: FLOATS> {
        operands { operand: T }
        results { result: T.booleans() }
        syntax "$operand `:` type($operand) attr-dict"
    }
    BoolBinary<T: BOOLS> {
        operands { operand1: T, operand2: T }
        results { result: T }
        syntax "$operand1 `,` $operand2 `:` type($operand1) attr-dict"
    }
    BoolUnary<T: BOOLS> {
        operands { operand: T }
        results { result: T }
        syntax "$operand `:` type($operand) attr-dict"
    }
    Select<T: PLAIN> {
        operands { condition: BOOLS, true_value: T, false_value: T }
        results { result: T }
        syntax "operands attr-dict `:` type($condition) `,` type($result)"
    }
}

const fn ordered(relation: Relation) -> Computes {
    Computes(Prim::Compare(relation, Sign::Signed))
}

const fn unordered(relation: Relation) -> Computes {
    ordered(relation.or_unordered())
}

const fn unsigned(relation: Relation) -> Computes {
    Computes(Prim::Compare(relation, Sign::Unsigned))
}

const fn floats(name: &'static str, computes: &'static Computes) -> OpDef {
    primitive(name, FloatComparison::SCHEMA, computes)
}

const fn integers(name: &'static str, computes: &'static Computes) -> OpDef {
    folding(name, IntComparison::SCHEMA, computes, folds::comparison)
}

ops! {
    /// Whether a float is equal to another, and neither is NaN.
    F_ORD_EQUAL = floats("spirv.FOrdEqual", &ordered(Relation::EQ)).commutative();
    /// Whether a float is equal to another, or either is NaN.
    F_UNORD_EQUAL = floats("spirv.FUnordEqual", &unordered(Relation::EQ)).commutative();
    /// Whether a float is other than another, and neither is NaN.
    F_ORD_NOT_EQUAL = floats("spirv.FOrdNotEqual", &ordered(Relation::ORDERED_NE)).commutative();
    /// Whether a float is other than another, or either is NaN.
    F_UNORD_NOT_EQUAL = floats("spirv.FUnordNotEqual", &unordered(Relation::ORDERED_NE)).commutative();
    /// Whether a float is less than another, and neither is NaN.
    F_ORD_LESS_THAN = floats("spirv.FOrdLessThan", &ordered(Relation::LT));
    /// Whether a float is less than another, or either is NaN.
    F_UNORD_LESS_THAN = floats("spirv.FUnordLessThan", &unordered(Relation::LT));
    /// Whether a float is at most another, and neither is NaN.
    F_ORD_LESS_THAN_EQUAL = floats("spirv.FOrdLessThanEqual", &ordered(Relation::LE));
    /// Whether a float is at most another, or either is NaN.
    F_UNORD_LESS_THAN_EQUAL = floats("spirv.FUnordLessThanEqual", &unordered(Relation::LE));
    /// Whether a float is greater than another, and neither is NaN.
    F_ORD_GREATER_THAN = floats("spirv.FOrdGreaterThan", &ordered(Relation::GT));
    /// Whether a float is greater than another, or either is NaN.
    F_UNORD_GREATER_THAN = floats("spirv.FUnordGreaterThan", &unordered(Relation::GT));
    /// Whether a float is at least another, and neither is NaN.
    F_ORD_GREATER_THAN_EQUAL = floats("spirv.FOrdGreaterThanEqual", &ordered(Relation::GE));
    /// Whether a float is at least another, or either is NaN.
    F_UNORD_GREATER_THAN_EQUAL = floats("spirv.FUnordGreaterThanEqual", &unordered(Relation::GE));
    /// Whether neither float is NaN.
    ORDERED = floats("spirv.Ordered", &ordered(Relation::ORDERED)).commutative();
    /// Whether either float is NaN.
    UNORDERED = floats("spirv.Unordered", &unordered(Relation::NEVER)).commutative();
    /// Whether an integer is equal to another.
    I_EQUAL = integers("spirv.IEqual", &ordered(Relation::EQ)).commutative();
    /// Whether an integer is other than another.
    I_NOT_EQUAL = integers("spirv.INotEqual", &ordered(Relation::NE)).commutative();
    /// Whether a signed integer is less than another.
    S_LESS_THAN = integers("spirv.SLessThan", &ordered(Relation::LT));
    /// Whether an unsigned integer is less than another.
    U_LESS_THAN = integers("spirv.ULessThan", &unsigned(Relation::LT));
    /// Whether a signed integer is at most another.
    S_LESS_THAN_EQUAL = integers("spirv.SLessThanEqual", &ordered(Relation::LE));
    /// Whether an unsigned integer is at most another.
    U_LESS_THAN_EQUAL = integers("spirv.ULessThanEqual", &unsigned(Relation::LE));
    /// Whether a signed integer is greater than another.
    S_GREATER_THAN = integers("spirv.SGreaterThan", &ordered(Relation::GT));
    /// Whether an unsigned integer is greater than another.
    U_GREATER_THAN = integers("spirv.UGreaterThan", &unsigned(Relation::GT));
    /// Whether a signed integer is at least another.
    S_GREATER_THAN_EQUAL = integers("spirv.SGreaterThanEqual", &ordered(Relation::GE));
    /// Whether an unsigned integer is at least another.
    U_GREATER_THAN_EQUAL = integers("spirv.UGreaterThanEqual", &unsigned(Relation::GE));
    /// Whether a float is NaN.
    IS_NAN = primitive("spirv.IsNan", FloatTest::SCHEMA, &Computes(Prim::IsNan));
    /// Whether a float is infinite.
    IS_INF = primitive("spirv.IsInf", FloatTest::SCHEMA, &Computes(Prim::IsInfinite));
    /// Whether a float is neither infinite nor NaN.
    IS_FINITE = primitive("spirv.IsFinite", FloatTest::SCHEMA, &Computes(Prim::IsFinite));
    /// Whether both hold.
    LOGICAL_AND = folding("spirv.LogicalAnd", BoolBinary::SCHEMA, &Computes(Prim::And), folds::logical).commutative();
    /// Whether either holds.
    LOGICAL_OR = folding("spirv.LogicalOr", BoolBinary::SCHEMA, &Computes(Prim::Or), folds::logical).commutative();
    /// Whether two booleans are the same.
    LOGICAL_EQUAL = folding("spirv.LogicalEqual", BoolBinary::SCHEMA, &unsigned(Relation::EQ), folds::comparison)
        .commutative();
    /// Whether two booleans differ.
    LOGICAL_NOT_EQUAL = folding("spirv.LogicalNotEqual", BoolBinary::SCHEMA, &Computes(Prim::Xor), folds::xor)
        .commutative();
    /// The opposite of a boolean.
    LOGICAL_NOT = folding("spirv.LogicalNot", BoolUnary::SCHEMA, &Computes(Prim::Not), folds::involution)
        .patterns(patterns![invert_equality]);
    /// Chooses between two values, as a whole or element by element.
    SELECT = folding("spirv.Select", Select::SCHEMA, &Computes(Prim::Select), folds::select)
        .verify(verify_select)
        .with(&Eval(eval::select));
}

fn verify_select(op: Op, ir: &Ir) -> Result {
    let condition = Select(op).condition(ir).ty(ir);
    if condition.is_vector(ir) { same_form(ir, condition, op.ty(ir)) } else { Ok(()) }
}

fn invert_equality(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (opposites, test) =
        ([&I_EQUAL, &I_NOT_EQUAL, &LOGICAL_EQUAL, &LOGICAL_NOT_EQUAL], op.operand(rw, 0).defining_op(rw)?);
    let opposite = opposites[opposites.iter().position(|def| test.is(rw, def))? ^ 1];
    rw.replace_with(op, opposite.build().operands(test.operands(rw)));
    Some(())
}
