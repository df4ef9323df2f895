//! What the schemas cannot say: mostly that the values which go round a loop keep their types.

use irpad_ir::interfaces::function::check_types;
use irpad_ir::prelude::*;
use rustc_hash::FxHashSet;

use super::*;

/// Checks the values that a terminator hands on.
fn check_handed(end: Op, ir: &Ir, receiver: &str, inputs: &[Value]) -> Result {
    let handed = ir.types_of(end.forwarded(ir).unwrap_or_default());
    check_types(ir, "value", &handed, receiver, &ir.types_of(inputs)).map_err(|error| {
        error!("ends a region in a '{}' that {}", end.name(ir), error.message).note_at(end.span(ir), "it is here")
    })
}

fn terminator(region: Region, ir: &Ir, wanted: &OpDef) -> Result<Op> {
    match region.entry(ir).and_then(|block| block.last_op(ir)) {
        Some(end) if end.is(ir, wanted) => Ok(end),
        end => {
            let actual = end.map_or("nothing", |end| end.name(ir));
            bail!("needs region {} to end in '{}', not '{actual}'", region.position(ir), wanted.name)
        }
    }
}

fn check_inits(op: Op, ir: &Ir) -> Result {
    check_types(ir, "result", &op.result_types(ir), "its initial values have", &ir.types_of(op.field(ir, "inits")))
}

/// Checks that the body takes counters of one type, and then one argument for each of `carried`.
fn check_arguments(op: Op, ir: &Ir, counters: usize, counter: Type, carried: &[Value]) -> Result {
    let mut wanted: Types = smallvec![counter; counters];
    wanted.extend(ir.types_of(carried));
    check_types(ir, "block argument", &ir.types_of(op.regions(ir)[0].arguments(ir)), "its operands call for", &wanted)
}

pub(super) fn for_loop(op: Op, ir: &Ir) -> Result {
    check_inits(op, ir)?;
    check_arguments(op, ir, 1, For(op).lower(ir).ty(ir), For(op).inits(ir))?;
    yields_results(op, ir)
}

pub(super) fn has_else(op: Op, ir: &Ir) -> Result {
    ensure!(op.results(ir).is_empty() || !If(op).otherwise(ir).is_empty(ir), "has results, so it needs an 'else'");
    Ok(())
}

pub(super) fn yields_results(op: Op, ir: &Ir) -> Result {
    let ends = op.regions(ir).iter().flat_map(|region| region.blocks(ir)).filter_map(|block| block.last_op(ir));
    ends.filter(|end| end.has(ir, Traits::RETURN_LIKE))
        .try_for_each(|end| check_handed(end, ir, "the results have", op.results(ir)))
}

pub(super) fn while_loop(op: Op, ir: &Ir) -> Result {
    let (before, after) = (While(op).before(ir), While(op).after(ir));
    let (condition, end) = (terminator(before, ir, &CONDITION)?, terminator(after, ir, &YIELD)?);
    check_arguments(op, ir, 0, Type::INDEX, op.operands(ir))?;
    check_handed(condition, ir, "the second region takes", after.arguments(ir))?;
    check_handed(condition, ir, "the results have", op.results(ir))?;
    check_handed(end, ir, "the first region takes", before.arguments(ir))
}

pub(super) fn cases(op: Op, ir: &Ir) -> Result {
    let (cases, bodies) = (IndexSwitch(op).cases(ir), IndexSwitch(op).bodies(ir).len());
    ensure!(cases.len() == bodies, "has {}, but {}", count(cases.len(), "case value"), count(bodies, "case region"));
    let mut seen = FxHashSet::default();
    cases.iter().find(|&case| !seen.insert(case)).map_or(Ok(()), |case| bail!("has the case {case} twice"))
}

