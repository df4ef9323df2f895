//! The rules that traits and interfaces stand for, and those on every block.

use crate::interfaces::function;
use crate::prelude::*;

const CHECKS: [(Traits, fn(Op, &Ir) -> Result); 9] = [
    (Traits::TERMINATOR, terminator),
    (Traits::SINGLE_BLOCK, single_block),
    (Traits::NO_REGION_ARGUMENTS, no_region_arguments),
    (Traits::SYMBOL, symbol),
    (Traits::SYMBOL_TABLE, symbol_table),
    (Traits::FUNCTION, function::verify),
    (Traits::ELEMENTWISE, elementwise),
    (Traits::SAME_ELEMENT_TYPE, same_element_type),
    (Traits::SAME_SHAPE, same_shape),
];

pub(super) fn check(op: Op, ir: &Ir) -> Result {
    let def = op.def(ir);
    if !def.parents.is_empty() {
        let parent = op.parent_op(ir).map_or("", |parent| parent.name(ir));
        ensure!(
            def.parents.contains(&parent),
            "must be directly inside '{}', not '{parent}'",
            def.parents.join("' or '")
        );
    }
    for (traits, check) in CHECKS {
        if def.traits.contains(traits) {
            check(op, ir)?;
        }
    }
    if op.successors(ir).is_empty() { Ok(()) } else { successors(op, ir) }
}

/// Lets each dialect check the discardable attributes that carry its name.
pub(super) fn check_attrs(op: Op, ir: &Ir) -> Result {
    if op.attrs(ir) == Attr::EMPTY_DICT {
        return Ok(());
    }
    op.attr_entries(ir).iter().try_for_each(|&(name, value)| {
        let name = name.as_str(ir);
        let hook = name.split_once('.').and_then(|(prefix, _)| ir.dialect(prefix)?.verify_attr);
        hook.map_or(Ok(()), |verify| verify(op, ir, name, value))
    })
}

fn terminator(op: Op, ir: &Ir) -> Result {
    ensure!(op.next(ir).is_none(), "ends a block, so it must be the last op in it");
    Ok(())
}

fn single_block(op: Op, ir: &Ir) -> Result {
    for (position, region) in op.regions(ir).iter().enumerate() {
        ensure!(region.entry(ir) == region.last_block(ir), "can have only one block in region {position}");
    }
    Ok(())
}

fn no_region_arguments(op: Op, ir: &Ir) -> Result {
    for (position, region) in op.regions(ir).iter().enumerate() {
        ensure!(region.arguments(ir).is_empty(), "cannot have arguments in region {position}");
    }
    Ok(())
}

fn symbol(op: Op, ir: &Ir) -> Result {
    if op.symbol_name(ir).is_none() {
        return Ok(());
    }
    if let Some(visibility) = op.attr(ir, "sym_visibility") {
        let is_known = matches!(visibility.as_str(ir), Some("public" | "private" | "nested"));
        ensure!(is_known, "is \"public\", \"private\" or \"nested\", not {}", visibility.show(ir));
    }
    match op.parent_op(ir) {
        Some(parent) if !parent.might_have(ir, Traits::SYMBOL_TABLE) => {
            bail!("defines a symbol, but the '{}' around it is not a symbol table", parent.name(ir))
        }
        _ => Ok(()),
    }
}

fn symbol_table(op: Op, ir: &Ir) -> Result {
    let is_simple = matches!(op.regions(ir), [region] if region.only_block(ir).is_some());
    ensure!(is_simple, "is a symbol table, so it needs one region with exactly one block");
    Ok(())
}

fn all_types(op: Op, ir: &Ir) -> impl Iterator<Item = Type> + Clone {
    op.operands(ir).iter().chain(op.results(ir)).map(|value| value.ty(ir))
}

