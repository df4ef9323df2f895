//! A function around one op of any dialect, with operands, results and properties that fit its schema.

use std::rc::Rc;

use irpad_engine::registry::DIALECTS;
use irpad_ir::def::{Arity, Field};
use irpad_ir::prelude::*;

use crate::Dice;

const ELEMENTS: &[&str] = &["f32", "i32", "i1", "index", "i8", "i64", "ui8", "f16", "f64", "i3", "complex<f32>"];
const SHAPES: &[&str] =
    &["", "1x", "2x", "3x", "0x", "?x", "*x", "2x2x", "2x3x", "1x?x", "2x1x3x", "1x2x2x1x", "4611686018427387904x4x"];
const OTHER_TYPES: &[&str] = &[
    "!shape.shape",
    "!shape.size",
    "!shape.witness",
    "!tosa.shape<2>",
    "!stablehlo.token",
    "tuple<i32>",
    "() -> ()",
    "!spirv.ptr<i32, Function>",
];
#[rustfmt::skip]
const ATTRIBUTES: &[&str] = &[
    "unit", "true", "false", "0", "1", "2", "-1", "9223372036854775807", "0 : i32", "1 : i32", "-1 : i32", "1 : i8", "1 : index",
    "0.5 : f32", "0.5", "\"a\"", "@f", "i32", "() -> ()", "[]", "[0]", "[1, 0]", "[[0, 1]]", "[[0], [1]]", "{}",
    "array<i64>", "array<i64: 0>", "array<i64: 1>", "array<i64: 2>", "array<i64: -1>", "array<i64: 1, 0>", "array<i64: 1, 1>",
    "array<i64: 0, 0, 0, 0>", "array<i64: -9223372036854775808>", "array<i32: 0>", "array<i32: 1, 0>", "array<i1: true>",
    "dense<1> : tensor<2xi32>", "dense<[2, 3]> : tensor<2xindex>", "dense<0> : tensor<1x2xi64>", "dense<1.5> : tensor<f32>",
    "affine_map<() -> ()>", "affine_map<(a) -> (a)>", "affine_map<(a, b) -> (b, a)>", "affine_map<()[s] -> (s floordiv 0)>",
    "affine_set<(a) : (a >= 0)>",
];

struct Generator<'a, 'd> {
    cx: &'a Context,
    dice: &'a mut Dice<'d>,
    /// Few shapes and elements, so that the types often agree.
    favourites: Vec<Type>,
    variables: Vec<(&'static str, Type)>,
}

fn types(cx: &Context, shapes: &[&str], elements: &[&str]) -> Vec<Type> {
    let shaped = |element| {
        let containers = ["tensor", "memref", "vector"];
        shapes.iter().flat_map(move |shape| containers.map(|container| format!("{container}<{shape}{element}>")))
    };
    let texts = elements.iter().flat_map(|&element| shaped(element).chain([element.to_owned()]));
    texts.filter_map(|text| Parser::new(cx, &text).ty().ok()).collect()
}

impl Generator<'_, '_> {
    fn ty(&mut self, rule: &Rule) -> Type {
        let (cx, bound) = (self.cx, |name| self.variables.iter().find(|entry| entry.0 == name).map(|entry| entry.1));
        let decided = match *rule {
            Rule::Variable(name, _) => bound(name),
            Rule::Derived(name, derive) => bound(name).and_then(|ty| derive(cx, ty)),
            Rule::Exactly(only) => Some(only),
            _ => None,
        };
        let fits = |ty: &Type| rule.accepts(cx, *ty);
        let ty = decided.or_else(|| self.dice.any(self.favourites.iter().copied().filter(fits))).or_else(|| {
            let others = OTHER_TYPES.iter().filter_map(|text| Parser::new(cx, text).ty().ok());
            self.dice.any(types(cx, SHAPES, ELEMENTS).into_iter().chain(others).filter(fits))
        });
        if let (Rule::Variable(name, _), Some(ty)) = (rule, ty) {
            self.variables.push((name, ty));
        }
        ty.unwrap_or(Type::I32)
    }

    fn count(&mut self, arity: Arity) -> usize {
        match arity {
            Arity::One => 1,
            Arity::Optional => self.dice.below(2),
            Arity::Variadic => self.dice.below(3),
        }
    }

    fn fields(&mut self, fields: &[Field<Rule>]) -> Vec<Vec<Type>> {
        fields.iter().map(|field| (0..self.count(field.arity)).map(|_| self.ty(&field.rule)).collect()).collect()
    }

