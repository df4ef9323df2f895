//! Ops that only move elements.

use irpad_eval::exec::{self, State, View};
use irpad_eval::{Compiler, Elem, Prim, Reg, Tensor, Ty, elem_of, kernels, shape_of};
use irpad_ir::prelude::*;
use irpad_tensor::sweep;

use crate::movement::{BROADCAST, Extract, Insert, POISON, Shuffle, Transpose};
use crate::rules::type_of;

fn result_shape(op: Op, ir: &Ir) -> Result<exec::Dims> {
    shape_of(ir, op.ty(ir))
}

pub fn broadcast(op: Op, c: &mut Compiler) -> Result {
    let shape = result_shape(op, c.ir)?;
    c.define_kernel(op, move |cx, [source]| source.broadcast_to(cx, &shape))
}

pub fn reshape(op: Op, c: &mut Compiler) -> Result {
    let shape = result_shape(op, c.ir)?;
    c.define_kernel(op, move |_, [source]| source.reshape(&shape))
}

pub fn bitcast(op: Op, c: &mut Compiler) -> Result {
    let (elem, shape) = (elem_of(c.ir, op.ty(c.ir))?, result_shape(op, c.ir)?);
    if shape == shape_of(c.ir, type_of(op, c.ir, 0))? {
        return c.elementwise(op, Prim::Bitcast(elem));
    }
    c.define_kernel(op, move |cx, [source]| kernels::bitcast(cx, &source, elem, &shape))
}

pub fn transpose(op: Op, c: &mut Compiler) -> Result {
    let permutation = exec::to_shape(Transpose(op).permutation(c.ir))?;
    if permutation.is_empty() { c.identity(op) } else { c.define_view(op, move |all| all.transpose(&permutation)) }
}

pub fn shuffle(op: Op, c: &mut Compiler) -> Result {
    let (mask, shape) = (Shuffle(op).mask(c.ir).to_vec(), result_shape(op, c.ir)?);
    let row = exec::element_count(&shape[1..])?;
    c.define_kernel(op, move |cx, [first, second]| {
        let poison = Tensor::blank(first.elem(), State::Poison).splat(&[usize::from(mask.contains(&POISON)) * row])?;
        let all = kernels::concat(cx, &[first.reshape(&[first.len()])?, second.reshape(&[second.len()])?, poison], 0)?;
        cx.reserve(exec::element_count(&shape)?, size_of::<usize>())?;
        let starts =
            mask.iter().map(|&picked| usize::try_from(picked).map_or(first.len() + second.len(), |at| at * row));
        all.take(cx, &starts.flat_map(|start| start..start + row).collect::<Vec<_>>(), &shape)
    })
}

pub fn interleave(op: Op, c: &mut Compiler) -> Result {
    let shape = result_shape(op, c.ir)?;
    c.define_kernel(op, move |cx, [even, odd]| {
        kernels::concat(cx, &[even.reshape(&[even.len(), 1])?, odd.reshape(&[odd.len(), 1])?], 1)?.reshape(&shape)
    })
}

pub fn deinterleave(op: Op, c: &mut Compiler) -> Result {
    let ([source], shape) = (c.operands(op), result_shape(op, c.ir)?);
    let along_last = |others: i64, last: i64| [vec![others; shape.len() - 1], vec![last]].concat();
    let [even, odd] = [0, 1].map(|first| {
        let (starts, sizes, steps) = (along_last(0, first), shape.clone(), along_last(1, 2));
        c.view(source, move |all| all.slice(&starts, &sizes, &steps))
    });
    c.define_all(op, &[even?, odd?])
}

/// The index of one element, if the op gives it in full and it is not poison.
fn static_index(c: &mut Compiler, position: &[i64], part: Type) -> Option<Vec<Reg>> {
    let is_plain = !part.is_vector(c.ir) && !position.is_empty() && position.iter().all(|&at| at >= 0);
    is_plain.then(|| position.iter().map(|&at| c.index(at)).collect())
}

/// These ops are pure, and may be hoisted, so such a position gives poison instead of stopping the run.
fn is_outside(position: &[i64], shape: &[usize]) -> bool {
    position.iter().zip(shape).any(|(at, &extent)| !(0..extent as i64).contains(at))
}

