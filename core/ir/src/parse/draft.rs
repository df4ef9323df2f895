//! An op that is being read, and how it becomes an op.

use super::OpParser;
use crate::def::constraint::Bindings;
use crate::def::format::{Place, Which};
use crate::def::{Arity, Field, OpKind, field_range, fits_count};
use crate::graph::OpParts;
use crate::prelude::*;

/// Things in the order that they were read, each with its field.
struct Tagged<T>(SmallVec<[(Which, T); 4]>);

impl<T> Default for Tagged<T> {
    fn default() -> Self {
        Tagged(SmallVec::new())
    }
}

impl<T: Copy> Tagged<T> {
    fn add(&mut self, which: Which, items: &[T]) {
        self.0.extend(items.iter().map(|&item| (which, item)));
    }

    fn of(&self, which: Which) -> impl Iterator<Item = T> + Clone {
        self.0.iter().filter(move |entry| entry.0 == which).map(|entry| entry.1)
    }

    /// In the order of the schema.
    fn sorted(&mut self) -> SmallVec<[T; 4]> {
        if !self.0.is_sorted_by_key(|entry| entry.0) {
            self.0.order_by_key(|entry| entry.0);
        }
        self.0.iter().map(|entry| entry.1).collect()
    }
}

/// What a parser has read of an op, by the names of the schema's fields.
///
/// `"operands"`, `"results"`, `"regions"` and `"successors"` stand for all of a kind, unless a field has that name.
/// Types that the schema's rules or the shape function determine need not be given.
pub struct Draft {
    pub def: &'static OpDef,
    /// The op's name in the text.
    pub span: Span,
    kind: OpKind,
    operands: Tagged<Operand>,
    operand_types: Tagged<Type>,
    result_types: Tagged<Type>,
    /// Set when all the result types were given, perhaps as none.
    has_results: bool,
    regions: Tagged<Region>,
    successors: Tagged<Block>,
    pub(super) slots: SmallVec<[Option<Attr>; 4]>,
    attrs: Vec<NamedAttr>,
}

impl Draft {
    pub(super) fn new(cx: &Context, kind: OpKind, span: Span) -> Draft {
        let info = cx.op_info(kind);
        let (operands, operand_types, result_types, regions, successors, attrs) = Default::default();
        let (def, slots) = (info.def, smallvec![None; info.slot_count()]);
        Draft {
            def,
            span,
            kind,
            operands,
            operand_types,
            result_types,
            has_results: false,
            regions,
            successors,
            slots,
            attrs,
        }
    }

    fn place(&self, field: &str) -> Place {
        self.def.schema.place(field).unwrap_or_else(|| panic!("{} has no field '{field}'", self.def.name))
    }

    fn which(&self, field: &str) -> Which {
        match self.place(field) {
            Place::Operands(which) | Place::Results(which) | Place::Regions(which) | Place::Successors(which) => which,
            Place::Property(_) => panic!("'{field}' of {} is a property", self.def.name),
        }
    }

    pub fn add_operands(&mut self, field: &str, operands: &[Operand]) {
        self.operands.add(self.which(field), operands);
    }

    /// Adds the types of operands or of results.
    pub fn add_types(&mut self, field: &str, types: &[Type]) {
        self.add_types_at(self.place(field), types);
    }

    pub fn add_region(&mut self, field: &str, region: Region) {
        self.regions.add(self.which(field), &[region]);
    }

    pub fn add_successor(&mut self, field: &str, block: Block) {
        self.successors.add(self.which(field), &[block]);
    }

    pub(super) fn add_operands_at(&mut self, which: Which, operands: &[Operand]) {
        self.operands.add(which, operands);
    }

    pub(super) fn add_types_at(&mut self, place: Place, types: &[Type]) {
        self.has_results |= place == Place::Results(None);
        match place {
            Place::Operands(which) => self.operand_types.add(which, types),
            Place::Results(which) => self.result_types.add(which, types),
            _ => panic!("only operands and results of {} have types", self.def.name),
        }
    }

    pub(super) fn add_regions_at(&mut self, which: Which, regions: &[Region]) {
        self.regions.add(which, regions);
    }

    pub(super) fn add_successors_at(&mut self, which: Which, blocks: &[Block]) {
        self.successors.add(which, blocks);
    }

    /// The operands that were read for a field.
    pub fn operands(&self, field: &str) -> Operands {
        self.operands.of(self.which(field)).collect()
    }

    /// The types that were read for a field.
    pub fn types(&self, field: &str) -> Types {
        let is_result = matches!(self.place(field), Place::Results(_));
        if is_result { &self.result_types } else { &self.operand_types }.of(self.which(field)).collect()
    }

    /// Sets a property.
    pub fn set(&mut self, property: &str, value: Attr) {
        let Place::Property(slot) = self.place(property) else { panic!("'{property}' is not a property") };
        self.slots[usize::from(slot)] = Some(value);
    }

    pub fn get(&self, property: &str) -> Option<Attr> {
        self.slots[self.def.schema.declared_slot(property)?]
    }

