//! `tosa-layerwise-constant-fold`: the folds that may create large constants.

use irpad_eval::kernels::{self, Combiner};
use irpad_eval::{Order, Prim, Scalar, Tensor, exec};
use irpad_ir::prelude::*;

use crate::constants::axis;
use crate::eval::elementwise::reducer;
use crate::folds::by_kernel;
use crate::ops::{self, CONST, RECIPROCAL, TRANSPOSE};
use crate::schemas::Transpose;

pub fn run(function: Op, rw: &mut Rewriter, options: &PassOptions) -> Result {
    let copies_shared = options.flag("aggressive-reduce-constant");
    let reduce = |op: Op, rw: &mut Rewriter| (copies_shared || is_only_user(op, rw)).then(|| fold_reduction(op, rw))?;
    let mut greedy = Greedy::default();
    greedy.add(&RECIPROCAL, patterns![fold_reciprocal]).add(&TRANSPOSE, patterns![fold_transpose]);
    for &def in ops::OPS {
        if def.name.starts_with("tosa.reduce_") {
            greedy.add_closure(Some(def), "fold_reduction", &reduce);
        }
        greedy.add(def, def.patterns);
    }
    greedy.run(rw, function).map(|_| ())
}

fn is_only_user(op: Op, ir: &Ir) -> bool {
    op.operand(ir, 0).has_one_use(ir)
}

fn replace(op: Op, rw: &mut Rewriter, values: Attr) {
    rw.replace_with(op, CONST.build().prop("values", values));
}

fn fold_reciprocal(op: Op, rw: &mut Rewriter) -> Option<()> {
    op.operand(rw, 0).defined_by(rw, &CONST).filter(|_| is_only_user(op, rw))?.value(rw).constant(rw)?.as_dense(rw)?;
    let invert = |cx: &exec::Context, values: &Tensor| {
        kernels::elementwise(cx, Prim::Div, &[&Scalar::from_i64(values.elem(), 1).into(), values])
    };
    by_kernel(op, rw, invert).map(|values| replace(op, rw, values))
}

fn fold_transpose(op: Op, rw: &mut Rewriter) -> Option<()> {
    let permutation = is_only_user(op, rw).then(|| Transpose(op).permutation(rw))?;
    by_kernel(op, rw, |cx, values| values.read(cx, &values.view().transpose(&permutation)?))
        .map(|values| replace(op, rw, values))
}

fn fold_reduction(op: Op, rw: &mut Rewriter) -> Option<()> {
    op.operand(rw, 0).defined_by(rw, &CONST).filter(|_| op.ty(rw).element(rw).is_int(rw))?;
    let shape = irpad_eval::shape_of(rw, op.ty(rw)).ok()?;
    let (prim, start) = reducer(op, rw, irpad_eval::elem_of(rw, op.ty(rw)).ok()?).ok()?;
    let reduce = |cx: &exec::Context, values: &Tensor| {
        let (inputs, axes) = (std::slice::from_ref(values), [axis(op, rw)]);
        kernels::reduce(cx, inputs, &[start.into()], &axes, Combiner::Prim(prim), Order::Any)?[0].reshape(&shape)
    };
    by_kernel(op, rw, reduce).map(|values| replace(op, rw, values))
}
