//! What an op is made of. [`schema!`](crate::schema) writes these.

use std::ops::Range;

use crate::prelude::*;

/// The property that says how many operands each field has.
pub const SEGMENT_SIZES: &str = "operandSegmentSizes";

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Arity {
    One,
    Optional,
    Variadic,
}

/// A named group of operands, results, regions or successors.
#[derive(Clone, Copy)]
pub struct Field<R> {
    pub name: &'static str,
    pub arity: Arity,
    pub rule: R,
}

/// How many blocks a region may have.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Blocks {
    Any,
    One,
    AtMostOne,
    AtLeastOne,
}

/// How operands are divided between fields.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Segments {
    /// By [`SEGMENT_SIZES`], if more than one field can vary.
    IfAmbiguous,
    /// By [`SEGMENT_SIZES`].
    Always,
    /// Every variadic field has as many as the others.
    Equal,
}

pub struct Schema {
    pub operands: &'static [Field<Rule>],
    pub results: &'static [Field<Rule>],
    pub properties: &'static [PropertyDef],
    pub regions: &'static [Field<Blocks>],
    pub successors: &'static [Field<()>],
    pub has_segments: bool,
    /// Whether each operand field has exactly one operand. [`Schema::segmented`] finds that out.
    pub has_fixed_operands: bool,
    /// The format string. Without one, the op has hooks for its syntax or only the generic form.
    pub syntax: Option<&'static str>,
    /// What `custom<Name>` in the format string can name.
    pub directives: &'static [&'static Directive],
}

/// An op seen through the accessors of its schema.
pub trait View: Copy {
    const SCHEMA: &'static Schema;

    fn wrap(op: Op) -> Self;
}

impl Schema {
    pub const EMPTY: Schema = Schema {
        operands: &[],
        results: &[],
        properties: &[],
        regions: &[],
        successors: &[],
        has_segments: false,
        has_fixed_operands: false,
        syntax: None,
        directives: &[],
    };

    pub const fn segmented(mut self, segments: Segments) -> Schema {
        let (mut varying, mut field) = (0, 0);
        while field < self.operands.len() {
            varying += !matches!(self.operands[field].arity, Arity::One) as usize;
            field += 1;
        }
        self.has_fixed_operands = varying == 0;
        self.has_segments = match segments {
            Segments::IfAmbiguous => varying > 1,
            Segments::Always => true,
            Segments::Equal => false,
        };
        self
    }

    #[inline]
    pub fn slot_count(&self) -> usize {
        self.properties.len() + usize::from(self.has_segments)
    }

    /// The slot of the property that the IR calls `name`.
    pub fn slot(&self, name: &str) -> Option<usize> {
        let segments = self.has_segments && (name == SEGMENT_SIZES || name == "operand_segment_sizes");
        if segments { Some(self.properties.len()) } else { self.properties.iter().position(|p| p.name == name) }
    }

    /// The slot of a property, by the name of its accessor or its name in the IR.
    pub fn declared_slot(&self, name: &str) -> Option<usize> {
        self.properties.iter().position(|property| property.accessor == name).or_else(|| self.slot(name))
    }

    pub fn operand_index(&self, name: &str) -> Option<usize> {
        position(self.operands, name)
    }

    pub fn result_index(&self, name: &str) -> Option<usize> {
        position(self.results, name)
    }

    pub fn region_index(&self, name: &str) -> Option<usize> {
        position(self.regions, name)
    }

    pub fn successor_index(&self, name: &str) -> Option<usize> {
        position(self.successors, name)
    }
}

fn position<R>(fields: &[Field<R>], name: &str) -> Option<usize> {
    fields.iter().position(|field| field.name == name)
}

fn varying<R>(fields: &[Field<R>]) -> usize {
    fields.iter().filter(|field| field.arity != Arity::One).count()
}

/// Whether `len` things can be divided between the fields, with equal shares for those that vary.
pub(crate) fn fits_count<R>(fields: &[Field<R>], len: usize) -> bool {
    let varying = varying(fields);
    let Some(spare) = len.checked_sub(fields.len() - varying) else { return false };
    let only_optional = fields.iter().all(|field| field.arity != Arity::Variadic);
    spare == 0 || (spare.is_multiple_of(varying) && !(only_optional && spare > varying))
}

/// The share of one field, when [`fits_count`] holds.
#[inline]
pub(crate) fn field_range<R>(fields: &[Field<R>], len: usize, field: usize) -> Range<usize> {
    let all = varying(fields);
    if all == 0 {
        return field..field + 1;
    }
    let (share, before) = (len.saturating_sub(fields.len() - all) / all, varying(&fields[..field]));
    let start = field - before + before * share;
    start..start + if fields[field].arity == Arity::One { 1 } else { share }
}
