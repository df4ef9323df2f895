//! `lower-affine`: to `arith`, `scf`, `memref` and `vector`.

use irpad_base::arith::{self, IntPredicate};
use irpad_control::scf;
use irpad_ir::affine::AffineOp;
use irpad_ir::prelude::*;
use irpad_memref as memref;

use crate::*;

pub static LOWER: PassDef = PassDef {
    title: "LowerAffinePass",
    dialects: &["affine"],
    ..PassDef::new("lower-affine", "Replaces affine ops with arith, scf, memref and vector ops", run)
};

/// Every op is lowered from what the input has as its operands, and is replaced only at the end, so that a constant
/// that lowering makes is not folded further.
fn run(root: Op, rw: &mut Rewriter, _: &PassOptions) -> Result {
    let mut replacements = Vec::new();
    for op in Walk::inside(root).ops(rw).collect::<Vec<_>>() {
        // A loop takes care of its own terminator.
        if op.is_erased(rw)
            || is_target(op, rw)
            || (op.is(rw, &YIELD) && op.parent_op(rw).is_some_and(|parent| parent.is(rw, &FOR)))
        {
            continue;
        }
        rw.focus(op);
        let is_affine = op.dialect(rw).is_some_and(|dialect| dialect.name == DIALECT.name);
        match fold(op, rw) {
            Some(values) => replacements.push((op, values)),
            None if is_affine => replacements.push((op, lower(op, rw).map_err(|error| op.blame(rw, error))?)),
            None => {}
        }
    }
    // Last first, so that an op that folded to an earlier one's result gets what replaces that.
    replacements.into_iter().rev().for_each(|(op, values)| rw.replace_op(op, &values));
    Ok(())
}

fn is_target(op: Op, ir: &Ir) -> bool {
    op.dialect(ir).is_some_and(|dialect| ["arith", "memref", "scf", "vector"].contains(&dialect.name))
}

/// Upstream first tries to fold each op that is not of a target dialect, to values or to constants that are.
fn fold(op: Op, rw: &mut Rewriter) -> Option<Vec<Value>> {
    let mut folded = op.def(rw).constant.is_none().then(|| rw.fold_with_constants(op))??;
    if folded == Fold::InPlace {
        folded = rw.fold_with_constants(op)?;
    }
    let Fold::To(results) = folded else { return None };
    let values = rw.materialize_fold(op, &results)?;
    let is_new = |(value, result): (&Value, &Mixed)| value.defining_op(rw).filter(|_| result.as_value().is_none());
    let constants: Vec<_> = values.iter().zip(&results).filter_map(is_new).collect();
    if op.is(rw, &APPLY) || constants.iter().all(|&constant| is_target(constant, rw)) {
        return Some(values.into_vec());
    }
    constants.into_iter().for_each(|constant| rw.erase_op(constant));
    None
}

fn lower(op: Op, rw: &mut Rewriter) -> Result<Vec<Value>> {
    let new = match op.def(rw) {
        def if def == &APPLY || def == &MAX => return Ok(vec![extremum(rw, &MapOp(op).applied(rw), &arith::MAXSI)?]),
        def if def == &MIN => return Ok(vec![extremum(rw, &MapOp(op).applied(rw), &arith::MINSI)?]),
        def if def == &DELINEARIZE_INDEX => return Ok(delinearize(op, rw)),
        def if def == &LINEARIZE_INDEX => return Ok(vec![linearize(op, rw)]),
        def if def == &FOR => for_loop(For(op), rw)?,
        def if def == &IF => conditional(If(op), rw)?,
        def if def == &PARALLEL => parallel(Parallel(op), rw)?,
        def if def == &YIELD => scf::YIELD.build().operands(op.operands(rw)),
        def if def == &DMA_START || def == &DMA_WAIT => dma(Dma(op), rw)?,
        _ => access(op, rw)?,
    };
    let new = rw.create(new.results(&op.result_types(rw)));
    Ok(new.results(rw).to_vec())
}

