//! The rules of convolutions, pools, matrix products and Fourier transforms.

use super::*;
use crate::ops::{CONV3D, DEPTHWISE_CONV2D};

/// A list property, none of whose numbers is below `least`.
fn at_least<'a>(s: &Shapes<'a>, name: &str, least: i64) -> Result<&'a [i64]> {
    let values = s.list(name);
    ensure!(values.iter().all(|&value| value >= least), "needs its '{name}' to be {least} or more, not {values:?}");
    Ok(values)
}

/// How many places a window has along spatial axis `at`.
fn positions(s: &mut Shapes, at: usize, size: i64, dilation: i64) -> Result<i64> {
    let (axis, pad, stride) = (at + 1, s.list("pad"), s.list("stride")[at]);
    let parts = [s.extent(0, axis), pad[2 * at], pad[2 * at + 1], size, dilation];
    let travel = derive(parts, |[extent, low, high, size, dilation]| extent + low + high - (size - 1) * dilation - 1)?;
    require!(s, strict: s.output_shape().is_some(), travel == DYNAMIC || travel % stride == 0,
        "moves its window by {travel} along axis {axis}, which is not a multiple of the stride, {stride}");
    derive([travel, stride], |[travel, stride]| travel / stride + 1)
}

/// Gives a batch of images. Upstream checks only their spatial extents.
fn gives_images(s: &mut Shapes, spatial: &[i64], channels: i64) -> Result {
    s.expect(STRICT, &[&[DYNAMIC], spatial, &[DYNAMIC]].concat())?;
    s.gives(LAX, Some(&[&[s.extent(0, 0)], spatial, &[channels]].concat()))
}

fn accumulator(s: &Shapes, is_pool: bool) -> Result {
    use FloatFormat::{BF16, F8E4M3, F8E4M3FN, F8E5M2, F16, F32};
    let input = stored_element(s, s.ty(0));
    let allowed = match (input.as_int(s), input.as_float(s)) {
        (Some(_), _) if is_pool => vec![Type::I32],
        (Some((8, _)), _) => vec![Type::I32],
        (Some((16, _)), _) => vec![s.int_type(48)],
        (_, Some(F8E4M3 | F8E4M3FN | F8E5M2)) if !is_pool => vec![Type::F16],
        (_, Some(F16)) => vec![Type::F16, Type::F32],
        (_, Some(BF16 | F32)) => vec![Type::F32],
        _ => return Ok(()),
    };
    let given = s.op.property(s, "acc_type").and_then(|ty| ty.as_type(s)).unwrap_or(Type::NONE);
    let choices = || allowed.iter().map(|ty| ty.show(s)).collect::<Vec<_>>().join(" or ");
    ensure!(
        allowed.contains(&given),
        "sums {} in {}, but its 'acc_type' is {}",
        input.show(s),
        choices(),
        given.show(s)
    );
    Ok(())
}

/// Checks the types of a convolution, and its bias against the channels that the weights give. Returns the channels.
fn weights_and_bias(s: &mut Shapes, channels: i64) -> Result<i64> {
    let [input, weight, bias, output] = [s.ty(0), s.ty(1), s.ty(2), s.output()].map(|ty| stored_element(s, ty));
    let is_tiny = |ty: Type| matches!(ty.as_float(s), Some(FloatFormat::F8E4M3FN | FloatFormat::F8E5M2));
    let go_together =
        input.is_float(s) == weight.is_float(s) && (input == weight || !is_tiny(input) && !is_tiny(weight));
    ensure!(go_together, "cannot convolve an input of {} with weights of {}", input.show(s), weight.show(s));
    let fits = bias == output || !bias.is_float(s) || !output.is_float(s);
    ensure!(fits, "has a bias of {}, but a result of {}", bias.show(s), output.show(s));
    s.zero_point(3, s.ty(0))?;
    s.zero_point(4, s.ty(1))?;
    accumulator(s, false)?;
    let biases = if s.extent(2, 0) == 1 { DYNAMIC } else { s.extent(2, 0) };
    let declared = s.output_shape().and_then(|shape| shape.last().copied()).unwrap_or(DYNAMIC);
    for (is_strict, channels) in [(STRICT, declared), (LAX, channels)] {
        require!(s, strict: is_strict, compatible_extents(biases, channels),
            "has {biases} biases, but needs 1, or one for each of its {channels} output channels");
    }
    Ok(if channels == DYNAMIC { biases } else { channels })
}

pub fn convolution(s: &mut Shapes) -> Result {
    at_least(s, "pad", 0).and(at_least(s, "stride", 1))?;
    let dilations = at_least(s, "dilation", 1)?;
    let (channels, first_spatial) = if s.op.is(s, &DEPTHWISE_CONV2D) {
        let inputs = s.shared_extent(LAX, &[(0, 3), (1, 2)])?;
        (derive([inputs, s.extent(1, 3)], |[inputs, multiplier]| inputs * multiplier)?, 0)
    } else {
        let last = if s.op.is(s, &CONV3D) { 4 } else { 3 };
        s.shared_extent(LAX, &[(0, last), (1, last)])?;
        (s.extent(1, 0), 1)
    };
    let channels = weights_and_bias(s, channels)?;
    let slide = |(at, &dilation)| positions(s, at, s.extent(1, first_spatial + at), dilation);
    let spatial = dilations.iter().enumerate().map(slide).collect::<Result<Dims>>()?;
    gives_images(s, &spatial, channels)
}

