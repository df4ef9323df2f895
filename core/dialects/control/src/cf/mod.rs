//! The `cf` dialect: branches between blocks, and assertions.

mod rewrites;
mod switch;

use irpad_eval::{Compiler, Eval, exec};
use irpad_ir::interfaces::Jump;
use irpad_ir::prelude::*;

pub use switch::{Case, switch};

pub static DIALECT: Dialect = Dialect { ops: &[OPS], interfaces: &[&Jump(&BR)], ..Dialect::new("cf") };

schema! {
    Assert {
        operands { condition: I1 }
        properties { message as "msg": StrAttr }
        syntax "$condition `,` $message attr-dict"
    }
    Br {
        operands { arguments[]: ANY }
        successors { target }
        syntax "$target (`(` $arguments^ `:` type($arguments) `)`)? attr-dict"
    }
    CondBr {
        operands { condition: I1, if_true[]: ANY, if_false[]: ANY }
        properties { weights[?] as "branch_weights": DenseI32ArrayAttr }
        successors { true_target, false_target }
        syntax "$condition (`weights` `(` $weights^ `)`)? `,` $true_target (`(` $if_true^ `:` type($if_true) `)`)? `,`
                $false_target (`(` $if_false^ `:` type($if_false) `)`)? attr-dict"
    }
    Switch {
        operands { flag: INT, default_arguments[]: ANY, case_arguments[]: ANY }
        properties { values[?] as "case_values": DenseIntsAttr, sizes as "case_operand_segments": DenseI32ArrayAttr }
        successors { default, targets[] }
    }
}

const fn branch(name: &'static str, schema: &'static Schema, branch: &'static Branch) -> OpDef {
    OpDef::new(name, schema).pure().is(Traits::TERMINATOR).with(branch)
}

static ALWAYS: Branch =
    Branch { operands: |op, ir, _| ("arguments", 0..op.operands(ir).len()), resized: None, taken: |_, _, _| Some(0) };

static ON_CONDITION: Branch = Branch {
    operands: |op, ir, successor| (["if_true", "if_false"][successor], op.operand_range(ir, successor + 1)),
    resized: None,
    taken: |_, _, known| Some(usize::from(!(*known.first()?)?.as_bool()?)),
};

ops! {
    /// Stops the program with a message unless a condition holds.
    ASSERT = OpDef::new("cf.assert", Assert::SCHEMA)
        .patterns(rewrites::OF_ASSERT)
        .effects(|_, _| smallvec![EffectKind::Write.anywhere()])
        .with(&Eval(eval_assert));
    /// Goes to a block, and passes it values.
    BR = branch("cf.br", Br::SCHEMA, &ALWAYS)
        .patterns(rewrites::OF_BR)
        .with(&Eval(|op, c| c.go_to_successor(op, 0)));
    /// Goes to one of two blocks, by a condition.
    COND_BR = branch("cf.cond_br", CondBr::SCHEMA, &ON_CONDITION)
        .patterns(rewrites::OF_COND_BR)
        .verify(verify_weights)
        .with(&Eval(eval_cond_br));
    /// Goes to the block that is listed for an integer, or to a default.
    SWITCH = like_switch("cf.switch", Switch::SCHEMA).patterns(rewrites::OF_SWITCH);
}

/// An op that reads, verifies and runs as `cf.switch` does. Its schema has the fields of [`Switch`], in their order.
pub const fn like_switch(name: &'static str, schema: &'static Schema) -> OpDef {
    branch(name, schema, &switch::BRANCH)
        .syntax(switch::parse, switch::print)
        .verify(switch::verify)
        .with(&Eval(switch::eval))
}

/// A block, and the values for its arguments.
#[derive(Clone, PartialEq, Eq)]
pub struct Edge {
    pub target: Block,
    pub arguments: SmallVec<[Value; 4]>,
}

impl Edge {
    pub fn new(target: Block, arguments: &[Value]) -> Edge {
        Edge { target, arguments: arguments.into() }
    }

    /// One successor of a branch.
    pub fn of(op: Op, ir: &Ir, successor: usize) -> Edge {
        Edge::new(op.successors(ir)[successor], op.successor_operands(ir, successor).unwrap_or_default())
    }
}

pub fn br(edge: &Edge) -> NewOp {
    BR.build().operands(&edge.arguments).successor(edge.target)
}

pub fn cond_br(condition: Value, if_true: &Edge, if_false: &Edge) -> NewOp {
    let new = COND_BR.build().operand(condition).operands(&if_true.arguments).operands(&if_false.arguments);
    new.successor(if_true.target).successor(if_false.target)
}

/// Creates a `cf.assert`.
pub fn assert(rw: &mut Rewriter, condition: Value, message: &str) -> Op {
    rw.create(ASSERT.build().operand(condition).prop("msg", rw.str_attr(message)))
}

fn verify_weights(op: Op, ir: &Ir) -> Result {
    let Some(weights) = CondBr(op).weights(ir).filter(|weights| !weights.is_empty()) else { return Ok(()) };
    ensure!(weights.len() == 2, "has 2 successors, but {}", count(weights.len(), "weight"));
    ensure!(weights != [0, 0], "needs a weight that is not zero");
    Ok(())
}

fn eval_assert(op: Op, c: &mut Compiler) -> Result {
    let ([condition], holds) = (c.operands(op), c.label());
    let message = Assert(op).message(c.ir).to_string();
    c.jump_if(condition, true, holds);
    c.effect(&[], move |_, _| Err(exec::fault!(Assertion, "{message}")));
    c.place(holds);
    Ok(())
}

fn eval_cond_br(op: Op, c: &mut Compiler) -> Result {
    let [condition] = c.operands(op);
    c.branch_to_successors(op, condition)
}
