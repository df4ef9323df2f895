//! Folds, and the arithmetic of shapes that they share with evaluation.

use irpad_base::ub;
use irpad_ir::affine::floor_div;
use irpad_ir::prelude::*;

use super::*;

/// The shape that all of `shapes` broadcast to, if there is one.
pub fn broadcast_extents<S: AsRef<[i64]>>(shapes: &[S]) -> Option<Vec<i64>> {
    let mut result = vec![1; shapes.iter().map(|shape| shape.as_ref().len()).max().unwrap_or(0)];
    for shape in shapes {
        for (total, &extent) in
            result.iter_mut().rev().zip(shape.as_ref().iter().rev()).filter(|(_, extent)| **extent != 1)
        {
            (*total == 1 || *total == extent && extent != DYNAMIC).then(|| *total = extent)?;
        }
    }
    Some(result)
}

/// Where a shape of this rank is split. A negative position counts from the end.
pub fn split_point(rank: usize, position: i64) -> Option<usize> {
    let point = usize::try_from(if position < 0 { position + rank as i64 } else { position }).ok()?;
    (point <= rank).then_some(point)
}

fn extents(cx: &Context, attr: Option<Attr>) -> Option<Vec<i64>> {
    attr?.as_dense(cx)?.to_i64s(cx)
}

fn all_extents(cx: &Context, known: Known) -> Option<Vec<Vec<i64>>> {
    known.iter().map(|&attr| extents(cx, attr)).collect()
}

fn sizes(cx: &Context, known: Known) -> Option<Vec<i64>> {
    known.iter().map(|&attr| attr?.as_i64(cx)).collect()
}

fn size(cx: &Context, number: i64) -> Option<Fold> {
    Some(cx.index_attr(number).into())
}

fn shape(cx: &Context, extents: &[i64]) -> Option<Fold> {
    extents_attr(cx, extents).map(Fold::from)
}

fn arithmetic(cx: &Context, known: Known, apply: fn(i64, i64) -> Option<i64>) -> Option<Fold> {
    if let Some(&poison) = known.iter().flatten().find(|&&attr| ub::is_poison(cx, attr)) {
        return Some(poison.into());
    }
    size(cx, apply(known[0]?.as_i64(cx)?, known[1]?.as_i64(cx)?)?)
}

pub fn add(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    if known[1] == Some(rw.index_attr(0)) && op.operand(rw, 0).ty(rw) == op.ty(rw) {
        return Some(op.operand(rw, 0).into());
    }
    arithmetic(rw, known, |a, b| Some(a.wrapping_add(b)))
}

pub fn mul(_: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    arithmetic(rw, known, |a, b| Some(a.wrapping_mul(b)))
}

pub fn div(_: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    arithmetic(rw, known, floor_div)
}

pub fn extremum(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    (op.operand(rw, 0) == op.operand(rw, 1)).then(|| op.operand(rw, 0).into())
}

/// For an op that stands for its last operand.
pub fn last_constant(_: Op, known: Known, _: &mut Rewriter) -> Option<Fold> {
    (*known.last()?).map(Fold::from)
}

pub fn assuming_all(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let holding = known.iter().rev().take_while(|&&attr| attr == Some(Attr::TRUE)).count();
    match known[..known.len() - holding].last() {
        None => Some(Attr::TRUE.into()),
        Some(&Some(Attr::FALSE)) => Some(Attr::FALSE.into()),
        Some(_) if holding == 0 || op.operands(rw).last()?.constant(rw).is_none() => None,
        Some(_) => {
            rw.splice_operands(op, "witnesses", known.len() - holding..known.len(), &[]);
            Some(Fold::InPlace)
        }
    }
}

pub fn broadcast(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    match *op.operands(rw) {
        [] => None,
        [only] => Some(only.into()),
        _ => shape(rw, &broadcast_extents(&all_extents(rw, known)?)?),
    }
}

pub fn concat(_: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    shape(rw, &all_extents(rw, known)?.concat())
}

pub fn cstr_broadcastable(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let is_scalar = |&&attr: &&Option<Attr>| extents(rw, attr).is_some_and(|extents| extents.is_empty());
    let partly_known = |(&value, &attr): (&Value, &Option<Attr>)| match value.defined_by(rw, &SHAPE_OF) {
        Some(shape_of) => shape_of.operand(rw, 0).ty(rw).shape(rw).map(<[i64]>::to_vec),
        None => extents(rw, attr),
    };
    if known.iter().filter(|attr| !is_scalar(attr)).count() > 1 {
        broadcast_extents(&op.operands(rw).iter().zip(known).map(partly_known).collect::<Option<Vec<_>>>()?)?;
    }
    Some(Attr::TRUE.into())
}

pub fn shape_eq(_: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    Some(Attr::bool(all_extents(rw, known)?.windows(2).all(|pair| pair[0] == pair[1])).into())
}

/// A constraint that fails stays, to be reported when it runs.
pub fn cstr_eq(_: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    all_extents(rw, known)?.windows(2).all(|pair| pair[0] == pair[1]).then(|| Attr::TRUE.into())
}

pub fn is_broadcastable(_: Op, known: Known, _: &mut Rewriter) -> Option<Fold> {
    (known.len() < 2).then(|| Attr::TRUE.into())
}

pub fn dim(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let extent = op.operand(rw, 0).ty(rw).extent(rw, known[1]?.as_i64(rw)?.try_into().ok()?);
    size(rw, Some(extent).filter(|&extent| extent != DYNAMIC)?)
}

pub fn from_extents(_: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    shape(rw, &sizes(rw, known)?)
}

pub fn get_extent(_: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    size(rw, *extents(rw, known[0])?.get(usize::try_from(known[1]?.as_i64(rw)?).ok()?)?)
}

pub fn num_elements(_: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    size(rw, extents(rw, known[0])?.into_iter().fold(1, i64::wrapping_mul))
}

pub fn rank(_: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    size(rw, known[0]?.as_dense(rw)?.count().try_into().ok()?)
}

pub fn split_at(_: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let extents = extents(rw, known[0])?;
    let (head, tail) = extents.split_at(split_point(extents.len(), known[1]?.as_i64(rw)?)?);
    Some(Fold::To(smallvec![extents_attr(rw, head)?.into(), extents_attr(rw, tail)?.into()]))
}

pub fn to_extent_tensor(_: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    shape(rw, &extents(rw, known[0])?)
}
