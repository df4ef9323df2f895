//! Constants from constants, by the evaluator's own arithmetic. Each function gives `None`, and so no fold, if an
//! operand is unknown, if the result is undefined or too large, or if it would not have the type `ty`.
//!
//! A fold of a binary op is `fold::prim(rw, Prim::Add, known, op.ty(rw)).map(Fold::from)`.

use irpad_exec::{self as exec, Prim, Scalar, Tensor};
use irpad_ir::prelude::*;

use crate::{attr_to_scalar, attr_to_tensor, elem_of, scalar_to_attr, shape_of, tensor_to_attr};

/// A primitive on scalars, splats or dense data. Functions such as `Exp` are as precise as a C library's.
pub fn prim(cx: &Context, prim: Prim, operands: Known, ty: Type) -> Option<Attr> {
    map(cx, operands, ty, |scalars| prim.apply_precisely(scalars).ok())
}

/// Any function of one element of each operand. The operands broadcast to `ty` as in NumPy.
pub fn map(
    cx: &Context,
    operands: Known,
    ty: Type,
    mut element: impl FnMut(&[Scalar]) -> Option<Scalar>,
) -> Option<Attr> {
    if operands.contains(&None) {
        return None;
    }
    if let Some(scalars) = operands.iter().map(|&attr| attr_to_scalar(cx, attr?)).collect::<Option<Vec<_>>>() {
        return scalar_to_attr(cx, ty, &element(&scalars)?);
    }
    let (elem, shape) = (elem_of(cx, ty).ok()?, shape_of(cx, ty).ok()?);
    tensors(cx, operands, ty, |run, tensors| {
        let spread = tensors.iter().map(|tensor| tensor.broadcast_to(run, &shape)).collect::<exec::Result<Vec<_>>>()?;
        let mut scalars = Vec::new();
        Tensor::from_fn(run, elem, &shape, |position| {
            scalars.clear();
            spread.iter().try_for_each(|tensor| tensor.get(position).map(|scalar| scalars.push(scalar)))?;
            element(&scalars).map(Tensor::from).ok_or_else(|| exec::fault!(Undefined, "an element has no value"))
        })
    })
}

/// Any kernel, or chain of them. Splats stay symbolic where the kernel keeps them so.
pub fn tensors(
    cx: &Context,
    operands: Known,
    ty: Type,
    kernel: impl FnOnce(&exec::Context, Vec<Tensor>) -> exec::Result<Tensor>,
) -> Option<Attr> {
    let has_data = |attr: &Attr| !matches!(attr.kind(cx), AttrKind::Resource { .. } | AttrKind::Sparse { .. });
    let operands =
        operands.iter().map(|attr| attr_to_tensor(cx, attr.filter(has_data)?).ok()).collect::<Option<_>>()?;
    let elements = cx.limits.folded_elements;
    let limits = exec::Limits { steps: 16 * elements, memory: 8 * elements, ..exec::Limits::default() };
    let result = kernel(&exec::Context::new(limits), operands).ok()?;
    (result.is_splat() || result.len() as u64 <= elements).then(|| tensor_to_attr(cx, ty, &result))?
}
