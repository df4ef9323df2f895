//! Evaluating convolutions, pools, matrix products and Fourier transforms.

use irpad_eval::kernels::{Combiner, ConvDims, Convolution, DotDims, Fft, Padding, WindowAxis};

use super::*;
use crate::constants::list;
use crate::ops::{DEPTHWISE_CONV2D, RFFT2D, TRANSPOSE_CONV2D};
use crate::types::RoundingMode;

/// The type to sum in. The processor has no i48, and i64 gives the same low bits.
fn accumulator(op: Op, ir: &Ir) -> Result<Elem> {
    let ty = op.property(ir, "acc_type").and_then(|ty| ty.as_type(ir)).unwrap_or(op.ty(ir));
    Ok(match (elem_of(ir, ty)?, elem_of(ir, op.operand(ir, 0).ty(ir))?) {
        (Elem::Int(48), _) => Elem::I64,
        (Elem::Float(_), Elem::F64) => Elem::F64,
        (Elem::BF16, _) => Elem::F32,
        (elem, input) if is_int(elem) == is_int(input) => elem,
        (elem, input) => bail!("it cannot sum elements of {input} in {elem}"),
    })
}

/// How an op's window slides along each spatial axis.
fn window(op: Op, ir: &Ir) -> Vec<WindowAxis> {
    let get = |name, at: usize| list(op, ir, name).get(at).map_or(1, |&n| usize::try_from(n).unwrap_or(usize::MAX));
    let pad = list(op, ir, if op.is(ir, &TRANSPOSE_CONV2D) { "out_pad" } else { "pad" });
    let axis = |(at, pair): (usize, &[i64])| WindowAxis {
        size: get("kernel", at),
        stride: get("stride", at),
        dilation: get("dilation", at),
        padding: Padding { low: pair[0], high: pair[1], interior: 0 },
    };
    pad.chunks_exact(2).enumerate().map(axis).collect()
}

/// Requires a window to end exactly at the end of each padded spatial axis.
fn check_travel(images: &Tensor, window: &[WindowAxis]) -> exec::Result<()> {
    exec::ensure!(images.rank() == window.len() + 2, "the input has rank {}, not {}", images.rank(), window.len() + 2);
    for (axis, (slide, &extent)) in (1..).zip(window.iter().zip(&images.shape()[1..])) {
        let padded = extent as i128 + i128::from(slide.padding.low) + i128::from(slide.padding.high);
        let travel = padded - 1 - (slide.size as i128 - 1).saturating_mul(slide.dilation as i128);
        let (stride, fits) = (slide.stride, travel >= 0 && travel % slide.stride as i128 == 0);
        exec::ensure!(
            fits,
            "the window moves by {travel} along axis {axis}, which is no whole number of strides of {stride}"
        );
    }
    Ok(())
}

pub fn convolution(op: Op, c: &mut Compiler) -> Result {
    let (ir, elem, sums) = (c.ir, output_elem(op, c.ir)?, accumulator(op, c.ir)?);
    let input = centred(op, c, [0, 3], operand_sign(op, ir, 0), sums)?;
    let weights = centred(op, c, [1, 4], operand_sign(op, ir, 1), sums)?;
    let (window, is_depthwise, is_transposed) =
        (window(op, ir), op.is(ir, &DEPTHWISE_CONV2D), op.is(ir, &TRANSPOSE_CONV2D));
    // Floats are summed in the order of the lowering to linalg, so that both give the same bits.
    let starts_with_bias = !is_int(sums) && !is_depthwise;
    let [_, _, bias] = c.operands(op);
    let start = if starts_with_bias { c.convert(bias, Sign::Signed, sums)? } else { c.int(sums, 0) };
    let result = rearrange(c, [input, weights, start], move |cx, [input, mut weights, start]| {
        let last = window.len() + 1;
        exec::ensure!(weights.rank() == last + 1, "the weights have rank {}, not {}", weights.rank(), last + 1);
        let images = || ConvDims { batch: 0, feature: last, spatial: (1..last).collect() };
        let mut conv = Convolution {
            input: images(),
            kernel: images(),
            output: images(),
            window: window.clone(),
            reversed: Shape::new(),
            feature_groups: 1,
            batch_groups: 1,
        };
        if is_depthwise {
            let [height, width, channels, multiplier] = shape_of(&weights)?;
            weights = weights.reshape(&[height, width, 1, channels * multiplier])?;
            (conv.kernel, conv.feature_groups) =
                (ConvDims { batch: 3, feature: 2, spatial: smallvec![0, 1] }, channels);
        }
        conv.window.iter_mut().zip(&conv.kernel.spatial).for_each(|(slide, &axis)| slide.size = weights.shape()[axis]);
        if is_transposed {
            conv.reversed = smallvec![0, 1];
            for slide in &mut conv.window {
                let [low, high] =
                    [slide.padding.low, slide.padding.high].map(|pad| pad.saturating_add(slide.size as i64 - 1));
                (slide.padding, slide.stride) = (Padding { low, high, interior: (slide.stride - 1) as i64 }, 1);
            }
        } else {
            check_travel(&input, &conv.window)?;
        }
        kernels::convolution_from(cx, &start, &input, &weights, &conv)
    })?;
    if starts_with_bias {
        return define_converted(op, c, result);
    }
    let terms = [c.convert(result, Sign::Signed, elem)?, c.convert(bias, operand_sign(op, ir, 2), elem)?];
    elementwise::arithmetic(op, c, Prim::Add, &terms, "a sum with its bias")
}

