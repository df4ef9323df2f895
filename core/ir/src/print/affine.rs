//! Affine expressions, maps and sets.

use crate::affine::AffineOp;
use crate::prelude::*;

/// Writes a dimension or, if the flag is set, a symbol.
type Leaf<'l, 'a> = &'l mut dyn FnMut(&mut Printer<'a>, u32, bool);

fn by_position(p: &mut Printer, position: u32, is_symbol: bool) {
    p.text(if is_symbol { "s" } else { "d" }).int(position);
}

impl<'a> Printer<'a> {
    fn affine_inputs(&mut self, dims: u32, symbols: u32) -> &mut Self {
        self.text("(").separated(0..dims, |p, position| p.text("d").int(position)).text(")");
        if symbols > 0 {
            self.text("[").separated(0..symbols, |p, position| p.text("s").int(position)).text("]");
        }
        self
    }

    /// `(d0)[s0] -> (d0 + s0)`.
    pub fn affine_map(&mut self, map: &AffineMap) -> &mut Self {
        self.affine_inputs(map.dims, map.symbols).text(" -> (");
        self.separated(&map.results, |p, result| p.affine_expr(result, &mut by_position)).text(")")
    }

    /// `(d0)[s0] : (d0 - s0 >= 0)`.
    pub fn integer_set(&mut self, set: &IntegerSet) -> &mut Self {
        self.affine_inputs(set.dims, set.symbols).text(" : (").separated(&set.constraints, |p, constraint| {
            p.affine_expr(&constraint.expr, &mut by_position).text(if constraint.is_equality {
                " == 0"
            } else {
                " >= 0"
            })
        });
        self.text(")")
    }

    /// An expression whose dimensions and symbols `leaf` writes.
    pub fn affine_expr(&mut self, expr: &AffineExpr, leaf: Leaf<'_, 'a>) -> &mut Self {
        match expr {
            _ if self.is_full() => {}
            AffineExpr::Dim(position) => leaf(self, *position, false),
            AffineExpr::Symbol(position) => leaf(self, *position, true),
            AffineExpr::Const(value) => _ = self.int(*value),
            AffineExpr::Binary(binary) => {
                let word = match binary.op {
                    AffineOp::Add => return self.affine_expr(&binary.lhs, leaf).affine_addend(&binary.rhs, leaf),
                    AffineOp::Mul if binary.rhs.as_const() == Some(-1) => {
                        return self.text("-").affine_factor(&binary.lhs, leaf);
                    }
                    AffineOp::Mul => " * ",
                    AffineOp::Mod => " mod ",
                    AffineOp::FloorDiv => " floordiv ",
                    AffineOp::CeilDiv => " ceildiv ",
                };
                self.affine_factor(&binary.lhs, leaf).text(word).affine_factor(&binary.rhs, leaf);
            }
        }
        self
    }

    fn affine_factor(&mut self, expr: &AffineExpr, leaf: Leaf<'_, 'a>) -> &mut Self {
        match expr {
            AffineExpr::Binary(_) => self.text("(").affine_expr(expr, leaf).text(")"),
            _ => self.affine_expr(expr, leaf),
        }
    }

    /// ` + term`, or a subtraction if the term is negative.
    fn affine_addend(&mut self, term: &AffineExpr, leaf: Leaf<'_, 'a>) -> &mut Self {
        match (term.split_const(AffineOp::Mul), term.as_const()) {
            (Some((sum, -1)), _) if sum.split(AffineOp::Add).is_some() => self.text(" - ").affine_factor(sum, leaf),
            (Some((other, -1)), _) => self.text(" - ").affine_expr(other, leaf),
            (Some((factor, by @ ..0)), _) => {
                self.text(" - ").affine_factor(factor, leaf).text(" * ").int(by.unsigned_abs())
            }
            (_, Some(value @ ..0)) => self.text(" - ").int(value.unsigned_abs()),
            _ => self.text(" + ").affine_expr(term, leaf),
        }
    }
}
