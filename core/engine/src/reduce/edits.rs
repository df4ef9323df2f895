//! Ways to make IR smaller. It may be invalid, so they rely on nothing but its structure.

use irpad_ir::interfaces::function::{self, ARGUMENT_ATTRS, RESULT_ATTRS};
use irpad_ir::prelude::*;

pub struct Edit {
    pub applies: fn(Op, &Ir) -> bool,
    pub apply: fn(Op, &mut Rewriter),
}

fn is_inner(op: Op, ir: &Ir) -> bool {
    !op.has(ir, Traits::TERMINATOR) && !op.has(ir, Traits::SYMBOL)
}

/// From the coarsest to the finest.
pub const ALL: [Edit; 7] = [
    Edit { applies: |op, ir| op.has(ir, Traits::SYMBOL), apply: |op, rw| rw.erase_op(op) },
    Edit { applies: is_inner, apply: |op, rw| remove(op, rw, false) },
    Edit { applies: is_inner, apply: |op, rw| remove(op, rw, true) },
    Edit { applies: |op, ir| is_inner(op, ir) && !op.regions(ir).is_empty(), apply: hoist_contents },
    Edit { applies: |op, ir| op.has(ir, Traits::FUNCTION), apply: drop_results },
    Edit { applies: |op, ir| op.has(ir, Traits::FUNCTION), apply: drop_unused_arguments },
    Edit { applies: |op, ir| op.attrs(ir) != Attr::EMPTY_DICT, apply: |op, rw| rw.set_attrs(op, Attr::EMPTY_DICT) },
];

/// Makes a function's type that of its body.
fn retype(function: Op, rw: &mut Rewriter, results: Option<&[Type]>) {
    let (Some(entry), Some((_, old))) = (function::body(function, rw), function::signature(function, rw)) else {
        return;
    };
    let ty = rw.function_type(&entry.argument_types(rw), results.unwrap_or(old));
    rw.set_attr(function, "function_type", rw.type_attr(ty));
    [ARGUMENT_ATTRS, RESULT_ATTRS].into_iter().for_each(|list| rw.set_attr(function, list, None));
}

/// Gives the uses of a value to an argument of the function around `user`, of the same type; it adds one if it must.
fn replace_with_argument(value: Value, user: Op, rw: &mut Rewriter) {
    let function = user.ancestor_with(rw, Traits::FUNCTION);
    let Some((function, entry)) = function.and_then(|function| Some((function, function::body(function, rw)?))) else {
        return rw.fail(error!("there is no function to take this value"));
    };
    let existing = entry.arguments(rw).iter().copied().find(|argument| argument.ty(rw) == value.ty(rw));
    let argument = existing.unwrap_or_else(|| rw.add_argument(entry, value.ty(rw)));
    rw.replace_uses(value, argument);
    retype(function, rw, None);
}

/// Erases an op. What used a result gets an argument instead, or, if it `forwards`, an operand of the same type.
fn remove(op: Op, rw: &mut Rewriter, forwards: bool) {
    for result in op.results(rw).to_vec() {
        match op.operands(rw).iter().copied().find(|operand| forwards && operand.ty(rw) == result.ty(rw)) {
            _ if result.is_unused(rw) => {}
            Some(operand) => rw.replace_uses(result, operand),
            None => replace_with_argument(result, op, rw),
        }
    }
    rw.erase_op(op);
}

/// Puts the contents of an op's regions in its place.
fn hoist_contents(op: Op, rw: &mut Rewriter) {
    for block in op.regions(rw).iter().filter_map(|region| region.only_block(rw)).collect::<Vec<_>>() {
        block.arguments(rw).to_vec().into_iter().for_each(|argument| replace_with_argument(argument, op, rw));
        let contents: Vec<_> = block.ops(rw).filter(|inner| !inner.has(rw, Traits::TERMINATOR)).collect();
        contents.into_iter().for_each(|inner| rw.move_before(inner, op));
    }
    remove(op, rw, false);
}

fn drop_results(function: Op, rw: &mut Rewriter) {
    let blocks = function.regions(rw).iter().flat_map(|region| region.blocks(rw));
    let returns: Vec<_> =
        blocks.filter_map(|block| block.last_op(rw)).filter(|op| op.has(rw, Traits::RETURN_LIKE)).collect();
    returns.into_iter().for_each(|op| rw.splice_operands(op, "", 0..op.operands(rw).len(), &[]));
    retype(function, rw, Some(&[]));
}

fn drop_unused_arguments(function: Op, rw: &mut Rewriter) {
    let Some(entry) = function::body(function, rw) else { return };
    let is_used: Vec<_> = entry.arguments(rw).iter().map(|argument| !argument.is_unused(rw)).collect();
    rw.retain_arguments(entry, |position| is_used[position]);
    retype(function, rw, None);
}
