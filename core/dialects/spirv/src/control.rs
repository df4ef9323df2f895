//! Branches, calls, and structured selections and loops.

use irpad_control::cf;
use irpad_eval::{Compiler, Eval, exec};
use irpad_ir::interfaces::{Inlining, function};
use irpad_ir::prelude::*;

use crate::attrs::{I32ListAttr, parse_i32};
use crate::enums::{LoopControl, SelectionControl};
use crate::logical::SELECT;
use crate::memory::STORE;
use crate::rules::*;
use crate::structure::FUNC;

schema! {
    Jump {
        operands { arguments[]: VALUE }
        successors { target }
        syntax "$target (`(` $arguments^ `:` type($arguments) `)`)? attr-dict"
    }
    Conditional {
        operands { condition: I1, if_true[]: VALUE, if_false[]: VALUE }
        properties { weights[?] as "branch_weights": I32ListAttr }
        successors { true_target, false_target }
        syntax "$condition `` custom<Weights>($weights) `,` $true_target (`(` $if_true^ `:` type($if_true) `)`)? `,`
                $false_target (`(` $if_false^ `:` type($if_false) `)`)? attr-dict" directives [&WEIGHTS]
    }
    Switch {
        operands { flag: INTEGER, default_arguments[]: ANY, case_arguments[]: ANY }
        properties { values[?] as "literals": DenseIntsAttr, sizes as "case_operand_segments": DenseI32ArrayAttr }
        successors { default, targets[] }
    }
    FunctionCall {
        operands { arguments[]: VALUE }
        results { result[?]: VALUE }
        properties { callee: FlatSymbolAttr, arg_attrs[?]: DictArrayAttr, res_attrs[?]: DictArrayAttr }
        syntax "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, results)"
    }
    Bare { syntax "attr-dict" }
    ReturnValue {
        operands { returned: VALUE }
        syntax "$returned attr-dict `:` type($returned)"
    }
    Selection {
        results { outputs[]: ANY }
        properties { control as "selection_control": SelectionControl }
        regions { body: Blocks::Any }
    }
    Loop {
        results { outputs[]: ANY }
        properties { control as "loop_control": LoopControl }
        regions { body: Blocks::Any }
    }
    AssumeTrue {
        operands { condition: I1 }
        syntax "$condition attr-dict"
    }
}

static WEIGHTS: Directive = Directive {
    name: "Weights",
    parse: |p, draft, _| {
        if p.at("[") {
            draft.set("weights", p.cx.array_attr(p.list("[]", |p| parse_i32(p))?));
        }
        Ok(())
    },
    print: |op, ir, p, _| Conditional(op).weights(ir).iter().for_each(|weights| _ = p.text(" ").int_list(weights)),
};

// Upstream does not tell dataflow passes which successor a SPIR-V branch takes.
static ALWAYS: Branch =
    Branch { operands: |op, ir, _| ("arguments", 0..op.operands(ir).len()), resized: None, taken: |_, _, _| None };
static ON_CONDITION: Branch = Branch {
    operands: |op, ir, successor| (["if_true", "if_false"][successor], op.operand_range(ir, successor + 1)),
    ..ALWAYS
};

const fn terminator(name: &'static str, schema: &'static Schema, eval: &'static Eval) -> OpDef {
    OpDef::new(name, schema).is(Traits::TERMINATOR).verify(in_function).with(eval)
}

const fn returning(name: &'static str, schema: &'static Schema) -> OpDef {
    terminator(name, schema, &Eval(eval_return)).returns_to(&[]).verify(verify_return)
}

const fn structured(name: &'static str, schema: &'static Schema) -> OpDef {
    OpDef::new(name, schema)
        .is(Traits::KEEPS_BLOCKS)
        .syntax(parse_structured, print_structured)
        .verify(in_function)
        .with(&Eval(eval_region))
}

