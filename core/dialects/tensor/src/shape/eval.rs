//! What the ops compute. A shape is a tensor of extents, a size an `index`, and a witness an `i1`. An error stops the
//! run where it arises.

use irpad_eval::{Compiler, Sign, Tensor, exec, sign_of};
use irpad_ir::prelude::*;

use super::folds::{broadcast_extents, split_point};
use super::*;
use crate::sweep;

type Shapes<'a> = &'a [exec::Indices];

fn all_extents(cx: &exec::Context, tensors: &[Tensor]) -> exec::Result<Vec<exec::Indices>> {
    tensors.iter().map(|tensor| tensor.to_indices(cx, Sign::Signed)).collect()
}

/// The op is a function of the extents of all its operands. A size counts as one extent.
fn of_shapes(op: Op, c: &mut Compiler, compute: fn(Shapes) -> exec::Result<Tensor>) -> Result {
    let (operands, ty) = (c.regs(op.operands(c.ir)), c.ty_of(op.value(c.ir)));
    let result = c.kernel_variadic(&operands, ty, move |cx, operands| compute(&all_extents(cx, &operands)?));
    c.expect_type(result, op.ty(c.ir));
    c.define(op, result)
}

fn broadcast_or_fail(shapes: Shapes) -> exec::Result<Vec<i64>> {
    broadcast_extents(shapes).ok_or_else(|| exec::fault!(Assertion, "the shapes {shapes:?} do not broadcast together"))
}

fn are_equal(shapes: Shapes) -> bool {
    shapes.windows(2).all(|pair| pair[0] == pair[1])
}

fn require_equal(shapes: Shapes) -> exec::Result<()> {
    exec::ensure!(are_equal(shapes), Assertion, "the shapes {shapes:?} are not all equal");
    Ok(())
}

pub fn broadcast(op: Op, c: &mut Compiler) -> Result {
    of_shapes(op, c, |shapes| Ok(Tensor::from_indices(&broadcast_or_fail(shapes)?)))
}

pub fn is_broadcastable(op: Op, c: &mut Compiler) -> Result {
    of_shapes(op, c, |shapes| Ok(broadcast_extents(shapes).is_some().into()))
}

pub fn cstr_broadcastable(op: Op, c: &mut Compiler) -> Result {
    of_shapes(op, c, |shapes| broadcast_or_fail(shapes).map(|_| true.into()))
}

pub fn shape_eq(op: Op, c: &mut Compiler) -> Result {
    of_shapes(op, c, |shapes| Ok(are_equal(shapes).into()))
}

pub fn cstr_eq(op: Op, c: &mut Compiler) -> Result {
    of_shapes(op, c, |shapes| require_equal(shapes).map(|()| true.into()))
}

/// The extents of all operands, one after another.
pub fn join(op: Op, c: &mut Compiler) -> Result {
    of_shapes(op, c, |shapes| Ok(Tensor::from_indices(&shapes.concat())))
}

pub fn rank(op: Op, c: &mut Compiler) -> Result {
    c.define_kernel(op, |_, [shape]| Ok(Tensor::from(shape.len() as i64)))
}

pub fn num_elements(op: Op, c: &mut Compiler) -> Result {
    of_shapes(op, c, |shapes| Ok(shapes[0].iter().copied().fold(1, i64::wrapping_mul).into()))
}

pub fn get_extent(op: Op, c: &mut Compiler) -> Result {
    let [shape, index] = c.operands(op);
    let extent = c.load(shape, &[index])?;
    c.define(op, extent)
}

pub fn first(op: Op, c: &mut Compiler) -> Result {
    ensure!(!op.operands(c.ir).is_empty(), "it has no operand to choose");
    c.identity(op)
}

pub fn meet(op: Op, c: &mut Compiler) -> Result {
    c.define_variadic(op, |cx, mut both| require_equal(&all_extents(cx, &both)?).map(|()| both.swap_remove(0)))
}

pub fn assuming_all(op: Op, c: &mut Compiler) -> Result {
    of_shapes(op, c, |witnesses| Ok(witnesses.iter().flatten().all(|&holds| holds != 0).into()))
}

