//! Canonicalizations of branches: taking known ways, and skipping blocks that only pass control on.

use irpad_base::{arith, ub};
use irpad_ir::prelude::*;
use rustc_hash::FxHashSet;

use super::{BR, COND_BR, Case, CondBr, Edge, SWITCH, Switch, br, cond_br, switch};

pub(super) const OF_ASSERT: &[Pattern] = patterns![erase_true_assertion];
pub(super) const OF_BR: &[Pattern] = patterns![merge_only_successor, skip_forwarding_block];
pub(super) const OF_COND_BR: &[Pattern] = patterns![
    take_constant_branch,
    skip_forwarding_blocks,
    join_equal_targets,
    repeat_earlier_decision,
    propagate_condition_to_targets,
    avoid_unreachable_target,
];
pub(super) const OF_SWITCH: &[Pattern] = patterns![
    jump_to_only_default,
    drop_cases_like_default,
    take_constant_branch,
    skip_forwarding_cases,
    repeat_earlier_switch,
];

const LONG_BLOCK: usize = 128;

fn erase_true_assertion(op: Op, rw: &mut Rewriter) -> Option<()> {
    (op.operand(rw, 0).constant(rw)? == Attr::TRUE).then(|| rw.erase_op(op))
}

/// The one edge into a block: the branch, and which of its successors it is.
fn only_edge(ir: &Ir, block: Block) -> Option<(Op, usize)> {
    let mut edges = block.incoming(ir);
    edges.next().filter(|_| edges.next().is_none())
}

fn jump(op: Op, rw: &mut Rewriter, successor: usize) {
    rw.replace_with(op, br(&Edge::of(op, rw, successor)));
}

fn merge_only_successor(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (block, Edge { target, arguments }) = (op.block(rw)?, Edge::of(op, rw, 0));
    only_edge(rw, target).filter(|_| target != block)?;
    arguments.iter().all(|value| value.block(rw) != Some(target)).then_some(())?;
    // A long block waits until this one has joined its own predecessor, so that it moves once.
    let will_move = only_edge(rw, block).is_some_and(|(branch, _)| branch.is(rw, &BR));
    (!will_move || target.ops(rw).nth(LONG_BLOCK).is_none()).then_some(())?;
    rw.erase_op(op);
    rw.inline_block(target, Cursor { block, before: None }, &arguments);
    Some(())
}

/// Where an edge leads in the end, if its target does nothing but jump on. `None` too for a ring of such blocks.
fn skip_forwarding(ir: &Ir, edge: &Edge) -> Option<Edge> {
    let jump_of = |block: Block| block.only_op(ir).filter(|op| op.is(ir, &BR));
    jump_of(edge.target)?;
    let (mut seen, mut block) = (FxHashSet::default(), edge.target);
    while let Some(jump) = jump_of(block) {
        seen.insert(block).then_some(())?;
        block = jump.successors(ir)[0];
    }
    let step = |edge: &Edge| {
        let jump = jump_of(edge.target)?;
        edge.target.arguments(ir).iter().flat_map(|value| value.users(ir)).all(|user| user == jump).then_some(())?;
        let passed = |&value: &Value| match value.argument_of(ir) == Some(edge.target) {
            true => edge.arguments[value.position(ir)],
            false => value,
        };
        Some(Edge { target: jump.successors(ir)[0], arguments: jump.operands(ir).iter().map(passed).collect() })
    };
    std::iter::successors(step(edge), step).last()
}

/// Applies [`skip_forwarding`] to each edge, if it applies to any.
fn shorten<'e>(ir: &Ir, edges: impl IntoIterator<Item = &'e mut Edge>) -> Option<()> {
    let shortened = edges.into_iter().filter_map(|edge| skip_forwarding(ir, edge).map(|shorter| *edge = shorter));
    (shortened.count() > 0).then_some(())
}

fn skip_forwarding_block(op: Op, rw: &mut Rewriter) -> Option<()> {
    let edge = skip_forwarding(rw, &Edge::of(op, rw, 0))?;
    rw.replace_with(op, br(&edge));
    Some(())
}

fn take_constant_branch(op: Op, rw: &mut Rewriter) -> Option<()> {
    let successor = (op.interface::<Branch>(rw)?.taken)(op, rw, &[op.operand(rw, 0).constant(rw)])?;
    jump(op, rw, successor);
    Some(())
}

fn skip_forwarding_blocks(op: Op, rw: &mut Rewriter) -> Option<()> {
    let mut edges = [0, 1].map(|successor| Edge::of(op, rw, successor));
    shorten(rw, &mut edges)?;
    rw.replace_with(op, cond_br(op.operand(rw, 0), &edges[0], &edges[1]).prop("weights", op.property(rw, "weights")));
    Some(())
}