ops! {
    /// Goes to a block, and passes it values.
    BRANCH = terminator("spirv.Branch", Jump::SCHEMA, &Eval(|op, c| c.go_to_successor(op, 0))).pure().with(&ALWAYS);
    /// Goes to one of two blocks, by a condition.
    BRANCH_CONDITIONAL = terminator("spirv.BranchConditional", Conditional::SCHEMA, &Eval(eval_conditional))
        .pure()
        .verify(verify_conditional)
        .with(&ON_CONDITION);
    /// Goes to the block that is listed for an integer, or to a default.
    SWITCH = cf::like_switch("spirv.Switch", Switch::SCHEMA).verify_regions(in_function);
    /// Calls a function of the module.
    FUNCTION_CALL = OpDef::new("spirv.FunctionCall", FunctionCall::SCHEMA)
        .verify(in_function)
        .verify_symbols(verify_call)
        .with(&Call { callee: |op, ir| ir.symbol_attr(FunctionCall(op).callee(ir)).into(), arguments: "arguments" });
    /// Ends a function that has no result.
    RETURN = returning("spirv.Return", Bare::SCHEMA);
    /// Ends a function with its result.
    RETURN_VALUE = returning("spirv.ReturnValue", ReturnValue::SCHEMA);
    /// Ends a block that is never run.
    UNREACHABLE = terminator("spirv.Unreachable", Bare::SCHEMA, &Eval(eval_unreachable)).verify(verify_unreachable);
    /// Discards the fragment, and ends the shader.
    KILL =
        terminator("spirv.Kill", Bare::SCHEMA, &Eval(|_, _| bail!("it discards the fragment, so there is no result")))
        .verify(|_, _| Ok(()));
    /// Blocks that branch apart from a header, and meet again in a merge block.
    SELECTION = structured("spirv.mlir.selection", Selection::SCHEMA)
        .verify_regions(verify_selection)
        .patterns(patterns![select_stored_value]);
    /// Blocks that repeat: an entry, a header, a body, a continue block and a merge block.
    LOOP = structured("spirv.mlir.loop", Loop::SCHEMA).verify_regions(verify_loop);
    /// Leaves a selection or a loop, and gives its results.
    MERGE = OpDef::new("spirv.mlir.merge", irpad_base::func::Return::SCHEMA)
        .returns_to(&["spirv.mlir.selection", "spirv.mlir.loop"])
        .verify(verify_merge);
    /// Promises that a condition holds.
    ASSUME_TRUE = OpDef::new("spirv.KHR.AssumeTrue", AssumeTrue::SCHEMA).with(&Eval(eval_assume));
}

/// A return from inside a selection or a loop has no counterpart once it is inlined.
pub static INLINING: Inlining = Inlining {
    may_copy: |op, _, ir| {
        let is_return = op.is(ir, &RETURN) || op.is(ir, &RETURN_VALUE);
        !op.is(ir, &KILL) && (!is_return || op.parent_op(ir).is_some_and(|parent| parent.has(ir, Traits::FUNCTION)))
    },
    may_receive: |_, _, _| true,
};

fn control_flags(def: &OpDef) -> &'static EnumDef {
    if def == &LOOP { LoopControl::DEF } else { SelectionControl::DEF }
}

fn parse_structured(p: &mut OpParser, draft: &mut Draft) -> Result {
    let flags = control_flags(draft.def);
    let bits = if p.eat("control") { p.enclosed("()", |p| p.enum_bits(flags))? } else { 0 };
    draft.set("control", flags.attr(p, bits));
    let results = if p.eat("->") { p.types()? } else { Types::new() };
    draft.add_types("results", &results);
    draft.add_region("body", p.region(&[])?);
    Ok(())
}

fn print_structured(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let flags = control_flags(op.def(ir));
    if let Some(bits @ 1..) = op.properties(ir)[0].and_then(|control| flags.bits(ir, control)) {
        write!(p, " control({})", flags.spell(bits));
    }
    if !op.results(ir).is_empty() {
        p.text(" -> ").types_of(op.results(ir));
    }
    p.text(" ").region(op.regions(ir)[0], RegionStyle::BODY);
}

