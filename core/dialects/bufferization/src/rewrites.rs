//! Folds and canonicalizations.

use irpad_base::arith;
use irpad_ir::prelude::*;
use irpad_ir::types::compatible_extents;
use irpad_memref::{self as memref, Strided};
use irpad_tensor::mixed::{self, Values};
use irpad_tensor::tensor;
use rustc_hash::FxHashMap;

use crate::*;

pub(crate) const OF_OTHER_DIALECTS: &[(&str, &[Pattern])] = &[
    ("tensor.dim", patterns![dim_of_allocation, dim_of_tensor_of_buffer]),
    ("memref.dim", patterns![dim_of_buffer_of_tensor]),
    ("memref.load", patterns![load_from_tensor]),
];

pub(crate) const OF_DEALLOC: &[Pattern] = patterns![
    merge_repeated_memrefs,
    merge_repeated_retained,
    erase_empty_dealloc,
    drop_unowned_memrefs,
    free_allocation_itself,
    drop_unused_allocation
];

pub(crate) fn make_extents_static(op: Op, rw: &mut Rewriter) -> Option<()> {
    let view = Some(AllocTensor(op)).filter(|view| view.copy(rw).is_none())?;
    let mut sizes = mixed::merge(op.ty(rw).shape(rw)?, view.extents(rw));
    mixed::fold_constants(rw, &mut sizes, |extent| extent >= 0).then_some(())?;
    let new = ALLOC_TENSOR.build().operands(&mixed::values(&sizes)).prop("memory_space", view.memory_space(rw));
    let made = rw.value(new.result(op.ty(rw).with_shape(rw, &mixed::statics(&sizes))));
    tensor::replace_with_cast(rw, op, made)
}

fn dim_of_allocation(op: Op, rw: &mut Rewriter) -> Option<()> {
    let made = AllocTensor(op.operand(rw, 0).defined_by(rw, &ALLOC_TENSOR)?);
    let at = usize::try_from(op.operand(rw, 1).constant_i64(rw)?).ok()?;
    let size = *mixed::merge(made.ty(rw).shape(rw)?, made.extents(rw)).get(at)?;
    match made.copy(rw) {
        Some(copied) => rw.set_operand(op, 0, copied),
        None => rw.replace_op(op, &[size.as_value()?]),
    }
    Some(())
}

fn dim_of_tensor_of_buffer(op: Op, rw: &mut Rewriter) -> Option<()> {
    let buffer = op.operand(rw, 0).defined_by(rw, &TO_TENSOR)?.operand(rw, 0);
    rw.replace_with(op, memref::DIM.build().operand(buffer).operand(op.operand(rw, 1)));
    Some(())
}

fn dim_of_buffer_of_tensor(op: Op, rw: &mut Rewriter) -> Option<()> {
    let source = op.operand(rw, 0).defined_by(rw, &TO_BUFFER)?.operand(rw, 0);
    rw.replace_with(op, tensor::DIM.build().operand(source).operand(op.operand(rw, 1)));
    Some(())
}

/// Only where nothing can have written to the buffer.
fn load_from_tensor(op: Op, rw: &mut Rewriter) -> Option<()> {
    let buffer = ToBuffer(op.operand(rw, 0).defined_by(rw, &TO_BUFFER)?);
    let only_looks = |user: Op| user.is(rw, &memref::LOAD) || user.is(rw, &memref::DIM);
    buffer.tensor(rw).ty(rw).rank(rw)?;
    (buffer.read_only(rw) || buffer.value(rw).users(rw).all(only_looks)).then_some(())?;
    rw.replace_with(op, tensor::EXTRACT.build().operand(buffer.tensor(rw)).operands(&op.operands(rw)[1..]));
    Some(())
}

pub(crate) fn fold_to_tensor(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let buffer = op.operand(rw, 0).defined_by(rw, &TO_BUFFER).filter(|buffer| buffer.next(rw) == Some(op))?;
    Some(buffer.operand(rw, 0).into())
}

pub(crate) fn buffer_of_cast(op: Op, rw: &mut Rewriter) -> Option<()> {
    let source = tensor::cast_source(rw, op.operand(rw, 0))?;
    let (shape, wanted) = (source.ty(rw).shape(rw)?, op.ty(rw));
    wanted.rank(rw)?;
    let ty = rw.memref_type(
        Some(shape),
        wanted.element(rw),
        memref::layout_of(rw, wanted),
        memref::memory_space(rw, wanted),
    );
    memref::can_cast(rw, ty, wanted).then_some(())?;
    let buffer = rw.value(op.rebuild(rw).without_operands().operand(source).result(ty));
    rw.replace_with(op, memref::CAST.build().operand(buffer));
    Some(())
}

