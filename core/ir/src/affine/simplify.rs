//! The local rules that are applied whenever an affine expression is built. They decide how maps print.

use std::ops::{Add, Mul, Neg, Rem, Sub};
use std::rc::Rc;

use super::AffineExpr::{self, Const, Dim, Symbol};
use super::{AffineOp, Binary};

/// Division towards negative infinity, unless it is undefined.
pub fn floor_div(a: i64, b: i64) -> Option<i64> {
    Some(a.checked_div(b)? - i64::from(a % b != 0 && (a < 0) != (b < 0)))
}

/// Division towards positive infinity, unless it is undefined.
pub fn ceil_div(a: i64, b: i64) -> Option<i64> {
    Some(a.checked_div(b)? + i64::from(a % b != 0 && (a < 0) == (b < 0)))
}

impl AffineOp {
    /// The value on constants, unless it overflows or is undefined.
    pub fn apply(self, a: i64, b: i64) -> Option<i64> {
        match self {
            AffineOp::Add => a.checked_add(b),
            AffineOp::Mul => a.checked_mul(b),
            AffineOp::Mod => (b > 0).then(|| a.rem_euclid(b)),
            AffineOp::FloorDiv => floor_div(a, b),
            AffineOp::CeilDiv => ceil_div(a, b),
        }
    }
}

