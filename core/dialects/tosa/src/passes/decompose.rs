//! `tosa-optional-decompositions`: writes two kinds of convolution with simpler ops.

use irpad_ir::prelude::*;
use irpad_ir::verify::check_meaning;

use crate::constants::{self, integer, list, new_const, new_single, reshape, transpose};
use crate::ops::{ADD, CAST, CONV2D, DEPTHWISE_CONV2D, MUL, PAD, REVERSE, SUB, TRANSPOSE_CONV2D};
use crate::stored_element;

pub fn run(function: Op, rw: &mut Rewriter, _: &PassOptions) -> Result {
    let mut greedy = Greedy::default();
    greedy.add(&DEPTHWISE_CONV2D, patterns![multiply_pixels]);
    greedy.add(&TRANSPOSE_CONV2D, patterns![convolve_reversed, convolve_each_phase]);
    greedy.run(rw, function).map(|_| ())
}

fn static_extents(ir: &Ir, value: Value) -> Option<[i64; 4]> {
    value.ty(ir).static_shape(ir)?.try_into().ok()
}

/// The shapes of the input, the weights and the result, if they are static, agree, and are small enough to multiply.
fn shapes(op: Op, ir: &Ir) -> Option<[[i64; 4]; 3]> {
    op.operand(ir, 2).ty(ir).static_shape(ir).and(check_meaning(op, ir).ok())?;
    let [input, weights, output] =
        [op.operand(ir, 0), op.operand(ir, 1), op.value(ir)].map(|value| static_extents(ir, value));
    let shapes = [input?, weights?, output?];
    let numbers = shapes.as_flattened().iter().chain(list(op, ir, "stride")).chain(list(op, ir, "out_pad"));
    numbers.copied().all(|number| number.unsigned_abs() < 1 << 20).then_some(shapes)
}

fn filled(rw: &mut Rewriter, shape: &[i64], element: Type, number: i64) -> Value {
    let ty = rw.tensor_type(shape, element);
    new_const(rw, ty, rw.number_attr(ty.with_element(rw, stored_element(rw, element)), number))
}

fn cast(rw: &mut Rewriter, value: Value, element: Type) -> Value {
    let ty = value.ty(rw).with_element(rw, element);
    if ty == value.ty(rw) { value } else { rw.value(CAST.build().operand(value).result(ty)) }
}

/// Replaces a convolution with `sums` plus its bias.
fn finish_with_bias(op: Op, rw: &mut Rewriter, sums: Value) {
    let bias = op.operand(rw, 2);
    let bias = reshape(rw, bias, &[1, 1, 1, bias.ty(rw).extent(rw, 0)]);
    let bias = cast(rw, bias, op.ty(rw).element(rw));
    rw.replace_with(op, ADD.build().operands(&[sums, bias]));
}

/// A depthwise convolution with a window of one pixel is a product.
fn multiply_pixels(op: Op, rw: &mut Rewriter) -> Option<()> {
    let [[batch, height, width, channels], [1, 1, _, multiplier], output] = shapes(op, rw)? else { return None };
    let is_plain = |value: Value| stored_element(rw, value.ty(rw)) == value.ty(rw).element(rw);
    let (input, weights, element) = (op.operand(rw, 0), op.operand(rw, 1), op.ty(rw).element(rw));
    (list(op, rw, "stride") == [1, 1] && [input, weights, op.value(rw)].into_iter().all(is_plain)).then_some(())?;
    let zero_points = [integer(rw, op.operand(rw, 3))?, integer(rw, op.operand(rw, 4))?];
    let padding = [&[0, 0], list(op, rw, "pad"), &[0; 4]].concat();

    let input = reshape(rw, input, &[batch, height, width, channels, 1]);
    let mut factors = [input, weights].map(|factor| cast(rw, factor, element));
    for (factor, zero_point) in factors.iter_mut().zip(zero_points).filter(|pair| pair.1 != 0) {
        let zero_point = filled(rw, &vec![1; factor.ty(rw).rank(rw).unwrap_or(0)], element, zero_point);
        *factor = rw.value(SUB.build().operands(&[*factor, zero_point]));
    }
    if padding.iter().any(|&amount| amount != 0) {
        let operands = [factors[0], constants::new_shape(rw, &padding), new_single(rw, element, 0)];
        factors[0] = rw.value(PAD.build().operands(&operands));
    }
    let operands = [factors[0], reshape(rw, factors[1], &[1, 1, 1, channels, multiplier]), new_single(rw, Type::I8, 0)];
    let products = rw.value(MUL.build().operands(&operands));
    let products = reshape(rw, products, &output);
    finish_with_bias(op, rw, products);
    Some(())
}

