//! Folds and canonicalizations of `tensor.pad`.

use irpad_base::arith;
use irpad_ir::prelude::*;

use super::casts::replace_with_new_cast;
use super::*;
use crate::mixed::{self, Index, Indices};
use crate::slice::{DimMask, Slice};

/// A pad with the body, the attributes and the `nofold` of `op`, which has no body afterwards.
fn repad(op: Op, rw: &mut Rewriter, source: Value, ty: Type, [low, high]: &[Indices; 2]) -> Value {
    let body = rw.take_region(Pad(op).body(rw));
    rw.value(
        pad_op(rw, source, ty, low, high).prop("nofold", op.property(rw, "nofold")).attrs(op.attrs(rw)).region(body),
    )
}

/// The type of `op` with the extents that a source and paddings decide, unless they contradict it.
fn refined_type(op: Op, ir: &Ir, source: Value, [low, high]: &[Indices; 2]) -> Option<Type> {
    let computed = padded_shape(shape_of(ir, source), &mixed::statics(low), &mixed::statics(high));
    let extent = |(&new, &old): (&i64, &i64)| match (new, old) {
        (DYNAMIC, _) => Some(old),
        _ => (new >= 0 && (old == DYNAMIC || old == new)).then_some(new),
    };
    let shape: Dims = computed.iter().zip(shape_of(ir, op.value(ir))).map(extent).collect::<Option<_>>()?;
    Some(op.ty(ir).with_shape(ir, &shape))
}

fn may_crop(ir: &Ir, paddings: &[Indices; 2]) -> bool {
    paddings.iter().flatten().any(|padding| padding.constant(ir).is_some_and(|padding| padding < 0))
}

pub fn fold_pad(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    op.ty(rw).static_shape(rw)?;
    (!Pad(op).nofold(rw) && !may_crop(rw, &Pad(op).paddings(rw))).then(|| op.operand(rw, 0).into())
}

pub fn zero_padding(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (pad, source) = (Pad(op), op.operand(rw, 0));
    let adds_nothing = pad.paddings(rw).iter().all(|list| mixed::all_are(rw, list, 0));
    (adds_nothing && !pad.nofold(rw) && source.ty(rw).is_compatible(rw, op.ty(rw))).then_some(())?;
    replace_with_new_cast(rw, op, source)
}

pub fn pad_of_cast(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (source, paddings) = (sharper_source(rw, op.operand(rw, 0))?, Pad(op).paddings(rw));
    let ty = refined_type(op, rw, source, &paddings)?;
    if ty == op.ty(rw) {
        rw.set_operand(op, 0, source);
        return Some(());
    }
    let padded = repad(op, rw, source, ty, &paddings);
    replace_with_new_cast(rw, op, padded)
}

pub fn cast_of_pad(op: Op, rw: &mut Rewriter) -> Option<()> {
    let cast = op.value(rw).users(rw).next().filter(|user| user.is(rw, &CAST) && op.value(rw).has_one_use(rw))?;
    refines(rw, op.ty(rw), cast.ty(rw)).then_some(())?;
    let padded = repad(op, rw, op.operand(rw, 0), cast.ty(rw), &Pad(op).paddings(rw));
    rw.replace_op(cast, &[padded]);
    rw.erase_op(op);
    Some(())
}

