//! Simplifying `scf.while`.

use irpad_base::arith::{self, IntPredicate};
use irpad_ir::prelude::*;
use rustc_hash::FxHashSet;

use super::{does_nothing, end_of, is_inside};
use crate::scf::{Condition, If, Values, WHILE, While};

fn test_of(op: Op, ir: &Ir) -> Option<Condition> {
    end_of(While(op).before(ir), ir)?.cast(ir)
}

/// Each value that the test passes on, with the body's argument for it.
fn passed(op: Op, ir: &Ir, test: Condition) -> Vec<(Value, Value)> {
    test.values(ir).iter().copied().zip(While(op).after(ir).arguments(ir).iter().copied()).collect()
}

/// A loop with the operands and blocks of `op`, and other results.
fn with_results(op: Op, rw: &mut Rewriter, results: &[Type]) -> While {
    let new = rw.create(WHILE.build().operands(op.operands(rw)).results(results));
    (0..2).for_each(|at| rw.move_blocks(op.regions(rw)[at], new.regions(rw)[at], None));
    While(new)
}

/// In the body, an argument that gets the condition is true.
pub(super) fn assume_passed_condition(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (test, mut constant) = (test_of(op, rw)?, None);
    for (value, argument) in passed(op, rw, test) {
        if value == test.condition(rw) && !argument.is_unused(rw) {
            let constant = *constant.get_or_insert_with(|| arith::constant(rw, Attr::TRUE));
            rw.replace_uses(argument, constant);
        }
    }
    constant.map(drop)
}

/// In the body, the comparison that was the condition is true, and its opposite false.
pub(super) fn assume_tested_comparison(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (test, before) = (test_of(op, rw)?, rw.revision());
    let tested = test.condition(rw).defined_by(rw, &arith::CMPI)?;
    let predicate = |ir: &Ir, compare: Op| IntPredicate::get(ir, compare.property(ir, "predicate")?);
    let holds = predicate(rw, tested)?;
    for (value, argument) in passed(op, rw, test) {
        for side in 0..2 {
            let mut wanted = Values::from_slice(tested.operands(rw));
            if std::mem::replace(&mut wanted[side], argument) != value {
                continue;
            }
            let repeats = |user: &Op| user.is(rw, &arith::CMPI) && *user.operands(rw) == wanted[..];
            for compare in argument.users(rw).filter(repeats).collect::<Vec<_>>() {
                if let Some(asked) = predicate(rw, compare).filter(|&asked| asked == holds || asked == holds.negated())
                {
                    let answer = arith::constant(rw, Attr::bool(asked == holds));
                    rw.replace_op(compare, &[answer]);
                }
            }
        }
    }
    (rw.revision() != before).then_some(())
}

/// Makes a test that passes on its own arguments pass them in order.
pub(super) fn align_passed_arguments(op: Op, rw: &mut Rewriter) -> Option<()> {
    let test = test_of(op, rw)?;
    let (block, values) = (test.block(rw)?, test.values(rw));
    let arguments = Values::from_slice(block.arguments(rw));
    (values.len() == arguments.len() && *values != arguments[..]).then_some(())?;
    let position = |value: &Value| (value.argument_of(rw) == Some(block)).then(|| value.position(rw));
    let positions: Vec<_> = values.iter().map(position).collect::<Option<_>>()?;
    (positions.iter().collect::<FxHashSet<_>>().len() == positions.len()).then_some(())?;
    let permuted = |values: &[Value]| positions.iter().map(|&at| values[at]).collect::<Values>();

    let (types, old_body) = (rw.types_of(&arguments), While(op).after(rw).entry(rw)?);
    rw.set_operands(*test, "values", &arguments);
    let new = with_results(op, rw, &types);
    block.ops(rw).collect::<Vec<_>>().into_iter().for_each(|moved| rw.revisit(moved));
    let body = rw.add_block(new.after(rw), None, &types);
    rw.inline_block(old_body, Cursor { block: body, before: None }, &permuted(body.arguments(rw)));
    rw.replace_op(op, &permuted(new.results(rw)));
    Some(())
}

/// Moves an `if` on the loop's condition from the end of the test to the start of the body.
pub(super) fn move_if_into_body(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (test, before, after) = (test_of(op, rw)?, While(op).before(rw), While(op).after(rw));
    let moved = test.prev(rw)?.cast::<If>(rw).filter(|moved| moved.condition(rw) == test.condition(rw))?;
    let (then, otherwise) = (moved.then(rw), moved.otherwise(rw));
    let (block, end, body) = (then.entry(rw)?, end_of(then, rw)?, after.entry(rw)?);
    does_nothing(otherwise, rw).then_some(())?;

    let mut seen = FxHashSet::default();
    let used = then.post_order(rw).into_iter().flat_map(|inner| inner.operands(rw)).copied();
    let needed: Values = used.filter(|value| value.region(rw) == Some(before) && seen.insert(*value)).collect();
    for (value, argument) in passed(op, rw, test) {
        if value.defining_op(rw) == Some(*moved) {
            rw.replace_uses(argument, end.operand(rw, value.position(rw)));
        }
    }
    rw.erase_op(end);
    rw.inline_block(block, Cursor { block: body, before: body.first_op(rw) }, &[]);
    rw.replace_op(*moved, &Values::from_slice(otherwise.yielded(rw)));
    for &value in &needed {
        let argument = rw.add_argument(body, value.ty(rw));
        rw.replace_uses_if(value, argument, |ir, used| is_inside(ir, used.owner(ir), after));
    }
    rw.set_operands(*test, "values", &[test.values(rw), &needed].concat());
    let new = with_results(op, rw, &body.argument_types(rw));
    rw.replace_op(op, &Values::from_slice(&new.results(rw)[..op.results(rw).len()]));
    Some(())
}
