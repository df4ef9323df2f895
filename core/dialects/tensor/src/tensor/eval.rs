//! What the ops compute. Where the elements of a tensor are vectors, their axes follow its own.

use irpad_eval::kernels::{self, Bounds, Combiner, IndexDims, Padding};
use irpad_eval::{Compiler, Prim, Reg, Sign, Tensor, Ty, elem_of, exec, extents_of};
use irpad_ir::prelude::*;

use super::{Concat, Extract, Gather, Insert, Pad, Scatter, shape_of};
use crate::mixed::{self, Index};
use crate::reassociation::groups_of;
use crate::slice::{self, Slice};
use crate::sweep::{self, resolve};

/// The axes that an element of a shaped type adds.
fn element_axes(cx: &Context, ty: Type) -> Result<exec::Dims> {
    irpad_eval::shape_of(cx, ty.element(cx))
}

/// The declared extents of the result, those of its elements included.
fn result_extents(op: Op, ir: &Ir) -> Dims {
    extents_of(ir, op.ty(ir)).unwrap_or_default()
}

fn define_computed(
    op: Op,
    c: &mut Compiler,
    run: impl Fn(&exec::Context, &mut [exec::Value]) -> exec::Result<Tensor> + 'static,
) -> Result {
    let (args, ty) = (c.regs(op.operands(c.ir)), c.ty_of(op.value(c.ir)));
    let result = c.compute(&args, ty, run);
    c.define(op, result)
}

pub fn bitcast(op: Op, c: &mut Compiler) -> Result {
    c.elementwise(op, Prim::Bitcast(elem_of(c.ir, op.ty(c.ir))?))
}

pub fn concat(op: Op, c: &mut Compiler) -> Result {
    let axis = Concat(op).dim(c.ir) as usize;
    c.define_variadic(op, move |cx, parts| kernels::concat(cx, &parts, axis))
}

pub fn dim(op: Op, c: &mut Compiler) -> Result {
    c.define_kernel(op, |_, [tensor, axis]| Ok(Tensor::from(tensor.dim(axis.to_index()?)? as i64)))
}

pub fn rank(op: Op, c: &mut Compiler) -> Result {
    let inner = element_axes(c.ir, op.operand(c.ir, 0).ty(c.ir))?.len();
    c.define_kernel(op, move |_, [tensor]| Ok(Tensor::from(tensor.rank().saturating_sub(inner) as i64)))
}

/// A tensor of the result's type with `element` everywhere. `sizes` has the dynamic extents.
fn filled(op: Op, c: &mut Compiler, element: Reg, sizes: &[Value]) -> Reg {
    let (extents, ty) = (result_extents(op, c.ir), c.ty_of(op.value(c.ir)));
    let args = [vec![element], c.regs(sizes)].concat();
    c.compute(&args, ty, move |cx, args| {
        args[0].as_tensor()?.broadcast_to(cx, &exec::to_shape(&resolve(&extents, &mut args[1..].iter())?)?)
    })
}

fn unwritten(op: Op, c: &mut Compiler) -> Result<Reg> {
    let elem = elem_of(c.ir, op.ty(c.ir))?;
    Ok(c.blank(elem, exec::State::Unwritten))
}

pub fn empty(op: Op, c: &mut Compiler) -> Result {
    let element = unwritten(op, c)?;
    let tensor = filled(op, c, element, op.operands(c.ir));
    c.define(op, tensor)
}

pub fn splat(op: Op, c: &mut Compiler) -> Result {
    let [element] = c.operands(op);
    let tensor = filled(op, c, element, &op.operands(c.ir)[1..]);
    c.define(op, tensor)
}

pub fn from_elements(op: Op, c: &mut Compiler) -> Result {
    let (elem, shape) = (elem_of(c.ir, op.ty(c.ir))?, irpad_eval::shape_of(c.ir, op.ty(c.ir))?);
    c.define_variadic(op, move |cx, elements| {
        let each = elements.first().map_or(1, Tensor::len);
        Tensor::from_fn(cx, elem, &shape, |position| elements[position / each].element(position % each))
    })
}

