//! What the ops compute. A tensor never shares memory with a buffer: going either way makes a copy on write.

use irpad_eval::exec::{self, Memory, Owner, State, Tensor};
use irpad_eval::{Compiler, Reg, elem_of};
use irpad_ir::prelude::*;

use crate::{AllocTensor, Dealloc, ToBuffer};

pub fn alloc_tensor(op: Op, c: &mut Compiler) -> Result {
    let ir = c.ir;
    if let Some(copied) = AllocTensor(op).copy(ir) {
        let copied = c.reg(copied);
        return c.define(op, copied);
    }
    let (blank, shape) = (
        Tensor::blank(elem_of(ir, op.ty(ir))?, State::Unwritten),
        irpad_eval::extents_of(ir, op.ty(ir)).unwrap_or_default(),
    );
    c.define_variadic(op, move |_, extents| {
        let mut extents = extents.iter();
        let extent =
            |&extent: &i64| (extent == DYNAMIC).then(|| extents.next()).flatten().map_or(Ok(extent), Tensor::to_index);
        blank.splat(&exec::to_shape(&shape.iter().map(extent).collect::<exec::Result<Dims>>()?)?)
    })
}

/// Defines the op's result as new memory that holds a tensor.
fn define_buffer(op: Op, c: &mut Compiler, contents: Reg, owner: Owner) -> Result {
    let (allocate, ty) = (irpad_memref::allocate(c.ir, op.ty(c.ir))?, c.ty_of(op.value(c.ir)));
    let is_plain = irpad_memref::layout_of(c.ir, op.ty(c.ir)).is_none();
    let memory = c.compute(&[contents], ty, move |run, args| {
        let contents = args[0].take_tensor()?;
        if is_plain {
            return Ok(Memory::new(contents, owner));
        }
        let memory = allocate(contents.shape(), if owner == Owner::Constant { Owner::Fixed } else { owner })?;
        memory.write(run, &contents).map(|()| memory)
    });
    c.define(op, memory)
}

fn read(op: Op, c: &mut Compiler) -> Result<Reg> {
    let [memory] = c.operands(op);
    let ty = exec::Ty::Tensor(c.elem(memory)?);
    Ok(c.compute(&[memory], ty, |run, args| args[0].as_memory()?.read(run)))
}

pub fn to_buffer(op: Op, c: &mut Compiler) -> Result {
    let [tensor] = c.operands(op);
    define_buffer(op, c, tensor, if ToBuffer(op).read_only(c.ir) { Owner::Constant } else { Owner::Heap })
}

pub fn to_tensor(op: Op, c: &mut Compiler) -> Result {
    let contents = read(op, c)?;
    c.define(op, contents)
}

pub fn clone(op: Op, c: &mut Compiler) -> Result {
    let contents = read(op, c)?;
    define_buffer(op, c, contents, Owner::Heap)
}

pub fn materialize(op: Op, c: &mut Compiler) -> Result {
    let operands = c.operands::<2>(op);
    c.effect(&operands, |run, args| {
        let (source, dest) = (args[0].shape()?, args[1].shape()?);
        exec::ensure!(
            source == dest,
            Undefined,
            "the source has the shape {source:?}, but the destination has {dest:?}"
        );
        args[1].as_memory().map_or(Ok(()), |memory| memory.write(run, args[0].as_tensor()?))
    });
    c.define_all(op, &operands[..op.results(c.ir).len()])
}

pub fn dealloc(op: Op, c: &mut Compiler) -> Result {
    let count = Dealloc(op).memrefs(c.ir).len();
    c.define_native(op, move |_, args| {
        let mut owned: Vec<&Memory> = Vec::new();
        for (memory, condition) in args[..count].iter().zip(&args[count..]) {
            let memory = memory.as_memory()?;
            if condition.as_tensor()?.to_index()? != 0 && !owned.iter().any(|other| other.shares_allocation(memory)) {
                owned.push(memory);
            }
        }
        let retained = args[2 * count..].iter().map(|memory| memory.as_memory()).collect::<exec::Result<Vec<_>>>()?;
        let is_among = |memory: &Memory, others: &[&Memory]| others.iter().any(|other| other.shares_allocation(memory));
        owned.iter().filter(|memory| !is_among(memory, &retained)).try_for_each(|memory| memory.free())?;
        Ok(retained.iter().map(|memory| Tensor::from(is_among(memory, &owned)).into()).collect())
    })
}