pub fn transposed_convolution(s: &mut Shapes) -> Result {
    let (strides, pad) = (at_least(s, "stride", 1)?, s.list("out_pad"));
    s.shared_extent(LAX, &[(0, 3), (1, 3)])?;
    let channels = weights_and_bias(s, s.extent(1, 0))?;
    let mut spatial = Dims::new();
    for (axis, (&stride, pair)) in (1..).zip(strides.iter().zip(pad.chunks_exact(2))) {
        let size = s.extent(1, axis);
        let keeps_kernel = size == DYNAMIC || pair.iter().all(|&amount| amount > -size);
        ensure!(keeps_kernel, "has the 'out_pad' {pair:?} on axis {axis}, which removes a whole kernel of {size}");
        let parts = [s.extent(0, axis), stride, pair[0], pair[1], size];
        spatial.push(derive(parts, |[extent, stride, low, high, size]| (extent - 1) * stride + low + high + size)?);
    }
    gives_images(s, &spatial, channels)
}

fn pool(s: &mut Shapes) -> Result {
    let kernel = at_least(s, "stride", 1).and(at_least(s, "kernel", 1))?;
    let mut spatial = Dims::new();
    for (at, (&size, pair)) in kernel.iter().zip(at_least(s, "pad", 0)?.chunks_exact(2)).enumerate() {
        let is_smaller = pair.iter().all(|&amount| amount < size);
        ensure!(is_smaller, "pads axis {} by {pair:?}, but must pad by less than its kernel, {size}", at + 1);
        spatial.push(positions(s, at, size, 1)?);
    }
    gives_images(s, &spatial, s.extent(0, 3))
}

pub fn max_pool(s: &mut Shapes) -> Result {
    s.keeps_element(STRICT, 0)?;
    pool(s)
}

pub fn average_pool(s: &mut Shapes) -> Result {
    accumulator(s, true)?;
    s.zero_point(1, s.ty(0))?;
    s.zero_point(2, s.output())?;
    pool(s)
}

pub fn matmul(s: &mut Shapes) -> Result {
    let [a, b] = [0, 1].map(|at| s.element(at));
    if is_quantized(s, a) || is_quantized(s, b) {
        let go_together = is_quantized(s, a) == is_quantized(s, b) && stored_element(s, a) == stored_element(s, b);
        ensure!(go_together, "cannot multiply {} by {}", a.show(s), b.show(s));
    }
    s.zero_point(2, s.ty(0))?;
    s.zero_point(3, s.ty(1))?;
    let batch = s.shared_extent(LAX, &[(0, 0), (1, 0)])?;
    s.shared_extent(LAX, &[(0, 2), (1, 1)])?;
    s.gives(LAX, Some(&[batch, s.extent(0, 1), s.extent(1, 2)]))
}

pub fn block_matmul(s: &mut Shapes) -> Result {
    let (a, b) = (s.element(0), s.element(2));
    ensure!(a == b, "cannot multiply {} by {}", a.show(s), b.show(s));
    elementwise::block_scales(s, 1)?;
    elementwise::block_scales(s, 3)?;
    s.shared_extent(STRICT, &[(0, 2), (2, 2)])?;
    let places = [(0, 0), (1, 0), (2, 0), (3, 0)];
    let is_repeated = s.extent(2, 0) == 1 || s.extent(3, 0) == 1;
    let batch = s.shared_extent(STRICT, if is_repeated { &places[..2] } else { &places })?;
    let [rows, columns] = [0, 2].map(|data| s.extent(data, 1).max(s.extent(data + 1, 1)));
    s.gives(STRICT, Some(&[batch, rows, columns]))
}

fn powers_of_two(s: &Shapes) -> Result {
    for (operand, axis) in (0..s.op.operands(s).len()).flat_map(|operand| [(operand, 1), (operand, 2)]) {
        let extent = s.extent(operand, axis);
        ensure!(extent.count_ones() == 1, "needs the extent of axis {axis} to be a power of two, not {extent}");
    }
    Ok(())
}

pub fn fft(s: &mut Shapes) -> Result {
    powers_of_two(s)?;
    s.gives(STRICT, s.shape(0))?;
    s.gives(STRICT, s.shape(1))
}

pub fn real_fft(s: &mut Shapes) -> Result {
    powers_of_two(s)?;
    let width = derive([s.extent(0, 2)], |[width]| width / 2 + 1)?;
    let (shape, real) = (s.shape(0).map(|_| [s.extent(0, 0), s.extent(0, 1), width]), s.output_shape());
    s.gives(STRICT, shape.as_ref().map(|shape| &shape[..]))?;
    real.map_or(Ok(()), |real| s.expect(STRICT, real))?;
    s.gives(STRICT, shape.as_ref().map(|shape| &shape[..]))
}