pub(super) fn parallel(op: Op, ir: &Ir) -> Result {
    let view = Parallel(op);
    let [lower, upper, rank] = [view.lower(ir), view.upper(ir), view.step(ir)].map(<[_]>::len);
    ensure!(rank > 0, "needs at least one counter");
    ensure!(lower == rank && upper == rank, "has {}, but {lower} lower and {upper} upper bounds", count(rank, "step"));
    if let Some(step) = view.step(ir).iter().filter_map(|step| step.constant_i64(ir)).find(|&step| step <= 0) {
        bail!("needs positive steps, but one is {step}");
    }
    check_arguments(op, ir, rank, Type::INDEX, &[])?;
    let reduce = terminator(view.body(ir), ir, &REDUCE)?;
    let (results, reduced) = (op.results(ir).len(), reduce.operands(ir).len());
    ensure!(results == reduced, "has {}, but reduces {}", count(results, "result"), count(reduced, "value"));
    check_inits(op, ir)?;
    check_types(ir, "operand", &reduce.operand_types(ir), "the loop's results have", &op.result_types(ir))
        .map_err(|error| reduce.blame(ir, error))
}

pub(super) fn reduce(op: Op, ir: &Ir) -> Result {
    let (values, combiners) = (op.operands(ir), op.regions(ir));
    ensure!(
        values.len() == combiners.len(),
        "has {}, but {}",
        count(values.len(), "operand"),
        count(combiners.len(), "region")
    );
    for (value, combiner) in values.iter().zip(combiners) {
        check_types(ir, "block argument", &ir.types_of(combiner.arguments(ir)), "combining takes", &[value.ty(ir); 2])?;
    }
    Ok(())
}

pub(super) fn combiners(op: Op, ir: &Ir) -> Result {
    op.operands(ir).iter().zip(op.regions(ir)).try_for_each(|(value, &combiner)| {
        let end = terminator(combiner, ir, &REDUCE_RETURN)?;
        check_types(ir, "operand", &end.operand_types(ir), "the reduction has", &[value.ty(ir)])
            .map_err(|error| end.blame(ir, error))
    })
}

pub(super) fn forall(op: Op, ir: &Ir) -> Result {
    let (view, rank) = (Forall(op), Forall(op).rank(ir));
    for (field, property) in FORALL_BOUNDS {
        let numbers = op.property(ir, property).and_then(|attr| attr.as_i64_array(ir)).unwrap_or_default();
        ensure!(numbers.len() == rank, "has {}, but '{property}' has {}", count(rank, "upper bound"), numbers.len());
        let (wanted, given) = (numbers.iter().filter(|&&number| number == DYNAMIC).count(), op.field(ir, field).len());
        ensure!(wanted == given, "has {} for '{property}', which leaves {wanted} open", count(given, "operand"));
    }
    check_inits(op, ir)?;
    check_arguments(op, ir, rank, Type::INDEX, view.inits(ir))?;
    let mapping = view.mapping(ir).unwrap_or_default();
    if let Some(other) = mapping.iter().find(|entry| !entry.show(ir).starts_with('#')) {
        bail!("needs a dialect's attribute for each processor in 'mapping', not {}", other.show(ir));
    }
    let mapped = mapping.iter().filter(|entry| !entry.show(ir).starts_with("#gpu.mask")).count();
    ensure!(mapping.is_empty() || mapped == rank, "has {}, but 'mapping' has {mapped}", count(rank, "counter"));
    Ok(())
}

pub(super) fn in_parallel(op: Op, ir: &Ir) -> Result {
    let shared =
        op.parent_op(ir).and_then(|parent| parent.cast::<Forall>(ir)).map_or(&[][..], |parent| parent.shared(ir));
    for write in InParallel(op).body(ir).ops(ir) {
        let name = write.name(ir);
        ensure!(name == "tensor.parallel_insert_slice", "can only hold 'tensor.parallel_insert_slice', not '{name}'");
        if write.operands(ir).get(1).is_some_and(|destination| !shared.contains(destination)) {
            return Err(write.error(ir, "can only write into one of the loop's shared tensors"));
        }
    }
    Ok(())
}
