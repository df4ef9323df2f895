//! `--stablehlo-canonicalize-dynamism`, and the static forms of the dynamic ops, which simplification uses too.

use irpad_ir::prelude::*;
use irpad_stablehlo::attrs::Alias;
use irpad_stablehlo::ops::*;

use crate::arguments::SHAPE_OPERANDS;
use crate::build::*;
use crate::refine::promised_types;

pub fn run(function: Op, rw: &mut Rewriter, _: &PassOptions) -> Result {
    let mut greedy = Greedy::default();
    greedy.top_down = true;
    greedy.add(&CUSTOM_CALL, patterns![drop_shape_operands]).add_for_any(patterns![make_static]);
    greedy.run(rw, function).map(drop)
}

fn make_static(op: Op, rw: &mut Rewriter) -> Option<()> {
    let is_sized = [&DYNAMIC_BROADCAST_IN_DIM, &DYNAMIC_IOTA, &DYNAMIC_RESHAPE].contains(&op.def(rw));
    if is_sized {
        ints(rw, *op.operands(rw).last()?)?;
    }
    let new = static_form(op, rw)?;
    rw.replace_with(op, new);
    Some(())
}

/// Adds the properties of `op` that `def` has too.
fn inherit(op: Op, ir: &Ir, def: &'static OpDef, operands: usize) -> NewOp {
    let shared = op.named_properties(ir).filter(|(name, _)| def.schema.slot(name).is_some());
    shared.fold(def.build().operands(&op.operands(ir)[..operands]), |new, (name, value)| new.prop(name, value))
}

/// The sizes of a `real_dynamic_slice` whose strides are 1 and whose limits are its starts plus constants.
pub fn constant_sizes(op: Op, ir: &Ir) -> Option<Vec<i64>> {
    let slice = RealDynamicSlice(op);
    ints(ir, slice.strides(ir)).filter(|strides| strides.iter().all(|&stride| stride == 1))?;
    let sum = slice.limit_indices(ir).defined_by(ir, &ADD)?;
    let start = sum.operands(ir).iter().position(|&term| term == slice.start_indices(ir))?;
    let (sizes, shape) = (ints(ir, sum.operand(ir, 1 - start))?, shape_of(ir, slice.input(ir)));
    let fits = |(&size, &most): (&i64, &i64)| size >= 0 && (most == DYNAMIC || size <= most);
    (sizes.len() == shape.len() && sizes.iter().zip(&shape).all(fits)).then_some(sizes)
}

/// The op with attributes that does what a dynamic op does. It creates the ops that this one needs.
pub fn static_form(op: Op, rw: &mut Rewriter) -> Option<NewOp> {
    let (def, operands) = (op.def(rw), op.operands(rw).to_vec());
    let is_fixed = op.results(rw).first().is_some_and(|&result| is_static(rw, result));
    Some(match operands[..] {
        [_] if def == &DYNAMIC_IOTA && is_fixed => inherit(op, rw, &IOTA, 0),
        [_, _] if def == &DYNAMIC_RESHAPE && is_fixed => inherit(op, rw, &RESHAPE, 1),
        [input, _] if def == &DYNAMIC_BROADCAST_IN_DIM && is_fixed && is_static(rw, input) => {
            inherit(op, rw, &BROADCAST_IN_DIM, 1)
        }
        [_, _, sizes] if def == &DYNAMIC_GATHER => {
            inherit(op, rw, &GATHER, 2).prop("slice_sizes", rw.i64_array_attr(&ints(rw, sizes)?))
        }
        [_, _, amounts] if def == &DYNAMIC_CONV => {
            let padding = rw.dense_ints_attr(amounts.ty(rw).with_element(rw, Type::I64), &ints(rw, amounts)?).ok()?;
            inherit(op, rw, &CONVOLUTION, 2).prop("padding", padding)
        }
        [_, _, low, high, interior] if def == &DYNAMIC_PAD => {
            let names = ["edge_padding_low", "edge_padding_high", "interior_padding"];
            with_lists(rw, inherit(op, rw, &PAD, 2), names, [&ints(rw, low)?, &ints(rw, high)?, &ints(rw, interior)?])
        }
        [input, starts, limits, strides] if def == &REAL_DYNAMIC_SLICE => {
            if let [Some(starts), Some(limits), Some(strides)] = [starts, limits, strides].map(|list| ints(rw, list)) {
                return Some(slice_op(rw, input, [&starts, &limits, &strides]));
            }
            let sizes = constant_sizes(op, rw)?;
            let starts: Vec<_> = (0..sizes.len() as i64).map(|at| element_at(rw, starts, &[at])).collect();
            DYNAMIC_SLICE.build().operand(input).operands(&starts).prop("slice_sizes", rw.i64_array_attr(&sizes))
        }
        _ => return None,
    })
}

/// Drops the operands of a custom call that only repeat the static shapes of its results.
fn drop_shape_operands(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (mut positions, _) = promised_types(op, rw).filter(|(_, types)| *types == op.result_types(rw))?;
    op.results(rw).iter().all(|result| !result.ty(rw).is_tensor(rw) || is_static(rw, *result)).then_some(())?;
    positions.order();
    positions.dedup();
    let is_kept = |at: usize| positions.binary_search(&(at as i64)).is_err();
    let renumber = |&attr: &Attr| {
        let (mut params, old) = (Params::from(attr.params(rw, Alias::ITEM)?), Alias::get(rw, attr)?.operand_index);
        params[1] = rw.i64_attr(old - positions.binary_search(&old).err()? as i64);
        Some(rw.dialect_attr(Alias::ITEM, &params))
    };
    let aliases: Vec<_> = CustomCall(op).output_operand_aliases(rw).iter().map(renumber).collect::<Option<_>>()?;
    if !aliases.is_empty() {
        rw.set_attr(op, "output_operand_aliases", rw.array_attr(aliases));
    }
    if let Some(layouts) = CustomCall(op).operand_layouts(rw) {
        let kept = rw.array_attr((0..layouts.len()).filter(|&at| is_kept(at)).map(|at| layouts[at]));
        rw.set_attr(op, "operand_layouts", kept);
    }
    let operands: Vec<_> = (0..op.operands(rw).len()).filter(|&at| is_kept(at)).map(|at| op.operand(rw, at)).collect();
    rw.set_operands(op, "inputs", &operands);
    rw.set_attr(op, SHAPE_OPERANDS, None);
    Some(())
}
