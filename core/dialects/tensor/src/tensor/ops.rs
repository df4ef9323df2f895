//! The ops.

use irpad_eval::Eval;
use irpad_ir::prelude::*;

use super::schemas::*;
use super::{casts, elements, eval, padding, reshapes, rules, slices};
use crate::destination::Destinations;

const fn pure(name: &'static str, schema: &'static Schema, result: &'static str) -> OpDef {
    OpDef::new(name, schema).pure().result_name(result)
}

const PAD_PATTERNS: &[Pattern] = patterns![
    padding::zero_padding,
    padding::pad_of_cast,
    padding::cast_of_pad,
    padding::orthogonal_pads,
    padding::constant_paddings,
    padding::consecutive_pads,
];

ops! {
    /// Reads the bits of each element as another type of the same width.
    BITCAST = OpDef::new("tensor.bitcast", Bitcast::SCHEMA)
        .pure()
        .is(Traits::CAST)
        .verify(rules::bitcast)
        .patterns(patterns![casts::chained_bitcasts])
        .with(&Eval(eval::bitcast));
    /// Changes what the type says of the shape, and nothing else.
    CAST = pure("tensor.cast", Cast::SCHEMA, "cast")
        .is(Traits::CAST)
        .verify(rules::cast)
        .patterns(patterns![casts::chained_casts, casts::cast_of_slice, casts::cast_of_empty])
        .with(&Eval(|op, c| c.identity(op)));
    /// Merges groups of adjacent dimensions.
    COLLAPSE_SHAPE = pure("tensor.collapse_shape", CollapseShape::SCHEMA, "collapsed")
        .verify(rules::collapse_shape)
        .fold(reshapes::fold_regroup)
        .patterns(patterns![reshapes::compose_reshapes, reshapes::reshape_of_elements, reshapes::collapse_of_cast])
        .with(&Eval(eval::collapse_shape));
    /// Joins tensors along one dimension.
    CONCAT = pure("tensor.concat", Concat::SCHEMA, "concat")
        .verify(rules::concat)
        .fold(elements::fold_concat)
        .patterns(patterns![casts::concat_of_one, casts::refine_concat_inputs, casts::refine_concat_result])
        .with(&Eval(eval::concat));
    /// The extent of one dimension.
    DIM = OpDef::new("tensor.dim", Dim::SCHEMA)
        .is(Traits::NO_EFFECTS)
        .speculatable(rules::dim_is_in_range)
        .result_name("dim")
        .verify(rules::dim)
        .fold(elements::fold_dim)
        .patterns(patterns![elements::dim_of_cast, elements::dim_of_update, elements::dim_of_reshape])
        .with(&Eval(eval::dim));
    /// A tensor that has a shape, but no contents yet.
    EMPTY = OpDef::new("tensor.empty", Empty::SCHEMA)
        .pure()
        .verify(rules::dynamic_extents)
        .patterns(patterns![elements::constant_extents])
        .with(&Eval(eval::empty));
    /// Splits dimensions into groups of adjacent ones.
    EXPAND_SHAPE = pure("tensor.expand_shape", ExpandShape::SCHEMA, "expanded")
        .verify(rules::expand_shape)
        .fold(reshapes::fold_regroup)
        .patterns(patterns![reshapes::compose_reshapes, reshapes::expand_of_cast, reshapes::reshape_of_elements])
        .with(&Eval(eval::expand_shape));
    /// Reads one element.
    EXTRACT = pure("tensor.extract", Extract::SCHEMA, "extracted")
        .verify(rules::indices)
        .speculatable(rules::is_in_bounds)
        .fold(elements::fold_extract)
        .patterns(patterns![elements::extract_of_cast, elements::extract_of_index_cast, elements::extract_of_generate])
        .with(&Eval(eval::extract));
    /// The part of a tensor that offsets, sizes and strides name.
    EXTRACT_SLICE = pure("tensor.extract_slice", ExtractSlice::SCHEMA, "extracted_slice")
        .verify(rules::extract_slice)
        .fold(slices::fold_extract_slice)
        .patterns(patterns![slices::extract_at_constants, slices::slice_of_cast])
        .with(&Eval(eval::extract_slice));
    /// Makes a tensor of its operands, in row-major order.
    FROM_ELEMENTS = pure("tensor.from_elements", FromElements::SCHEMA, "from_elements")
        .verify(rules::from_elements)
        .fold(elements::fold_from_elements)
        .with(&Eval(eval::from_elements));
    /// Collects the slices at a list of coordinates.
    GATHER = pure("tensor.gather", Gather::SCHEMA, "gather")
        .verify(rules::gather)
        .fold(elements::fold_gather)
        .with(&Eval(eval::gather));
    /// Computes each element from its indices.
    GENERATE = OpDef::new("tensor.generate", Generate::SCHEMA)
        .is(Traits::RECURSIVE_EFFECTS)
        .implicit_terminator(&YIELD)
        .result_name("generated")
        .verify(rules::dynamic_extents)
        .verify_regions(rules::element_body)
        .patterns(patterns![elements::constant_extents])
        .with(&Eval(eval::generate));
    /// A copy of a tensor with one element replaced.
    INSERT = pure("tensor.insert", Insert::SCHEMA, "inserted")
        .with(&Destinations("dest"))
        .verify(rules::indices)
        .fold(elements::fold_insert)
        .patterns(patterns![casts::absorb_operand_casts])
        .with(&Eval(eval::insert));
    /// A copy of a tensor with a slice replaced.
    INSERT_SLICE = pure("tensor.insert_slice", InsertSlice::SCHEMA, "inserted_slice")
        .with(&Destinations("dest"))
        .verify(rules::insert_slice)
        .fold(slices::fold_insert_slice)
        .patterns(patterns![slices::insert_at_constants, slices::insert_of_casts])
        .with(&Eval(eval::insert_slice));
    /// Adds elements before and after each dimension.
    PAD = pure("tensor.pad", Pad::SCHEMA, "padded")
        .implicit_terminator(&YIELD)
        .verify(rules::pad)
        .verify_regions(rules::element_body)
        .fold(padding::fold_pad)
        .patterns(PAD_PATTERNS)
        .with(&Eval(eval::pad));
    /// Writes one iteration's slice into a shared result of `scf.forall`.
    PARALLEL_INSERT_SLICE = OpDef::new("tensor.parallel_insert_slice", ParallelInsertSlice::SCHEMA)
        .parents(&["scf.forall.in_parallel"])
        .verify(rules::insert_slice)
        .patterns(patterns![slices::insert_at_constants, slices::insert_of_casts])
        .with(&Eval(eval::parallel_insert_slice));
    /// The number of dimensions.
    RANK = pure("tensor.rank", Rank::SCHEMA, "rank")
        .fold(elements::fold_rank)
        .with(&Eval(eval::rank));
    /// Gives the same elements a shape that is computed at run time.
    RESHAPE = pure("tensor.reshape", Reshape::SCHEMA, "reshape")
        .verify(rules::reshape)
        .fold(reshapes::fold_reshape)
        .with(&Eval(eval::reshape));
    /// A copy of a tensor with the slices at a list of coordinates replaced.
    SCATTER = pure("tensor.scatter", Scatter::SCHEMA, "scatter")
        .verify(rules::scatter)
        .with(&Eval(eval::scatter));
    /// Repeats one value in every element.
    SPLAT = pure("tensor.splat", Splat::SCHEMA, "splat")
        .verify(rules::splat)
        .fold(elements::fold_splat)
        .with(&Eval(eval::splat));
    /// Gives the element that a body of `tensor.generate` or `tensor.pad` computed.
    YIELD = OpDef::new("tensor.yield", Yield::SCHEMA).returns_to(&["tensor.generate", "tensor.pad"]);
}
