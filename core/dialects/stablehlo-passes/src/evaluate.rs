//! The value of an op whose operands are constant, by the evaluator's primitives and kernels.

use irpad_eval::exec::{self, View};
use irpad_eval::{Prim, Relation, Scalar, Sign, Tensor, elem_of, fold, kernels, scalar_to_attr, shape_of, sign_of};
use irpad_ir::prelude::*;
use irpad_stablehlo::ops::*;
use irpad_stablehlo::{chlo, element_prim, slice_view};

use crate::build::{filled, splat};

fn axes(dimensions: &[i64]) -> exec::Dims {
    dimensions.iter().map(|&dimension| dimension as usize).collect()
}

/// The op has one result, of a static type.
pub fn evaluate(op: Op, ir: &Ir) -> Option<Attr> {
    let (def, ty) = (op.def(ir), op.ty(ir));
    if def == &GET_DIMENSION_SIZE {
        let size = op.operand(ir, 0).ty(ir).extent(ir, GetDimensionSize(op).dimension(ir) as usize);
        return filled(ir, ty, i32::try_from(size).ok()?.into());
    }
    if def == &IOTA {
        return filled(ir, ty, 0).filter(|_| ty.extent(ir, Iota(op).iota_dimension(ir) as usize) == 1);
    }
    if def == &BROADCAST_IN_DIM || def == &DYNAMIC_SLICE {
        return scalar_to_attr(ir, ty, &splat(ir, op.operand(ir, 0))?);
    }
    let known: Vec<_> = op.operands(ir).iter().map(|operand| operand.constant(ir).map(Some)).collect::<Option<_>>()?;
    let viewed = |pick: &dyn Fn(&View) -> exec::Result<View>| {
        fold::tensors(ir, &known, ty, |cx, all| all[0].read(cx, &pick(&all[0].view())?))
    };
    match () {
        _ if def == &RESHAPE => known[0]?.as_dense(ir)?.reshaped(ir, ty),
        _ if def == &TRANSPOSE => viewed(&|view| view.transpose(&axes(Transpose(op).permutation(ir)))),
        _ if def == &REVERSE => {
            let dimensions = axes(Reverse(op).dimensions(ir));
            dimensions.iter().any(|&at| ty.extent(ir, at) > 1).then(|| viewed(&|view| view.reverse(&dimensions)))?
        }
        _ if def == &SLICE => {
            let slice = Slice(op);
            viewed(&|view| slice_view(view, [slice.start_indices(ir), slice.limit_indices(ir), slice.strides(ir)]))
        }
        _ if def == &CONCATENATE => fold::tensors(ir, &known, ty, |cx, parts| {
            kernels::concat(cx, &parts, Concatenate(op).dimension(ir) as usize)
        }),
        _ if shape_of(ir, ty).ok()?.contains(&0) => tensor_of_nothing(ir, ty),
        _ => fold::map(ir, &known, ty, element_function(op, ir)?),
    }
}

pub fn tensor_of_nothing(cx: &Context, ty: Type) -> Option<Attr> {
    let nothing = Tensor::from(Scalar::from_i64(elem_of(cx, ty).ok()?, 0)).splat(&shape_of(cx, ty).ok()?).ok()?;
    irpad_eval::tensor_to_attr(cx, ty, &nothing)
}

type ElementFunction = Box<dyn Fn(&[Scalar]) -> Option<Scalar>>;

/// It gives nothing where the specification leaves the result open, or a function is outside its domain.
fn element_function(op: Op, ir: &Ir) -> Option<ElementFunction> {
    let (from, to) = (op.operand(ir, 0).ty(ir).element(ir), op.ty(ir).element(ir));
    let (sign, elem) = (sign_of(ir, from), elem_of(ir, to).ok()?);
    if op.is(ir, &CLAMP) {
        return Some(Box::new(move |all| {
            let raised = Prim::Max(sign).apply(&all[..2]).ok()?;
            Prim::Min(sign).apply(&[raised, all[2].clone()]).ok()
        }));
    }
    if op.is(ir, &CONVERT) {
        let sign = if from.is_int(ir) { sign } else { sign_of(ir, to) };
        return Some(Box::new(move |all| match &all[0] {
            Scalar::Float(x) if matches!(elem, exec::Elem::Int(_)) && x.is_zero() && x.is_negative() => None,
            Scalar::Complex(..) => None,
            x if to == Type::I1 => {
                Prim::Compare(Relation::NE, Sign::Unsigned).apply(&[x.clone(), Scalar::from_i64(x.elem(), 0)]).ok()
            }
            _ => Prim::Convert(sign, elem).apply(all).ok(),
        }));
    }
    let prim = if op.is(ir, &chlo::ERF) { Prim::Erf } else { element_prim(op, ir)? };
    Some(Box::new(move |all| match (prim, prim.apply_precisely(all).ok()?) {
        (Prim::DivTotal(_) | Prim::RemTotal(_), _) if all[1].as_int()?.is_zero() => None,
        (Prim::Log | Prim::Rsqrt, Scalar::Float(result)) if !result.is_finite() => None,
        (Prim::Sqrt | Prim::Signum, Scalar::Float(result)) if result.is_nan() => None,
        (_, result) => Some(result),
    }))
}
