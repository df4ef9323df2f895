//! `--stablehlo-convert-to-signless`.

use irpad_ir::builtin::CONVERSION_CAST;
use irpad_ir::prelude::*;
use irpad_stablehlo::ops::*;

use crate::build::{is_from, rewrite_each};

/// The ops that read an unsigned operand differently from a signed one, or that take only an unsigned result.
static SIGN_MATTERS: &[&OpDef] =
    &[&CLAMP, &COMPARE, &CONVERT, &DIVIDE, &MAXIMUM, &MINIMUM, &PARTITION_ID, &POWER, &REMAINDER, &REPLICA_ID, &RNG];

/// The ops that first convert their operands to their results' elements.
static WIDENING: &[&OpDef] = &[&CONVOLUTION, &DOT, &DOT_GENERAL, &DYNAMIC_CONV];

fn signless(cx: &Context, ty: Type) -> Type {
    let all = |types: &[Type]| types.iter().map(|&ty| signless(cx, ty)).collect::<Types>();
    if let Some((inputs, results)) = ty.as_function(cx) {
        return cx.function_type(&all(inputs), &all(results));
    }
    match (ty.as_tuple(cx), ty.element(cx).as_int(cx)) {
        (Some(fields), _) => cx.tuple_type(&all(fields)),
        (None, Some((width, _))) => ty.with_element(cx, cx.int_type(width)),
        (None, None) => ty,
    }
}

/// Whether an op would mean something else on signless types.
fn keeps_signs(op: Op, ir: &Ir) -> bool {
    let widens = || op.operands(ir).iter().any(|operand| operand.ty(ir).element(ir) != op.ty(ir).element(ir));
    SIGN_MATTERS.contains(&op.def(ir))
        || (WIDENING.contains(&op.def(ir)) && widens())
        || (is_from(op, ir, &["chlo"]) && op.regions(ir).is_empty() && op.def(ir).constant.is_none())
}

fn bitcast(rw: &mut Rewriter, value: Value, ty: Type) -> Value {
    rw.value(BITCAST_CONVERT.build().operand(value).result(ty))
}

/// Puts bitcasts around an op, which keeps its types.
fn isolate(op: Op, rw: &mut Rewriter, operand_types: &[Type]) {
    for (position, &ty) in operand_types.iter().enumerate() {
        if signless(rw, ty) != ty {
            let restored = bitcast(rw, op.operand(rw, position), ty);
            rw.set_operand(op, position, restored);
        }
    }
    rw.go_after(op);
    for result in op.results(rw).to_vec() {
        let (ty, uses) = (signless(rw, result.ty(rw)), result.uses(rw).collect::<Vec<_>>());
        if ty != result.ty(rw) {
            let cast = bitcast(rw, result, ty);
            uses.into_iter().for_each(|used| rw.set_use(used, cast));
        }
    }
}

pub fn run(module: Op, rw: &mut Rewriter, _: &PassOptions) -> Result {
    let kept = module.pre_order(rw).filter(|&op| keeps_signs(op, rw)).map(|op| (op, op.operand_types(rw)));
    let kept: rustc_hash::FxHashMap<_, _> = kept.collect();
    rewrite_each(module, rw, &mut |op, rw| {
        if let Some(types) = kept.get(&op) {
            isolate(op, rw, types);
            return Ok(());
        }
        let blocks = op.regions(rw).iter().flat_map(|region| region.blocks(rw));
        let values: Vec<_> = blocks.flat_map(|block| block.arguments(rw)).chain(op.results(rw)).copied().collect();
        values.into_iter().for_each(|value| rw.set_type(value, signless(rw, value.ty(rw))));
        if let Some(ty) = op.property(rw, "function_type").and_then(|attr| attr.as_type(rw)) {
            rw.set_attr(op, "function_type", rw.type_attr(signless(rw, ty)));
        }
        if let Some(data) = op
            .property(rw, "value")
            .filter(|data| data.is_elements(rw) && data.ty(rw).is_some_and(|ty| signless(rw, ty) != ty))
        {
            let data = data.to_dense(rw)?;
            rw.set_attr(op, "value", Dense::new(rw, signless(rw, data.ty()), data.data().clone())?.intern(rw));
        }
        if op.is(rw, &CONVERSION_CAST) && op.operand_types(rw) == op.result_types(rw) {
            rw.replace_op(op, &Vec::from(op.operands(rw)));
        }
        Ok(())
    })
}