/// The elements of a tensor at coordinates that are themselves tensors, or scalars that hold for all.
fn take(cx: &exec::Context, operands: Vec<Tensor>) -> exec::Result<Tensor> {
    let (source, coordinates) = (&operands[0], &operands[1..]);
    let shape = coordinates.iter().map(Tensor::shape).max_by_key(|shape| shape.len()).unwrap_or_default();
    let count = exec::element_count(shape)?;
    cx.reserve(count, size_of::<usize>())?;
    let mut positions = vec![0; count];
    for (axis, (coordinate, &extent)) in coordinates.iter().zip(source.shape()).enumerate() {
        let coordinate = coordinate.broadcast_to(cx, shape)?.dense(cx)?;
        for (position, &at) in positions.iter_mut().zip(coordinate.lanes::<i64>()?) {
            exec::ensure!(
                (0..extent as i64).contains(&at),
                Undefined,
                "index {at} is outside dimension {axis}, whose extent is {extent}"
            );
            *position = *position * extent + at as usize;
        }
    }
    source.take(cx, &positions, shape)
}

pub fn extract(op: Op, c: &mut Compiler) -> Result {
    let ([tensor], index) = (c.operands(op), c.regs(Extract(op).indices(c.ir)));
    if index.iter().any(|&coordinate| matches!(c.ty(coordinate), Ty::Tensor(_))) {
        let ty = Ty::Tensor(c.elem(tensor)?);
        let elements = c.kernel_variadic(&[vec![tensor], index].concat(), ty, take);
        c.bind(op.value(c.ir), elements);
        return Ok(());
    }
    let element = if index.is_empty() { tensor } else { sweep::load(c, tensor, &index, op.ty(c.ir))? };
    c.define(op, element)
}

pub fn insert(op: Op, c: &mut Compiler) -> Result {
    let ([element, dest], index) = (c.operands(op), c.regs(Insert(op).indices(c.ir)));
    let updated =
        if index.is_empty() { element } else { sweep::store(c, dest, &index, element, op.ty(c.ir).element(c.ir)) };
    c.define(op, updated)
}

/// The static lists of a slice, and which axes of the whole its part has.
struct SliceAt {
    lists: [Dims; 3],
    kept: exec::Dims,
}

impl SliceAt {
    fn new(op: Op, ir: &Ir, part: Type) -> Result<SliceAt> {
        let Slice { offsets, sizes, strides } = Slice::of(op, ir);
        let mut lists = [offsets, sizes, strides].map(|list| mixed::statics(&list));
        let mut dropped = slice::dropped_dims(&lists[1], part.shape(ir).unwrap_or_default());
        for extent in element_axes(ir, part)? {
            lists.iter_mut().zip([0, extent as i64, 1]).for_each(|(list, entry)| list.push(entry));
            dropped.push(false);
        }
        Ok(SliceAt { kept: (0..dropped.len()).filter(|&axis| !dropped[axis]).collect(), lists })
    }

    /// The part of a view. `args` has the dynamic offsets, sizes and strides.
    fn view(&self, whole: &exec::View, args: &[exec::Value]) -> exec::Result<exec::View> {
        let mut args = args.iter();
        let [offsets, sizes, strides] = self.lists.each_ref().map(|list| resolve(list, &mut args));
        whole.slice(&offsets?, &exec::to_shape(&sizes?)?, &strides?)?.select(&self.kept)
    }
}

pub fn extract_slice(op: Op, c: &mut Compiler) -> Result {
    let slice = SliceAt::new(op, c.ir, op.ty(c.ir))?;
    if op.operands(c.ir).len() == 1 {
        return c.define_view(op, move |whole| slice.view(whole, &[]));
    }
    define_computed(op, c, move |cx, args| {
        let source = args[0].as_tensor()?;
        source.read(cx, &slice.view(&source.view(), &args[1..])?)
    })
}

/// The result of either kind of insertion.
fn inserted(op: Op, c: &mut Compiler) -> Result<Reg> {
    let slice = SliceAt::new(op, c.ir, op.operand(c.ir, 0).ty(c.ir))?;
    let (args, ty) = (c.regs(op.operands(c.ir)), c.ty_of(op.operand(c.ir, 1)));
    Ok(c.compute(&args, ty, move |cx, args| {
        let (source, mut dest) = (args[0].take_tensor()?, args[1].take_tensor()?);
        let to = slice.view(&dest.view(), &args[2..])?;
        exec::ensure!(
            to.shape() == source.shape(),
            Undefined,
            "the slice has the shape {:?}, but the source has {:?}",
            to.shape(),
            source.shape()
        );
        dest.write(cx, &to, &source, &source.view()).map(|()| dest)
    }))
}

