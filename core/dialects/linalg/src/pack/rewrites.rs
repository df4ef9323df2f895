//! Folds and canonicalizations of `pack` and `unpack`.

use irpad_ir::prelude::*;
use irpad_tensor::destination;
use irpad_tensor::mixed::{self, Index};
use irpad_tensor::slice::Slice;
use irpad_tensor::tensor::{self, cast_to, shape_of, sharper_source};

use super::{Tiling, padding, sides};
use crate::{PACK, UNPACK, maps};

pub fn fold_splat(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let splat = known[0]?.as_dense(rw).filter(|dense| dense.is_splat() && dense.count() > 0)?;
    op.ty(rw).static_shape(rw)?;
    (padding(op, rw).is_none() || known[2] == Some(splat.element_attr(rw, 0)))
        .then(|| splat.reshaped(rw, op.ty(rw)))?
        .map(Fold::from)
}

/// A copy of `op` with another source and destination, whose tiles are static where the packed type is.
fn retiled(op: Op, rw: &mut Rewriter, [source, dest]: [Value; 2]) -> Option<Value> {
    let (mut tiles, packed) = (mixed::read(op, rw, "inner_tiles"), if op.is(rw, &PACK) { dest } else { source });
    for (tile, &extent) in
        tiles.iter_mut().rev().zip(shape_of(rw, packed).iter().rev()).filter(|(_, extent)| **extent != DYNAMIC)
    {
        *tile = Index::Static(extent);
    }
    let mut new = op.rebuild(rw).without_operands().operand(source).operand(dest);
    if op.is(rw, &PACK) {
        new = new.operands(padding(op, rw).as_slice());
    }
    let new = rw.create(mixed::add(new, rw, "static_inner_tiles", &tiles));
    if super::verify(new, rw).is_err() {
        rw.erase_op(new);
        return None;
    }
    Some(new.value(rw))
}

pub fn operand_casts(op: Op, rw: &mut Rewriter) -> Option<()> {
    let old = [op.operand(rw, 0), op.operand(rw, 1)];
    let new = Some(old.map(|operand| sharper_source(rw, operand).unwrap_or(operand))).filter(|new| *new != old)?;
    let value = retiled(op, rw, new)?;
    tensor::replace_with_cast(rw, op, value)
}

/// Packing what was unpacked, or the other way round.
pub fn round_trip(op: Op, rw: &mut Rewriter) -> Option<()> {
    let earlier = op.operand(rw, 0).defined_by(rw, if op.is(rw, &PACK) { &UNPACK } else { &PACK })?;
    let (first, second, origin) = (Tiling::of(earlier, rw).ok()?, Tiling::of(op, rw).ok()?, earlier.operand(rw, 0));
    let is_same =
        first.outer == second.outer && first.tiled == second.tiled && mixed::all_equal(rw, &first.tiles, &second.tiles);
    let is_exact = padding(op, rw).or(padding(earlier, rw)).is_none() && origin.ty(rw) == op.ty(rw);
    (is_same && is_exact).then(|| rw.replace_op(op, &[origin]))
}

pub fn needless_padding(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (tiling, plain) = (padding(op, rw).and(Tiling::of(op, rw).ok())?, shape_of(rw, op.operand(rw, 0)));
    let divides = |(&dim, &tile): (&usize, &Index)| match tile {
        Index::Static(tile) => plain[dim] != DYNAMIC && plain[dim] % tile == 0,
        Index::Dynamic(_) => false,
    };
    tiling.tiled.iter().zip(&tiling.tiles).all(divides).then(|| rw.set_operands(op, "padding", &[]))
}

/// `unpack` overwrites all of its destination, so only the shape of that matters.
pub fn updated_destination(op: Op, rw: &mut Rewriter) -> Option<()> {
    rw.set_operand(op, 1, destination::tied_init(op.operand(rw, 1), rw)?);
    Some(())
}

/// A slice that only cuts into the last tiles is what a smaller destination gives.
pub fn slice_of_unpack(op: Op, rw: &mut Rewriter) -> Option<()> {
    let user = op
        .value(rw)
        .users(rw)
        .next()
        .filter(|user| user.is(rw, &tensor::EXTRACT_SLICE) && op.value(rw).has_one_use(rw))?;
    let (tiling, slice, ty) = (Tiling::of(op, rw).ok()?, Slice::of(user, rw), user.ty(rw));
    let packed = ty
        .static_shape(rw)
        .filter(|shape| shape.len() == slice.sizes.len())
        .map(|shape| tiling.packed_shape(shape, &mixed::statics(&tiling.tiles)))?;
    let fits =
        user.operands(rw).len() == 1 && !packed.contains(&DYNAMIC) && *packed == *shape_of(rw, op.operand(rw, 0));
    (fits && slice == Slice::leading(&slice.sizes)).then_some(())?;
    let dest = tensor::extract_slice(rw, op.operand(rw, 1), &slice, Some(ty));
    rw.set_operand(op, 1, dest);
    rw.set_type(op.value(rw), ty);
    rw.replace_op(user, &[op.value(rw)]);
    Some(())
}

/// A dimension that is not tiled has one extent on both sides.
pub fn untiled_extents(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (tiling, both) = (Tiling::of(op, rw).ok()?, sides(op, rw));
    let [mut plain, mut packed] = both.map(|side| Dims::from(shape_of(rw, side)));
    for (dim, place) in
        maps::invert(&tiling.outer).into_iter().enumerate().filter(|(dim, _)| !tiling.tiled.contains(dim))
    {
        plain[dim] = plain[dim].max(packed[place]);
        packed[place] = plain[dim];
    }
    let shapes = if op.is(rw, &PACK) { [plain, packed] } else { [packed, plain] };
    let types = [0, 1].map(|at| op.operand(rw, at).ty(rw).with_shape(rw, &shapes[at]));
    (types[..] != op.operand_types(rw)[..2]).then_some(())?;
    let operands = [0, 1].map(|at| cast_to(rw, op.operand(rw, at), types[at]));
    let value = retiled(op, rw, operands)?;
    tensor::replace_with_cast(rw, op, value)
}
