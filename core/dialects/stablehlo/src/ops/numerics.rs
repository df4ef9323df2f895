//! Batch normalisation, linear algebra, Fourier transforms and random numbers.

use irpad_eval::Eval;
use irpad_ir::prelude::*;

use super::dynamic::shaped_by;
use super::{computes, effectful};
use crate::attrs::{Distribution, FftType, Ints, RngAlgorithm, Transposition};
use crate::eval::{linear_algebra, normalization, random};
use crate::rules::*;
use crate::shape::*;
use crate::syntax::{SAME_TYPE, WORD};
use crate::types::*;

schema! {
    BatchNormInference {
        operands { input: REALS, scale: FEATURES, offset: FEATURES, mean: FEATURES, variance: FEATURES }
        results { result: REALS }
        properties { epsilon: F32Attr, feature_index: I64Attr }
    }
    BatchNormTraining {
        operands { input: REALS, scale: FEATURES, offset: FEATURES }
        results { output: REALS, batch_mean: FEATURES, batch_var: FEATURES }
        properties { epsilon: F32Attr, feature_index: I64Attr }
    }
    BatchNormGrad {
        operands { input: REALS, scale: FEATURES, mean: FEATURES, variance: FEATURES, grad_output: REALS }
        results { grad_operand: REALS, grad_scale: FEATURES, grad_offset: FEATURES }
        properties { epsilon: F32Attr, feature_index: I64Attr }
    }
    Cholesky {
        operands { a: INEXACT }
        results { result: INEXACT }
        properties { lower[?]: BoolAttr = "false" }
        syntax "operands (`,` `lower` `=` $lower^)? attr-dict `:` custom<SameType>()" directives [&SAME_TYPE]
    }
    TriangularSolve {
        operands { a: INEXACT, b: INEXACT }
        results { result: INEXACT }
        properties { left_side: BoolAttr, lower: BoolAttr, unit_diagonal: BoolAttr, transpose_a: Transposition }
    }
    Fft {
        operands { input: INEXACT }
        results { result: INEXACT }
        properties { fft_type: FftType, fft_length: Ints }
        syntax "$input `,` `type` `=` custom<Word>($fft_type) `,` `length` `=` $fft_length attr-dict
            `:` functional-type(operands, results)" directives [&WORD]
    }
    Rng {
        operands { a: SCALAR, b: SCALAR, shape: EXTENTS }
        results { result: VALUES }
        properties { rng_distribution: Distribution }
        syntax "operands `,` `distribution` `=` custom<Word>($rng_distribution) attr-dict
            `:` functional-type(operands, results)" directives [&WORD]
    }
    RngBitGenerator {
        operands { initial_state: VALUES }
        results { output_state: VALUES, output: VALUES }
        properties { rng_algorithm: RngAlgorithm }
        syntax "$initial_state `,` `algorithm` `=` custom<Word>($rng_algorithm) attr-dict
            `:` functional-type(operands, results)" directives [&WORD]
    }
}

ops! {
    /// Normalises each feature by a given mean and variance, then scales and offsets it.
    BATCH_NORM_INFERENCE = computes("stablehlo.batch_norm_inference", BatchNormInference::SCHEMA, batch_norm)
        .with(&Eval(normalization::inference));
    /// Normalises each feature by its own mean and variance, and gives those too.
    BATCH_NORM_TRAINING = computes("stablehlo.batch_norm_training", BatchNormTraining::SCHEMA, batch_norm)
        .names(Op::name_results_after_fields)
        .with(&Eval(normalization::training));
    /// The gradients of `batch_norm_training`.
    BATCH_NORM_GRAD = computes("stablehlo.batch_norm_grad", BatchNormGrad::SCHEMA, batch_norm)
        .names(Op::name_results_after_fields)
        .with(&Eval(normalization::gradient));
    /// The triangular factor of each positive definite matrix.
    CHOLESKY = computes("stablehlo.cholesky", Cholesky::SCHEMA, cholesky).with(&Eval(linear_algebra::cholesky));
    /// Solves systems of linear equations whose matrices are triangular.
    TRIANGULAR_SOLVE = computes("stablehlo.triangular_solve", TriangularSolve::SCHEMA, triangular_solve)
        .with(&Eval(linear_algebra::triangular_solve));
    /// The Fourier transform of the last dimensions, or its inverse.
    FFT = computes("stablehlo.fft", Fft::SCHEMA, fft).with(&Eval(linear_algebra::fft));
    /// Random numbers from a hidden state. Deprecated for `rng_bit_generator`.
    RNG = effectful("stablehlo.rng", Rng::SCHEMA, rng).with(&Eval(random::rng));
    /// Random bits from a state, and the next state.
    RNG_BIT_GENERATOR = computes("stablehlo.rng_bit_generator", RngBitGenerator::SCHEMA, bit_generator)
        .names(Op::name_results_after_fields)
        .with(&Eval(random::bit_generator));
}

