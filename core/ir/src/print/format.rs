//! Writing an op by its format string.

use crate::def::format::{Element, Format, Group, Place, Step, Which};
use crate::prelude::*;

fn regions(ir: &Ir, op: Op, which: Which) -> &[Region] {
    which.map_or(op.regions(ir), |field| op.region_field(ir, field.into()))
}

fn successors(ir: &Ir, op: Op, which: Which) -> &[Block] {
    which.map_or(op.successors(ir), |field| op.successor_field(ir, field.into()))
}

fn is_present(ir: &Ir, op: Op, group: &Group) -> bool {
    group.anchors.iter().any(|&place| match place {
        Place::Operands(_) | Place::Results(_) => !op.values_at(ir, place).is_empty(),
        Place::Regions(which) => regions(ir, op, which).iter().any(|region| !region.is_empty(ir)),
        Place::Successors(which) => !successors(ir, op, which).is_empty(),
        Place::Property(slot) => {
            let value = op.properties(ir)[usize::from(slot)];
            value.is_some() && value != op.info(ir).defaults(ir)[usize::from(slot)]
        }
    })
}

impl OpPrinter<'_> {
    pub(super) fn follow(&mut self, op: Op, format: &Format, steps: &[Step]) {
        for step in steps {
            if step.space_before {
                self.text(" ");
            }
            self.element(op, format, &step.element);
        }
    }

    fn element(&mut self, op: Op, format: &Format, element: &Element) -> &mut Self {
        let ir = self.ir;
        match *element {
            Element::Literal(text) => self.text(text),
            Element::Space => self.text(" "),
            Element::Newline => self.newline(),
            Element::Field(place @ (Place::Operands(_) | Place::Results(_))) => self.values(op.values_at(ir, place)),
            Element::Field(Place::Regions(which)) => self.separated(regions(ir, op, which), |p, &region| {
                let is_implied = |last: Op| {
                    op.def(ir).terminator.is_some()
                        && last.operands(ir).is_empty()
                        && last.attrs(ir) == Attr::EMPTY_DICT
                };
                p.region(region, RegionStyle::FULL.terminator(!region.terminator(ir).is_some_and(is_implied)))
            }),
            Element::Field(Place::Successors(which)) => {
                self.separated(successors(ir, op, which), |p, &block| p.successor(block))
            }
            Element::Field(Place::Property(slot)) => {
                let syntax = op.def(ir).schema.properties[usize::from(slot)].kind.syntax;
                op.property_or_default(ir, slot.into()).iter().fold(self, |p, &attr| p.property(syntax, attr))
            }
            Element::Qualified(slot) => {
                op.property_or_default(ir, slot.into()).iter().fold(self, |p, &attr| p.attr(attr))
            }
            Element::Types(place) => self.types_of(op.values_at(ir, place)),
            Element::FunctionalType(inputs, results) => {
                self.function_type(&ir.types_of(op.values_at(ir, inputs)), &ir.types_of(op.values_at(ir, results)))
            }
            Element::AttrDict { keyword: true } => self.attr_dict_with_keyword(op, &format.written),
            Element::AttrDict { keyword: false } => self.attr_dict(op, &format.written),
            Element::Custom(directive, ref fields) => {
                (directive.print)(op, ir, self, fields);
                self
            }
            Element::Optional { ref present, ref absent } => {
                self.follow(op, format, if is_present(ir, op, present) { &present.steps } else { absent });
                self
            }
            Element::AnyOrder(ref groups) => {
                let present = groups.iter().filter(|group| is_present(ir, op, group));
                present.for_each(|group| self.follow(op, format, &group.steps));
                self
            }
        }
    }
}
