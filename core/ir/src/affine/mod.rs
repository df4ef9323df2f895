//! Affine expressions, maps and integer sets, as plain values.

mod simplify;

use std::rc::Rc;

pub use simplify::{ceil_div, floor_div, gcd};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum AffineOp {
    Add,
    Mul,
    Mod,
    FloorDiv,
    CeilDiv,
}

/// An affine expression. The operators and [`AffineExpr::binary`] simplify as they build.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum AffineExpr {
    Dim(u32),
    Symbol(u32),
    Const(i64),
    Binary(Rc<Binary>),
}

#[derive(PartialEq, Eq, Hash, Debug)]
pub struct Binary {
    pub op: AffineOp,
    pub lhs: AffineExpr,
    pub rhs: AffineExpr,
    depth: u32,
    size: u32,
    symbolic: bool,
}

impl AffineExpr {
    pub fn as_const(&self) -> Option<i64> {
        if let AffineExpr::Const(value) = *self { Some(value) } else { None }
    }

    pub fn as_dim(&self) -> Option<u32> {
        if let AffineExpr::Dim(position) = *self { Some(position) } else { None }
    }

    /// The two sides, if the outermost operator is `op`.
    pub fn split(&self, op: AffineOp) -> Option<(&AffineExpr, &AffineExpr)> {
        match self {
            AffineExpr::Binary(binary) if binary.op == op => Some((&binary.lhs, &binary.rhs)),
            _ => None,
        }
    }

    /// The left side and the constant on the right, if the outermost operator is `op`.
    pub fn split_const(&self, op: AffineOp) -> Option<(&AffineExpr, i64)> {
        self.split(op).and_then(|(lhs, rhs)| Some((lhs, rhs.as_const()?)))
    }

    /// Whether no dimension occurs in it.
    pub fn is_symbolic(&self) -> bool {
        match self {
            AffineExpr::Dim(_) => false,
            AffineExpr::Symbol(_) | AffineExpr::Const(_) => true,
            AffineExpr::Binary(binary) => binary.symbolic,
        }
    }

    /// Levels of the tree. Whoever grows expressions from input bounds this, since walks recurse.
    pub fn depth(&self) -> u32 {
        if let AffineExpr::Binary(binary) = self { binary.depth } else { 1 }
    }

    /// Nodes of the tree, counting shared ones each time.
    pub fn size(&self) -> u32 {
        if let AffineExpr::Binary(binary) = self { binary.size } else { 1 }
    }

    /// Visits every dimension, symbol and constant, from left to right.
    pub fn for_each_leaf(&self, visit: &mut dyn FnMut(&AffineExpr)) {
        match self {
            AffineExpr::Binary(binary) => [&binary.lhs, &binary.rhs].iter().for_each(|side| side.for_each_leaf(visit)),
            leaf => visit(leaf),
        }
    }

    /// Substitutes dimensions and symbols by position. Those past the end of their list stay.
    pub fn replace(&self, dims: &[AffineExpr], symbols: &[AffineExpr]) -> AffineExpr {
        match self {
            AffineExpr::Dim(position) => dims.get(*position as usize).unwrap_or(self).clone(),
            AffineExpr::Symbol(position) => symbols.get(*position as usize).unwrap_or(self).clone(),
            AffineExpr::Const(_) => self.clone(),
            AffineExpr::Binary(binary) => {
                let (lhs, rhs) = (binary.lhs.replace(dims, symbols), binary.rhs.replace(dims, symbols));
                if lhs == binary.lhs && rhs == binary.rhs {
                    self.clone()
                } else {
                    AffineExpr::binary(binary.op, lhs, rhs)
                }
            }
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct AffineMap {
    pub dims: u32,
    pub symbols: u32,
    pub results: Vec<AffineExpr>,
}

impl AffineMap {
    pub fn identity(rank: usize) -> AffineMap {
        AffineMap { dims: rank as u32, symbols: 0, results: (0..rank as u32).map(AffineExpr::Dim).collect() }
    }

    pub fn inputs(&self) -> usize {
        (self.dims + self.symbols) as usize
    }

    pub fn is_identity(&self) -> bool {
        self.results.iter().map(AffineExpr::as_dim).eq((0..self.dims).map(Some))
    }
}

/// `expr == 0` or `expr >= 0`.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct AffineConstraint {
    pub expr: AffineExpr,
    pub is_equality: bool,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct IntegerSet {
    pub dims: u32,
    pub symbols: u32,
    pub constraints: Vec<AffineConstraint>,
}