fn elementwise(op: Op, ir: &Ir) -> Result {
    let is_mapped = |ty: &Type| ty.is_tensor(ir) || ty.is_vector(ir);
    let mapped = all_types(op, ir).filter(is_mapped);
    let Some(first) = mapped.clone().next() else { return Ok(()) };
    let any_operand = op.operands(ir).iter().any(|value| is_mapped(&value.ty(ir)));
    ensure!(any_operand, "has only scalar operands, so its result cannot be {}", first.show(ir));
    for ty in op.results(ir).iter().map(|result| result.ty(ir)) {
        ensure!(is_mapped(&ty), "works on each element of {}, so its result cannot be {}", first.show(ir), ty.show(ir));
    }
    for ty in mapped.clone().filter(|&ty| ty != first) {
        let same_kind = ty.is_tensor(ir) == first.is_tensor(ir) && ty.scalable_dims(ir) == first.scalable_dims(ir);
        ensure!(same_kind, "cannot mix {} and {}", first.show(ir), ty.show(ir));
    }
    compatible_shapes(ir, mapped)
}

fn same_element_type(op: Op, ir: &Ir) -> Result {
    let mut elements = all_types(op, ir).map(|ty| ty.element(ir));
    match elements.next().and_then(|first| Some((first, elements.find(|&other| other != first)?))) {
        Some((first, other)) => bail!("needs one element type, but has {} and {}", first.show(ir), other.show(ir)),
        None => Ok(()),
    }
}

fn same_shape(op: Op, ir: &Ir) -> Result {
    compatible_shapes(ir, all_types(op, ir))
}

/// Checks that one shape could be that of every type.
fn compatible_shapes(ir: &Ir, mut types: impl Iterator<Item = Type>) -> Result {
    let Some(mut known) = types.next() else { return Ok(()) };
    for ty in types {
        if ty == known {
            continue;
        }
        ensure!(known.shape_is_compatible(ir, ty), "needs one shape, but has {} and {}", known.show(ir), ty.show(ir));
        known = match (known.shape(ir), ty.shape(ir)) {
            (Some(a), Some(b)) if a != b => {
                known.with_shape(ir, &a.iter().zip(b).map(|(a, b)| *a.max(b)).collect::<Dims>())
            }
            (None, _) => ty,
            _ => known,
        };
    }
    Ok(())
}

fn successors(op: Op, ir: &Ir) -> Result {
    ensure!(op.next(ir).is_none(), "has successors, so it must be the last op in its block");
    let all_here = op.successors(ir).iter().all(|block| block.region(ir) == op.parent_region(ir));
    ensure!(all_here, "branches to a block of another region");
    Ok(())
}

/// Checks how a block of `parent` is entered and left, once the ops in it are checked.
pub(super) fn check_block(parent: Op, ir: &Ir, block: Block) -> Result {
    let is_alone = block.prev(ir).is_none() && block.next(ir).is_none();
    ensure!(is_alone || !parent.has(ir, Traits::GRAPH_REGIONS), "can have only one block in a region");
    if let Some((branch, _)) = block.incoming(ir).next().filter(|_| block.is_entry(ir)) {
        return Err(error!("has an entry block that is branched to").note_at(branch.span(ir), "from here"));
    }
    match block.last_op(ir) {
        Some(last) if last.might_have(ir, Traits::TERMINATOR) => Ok(()),
        _ if is_alone && parent.might_have(ir, Traits::NO_TERMINATOR) => Ok(()),
        Some(last) => Err(last.error(ir, "is the last op of its block, but is not a terminator")),
        None => bail!("has an empty block, which needs at least a terminator"),
    }
}

/// Checks the terminators in the regions of an op whose contents are valid.
pub(super) fn check_terminators(op: Op, ir: &Ir) -> Result {
    for last in op.regions(ir).iter().flat_map(|region| region.blocks(ir)).filter_map(|block| block.last_op(ir)) {
        if let Some(wanted) = op.def(ir).terminator.filter(|&wanted| !last.is(ir, wanted)) {
            let error = error!("needs its blocks to end in '{}', not '{}'", wanted.name, last.name(ir));
            return Err(error.note_at(last.span(ir), "the block ends here"));
        }
        for (position, block) in last.successors(ir).iter().enumerate() {
            let Some(passed) = last.successor_operands(ir, position) else { continue };
            let theirs = format!("successor {position} takes");
            function::check_types(ir, "argument", &ir.types_of(passed), &theirs, &block.argument_types(ir))
                .map_err(|error| last.blame(ir, error))?;
        }
    }
    Ok(())
}
