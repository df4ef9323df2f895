//! Checks that the constraints of many ops are made of. Each takes the id of the constraint that it stands for.

use std::fmt::Arguments;

use irpad_ir::prelude::*;

use crate::shape::{Extents, Ranked, meet};
use crate::types::{all_compatible, compatible, compatible_elements, compatible_shapes, is_promotable};

/// An empty id stands for a rule that the specification does not number.
pub fn violation(id: &str, message: Arguments) -> Diagnostic {
    if id.is_empty() { error!("{message}") } else { error!("{message} (constraint {id})") }
}

/// Puts the id of a constraint on an error.
pub fn under<T>(id: &str, outcome: Result<T>) -> Result<T> {
    outcome.map_err(|error| violation(id, format_args!("{}", error.message)))
}

/// Ends a shape function: checks the results that the op declares, if it has them yet, against those inferred.
pub fn gives_all(id: &str, op: Op, ir: &Ir, types: Types) -> Result<Types> {
    for (position, (result, &inferred)) in op.results(ir).iter().zip(&types).enumerate() {
        let (declared, shown) = (result.ty(ir), |ty: Type| ty.show(ir));
        let fits = compatible(ir, declared, inferred);
        require!(id, fits, "declares result {position} as {}, but it is {}", shown(declared), shown(inferred));
    }
    Ok(types)
}

pub fn gives(id: &str, op: Op, ir: &Ir, ty: Type) -> Result<Types> {
    gives_all(id, op, ir, smallvec![ty])
}

pub fn types_of(q: &Query, values: &[Value]) -> Types {
    values.iter().map(|&value| q.type_of(value)).collect()
}

/// The integers of an operand, if they are known.
pub fn known_ints(q: &Query, value: Value) -> Option<Vec<i64>> {
    q.constant_of(value)?.as_dense(q)?.to_i64s(q)
}

pub fn in_range(id: &str, what: &str, dimensions: &[i64], rank: usize) -> Result {
    for &dimension in dimensions {
        require!(
            id,
            (0..rank as i64).contains(&dimension),
            "has {dimension} in '{what}', which is outside [0, {rank})"
        );
    }
    Ok(())
}

pub fn unique(id: &str, what: &str, lists: &[&[i64]]) -> Result {
    let mut all: SmallVec<[i64; 8]> = lists.iter().copied().flatten().copied().collect();
    all.order();
    for pair in all.windows(2) {
        require!(id, pair[0] != pair[1], "has {} twice in '{what}'", pair[0]);
    }
    Ok(())
}

pub fn sorted(id: &str, what: &str, list: &[i64]) -> Result {
    require!(id, list.is_sorted(), "needs '{what}' in ascending order, but it is {list:?}");
    Ok(())
}

/// Checks the number of entries of a list.
pub fn has_length(id: &str, what: &str, actual: usize, expected: usize) -> Result {
    require!(id, actual == expected, "has {} in '{what}', but needs {expected}", count(actual, "value"));
    Ok(())
}

pub fn at_least(id: &str, what: &str, values: &[i64], least: i64) -> Result {
    for &value in values {
        require!(id, value >= least, "needs '{what}' to be at least {least}, not {value}");
    }
    Ok(())
}

/// Checks that two extents, each with a description, can be equal.
pub fn same_size(id: &str, (this, a): (&str, i64), (that, b): (&str, i64)) -> Result {
    require!(id, irpad_ir::types::compatible_extents(a, b), "has {this} of {a}, but {that} of {b}");
    Ok(())
}

pub fn same_elements(id: &str, cx: &Context, a: Type, b: Type) -> Result {
    let show = |ty: Type| ty.element(cx).show(cx);
    require!(id, compatible_elements(cx, a, b), "needs one element type, but has {} and {}", show(a), show(b));
    Ok(())
}

pub fn same_shape(id: &str, cx: &Context, a: Type, b: Type) -> Result {
    require!(id, compatible_shapes(cx, a, b), "needs one shape, but has {} and {}", a.show(cx), b.show(cx));
    Ok(())
}

