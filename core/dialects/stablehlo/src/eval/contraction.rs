//! Dots, einsums and convolutions. The operands are converted to the result's elements first.

use irpad_eval::exec::{self, View};
use irpad_eval::kernels::{self, ConvDims, Convolution, DotDims};
use irpad_eval::{Compiler, Reg, Scalar, Tensor, sign_of};
use irpad_ir::prelude::*;

use super::{axes, converted, refuse_quantized, size, window};
use crate::attrs::Layout;
use crate::ops::{ConvAttrs, Einsum, dot_dimensions};

/// Defines the result as a kernel of the operands, of which the first two are factors.
pub(super) fn define_product(
    op: Op,
    c: &mut Compiler,
    run: impl Fn(&exec::Context, Vec<Tensor>) -> exec::Result<Tensor> + 'static,
) -> Result {
    let ir = c.ir;
    refuse_quantized(op, ir)?;
    let mut operands: Vec<Reg> = c.regs(op.operands(ir));
    for (reg, &factor) in operands.iter_mut().zip(op.operands(ir)).take(2) {
        *reg = converted(c, factor, op.ty(ir))?;
    }
    let ty = c.ty_of(op.value(ir));
    let result = c.kernel_variadic(&operands, ty, run);
    c.expect_type(result, op.ty(ir));
    c.bind(op.value(ir), result);
    Ok(())
}

/// From the batching dimensions of both sides, then the contracting ones.
pub(super) fn dot_dims(lists: [&[i64]; 4]) -> DotDims {
    let [lhs_batch, rhs_batch, lhs_contracting, rhs_contracting] = lists.map(axes);
    DotDims { lhs_batch, rhs_batch, lhs_contracting, rhs_contracting }
}

pub fn dot(op: Op, c: &mut Compiler) -> Result {
    let dims = dot_dims(dot_dimensions(op, c.ir).each_ref().map(|list| &list[..]));
    define_product(op, c, move |cx, operands| kernels::dot_general(cx, &operands[0], &operands[1], &dims))
}

pub fn einsum(op: Op, c: &mut Compiler) -> Result {
    let config = Einsum(op).einsum_config(c.ir).replace(' ', "");
    let (inputs, output) = config.split_once("->").ok_or_else(|| error!("its configuration has no '->'"))?;
    let inputs: Vec<Vec<u8>> = inputs.split(',').map(Vec::from).collect();
    let operands = op.operands(c.ir).len();
    ensure!(inputs.len() == operands, "its configuration has {}, not {operands}", count(inputs.len(), "operand"));
    let (mut letters, kept) = (Vec::from(output), output.len());
    ensure!(kept <= 52, "its result has {kept} letters, so one is repeated");
    for &letter in inputs.iter().flatten() {
        ensure!(letter.is_ascii_alphabetic(), "its configuration has something other than letters");
        if !letters.contains(&letter) {
            letters.push(letter);
        }
    }
    let place = |letter: &u8| letters.iter().position(|each| each == letter).unwrap_or_default();
    let (places, rank): (Vec<Vec<_>>, _) =
        (inputs.iter().map(|all| all.iter().map(place).collect()).collect(), letters.len());
    define_product(op, c, move |cx, mut operands| {
        let (elem, mut extents, mut strides) = (operands[0].elem(), vec![None; rank], [vec![0; rank], vec![0; rank]]);
        for ((operand, places), strides) in operands.iter().zip(&places).zip(&mut strides) {
            exec::ensure!(
                operand.rank() == places.len(),
                "{} letters name {} dimensions",
                places.len(),
                operand.rank()
            );
            for ((&at, &extent), &stride) in places.iter().zip(operand.shape()).zip(operand.view().strides()) {
                let known = *extents[at].get_or_insert(extent);
                exec::ensure!(known == extent, "one letter stands for the extents {known} and {extent}");
                strides[at] += stride as i64;
            }
        }
        let shape: Option<Vec<_>> = extents.into_iter().collect();
        let shape = shape.ok_or_else(|| exec::fault!("a letter of the result is repeated, or is in no operand"))?;
        operands.push(Scalar::from_i64(elem, 1).into());
        let (zeros, view) =
            (Tensor::from(Scalar::from_i64(elem, 0)), |side: usize| View::new(0, &shape, &strides[side]));
        kernels::contract(cx, &zeros.splat(&shape[..kept])?, (&operands[0], &view(0)?), (&operands[1], &view(1)?))
    })
}

pub fn convolution(op: Op, c: &mut Compiler) -> Result {
    let attrs = ConvAttrs::read(op, &Query::new(c.ir))?;
    let dims =
        |side: Layout| ConvDims { batch: size(side.batch), feature: size(side.feature), spatial: axes(side.spatial) };
    let conv = Convolution {
        input: dims(attrs.layout.input),
        kernel: dims(attrs.layout.kernel),
        output: dims(attrs.layout.output),
        window: window(&attrs.window),
        reversed: (0..attrs.reversal.len()).filter(|&at| attrs.reversal[at] != 0).collect(),
        feature_groups: size(attrs.feature_groups),
        batch_groups: size(attrs.batch_groups),
    };
    let padding_sign = op.operands(c.ir).get(2).map(|amounts| sign_of(c.ir, amounts.ty(c.ir)));
    define_product(op, c, move |cx, operands| {
        let Some(sign) = padding_sign else { return kernels::convolution(cx, &operands[0], &operands[1], &conv) };
        let mut conv = conv.clone();
        for (axis, pair) in conv.window.iter_mut().zip(operands[2].to_indices(cx, sign)?.chunks_exact(2)) {
            (axis.padding.low, axis.padding.high) = (pair[0], pair[1]);
        }
        kernels::convolution(cx, &operands[0], &operands[1], &conv)
    })
}
