//! Folds and canonicalizations of `reshape`, `collapse_shape` and `expand_shape`.

use irpad_ir::prelude::*;

use super::casts::replace_with_new_cast;
use super::elements::resized_splat;
use super::rules::asked_dim;
use super::*;
use crate::mixed;
use crate::reassociation::{self, groups_of};
use crate::regroup::Reshapes;

pub static RESHAPES: Reshapes = Reshapes { collapse: &COLLAPSE_SHAPE, expand: &EXPAND_SHAPE, cast: &CAST };

pub(super) fn fold_reshape(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let source = Reshape(op).source(rw);
    if let Some(splat) = resized_splat(op, rw, known[0]) {
        return Some(splat.into());
    }
    if let Some(earlier) = source.defined_by(rw, &RESHAPE) {
        let counts = [earlier.operand(rw, 0).ty(rw), op.ty(rw)].map(|ty| ty.element_count(rw));
        (counts[0] == counts[1] || counts.contains(&None)).then_some(())?;
        rw.set_operand(op, 0, earlier.operand(rw, 0));
        return Some(Fold::InPlace);
    }
    let shape = source.ty(rw).shape(rw)?;
    let is_own_extent = |(dim, extent): (usize, &Value)| match extent.defined_by(rw, &DIM) {
        Some(asks) => asks.operand(rw, 0) == source && asked_dim(asks, rw) == Some(dim),
        None => extent.constant_i64(rw).is_some_and(|extent| shape.get(dim) == Some(&extent)),
    };
    let list = Reshape(op).shape(rw).defined_by(rw, &FROM_ELEMENTS);
    let keeps_shape = shape.len() <= 1 || list?.operands(rw).iter().enumerate().all(is_own_extent);
    keeps_shape.then(|| source.into())
}

pub(super) fn fold_regroup(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    RESHAPES.fold(op, known, rw)
}

pub(super) fn compose_reshapes(op: Op, rw: &mut Rewriter) -> Option<()> {
    RESHAPES.compose(op, rw)
}

/// A reshape of `splat` or of `from_elements` is the same op with another type.
pub(super) fn reshape_of_elements(op: Op, rw: &mut Rewriter) -> Option<()> {
    let maker =
        op.operand(rw, 0).defining_op(rw).filter(|maker| maker.is(rw, &SPLAT) || maker.is(rw, &FROM_ELEMENTS))?;
    (maker.ty(rw).element_count(rw)? == op.ty(rw).element_count(rw)?).then_some(())?;
    rw.replace_with(op, maker.rebuild(rw).attrs(Attr::EMPTY_DICT));
    Some(())
}

pub(super) fn collapse_of_cast(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (source, groups) = (sharper_source(rw, op.operand(rw, 0))?, groups_of(op, rw));
    let shape = reassociation::collapsed_shape(shape_of(rw, source), &groups);
    reassociation::verify(shape_of(rw, source), &shape, &groups).ok()?;
    if *shape == *shape_of(rw, op.value(rw)) {
        rw.set_operand(op, 0, source);
        return Some(());
    }
    let collapsed = rw.value(collapse(rw, source, &groups));
    replace_with_new_cast(rw, op, collapsed)
}

/// Makes constant output extents static, in the groups whose product a cast forgot.
pub(super) fn expand_of_cast(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (source, groups) = (op.operand(rw, 0), groups_of(op, rw));
    let known = shape_of(rw, sharper_source(rw, source)?);
    let mut sizes = RESHAPES.output_sizes(op, rw);
    let mut changed = false;
    for (group, _) in groups.iter().zip(known).filter(|(_, extent)| **extent != DYNAMIC) {
        changed |= mixed::fold_constants(rw, &mut sizes[group[0]..group[0] + group.len()], |extent| extent >= 0);
    }
    let shape = mixed::statics(&sizes);
    let from = source.ty(rw).with_shape(rw, &reassociation::collapsed_shape(&shape, &groups));
    (changed && from.is_compatible(rw, source.ty(rw))).then_some(())?;
    let source = rw.value(CAST.build().operand(source).result(from));
    let expanded = rw.value(expand(rw, source, op.ty(rw).with_shape(rw, &shape), &groups, &sizes));
    replace_with_new_cast(rw, op, expanded)
}
