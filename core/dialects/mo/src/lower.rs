//! `--convert-mo-to-stablehlo`. A graph becomes a function, a chain a token, and a custom op a call of its kernel.

use irpad_base::func;
use irpad_eval::stored_type;
use irpad_ir::prelude::*;
use irpad_stablehlo::attrs::DotDimensions;
use irpad_stablehlo::types::TOKEN_TYPE;
use irpad_stablehlo::{chlo, ops as hlo};
use irpad_stablehlo_passes::build::{convert, is_from, replace_converted, rewrite_each};
use irpad_stablehlo_passes::legalize_chlo_op;

use crate::graph;
use crate::rmo::{self, Concat, Elementwise};
use crate::types::{CHAIN_TYPE, DECLARATIONS, TENSOR_TYPE};

pub fn run(module: Op, rw: &mut Rewriter, _: &PassOptions) -> Result {
    rewrite_each(module, rw, &mut retype)?;
    let mut symbols = SymbolTables::default();
    rewrite_each(module, rw, &mut |op, rw| {
        if op.is(rw, &graph::CUSTOM) { call_kernel(op, rw, &mut symbols) } else { Ok(()) }
    })?;
    rewrite_each(module, rw, &mut lower)
}

fn lowered(cx: &Context, ty: Type) -> Type {
    let all = |types: &[Type]| types.iter().map(|&ty| lowered(cx, ty)).collect::<Types>();
    match ty.as_function(cx) {
        Some((inputs, results)) => cx.function_type(&all(inputs), &all(results)),
        None if ty.is(cx, &CHAIN_TYPE) => cx.dialect_type(&TOKEN_TYPE, &[]),
        None if ty.is(cx, &TENSOR_TYPE) => stored_type(cx, ty),
        None => ty,
    }
}

fn retype(op: Op, rw: &mut Rewriter) -> Result {
    let blocks = op.regions(rw).iter().flat_map(|region| region.blocks(rw));
    let values: Vec<_> = blocks.flat_map(|block| block.arguments(rw)).chain(op.results(rw)).copied().collect();
    values.into_iter().for_each(|value| rw.set_type(value, lowered(rw, value.ty(rw))));
    if let Some(ty) = op.property(rw, "function_type").and_then(|attr| attr.as_type(rw)) {
        rw.set_attr(op, "function_type", rw.type_attr(lowered(rw, ty)));
    }
    Ok(())
}

fn call_kernel(op: Op, rw: &mut Rewriter, symbols: &mut SymbolTables) -> Result {
    let (kernel, inputs, results) =
        graph::kernel(op, rw, symbols).map(|(op, a, b)| (op, Types::from(a), Types::from(b)))?;
    let is_callable = kernel.is(rw, &func::FUNC) || kernel.is(rw, &graph::GRAPH);
    ensure!(is_callable, "needs a 'func.func' or a 'mo.graph' as its kernel to be lowered, not '{}'", kernel.name(rw));
    let arguments: Vec<_> =
        op.operands(rw).to_vec().into_iter().zip(inputs).map(|(value, ty)| convert(rw, value, ty)).collect();
    let call =
        rw.create(func::CALL.build().operands(&arguments).results(&results).prop("callee", op.property(rw, "symbol")));
    let values = call.results(rw).to_vec();
    replace_converted(rw, op, &values).ok_or_else(|| error!("has results that its kernel's cannot be converted to"))
}

fn lower(op: Op, rw: &mut Rewriter) -> Result {
    if !is_from(op, rw, &["mo", "rmo"]) {
        return Ok(());
    }
    let (def, operands) = (op.def(rw), op.operands(rw).to_vec());
    let (to, copy) = (|def: &'static OpDef| def.build().operands(&operands), |name| op.property(rw, name));
    let new = match def.interface::<Elementwise>() {
        Some(&Elementwise(def, None)) => to(def),
        Some(&Elementwise(def, Some(direction))) => {
            to(def).prop("comparison_direction", chlo::Direction::DEF.attr(rw, direction.bits()))
        }
        None if def == &graph::GRAPH => function(op, rw),
        None if def == &graph::OUTPUT => to(&func::RETURN),
        None if def == &graph::CREATE_CHAIN => to(&hlo::AFTER_ALL),
        None if def == &graph::CONSTANT => hlo::CONSTANT.build().prop("value", copy("value")),
        None if def == &rmo::CAST => to(&hlo::CONVERT),
        None if def == &rmo::RESHAPE => to(&hlo::RESHAPE),
        None if def == &rmo::TRANSPOSE => to(&hlo::TRANSPOSE).prop("permutation", copy("permutation")),
        None if def == &rmo::CONCAT => to(&hlo::CONCATENATE).prop("dimension", rw.i64_attr(Concat(op).dimension(rw))),
        None => {
            let dimensions = DotDimensions::attr(rw, rmo::product_dimensions(op, rw).each_ref().map(|list| &list[..]));
            to(&hlo::DOT_GENERAL).prop("dot_dimension_numbers", dimensions)
        }
    };
    let new = rw.replace_with(op, new);
    rw.focus(new);
    legalize_chlo_op(new, rw)
}

/// The function that takes over a graph's body, and its attributes but for the parameters.
fn function(graph: Op, rw: &mut Rewriter) -> NewOp {
    let attrs = rw.dict_attr(graph.attr_entries(rw).iter().copied().filter(|(_, value)| !value.is(rw, &DECLARATIONS)));
    let new = graph.named_properties(rw).fold(func::FUNC.build(), |new, (name, value)| new.prop(name, value));
    new.attrs(attrs).region(rw.take_region(graph.regions(rw)[0]))
}
