//! `--stablehlo-aggressive-folder`: which ops are computed when their operands are constant.

use irpad_eval::scalar_to_attr;
use irpad_ir::prelude::*;
use irpad_stablehlo::chlo;
use irpad_stablehlo::ops::*;
use irpad_stablehlo::types::{Class, TOKEN};

use crate::build::*;
use crate::evaluate::evaluate;

pub const OPTIONS: &[PassOption] = &[
    PassOption::new(
        "fold-op-element-limit",
        OptionKind::Int,
        "65536",
        "The most elements that a fold may make, splats aside",
    ),
    PassOption::new("optimize-float", OptionKind::Flag, "true", "Fold floats too"),
];

#[rustfmt::skip]
pub static FOLDED: &[&OpDef] = &[
    &ABS, &ADD, &AND, &BROADCAST_IN_DIM, &CLAMP, &COMPARE, &CONCATENATE, &CONVERT, &COSINE, &DIVIDE, &DYNAMIC_SLICE,
    &EXPONENTIAL, &GET_DIMENSION_SIZE, &IOTA, &LOG, &LOGISTIC, &MAXIMUM, &MINIMUM, &MULTIPLY, &NEGATE, &NOT, &OR,
    &POWER, &REMAINDER, &RESHAPE, &REVERSE, &ROUND_NEAREST_AFZ, &ROUND_NEAREST_EVEN, &RSQRT, &SELECT, &SIGN, &SINE,
    &SLICE, &SQRT, &SUBTRACT, &TAN, &TANH, &TRANSPOSE, &XOR, &chlo::ERF,
];

/// The ops that are folded even when floats are not.
static EXACT: &[&OpDef] = &[&COMPARE, &DYNAMIC_SLICE, &GET_DIMENSION_SIZE, &SIGN];

pub struct Policy {
    limit: u64,
    floats: bool,
}

impl Policy {
    /// For the arithmetic that computes shapes.
    pub const SHAPES: Policy = Policy { limit: 65536, floats: false };

    pub fn new(options: &PassOptions) -> Policy {
        Policy { limit: options.int("fold-op-element-limit").max(0) as u64, floats: options.flag("optimize-float") }
    }

    pub fn fold(&self, op: Op, rw: &mut Rewriter) -> Option<()> {
        let ty = op.ty(rw);
        let allowed = if self.floats || EXACT.contains(&op.def(rw)) { Class::PLAIN } else { Class::BITS };
        let operands = if op.is(rw, &GET_DIMENSION_SIZE) { Types::new() } else { op.operand_types(rw) };
        operands.iter().chain([&ty]).all(|&ty| allowed.holds(rw, ty)).then_some(())?;
        let stays_splat =
            !op.is(rw, &CONCATENATE) && op.operands(rw).iter().all(|&operand| splat(rw, operand).is_some());
        ty.element_count(rw).filter(|&count| count <= self.limit || stays_splat || op.is(rw, &RESHAPE))?;
        let folded = constant(rw, evaluate(op, rw)?);
        rw.replace_op(op, &[folded]);
        Some(())
    }

    pub fn fold_select(&self, op: Op, rw: &mut Rewriter) -> Option<()> {
        Policy { floats: true, ..*self }.fold(op, rw)
    }
}

pub fn add_patterns(greedy: &mut Greedy) {
    greedy.add(&IF, patterns![take_branch]).add(&CASE, patterns![take_branch]).add(&WHILE, patterns![skip_loop]);
    greedy.add(&REDUCE, patterns![reduce_nothing, reduce_booleans]).add(&CONCATENATE, patterns![merge_splats]);
    greedy.add(&SET_DIMENSION_SIZE, patterns![keep_size]).add(&SELECT, patterns![select_constant]);
}

