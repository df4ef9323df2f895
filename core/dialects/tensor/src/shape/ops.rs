//! The ops.

use irpad_base::func::{self, Return};
use irpad_eval::{Eval, Prim, Sign};
use irpad_ir::interfaces::{RegionBranch, function};
use irpad_ir::prelude::*;

use super::schemas::*;
use super::{eval, folds, rewrites, rules, syntax};

const fn pure(name: &'static str, schema: &'static Schema) -> OpDef {
    OpDef::new(name, schema).pure()
}

/// An op whose result is a size or an index, as its user chooses.
const fn sized(name: &'static str, schema: &'static Schema) -> OpDef {
    pure(name, schema).infer_with(rules::size_result, |_, _, _| true).verify(rules::passes_errors_on)
}

const fn extremum(name: &'static str) -> OpDef {
    pure(name, Extremum::SCHEMA).commutative().infer(rules::extremum_result)
}

const fn constant(name: &'static str, schema: &'static Schema) -> OpDef {
    pure(name, schema).constant(|op, ir| op.properties(ir)[0])
}

const LIBRARY_TRAITS: Traits = Traits::AFFINE_SCOPE
    .union(Traits::ISOLATED)
    .union(Traits::NO_REGION_ARGUMENTS)
    .union(Traits::SYMBOL_TABLE)
    .union(Traits::SYMBOL)
    .union(Traits::NO_TERMINATOR)
    .union(Traits::SINGLE_BLOCK);

const CONJUNCTION_PATTERNS: &[Pattern] = patterns![
    rewrites::nested_conjunctions,
    rewrites::conjunction_of_one,
    rewrites::implied_broadcasts,
    rewrites::chained_equalities,
    rewrites::repeated_operands,
];

const BROADCAST_PATTERNS: &[Pattern] = patterns![
    rewrites::broadcast_of_known_rank,
    rewrites::broadcast_of_constants,
    rewrites::broadcast_of_one,
    rewrites::operands_cast_to_dynamic,
    rewrites::repeated_operands,
    rewrites::scalar_shapes,
];

const CONSTRAINT_PATTERNS: &[Pattern] = patterns![
    rewrites::operands_cast_to_dynamic,
    rewrites::constraint_on_one_shape,
    rewrites::repeated_operands,
    rewrites::scalar_shapes,
];

