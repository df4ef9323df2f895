//! Evaluating a scalar body at every index of a shape: on whole tensors where that is possible, else in loops.

use irpad_eval::{Compiler, Elem, Reg, Sign, Ty, exec, kernels};
use irpad_ir::prelude::*;

use crate::tensor;

/// Whether [`Compiler::inline`] can run the ops of a body on all elements at once. `is_own` accepts further ops.
pub fn works_on_tensors(body: Region, ir: &Ir, is_own: fn(Op, &Ir) -> bool) -> bool {
    let is_scalar = |value: &Value| !value.ty(ir).is_shaped(ir) && irpad_eval::ty_of(ir, value.ty(ir)) != Ty::Other;
    let takes_tensors = |op: Op| {
        op.has(ir, Traits::ELEMENTWISE) && op.operands(ir).iter().all(is_scalar)
            || op.def(ir).constant.is_some()
            || op.has(ir, Traits::TERMINATOR)
            || op.is(ir, &tensor::EXTRACT)
            || is_own(op, ir)
    };
    body.arguments(ir).iter().all(is_scalar)
        && body.ops(ir).all(|op| takes_tensors(op) && op.results(ir).iter().all(is_scalar))
}

/// The extents that `index` registers hold, as the arguments of a native.
pub fn extents(args: &[exec::Value]) -> exec::Result<exec::Dims> {
    exec::to_shape(&indices(args)?)
}

pub fn indices(args: &[exec::Value]) -> exec::Result<exec::Indices> {
    args.iter().map(|arg| arg.as_tensor()?.to_index()).collect()
}

/// A mixed list at run time: `statics`, with the next of `args` for each dynamic entry.
pub fn resolve(statics: &[i64], args: &mut std::slice::Iter<exec::Value>) -> exec::Result<exec::Indices> {
    let entry = |&number: &i64| match number {
        DYNAMIC => args.next().ok_or_else(|| exec::fault!("an operand is missing"))?.as_tensor()?.to_index(),
        _ => Ok(number),
    };
    statics.iter().map(entry).collect()
}

/// One extent of a tensor or of memory.
pub fn extent(c: &mut Compiler, value: Reg, dim: usize) -> Reg {
    c.compute(&[value], Ty::INDEX, move |_, args| {
        let extent = args[0].shape()?.get(dim).copied().ok_or_else(|| exec::fault!("there is no dimension {dim}"))?;
        Ok(exec::Tensor::from(extent as i64))
    })
}

/// A tensor of the shape in `sizes`, each of whose elements is its coordinate on `axis`.
pub fn coordinates(c: &mut Compiler, sizes: &[Reg], axis: usize) -> Reg {
    c.compute(sizes, Ty::Tensor(Elem::INDEX), move |cx, args| kernels::iota(cx, Elem::INDEX, &extents(args)?, axis))
}

/// Writes nested loops from 0 to each of `sizes`. `body` gets their counters.
pub fn loops(c: &mut Compiler, sizes: &[Reg], body: &mut dyn FnMut(&mut Compiler, &[Reg]) -> Result) -> Result {
    let (zero, one) = (c.index(0), c.index(1));
    let nest: Vec<_> =
        sizes.iter().map(|&size| c.begin_loop([zero, size, one], Sign::Signed)).collect::<exec::Result<_>>()?;
    body(c, &nest.iter().map(|level| level.counter).collect::<Vec<_>>())?;
    Ok(nest.into_iter().rev().try_for_each(|level| c.end_loop(level))?)
}

/// The element of a tensor or of memory at an index. It is a vector if `element` is.
pub fn load(c: &mut Compiler, from: Reg, index: &[Reg], element: Type) -> Result<Reg> {
    if !element.is_shaped(c.ir) {
        return Ok(c.load(from, index)?);
    }
    let ty = irpad_eval::ty_of(c.ir, element);
    Ok(c.compute(&[&[from], index].concat(), ty, |cx, args| match &args[0] {
        exec::Value::Memory(memory) => memory.with_view(row(memory.view(), &args[1..])?).read(cx),
        tensor => tensor.as_tensor()?.read(cx, &row(&tensor.as_tensor()?.view(), &args[1..])?),
    }))
}

/// Replaces what [`load`] would give, and returns the new tensor or the same memory.
pub fn store(c: &mut Compiler, into: Reg, index: &[Reg], value: Reg, element: Type) -> Reg {
    let ty = c.ty(into);
    if element.is_shaped(c.ir) {
        return c.compute(&[&[into, value], index].concat(), ty, |cx, args| {
            let value = args[1].take_tensor()?;
            if let exec::Value::Memory(memory) = &args[0] {
                return memory.with_view(row(memory.view(), &args[2..])?).write(cx, &value).map(|()| args[0].clone());
            }
            let mut tensor = args[0].take_tensor()?;
            tensor.write(cx, &row(&tensor.view(), &args[2..])?, &value, &value.view())?;
            Ok(tensor.into())
        });
    }
    if let Ty::Memory(_) = ty {
        c.store(into, index, value);
        return into;
    }
    c.insert(into, index, value)
}

/// What remains of a view when its first axes are indexed.
fn row(view: &exec::View, index: &[exec::Value]) -> exec::Result<exec::View> {
    let (mut starts, rank) = (indices(index)?, view.shape().len());
    let sizes: exec::Dims =
        view.shape().iter().enumerate().map(|(axis, &extent)| if axis < index.len() { 1 } else { extent }).collect();
    starts.resize(rank, 0);
    view.block(&starts, &sizes)?.select(&(index.len()..rank).collect::<exec::Dims>())
}
