//! The `scf` dialect: loops and conditionals with regions.

mod build;
mod eval;
mod flow;
mod lower;
mod rewrites;
mod syntax;
mod verify;

use irpad_base::func::Return;
use irpad_eval::Eval;
use irpad_ir::interfaces::{Forwards, Loop};
use irpad_ir::prelude::*;

pub use build::{Values, for_loop, forall, if_else, if_then, loop_nest, parallel, yield_values};
pub use flow::trip_count;
pub use lower::CONVERT_SCF_TO_CF;

pub static DIALECT: Dialect = Dialect { ops: &[OPS], ..Dialect::new("scf") };

schema! {
    For<T: SIGNLESS_INT_OR_INDEX> {
        operands { lower: T, upper: T, step: T, inits[]: ANY }
        results { outputs[]: ANY }
        properties { is_unsigned as "unsignedCmp": UnitAttr }
        regions { body: Blocks::One }
    }
    If {
        operands { condition: I1 }
        results { outputs[]: ANY }
        regions { then: Blocks::One, otherwise: Blocks::AtMostOne }
    }
    While {
        operands { inits[]: ANY }
        results { outputs[]: ANY }
        regions { before: Blocks::One, after: Blocks::One }
    }
    Condition {
        operands { condition: I1, values[]: ANY }
        syntax "`(` $condition `)` attr-dict ($values^ `:` type($values))?"
    }
    ExecuteRegion {
        results { outputs[]: ANY }
        properties { no_inline: UnitAttr }
        regions { body: Blocks::AtLeastOne }
    }
    IndexSwitch {
        operands { flag: INDEX }
        results { outputs[]: ANY }
        properties { cases: DenseI64ArrayAttr }
        regions { default: Blocks::One, bodies[]: Blocks::One }
    }
    Parallel {
        operands { lower[]: INDEX, upper[]: INDEX, step[]: INDEX, inits[]: ANY }
        results { outputs[]: ANY }
        regions { body: Blocks::One }
    }
    Reduce {
        operands { values[]: ANY }
        regions { combiners[]: Blocks::One }
        syntax "(`(` $values^ `:` type($values) `)`)? $combiners attr-dict"
    }
    ReduceReturn {
        operands { combined: ANY }
        syntax "$combined attr-dict `:` type($combined)"
    }
    Forall {
        operands { lower[]: INDEX, upper[]: INDEX, step[]: INDEX, inits[]: RANKED_TENSOR }
        results { outputs[]: ANY }
        properties {
            static_lower as "staticLowerBound": DenseI64ArrayAttr,
            static_upper as "staticUpperBound": DenseI64ArrayAttr,
            static_step as "staticStep": DenseI64ArrayAttr,
            mapping[?]: ArrayAttr,
        }
        regions { body: Blocks::One }
    }
    InParallel {
        regions { body: Blocks::One }
    }
}

/// The operand fields of a [`Forall`]'s bounds, each with the property that says which of them are constants.
const FORALL_BOUNDS: [(&str, &str); 3] =
    [("lower", "staticLowerBound"), ("upper", "staticUpperBound"), ("step", "staticStep")];

impl For {
    pub fn counter(self, ir: &Ir) -> Value {
        self.body(ir).arguments(ir)[0]
    }

    /// The arguments that carry values from one iteration to the next.
    pub fn carried(self, ir: &Ir) -> &[Value] {
        &self.body(ir).arguments(ir)[1..]
    }
}

impl Parallel {
    /// The lower bound, upper bound and step of each dimension.
    pub fn bounds(self, ir: &Ir) -> Vec<[Value; 3]> {
        (0..self.step(ir).len()).map(|at| [self.lower(ir)[at], self.upper(ir)[at], self.step(ir)[at]]).collect()
    }
}

impl Forall {
    pub fn rank(self, ir: &Ir) -> usize {
        self.static_upper(ir).len()
    }

    /// The lower bounds, upper bounds and steps.
    pub fn bounds(self, ir: &Ir) -> [Vec<Mixed>; 3] {
        FORALL_BOUNDS.map(|(field, property)| {
            let mut values = self.field(ir, field).iter();
            let numbers = self.property(ir, property).and_then(|attr| attr.as_i64_array(ir)).unwrap_or_default();
            let bound = |&number| match number {
                DYNAMIC => values.next().map(|&value| value.into()),
                _ => Some(ir.index_attr(number).into()),
            };
            numbers.iter().filter_map(bound).collect()
        })
    }

    /// The [`trip_count`] of each dimension.
    pub fn trip_counts(self, ir: &Ir) -> Vec<Option<u128>> {
        let [lower, upper, step] = self.bounds(ir);
        (0..step.len()).map(|at| trip_count(ir, [lower[at], upper[at], step[at]], false)).collect()
    }

    /// The arguments that stand for the tensors which all iterations share.
    pub fn shared(self, ir: &Ir) -> &[Value] {
        self.body(ir).arguments(ir).get(self.rank(ir)..).unwrap_or_default()
    }

    /// The ops that write into the shared tensors.
    pub fn writes(self, ir: &Ir) -> impl Iterator<Item = Op> {
        self.body(ir).terminator(ir).into_iter().flat_map(|op| op.regions(ir)).flat_map(|region| region.ops(ir))
    }
}

const fn counted_loop(name: &'static str, schema: &'static Schema, terminator: &'static OpDef) -> OpDef {
    OpDef::new(name, schema)
        .is(Traits::RECURSIVE_EFFECTS.union(Traits::ALLOCATION_SCOPE))
        .implicit_terminator(terminator)
        .with(&Loop)
}

