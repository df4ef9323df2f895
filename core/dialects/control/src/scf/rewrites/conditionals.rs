//! Simplifying `scf.if`, `scf.index_switch` and `scf.execute_region`.

use irpad_base::arith;
use irpad_ir::interfaces::RegionBranch;
use irpad_ir::prelude::*;

use super::{does_nothing, end_of, is_inside};
use crate::scf::{EXECUTE_REGION, ExecuteRegion, IF, If, Values, YIELD, lower, yield_values};

/// From this many ops or uses on, a pattern takes care not to go through them all.
const MANY: usize = 128;

/// `x`, for the value `x ^ true`.
fn negated(ir: &Ir, value: Value) -> Option<Value> {
    let xor = value.defined_by(ir, &arith::XORI)?;
    (xor.operand(ir, 1).constant(ir)? == Attr::TRUE).then(|| xor.operand(ir, 0))
}

fn select(rw: &mut Rewriter, condition: Value, if_true: Value, if_false: Value) -> Value {
    rw.value(arith::SELECT.build().operands(&[condition, if_true, if_false]).result(if_true.ty(rw)))
}

/// A `scf.if` with empty regions.
fn new_if(rw: &mut Rewriter, condition: Value, results: &[Type]) -> If {
    If(rw.create(IF.build().operand(condition).results(results)))
}

fn set_yielded(rw: &mut Rewriter, region: Region, values: &[Value]) {
    if let Some(end) = end_of(region, rw) {
        rw.go_before(end);
        rw.replace_with(end, YIELD.build().operands(values));
    }
}

/// Swaps the regions of an `if` on a negation.
pub(in crate::scf) fn fold_if(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let (then, otherwise) = (If(op).then(rw), If(op).otherwise(rw));
    let (first, second, condition) = (then.entry(rw)?, otherwise.entry(rw)?, negated(rw, op.operand(rw, 0))?);
    rw.set_operand(op, 0, condition);
    rw.move_block(first, otherwise, None);
    rw.move_block(second, then, None);
    Some(Fold::InPlace)
}

pub(super) fn combine_adjacent_ifs(op: Op, rw: &mut Rewriter) -> Option<()> {
    let first = op.prev(rw)?.cast::<If>(rw)?;
    // The results of a long run of ifs would pile up, so the unused ones go first.
    (op.results(rw).len() < MANY || op.results(rw).iter().all(|result| !result.is_unused(rw))).then_some(())?;
    let (condition, other) = (first.condition(rw), op.operand(rw, 0));
    let mut later = [If(op).then(rw), If(op).otherwise(rw)];
    if condition != other {
        (negated(rw, other) == Some(condition) || negated(rw, condition) == Some(other)).then_some(())?;
        later.reverse();
    }
    let earlier = [first.then(rw), first.otherwise(rw)];
    for (earlier, later) in earlier.into_iter().zip(later) {
        for (at, yielded) in Values::from_slice(earlier.yielded(rw)).into_iter().enumerate() {
            rw.replace_uses_if(first.results(rw)[at], yielded, |ir, used| is_inside(ir, used.owner(ir), later));
        }
    }
    let combined = new_if(rw, condition, &[first.result_types(rw), op.result_types(rw)].concat());
    for (at, (earlier, later)) in earlier.into_iter().zip(later).enumerate() {
        let region = combined.regions(rw)[at];
        rw.move_blocks(earlier, region, None);
        let (Some(end), Some(block)) = (end_of(region, rw), later.entry(rw)) else {
            rw.move_blocks(later, region, None);
            continue;
        };
        let yielded = [end.operands(rw), later.yielded(rw)].concat();
        if block.ops(rw).nth(MANY).is_some() {
            rw.inline_block(end.block(rw)?, Cursor { block, before: block.first_op(rw) }, &[]);
            rw.move_block(block, region, None);
        } else {
            rw.inline_block(block, Cursor { block: end.block(rw)?, before: None }, &[]);
        }
        set_yielded(rw, region, &yielded);
        rw.erase_op(end);
    }
    let results = Values::from_slice(combined.results(rw));
    let (of_first, of_second) = results.split_at(first.results(rw).len());
    rw.replace_op(*first, of_first);
    rw.replace_op(op, of_second);
    Some(())
}

