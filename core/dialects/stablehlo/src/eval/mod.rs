//! What the ops compute, as primitives, views and kernels of `irpad_exec`. Extents are read from the tensors of a run,
//! so dynamic shapes need no refinement first.

pub mod chlo;
pub mod contraction;
pub mod control;
pub mod custom_call;
pub mod elementwise;
pub mod expectation;
pub mod indexing;
pub mod layout;
pub mod linear_algebra;
pub mod normalization;
pub mod random;
pub mod reduction;

use irpad_eval::exec::{self, kernels::Padding, kernels::WindowAxis};
use irpad_eval::{Compiler, Reg};
use irpad_ir::prelude::*;

use crate::ops::Slide;
use crate::types::Class;

/// A size as the machine counts. One that it cannot count is too large for any tensor.
fn size(value: i64) -> usize {
    usize::try_from(value).unwrap_or(usize::MAX)
}

fn axes(dimensions: &[i64]) -> exec::Dims {
    dimensions.iter().map(|&dimension| size(dimension)).collect()
}

fn window(slides: &[Slide]) -> Vec<WindowAxis> {
    let axis = |slide: &Slide| WindowAxis {
        size: size(slide.size),
        stride: size(slide.stride),
        dilation: size(slide.dilation),
        padding: Padding { low: slide.padding[0], high: slide.padding[1], interior: slide.base_dilation - 1 },
    };
    slides.iter().map(axis).collect()
}

fn refuse_quantized(op: Op, ir: &Ir) -> Result {
    let mut values = op.operands(ir).iter().chain(op.results(ir));
    ensure!(
        !values.any(|value| Class::QUANTIZED.holds(ir, value.ty(ir))),
        "irpad has no arithmetic on quantized types"
    );
    Ok(())
}

/// A value with its elements converted to those of `to`.
fn converted(c: &mut Compiler, value: Value, to: Type) -> Result<Reg> {
    let reg = c.reg(value);
    elementwise::convert_register(c, reg, value.ty(c.ir).element(c.ir), to.element(c.ir))
}
