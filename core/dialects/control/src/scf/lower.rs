//! `convert-scf-to-cf`: parallel loops become `scf.for`, and then every region becomes blocks.

use irpad_base::arith::{self, IntPredicate};
use irpad_ir::prelude::*;

use super::rewrites::end_of;
use super::*;
use crate::cf::{self, Edge};

pub static CONVERT_SCF_TO_CF: PassDef = PassDef {
    title: "SCFToControlFlowPass",
    dialects: &["scf"],
    options: &[PassOption::new(
        "allow-pattern-rollback",
        OptionKind::Flag,
        "true",
        "Makes no difference to the result",
    )],
    ..PassDef::new("convert-scf-to-cf", "Turns loops and conditionals into blocks and branches", run)
};

type Lowering = (&'static OpDef, fn(Op, &mut Rewriter) -> Option<()>);

static TO_LOOPS: [Lowering; 3] = [(&IF, drop_negation), (&FORALL, forall_to_loops), (&PARALLEL, parallel_to_loops)];
static TO_BLOCKS: [Lowering; 5] = [
    (&FOR, for_loop),
    (&IF, if_else),
    (&WHILE, while_loop),
    (&EXECUTE_REGION, execute_region),
    (&INDEX_SWITCH, index_switch),
];

fn run(root: Op, rw: &mut Rewriter, _: &PassOptions) -> Result {
    if let Some(op) = root.pre_order(rw).find(|op| op.is(rw, &FORALL) && !op.results(rw).is_empty()) {
        return Err(op.error(rw, "has shared tensors, so it must be bufferized before it can become branches"));
    }
    if let Some((op, parent)) = root.pre_order(rw).find_map(|op| Some((op, holder_of_one_block(rw, op)?))) {
        return Err(op.error(rw, format!("cannot become branches inside '{}', which holds one block", parent.name(rw))));
    }
    for lowerings in [&TO_LOOPS[..], &TO_BLOCKS] {
        let lowering = |op: Op| Some((op, lowerings.iter().find(|each| op.is(rw, each.0))?.1));
        // Last first, so that splitting a block moves each op only once.
        for (op, lower) in root.pre_order(rw).filter_map(lowering).collect::<Vec<_>>().into_iter().rev() {
            rw.focus(op);
            lower(op, rw).ok_or_else(|| op.error(rw, "cannot be turned into branches here"))?;
        }
    }
    Ok(())
}

/// The op around one that is to be lowered, if that stays and has no room for more blocks.
fn holder_of_one_block(ir: &Ir, op: Op) -> Option<Op> {
    let is_lowered = |op: Op| TO_LOOPS.iter().chain(&TO_BLOCKS).any(|each| op.is(ir, each.0));
    let parent = op.parent_op(ir).filter(|&parent| is_lowered(op) && !is_lowered(parent) && !parent.is(ir, &REDUCE))?;
    let is_limited =
        parent.def(ir).schema.regions.iter().any(|field| matches!(field.rule, Blocks::One | Blocks::AtMostOne));
    (is_limited || parent.has(ir, Traits::SINGLE_BLOCK)).then_some(parent)
}

fn drop_negation(op: Op, rw: &mut Rewriter) -> Option<()> {
    rw.fold_with_constants(op);
    Some(())
}

/// Moves the body of a parallel loop to the cursor, and returns `totals` combined with what it gives.
pub(super) fn inline_iteration(
    view: Parallel,
    rw: &mut Rewriter,
    counters: &[Value],
    totals: &[Value],
) -> Option<Values> {
    let (cursor, reduce) = (rw.cursor()?, end_of(view.body(rw), rw)?);
    rw.inline_block(view.body(rw).entry(rw)?, cursor, counters);
    let mut combined = Values::new();
    for (at, &total) in totals.iter().enumerate() {
        let (block, end) = (reduce.regions(rw)[at].entry(rw)?, end_of(reduce.regions(rw)[at], rw)?);
        rw.inline_block(block, cursor, &[total, reduce.operand(rw, at)]);
        combined.push(end.operand(rw, 0));
        rw.erase_op(end);
    }
    rw.erase_op(reduce);
    Some(combined)
}

fn parallel_to_loops(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (view, inits) = (Parallel(op), Values::from_slice(Parallel(op).inits(rw)));
    let body = |rw: &mut Rewriter, counters: &[Value], totals: &[Value]| {
        inline_iteration(view, rw, counters, totals).unwrap_or_default()
    };
    let results = loop_nest(rw, &view.bounds(rw), &inits, body);
    rw.replace_op(op, &results);
    Some(())
}

fn forall_to_loops(op: Op, rw: &mut Rewriter) -> Option<()> {
    let [lower, upper, step] = Forall(op)
        .bounds(rw)
        .map(|list| list.into_iter().map(|bound| arith::mixed_index(rw, bound)).collect::<Values>());
    let bounds: Vec<_> = (0..step.len()).map(|at| [lower[at], upper[at], step[at]]).collect();
    let body = Forall(op).body(rw).entry(rw)?;
    rw.erase_op(body.last_op(rw)?);
    loop_nest(rw, &bounds, &[], |rw, counters, _| {
        rw.cursor().into_iter().for_each(|cursor| rw.inline_block(body, cursor, counters));
        Values::new()
    });
    rw.erase_op(op);
    Some(())
}

/// The two halves of the block that an op was in, which is now the first op of `rest`.
#[derive(Clone, Copy)]
struct Gap {
    region: Region,
    start: Block,
    rest: Block,
}

impl Gap {
    fn open(op: Op, rw: &mut Rewriter) -> Option<Gap> {
        let (region, start) = (op.parent_region(rw)?, op.block(rw)?);
        Some(Gap { region, start, rest: rw.split_block(start, Some(op)) })
    }

    /// Moves a region's blocks to just before `exit`, where its yields then go. Returns the way in.
    fn fill(self, rw: &mut Rewriter, source: Region, exit: Block) -> Edge {
        let entry = source.entry(rw).unwrap_or(exit);
        let ends = source.blocks(rw).filter_map(|block| block.last_op(rw));
        for end in ends.filter(|end| end.is(rw, &YIELD)).collect::<Vec<_>>() {
            rw.go_before(end);
            rw.replace_with(end, cf::br(&Edge::new(exit, end.operands(rw))));
        }
        rw.move_blocks(source, self.region, Some(exit));
        Edge::new(entry, &[])
    }

    /// Ends the first half with a branch, and replaces the op with new arguments of `exit`.
    fn close(self, op: Op, rw: &mut Rewriter, branch: NewOp, exit: Block) {
        rw.go_to_end(self.start);
        rw.create(branch);
        let results: Values = op.result_types(rw).into_iter().map(|ty| rw.add_argument(exit, ty)).collect();
        rw.replace_op(op, &results);
    }
}

/// The attributes for LLVM, which belong on the branch that closes a loop.
fn loop_annotations(op: Op, ir: &Ir) -> Attr {
    ir.dict_attr(op.attr_entries(ir).iter().copied().filter(|entry| entry.1.show(ir).starts_with("#llvm.")))
}

fn for_loop(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (view, body, gap) = (For(op), For(op).body(rw), Gap::open(op, rw)?);
    let (header, end, counter) = (body.entry(rw)?, end_of(body, rw)?, view.counter(rw));
    let first = rw.split_block(header, header.first_op(rw));
    rw.move_blocks(body, gap.region, Some(gap.rest));
    rw.go_before(end);
    let next = rw.value(arith::ADDI.build().operands(&[counter, view.step(rw)]));
    let again = Edge::new(header, &[&[next], end.operands(rw)].concat());
    rw.replace_with(end, cf::br(&again).attrs(loop_annotations(op, rw)));
    rw.go_to_end(gap.start);
    rw.create(cf::br(&Edge::new(header, &[&[view.lower(rw)], view.inits(rw)].concat())));
    rw.go_to_end(header);
    let less = if view.is_unsigned(rw) { IntPredicate::Ult } else { IntPredicate::Slt };
    let goes_on = rw.value(arith::cmpi(rw, less, counter, view.upper(rw)));
    rw.create(cf::cond_br(goes_on, &Edge::new(first, &[]), &Edge::new(gap.rest, &[])));
    rw.replace_op(op, &Values::from_slice(&header.arguments(rw)[1..]));
    Some(())
}

fn if_else(op: Op, rw: &mut Rewriter) -> Option<()> {
    let gap = Gap::open(op, rw)?;
    let mut exit = gap.rest;
    if !op.results(rw).is_empty() {
        exit = rw.add_block(gap.region, Some(gap.rest), &[]);
        rw.create(cf::br(&Edge::new(gap.rest, &[])));
    }
    let [then, otherwise] = [0, 1].map(|at| gap.fill(rw, op.regions(rw)[at], exit));
    gap.close(op, rw, cf::cond_br(op.operand(rw, 0), &then, &otherwise), exit);
    Some(())
}

fn while_loop(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (before, after, gap) = (While(op).before(rw), While(op).after(rw), Gap::open(op, rw)?);
    let (header, body, test, end) =
        (before.entry(rw)?, after.entry(rw)?, Condition(end_of(before, rw)?), end_of(after, rw)?);
    let (passed, annotations) = (Values::from_slice(test.values(rw)), loop_annotations(op, rw));
    let only_repeats = body.only_op(rw) == Some(end) && end.operands(rw) == body.arguments(rw);
    let on_true = Edge::new(if only_repeats { header } else { body }, &passed);
    let decide = cf::cond_br(test.condition(rw), &on_true, &Edge::new(gap.rest, &[]));
    rw.move_blocks(before, gap.region, Some(gap.rest));
    rw.aside(|rw| {
        rw.focus(*test);
        rw.replace_with(*test, if only_repeats { decide.attrs(annotations) } else { decide });
    });
    if !only_repeats {
        rw.move_blocks(after, gap.region, Some(gap.rest));
        rw.aside(|rw| {
            rw.focus(end);
            rw.replace_with(end, cf::br(&Edge::new(header, end.operands(rw))).attrs(annotations));
        });
    }
    rw.go_to_end(gap.start);
    rw.create(cf::br(&Edge::new(header, op.operands(rw))));
    rw.replace_op(op, &passed);
    Some(())
}

pub(super) fn execute_region(op: Op, rw: &mut Rewriter) -> Option<()> {
    let gap = Gap::open(op, rw)?;
    let entry = gap.fill(rw, ExecuteRegion(op).body(rw), gap.rest);
    gap.close(op, rw, cf::br(&entry), gap.rest);
    Some(())
}

fn index_switch(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (view, gap) = (IndexSwitch(op), Gap::open(op, rw)?);
    let numbers = view.cases(rw).to_vec();
    let mut cases = Vec::new();
    for (at, number) in numbers.into_iter().enumerate() {
        cases.push((rw.i64_attr(number).as_int(rw)?.clone(), gap.fill(rw, view.bodies(rw)[at], gap.rest)));
    }
    let default = gap.fill(rw, view.default(rw), gap.rest);
    rw.go_to_end(gap.start);
    let flag = rw.value(arith::INDEX_CAST.build().operand(view.flag(rw)).result(Type::I64));
    gap.close(op, rw, cf::switch(rw, flag, &default, &cases).ok()?, gap.rest);
    Some(())
}