/// Two steps of slicing and padding the ends, each in other dimensions, are one step.
pub fn orthogonal_pads(op: Op, rw: &mut Rewriter) -> Option<()> {
    let second_cut = op.operand(rw, 0).defined_by(rw, &EXTRACT_SLICE)?;
    let earlier = Pad(second_cut.operand(rw, 0).defined_by(rw, &PAD)?);
    let first_cut = earlier.source(rw).defined_by(rw, &EXTRACT_SLICE)?;
    let (first, mut second) = (Slice::of(first_cut, rw), Slice::of(second_cut, rw));
    let ([first_low, first_high], [low, mut high]) = (earlier.paddings(rw), Pad(op).paddings(rw));
    let is_plain = !earlier.nofold(rw)
        && first.sizes.len() == low.len()
        && [&first.strides, &second.strides].iter().all(|strides| mixed::all_are(rw, strides, 1))
        && [&first_low, &low].iter().all(|low| mixed::all_are(rw, low, 0));
    let constant = |pad: Pad| pad.uniform_value(rw)?.constant(rw);
    (is_plain && constant(earlier)? == constant(Pad(op))?).then_some(())?;

    let is_zero = |index: &Index| index.constant(rw) == Some(0);
    let pads = |high: &Indices| high.iter().map(|padding| !is_zero(padding)).collect::<DimMask>();
    for (dim, (pads_first, pads_second)) in pads(&first_high).into_iter().zip(pads(&high)).enumerate() {
        if !pads_second && is_zero(&second.offsets[dim]) {
            second.offsets[dim] = first.offsets[dim];
        } else if pads_first || !is_zero(&first.offsets[dim]) {
            return None;
        }
        if pads_first {
            (second.sizes[dim].constant(rw)? == earlier.ty(rw).extent(rw, dim)).then_some(())?;
            (second.sizes[dim], high[dim]) = (first.sizes[dim], first_high[dim]);
        } else if !pads_second {
            high[dim] = Index::Static(0);
        }
    }
    let part = extract_slice(rw, first_cut.operand(rw, 0), &second, None);
    let padded = repad(op, rw, part, op.ty(rw), &[low, high]);
    rw.replace_op(op, &[padded]);
    Some(())
}

pub fn constant_paddings(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (source, mut paddings) = (op.operand(rw, 0), Pad(op).paddings(rw));
    paddings.iter_mut().for_each(|list| _ = mixed::fold_constants(rw, list, |_| true));
    let ty = refined_type(op, rw, source, &paddings).filter(|&ty| ty != op.ty(rw))?;
    let padded = repad(op, rw, source, ty, &paddings);
    replace_with_new_cast(rw, op, padded)
}

/// `a + b`, as an `affine.apply` where that op is known.
fn add(rw: &mut Rewriter, a: Index, b: Index) -> Index {
    let terms = [a.folded(rw), b.folded(rw)];
    let mut dims = 0;
    let [first, second] = terms.map(|term| match term {
        Index::Static(number) => AffineExpr::Const(number),
        Index::Dynamic(_) => {
            dims += 1;
            AffineExpr::Dim(dims - 1)
        }
    });
    let (sum, operands) = (first + second, mixed::values(&terms));
    let new = match (&sum, rw.op_def("affine.apply")) {
        (&AffineExpr::Const(number), _) => return number.into(),
        (AffineExpr::Dim(_), _) => return operands[0].into(),
        (_, Some(apply)) => apply
            .build()
            .operands(&operands)
            .prop("map", rw.map_attr(AffineMap { dims, symbols: 0, results: vec![sum] })),
        (_, None) => arith::ADDI.build().operands(&terms.map(|term| term.materialize(rw))),
    };
    rw.value(new.result(Type::INDEX)).into()
}

pub fn consecutive_pads(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (later, earlier) = (Pad(op), Pad(op.operand(rw, 0).defined_by(rw, &PAD)?));
    let (outer, inner) = (later.paddings(rw), earlier.paddings(rw));
    let is_plain = !later.nofold(rw) && !earlier.nofold(rw) && !may_crop(rw, &inner);
    (is_plain && later.uniform_value(rw)? == earlier.uniform_value(rw)?).then_some(())?;
    let [high, low] = [1, 0].map(|end| outer[end].iter().zip(&inner[end]).map(|(&a, &b)| add(rw, a, b)).collect());
    let (source, paddings) = (earlier.source(rw), [low, high]);
    let ty = refined_type(op, rw, source, &paddings).unwrap_or(op.ty(rw));
    let padded = repad(op, rw, source, ty, &paddings);
    replace_with_cast(rw, op, padded)
}
