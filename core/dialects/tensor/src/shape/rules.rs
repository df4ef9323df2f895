//! The verifiers and type inference.

use irpad_ir::interfaces::function::check_types;
use irpad_ir::prelude::*;

use super::*;

/// Whether a value of this type can be an error.
pub fn can_be_error(cx: &Context, ty: Type) -> bool {
    [&SHAPE_TYPE, &SIZE_TYPE, &VALUE_SHAPE_TYPE].iter().any(|def| ty.is(cx, def))
}

fn has_fallible_operand(op: Op, ir: &Ir) -> bool {
    op.operands(ir).iter().any(|operand| can_be_error(ir, operand.ty(ir)))
}

/// An op that may be given an error needs a result that can pass it on.
pub fn passes_errors_on(op: Op, ir: &Ir) -> Result {
    let ty = op.ty(ir);
    ensure!(
        !has_fallible_operand(op, ir) || can_be_error(ir, ty),
        "has an operand that can be an error, so its result must be a !shape.{}, not {}",
        if ty == Type::INDEX { "size" } else { "shape" },
        ty.show(ir)
    );
    Ok(())
}

pub fn size_result(op: Op, q: &Query) -> Result<Types> {
    Ok(smallvec![if has_fallible_operand(op, q) { q.dialect_type(&SIZE_TYPE, &[]) } else { Type::INDEX }])
}

pub fn shape_of_result(op: Op, q: &Query) -> Result<Types> {
    let input = q.type_of(op.operand(q, 0));
    let rank = input.rank(q).map_or(DYNAMIC, |rank| rank as i64);
    Ok(smallvec![if input.is_shaped(q) { extent_tensor_type(q, rank) } else { q.dialect_type(&SHAPE_TYPE, &[]) }])
}

pub fn const_shape_result(op: Op, q: &Query) -> Result<Types> {
    Ok(smallvec![extent_tensor_type(q, ConstShape(op).shape(q).count().try_into().unwrap_or(DYNAMIC))])
}

/// Whether values of the two types can be the same shape.
pub fn same_shape_type(cx: &Context, a: Type, b: Type) -> bool {
    a.is(cx, &SHAPE_TYPE) || b.is(cx, &SHAPE_TYPE) || a.shape_is_compatible(cx, b)
}

/// Whether a constant whose extents have the type `own` may be declared as `ty`.
pub fn holds_constant(cx: &Context, own: Type, ty: Type) -> bool {
    ty == own || ty.is(cx, &SHAPE_TYPE)
}

pub fn extremum_result(op: Op, q: &Query) -> Result<Types> {
    let [lhs, rhs] = [0, 1].map(|at| q.type_of(op.operand(q, at)));
    Ok(smallvec![if lhs == rhs { lhs } else { q.dialect_type(&SIZE_TYPE, &[]) }])
}

pub fn is_size_like(cx: &Context, ty: Type) -> bool {
    ty == Type::INDEX || ty.is(cx, &SIZE_TYPE)
}

pub fn meet_result(op: Op, q: &Query) -> Result<Types> {
    let [lhs, rhs] = [0, 1].map(|at| q.type_of(op.operand(q, at)));
    ensure!(can_meet(q, lhs, rhs), "has operands of types {} and {}, which are never equal", lhs.show(q), rhs.show(q));
    let prefers_lhs = can_be_error(q, lhs) || !can_be_error(q, rhs) && lhs.extent(q, 0) == DYNAMIC;
    Ok(smallvec![if prefers_lhs { lhs } else { rhs }])
}

pub fn can_meet(cx: &Context, a: Type, b: Type) -> bool {
    is_size_like(cx, a) == is_size_like(cx, b) && same_shape_type(cx, a, b)
}

pub fn to_extent_tensor(op: Op, ir: &Ir) -> Result {
    let ty = op.ty(ir);
    if ty.rank(ir).is_some_and(|rank| rank != 1) {
        return Err(error!("needs a result of rank 1, not {}", ty.show(ir)).warning());
    }
    Ok(())
}

pub fn has_witnesses(op: Op, ir: &Ir) -> Result {
    ensure!(!op.operands(ir).is_empty(), "needs at least 1 witness, but has none");
    Ok(())
}

pub fn has_two_shapes(op: Op, ir: &Ir) -> Result {
    ensure!(op.operands(ir).len() >= 2, "needs at least 2 shapes, but has {}", op.operands(ir).len());
    Ok(())
}

pub fn reduce(op: Op, ir: &Ir) -> Result {
    let reduce = Reduce(op);
    let extent = if reduce.shape(ir).ty(ir).is_tensor(ir) { Type::INDEX } else { ir.dialect_type(&SIZE_TYPE, &[]) };
    let inits = ir.types_of(reduce.inits(ir));
    let expected: Types = [Type::INDEX, extent].into_iter().chain(inits.iter().copied()).collect();
    check_types(ir, "body argument", &ir.types_of(reduce.body(ir).arguments(ir)), "its operands call for", &expected)?;
    check_types(ir, "result", &op.result_types(ir), "its initial values are", &inits)
}

pub fn yields_results(op: Op, ir: &Ir) -> Result {
    let results = op.parent_op(ir).map(|parent| parent.result_types(ir)).unwrap_or_default();
    check_types(ir, "operand", &op.operand_types(ir), "the op around it has", &results)
}

/// `shape.lib` names function libraries in the symbol table that has it, which map no op twice.
pub fn library_attr(op: Op, ir: &Ir, name: &str, attr: Attr) -> Result {
    if name != "shape.lib" {
        return Ok(());
    }
    ensure!(op.has(ir, Traits::SYMBOL_TABLE), "is no symbol table, so it cannot have 'shape.lib'");
    let mut mapped = std::collections::HashSet::new();
    for entry in attr.as_array(ir).unwrap_or(std::slice::from_ref(&attr)) {
        let Some(symbol) = entry.as_flat_symbol(ir) else {
            bail!("needs symbols in 'shape.lib', not {}", entry.show(ir))
        };
        let name = Some(ir.name_attr(symbol));
        let mut children = op.regions(ir).iter().flat_map(|region| region.ops(ir));
        let library = children.find(|child| child.is(ir, &FUNCTION_LIBRARY) && child.attr(ir, "sym_name") == name);
        let Some(library) = library else { bail!("has no 'shape.function_library' called {}", entry.show(ir)) };
        for (key, _) in library.attr(ir, "mapping").and_then(|mapping| mapping.as_dict(ir)).unwrap_or_default() {
            ensure!(mapped.insert(*key), "has two shape functions for '{}'", key.as_str(ir));
        }
    }
    Ok(())
}
