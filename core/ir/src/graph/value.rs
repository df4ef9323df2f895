//! Reading values.

use crate::prelude::*;

/// Where a value is defined, and its position there.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ValueDef {
    Result(Op, u32),
    Argument(Block, u32),
}

impl Value {
    #[inline]
    pub fn ty(self, ir: &Ir) -> Type {
        ir.values[self.index()].ty
    }

    #[inline]
    pub fn def(self, ir: &Ir) -> ValueDef {
        ir.values[self.index()].def
    }

    /// The op whose result this is.
    #[inline]
    pub fn defining_op(self, ir: &Ir) -> Option<Op> {
        if let ValueDef::Result(op, _) = self.def(ir) { Some(op) } else { None }
    }

    /// The defining op, if it is a `def`.
    pub fn defined_by(self, ir: &Ir, def: &OpDef) -> Option<Op> {
        self.defining_op(ir).filter(|op| op.is(ir, def))
    }

    /// The block whose argument this is.
    pub fn argument_of(self, ir: &Ir) -> Option<Block> {
        if let ValueDef::Argument(block, _) = self.def(ir) { Some(block) } else { None }
    }

    /// Its position among the results or arguments.
    pub fn position(self, ir: &Ir) -> usize {
        let (ValueDef::Result(_, position) | ValueDef::Argument(_, position)) = self.def(ir);
        position as usize
    }

    /// The block that defines it.
    pub fn block(self, ir: &Ir) -> Option<Block> {
        match self.def(ir) {
            ValueDef::Result(op, _) => op.block(ir),
            ValueDef::Argument(block, _) => Some(block),
        }
    }

    pub fn region(self, ir: &Ir) -> Option<Region> {
        self.block(ir)?.region(ir)
    }

    pub fn loc(self, ir: &Ir) -> Loc {
        self.defining_op(ir).map_or(ir.values[self.index()].loc, |op| op.loc(ir))
    }

    /// Where its name stands in the text; empty if a pass made it.
    pub fn name_span(self, ir: &Ir) -> Span {
        ir.values[self.index()].loc.span
    }

    /// Its uses, newest first.
    #[inline]
    pub fn uses(self, ir: &Ir) -> impl Iterator<Item = Use> + Clone {
        ir.operands.uses(self)
    }

    /// The owner of each use, so an op can come twice.
    pub fn users(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        self.uses(ir).map(|used| used.owner(ir))
    }

    #[inline]
    pub fn is_unused(self, ir: &Ir) -> bool {
        self.uses(ir).next().is_none()
    }

    pub fn has_one_use(self, ir: &Ir) -> bool {
        self.uses(ir).take(2).count() == 1
    }

    /// The attribute that a constant op gives this value.
    #[inline]
    pub fn constant(self, ir: &Ir) -> Option<Attr> {
        let op = self.defining_op(ir)?;
        op.def(ir).constant?(op, ir)
    }

    /// The value of a constant scalar integer.
    pub fn constant_i64(self, ir: &Ir) -> Option<i64> {
        self.constant(ir)?.as_i64(ir)
    }
}
