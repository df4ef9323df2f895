//! The ops and attributes of the dialect, and their rules.

use irpad_eval::Eval;
use irpad_ir::interfaces::function;
use irpad_ir::prelude::*;
use irpad_tensor::destination::Destinations;
use irpad_tensor::mixed;

use crate::{eval, rewrites};

/// On an argument: whether its buffer may be written in place.
pub(crate) const WRITABLE: &str = "bufferization.writable";
/// On an argument: what the function does to its buffer.
pub(crate) const ACCESS: &str = "bufferization.access";
/// On an argument: the layout of its buffer.
pub(crate) const BUFFER_LAYOUT: &str = "bufferization.buffer_layout";

const ALIKE: Traits = Traits::SAME_SHAPE.union(Traits::SAME_ELEMENT_TYPE);

schema! {
    AllocTensor {
        operands { extents[]: INDEX, copy[?]: TENSOR, size_hint[?]: INDEX }
        results { result: RANKED_TENSOR }
        properties { memory_space[?]: AnyAttr }
    }
    CloneBuffer {
        operands { source: MEMREF }
        results { result: MEMREF }
        syntax "$source attr-dict `:` type($source) `to` type($result)"
    }
    Dealloc {
        operands { memrefs[]: MEMREF, conditions[]: I1, retained[]: MEMREF }
        results { owned[]: I1 }
        syntax "(` ` `(` $memrefs^ `:` type($memrefs) `)` `if` ` ` `(` $conditions `)`)?
                (`retain` ` ` `(` $retained^ `:` type($retained) `)`)? attr-dict"
    }
    DeallocTensor {
        operands { tensor: TENSOR }
        syntax "$tensor attr-dict `:` type($tensor)"
    }
    Materialize {
        operands { source: TENSOR, dest: SHAPED }
        results { result[?]: TENSOR }
        properties { restrict: UnitAttr, writable: UnitAttr }
        syntax "$source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest attr-dict
                `:` functional-type(operands, results)"
    }
    ToBuffer {
        operands { tensor: TENSOR }
        results { buffer: MEMREF }
        properties { read_only: UnitAttr }
        syntax "$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($buffer)"
    }
    ToTensor {
        operands { buffer: MEMREF }
        results { result: TENSOR }
        properties { restrict: UnitAttr, writable: UnitAttr }
        syntax "$buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict `:` type($buffer) `to` type($result)"
    }
}

ops! {
    /// A tensor that will get a buffer of its own: without contents, or with those of another.
    ALLOC_TENSOR = OpDef::new("bufferization.alloc_tensor", AllocTensor::SCHEMA)
        .syntax(parse_alloc, print_alloc)
        .verify(verify_alloc)
        .patterns(patterns![rewrites::make_extents_static])
        .with(&Eval(eval::alloc_tensor));
    /// A copy of a memref in new memory.
    CLONE = OpDef::new("bufferization.clone", CloneBuffer::SCHEMA)
        .effects(clone_effects)
        .fold(rewrites::fold_clone)
        .patterns(patterns![rewrites::reuse_freed_buffer])
        .with(&Eval(eval::clone));
    /// Frees each memref whose condition holds and that is not retained, and says which retained ones are now owned.
    DEALLOC = OpDef::new("bufferization.dealloc", Dealloc::SCHEMA)
        .verify(verify_dealloc)
        .infer(|op, ir| Ok(smallvec![Type::I1; Dealloc(op).retained(ir).len()]))
        .patterns(rewrites::OF_DEALLOC)
        .with(&Eval(eval::dealloc));
    /// Frees the buffer that a tensor will get.
    DEALLOC_TENSOR = OpDef::new("bufferization.dealloc_tensor", DeallocTensor::SCHEMA).with(&Eval(|_, _| Ok(())));
    /// Puts the contents of a tensor into a memref, or into the buffer that another tensor will get.
    MATERIALIZE_IN_DESTINATION = OpDef::new("bufferization.materialize_in_destination", Materialize::SCHEMA)
        .is(ALIKE)
        .verify(verify_materialize)
        .effects(materialize_effects)
        .with(&Destinations("dest"))
        .with(&Eval(eval::materialize));
    /// The buffer that a tensor will get.
    TO_BUFFER = OpDef::new("bufferization.to_buffer", ToBuffer::SCHEMA)
        .pure()
        .is(ALIKE)
        .fold(|op, _, rw| Some(op.operand(rw, 0).defined_by(rw, &TO_TENSOR)?.operand(rw, 0).into()))
        .patterns(patterns![rewrites::buffer_of_cast, rewrites::buffer_of_tensor_of_buffer])
        .with(&Eval(eval::to_buffer));
    /// The contents of a memref, as a tensor.
    TO_TENSOR = OpDef::new("bufferization.to_tensor", ToTensor::SCHEMA)
        .is(ALIKE)
        .effects(|op, ir| smallvec![EffectKind::Read.on(op.operand(ir, 0))])
        .fold(rewrites::fold_to_tensor)
        .with(&Eval(eval::to_tensor));
}

