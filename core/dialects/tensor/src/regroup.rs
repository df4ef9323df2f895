//! Merging a `collapse_shape` or `expand_shape` with the one before it, for tensors and for memrefs.

use irpad_base::arith;
use irpad_ir::prelude::*;
use irpad_ir::types::compatible_shapes;

use crate::mixed::{self, Index, Indices};
use crate::reassociation::{self, Groups, groups_of};
use crate::tensor::shape_of;

/// One dialect's ops.
pub struct Reshapes {
    pub collapse: &'static OpDef,
    pub expand: &'static OpDef,
    pub cast: &'static OpDef,
}

/// Whether a type has a layout other than the identity map, which `strided<[1]>` is too.
pub fn has_layout(cx: &Context, ty: Type) -> bool {
    let TypeKind::MemRef { layout: Some(layout), .. } = ty.kind(cx) else { return false };
    !matches!(layout.kind(cx), AttrKind::Strided { strides, offset: 0 } if strides[..] == [1])
}

/// The groups between two shapes that both split one middle shape, if `higher` only splits `lower` further.
fn refine(higher: (&[i64], &Groups), lower: (&[i64], &Groups)) -> Option<Groups> {
    if higher.1.is_empty() {
        return reassociation::infer(higher.0, lower.0);
    }
    let mut lengths = Vec::new();
    for (fine, coarse) in higher.1.iter().zip(lower.1) {
        let (fine, coarse) = (&higher.0[fine[0]..][..fine.len()], &lower.0[coarse[0]..][..coarse.len()]);
        (mixed::dynamic_count(fine) < 2 || mixed::dynamic_count(coarse) < 2).then_some(())?;
        if fine == coarse {
            lengths.extend(fine.iter().map(|_| 1));
        } else {
            lengths.extend(reassociation::infer(fine, coarse)?.iter().map(|group| group.len()));
        }
    }
    Some(reassociation::groups_of_lengths(lengths))
}

/// For each of the `coarse` groups, the `fine` ones that make it up, if none of those straddles two.
fn nest(fine: &Groups, coarse: &Groups) -> Option<Groups> {
    let mut ends = fine.iter().map(|group| group.last());
    let lengths = coarse.iter().map(|group| Some(ends.position(|end| end == group.last())? + 1));
    Some(reassociation::groups_of_lengths(lengths.collect::<Option<Vec<_>>>()?))
}

/// The product of some sizes, with the constants gathered into the last factor.
fn multiply(rw: &mut Rewriter, sizes: &[Index]) -> Index {
    let sizes: Indices = sizes.iter().map(|size| size.folded(rw)).collect();
    let constant = reassociation::product(mixed::statics(&sizes).into_iter().filter(|&size| size != DYNAMIC));
    let times = |rw: &mut Rewriter, a, b| rw.value(arith::MULI.build().operands(&[a, b]));
    match mixed::values(&sizes).into_iter().reduce(|a, b| times(rw, a, b)) {
        None => constant.into(),
        Some(product) if constant == 1 => product.into(),
        Some(product) => {
            let constant = arith::index_constant(rw, constant);
            times(rw, product, constant).into()
        }
    }
}

impl Reshapes {
    /// The output shape of an expansion, static wherever its type is.
    pub fn output_sizes(&self, op: Op, ir: &Ir) -> Indices {
        let sizes = mixed::read(op, ir, "output_shape").into_iter().zip(shape_of(ir, op.value(ir)));
        sizes.map(|(size, &extent)| if extent == DYNAMIC { size } else { extent.into() }).collect()
    }

    fn producer(&self, op: Op, ir: &Ir) -> Option<Op> {
        op.operand(ir, 0)
            .defining_op(ir)
            .filter(|producer| producer.is(ir, self.collapse) || producer.is(ir, self.expand))
    }

    /// Folds a reshape that changes nothing, reshapes a constant, or undoes the one before it.
    pub fn fold(&self, op: Op, known: Known, ir: &Ir) -> Option<Fold> {
        let (source, ty) = (op.operand(ir, 0), op.ty(ir));
        if source.ty(ir) == ty {
            return Some(source.into());
        }
        if let Some(dense) = known[0].and_then(|attr| attr.as_dense(ir)) {
            return (ty.element_count(ir)? == dense.count()).then(|| dense.reshaped(ir, ty))?.map(Fold::from);
        }
        let producer = self.producer(op, ir).filter(|producer| producer.def(ir) != op.def(ir))?;
        let (origin, groups) = (producer.operand(ir, 0), groups_of(op, ir));
        let shape = Some(shape_of(ir, origin)).filter(|_| origin.ty(ir) == ty)?;
        let is_decided = |group: &SmallVec<[usize; 4]>| group.iter().filter(|&&dim| shape[dim] == DYNAMIC).count() < 2;
        let undoes = mixed::dynamic_count(shape) < 2
            || groups == groups_of(producer, ir) && (op.is(ir, self.collapse) || groups.iter().all(is_decided));
        undoes.then(|| origin.into())
    }

    /// Replaces a reshape of a reshape with one op.
    pub fn compose(&self, op: Op, rw: &mut Rewriter) -> Option<()> {
        let producer = self.producer(op, rw)?;
        let origin = producer.operand(rw, 0);
        [origin.ty(rw), producer.ty(rw), op.ty(rw)].iter().all(|&ty| !has_layout(rw, ty)).then_some(())?;
        let (first, second) = (groups_of(producer, rw), groups_of(op, rw));
        let (from, to) = (Dims::from(shape_of(rw, origin)), Dims::from(shape_of(rw, op.value(rw))));
        let groups = match (producer.is(rw, self.expand), op.is(rw, self.expand)) {
            (false, false) => reassociation::compose(&first, &second),
            (true, true) => reassociation::compose(&second, &first),
            (false, true) if from.len() > to.len() => refine((&from, &first), (&to, &second))?,
            (false, true) if from.len() < to.len() => refine((&to, &second), (&from, &first))?,
            (true, false) if from.len() > to.len() => nest(&first, &second)?,
            (true, false) if origin.ty(rw) != op.ty(rw) => nest(&second, &first)?,
            _ => return None,
        };
        let new = if from.len() > to.len() {
            let shape = reassociation::collapsed_shape(&from, &groups);
            (reassociation::verify(&from, &shape, &groups).is_ok() && compatible_shapes(&shape, &to)).then_some(())?;
            self.collapse.build().operand(origin).result(op.ty(rw).with_shape(rw, &shape))
        } else if from.len() < to.len() {
            reassociation::verify(&to, &from, &groups).ok()?;
            let sizes = if op.is(rw, self.expand) {
                mixed::read(op, rw, "output_shape")
            } else {
                let sizes = self.output_sizes(producer, rw);
                second.iter().map(|group| multiply(rw, &sizes[group[0]..][..group.len()])).collect()
            };
            mixed::add(self.expand.build().operand(origin).result(op.ty(rw)), rw, "static_output_shape", &sizes)
        } else {
            compatible_shapes(&from, &to).then(|| rw.replace_with(op, self.cast.build().operand(origin)))?;
            return Some(());
        };
        let mut value = rw.value(new.prop("reassociation", reassociation::groups_attr(rw, &groups)));
        if value.ty(rw) != op.ty(rw) {
            value = rw.value(self.cast.build().operand(value).result(op.ty(rw)));
        }
        rw.replace_op(op, &[value]);
        Some(())
    }
}
