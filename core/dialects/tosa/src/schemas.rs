//! The operands, results and properties of the ops.

use irpad_ir::prelude::*;

use crate::types::*;

schema! {
    Unary { operands { input: NUMBERS } results { output: NUMBERS } }
    FloatUnary { operands { input: FLOATS } results { output: FLOATS } }
    BoolUnary { operands { input: BOOLS } results { output: BOOLS } }
    Binary { operands { input1: NUMBERS, input2: NUMBERS } results { output: NUMBERS } }
    BoolBinary { operands { input1: BOOLS, input2: BOOLS } results { output: BOOLS } }
    Division { operands { input1: WIDE_INTS, input2: WIDE_INTS } results { output: WIDE_INTS } }
    Comparison { operands { input1: NUMBERS, input2: NUMBERS } results { output: BOOLS } }
    Extremum {
        operands { input1: NUMBERS, input2: NUMBERS }
        results { output: NUMBERS }
        properties { nan_mode: NanMode = "<PROPAGATE>" }
    }
    RightShift {
        operands { input1: NUMBERS, input2: NUMBERS }
        results { output: NUMBERS }
        properties { round: BoolAttr }
    }
    Mul { operands { input1: NUMBERS, input2: NUMBERS, shift: ONE_I8 } results { output: NUMBERS } }
    Negate { operands { input: NUMBERS, input_zp: ZERO_POINT, output_zp: ZERO_POINT } results { output: NUMBERS } }
    Select { operands { condition: BOOLS, on_true: NUMBERS, on_false: NUMBERS } results { output: NUMBERS } }
    Table { operands { input: NUMBERS, table: RANK_1 } results { output: NUMBERS } }
    Clamp {
        operands { input: NUMBERS }
        results { output: NUMBERS }
        properties { min_val: NumberAttr, max_val: NumberAttr, nan_mode: NanMode = "<PROPAGATE>" }
    }
    Rescale {
        operands { input: NUMBERS, multiplier: MULTIPLIERS, shift: SHIFTS, input_zp: ZERO_POINT, output_zp: ZERO_POINT }
        results { output: NUMBERS }
        properties {
            scale32: BoolAttr,
            rounding_mode: RoundingMode,
            per_channel: BoolAttr,
            input_unsigned: BoolAttr,
            output_unsigned: BoolAttr,
        }
    }
    ApplyScale {
        operands { input: INT_LIKE, multiplier: INT_LIKE, shift: I8_LIKE }
        results { output: INT_LIKE }
        properties { rounding_mode: RoundingMode }
    }

    AlongAxis { operands { input: WITH_AXES } results { output: WITH_AXES } properties { axis: I32Attr } }
    ExtremumAlongAxis {
        operands { input: WITH_AXES }
        results { output: WITH_AXES }
        properties { axis: I32Attr, nan_mode: NanMode = "<PROPAGATE>" }
    }
    ArgMax {
        operands { input: WITH_AXES }
        results { output: NUMBERS }
        properties { axis: I32Attr, nan_mode: NanMode = "<PROPAGATE>" }
    }

    Concat { operands { inputs[]: WITH_AXES } results { output: WITH_AXES } properties { axis: I32Attr } }
    Pad { operands { input: WITH_AXES, padding: SHAPE, pad_const: ONE_NUMBER } results { output: WITH_AXES } }
    Reshape { operands { input: NUMBERS, shape: SHAPE } results { output: NUMBERS } }
    Slice { operands { input: WITH_AXES, start: SHAPE, size: SHAPE } results { output: WITH_AXES } }
    Tile { operands { input: WITH_AXES, multiples: SHAPE } results { output: WITH_AXES } }
    Transpose { operands { input: WITH_AXES } results { output: WITH_AXES } properties { perms: DenseI32ArrayAttr } }
    Gather { operands { values: RANK_3, indices: INDICES } results { output: RANK_3 } }
    Scatter { operands { values_in: RANK_3, indices: INDICES, input: RANK_3 } results { values_out: RANK_3 } }
    Resize {
        operands { input: RANK_4, scale: SHAPE_4, offset: SHAPE_2, border: SHAPE_2 }
        results { output: RANK_4 }
        properties { mode: ResizeMode }
    }

    Conv2d {
        operands { input: RANK_4, weight: RANK_4, bias: RANK_1, input_zp: ZERO_POINT, weight_zp: ZERO_POINT }
        results { output: RANK_4 }
        properties {
            pad: FourInts,
            stride: TwoInts,
            dilation: TwoInts,
            acc_type: Accumulator,
            local_bound[?]: BoolAttr = "false",
        }
    }
    Conv3d {
        operands { input: RANK_5, weight: RANK_5, bias: RANK_1, input_zp: ZERO_POINT, weight_zp: ZERO_POINT }
        results { output: RANK_5 }
        properties {
            pad: SixInts,
            stride: ThreeInts,
            dilation: ThreeInts,
            acc_type: Accumulator,
            local_bound[?]: BoolAttr = "false",
        }
    }
    TransposeConv2d {
        operands { input: RANK_4, weight: RANK_4, bias: RANK_1, input_zp: ZERO_POINT, weight_zp: ZERO_POINT }
        results { output: RANK_4 }
        properties { out_pad: FourInts, stride: TwoInts, acc_type: Accumulator, local_bound[?]: BoolAttr = "false" }
    }
    AvgPool2d {
        operands { input: RANK_4, input_zp: ZERO_POINT, output_zp: ZERO_POINT }
        results { output: RANK_4 }
        properties { kernel: TwoInts, stride: TwoInts, pad: FourInts, acc_type: Accumulator }
    }
    MaxPool2d {
        operands { input: RANK_4 }
        results { output: RANK_4 }
        properties { kernel: TwoInts, stride: TwoInts, pad: FourInts, nan_mode: NanMode = "<PROPAGATE>" }
    }
    MatMul { operands { a: RANK_3, b: RANK_3, a_zp: ZERO_POINT, b_zp: ZERO_POINT } results { output: RANK_3 } }
    Fft2d {
        operands { input_real: FLOATS_3, input_imag: FLOATS_3 }
        results { output_real: FLOATS_3, output_imag: FLOATS_3 }
        properties { inverse: BoolAttr, local_bound[?]: BoolAttr = "false" }
    }
    RealFft2d {
        operands { input_real: FLOATS_3 }
        results { output_real: FLOATS_3, output_imag: FLOATS_3 }
        properties { local_bound[?]: BoolAttr = "false" }
    }

    BlockMatMul {
        operands { a_data: BLOCK_DATA_3, a_scale: BLOCK_SCALES_3, b_data: BLOCK_DATA_3, b_scale: BLOCK_SCALES_3 }
        results { output_data: RANK_3 }
        properties { block_size: BlockSize }
    }
    FromBlocks {
        operands { input_data: BLOCK_DATA, input_scale: BLOCK_SCALES }
        results { output_data: WITH_AXES }
        properties { block_size: BlockSize }
    }
    ToBlocks {
        operands { input_data: WITH_AXES }
        results { output_data: BLOCK_DATA, output_scale: BLOCK_SCALES }
        properties { block_size: BlockSize }
    }

    Const { results { output: NUMBERS } properties { values: ElementsAttr } }
    Custom {
        operands { input_list[]: NUMBERS }
        results { output_list[]: NUMBERS }
        properties { operator_name: StrAttr, domain_name: StrAttr, implementation_attrs: StrAttr }
    }
    If {
        operands { condition: BOOLS, input_list[]: NUMBERS }
        results { output_list[]: NUMBERS }
        regions { then_graph: Blocks::One, else_graph: Blocks::One }
    }
    While {
        operands { input_list[]: NUMBERS }
        results { output_list[]: NUMBERS }
        regions { cond_graph: Blocks::One, body_graph: Blocks::One }
    }
    Yield { operands { inputs[]: NUMBERS } }
    Variable {
        properties {
            sym_name: SymbolNameAttr,
            var_shape: IndicesAttr,
            element as "type": TypeAttr,
            initial_value[?]: AnyAttr,
        }
    }
    VariableRead {
        results { output: NUMBERS }
        properties { variable as "name": SymbolNameAttr }
        syntax "$variable attr-dict `:` type($output)"
    }
    VariableWrite {
        operands { input: NUMBERS }
        properties { variable as "name": SymbolNameAttr }
        syntax "$variable attr-dict `,` $input `:` type($input)"
    }

    ConstShape { results { output: SHAPE } properties { values: IndicesAttr } }
    UnaryShape { operands { input: SHAPE } results { output: SHAPE } }
    BinaryShape { operands { input1: SHAPE, input2: SHAPE } results { output: SHAPE } }
    ConcatShape { operands { inputs[]: SHAPE } results { output: SHAPE } }
    SliceShape { operands { input: SHAPE, start: ONE_I32, size: ONE_I32 } results { output: SHAPE } }
    Dim { operands { input: WITH_AXES } results { output: SHAPE } properties { axis: I32Attr } }
}

impl Transpose {
    /// For each axis of the result, the axis of the input that it is.
    pub fn permutation(self, ir: &Ir) -> Vec<usize> {
        self.perms(ir).iter().map(|&axis| axis as usize).collect()
    }
}

impl Variable {
    /// The type of what it holds, if its shape and element type make one.
    pub fn tensor_type(self, ir: &Ir) -> Option<Type> {
        let shape = self.var_shape(ir).to_i64s(ir)?.into_iter().map(crate::constants::from_extent).collect();
        ir.checked_type(TypeKind::Tensor { shape: Some(shape), element: self.element(ir), encoding: None }).ok()
    }
}
