//! Ops that read and write memory.

use irpad_base::arith::AtomicKind;
use irpad_eval::Eval;
use irpad_ir::interfaces::EffectKind::{Read, Write};
use irpad_ir::prelude::*;

use crate::allocation::AlignmentAttr;
use crate::{eval, fold_operand_casts, uncast};

const NUMBER: Rule = Rule::OneOf(&[SIGNLESS_INT, FLOAT]);
const NUMBERS: Rule = NUMBER.memref().ranked();

property! {
    LocalityAttr: "an i32 from 0 to 3", AttrSyntax::Typed(Type::I32), |cx, attr| -> i64 {
        I32Attr::get(cx, attr).filter(|level| (0..=3).contains(level))
    }
}

schema! {
    Load<T: RANKED_MEMREF> {
        operands { memref: T, indices[]: INDEX }
        results { result: T.element() }
        properties { nontemporal[?]: BoolAttr = "false", alignment[?]: AlignmentAttr }
        syntax "$memref `[` $indices `]` attr-dict `:` type($memref)"
    }
    Store<T: RANKED_MEMREF> {
        operands { stored: T.element(), memref: T, indices[]: INDEX }
        properties { nontemporal[?]: BoolAttr = "false", alignment[?]: AlignmentAttr }
        syntax "$stored `,` $memref `[` $indices `]` attr-dict `:` type($memref)"
    }
    Transfer {
        operands { source: MEMREF, target: MEMREF }
        syntax "$source `,` $target attr-dict `:` type($source) `to` type($target)"
    }
    Prefetch {
        operands { memref: RANKED_MEMREF, indices[]: INDEX }
        properties {
            is_write as "isWrite": BoolAttr,
            locality as "localityHint": LocalityAttr,
            is_data as "isDataCache": BoolAttr,
        }
        syntax "$memref `[` $indices `]` `,` custom<PrefetchHints>($is_write, $locality, $is_data) attr-dict `:` type($memref)"
        directives [&PREFETCH_HINTS]
    }
    Atomic<T: NUMBERS> {
        operands { operand_value: T.element(), memref: T, indices[]: INDEX }
        results { result: T.element() }
        properties { kind: AtomicKind }
        syntax "$kind $operand_value `,` $memref `[` $indices `]` attr-dict
                `:` `(` type($operand_value) `,` type($memref) `)` `->` type($result)"
    }
    GenericAtomic<T: NUMBERS> {
        operands { memref: T, indices[]: INDEX }
        results { result: T.element() }
        regions { body: Blocks::One }
        syntax "$memref `[` $indices `]` `:` type($memref) $body attr-dict"
    }
    AtomicYield {
        operands { updated: ANY }
        syntax "$updated attr-dict `:` type($updated)"
    }
}

fn memref_of(op: Op, ir: &Ir) -> Value {
    op.field(ir, "memref")[0]
}

const fn indexed(name: &'static str, schema: &'static Schema) -> OpDef {
    OpDef::new(name, schema).verify(verify_indices).fold(fold_operand_casts)
}

const fn update(name: &'static str, schema: &'static Schema) -> OpDef {
    OpDef::new(name, schema)
        .effects(|op, ir| smallvec![Read.on(memref_of(op, ir)), Write.on(memref_of(op, ir))])
        .with(&Eval(eval::atomic))
}

ops! {
    /// Reads an element.
    LOAD = indexed("memref.load", Load::SCHEMA).effects(|op, ir| smallvec![Read.on(op.operand(ir, 0))]).with(&Eval(eval::load));
    /// Writes an element.
    STORE = indexed("memref.store", Store::SCHEMA)
        .effects(|op, ir| smallvec![Write.on(op.operand(ir, 1))])
        .with(&Eval(eval::store));
    /// Copies every element to a memref of the same shape.
    COPY = OpDef::new("memref.copy", Transfer::SCHEMA)
        .is(Traits::SAME_ELEMENT_TYPE.union(Traits::SAME_SHAPE))
        .effects(|op, ir| smallvec![Read.on(op.operand(ir, 0)), Write.on(op.operand(ir, 1))])
        .with(&Eval(eval::copy))
        .fold(fold_copy)
        .patterns(patterns![erase_idle_copy]);
    /// Hints that an element will be needed.
    PREFETCH = indexed("memref.prefetch", Prefetch::SCHEMA)
        .effects(|op, ir| smallvec![Write.on(op.operand(ir, 0))])
        .with(&Eval(|_, _| Ok(())));
    /// Combines an element with a value in one step, and gives the old element.
    ATOMIC_RMW = update("memref.atomic_rmw", Atomic::SCHEMA).verify(verify_atomic).fold(fold_operand_casts);
    /// Replaces an element in one step with what a region makes of it, and gives the old element.
    GENERIC_ATOMIC_RMW = update("memref.generic_atomic_rmw", GenericAtomic::SCHEMA)
        .implicit_terminator(&ATOMIC_YIELD)
        .verify(verify_generic_atomic);
    /// Ends the region of a `memref.generic_atomic_rmw` with the new element.
    ATOMIC_YIELD = OpDef::new("memref.atomic_yield", AtomicYield::SCHEMA)
        .returns_to(&["memref.generic_atomic_rmw"])
        .verify(verify_atomic_yield);
}