/// Reduces each window of some images.
fn pool(op: Op, c: &mut Compiler, images: Reg, (prim, start): (Prim, Scalar)) -> Result<Reg> {
    let spatial = window(op, c.ir);
    let all = [&[WindowAxis::default()], &spatial[..], &[WindowAxis::default()]].concat();
    rearrange(c, [images], move |cx, [images]| {
        check_travel(&images, &spatial)?;
        Ok(kernels::reduce_window(cx, &[images], &[start.clone().into()], &all, Combiner::Prim(prim))?.swap_remove(0))
    })
}

pub fn max_pool(op: Op, c: &mut Compiler) -> Result {
    let [input] = c.operands(op);
    let result = pool(op, c, input, extremum(op, c.ir, true)?)?;
    c.define(op, result)
}

pub fn average_pool(op: Op, c: &mut Compiler) -> Result {
    let (ir, elem, wide) = (c.ir, output_elem(op, c.ir)?, accumulator(op, c.ir)?);
    let input = centred(op, c, [0, 1], operand_sign(op, ir, 0), wide)?;
    let ones = c.kernel([input], Ty::Tensor(Elem::I64), |_, [images]| {
        let [_, height, width, _] = shape_of(&images)?;
        Tensor::from(1i64).splat(&[1, height, width, 1])
    });
    let sums = pool(op, c, input, (Prim::Add, Scalar::from_i64(wide, 0)))?;
    let counts = pool(op, c, ones, (Prim::Add, Scalar::from_i64(Elem::I64, 0)))?;
    let means = if is_int(wide) {
        // Division is a multiplication by (2^30 + 1) * 2^k / count, where 2^k is the count rounded up.
        let below = with_int(c, Prim::Sub, counts, 1)?;
        let zeros = c.prim(Prim::LeadingZeros, &[below])?;
        let [width, numerator] = [64, (1 << 30) + 1].map(|number| c.int(Elem::I64, number));
        let k = c.prim(Prim::Sub, &[width, zeros])?;
        let numerators = c.prim(Prim::ShlTotal, &[numerator, k])?;
        let multipliers = c.prim(Prim::DivInt(Sign::Signed), &[numerators, counts])?;
        let (sums, shifts) = (c.convert(sums, Sign::Signed, Elem::I64)?, with_int(c, Prim::Add, k, 30)?);
        quantized::scale(c, [sums, multipliers, shifts], RoundingMode::Single)?
    } else {
        let counts = c.convert(counts, Sign::Signed, wide)?;
        c.prim_broadcast(Prim::Div, &[sums, counts])?
    };
    let sign = sign_of(ir, op.ty(ir));
    let moved = shifted(op, c, Prim::Add, means, 2, sign)?;
    let result = if is_int(wide) { saturate(c, moved, elem, sign)? } else { c.convert(moved, sign, elem)? };
    c.define(op, result)
}

/// The products of two batches of matrices, summed over the last axis of `a` and axis `inner` of `b`.
pub(super) fn multiply(cx: &exec::Context, a: &Tensor, b: &Tensor, inner: usize) -> exec::Result<Tensor> {
    shape_of::<3>(a).and(shape_of::<3>(b))?;
    let [lhs_batch, rhs_batch, lhs_contracting, rhs_contracting] = [0, 0, 2, inner].map(|axis| smallvec![axis]);
    kernels::dot_general(cx, a, b, &DotDims { lhs_batch, rhs_batch, lhs_contracting, rhs_contracting })
}

pub fn matmul(op: Op, c: &mut Compiler) -> Result {
    let (ir, sums) = (c.ir, accumulator(op, c.ir)?);
    let a = centred(op, c, [0, 2], operand_sign(op, ir, 0), sums)?;
    let b = centred(op, c, [1, 3], operand_sign(op, ir, 1), sums)?;
    let products = rearrange(c, [a, b], |cx, [a, b]| multiply(cx, &a, &b, 1))?;
    define_converted(op, c, products)
}

pub fn fft(op: Op, c: &mut Compiler) -> Result {
    let (ir, elem) = (c.ir, output_elem(op, c.ir)?);
    let kind = if op.is(ir, &RFFT2D) { Fft::RealForward } else { Fft::Forward };
    let operands = c.regs(op.operands(ir));
    let mut parts =
        operands.iter().map(|&part| c.convert(part, Sign::Signed, Elem::F64)).collect::<exec::Result<Vec<_>>>()?;
    // Swapping the parts before and after gives the inverse, without normalising.
    let mut picks = [Prim::Real, Prim::Imag];
    if op.property(ir, "inverse") == Some(Attr::TRUE) {
        parts.reverse();
        picks.reverse();
    }
    let signal = if let [real] = parts[..] { real } else { c.prim(Prim::MakeComplex, &parts)? };
    let spectrum = c.kernel([signal], Ty::Tensor(Elem::Complex(FloatFormat::F64)), move |cx, [signal]| {
        let [_, height, width] = shape_of(&signal)?;
        exec::ensure!(
            height.is_power_of_two() && width.is_power_of_two(),
            "{height} and {width} must be powers of two"
        );
        kernels::fft(cx, &signal, kind, &[height, width])
    });
    let results = picks.map(|pick| c.prim(pick, &[spectrum]).and_then(|part| c.convert(part, Sign::Signed, elem)));
    c.define_all(op, &results.into_iter().collect::<exec::Result<Vec<_>>>()?)
}
