//! `memref.subview`.

use irpad_eval::Eval;
use irpad_ir::prelude::*;
use irpad_tensor::mixed::INDEX_LIST;
use irpad_tensor::slice::{self, DimMask, Slice};

use crate::allocation::check_same_space;
use crate::casts::replace_with_cast_of;
use crate::layout::{STRIDED, Strided, layout_of, plus, times};
use crate::{cast, eval, uncast};

schema! {
    SubView {
        operands { source: STRIDED, offsets[]: INDEX, sizes[]: INDEX, strides[]: INDEX }
        results { result: STRIDED }
        properties { static_offsets: DenseI64ArrayAttr, static_sizes: DenseI64ArrayAttr, static_strides: DenseI64ArrayAttr }
        syntax "$source `` custom<DynamicIndexList>($offsets, $static_offsets) custom<DynamicIndexList>($sizes, $static_sizes)
                custom<DynamicIndexList>($strides, $static_strides) attr-dict `:` type($source) `to` type($result)"
        directives [&INDEX_LIST]
    }
}

ops! {
    /// A view of part of a memref, given by offsets, sizes and strides. It may leave out dimensions of size 1.
    SUBVIEW = OpDef::new("memref.subview", SubView::SCHEMA)
        .pure()
        .result_name("subview")
        .verify(verify)
        .with(&Eval(eval::subview))
        .fold(fold)
        .patterns(patterns![make_constants_static, view_before_cast, drop_if_whole]);
}

/// The type of a slice of `source` without the `dropped` dimensions, which may be empty for none.
pub fn subview_type(cx: &Context, source: Type, slice: &Slice, dropped: &[bool]) -> Option<Type> {
    let Strided { mut strides, mut offset } = Strided::of(cx, source)?;
    for ((stride, start), step) in strides.iter_mut().zip(&slice.offsets).zip(&slice.strides) {
        offset = plus(offset, times(*stride, start.or_dynamic()));
        *stride = times(*stride, step.or_dynamic());
    }
    let kept = |all: Dims| if dropped.is_empty() { all } else { slice::kept(&all, dropped) };
    Some(Strided { strides: kept(strides), offset }.memref(cx, &kept(slice.shape()), source))
}

/// Creates a `memref.subview`.
pub fn subview(rw: &mut Rewriter, source: Value, slice: &Slice, ty: Type) -> Value {
    rw.value(slice.add_to(SUBVIEW.build().operand(source), rw).result(ty))
}

/// The dimensions of size 1 that `reduced` lacks. Where their number leaves a choice, the strides of `full` decide.
fn dropped_between(cx: &Context, full: Type, reduced: Type, sizes: &[i64]) -> Option<DimMask> {
    let wanted = sizes.len().checked_sub(reduced.rank(cx)?)?;
    let mut dropped: DimMask = sizes.iter().map(|&size| wanted > 0 && size == 1).collect();
    let total = |dropped: &DimMask| dropped.iter().filter(|&&is| is).count();
    if total(&dropped) != wanted {
        let (all, kept) = (Strided::of(cx, full)?.strides, Strided::of(cx, reduced)?.strides);
        let mut spare = rustc_hash::FxHashMap::<i64, i64>::default();
        all.iter().for_each(|&stride| *spare.entry(stride).or_default() += 1);
        kept.iter().for_each(|&stride| *spare.entry(stride).or_default() -= 1);
        for (is_dropped, stride) in dropped.iter_mut().zip(&all).filter(|entry| *entry.0) {
            let left = spare.get_mut(stride).filter(|left| **left >= 0)?;
            *is_dropped = *left > 0;
            *left -= i64::from(*is_dropped);
        }
        // Equal or unknown strides do not tell dimensions apart, so the sizes must.
        let shape = reduced.shape(cx)?;
        if slice::kept(sizes, &dropped)[..] != *shape {
            let mut next = shape.iter().zip(&kept).peekable();
            let in_order: DimMask = sizes.iter().zip(&all).map(|dim| next.next_if_eq(&dim).is_none()).collect();
            dropped = if next.peek().is_none() { in_order } else { dropped };
        }
    }
    (total(&dropped) == wanted).then_some(dropped)
}

/// The dimensions that a subview leaves out.
pub(crate) fn dropped_dims(op: Op, ir: &Ir) -> Option<DimMask> {
    let slice = Slice::of(op, ir);
    dropped_between(ir, subview_type(ir, op.operand(ir, 0).ty(ir), &slice, &[])?, op.ty(ir), &slice.shape())
}

fn verify(op: Op, ir: &Ir) -> Result {
    let (source, declared) = (op.operand(ir, 0).ty(ir), op.ty(ir));
    check_same_space(op, ir)?;
    let slice = slice::verify(op, ir, source, declared)?;
    let dropped = dropped_dims(op, ir);
    let expected = subview_type(ir, source, &slice, dropped.as_deref().unwrap_or_default()).unwrap_or(source);
    let fits = Strided::of(ir, expected) == Strided::of(ir, declared);
    ensure!(fits, "has the type {}, but its slice has the layout of {}", declared.show(ir), expected.show(ir));
    Ok(())
}

fn fold(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let (source, ty) = (op.operand(rw, 0), op.ty(rw));
    (source.ty(rw) == ty).then_some(())?;
    let has_static_layout = layout_of(rw, ty).is_none()
        || Strided::of(rw, ty).is_some_and(|layout| layout.offset != DYNAMIC && !layout.strides.contains(&DYNAMIC));
    let repeats = |earlier: Op| Slice::of(op, rw).equals(rw, &Slice::leading(&Slice::of(earlier, rw).sizes));
    let is_whole = ty.static_shape(rw).is_some() && has_static_layout;
    (is_whole || source.defined_by(rw, &SUBVIEW).is_some_and(repeats)).then_some(source.into())
}

/// Replaces `op` with a view of `source` that leaves out the same dimensions, and a cast to the old type.
fn take_instead(op: Op, rw: &mut Rewriter, source: Value, slice: &Slice) -> Option<()> {
    slice.check_bounds(source.ty(rw).shape(rw)?).ok()?;
    let ty = subview_type(rw, source.ty(rw), slice, &dropped_dims(op, rw)?)?;
    crate::can_cast(rw, ty, op.ty(rw)).then_some(())?;
    replace_with_cast_of(rw, op, slice.add_to(SUBVIEW.build().operand(source), rw).result(ty))
}

fn make_constants_static(op: Op, rw: &mut Rewriter) -> Option<()> {
    let mut slice = Slice::of(op, rw);
    slice.fold_constants(rw).then_some(())?;
    take_instead(op, rw, op.operand(rw, 0), &slice)
}

fn view_before_cast(op: Op, rw: &mut Rewriter) -> Option<()> {
    op.operands(rw).iter().all(|operand| operand.constant_i64(rw).is_none()).then_some(())?;
    take_instead(op, rw, uncast(rw, op.operand(rw, 0))?, &Slice::of(op, rw))
}

fn drop_if_whole(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (source, ty, slice) = (op.operand(rw, 0), op.ty(rw), Slice::of(op, rw));
    let shape = source.ty(rw).shape(rw)?;
    (ty.rank(rw) == Some(shape.len()) && slice.covers(rw, shape)).then_some(())?;
    crate::can_cast(rw, source.ty(rw), ty).then_some(())?;
    let whole = if source.ty(rw) == ty { source } else { cast(rw, source, ty) };
    rw.replace_op(op, &[whole]);
    Some(())
}
