//! Reading an op by its format string.

use crate::def::format::{Element, Group, Place, Step, Which};
use crate::def::{Arity, Field};
use crate::prelude::*;

fn arity<R>(fields: &[Field<R>], which: Which) -> Arity {
    which.map_or(Arity::Variadic, |field| fields[usize::from(field)].arity)
}

impl OpParser<'_> {
    pub(super) fn follow(&mut self, steps: &[Step], draft: &mut Draft) -> Result {
        steps.iter().try_for_each(|step| self.element_of_format(&step.element, draft))
    }

    /// As many items as the arity allows, where `starts` says whether there is a first one.
    fn repeated<T>(
        &mut self,
        arity: Arity,
        starts: bool,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<SmallVec<[T; 4]>> {
        match arity {
            Arity::Optional | Arity::Variadic if !starts => Ok(SmallVec::new()),
            Arity::One | Arity::Optional => Ok(smallvec![item(self)?]),
            Arity::Variadic => self.separated(item),
        }
    }

    fn element_of_format(&mut self, element: &Element, draft: &mut Draft) -> Result {
        let schema = draft.def.schema;
        match *element {
            Element::Literal(text) => self.expect(text)?,
            Element::Space | Element::Newline => {}
            Element::Field(Place::Operands(which)) => {
                let operands = match arity(schema.operands, which) {
                    Arity::Variadic => self.operands()?,
                    arity => self.repeated(arity, self.token() == Token::Value, Self::operand)?,
                };
                draft.add_operands_at(which, &operands);
            }
            Element::Field(Place::Regions(which)) => {
                let def = draft.def;
                let regions = self.repeated(arity(schema.regions, which), self.at("{"), |p| p.body(def, &[]))?;
                draft.add_regions_at(which, &regions);
            }
            Element::Field(Place::Successors(which)) => {
                let starts = self.token() == Token::Block;
                draft.add_successors_at(
                    which,
                    &self.repeated(arity(schema.successors, which), starts, Self::successor)?,
                );
            }
            Element::Field(Place::Property(slot)) => {
                let property = &schema.properties[usize::from(slot)];
                if !property.is_optional || self.at_property(property.kind.syntax) {
                    draft.slots[usize::from(slot)] = Some(self.property(property.kind.syntax)?);
                }
            }
            Element::Qualified(slot) => draft.slots[usize::from(slot)] = Some(self.attr_of_type(Type::NONE)?),
            Element::Types(place) | Element::Field(place @ Place::Results(_)) => {
                let arity = match place {
                    Place::Operands(which) => arity(schema.operands, which),
                    Place::Results(which) => arity(schema.results, which),
                    _ => Arity::One,
                };
                let starts = arity == Arity::One || self.at_type();
                draft.add_types_at(place, &self.repeated(arity, starts, |p| p.ty())?);
            }
            Element::FunctionalType(inputs, results) => {
                let types = self.function_type()?;
                draft.add_types_at(inputs, &types.0);
                draft.add_types_at(results, &types.1);
            }
            Element::AttrDict { keyword: true } => self.attr_dict_with_keyword(draft)?,
            Element::AttrDict { keyword: false } => self.attr_dict(draft)?,
            Element::Custom(directive, ref fields) => (directive.parse)(self, draft, fields)?,
            Element::Optional { ref present, ref absent } => {
                if !self.group(present, draft)? {
                    self.follow(absent, draft)?;
                }
            }
            Element::AnyOrder(ref groups) => {
                let mut left: Vec<_> = groups.iter().collect();
                while let Some(at) = left.iter().position(|group| self.starts(&group.steps, schema)) {
                    self.follow(&left.swap_remove(at).steps, draft)?;
                }
            }
        }
        Ok(())
    }

    /// Reads an optional group, if it is there.
    fn group(&mut self, group: &Group, draft: &mut Draft) -> Result<bool> {
        let (start, steps) = (self.span(), &group.steps[..]);
        if let [Step { element: first @ Element::Custom(..), .. }, rest @ ..] = steps {
            self.element_of_format(first, draft)?;
            return if self.span() == start { Ok(false) } else { self.follow(rest, draft).map(|()| true) };
        }
        if self.starts(steps, draft.def.schema) { self.follow(steps, draft).map(|()| true) } else { Ok(false) }
    }

    fn starts(&self, steps: &[Step], schema: &Schema) -> bool {
        match steps.first().map(|step| &step.element) {
            Some(Element::Space | Element::Newline) => self.starts(&steps[1..], schema),
            Some(Element::Literal(text)) => self.at(text),
            Some(Element::Field(Place::Operands(_))) => self.token() == Token::Value,
            Some(Element::Field(Place::Regions(_))) => self.at("{"),
            Some(Element::Field(Place::Successors(_))) => self.token() == Token::Block,
            Some(&Element::Field(Place::Property(slot))) => {
                self.at_property(schema.properties[usize::from(slot)].kind.syntax)
            }
            Some(Element::Qualified(_)) => self.token() == Token::Hash,
            Some(Element::Types(_) | Element::FunctionalType(..)) => self.at_type(),
            _ => false,
        }
    }
}
