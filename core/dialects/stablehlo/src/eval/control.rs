//! Control flow, tuples, tokens and futures.

use irpad_eval::{Compiler, Elem, Prim, Reg, Relation, Sign, Ty, exec};
use irpad_ir::prelude::*;

use crate::ops::{AsyncStart, GetTupleElement, IF, While};

/// An `if` or a `case`. The last branch runs if no other does.
pub fn choose(op: Op, c: &mut Compiler) -> Result {
    let (ir, [choice]) = (c.ir, c.operands(op));
    let (results, exit, branches) = (c.variables(op.results(ir)), c.label(), op.regions(ir));
    for (position, &branch) in branches.iter().enumerate() {
        let next = c.label();
        if position + 1 < branches.len() {
            let number = c.int(Elem::I32, position as i64);
            let is_chosen = if op.is(ir, &IF) {
                choice
            } else {
                c.prim(Prim::Compare(Relation::EQ, Sign::Signed), &[choice, number])?
            };
            c.jump_if(is_chosen, false, next);
        }
        let yielded = c.inline(branch, &[])?;
        c.assign(&results, &yielded);
        c.jump(exit);
        c.place(next);
    }
    c.place(exit);
    c.define_all(op, &results)
}

pub fn repeat(op: Op, c: &mut Compiler) -> Result {
    let ir = c.ir;
    let (inits, carried, head, exit) = (c.regs(op.operands(ir)), c.variables(op.results(ir)), c.label(), c.label());
    c.assign(&carried, &inits);
    c.place(head);
    let goes_on = c.inline(While(op).cond(ir), &carried)?;
    c.jump_if(*goes_on.first().ok_or_else(|| error!("its condition returns nothing"))?, false, exit);
    let next = c.inline(While(op).body(ir), &carried)?;
    c.assign(&carried, &next);
    c.jump(head);
    c.place(exit);
    c.define_all(op, &carried)
}

fn pack(op: Op, c: &mut Compiler, fields: &[Reg]) -> Result {
    let tuple = c.compute(fields, Ty::Other, |_, fields| Ok(fields.to_vec()));
    c.define(op, tuple)
}

pub fn tuple(op: Op, c: &mut Compiler) -> Result {
    let fields = c.regs(op.operands(c.ir));
    pack(op, c, &fields)
}

pub fn field(op: Op, c: &mut Compiler) -> Result {
    let position = super::size(GetTupleElement(op).position(c.ir));
    c.define_native(op, move |_, args| {
        let field = args[0].as_tuple()?.get(position).ok_or_else(|| exec::fault!("there is no field {position}"))?;
        Ok(smallvec![field.clone()])
    })
}

pub fn token(op: Op, c: &mut Compiler) -> Result {
    let token = c.constant(exec::Value::Token);
    c.define(op, token)
}

pub fn hand_on(op: Op, c: &mut Compiler) -> Result {
    let operands = c.regs(op.operands(c.ir));
    c.define_all(op, &operands)
}

pub fn first_process(op: Op, c: &mut Compiler) -> Result {
    let zero = c.int(Elem::I32, 0);
    c.define(op, zero)
}

/// The work is done at once, and a future is the tuple of its results.
pub fn start(op: Op, c: &mut Compiler) -> Result {
    let operands = c.regs(op.operands(c.ir));
    let results = c.inline(AsyncStart(op).body(c.ir), &operands)?;
    pack(op, c, &results)
}

pub fn finish(op: Op, c: &mut Compiler) -> Result {
    c.define_native(op, |_, args| Ok(args[0].as_tuple()?.iter().cloned().collect()))
}
