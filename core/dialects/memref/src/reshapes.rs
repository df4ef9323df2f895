//! Views that join or split adjacent dimensions.

use irpad_eval::Eval;
use irpad_ir::prelude::*;
use irpad_tensor::mixed::INDEX_LIST;
use irpad_tensor::reassociation::{self, Groups, ReassociationAttr, collapsed_shape, groups_of};

use crate::layout::{STRIDED, Strided, is_plain, retyped, times};
use crate::{cast, eval, uncast};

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
        .patterns(patterns![collapse_before_cast]);
    /// A view that splits dimensions.
    EXPAND_SHAPE = OpDef::new("memref.expand_shape", Expand::SCHEMA)
        .pure()
        .result_name("expand_shape")
        .verify(verify_expand)
        .with(&Eval(eval::expand));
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
    Some(retyped(cx, source, shape, (!is_plain(cx, source)).then(|| layout.expanded(shape, groups).attr(cx))))
}

/// The type of a collapse, unless a group is known to have gaps. `groups` must fit the source's rank.
pub fn collapsed_type(cx: &Context, source: Type, groups: &Groups) -> Option<Type> {
    let shape = source.shape(cx)?;
    let layout = if is_plain(cx, source) {
        None
    } else {
        Some(Strided::of(cx, source)?.collapsed(shape, groups, false)?.attr(cx))
    };
    Some(retyped(cx, source, &collapsed_shape(shape, groups), layout))
}

/// Whether the type alone shows that no group has gaps.
pub fn is_surely_collapsible(cx: &Context, source: Type, groups: &Groups) -> bool {
    let is_contiguous = || Strided::of(cx, source)?.collapsed(source.shape(cx)?, groups, true);
    is_plain(cx, source) || is_contiguous().is_some()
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
    let view = rw.value(
        COLLAPSE_SHAPE.build().operand(source).prop("reassociation", op.property(rw, "reassociation")).result(ty),
    );
    let same = cast(rw, view, op.ty(rw));
    rw.replace_op(op, &[same]);
    Some(())
}