/// Whether a cast between two memref types holds of every value.
fn always_fits(cx: &Context, from: Type, to: Type) -> bool {
    let promises_no_more = |(from, to): (Strided, Strided)| {
        let mut pairs = from.strides.iter().zip(&to.strides).chain([(&from.offset, &to.offset)]);
        pairs.all(|(&from, &to)| from != DYNAMIC || to == DYNAMIC)
    };
    let is_ranked = from.rank(cx).is_some() && to.rank(cx).is_some();
    memref::can_cast(cx, from, to)
        && (!is_ranked || Strided::of(cx, from).zip(Strided::of(cx, to)).is_some_and(promises_no_more))
}

/// A `memref.dim` of `buffer` for each dynamic extent of `ty`.
pub(crate) fn dynamic_extents(rw: &mut Rewriter, buffer: Value, ty: Type) -> Values {
    let dynamic: Vec<_> = (0..ty.rank(rw).unwrap_or(0)).filter(|&at| ty.extent(rw, at) == DYNAMIC).collect();
    let dim = |at: usize| {
        let index = arith::index_constant(rw, at as i64);
        rw.value(memref::DIM.build().operand(buffer).operand(index))
    };
    dynamic.into_iter().map(dim).collect()
}

pub(crate) fn copy(rw: &mut Rewriter, source: Value, target: Value) {
    rw.create(memref::COPY.build().operand(source).operand(target));
}

/// The buffer as a `ty`: itself, a cast, or else a copy.
pub(crate) fn cast_or_copy(rw: &mut Rewriter, buffer: Value, ty: Type, alignment: Option<Attr>) -> Option<Value> {
    let own = buffer.ty(rw);
    if own == ty {
        return Some(buffer);
    }
    (own.rank(rw).is_some() || ty.rank(rw).is_none()).then_some(())?;
    if always_fits(rw, own, ty) {
        return Some(memref::cast(rw, buffer, ty));
    }
    let shape = ty.shape(rw)?;
    let shapes_fit = own.rank(rw) == Some(shape.len())
        && shape.iter().enumerate().all(|(at, &n)| compatible_extents(n, own.extent(rw, at)));
    (shapes_fit && own.element(rw) == ty.element(rw)).then_some(())?;
    // A layout with dynamic parts cannot be allocated, but plain memory may be cast to it.
    let plain = rw.memref_type(Some(shape), ty.element(rw), None, memref::memory_space(rw, ty));
    let is_open = memref::layout_of(rw, ty).is_some_and(|layout| match layout.kind(rw) {
        AttrKind::Strided { strides, offset } => strides.contains(&DYNAMIC) || *offset == DYNAMIC,
        _ => layout.as_map(rw).is_none_or(|map| map.symbols > 0),
    });
    (!is_open || always_fits(rw, plain, ty)).then_some(())?;
    let extents = dynamic_extents(rw, buffer, ty);
    let new = rw.value(memref::ALLOC.build().operands(&extents).prop("alignment", alignment).result(if is_open {
        plain
    } else {
        ty
    }));
    copy(rw, buffer, new);
    Some(if is_open { memref::cast(rw, new, ty) } else { new })
}

pub(crate) fn buffer_of_tensor_of_buffer(op: Op, rw: &mut Rewriter) -> Option<()> {
    let buffer = op.operand(rw, 0).defined_by(rw, &TO_TENSOR)?.operand(rw, 0);
    let buffer = cast_or_copy(rw, buffer, op.ty(rw), None)?;
    rw.replace_op(op, &[buffer]);
    Some(())
}

pub(crate) fn fold_clone(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let source = op.operand(rw, 0).defined_by(rw, &memref::CAST)?.operand(rw, 0);
    source.ty(rw).rank(rw)?;
    rw.set_operand(op, 0, source);
    Some(Fold::InPlace)
}

fn frees(ir: &Ir, op: Op, wanted: impl Fn(Option<Value>) -> bool) -> bool {
    op.own_effects(ir).is_some_and(|all| all.iter().any(|effect| effect.kind == EffectKind::Free && wanted(effect.on)))
}

/// The op that frees a buffer, if any does. `None` if several do.
fn only_free(ir: &Ir, buffer: Value) -> Option<Option<Op>> {
    let mut users = buffer.users(ir).filter(|&user| frees(ir, user, |freed| freed == Some(buffer)));
    Some(users.next()).filter(|_| users.next().is_none())
}

/// The buffer that a chain of views starts from.
fn viewed(ir: &Ir, buffer: Value) -> Value {
    use memref::*;
    let views =
        [&CAST, &SUBVIEW, &VIEW, &RESHAPE, &REINTERPRET_CAST, &EXPAND_SHAPE, &COLLAPSE_SHAPE, &MEMORY_SPACE_CAST];
    let source =
        |view: &Value| view.defining_op(ir).filter(|op| views.contains(&op.def(ir))).map(|op| op.operand(ir, 0));
    // In a graph region the chain may be a ring.
    std::iter::successors(Some(buffer), source).take(ir.limits.nesting as usize).last().unwrap_or(buffer)
}