ops! {
    /// Adds two sizes.
    ADD = sized("shape.add", SizeBinary::SCHEMA).commutative()
        .fold(folds::add)
        .with(&Eval(|op, c| c.elementwise(op, Prim::Add)));
    /// Any one of some shapes that are known to be equal.
    ANY_OF = pure("shape.any", Any::SCHEMA).commutative()
        .fold(folds::last_constant)
        .with(&Eval(eval::first));
    /// Runs its body, which may rely on the witness.
    ASSUMING = OpDef::new("shape.assuming", Assuming::SCHEMA)
        .is(Traits::RECURSIVE_EFFECTS.union(Traits::NO_REGION_ARGUMENTS))
        .implicit_terminator(&ASSUMING_YIELD)
        .syntax(syntax::parse_assuming, syntax::print_assuming)
        .patterns(patterns![rewrites::unused_assumed_results, rewrites::assuming_true])
        .with(&RegionBranch::new(|_, _, from, _| smallvec![from.xor(Some(0))]))
        .with(&Eval(eval::assuming));
    /// A witness that holds when all of its operands do.
    ASSUMING_ALL = pure("shape.assuming_all", AssumingAll::SCHEMA).commutative().verify(rules::has_witnesses)
        .fold(folds::assuming_all)
        .patterns(CONJUNCTION_PATTERNS)
        .with(&Eval(eval::assuming_all));
    /// Ends the body of `shape.assuming` with its results.
    ASSUMING_YIELD = OpDef::new("shape.assuming_yield", Return::SCHEMA)
        .returns_to(&["shape.assuming"])
        .verify(rules::yields_results);
    /// The shape that some shapes broadcast to.
    BROADCAST = pure("shape.broadcast", Broadcast::SCHEMA).commutative().verify(rules::passes_errors_on)
        .fold(folds::broadcast)
        .patterns(BROADCAST_PATTERNS)
        .with(&Eval(eval::broadcast));
    /// The extents of one shape, then those of another.
    CONCAT = pure("shape.concat", Concat::SCHEMA)
        .fold(folds::concat)
        .with(&Eval(eval::join));
    /// A constant shape.
    CONST_SHAPE = constant("shape.const_shape", ConstShape::SCHEMA)
        .infer_with(rules::const_shape_result, rules::holds_constant)
        .syntax(syntax::parse_const_shape, syntax::print_const_shape);
    /// A constant size.
    CONST_SIZE = constant("shape.const_size", ConstSize::SCHEMA)
        .names(|op, ir, name| name(op.value(ir), &format!("c{}", ConstSize(op).size(ir))));
    /// A witness that is known to hold, or to fail.
    CONST_WITNESS = constant("shape.const_witness", ConstWitness::SCHEMA);
    /// Requires that some shapes broadcast together.
    CSTR_BROADCASTABLE = OpDef::new("shape.cstr_broadcastable", Constraint::SCHEMA)
        .commutative()
        .verify(rules::has_two_shapes)
        .fold(folds::cstr_broadcastable)
        .patterns(CONSTRAINT_PATTERNS)
        .with(&Eval(eval::cstr_broadcastable));
    /// Requires that some shapes are equal.
    CSTR_EQ = OpDef::new("shape.cstr_eq", Constraint::SCHEMA).commutative()
        .fold(folds::cstr_eq)
        .patterns(patterns![rewrites::constraint_on_one_shape])
        .with(&Eval(eval::cstr_eq));
    /// Requires that a condition is true.
    CSTR_REQUIRE = OpDef::new("shape.cstr_require", Require::SCHEMA)
        .fold(folds::last_constant)
        .with(&Eval(eval::cstr_require));
    /// Prints a shape or a size, and passes it on.
    DEBUG_PRINT = OpDef::new("shape.debug_print", DebugPrint::SCHEMA)
        .with(&Eval(eval::debug_print));
    /// The extent of one dimension of a shaped value.
    DIM = pure("shape.dim", Dim::SCHEMA).infer_with(rules::size_result, |_, _, _| true)
        .fold(folds::dim)
        .with(&Eval(eval::dim));
    /// Divides two sizes, rounding down.
    DIV = sized("shape.div", SizeBinary::SCHEMA)
        .fold(folds::div)
        .with(&Eval(|op, c| c.elementwise(op, Prim::FloorDiv)));
    /// The shape whose extents a tensor holds.
    FROM_EXTENT_TENSOR = pure("shape.from_extent_tensor", FromExtentTensor::SCHEMA)
        .with(&Eval(eval::first));
    /// The shape that has these extents.
    FROM_EXTENTS = pure("shape.from_extents", FromExtents::SCHEMA)
        .fold(folds::from_extents)
        .with(&Eval(eval::join));
    /// Defines a function that computes shapes.
    FUNC = OpDef::new("shape.func", Func::SCHEMA)
        .is(func::FUNCTION_TRAITS.union(Traits::AFFINE_SCOPE).union(Traits::ALLOCATION_SCOPE))
        .default_dialect("shape")
        .syntax(function::parse, function::print);
    /// Holds shape functions, and says which op each is for.
    FUNCTION_LIBRARY = OpDef::new("shape.function_library", Library::SCHEMA)
        .is(LIBRARY_TRAITS)
        .default_dialect("shape")
        .syntax(syntax::parse_library, syntax::print_library);
    /// One extent of a shape.
    GET_EXTENT = sized("shape.get_extent", GetExtent::SCHEMA)
        .fold(folds::get_extent)
        .with(&Eval(eval::get_extent));
    /// An index as a size.
    INDEX_TO_SIZE = pure("shape.index_to_size", IndexToSize::SCHEMA)
        .fold(folds::last_constant)
        .patterns(patterns![rewrites::size_round_trip])
        .with(&Eval(eval::first));
    /// Whether some shapes broadcast together.
    IS_BROADCASTABLE = OpDef::new("shape.is_broadcastable", Test::SCHEMA).commutative()
        .fold(folds::is_broadcastable)
        .patterns(patterns![rewrites::repeated_operands])
        .with(&Eval(eval::is_broadcastable));
    /// The larger of two sizes, or of each pair of extents.
    MAX = extremum("shape.max")
        .fold(folds::extremum)
        .with(&Eval(|op, c| c.elementwise(op, Prim::Max(Sign::Signed))));
    /// The shape or size that both operands must be.
    MEET = OpDef::new("shape.meet", Meet::SCHEMA).commutative().infer_with(rules::meet_result, rules::can_meet)
        .with(&Eval(eval::meet));
    /// The smaller of two sizes, or of each pair of extents.
    MIN = extremum("shape.min")
        .fold(folds::extremum)
        .with(&Eval(|op, c| c.elementwise(op, Prim::Min(Sign::Signed))));
    /// Multiplies two sizes.
    MUL = sized("shape.mul", SizeBinary::SCHEMA).commutative()
        .fold(folds::mul)
        .with(&Eval(|op, c| c.elementwise(op, Prim::Mul)));
    /// The product of the extents of a shape.
    NUM_ELEMENTS = sized("shape.num_elements", Measure::SCHEMA)
        .fold(folds::num_elements)
        .with(&Eval(eval::num_elements));
    /// The number of extents of a shape.
    RANK = sized("shape.rank", Measure::SCHEMA)
        .fold(folds::rank)
        .patterns(patterns![rewrites::rank_of_ranked])
        .with(&Eval(eval::rank));
    /// Runs its body for each extent of a shape, carrying values along.
    REDUCE = OpDef::new("shape.reduce", Reduce::SCHEMA)
        .implicit_terminator(&YIELD)
        .syntax(syntax::parse_reduce, syntax::print_reduce)
        .verify(rules::reduce)
        .with(&Eval(eval::reduce));
    /// Ends a shape function with its results.
    RETURN = OpDef::new("shape.return", Return::SCHEMA).returns_to(&["shape.func"]);
    /// Whether some shapes are equal.
    SHAPE_EQ = pure("shape.shape_eq", Test::SCHEMA).commutative()
        .fold(folds::shape_eq)
        .with(&Eval(eval::shape_eq));
    /// The shape of a value.
    SHAPE_OF = pure("shape.shape_of", ShapeOf::SCHEMA)
        .infer_with(rules::shape_of_result, rules::same_shape_type)
        .verify(rules::passes_errors_on)
        .patterns(patterns![rewrites::shape_of_reshape, rewrites::shape_of_static])
        .with(&Eval(eval::shape_of));
    /// A size as an index.
    SIZE_TO_INDEX = pure("shape.size_to_index", SizeToIndex::SCHEMA).is(Traits::CAST)
        .fold(folds::last_constant)
        .patterns(patterns![rewrites::size_round_trip])
        .with(&Eval(eval::first));
    /// The extents of a shape before a position, and those from there on.
    SPLIT_AT = pure("shape.split_at", SplitAt::SCHEMA).names(Op::name_results_after_fields)
        .fold(folds::split_at)
        .with(&Eval(eval::split_at));
    /// The extents of a shape, as a tensor.
    TO_EXTENT_TENSOR = pure("shape.to_extent_tensor", ToExtentTensor::SCHEMA)
        .is(Traits::CAST)
        .verify(rules::to_extent_tensor)
        .fold(folds::to_extent_tensor)
        .with(&Eval(eval::first));
    /// The shape whose extents are the elements of a value.
    VALUE_AS_SHAPE = pure("shape.value_as_shape", ValueAsShape::SCHEMA)
        .with(&Eval(eval::value_as_shape));
    /// The value of a pair of value and shape.
    VALUE_OF = pure("shape.value_of", ValueOf::SCHEMA)
        .with(&Eval(eval::first));
    /// Pairs a value with its shape.
    WITH_SHAPE = pure("shape.with_shape", WithShape::SCHEMA)
        .with(&Eval(eval::with_shape));
    /// Ends one step of `shape.reduce`.
    YIELD = OpDef::new("shape.yield", Return::SCHEMA)
        .returns_to(&["shape.reduce", "shape.function_library"])
        .verify(rules::yields_results);
}