fn reverse_window(rw: &mut Rewriter, weights: Value) -> Value {
    let reverse = |weights, axis| rw.value(REVERSE.build().operand(weights).prop("axis", rw.int_attr(Type::I32, axis)));
    [1, 2].into_iter().fold(weights, reverse)
}

/// Describes a convolution with strides of 1 that sums like `op`.
fn convolution(op: Op, ir: &Ir, operands: &[Value], pad: &[i64]) -> NewOp {
    let ones = ir.i64_array_attr(&[1, 1]);
    let conv = CONV2D.build().operands(operands).prop("acc_type", op.property(ir, "acc_type"));
    conv.prop("pad", ir.i64_array_attr(pad)).prop("stride", ones).prop("dilation", ones)
}

/// Without strides, a transposed convolution is one with the window reversed.
fn convolve_reversed(op: Op, rw: &mut Rewriter) -> Option<()> {
    let [_, weights, _] = shapes(op, rw).filter(|_| list(op, rw, "stride") == [1, 1])?;
    let pad: Dims = (0..).zip(list(op, rw, "out_pad")).map(|(at, amount)| weights[1 + at / 2] - 1 + amount).collect();
    let mut operands = op.operands(rw).to_vec();
    operands[1] = reverse_window(rw, operands[1]);
    rw.replace_with(op, convolution(op, rw, &operands, &pad));
    Some(())
}

/// Splits axes, reorders them, and merges them again.
fn shuffle(rw: &mut Rewriter, value: Value, split: [i64; 6], order: [usize; 6], merged: [i64; 4]) -> Value {
    let split = reshape(rw, value, &split);
    let ordered = rw.value(transpose(rw, split, &order));
    reshape(rw, ordered, &merged)
}

/// With strides, each position within a stride has a smaller convolution of its own. They run as more output
/// channels, which are then interleaved.
fn convolve_each_phase(op: Op, rw: &mut Rewriter) -> Option<()> {
    let [[batch, height, width, inputs], [outputs, rows, columns, _], output] = shapes(op, rw)?;
    let (&[down, across], &[top, _, left, _]) = (list(op, rw, "stride"), list(op, rw, "out_pad")) else { return None };
    let [input, weights, _, input_zp, weight_zp] = *op.operands(rw) else { return None };
    let zero_points = [integer(rw, input_zp)?, integer(rw, weight_zp)?];
    let (tall, wide, element) = ((rows + down - 1) / down, (columns + across - 1) / across, op.ty(rw).element(rw));
    let (places, phases) = ([height + tall - 1, width + wide - 1], outputs * down * across);
    let (start, before) = ([0, (-top).max(0), (-left).max(0), 0], [top.max(0), left.max(0)]);
    let mut size = output;
    size[1] = (places[0] * down - start[1]).min(output[1] - before[0]);
    size[2] = (places[1] * across - start[2]).min(output[2] - before[1]);
    (size[1] > 0 && size[2] > 0).then_some(())?;

    let padding = constants::new_shape(rw, &[0, 0, 0, tall * down - rows, 0, wide * across - columns, 0, 0]);
    let input_filler = new_single(rw, input.ty(rw).element(rw), zero_points[0]);
    let weight_filler = new_single(rw, weights.ty(rw).element(rw), zero_points[1]);
    let weights = rw.value(PAD.build().operands(&[weights, padding, weight_filler]));
    let split = [outputs, tall, down, wide, across, inputs];
    let weights = shuffle(rw, weights, split, [2, 4, 0, 1, 3, 5], [phases, tall, wide, inputs]);
    let weights = reverse_window(rw, weights);
    let input = constants::pad(rw, input, &[0, 0, tall - 1, tall - 1, wide - 1, wide - 1, 0, 0], input_filler);
    let input = rw.value(input);
    let no_bias = filled(rw, &[phases], element, 0);
    let [input_zp, weight_zp] = [(input_zp, zero_points[0]), (weight_zp, zero_points[1])]
        .map(|(old, value)| new_single(rw, old.ty(rw).element(rw), value));
    let conv = convolution(op, rw, &[input, weights, no_bias, input_zp, weight_zp], &[0; 4]);
    let sums = rw.value(conv.result(rw.tensor_type(&[batch, places[0], places[1], phases], element)));
    let split = [batch, places[0], places[1], down, across, outputs];
    let sums = shuffle(rw, sums, split, [0, 1, 3, 2, 4, 5], [batch, places[0] * down, places[1] * across, outputs]);
    let slice = constants::slice(rw, sums, &start, &size);
    let sums = rw.value(slice);
    let padding = [0, 0, before[0], output[1] - before[0] - size[1], before[1], output[2] - before[1] - size[2], 0, 0];
    let operands = [sums, constants::new_shape(rw, &padding), new_single(rw, element, 0)];
    let sums = rw.value(PAD.build().operands(&operands));
    finish_with_bias(op, rw, sums);
    Some(())
}