/// Where a clone or its source is freed later in the block, the other can take its place.
pub(crate) fn reuse_freed_buffer(op: Op, rw: &mut Rewriter) -> Option<()> {
    if op.is_unused(rw) {
        rw.erase_op(op);
        return Some(());
    }
    let (source, ty) = (op.operand(rw, 0), op.ty(rw));
    (source.ty(rw) == ty || memref::can_cast(rw, source.ty(rw), ty)).then_some(())?;
    let candidates = [only_free(rw, op.value(rw))?, only_free(rw, viewed(rw, source))?];
    let blocks = candidates.map(|free| free.and_then(|free| free.block(rw)));
    (blocks[0] != blocks[1]).then_some(())?;
    let free = candidates
        .into_iter()
        .flatten()
        .find(|free| free.block(rw) == op.block(rw) && free.is(rw, &memref::DEALLOC))?;
    let mut later = std::iter::successors(op.next(rw), |each| each.next(rw));
    (later.find(|&each| frees(rw, each, |_| true))? == free).then_some(())?;
    let source = if source.ty(rw) == ty { source } else { memref::cast(rw, source, ty) };
    rw.replace_op(op, &[source]);
    rw.erase_op(free);
    Some(())
}

/// Each memref to free, with its condition.
fn entries(op: Op, ir: &Ir) -> Vec<(Value, Value)> {
    Dealloc(op).memrefs(ir).iter().copied().zip(Dealloc(op).conditions(ir).iter().copied()).collect()
}

/// Fails if nothing changes.
fn set_entries(op: Op, rw: &mut Rewriter, new: Vec<(Value, Value)>) -> Option<()> {
    (new != entries(op, rw)).then_some(())?;
    let (memrefs, conditions): (Values, Values) = new.into_iter().unzip();
    rw.set_operands(op, "memrefs", &memrefs);
    rw.set_operands(op, "conditions", &conditions);
    Some(())
}

fn merge_repeated_memrefs(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (mut merged, mut positions) = (Vec::<(Value, Value)>::new(), FxHashMap::default());
    for (buffer, condition) in entries(op, rw) {
        let at = *positions.entry(buffer).or_insert(merged.len());
        match merged.get_mut(at) {
            None => merged.push((buffer, condition)),
            Some((_, earlier)) if *earlier != condition => {
                *earlier = rw.value(arith::ORI.build().operands(&[*earlier, condition]))
            }
            Some(_) => {}
        }
    }
    set_entries(op, rw, merged)
}

fn merge_repeated_retained(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (view, mut distinct, mut positions) = (Dealloc(op), Values::new(), FxHashMap::default());
    let position = |&buffer: &Value| {
        *positions.entry(buffer).or_insert_with(|| {
            distinct.push(buffer);
            distinct.len() - 1
        })
    };
    let positions: Vec<_> = view.retained(rw).iter().map(position).collect();
    (distinct.len() < positions.len()).then_some(())?;
    let new = rw.create(DEALLOC.build().operands(view.memrefs(rw)).operands(view.conditions(rw)).operands(&distinct));
    rw.replace_op(op, &positions.into_iter().map(|at| new.results(rw)[at]).collect::<Values>());
    Some(())
}

fn erase_empty_dealloc(op: Op, rw: &mut Rewriter) -> Option<()> {
    Dealloc(op).memrefs(rw).is_empty().then_some(())?;
    let unowned = arith::constant(rw, Attr::FALSE);
    rw.replace_op(op, &vec![unowned; op.results(rw).len()]);
    Some(())
}

fn drop_unowned_memrefs(op: Op, rw: &mut Rewriter) -> Option<()> {
    let mut kept = entries(op, rw);
    kept.retain(|(_, condition)| condition.constant(rw) != Some(Attr::FALSE));
    set_entries(op, rw, kept)
}

fn is_allocation(ir: &Ir, buffer: Value) -> bool {
    buffer
        .defining_op(ir)
        .and_then(|op| op.own_effects(ir))
        .is_some_and(|all| all.contains(&EffectKind::Allocate.on(buffer)))
}

/// Frees an allocation directly instead of through its base buffer.
fn free_allocation_itself(op: Op, rw: &mut Rewriter) -> Option<()> {
    let whole = |base: Value| Some(base.defined_by(rw, &memref::EXTRACT_STRIDED_METADATA)?.operand(rw, 0));
    let direct =
        |(buffer, condition)| (whole(buffer).filter(|&whole| is_allocation(rw, whole)).unwrap_or(buffer), condition);
    let new = entries(op, rw).into_iter().map(direct).collect();
    set_entries(op, rw, new)
}

fn drop_unused_allocation(op: Op, rw: &mut Rewriter) -> Option<()> {
    let is_unused = |buffer: Value| {
        buffer.has_one_use(rw)
            && is_allocation(rw, buffer)
            && buffer.defining_op(rw).is_some_and(|made| made.is_removable(rw))
    };
    let (unused, kept): (Vec<_>, Vec<_>) = entries(op, rw).into_iter().partition(|entry| is_unused(entry.0));
    set_entries(op, rw, kept)?;
    unused
        .into_iter()
        .filter_map(|entry| entry.0.defining_op(rw))
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|made| rw.revisit(made));
    Some(())
}
