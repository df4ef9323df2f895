//! `--shape-legalize-to-stablehlo`. Indices become `tensor<i32>`, and casts join them to the code around.

use irpad_base::arith;
use irpad_ir::builtin::CONVERSION_CAST;
use irpad_ir::prelude::*;
use irpad_stablehlo::ops::{MAXIMUM, MULTIPLY};
use irpad_stablehlo::types::Class;
use irpad_tensor::{shape, tensor};

use crate::build::*;

pub fn run(function: Op, rw: &mut Rewriter, _: &PassOptions) -> Result {
    let is_risky = |op: &Op| op.is(rw, &shape::BROADCAST) && !op.operands(rw).iter().all(|&each| has_no_zero(rw, each));
    let message = "becomes 'stablehlo.maximum', as upstream, which broadcasts the extents 0 and 1 to 1 instead of 0";
    let warnings: Vec<_> = function.pre_order(rw).filter(is_risky).map(|op| op.error(rw, message).warning()).collect();
    rewrite_each(function, rw, &mut legalize)?;
    warnings.into_iter().for_each(|warning| rw.notify(warning));
    Ok(())
}

fn has_no_zero(ir: &Ir, shape: Value) -> bool {
    let of_tensor = || Some(shape.defined_by(ir, &shape::SHAPE_OF)?.operand(ir, 0).ty(ir).shape(ir)?.to_vec());
    ints(ir, shape).or_else(of_tensor).is_some_and(|extents| extents.iter().all(|&extent| extent > 0))
}

fn legalize(op: Op, rw: &mut Rewriter) -> Result {
    let (def, operands) = (op.def(rw), op.operands(rw).to_vec());
    let result = match operands[..] {
        [] if def == &shape::CONST_SHAPE => {
            let extents = ints(rw, op.value(rw)).unwrap_or_default();
            narrow_constant(rw, &[extents.len() as i64], &extents)?
        }
        [source] if def == &shape::SHAPE_OF => extents_of(rw, source)?,
        [extents] if def == &shape::NUM_ELEMENTS => product(rw, extents)?,
        [_, ..] if def == &shape::BROADCAST => broadcast(rw, &operands)?,
        [source, index] if def == &tensor::DIM => {
            let (source, dimension) = (ranked(rw, source)?, known_index(rw, index)?);
            ensure!(
                (0..shape_of(rw, source).len() as i64).contains(&dimension),
                "reads the missing dimension {dimension}"
            );
            dimension_size(rw, source, dimension)
        }
        [source, ..] if def == &tensor::EXTRACT => extract(rw, source, &operands[1..])?,
        [element] if def == &tensor::FROM_ELEMENTS && op.ty(rw).rank(rw) == Some(0) => element,
        [_, ..] if def == &tensor::FROM_ELEMENTS && op.ty(rw).rank(rw) == Some(1) => {
            let parts = operands.iter().map(|&element| scalar_as(rw, element, &[1])).collect::<Result<Vec<_>>>()?;
            concatenate(rw, &parts, 0)
        }
        [source] if def == &arith::INDEX_CAST => {
            let (source, element) = (as_tensor(rw, source)?, stored_element(op.ty(rw).element(rw)));
            convert_elements(rw, source, element)
        }
        [lhs, rhs] if def == &arith::MULI && op.ty(rw).is_int_or_index(rw) => {
            let factors = [scalar_as(rw, lhs, &[])?, scalar_as(rw, rhs, &[])?];
            apply(rw, &MULTIPLY, &factors)
        }
        _ if is_from(op, rw, &["shape", "tensor"]) => bail!("has no equivalent in StableHLO"),
        _ if is_from(op, rw, &["stablehlo"]) => return cast_index_operands(op, rw),
        _ => return Ok(()),
    };
    let ty = op.ty(rw);
    ensure!(Class::of(rw, ty) != Class::empty(), "gives {}, which StableHLO cannot hold", ty.show(rw));
    let result = cast(rw, result, ty);
    rw.replace_op(op, &[result]);
    Ok(())
}

fn cast(rw: &mut Rewriter, value: Value, ty: Type) -> Value {
    if value.ty(rw) == ty { value } else { rw.value(CONVERSION_CAST.build().operand(value).result(ty)) }
}

fn stored_element(element: Type) -> Type {
    if element == Type::INDEX { Type::I32 } else { element }
}