fn verify_conditional(op: Op, ir: &Ir) -> Result {
    in_function(op, ir)?;
    let Some(weights) = Conditional(op).weights(ir) else { return Ok(()) };
    ensure!(weights.len() == 2, "has 2 successors, but {}", count(weights.len(), "weight"));
    ensure!(weights[..] != [0, 0], "needs a weight that is not zero");
    Ok(())
}

fn verify_call(op: Op, ir: &Ir, symbols: &mut SymbolTables) -> Result {
    let callee = symbols.require(ir, op, &[FunctionCall(op).callee(ir)])?;
    ensure!(callee.is(ir, &FUNC), "must call a 'spirv.func', not '{}'", callee.name(ir));
    function::check_call(op, ir, op.operands(ir), callee)
}

fn verify_return(op: Op, ir: &Ir) -> Result {
    let around = function_around(op, ir)?;
    let (_, results) = function::signature(around, ir).unwrap_or_default();
    function::check_types(ir, "operand", &op.operand_types(ir), "the function returns", results)
        .map_err(|error| if around.is(ir, &FUNC) { error } else { error.warning() })
}

fn verify_unreachable(op: Op, ir: &Ir) -> Result {
    in_function(op, ir)?;
    ensure!(
        op.block(ir).is_some_and(|block| !block.is_entry(ir)),
        "cannot end an entry block, which is always reached"
    );
    Ok(())
}

/// Adds what the op must look like to an error.
fn with_form(op: Op, ir: &Ir, error: Diagnostic) -> Diagnostic {
    error.note(match op.is(ir, &LOOP) {
        true => {
            "a loop has an entry block that only branches to the header, the header, any other blocks, a continue \
                 block that branches to the header, and a last block that holds only 'spirv.mlir.merge'"
        }
        false => {
            "a selection has a header block that branches, any other blocks, each with a terminator, and a last \
                  block that holds only 'spirv.mlir.merge'"
        }
    })
}

/// This is checked on the merge, so that it is reported even if a block beside it is broken.
fn verify_merge(op: Op, ir: &Ir) -> Result {
    let (Some(parent), Some(block)) = (op.parent_op(ir), op.block(ir)) else { return Ok(()) };
    if block.next(ir).is_some() {
        let error = parent.error(ir, "has a 'spirv.mlir.merge' outside its last block");
        return Err(with_form(parent, ir, error.note_at(op.span(ir), "this is the merge")));
    }
    function::check_types(ir, "operand", &op.operand_types(ir), "the op around it gives", &parent.result_types(ir))
        .map_err(Diagnostic::warning)
}

/// Checks the blocks of a selection or a loop, unless it has none.
fn check_blocks(op: Op, ir: &Ir, fewest: usize, rest: fn(&Ir, &[Block]) -> Result) -> Result {
    let blocks: Vec<_> = op.regions(ir)[0].blocks(ir).collect();
    let check = |last: &Block| {
        ensure!(last.only_op(ir).is_some_and(|end| end.is(ir, &MERGE)), "must end in a block that holds only a merge");
        ensure!(blocks.len() >= fewest, "needs at least {fewest} blocks, but has {}", blocks.len());
        ensure!(blocks[0].arguments(ir).is_empty(), "cannot have arguments in its first block");
        rest(ir, &blocks)
    };
    blocks.last().map_or(Ok(()), check).map_err(|error| with_form(op, ir, error))
}

fn verify_selection(op: Op, ir: &Ir) -> Result {
    check_blocks(op, ir, 2, |_, _| Ok(()))
}