ops! {
    /// Runs its body for each value of a counter, and carries values from one iteration to the next.
    FOR = counted_loop("scf.for", For::SCHEMA, &YIELD)
        .is(Traits::RECURSIVELY_SPECULATABLE)
        .speculatable(|op, ir| For(op).step(ir).constant_i64(ir) == Some(1))
        .syntax(syntax::parse_for, syntax::print_for)
        .patterns(rewrites::OF_FOR)
        .verify_regions(verify::for_loop)
        .with(&Forwards("inits"))
        .with(&flow::FOR)
        .with(&Eval(eval::for_loop));
    /// Runs one of two regions, by a condition.
    IF = OpDef::new("scf.if", If::SCHEMA)
        .recursively_pure()
        .is(Traits::NO_REGION_ARGUMENTS)
        .implicit_terminator(&YIELD)
        .syntax(syntax::parse_if, syntax::print_if)
        .patterns(rewrites::OF_IF)
        .fold(rewrites::fold_if)
        .verify(verify::has_else)
        .verify_regions(verify::yields_results)
        .with(&flow::IF)
        .with(&Eval(eval::if_else));
    /// Runs its first region, and its second and the first again for as long as the first says so.
    WHILE = OpDef::new("scf.while", While::SCHEMA)
        .is(Traits::RECURSIVE_EFFECTS.union(Traits::SINGLE_BLOCK))
        .syntax(syntax::parse_while, syntax::print_while)
        .patterns(rewrites::OF_WHILE)
        .verify_regions(verify::while_loop)
        .with(&Loop)
        .with(&Forwards("inits"))
        .with(&flow::WHILE)
        .with(&Eval(eval::while_loop));
    /// Ends the first region of a `scf.while`: hands values to the second if a condition holds, else to the results.
    CONDITION = OpDef::new("scf.condition", Condition::SCHEMA)
        .pure()
        .is(Traits::TERMINATOR)
        .parents(&["scf.while"])
        .with(&Forwards("values"));
    /// Runs a region, which may have several blocks, once.
    EXECUTE_REGION = OpDef::new("scf.execute_region", ExecuteRegion::SCHEMA)
        .is(Traits::RECURSIVE_EFFECTS.union(Traits::NO_REGION_ARGUMENTS))
        .syntax(syntax::parse_execute_region, syntax::print_execute_region)
        .patterns(rewrites::OF_EXECUTE_REGION)
        .verify_regions(verify::yields_results)
        .with(&flow::EXECUTE_REGION)
        .with(&Eval(eval::execute_region));
    /// Runs the region that is listed for an index, or a default.
    INDEX_SWITCH = OpDef::new("scf.index_switch", IndexSwitch::SCHEMA)
        .is(Traits::RECURSIVE_EFFECTS.union(Traits::NO_REGION_ARGUMENTS))
        .implicit_terminator(&YIELD)
        .syntax(syntax::parse_index_switch, syntax::print_index_switch)
        .patterns(rewrites::OF_INDEX_SWITCH)
        .verify(verify::cases)
        .verify_regions(verify::yields_results)
        .with(&flow::INDEX_SWITCH)
        .with(&Eval(eval::index_switch));
    /// Ends a region, and hands values to the op around it.
    YIELD = OpDef::new("scf.yield", Return::SCHEMA)
        .returns_to(&["scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while"]);
    /// Runs its body for each point of a grid, in any order, and reduces what the iterations give.
    PARALLEL = counted_loop("scf.parallel", Parallel::SCHEMA, &REDUCE)
        .syntax(syntax::parse_parallel, syntax::print_parallel)
        .patterns(rewrites::OF_PARALLEL)
        .verify(verify::parallel)
        .with(&Eval(eval::parallel));
    /// Ends the body of a `scf.parallel`, with a value and a way to combine two for each result.
    REDUCE = OpDef::new("scf.reduce", Reduce::SCHEMA)
        .is(Traits::TERMINATOR.union(Traits::RECURSIVE_EFFECTS))
        .parents(&["scf.parallel"])
        .verify(verify::reduce)
        .verify_regions(verify::combiners);
    /// Ends a region of a `scf.reduce` with the combined value.
    REDUCE_RETURN = OpDef::new("scf.reduce.return", ReduceReturn::SCHEMA).returns_to(&["scf.reduce"]);
    /// Runs its body for each point of a grid, in any order; the iterations write slices of shared tensors.
    FORALL = counted_loop("scf.forall", Forall::SCHEMA, &IN_PARALLEL)
        .syntax(syntax::parse_forall, syntax::print_forall)
        .patterns(rewrites::OF_FORALL)
        .verify(verify::forall)
        .with(&Eval(eval::forall));
    /// Ends the body of a `scf.forall` with its writes to the shared tensors.
    IN_PARALLEL = OpDef::new("scf.forall.in_parallel", InParallel::SCHEMA)
        .pure()
        .is(Traits::TERMINATOR.union(Traits::NO_TERMINATOR).union(Traits::SINGLE_BLOCK))
        .is(Traits::GRAPH_REGIONS.union(Traits::NO_REGION_ARGUMENTS))
        .parents(&["scf.forall"])
        .syntax(syntax::parse_in_parallel, syntax::print_in_parallel)
        .verify(verify::in_parallel)
        .with(&Eval(eval::in_parallel));
}