    /// Adds the entries of a dictionary, as properties if the schema has them.
    pub fn add_attrs(&mut self, cx: &Context, entries: &[NamedAttr]) -> Result {
        for &(name, value) in entries {
            let Some(slot) = self.def.schema.slot(name.as_str(cx)) else {
                self.attrs.push((name, value));
                continue;
            };
            let earlier = self.slots[slot].replace(value);
            ensure!(earlier.is_none_or(|earlier| earlier == value), "is given '{}' twice", name.as_str(cx));
        }
        Ok(())
    }
}

impl OpParser<'_> {
    /// Creates the op, in no block.
    pub(super) fn finish(&mut self, draft: &mut Draft, is_generic: bool) -> Result<Op> {
        let (cx, schema) = (self.cx, draft.def.schema);
        let mut bindings = Bindings::default();
        let mut types = draft.operand_types.of(None).collect();
        if !is_generic {
            bind(&mut bindings, schema.operands, &draft.operand_types);
            bind(&mut bindings, schema.results, &draft.result_types);
            types = self.operand_types(draft, &bindings, types)?;
            for (index, field) in (0..).zip(schema.regions) {
                if field.arity == Arity::One && draft.regions.0.iter().all(|r| r.0.is_some_and(|at| at != index)) {
                    draft.regions.add(Some(index), &[self.ir.new_region()]);
                }
            }
        }
        let uses = draft.operands.sorted();
        ensure!(uses.len() == types.len(), "has {}, but {}", count(uses.len(), "operand"), count(types.len(), "type"));
        let resolve = |(&operand, &ty)| self.scopes.resolve(&mut self.ir, operand, ty);
        let operands = uses.iter().zip(&types).map(resolve).collect::<Result<SmallVec<[Value; 4]>>>()?;
        let attrs = if draft.attrs.is_empty() { Attr::EMPTY_DICT } else { cx.dict_attr(draft.attrs.drain(..)) };
        self.ir.reserve_ops(1)?;
        let op = self.ir.new_op(OpParts {
            kind: draft.kind,
            loc: Loc::at(draft.span),
            operands: &operands,
            successors: &draft.successors.sorted(),
            regions: &draft.regions.sorted(),
            properties: &draft.slots,
            attrs,
        });
        let results = match result_types(cx, draft, &bindings) {
            Some(types) => types,
            None => crate::interfaces::infer_missing_results(op, &self.ir)?,
        };
        self.ir.give_results(op, &results);
        Ok(op)
    }

    /// Completes the operands' types, and notes the segments.
    fn operand_types(&self, draft: &mut Draft, bindings: &Bindings, for_all: Types) -> Result<Types> {
        let fields = draft.def.schema.operands;
        if draft.operands.of(None).next().is_some() {
            let all: Operands = draft.operands.of(None).collect();
            ensure!(fits_count(fields, all.len()), "cannot take {}", count(all.len(), "operand"));
            draft.operands = Tagged::default();
            for index in 0..fields.len() {
                draft.operands.add(Some(index as u8), &all[field_range(fields, all.len(), index)]);
            }
        }
        let sizes = || (0..fields.len()).map(|index| draft.operands.of(Some(index as u8)).count());
        if draft.def.schema.has_segments {
            draft.slots[draft.def.schema.properties.len()] =
                Some(self.i32_array_attr(&sizes().map(|size| size as i32).collect::<SmallVec<[i32; 8]>>()));
        }
        if !for_all.is_empty() {
            return Ok(for_all);
        }
        let mut types = Types::new();
        for ((index, field), size) in (0..).zip(fields).zip(sizes()) {
            let given = draft.operand_types.of(Some(index));
            let written = given.clone().count();
            if written == size {
                types.extend(given);
                continue;
            }
            let implied = bindings.resolve(self, &field.rule).filter(|_| written == 0).ok_or_else(|| {
                error!("has {} for '{}', but {}", count(size, "operand"), field.name, count(written, "type"))
            })?;
            types.extend(std::iter::repeat_n(implied, size));
        }
        Ok(types)
    }
}

fn bind(bindings: &mut Bindings, fields: &[Field<Rule>], types: &Tagged<Type>) {
    for (position, &(which, ty)) in types.0.iter().enumerate() {
        // Types that were given for all fields at once belong to them in order, as far as that is certain.
        let certain = || fields.get(..position).filter(|before| before.iter().all(|field| field.arity == Arity::One));
        if let Some(field) = which.map(usize::from).or_else(|| certain().map(<[_]>::len)).and_then(|at| fields.get(at))
        {
            bindings.bind(field, ty);
        }
    }
}

/// The results' types, unless they need the shape function.
fn result_types(cx: &Context, draft: &Draft, bindings: &Bindings) -> Option<Types> {
    if draft.has_results {
        return Some(draft.result_types.of(None).collect());
    }
    if draft.result_types.0.is_empty() && draft.def.infer.is_some() {
        return None;
    }
    let mut types = Types::new();
    for (index, field) in (0..).zip(draft.def.schema.results) {
        let before = types.len();
        types.extend(draft.result_types.of(Some(index)));
        if types.len() == before && field.arity == Arity::One {
            types.push(bindings.resolve(cx, &field.rule)?);
        }
    }
    Some(types)
}