fn verify_loop(op: Op, ir: &Ir) -> Result {
    check_blocks(op, ir, 4, |ir, blocks| {
        let [entry, header, body @ .., last, _] = blocks else { return Ok(()) };
        let repeats = |block: &Block| block.successors(ir).contains(header);
        let only_branches = entry.only_op(ir).is_some_and(|op| op.is(ir, &BRANCH));
        ensure!(only_branches && repeats(entry), "needs an entry block that only branches to the second block");
        ensure!(repeats(last), "needs the block before its last to branch back to the header");
        ensure!(!body.iter().any(repeats), "can branch to its header only from the entry and the continue block");
        Ok(())
    })
}

/// Replaces a selection whose two arms only store through one pointer with a store of a `spirv.Select`.
fn select_stored_value(op: Op, rw: &mut Rewriter) -> Option<()> {
    let blocks: Vec<_> = Selection(op).body(rw).blocks(rw).take(5).collect();
    let [header, _, _, merge] = blocks[..] else { return None };
    let branch =
        header.only_op(rw).filter(|branch| branch.is(rw, &BRANCH_CONDITIONAL) && branch.operands(rw).len() == 1)?;
    let store_in = |arm: Block| {
        let (store, end) = (arm.first_op(rw)?, arm.last_op(rw)?);
        let is_simple = store.is(rw, &STORE) && store.next(rw) == Some(end) && end.is(rw, &BRANCH);
        (is_simple && end.successors(rw) == [merge]).then_some(store)
    };
    let (first, second) = (store_in(branch.successors(rw)[0])?, store_in(branch.successors(rw)[1])?);
    let (pointer, values) = (first.operand(rw, 0), [first.operand(rw, 1), second.operand(rw, 1)]);
    let is_alike = pointer == second.operand(rw, 0) && first.properties(rw) == second.properties(rw);
    let is_number = is_scalar(rw, values[0].ty(rw)) || SHORT_VECTOR.accepts(rw, values[0].ty(rw));
    (is_alike && is_number && op.results(rw).is_empty()).then_some(())?;
    let chosen = rw.value(SELECT.build().operand(branch.operand(rw, 0)).operands(&values));
    rw.create(first.rebuild(rw).without_operands().operands(&[pointer, chosen]));
    rw.erase_op(op);
    Some(())
}

pub fn eval_region(op: Op, c: &mut Compiler) -> Result {
    let (ir, region) = (c.ir, op.regions(c.ir)[0]);
    ensure!(!region.is_empty(ir) || op.results(ir).is_empty(), "it has results, but no blocks");
    let yielded = c.inline(region, &[])?;
    // If every path returns, nothing is yielded, and the results are never read.
    let is_left = region.last_block(ir).is_some_and(|last| region.reachable_post_order(ir).contains(&last));
    let results = if is_left { yielded } else { c.variables(op.results(ir)) };
    c.define_all(op, &results)
}

fn eval_conditional(op: Op, c: &mut Compiler) -> Result {
    let [condition] = c.operands(op);
    c.branch_to_successors(op, condition)
}

fn eval_return(op: Op, c: &mut Compiler) -> Result {
    let (ir, values) = (c.ir, c.regs(op.operands(c.ir)));
    let outside = op.self_and_ancestors(ir).skip(1).find(|op| !op.is(ir, &SELECTION) && !op.is(ir, &LOOP));
    ensure!(outside.is_some_and(|op| op.has(ir, Traits::FUNCTION)), "it returns from inside another dialect's region");
    if op.parent_op(ir) == outside {
        c.leave(&values)
    } else {
        c.ret(&values)
    }
    Ok(())
}

fn eval_unreachable(_: Op, c: &mut Compiler) -> Result {
    c.effect(&[], |_, _| Err(exec::fault!(Undefined, "the run reached it")));
    Ok(())
}

fn eval_assume(op: Op, c: &mut Compiler) -> Result {
    c.define_native(op, |_, args| {
        exec::ensure!(args[0].as_tensor()?.to_bool()?, Undefined, "the condition is false");
        Ok(SmallVec::new())
    })
}
