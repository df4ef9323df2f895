//! Reading ops.

use std::any::Any;
use std::ops::Range;

use super::OpData;
use crate::def::format::Place;
use crate::def::{OpInfo, OpKind, SEGMENT_SIZES, UNREGISTERED, field_range};
use crate::prelude::*;

impl Op {
    #[inline]
    fn data(self, ir: &Ir) -> &OpData {
        &ir.ops[self.index()]
    }

    #[inline]
    pub fn def(self, ir: &Ir) -> &'static OpDef {
        self.data(ir).def.get()
    }

    pub(crate) fn kind(self, ir: &Ir) -> OpKind {
        self.data(ir).kind
    }

    #[inline]
    pub(crate) fn info(self, ir: &Ir) -> &OpInfo {
        ir.op_info(self.data(ir).kind)
    }

    /// Makes every hook see this op as unregistered, so that none indexes into it.
    pub(crate) fn quarantine(self, ir: &Ir) {
        self.data(ir).def.set(&UNREGISTERED);
    }

    /// The full name, such as `arith.addi`.
    pub fn name(self, ir: &Ir) -> &str {
        &self.info(ir).name
    }

    pub fn dialect(self, ir: &Ir) -> Option<&'static Dialect> {
        self.info(ir).dialect
    }

    #[inline]
    pub fn is(self, ir: &Ir, def: &OpDef) -> bool {
        self.def(ir) == def
    }

    /// The typed view, if this op has that schema.
    pub fn cast<V: View>(self, ir: &Ir) -> Option<V> {
        std::ptr::eq(self.def(ir).schema, V::SCHEMA).then(|| V::wrap(self))
    }

    #[inline]
    pub fn has(self, ir: &Ir, traits: Traits) -> bool {
        self.def(ir).traits.contains(traits)
    }

    /// Like [`Op::has`], but true for an unregistered op, of which nothing is known.
    #[inline]
    pub fn might_have(self, ir: &Ir, traits: Traits) -> bool {
        self.has(ir, traits) || !self.is_registered(ir)
    }

    #[inline]
    pub fn is_registered(self, ir: &Ir) -> bool {
        self.def(ir).is_registered()
    }

    /// The interface of type `T` that the definition gave to [`OpDef::with`].
    pub fn interface<T: Any>(self, ir: &Ir) -> Option<&'static T> {
        self.def(ir).interface()
    }

    pub fn loc(self, ir: &Ir) -> Loc {
        self.data(ir).loc
    }

    pub fn span(self, ir: &Ir) -> Span {
        self.data(ir).loc.span
    }

    pub fn is_erased(self, ir: &Ir) -> bool {
        self.data(ir).erased
    }

    /// An error at this op, whose message follows the op's name.
    pub fn error(self, ir: &Ir, message: impl Into<String>) -> Diagnostic {
        self.blame(ir, Diagnostic::error(message))
    }

    /// Puts a diagnostic that has no position yet at this op, after its name.
    #[cold]
    pub fn blame(self, ir: &Ir, mut diagnostic: Diagnostic) -> Diagnostic {
        if diagnostic.span.is_some() {
            return diagnostic;
        }
        diagnostic.message = format!("'{}' {}", self.name(ir), diagnostic.message);
        match self.loc(ir).explicit.filter(|&loc| loc != Attr::UNKNOWN_LOC) {
            Some(loc) => diagnostic.at(self.span(ir)).note(format!("it comes from {}", loc.show(ir))),
            None => diagnostic.at(self.span(ir)),
        }
    }

    #[inline]
    pub fn operands(self, ir: &Ir) -> &[Value] {
        ir.operands.targets(self.data(ir).operands)
    }

    #[inline]
    pub fn operand(self, ir: &Ir, position: usize) -> Value {
        self.operands(ir)[position]
    }

    pub fn operand_uses(self, ir: &Ir) -> impl ExactSizeIterator<Item = Use> + use<> {
        self.data(ir).operands.range().map(Use::new)
    }

    pub fn operand_types(self, ir: &Ir) -> Types {
        ir.types_of(self.operands(ir))
    }

    #[inline]
    pub fn results(self, ir: &Ir) -> &[Value] {
        &ir.result_pool[self.data(ir).results.range()]
    }

    /// The first result, of an op whose schema promises one.
    #[inline]
    pub fn value(self, ir: &Ir) -> Value {
        self.results(ir)[0]
    }

    /// The type of [`Op::value`].
    #[inline]
    pub fn ty(self, ir: &Ir) -> Type {
        self.value(ir).ty(ir)
    }

    pub fn result_types(self, ir: &Ir) -> Types {
        ir.types_of(self.results(ir))
    }

    pub fn is_unused(self, ir: &Ir) -> bool {
        self.results(ir).iter().all(|result| result.is_unused(ir))
    }

    #[inline]
    pub fn regions(self, ir: &Ir) -> &[Region] {
        &ir.region_pool[self.data(ir).regions.range()]
    }

    #[inline]
    pub fn successors(self, ir: &Ir) -> &[Block] {
        ir.successors.targets(self.data(ir).successors)
    }

    /// The positions of the operands of the schema's operand field number `field`.
    pub fn operand_range(self, ir: &Ir, field: usize) -> Range<usize> {
        let schema = self.def(ir).schema;
        if schema.has_fixed_operands {
            return field..field + 1;
        }
        if !schema.has_segments {
            return field_range(schema.operands, self.operands(ir).len(), field);
        }
        let sizes = self.segment_sizes(ir).unwrap_or_default();
        let start = sizes[..field].iter().sum::<i32>() as usize;
        start..start + sizes[field] as usize
    }

    pub(crate) fn segment_sizes(self, ir: &Ir) -> Option<&[i32]> {
        self.properties(ir).last().copied()??.as_i32_array(ir)
    }

    #[doc(hidden)]
    pub fn operand_field(self, ir: &Ir, field: usize) -> &[Value] {
        &self.operands(ir)[self.operand_range(ir, field)]
    }

    #[doc(hidden)]
    pub fn result_field(self, ir: &Ir, field: usize) -> &[Value] {
        let results = self.results(ir);
        &results[field_range(self.def(ir).schema.results, results.len(), field)]
    }

    #[doc(hidden)]
    pub fn region_field(self, ir: &Ir, field: usize) -> &[Region] {
        let regions = self.regions(ir);
        &regions[field_range(self.def(ir).schema.regions, regions.len(), field)]
    }

    #[doc(hidden)]
    pub fn successor_field(self, ir: &Ir, field: usize) -> &[Block] {
        let successors = self.successors(ir);
        &successors[field_range(self.def(ir).schema.successors, successors.len(), field)]
    }

    pub(crate) fn values_at(self, ir: &Ir, place: Place) -> &[Value] {
        match place {
            Place::Operands(Some(field)) => self.operand_field(ir, field.into()),
            Place::Results(Some(field)) => self.result_field(ir, field.into()),
            Place::Operands(None) => self.operands(ir),
            Place::Results(None) => self.results(ir),
            Place::Regions(_) | Place::Successors(_) | Place::Property(_) => &[],
        }
    }

    /// The operands or results that the schema calls `name`; empty if it has no such field.
    pub fn field<'i>(self, ir: &'i Ir, name: &str) -> &'i [Value] {
        self.def(ir).schema.place(name).map_or(&[], |place| self.values_at(ir, place))
    }

    /// A [`names`](OpDef::names) hook that prints the first result of each field under the field's name.
    pub fn name_results_after_fields(self, ir: &Ir, name: &mut dyn FnMut(Value, &str)) {
        for (at, field) in self.def(ir).schema.results.iter().enumerate() {
            self.result_field(ir, at).first().into_iter().for_each(|&first| name(first, field.name));
        }
    }

    /// The property that the schema calls `name`, or its default.
    pub fn property(self, ir: &Ir, name: &str) -> Option<Attr> {
        self.property_or_default(ir, self.def(ir).schema.declared_slot(name)?)
    }

    /// Like [`Op::properties`], but an unregistered op has one slot, for whatever stood between `<` and `>`.
    pub fn slots(self, ir: &Ir) -> &[Option<Attr>] {
        &ir.property_pool[self.data(ir).properties as usize..][..self.info(ir).slot_count()]
    }

    /// One slot for each property of the schema, then one for the operand segments if it has them.
    #[inline]
    pub fn properties(self, ir: &Ir) -> &[Option<Attr>] {
        let data = self.data(ir);
        &ir.property_pool[data.properties as usize..][..data.def.get().schema.slot_count()]
    }

    /// A property's value, or its default if it is absent.
    #[doc(hidden)]
    pub fn property_or_default(self, ir: &Ir, slot: usize) -> Option<Attr> {
        self.properties(ir)[slot].or_else(|| self.info(ir).defaults(ir)[slot])
    }

    /// The properties that are set, by name.
    pub fn named_properties(self, ir: &Ir) -> impl Iterator<Item = (&'static str, Attr)> {
        let names = self.def(ir).schema.properties.iter().map(|property| property.name).chain([SEGMENT_SIZES]);
        names.zip(self.properties(ir)).filter_map(|(name, value)| Some((name, (*value)?)))
    }

    /// The dictionary of discardable attributes.
    pub fn attrs(self, ir: &Ir) -> Attr {
        self.data(ir).attrs
    }

    pub fn attr_entries(self, ir: &Ir) -> &[NamedAttr] {
        self.attrs(ir).as_dict(ir).unwrap_or_default()
    }

    /// A property or discardable attribute, by name.
    pub fn attr(self, ir: &Ir, name: &str) -> Option<Attr> {
        match self.def(ir).schema.slot(name) {
            Some(slot) => self.properties(ir)[slot],
            None => self.attrs(ir).get(ir, name),
        }
    }

    #[inline]
    pub fn block(self, ir: &Ir) -> Option<Block> {
        self.data(ir).parent
    }

    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        self.block(ir)?.region(ir)
    }

    pub fn parent_op(self, ir: &Ir) -> Option<Op> {
        self.block(ir)?.parent_op(ir)
    }

    /// This op, its parent, and so on outwards.
    pub fn self_and_ancestors(self, ir: &Ir) -> impl Iterator<Item = Op> {
        std::iter::successors(Some(self), |op| op.parent_op(ir))
    }

    /// The nearest op around this one that has the traits.
    pub fn ancestor_with(self, ir: &Ir, traits: Traits) -> Option<Op> {
        self.self_and_ancestors(ir).skip(1).find(|op| op.has(ir, traits))
    }

    /// Whether `other` is this op or is inside it.
    pub fn encloses(self, ir: &Ir, other: Op) -> bool {
        other.self_and_ancestors(ir).any(|op| op == self)
    }

    #[inline]
    pub fn next(self, ir: &Ir) -> Option<Op> {
        self.data(ir).next
    }

    #[inline]
    pub fn prev(self, ir: &Ir) -> Option<Op> {
        self.data(ir).prev
    }

    /// Whether this op comes before `other`, which is in the same block.
    pub fn is_before(self, ir: &Ir, other: Op) -> bool {
        if let Some(block) = self.block(ir).filter(|block| !ir.blocks[block.index()].ordered.replace(true)) {
            for (op, position) in block.ops(ir).zip(1..) {
                op.data(ir).order.set(position * super::edit::ORDER_STRIDE);
            }
        }
        self.data(ir).order.get() < other.data(ir).order.get()
    }
}