fn binary(rw: &mut Rewriter, def: &'static OpDef, lhs: Value, rhs: Value) -> Value {
    rw.value(def.build().operands(&[lhs, rhs]))
}

fn select(rw: &mut Rewriter, condition: Value, when_true: Value, when_false: Value) -> Value {
    rw.value(arith::SELECT.build().operands(&[condition, when_true, when_false]))
}

fn product(rw: &mut Rewriter, lhs: Value, rhs: Value) -> NewOp {
    arith::MULI.build().operands(&[lhs, rhs]).prop("overflow", arith::Overflow::SIGNED.attr(rw))
}

fn expand(rw: &mut Rewriter, applied: &Applied, expr: &AffineExpr) -> Result<Value> {
    let AffineExpr::Binary(parts) = expr else {
        return Ok(applied.operand_of(expr).unwrap_or_else(|| arith::index_constant(rw, expr.as_const().unwrap_or(0))));
    };
    let divisor = parts.rhs.as_const().filter(|_| !matches!(parts.op, AffineOp::Add | AffineOp::Mul));
    ensure!(divisor.is_none_or(|divisor| divisor > 0), "cannot be lowered, as it divides by {}", divisor.unwrap_or(0));
    let (lhs, rhs) = (expand(rw, applied, &parts.lhs)?, expand(rw, applied, &parts.rhs)?);
    Ok(match parts.op {
        AffineOp::Add => binary(rw, &arith::ADDI, lhs, rhs),
        AffineOp::Mul => {
            let new = product(rw, lhs, rhs);
            rw.value(new)
        }
        AffineOp::Mod => {
            let (remainder, zero) = (binary(rw, &arith::REMSI, lhs, rhs), arith::index_constant(rw, 0));
            let is_negative = rw.value(arith::cmpi(rw, IntPredicate::Slt, remainder, zero));
            let raised = binary(rw, &arith::ADDI, remainder, rhs);
            select(rw, is_negative, raised, remainder)
        }
        AffineOp::FloorDiv => {
            let [zero, ones] = [0, -1].map(|value| arith::index_constant(rw, value));
            let is_negative = rw.value(arith::cmpi(rw, IntPredicate::Slt, lhs, zero));
            let mirrored = binary(rw, &arith::SUBI, ones, lhs);
            let dividend = select(rw, is_negative, mirrored, lhs);
            let quotient = binary(rw, &arith::DIVSI, dividend, rhs);
            let mirrored = binary(rw, &arith::SUBI, ones, quotient);
            select(rw, is_negative, mirrored, quotient)
        }
        AffineOp::CeilDiv => {
            let [zero, one] = [0, 1].map(|value| arith::index_constant(rw, value));
            let is_low = rw.value(arith::cmpi(rw, IntPredicate::Sle, lhs, zero));
            let (negated, lowered) = (binary(rw, &arith::SUBI, zero, lhs), binary(rw, &arith::SUBI, lhs, one));
            let dividend = select(rw, is_low, negated, lowered);
            let quotient = binary(rw, &arith::DIVSI, dividend, rhs);
            let (negated, raised) = (binary(rw, &arith::SUBI, zero, quotient), binary(rw, &arith::ADDI, quotient, one));
            select(rw, is_low, negated, raised)
        }
    })
}

fn expand_all(rw: &mut Rewriter, applied: &Applied) -> Result<Vec<Value>> {
    applied.map.results.iter().map(|result| expand(rw, applied, result)).collect()
}

fn extremum(rw: &mut Rewriter, applied: &Applied, def: &'static OpDef) -> Result<Value> {
    expand_all(rw, applied)?
        .into_iter()
        .reduce(|best, next| binary(rw, def, best, next))
        .ok_or_else(|| error!("has no result"))
}

fn for_loop(this: For, rw: &mut Rewriter) -> Result<NewOp> {
    let (lower, upper) = (extremum(rw, &this.lower(rw), &arith::MAXSI)?, extremum(rw, &this.upper(rw), &arith::MINSI)?);
    let (step, body) = (arith::index_constant(rw, this.step(rw)), rw.take_region(this.region(rw)));
    Ok(scf::FOR.build().operands(&[lower, upper, step]).operands(this.inits(rw)).region(body))
}

