//! The ops.

use irpad_ir::prelude::*;

use super::rules;
use super::schemas::*;
use crate::destination::Destinations;

const fn pure(name: &'static str, schema: &'static Schema, result: &'static str) -> OpDef {
    OpDef::new(name, schema).pure().result_name(result)
}

ops! {
    /// Reads the bits of each element as another type of the same width.
    BITCAST = OpDef::new("tensor.bitcast", Bitcast::SCHEMA)
        .pure()
        .is(Traits::CAST)
        .verify(rules::bitcast);
    /// Changes what the type says of the shape, and nothing else.
    CAST = pure("tensor.cast", Cast::SCHEMA, "cast")
        .is(Traits::CAST)
        .verify(rules::cast);
    /// Merges groups of adjacent dimensions.
    COLLAPSE_SHAPE = pure("tensor.collapse_shape", CollapseShape::SCHEMA, "collapsed")
        .verify(rules::collapse_shape);
    /// Joins tensors along one dimension.
    CONCAT = pure("tensor.concat", Concat::SCHEMA, "concat")
        .verify(rules::concat);
    /// The extent of one dimension.
    DIM = OpDef::new("tensor.dim", Dim::SCHEMA)
        .is(Traits::NO_EFFECTS)
        .speculatable(rules::dim_is_in_range)
        .result_name("dim")
        .verify(rules::dim);
    /// A tensor that has a shape, but no contents yet.
    EMPTY = OpDef::new("tensor.empty", Empty::SCHEMA)
        .pure()
        .verify(rules::dynamic_extents);
    /// Splits dimensions into groups of adjacent ones.
    EXPAND_SHAPE = pure("tensor.expand_shape", ExpandShape::SCHEMA, "expanded")
        .verify(rules::expand_shape);
    /// Reads one element.
    EXTRACT = pure("tensor.extract", Extract::SCHEMA, "extracted")
        .verify(rules::indices);
    /// The part of a tensor that offsets, sizes and strides name.
    EXTRACT_SLICE = pure("tensor.extract_slice", ExtractSlice::SCHEMA, "extracted_slice")
        .verify(rules::extract_slice);
    /// Makes a tensor of its operands, in row-major order.
    FROM_ELEMENTS = pure("tensor.from_elements", FromElements::SCHEMA, "from_elements")
        .verify(rules::from_elements);
    /// Collects the slices at a list of coordinates.
    GATHER = pure("tensor.gather", Gather::SCHEMA, "gather")
        .verify(rules::gather);
    /// Computes each element from its indices.
    GENERATE = OpDef::new("tensor.generate", Generate::SCHEMA)
        .is(Traits::RECURSIVE_EFFECTS)
        .implicit_terminator(&YIELD)
        .result_name("generated")
        .verify(rules::dynamic_extents)
        .verify_regions(rules::element_body);
    /// A copy of a tensor with one element replaced.
    INSERT = pure("tensor.insert", Insert::SCHEMA, "inserted")
        .with(&Destinations("dest"))
        .verify(rules::indices);
    /// A copy of a tensor with a slice replaced.
    INSERT_SLICE = pure("tensor.insert_slice", InsertSlice::SCHEMA, "inserted_slice")
        .with(&Destinations("dest"))
        .verify(rules::insert_slice);
    /// Adds elements before and after each dimension.
    PAD = pure("tensor.pad", Pad::SCHEMA, "padded")
        .implicit_terminator(&YIELD)
        .verify(rules::pad)
        .verify_regions(rules::element_body);
    /// Writes one iteration's slice into a shared result of `scf.forall`.
    PARALLEL_INSERT_SLICE = OpDef::new("tensor.parallel_insert_slice", ParallelInsertSlice::SCHEMA)
        .parents(&["scf.forall.in_parallel"])
        .verify(rules::insert_slice);
    /// The number of dimensions.
    RANK = pure("tensor.rank", Rank::SCHEMA, "rank");
    /// Gives the same elements a shape that is computed at run time.
    RESHAPE = pure("tensor.reshape", Reshape::SCHEMA, "reshape")
        .verify(rules::reshape);
    /// A copy of a tensor with the slices at a list of coordinates replaced.
    SCATTER = pure("tensor.scatter", Scatter::SCHEMA, "scatter")
        .verify(rules::scatter);
    /// Repeats one value in every element.
    SPLAT = pure("tensor.splat", Splat::SCHEMA, "splat")
        .verify(rules::splat);
    /// Gives the element that a body of `tensor.generate` or `tensor.pad` computed.
    YIELD = OpDef::new("tensor.yield", Yield::SCHEMA).returns_to(&["tensor.generate", "tensor.pad"]);
}
