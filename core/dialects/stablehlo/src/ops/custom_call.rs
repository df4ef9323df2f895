//! Calls to code outside the program.

use irpad_eval::Eval;
use irpad_ir::prelude::*;

use super::control::FOREIGN;
use crate::attrs::{Alias, AliasesAttr, ConfigAttr, LayoutsAttr, SymbolsAttr};
use crate::rules::*;

schema! {
    CustomCall {
        operands { inputs[]: FOREIGN }
        results { outputs[]: FOREIGN }
        properties {
            call_target_name: SymbolNameAttr,
            has_side_effect[?]: BoolAttr = "false",
            backend_config[?]: ConfigAttr,
            api_version[?]: I32Attr = "1",
            called_computations[?]: SymbolsAttr = "[]",
            operand_layouts[?]: LayoutsAttr,
            result_layouts[?]: LayoutsAttr,
            output_operand_aliases[?]: AliasesAttr = "[]",
        }
        syntax "$call_target_name `(` $inputs `)` attr-dict `:` functional-type(operands, results)"
    }
}

/// The version of the calling convention whose configuration is a dictionary.
const TYPED_API: i64 = 4;

ops! {
    /// Calls a function of the compiler or the runtime by its name.
    CUSTOM_CALL = OpDef::new("stablehlo.custom_call", CustomCall::SCHEMA)
        .effects(effects)
        .verify(verify)
        .with(&Eval(crate::eval::custom_call::call));
}

impl CustomCall {
    pub fn target(self, ir: &Ir) -> &str {
        self.call_target_name(ir).as_str(ir)
    }
}

fn effects(op: Op, ir: &Ir) -> Effects {
    let all = [EffectKind::Allocate, EffectKind::Free, EffectKind::Write, EffectKind::Read];
    all.into_iter().filter(|_| CustomCall(op).has_side_effect(ir)).map(EffectKind::anywhere).collect()
}

fn verify(op: Op, ir: &Ir) -> Result {
    let (call, version) = (CustomCall(op), CustomCall(op).api_version(ir));
    in_range("", "api_version", &[version], TYPED_API as usize + 1)?;
    if let Some(config) = call.backend_config(ir) {
        let wanted = if version == TYPED_API { "a dictionary" } else { "a string" };
        let fits = config.as_dict(ir).is_some() == (version == TYPED_API);
        ensure!(fits, "has the API version {version}, so 'backend_config' is {wanted}, not {}", config.show(ir));
    }
    let (operands, results) = (op.operand_types(ir), op.result_types(ir));
    let output = if let [only] = results[..] { only } else { ir.tuple_type(&results) };
    match (call.operand_layouts(ir), call.result_layouts(ir)) {
        (Some(of_operands), Some(of_results)) => {
            check_layouts(ir, "operand_layouts", of_operands, &operands)?;
            check_layouts(ir, "result_layouts", of_results, output.as_tuple(ir).unwrap_or(&results))?;
        }
        (None, None) => {}
        _ => bail!("needs layouts for both its operands and its results, or for neither"),
    }
    let aliases: Vec<_> = call.output_operand_aliases(ir).iter().filter_map(|&attr| Alias::get(ir, attr)).collect();
    for alias in &aliases {
        in_range("", "operand_index", &[alias.operand_index], operands.len())?;
        let operand =
            part(ir, "operand_tuple_indices", operands[alias.operand_index as usize], alias.operand_tuple_indices)?;
        let result = part(ir, "output_tuple_indices", output, alias.output_tuple_indices)?;
        ensure!(operand == result, "lets a result of {} alias an operand of {}", result.show(ir), operand.show(ir));
    }
    check_buffers(call, ir, &aliases)
}

/// The type that a path of indices reaches in nested tuples.
fn part(cx: &Context, what: &str, whole: Type, path: &[i64]) -> Result<Type> {
    path.iter().try_fold(whole, |ty, &index| {
        let fields = ty.as_tuple(cx).unwrap_or_default();
        in_range("", what, &[index], fields.len()).map(|()| fields[index as usize])
    })
}

fn check_layouts(cx: &Context, what: &str, layouts: &[Attr], types: &[Type]) -> Result {
    has_length("", what, layouts.len(), types.len())?;
    for (layout, &ty) in layouts.iter().zip(types) {
        ensure!(ty.as_tuple(cx).is_none(), "cannot give a layout to the tuple {}", ty.show(cx));
        if ty.is_shaped(cx) && ty.rank(cx).is_none() {
            continue;
        }
        let (order, rank) = (layout.to_i64s(cx).unwrap_or_default(), ty.rank(cx).unwrap_or(0));
        has_length("", what, order.len(), rank)?;
        in_range("", what, &order, rank).and_then(|()| unique("", what, &[&order]))?;
    }
    Ok(())
}

/// The rules on memrefs: three targets make them and read them back, and any other must update them in place.
fn check_buffers(call: CustomCall, ir: &Ir, aliases: &[Alias]) -> Result {
    let (operands, results) = (call.operand_types(ir), call.result_types(ir));
    let holds = |buffer: Type, tensor: Type| {
        buffer.is_memref(ir)
            && tensor.is_tensor(ir)
            && buffer.shape(ir) == tensor.shape(ir)
            && buffer.element(ir) == tensor.element(ir)
    };
    let (wanted, fits) = match (call.target(ir), &operands[..], &results[..]) {
        ("CreateBuffer", given, made) => {
            ("nothing and gives a memref", given.is_empty() && matches!(made, [ty] if ty.is_memref(ir)))
        }
        ("Pin", given, made) => {
            ("a tensor and gives a memref like it", matches!((given, made), (&[a], &[b]) if holds(b, a)))
        }
        ("Unpin", given, made) => {
            ("a memref and gives a tensor like it", matches!((given, made), (&[a], &[b]) if holds(a, b)))
        }
        _ => {
            let in_place = |alias: &&Alias| {
                let operand = operands[alias.operand_index as usize];
                part(ir, "", operand, alias.operand_tuple_indices).is_ok_and(|ty| ty.is_memref(ir))
            };
            let aliased = aliases.iter().filter(in_place).count();
            (
                "each memref that it gives, as an alias",
                [&operands, &results].iter().all(|all| buffers(ir, all) == aliased),
            )
        }
    };
    let signature = || ir.function_type(&operands, &results).show(ir);
    ensure!(fits, "calls @{}, which takes {wanted}, as {}", call.target(ir), signature());
    Ok(())
}

/// How many memrefs there are, those in tuples included.
fn buffers(cx: &Context, types: &[Type]) -> usize {
    types.iter().map(|ty| ty.as_tuple(cx).map_or(usize::from(ty.is_memref(cx)), |fields| buffers(cx, fields))).sum()
}

/// The message of a `@shape_assertion`, with each `{0}`, `{1}` and so on replaced by that value.
pub fn assertion_message(template: &str, values: &[i64]) -> String {
    let mut pieces = template.split('{');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| {
        match piece.split_once('}').and_then(|(at, rest)| Some((values.get(at.parse::<usize>().ok()?)?, rest))) {
            Some((value, rest)) => text + &value.to_string() + rest,
            None => text + "{" + piece,
        }
    })
}