fn conditional(this: If, rw: &mut Rewriter) -> Result<NewOp> {
    let (applied, zero, mut condition) = (this.applied(rw), arith::index_constant(rw, 0), None);
    for constraint in this.condition(rw).constraints.clone() {
        let value = expand(rw, &applied, &constraint.expr)?;
        let holds = rw.value(arith::cmpi(
            rw,
            if constraint.is_equality { IntPredicate::Eq } else { IntPredicate::Sge },
            value,
            zero,
        ));
        condition = Some(condition.map_or(holds, |earlier| binary(rw, &arith::ANDI, earlier, holds)));
    }
    let condition = condition.unwrap_or_else(|| arith::constant(rw, Attr::TRUE));
    Ok(scf::IF
        .build()
        .operand(condition)
        .region(rw.take_region(this.then_region(rw)))
        .region(rw.take_region(this.else_region(rw))))
}

fn parallel(this: Parallel, rw: &mut Rewriter) -> Result<NewOp> {
    ensure!(!this.steps(rw).is_empty(), "cannot be lowered, as it has no counter");
    let (mut lowers, mut uppers, mut inits) = (Vec::new(), Vec::new(), Vec::new());
    for (lower, upper) in this.lowers(rw).iter().zip(&this.uppers(rw)) {
        lowers.push(extremum(rw, lower, &arith::MAXSI)?);
        uppers.push(extremum(rw, upper, &arith::MINSI)?);
    }
    let steps: Vec<_> = this.steps(rw).into_iter().map(|step| arith::index_constant(rw, step)).collect();
    let mut reduce = scf::REDUCE.build().operands(this.region(rw).yielded(rw));
    for (kind, ty) in this.reductions(rw).into_iter().zip(this.result_types(rw)) {
        let (def, identity) = kind
            .op()
            .zip(kind.identity(rw, ty))
            .ok_or_else(|| error!("cannot lower the reduction '{}'", kind.word()))?;
        inits.push(arith::constant(rw, identity));
        reduce = reduce.region(rw.build_region(&[ty, ty], |rw, pair| {
            let combined = binary(rw, def, pair[0], pair[1]);
            rw.create(scf::REDUCE_RETURN.build().operand(combined));
        }));
    }
    if let Some(terminator) = this.region(rw).terminator(rw) {
        rw.aside(|rw| {
            rw.focus(terminator);
            rw.replace_with(terminator, reduce);
        });
    }
    Ok(scf::PARALLEL
        .build()
        .operands(&lowers)
        .operands(&uppers)
        .operands(&steps)
        .operands(&inits)
        .region(rw.take_region(this.region(rw))))
}

fn access(op: Op, rw: &mut Rewriter) -> Result<NewOp> {
    let indices = expand_all(rw, &MapOp(op).applied(rw))?;
    let vector = |name: &str| rw.op_def(name).ok_or_else(|| error!("cannot be lowered without '{name}'"));
    let new = match op.def(rw) {
        def if def == &LOAD => memref::LOAD.build(),
        def if def == &STORE => memref::STORE.build(),
        def if def == &VECTOR_LOAD => vector("vector.load")?.build(),
        def if def == &VECTOR_STORE => vector("vector.store")?.build(),
        _ => ["isWrite", "localityHint", "isDataCache"]
            .iter()
            .fold(memref::PREFETCH.build(), |new, name| new.prop(name, op.attr(rw, name))),
    };
    Ok(new.operands(&op.operands(rw)[..op.field_positions(rw, "indices").start]).operands(&indices))
}