fn join_equal_targets(op: Op, rw: &mut Rewriter) -> Option<()> {
    let [mut edge, other] = [0, 1].map(|successor| Edge::of(op, rw, successor));
    let is_alone = || edge.target.incoming(rw).all(|(branch, _)| branch == op);
    (edge.target == other.target && (edge == other || is_alone())).then_some(())?;
    for (value, &other) in edge.arguments.iter_mut().zip(&other.arguments).filter(|(a, b)| *a != *b) {
        *value = rw.value(arith::SELECT.build().operands(&[op.operand(rw, 0), *value, other]).result(other.ty(rw)));
    }
    rw.replace_with(op, br(&edge));
    Some(())
}

/// The only edge into the block of `op`, if it comes from an op of the same kind on the same value.
fn earlier_decision(ir: &Ir, op: Op, def: &OpDef) -> Option<(Op, usize)> {
    only_edge(ir, op.block(ir)?)
        .filter(|(earlier, _)| earlier.is(ir, def) && earlier.operand(ir, 0) == op.operand(ir, 0))
}

fn repeat_earlier_decision(op: Op, rw: &mut Rewriter) -> Option<()> {
    earlier_decision(rw, op, &COND_BR).map(|(_, successor)| jump(op, rw, successor))
}

fn propagate_condition_to_targets(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (condition, mut changed) = (CondBr(op).condition(rw), false);
    (!condition.has_one_use(rw)).then_some(())?;
    for (successor, holds) in [(0, true), (1, false)] {
        let target = op.successors(rw)[successor];
        let operands = target.ops(rw).flat_map(|user| user.operand_uses(rw).zip(user.operands(rw)));
        let is_known = only_edge(rw, target).is_some() && condition.block(rw) != Some(target);
        let uses: Vec<_> =
            operands.take_while(|_| is_known).filter(|each| *each.1 == condition).map(|each| each.0).collect();
        if !uses.is_empty() {
            let constant = arith::constant(rw, Attr::bool(holds));
            uses.into_iter().for_each(|used| rw.set_use(used, constant));
            changed = true;
        }
    }
    changed.then_some(())
}

fn avoid_unreachable_target(op: Op, rw: &mut Rewriter) -> Option<()> {
    let is_unreachable = |block: &Block| block.only_op(rw).is_some_and(|only| only.is(rw, &ub::UNREACHABLE));
    op.successors(rw).iter().position(is_unreachable).map(|avoided| jump(op, rw, 1 - avoided))
}

fn jump_to_only_default(op: Op, rw: &mut Rewriter) -> Option<()> {
    Switch(op).targets(rw).is_empty().then(|| jump(op, rw, 0))
}

fn replace_switch(op: Op, rw: &mut Rewriter, default: &Edge, cases: &[Case]) -> Option<()> {
    let new = switch(rw, op.operand(rw, 0), default, cases).ok()?;
    rw.replace_with(op, new);
    Some(())
}

fn retain_cases(op: Op, rw: &mut Rewriter, keep: impl FnMut(&Case) -> bool) -> Option<()> {
    let mut cases = Switch(op).cases(rw);
    cases.retain(keep);
    (cases.len() < Switch(op).targets(rw).len()).then_some(())?;
    replace_switch(op, rw, &Edge::of(op, rw, 0), &cases)
}

fn drop_cases_like_default(op: Op, rw: &mut Rewriter) -> Option<()> {
    // Of two cases with one value the first counts, so dropping it must not uncover the second.
    let (default, cases) = (Edge::of(op, rw, 0), Switch(op).cases(rw));
    let others: FxHashSet<_> = cases.into_iter().filter(|case| case.1 != default).map(|case| case.0).collect();
    retain_cases(op, rw, |case| others.contains(&case.0))
}

fn skip_forwarding_cases(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (mut default, mut cases) = (Edge::of(op, rw, 0), Switch(op).cases(rw));
    shorten(rw, cases.iter_mut().map(|case| &mut case.1).chain([&mut default]))?;
    replace_switch(op, rw, &default, &cases)
}

/// After a case of a switch on the same flag, the flag is known. After its default, that switch's cases cannot occur.
fn repeat_earlier_switch(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (earlier, successor) = earlier_decision(rw, op, &SWITCH)?;
    let Some(case) = successor.checked_sub(1) else {
        let excluded: FxHashSet<_> = Switch(earlier).case_values(rw).collect();
        return retain_cases(op, rw, |case| !excluded.contains(&case.0));
    };
    let flag = Switch(earlier).values(rw)?.int_at(case as u64);
    let taken = Switch(op).case_values(rw).position(|value| value == flag).map_or(0, |case| case + 1);
    jump(op, rw, taken);
    Some(())
}
