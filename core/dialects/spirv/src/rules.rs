//! The types that operands and results may have, and where ops may stand.

use irpad_ir::prelude::*;

use crate::types::{self, COOP_MATRIX, as_item, inside};

fn is_integer(cx: &Context, ty: Type) -> bool {
    matches!(ty.as_int(cx), Some((8 | 16 | 32 | 64, _)))
}

fn is_float(_: &Context, ty: Type) -> bool {
    matches!(ty, Type::F16 | Type::F32 | Type::F64)
}

fn is_any_float(cx: &Context, ty: Type) -> bool {
    ty == Type::BF16 || is_float(cx, ty)
}

pub fn is_scalar(cx: &Context, ty: Type) -> bool {
    ty == Type::I1 || is_integer(cx, ty) || is_any_float(cx, ty)
}

fn is_vector(cx: &Context, ty: Type) -> bool {
    ty.is_vector(cx)
        && matches!(ty.shape(cx), Some([2 | 3 | 4 | 8 | 16]))
        && !ty.is_scalable(cx)
        && is_scalar(cx, ty.element(cx))
}

/// The element of a valid vector, or else the type itself.
fn lane(cx: &Context, ty: Type) -> Type {
    if is_vector(cx, ty) { ty.element(cx) } else { ty }
}

/// As [`lane`], but also for a cooperative matrix.
pub fn cell(cx: &Context, ty: Type) -> Type {
    inside(cx, ty, &COOP_MATRIX).unwrap_or_else(|| lane(cx, ty))
}

pub const INTEGER: Rule = Rule::Test("an integer of 8, 16, 32 or 64 bits", is_integer);
pub const REAL: Rule = Rule::Test("f16, f32 or f64", is_float);
pub const BOOLS: Rule = Rule::Test("i1, or a SPIR-V vector of it", |cx, ty| lane(cx, ty) == Type::I1);
pub const INTS: Rule =
    Rule::Test("an integer of 8, 16, 32 or 64 bits, or a SPIR-V vector of them", |cx, ty| is_integer(cx, lane(cx, ty)));
pub const INTS_32: Rule = Rule::Test("i32, or a SPIR-V vector of it", |cx, ty| lane(cx, ty) == Type::I32);
pub const FLOATS: Rule = Rule::Test("f16, f32 or f64, or a SPIR-V vector of them", |cx, ty| is_float(cx, lane(cx, ty)));
pub const SHORT_FLOATS: Rule =
    Rule::Test("f16 or f32, or a SPIR-V vector of them", |cx, ty| matches!(lane(cx, ty), Type::F16 | Type::F32));
pub const INT_CELLS: Rule =
    Rule::Test("an integer of 8, 16, 32 or 64 bits, or a SPIR-V vector or cooperative matrix of them", |cx, ty| {
        is_integer(cx, cell(cx, ty))
    });
pub const FLOAT_CELLS: Rule =
    Rule::Test("f16, f32 or f64, or a SPIR-V vector or cooperative matrix of them", |cx, ty| {
        is_float(cx, cell(cx, ty))
    });
pub const ANY_FLOAT_CELLS: Rule =
    Rule::Test("bf16, f16, f32 or f64, or a SPIR-V vector or cooperative matrix of them", |cx, ty| {
        is_any_float(cx, cell(cx, ty))
    });
pub const SHORT_VECTOR: Rule = Rule::Test("a vector of 2, 3, 4, 8 or 16 SPIR-V scalars", is_vector);
pub const FLOAT_VECTOR: Rule =
    Rule::Test("a SPIR-V vector of f16, f32 or f64", |cx, ty| is_vector(cx, ty) && is_float(cx, ty.element(cx)));
pub const ANY_FLOAT_VECTOR: Rule =
    Rule::Test("a SPIR-V vector of floats", |cx, ty| is_vector(cx, ty) && is_any_float(cx, ty.element(cx)));
pub const POINTER: Rule = Rule::Item(&types::POINTER);
pub const STRUCT: Rule = Rule::Item(&types::STRUCT);
pub const MATRIX: Rule = Rule::Item(&types::MATRIX);
pub const PLAIN: Rule = Rule::Test("a SPIR-V scalar, vector or pointer", |cx, ty| {
    is_scalar(cx, lane(cx, ty)) || ty.is(cx, &types::POINTER)
});
pub const COMPOSITE: Rule = Rule::Test("a SPIR-V vector, array, struct or matrix", |cx, ty| {
    is_vector(cx, ty) || (!ty.is_vector(cx) && types::length(cx, ty).is_some())
});
pub const VALUE: Rule = Rule::Test("a type that SPIR-V has", |cx, ty| {
    ty == Type::NONE || is_scalar(cx, lane(cx, ty)) || as_item(cx, ty).is_some()
});

/// Marks an op that `spirv.SpecConstantOperation` may wrap.
pub struct Specializable;

/// The function that an op is in, unless a symbol table lies between.
pub fn function_around(op: Op, ir: &Ir) -> Result<Op> {
    let mut around = op.self_and_ancestors(ir).skip(1).take_while(|op| !op.has(ir, Traits::SYMBOL_TABLE));
    around.find(|op| op.has(ir, Traits::FUNCTION)).ok_or_else(|| error!("must be inside a function"))
}

pub fn in_function(op: Op, ir: &Ir) -> Result {
    function_around(op, ir).map(drop)
}

pub fn in_module(op: Op, ir: &Ir) -> Result {
    ensure!(
        op.parent_op(ir).is_some_and(|parent| parent.has(ir, Traits::SYMBOL_TABLE)),
        "must be directly inside a module"
    );
    Ok(())
}

/// `what` is, say, "its result".
pub fn expect_type(cx: &Context, what: &str, actual: Type, expected: Type) -> Result {
    ensure!(actual == expected, "needs {what} to be {}, not {}", expected.show(cx), actual.show(cx));
    Ok(())
}

/// Checks that two types are both scalars, or are vectors or cooperative matrices of one shape.
pub fn same_form(cx: &Context, a: Type, b: Type) -> Result {
    let form = |ty: Type| (ty.shape(cx), ty.params(cx, &COOP_MATRIX).map(|params| params[1]));
    ensure!(form(a) == form(b), "needs {} and {} to have the same shape", a.show(cx), b.show(cx));
    Ok(())
}
