//! Vector types as lists of axes, and the checks that ops share.

use irpad_ir::prelude::*;

pub const LANES: Rule = VECTOR.ranks(1, u8::MAX);
pub const MASK: Rule = I1.vector().ranks(1, u8::MAX);
pub const FIXED: Rule =
    Rule::Test("a vector without scalable dimensions", |cx, ty| ty.is_vector(cx) && !ty.is_scalable(cx));

/// One dimension of a vector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Axis {
    pub extent: i64,
    pub is_scalable: bool,
}

pub type Axes = SmallVec<[Axis; 4]>;

impl Axis {
    pub const fn fixed(extent: i64) -> Axis {
        Axis { extent, is_scalable: false }
    }
}

/// Empty for a scalar.
pub fn axes(cx: &Context, ty: Type) -> Axes {
    let pairs = ty.shape(cx).unwrap_or_default().iter().zip(ty.scalable_dims(cx));
    pairs.map(|(&extent, &is_scalable)| Axis { extent, is_scalable }).collect()
}

pub fn vector_of(cx: &Context, axes: &[Axis], element: Type) -> Type {
    let (shape, scalable) = axes.iter().map(|axis| (axis.extent, axis.is_scalable)).unzip();
    cx.ty(TypeKind::Vector { shape, scalable, element })
}

pub fn vector_or_scalar(cx: &Context, axes: &[Axis], element: Type) -> Type {
    if axes.is_empty() { element } else { vector_of(cx, axes, element) }
}

/// The element of a vector; any other type is its own.
pub fn lane(cx: &Context, ty: Type) -> Type {
    if ty.is_vector(cx) { ty.element(cx) } else { ty }
}

/// The bits of a number, or 0.
pub fn bits(cx: &Context, number: Type) -> i128 {
    let parts = number.as_complex(cx).map_or((number, 1), |part| (part, 2));
    i128::from(parts.0.width(cx).unwrap_or(0)) * parts.1
}

/// The bits along the last axis of a vector, or of a scalar.
pub fn row_bits(cx: &Context, ty: Type) -> i128 {
    bits(cx, lane(cx, ty)) * i128::from(axes(cx, ty).last().map_or(1, |axis| axis.extent))
}

pub fn type_of(op: Op, ir: &Ir, position: usize) -> Type {
    op.operand(ir, position).ty(ir)
}

/// `what` is, say, "its result".
pub fn expect_type(cx: &Context, what: &str, actual: Type, expected: Type) -> Result {
    ensure!(actual == expected, "needs {what} to be {}, not {}", expected.show(cx), actual.show(cx));
    Ok(())
}

/// Checks that a list has an entry for each dimension of `ty`. `what` is, say, "offset".
pub fn one_for_each_axis(cx: &Context, what: &str, given: usize, ty: Type) -> Result {
    let rank = ty.rank(cx).unwrap_or(0);
    ensure!(given == rank, "has {}, but {} has rank {rank}", count(given, what), ty.show(cx));
    Ok(())
}
