//! Transfers, loads and stores.

use irpad_eval::exec::{self, Indices, State};
use irpad_eval::{Compiler, Elem, Prim, Reg, Sign, Tensor, elem_of, shape_of};
use irpad_ir::prelude::*;
use irpad_tensor::sweep;

use super::window::{Move, Placement, move_window};
use crate::access::is_write;
use crate::masks::region_mask;
use crate::rules::axes;
use crate::transfer::{Read, map_of, mask_order, vector_type};

/// Writes the code of an op that moves a vector. `run` gets the indices and the values of `extra`.
fn define_move(
    op: Op,
    c: &mut Compiler,
    extra: &[Reg],
    run: impl Fn(&mut Move, Indices, &[Tensor]) -> exec::Result<()> + 'static,
) -> Result {
    let (ir, is_write) = (c.ir, is_write(op, c.ir));
    let (base, ty) = (op.field(ir, "base")[0], vector_type(op, ir));
    let (elem, shape) = (elem_of(ir, ty)?, shape_of(ir, ty)?);
    let (own, inner) = (axes(ir, ty), axes(ir, base.ty(ir).element(ir)));
    ensure!(
        elem == elem_of(ir, base.ty(ir))? && own.ends_with(&inner),
        "it would reinterpret the elements of its base"
    );
    let vector = match op.field(ir, if is_write { "vector" } else { "padding" }) {
        &[given] => c.reg(given),
        _ => c.blank(elem, State::Poison),
    };
    let (indices, types) = (c.regs(op.field(ir, "indices")), c.tys_of(op.results(ir)));
    let (args, has_result, rank) =
        ([&[c.reg(base), vector], &indices[..], extra].concat(), !types.is_empty(), indices.len());
    let results = c.native(&args, &types, move |cx, args| {
        let (starts, extra) = (sweep::indices(&args[2..2 + rank])?, exec::Value::take_tensors(&mut args[2 + rank..])?);
        let vector = args[1].take_tensor()?.broadcast_to(cx, &shape)?;
        let mut work = Move { cx, base: &mut args[0], vector, is_write };
        run(&mut work, starts, &extra)?;
        let result = if is_write { std::mem::take(work.base) } else { work.vector.into() };
        Ok(has_result.then_some(result).into_iter().collect())
    });
    c.define_all(op, &results)
}

/// The op's own mask and that of the `vector.mask` around it, as one.
fn mask(op: Op, c: &mut Compiler) -> Result<Option<Reg>> {
    let (own, outer) = (c.regs(op.field(c.ir, "mask")).pop(), region_mask(op, c));
    Ok(if let (Some(own), Some(outer)) = (own, outer) {
        Some(c.prim(Prim::And, &[own, outer])?)
    } else {
        own.or(outer)
    })
}

pub fn transfer(op: Op, c: &mut Compiler) -> Result {
    let (ir, map) = (c.ir, map_of(op, c.ir));
    let (shape, order) = (shape_of(ir, vector_type(op, ir))?, mask_order(map));
    let place = |(result, is_inside): (&AffineExpr, bool)| match result.as_dim() {
        Some(dim) if is_inside => Placement::Inside(dim as usize),
        Some(dim) => Placement::Clipped(dim as usize),
        None => Placement::Repeated,
    };
    // The axes of a base's own vectors follow its others.
    let inner = (map.dims as usize..).take(shape.len() - map.results.len()).map(Placement::Inside);
    let placements: Vec<_> = map.results.iter().zip(Read(op).in_bounds(ir)).map(place).chain(inner).collect();
    let mask = mask(op, c)?;
    define_move(op, c, mask.as_slice(), move |work, starts, mask| {
        let spread = |mask: &Tensor| {
            let moved = mask.view().select(&(0..order.len()).collect::<exec::Dims>())?;
            mask.read(work.cx, &moved.broadcast(&shape, &order)?)
        };
        let mask = mask.first().map(spread).transpose()?;
        move_window(work, &placements, starts, mask.as_ref())
    })
}

/// Loads and stores, with a mask or without.
pub fn adjacent(op: Op, c: &mut Compiler) -> Result {
    let (base, rank) = (op.field(c.ir, "base")[0].ty(c.ir), axes(c.ir, vector_type(op, c.ir)).len());
    let end = irpad_eval::extents_of(c.ir, base).map_or(0, |extents| extents.len());
    let first = end.checked_sub(rank).ok_or_else(|| error!("its vector has a higher rank than its memref"))?;
    let (placements, mask): (Vec<_>, _) = ((first..end).map(Placement::Inside).collect(), mask(op, c)?);
    define_move(op, c, mask.as_slice(), move |work, starts, mask| move_window(work, &placements, starts, mask.first()))
}

/// Gathers and scatters. Without offsets, the elements that the mask has set are next to each other.
pub fn scattered(op: Op, c: &mut Compiler) -> Result {
    let mut extra = Vec::from_iter(mask(op, c)?);
    for offsets in c.regs(op.field(c.ir, "offsets")) {
        extra.push(c.convert(offsets, Sign::Signed, Elem::INDEX)?);
    }
    define_move(op, c, &extra, |work, starts, extra| {
        let (base, mut moved) = (work.base_view()?, 0);
        work.cx.charge_each(work.vector.len(), 1)?;
        for lane in 0..work.vector.len() {
            if extra[0].element(lane)?.to_bool()? {
                let offset = extra.get(1).map_or(Ok(moved), |offsets| offsets.index_at(lane, Sign::Signed))?;
                work.element(&advance(base.shape(), &starts, offset)?, lane)?;
                moved += 1;
            }
        }
        Ok(())
    })
}

/// The index that lies `offset` elements further in row-major order. Only its first coordinate can be out of bounds.
fn advance(shape: &[usize], starts: &[i64], mut offset: i64) -> exec::Result<Indices> {
    exec::ensure!(offset == 0 || !starts.is_empty(), Undefined, "the offset {offset} is out of bounds for rank 0");
    let mut index = Indices::from(starts);
    for (axis, (coordinate, &extent)) in index.iter_mut().zip(shape).enumerate().rev() {
        *coordinate = coordinate.saturating_add(offset);
        if axis > 0 && extent > 0 {
            (offset, *coordinate) = (coordinate.div_euclid(extent as i64), coordinate.rem_euclid(extent as i64));
        }
    }
    Ok(index)
}
