//! Creating ops.

use crate::def::Arity;
use crate::def::constraint::Bindings;
use crate::graph::OpParts;
use crate::prelude::*;

/// The description of an op to create: `ADDI.build().operand(a).operand(b)`.
///
/// Operands are given field by field, in the schema's order. Result types may be left out if the schema's rules or the
/// shape function determine them. Regions that are left out are empty.
#[derive(Clone)]
pub struct NewOp {
    def: &'static OpDef,
    operands: SmallVec<[Value; 4]>,
    segments: SmallVec<[i32; 6]>,
    results: Option<Types>,
    slots: SmallVec<[Option<Attr>; 4]>,
    attrs: Attr,
    regions: SmallVec<[Region; 2]>,
    successors: SmallVec<[Block; 2]>,
}

impl OpDef {
    pub fn build(&'static self) -> NewOp {
        let (operands, segments, results, regions, successors) = Default::default();
        let slots = smallvec![None; self.schema.slot_count()];
        NewOp { def: self, operands, segments, results, slots, attrs: Attr::EMPTY_DICT, regions, successors }
    }
}

impl Op {
    /// The description of a registered op with the same operands, properties, attributes and successors.
    pub fn rebuild(self, ir: &Ir) -> NewOp {
        NewOp {
            operands: self.operands(ir).into(),
            slots: self.properties(ir).into(),
            attrs: self.attrs(ir),
            successors: self.successors(ir).into(),
            ..self.def(ir).build()
        }
    }
}

impl NewOp {
    /// Adds a field of one operand.
    pub fn operand(self, value: Value) -> NewOp {
        self.operands(&[value])
    }

    /// Adds a variadic or optional field. If the schema has no segments, this may also be several fields.
    pub fn operands(mut self, values: &[Value]) -> NewOp {
        self.operands.extend_from_slice(values);
        self.segments.push(values.len() as i32);
        self
    }

    /// Drops the operands given so far, as after [`Op::rebuild`]. The segments stay unless new fields replace them all.
    pub fn without_operands(mut self) -> NewOp {
        (self.operands, self.segments) = Default::default();
        self
    }

    pub fn result(self, ty: Type) -> NewOp {
        self.results(&[ty])
    }

    pub fn results(mut self, types: &[Type]) -> NewOp {
        self.results.get_or_insert_default().extend_from_slice(types);
        self
    }

    pub(super) fn or_results(self, types: &[Type]) -> NewOp {
        if self.results.is_some() { self } else { self.results(types) }
    }

    /// Sets a property, by the name of its accessor or its name in the IR.
    pub fn prop(mut self, name: &str, value: impl Into<Option<Attr>>) -> NewOp {
        let slot = self.def.schema.declared_slot(name);
        self.slots[slot.unwrap_or_else(|| panic!("{} has no property '{name}'", self.def.name))] = value.into();
        self
    }

    /// Sets the dictionary of discardable attributes.
    pub fn attrs(mut self, dict: Attr) -> NewOp {
        self.attrs = dict;
        self
    }

    pub fn region(mut self, region: Region) -> NewOp {
        self.regions.push(region);
        self
    }

    pub fn successor(mut self, block: Block) -> NewOp {
        self.successors.push(block);
        self
    }
}

/// The result types that the schema's rules determine.
fn implied_results(op: Op, ir: &Ir) -> Option<Types> {
    let schema = op.def(ir).schema;
    let mut bindings = Bindings::default();
    // An implicit terminator has no operands, whatever its schema says. The verifier reports that.
    let fits = schema.has_segments || crate::def::fits_count(schema.operands, op.operands(ir).len());
    for (at, field) in schema.operands.iter().enumerate().filter(|_| fits) {
        op.operand_field(ir, at).first().iter().for_each(|value| bindings.bind(field, value.ty(ir)));
    }
    let single = schema.results.iter().filter(|field| field.arity == Arity::One);
    single.map(|field| bindings.resolve(ir, &field.rule)).collect()
}

impl Rewriter<'_> {
    /// Creates an op at the cursor.
    pub fn create(&mut self, mut new: NewOp) -> Op {
        let (def, schema) = (new.def, new.def.schema);
        let segments = schema.properties.len();
        if schema.has_segments && (new.slots[segments].is_none() || new.segments.len() == schema.operands.len()) {
            new.segments.resize(schema.operands.len(), 0);
            new.slots[segments] = Some(self.i32_array_attr(&new.segments));
        }
        for _ in new.regions.len()..schema.regions.iter().filter(|field| field.arity == Arity::One).count() {
            new.regions.push(self.new_region());
        }
        let op = self.new_op(OpParts {
            kind: self.op_kind(def.name, def),
            loc: self.loc,
            operands: &new.operands,
            successors: &new.successors,
            regions: &new.regions,
            properties: &new.slots,
            attrs: new.attrs,
        });
        let results = new.results.or_else(|| def.infer.is_none().then(|| implied_results(op, self)).flatten());
        let results = results.map_or_else(|| crate::interfaces::infer_missing_results(op, self), Ok);
        let results = results.unwrap_or_else(|error| {
            self.fail(op.blame(self, error));
            smallvec![Type::NONE; schema.results.len()]
        });
        self.ir.give_results(op, &results);
        self.insert(op);
        op
    }

    pub(super) fn new_op(&mut self, parts: OpParts) -> Op {
        if let Err(error) = self.reserve_ops(1) {
            self.fail(error!("a rewrite here {}", error.message));
        }
        self.ir.new_op(parts)
    }

    /// Puts an op that is in no block at the cursor, and has the greedy driver look at it and at what is in it.
    pub(super) fn insert(&mut self, op: Op) {
        let Some(cursor) = self.cursor else { return };
        self.ir.place_op(op, cursor.block, cursor.before);
        if let Some(worklist) = &mut self.worklist {
            op.pre_order(self.ir).for_each(|op| worklist.add(self.ir, op));
        }
    }

    /// Creates an op, and returns its first result.
    pub fn value(&mut self, new: NewOp) -> Value {
        self.create(new).value(self)
    }
}
