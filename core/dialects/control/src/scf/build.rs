//! Creating loops and conditionals at the cursor. A body returns what it yields; its terminator is added for it.

use irpad_ir::prelude::*;

use super::{FOR, FORALL, FORALL_BOUNDS, IF, PARALLEL, REDUCE, YIELD};

pub type Values = SmallVec<[Value; 4]>;

pub fn yield_values(rw: &mut Rewriter, values: &[Value]) -> Op {
    rw.create(YIELD.build().operands(values))
}

/// A `scf.for` with a lower bound, an upper bound and a step. `body` gets the counter and the carried values.
pub fn for_loop(
    rw: &mut Rewriter,
    bounds: [Value; 3],
    inits: &[Value],
    body: impl FnOnce(&mut Rewriter, Value, &[Value]) -> Values,
) -> Op {
    let (mut arguments, results) = (rw.types_of(&bounds[..1]), rw.types_of(inits));
    arguments.extend_from_slice(&results);
    let region = rw.build_region(&arguments, |rw, arguments| {
        let yielded = body(rw, arguments[0], &arguments[1..]);
        yield_values(rw, &yielded);
    });
    rw.create(FOR.build().operands(&bounds).operands(inits).results(&results).region(region))
}

/// One `scf.for` inside another for each of `bounds`. `body` gets the counters and the carried values. Returns the
/// final values.
pub fn loop_nest(
    rw: &mut Rewriter,
    bounds: &[[Value; 3]],
    inits: &[Value],
    body: impl FnOnce(&mut Rewriter, &[Value], &[Value]) -> Values,
) -> Values {
    let (mut loops, mut counters, mut carried) = (Vec::new(), Values::new(), Values::from_slice(inits));
    for &bounds in bounds {
        let op = for_loop(rw, bounds, &carried.clone(), |_, counter, arguments| {
            counters.push(counter);
            carried = arguments.into();
            carried.clone()
        });
        if let Some(end) = op.regions(rw)[0].terminator(rw) {
            rw.go_before(end);
            loops.push((op, end));
        }
    }
    let mut yielded = body(rw, &counters, &carried);
    for (op, end) in loops.into_iter().rev() {
        rw.set_operands(end, "values", &yielded);
        rw.go_after(op);
        yielded = op.results(rw).into();
    }
    yielded
}

/// A `scf.parallel` without results. `body` gets the counters.
pub fn parallel(rw: &mut Rewriter, bounds: &[[Value; 3]], body: impl FnOnce(&mut Rewriter, &[Value])) -> Op {
    let region = rw.build_region(&vec![Type::INDEX; bounds.len()], |rw, counters| {
        body(rw, counters);
        rw.create(REDUCE.build());
    });
    let column = |at: usize| bounds.iter().map(|bounds| bounds[at]).collect::<Values>();
    rw.create(
        PARALLEL.build().operands(&column(0)).operands(&column(1)).operands(&column(2)).results(&[]).region(region),
    )
}

/// The description of a `scf.forall` with an empty region, from its lower bounds, upper bounds and steps.
pub fn forall(ir: &Ir, bounds: &[Vec<Mixed>; 3], inits: &[Value]) -> NewOp {
    let mut new = FORALL.build();
    for (list, (_, property)) in bounds.iter().zip(FORALL_BOUNDS) {
        let number = |bound: &Mixed| bound.constant_i64(ir).filter(|_| bound.as_value().is_none()).unwrap_or(DYNAMIC);
        new = new.operands(&list.iter().filter_map(|bound| bound.as_value()).collect::<Values>());
        new = new.prop(property, ir.i64_array_attr(&list.iter().map(number).collect::<Dims>()));
    }
    new.operands(inits).results(&ir.types_of(inits))
}

fn branch(rw: &mut Rewriter, body: impl FnOnce(&mut Rewriter) -> Values) -> Region {
    rw.build_region(&[], |rw, _| {
        let yielded = body(rw);
        yield_values(rw, &yielded);
    })
}

/// A `scf.if` whose results have the types that `then` yields.
pub fn if_else(
    rw: &mut Rewriter,
    condition: Value,
    then: impl FnOnce(&mut Rewriter) -> Values,
    otherwise: impl FnOnce(&mut Rewriter) -> Values,
) -> Op {
    let (then, otherwise) = (branch(rw, then), branch(rw, otherwise));
    rw.create(IF.build().operand(condition).results(&rw.types_of(then.yielded(rw))).region(then).region(otherwise))
}

/// A `scf.if` without results and without an `else`.
pub fn if_then(rw: &mut Rewriter, condition: Value, then: impl FnOnce(&mut Rewriter)) -> Op {
    let then = branch(rw, |rw| {
        then(rw);
        Values::new()
    });
    rw.create(IF.build().operand(condition).results(&[]).region(then))
}