pub fn extract(op: Op, c: &mut Compiler) -> Result {
    let (position, shape) = (Extract(op).static_position(c.ir).to_vec(), result_shape(op, c.ir)?);
    // Upstream never looks at a computed position in a broadcast scalar.
    let repeated = op.operand(c.ir, 0).defined_by(c.ir, &BROADCAST).map(|broadcast| broadcast.operand(c.ir, 0));
    if let Some(scalar) =
        repeated.filter(|scalar| scalar.ty(c.ir) == op.ty(c.ir) && shape.is_empty() && !position.contains(&POISON))
    {
        let scalar = c.reg(scalar);
        return c.define(op, scalar);
    }
    let is_full = type_of(op, c.ir, 0).rank(c.ir) == Some(position.len());
    if let Some(index) = static_index(c, &position, op.ty(c.ir)).filter(|_| is_full) {
        let [source] = c.operands(op);
        let element = c.load(source, &index)?;
        return c.define(op, element);
    }
    c.define_native(op, move |cx, args| {
        let path = sweep::resolve(&position, &mut args[1..].iter())?;
        let part = match is_outside(&path, args[0].shape()?) {
            true => Tensor::blank(args[0].as_tensor()?.elem(), State::Poison).splat(&shape)?,
            false => args[0].part(cx, &path)?.as_tensor()?.reshape(&shape)?,
        };
        Ok(smallvec![part.into()])
    })
}

pub fn insert(op: Op, c: &mut Compiler) -> Result {
    let (position, shape) = (Insert(op).static_position(c.ir).to_vec(), result_shape(op, c.ir)?);
    if let Some(index) = static_index(c, &position, type_of(op, c.ir, 0)) {
        let [element, dest] = c.operands(op);
        let result = c.insert(dest, &index, element);
        return c.define(op, result);
    }
    c.define_native(op, move |cx, args| {
        let (path, mut dest) = (sweep::resolve(&position, &mut args[2..].iter())?, std::mem::take(&mut args[1]));
        if is_outside(&path, &shape) {
            return Ok(smallvec![Tensor::blank(dest.as_tensor()?.elem(), State::Poison).splat(&shape)?.into()]);
        }
        dest.set_part(cx, &path, args[0].clone()).map(|()| smallvec![dest])
    })
}

pub fn to_elements(op: Op, c: &mut Compiler) -> Result {
    c.define_native(op, |cx, args| {
        let source = args[0].as_tensor()?;
        cx.charge_each(source.len(), 1)?;
        (0..source.len()).map(|position| source.element(position).map(Into::into)).collect()
    })
}

pub fn from_elements(op: Op, c: &mut Compiler) -> Result {
    let (elem, shape) = (elem_of(c.ir, op.ty(c.ir))?, result_shape(op, c.ir)?);
    c.define_variadic(op, move |cx, elements| {
        Tensor::from_fn(cx, elem, &shape, |position| Ok(elements[position].clone()))
    })
}

/// The block of a vector that a part of `shape` takes, from the op's `offsets` or its `pos` on.
fn block(op: Op, ir: &Ir, shape: exec::Dims) -> impl Fn(&View) -> exec::Result<View> + use<> {
    let offsets = op.attr(ir, "offsets").and_then(|offsets| offsets.to_i64s(ir));
    let offsets =
        op.property(ir, "pos").and_then(|pos| pos.as_i64(ir)).map(|pos| vec![pos]).or(offsets).unwrap_or_default();
    move |all| {
        let (rank, mut starts) = (all.shape().len(), offsets.clone());
        starts.resize(rank, 0);
        let leading = rank.saturating_sub(shape.len());
        all.block(&starts, &[&vec![1; leading], &shape[..]].concat())?.select(&(leading..rank).collect::<exec::Dims>())
    }
}

pub fn extract_block(op: Op, c: &mut Compiler) -> Result {
    c.define_view(op, block(op, c.ir, result_shape(op, c.ir)?))
}

pub fn insert_block(op: Op, c: &mut Compiler) -> Result {
    let block = block(op, c.ir, shape_of(c.ir, type_of(op, c.ir, 0))?);
    c.define_kernel(op, move |cx, [part, mut dest]| {
        dest.write(cx, &block(&dest.view())?, &part, &part.view()).map(|()| dest)
    })
}

pub fn step(op: Op, c: &mut Compiler) -> Result {
    let shape = result_shape(op, c.ir)?;
    let result = c.kernel([], Ty::Tensor(Elem::INDEX), move |cx, []| kernels::iota(cx, Elem::INDEX, &shape, 0));
    c.define(op, result)
}

pub fn vscale(op: Op, c: &mut Compiler) -> Result {
    let one = c.index(1);
    c.define(op, one)
}
