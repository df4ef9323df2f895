//! The rules of conditionals, loops and variables.

use super::*;
use crate::ops::{VARIABLE, YIELD};
use crate::schemas::{If, Variable, While};

/// Requires two lists of values to match in number and element types, and to have shapes that can be equal.
fn matching(ir: &Ir, (given, what): (&[Value], &str), (expected, other): (&[Value], &str)) -> Result {
    let (given, expected) = (ir.types_of(given), ir.types_of(expected));
    let fits = given.len() == expected.len() && given.iter().zip(&expected).all(|(a, &b)| a.is_compatible(ir, b));
    ensure!(fits, "has {} for {what}, but {} for {other}", show_types(ir, &given), show_types(ir, &expected));
    Ok(())
}

fn yielded<'i>(ir: &'i Ir, region: Region, name: &str) -> Result<&'i [Value]> {
    let last = region.entry(ir).and_then(|block| block.last_op(ir)).filter(|last| last.is(ir, &YIELD));
    Ok(last.ok_or_else(|| error!("needs its '{name}' to end with 'tosa.yield'"))?.operands(ir))
}

fn one_truth_value(ir: &Ir, condition: Value) -> Result {
    let ty = condition.ty(ir);
    let fits = ty.element(ir) == Type::I1 && ty.shape(ir).unwrap_or_default().iter().all(|&n| compatible_extents(n, 1));
    ensure!(fits, "needs a condition of one i1, not {}", ty.show(ir));
    Ok(())
}

/// The most precise type that values of both types have.
pub fn either(cx: &Context, a: Type, b: Type) -> Type {
    match (a.shape(cx), b.shape(cx)) {
        (Some(first), Some(second)) if first.len() == second.len() => {
            let shape: Dims = first.iter().zip(second).map(|(&a, &b)| if a == b { a } else { DYNAMIC }).collect();
            a.with_shape(cx, &shape)
        }
        _ => cx.unranked_tensor_type(a.element(cx)),
    }
}

fn gives_either(s: &mut Shapes, first: &[Value], second: &[Value]) {
    s.results = first.iter().zip(second).map(|(&a, &b)| either(s, s.query.type_of(a), s.query.type_of(b))).collect();
}

pub fn conditional(s: &mut Shapes) -> Result {
    let (op, ir) = (If(s.op), s.ir());
    let (first, second) =
        (yielded(ir, op.then_graph(ir), "then_graph")?, yielded(ir, op.else_graph(ir), "else_graph")?);
    for (region, values) in [(op.then_graph(ir), first), (op.else_graph(ir), second)] {
        matching(ir, (region.arguments(ir), "the arguments of a branch"), (op.input_list(ir), "its inputs"))?;
        matching(ir, (values, "what a branch yields"), (op.results(ir), "its results"))?;
    }
    one_truth_value(ir, op.condition(ir))?;
    gives_either(s, first, second);
    Ok(())
}

pub fn while_loop(s: &mut Shapes) -> Result {
    let (op, ir) = (While(s.op), s.ir());
    let next = yielded(ir, op.body_graph(ir), "body_graph")?;
    for carried in [
        (op.results(ir), "its results"),
        (op.cond_graph(ir).arguments(ir), "the arguments of its condition"),
        (op.body_graph(ir).arguments(ir), "the arguments of its body"),
        (next, "what its body yields"),
    ] {
        matching(ir, carried, (op.operands(ir), "its inputs"))?;
    }
    match yielded(ir, op.cond_graph(ir), "cond_graph")? {
        &[condition] => one_truth_value(ir, condition)?,
        values => bail!("needs its condition to yield 1 value, not {}", values.len()),
    }
    gives_either(s, next, op.operands(ir));
    Ok(())
}

pub fn variable(op: Op, ir: &Ir) -> Result {
    let variable = Variable(op);
    let Some(ty) = variable.tensor_type(ir) else { bail!("needs its 'var_shape' and 'type' to make a tensor type") };
    if let Some(value) = variable.initial_value(ir) {
        let fits = value.is_elements(ir) && value.ty(ir).is_some_and(|given| given.is_compatible(ir, ty));
        ensure!(fits, "holds {}, but starts as {}", ty.show(ir), value.show(ir));
    }
    Ok(())
}

pub fn access(op: Op, ir: &Ir, symbols: &mut SymbolTables) -> Result {
    let name = op.property(ir, "name").and_then(|name| name.as_name(ir));
    let target = symbols.require(ir, op, name.as_slice())?;
    ensure!(target.is(ir, &VARIABLE), "needs a 'tosa.variable', but names a '{}'", target.name(ir));
    let held = Variable(target).tensor_type(ir).unwrap_or(Type::NONE);
    for ty in op.operand_types(ir).into_iter().chain(op.result_types(ir)) {
        ensure!(ty.is_compatible(ir, held), "has {}, but the variable holds {}", ty.show(ir), held.show(ir));
    }
    Ok(())
}