/// A number, or a static tensor of them, as a tensor that StableHLO takes.
fn as_tensor(rw: &mut Rewriter, value: Value) -> Result<Value> {
    let ty = value.ty(rw);
    let shape = if ty.is_shaped(rw) { ty.static_shape(rw).filter(|_| ty.is_tensor(rw)) } else { Some(&[][..]) };
    let shape = shape.filter(|_| (Class::PLAIN | Class::INDEX).holds(rw, ty));
    let shape = shape.ok_or_else(|| error!("needs numbers or static tensors of them, not {}", ty.show(rw)))?;
    Ok(cast(rw, value, rw.tensor_type(shape, stored_element(ty.element(rw)))))
}

fn narrow_constant(rw: &mut Rewriter, shape: &[i64], values: &[i64]) -> Result<Value> {
    for &value in values {
        ensure!(
            i32::try_from(value).is_ok(),
            "has the index {value}, which does not fit in the i32 that it would become"
        );
    }
    int_constant(rw, shape, Type::I32, values)
}

/// A number as a tensor of one element.
fn scalar_as(rw: &mut Rewriter, number: Value, shape: &[i64]) -> Result<Value> {
    if let Some(index) = number.constant_i64(rw).filter(|_| number.ty(rw) == Type::INDEX) {
        return narrow_constant(rw, shape, &[index]);
    }
    let scalar = as_tensor(rw, number)?;
    Ok(if shape.is_empty() { scalar } else { reshape(rw, scalar, shape) })
}

fn known_index(ir: &Ir, index: Value) -> Result<i64> {
    index.constant_i64(ir).ok_or_else(|| error!("needs a constant index to be expressed in StableHLO"))
}

fn ranked(ir: &Ir, value: Value) -> Result<Value> {
    let ty = value.ty(ir);
    ensure!(ty.is_tensor(ir) && ty.rank(ir).is_some(), "needs a ranked tensor, not {}", ty.show(ir));
    Ok(value)
}

fn extents_of(rw: &mut Rewriter, source: Value) -> Result<Value> {
    let rank = shape_of(rw, ranked(rw, source)?).len() as i64;
    if rank == 0 {
        return int_constant(rw, &[0], Type::I32, &[]);
    }
    let extent = |dimension| {
        let size = dimension_size(rw, source, dimension);
        reshape(rw, size, &[1])
    };
    let extents: Vec<_> = (0..rank).map(extent).collect();
    Ok(concatenate(rw, &extents, 0))
}

fn product(rw: &mut Rewriter, extents: Value) -> Result<Value> {
    let extents = as_tensor(rw, extents)?;
    let (rank, one) = (extents.ty(rw).extent(rw, 0), int_constant(rw, &[], Type::I32, &[1])?);
    rw.reserve_ops((rank as u64).saturating_mul(3))?;
    Ok((0..rank).fold(one, |product, at| {
        let extent = element_at(rw, extents, &[at]);
        apply(rw, &MULTIPLY, &[product, extent])
    }))
}

fn broadcast(rw: &mut Rewriter, shapes: &[Value]) -> Result<Value> {
    let mut shapes = shapes.iter().map(|&shape| as_tensor(rw, shape)).collect::<Result<Vec<_>>>()?;
    let rank = shapes.iter().map(|shape| shape.ty(rw).extent(rw, 0)).max().unwrap_or(0);
    for shape in &mut shapes {
        let missing = rank - shape.ty(rw).extent(rw, 0);
        if missing > 0 {
            let ones = int_constant(rw, &[missing], Type::I32, &[1])?;
            *shape = concatenate(rw, &[ones, *shape], 0);
        }
    }
    Ok(shapes[1..].iter().fold(shapes[0], |most, &next| apply(rw, &MAXIMUM, &[most, next])))
}

fn extract(rw: &mut Rewriter, source: Value, indices: &[Value]) -> Result<Value> {
    if indices.is_empty() {
        let problem = error!("reads a size from a tensor of rank 0, so the size depends on data and not on a shape");
        return Err(problem.note("the pass rewrites only arithmetic on shapes; the program can be run without it"));
    }
    let index = indices.iter().map(|&index| known_index(rw, index)).collect::<Result<Dims>>()?;
    let (source, shape) = (as_tensor(rw, source)?, shape_of(rw, source));
    ensure!(
        index.iter().zip(&shape).all(|(at, &size)| (0..size).contains(at)),
        "reads {index:?} of the shape {shape:?}"
    );
    Ok(element_at(rw, source, &index))
}

fn cast_index_operands(op: Op, rw: &mut Rewriter) -> Result {
    for (position, operand) in op.operands(rw).to_vec().into_iter().enumerate() {
        if operand.ty(rw).is_tensor(rw) && Class::INDEX.holds(rw, operand.ty(rw)) {
            let narrowed = as_tensor(rw, operand)?;
            rw.set_operand(op, position, narrowed);
        }
    }
    Ok(())
}
