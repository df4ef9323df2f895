//! Loops: their bounds and trip counts, building them, and their folds.

use irpad_base::arith;
use irpad_ir::affine::{ceil_div, gcd};
use irpad_ir::interfaces::{Point, Points};
use irpad_ir::prelude::*;

use crate::*;

/// Creates a loop. `body` gets the counter and the carried values, and returns what to yield.
pub fn build_for(
    rw: &mut Rewriter,
    [lower, upper]: [&Applied; 2],
    step: i64,
    inits: &[Value],
    body: impl FnOnce(&mut Rewriter, Value, &[Value]) -> Vec<Value>,
) -> For {
    let results = rw.types_of(inits);
    let region = rw.new_region();
    let block = rw.aside(|rw| rw.add_block(region, None, &[&[Type::INDEX], &results[..]].concat()));
    let new = FOR.build().operands(&lower.operands).operands(&upper.operands).operands(inits).results(&results);
    let new = new.prop("lower_map", rw.map_attr(lower.map.clone())).prop("upper_map", rw.map_attr(upper.map.clone()));
    let op = rw.create(new.prop("step", rw.index_attr(step)).region(region));
    rw.aside(|rw| {
        rw.go_to_end(block);
        let arguments = block.arguments(rw).to_vec();
        let yielded = body(rw, arguments[0], &arguments[1..]);
        rw.go_to_end(block);
        rw.create(YIELD.build().operands(&yielded));
    });
    For(op)
}

impl For {
    /// The loop whose counter this is.
    pub fn of_counter(ir: &Ir, value: Value) -> Option<For> {
        value.argument_of(ir).filter(|_| value.position(ir) == 0)?.parent_op(ir)?.cast(ir)
    }

    pub fn counter(self, ir: &Ir) -> Value {
        self.region(ir).arguments(ir)[0]
    }

    /// The body's arguments after the counter.
    pub fn carried(self, ir: &Ir) -> &[Value] {
        self.region(ir).arguments(ir).get(1..).unwrap_or_default()
    }

    /// The loop starts at the largest of these.
    pub fn lower(self, ir: &Ir) -> Applied {
        Applied::new(self.lower_map(ir), self.lower_operands(ir))
    }

    /// The loop ends before the smallest of these.
    pub fn upper(self, ir: &Ir) -> Applied {
        Applied::new(self.upper_map(ir), self.upper_operands(ir))
    }

    pub fn set_lower(self, rw: &mut Rewriter, bound: &Applied) {
        rw.set_attr(self.0, "lower_map", rw.map_attr(bound.map.clone()));
        rw.set_operands(self.0, "lower_operands", &bound.operands);
    }

    pub fn set_upper(self, rw: &mut Rewriter, bound: &Applied) {
        rw.set_attr(self.0, "upper_map", rw.map_attr(bound.map.clone()));
        rw.set_operands(self.0, "upper_operands", &bound.operands);
    }

    /// The trip count, if both bounds are written as constants.
    fn plain_trip_count(self, ir: &Ir) -> Option<i64> {
        let span = self.upper(ir).as_constant()?.checked_sub(self.lower(ir).as_constant()?)?;
        ceil_div(span.max(0), self.step(ir))
    }

    /// Expressions whose smallest is the trip count, where that is positive.
    pub fn trip_counts(self, ir: &Ir) -> Option<Applied> {
        if let Some(constant) = self.plain_trip_count(ir) {
            return Some(Applied::constant(constant));
        }
        let mut spans = self.upper(ir);
        let [start] = <[AffineExpr; 1]>::try_from(spans.import(&self.lower(ir))).ok()?;
        spans.map.results.iter_mut().for_each(|end| *end = end.clone() - start.clone());
        let spans = spans.composed(ir);
        Some(spans.with_results(spans.map.results.iter().map(|span| span.clone().ceil_div(self.step(ir))).collect()))
    }

    pub fn trip_count(self, ir: &Ir) -> Option<u64> {
        let counts = self.trip_counts(ir)?.map.results.iter().map(AffineExpr::as_const).collect::<Option<Vec<_>>>()?;
        counts.into_iter().min().map(|count| count.max(0) as u64)
    }

    /// The largest number that is known to divide the trip count; 0 if the loop never runs.
    pub fn trip_count_divisor(self, ir: &Ir) -> u64 {
        self.trip_counts(ir).map_or(1, |counts| counts.map.results.iter().map(AffineExpr::known_divisor).fold(0, gcd))
    }

