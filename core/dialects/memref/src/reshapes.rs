//! Views that join or split adjacent dimensions.

use irpad_eval::Eval;
use irpad_ir::prelude::*;
use irpad_tensor::mixed::{self, INDEX_LIST};
use irpad_tensor::reassociation::{self, Groups, ReassociationAttr, collapsed_shape, groups_of};
use irpad_tensor::regroup::{Reshapes, has_layout};

use crate::casts::replace_with_cast_of;
use crate::layout::{STRIDED, Strided, retyped, times};
use crate::{eval, uncast};

schema! {
    Collapse {
        operands { source: STRIDED }
        results { result: STRIDED }
        properties { reassociation: ReassociationAttr }
        syntax "$source $reassociation attr-dict `:` type($source) `into` type($result)"
    }
    Expand {
        operands { source: STRIDED, output_shape[]: INDEX }
        results { result: STRIDED }
        properties { reassociation: ReassociationAttr, static_output_shape: DenseI64ArrayAttr }
        syntax "$source $reassociation `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape)
                attr-dict `:` type($source) `into` type($result)"
        directives [&INDEX_LIST]
    }
}

ops! {
    /// A view that joins groups of adjacent dimensions, which must be contiguous.
    COLLAPSE_SHAPE = OpDef::new("memref.collapse_shape", Collapse::SCHEMA)
        .pure()
        .result_name("collapse_shape")
        .verify(verify_collapse)
        .with(&Eval(eval::collapse))
        .fold(|op, known, rw| RESHAPES.fold(op, known, rw))
        .patterns(patterns![compose_reshapes, collapse_before_cast]);
    /// A view that splits dimensions.
    EXPAND_SHAPE = OpDef::new("memref.expand_shape", Expand::SCHEMA)
        .pure()
        .result_name("expand_shape")
        .verify(verify_expand)
        .with(&Eval(eval::expand))
        .fold(|op, known, rw| RESHAPES.fold(op, known, rw))
        .patterns(patterns![compose_reshapes, expand_before_cast]);
}

static RESHAPES: Reshapes = Reshapes { collapse: &COLLAPSE_SHAPE, expand: &EXPAND_SHAPE, cast: &crate::CAST };

fn compose_reshapes(op: Op, rw: &mut Rewriter) -> Option<()> {
    RESHAPES.compose(op, rw)
}

impl Strided {
    /// The layout after each dimension is split into a group of `shape`'s.
    pub(crate) fn expanded(&self, shape: &[i64], groups: &Groups) -> Strided {
        let mut strides: Dims = smallvec![1; shape.len()];
        for (group, &(mut stride)) in groups.iter().zip(&self.strides) {
            for &axis in group.iter().rev() {
                (strides[axis], stride) = (stride, times(stride, shape[axis]));
            }
        }
        Strided { strides, offset: self.offset }
    }

    /// The layout after groups of `shape`'s dimensions are joined. `None` if a group has gaps, or, when `is_strict`,
    /// may have.
    pub(crate) fn collapsed(&self, shape: &[i64], groups: &Groups, is_strict: bool) -> Option<Strided> {
        let joined = |group: &SmallVec<[usize; 4]>| {
            let last = group.iter().copied().rfind(|&axis| shape[axis] != 1).unwrap_or(*group.first()?);
            // A dynamic extent may be 1, and then its stride says nothing.
            let innermost = if shape[last] != DYNAMIC || last == group[0] { self.strides[last] } else { DYNAMIC };
            let mut stride = innermost;
            for &axis in group[1..].iter().rev() {
                stride = times(stride, shape[axis]);
                let (actual, has_one_index) = (self.strides[axis - 1], shape[axis - 1] == 1);
                let fits =
                    if stride == DYNAMIC || actual == DYNAMIC { !is_strict } else { has_one_index || stride == actual };
                fits.then_some(())?;
            }
            Some(innermost)
        };
        Some(Strided { strides: groups.iter().map(joined).collect::<Option<_>>()?, offset: self.offset })
    }
}

