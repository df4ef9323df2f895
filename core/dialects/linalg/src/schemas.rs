//! What the ops are made of.

use irpad_ir::prelude::*;
use irpad_tensor::mixed::INDEX_LIST;

const CONTAINER: Rule = Rule::OneOf(&[RANKED_MEMREF, RANKED_TENSOR]);

enumeration! {
    /// Whether the iterations of a loop are independent, or combine into one element.
    IteratorType: EnumStorage::Angled("linalg.iterator_type") => { Parallel = 0 "parallel", Reduction = 1 "reduction" }
    /// What an elementwise op computes.
    Function: EnumStorage::Angled("linalg.elementwise_kind") => {
        Exp = 0 "exp", Log = 1 "log", Abs = 2 "abs", Ceil = 3 "ceil", Floor = 4 "floor", Neg = 5 "negf",
        Reciprocal = 6 "reciprocal", Round = 7 "round", Sqrt = 8 "sqrt", Rsqrt = 9 "rsqrt", Square = 10 "square",
        Tanh = 11 "tanh", Erf = 12 "erf", Add = 13 "add", Sub = 14 "sub", Mul = 15 "mul", Div = 16 "div",
        DivUnsigned = 17 "div_unsigned", Max = 18 "max_signed", Min = 19 "min_signed", MaxUnsigned = 20 "max_unsigned",
        MinUnsigned = 21 "min_unsigned", Pow = 22 "powf", Select = 23 "select",
    }
    /// How an integer is read when it is converted.
    Conversion: EnumStorage::Angled("linalg.type_fn") => { Signed = 0 "cast_signed", Unsigned = 1 "cast_unsigned" }
    UnaryFn: EnumStorage::Angled("linalg.unary_fn") => {
        Exp = 0 "exp", Log = 1 "log", Abs = 2 "abs", Ceil = 3 "ceil", Floor = 4 "floor", Neg = 5 "negf",
        Reciprocal = 6 "reciprocal", Round = 7 "round", Sqrt = 8 "sqrt", Rsqrt = 9 "rsqrt", Square = 10 "square",
        Tanh = 11 "tanh", Erf = 12 "erf",
    }
    BinaryFn: EnumStorage::Angled("linalg.binary_fn") => {
        Add = 0 "add", Sub = 1 "sub", Mul = 2 "mul", Div = 3 "div", DivUnsigned = 4 "div_unsigned",
        Max = 5 "max_signed", Min = 6 "min_signed", MaxUnsigned = 7 "max_unsigned", MinUnsigned = 8 "min_unsigned",
        Pow = 9 "powf",
    }
    TernaryFn: EnumStorage::Angled("linalg.ternary_fn") => { Select = 0 "select" }
    /// The sizes of an output tile and of the filter in a Winograd convolution.
    WinogradSizes: EnumStorage::Int(Type::I32) => { F2x3 = 0 "F_2_3", F4x3 = 1 "F_4_3", F2x5 = 2 "F_2_5" }
}

impl Function {
    pub fn arity(self) -> usize {
        1 + usize::from(self.bits() >= Function::Add.bits()) + usize::from(self == Function::Select)
    }
}

property! {
    MapsAttr<'c>: "an array of affine maps", AttrSyntax::Full, |cx, attr| -> &'c [Attr] {
        array_of::<AffineMapAttr>(cx, attr)
    }
    IteratorsAttr: "an array of iterator types", AttrSyntax::Full, |cx, attr| -> SmallVec<[IteratorType; 8]> {
        attr.as_array(cx)?.iter().map(|&item| IteratorType::get(cx, item)).collect()
    }
    /// One number for each spatial dimension.
    WindowAttr<'c>: "dense i64 elements of rank 1", AttrSyntax::Full, |cx, attr| -> &'c Dense {
        attr.as_dense(cx).filter(|dense| dense.ty().rank(cx) == Some(1) && dense.ty().element(cx) == Type::I64)
    }
}

