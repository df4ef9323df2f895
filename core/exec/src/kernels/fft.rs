//! Fourier transforms of any length, computed in `f64` and rounded once.

use std::f64::consts::PI;

use bytemuck::{cast_slice, cast_slice_mut};
use irpad_numeric::FloatFormat;

use super::{Padding, elementwise, pad};
use crate::{Context, Dims, Elem, Indices, Prim, Result, Sign, State, Tensor, ensure, fault, other_axes};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Fft {
    Forward,
    /// Divides by the length.
    Inverse,
    /// From floats to the first `n / 2 + 1` terms on the last axis.
    RealForward,
    /// From those terms back to floats.
    RealInverse,
}

type Complex = [f64; 2];
const COMPLEX: Elem = Elem::Complex(FloatFormat::F64);

/// Transforms the last axes of `operand`, whose lengths in the domain of the signal are `lengths`.
pub fn fft(cx: &Context, operand: &Tensor, kind: Fft, lengths: &[usize]) -> Result<Tensor> {
    let (Elem::Float(format) | Elem::Complex(format)) = operand.elem() else {
        return Err(fault!("expected floats or complex numbers, but got {}", operand.elem()));
    };
    let first = operand.rank().checked_sub(lengths.len()).filter(|_| !lengths.is_empty());
    let first =
        first.ok_or_else(|| fault!("cannot transform {} axes of the shape {:?}", lengths.len(), operand.shape()))?;
    let (last, len) = (operand.rank() - 1, lengths[lengths.len() - 1]);
    let terms = if len == 0 { 0 } else { len / 2 + 1 };
    let mut data = elementwise(cx, Prim::Convert(Sign::Signed, COMPLEX), &[operand])?;

    let inverse = matches!(kind, Fft::Inverse | Fft::RealInverse);
    if kind == Fft::RealForward {
        data = transform_axis(cx, &data, last, false, usize::MAX)?;
        let sizes: Dims = data.shape()[..last].iter().copied().chain([terms]).collect();
        data = data.read(cx, &data.view().block(&Indices::from_elem(0, last + 1), &sizes)?)?;
    }
    for axis in first..last + usize::from(matches!(kind, Fft::Forward | Fft::Inverse)) {
        data = transform_axis(cx, &data, axis, inverse, usize::MAX)?;
    }
    if kind == Fft::RealInverse {
        ensure!(data.shape()[last] == terms, "a length of {len} needs {terms} terms, not {}", data.shape()[last]);
        let mut padding = vec![Padding::default(); last + 1];
        padding[last].high = (len - terms) as i64;
        data =
            transform_axis(cx, &pad(cx, &data, &Tensor::blank(COMPLEX, State::Defined), &padding)?, last, true, terms)?;
    }
    let elem = if kind == Fft::RealInverse { Elem::Float(format) } else { Elem::Complex(format) };
    elementwise(cx, Prim::Convert(Sign::Signed, elem), &[&data])
}

/// Transforms each line along `axis`. The terms from `given` on are the conjugates of their mirror images.
fn transform_axis(cx: &Context, data: &Tensor, axis: usize, inverse: bool, given: usize) -> Result<Tensor> {
    let (view, len) = (data.view(), data.shape()[axis]);
    if data.is_empty() {
        return Ok(data.clone());
    }
    cx.reserve(len, 256)?;
    cx.charge_each(data.len(), 8 * u64::from(len.ilog2() + 1))?;
    let (data, plan, stride) = (data.dense(cx)?, Plan::new(len), view.strides()[axis] as usize);
    // The inverse is the forward transform between two conjugations.
    let (sign, divisor) = if inverse { (-1.0, len as f64) } else { (1.0, 1.0) };
    Tensor::overwrite(cx, COMPLEX, view.shape(), |bytes| {
        let (input, output) = (cast_slice::<u8, Complex>(data.bytes()), cast_slice_mut::<u8, Complex>(bytes));
        let mut line = Vec::new();
        for start in view.select(&other_axes(view.shape().len(), &[axis])?)?.positions() {
            let term = |at| {
                if at < given { input[start + at * stride] } else { conjugate(input[start + (len - at) * stride]) }
            };
            line.clear();
            line.extend((0..len).map(term).map(|[re, im]| [re, sign * im]));
            plan.run(&mut line);
            for (at, [re, im]) in line.iter().enumerate() {
                output[start + at * stride] = [re / divisor, sign * im / divisor + 0.0];
            }
        }
        Ok(())
    })
}

