//! The primitives on complex numbers.
//!
//! Sums and products round each step in the element's format. Everything else is computed in `f64` and rounded once.

use std::cmp::Ordering;

use irpad_numeric::Float;
use libm::{atan2, cos, cosh, exp, expm1, hypot, log, log1p, sin, sinh, sqrt};

use super::Prim::{self, *};
use super::{Outcome, Undefined};
use crate::Scalar;

type Parts = (Float, Float);

pub(super) fn compare(a: Parts, b: Parts) -> Option<Ordering> {
    a.0.compare(&b.0).and_then(|order| if order.is_eq() { a.1.compare(&b.1) } else { Some(order) })
}

pub(super) fn unary(prim: Prim, re: Float, im: Float) -> Outcome {
    let z = C(re.to_f64(), im.to_f64());
    let real = |value| Ok(Float::from_f64(re.format(), value).into());
    let result = match prim {
        Real => return Ok(re.into()),
        Imag => return Ok(im.into()),
        Neg => return Ok(Scalar::Complex(re.neg(), im.neg())),
        Conj => return Ok(Scalar::Complex(re, im.neg())),
        Abs => return real(z.abs()),
        Angle => return real(z.angle()),
        Signum if z.abs() == 0.0 => z,
        Signum => C(z.0 / z.abs(), z.1 / z.abs()),
        Sqrt => z.sqrt(),
        Rsqrt => ONE.div(z.sqrt()),
        Cbrt => C::polar(libm::cbrt(z.abs()), z.angle() / 3.0),
        Exp => z.exp(),
        Expm1 => z.expm1(),
        Log => z.log(),
        Log1p => z.log1p(),
        Logistic => ONE.div(ONE.add(C(-z.0, -z.1).exp())),
        Sin => C(times(sin(z.0), cosh(z.1)), times(sinh(z.1), cos(z.0))),
        Cos => C(cos(z.0) * cosh(z.1), -times(sin(z.0), sinh(z.1))),
        Tan => z.times_i().tanh().over_i(),
        Tanh => z.tanh(),
        _ => return Err(Undefined::Type),
    };
    Ok(result.rounded_like(re))
}

pub(super) fn binary(prim: Prim, x @ (a, b): Parts, y @ (c, d): Parts) -> Outcome {
    let (z, w) = (C(a.to_f64(), b.to_f64()), C(c.to_f64(), d.to_f64()));
    let (re, im) = match prim {
        Add => (a.add(&c), b.add(&d)),
        Sub => (a.sub(&c), b.sub(&d)),
        Mul => (a.mul(&c).sub(&b.mul(&d)), a.mul(&d).add(&b.mul(&c))),
        Min(_) if compare(x, y) == Some(Ordering::Less) => x,
        Max(_) if compare(x, y) == Some(Ordering::Greater) => x,
        Min(_) | Max(_) => y,
        Div => return Ok(z.div(w).rounded_like(a)),
        Pow => return Ok(z.pow(w).rounded_like(a)),
        Atan2 => return Ok(w.add(z.times_i()).div(w.mul(w).add(z.mul(z)).sqrt()).log().over_i().rounded_like(a)),
        _ => return Err(Undefined::Type),
    };
    Ok(Scalar::Complex(re, im))
}

#[derive(Clone, Copy)]
struct C(f64, f64);

const ONE: C = C(1.0, 0.0);

/// A product in which an exact zero on the left stays zero, even against an infinity.
fn times(a: f64, b: f64) -> f64 {
    if a == 0.0 && !b.is_finite() { a } else { a * b }
}

impl C {
    fn rounded_like(self, part: Float) -> Scalar {
        Scalar::Complex(Float::from_f64(part.format(), self.0), Float::from_f64(part.format(), self.1))
    }

    fn polar(radius: f64, angle: f64) -> Self {
        if radius == 0.0 && !angle.is_finite() {
            C(0.0, 0.0)
        } else {
            C(radius * cos(angle), times(sin(angle), radius))
        }
    }

    fn abs(self) -> f64 {
        hypot(self.0, self.1)
    }

    fn angle(self) -> f64 {
        atan2(self.1, self.0)
    }

    fn times_i(self) -> Self {
        C(-self.1, self.0)
    }

    fn over_i(self) -> Self {
        C(self.1, -self.0)
    }

    fn add(self, other: Self) -> Self {
        C(self.0 + other.0, self.1 + other.1)
    }