fn parse_alloc(p: &mut OpParser, draft: &mut Draft) -> Result {
    draft.add_operands("extents", &p.operand_list("()")?);
    let has_copy = p.eat("copy");
    if has_copy {
        draft.add_operands("copy", &[p.enclosed("()", |p| p.operand())?]);
    }
    if p.eat("size_hint") {
        draft.add_operands("size_hint", &[p.expect("=").and_then(|()| p.operand())?]);
    }
    p.attr_dict(draft)?;
    let ty = [p.colon_type()?];
    draft.add_types("copy", &ty[..usize::from(has_copy)]);
    draft.add_types("result", &ty);
    Ok(())
}

fn print_alloc(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let view = AllocTensor(op);
    p.text("(").values(view.extents(ir)).text(")");
    view.copy(ir).into_iter().fold(&mut *p, |p, copy| p.text(" copy(").value(copy).text(")"));
    view.size_hint(ir).into_iter().fold(&mut *p, |p, hint| p.text(" size_hint=").value(hint));
    p.attr_dict(op, &[]).text(" : ").ty(op.ty(ir));
}

fn verify_alloc(op: Op, ir: &Ir) -> Result {
    let (view, ty) = (AllocTensor(op), op.ty(ir));
    let buffer = ir.memref_type(None, Type::I8, None, view.memory_space(ir));
    buffer.check(ir).map_err(|why| error!("cannot be allocated: {}", why.message))?;
    let Some(copy) = view.copy(ir) else { return mixed::verify_dynamic_extents(ir, ty, view.extents(ir)) };
    ensure!(view.extents(ir).is_empty(), "takes its extents from the tensor that it copies, so it needs no others");
    ensure!(copy.ty(ir) == ty, "has the type {}, but copies a {}", ty.show(ir), copy.ty(ir).show(ir));
    Ok(())
}

fn clone_effects(op: Op, ir: &Ir) -> Effects {
    let result = op.value(ir);
    smallvec![EffectKind::Read.on(op.operand(ir, 0)), EffectKind::Write.on(result), EffectKind::Allocate.on(result)]
}

fn verify_dealloc(op: Op, ir: &Ir) -> Result {
    let (memrefs, conditions) = (Dealloc(op).memrefs(ir).len(), Dealloc(op).conditions(ir).len());
    ensure!(memrefs == conditions, "has {}, but {}", count(memrefs, "memref"), count(conditions, "condition"));
    Ok(())
}

fn materialize_effects(op: Op, ir: &Ir) -> Effects {
    Some(op.operand(ir, 1))
        .filter(|dest| dest.ty(ir).is_memref(ir))
        .map(|dest| EffectKind::Write.on(dest))
        .into_iter()
        .collect()
}

fn verify_materialize(op: Op, ir: &Ir) -> Result {
    let view = Materialize(op);
    irpad_tensor::destination::verify(op, ir)?;
    let (source, dest) = (view.source(ir).ty(ir), view.dest(ir).ty(ir));
    ensure!(source.rank(ir) == dest.rank(ir), "cannot put a {} into a {}", source.show(ir), dest.show(ir));
    if dest.is_memref(ir) {
        ensure!(view.writable(ir), "writes into a memref, which must be marked 'writable'");
    } else {
        ensure!(!view.restrict(ir) && !view.writable(ir), "can only mark a memref as 'restrict' or 'writable'");
    }
    Ok(())
}

pub(crate) fn verify_attr(op: Op, ir: &Ir, name: &str, _: Attr) -> Result {
    ensure!(name == "bufferization.manual_deallocation", "has the attribute '{name}', which no op can have");
    let manages = |effect: &Effect| matches!(effect.kind, EffectKind::Allocate | EffectKind::Free);
    ensure!(
        op.own_effects(ir).is_some_and(|all| all.iter().any(manages)),
        "has '{name}', but neither allocates nor frees"
    );
    Ok(())
}

pub(crate) fn verify_argument_attr(op: Op, ir: &Ir, name: &str, value: Attr) -> Result {
    let (fits, wanted) = match name {
        WRITABLE => (value.as_bool().is_some(), "true or false"),
        ACCESS => (
            matches!(value.as_str(ir), Some("none" | "read" | "write" | "read-write")),
            r#""none", "read", "write" or "read-write""#,
        ),
        BUFFER_LAYOUT => (matches!(value.kind(ir), AttrKind::AffineMap(_) | AttrKind::Strided { .. }), "a layout"),
        _ => bail!("has the argument attribute '{name}', which the dialect does not define"),
    };
    ensure!(fits, "needs '{name}' to be {wanted}, not {}", value.show(ir));
    ensure!(name != WRITABLE || function::body(op, ir).is_some(), "has no body, so '{name}' means nothing");
    Ok(())
}
