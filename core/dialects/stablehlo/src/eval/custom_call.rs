//! The custom calls that have a meaning everywhere.

use irpad_eval::{Compiler, exec};
use irpad_ir::prelude::*;

use super::expectation::{Expectation, expect};
use super::{chlo, control};
use crate::chlo::Decomposition;
use crate::ops::{CustomCall, assertion_message};

pub fn call(op: Op, c: &mut Compiler) -> Result {
    let (ir, target) = (c.ir, CustomCall(op).target(c.ir));
    let function = target.strip_prefix("mhlo.").and_then(|name| ir.op_def(&format!("chlo.{name}")));
    let function = function.filter(|def| def.interface::<Decomposition>().is_some());
    match (target, op.operands(ir), function) {
        ("check.expect_eq", &[a, b], _) => check(op, c, [a, b], Expectation::Equal),
        ("check.expect_close", &[a, b], _) => check(op, c, [a, b], Expectation::Ulps(0, 3)),
        ("check.expect_almost_eq", &[a, b], _) => check(op, c, [a, b], Expectation::Within(0.001)),
        ("shape_assertion", [_, ..], _) => assert_shape(op, c),
        ("Sharding" | "LayoutConstraint" | "annotate_device_placement", [_], _) => control::hand_on(op, c),
        ("stablehlo.shape_refinement_operand_wrapper", [_, _], _) => c.identity(op),
        ("stablehlo.dynamic_top_k", [_, _], _) => chlo::greatest(op, c, None),
        ("mhlo.topk", [_], _) => {
            let k = op.attr(ir, "mhlo.attributes").and_then(|all| all.get(ir, "k")?.as_i64(ir));
            chlo::greatest(op, c, Some(k.ok_or_else(|| error!("it has no 'k' in 'mhlo.attributes'"))?))
        }
        (_, operands, Some(def)) if operands.len() == def.schema.operands.len() => {
            let regs = c.regs(operands);
            let result = chlo::apply(c, def, &regs, operands[0].ty(ir).element(ir))?;
            c.define(op, result)
        }
        (_, operands, _) => bail!("irpad knows no target @{target} of {}", count(operands.len(), "operand")),
    }
}

fn check(op: Op, c: &mut Compiler, [actual, expected]: [Value; 2], expectation: Expectation) -> Result {
    let expected = c.reg(expected);
    expect(c, actual, expected, expectation);
    c.define_all(op, &[])
}

fn assert_shape(op: Op, c: &mut Compiler) -> Result {
    let message = op.attr(c.ir, "error_message").and_then(|text| text.as_str(c.ir));
    let message = message.unwrap_or("an assertion about shapes does not hold").to_owned();
    c.define_native(op, move |_, args| {
        let values =
            || args[1..].iter().filter_map(|value| value.as_tensor().ok()?.to_index().ok()).collect::<Vec<_>>();
        exec::ensure!(args[0].as_tensor()?.to_bool()?, Assertion, "{}", assertion_message(&message, &values()));
        Ok(exec::Values::new())
    })
}