pub(super) fn combine_nested_ifs(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (outer, then) = (If(op), If(op).then(rw));
    let inner = then.entry(rw)?.first_op(rw).filter(|first| first.next(rw) == end_of(then, rw))?.cast::<If>(rw)?;
    (does_nothing(outer.otherwise(rw), rw) && does_nothing(inner.otherwise(rw), rw)).then_some(())?;
    let (mut if_both, otherwise) = (then.yielded(rw).to_vec(), outer.otherwise(rw).yielded(rw).to_vec());
    let mut selected = Vec::new();
    for (at, value) in if_both.iter_mut().enumerate() {
        if value.defining_op(rw) == Some(*inner) {
            (inner.otherwise(rw).yielded(rw)[value.position(rw)] == otherwise[at]).then_some(())?;
            *value = inner.then(rw).yielded(rw)[value.position(rw)];
        } else {
            selected.push(at);
        }
    }
    let both = rw.value(arith::ANDI.build().operands(&[outer.condition(rw), inner.condition(rw)]));
    let combined = new_if(rw, both, &op.result_types(rw));
    let mut results = combined.results(rw).to_vec();
    rw.go_before(*combined);
    selected.into_iter().for_each(|at| results[at] = select(rw, outer.condition(rw), if_both[at], otherwise[at]));
    let block = rw.add_block(combined.then(rw), None, &[]);
    rw.inline_block(inner.then(rw).entry(rw)?, Cursor { block, before: None }, &[]);
    set_yielded(rw, combined.then(rw), &if_both);
    if !otherwise.is_empty() {
        rw.add_block(combined.otherwise(rw), None, &[]);
        yield_values(rw, &otherwise);
    }
    rw.replace_op(op, &results);
    Some(())
}

/// The uses of a value inside an op, found from whichever of the two is small. With neither, the search is too slow to
/// repeat at every change inside, and finds none.
fn uses_inside(ir: &Ir, value: Value, op: Op) -> Vec<Use> {
    if value.uses(ir).nth(MANY).is_none() {
        return value.uses(ir).filter(|used| used.owner(ir) != op && op.encloses(ir, used.owner(ir))).collect();
    } else if op.pre_order(ir).nth(MANY).is_some() {
        return Vec::new();
    }
    let operands = op.pre_order(ir).skip(1).flat_map(|inner| inner.operand_uses(ir).zip(inner.operands(ir)));
    operands.filter(|each| *each.1 == value).map(|each| each.0).collect()
}

pub(super) fn propagate_condition(op: Op, rw: &mut Rewriter) -> Option<()> {
    let condition = Some(op.operand(rw, 0)).filter(|condition| condition.constant(rw).is_none())?;
    let mut constants = [None; 2];
    for used in uses_inside(rw, condition, op) {
        let holds = is_inside(rw, used.owner(rw), If(op).then(rw));
        let constant = *constants[usize::from(holds)].get_or_insert_with(|| arith::constant(rw, Attr::bool(holds)));
        rw.set_use(used, constant);
    }
    (constants != [None; 2]).then_some(())
}

