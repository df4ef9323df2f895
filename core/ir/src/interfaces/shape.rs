//! Shape functions: one for each op serves the parser, the verifier, inference and the evaluator.

use std::ops::Deref;

use crate::prelude::*;

/// What a shape function may know of an op's operands. It asks here, never the values themselves, so that a caller can
/// know better than the IR does.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub ir: &'a Ir,
    /// Better types for some values.
    pub types: &'a dyn Fn(Value) -> Option<Type>,
    /// The contents of some values that are not constants in the IR.
    pub constants: &'a dyn Fn(Value) -> Option<Attr>,
}

impl Deref for Query<'_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.ir
    }
}

impl<'a> Query<'a> {
    /// Knows what the IR says.
    pub fn new(ir: &'a Ir) -> Query<'a> {
        Query { ir, types: &|_| None, constants: &|_| None }
    }

    pub fn type_of(&self, value: Value) -> Type {
        (self.types)(value).unwrap_or_else(|| value.ty(self.ir))
    }

    pub fn shape_of(&self, value: Value) -> Option<&'a [i64]> {
        self.type_of(value).shape(self.ir)
    }

    pub fn constant_of(&self, value: Value) -> Option<Attr> {
        (self.constants)(value).or_else(|| value.constant(self.ir))
    }
}

/// The result types of an op that was created without any.
pub(crate) fn infer_missing_results(op: Op, ir: &Ir) -> Result<Types> {
    let Some((infer, _)) = op.def(ir).infer else { bail!("needs its result types written out") };
    crate::verify::check_inputs(op, ir)?;
    infer(op, &Query::new(ir)).map_err(|mut error| {
        error.severity = Severity::Error;
        error
    })
}