pub fn cstr_require(op: Op, c: &mut Compiler) -> Result {
    let message = Require(op).message(c.ir).to_string();
    c.define_kernel(
        op,
        move |_, [holds]| if holds.to_bool()? { Ok(holds) } else { Err(exec::fault!(Assertion, "{message}")) },
    )
}

pub fn assuming(op: Op, c: &mut Compiler) -> Result {
    let [witness] = c.operands(op);
    c.effect(&[witness], |_, args| {
        exec::ensure!(args[0].as_tensor()?.to_bool()?, Assertion, "its witness does not hold");
        Ok(())
    });
    let results = c.inline(Assuming(op).body(c.ir), &[])?;
    c.define_all(op, &results)
}

pub fn debug_print(op: Op, c: &mut Compiler) -> Result {
    c.define_kernel(op, |cx, [input]| cx.print(&format!("{:?}\n", input.to_indices(cx, Sign::Signed)?)).map(|()| input))
}

pub fn dim(op: Op, c: &mut Compiler) -> Result {
    c.define_native(op, |_, args| {
        let (shape, axis) = (args[0].shape()?, args[1].as_tensor()?.to_index()?);
        let extent = usize::try_from(axis).ok().and_then(|axis| shape.get(axis));
        let extent = extent.ok_or_else(|| exec::fault!(Undefined, "the shape {shape:?} has no dimension {axis}"))?;
        Ok(smallvec![Tensor::from(*extent as i64).into()])
    })
}

pub fn shape_of(op: Op, c: &mut Compiler) -> Result {
    let element = op.operand(c.ir, 0).ty(c.ir).element(c.ir);
    let inner = element.rank(c.ir).unwrap_or(0);
    c.define_native(op, move |_, args| {
        let extents: Dims = args[0].shape()?.iter().map(|&extent| extent as i64).collect();
        Ok(smallvec![Tensor::from_indices(&extents[..extents.len().saturating_sub(inner)]).into()])
    })
}

pub fn split_at(op: Op, c: &mut Compiler) -> Result {
    c.define_native(op, |cx, args| {
        let (extents, position) =
            (args[0].as_tensor()?.to_indices(cx, Sign::Signed)?, args[1].as_tensor()?.to_index()?);
        let point = split_point(extents.len(), position);
        let (head, tail) = extents.split_at(
            point.ok_or_else(|| exec::fault!(Undefined, "the shape {extents:?} has no position {position}"))?,
        );
        Ok(smallvec![Tensor::from_indices(head).into(), Tensor::from_indices(tail).into()])
    })
}

pub fn value_as_shape(op: Op, c: &mut Compiler) -> Result {
    let sign = sign_of(c.ir, op.operand(c.ir, 0).ty(c.ir));
    c.define_kernel(op, move |cx, [value]| Ok(Tensor::from_indices(&value.to_indices(cx, sign)?)))
}

/// A pair of value and shape is the value alone, once it is seen to have the shape.
pub fn with_shape(op: Op, c: &mut Compiler) -> Result {
    c.define_native(op, |cx, args| {
        let (actual, stated) = (args[0].shape()?, args[1].as_tensor()?.to_shape(cx)?);
        exec::ensure!(*actual == *stated, Assertion, "the value has the shape {actual:?}, not {stated:?}");
        Ok(smallvec![args[0].clone()])
    })
}

pub fn reduce(op: Op, c: &mut Compiler) -> Result {
    let ([shape], inits, body) = (c.operands(op), c.regs(Reduce(op).inits(c.ir)), Reduce(op).body(c.ir));
    let (carried, rank) = (c.variables(op.results(c.ir)), sweep::extent(c, shape, 0));
    c.assign(&carried, &inits);
    sweep::loops(c, &[rank], &mut |c, index| {
        let extent = c.load(shape, index)?;
        let next = c.inline(body, &[&[index[0], extent], &carried[..]].concat())?;
        c.assign(&carried, &next);
        Ok(())
    })?;
    c.define_all(op, &carried)
}