/// Moves the branch that is taken out of an `if` or a `case`. As upstream, the op stays if another branch has effects.
fn take_branch(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (&choice, last) = (ints(rw, op.operand(rw, 0))?.first()?, op.regions(rw).len() - 1);
    let taken =
        if op.is(rw, &IF) { usize::from(choice == 0) } else { usize::try_from(choice).unwrap_or(last).min(last) };
    let (branch, types) = (op.regions(rw)[taken], op.result_types(rw));
    let (block, end) = (branch.entry(rw)?, branch.terminator(rw)?);
    let fits = |(value, &ty): (&Value, &Type)| value.ty(rw) == ty || ty.is_tensor(rw) && Class::PLAIN.holds(rw, ty);
    end.operands(rw).iter().zip(&types).all(fits).then_some(())?;
    if op.is_unused(rw) && branch.ops(rw).all(|inner| inner.has_no_effects(rw)) {
        return None;
    }
    block
        .ops(rw)
        .filter(|&inner| inner != end)
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|inner| rw.move_before(inner, op));
    let (values, results) = (end.operands(rw).to_vec(), op.results(rw).to_vec());
    let placeholder = |&ty: &Type| match TOKEN.accepts(rw, ty) {
        true => Some(CREATE_TOKEN.build().result(ty)),
        false => Some(CONSTANT.build().prop("value", filled(rw, ty, 0)?)),
    };
    let placeholders: Option<Vec<_>> = types.iter().map(placeholder).collect();
    let Some(placeholders) = placeholders.filter(|_| !op.has_no_effects(rw)) else {
        return replace_converted(rw, op, &values);
    };
    for (value, result) in values.into_iter().zip(results) {
        let value = convert(rw, value, result.ty(rw));
        rw.replace_uses(result, value);
    }
    rw.go_before(end);
    let placeholders: Vec<_> = placeholders.into_iter().map(|new| rw.value(new)).collect();
    rw.set_operands(end, "values", &placeholders);
    Some(())
}

fn skip_loop(op: Op, rw: &mut Rewriter) -> Option<()> {
    let cond = While(op).cond(rw);
    let never_runs = ints(rw, *cond.yielded(rw).first()?)? == [0] && op.has_no_effects(rw);
    never_runs.then(|| replace_converted(rw, op, &Vec::from(op.operands(rw))))?
}

/// A reduction along no dimension gives its inputs.
pub fn reduce_nothing(op: Op, rw: &mut Rewriter) -> Option<()> {
    Reduce(op).dimensions(rw).is_empty().then(|| replace_converted(rw, op, &Vec::from(Reduce(op).inputs(rw))))?
}

/// *And* and *or* give the same for one copy of a splat as for many.
fn reduce_booleans(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (&[input, init], body) = (op.operands(rw), Reduce(op).body(rw)) else { return None };
    let inner = body.yielded(rw).first()?.defining_op(rw).filter(|inner| inner.operands(rw) == body.arguments(rw))?;
    ([&AND, &OR].contains(&inner.def(rw)) && input.ty(rw).element_count(rw)? > 0 && op.has_no_effects(rw))
        .then_some(())?;
    let result = irpad_stablehlo::element_prim(inner, rw)?.apply(&[splat(rw, input)?, splat(rw, init)?]).ok()?;
    op.ty(rw).static_shape(rw)?;
    let folded = constant(rw, scalar_to_attr(rw, op.ty(rw), &result)?);
    rw.replace_op(op, &[folded]);
    Some(())
}

/// Joins neighbouring operands that are splats of one number.
pub fn merge_splats(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (operands, dimension) = (op.operands(rw).to_vec(), Concatenate(op).dimension(rw) as usize);
    let runs: Vec<_> = operands.chunk_by(|&a, &b| splat(rw, a).is_some_and(|a| Some(a) == splat(rw, b))).collect();
    let merged = |run: &&[Value]| {
        let &[first, _, ..] = *run else { return Some(Mixed::Value(run[0])) };
        let mut shape = shape_of(rw, first);
        shape[dimension] = run.iter().try_fold(0i64, |sum, part| sum.checked_add(part.ty(rw).extent(rw, dimension)))?;
        scalar_to_attr(rw, first.ty(rw).with_shape(rw, &shape), &splat(rw, first)?).map(Mixed::Attr)
    };
    let parts: Vec<_> = runs.iter().map(merged).collect::<Option<_>>().filter(|_| runs.len() < operands.len())?;
    let value = |part| match part {
        Mixed::Value(value) => value,
        Mixed::Attr(data) => constant(rw, data),
    };
    let parts: Vec<_> = parts.into_iter().map(value).collect();
    rw.set_operands(op, "inputs", &parts);
    Some(())
}

pub fn keep_size(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (input, dimension) = (op.operand(rw, 0), SetDimensionSize(op).dimension(rw) as usize);
    let is_same = input.ty(rw) == op.ty(rw) && ints(rw, op.operand(rw, 1))? == [op.ty(rw).extent(rw, dimension)];
    is_same.then(|| rw.replace_op(op, &[input]))
}

pub fn select_constant(op: Op, rw: &mut Rewriter) -> Option<()> {
    let is_false = splat(rw, Select(op).pred(rw))?.as_int()?.is_zero();
    crate::simplify::forward(op, rw, op.operand(rw, 1 + usize::from(is_false)))
}
