//! Factorisations and solves, computed in complex `f64` and rounded once, and Fourier transforms.

use irpad_eval::{Compiler, Elem, Prim, Sign, Tensor, exec, kernels};
use irpad_ir::prelude::*;
use num_complex::Complex64;

use super::{axes, refuse_quantized};
use crate::attrs::{FftType, Transposition};
use crate::ops::{Cholesky, Fft, TriangularSolve};

const WIDE: Elem = Elem::Complex(FloatFormat::F64);

/// A batch of matrices, which may be seen transposed.
struct Matrices {
    numbers: Vec<Complex64>,
    rows: usize,
    columns: usize,
    steps: [usize; 2],
}

impl Matrices {
    fn read(cx: &exec::Context, tensor: &Tensor, is_transposed: bool) -> exec::Result<Matrices> {
        let wide = kernels::elementwise(cx, Prim::Convert(Sign::Signed, WIDE), &[tensor])?.dense(cx)?;
        let parts: &[f64] = bytemuck::try_cast_slice(wide.bytes()).unwrap_or_default();
        let numbers = parts.chunks_exact(2).take(tensor.len()).map(|pair| Complex64::new(pair[0], pair[1])).collect();
        let (rows, columns) = (tensor.dim(tensor.rank() as i64 - 2)?, tensor.dim(tensor.rank() as i64 - 1)?);
        Ok(match is_transposed {
            false => Matrices { numbers, rows, columns, steps: [columns, 1] },
            true => Matrices { numbers, rows: columns, columns: rows, steps: [1, columns] },
        })
    }

    fn count(&self) -> usize {
        self.numbers.len() / (self.rows * self.columns).max(1)
    }

    fn at(&mut self, matrix: usize, row: usize, column: usize) -> &mut Complex64 {
        &mut self.numbers[matrix * self.rows * self.columns + row * self.steps[0] + column * self.steps[1]]
    }

    fn rounded_like(&self, cx: &exec::Context, like: &Tensor) -> exec::Result<Tensor> {
        let wide = Tensor::build(cx, WIDE, like.shape(), |bytes| {
            let parts = self.numbers.iter().flat_map(|number| [number.re, number.im]);
            bytes.chunks_exact_mut(8).zip(parts).for_each(|(out, part)| out.copy_from_slice(&part.to_le_bytes()));
            Ok(())
        })?;
        kernels::elementwise(cx, Prim::Convert(Sign::Signed, like.elem()), &[&wide])
    }
}

/// The sum of products, in order. The first factors are conjugated if `sign` is -1.
fn dot(a: &[Complex64], sign: f64, b: &[Complex64]) -> Complex64 {
    let (mut re, mut im, mut k) = (0.0, 0.0, 0);
    // A plain loop, since the page's engine is built without inlining.
    while k < a.len() && k < b.len() {
        re += a[k].re * b[k].re - sign * a[k].im * b[k].im;
        im += a[k].re * b[k].im + sign * a[k].im * b[k].re;
        k += 1;
    }
    Complex64::new(re, im)
}

/// A matrix that is not positive definite gives NaNs. The other triangle is zero.
pub fn cholesky(op: Op, c: &mut Compiler) -> Result {
    refuse_quantized(op, c.ir)?;
    let is_upper = !Cholesky(op).lower(c.ir);
    c.define_kernel(op, move |cx, [input]| {
        let mut a = Matrices::read(cx, &input, is_upper)?;
        exec::ensure!(a.rows == a.columns, "needs square matrices, not the shape {:?}", input.shape());
        cx.charge_each(input.len(), a.rows as u64 / 4 + 1)?;
        let mut rows = vec![Vec::new(); if input.is_empty() { 0 } else { a.rows }];
        for m in 0..a.count() {
            rows.iter_mut().for_each(Vec::clear);
            for j in 0..a.rows {
                for i in j..a.rows {
                    let rest = *a.at(m, i, j) - dot(&rows[j], -1.0, &rows[i]);
                    if i == j {
                        *a.at(m, j, j) = rest.re.sqrt().into();
                    } else {
                        *a.at(m, i, j) = rest / a.at(m, j, j).re;
                        *a.at(m, j, i) = Complex64::ZERO;
                        rows[i].push(*a.at(m, i, j));
                    }
                }
            }
        }
        a.rounded_like(cx, &input)
    })
}

pub fn triangular_solve(op: Op, c: &mut Compiler) -> Result {
    refuse_quantized(op, c.ir)?;
    let (ir, solve) = (c.ir, TriangularSolve(op));
    let (is_right, is_unit, transposition) = (!solve.left_side(ir), solve.unit_diagonal(ir), solve.transpose_a(ir));
    // `x a = b` is solved as the transposes, `a' x' = b'`.
    let is_transposed = (transposition != Transposition::None) != is_right;
    let is_lower = solve.lower(ir) != is_transposed;
    c.define_kernel(op, move |cx, [matrices, sides]| {
        let (mut a, mut x) = (Matrices::read(cx, &matrices, is_transposed)?, Matrices::read(cx, &sides, is_right)?);
        let (n, batch) = (a.rows, ..matrices.rank() - 2);
        let fits = a.columns == n && x.rows == n && Some(&matrices.shape()[batch]) == sides.shape().get(batch);
        exec::ensure!(fits, "cannot solve with the shapes {:?} and {:?}", matrices.shape(), sides.shape());
        cx.charge_each(sides.len(), n as u64 / 2 + 1)?;
        if transposition == Transposition::Adjoint {
            a.numbers.iter_mut().for_each(|number| *number = number.conj());
        }
        let row = |step: usize| if is_lower { step } else { n - 1 - step };
        for m in 0..x.count() {
            let mut solved = vec![Vec::new(); x.columns];
            for step in 0..n {
                let i = row(step);
                let factors: Vec<_> = (0..step).map(|k| *a.at(m, i, row(k))).collect();
                let pivot = if is_unit { Complex64::ONE } else { *a.at(m, i, i) };
                for (column, solved) in solved.iter_mut().enumerate() {
                    let rest = *x.at(m, i, column) - dot(&factors, 1.0, solved);
                    *x.at(m, i, column) = if pivot.im == 0.0 { rest / pivot.re } else { rest / pivot };
                    solved.push(*x.at(m, i, column));
                }
            }
        }
        x.rounded_like(cx, &sides)
    })
}

pub fn fft(op: Op, c: &mut Compiler) -> Result {
    let kind = match Fft(op).fft_type(c.ir) {
        FftType::Fft => kernels::Fft::Forward,
        FftType::Ifft => kernels::Fft::Inverse,
        FftType::Rfft => kernels::Fft::RealForward,
        FftType::Irfft => kernels::Fft::RealInverse,
    };
    let lengths = axes(Fft(op).fft_length(c.ir));
    c.define_kernel(op, move |cx, [operand]| kernels::fft(cx, &operand, kind, &lengths))
}