/// What is known of the one shape that the tensors must have. There must be a tensor.
pub fn common_shape(id: &str, cx: &Context, types: &[Type]) -> Result<Extents> {
    let Some((&first, rest)) = types.split_first() else { bail!("needs at least one input") };
    rest.iter().try_fold(Ranked::new(cx, first).extents(), |known, &ty| {
        meet(&known, &Ranked::new(cx, ty).extents()).ok_or_else(|| {
            let known = crate::shape::tensor_type(cx, &known, first.element(cx));
            violation(id, format_args!("needs one shape, but has {} and {}", known.show(cx), ty.show(cx)))
        })
    })
}

/// Checks the types of a region's arguments or results. `what` is, say, "a body that takes".
pub fn same_types(id: &str, cx: &Context, what: &str, actual: &[Type], expected: &[Type]) -> Result {
    let show = |types| show_types(cx, types);
    require!(id, all_compatible(cx, actual, expected), "needs {what} {}, not {}", show(expected), show(actual));
    Ok(())
}

/// Checks that a region takes scalars of the given elements.
pub fn takes_scalars(id: &str, ir: &Ir, what: &str, region: Region, elements: impl Iterator<Item = Type>) -> Result {
    let expected: Types = elements.map(|element| ir.tensor_type(&[], element.element(ir))).collect();
    same_types(id, ir, what, &ir.types_of(region.arguments(ir)), &expected)
}

/// Checks that a region returns one boolean.
pub fn decides(id: &str, ir: &Ir, what: &str, region: Region) -> Result {
    same_types(id, ir, what, &ir.types_of(region.yielded(ir)), &[ir.tensor_type(&[], Type::I1)])
}

/// Checks the region that combines elements of `inputs`, starting from `inits`, and returns the element types that it
/// accumulates in. Its arguments are scalars, or have some of the extents in `kept`.
pub fn reducer(id: &str, ir: &Ir, region: Region, inputs: &[Type], inits: &[Type], kept: &[i64]) -> Result<Types> {
    let (arguments, results) = (ir.types_of(region.arguments(ir)), ir.types_of(region.yielded(ir)));
    let (n, show) = (inputs.len(), |ty: Type| ty.show(ir));
    require!(id, arguments.len() == 2 * n, "needs a body of {} arguments, not {}", 2 * n, arguments.len());
    require!(id, results.len() == n, "needs its body to return {}, not {}", count(n, "value"), results.len());
    same_types(id, ir, "a body that first takes", &arguments[..n], &results)?;
    for (((&total, &next), &input), &init) in results.iter().zip(&arguments[n..]).zip(inputs).zip(inits) {
        require!(id, total.is_tensor(ir), "needs its body to return tensors, not {}", show(total));
        let both_floats = total.element(ir).is_float(ir) && next.element(ir).is_float(ir);
        let fits = compatible_shapes(ir, total, next) && (both_floats || compatible_elements(ir, total, next));
        require!(id, fits, "has a body that returns {}, but combines it with {}", show(total), show(next));
        let starts = compatible_shapes(ir, total, init) && is_promotable(ir, init, total);
        require!(id, starts, "starts from {}, but its body returns {}", show(init), show(total));
        require!(
            id,
            is_promotable(ir, input, next),
            "has the input {}, but its body takes {}",
            show(input),
            show(next)
        );
        let mut available = kept.iter();
        let mut extents = Ranked::new(ir, next).shape.iter();
        let is_kept = extents.all(|&size| available.any(|&kept| irpad_ir::types::compatible_extents(size, kept)));
        require!(id, is_kept, "has a body that takes {}, whose extents are not among the result's", show(next));
    }
    Ok(results.iter().map(|ty| ty.element(ir)).collect())
}

/// Checks an op that combines the elements of one tensor, and returns the element type that it accumulates in.
pub fn scalar_reducer(id: &str, ir: &Ir, region: Region, input: Type) -> Result<Type> {
    Ok(reducer(id, ir, region, &[input], &[ir.tensor_type(&[], input.element(ir))], &[])?[0])
}
