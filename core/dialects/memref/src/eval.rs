//! What the ops compute.
//!
//! In a run, the axes of an element that is a vector follow those of the memref, and strides count numbers.

use irpad_eval::exec::{self, Memory, Owner, State, Tensor};
use irpad_eval::{Compiler, Reg, Sign, Ty, elem_of, shape_of};
use irpad_ir::prelude::*;
use irpad_tensor::mixed::{self, Index};
use irpad_tensor::reassociation::{collapsed_shape, groups_of};
use irpad_tensor::slice::{self, Slice};
use irpad_tensor::sweep;

use crate::access::{Atomic, GenericAtomic};
use crate::layout::{Strided, times};
use crate::views::{Transpose, given_layout};
use crate::*;

/// The shape of one element of a memref.
fn element_shape(cx: &Context, memref: Type) -> Result<exec::Dims> {
    let element = memref.element(cx);
    ensure!(!element.is_memref(cx) && !element.is_scalable(cx), "memory cannot hold {} in a run", element.show(cx));
    shape_of(cx, element)
}

/// A memory as the IR sees it: in whole elements.
struct Descriptor {
    shape: Dims,
    layout: Strided,
}

impl Descriptor {
    fn of(memory: &Memory, element: &[usize]) -> Descriptor {
        let (view, size) = (memory.view(), element.iter().product::<usize>() as i64);
        let rank = view.shape().len().saturating_sub(element.len());
        let strides = view.strides()[..rank].iter().map(|&stride| stride as i64 / size).collect();
        let shape = view.shape()[..rank].iter().map(|&extent| extent as i64).collect();
        Descriptor { shape, layout: Strided { strides, offset: view.offset() as i64 / size } }
    }

    fn view(&self, element: &[usize]) -> exec::Result<exec::View> {
        let (inner, size) = (exec::View::dense(element)?, element.iter().product::<usize>() as i64);
        let outer = self.layout.strides.iter().map(|&stride| times(stride, size));
        let strides: Dims = outer.chain(inner.strides().iter().map(|&stride| stride as i64)).collect();
        exec::View::new(times(self.layout.offset, size), &[&exec::to_shape(&self.shape)?, element].concat(), &strides)
    }
}

fn regs(c: &mut Compiler, list: &[Index]) -> Vec<Reg> {
    list.iter()
        .map(|index| index.as_value().map(|value| c.reg(value)).unwrap_or_else(|| c.index(index.or_dynamic())))
        .collect()
}

/// Unwritten memory with the strides that `ty` gives. `shape` includes the axes of an element. A dynamic offset is 0,
/// and a dynamic stride steps over all that the later dimensions span.
pub fn allocate(cx: &Context, ty: Type) -> Result<impl Fn(&[usize], Owner) -> exec::Result<Memory> + use<>> {
    let (blank, element) = (Tensor::blank(elem_of(cx, ty)?, State::Unwritten), element_shape(cx, ty)?);
    let layout = layout_of(cx, ty).and(Strided::of(cx, ty));
    Ok(move |shape: &[usize], owner| {
        let Some(Strided { mut strides, offset }) = layout.clone() else {
            return Ok(Memory::new(blank.splat(shape)?, owner));
        };
        let (shape, mut span): (Dims, i64) =
            (shape.iter().take(strides.len()).map(|&extent| extent as i64).collect(), 1);
        for (stride, &extent) in strides.iter_mut().zip(&shape).rev() {
            *stride = if *stride == DYNAMIC { span } else { *stride };
            span = span.saturating_add(stride.saturating_abs().saturating_mul((extent - 1).max(0)));
        }
        let offset = if offset == DYNAMIC { 0 } else { offset };
        let whole = blank.splat(&[&exec::to_shape(&[span.saturating_add(offset)])?[..], &element].concat())?;
        Ok(Memory::new(whole, owner)
            .with_view(Descriptor { shape, layout: Strided { strides, offset } }.view(&element)?))
    })
}

/// The extents of an op's result, given an operand for each dynamic one.
fn result_extents(op: Op, ir: &Ir, dynamic: &[Value]) -> mixed::Indices {
    mixed::merge(op.ty(ir).shape(ir).unwrap_or_default(), dynamic)
}

