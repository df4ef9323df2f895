//! Gather and scatter.

use irpad_eval::kernels::{self, Bounds, IndexDims};
use irpad_eval::{Compiler, Sign, exec, sign_of};
use irpad_ir::prelude::*;

use super::layout::define_sized;
use super::reduction::define_combined;
use super::{axes, size};
use crate::attrs::GatherDimensions;
use crate::ops::{Gather, Indexing, Scatter, TorchIndexSelect, select_dimensions};

fn index_dims(dims: Indexing, sign: Sign) -> IndexDims {
    IndexDims {
        window: axes(dims.window),
        collapsed: axes(dims.collapsed),
        operand_batch: axes(dims.operand_batch),
        indices_batch: axes(dims.indices_batch),
        index_map: axes(dims.index_map),
        index_vector: size(dims.index_vector),
        sign,
        bounds: Bounds::Lenient,
    }
}

pub fn gather(op: Op, c: &mut Compiler) -> Result {
    let ir = c.ir;
    let dims = GatherDimensions::verified(ir, op.property(ir, "dimension_numbers"));
    let dims = index_dims(dims.into(), sign_of(ir, op.operand(ir, 1).ty(ir)));
    let Some(sizes) = op.cast::<Gather>(ir).map(|gather| axes(gather.slice_sizes(ir))) else {
        return define_sized(op, c, move |cx, operands| {
            kernels::gather(cx, &operands[0], &operands[1], &operands[2].to_shape(cx)?, &dims)
        });
    };
    c.define_kernel(op, move |cx, [operand, indices]| kernels::gather(cx, &operand, &indices, &sizes, &dims))
}

pub fn scatter(op: Op, c: &mut Compiler) -> Result {
    let (ir, scatter, n) = (c.ir, Scatter(op), op.results(c.ir).len());
    let sign = sign_of(ir, scatter.scatter_indices(ir).ty(ir));
    let dims = index_dims(scatter.scatter_dimension_numbers(ir).into(), sign);
    define_combined(op, c, &|at| (at != n).then_some(at % (n + 1)), move |cx, mut inputs, body| {
        let rest = inputs.split_off(n);
        kernels::scatter(cx, inputs, &rest[0], &rest[1..], &dims, body[0].into())
    })
}

pub fn index_select(op: Op, c: &mut Compiler) -> Result {
    let ir = c.ir;
    let (dimension, batch, [rank, indices_rank]) = select_dimensions(TorchIndexSelect(op), ir)?;
    let dims = IndexDims {
        window: (batch..dimension).chain(dimension + indices_rank - batch..rank + indices_rank - batch - 1).collect(),
        collapsed: smallvec![dimension],
        operand_batch: (0..batch).collect(),
        indices_batch: (0..batch).collect(),
        index_map: smallvec![dimension],
        index_vector: indices_rank,
        sign: sign_of(ir, op.operand(ir, 1).ty(ir)),
        bounds: Bounds::Lenient,
    };
    define_sized(op, c, move |cx, operands| {
        let size = |(axis, &extent): (usize, &usize)| if axis < batch || axis == dimension { 1 } else { extent };
        let sizes: exec::Dims = operands[0].shape().iter().enumerate().map(size).collect();
        kernels::gather(cx, &operands[0], &operands[1], &sizes, &dims)
    })
}
