//! The formulas of the inverse and hyperbolic functions, and of those that work on bits.

use std::f64::consts::{LN_2, PI, SQRT_2};

use irpad_ir::prelude::*;

use super::formula::Term;

/// Computes a function in `f32` at least.
pub fn widened<'f>(x: Term<'f>, function: fn(Term<'f>) -> Term<'f>) -> Term<'f> {
    function(widen(x)).convert(x.element)
}

pub fn widen(x: Term) -> Term {
    if x.format().width() < 32 { x.convert(Type::F32) } else { x }
}

/// `sqrt(a * a + b * b)` without overflow, for numbers that are not negative.
fn hypot<'f>(a: Term<'f>, b: Term<'f>) -> Term<'f> {
    let (large, small) = (a.max(b), a.min(b));
    let ratio = small / large;
    let square = ratio * ratio;
    let root = (1.0 + square).sqrt();
    let unequal = (root.eq(1.0) & square.gt(0.0)).select(large + large * square / 2.0, large * root);
    large.eq(small).select(SQRT_2 * large, unequal)
}

/// What the complex arcsine and arccosine share: the tangent of the arcsine's real part is `re / first`, and its
/// imaginary part has the magnitude `second`. From Hull, Fairgrieve and Tang, "Implementing the complex arcsine and
/// arccosine functions using exception handling".
fn arc_parts<'f>(re: Term<'f>, im: Term<'f>) -> (Term<'f>, Term<'f>) {
    let (x, y) = (re.abs(), im.abs());
    let (huge, tiny) = (x.largest().sqrt() / 8.0, x.like(2f64.powi(x.format().min_exponent())).sqrt() * 4.0);
    let (above, below, yy) = (x + 1.0, x - 1.0, y * y);
    let (r, s) = (hypot(above, y), hypot(below.abs(), y));
    let a = 0.5 * (r + s);
    let (mean, outer, sum, difference) = (0.5 * (a + x), r + above, s + below, s - below);
    let moderate = x.le(1.0).select((mean * (yy / outer + difference)).sqrt(), y * (mean / outer + mean / sum).sqrt());
    let first = x.max(y).ge(huge).select(y, moderate);

    let limit = x.lt(huge * 1e12).select(huge * 1e-6, huge * 100.0);
    let is_tall = y.ge(limit);
    let (large, slope) = (is_tall.select(y, x), (is_tall & y.ne(f64::INFINITY)).select(x / y, x.like(0.0)));
    let asymptote = LN_2 + large.log() + 0.5 * (slope * slope).log1p();
    let (is_flat, half_yy) = (y.lt(tiny) & x.lt(1.0), 0.5 * yy);
    let inside = a.le(1.5).select(half_yy / outer + half_yy / difference, a - 1.0);
    let excess = is_flat.select(-(above * below / (a + 1.0)), x.ge(1.0).select(half_yy / outer + 0.5 * sum, inside));
    let root = (excess * (a + 1.0)).sqrt();
    let near = is_flat.select(y / root, (excess + root).log1p());
    (first, large.ge(is_tall.select(limit, huge)).select(asymptote, near))
}

/// `magnitude`, negated where `sign` is negative.
fn signed_by<'f>(magnitude: Term<'f>, sign: Term<'f>) -> Term<'f> {
    sign.lt(0.0).select(-magnitude, magnitude)
}

pub fn arc_kernel(z: Term) -> Term {
    let (first, second) = arc_parts(z.real(), z.imag());
    first.complex(second)
}

pub fn asin(x: Term) -> Term {
    if !x.is_complex() {
        let half = x.atan2(1.0 + ((1.0 - x) * (1.0 + x)).sqrt());
        return half + half;
    }
    let (re, im) = (x.real(), x.imag());
    let (first, second) = arc_parts(re, im);
    re.atan2(first).complex(signed_by(second, im))
}

pub fn acos(x: Term) -> Term {
    if !x.is_complex() {
        return ((1.0 - x) * (1.0 + x)).sqrt().atan2(x);
    }
    let (re, im) = (x.real(), x.imag());
    let (first, second) = arc_parts(re, im);
    first.atan2(re).complex(signed_by(-second, im))
}

pub fn asinh(x: Term) -> Term {
    if !x.is_complex() {
        let size = x.abs();
        let square = size * size;
        let moderate = (size + square / (1.0 + (1.0 + square).sqrt())).log1p();
        return x.sign() * size.ge(x.largest().sqrt()).select(LN_2 + size.log(), moderate);
    }
    let (re, im) = (x.real(), x.imag());
    let (first, second) = arc_parts(im, re);
    signed_by(second, re).complex(im.atan2(first))
}

pub fn acosh(x: Term) -> Term {
    if !x.is_complex() {
        let root = (x - 1.0).sqrt();
        return x.ge(x.largest() / 2.0).select(LN_2 + x.log(), (root * ((x + 1.0).sqrt() + root)).log1p());
    }
    let (re, im) = (x.real(), x.imag());
    let (first, second) = arc_parts(re, im);
    second.complex(signed_by(first.atan2(re), im))
}