pub fn alloc(op: Op, c: &mut Compiler) -> Result {
    let (ir, owner) = (c.ir, if op.is(c.ir, &ALLOC) { Owner::Heap } else { Owner::Fixed });
    let (make, element) = (allocate(ir, op.ty(ir))?, element_shape(ir, op.ty(ir))?);
    let (extents, ty) = (regs(c, &result_extents(op, ir, Alloc(op).sizes(ir))), c.ty_of(op.value(ir)));
    let memory = c.compute(&extents, ty, move |_, args| make(&[&sweep::extents(args)?[..], &element].concat(), owner));
    c.define(op, memory)
}

pub fn realloc(op: Op, c: &mut Compiler) -> Result {
    let ir = c.ir;
    let (make, ty) = (allocate(ir, op.ty(ir))?, c.ty_of(op.value(ir)));
    let args = [&c.operands::<1>(op)[..], &regs(c, &result_extents(op, ir, &op.operands(ir)[1..]))].concat();
    let memory = c.compute(&args, ty, move |run, args| {
        let old = args[0].as_memory()?;
        let mut shape = [&sweep::extents(&args[1..])?[..], &old.shape()[1..]].concat();
        let new = make(&shape, Owner::Heap)?;
        shape[0] = shape[0].min(old.shape()[0]);
        let start =
            |memory: &Memory| memory.view().block(&vec![0; shape.len()], &shape).map(|view| memory.with_view(view));
        start(&new)?.write(run, &start(old)?.read(run)?)?;
        old.free().map(|()| new)
    });
    c.define(op, memory)
}

pub fn dealloc(op: Op, c: &mut Compiler) -> Result {
    let memory = c.operands::<1>(op);
    c.effect(&memory, |_, args| args[0].as_memory()?.free());
    Ok(())
}

pub fn scope(op: Op, c: &mut Compiler) -> Result {
    let results = c.inline(op.regions(c.ir)[0], &[])?;
    c.define_all(op, &results)
}

pub fn global(op: Op, c: &mut Compiler) -> Result {
    let ir = c.ir;
    let global = Global(c.resolve(op, op.property(ir, "name").unwrap_or(Attr::UNIT))?);
    element_shape(ir, op.ty(ir))?;
    let contents = match global.initial_value(ir).ok_or_else(|| error!("its global is defined in another module"))? {
        Attr::UNIT => {
            c.constant(Tensor::blank(elem_of(ir, op.ty(ir))?, State::Unwritten).splat(&shape_of(ir, op.ty(ir))?)?)
        }
        initial => c.attr(initial)?,
    };
    let (key, ty) = (c.global_key(*global), c.ty_of(op.value(ir)));
    let owner = if global.constant(c.ir) { Owner::Constant } else { Owner::Fixed };
    let memory = c.compute(&[contents], ty, move |run, args| {
        run.global(key, || Ok(Memory::new(args[0].take_tensor()?, owner).into()))
    });
    c.define(op, memory)
}

/// Writes the code that reads an element, which may be a vector.
pub fn load_element(c: &mut Compiler, memref: Value, index: &[Reg]) -> Result<Reg> {
    let (memory, ty) = (c.reg(memref), memref.ty(c.ir));
    element_shape(c.ir, ty).and_then(|_| sweep::load(c, memory, index, ty.element(c.ir)))
}

/// Writes the code that writes an element, which may be a vector.
pub fn store_element(c: &mut Compiler, memref: Value, index: &[Reg], element: Reg) -> Result {
    let (memory, ty) = (c.reg(memref), memref.ty(c.ir));
    element_shape(c.ir, ty).map(|_| _ = sweep::store(c, memory, index, element, ty.element(c.ir)))
}

pub fn load(op: Op, c: &mut Compiler) -> Result {
    let index = c.regs(Load(op).indices(c.ir));
    let element = load_element(c, Load(op).memref(c.ir), &index)?;
    c.define(op, element)
}

pub fn store(op: Op, c: &mut Compiler) -> Result {
    let ([element], index) = (c.operands(op), c.regs(Store(op).indices(c.ir)));
    store_element(c, Store(op).memref(c.ir), &index, element)
}