fn parse_choice(p: &mut OpParser, [yes, no]: [&str; 2]) -> Result<Attr> {
    let is_yes = p.eat(yes);
    if is_yes || p.eat(no) { Ok(Attr::bool(is_yes)) } else { Err(p.expected(&format!("'{yes}' or '{no}'"))) }
}

/// `read, locality<3>, data`
pub static PREFETCH_HINTS: Directive = Directive {
    name: "PrefetchHints",
    parse: |p, draft, _| {
        draft.set("isWrite", parse_choice(p, ["write", "read"])?);
        p.expect(",")?;
        p.expect("locality")?;
        draft.set("localityHint", p.enclosed("<>", |p| p.attr_of_type(Type::I32))?);
        p.expect(",")?;
        draft.set("isDataCache", parse_choice(p, ["data", "instr"])?);
        Ok(())
    },
    print: |op, ir, p, _| {
        let holds = |name| op.property(ir, name) == Some(Attr::bool(true));
        let locality = op.property(ir, "localityHint").and_then(|level| level.as_i64(ir)).unwrap_or_default();
        p.text(if holds("isWrite") { "write" } else { "read" }).text(", locality<").int(locality);
        p.text(if holds("isDataCache") { ">, data" } else { ">, instr" });
    },
};

pub(crate) fn check_indices(ir: &Ir, memref: Value, indices: &[Value]) -> Result {
    let (ty, given) = (memref.ty(ir), indices.len());
    ensure!(
        ty.rank(ir) == Some(given),
        "has {}, but {} needs one for each dimension",
        count(given, "subscript"),
        ty.show(ir)
    );
    Ok(())
}

fn verify_indices(op: Op, ir: &Ir) -> Result {
    check_indices(ir, memref_of(op, ir), op.field(ir, "indices"))
}

fn verify_atomic(op: Op, ir: &Ir) -> Result {
    let kind = Atomic(op).kind(ir);
    ensure!(kind.applies_to(ir, op.ty(ir)), "cannot apply '{}' to {}", kind.word(), op.ty(ir).show(ir));
    verify_indices(op, ir)
}

fn verify_generic_atomic(op: Op, ir: &Ir) -> Result {
    let body = GenericAtomic(op).body(ir);
    let arguments = ir.types_of(body.arguments(ir));
    let (wanted, given) = (op.ty(ir).show(ir), show_types(ir, &arguments));
    ensure!(arguments[..] == [op.ty(ir)], "needs a region that takes one {wanted}, not {given}");
    match body.pre_order(ir).find(|inner| !inner.has_no_effects(ir)) {
        Some(inner) => Err(inner.error(ir, "has effects, so it cannot be part of an atomic update")),
        None => verify_indices(op, ir),
    }
}

fn verify_atomic_yield(op: Op, ir: &Ir) -> Result {
    let wanted = op.parent_op(ir).map(|parent| parent.result_types(ir)).unwrap_or_default();
    irpad_ir::interfaces::function::check_types(ir, "operand", &op.operand_types(ir), "the update gives", &wanted)
}

fn fold_copy(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let (position, source) = (0..2).find_map(|position| Some((position, uncast(rw, op.operand(rw, position))?)))?;
    rw.set_operand(op, position, source);
    Some(Fold::InPlace)
}

fn erase_idle_copy(op: Op, rw: &mut Rewriter) -> Option<()> {
    let is_empty = op.operands(rw).iter().any(|memref| memref.ty(rw).shape(rw).is_some_and(|shape| shape.contains(&0)));
    (is_empty || op.operand(rw, 0) == op.operand(rw, 1)).then(|| rw.erase_op(op))
}
