//! Products of vectors and matrices. A matrix is evaluated as a tensor whose first axis picks a column.

use irpad_base::Computes;
use irpad_eval::kernels::{self, DotDims};
use irpad_eval::{Compiler, Eval, Prim};
use irpad_ir::prelude::*;

use crate::arithmetic::{computed, primitive};
use crate::rules::*;
use crate::types::{self, inside, length};

const ANY_MATRIX: Rule = Rule::OneOf(&[MATRIX, Rule::Item(&types::COOP_MATRIX)]);
const SCALED_VECTOR: Rule =
    Rule::Test("a vector of 2 to 4 floats", |cx, ty| FLOAT_VECTOR.accepts(cx, ty) && ty.extent(cx, 0) <= 4);

schema! {
    Dot<T: ANY_FLOAT_VECTOR> {
        operands { vector1: T, vector2: T }
        results { result: T.element() }
        syntax "operands attr-dict `:` type($vector1) `->` type($result)"
    }
    VectorTimesScalar<T: SCALED_VECTOR> {
        operands { vector: T, scalar: T.element() }
        results { result: T }
        syntax "operands attr-dict `:` `(` type(operands) `)` `->` type($result)"
    }
    MatrixTimesScalar<T: ANY_MATRIX> {
        operands { matrix: T, scalar: REAL }
        results { result: T }
        syntax "operands attr-dict `:` type($matrix) `,` type($scalar)"
    }
    MatrixTimesMatrix {
        operands { lhs: MATRIX, rhs: MATRIX }
        results { result: MATRIX }
        syntax "operands attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)"
    }
    MatrixTimesVector {
        operands { lhs: MATRIX, rhs: FLOAT_VECTOR }
        results { result: FLOAT_VECTOR }
        syntax "operands attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)"
    }
    VectorTimesMatrix {
        operands { lhs: FLOAT_VECTOR, rhs: MATRIX }
        results { result: FLOAT_VECTOR }
        syntax "operands attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)"
    }
    Transpose {
        operands { matrix: MATRIX }
        results { result: MATRIX }
        syntax "operands attr-dict `:` type($matrix) `->` type($result)"
    }
}

const fn product(name: &'static str, schema: &'static Schema) -> OpDef {
    computed(name, schema, &Eval(eval_product)).verify(verify_product)
}

ops! {
    /// The dot product of two vectors.
    DOT = computed("spirv.Dot", Dot::SCHEMA, &Eval(eval_product));
    /// Scales a vector.
    VECTOR_TIMES_SCALAR = primitive("spirv.VectorTimesScalar", VectorTimesScalar::SCHEMA, &Computes(Prim::Mul));
    /// Scales a matrix.
    MATRIX_TIMES_SCALAR = primitive("spirv.MatrixTimesScalar", MatrixTimesScalar::SCHEMA, &Computes(Prim::Mul))
        .verify(verify_scaling);
    /// The product of two matrices.
    MATRIX_TIMES_MATRIX = product("spirv.MatrixTimesMatrix", MatrixTimesMatrix::SCHEMA);
    /// The product of a matrix and a column.
    MATRIX_TIMES_VECTOR = product("spirv.MatrixTimesVector", MatrixTimesVector::SCHEMA);
    /// The product of a row and a matrix.
    VECTOR_TIMES_MATRIX = product("spirv.VectorTimesMatrix", VectorTimesMatrix::SCHEMA);
    /// Swaps rows and columns.
    TRANSPOSE =
        computed("spirv.Transpose", Transpose::SCHEMA, &Eval(|op, c| c.define_view(op, |all| all.transpose(&[1, 0]))))
        .verify(verify_transpose);
}

/// The rows, the columns and the element of a matrix. A vector is one column.
fn dimensions(cx: &Context, ty: Type) -> (i64, i64, Type) {
    let (column, columns) = inside(cx, ty, &types::MATRIX).zip(length(cx, ty)).unwrap_or((ty, 1));
    (column.extent(cx, 0), columns, column.element(cx))
}

/// The type whose [`dimensions`] these are.
fn with_dimensions(cx: &Context, rows: i64, columns: i64, element: Type) -> Type {
    if rows == 1 || columns == 1 {
        return cx.vector_type(&[rows * columns], element);
    }
    let column = cx.type_attr(cx.vector_type(&[rows], element));
    cx.dialect_type(&types::MATRIX, &[column, cx.i64_attr(columns), cx.i64_attr(0)])
}

fn verify_scaling(op: Op, ir: &Ir) -> Result {
    let element = inside(ir, op.ty(ir), &types::COOP_MATRIX).unwrap_or_else(|| dimensions(ir, op.ty(ir)).2);
    expect_type(ir, "the scalar", op.operand(ir, 1).ty(ir), element)
}

fn verify_product(op: Op, ir: &Ir) -> Result {
    let [(rows, width, element), (height, columns, other)] = [0, 1].map(|at| dimensions(ir, op.operand(ir, at).ty(ir)));
    let (rows, width) = if width == 1 { (1, rows) } else { (rows, width) };
    ensure!(width == height, "has {width} columns on the left, but {height} rows on the right");
    expect_type(ir, "the elements on the right", other, element)?;
    expect_type(ir, "its result", op.ty(ir), with_dimensions(ir, rows, columns, element))
}

fn verify_transpose(op: Op, ir: &Ir) -> Result {
    let (rows, columns, element) = dimensions(ir, op.operand(ir, 0).ty(ir));
    expect_type(ir, "its result", op.ty(ir), with_dimensions(ir, columns, rows, element))
}

fn eval_product(op: Op, c: &mut Compiler) -> Result {
    c.define_kernel(op, |cx, [lhs, rhs]| {
        let (lhs_contracting, rhs_contracting) = (smallvec![rhs.rank().saturating_sub(1)], smallvec![0]);
        kernels::dot_general(cx, &rhs, &lhs, &DotDims { lhs_contracting, rhs_contracting, ..DotDims::default() })
    })
}
