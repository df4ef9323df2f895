//! Ops that make and end allocations.

use irpad_base::func::Return;
use irpad_eval::Eval;
use irpad_ir::interfaces::EffectKind::{Allocate, Free};
use irpad_ir::interfaces::RegionBranch;
use irpad_ir::prelude::*;
use irpad_tensor::regroup::has_layout;

use crate::casts::replace_with_cast_of;
use crate::layout::{memory_space, symbol_count};
use crate::{STORE, eval, fold_operand_casts};

property! {
    AlignmentAttr: "an i64 that is a positive power of two", AttrSyntax::Typed(Type::I64), |cx, attr| -> i64 {
        I64Attr::get(cx, attr).filter(|&bytes| bytes > 0 && bytes.count_ones() == 1)
    }
}

const ROW: Rule = MEMREF.ranks(1, 1);

schema! {
    Alloc {
        operands { sizes[]: INDEX, symbols[]: INDEX }
        results { memref: RANKED_MEMREF }
        properties { alignment[?]: AlignmentAttr }
        syntax "`(` $sizes `)` (`` `[` $symbols^ `]`)? attr-dict `:` type($memref)"
    }
    Realloc {
        operands { source: ROW, size[?]: INDEX }
        results { result: ROW }
        properties { alignment[?]: AlignmentAttr }
        syntax "$source (`(` $size^ `)`)? attr-dict `:` type($source) `to` type($result)"
    }
    Dealloc {
        operands { memref: MEMREF }
        syntax "$memref attr-dict `:` type($memref)"
    }
    Scope {
        results { outputs[]: ANY }
        regions { body: Blocks::One }
    }
}

const fn allocation(name: &'static str) -> OpDef {
    OpDef::new(name, Alloc::SCHEMA)
        .effects(|op, ir| smallvec![Allocate.on(op.value(ir))])
        .verify(verify_alloc)
        .with(&Eval(eval::alloc))
        .patterns(patterns![make_constant_sizes_static, erase_if_never_read])
}

ops! {
    /// Allocates unwritten memory on the heap.
    ALLOC = allocation("memref.alloc").result_name("alloc");
    /// Allocates unwritten memory that lasts until the function, loop body or scope around it ends.
    ALLOCA = allocation("memref.alloca").result_name("alloca");
    /// Moves heap memory into an allocation of another size, and frees the old one.
    REALLOC = OpDef::new("memref.realloc", Realloc::SCHEMA)
        .effects(|op, ir| smallvec![Free.on(op.operand(ir, 0)), Allocate.on(op.value(ir))])
        .verify(verify_realloc)
        .with(&Eval(eval::realloc))
        .patterns(patterns![erase_if_never_read]);
    /// Frees heap memory.
    DEALLOC = OpDef::new("memref.dealloc", Dealloc::SCHEMA)
        .effects(|op, ir| smallvec![Free.on(op.operand(ir, 0))])
        .with(&Eval(eval::dealloc))
        .fold(fold_operand_casts);
    /// Runs a region, and ends the stack allocations made in it.
    ALLOCA_SCOPE = OpDef::new("memref.alloca_scope", Scope::SCHEMA)
        .is(Traits::ALLOCATION_SCOPE.union(Traits::RECURSIVE_EFFECTS).union(Traits::NO_REGION_ARGUMENTS))
        .implicit_terminator(&ALLOCA_SCOPE_RETURN)
        .syntax(parse_scope, print_scope)
        .verify_regions(verify_scope)
        .with(&RegionBranch::new(|_, _, from, _| smallvec![from.is_none().then_some(0)]))
        .with(&Eval(eval::scope))
        .patterns(patterns![inline_scope, hoist_allocations]);
    /// Ends the region of a `memref.alloca_scope` with its results.
    ALLOCA_SCOPE_RETURN = OpDef::new("memref.alloca_scope.return", Return::SCHEMA).returns_to(&["memref.alloca_scope"]);
}

/// Checks that there is an operand for each `?` of the result's shape.
pub(crate) fn check_sizes(op: Op, ir: &Ir, sizes: &[Value]) -> Result {
    let wanted = op.ty(ir).shape(ir).unwrap_or_default().iter().filter(|&&extent| extent == DYNAMIC).count();
    ensure!(
        sizes.len() == wanted,
        "is given {}, but {} has {}",
        count(sizes.len(), "size"),
        op.ty(ir).show(ir),
        count(wanted, "dynamic extent")
    );
    Ok(())
}

fn verify_alloc(op: Op, ir: &Ir) -> Result {
    let has_scope = || op.self_and_ancestors(ir).skip(1).any(|around| around.has(ir, Traits::ALLOCATION_SCOPE));
    ensure!(op.is(ir, &ALLOC) || has_scope(), "must be inside a function, or another op that ends stack allocations");
    check_sizes(op, ir, Alloc(op).sizes(ir))?;
    let (given, wanted) = (Alloc(op).symbols(ir).len(), symbol_count(ir, op.ty(ir)));
    ensure!(given == wanted, "is given {}, but its layout has {wanted}", count(given, "symbol"));
    Ok(())
}

/// Checks that a new view or allocation keeps the memory space of its first operand.
pub(crate) fn check_same_space(op: Op, ir: &Ir) -> Result {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.ty(ir));
    ensure!(
        memory_space(ir, from) == memory_space(ir, to),
        "cannot change the memory space, as from {} to {}",
        from.show(ir),
        to.show(ir)
    );
    Ok(())
}

