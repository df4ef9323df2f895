//! Evaluating conditionals, loops and variables.

use irpad_eval::attr_to_tensor;
use irpad_eval::exec::{Pointer, State};

use super::*;
use crate::schemas::{If, Variable, While};

fn truth(c: &mut Compiler, condition: Reg) -> Reg {
    if c.ty(condition) == Ty::BOOL {
        condition
    } else {
        c.kernel([condition], Ty::BOOL, |_, [tensor]| tensor.reshape(&[]))
    }
}

pub fn conditional(op: Op, c: &mut Compiler) -> Result {
    let (ir, [condition]) = (c.ir, c.operands(op));
    let (inputs, results) = (c.regs(If(op).input_list(ir)), c.variables(op.results(ir)));
    let (condition, otherwise, done) = (truth(c, condition), c.label(), c.label());
    c.jump_if(condition, false, otherwise);
    for (&region, next) in op.regions(ir).iter().zip([otherwise, done]) {
        let values = c.inline(region, &inputs)?;
        c.assign(&results, &values);
        c.jump(done);
        c.place(next);
    }
    c.define_all(op, &results)
}

pub fn while_loop(op: Op, c: &mut Compiler) -> Result {
    let (ir, view) = (c.ir, While(op));
    let (inputs, carried) = (c.regs(op.operands(ir)), c.variables(view.body_graph(ir).arguments(ir)));
    let (test, done) = (c.label(), c.label());
    c.assign(&carried, &inputs);
    c.place(test);
    for condition in c.inline(view.cond_graph(ir), &carried)? {
        let condition = truth(c, condition);
        c.jump_if(condition, false, done);
    }
    let next = c.inline(view.body_graph(ir), &carried)?;
    c.assign(&carried, &next);
    c.jump(test);
    c.place(done);
    c.define_all(op, &carried)
}

/// Writes a variable if the op has an operand, and reads it if not.
pub fn access(op: Op, c: &mut Compiler) -> Result {
    let ir = c.ir;
    let name =
        op.property(ir, "name").and_then(|name| name.as_name(ir)).ok_or_else(|| error!("it names no variable"))?;
    let variable = Variable(c.resolve(op, ir.symbol_attr(name))?);
    let (key, name) = (c.global_key(*variable), name.as_str(ir).to_owned());
    let initial = match variable.initial_value(ir) {
        Some(value) => attr_to_tensor(ir, value)?,
        None => Tensor::blank(elem_of(ir, variable.element(ir))?, State::Unwritten),
    };
    c.define_native(op, move |cx, args| {
        let cell = cx.global(key, || Ok(Pointer::new(initial.clone().into()).into()))?;
        if let [value] = args {
            return cell.as_pointer()?.store(cx, value.clone()).map(|()| smallvec![]);
        }
        let value = cell.as_pointer()?.load(cx)?;
        exec::ensure!(value.as_tensor()?.is_defined(), Undefined, "@{name} is read before it is written");
        Ok(smallvec![value])
    })
}
