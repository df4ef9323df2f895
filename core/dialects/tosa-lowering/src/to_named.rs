//! `tosa-to-linalg-named`.

use irpad_base::arith::{self, ADDF, ADDI, DIVF, DIVUI, EXTUI, INDEX_CAST, MAXSI, MINSI, MULI, SUBI, TRUNCI};
use irpad_base::math;
use irpad_ir::prelude::*;
use irpad_linalg::{self as linalg, build, maps};
use irpad_tensor::mixed::{Index, Indices, Values};
use irpad_tensor::reassociation::{groups_of_lengths, product};
use irpad_tensor::tensor;
use irpad_tosa::constants::{integer, list};
use irpad_tosa::ops::*;
use irpad_tosa::schemas::Transpose;
use irpad_tosa::{NanMode, RoundingMode};

use crate::driver::{self, Lower, Lowering, Treatment, element, is_unsigned, look_up, shape};
use crate::emit::*;

static LOWERINGS: [(&OpDef, Lower); 7] = [
    (&CONV2D, convolution),
    (&CONV3D, convolution),
    (&DEPTHWISE_CONV2D, depthwise),
    (&MATMUL, matmul),
    (&MAX_POOL2D, max_pool),
    (&AVG_POOL2D, average_pool),
    (&TRANSPOSE, transpose),
];

pub fn run(function: Op, rw: &mut Rewriter, options: &PassOptions) -> Result {
    driver::run(function, rw, options, &|def| look_up(&LOWERINGS, def).unwrap_or(Treatment::Keep))
}

pub fn lowers(def: &OpDef) -> bool {
    look_up(&LOWERINGS, def).is_some()
}

fn permuted(rw: &mut Rewriter, input: Value, permutation: &[usize]) -> Value {
    let sizes = tensor::sizes(rw, input);
    let sizes: Indices = permutation.iter().map(|&axis| sizes[axis]).collect();
    let empty = tensor::empty(rw, &sizes, input.ty(rw).element(rw));
    build::transpose(rw, input, empty, &permutation.iter().map(|&axis| axis as i64).collect::<Dims>()).value(rw)
}

fn transpose(l: &mut Lowering, op: Op) -> Result<Values> {
    // The unsigned type is kept, since moving elements takes no arithmetic.
    let (input, permutation) = (op.operand(l.rw, 0), Transpose(op).permutation(l.rw));
    shape(l.rw, input)?;
    Ok(smallvec![permuted(l.rw, input, &permutation)])
}

/// A ranked operand of floats or signless integers.
fn signed_operand(l: &mut Lowering, op: Op, position: usize) -> Result<Value> {
    let value = op.operand(l.rw, position);
    let element = element(l.rw, value)?;
    ensure!(!is_unsigned(l.rw, value), "cannot be lowered with elements of u{}", element.show(l.rw));
    l.ranked(op, position)
}

/// The zero points, which are the last two operands. Those of floats can only be zero.
fn zero_points(op: Op, ir: &Ir) -> Result<[i64; 2]> {
    let last = op.operands(ir).last_chunk::<2>().ok_or_else(|| error!("has no zero points"))?;
    let known =
        last.map(|value: Value| if value.ty(ir).element(ir).is_float(ir) { Some(0) } else { integer(ir, value) });
    known[0].zip(known[1]).map(Into::into).ok_or_else(|| error!("can be lowered only if its zero points are constants"))
}

/// The type to sum in, which must be of the same kind as the operands and the result.
fn accumulator(op: Op, ir: &Ir) -> Result<Type> {
    let output = element(ir, op.value(ir))?;
    let sums = op.property(ir, "acc_type").and_then(|ty| ty.as_type(ir)).unwrap_or(output);
    let mut types = op.operands(ir).iter().map(|operand| operand.ty(ir).element(ir)).chain([output]);
    ensure!(types.all(|ty| ty.is_float(ir) == sums.is_float(ir)), "cannot be lowered with both integers and floats");
    let input = op.operand(ir, 0).ty(ir).element(ir);
    Ok(if input == Type::F64 { input } else { sums })
}