pub fn atomic(op: Op, c: &mut Compiler) -> Result {
    let ir = c.ir;
    let (memory, index) = (c.reg(op.field(ir, "memref")[0]), c.regs(op.field(ir, "indices")));
    let old = c.load(memory, &index)?;
    let new = match op.cast::<Atomic>(ir) {
        Some(atomic) => {
            let [given] = c.operands(op);
            atomic.kind(ir).compile(c, old, given)?
        }
        None => {
            c.inline(GenericAtomic(op).body(ir), &[old])?.pop().ok_or_else(|| error!("its region yields nothing"))?
        }
    };
    c.store(memory, &index, new);
    c.define(op, old)
}

pub fn copy(op: Op, c: &mut Compiler) -> Result {
    let memories = c.operands::<2>(op);
    c.effect(&memories, |run, args| {
        let (from, to) = (args[0].as_memory()?, args[1].as_memory()?);
        exec::ensure!(
            from.shape() == to.shape(),
            Undefined,
            "it copies the shape {:?} to {:?}",
            from.shape(),
            to.shape()
        );
        to.write(run, &from.read(run)?)
    });
    Ok(())
}

/// The numbers that `answer` finds in the first operand, given the others.
fn ask(op: Op, c: &mut Compiler, answer: fn(&Descriptor, &[i64]) -> exec::Result<Dims>) -> Result<Vec<Reg>> {
    let ir = c.ir;
    let (element, args) = (element_shape(ir, op.operand(ir, 0).ty(ir))?, c.regs(op.operands(ir)));
    let types: Vec<_> = c.tys_of(op.results(ir)).into_iter().filter(|&ty| ty == Ty::INDEX).collect();
    Ok(c.native(&args, &types, move |_, args| {
        let found = answer(&Descriptor::of(args[0].as_memory()?, &element), &sweep::indices(&args[1..])?)?;
        Ok(found.into_iter().map(|number| Tensor::from(number).into()).collect())
    }))
}

pub fn dim(op: Op, c: &mut Compiler) -> Result {
    let extent = ask(op, c, |Descriptor { shape, .. }, at| {
        let extent = usize::try_from(at[0]).ok().and_then(|at| shape.get(at));
        Ok(smallvec![*extent.ok_or_else(|| exec::fault!(
            Undefined,
            "rank {} has no dimension {}",
            shape.len(),
            at[0]
        ))?])
    })?;
    c.define_all(op, &extent)
}

pub fn rank(op: Op, c: &mut Compiler) -> Result {
    let rank = ask(op, c, |of, _| Ok(smallvec![of.shape.len() as i64]))?;
    c.define_all(op, &rank)
}

pub fn metadata(op: Op, c: &mut Compiler) -> Result {
    let base = view(op, c, &[], |_, _| Ok(Descriptor { shape: Dims::new(), layout: Strided::dense(&[]) }))?;
    let rest = ask(op, c, |of, _| Ok([&[of.layout.offset], &of.shape[..], &of.layout.strides].concat().into()))?;
    c.define_all(op, &[vec![base], rest].concat())
}

/// A view of the first operand, which `arrange` makes of that and of the values of `list`.
fn view(
    op: Op,
    c: &mut Compiler,
    list: &[Index],
    arrange: impl Fn(Descriptor, &[i64]) -> exec::Result<Descriptor> + 'static,
) -> Result<Reg> {
    let ([source], element) = (c.operands(op), element_shape(c.ir, op.operand(c.ir, 0).ty(c.ir))?);
    let (args, ty) = ([vec![source], regs(c, list)].concat(), c.ty(source));
    Ok(c.compute(&args, ty, move |_, args| {
        let memory = args[0].as_memory()?;
        Ok(memory.with_view(arrange(Descriptor::of(memory, &element), &sweep::indices(&args[1..])?)?.view(&element)?))
    }))
}

pub fn subview(op: Op, c: &mut Compiler) -> Result {
    let Slice { offsets, sizes, strides } = Slice::of(op, c.ir);
    let (rank, dropped) = (sizes.len(), crate::subview::dropped_dims(op, c.ir).unwrap_or_default());
    let part = view(op, c, &[&offsets[..], &sizes, &strides].concat(), move |whole, all| {
        let (starts, sizes, steps) = (&all[..rank], &all[rank..2 * rank], &all[2 * rank..]);
        let part = whole.view(&[])?.slice(starts, &exec::to_shape(sizes)?, steps)?;
        let strides: Dims =
            whole.layout.strides.iter().zip(steps).map(|(&stride, &step)| times(stride, step)).collect();
        let layout = Strided { strides: slice::kept(&strides, &dropped), offset: part.offset() as i64 };
        Ok(Descriptor { shape: slice::kept(sizes, &dropped), layout })
    })?;
    c.define(op, part)
}

