//! What makes each op valid, and which shapes it gives. One function says both, for the verifier and for inference.
//!
//! Upstream leaves some of the specification's rules unchecked. Breaking one of those is a *doubt*: the op is accepted
//! with a warning, and cannot be evaluated.

/// As `ensure!`, but only a doubt unless `strict` holds.
macro_rules! require {
    ($s:ident, strict: $strict:expr, $condition:expr, $($message:tt)+) => {
        if let false = $condition {
            $s.object($strict, error!($($message)+))?;
        }
    };
}

pub mod contractions;
pub mod control;
pub mod elementwise;
pub mod layout;
pub mod shapes;

use std::ops::Deref;

use irpad_ir::prelude::*;
use irpad_ir::types::{compatible_extents, compatible_shapes, show_shape};
use irpad_quant::{Quantized, is_quantized};

use crate::constants::known_extents;
use crate::types::{SHAPE_TYPE, shape_len, stored_element};

/// Checks an op, and says the shape of each result, in order.
pub struct Rules(pub fn(&mut Shapes) -> Result);

impl Rules {
    /// Makes these the verifier and the shape function of `def`.
    pub const fn define(&'static self, def: OpDef) -> OpDef {
        def.with(self).is(Traits::VERIFIES_RESULTS).verify(verify).infer(|op, q| Ok(Shapes::of(op, q)?.results))
    }
}

fn verify(op: Op, ir: &Ir) -> Result {
    Shapes::of(op, &Query::new(ir))?.doubt.map_or(Ok(()), Err)
}

/// An op whose rules are being applied.
pub struct Shapes<'a> {
    op: Op,
    query: Query<'a>,
    results: Types,
    doubt: Option<Diagnostic>,
}

impl Deref for Shapes<'_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.query.ir
    }
}

/// Whether a declared shape that differs from the computed one is an error, or only a doubt.
const STRICT: bool = true;
const LAX: bool = false;

impl<'a> Shapes<'a> {
    fn of(op: Op, query: &Query<'a>) -> Result<Shapes<'a>> {
        let mut shapes = Shapes { op, query: *query, results: Types::new(), doubt: None };
        for (position, operand) in op.operands(query).iter().enumerate() {
            let is_tosa = |source: Op| source.name(query).starts_with("tosa.");
            let is_computable =
                !operand.ty(query).is(query, &SHAPE_TYPE) || operand.defining_op(query).is_some_and(is_tosa);
            ensure!(
                is_computable,
                "needs its '{}' to come from a shape op such as 'tosa.const_shape'",
                shapes.name(position)
            );
        }
        op.interface::<Rules>(query).map_or(Ok(()), |rules| rules.0(&mut shapes))?;
        Ok(shapes)
    }

    fn object(&mut self, is_strict: bool, objection: Diagnostic) -> Result {
        if is_strict {
            return Err(objection);
        }
        self.doubt.get_or_insert(objection.warning());
        Ok(())
    }

    fn ir(&self) -> &'a Ir {
        self.query.ir
    }