/// A named op on two factors, or its quantized twin if a zero point is not zero.
fn contract(
    rw: &mut Rewriter,
    [plain, quantized]: [&'static OpDef; 2],
    (factors, zero_points): ([Value; 2], [i64; 2]),
    start: Value,
    properties: &[(&str, Attr)],
) -> Value {
    if zero_points == [0, 0] {
        return build::named(rw, plain, &factors, start, properties).value(rw);
    }
    let inputs = [factors, zero_points.map(|zero_point| rw.number(Type::I32, zero_point))].concat();
    build::named(rw, quantized, &inputs, start, properties).value(rw)
}

fn matmul(l: &mut Lowering, op: Op) -> Result<Values> {
    let (a, b, rw) = (signed_operand(l, op, 0)?, signed_operand(l, op, 1)?, &mut *l.rw);
    let (zero_points, sums) = (zero_points(op, rw)?, accumulator(op, rw)?);
    let sizes = sizes_by(rw, &shape(rw, op.value(rw))?, |rw, axis| rw.dim(if axis == 2 { b } else { a }, axis));
    let zero = rw.number(sums, 0);
    let start = filled_with(rw, &sizes, zero);
    Ok(smallvec![contract(
        rw,
        [&linalg::BATCH_MATMUL, &linalg::QUANTIZED_BATCH_MATMUL],
        ([a, b], zero_points),
        start,
        &[]
    )])
}

/// How many places a window has along spatial axis `at`.
fn positions(rw: &mut Rewriter, op: Op, at: usize, extent: Value, size: Value) -> Value {
    let get = |name, at: usize| list(op, rw, name).get(at).copied().unwrap_or(1);
    let (low, high, dilation, stride) =
        (get("pad", 2 * at), get("pad", 2 * at + 1), get("dilation", at), get("stride", at));
    let one = rw.index(1);
    let padded = [low, high].into_iter().fold(extent, |extent, amount| rw.with(&ADDI, extent, amount));
    let (gaps, dilation) = (rw.op(&SUBI, &[size, one]), rw.index(dilation));
    let reach = rw.op(&MULI, &[dilation, gaps]);
    let span = rw.op(&ADDI, &[reach, one]);
    let travel = rw.op(&SUBI, &[padded, span]);
    let steps = rw.with(&DIVUI, travel, stride);
    rw.op(&ADDI, &[steps, one])
}

/// Pads the spatial axes as the op says, unless it says not to.
fn padded(rw: &mut Rewriter, op: Op, images: Value, filler: Attr) -> Value {
    let pad = [&[0, 0], list(op, rw, "pad"), &[0, 0]].concat();
    if pad.iter().all(|&amount| amount == 0) {
        return images;
    }
    let (low, high): (Indices, Indices) =
        pad.chunks_exact(2).map(|pair| (Index::from(pair[0]), Index::from(pair[1]))).unzip();
    let filler = arith::constant(rw, filler);
    tensor::pad(rw, images, &low, &high, filler, None)
}

/// The `strides` and `dilations` of a linalg op, as constants of a vector or tensor type.
fn window(op: Op, ir: &Ir, container: fn(&Context, &[i64], Type) -> Type) -> Result<[(&'static str, Attr); 2]> {
    let strides = list(op, ir, "stride");
    let dilations = Some(list(op, ir, "dilation")).filter(|dilations| !dilations.is_empty()).unwrap_or(&[1]);
    let ty = container(ir, &[strides.len() as i64], Type::I64);
    Ok([("strides", ir.dense_ints_attr(ty, strides)?), ("dilations", ir.dense_ints_attr(ty, dilations)?)])
}

/// What the two kinds of convolution share.
struct Convolution {
    /// With its padding.
    input: Value,
    weights: Value,
    /// With the map that reads it.
    bias: (Value, AffineMap),
    zero_points: [i64; 2],
    sums: Type,
    sizes: Indices,
}

impl Convolution {
    fn begin(l: &mut Lowering, op: Op, is_depthwise: bool) -> Result<Convolution> {
        let [input, weights, bias] = [signed_operand(l, op, 0)?, signed_operand(l, op, 1)?, signed_operand(l, op, 2)?];
        let rw = &mut *l.rw;
        let (zero_points, sums, kernel) = (zero_points(op, rw)?, accumulator(op, rw)?, shape(rw, weights)?);
        let biases = bias.ty(rw).extent(rw, 0);
        let channels = if is_depthwise { product([kernel[2], kernel[3]]) } else { kernel[0] };
        ensure!(channels != DYNAMIC && biases != DYNAMIC, "can be lowered only with a static number of channels");
        let (declared, last) = (shape(rw, op.value(rw))?, kernel.len() - 1);
        let spatial = sizes_by(rw, &declared[1..last], |rw, at| {
            let (extent, size) = (rw.dim(input, at + 1), rw.dim(weights, at + usize::from(!is_depthwise)));
            positions(rw, op, at, extent, size)
        });
        let mut sizes = sizes_by(rw, &declared[..1], |rw, _| rw.dim(input, 0));
        sizes.extend(spatial.into_iter().chain([channels.into()]));
        let input = padded(rw, op, input, number_attr(rw, input.ty(rw).element(rw), zero_points[0]));
        let bias = (bias, reading(last + 1, [(biases != 1 || channels == 1).then_some(last)]));
        Ok(Convolution { input, weights, bias, zero_points, sums, sizes })
    }
}

/// The sums as the op's elements, by a `tosa.cast` that `tosa-to-linalg` lowers.
fn narrowed(rw: &mut Rewriter, op: Op, sums: Value) -> Result<Value> {
    let element = element(rw, op.value(rw))?;
    Ok(if sums.ty(rw).element(rw) == element { sums } else { rw.convert(&CAST, sums, element) })
}

fn convolution(l: &mut Lowering, op: Op) -> Result<Values> {
    let Convolution { input, mut weights, bias, zero_points, sums, sizes } = Convolution::begin(l, op, false)?;
    let (is_3d, rw) = (op.is(l.rw, &CONV3D), &mut *l.rw);
    let puts_channels_last = is_3d || l.options.flag("prefer-conv2d-kernel-layout-hwcf");
    if puts_channels_last {
        weights = permuted(rw, weights, &(1..sizes.len()).chain([0]).collect::<Vec<_>>());
    }
    let defs = match (is_3d, puts_channels_last) {
        (true, _) => [&linalg::CONV_3D_NDHWC_DHWCF, &linalg::CONV_3D_NDHWC_DHWCF_Q],
        (_, true) => [&linalg::CONV_2D_NHWC_HWCF, &linalg::CONV_2D_NHWC_HWCF_Q],
        _ => [&linalg::CONV_2D_NHWC_FHWC, &linalg::CONV_2D_NHWC_FHWC_Q],
    };
    let empty = tensor::empty(rw, &sizes, sums);
    let start = generate(rw, &[bias], empty, |rw, bias| resize(rw, bias[0], sums, false));
    let result = contract(rw, defs, ([input, weights], zero_points), start, &window(op, rw, Context::tensor_type)?);
    Ok(smallvec![narrowed(rw, op, result)?])
}

fn depthwise(l: &mut Lowering, op: Op) -> Result<Values> {
    let Convolution { input, weights, bias, zero_points, sums, sizes } = Convolution::begin(l, op, true)?;
    let (output, rw) = (element(l.rw, op.value(l.rw))?, &mut *l.rw);
    let split: Indices =
        sizes[..3].iter().copied().chain([2, 3].map(|at| weights.ty(rw).extent(rw, at).into())).collect();
    let (start, empty) = (filled(rw, &split, number_attr(rw, sums, 0)), tensor::empty(rw, &sizes, output));
    let defs = [&linalg::DEPTHWISE_CONV_2D_NHWC_HWCM, &linalg::DEPTHWISE_CONV_2D_NHWC_HWCM_Q];
    let result = contract(rw, defs, ([input, weights], zero_points), start, &window(op, rw, Context::tensor_type)?);
    let result = narrowed(rw, op, result)?;
    let merged = rw.value(tensor::collapse(rw, result, &groups_of_lengths([1, 1, 1, 2])));
    Ok(smallvec![generate(rw, &[bias, aligned(rw, merged)], empty, |rw, terms| {
        let bias = resize(rw, terms[0], output, false);
        rw.op(if output.is_float(rw) { &ADDF } else { &ADDI }, &[bias, terms[1]])
    })])
}

/// The sizes of a pool's result, and its operands: the padded input, a window that only has a shape, and the start.
fn begin_pool(rw: &mut Rewriter, op: Op, input: Value, filler: Attr, start: Attr) -> Result<(Indices, [Value; 3])> {
    let kernel: Indices = list(op, rw, "kernel").iter().map(|&size| size.into()).collect();
    let sizes = sizes_by(rw, &shape(rw, op.value(rw))?, |rw, axis| {
        let extent = rw.dim(input, axis);
        let Some(size) = axis.checked_sub(1).and_then(|at| kernel.get(at)) else { return extent };
        let size = size.materialize(rw);
        positions(rw, op, axis - 1, extent, size)
    });
    let (input, start) = (padded(rw, op, input, filler), arith::constant(rw, start));
    let totals = filled_with(rw, &sizes, start);
    Ok((sizes, [input, tensor::empty(rw, &kernel, start.ty(rw)), totals]))
}

fn max_pool(l: &mut Lowering, op: Op) -> Result<Values> {
    let (input, rw) = (l.ranked(op, 0)?, &mut *l.rw);
    let (element, is_unsigned) = (element(rw, input)?, is_unsigned(rw, op.value(rw)));
    let least = loser(rw, element, true, is_unsigned);
    let (_, [input, shape, start]) = begin_pool(rw, op, input, least, least)?;
    if NanMode::of(op, rw) == NanMode::Propagate || !element.is_float(rw) {
        let def = if is_unsigned { &linalg::POOLING_NHWC_MAX_UNSIGNED } else { &linalg::POOLING_NHWC_MAX };
        return Ok(build::named(rw, def, &[input, shape], start, &window(op, rw, Context::vector_type)?)
            .results(rw)
            .into());
    }
    let (dim, strides) = (AffineExpr::Dim, list(op, rw, "stride"));
    let slide = |at: u32| dim(at + 1) * AffineExpr::Const(strides[at as usize]) + dim(at + 4);
    let maps = vec![
        maps::of_exprs(6, [dim(0), slide(0), slide(1), dim(3)]),
        maps::projection(6, 4..6),
        maps::projection(6, 0..4),
    ];
    let pool = build::generic(rw, &[input, shape], &[start], &nest(maps, |at| at >= 4), |rw, elements| {
        let (new, best) = (elements[0], elements[2]);
        let (greater, is_nan) = (rw.op(&arith::MAXIMUMF, &[best, new]), is_nan(rw, new));
        smallvec![rw.select(is_nan, best, greater)]
    });
    Ok(pool.results(rw).into())
}

fn average_pool(l: &mut Lowering, op: Op) -> Result<Values> {
    let (input, rw) = (signed_operand(l, op, 0)?, &mut *l.rw);
    let ([input_zp, output_zp], wide, output) =
        (zero_points(op, rw)?, accumulator(op, rw)?, element(rw, op.value(rw))?);
    let [filler, zero] = [input.ty(rw).element(rw), wide].map(|element| number_attr(rw, element, 0));
    let (sizes, [input, shape, start]) = begin_pool(rw, op, input, filler, zero)?;
    let sums =
        build::named(rw, &linalg::POOLING_NHWC_SUM, &[input, shape], start, &window(op, rw, Context::vector_type)?)
            .value(rw);
    let (extents, one) = ([1, 2].map(|axis| rw.dim(sums, axis)), rw.index(1));
    let lasts = extents.map(|extent| rw.op(&SUBI, &[extent, one]));
    let empty = tensor::empty(rw, &sizes, output);
    Ok(smallvec![generate(rw, &[aligned(rw, sums)], empty, |rw, sums| {
        let zero = rw.index(0);
        let covered = [0, 1].map(|at| covered(rw, op, at, [zero, one, lasts[at]]));
        let count = rw.op(&MULI, &covered);
        let count = rw.convert(&INDEX_CAST, count, Type::I32);
        if wide.is_float(rw) {
            let count = rw.convert(&arith::SITOFP, count, wide);
            let mean = rw.op(&DIVF, &[sums[0], count]);
            return resize(rw, mean, output, false);
        }
        let mut sum = sums[0];
        if input_zp != 0 {
            let offset = rw.with(&MULI, count, input_zp);
            sum = rw.op(&SUBI, &[sum, offset]);
        }
        let mean = divide(rw, sum, count);
        let mean = if output_zp == 0 { mean } else { rw.with(&ADDI, mean, output_zp) };
        saturate(rw, mean, output, false)
    })])
}

/// How much of the window lies on the input and not on padding, along spatial axis `at`.
fn covered(rw: &mut Rewriter, op: Op, at: usize, [zero, one, last]: [Value; 3]) -> Value {
    let [stride, size] = ["stride", "kernel"].map(|name| list(op, rw, name)[at]);
    let (stride, mut covered, before) = (rw.index(stride), rw.index(size), build::index(rw, at + 1));
    let after = rw.op(&SUBI, &[last, before]);
    let margins = [before, after].map(|steps| rw.op(&MULI, &[steps, stride]));
    for (side, margin) in margins.into_iter().enumerate() {
        let pad = list(op, rw, "pad")[2 * at + side];
        if pad != 0 {
            let spare = rw.with(&SUBI, margin, pad);
            let overhang = rw.op(&MINSI, &[spare, zero]);
            covered = rw.op(&ADDI, &[covered, overhang]);
        }
    }
    rw.op(&MAXSI, &[one, covered])
}

/// Divides in fixed point: multiplies by (2^30 + 1) * 2^k / count, where 2^k is the count rounded up.
fn divide(rw: &mut Rewriter, sum: Value, count: Value) -> Value {
    let (one, bits) = (rw.number(Type::I32, 1), rw.number(Type::I32, 32));
    let below = rw.op(&SUBI, &[count, one]);
    let zeros = rw.op(&math::CTLZ, &[below]);
    let k = rw.op(&SUBI, &[bits, zeros]);
    let (wide_k, unit) = (rw.convert(&EXTUI, k, Type::I64), rw.number(Type::I64, (1 << 30) + 1));
    let operands = [rw.op(&arith::SHLI, &[unit, wide_k]), rw.convert(&EXTUI, count, Type::I64)];
    let multiplier = rw.op(&DIVUI, &operands);
    let (multiplier, k) = (rw.convert(&TRUNCI, multiplier, Type::I32), rw.convert(&TRUNCI, k, Type::I8));
    let shift = rw.with(&ADDI, k, 30);
    apply_scale(rw, [sum, multiplier, shift], RoundingMode::Single, Type::I32)
}