/// The type of an expansion to `shape`, which `groups` must fit.
pub fn expanded_type(cx: &Context, source: Type, shape: &[i64], groups: &Groups) -> Option<Type> {
    let layout = Strided::of(cx, source)?;
    Some(retyped(cx, source, shape, (has_layout(cx, source)).then(|| layout.expanded(shape, groups).attr(cx))))
}

/// The type of a collapse, unless a group is known to have gaps. `groups` must fit the source's rank.
pub fn collapsed_type(cx: &Context, source: Type, groups: &Groups) -> Option<Type> {
    let shape = source.shape(cx)?;
    let layout = if has_layout(cx, source) {
        Some(Strided::of(cx, source)?.collapsed(shape, groups, false)?.attr(cx))
    } else {
        None
    };
    Some(retyped(cx, source, &collapsed_shape(shape, groups), layout))
}

/// Whether the type alone shows that no group has gaps.
pub fn is_surely_collapsible(cx: &Context, source: Type, groups: &Groups) -> bool {
    let is_contiguous = || Strided::of(cx, source)?.collapsed(source.shape(cx)?, groups, true);
    !has_layout(cx, source) || is_contiguous().is_some()
}

fn shapes(op: Op, ir: &Ir) -> [&[i64]; 2] {
    [op.operand(ir, 0).ty(ir), op.ty(ir)].map(|ty| ty.shape(ir).unwrap_or_default())
}

fn check_result(op: Op, ir: &Ir, expected: Option<Type>) -> Result {
    let source = op.operand(ir, 0).ty(ir);
    let expected = expected.ok_or_else(|| error!("joins dimensions that are not contiguous in {}", source.show(ir)))?;
    ensure!(op.ty(ir) == expected, "has the type {}, but gives {}", op.ty(ir).show(ir), expected.show(ir));
    Ok(())
}

fn verify_collapse(op: Op, ir: &Ir) -> Result {
    let ([source, result], groups) = (shapes(op, ir), groups_of(op, ir));
    reassociation::verify(source, result, &groups)?;
    check_result(op, ir, collapsed_type(ir, op.operand(ir, 0).ty(ir), &groups))
}

fn verify_expand(op: Op, ir: &Ir) -> Result {
    let ([source, result], groups) = (shapes(op, ir), groups_of(op, ir));
    reassociation::verify(result, source, &groups)?;
    check_result(op, ir, expanded_type(ir, op.operand(ir, 0).ty(ir), result, &groups))?;
    reassociation::verify_output_shape(op, ir).map_err(|mismatch| error!("{}", mismatch.message))
}

fn collapse_before_cast(op: Op, rw: &mut Rewriter) -> Option<()> {
    let source = uncast(rw, op.operand(rw, 0))?;
    let ty = collapsed_type(rw, source.ty(rw), &groups_of(op, rw)).filter(|&ty| crate::can_cast(rw, ty, op.ty(rw)))?;
    if ty == op.ty(rw) {
        rw.set_operand(op, 0, source);
        return Some(());
    }
    let new = COLLAPSE_SHAPE.build().operand(source).prop("reassociation", op.property(rw, "reassociation"));
    replace_with_cast_of(rw, op, new.result(ty))
}

fn expand_before_cast(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (source, groups, mut sizes) =
        (uncast(rw, op.operand(rw, 0))?, groups_of(op, rw), RESHAPES.output_sizes(op, rw));
    let known = source.ty(rw).shape(rw)?;
    for (group, _) in groups.iter().zip(known).filter(|(_, extent)| **extent != DYNAMIC) {
        mixed::fold_constants(rw, &mut sizes[group[0]..][..group.len()], |extent| extent >= 0);
    }
    let shape = mixed::statics(&sizes);
    reassociation::verify(&shape, known, &groups).ok()?;
    let ty = expanded_type(rw, source.ty(rw), &shape, &groups).filter(|&ty| crate::can_cast(rw, ty, op.ty(rw)))?;
    let new = EXPAND_SHAPE.build().operand(source).prop("reassociation", op.property(rw, "reassociation"));
    replace_with_cast_of(rw, op, mixed::add(new.result(ty), rw, "static_output_shape", &sizes))
}