schema! {
    Generic {
        operands { inputs[]: ANY, outputs[]: SHAPED }
        results { tensors[]: RANKED_TENSOR }
        properties { indexing_maps: MapsAttr, iterator_types: IteratorsAttr, doc[?]: StrAttr, library_call[?]: StrAttr }
        regions { body: Blocks::Any }
    }
    Named {
        operands { inputs[]: ANY, outputs[]: SHAPED }
        results { tensors[]: RANKED_TENSOR }
        regions { body: Blocks::Any }
    }
    Converting {
        operands { inputs[]: ANY, outputs[]: SHAPED }
        results { tensors[]: RANKED_TENSOR }
        properties { cast[?]: Conversion }
        regions { body: Blocks::Any }
    }
    /// A convolution or a pooling.
    Windowed {
        operands { inputs[]: ANY, outputs[]: SHAPED }
        results { tensors[]: RANKED_TENSOR }
        properties { strides[?]: WindowAttr, dilations[?]: WindowAttr }
        regions { body: Blocks::Any }
    }
    /// A product whose indexing maps may be given.
    Product {
        operands { inputs[]: ANY, outputs[]: SHAPED }
        results { tensors[]: RANKED_TENSOR }
        properties { indexing_maps[?]: MapsAttr, cast[?]: Conversion }
        regions { body: Blocks::Any }
    }
    Elementwise {
        operands { inputs[]: ANY, outputs[]: SHAPED }
        results { tensors[]: RANKED_TENSOR }
        properties { kind: Function, indexing_maps[?]: MapsAttr }
        regions { body: Blocks::Any }
    }
    Map {
        operands { inputs[]: CONTAINER, outputs: CONTAINER }
        results { tensors[]: TENSOR }
        regions { body: Blocks::One }
    }
    Reduce {
        operands(Equal) { inputs[]: CONTAINER, outputs[]: CONTAINER }
        results { tensors[]: TENSOR }
        properties { dimensions: DenseI64ArrayAttr }
        regions { body: Blocks::One }
    }
    Transpose {
        operands { inputs: CONTAINER, outputs: CONTAINER }
        results { tensors[]: TENSOR }
        properties { permutation: DenseI64ArrayAttr }
        regions { body: Blocks::One }
    }
    Broadcast {
        operands { inputs: CONTAINER, outputs: CONTAINER }
        results { tensors[]: TENSOR }
        properties { dimensions: DenseI64ArrayAttr }
        regions { body: Blocks::One }
    }
    Yield {
        operands { values[]: ANY }
        syntax "($values^)? attr-dict (`:` type($values)^)?"
    }
    LoopIndex {
        results { result: INDEX }
        properties { dim: I64Attr }
        syntax "$dim attr-dict `:` type($result)"
    }
    Softmax {
        operands { input: SHAPED, output: SHAPED }
        results { tensors[]: RANKED_TENSOR }
        properties { dimension: I64Attr }
        syntax "attr-dict `dimension` `(` $dimension `)` `ins` `(` $input `:` type($input) `)`
                `outs` `(` $output `:` type($output) `)` (`->` type($tensors)^)?"
    }
    Winograd {
        operands { input: RANKED_TENSOR, output: RANKED_TENSOR }
        results { result: RANKED_TENSOR }
        properties { fmr: WinogradSizes }
        syntax "attr-dict `fmr` `(` $fmr `)` `ins` `(` $input `:` type($input) `)`
                `outs` `(` $output `:` type($output) `)` `->` type($result)"
    }
    Pack<T: RANKED_TENSOR> {
        operands { source: RANKED_TENSOR, dest: T, padding[?]: ANY, inner_tiles[]: INDEX }
        results { result: T }
        properties {
            outer_dims_perm[?]: DenseI64ArrayAttr = "[]",
            inner_dims_pos: DenseI64ArrayAttr,
            static_inner_tiles: DenseI64ArrayAttr,
        }
        syntax "$source (`padding_value` `(` $padding^ `:` type($padding) `)`)?
                (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos
                `inner_tiles` `=` custom<DynamicIndexList>($inner_tiles, $static_inner_tiles)
                `into` $dest attr-dict `:` type($source) `->` type($dest)"
        directives [&INDEX_LIST]
    }
    Unpack<T: RANKED_TENSOR> {
        operands { source: RANKED_TENSOR, dest: T, inner_tiles[]: INDEX }
        results { result: T }
        properties {
            outer_dims_perm[?]: DenseI64ArrayAttr = "[]",
            inner_dims_pos: DenseI64ArrayAttr,
            static_inner_tiles: DenseI64ArrayAttr,
        }
        syntax "$source (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos
                `inner_tiles` `=` custom<DynamicIndexList>($inner_tiles, $static_inner_tiles)
                `into` $dest attr-dict `:` type($source) `->` type($dest)"
        directives [&INDEX_LIST]
    }
}
