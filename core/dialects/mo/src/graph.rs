//! The `mo` dialect: graphs, constants and custom ops.

use irpad_base::func::{FUNCTION_TRAITS, Return};
use irpad_eval::{Compiler, Eval, exec};
use irpad_ir::interfaces::function;
use irpad_ir::prelude::*;

use crate::types::*;

schema! {
    Graph {
        properties {
            sym_name: SymbolNameAttr,
            function_type: FunctionTypeAttr,
            sym_visibility[?]: StrAttr,
            arg_attrs[?]: DictArrayAttr,
            res_attrs[?]: DictArrayAttr,
        }
        regions { body: Blocks::One }
    }
    CreateChain {
        operands { inputs[]: CHAIN }
        results { result: CHAIN }
        syntax "`(` $inputs `)` attr-dict"
    }
    Constant {
        results { result: MO_TENSOR }
        properties { literal as "value": ElementsAttr }
        syntax "attr-dict `:` type($result)"
    }
    Custom {
        operands { inputs[]: MO_TENSOR }
        results { outputs[]: MO_TENSOR }
        properties { symbol: FlatSymbolAttr }
        syntax "$symbol `(` $inputs `)` attr-dict `:` functional-type(operands, results)"
    }
}

ops! {
    /// A graph: a function of tensors.
    GRAPH = OpDef::new("mo.graph", Graph::SCHEMA)
        .is(FUNCTION_TRAITS)
        .syntax(function::parse, function::print)
        .verify(verify_graph);
    /// Ends a graph with its results.
    OUTPUT = OpDef::new("mo.output", Return::SCHEMA).returns_to(&["mo.graph"]).verify(verify_output);
    /// A chain that comes after the given ones.
    CREATE_CHAIN = OpDef::new("mo.chain.create", CreateChain::SCHEMA).pure().with(&Eval(|op, c| {
        let nothing = c.constant(exec::Value::Token);
        c.define(op, nothing)
    }));
    /// A tensor whose elements are written out.
    CONSTANT = OpDef::new("mo.constant", Constant::SCHEMA).pure().verify(verify_constant).with(&Eval(|op, c| {
        let data = c.attr(Constant(op).literal(c.ir))?;
        c.define(op, data)
    }));
    /// Applies a kernel, which is a function of the same module.
    CUSTOM = OpDef::new("mo.custom", Custom::SCHEMA).verify_symbols(verify_kernel).with(&Eval(call_kernel));
}

fn verify_graph(op: Op, ir: &Ir) -> Result {
    let (inputs, results) = Graph(op).function_type(ir);
    for (key, what, wanted) in [("argument_names", "argument", inputs.len()), ("result_names", "result", results.len())]
    {
        let Some(names) = op.attr(ir, key) else { continue };
        let names =
            array_of::<StrAttr>(ir, names).ok_or_else(|| error!("needs strings in '{key}', not {}", names.show(ir)))?;
        ensure!(names.len() == wanted, "has {} in '{key}', but {}", count(names.len(), "name"), count(wanted, what));
    }
    Ok(())
}

fn verify_output(op: Op, ir: &Ir) -> Result {
    let Some((_, results)) = op.parent_op(ir).and_then(|graph| function::signature(graph, ir)) else { return Ok(()) };
    let given = op.operand_types(ir);
    ensure!(
        given[..] == *results,
        "gives {}, but its graph returns {}",
        show_types(ir, &given),
        show_types(ir, results)
    );
    Ok(())
}

fn verify_constant(op: Op, ir: &Ir) -> Result {
    let (data, wanted) = (Constant(op).literal(ir), tensor_of(ir, op.value(ir)));
    ensure!(data.ty(ir) == Some(wanted), "needs data of the type {}, not {}", wanted.show(ir), data.show(ir));
    Ok(())
}

/// The function that a custom op names, and the types that it takes and returns.
pub fn kernel<'i>(op: Op, ir: &'i Ir, symbols: &mut SymbolTables) -> Result<(Op, &'i [Type], &'i [Type])> {
    let name = Custom(op).symbol(ir);
    let kernel = symbols.require(ir, op, &[name])?;
    let signature = function::signature(kernel, ir).filter(|_| function::body(kernel, ir).is_some());
    let (inputs, results) =
        signature.ok_or_else(|| error!("needs its kernel @{} to be a function with a body", name.as_str(ir)))?;
    Ok((kernel, inputs, results))
}

fn verify_kernel(op: Op, ir: &Ir, symbols: &mut SymbolTables) -> Result {
    let (kernel, inputs, results) = kernel(op, ir, symbols)?;
    for (ours, own, theirs, wanted) in
        [("passes", op.operand_types(ir), "takes", inputs), ("gives", op.result_types(ir), "returns", results)]
    {
        let is_ranked = |ty: Type| irpad_eval::stored_type(ir, ty).rank(ir).is_some();
        if own.len() != wanted.len() || !own.iter().zip(wanted).all(|(&a, &b)| is_ranked(b) && fits(ir, a, b)) {
            let problem = error!("{ours} {}, but its kernel {theirs} {}", show_types(ir, &own), show_types(ir, wanted));
            return Err(problem.note_at(kernel.span(ir), "the kernel is here"));
        }
    }
    Ok(())
}

/// Either side may leave an extent open that the other fixes, so a run checks both.
fn call_kernel(op: Op, c: &mut Compiler) -> Result {
    let (ir, symbol) = (c.ir, c.ir.symbol_attr(Custom(op).symbol(c.ir)));
    let (inputs, _) = function::signature(c.resolve(op, symbol)?, ir).unwrap_or_default();
    for (reg, &ty) in c.regs(op.operands(ir)).into_iter().zip(inputs) {
        c.expect_type(reg, ty);
    }
    c.call_symbol(op, symbol, op.operands(ir))?;
    for &result in op.results(ir) {
        let reg = c.reg(result);
        c.expect_type(reg, result.ty(ir));
    }
    Ok(())
}
