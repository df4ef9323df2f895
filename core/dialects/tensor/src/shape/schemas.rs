//! What the ops are made of.

use irpad_ir::prelude::*;

use super::{SHAPE_TYPE, SIZE_TYPE, VALUE_SHAPE_TYPE, WITNESS_TYPE};

const SHAPE: Rule = Rule::Item(&SHAPE_TYPE);
const SIZE: Rule = Rule::Item(&SIZE_TYPE);
const VALUE_SHAPE: Rule = Rule::Item(&VALUE_SHAPE_TYPE);
const WITNESS: Rule = Rule::Item(&WITNESS_TYPE);
const EXTENTS: Rule = INDEX.tensor().ranks(1, 1);
const SHAPE_LIKE: Rule = Rule::OneOf(&[SHAPE, EXTENTS]);
const SIZE_LIKE: Rule = Rule::OneOf(&[SIZE, INDEX]);
const SHAPE_OR_SIZE: Rule = Rule::OneOf(&[SHAPE, SIZE]);
const SHAPE_OR_SIZE_LIKE: Rule = Rule::OneOf(&[SHAPE_LIKE, SIZE_LIKE]);
const HAS_SHAPE: Rule = Rule::OneOf(&[SHAPED, VALUE_SHAPE]);
const INTEGERS: Rule = Rule::OneOf(&[INT, INDEX]).tensor().ranks(1, 1);

property! {
    ExtentsAttr<'c>: "dense elements of type index", AttrSyntax::Full, |cx, attr| -> &'c Dense {
        attr.as_dense(cx).filter(|dense| dense.ty().element(cx) == Type::INDEX)
    }
}

schema! {
    SizeBinary {
        operands { lhs: SIZE_LIKE, rhs: SIZE_LIKE }
        results { result: SIZE_LIKE }
        syntax "$lhs `,` $rhs attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)"
    }
    Extremum {
        operands { lhs: SHAPE_OR_SIZE, rhs: SHAPE_OR_SIZE }
        results { result: SHAPE_OR_SIZE }
        syntax "$lhs `,` $rhs attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)"
    }
    Meet {
        operands { lhs: SHAPE_OR_SIZE_LIKE, rhs: SHAPE_OR_SIZE_LIKE }
        results { result: SHAPE_OR_SIZE_LIKE }
        properties { error[?]: StrAttr }
        syntax "$lhs `,` $rhs (`,` `error` `=` $error^)? attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)"
    }
    Broadcast {
        operands { shapes[]: SHAPE_LIKE }
        results { result: SHAPE_LIKE }
        properties { error[?]: StrAttr }
        syntax "$shapes attr-dict `:` type($shapes) `->` type($result)"
    }
    Any {
        operands { shapes[]: SHAPE_LIKE }
        results { result: SHAPE_LIKE }
        syntax "$shapes attr-dict `:` type($shapes) `->` type($result)"
    }
    Concat {
        operands { lhs: SHAPE_LIKE, rhs: SHAPE_LIKE }
        results { result: SHAPE_LIKE }
        syntax "$lhs `,` $rhs attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)"
    }
    SplitAt {
        operands { shape: SHAPE_LIKE, index: SIZE_LIKE }
        results { head: SHAPE_LIKE, tail: SHAPE_LIKE }
    }
    ConstShape {
        results { result: SHAPE_LIKE }
        properties { shape: ExtentsAttr }
    }
    ConstSize {
        results { result: SIZE }
        properties { size as "value": IndexAttr }
        syntax "$size attr-dict"
    }
    ConstWitness {
        results { result: WITNESS }
        properties { passing: BoolAttr }
        syntax "$passing attr-dict"
    }
    /// A question about shapes.
    Test {
        operands { shapes[]: SHAPE_LIKE }
        results { result: I1 }
        syntax "$shapes attr-dict `:` type($shapes)"
    }
    /// A requirement on shapes.
    Constraint {
        operands { shapes[]: SHAPE_LIKE }
        results { result: WITNESS }
        syntax "$shapes attr-dict `:` type($shapes)"
    }
    Require {
        operands { condition: I1 }
        results { result: WITNESS }
        properties { message as "msg": StrAttr }
        syntax "$condition `,` $message attr-dict"
    }
    FromExtents {
        operands { extents[]: SIZE_LIKE }
        results { result: SHAPE }
        syntax "$extents attr-dict `:` type($extents)"
    }
    FromExtentTensor {
        operands { input: EXTENTS }
        results { result: SHAPE }
        syntax "$input attr-dict `:` type($input)"
    }
    ToExtentTensor {
        operands { input: SHAPE_LIKE }
        results { result: INDEX.tensor() }
        syntax "$input attr-dict `:` type($input) `->` type($result)"
    }
    /// A number that a shape has.
    Measure {
        operands { shape: SHAPE_LIKE }
        results { result: SIZE_LIKE }
        syntax "$shape attr-dict `:` type($shape) `->` type($result)"
    }
    Dim {
        operands { source: SHAPED, index: SIZE_LIKE }
        results { result: SIZE_LIKE }
        syntax "$source `,` $index attr-dict `:` type($source) `,` type($index) `->` type($result)"
    }
    GetExtent {
        operands { shape: SHAPE_LIKE, index: SIZE_LIKE }
        results { result: SIZE_LIKE }
        syntax "$shape `,` $index attr-dict `:` type($shape) `,` type($index) `->` type($result)"
    }
    IndexToSize {
        operands { input: INDEX }
        results { result: SIZE }
        syntax "$input attr-dict"
    }
    SizeToIndex {
        operands { input: SIZE_LIKE }
        results { result: INDEX }
        syntax "$input attr-dict `:` type($input)"
    }
    Reduce {
        operands { shape: SHAPE_LIKE, inits[]: ANY }
        results { outputs[]: ANY }
        regions { body: Blocks::One }
    }
    ShapeOf {
        operands { input: HAS_SHAPE }
        results { result: SHAPE_LIKE }
        syntax "$input attr-dict `:` type($input) `->` type($result)"
    }
    ValueOf {
        operands { input: VALUE_SHAPE }
        results { result: SHAPED }
        syntax "$input attr-dict `:` type($result)"
    }
    ValueAsShape {
        operands { input: Rule::OneOf(&[INTEGERS, VALUE_SHAPE]) }
        results { result: SHAPE_LIKE }
        syntax "$input attr-dict `:` type($input) `->` type($result)"
    }
    WithShape {
        operands { input: HAS_SHAPE, shape: SHAPE_LIKE }
        results { result: VALUE_SHAPE }
        syntax "$input `,` $shape attr-dict `:` type($input) `,` type($shape)"
    }
    DebugPrint {
        operands { input: SHAPE_OR_SIZE }
        results { output: SHAPE_OR_SIZE }
    }
    AssumingAll {
        operands { witnesses[]: WITNESS }
        results { result: WITNESS }
        syntax "$witnesses attr-dict"
    }
    Assuming {
        operands { witness: WITNESS }
        results { outputs[]: ANY }
        regions { body: Blocks::One }
    }
    Library {
        properties { sym_name: SymbolNameAttr, sym_visibility[?]: StrAttr, mapping: DictAttr }
        regions { body: Blocks::Any }
    }
    Func {
        properties {
            sym_name: SymbolNameAttr,
            function_type: FunctionTypeAttr,
            sym_visibility[?]: StrAttr,
            arg_attrs[?]: DictArrayAttr,
            res_attrs[?]: DictArrayAttr,
        }
        regions { body: Blocks::Any }
    }
}
