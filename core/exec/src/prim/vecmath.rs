//! Functions of vectors of `f32`, from sums, products and quotients alone, so that every machine agrees on them.
//! Each is within 2 ULP, but for `tanh` and `logistic`, which are within 3.
//!
//! Each function sets up its constants and returns a closure, to be called in a loop. The polynomials are minimax
//! fits, from the highest power down.

use std::f32::consts::{FRAC_1_SQRT_2, LOG2_E};
use std::hint::black_box;

use bytemuck::cast;

use super::Prim;
use super::lanes::{Kernel, TileFn};

type V = wide::f32x8;
const BYTES: usize = size_of::<V>();

pub(super) fn find(prim: Prim) -> Option<Kernel> {
    // The processor overlaps short chains of dependent instructions better than long ones, so the longest functions
    // take two passes.
    macro_rules! kernel {
        ($first:ident $(, $second:ident)?) => {{
            const TILE: TileFn = |out, [x, ..]| {
                with_tail(out, x, |out, x| {
                    let function = $first();
                    out.iter_mut().zip(x).for_each(|(out, x)| *out = cast(function(cast(*x))));
                    $(
                        let function = $second();
                        out.iter_mut().zip(x).for_each(|(out, x)| *out = cast(function(cast(*x), cast(*out))));
                    )?
                })
            };
            Kernel { word: |x, _, _| Some(on_word(TILE, x)), tile: TILE, reducer: None }
        }};
    }
    Some(match prim {
        Prim::Exp => kernel!(exp),
        Prim::Log => kernel!(log),
        Prim::Tanh => kernel!(tanh_exponential, tanh),
        Prim::Erf => kernel!(erfc_logarithm, erf),
        Prim::Logistic => kernel!(logistic_exponential, logistic),
        _ => return None,
    })
}

/// Extends a loop over whole vectors to any length. The tail is padded, and goes through the same loop.
#[inline(never)]
fn with_tail(out: &mut [u8], x: &[u8], whole: fn(&mut [[u8; BYTES]], &[[u8; BYTES]])) -> bool {
    let (body, tail) = out.as_chunks_mut();
    if !body.is_empty() {
        whole(body, x.as_chunks().0);
    }
    if !tail.is_empty() {
        let (mut padded, mut result): ([u8; BYTES], _) = (cast(V::ONE), [[0; BYTES]]);
        padded[..tail.len()].copy_from_slice(&x[body.len() * BYTES..][..tail.len()]);
        whole(&mut result, &[padded]);
        tail.copy_from_slice(&result[0][..tail.len()]);
    }
    true
}

fn on_word(tile: TileFn, bits: u64) -> u64 {
    let mut result = [0; 4];
    tile(&mut result, [&(bits as u32).to_le_bytes(); 3]);
    u32::from_le_bytes(result).into()
}

/// V8 rebuilds a constant vector at each use, in three instructions. One that it cannot see stays in a register.
#[inline(always)]
fn constants<const N: usize>(values: [f32; N]) -> [V; N] {
    black_box(values).map(V::splat)
}

#[inline(always)]
fn polynomial<const N: usize>(x: V, coefficients: &[V; N]) -> V {
    coefficients[1..].iter().fold(coefficients[0], |sum, &coefficient| sum * x + coefficient)
}

/// The logarithm of 2 in two parts. The first is short, so that its multiples are exact.
const LN_2: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];
/// Adding this rounds a small float to a whole number `n`, and leaves `n + 127` in the low bits.
const ROUNDER: f32 = 12_582_912.0 + 127.0;

/// Gives `(m, n + ROUNDER)`, where `exp(x)` is `(1 + m) * 2^n`.
#[inline(always)]
fn exp_parts() -> impl Fn(V) -> (V, V) {
    let [log2_e, rounder, high, low] = constants([LOG2_E, ROUNDER, LN_2[0], LN_2[1]]);
    let [c6, c5, c4, c3, c2] = constants([0.001_388_252_4, 0.008_366_541, 0.041_667_2, 0.166_665_43, 0.499_999_97]);
    #[inline(always)]
    move |x| {
        let shifted = x * log2_e + rounder;
        let whole = shifted - rounder;
        let r = x - whole * high - whole * low;
        let square = r * r;
        (((c6 * square + (c5 * r + c4)) * square + (c3 * r + c2)) * square + r, shifted)
    }
}

/// `2^n` of `n + ROUNDER`, if that is a normal number.
#[inline(always)]
fn power_of_two(shifted: V) -> V {
    V::from_bits(shifted.to_bits() << 23)
}

