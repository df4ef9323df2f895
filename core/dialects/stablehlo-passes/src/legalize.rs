//! The passes that replace or remove single ops.

use irpad_base::func;
use irpad_ir::prelude::*;
use irpad_stablehlo::attrs::DotDimensions;
use irpad_stablehlo::ops::*;

use crate::build::*;

pub fn composites(function: Op, rw: &mut Rewriter, options: &PassOptions) -> Result {
    let kept = options.texts("except");
    rewrite_each(function, rw, &mut |op, rw| {
        if op.cast::<Composite>(rw).is_some_and(|composite| !kept.contains(&composite.label(rw))) {
            rw.replace_with(
                op,
                func::CALL.build().operands(op.operands(rw)).prop("callee", op.property(rw, "decomposition")),
            );
        }
        Ok(())
    })
}

pub fn deprecated_ops(function: Op, rw: &mut Rewriter, options: &PassOptions) -> Result {
    rewrite_each(function, rw, &mut |op, rw| {
        let is_refused = [&MAP, &RNG].contains(&op.def(rw)) && options.flag("fail-on-unused");
        ensure!(!is_refused, "is deprecated, and no op replaces it; 'fail-on-unused=false' keeps it");
        if let Some(new) = successor(op, rw) {
            rw.replace_with(op, new);
        }
        Ok(())
    })
}

fn successor(op: Op, rw: &mut Rewriter) -> Option<NewOp> {
    let (def, operands) = (op.def(rw), op.operands(rw).to_vec());
    Some(match operands[..] {
        [] if def == &CREATE_TOKEN => AFTER_ALL.build().operands(&[]),
        [input] if def == &BROADCAST && is_static(rw, op.value(rw)) => {
            let dimensions = Broadcast(op).broadcast_sizes(rw).len() as i64..shape_of(rw, op.value(rw)).len() as i64;
            broadcast_op(rw, input, &dimensions.collect::<Dims>())
        }
        [input] if def == &CROSS_REPLICA_SUM => {
            let sum = binary_region(rw, &ADD, input.ty(rw));
            ALL_REDUCE.build().operands(&operands).prop("replica_groups", op.property(rw, "replica_groups")).region(sum)
        }
        [input] if def == &UNARY_EINSUM => {
            let one = constant(rw, filled(rw, rw.tensor_type(&[], input.ty(rw).element(rw)), 1)?);
            let config = rw.str_attr(format!(",{}", UnaryEinsum(op).einsum_config(rw)));
            EINSUM.build().operands(&[one, input]).prop("einsum_config", config)
        }
        [_, _] if def == &DOT => {
            let dimensions = DotDimensions::attr(rw, dot_dimensions(op, rw).each_ref().map(|list| &list[..]));
            let new = DOT_GENERAL.build().operands(&operands).prop("dot_dimension_numbers", dimensions);
            new.prop("precision_config", op.property(rw, "precision_config"))
        }
        _ => return None,
    })
}

pub fn check_shape_assertions(function: Op, rw: &mut Rewriter, options: &PassOptions) -> Result {
    rewrite_each(function, rw, &mut |op, rw| {
        if op.cast::<CustomCall>(rw).is_some_and(|call| call.target(rw) == "shape_assertion") {
            ensure!(
                op.results(rw).is_empty(),
                "is a shape assertion, so it has no result, not {}",
                op.results(rw).len()
            );
            if options.flag("enable-shape-assertions") {
                check_assertion(op, rw)?;
            }
            rw.erase_op(op);
        }
        Ok(())
    })
}

fn check_assertion(op: Op, ir: &Ir) -> Result {
    let message = op.attr(ir, "error_message").and_then(|text| text.as_str(ir));
    let message = message.ok_or_else(|| error!("is a shape assertion, so it needs a string 'error_message'"))?;
    let known = |(position, &operand): (usize, &Value)| match ints(ir, operand).as_deref() {
        Some(&[value]) => Ok(value),
        _ => bail!("needs operand {position} to be one constant integer; run --stablehlo-refine-shapes first"),
    };
    let values = op.operands(ir).iter().enumerate().map(known).collect::<Result<Vec<_>>>()?;
    let (&holds, details) =
        values.split_first().ok_or_else(|| error!("is a shape assertion, so it needs a condition"))?;
    ensure!(holds != 0, "fails: {}", assertion_message(message, details));
    Ok(())
}