/// The parts of the complex inverse hyperbolic tangent.
fn atanh_parts<'f>(x: Term<'f>, y: Term<'f>) -> (Term<'f>, Term<'f>) {
    let direction = |of: Term<'f>| of.ge(0.0).select(of.like(1.0), of.like(-1.0));
    let (size, height, scale) = (x.abs(), y.abs(), 2f64.powi(x.format().precision() as i32) + 2.0);
    let (is_moderate, gap, yy) = (size.lt(scale * scale) & height.lt(scale * scale), 1.0 - size, y * y);
    let is_infinite = size.eq(f64::INFINITY) | height.eq(f64::INFINITY);
    let steep = is_infinite.select(x.like(0.0), 1.0 / (size / y + y / size) / y);
    let ratio = is_moderate.select(size / (gap * gap + yy), (height * scale).lt(size).select(1.0 / size, steep));
    let angle = is_moderate.select((y + y).atan2(gap * (1.0 + size) - yy), direction(y) * PI);
    (direction(x) * (4.0 * ratio).log1p() * 0.25, angle * 0.5)
}

pub fn atanh(x: Term) -> Term {
    if !x.is_complex() {
        return x.abs().gt(1.0).select(x.like(f64::NAN), (x.log1p() - (-x).log1p()) * 0.5);
    }
    let (re, im) = atanh_parts(x.real(), x.imag());
    re.complex(im)
}

pub fn atan(x: Term) -> Term {
    if !x.is_complex() {
        return x.atan2(1.0);
    }
    let (re, im) = atanh_parts(-x.imag(), x.real());
    im.complex(-re)
}

/// Half of `exp(x)` and of `exp(-x)`, halved in the exponent so that neither overflows early.
fn half_exponentials(x: Term) -> (Term, Term) {
    ((x - LN_2).exp(), (-LN_2 - x).exp())
}

pub fn cosh(x: Term) -> Term {
    let (rising, falling) = half_exponentials(x);
    rising + falling
}

pub fn sinh(x: Term) -> Term {
    let (rising, falling) = half_exponentials(x);
    if x.is_complex() {
        return rising - falling;
    }
    let small = x.expm1();
    x.abs().lt(1.0).select(0.5 * (small + small / (small + 1.0)), rising - falling)
}

pub fn square(x: Term) -> Term {
    if !x.is_complex() {
        return x * x;
    }
    let re = x.real();
    let (is_finite, size, im) = (re.finite(), re.abs(), x.imag());
    let real = (is_finite & size.eq(im.abs())).select(re.like(0.0), (re - im) * (re + im));
    real.complex(re.like(2.0) * (re * im))
}

pub fn conj(x: Term) -> Term {
    if x.is_complex() { x.real().complex(-x.imag()) } else { x }
}

pub fn next_after<'f>(x: Term<'f>, y: Term<'f>) -> Term<'f> {
    let width = x.format().width();
    let [from, to, nan] = [x, y, x.like(f64::NAN)].map(|float| float.bitcast(x.cx().int_type(width)));
    let (sign, rest) = (from.bits(1 << (width - 1)), from.bits(!(1 << (width - 1))));
    let (size, goal, goal_sign) = (from & rest, to & rest, to & sign);
    let step = (size.gt(goal) | (from & sign).ne(goal_sign)).select(from.bits(-1), from.bits(1));
    let moved = size.eq(0.0).select(goal.eq(0.0).select(to, goal_sign | from.bits(1)), from + step);
    (x.ne(x) | y.ne(y)).select(nan, x.eq(y).select(to, moved)).bitcast(x.element)
}

/// The high word of a product of two `ui64`, from the products of their halves.
fn long_product<'f>(a: Term<'f>, b: Term<'f>) -> Term<'f> {
    let (high, low) = (|x: Term<'f>| x.shift_unsigned(32.0), |x: Term<'f>| x & x.bits(0xFFFF_FFFF));
    let (a1, b1) = (high(a), high(b));
    let (top, a0) = (a1 * b1, low(a));
    let (cross, b0) = (a0 * b1, low(b));
    let middle = cross + high(a0 * b0);
    top + high(middle) + high(a1 * b0 + low(middle))
}

pub fn mulhi<'f>(a: Term<'f>, b: Term<'f>) -> Term<'f> {
    let (cx, (width, sign)) = (a.cx(), a.element.as_int(a.cx()).unwrap_or((64, Signedness::Signless)));
    if width < 64 {
        let wide = cx.ty(TypeKind::Int { width: 2 * width, sign });
        let (product, by) = (a.convert(wide) * b.convert(wide), f64::from(width));
        return if sign == Signedness::Unsigned { product.shift_unsigned(by) } else { product.shift_signed(by) }
            .convert(a.element);
    }
    let word = cx.ty(TypeKind::Int { width, sign: Signedness::Unsigned });
    let (x, y) = (a.convert(word), b.convert(word));
    let high = long_product(x, y);
    if sign == Signedness::Unsigned {
        return high;
    }
    (high - a.lt(0.0).select(y, y.like(0.0)) - b.lt(0.0).select(x, x.like(0.0))).convert(a.element)
}
