//! Affine expressions, maps and sets.

use rustc_hash::FxHashMap;

use crate::affine::{AffineConstraint, AffineOp};
use crate::prelude::*;

/// Reads a dimension or symbol, however the caller names them.
type Leaf<'l, 'a> = &'l mut dyn FnMut(&mut Parser<'a>) -> Result<AffineExpr>;

#[derive(Default)]
struct Inputs<'a> {
    dims: u32,
    symbols: u32,
    names: FxHashMap<&'a str, AffineExpr>,
}

impl<'a> Inputs<'a> {
    fn declare(&mut self, p: &mut Parser<'a>, brackets: &str, make: fn(u32) -> AffineExpr) -> Result<u32> {
        let mut declared = 0;
        p.list(brackets, |p| {
            let span = p.span();
            let name = p.take(Token::Word, "the name of a dimension or symbol")?;
            declared += 1;
            let earlier = self.names.insert(name, make(declared - 1));
            earlier.map_or(Ok(()), |_| Err(error!("'{name}' is declared twice").at(span)))
        })?;
        Ok(declared)
    }

    fn read(p: &mut Parser<'a>) -> Result<Inputs<'a>> {
        let mut inputs = Inputs::default();
        inputs.dims = inputs.declare(p, "()", AffineExpr::Dim)?;
        if p.at("[") {
            inputs.symbols = inputs.declare(p, "[]", AffineExpr::Symbol)?;
        }
        Ok(inputs)
    }

    fn expr(&self, p: &mut Parser<'a>) -> Result<AffineExpr> {
        p.affine_expr(&mut |p| {
            let span = p.span();
            let name = p.take(Token::Word, "an affine expression")?;
            let unknown = || error!("'{name}' is not a declared dimension or symbol").at(span);
            self.names.get(name).cloned().ok_or_else(unknown)
        })
    }
}

impl<'a> Parser<'a> {
    /// `(d0)[s0] -> (d0 + s0)`.
    pub fn affine_map(&mut self) -> Result<AffineMap> {
        let inputs = Inputs::read(self)?;
        self.expect("->")?;
        let results = self.list("()", |p| inputs.expr(p))?.into_vec();
        Ok(AffineMap { dims: inputs.dims, symbols: inputs.symbols, results })
    }

    /// `(d0)[s0] : (d0 - s0 >= 0)`.
    pub fn integer_set(&mut self) -> Result<IntegerSet> {
        let inputs = Inputs::read(self)?;
        self.expect(":")?;
        let mut constraints = self.list("()", |p| p.affine_constraint(&inputs))?.into_vec();
        if constraints.is_empty() {
            constraints.push(AffineConstraint { expr: AffineExpr::Const(0), is_equality: true });
        }
        Ok(IntegerSet { dims: inputs.dims, symbols: inputs.symbols, constraints })
    }

    fn affine_constraint(&mut self, inputs: &Inputs<'a>) -> Result<AffineConstraint> {
        let lhs = inputs.expr(self)?;
        if !(matches!(self.spelling(), ">" | "<" | "=") && self.peek() == "=") {
            return Err(self.expected("'>=', '<=' or '=='"));
        }
        let relation = self.advance();
        self.advance();
        let rhs = inputs.expr(self)?;
        Ok(AffineConstraint { expr: if relation == "<" { rhs - lhs } else { lhs - rhs }, is_equality: relation == "=" })
    }

    /// An expression whose dimensions and symbols `leaf` reads.
    pub fn affine_expr(&mut self, leaf: Leaf<'_, 'a>) -> Result<AffineExpr> {
        let mut sum = self.affine_term(leaf)?;
        while self.at("+") || self.at("-") {
            sum = if self.advance() == "+" { sum + self.affine_term(leaf)? } else { sum - self.affine_term(leaf)? };
            self.check_depth(&sum)?;
        }
        Ok(sum)
    }

    fn check_depth(&self, expr: &AffineExpr) -> Result {
        let limit = self.limits.nesting;
        let deep = || error!("this expression is deeper than the limit of {limit} levels").at(self.span());
        if expr.depth() <= limit { Ok(()) } else { Err(deep()) }
    }

    fn affine_term(&mut self, leaf: Leaf<'_, 'a>) -> Result<AffineExpr> {
        let mut term = self.affine_operand(leaf)?;
        loop {
            let op = match self.spelling() {
                "*" => AffineOp::Mul,
                "mod" => AffineOp::Mod,
                "floordiv" => AffineOp::FloorDiv,
                "ceildiv" => AffineOp::CeilDiv,
                _ => return Ok(term),
            };
            let (span, word) = (self.span(), self.advance());
            let rhs = self.affine_operand(leaf)?;
            if !(rhs.is_symbolic() || (op == AffineOp::Mul && term.is_symbolic())) {
                let side = if op == AffineOp::Mul { "one side" } else { "the right side" };
                return Err(error!("this is not affine: {side} of '{word}' must be free of dimensions").at(span));
            }
            term = AffineExpr::binary(op, term, rhs);
            self.check_depth(&term)?;
        }
    }

    fn affine_operand(&mut self, leaf: Leaf<'_, 'a>) -> Result<AffineExpr> {
        if self.eat("9223372036854775808") {
            // It is printed after a minus sign, and is its own negation.
            Ok(AffineExpr::Const(i64::MIN))
        } else if self.token() == Token::Int {
            self.int().map(AffineExpr::Const)
        } else if self.at("(") {
            self.nested(|p| p.enclosed("()", |p| p.affine_expr(leaf)))
        } else if self.eat("-") {
            self.nested(|p| Ok(-p.affine_operand(leaf)?))
        } else {
            leaf(self)
        }
    }
}
