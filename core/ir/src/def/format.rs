//! Format strings, compiled to the steps that both the parser and the printer follow.
//!
//! The language is MLIR's declarative assembly format: literals in backticks, `$field`, `type(...)`,
//! `functional-type(..., ...)`, `qualified(...)`, `attr-dict`, `attr-dict-with-keyword`, `operands`, `results`,
//! `regions`, `successors`, `custom<Name>(...)`, optional groups `(... $anchor^ ...)?` with an optional `: (...)`, and
//! `oilist(... | ...)`.

use crate::prelude::*;

/// The hooks behind `custom<Name>(...)`. Both get the names of the fields between the brackets, without `$`, `type` or
/// `ref`. As the first element of an optional group, it counts as present if it reads a token.
pub struct Directive {
    pub name: &'static str,
    pub parse: fn(&mut OpParser, &mut Draft, &[&'static str]) -> Result,
    pub print: fn(Op, &Ir, &mut OpPrinter, &[&'static str]),
}

/// One field of a kind, or all of them.
pub(crate) type Which = Option<u8>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    Operands(Which),
    Results(Which),
    Regions(Which),
    Successors(Which),
    Property(u8),
}

pub(crate) enum Element {
    Literal(&'static str),
    Space,
    Newline,
    /// The operands, regions, successors or property themselves.
    Field(Place),
    Qualified(u8),
    Types(Place),
    FunctionalType(Place, Place),
    AttrDict {
        keyword: bool,
    },
    Custom(&'static Directive, Vec<&'static str>),
    Optional {
        present: Group,
        absent: Vec<Step>,
    },
    /// Groups that come in any order, each starting with a keyword.
    AnyOrder(Vec<Group>),
}

pub(crate) struct Group {
    pub steps: Vec<Step>,
    /// It is printed if any of these holds something.
    pub anchors: Vec<Place>,
}

pub(crate) struct Step {
    pub space_before: bool,
    pub element: Element,
}

pub(crate) struct Format {
    pub steps: Vec<Step>,
    /// The properties that `attr-dict` leaves out.
    pub written: Vec<&'static str>,
}

type Compiled<T> = std::result::Result<T, String>;

struct Compiler {
    schema: &'static Schema,
    rest: &'static str,
    /// Every field that was named so far, in order.
    named: Vec<Place>,
    wants_space: bool,
    after_punctuation: bool,
}

impl Format {
    pub fn compile(schema: &'static Schema) -> Compiled<Option<Format>> {
        let Some(rest) = schema.syntax else { return Ok(None) };
        let mut compiler = Compiler { schema, rest, named: Vec::new(), wants_space: true, after_punctuation: false };
        let steps = compiler.sequence()?.steps;
        if !compiler.rest.is_empty() {
            return Err(format!("unexpected '{}'", compiler.rest));
        }
        let slots = compiler.named.iter().filter_map(|place| match *place {
            Place::Property(slot) => schema.properties.get(usize::from(slot)),
            _ => None,
        });
        Ok(Some(Format { steps, written: slots.map(|property| property.name).collect() }))
    }
}

impl Compiler {
    fn eat(&mut self, text: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, text: &str) -> Compiled<()> {
        if self.eat(text) { Ok(()) } else { Err(format!("expected '{text}' before '{}'", self.rest)) }
    }

    fn take_until(&mut self, ends: impl Fn(char) -> bool) -> &'static str {
        let (taken, rest) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// Elements up to a closing bracket, a bar or the end.
    fn sequence(&mut self) -> Compiled<Group> {
        let mut group = Group { steps: Vec::new(), anchors: Vec::new() };
        loop {
            self.rest = self.rest.trim_start();
            if self.rest.is_empty() || self.rest.starts_with([')', '|']) {
                return Ok(group);
            }
            let first_named = self.named.len();
            group.steps.extend(self.step()?);
            if self.eat("^") {
                group.anchors = self.named[first_named..].to_vec();
            }
        }
    }

    fn step(&mut self) -> Compiled<Option<Step>> {
        let unspaced = |element| Ok(Some(Step { space_before: false, element }));
        if self.eat("`") {
            let text = self.take_until(|c| c == '`');
            self.expect("`")?;
            return Ok(self.literal(text));
        }
        if self.eat("(") {
            return unspaced(self.optional_group()?);
        }
        if self.eat("oilist") {
            return unspaced(self.any_order()?);
        }
        if self.eat("attr-dict") {
            self.after_punctuation = false;
            return unspaced(Element::AttrDict { keyword: self.eat("-with-keyword") });
        }
        let element = self.element()?;
        let is_flag = |slot: u8| matches!(self.schema.properties[usize::from(slot)].kind.syntax, AttrSyntax::Unit);
        if matches!(element, Element::Field(Place::Property(slot)) if is_flag(slot)) {
            return unspaced(element);
        }
        let space_before = self.wants_space || !self.after_punctuation;
        (self.wants_space, self.after_punctuation) = (true, false);
        Ok(Some(Step { space_before, element }))
    }

    fn literal(&mut self, text: &'static str) -> Option<Step> {
        let tight = if self.after_punctuation { ">)}]," } else { "<>(){}[]," };
        let space_before = self.wants_space && !(text.len() == 1 && tight.contains(text));
        let is_word = text.starts_with(|c: char| c == '_' || c.is_ascii_alphabetic());
        self.wants_space = !matches!(text, "" | " " | "\n" | "<" | "(" | "{" | "[");
        self.after_punctuation = if text == "\n" { self.after_punctuation } else { !is_word && text != " " };
        match text {
            "" => None,
            " " => Some(Step { space_before: false, element: Element::Space }),
            "\n" => Some(Step { space_before: false, element: Element::Newline }),
            _ => Some(Step { space_before, element: Element::Literal(text) }),
        }
    }

    fn optional_group(&mut self) -> Compiled<Element> {
        let present = self.sequence()?;
        self.expect(")")?;
        let mut absent = Vec::new();
        if self.eat(":") {
            self.expect("(")?;
            absent = self.sequence()?.steps;
            self.expect(")")?;
        }
        self.expect("?")?;
        if present.anchors.is_empty() {
            return Err(format!("the group before '{}' has no anchor", self.rest));
        }
        Ok(Element::Optional { present, absent })
    }

    fn any_order(&mut self) -> Compiled<Element> {
        self.expect("(")?;
        let mut groups = Vec::new();
        while groups.is_empty() || self.eat("|") {
            let first_named = self.named.len();
            let steps = self.sequence()?.steps;
            groups.push(Group { steps, anchors: self.named[first_named..].to_vec() });
        }
        self.expect(")").map(|()| Element::AnyOrder(groups))
    }

    fn bracketed<T>(&mut self, inside: impl FnOnce(&mut Self) -> Compiled<T>) -> Compiled<T> {
        self.expect("(")?;
        let value = inside(self)?;
        self.expect(")").map(|()| value)
    }

    fn element(&mut self) -> Compiled<Element> {
        if self.eat("type") {
            Ok(Element::Types(self.bracketed(Self::place)?.1))
        } else if self.eat("functional-type") {
            self.bracketed(|c| Ok(Element::FunctionalType(c.place()?.1, c.expect(",").and_then(|()| c.place())?.1)))
        } else if self.eat("qualified") {
            Ok(match self.bracketed(Self::element)? {
                Element::Field(Place::Property(slot)) => Element::Qualified(slot),
                types => types,
            })
        } else if self.eat("custom<") {
            let name = self.take_until(|c| c == '>');
            let directive = self.schema.directives.iter().find(|directive| directive.name == name);
            let directive = directive.ok_or_else(|| format!("the directive '{name}' is not listed"))?;
            self.expect(">")?;
            Ok(Element::Custom(directive, self.bracketed(Self::directive_arguments)?))
        } else {
            Ok(Element::Field(self.place()?.1))
        }
    }

    fn directive_arguments(&mut self) -> Compiled<Vec<&'static str>> {
        let mut names = Vec::new();
        while !self.rest.trim_start().starts_with(')') {
            if self.eat("type") || self.eat("ref") {
                names.extend(self.bracketed(Self::directive_arguments)?);
            } else if self.eat("\"") {
                names.push(self.take_until(|c| c == '"'));
                self.expect("\"")?;
            } else {
                names.push(self.place()?.0);
            }
            self.eat(",");
        }
        Ok(names)
    }

    fn place(&mut self) -> Compiled<(&'static str, Place)> {
        let is_field = self.eat("$");
        let name = self.take_until(|c| c != '_' && !c.is_ascii_alphanumeric());
        let place = if is_field { self.schema.field_place(name) } else { Place::all(name) };
        let place = place.ok_or_else(|| format!("unknown name '{name}' before '{}'", self.rest))?;
        self.named.push(place);
        Ok((name, place))
    }
}

impl Place {
    fn all(name: &str) -> Option<Place> {
        match name {
            "operands" => Some(Place::Operands(None)),
            "results" => Some(Place::Results(None)),
            "regions" => Some(Place::Regions(None)),
            "successors" => Some(Place::Successors(None)),
            _ => None,
        }
    }
}

impl Schema {
    fn field_place(&self, name: &str) -> Option<Place> {
        let one = |index: Option<usize>, place: fn(Which) -> Place| Some(place(Some(index? as u8)));
        one(self.operand_index(name), Place::Operands)
            .or_else(|| one(self.result_index(name), Place::Results))
            .or_else(|| one(self.region_index(name), Place::Regions))
            .or_else(|| one(self.successor_index(name), Place::Successors))
            .or_else(|| Some(Place::Property(self.declared_slot(name)? as u8)))
    }

    /// A field, or else `operands`, `results`, `regions` or `successors` for all of a kind.
    pub(crate) fn place(&self, name: &str) -> Option<Place> {
        self.field_place(name).or_else(|| Place::all(name))
    }
}