fn batch_norm(op: Op, q: &Query) -> Result<Types> {
    let ([operand, scale], feature) = (Ranked::operands(op, q), I64Attr::verified(q, op.property(q, "feature_index")));
    in_range("C1", "feature_index", &[feature], operand.rank())?;
    let is_gradient = op.is(q, &BATCH_NORM_GRAD);
    for (at, other) in types_of(q, op.operands(q)).into_iter().enumerate().skip(1) {
        same_elements("C2", q, operand.ty, other)?;
        if is_gradient && at == 4 {
            same_shape("C3", q, operand.ty, other)?;
        } else {
            same_shape("C4", q, scale.ty, other)?;
            let (id, given) = (if is_gradient { "C5" } else { ["C3", "C4", "C5", "C6"][at - 1] }, other.extent(q, 0));
            same_size(id, ("a feature count", operand.size(feature)), ("per-feature values of a length", given))?;
        }
    }
    let features = tensor_type(q, &[operand.extent(feature)], operand.element);
    let types = &[operand.ty, features, features][..op.def(q).schema.results.len()];
    gives_all(if is_gradient { "C3" } else { "C7" }, op, q, types.into())
}

fn square_matrices(ids: [&str; 2], a: Ranked) -> Result {
    let rank = a.rank() as i64;
    require!(ids[0], rank >= 2, "needs matrices, but has the shape {}", a.show());
    same_size(ids[1], ("matrices with a height", a.size(rank - 2)), ("a width", a.size(rank - 1)))
}

fn cholesky(op: Op, q: &Query) -> Result<Types> {
    let [a] = Ranked::operands(op, q);
    square_matrices(["C2", "C3"], a).and_then(|()| gives("C1", op, q, a.ty))
}

fn triangular_solve(op: Op, q: &Query) -> Result<Types> {
    let ([a, b], solve) = (Ranked::operands(op, q), TriangularSolve(op));
    let rank = a.rank() as i64;
    same_elements("C1", q, a.ty, b.ty)?;
    square_matrices(["C2", "C3"], a)?;
    same_size("C2", ("'a' with a rank", rank), ("'b' with a rank", b.rank() as i64))?;
    let shared = b.size(if solve.left_side(q) { rank - 2 } else { rank - 1 });
    same_size("C3", ("'a' with a side", a.size(rank - 1)), ("'b' with a side", shared))?;
    (0..rank - 2)
        .try_for_each(|at| same_size("C3", ("'a' with a batch", a.size(at)), ("'b' with a batch", b.size(at))))?;
    ensure!(
        solve.transpose_a(q) != Transposition::Invalid,
        "needs NO_TRANSPOSE, TRANSPOSE or ADJOINT in 'transpose_a'"
    );
    gives("C4", op, q, b.ty)
}

fn fft(op: Op, q: &Query) -> Result<Types> {
    let ([operand], kind, lengths) = (Ranked::operands(op, q), Fft(op).fft_type(q), Fft(op).fft_length(q));
    require!("C3", (1..=3).contains(&lengths.len()), "transforms 1 to 3 dimensions, not {}", lengths.len());
    require!("C1", lengths.len() <= operand.rank(), "transforms {} dimensions of {}", lengths.len(), operand.show());
    at_least("C4", "fft_length", lengths, 0)?;
    let (mut extents, mut element) = (operand.extents(), operand.element);
    let is_real = kind == FftType::Rfft;
    let fits = if is_real { matches!(element, Type::F32 | Type::F64) } else { element.is_complex(q) };
    let wanted = if is_real { "f32 or f64" } else { "complex numbers" };
    require!("C2", fits, "takes {wanted} in an {}, not {}", kind.word(), element.show(q));
    if matches!(kind, FftType::Rfft | FftType::Irfft) {
        let (signal, mut spectrum) = (Dims::from(lengths), Dims::from(lengths));
        spectrum[lengths.len() - 1..].iter_mut().filter(|last| **last > 0).for_each(|last| *last = *last / 2 + 1);
        let (from, to) = if is_real { (signal, spectrum) } else { (spectrum, signal) };
        let first = extents.len() - lengths.len();
        for (extent, wanted) in extents[first..].iter().zip(from) {
            same_size("C4", ("an extent", extent.size), ("a length that needs one", wanted))?;
        }
        extents[first..].copy_from_slice(&unbounded(&to));
        element = if is_real { q.complex_type(element) } else { real_part(q, element) };
    }
    gives("C5", op, q, tensor_type(q, &extents, element))
}

fn rng(op: Op, q: &Query) -> Result<Types> {
    let ([a, b], ty) = (Ranked::operands(op, q), shaped_by("C3", op, q, Rng(op).shape(q))?);
    same_elements("C1", q, a.ty, b.ty).and_then(|()| same_elements("C1", q, a.ty, ty))?;
    let is_normal = Rng(op).rng_distribution(q) == Distribution::Normal;
    under("C2", if is_normal { Class::FLOAT } else { Class::FLOAT | Class::BITS }.check(q, ty))?;
    Ok(smallvec![ty])
}

fn bit_generator(op: Op, q: &Query) -> Result<Types> {
    let state = q.type_of(op.operand(q, 0));
    let output = op.results(q).get(1).map(|output| output.ty(q)).filter(|ty| ty.static_shape(q).is_some());
    let output = output.ok_or_else(|| error!("needs an output of a static shape"))?;
    [state, output].into_iter().try_for_each(|ty| (Class::INT | Class::FLOAT).check(q, ty))?;
    gives_all("C1", op, q, smallvec![state, output])
}