    fn name(&self, operand: usize) -> &'static str {
        let fields = self.op.def(self).schema.operands;
        fields.get(operand).or(fields.last()).map_or("", |field| field.name)
    }

    fn ty(&self, operand: usize) -> Type {
        self.query.type_of(self.op.operand(self, operand))
    }

    fn element(&self, operand: usize) -> Type {
        self.ty(operand).element(self)
    }

    fn shape(&self, operand: usize) -> Option<&'a [i64]> {
        self.ty(operand).shape(self.ir())
    }

    fn extent(&self, operand: usize, axis: usize) -> i64 {
        self.ty(operand).extent(self, axis)
    }

    /// The contents of a shape operand, if they are known.
    fn extents(&self, operand: usize) -> Option<Dims> {
        known_extents(&self.query, self.op.operand(self, operand))
    }

    /// The length of a shape operand.
    fn len(&self, operand: usize) -> usize {
        shape_len(self, self.ty(operand)).unwrap_or(0)
    }

    /// The one element of an operand, if it is known.
    fn scalar(&self, operand: usize) -> Option<Attr> {
        self.query.constant_of(self.op.operand(self, operand))?.scalar_or_splat(self)
    }

    fn list(&self, property: &str) -> &'a [i64] {
        crate::constants::list(self.op, self.ir(), property)
    }

    /// The type of the next result. For an op that is being built, nothing is known but the first operand's elements.
    fn output(&self) -> Type {
        match self.op.results(self).get(self.results.len()) {
            Some(result) => result.ty(self),
            None if self.op.operands(self).is_empty() => Type::NONE,
            None => self.unranked_tensor_type(self.element(0)),
        }
    }

    fn output_shape(&self) -> Option<&'a [i64]> {
        self.output().shape(self.ir())
    }

    /// Checks the next result against a shape, and leaves it as the next.
    fn expect(&mut self, is_strict: bool, shape: &[i64]) -> Result {
        let declared = self.output_shape().unwrap_or(shape);
        let (declared_text, text) = (|| show_shape(declared), || show_shape(shape));
        require!(self, strict: is_strict, compatible_shapes(declared, shape),
            "declares a result of shape {}, but it has the shape {}", declared_text(), text());
        Ok(())
    }

    /// Requires the next result to have a rank, if both are known.
    fn expect_rank(&self, rank: Option<usize>) -> Result {
        if let (Some(declared), Some(rank)) = (self.output().rank(self), rank) {
            ensure!(declared == rank, "declares a result of rank {declared}, but it has rank {rank}");
        }
        Ok(())
    }

    /// Says the shape of the next result, which is `None` if not even its rank is known.
    fn gives(&mut self, is_strict: bool, shape: Option<&[i64]>) -> Result {
        let (declared, element) = (self.output(), self.output().element(self));
        let ty = match shape {
            Some(shape) => {
                let is_extent = |&extent: &i64| extent > 0 || extent == DYNAMIC;
                let is_possible = shape.iter().all(is_extent);
                require!(self, strict: is_strict, is_possible, "would give a result of shape {}", show_shape(shape));
                self.expect(is_strict, shape)?;
                match is_possible {
                    true if declared.shape(self) == Some(shape) && declared.encoding(self).is_none() => declared,
                    true => self.tensor_type(shape, element),
                    false => self.unranked_tensor_type(element),
                }
            }
            None => self.unranked_tensor_type(element),
        };
        self.results.push(ty);
        Ok(())
    }

    /// Requires an operand to have the elements of the next result. Only per-tensor quantization is compared.
    fn keeps_element(&mut self, is_strict: bool, operand: usize) -> Result {
        let (given, declared) = (self.element(operand), self.output().element(self));
        let is_comparable =
            |ty| !is_quantized(self, ty) || Quantized::of(self, ty).is_some_and(|ty| ty.is_per_tensor());
        require!(self, strict: is_strict, given == declared || !is_comparable(given) || !is_comparable(declared),
            "has elements of {} in its '{}', but of {} in its result",
            given.show(self), self.name(operand), declared.show(self));
        Ok(())
    }

    /// The `axis` property, which must be one of the first operand's.
    fn axis(&self, rank: Option<usize>) -> Result<usize> {
        let axis = self.op.property(self, "axis").and_then(|axis| axis.as_i64(self)).unwrap_or(0);
        ensure!(axis >= 0, "has the axis {axis}, which is negative");
        let rank = rank.unwrap_or(usize::MAX);
        ensure!((axis as usize) < rank, "has the axis {axis}, but a tensor of rank {rank}");
        Ok(axis as usize)
    }

    /// The extent that several `(operand, axis)` places must share. Of two that differ, the first counts.
    fn shared_extent(&mut self, is_strict: bool, places: &[(usize, usize)]) -> Result<i64> {
        let Some(&(first, first_axis)) = places.iter().find(|&&(at, axis)| self.extent(at, axis) != DYNAMIC) else {
            return Ok(DYNAMIC);
        };
        let shared = self.extent(first, first_axis);
        for &(other, axis) in places {
            let extent = self.extent(other, axis);
            require!(self, strict: is_strict, compatible_extents(shared, extent),
                "needs axis {axis} of its '{}' to have the extent {shared}, like axis {first_axis} \
                 of its '{}', not {extent}",
                self.name(other), self.name(first));
        }
        Ok(shared)
    }

    /// Requires a zero point to have the elements that `ty` stores, and to be zero unless they are bytes.
    fn zero_point(&self, operand: usize, ty: Type) -> Result {
        let (name, given, stored) = (self.name(operand), self.element(operand), stored_element(self, ty));
        let is_stored =
            is_quantized(self, ty.element(self)) && given.as_int(self).map(|int| int.0) == stored.width(self);
        ensure!(
            given == stored || is_stored,
            "needs its '{name}' to be of {}, not {}",
            stored.show(self),
            given.show(self)
        );
        if let Some(value) = self.scalar(operand).filter(|_| !matches!(given.as_int(self), Some((8, _)))) {
            ensure!(
                is_zero(self, value),
                "needs its '{name}' to be 0, as it is not of 8-bit integers, but it is {}",
                value.show(self)
            );
        }
        Ok(())
    }
}

fn is_zero(cx: &Context, number: Attr) -> bool {
    number.as_int(cx).is_some_and(Int::is_zero) || number.as_float(cx).is_some_and(|float| float.is_zero())
}

/// An extent from arithmetic on others, which is dynamic if one of them is.
fn derive<const N: usize>(extents: [i64; N], compute: impl FnOnce([i128; N]) -> i128) -> Result<i64> {
    if extents.contains(&DYNAMIC) {
        return Ok(DYNAMIC);
    }
    let extent = compute(extents.map(i128::from));
    let fitting = i64::try_from(extent).ok().filter(|&extent| extent != DYNAMIC);
    fitting.ok_or_else(|| error!("would have an extent of {extent}, which does not fit 64 bits"))
}