    fn mul(self, other: Self) -> Self {
        C(self.0 * other.0 - self.1 * other.1, self.0 * other.1 + self.1 * other.0)
    }

    fn is_infinite(self) -> bool {
        self.0.is_infinite() || self.1.is_infinite()
    }

    /// Smith's method, with the zeros and infinities of C's Annex G.
    fn div(self, other: Self) -> Self {
        let (C(a, b), C(c, d)) = (self, other);
        let direction = |x: f64| f64::from(u8::from(x.is_infinite())).copysign(x);
        let scaled = |z: C, by: f64| C(z.0 * by, z.1 * by);
        if c == 0.0 && d == 0.0 {
            scaled(self, f64::INFINITY.copysign(c))
        } else if self.is_infinite() && c.is_finite() && d.is_finite() {
            scaled(C(direction(a), direction(b)).mul(C(c, -d)), f64::INFINITY)
        } else if other.is_infinite() && a.is_finite() && b.is_finite() {
            scaled(self.mul(C(direction(c), -direction(d))), 0.0)
        } else if c.abs() >= d.abs() {
            let ratio = d / c;
            C((a + b * ratio) / (c + d * ratio), (b - a * ratio) / (c + d * ratio))
        } else {
            let ratio = c / d;
            C((a * ratio + b) / (c * ratio + d), (b * ratio - a) / (c * ratio + d))
        }
    }

    fn sqrt(self) -> Self {
        let C(x, y) = self;
        if y.is_infinite() {
            return C(f64::INFINITY, y);
        }
        if x == 0.0 && y == 0.0 {
            return C(0.0, y);
        }
        // Scaling by an even power of two keeps the sum finite and normal.
        let scale = if x.abs().max(y.abs()) > 1.0 { 0.5 } else { 4_294_967_296.0 };
        let large = sqrt(0.5 * (x.abs() * scale * scale + hypot(x * scale * scale, y * scale * scale))) / scale;
        let small = y.abs() / (2.0 * large);
        if x >= 0.0 { C(large, small.copysign(y)) } else { C(small, large.copysign(y)) }
    }

    fn exp(self) -> Self {
        Self::polar(exp(self.0), self.1)
    }

    fn expm1(self) -> Self {
        let half_sine = sin(self.1 / 2.0);
        C(expm1(self.0) * cos(self.1) - 2.0 * half_sine * half_sine, self.exp().1)
    }

    fn log(self) -> Self {
        let (large, small) = (self.0.abs().max(self.1.abs()), self.0.abs().min(self.1.abs()));
        let radius = self.abs();
        if radius.is_subnormal() || (radius.is_infinite() && !self.is_infinite()) {
            // The radius lost digits or overflowed, but the ratio of the parts does neither.
            return C(log(large) + 0.5 * log1p((small / large) * (small / large)), self.angle());
        }
        let near_one = (0.7..1.5).contains(&radius);
        C(if near_one { 0.5 * log1p((large - 1.0) * (large + 1.0) + small * small) } else { log(radius) }, self.angle())
    }

    fn log1p(self) -> Self {
        let (C(x, y), shifted) = (self, C(1.0 + self.0, self.1));
        if self.abs() < 0.5 { C(0.5 * log1p(x * (2.0 + x) + y * y), shifted.angle()) } else { shifted.log() }
    }

    /// Kahan's formula.
    fn tanh(self) -> Self {
        let C(x, y) = self;
        if x.abs() > 22.0 {
            return C(1f64.copysign(x), times(exp(-2.0 * x.abs()), 4.0 * sin(y) * cos(y)));
        }
        let (tangent, sine) = (libm::tan(y), sinh(x));
        let secant_squared = 1.0 + tangent * tangent;
        let denominator = 1.0 + secant_squared * sine * sine;
        C(secant_squared * sqrt(1.0 + sine * sine) * sine / denominator, tangent / denominator)
    }

    fn pow(self, exponent: Self) -> Self {
        match (self, exponent) {
            (_, C(0.0, 0.0)) => ONE,
            (C(0.0, 0.0), C(real, _)) if real > 0.0 => C(0.0, 0.0),
            (_, C(real, 0.0)) => Self::polar(libm::pow(self.abs(), real), real * self.angle()),
            _ => exponent.mul(self.log()).exp(),
        }
    }
}