impl AffineExpr {
    pub fn binary(op: AffineOp, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr {
        if let Some(simpler) = simplify(op, &lhs, &rhs) {
            return simpler;
        }
        let swap = matches!(op, AffineOp::Add | AffineOp::Mul)
            && matches!((&lhs, &rhs), (Dim(a), Dim(b)) | (Symbol(a), Symbol(b)) if a > b);
        let (lhs, rhs) = if swap { (rhs, lhs) } else { (lhs, rhs) };
        let depth = lhs.depth().max(rhs.depth()) + 1;
        let size = lhs.size().saturating_add(rhs.size()).saturating_add(1);
        let symbolic = lhs.is_symbolic() && rhs.is_symbolic();
        AffineExpr::Binary(Rc::new(Binary { op, lhs, rhs, depth, size, symbolic }))
    }

    pub fn floor_div(self, divisor: impl Into<AffineExpr>) -> AffineExpr {
        AffineExpr::binary(AffineOp::FloorDiv, self, divisor.into())
    }

    pub fn ceil_div(self, divisor: impl Into<AffineExpr>) -> AffineExpr {
        AffineExpr::binary(AffineOp::CeilDiv, self, divisor.into())
    }

    /// The largest number that is known to divide every value of the expression.
    pub fn known_divisor(&self) -> u64 {
        let binary = match self {
            Const(value) => return value.unsigned_abs(),
            Dim(_) | Symbol(_) => return 1,
            AffineExpr::Binary(binary) => binary,
        };
        let (lhs, rhs) = (binary.lhs.known_divisor(), binary.rhs.known_divisor());
        match binary.op {
            AffineOp::Mul => lhs.checked_mul(rhs).unwrap_or(1),
            AffineOp::Add | AffineOp::Mod => gcd(lhs, rhs),
            _ if binary.rhs.as_const().is_some() && rhs != 0 && lhs.is_multiple_of(rhs) => lhs / rhs,
            _ => 1,
        }
    }

    fn is_multiple_of(&self, factor: i64) -> bool {
        self.known_divisor().is_multiple_of(factor.unsigned_abs())
    }
}

pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

fn simplify(op: AffineOp, lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    if let (Const(a), Const(b)) = (lhs, rhs) {
        return op.apply(*a, *b).map(Const);
    }
    match op {
        AffineOp::Add => simplify_sum(lhs, rhs),
        AffineOp::Mul => simplify_product(lhs, rhs),
        AffineOp::Mod => simplify_remainder(lhs, rhs.as_const().filter(|&modulus| modulus > 0)?),
        _ => simplify_quotient(op, lhs, rhs.as_const().filter(|&divisor| divisor != 0)?),
    }
}

fn simplify_sum(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    // Constants, then symbols, move to the right.
    if lhs.as_const().is_some() || (lhs.is_symbolic() && !rhs.is_symbolic()) {
        return Some(rhs.clone() + lhs.clone());
    }
    let offset = lhs.split_const(AffineOp::Add);
    match (offset, rhs.as_const()) {
        (_, Some(0)) => return Some(lhs.clone()),
        (Some((base, a)), Some(b)) => return Some(base.clone() + a.checked_add(b)?),
        _ => {}
    }
    let (left, a) = lhs.split_const(AffineOp::Mul).unwrap_or((lhs, 1));
    let (right, b) = rhs.split_const(AffineOp::Mul).unwrap_or((rhs, 1));
    if left == right {
        return Some(left.clone() * a.checked_add(b)?);
    }
    if let Some((base, constant)) = offset {
        return Some(base.clone() + rhs.clone() + constant);
    }
    // x - (x floordiv q) * q is x mod q, also when x is the last term of a sum.
    let (dividend, divisor) = subtracted_multiple(rhs)?;
    if dividend == lhs {
        return Some(lhs.clone() % divisor.clone());
    }
    let (rest, last) = lhs.split(AffineOp::Add).filter(|_| divisor.as_const().is_some())?;
    Some(rest.clone() + simplify(AffineOp::Add, last, rhs)?)
}

/// `x` and `q` of `-(x floordiv q) * q`.
fn subtracted_multiple(expr: &AffineExpr) -> Option<(&AffineExpr, &AffineExpr)> {
    let (scaled, factor) = expr.split_const(AffineOp::Mul)?;
    if let (Some((quotient, multiplier)), -1) = (scaled.split(AffineOp::Mul), factor) {
        return quotient.split(AffineOp::FloorDiv).filter(|(_, divisor)| *divisor == multiplier);
    }
    scaled.split(AffineOp::FloorDiv).filter(|(_, divisor)| factor < 0 && divisor.as_const() == factor.checked_neg())
}

fn simplify_product(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    if !lhs.is_symbolic() && !rhs.is_symbolic() {
        return None;
    }
    if !rhs.is_symbolic() || lhs.as_const().is_some() {
        return Some(rhs.clone() * lhs.clone());
    }
    match (lhs.split_const(AffineOp::Mul), rhs.as_const()) {
        (_, Some(1)) => Some(lhs.clone()),
        (_, Some(0)) => Some(Const(0)),
        (Some((base, a)), Some(b)) => Some(base.clone() * a.checked_mul(b)?),
        (Some((base, factor)), None) => Some(base.clone() * rhs.clone() * factor),
        (None, _) => None,
    }
}

fn simplify_quotient(op: AffineOp, lhs: &AffineExpr, divisor: i64) -> Option<AffineExpr> {
    if divisor == 1 {
        return Some(lhs.clone());
    }
    if let Some((base, factor)) = lhs.split_const(AffineOp::Mul) {
        return (factor.checked_rem(divisor)? == 0).then(|| base.clone() * (factor / divisor));
    }
    let (a, b) = lhs.split(AffineOp::Add).filter(|_| op == AffineOp::FloorDiv)?;
    (a.is_multiple_of(divisor) || b.is_multiple_of(divisor))
        .then(|| a.clone().floor_div(divisor) + b.clone().floor_div(divisor))
}

fn simplify_remainder(lhs: &AffineExpr, modulus: i64) -> Option<AffineExpr> {
    if lhs.is_multiple_of(modulus) {
        return Some(Const(0));
    }
    match (lhs.split(AffineOp::Add), lhs.split_const(AffineOp::Mod)) {
        (Some((a, b)), _) if a.is_multiple_of(modulus) => Some(b.clone() % modulus),
        (Some((a, b)), _) if b.is_multiple_of(modulus) => Some(a.clone() % modulus),
        (_, Some((base, inner))) if inner > 0 && inner % modulus == 0 => Some(base.clone() % modulus),
        _ => None,
    }
}

impl From<i64> for AffineExpr {
    fn from(value: i64) -> AffineExpr {
        Const(value)
    }
}

macro_rules! operator {
    ($trait:ident $method:ident $op:ident) => {
        impl<T: Into<AffineExpr>> $trait<T> for AffineExpr {
            type Output = AffineExpr;

            fn $method(self, other: T) -> AffineExpr {
                AffineExpr::binary(AffineOp::$op, self, other.into())
            }
        }
    };
}

operator!(Add add Add);
operator!(Mul mul Mul);
operator!(Rem rem Mod);

impl Neg for AffineExpr {
    type Output = AffineExpr;

    fn neg(self) -> AffineExpr {
        // The most negative number is its own negation.
        let factor = self.as_const().or_else(|| Some(self.split_const(AffineOp::Mul)?.1));
        if factor == Some(i64::MIN) { self } else { self * -1 }
    }
}

impl<T: Into<AffineExpr>> Sub<T> for AffineExpr {
    type Output = AffineExpr;

    fn sub(self, other: T) -> AffineExpr {
        self + -other.into()
    }
}