/// Turns each result that is one of two values from outside into an `arith.select`.
pub(super) fn select_outside_values(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (condition, regions) = (op.operand(rw, 0), [If(op).then(rw), If(op).otherwise(rw)]);
    let [if_true, if_false] = regions.map(|region| Values::from_slice(region.yielded(rw)));
    let is_computed =
        |at: usize| if_true[at].region(rw) == Some(regions[0]) || if_false[at].region(rw) == Some(regions[1]);
    let stays: SmallVec<[bool; 4]> = (0..if_true.len()).map(is_computed).collect();
    stays.contains(&false).then_some(())?;
    let staying =
        |values: &[Value]| values.iter().zip(&stays).filter(|each| *each.1).map(|each| *each.0).collect::<Values>();
    let new = new_if(rw, condition, &rw.types_of(&staying(&if_true)));
    (0..2).for_each(|at| rw.move_blocks(regions[at], new.regions(rw)[at], None));
    rw.go_before(*new);
    let mut computed = Values::from_slice(new.results(rw)).into_iter();
    let result = |at: usize| match stays[at] {
        true => computed.next(),
        false if if_true[at] == if_false[at] => Some(if_true[at]),
        false => Some(select(rw, condition, if_true[at], if_false[at])),
    };
    let results: Values = (0..stays.len()).filter_map(result).collect();
    set_yielded(rw, new.then(rw), &staying(&if_true));
    set_yielded(rw, new.otherwise(rw), &staying(&if_false));
    rw.replace_op(op, &results);
    Some(())
}

pub(super) fn remove_empty_else(op: Op, rw: &mut Rewriter) -> Option<()> {
    If(op).otherwise(rw).entry(rw)?.only_op(rw).filter(|_| op.results(rw).is_empty())?;
    let new = If(rw.create(op.rebuild(rw).results(&[])));
    rw.move_blocks(If(op).then(rw), new.then(rw), None);
    rw.erase_op(op);
    Some(())
}

pub(super) fn inline_taken_region(op: Op, rw: &mut Rewriter) -> Option<()> {
    let known = op.operand(rw, 0).constant(rw)?;
    match (op.interface::<RegionBranch>(rw)?.next)(op, rw, None, &[Some(known)])[..] {
        [Some(taken)] => rw.replace_with_block(op, op.regions(rw)[taken].entry(rw)?, &[]),
        [None] => rw.erase_op(op),
        _ => return None,
    }
    Some(())
}

/// Replaces a result that is true one way and false the other with the condition or its negation.
pub(super) fn yield_condition_itself(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (condition, before) = (op.operand(rw, 0), rw.revision());
    for at in 0..op.results(rw).len() {
        let result = op.results(rw)[at];
        let value = match [0, 1].map(|region| op.regions(rw)[region].yielded(rw)[at].constant(rw)) {
            _ if result.is_unused(rw) => continue,
            [Some(Attr::TRUE), Some(Attr::FALSE)] => condition,
            [Some(Attr::FALSE), Some(Attr::TRUE)] => {
                let one = arith::constant(rw, Attr::TRUE);
                rw.value(arith::XORI.build().operands(&[condition, one]))
            }
            _ => continue,
        };
        rw.replace_uses(result, value);
    }
    (rw.revision() != before).then_some(())
}

pub(super) fn inline_executed_region(op: Op, rw: &mut Rewriter) -> Option<()> {
    let body = Some(ExecuteRegion(op).body(rw)).filter(|_| !ExecuteRegion(op).no_inline(rw))?;
    if let Some(block) = body.only_block(rw) {
        return block.last_op(rw)?.is(rw, &YIELD).then(|| rw.replace_with_block(op, block, &[]));
    }
    op.parent_op(rw).filter(|parent| parent.has(rw, Traits::FUNCTION) || parent.is(rw, &EXECUTE_REGION))?;
    // Each splits the block and moves the rest of it, so many are best taken last first.
    let has_blocks = |view: &ExecuteRegion| !view.no_inline(rw) && view.body(rw).only_block(rw).is_none();
    let later = std::iter::successors(op.next(rw), |each| each.next(rw)).filter_map(|each| each.cast(rw));
    let later: Vec<_> = later.filter(has_blocks).collect();
    for each in later.iter().rev().filter(|_| later.len() > MANY).map(|view| view.0).chain([op]) {
        rw.focus(each);
        lower::execute_region(each, rw)?;
    }
    Some(())
}
