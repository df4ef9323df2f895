//! Canonicalizations of the ops that read the result of `linalg.fill`.

use irpad_affine::Applied;
use irpad_ir::prelude::*;
use irpad_tensor::mixed::{self, Index, Indices, Values};
use irpad_tensor::slice::Slice;
use irpad_tensor::tensor::{self, Pad};

use super::replace;
use crate::*;

/// The value that a tensor is filled with, and the tensor that was filled.
fn filled(ir: &Ir, tensor: Value) -> Option<(Value, Value)> {
    let fill = tensor.defined_by(ir, &FILL)?;
    Some((fill.operand(ir, 0), fill.operand(ir, 1)))
}

fn replace_with_fill(rw: &mut Rewriter, op: Op, value: Value, output: Value) -> Option<()> {
    let fill = build::fill(rw, value, output);
    tensor::replace_with_cast(rw, op, fill.value(rw))
}

fn is_same(ir: &Ir, a: Value, b: Value) -> bool {
    a == b || a.constant(ir).is_some_and(|constant| b.constant(ir) == Some(constant))
}

/// The sum of some indices, as a number or an `affine.apply`.
fn sum(rw: &mut Rewriter, terms: &[Index]) -> Index {
    let total = (0..terms.len() as u32).fold(AffineExpr::Const(0), |total, dim| total + AffineExpr::Dim(dim));
    let operands: Vec<_> = terms.iter().map(|term| term.to_mixed(rw)).collect();
    let result = Applied::of_mixed(rw, &maps::of_exprs(terms.len(), [total]), &operands).folded_apply(rw);
    Index::from_mixed(rw, result)
}

pub fn extract_of_fill(op: Op, rw: &mut Rewriter) -> Option<()> {
    rw.replace_op(op, &[filled(rw, op.operand(rw, 0))?.0]);
    Some(())
}

pub fn reshape_of_fill(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (value, output) = filled(rw, op.operand(rw, 0))?;
    let reshape = rw.create(op.rebuild(rw).result(op.ty(rw)));
    rw.set_operand(reshape, 0, output);
    replace_with_fill(rw, op, value, reshape.value(rw))
}

pub fn concat_of_fills(op: Op, rw: &mut Rewriter) -> Option<()> {
    let value = filled(rw, op.operand(rw, 0))?.0;
    let output =
        |&input: &Value| filled(rw, input).filter(|(own, _)| is_same(rw, *own, value)).map(|(_, output)| output);
    let outputs: Values = op.operands(rw).iter().map(output).collect::<Option<_>>()?;
    let joined = rw.value(op.rebuild(rw).without_operands().operands(&outputs).result(op.ty(rw)));
    replace_with_fill(rw, op, value, joined)
}

pub fn pad_of_fill(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (source, [low, high]) = (op.operand(rw, 0), Pad(op).paddings(rw));
    let value = filled(rw, source).map(|fill| fill.0).filter(|&value| Pad(op).uniform_value(rw) == Some(value))?;
    let size = |dim: usize| match op.ty(rw).extent(rw, dim) {
        DYNAMIC => {
            let extent = tensor::dim(rw, source, dim);
            sum(rw, &[extent.into(), low[dim], high[dim]])
        }
        extent => extent.into(),
    };
    let sizes: Indices = (0..low.len()).map(size).collect();
    let empty = tensor::empty(rw, &sizes, value.ty(rw));
    replace_with_fill(rw, op, value, empty)
}

/// Whether two static stretches of some dimension are apart.
fn are_disjoint(a: &Slice, b: &Slice) -> bool {
    let stretch = |slice: &Slice, dim: usize| match [slice.offsets[dim], slice.sizes[dim], slice.strides[dim]] {
        [Index::Static(first), Index::Static(size), Index::Static(stride @ 0..)] => {
            Some((first, first.checked_add((size - 1).checked_mul(stride)?)?))
        }
        _ => None,
    };
    (0..a.sizes.len()).filter_map(|dim| stretch(a, dim).zip(stretch(b, dim))).any(|(a, b)| a.1 < b.0 || b.1 < a.0)
}

/// Padding that is inserted where the destination still has the same value need not be.
pub fn insert_of_padding(op: Op, rw: &mut Rewriter) -> Option<()> {
    /// How many earlier insertions are looked through, so that a long chain takes linear time.
    const DEPTH: usize = 64;
    let (pad, mut slice) = (Pad(op.operand(rw, 0).defined_by(rw, &tensor::PAD)?), Slice::of(op, rw));
    let [low, high] = pad.paddings(rw);
    let crops = low.iter().chain(&high).any(|padding| padding.constant(rw).is_some_and(|padding| padding < 0));
    (low.len() == slice.sizes.len() && mixed::all_are(rw, &slice.strides, 1) && !crops).then_some(())?;
    let before = |dest: &Value| {
        dest.defined_by(rw, &tensor::INSERT_SLICE)
            .filter(|&earlier| are_disjoint(&Slice::of(earlier, rw), &slice))
            .map(|earlier| earlier.operand(rw, 1))
    };
    let first = std::iter::successors(Some(op.operand(rw, 1)), before).take(DEPTH).last()?;
    (filled(rw, first)?.0 == pad.uniform_value(rw)?).then_some(())?;
    slice.offsets = low.iter().zip(&slice.offsets).map(|(&low, &offset)| sum(rw, &[low, offset])).collect();
    slice.sizes = tensor::sizes(rw, pad.source(rw));
    let inserted = tensor::insert_slice(rw, pad.source(rw), op.operand(rw, 1), &slice);
    rw.replace_op(op, &[inserted]);
    Some(())
}

pub fn pack_of_fill(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (value, dest) = (filled(rw, op.operand(rw, 0))?.0, Pack(op).dest(rw));
    (Pack(op).padding(rw).is_none_or(|padding| is_same(rw, padding, value)) && dest.has_one_use(rw)).then_some(())?;
    replace_with_fill(rw, op, value, dest)
}

/// For `linalg.copy` and `linalg.transpose`.
pub fn fill_moved(op: Op, rw: &mut Rewriter) -> Option<()> {
    let value =
        filled(rw, op.operand(rw, 0)).map(|fill| fill.0).filter(|value| value.ty(rw) == op.ty(rw).element(rw))?;
    replace_with_fill(rw, op, value, op.operand(rw, 1))
}

pub fn copy_over_fill(op: Op, rw: &mut Rewriter) -> Option<()> {
    let output = op.operand(rw, 1).defined_by(rw, &FILL)?.operand(rw, 1);
    let cast = op.property(rw, "cast").map(|cast| ("cast", cast));
    let copy = build::named(rw, &COPY, &[op.operand(rw, 0)], output, cast.as_slice());
    replace(rw, op, copy)
}
