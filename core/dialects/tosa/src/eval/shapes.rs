//! Evaluating the ops on `!tosa.shape`, which is held as a tensor of indices.

use super::*;

/// What an op makes of one extent of its first and of its last operand, unless that is undefined.
pub struct OnExtents(pub fn(i64, i64) -> Option<i64>);

pub fn constant(op: Op, c: &mut Compiler) -> Result {
    let extents = constants::extents(c.ir, op.value(c.ir)).ok_or_else(|| error!("it has too many extents"))?;
    let result = c.constant(Tensor::from_indices(&extents));
    c.define(op, result)
}

pub fn each_extent(op: Op, c: &mut Compiler) -> Result {
    let OnExtents(compute) = op.interface(c.ir).ok_or_else(|| error!("it does not work on extents"))?;
    c.define_variadic(op, move |cx, shapes| {
        let [first, last] = [0, shapes.len() - 1].map(|at| shapes[at].to_indices(cx, Sign::Signed));
        let (first, last) = (first?, last?);
        let extents: Option<Vec<_>> = first.iter().zip(&last).map(|(&a, &b)| compute(a, b)).collect();
        let operands = || if shapes.len() == 1 { format!("{first:?}") } else { format!("{first:?} and {last:?}") };
        Ok(Tensor::from_indices(
            &extents.ok_or_else(|| exec::fault!(Undefined, "there is no result for {}", operands()))?,
        ))
    })
}

pub fn dim(op: Op, c: &mut Compiler) -> Result {
    let axis = axis(op, c.ir) as i64;
    c.define_kernel(op, move |_, [tensor]| Ok(Tensor::from_indices(&[tensor.dim(axis)? as i64])))
}

pub fn concat(op: Op, c: &mut Compiler) -> Result {
    c.define_variadic(
        op,
        |cx, parts| if parts.is_empty() { Ok(Tensor::from_indices(&[])) } else { kernels::concat(cx, &parts, 0) },
    )
}

pub fn slice(op: Op, c: &mut Compiler) -> Result {
    let len = crate::shape_len(c.ir, op.ty(c.ir)).unwrap_or(0);
    c.define_kernel(op, move |cx, [shape, start, size]| {
        exec::ensure!(size.to_index()? == len as i64, "the size is {size}, but the type says {len}");
        shape.read(cx, &shape.view().block(&[start.to_index()?], &[len])?)
    })
}
