//! Functions of `f32` without branches or tables, so that loops over them vectorise. Each is within 2 ULP, but for
//! `logistic`, which is within 3.

/// Adding this rounds a small float to a whole number, and leaves that number in the low bits.
const ROUNDER: f32 = 12_582_912.0;
/// The logarithm of 2 in two parts. The first is short, so that its multiples are exact.
const LN_2: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];

/// The coefficients go from the highest power down.
#[inline(always)]
fn polynomial<const N: usize>(x: f32, coefficients: [f32; N]) -> f32 {
    coefficients[1..].iter().fold(coefficients[0], |sum, coefficient| sum * x + coefficient)
}

/// Keeps a NaN in `x`, and is one instruction.
#[inline(always)]
fn at_most(x: f32, bound: f32) -> f32 {
    if bound < x { bound } else { x }
}

/// `(m, n)` such that `exp(x)` is `m * 2^n`. Only the low 22 bits of `n` count.
#[inline(always)]
fn exp_parts(x: f32) -> (f32, u32) {
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let whole = shifted - ROUNDER;
    let r = x - whole * LN_2[0] - whole * LN_2[1];
    let tail = polynomial(r, [1.381_461e-3, 8.368_71e-3, 4.166_839e-2, 0.166_665_21, 0.499_999_94]);
    (tail * (r * r) + r + 1.0, shifted.to_bits())
}

/// `exp(x)` where that is a normal number.
#[inline(always)]
fn exp_normal(x: f32) -> f32 {
    let (mantissa, exponent) = exp_parts(x);
    mantissa * f32::from_bits((exponent << 23).wrapping_add(1f32.to_bits()))
}

#[inline(always)]
pub(super) fn exp(x: f32) -> f32 {
    // Arithmetic that underflows is slow, so what would round to zero is replaced before it gets there.
    let vanishes = x < -104.0;
    let (mantissa, exponent) = exp_parts(if vanishes { 0.0 } else { at_most(x, 89.0) });
    // Scaling in two steps reaches both infinity and the subnormals.
    let half = exponent >> 1 << 23;
    let scale = |bits: u32| f32::from_bits(bits.wrapping_add(1f32.to_bits()));
    if vanishes { 0.0 } else { mantissa * scale(half) * scale((exponent << 23).wrapping_sub(half)) }
}

#[inline(always)]
pub(super) fn log(x: f32) -> f32 {
    const ROOT_HALF: u32 = std::f32::consts::FRAC_1_SQRT_2.to_bits();
    let (normal, bias) = if x < f32::MIN_POSITIVE { (x * 8_388_608.0, 23.0) } else { (x, 0.0) };
    let offset = normal.to_bits().wrapping_sub(ROOT_HALF);
    let exponent = (offset as i32 >> 23) as f32 - bias;
    let f = f32::from_bits((offset & 0x7F_FFFF) + ROOT_HALF) - 1.0;
    // log(1 + f) is 2 atanh(s).
    let s = f / (2.0 + f);
    let series = s * s * polynomial(s * s, [2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0]);
    let half_square = 0.5 * f * f;
    let result = s * (half_square + series) + exponent * LN_2[1] - half_square + f + exponent * LN_2[0];
    let special = if x == 0.0 { f32::NEG_INFINITY } else { f32::NAN };
    let result = if x == f32::INFINITY { x } else { result };
    if x > 0.0 { result } else { special }
}

#[inline(always)]
pub(super) fn tanh(x: f32) -> f32 {
    let (size, square) = (x.abs(), x * x);
    let series = polynomial(square, [-5.704_988_7e-3, 2.063_908_8e-2, -5.373_971_5e-2, 0.133_314_42, -0.333_332_8]);
    let small = series * square * size + size;
    let large = 1.0 - 2.0 / (exp_normal(at_most(size + size, 20.0)) + 1.0);
    (if size < 0.625 { small } else { large }).copysign(x)
}

#[inline(always)]
pub(super) fn logistic(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x))
}

#[inline(always)]
pub(super) fn rsqrt(x: f32) -> f32 {
    1.0 / x.sqrt()
}

#[inline(always)]
pub(super) fn erf(x: f32) -> f32 {
    libm::erff(x)
}
