//! Whether an op fits its schema. This reads the op alone, and indexes into nothing that it has not checked.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::def::constraint::Bindings;
use crate::def::{Arity, Field, SEGMENT_SIZES, field_range, fits_count};
use crate::prelude::*;

/// Some ops without regions that fit their schema. Another with the same types and properties fits too.
pub(super) struct Fitting([Option<Op>; 256]);

impl Default for Fitting {
    fn default() -> Fitting {
        Fitting([None; 256])
    }
}

fn is_alike(a: Op, b: Op, ir: &Ir) -> bool {
    let same_types =
        |a: &[Value], b: &[Value]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.ty(ir) == b.ty(ir));
    a.kind(ir) == b.kind(ir)
        && same_types(a.operands(ir), b.operands(ir))
        && same_types(a.results(ir), b.results(ir))
        && a.slots(ir).iter().eq(b.slots(ir))
}

impl Fitting {
    pub fn check(&mut self, op: Op, ir: &Ir) -> Result {
        if !op.regions(ir).is_empty() || !op.successors(ir).is_empty() {
            return check(op, ir);
        }
        let types = [op.operands(ir), op.results(ir)].map(|values| values.first().map(|value| value.ty(ir)));
        let hash = FxBuildHasher.hash_one((op.kind(ir), types, op.slots(ir).first()));
        let slot = &mut self.0[usize::from(hash as u8)];
        if !slot.is_some_and(|known| is_alike(known, op, ir)) {
            check(op, ir)?;
            *slot = Some(op);
        }
        Ok(())
    }
}

fn check(op: Op, ir: &Ir) -> Result {
    let schema = op.def(ir).schema;
    check_inputs(op, ir)?;
    check_count(schema.results, op.results(ir).len(), "result")?;
    let operands = schema.operands.iter().enumerate().map(|(at, field)| (field, op.operand_field(ir, at)));
    let results = schema.results.iter().enumerate().map(|(at, field)| (field, op.result_field(ir, at)));
    let mut bindings = Bindings::default();
    for (field, values) in operands.clone().chain(results.clone()) {
        values.first().iter().for_each(|value| bindings.bind(field, value.ty(ir)));
    }
    for (field, values) in results.clone() {
        check_types(ir, field, values)?;
    }
    // The parser has checked the types that were written, but not those that a pass or a shape function made.
    for ty in op.results(ir).iter().map(|result| result.ty(ir)) {
        ty.check(ir).map_err(|why| error!("cannot have the type {}: {}", ty.show(ir), why.message))?;
    }
    operands.chain(results).try_for_each(|(field, values)| check_relation(ir, field, values, &bindings))
}

/// Checks everything but the results, and the relations between types.
pub fn check_inputs(op: Op, ir: &Ir) -> Result {
    let schema = op.def(ir).schema;
    match schema.has_segments {
        true => check_segments(op, ir, schema.operands)?,
        false => check_count(schema.operands, op.operands(ir).len(), "operand")?,
    }
    check_count(schema.regions, op.regions(ir).len(), "region")?;
    check_count(schema.successors, op.successors(ir).len(), "successor")?;
    schema.properties.iter().zip(op.properties(ir)).try_for_each(|(property, &value)| property.check(ir, value))?;
    for (at, field) in schema.operands.iter().enumerate() {
        check_types(ir, field, op.operand_field(ir, at))?;
    }
    for (at, field) in schema.regions.iter().enumerate() {
        let regions = &op.regions(ir)[field_range(schema.regions, op.regions(ir).len(), at)];
        regions.iter().try_for_each(|region| check_blocks(field, region.blocks(ir).take(2).count()))?;
    }
    Ok(())
}

#[inline]
fn check_count<R>(fields: &[Field<R>], len: usize, what: &str) -> Result {
    if fits_count(fields, len) {
        return Ok(());
    }
    let with = |arity| fields.iter().filter(|field| field.arity == arity).count();
    let (fixed, optional, variadic) = (with(Arity::One), with(Arity::Optional), with(Arity::Variadic));
    match (optional, variadic) {
        (0, 0) => bail!("needs {}, but has {len}", count(fixed, what)),
        (_, 0) => bail!("needs {fixed} or {}, but has {len}", count(fixed + optional, what)),
        _ if len < fixed => bail!("needs at least {}, but has {len}", count(fixed, what)),
        _ => bail!("cannot divide {} into {} equal groups", count(len - fixed, what), optional + variadic),
    }
}

fn check_segments(op: Op, ir: &Ir, fields: &[Field<Rule>]) -> Result {
    let Some(sizes) = op.segment_sizes(ir).filter(|sizes| sizes.len() == fields.len()) else {
        bail!("needs '{SEGMENT_SIZES}' to be an array<i32> of {} sizes", fields.len())
    };
    for (field, &size) in fields.iter().zip(sizes) {
        let allowed = match field.arity {
            Arity::One => size == 1,
            Arity::Optional => size == 0 || size == 1,
            Arity::Variadic => size >= 0,
        };
        ensure!(allowed, "cannot have {} for '{}'", count(size, "operand"), field.name);
    }
    let (total, len) = (sizes.iter().map(|&size| i64::from(size)).sum::<i64>(), op.operands(ir).len());
    ensure!(total == len as i64, "has {}, but '{SEGMENT_SIZES}' adds up to {total}", count(len, "operand"));
    Ok(())
}

#[inline]
fn check_types(ir: &Ir, field: &Field<Rule>, values: &[Value]) -> Result {
    for ty in values.iter().map(|value| value.ty(ir)) {
        ensure!(
            field.rule.accepts(ir, ty),
            "needs '{}' to be {}, not {}",
            field.name,
            field.rule.describe(ir),
            ty.show(ir)
        );
    }
    Ok(())
}

#[inline]
fn check_relation(ir: &Ir, field: &Field<Rule>, values: &[Value], bindings: &Bindings) -> Result {
    let (Rule::Variable(variable, _) | Rule::Derived(variable, _)) = field.rule else { return Ok(()) };
    let Some((bound, source)) = bindings.variable(variable) else { return Ok(()) };
    let wanted = bindings.resolve(ir, &field.rule);
    let Some(ty) = values.iter().map(|value| value.ty(ir)).find(|&ty| Some(ty) != wanted) else { return Ok(()) };
    let (name, bound, ty) = (field.name, bound.show(ir), ty.show(ir));
    match wanted {
        Some(wanted) => bail!("needs '{name}' to be {}, as '{source}' is {bound}, but it is {ty}", wanted.show(ir)),
        None => bail!("cannot have {ty} as '{name}' when '{source}' is {bound}"),
    }
}

fn check_blocks(field: &Field<Blocks>, blocks: usize) -> Result {
    let (allowed, wanted) = match field.rule {
        Blocks::Any => return Ok(()),
        Blocks::One => (blocks == 1, "exactly"),
        Blocks::AtMostOne => (blocks <= 1, "at most"),
        Blocks::AtLeastOne => (blocks >= 1, "at least"),
    };
    ensure!(allowed, "needs {wanted} one block in its region '{}'", field.name);
    Ok(())
}
