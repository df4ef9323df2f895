//! `convert-elementwise-to-linalg`.

use irpad_ir::prelude::*;
use irpad_tensor::mixed::Values;
use irpad_tensor::tensor;

use crate::{Nest, build, maps};

/// The first tensor operand of an op that can work on its elements instead.
fn tensor_operand(op: Op, ir: &Ir) -> Option<Value> {
    let has_scalar_form = op.has(ir, Traits::ELEMENTWISE) && ["arith", "math"].contains(&op.dialect(ir)?.name);
    let is_ranked =
        op.operand_types(ir).iter().chain(&op.result_types(ir)).all(|ty| !ty.is_shaped(ir) || ty.rank(ir).is_some());
    op.operands(ir).iter().copied().find(|operand| has_scalar_form && is_ranked && operand.ty(ir).is_tensor(ir))
}

/// As upstream, each op is folded with the operands that the input gives it, and only then is any replaced.
pub fn run(root: Op, rw: &mut Rewriter, _: &PassOptions) -> Result {
    let ops: Vec<_> = root.pre_order(rw).filter(|&op| tensor_operand(op, rw).is_some()).collect();
    let folded: Vec<_> = ops.iter().filter_map(|&op| Some((op, fold(op, rw)?))).collect();
    folded.into_iter().rev().for_each(|(op, values)| rw.replace_op(op, &values));
    for op in ops {
        if !op.is_erased(rw) {
            rw.focus(op);
            convert(op, rw);
        }
    }
    Ok(())
}

fn fold(op: Op, rw: &mut Rewriter) -> Option<SmallVec<[Value; 2]>> {
    rw.focus(op);
    match std::iter::from_fn(|| rw.fold_with_constants(op)).find(|folded| *folded != Fold::InPlace)? {
        Fold::To(results) => rw.materialize_fold(op, &results),
        Fold::InPlace => None,
    }
}

fn convert(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (shaped, inputs, types) = (tensor_operand(op, rw)?, Values::from_slice(op.operands(rw)), op.result_types(rw));
    let output = |&ty: &Type| {
        inputs.iter().copied().find(|input| input.ty(rw) == ty).unwrap_or_else(|| {
            let sizes = tensor::sizes(rw, shaped);
            let empty = tensor::empty(rw, &sizes, ty.element(rw));
            tensor::cast_to(rw, empty, ty)
        })
    };
    let (outputs, rank): (Values, _) = (types.iter().map(output).collect(), shaped.ty(rw).rank(rw)?);
    let maps =
        inputs.iter().chain(&outputs).map(|operand| maps::projection(rank, 0..tensor::shape_of(rw, *operand).len()));
    let generic = build::generic(rw, &inputs, &outputs, &Nest::parallel(maps.collect()), |rw, elements| {
        let scalars: Types = types.iter().map(|ty| ty.element(rw)).collect();
        let scalar = rw.create(op.rebuild(rw).without_operands().operands(&elements[..inputs.len()]).results(&scalars));
        scalar.results(rw).into()
    });
    super::replace(rw, op, generic)
}