fn dma(this: Dma, rw: &mut Rewriter) -> Result<NewOp> {
    let (places, counts) = this.parts(rw).map(|(places, counts)| (places, counts.to_vec()))?;
    let mut lists = Vec::new();
    for (memref, subscripts) in &places {
        let (ty, given) = (memref.ty(rw), subscripts.map.results.len());
        ensure!(ty.rank(rw) == Some(given), "cannot be lowered with {} for {}", count(given, "subscript"), ty.show(rw));
        lists.push([vec![*memref], expand_all(rw, subscripts)?].concat());
    }
    Ok(match &lists[..] {
        [source, target, tag] => {
            memref::DMA_START.build().operands(&[source, target, &counts[..1], tag, &counts[1..]].concat())
        }
        _ => memref::DMA_WAIT.build().operands(&lists.concat()).operands(&counts),
    })
}

/// For each coordinate but the last, the product of the extents after it.
fn strides(op: Op, rw: &mut Rewriter, promises: arith::Overflow) -> Vec<Value> {
    let (mut constant, mut dynamic, mut strides) = (1i64, None, Vec::new());
    let times = |rw: &mut Rewriter, a, b| {
        rw.folded_value(arith::MULI.build().operands(&[a, b]).prop("overflow", promises.attr(rw)))
    };
    for extent in basis::extents(op, rw).into_iter().skip(1).flatten().rev() {
        match extent.as_value() {
            Some(value) => dynamic = Some(dynamic.map_or(value, |earlier| times(rw, earlier, value))),
            None => constant = constant.wrapping_mul(extent.constant_i64(rw).unwrap_or(1)),
        }
        strides.push(dynamic.filter(|_| constant == 1).unwrap_or_else(|| {
            let stride = arith::index_constant(rw, constant);
            dynamic.map_or(stride, |dynamic| times(rw, dynamic, stride))
        }));
    }
    strides.reverse();
    strides
}

fn delinearize(op: Op, rw: &mut Rewriter) -> Vec<Value> {
    let (linear, strides) =
        (op.operand(rw, 0), strides(op, rw, arith::Overflow::SIGNED.union(arith::Overflow::UNSIGNED)));
    let (Some(&outermost), zero) = (strides.first(), arith::index_constant(rw, 0)) else { return Vec::new() };
    let mut coordinates = vec![binary(rw, &arith::FLOORDIVSI, linear, outermost)];
    for (at, &stride) in strides.iter().enumerate() {
        let remainder = binary(rw, &arith::REMSI, linear, stride);
        let is_negative = rw.value(arith::cmpi(rw, IntPredicate::Slt, remainder, zero));
        let raised = rw.value(
            arith::ADDI.build().operands(&[remainder, stride]).prop("overflow", arith::Overflow::SIGNED.attr(rw)),
        );
        let rest = select(rw, is_negative, raised, remainder);
        coordinates.push(strides.get(at + 1).map_or(rest, |&next| binary(rw, &arith::DIVSI, rest, next)));
    }
    coordinates
}

fn linearize(op: Op, rw: &mut Rewriter) -> Value {
    let unsigned = if Linearize(op).disjoint(rw) { arith::Overflow::UNSIGNED } else { arith::Overflow::NONE };
    let (strides, mut terms) =
        (strides(op, rw, arith::Overflow::SIGNED.union(unsigned)), Linearize(op).coordinates(rw).to_vec());
    // Terms that more loops leave unchanged are added first, so that their sum can move out of those loops.
    let depth = |value: &Value| {
        value.block(rw).and_then(|block| block.parent_op(rw)).map_or(0, |parent| {
            parent
                .self_and_ancestors(rw)
                .filter(|around| around.is(rw, &scf::FOR) || around.is(rw, &scf::PARALLEL))
                .count()
        })
    };
    let mut order: Vec<_> = (0..terms.len()).collect();
    order.order_by_key(|&at| depth(&terms[at]));
    for (term, stride) in terms.iter_mut().zip(strides) {
        let new = product(rw, *term, stride);
        *term = rw.folded_value(new);
    }
    let add = |sum, term| {
        rw.folded_value(arith::ADDI.build().operands(&[sum, term]).prop("overflow", arith::Overflow::SIGNED.attr(rw)))
    };
    order.into_iter().map(|at| terms[at]).reduce(add).unwrap_or_else(|| arith::index_constant(rw, 0))
}