pub fn insert_slice(op: Op, c: &mut Compiler) -> Result {
    let updated = inserted(op, c)?;
    c.define(op, updated)
}

/// The loop around it carries on with whatever its shared tensor is bound to.
pub fn parallel_insert_slice(op: Op, c: &mut Compiler) -> Result {
    let updated = inserted(op, c)?;
    c.bind(op.operand(c.ir, 1), updated);
    Ok(())
}

pub fn collapse_shape(op: Op, c: &mut Compiler) -> Result {
    let (groups, inner) = (groups_of(op, c.ir), element_axes(c.ir, op.ty(c.ir))?);
    c.define_kernel(op, move |_, [source]| {
        let extent = |group: &SmallVec<[usize; 4]>| group.iter().filter_map(|&axis| source.shape().get(axis)).product();
        source.reshape(&groups.iter().map(extent).chain(inner.iter().copied()).collect::<exec::Dims>())
    })
}

pub fn expand_shape(op: Op, c: &mut Compiler) -> Result {
    let (groups, inner) = (groups_of(op, c.ir), element_axes(c.ir, op.ty(c.ir))?);
    let statics = mixed::statics(&mixed::read(op, c.ir, "output_shape"));
    define_computed(op, c, move |_, args| {
        let (source, mut shape) = (args[0].as_tensor()?, exec::to_shape(&resolve(&statics, &mut args[1..].iter())?)?);
        for (group, &extent) in groups.iter().zip(source.shape()) {
            let parts = &shape[group[0]..][..group.len()];
            exec::ensure!(
                exec::element_count(parts)? == extent,
                Undefined,
                "an extent of {extent} does not split into {parts:?}"
            );
        }
        shape.extend_from_slice(&inner);
        source.reshape(&shape)
    })
}

pub fn reshape(op: Op, c: &mut Compiler) -> Result {
    let (ty, inner) = (op.ty(c.ir), element_axes(c.ir, op.ty(c.ir))?);
    let (operands, kind) = (c.operands(op), c.ty_of(op.value(c.ir)));
    let result = c.kernel(operands, kind, move |cx, [source, shape]| {
        source.reshape(&[shape.to_shape(cx)?, inner.clone()].concat())
    });
    c.expect_type(result, ty);
    c.define(op, result)
}

/// A tensor with these sizes, whose elements the op's body computes.
fn generated(op: Op, c: &mut Compiler, sizes: &[Reg]) -> Result<Reg> {
    let (ir, body, ty) = (c.ir, op.regions(c.ir)[0], c.ty_of(op.value(c.ir)));
    let inner = element_axes(ir, op.ty(ir))?;
    let spread = |c: &mut Compiler, elements: Reg| {
        c.compute(&[&[elements], sizes].concat(), ty, move |cx, args| {
            args[0].as_tensor()?.broadcast_to(cx, &[sweep::extents(&args[1..])?, inner.clone()].concat())
        })
    };
    if sizes.is_empty() || sweep::works_on_tensors(body, ir, |_, _| false) {
        let coordinate = |(axis, argument): (usize, &Value)| {
            if argument.is_unused(ir) { c.index(0) } else { sweep::coordinates(c, sizes, axis) }
        };
        let coordinates: Vec<_> = body.arguments(ir).iter().enumerate().map(coordinate).collect();
        let elements = c.inline(body, &coordinates)?[0];
        return Ok(spread(c, elements));
    }
    let blank = unwritten(op, c)?;
    let tensor = spread(c, blank);
    let tensor = c.copy(tensor);
    sweep::loops(c, sizes, &mut |c, index| {
        let element = c.inline(body, index)?[0];
        let updated = sweep::store(c, tensor, index, element, op.ty(ir).element(ir));
        c.assign(&[tensor], &[updated]);
        Ok(())
    })?;
    Ok(tensor)
}

