//! Evaluating the microscaling formats, in which each 32 elements of the last axis share a power of two.

use super::*;

const BLOCK: usize = 32;

/// How many steps of an `mxint8` make 1.
const STEPS: i64 = 64;

/// Splits the last axis into blocks of `len`.
fn in_blocks(c: &mut Compiler, values: Reg, len: usize) -> Result<Reg> {
    rearrange(c, [values], move |_, [values]| {
        let (&last, outer) =
            values.shape().split_last().ok_or_else(|| exec::fault!("a tensor of rank 0 has no blocks"))?;
        exec::ensure!(last % len == 0, "the last extent, {last}, is not a multiple of {len}");
        values.reshape(&[outer, &[last / len, len]].concat())
    })
}

/// Applies a primitive to each element and the scale of its block.
fn with_scales(c: &mut Compiler, prim: Prim, data: Reg, scales: Reg) -> Result<Reg> {
    let blocks = [in_blocks(c, data, BLOCK)?, in_blocks(c, scales, 1)?];
    let combined = c.prim_broadcast(prim, &blocks)?;
    rearrange(c, [combined, data], |_, [combined, data]| combined.reshape(data.shape()))
}

fn real_values(c: &mut Compiler, data: Reg, scales: Reg) -> Result<Reg> {
    let (mut values, scales) = (c.convert(data, Sign::Signed, Elem::F32)?, c.convert(scales, Sign::Signed, Elem::F32)?);
    if is_int(c.elem(data)?) {
        values = with_int(c, Prim::Div, values, STEPS)?;
    }
    with_scales(c, Prim::Mul, values, scales)
}

pub fn unpack(op: Op, c: &mut Compiler) -> Result {
    let [data, scales] = c.operands(op);
    let values = real_values(c, data, scales)?;
    define_converted(op, c, values)
}

pub fn pack(op: Op, c: &mut Compiler) -> Result {
    let ([input], elem) = (c.operands(op), output_elem(op, c.ir)?);
    let values = c.convert(input, Sign::Signed, Elem::F64)?;
    let sizes = c.prim(Prim::Abs, &[values])?;
    let blocks = in_blocks(c, sizes, BLOCK)?;
    let headroom = if let Elem::Float(format) = elem { format.max_exponent() } else { 0 };
    let scales = rearrange(c, [blocks], move |cx, [blocks]| {
        let (axes, combiner) = ([blocks.rank() - 1], kernels::Combiner::Prim(Prim::Max(Sign::Signed)));
        let peaks =
            kernels::reduce(cx, &[blocks], &[0f64.into()], &axes, combiner, Order::Any)?.swap_remove(0).dense(cx)?;
        let scale = |peak: &f64| {
            let exponent = ((peak.to_bits() >> 52) as i32 - headroom).clamp(1023 - 127, 1023 + 127);
            if peak.is_nan() { f64::NAN } else { f64::from_bits((exponent as u64) << 52) }
        };
        Tensor::from_lanes(peaks.shape(), &peaks.lanes()?.iter().map(scale).collect::<Vec<_>>())
    })?;
    let mut data = with_scales(c, Prim::Div, values, scales)?;
    if let Elem::Float(format) = elem {
        let [low, high] = [-1.0, 1.0].map(|sign| c.float(Elem::F64, sign * largest(format).to_f64()));
        data = c.prim(Prim::Max(Sign::Signed), &[data, low])?;
        data = c.prim(Prim::Min(Sign::Signed), &[data, high])?;
    } else {
        data = with_int(c, Prim::Mul, data, STEPS)?;
        data = c.prim(Prim::Round(exec::Rounding::NearestEven), &[data])?;
    }
    let data = c.prim(Prim::ConvertSaturating(Sign::Signed, elem), &[data])?;
    let scales = c.convert(scales, Sign::Signed, Elem::Float(FloatFormat::F8E8M0FNU))?;
    c.define_all(op, &[data, scales])
}

pub fn matmul(op: Op, c: &mut Compiler) -> Result {
    let [a, a_scales, b, b_scales] = c.operands(op);
    let operands = [real_values(c, a, a_scales)?, real_values(c, b, b_scales)?];
    let products = rearrange(c, operands, |cx, [a, b]| {
        let ([batch, _, _], [_, columns, inner]) = (shape_of(&a)?, shape_of(&b)?);
        contractions::multiply(cx, &a, &b.broadcast_to(cx, &[batch, columns, inner])?, 2)
    })?;
    define_converted(op, c, products)
}
