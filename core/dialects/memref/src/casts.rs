//! Ops that give the same elements under another type, or with a promise about them.

use irpad_eval::Eval;
use irpad_ir::prelude::*;

use crate::layout::{can_cast, knows_as_much, layout_of};

property! {
    AlignedAttr: "an i32 that is a positive power of two", AttrSyntax::Typed(Type::I32), |cx, attr| -> i64 {
        I32Attr::get(cx, attr).filter(|&bytes| bytes > 0 && bytes.count_ones() == 1)
    }
}

schema! {
    Cast {
        operands { source: MEMREF }
        results { dest: MEMREF }
        syntax "$source attr-dict `:` type($source) `to` type($dest)"
    }
    Aligned<T: RANKED_MEMREF> {
        operands { memref: T }
        results { result: T }
        properties { alignment: AlignedAttr }
        syntax "$memref `,` $alignment attr-dict `:` type($memref)"
    }
    Distinct {
        operands { memrefs[]: RANKED_MEMREF }
        results { outputs[]: RANKED_MEMREF }
        syntax "$memrefs attr-dict `:` type($memrefs)"
    }
}

ops! {
    /// Adds or drops static facts about a memref's extents, strides, offset or rank.
    CAST = OpDef::new("memref.cast", Cast::SCHEMA)
        .pure()
        .is(Traits::CAST)
        .result_name("cast")
        .verify(verify_cast)
        .with(&Eval(|op, c| c.identity(op)))
        .fold(fold_operand_casts);
    /// The same memory, seen from another memory space.
    MEMORY_SPACE_CAST = OpDef::new("memref.memory_space_cast", Cast::SCHEMA)
        .pure()
        .is(Traits::CAST)
        .result_name("memspacecast")
        .verify(verify_space_cast)
        .with(&Eval(|op, c| c.identity(op)))
        .fold(fold_space_cast);
    /// Promises that a memref starts at a multiple of some number of bytes.
    ASSUME_ALIGNMENT = OpDef::new("memref.assume_alignment", Aligned::SCHEMA)
        .pure()
        .result_name("assume_align")
        .with(&Eval(|op, c| c.identity(op)))
        .fold(fold_repeated_promise);
    /// Promises that memrefs do not overlap.
    DISTINCT_OBJECTS = OpDef::new("memref.distinct_objects", Distinct::SCHEMA)
        .pure()
        .verify(|op, ir| if op.operands(ir).is_empty() { bail!("needs at least one memref") } else { Ok(()) })
        .infer(|op, query| Ok(op.operand_types(query)))
        .with(&Eval(|op, c| {
            let memrefs = c.regs(op.operands(c.ir));
            c.define_all(op, &memrefs)
        }));
}

fn verify_cast(op: Op, ir: &Ir) -> Result {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.ty(ir));
    ensure!(can_cast(ir, from, to), "cannot cast {} to {}", from.show(ir), to.show(ir));
    Ok(())
}

fn verify_space_cast(op: Op, ir: &Ir) -> Result {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.ty(ir));
    let kept = |ty: Type| (ty.shape(ir), ty.element(ir), layout_of(ir, ty));
    ensure!(kept(from) == kept(to), "changes only the memory space, not {} to {}", from.show(ir), to.show(ir));
    Ok(())
}

/// Creates a `memref.cast`.
pub fn cast(rw: &mut Rewriter, memref: Value, ty: Type) -> Value {
    rw.value(CAST.build().operand(memref).result(ty))
}

/// Replaces `op` with an op whose result has a more static type, and a cast back.
pub(crate) fn replace_with_cast_of(rw: &mut Rewriter, op: Op, new: NewOp) -> Option<()> {
    let sharper = rw.value(new);
    rw.replace_with(op, CAST.build().operand(sharper));
    Some(())
}

/// The operand of the cast behind `memref`, if the cast only forgets facts.
pub fn uncast(ir: &Ir, memref: Value) -> Option<Value> {
    Some(memref.defined_by(ir, &CAST)?.operand(ir, 0)).filter(|source| knows_as_much(ir, source.ty(ir), memref.ty(ir)))
}

/// A fold that makes an op use ranked memrefs instead of casts of them. A stored memref keeps its type.
pub fn fold_operand_casts(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let mut folded = None;
    for position in op.field_positions(rw, "stored").end..op.operands(rw).len() {
        let source = op.operand(rw, position).defined_by(rw, &CAST).map(|cast| cast.operand(rw, 0));
        let still_casts = |source: Value| !op.is(rw, &CAST) || can_cast(rw, source.ty(rw), op.ty(rw));
        if let Some(source) = source.filter(|&source| source.ty(rw).rank(rw).is_some() && still_casts(source))
            && source != op.operand(rw, position)
        {
            rw.set_operand(op, position, source);
            folded = Some(Fold::InPlace);
        }
    }
    folded
}

fn fold_space_cast(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let earlier = op.operand(rw, 0).defined_by(rw, &MEMORY_SPACE_CAST).filter(|&earlier| earlier != op)?;
    rw.set_operand(op, 0, earlier.operand(rw, 0));
    Some(Fold::InPlace)
}

fn fold_repeated_promise(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let earlier: Aligned = op.operand(rw, 0).defining_op(rw)?.cast(rw)?;
    (earlier.alignment(rw) == Aligned(op).alignment(rw)).then(|| earlier.value(rw).into())
}