    /// Replaces a loop that runs once with its body.
    pub fn inline_if_single(self, rw: &mut Rewriter) {
        let (lower, Some(body)) = (self.lower(rw), self.region(rw).entry(rw)) else { return };
        if self.trip_count(rw) != Some(1) {
            return;
        }
        rw.focus(self.0);
        let entry = self.ancestor_with(rw, Traits::FUNCTION).and_then(|function| function.regions(rw)[0].entry(rw));
        let start = match (lower.as_constant(), &lower.operands[..]) {
            _ if self.counter(rw).is_unused(rw) => self.counter(rw),
            (Some(constant), _) => {
                entry.into_iter().for_each(|entry| rw.go_to_start(entry));
                arith::index_constant(rw, constant)
            }
            (None, &[only]) if lower.map.is_identity() => only,
            (None, _) => lower.apply(rw),
        };
        rw.replace_with_block(self.0, body, &[&[start], self.inits(rw)].concat());
    }
}

pub fn next_points(op: Op, ir: &Ir, from: Point, _: Known) -> Points {
    match (from, For(op).plain_trip_count(ir)) {
        (None, Some(0)) | (Some(_), Some(0 | 1)) => smallvec![None],
        (None, Some(_)) => smallvec![Some(0)],
        _ => smallvec![Some(0), None],
    }
}

fn fold_bound(ir: &Ir, mut bound: Applied, is_lower: bool) -> Applied {
    let known: Vec<_> = bound.operands.iter().map(|operand| operand.constant(ir)).collect();
    if let Some(all) = bound.constant_results(ir, &known).into_iter().collect::<Option<Vec<_>>>() {
        let chosen = if is_lower { all.into_iter().max() } else { all.into_iter().min() };
        return chosen.map_or(bound, Applied::constant);
    }
    if is_lower {
        bound = bound.composed(ir);
    }
    bound.drop_dominated_results(ir, is_lower);
    if !is_lower {
        bound = bound.composed(ir);
    }
    bound.drop_repeated_results();
    bound
}

/// What a loop with nothing but a yield in it gives.
fn results_of_empty(this: For, ir: &Ir) -> Option<Vec<Value>> {
    let (trips, carried) = (this.plain_trip_count(ir), this.carried(ir));
    let yielded = this.region(ir).entry(ir)?.only_op(ir)?.operands(ir);
    let result = |(position, &value): (usize, &Value)| match carried.iter().position(|&argument| argument == value) {
        Some(from) => (from == position || trips == Some(1)).then(|| this.inits(ir)[from]),
        None => (value != this.counter(ir) && trips.is_some()).then_some(value),
    };
    yielded.iter().enumerate().map(result).collect()
}

pub fn fold_for(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let this = For(op);
    let (lower, upper, before) =
        (fold_bound(rw, this.lower(rw), true), fold_bound(rw, this.upper(rw), false), rw.revision());
    if lower.map != *this.lower_map(rw) {
        this.set_lower(rw, &lower);
    }
    if upper.map != *this.upper_map(rw) {
        this.set_upper(rw, &upper);
    }
    let results =
        if this.plain_trip_count(rw) == Some(0) { Some(this.inits(rw).to_vec()) } else { results_of_empty(this, rw) };
    results
        .filter(|results| !results.is_empty())
        .map(|results| Fold::values(&results))
        .or((rw.revision() != before).then_some(Fold::InPlace))
}

impl Parallel {
    /// All the lower bounds, and all the upper ones.
    fn bounds(self, ir: &Ir) -> [Applied; 2] {
        let (lower, upper) = self.indices(ir).split_at(self.lower_map(ir).inputs());
        [Applied::new(self.lower_map(ir), lower), Applied::new(self.upper_map(ir), upper)]
    }

    /// For each loop, the expressions whose largest is its start.
    pub fn lowers(self, ir: &Ir) -> Vec<Applied> {
        grouped(&self.bounds(ir)[0], &self.lower_groups(ir))
    }

    /// For each loop, the expressions whose smallest is its end.
    pub fn uppers(self, ir: &Ir) -> Vec<Applied> {
        grouped(&self.bounds(ir)[1], &self.upper_groups(ir))
    }
}

fn grouped(all: &Applied, sizes: &[i64]) -> Vec<Applied> {
    let mut results = all.map.results.iter().cloned();
    sizes.iter().map(|&size| all.with_results(results.by_ref().take(size as usize).collect())).collect()
}

pub fn fold_parallel(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let old = Parallel(op).bounds(rw);
    let mut new = old.clone();
    new.iter_mut().for_each(|bound| bound.compose(rw));
    (new != old).then_some(())?;
    let [lower, upper] = new;
    rw.set_operands(op, "indices", &[lower.operands, upper.operands].concat());
    rw.set_attr(op, "lower_map", rw.map_attr(lower.map));
    rw.set_attr(op, "upper_map", rw.map_attr(upper.map));
    Some(Fold::InPlace)
}
