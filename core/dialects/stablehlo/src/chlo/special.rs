//! The formulas of the special functions. They are the published approximations that XLA uses, so the values agree:
//! Cephes for the error and Bessel functions, Giles for the inverse error function, and Lanczos for gamma.

use std::f64::consts::PI;

use irpad_ir::Type;

use super::coefficients::*;
use super::formula::Term;

fn is_double(x: Term) -> bool {
    x.element == Type::F64
}

/// `erf(x)` where `|x| < 1`.
fn erf_near_zero(x: Term) -> Term {
    let square = x * x;
    if is_double(x) {
        x * square.polynomial(&ERF_NEAR_ABOVE) / square.polynomial(&ERF_NEAR_BELOW)
    } else {
        x * square.polynomial(&ERF_NEAR_F32)
    }
}

/// `erfc(x)` where `|x| >= 1`.
fn erfc_far(x: Term) -> Term {
    let (size, square) = (x.abs(), x * x);
    let decay = (-square).exp();
    let (tail, underflow) = if is_double(x) {
        let ratio = |above: &[f64], below: &[f64]| decay * size.polynomial(above) / size.polynomial(below);
        (size.lt(8.0).select(ratio(&ERFC_P, &ERFC_Q), ratio(&ERFC_R, &ERFC_S)), 709.782712893384)
    } else {
        let inverse = 1.0 / square;
        let series = size.lt(2.0).select(inverse.polynomial(&ERFC_P_F32), inverse.polynomial(&ERFC_R_F32));
        (decay * (1.0 / size) * series, 88.72283905206835)
    };
    let tail = square.gt(underflow).select(x.like(0.0), tail);
    x.lt(0.0).select(2.0 - tail, tail)
}

pub fn erf(x: Term) -> Term {
    if is_double(x) {
        return x.abs().lt(1.0).select(erf_near_zero(x), 1.0 - erfc_far(x));
    }
    let x = x.clamp(-4.0, 4.0);
    let square = x * x;
    (x * square.polynomial(&ERF_ABOVE_F32) / square.polynomial(&ERF_BELOW_F32)).clamp(-1.0, 1.0)
}

pub fn erfc(x: Term) -> Term {
    x.abs().lt(1.0).select(1.0 - erf_near_zero(x), erfc_far(x))
}

pub fn erf_inv(x: Term) -> Term {
    let w = -(x * -x).log1p();
    let root = w.sqrt();
    let factor = if is_double(x) {
        let tails =
            w.lt(16.0).select((root - 3.25).polynomial(&ERF_INV_MIDDLE), (root - 5.0).polynomial(&ERF_INV_TAIL));
        w.lt(6.25).select((w - 3.125).polynomial(&ERF_INV_CENTER), tails)
    } else {
        w.lt(5.0).select((w - 2.5).polynomial(&ERF_INV_CENTER_F32), (root - 3.0).polynomial(&ERF_INV_TAIL_F32))
    };
    x.abs().eq(1.0).select(x * f64::INFINITY, factor * x)
}

/// Sums a Chebyshev series by Clenshaw's recurrence.
fn chebyshev<'f>(x: Term<'f>, coefficients: &[f64]) -> Term<'f> {
    let [last, _, earlier] = coefficients.iter().fold([x.like(0.0); 3], |[a, b, _], &next| [x * a - b + next, a, b]);
    (last - earlier) * 0.5
}

pub fn bessel_i1e(x: Term) -> Term {
    // An `f32` needs only the last terms of each series.
    let (size, [near, far]) = (x.abs(), if is_double(x) { [0, 0] } else { [12, 18] });
    let small = size * chebyshev(0.5 * size - 2.0, &BESSEL_NEAR[near..]);
    x.sign() * size.le(8.0).select(small, chebyshev(32.0 / size - 2.0, &BESSEL_FAR[far..]) / size.sqrt())
}

const LANCZOS_G: f64 = 7.0;

/// What the gamma functions share: whether `x` is reflected, `z`, the series, `t = z + g + 1/2` and its log.
fn lanczos(x: Term) -> [Term; 5] {
    let is_reflected = x.lt(0.5);
    let z = is_reflected.select(-x, x - 1.0);
    let series =
        (1..).zip(&LANCZOS[1..]).fold(x.like(LANCZOS[0]), |sum, (at, &weight)| sum + weight / (z + f64::from(at)));
    let shift = LANCZOS_G + 0.5;
    [is_reflected, z, series, shift + z, LOG_LANCZOS_SHIFT + (z / shift).log1p()]
}

pub fn lgamma(x: Term) -> Term {
    let [is_reflected, z, series, t, log_t] = lanczos(x);
    let direct = LOG_ROOT_TWO_PI + (z + 0.5 - t / log_t) * log_t + series.log();
    let size = x.abs();
    let fraction = size - size.floor();
    let log_sine = (PI * fraction.gt(0.5).select(1.0 - fraction, fraction)).sin().log();
    let reflected = log_sine.finite().select(LOG_PI - log_sine - direct, -log_sine);
    size.eq(f64::INFINITY).select(x.like(f64::INFINITY), is_reflected.select(reflected, direct))
}

pub fn digamma(x: Term) -> Term {
    let [is_reflected, z, series, t, log_t] = lanczos(x);
    let slope = (1..).zip(&LANCZOS[1..]).fold(x.like(0.0), |sum, (at, &weight)| {
        let shifted = z + f64::from(at);
        sum - weight / (shifted * shifted)
    });
    let direct = log_t + slope / series - LANCZOS_G / t;
    let angle = PI * (x + (x + 0.5).floor().abs());
    let result = is_reflected.select(direct - PI * angle.cos() / angle.sin(), direct);
    (x.le(0.0) & x.eq(x.floor())).select(x.like(f64::NAN), result)
}

/// Hurwitz's zeta function: ten terms of its series, then the Euler-Maclaurin formula.
pub fn zeta<'f>(x: Term<'f>, q: Term<'f>) -> Term<'f> {
    let (exponent, nan, infinity) = (-x, x.like(f64::NAN), x.like(f64::INFINITY));
    let (sum, last) = (0..9).fold((q.pow(exponent), q), |(sum, base), _| {
        let base = base + 1.0;
        (sum + base.pow(exponent), base)
    });
    let base = last + 1.0;
    let (term, inverse_square) = (base.pow(exponent), 1.0 / (base * base));
    let corrections = (1..=11).rev().zip(EULER_MACLAURIN).fold(x.like(0.0), |sum, (k, weight)| {
        (x + f64::from(2 * k)) * (x + f64::from(2 * k - 1)) * (inverse_square * (sum + weight))
    });
    let whole = sum + term * base / (x - 1.0) + term * (0.5 + x / base * (1.0 / 12.0 + corrections));
    let (is_whole, is_left) = (x.eq(x.floor()), q.le(0.0));
    let result = (x.lt(1.0) | (is_left & !is_whole)).select(nan, term.eq(0.0).select(sum, whole));
    let pole = (is_whole & x.modulo(2.0).eq(0.0)).select(infinity, nan);
    x.eq(1.0).select(infinity, (is_left & q.eq(q.floor())).select(pole, result))
}

pub fn polygamma<'f>(n: Term<'f>, x: Term<'f>) -> Term<'f> {
    let (sign, next) = (2.0 * n.modulo(2.0) - 1.0, n + 1.0);
    let result = n.eq(0.0).select(digamma(x), sign * lgamma(next).exp() * zeta(next, x));
    (n.ne(n.floor()) | n.lt(0.0)).select(x.like(f64::NAN), result)
}
