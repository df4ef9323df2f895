//! The verifiers.

use irpad_ir::interfaces::function::check_types;
use irpad_ir::prelude::*;

use crate::validity::{is_valid_in, scope_of};
use crate::*;

fn check_count(map: &AffineMap, operands: usize, what: &str) -> Result {
    ensure!(map.inputs() == operands, "has {} for {what}, which takes {}", count(operands, "operand"), map.inputs());
    Ok(())
}

/// Checks that the operands fit the map, and may be its dimensions and symbols.
fn check_operands(op: Op, ir: &Ir, map: &AffineMap, operands: &[Value], what: &str) -> Result {
    check_count(map, operands.len(), what)?;
    let scope = scope_of(ir, op);
    for (position, &value) in operands.iter().enumerate() {
        let is_dim = position < map.dims as usize;
        if is_valid_in(ir, value, scope, is_dim) == Some(false) {
            let (role, rule) = match is_dim {
                true => ("dimension", "a symbol, an affine loop's counter, or an affine function of those"),
                false => ("symbol", "an index that is fixed throughout the function"),
            };
            return Err(error!("cannot use operand {position} of {what} as a {role}")
                .note_at(value.loc(ir).span, format!("a {role} is {rule}")));
        }
    }
    Ok(())
}

pub fn apply(op: Op, ir: &Ir) -> Result {
    let (map, operands) = (MapOp(op).map(ir), op.operands(ir));
    check_count(map, operands.len(), "its map")?;
    ensure!(map.results.len() == 1, "needs a map with 1 result, not {}", map.results.len());
    let is_valid = |value, as_dim| is_valid_in(ir, value, scope_of(ir, op), as_dim);
    let varies = |&value: &Value| is_valid(value, false) == Some(false) && is_valid(value, true) == Some(true);
    ensure!(
        !operands[map.dims as usize..].iter().any(varies),
        "uses as a symbol a value that changes with a loop's counter"
    );
    Ok(())
}

pub fn extremum(op: Op, ir: &Ir) -> Result {
    check_count(MapOp(op).map(ir), op.operands(ir).len(), "its map")?;
    ensure!(!MapOp(op).map(ir).results.is_empty(), "needs a map with at least one result");
    Ok(())
}

fn check_subscripts(op: Op, ir: &Ir, memref: Value, subscripts: &Applied) -> Result {
    let (ty, given) = (memref.ty(ir), subscripts.map.results.len());
    ensure!(ty.is_memref(ir) && ty.rank(ir) == Some(given), "has {} for {}", count(given, "subscript"), ty.show(ir));
    check_operands(op, ir, &subscripts.map, &subscripts.operands, "its subscripts")
}

pub fn access(op: Op, ir: &Ir) -> Result {
    let memref = op.field(ir, "memref")[0];
    check_subscripts(op, ir, memref, &MapOp(op).applied(ir))?;
    let vector = op
        .cast::<VectorLoad>(ir)
        .map(|load| load.ty(ir))
        .or(op.cast::<VectorStore>(ir).map(|store| store.stored(ir).ty(ir)));
    let (wanted, actual) = (memref.ty(ir).element(ir), vector.map(|vector| vector.element(ir)));
    ensure!(actual.is_none_or(|actual| actual == wanted), "needs a vector of {}, as the memref holds", wanted.show(ir));
    Ok(())
}

pub fn dma(op: Op, ir: &Ir) -> Result {
    let (places, counts) = Dma(op).parts(ir)?;
    let fits = counts.len() == 1 || (counts.len() == 3 && op.is(ir, &DMA_START));
    ensure!(
        fits,
        "has {} after its memrefs, where it takes a count, or a count and two for strides",
        count(counts.len(), "operand")
    );
    for (memref, subscripts) in &places {
        ensure!(memref.ty(ir).is_memref(ir), "needs a memref, not {}", memref.ty(ir).show(ir));
        check_operands(
            op,
            ir,
            &AffineMap { dims: subscripts.operands.len() as u32, symbols: 0, results: Vec::new() },
            &subscripts.operands,
            "its subscripts",
        )?;
    }
    Ok(())
}

pub fn for_loop(op: Op, ir: &Ir) -> Result {
    let (this, results) = (For(op), op.result_types(ir));
    ensure!(this.step(ir) > 0, "needs a positive step, not {}", this.step(ir));
    for (map, operands, what) in [
        (this.lower_map(ir), this.lower_operands(ir), "its lower bound"),
        (this.upper_map(ir), this.upper_operands(ir), "its upper bound"),
    ] {
        check_operands(op, ir, map, operands, what)?;
        ensure!(!map.results.is_empty(), "needs at least one result in {what}");
    }
    check_types(ir, "initial value", &ir.types_of(this.inits(ir)), "its results call for", &results)?;
    let arguments = ir.types_of(this.region(ir).arguments(ir));
    check_types(
        ir,
        "block argument",
        &arguments,
        "its counter and results call for",
        &[&[Type::INDEX], &results[..]].concat(),
    )
}

pub fn conditional(op: Op, ir: &Ir) -> Result {
    let applied = If(op).applied(ir);
    ensure!(op.results(ir).is_empty() || !If(op).else_region(ir).is_empty(ir), "has results, so it needs an 'else'");
    check_operands(op, ir, &applied.map, &applied.operands, "its condition")
}

pub fn parallel(op: Op, ir: &Ir) -> Result {
    let this = Parallel(op);
    let (loops, steps) = (this.region(ir).arguments(ir), this.steps(ir));
    ensure!(loops.iter().all(|counter| counter.ty(ir) == Type::INDEX), "needs counters of type index");
    ensure!(steps.len() == loops.len(), "has {}, but {}", count(loops.len(), "counter"), count(steps.len(), "step"));
    ensure!(steps.iter().all(|&step| step > 0), "needs positive steps");
    let (lower, upper) = this.indices(ir).split_at(this.lower_map(ir).inputs().min(this.indices(ir).len()));
    for (map, groups, operands, what) in [
        (this.lower_map(ir), this.lower_groups(ir), lower, "its lower bounds"),
        (this.upper_map(ir), this.upper_groups(ir), upper, "its upper bounds"),
    ] {
        ensure!(groups.len() == loops.len(), "has {}, but {} in {what}", count(loops.len(), "counter"), groups.len());
        let divides = groups.iter().all(|&size| size > 0) && groups.iter().sum::<i64>() == map.results.len() as i64;
        ensure!(
            divides,
            "cannot divide the {} of {what} into groups of {groups:?}",
            count(map.results.len(), "result")
        );
        check_operands(op, ir, map, operands, what)?;
    }
    let (kinds, results) = (this.reductions(ir), op.result_types(ir));
    ensure!(
        kinds.len() == results.len(),
        "has {}, but {}",
        count(results.len(), "result"),
        count(kinds.len(), "reduction")
    );
    for (kind, ty) in kinds.into_iter().zip(results) {
        ensure!(kind.applies_to(ir, ty), "cannot reduce {} with '{}'", ty.show(ir), kind.word());
    }
    Ok(())
}

pub fn yielded(op: Op, ir: &Ir) -> Result {
    let wanted = op.parent_op(ir).map(|parent| parent.result_types(ir)).unwrap_or_default();
    check_types(ir, "operand", &op.operand_types(ir), "the op around it gives", &wanted)
}
