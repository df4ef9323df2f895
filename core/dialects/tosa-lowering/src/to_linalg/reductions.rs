//! Reductions and `tosa.argmax`.

use irpad_tensor::mixed::statics;
use irpad_tensor::reassociation::groups_of_lengths;

use super::*;

/// How a reduction combines two elements of `sums`, and what it starts from.
fn reducer(op: Op, ir: &Ir, sums: Type) -> Result<(&'static OpDef, Attr)> {
    let (input, is_max) = (op.operand(ir, 0), op.is(ir, &REDUCE_MAX));
    let (def, start) = match op.def(ir) {
        def if is_max || def == &REDUCE_MIN => {
            return Ok((extremum(ir, input, is_max), loser(ir, sums, is_max, is_unsigned(ir, input))));
        }
        def if def == &REDUCE_SUM => (pick(ir, sums, &arith::ADDF, &arith::ADDI), 0),
        def if def == &REDUCE_PRODUCT => (pick(ir, sums, &arith::MULF, &arith::MULI), 1),
        _ if sums.is_float(ir) => bail!("cannot be lowered with elements of {}", sums.show(ir)),
        def if def == &REDUCE_ALL => (&arith::ANDI, -1),
        _ => (&arith::ORI, 0),
    };
    Ok((def, number_attr(ir, sums, start)))
}

pub fn reduce(l: &mut Lowering, op: Op) -> Result<Values> {
    let (input, axis, rw) = (l.ranked(op, 0)?, axis(op, l.rw), &mut *l.rw);
    let element = element(rw, input)?;
    let sums = if element == Type::BF16 && op.is(rw, &REDUCE_SUM) { Type::F32 } else { element };
    let (combine, start) = reducer(op, rw, sums)?;
    let sizes = sizes_without(rw, input, Some(axis));
    let start = filled(rw, &sizes, start);
    let mut totals = if ignores_nan(op, rw) {
        without_nans(rw, input, axis, combine, start, &sizes)
    } else {
        let reduced = build::reduce(rw, &[input], &[start], &[axis as i64], |rw, x| {
            let new = resize(rw, x[0], sums, false);
            smallvec![rw.op(combine, &[new, x[1]])]
        });
        reduced.value(rw)
    };
    if sums != element {
        let empty = tensor::empty(rw, &sizes, element);
        totals = generate(rw, &[aligned(rw, totals)], empty, |rw, x| resize(rw, x[0], element, false));
    }
    let mut shape = statics(&sizes);
    shape.insert(axis, 1);
    let groups = groups_of_lengths((0..sizes.len()).map(|at| 1 + usize::from(at == axis.min(sizes.len() - 1))));
    let expansion = expand(rw, totals, &shape, &groups)?;
    Ok(smallvec![rw.value(expansion)])
}

/// A reduction that passes over NaN, and gives NaN where there is nothing else.
fn without_nans(
    rw: &mut Rewriter,
    input: Value,
    axis: usize,
    combine: &'static OpDef,
    start: Value,
    sizes: &[Index],
) -> Value {
    let (element, yes) = (start.ty(rw).element(rw), rw.number(Type::I1, 1));
    let all_nan = filled_with(rw, sizes, yes);
    let reduced = build::reduce(rw, &[input, input], &[start, all_nan], &[axis as i64], |rw, x| {
        let (combined, is_nan) = (rw.op(combine, &[x[0], x[2]]), is_nan(rw, x[0]));
        smallvec![rw.select(is_nan, x[2], combined), rw.op(&arith::ANDI, &[x[3], is_nan])]
    });
    let nan = rw.real(element, f64::NAN);
    let choices = [reduced.results(rw)[1], filled_with(rw, sizes, nan), reduced.value(rw)];
    let empty = tensor::empty(rw, sizes, element);
    build::named(rw, &irpad_linalg::SELECT, &choices, empty, &[]).value(rw)
}

pub fn argmax(l: &mut Lowering, op: Op) -> Result<Values> {
    let (input, axis, rw) = (l.ranked(op, 0)?, axis(op, l.rw), &mut *l.rw);
    let (element, position, rank) = (element(rw, input)?, element(rw, op.value(rw))?, shape(rw, input)?.len());
    let (is_unsigned, sizes) = (is_unsigned(rw, op.operand(rw, 0)), sizes_without(rw, input, Some(axis)));
    let starts =
        [number_attr(rw, position, 0), loser(rw, element, true, is_unsigned)].map(|start| filled(rw, &sizes, start));
    let kept = maps::projection(rank, (0..rank).filter(|&other| other != axis));
    let nest = nest(vec![AffineMap::identity(rank), kept.clone(), kept], |at| at == axis);
    let search = build::generic(rw, &[input], &starts, &nest, |rw, x| {
        let (new, best, here) = (x[0], x[2], build::index(rw, axis));
        let here = rw.convert(&arith::INDEX_CAST, here, position);
        let wins = if !element.is_float(rw) {
            rw.cmpi(if is_unsigned { IntPredicate::Ugt } else { IntPredicate::Sgt }, new, best)
        } else if ignores_nan(op, rw) {
            rw.cmpf(FloatPredicate::Ogt, new, best)
        } else {
            let tests = [rw.cmpf(FloatPredicate::Ugt, new, best), rw.cmpf(FloatPredicate::Ord, best, best)];
            rw.op(&arith::ANDI, &tests)
        };
        let best = rw.select(wins, new, best);
        smallvec![rw.select(wins, here, x[1]), best]
    });
    Ok(smallvec![search.value(rw)])
}
