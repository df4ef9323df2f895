//! What the ops are made of.

use irpad_ir::prelude::*;

use crate::mixed::INDEX_LIST;
use crate::reassociation::ReassociationAttr;

const BITS: Rule = Rule::OneOf(&[INT, FLOAT]).tensor();
const COORDINATES: Rule = SIGNLESS_INT_OR_INDEX.tensor().ranked();
const STATIC_TENSOR: Rule = TENSOR.static_shape();

schema! {
    Bitcast {
        operands { source: BITS }
        results { dest: BITS }
        syntax "$source attr-dict `:` type($source) `to` type($dest)"
    }
    Cast {
        operands { source: TENSOR }
        results { dest: TENSOR }
        syntax "$source attr-dict `:` type($source) `to` type($dest)"
    }
    Concat {
        operands { inputs[]: RANKED_TENSOR }
        results { result: RANKED_TENSOR }
        properties { dim: I64Attr }
        syntax "`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)"
    }
    Dim {
        operands { source: TENSOR, index: INDEX }
        results { result: INDEX }
        syntax "attr-dict $source `,` $index `:` type($source)"
    }
    Empty {
        operands { extents[]: INDEX }
        results { result: RANKED_TENSOR }
        syntax "`(` $extents `)` attr-dict `:` type($result)"
    }
    Extract<T: RANKED_TENSOR> {
        operands { tensor: T, indices[]: INDEX }
        results { result: T.element() }
        syntax "$tensor `[` $indices `]` attr-dict `:` type($tensor)"
    }
    ExtractSlice {
        operands { source: RANKED_TENSOR, offsets[]: INDEX, sizes[]: INDEX, strides[]: INDEX }
        results { result: RANKED_TENSOR }
        properties {
            static_offsets: DenseI64ArrayAttr,
            static_sizes: DenseI64ArrayAttr,
            static_strides: DenseI64ArrayAttr,
        }
        syntax "$source `` custom<DynamicIndexList>($offsets, $static_offsets)
                custom<DynamicIndexList>($sizes, $static_sizes) custom<DynamicIndexList>($strides, $static_strides)
                attr-dict `:` type($source) `to` type($result)"
        directives [&INDEX_LIST]
    }
    FromElements<T: STATIC_TENSOR> {
        operands { elements[]: T.element() }
        results { result: T }
        syntax "$elements attr-dict `:` type($result)"
    }
    Gather {
        operands { source: RANKED_TENSOR, indices: COORDINATES }
        results { result: RANKED_TENSOR }
        properties { dims as "gather_dims": DenseI64ArrayAttr, unique: UnitAttr }
        syntax "$source `[` $indices `]` `gather_dims` `(` $dims `)` (`unique` $unique^)? attr-dict
                `:` functional-type(operands, results)"
    }
    Generate {
        operands { extents[]: INDEX }
        results { result: RANKED_TENSOR }
        regions { body: Blocks::One }
        syntax "$extents $body attr-dict `:` type($result)"
    }
    Insert<T: RANKED_TENSOR> {
        operands { scalar: T.element(), dest: T, indices[]: INDEX }
        results { result: T }
        syntax "$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)"
    }
    InsertSlice<T: RANKED_TENSOR> {
        operands { source: RANKED_TENSOR, dest: T, offsets[]: INDEX, sizes[]: INDEX, strides[]: INDEX }
        results { result: T }
        properties {
            static_offsets: DenseI64ArrayAttr,
            static_sizes: DenseI64ArrayAttr,
            static_strides: DenseI64ArrayAttr,
        }
        syntax "$source `into` $dest `` custom<DynamicIndexList>($offsets, $static_offsets)
                custom<DynamicIndexList>($sizes, $static_sizes) custom<DynamicIndexList>($strides, $static_strides)
                attr-dict `:` type($source) `into` type($dest)"
        directives [&INDEX_LIST]
    }
    ParallelInsertSlice {
        operands { source: RANKED_TENSOR, dest: RANKED_TENSOR, offsets[]: INDEX, sizes[]: INDEX, strides[]: INDEX }
        properties {
            static_offsets: DenseI64ArrayAttr,
            static_sizes: DenseI64ArrayAttr,
            static_strides: DenseI64ArrayAttr,
        }
        syntax "$source `into` $dest `` custom<DynamicIndexList>($offsets, $static_offsets)
                custom<DynamicIndexList>($sizes, $static_sizes) custom<DynamicIndexList>($strides, $static_strides)
                attr-dict `:` type($source) `into` type($dest)"
        directives [&INDEX_LIST]
    }
    Rank {
        operands { tensor: TENSOR }
        results { result: INDEX }
        syntax "$tensor attr-dict `:` type($tensor)"
    }
    Reshape {
        operands { source: TENSOR, shape: COORDINATES.ranks(1, 1) }
        results { result: TENSOR }
        syntax "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)"
    }
    ExpandShape {
        operands { source: RANKED_TENSOR, output_shape[]: INDEX }
        results { result: RANKED_TENSOR }
        properties { reassociation: ReassociationAttr, static_output_shape: DenseI64ArrayAttr }
        syntax "$source $reassociation `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape)
                attr-dict `:` type($source) `into` type($result)"
        directives [&INDEX_LIST]
    }
    CollapseShape {
        operands { source: RANKED_TENSOR }
        results { result: RANKED_TENSOR }
        properties { reassociation: ReassociationAttr }
        syntax "$source $reassociation attr-dict `:` type($source) `into` type($result)"
    }
    Pad {
        operands { source: RANKED_TENSOR, low[]: INDEX, high[]: INDEX }
        results { result: RANKED_TENSOR }
        properties { static_low: DenseI64ArrayAttr, static_high: DenseI64ArrayAttr, nofold: UnitAttr }
        regions { body: Blocks::One }
        syntax "$source (`nofold` $nofold^)? `low` `` custom<DynamicIndexList>($low, $static_low)
                `high` `` custom<DynamicIndexList>($high, $static_high) $body attr-dict
                `:` type($source) `to` type($result)"
        directives [&INDEX_LIST]
    }
    Scatter {
        operands { source: RANKED_TENSOR, dest: RANKED_TENSOR, indices: COORDINATES }
        results { result: RANKED_TENSOR }
        properties { dims as "scatter_dims": DenseI64ArrayAttr, unique: UnitAttr }
        syntax "$source `into` $dest `[` $indices `]` `scatter_dims` `(` $dims `)` (`unique` $unique^)? attr-dict
                `:` functional-type(operands, results)"
    }
    Splat<T: RANKED_TENSOR> {
        operands { input: T.element(), extents[]: INDEX }
        results { result: T }
        syntax "$input (`[` $extents^ `]`)? attr-dict `:` type($result)"
    }
    Yield {
        operands { element: ANY }
        syntax "$element attr-dict `:` type($element)"
    }
}
