//! `tosa-to-tensor`.

use irpad_base::arith::{ADDI, SUBI};
use irpad_ir::prelude::*;
use irpad_tensor::mixed::{Index, Indices, Values};
use irpad_tensor::reassociation::{Groups, groups_of_lengths, product};
use irpad_tensor::slice::Slice;
use irpad_tensor::tensor;
use irpad_tosa::constants::{axis, from_extent};
use irpad_tosa::ops::{CONCAT, PAD, RESHAPE, SLICE};

use crate::driver::{self, Lower, Lowering, extents, fold_unless_in, look_up, shape};
use crate::emit::{Emit, expand, sizes_by};

static LOWERINGS: [(&OpDef, Lower); 4] = [(&CONCAT, concat), (&PAD, pad), (&RESHAPE, reshape), (&SLICE, slice)];

pub fn run(root: Op, rw: &mut Rewriter, options: &PassOptions) -> Result {
    driver::run(root, rw, options, &|def| look_up(&LOWERINGS, def).unwrap_or(fold_unless_in(&["arith", "tensor"], def)))
}

fn concat(l: &mut Lowering, op: Op) -> Result<Values> {
    let parts = (0..op.operands(l.rw).len()).map(|at| l.ranked(op, at)).collect::<Result<Vec<_>>>()?;
    let (axis, declared, rw) = (axis(op, l.rw), shape(l.rw, op.value(l.rw))?, &mut *l.rw);
    let (axis_value, mut sizes) = (rw.index(axis as i64), tensor::sizes(rw, parts[0]));
    let mut offsets = vec![Index::Static(0)];
    for &part in &parts[1..] {
        offsets.push(sizes[axis]);
        let more = rw.folded_value(tensor::DIM.build().operands(&[part, axis_value]));
        let so_far = sizes[axis].materialize(rw);
        sizes[axis] = Index::from(rw.folded_value(ADDI.build().operands(&[so_far, more]))).folded(rw);
    }
    let sizes = sizes_by(rw, &declared, |rw, axis| sizes[axis].materialize(rw));
    let mut joined = tensor::empty(rw, &sizes, parts[0].ty(rw).element(rw));
    for (part, offset) in parts.into_iter().zip(offsets) {
        let mut slice = Slice::leading(&tensor::sizes(rw, part));
        slice.offsets[axis] = offset;
        joined = rw.folded_value(slice.add_to(tensor::INSERT_SLICE.build().operand(part).operand(joined), rw));
    }
    Ok(smallvec![joined])
}

fn pad(l: &mut Lowering, op: Op) -> Result<Values> {
    let (input, filler, padding, rw) = (l.ranked(op, 0)?, l.ranked(op, 2)?, extents(l.rw, op, 1)?, &mut *l.rw);
    let (ty, first) = (input.ty(rw).with_shape(rw, &shape(rw, op.value(rw))?), rw.index(0));
    let extract = tensor::EXTRACT.build().operand(filler).operand(first);
    let is_stored = irpad_tosa::stored_element(rw, ty) != ty.element(rw);
    let filler = if is_stored { rw.value(extract) } else { rw.folded_value(extract) };
    let amounts = |pair: &[i64]| (Index::from(rw.index(pair[0])), Index::from(rw.index(pair[1])));
    let (low, high): (Indices, Indices) = padding.chunks_exact(2).map(amounts).unzip();
    Ok(smallvec![tensor::pad(rw, input, &low, &high, filler, Some(ty))])
}

fn slice(l: &mut Lowering, op: Op) -> Result<Values> {
    let (input, starts, sizes) = (l.ranked(op, 0)?, extents(l.rw, op, 1)?, extents(l.rw, op, 2)?);
    (1..3).for_each(|at| l.discard(op.operand(l.rw, at)));
    ensure!(!starts.contains(&DYNAMIC) && !sizes.contains(&DYNAMIC), "has a start or a size of {DYNAMIC}");
    let sizes = sizes_by(l.rw, &sizes.into_iter().map(from_extent).collect::<Dims>(), |rw, axis| {
        let extent = rw.dim(input, axis);
        rw.with(&SUBI, extent, starts[axis])
    });
    let slice = Slice::dense(&starts.into_iter().map(Index::from).collect::<Indices>(), &sizes);
    let block = slice.shape();
    ensure!(block.iter().all(|&extent| extent >= 0 || extent == DYNAMIC), "has a negative size other than -1");
    Ok(smallvec![tensor::extract_slice(l.rw, input, &slice, None)])
}

/// The finest shape that two static shapes of as many elements both collapse to.
fn common_shape(from: &[i64], to: &[i64]) -> Dims {
    let (mut from, mut to, mut common) = (from.iter(), to.iter(), Dims::new());
    while let (Some(&(mut a)), Some(&(mut b))) = (from.next(), to.next()) {
        while a != b {
            let (smaller, rest) = if a < b { (&mut a, &mut from) } else { (&mut b, &mut to) };
            let Some(&more) = rest.next() else { return common };
            *smaller = smaller.saturating_mul(more);
        }
        common.push(a);
    }
    common
}

/// The groups that collapse `fine` to `coarse`. Extents of 1 join the group before, unless they have one of their own.
fn groups(fine: &[i64], coarse: &[i64]) -> Groups {
    if coarse == [DYNAMIC] {
        return groups_of_lengths([fine.len()]);
    }
    let mut rest = fine.iter().copied().peekable();
    groups_of_lengths((0..coarse.len()).map(|at| {
        let (mut len, mut size) = (0, 1i64);
        while let Some(extent) =
            rest.next_if(|&next| len == 0 || size < coarse[at] || (next == 1 && coarse.get(at + 1) != Some(&1)))
        {
            (len, size) = (len + 1, size.saturating_mul(extent));
        }
        len
    }))
}

/// A reshape is a collapse and then an expansion, either of which may fold away.
fn reshape(l: &mut Lowering, op: Op) -> Result<Values> {
    let (mut input, mut to, rw) = (l.ranked(op, 0)?, extents(l.rw, op, 1)?, &mut *l.rw);
    to.iter_mut().for_each(|extent| *extent = from_extent(*extent));
    let mut from = shape(rw, input)?;
    if to.is_empty() {
        ensure!(from.iter().all(|&extent| extent == 1 || extent == DYNAMIC), "cannot make one element of several");
        from.fill(1);
        input = rw.folded_value(tensor::CAST.build().operand(input).result(input.ty(rw).with_shape(rw, &from)));
    }
    let common = if from.contains(&DYNAMIC) {
        // An expansion keeps a dynamic extent dynamic.
        if !to.contains(&DYNAMIC) {
            to[0] = DYNAMIC;
        }
        smallvec![DYNAMIC]
    } else {
        let (total, known) = (product(from.iter().copied()), product(to.iter().copied().filter(|&n| n != DYNAMIC)));
        to.iter_mut().filter(|extent| **extent == DYNAMIC).for_each(|extent| *extent = total / known.max(1));
        ensure!(total != DYNAMIC && product(to.iter().copied()) == total, "cannot be lowered, as its shapes disagree");
        common_shape(&from, &to)
    };
    let collapsed = rw.folded_value(tensor::collapse(rw, input, &groups(&from, &common)));
    let expansion = expand(rw, collapsed, &to, &groups(&to, &common))?;
    Ok(smallvec![rw.folded_value(expansion)])
}
