//! `--chlo-legalize-to-stablehlo`. Dynamic shapes are handled with the `shape` dialect.

mod compound;

use irpad_eval::{Scalar, scalar_to_attr};
use irpad_ir::prelude::*;
use irpad_stablehlo::chlo::formula::{Formula, Step};
use irpad_stablehlo::chlo::{self, Broadcasts, ConstantLike, Decomposition};
use irpad_stablehlo::ops::{COMPARE, SELECT, SET_DIMENSION_SIZE};
use irpad_stablehlo::shape::{Ranked, tensor_type};
use irpad_tensor::shape;

use crate::build::*;

pub fn run(function: Op, rw: &mut Rewriter, _: &PassOptions) -> Result {
    rewrite_each(function, rw, &mut legalize_op)
}

/// Replaces an op of CHLO, before which the cursor is. Any other op stays.
pub fn legalize_op(op: Op, rw: &mut Rewriter) -> Result {
    if !is_from(op, rw, &["chlo"]) {
        return Ok(());
    }
    irpad_ir::verify::check_meaning(op, rw).map_err(|warning| error!("{}", warning.message))?;
    for ty in op.operand_types(rw).into_iter().chain(op.result_types(rw)) {
        ensure!(ty.rank(rw).is_some(), "has the type {}, but StableHLO needs a rank", ty.show(rw));
    }
    let values = legalize(op, rw)?;
    replace_converted(rw, op, &values)
        .ok_or_else(|| error!("has quantized results of a type that StableHLO would not give"))
}

fn legalize(op: Op, rw: &mut Rewriter) -> Result<Vec<Value>> {
    let (def, operands) = (op.def(rw), op.operands(rw).to_vec());
    Ok(vec![match (def.interface::<Decomposition>(), def.interface::<Broadcasts>()) {
        (Some(function), _) => expand(rw, function, &operands)?,
        (_, Some(Broadcasts(plain))) => broadcast_and_apply(op, rw, plain)?,
        _ if def == &chlo::TOP_K => return compound::top_k(op, rw),
        _ if def == &chlo::SCAN => return compound::scan(op, rw),
        _ if def == &chlo::RAGGED_DOT => compound::ragged_dot(op, rw)?,
        _ if def == &chlo::CONSTANT => constant(rw, chlo::Constant(op).literal(rw)),
        _ => {
            let number = ConstantLike(op).number(rw).ok_or_else(|| error!("needs a number as its value"))?;
            splat_like(rw, operands[0], op.ty(rw).element(rw), &number)?
        }
    }])
}

fn extents(rw: &mut Rewriter, value: Value) -> Value {
    let ty = shape::extent_tensor_type(rw, shape_of(rw, value).len() as i64);
    rw.value(shape::SHAPE_OF.build().operand(value).result(ty))
}

/// Repeats a value to the shape of another, whose extents may be dynamic or bounded.
fn broadcast_like(rw: &mut Rewriter, value: Value, dimensions: &[i64], like: Value) -> Value {
    let (element, mut wanted) = (value.ty(rw).element(rw), Ranked::new(rw, like.ty(rw)).extents());
    let limits: Option<Dims> = wanted.iter().map(|extent| extent.limit()).collect();
    let Some(limits) = limits.filter(|_| is_static(rw, value)) else {
        let shape = extents(rw, like);
        return rw
            .value(dynamic_broadcast_op(rw, value, shape, dimensions).result(like.ty(rw).with_element(rw, element)));
    };
    let mut result = rw.value(broadcast_op(rw, value, dimensions).result(rw.tensor_type(&limits, element)));
    let bounded = std::mem::replace(&mut wanted, irpad_stablehlo::shape::unbounded(&limits));
    for (at, extent) in bounded.into_iter().enumerate().filter(|(_, extent)| extent.known().is_none()) {
        wanted[at] = extent;
        let size = dimension_size(rw, like, at as i64);
        let new = SET_DIMENSION_SIZE.build().operands(&[result, size]).prop("dimension", rw.i64_attr(at as i64));
        result = rw.value(new.result(tensor_type(rw, &wanted, element)));
    }
    result
}