pub(crate) fn check_same_element(op: Op, ir: &Ir) -> Result {
    let (from, to) = (op.operand(ir, 0).ty(ir).element(ir), op.ty(ir).element(ir));
    ensure!(from == to, "cannot change the element type, as from {} to {}", from.show(ir), to.show(ir));
    Ok(())
}

/// Checks that the first operand and the result are row-major.
pub(crate) fn check_plain_layouts(op: Op, ir: &Ir) -> Result {
    for ty in [op.operand(ir, 0).ty(ir), op.ty(ir)] {
        ensure!(!has_layout(ir, ty), "needs memrefs without a layout, not {}", ty.show(ir));
    }
    Ok(())
}

fn verify_realloc(op: Op, ir: &Ir) -> Result {
    check_plain_layouts(op, ir)?;
    check_same_space(op, ir)?;
    check_same_element(op, ir)?;
    check_sizes(op, ir, &op.operands(ir)[1..])
}

fn parse_scope(p: &mut OpParser, draft: &mut Draft) -> Result {
    draft.add_types("outputs", &p.optional_arrow_types()?);
    draft.add_region("body", p.body(&ALLOCA_SCOPE, &[])?);
    p.attr_dict(draft)
}

fn print_scope(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let has_results = !op.results(ir).is_empty();
    p.text(" ");
    if has_results {
        p.text(" -> (").types_of(op.results(ir)).text(")");
    }
    p.text(" ").region(Scope(op).body(ir), RegionStyle::BODY.terminator(has_results)).attr_dict(op, &[]);
}

fn verify_scope(op: Op, ir: &Ir) -> Result {
    let yielded = ir.types_of(Scope(op).body(ir).yielded(ir));
    irpad_ir::interfaces::function::check_types(ir, "result", &op.result_types(ir), "its region yields", &yielded)
}

/// The shape of the result with its constant `sizes` filled in, and the sizes that are left; `None` if that is all.
pub(crate) fn with_constant_sizes(op: Op, ir: &Ir, sizes: &[Value]) -> Option<(Type, Vec<Value>)> {
    let (mut shape, mut left) = (Dims::from_slice(op.ty(ir).shape(ir)?), Vec::new());
    for (extent, &size) in shape.iter_mut().filter(|extent| **extent == DYNAMIC).zip(sizes) {
        match size.constant_i64(ir).filter(|&size| size >= 0) {
            Some(size) => *extent = size,
            None => left.push(size),
        }
    }
    (left.len() < sizes.len()).then(|| (op.ty(ir).with_shape(ir, &shape), left))
}

fn make_constant_sizes_static(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (ty, sizes) = with_constant_sizes(op, rw, Alloc(op).sizes(rw))?;
    let new = op.def(rw).build().operands(&sizes).operands(Alloc(op).symbols(rw));
    replace_with_cast_of(rw, op, new.prop("alignment", op.property(rw, "alignment")).result(ty))
}

fn erase_if_never_read(op: Op, rw: &mut Rewriter) -> Option<()> {
    let memref = op.value(rw);
    let only_writes = |user: Op| user.is(rw, &DEALLOC) || (user.is(rw, &STORE) && user.operand(rw, 0) != memref);
    memref.users(rw).all(only_writes).then_some(())?;
    for user in memref.users(rw).collect::<Vec<_>>() {
        rw.erase_op(user);
    }
    rw.erase_op(op);
    Some(())
}

fn is_last_before_terminator(op: Op, ir: &Ir) -> bool {
    let is_only_block = op.parent_region(ir).is_some_and(|region| region.only_block(ir).is_some());
    is_only_block && op.next(ir).is_some_and(|next| next.next(ir).is_none() && next.might_have(ir, Traits::TERMINATOR))
}

/// Whether an op inside passes `test`, not looking into the ops that end stack allocations themselves.
fn any_in_scope(scope: Op, ir: &Ir, test: impl Fn(Op) -> bool) -> bool {
    let mut walk = Walk::inside(scope);
    while let Some(op) = walk.step(ir) {
        if test(op) {
            return true;
        }
        if op.has(ir, Traits::ALLOCATION_SCOPE) {
            walk.skip_regions();
        }
    }
    false
}

fn inline_scope(op: Op, rw: &mut Rewriter) -> Option<()> {
    let may_allocate = any_in_scope(op, rw, |inner| inner.is(rw, &ALLOCA) || inner.own_effects(rw).is_none());
    let ends_with_parent = op.parent_op(rw)?.has(rw, Traits::ALLOCATION_SCOPE) && is_last_before_terminator(op, rw);
    (!may_allocate || ends_with_parent).then_some(())?;
    rw.replace_with_block(op, Scope(op).body(rw).entry(rw)?, &[]);
    Some(())
}

/// Moves stack allocations out to the next scope, when nothing runs between the end of this one and of that.
fn hoist_allocations(op: Op, rw: &mut Rewriter) -> Option<()> {
    let mut outermost = op;
    loop {
        is_last_before_terminator(outermost, rw).then_some(())?;
        match outermost.parent_op(rw)? {
            parent if parent.has(rw, Traits::ALLOCATION_SCOPE) => break,
            parent => outermost = parent,
        }
    }
    let holder =
        *outermost.regions(rw).iter().find(|region| outermost != op && region.encloses(rw, Scope(op).body(rw)))?;
    let is_movable =
        |inner: &Op| inner.is(rw, &ALLOCA) && !inner.operands(rw).iter().any(|&size| holder.defines(rw, size));
    let moved: Vec<_> = op.post_order(rw).into_iter().filter(is_movable).collect();
    moved.iter().for_each(|&alloca| rw.move_before(alloca, outermost));
    (!moved.is_empty()).then(|| rw.revisit(op))
}