fn conjugate([re, im]: Complex) -> Complex {
    [re, -im]
}

fn multiply([a, b]: Complex, [c, d]: Complex) -> Complex {
    [a * c - b * d, a * d + b * c]
}

/// `exp(-2 pi i * numerator / denominator)`, exact at the quarter turns.
fn root(numerator: u64, denominator: u64) -> Complex {
    let quarters = numerator % denominator * 4;
    let (sin, cos) = libm::sincos(PI / 2.0 * (quarters % denominator) as f64 / denominator as f64);
    [[cos, -sin], [-sin, -cos], [-cos, sin], [sin, cos]][(quarters / denominator) as usize]
}

enum Plan {
    /// The definition, for short lines. Holds every root of unity.
    Direct(Vec<Complex>),
    /// For powers of two. Holds half of the roots.
    Halving(Vec<Complex>),
    /// Bluestein's method: a convolution with a chirp, done at a power of two.
    Chirp { chirp: Vec<Complex>, filter: Vec<Complex>, roots: Vec<Complex> },
}

impl Plan {
    fn new(len: usize) -> Self {
        let roots = |count: usize, len: usize| (0..count).map(|at| root(at as u64, len as u64)).collect::<Vec<_>>();
        if len.is_power_of_two() {
            return Self::Halving(roots(len / 2, len));
        }
        if len <= 32 {
            return Self::Direct(roots(len, len));
        }
        let padded = (2 * len).next_power_of_two();
        let chirp: Vec<_> = (0..len as u64).map(|at| root(at * at, 2 * len as u64)).collect();
        let tap = |at: usize| chirp.get(at.min(padded - at)).map_or([0.0; 2], |&term| conjugate(term));
        let (mut filter, roots) = ((0..padded).map(tap).collect::<Vec<_>>(), roots(padded / 2, padded));
        halving(&mut filter, &roots);
        Self::Chirp { chirp, filter, roots }
    }

    fn run(&self, line: &mut Vec<Complex>) {
        let len = line.len();
        match self {
            Self::Halving(roots) => halving(line, roots),
            Self::Direct(roots) => {
                let terms = |k: usize| line.iter().enumerate().map(move |(at, &x)| multiply(x, roots[at * k % len]));
                *line = (0..len).map(|k| terms(k).fold([0.0; 2], |[a, b], [c, d]| [a + c, b + d])).collect();
            }
            Self::Chirp { chirp, filter, roots } => {
                line.iter_mut().zip(chirp).for_each(|(x, &by)| *x = multiply(*x, by));
                line.resize(filter.len(), [0.0; 2]);
                halving(line, roots);
                line.iter_mut().zip(filter).for_each(|(x, &by)| *x = conjugate(multiply(*x, by)));
                halving(line, roots);
                line.truncate(len);
                let scaled = |x: Complex| x.map(|part| part / filter.len() as f64);
                line.iter_mut().zip(chirp).for_each(|(x, &by)| *x = scaled(multiply(conjugate(*x), by)));
            }
        }
    }
}

fn halving(line: &mut [Complex], roots: &[Complex]) {
    let bits = line.len().ilog2();
    for at in 1..line.len() {
        let mirror = at.reverse_bits() >> (usize::BITS - bits);
        if at < mirror {
            line.swap(at, mirror);
        }
    }
    for half in (0..bits).map(|level| 1 << level) {
        for pair in line.chunks_exact_mut(2 * half) {
            let (low, high) = pair.split_at_mut(half);
            for ((low, high), &root) in low.iter_mut().zip(high).zip(roots.iter().step_by(roots.len() / half)) {
                let ([a, b], [c, d]) = (*low, multiply(*high, root));
                (*low, *high) = ([a + c, b + d], [a - c, b - d]);
            }
        }
    }
}