fn splat_like(rw: &mut Rewriter, like: Value, element: Type, number: &Scalar) -> Result<Value> {
    let ty = if is_static(rw, like) { like.ty(rw).with_element(rw, element) } else { rw.tensor_type(&[], element) };
    let data = scalar_to_attr(rw, ty, number).ok_or_else(|| error!("cannot make a constant of {}", ty.show(rw)))?;
    let data = constant(rw, data);
    Ok(if is_static(rw, like) { data } else { broadcast_like(rw, data, &[], like) })
}

/// Creates the ops of a formula.
fn expand(rw: &mut Rewriter, function: &Decomposition, operands: &[Value]) -> Result<Value> {
    let (like, ty) = (operands[0], operands[0].ty(rw));
    let (nodes, result) = Formula::trace(rw, function, ty.element(rw))?;
    let mut values: Vec<Value> = Vec::new();
    for node in nodes {
        let args: Vec<_> = node.args.iter().map(|&at| values[at]).collect();
        values.push(match node.step {
            Step::Input(position) => operands[position.min(operands.len() - 1)],
            Step::Constant(number) => splat_like(rw, like, node.element, &number)?,
            Step::Compare(direction) => compare(rw, direction, args[0], args[1]),
            Step::Op(def) => rw.value(def.build().operands(&args).result(ty.with_element(rw, node.element))),
        });
    }
    Ok(values[result])
}

fn broadcast_and_apply(op: Op, rw: &mut Rewriter, plain: &'static OpDef) -> Result<Value> {
    let (operands, ty) = (op.operands(rw).to_vec(), op.ty(rw));
    let apply =
        |rw: &mut Rewriter, operands: &[Value]| match (plain.interface::<Decomposition>(), chlo::comparison_of(op, rw))
        {
            (Some(function), _) => expand(rw, function, operands).map(|result| convert(rw, result, ty)),
            (None, Some((direction, kind))) => {
                let new = COMPARE.build().operands(operands).prop("comparison_direction", direction.attr(rw));
                Ok(rw.value(new.prop("compare_type", kind.map(|kind| kind.attr(rw))).result(ty)))
            }
            (None, None) => Ok(rw.value(plain.build().operands(operands).result(ty))),
        };
    let inferred = op.def(rw).infer.map_or(Ok(smallvec![ty]), |(infer, _)| infer(op, &Query::new(rw)))?[0];
    let target = Dims::from(inferred.shape(rw).unwrap_or_default());
    let spread = |rw: &mut Rewriter, shape: Option<Value>| -> Vec<Value> {
        let widen = |(position, &operand): (usize, &Value)| {
            let own = shape_of(rw, operand);
            if (plain == &SELECT && position == 0 && own.is_empty()) || (shape.is_none() && own == target) {
                return operand;
            }
            let places = chlo::placement(op, rw, position, own.len(), target.len());
            let new = shape.map_or_else(
                || broadcast_op(rw, operand, &places),
                |shape| dynamic_broadcast_op(rw, operand, shape, &places),
            );
            rw.value(new.result(rw.tensor_type(&target, operand.ty(rw).element(rw))))
        };
        operands.iter().enumerate().map(widen).collect()
    };
    if operands.iter().all(|&operand| is_static(rw, operand)) {
        let operands = spread(rw, None);
        return apply(rw, &operands);
    }
    if let Some((_, dimensions, rank)) = chlo::explicit_broadcast(op, rw) {
        let is_trailing = dimensions.iter().copied().eq((rank - dimensions.len()) as i64..rank as i64);
        ensure!(is_trailing, "has dynamic shapes, so it must line up the last dimensions, not {dimensions:?}");
    }
    let shapes = |rw: &mut Rewriter| operands.iter().map(|&operand| extents(rw, operand)).collect::<Vec<_>>();
    let checked = shapes(rw);
    let (witness, mut outcome) = (rw.value(shape::CSTR_BROADCASTABLE.build().operands(&checked)), Ok(()));
    let body = rw.build_region(&[], |rw, _| {
        let (shapes, ty) = (shapes(rw), shape::extent_tensor_type(rw, target.len() as i64));
        let shape = rw.value(shape::BROADCAST.build().operands(&shapes).result(ty));
        let operands = spread(rw, Some(shape));
        outcome = apply(rw, &operands).map(|result| _ = rw.create(shape::ASSUMING_YIELD.build().operands(&[result])));
    });
    outcome.map(|()| rw.value(shape::ASSUMING.build().operand(witness).result(ty).region(body)))
}