fn index_reg(c: &mut Compiler, index: Index) -> Reg {
    match index {
        Index::Static(number) => c.index(number),
        Index::Dynamic(value) => c.reg(value),
    }
}

pub fn generate(op: Op, c: &mut Compiler) -> Result {
    let sizes: Vec<_> = super::made_sizes(op, c.ir).into_iter().map(|size| index_reg(c, size)).collect();
    let tensor = generated(op, c, &sizes)?;
    c.define(op, tensor)
}

pub fn pad(op: Op, c: &mut Compiler) -> Result {
    let (ir, pad, [source]) = (c.ir, Pad(op), c.operands(op));
    let [low, high] =
        pad.paddings(ir).map(|list| list.into_iter().map(|index| index_reg(c, index)).collect::<Vec<_>>());
    let (rank, ty) = (low.len(), c.ty_of(op.value(ir)));
    let result = if pad.uniform_value(ir).is_some_and(|value| !value.ty(ir).is_shaped(ir)) {
        let value = c.inline(pad.body(ir), &low)?[0];
        c.compute(&[vec![source, value], low, high].concat(), ty, move |cx, args| {
            let ends = sweep::indices(&args[2..])?;
            let padding: Vec<_> =
                (0..rank).map(|axis| Padding { low: ends[axis], high: ends[rank + axis], interior: 0 }).collect();
            kernels::pad(cx, args[0].as_tensor()?, args[1].as_tensor()?, &padding)
        })
    } else {
        let mut sizes = Vec::new();
        for axis in 0..rank {
            let extent = sweep::extent(c, source, axis);
            let ends = c.prim(Prim::Add, &[low[axis], high[axis]])?;
            sizes.push(c.prim(Prim::Add, &[extent, ends])?);
        }
        let frame = generated(op, c, &sizes)?;
        c.compute(&[vec![frame, source], low].concat(), ty, |cx, args| {
            let (mut frame, source, mut starts) =
                (args[0].take_tensor()?, args[1].take_tensor()?, sweep::indices(&args[2..])?);
            starts.resize(source.rank(), 0);
            frame.write(cx, &frame.view().block(&starts, source.shape())?, &source, &source.view()).map(|()| frame)
        })
    };
    if op.operands(ir).len() > 1 {
        c.expect_type(result, op.ty(ir));
    }
    c.define(op, result)
}

/// How `gather` and `scatter` place the slices of type `slices` in `whole`.
fn index_dims(ir: &Ir, whole: Value, indices: Value, dims: &[i64], slices: Type) -> Result<IndexDims> {
    let (batch, rank) = (shape_of(ir, indices).len() - 1, slices.rank(ir).unwrap_or_default());
    let indexed: exec::Dims = dims.iter().map(|&dim| dim as usize).collect();
    Ok(IndexDims {
        window: (batch..rank + element_axes(ir, slices)?.len()).collect(),
        collapsed: if rank - batch == shape_of(ir, whole).len() { exec::Dims::new() } else { indexed.clone() },
        operand_batch: exec::Dims::new(),
        indices_batch: exec::Dims::new(),
        index_map: indexed,
        index_vector: batch,
        sign: Sign::Signed,
        bounds: Bounds::Checked,
    })
}

pub fn gather(op: Op, c: &mut Compiler) -> Result {
    let (ir, gather) = (c.ir, Gather(op));
    let dims = index_dims(ir, gather.source(ir), gather.indices(ir), gather.dims(ir), op.ty(ir))?;
    c.define_kernel(op, move |cx, [source, indices]| {
        let size = |(axis, &extent)| if dims.index_map.contains(&axis) { 1 } else { extent };
        kernels::gather(
            cx,
            &source,
            &indices,
            &source.shape().iter().enumerate().map(size).collect::<exec::Dims>(),
            &dims,
        )
    })
}

pub fn scatter(op: Op, c: &mut Compiler) -> Result {
    let (ir, scatter) = (c.ir, Scatter(op));
    let dims = index_dims(ir, scatter.dest(ir), scatter.indices(ir), scatter.dims(ir), scatter.source(ir).ty(ir))?;
    c.define_kernel(op, move |cx, [source, dest, indices]| {
        Ok(kernels::scatter(cx, vec![dest], &indices, &[source], &dims, Combiner::Replace)?.swap_remove(0))
    })
}
