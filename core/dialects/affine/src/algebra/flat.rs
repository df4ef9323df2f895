//! Expressions as sums of terms, which is how they are simplified.

use irpad_ir::affine::{AffineOp, gcd};
use irpad_ir::prelude::*;

/// A sum of multiples of dimensions, symbols and other subexpressions, and a constant.
#[derive(Clone, Default)]
pub(super) struct Sum {
    /// By column: the dimensions, the symbols, then the flattener's locals. Missing ones are zero.
    pub terms: Vec<i64>,
    pub constant: i64,
}

impl Sum {
    pub fn unit(column: usize) -> Sum {
        Sum { terms: (0..=column).map(|at| i64::from(at == column)).collect(), constant: 0 }
    }

    fn all(&self) -> impl Iterator<Item = i64> {
        self.terms.iter().copied().chain([self.constant])
    }

    fn map(&self, change: impl Fn(i64) -> Option<i64>) -> Option<Sum> {
        Some(Sum {
            terms: self.terms.iter().map(|&n| change(n)).collect::<Option<_>>()?,
            constant: change(self.constant)?,
        })
    }

    pub fn get(&self, column: usize) -> i64 {
        self.terms.get(column).copied().unwrap_or(0)
    }

    /// This plus a multiple of another, unless that overflows.
    pub fn plus(&self, factor: i64, other: &Sum) -> Option<Sum> {
        let add = |a: i64, b: i64| a.checked_add(b.checked_mul(factor)?);
        let terms = (0..self.terms.len().max(other.terms.len())).map(|at| add(self.get(at), other.get(at)));
        Some(Sum { terms: terms.collect::<Option<_>>()?, constant: add(self.constant, other.constant)? })
    }
}

pub(super) struct Flattener {
    dims: usize,
    symbols: usize,
    /// The quotients and the semi-affine terms that got a column.
    pub locals: Vec<AffineExpr>,
}

impl Flattener {
    pub fn new(dims: u32, symbols: u32) -> Flattener {
        Flattener { dims: dims as usize, symbols: symbols as usize, locals: Vec::new() }
    }

    fn local(&mut self, expr: AffineExpr) -> Sum {
        let position = self.locals.iter().position(|local| *local == expr).unwrap_or_else(|| {
            self.locals.push(expr);
            self.locals.len() - 1
        });
        Sum::unit(self.dims + self.symbols + position)
    }

    /// `None` if a number overflows, or a divisor is not positive.
    pub fn flatten(&mut self, expr: &AffineExpr) -> Option<Sum> {
        let binary = match *expr {
            AffineExpr::Dim(position) => return Some(Sum::unit(position as usize)),
            AffineExpr::Symbol(position) => return Some(Sum::unit(self.dims + position as usize)),
            AffineExpr::Const(constant) => return Some(Sum { terms: Vec::new(), constant }),
            AffineExpr::Binary(ref binary) => binary,
        };
        let (lhs, rhs) = (self.flatten(&binary.lhs)?, self.flatten(&binary.rhs)?);
        match (binary.op, binary.rhs.as_const()) {
            (AffineOp::Add, _) => lhs.plus(1, &rhs),
            (op, None) => {
                let term = AffineExpr::binary(op, self.rebuild(&lhs), self.rebuild(&rhs));
                if matches!(term, AffineExpr::Binary(_)) { Some(self.local(term)) } else { self.flatten(&term) }
            }
            (AffineOp::Mul, Some(factor)) => Sum::default().plus(factor, &lhs),
            (_, Some(..=0)) => None,
            (AffineOp::Mod, Some(modulus)) => lhs.plus(-modulus, &self.quotient(AffineOp::FloorDiv, &lhs, modulus)?),
            (op, Some(divisor)) => self.quotient(op, &lhs, divisor),
        }
    }

    fn quotient(&mut self, op: AffineOp, dividend: &Sum, divisor: i64) -> Option<Sum> {
        let common = dividend.all().fold(divisor.unsigned_abs(), |common, n| gcd(common, n.unsigned_abs())) as i64;
        let reduced = dividend.map(|n| Some(n / common))?;
        if common == divisor {
            return Some(reduced);
        }
        Some(self.local(AffineExpr::binary(op, self.rebuild(&reduced), (divisor / common).into())))
    }

    fn column(&self, at: usize) -> AffineExpr {
        match at.checked_sub(self.dims) {
            None => AffineExpr::Dim(at as u32),
            Some(at) if at < self.symbols => AffineExpr::Symbol(at as u32),
            Some(at) => self.locals[at - self.symbols].clone(),
        }
    }

    fn sum_of(&self, sum: &Sum, columns: impl Iterator<Item = usize>) -> AffineExpr {
        let used = columns.filter(|&at| sum.get(at) != 0);
        used.fold(AffineExpr::Const(0), |total, at| total + self.column(at) * sum.get(at)) + sum.constant
    }

    fn rebuild(&self, sum: &Sum) -> AffineExpr {
        self.sum_of(sum, 0..sum.terms.len())
    }