#[inline(always)]
fn exp() -> impl Fn(V) -> V {
    let (parts, [one, normal_limit]) = (exp_parts(), constants([1.0, 87.0]));
    #[inline(always)]
    move |x| {
        if x.abs().simd_lt(normal_limit).all() {
            let (fraction, shifted) = parts(x);
            return (fraction + one) * power_of_two(shifted);
        }
        // Arithmetic that underflows is slow, so what would round to zero never gets there.
        let (vanishes, overflows) = (x.simd_lt(V::splat(-104.0)), x.simd_gt(V::splat(89.0)));
        let (fraction, shifted) = parts(x & !(vanishes | overflows));
        // Scaling in two steps reaches both infinity and the subnormals.
        let step = V::splat(64.0).copysign(x);
        let result = (fraction + one) * power_of_two(shifted - step) * power_of_two(step + V::splat(ROUNDER));
        overflows.select(V::splat(f32::INFINITY), result & !vanishes)
    }
}

#[inline(always)]
fn log() -> impl Fn(V) -> V {
    let [least, infinity, root_half, fraction_bits] =
        constants([f32::MIN_POSITIVE, f32::INFINITY, FRAC_1_SQRT_2, f32::from_bits(0x7F_FFFF)]);
    let [half, one, two, high, low] = constants([0.5, 1.0, 2.0, LN_2[0], LN_2[1]]);
    let series = constants([0.298_722_15, 0.399_775_24, 0.666_667_76]);
    #[inline(always)]
    move |x| {
        let ordinary = (x.simd_ge(least) & x.simd_lt(infinity)).all();
        let (mut normal, mut bias) = (x, V::ZERO);
        if !ordinary {
            (normal, bias) = (x.simd_lt(least).select(x * 8_388_608.0, x), x.simd_lt(least) & V::splat(23.0));
        }
        let offset = normal.to_bits() - root_half.to_bits();
        let exponent = (offset.cast_signed() >> 23_i32).round_float() - bias;
        let f = V::from_bits((offset & fraction_bits.to_bits()) + root_half.to_bits()) - one;
        // log(1 + f) is 2 atanh(s).
        let s = f / (two + f);
        let (tail, half_square) = (s * s * polynomial(s * s, &series), half * f * f);
        let result = s * (half_square + tail) + exponent * low - half_square + f + exponent * high;
        if ordinary {
            return result;
        }
        let special = x.simd_eq(V::ZERO).select(-infinity, V::splat(f32::NAN));
        x.simd_gt(V::ZERO).select(x.simd_eq(infinity).select(x, result), special)
    }
}

/// `exp(2 |x|) - 1`.
#[inline(always)]
fn tanh_exponential() -> impl Fn(V) -> V {
    let (parts, [one, saturated]) = (exp_parts(), constants([1.0, 20.0]));
    #[inline(always)]
    move |x| {
        let (fraction, shifted) = parts((x + x).abs().fast_min(saturated));
        let scale = power_of_two(shifted);
        fraction * scale + (scale - one)
    }
}

/// `size` with the sign of `x`, or a NaN if `x` is one. Machines differ in what `fast_min` makes of a NaN.
#[inline(always)]
fn odd(x: V, size: V, sign: V) -> V {
    size | x & sign | x.is_nan()
}

#[inline(always)]
fn tanh() -> impl Fn(V, V) -> V {
    let [two, sign] = constants([2.0, -0.0]);
    move |x, expm1| odd(x, expm1 / (expm1 + two), sign)
}

#[inline(always)]
fn logistic_exponential() -> impl Fn(V) -> V {
    let exp = exp();
    #[inline(always)]
    move |x| exp(-x.abs())
}

#[inline(always)]
fn logistic() -> impl Fn(V, V) -> V {
    let [one] = constants([1.0]);
    move |x, small| x.simd_lt(V::ZERO).select(small, one) / (one + small)
}

/// `log(erfc(|x|))`, from 0.92 on.
#[inline(always)]
fn erfc_logarithm() -> impl Fn(V) -> V {
    let [saturated] = constants([4.0]);
    let series = constants([
        -1.152_170_4e-5,
        3.256_468e-4,
        -3.653_74e-3,
        0.023_785_297,
        -0.106_263_086,
        -0.635_135_95,
        -0.128_652_16,
    ]);
    #[inline(always)]
    move |x| {
        let size = x.abs().fast_min(saturated);
        polynomial(size, &series) * size - size
    }
}

#[inline(always)]
fn erf() -> impl Fn(V, V) -> V {
    let (parts, [one, boundary, sign]) = (exp_parts(), constants([1.0, 0.92, -0.0]));
    let series =
        constants([-0.000_599_935_24, 0.004_994_82, -0.026_767_712, 0.112_818_46, -0.376_124_98, 0.128_379_15]);
    #[inline(always)]
    move |x, logarithm| {
        let (size, (fraction, shifted)) = (x.abs(), parts(logarithm));
        let large = one - (fraction + one) * power_of_two(shifted);
        odd(x, size.simd_lt(boundary).select(polynomial(size * size, &series) * size + size, large), sign)
    }
}