pub fn reinterpret(op: Op, c: &mut Compiler) -> Result {
    let anew = view(op, c, &given_layout(op, c.ir), |_, all| {
        let (shape, strides) = all[1..].split_at(all.len() / 2);
        Ok(Descriptor { shape: shape.into(), layout: Strided { strides: strides.into(), offset: all[0] } })
    })?;
    c.define(op, anew)
}

pub fn transpose(op: Op, c: &mut Compiler) -> Result {
    let order = Transpose(op).order(c.ir).unwrap_or_default();
    let transposed = view(op, c, &[], move |Descriptor { shape, layout }, _| {
        let permuted = |all: &[i64]| order.iter().filter_map(|&from| all.get(from).copied()).collect();
        Ok(Descriptor { shape: permuted(&shape), layout: Strided { strides: permuted(&layout.strides), ..layout } })
    })?;
    c.define(op, transposed)
}

pub fn collapse(op: Op, c: &mut Compiler) -> Result {
    let groups = groups_of(op, c.ir);
    let collapsed = view(op, c, &[], move |Descriptor { shape, layout }, _| {
        let new = collapsed_shape(&shape, &groups);
        let joined =
            if shape.contains(&0) { Some(Strided::dense(&new)) } else { layout.collapsed(&shape, &groups, false) };
        let has_gaps = || exec::fault!(Undefined, "the shape {shape:?} has gaps at the strides {:?}", layout.strides);
        Ok(Descriptor { layout: joined.ok_or_else(has_gaps)?, shape: new })
    })?;
    c.define(op, collapsed)
}

pub fn expand(op: Op, c: &mut Compiler) -> Result {
    let groups = groups_of(op, c.ir);
    let expanded = view(op, c, &mixed::read(op, c.ir, "output_shape"), move |Descriptor { shape, layout }, new| {
        exec::ensure!(
            collapsed_shape(new, &groups) == shape,
            Undefined,
            "the shape {shape:?} does not split into {new:?}"
        );
        Ok(Descriptor { shape: new.into(), layout: layout.expanded(new, &groups) })
    })?;
    c.define(op, expanded)
}

/// `shape` in row-major order, from the `skipped`th element of `whole` on.
fn regrouped(whole: &Descriptor, skipped: i64, shape: &[i64]) -> exec::Result<Descriptor> {
    let len = |shape| exec::element_count(&exec::to_shape(shape)?).map(|len| len as i64);
    let (available, needed) = (len(&whole.shape)?, len(shape)?);
    let fits = (0..=available - needed).contains(&skipped);
    exec::ensure!(
        fits,
        Undefined,
        "the shape {shape:?} from element {skipped} on does not fit in {available} elements"
    );
    Ok(Descriptor {
        shape: shape.into(),
        layout: Strided { offset: whole.layout.offset + skipped, ..Strided::dense(shape) },
    })
}

pub fn reshape(op: Op, c: &mut Compiler) -> Result {
    let (memories, element, ty) = (c.operands::<2>(op), element_shape(c.ir, op.ty(c.ir))?, c.ty_of(op.value(c.ir)));
    let reshaped = c.compute(&memories, ty, move |run, args| {
        let (memory, shape) = (args[0].as_memory()?, args[1].as_memory()?.read(run)?.to_indices(run, Sign::Signed)?);
        Ok(memory.with_view(regrouped(&Descriptor::of(memory, &element), 0, &shape)?.view(&element)?))
    });
    c.expect_type(reshaped, op.ty(c.ir));
    c.define(op, reshaped)
}

pub fn byte_view(op: Op, c: &mut Compiler) -> Result {
    let ir = c.ir;
    ensure!(op.ty(ir).element(ir) == Type::I8, "an allocation has one element type in a run, so bytes stay bytes");
    let list = [&[op.operand(ir, 1).into()], &result_extents(op, ir, op.field(ir, "sizes"))[..]].concat();
    let bytes = view(op, c, &list, |whole, all| regrouped(&whole, all[0], &all[1..]))?;
    c.define(op, bytes)
}