    /// Orders the terms by the position of the dimension or symbol that each starts with.
    fn rebuild_semi_affine(&self, sum: &Sum) -> AffineExpr {
        let inputs = self.dims + self.symbols;
        let (mut after_dim, mut after_symbol) = (0, self.dims.max(self.symbols) as i64);
        let mut rank = |leaf: &AffineExpr| match *leaf {
            AffineExpr::Dim(position) => Some((position, (after_dim -= 1, after_dim).1)),
            AffineExpr::Symbol(position) => Some((position, (after_symbol += 1, after_symbol).1)),
            _ => None,
        };
        let mut key = |at: usize| match self.column(at) {
            AffineExpr::Binary(term) => match (&term.lhs, &term.rhs) {
                (_, AffineExpr::Binary(_)) => None,
                (&AffineExpr::Dim(first), &(AffineExpr::Symbol(second) | AffineExpr::Dim(second))) => {
                    Some((first, second.into()))
                }
                (first, _) => rank(first),
            },
            leaf => rank(&leaf),
        };
        let used = (inputs..sum.terms.len()).chain(0..inputs).filter(|&at| sum.get(at) != 0);
        let mut columns: Vec<_> = used.map(|at| (key(at).unwrap_or((u32::MAX, 0)), at)).collect();
        columns.order();
        self.sum_of(sum, columns.into_iter().map(|(_, at)| at))
    }
}

/// Whether every product has a constant factor and every divisor is a constant.
pub(crate) fn is_pure(expr: &AffineExpr) -> bool {
    let AffineExpr::Binary(binary) = expr else { return true };
    is_pure(&binary.lhs) && is_pure(&binary.rhs) && (binary.op == AffineOp::Add || binary.rhs.as_const().is_some())
}

/// `expr / symbol`, if that leaves no remainder. Under a division, the same kind of division may stand in between.
fn divide_by_symbol(expr: &AffineExpr, symbol: &AffineExpr, through: Option<AffineOp>) -> Option<AffineExpr> {
    let AffineExpr::Binary(binary) = expr else {
        return if expr == symbol { Some(1.into()) } else { expr.as_const().filter(|&n| n == 0).map(Into::into) };
    };
    let (lhs, rhs, exact) = (&binary.lhs, &binary.rhs, |side| divide_by_symbol(side, symbol, None));
    match binary.op {
        AffineOp::Add | AffineOp::Mod => Some(AffineExpr::binary(binary.op, exact(lhs)?, exact(rhs)?)),
        AffineOp::Mul => exact(lhs).map(|left| left * rhs.clone()).or_else(|| Some(lhs.clone() * exact(rhs)?)),
        op if Some(op) == through => Some(AffineExpr::binary(op, divide_by_symbol(lhs, symbol, through)?, rhs.clone())),
        _ => None,
    }
}

fn summands(expr: &AffineExpr) -> Vec<&AffineExpr> {
    expr.split(AffineOp::Add).map_or_else(|| vec![expr], |(lhs, rhs)| [summands(lhs), summands(rhs)].concat())
}

/// Whether `expr` is `x - x mod modulus` for some `x`, with the terms in any order.
fn is_rounded_down_to(expr: &AffineExpr, modulus: &AffineExpr) -> bool {
    let terms = summands(expr);
    terms.iter().any(|term| {
        let remainder = term.split_const(AffineOp::Mul).filter(|&(_, factor)| factor == -1);
        let dividend =
            remainder.and_then(|(remainder, _)| remainder.split(AffineOp::Mod)).filter(|sides| sides.1 == modulus);
        dividend.is_some_and(|(dividend, _)| {
            let mut others = terms.clone();
            let mut take =
                |part| others.iter().position(|other| *other == part).map(|at| others.swap_remove(at)).is_some();
            summands(dividend).into_iter().chain([*term]).all(&mut take) && others.is_empty()
        })
    })
}

fn cancel_symbols(expr: &AffineExpr) -> AffineExpr {
    let AffineExpr::Binary(binary) = expr else { return expr.clone() };
    let (lhs, rhs) = (cancel_symbols(&binary.lhs), cancel_symbols(&binary.rhs));
    let cancelled = match (binary.op, &rhs) {
        (AffineOp::Mod, _) if is_rounded_down_to(&lhs, &rhs) => Some(0.into()),
        (AffineOp::Mod, AffineExpr::Symbol(_)) => divide_by_symbol(&lhs, &rhs, None).map(|_| 0.into()),
        (op @ (AffineOp::FloorDiv | AffineOp::CeilDiv), AffineExpr::Symbol(_)) => {
            divide_by_symbol(&lhs, &rhs, Some(op))
        }
        _ => None,
    };
    cancelled.unwrap_or_else(|| AffineExpr::binary(binary.op, lhs, rhs))
}

/// The expression with like terms collected, in the order that upstream prints them.
pub fn simplify(expr: &AffineExpr, dims: u32, symbols: u32) -> AffineExpr {
    let expr = if is_pure(expr) { expr.clone() } else { cancel_symbols(expr) };
    let mut flattener = Flattener::new(dims, symbols);
    let Some(sum) = flattener.flatten(&expr) else { return expr };
    let plain = flattener.rebuild(&sum);
    if is_pure(&expr) || plain == expr { plain } else { flattener.rebuild_semi_affine(&sum) }
}

pub fn simplify_map(map: &AffineMap) -> AffineMap {
    AffineMap { results: map.results.iter().map(|result| simplify(result, map.dims, map.symbols)).collect(), ..*map }
}

/// The factor of each dimension and symbol and then the constant, if the expression is a plain sum.
pub fn linear_coefficients(expr: &AffineExpr, dims: u32, symbols: u32) -> Option<Vec<i64>> {
    let mut flattener = Flattener::new(dims, symbols);
    let sum = flattener.flatten(expr).filter(|_| flattener.locals.is_empty())?;
    Some((0..(dims + symbols) as usize).map(|at| sum.get(at)).chain([sum.constant]).collect())
}