    fn property(&mut self, def: &PropertyDef) -> Option<String> {
        let cx = self.cx;
        (!(def.is_optional || def.default.is_some()) || self.dice.one_in(3)).then_some(())?;
        let attr = match def.kind.syntax {
            AttrSyntax::Enum(cases) => cases.attr(cx, self.dice.pick(cases.cases).1),
            _ => {
                let all = ATTRIBUTES.iter().filter_map(|text| Parser::new(cx, text).attr().ok());
                self.dice.any(all.filter(|&attr| (def.kind.accepts)(cx, attr)))?
            }
        };
        Some(format!("{} = {}", def.name, attr.show(cx)))
    }

    /// A block that takes some values and hands them to one of the dialect's terminators.
    fn region(&mut self, def: &OpDef, dialect: &Dialect) -> String {
        let ty = self.ty(&ANY).show(self.cx);
        let names = &["%x", "%y"][..self.dice.below(3)];
        let arguments: Vec<_> = names.iter().map(|name| format!("{name}: {ty}")).collect();
        let terminator =
            def.terminator.or_else(|| self.dice.any(dialect.ops().filter(|op| op.traits.contains(Traits::TERMINATOR))));
        let yielded = &names[..self.dice.below(names.len() + 1)];
        let signature = format!("({}) : ({}) -> ()", yielded.join(", "), vec![ty; yielded.len()].join(", "));
        let end = terminator.map_or(String::new(), |end| format!("\"{}\"{signature}", end.name));
        format!("{{\n^entry({}):\n{end}\n}}", arguments.join(", "))
    }

    /// A constant of this type, if it can have one.
    fn constant(&mut self, ty: Type) -> Option<String> {
        let value = self.cx.number_attr(ty, *self.dice.pick(&[0, 1, -1, 2, 3, i64::MIN, i64::MAX]))?;
        let is_arith = !ty.element(self.cx).is_unsigned(self.cx) && self.dice.one_in(2);
        is_arith.then(|| format!("arith.constant {}", value.show(self.cx)))
    }
}

pub fn generate(dice: &mut Dice) -> String {
    let cx = &Context::new(Rc::new(Source::new("", "")), &DIALECTS, Limits::default());
    let all: Vec<_> = DIALECTS.iter().flat_map(|dialect| dialect.ops().map(move |def| (*dialect, def))).collect();
    let (dialect, def) = *dice.pick(&all);
    let (shapes, elements) = ([*dice.pick(SHAPES), *dice.pick(SHAPES)], [*dice.pick(ELEMENTS)]);
    let g = &mut Generator { cx, dice, favourites: types(cx, &shapes, &elements), variables: Vec::new() };

    let (operands, results) = (g.fields(def.schema.operands), g.fields(def.schema.results).concat());
    let mut properties: Vec<_> = def.schema.properties.iter().filter_map(|property| g.property(property)).collect();
    if def.schema.has_segments {
        let sizes: Vec<_> = operands.iter().map(|field| field.len() as i32).collect();
        properties.push(format!("operandSegmentSizes = {}", cx.i32_array_attr(&sizes).show(cx)));
    }
    let regions: Vec<_> = def.schema.regions.iter().map(|_| g.region(def, dialect)).collect();
    let regions = if regions.is_empty() { String::new() } else { format!("({})", regions.join(", ")) };

    let (operands, mut arguments, mut body) = (operands.concat(), Vec::new(), String::new());
    for (position, &ty) in operands.iter().enumerate() {
        match g.constant(ty) {
            Some(constant) => body += &format!("%in{position} = {constant}\n"),
            None => arguments.push(format!("%in{position}: {}", ty.show(cx))),
        }
    }
    let names = |stem: &str, len: usize| (0..len).map(|at| format!("%{stem}{at}")).collect::<Vec<_>>().join(", ");
    let list = |types: &[Type]| types.iter().map(|ty| ty.show(cx)).collect::<Vec<_>>().join(", ");
    let (inputs, outputs, gives) = (names("in", operands.len()), names("out", results.len()), list(&results));
    let (name, properties, takes) = (def.name, properties.join(", "), list(&operands));
    body += &if results.is_empty() { String::new() } else { format!("{outputs} = ") };
    body += &format!("\"{name}\"({inputs}) <{{{properties}}}> {regions} : ({takes}) -> ({gives})\n");
    format!(
        "func.func @f({}) -> ({gives}) {{\n{body}\"func.return\"({outputs}) : ({gives}) -> ()\n}}\n",
        arguments.join(", ")
    )
}
