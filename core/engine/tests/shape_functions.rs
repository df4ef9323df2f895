//! No shape function of any dialect may index by a rank or a length that it has not checked.
//!
//! The parser and the builder call a shape function before the verifier has seen the op. So each is called here on ops
//! that fit their schema and are otherwise arbitrary. Any answer will do, but a panic.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use irpad_engine::exec::Random;
use irpad_engine::registry::DIALECTS;
use irpad_ir::def::{Arity, Field};
use irpad_ir::prelude::*;
use irpad_ir::verify::check_inputs;

const TRIALS: u64 = 300;

const EXTENTS: &[i64] = &[1, 1, 1, 2, 2, 2, 3, 4, 32, 0, DYNAMIC, DYNAMIC, i64::MAX];
const NUMBERS: &[i64] = &[0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 5, -1, i64::MAX, i64::MIN];

#[rustfmt::skip]
const ELEMENTS: &[&str] =
    &["f32", "i32", "i1", "i8", "i16", "i64", "ui32", "ui64", "index", "complex<f32>", "f8E5M2", "f8E8M0FNU"];
#[rustfmt::skip]
const OTHER_TYPES: &[&str] = &[
    "!tosa.shape<0>", "!tosa.shape<1>", "!tosa.shape<2>", "!tosa.shape<3>", "!tosa.shape<4>", "!tosa.shape<6>",
    "!shape.shape", "!shape.size", "!shape.witness", "!shape.value_shape", "!stablehlo.token", "tuple<>",
    "tuple<tensor<f32>, tensor<2xi32>>", "tensor<2x!quant.uniform<i8:f32, 0.5>>", "() -> ()",
    "!stablehlo.future<tensor<2xf32>>", "!mo.tensor<[], f32>", "!mo.tensor<[3], si64>", "!mo.tensor<[2, 3], f32>",
    "!mo.tensor<[1, 3], bool>", "!mo.tensor<[2, 1, 2], f32>",
];
#[rustfmt::skip]
const OTHER_ATTRS: &[&str] = &[
    "#stablehlo.conv<[b, f]x[i, o]->[b, f]>", "#stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>",
    "#stablehlo.conv<[b, f, 1, 0]x[o, i, 0, 1]->[b, 0, 1, f]>", "affine_map<(a, b) -> (b, a)>", "affine_map<(a) -> (a)>",
    "0.5 : f32", "0.5", "true", "false", "unit", "\"text\"", "@symbol", "f32", "i32", "tensor<2xf32>",
];

fn below(random: &mut Random, bound: usize) -> usize {
    random.below(bound as u64) as usize
}

fn pick<T: Copy>(random: &mut Random, items: &[T]) -> Option<T> {
    items.get(below(random, items.len())).copied()
}

fn list(random: &mut Random, len: usize, choices: &[i64]) -> Dims {
    (0..len).filter_map(|_| pick(random, choices)).collect()
}

/// Scalars, and containers of every rank up to 5.
fn types(cx: &Context, random: &mut Random) -> Vec<Type> {
    let parse = |text: &&str| Parser::new(cx, text).ty().expect(text);
    let mut types: Vec<_> = ELEMENTS.iter().chain(OTHER_TYPES).map(parse).collect();
    for element in ELEMENTS.iter().map(parse) {
        types.extend([cx.unranked_tensor_type(element), cx.tensor_type(&[1], element)]);
        for rank in 0..=5 {
            types.extend((0..6).map(|_| cx.tensor_type(&list(random, rank, EXTENTS), element)));
            types.push(cx.memref_type(Some(&list(random, rank, EXTENTS)), element, None, None));
            types.push(cx.vector_type(&list(random, rank, &[1, 2, 4]), element));
        }
    }
    types.retain(|ty| ty.check(cx).is_ok());
    types
}

/// Numbers, lists of every length up to 6 in each of their spellings, and the dialects' structs of those.
fn attrs(cx: &Context, random: &mut Random) -> Vec<Attr> {
    let mut attrs: Vec<_> = OTHER_ATTRS.iter().map(|text| Parser::new(cx, text).attr().expect(text)).collect();
    let integers = [Type::I32, Type::I64, Type::INDEX];
    attrs.extend(NUMBERS.iter().flat_map(|&number| integers.map(|ty| cx.int_attr(ty, number))));
    for len in (0..=6).cycle().take(140) {
        let numbers = list(random, len, NUMBERS);
        let as_list = |numbers: &[i64]| cx.array_attr(numbers.iter().map(|&number| cx.i64_attr(number)));
        let dense =
            |shape: &[i64], element, numbers: &[i64]| cx.dense_ints_attr(cx.tensor_type(shape, element), numbers);
        attrs.extend([
            cx.i64_array_attr(&numbers),
            cx.i32_array_attr(&numbers.iter().map(|&number| number as i32).collect::<Vec<_>>()),
            cx.bool_array_attr(&numbers.iter().map(|&number| number == 1).collect::<Vec<_>>()),
            as_list(&numbers),
            cx.array_attr(numbers.chunks(2).map(as_list)),
        ]);
        attrs.extend(integers.iter().flat_map(|&element| dense(&[len as i64], element, &numbers)));
        attrs.extend(dense(&[len as i64, 2], Type::I64, &numbers.repeat(2)));
    }
    for &def in DIALECTS.iter().flat_map(|dialect| dialect.attrs) {
        let ItemBody::Struct(fields) = def.body else { continue };
        let choices: Vec<_> = fields.iter().map(|field| fitting(cx, field, &attrs)).collect();
        let params = |_| choices.iter().map(|choices| pick(random, choices)).collect::<Option<Vec<_>>>();
        attrs.extend((0..100).filter_map(params).map(|params| cx.dialect_attr(def, &params)));
    }
    attrs
}

fn fitting(cx: &Context, property: &PropertyDef, attrs: &[Attr]) -> Vec<Attr> {
    match property.kind.syntax {
        AttrSyntax::Enum(def) => def.cases.iter().map(|case| def.attr(cx, case.1)).collect(),
        _ => attrs.iter().copied().filter(|&attr| (property.kind.accepts)(cx, attr)).collect(),
    }
}

/// Makes ops of one definition.
struct Maker<'a> {
    dialect: &'static Dialect,
    def: &'static OpDef,
    types: &'a [Type],
    /// What each field of the schema takes.
    operands: Vec<Vec<Type>>,
    results: Vec<Vec<Type>>,
    properties: Vec<Vec<Attr>>,
}

fn how_many(random: &mut Random, arity: Arity) -> usize {
    match arity {
        Arity::One => 1,
        Arity::Optional => below(random, 2),
        Arity::Variadic => below(random, 3),
    }
}

/// The best of a few draws, so that things agree often enough for the later checks to be reached.
fn prefer<T: Copy>(random: &mut Random, items: &[T], score: impl Fn(T) -> u8) -> Option<T> {
    let draws = pick(random, &[1, 12, 40])?;
    (0..draws).filter_map(|_| pick(random, items)).max_by_key(|&item| score(item))
}

impl<'a> Maker<'a> {
    fn new(cx: &Context, dialect: &'static Dialect, def: &'static OpDef, types: &'a [Type], attrs: &[Attr]) -> Self {
        let choices = |field: &Field<Rule>| types.iter().copied().filter(|&ty| field.rule.accepts(cx, ty)).collect();
        let [operands, results] =
            [def.schema.operands, def.schema.results].map(|fields| fields.iter().map(choices).collect());
        let properties = def.schema.properties.iter().map(|property| fitting(cx, property, attrs)).collect();
        Maker { dialect, def, types, operands, results, properties }
    }

    fn op(&self, rw: &mut Rewriter, random: &mut Random) -> Op {
        let (cx, schema, region) = (&*rw.context(), self.def.schema, rw.new_region());
        let (block, mut new) = (rw.add_block(region, None, &[]), self.def.build());
        let usual = pick(random, self.operands.first().unwrap_or(&Vec::new())).unwrap_or(Type::F32);
        let likeness =
            |ty: Type| 2 * u8::from(ty.element(cx) == usual.element(cx)) + u8::from(ty.rank(cx) == usual.rank(cx));
        let draw = |random: &mut Random, field: &Field<Rule>, choices: &[Type]| -> Types {
            let count = how_many(random, field.arity);
            let one = |_| {
                if below(random, 2) == 0 && field.rule.accepts(cx, usual) {
                    Some(usual)
                } else {
                    prefer(random, choices, likeness)
                }
            };
            (0..count).filter_map(one).collect()
        };
        for (field, choices) in schema.operands.iter().zip(&self.operands) {
            let types = draw(random, field, choices);
            let operands: Vec<_> = types.into_iter().map(|ty| self.operand(rw, random, block, ty)).collect();
            new = new.operands(&operands);
        }
        for (property, choices) in schema.properties.iter().zip(&self.properties) {
            let has_rank = |attr: Attr| u8::from(attr.as_i64_array(cx).map(<[_]>::len) == usual.rank(cx));
            let value = prefer(random, choices, has_rank).filter(|_| !property.is_optional || below(random, 2) == 0);
            new = new.prop(property.name, value);
        }
        for field in schema.regions {
            new = (0..how_many(random, field.arity)).fold(new, |new, _| new.region(self.region(rw, random)));
        }
        // An op that is being built has no results yet.
        let is_built = below(random, 2) == 0;
        let results =
            schema.results.iter().zip(&self.results).flat_map(|(field, choices)| draw(random, field, choices));
        rw.create(new.results(&results.filter(|_| is_built).collect::<Types>()))
    }

    /// An argument, or one of the dialect's constants of arbitrary integers.
    fn operand(&self, rw: &mut Rewriter, random: &mut Random, block: Block, ty: Type) -> Value {
        let stored = irpad_eval::stored_type(rw, ty);
        let len = stored.element_count(rw).filter(|&len| len <= 16 && stored.element(rw).is_int_or_index(rw));
        let values = len.and_then(|len| rw.dense_ints_attr(stored, &list(random, len as usize, NUMBERS)).ok());
        let constant =
            values.filter(|_| below(random, 4) != 0).and_then(|values| rw.materialize(self.dialect, values, ty));
        constant.unwrap_or_else(|| rw.add_argument(block, ty))
    }

    /// A block of arbitrary arguments, which hands some of them to one of the dialect's terminators.
    fn region(&self, rw: &mut Rewriter, random: &mut Random) -> Region {
        let arguments: Types = (0..below(random, 4)).filter_map(|_| pick(random, self.types)).collect();
        let (kept, terminator) = (below(random, arguments.len() + 1), self.dialect.ops().find(|def| yields(def)));
        rw.build_region(&arguments, |rw, arguments| {
            if let Some(def) = terminator {
                rw.create(def.build().operands(&arguments[..kept]).results(&[]));
            }
        })
    }
}

fn yields(def: &OpDef) -> bool {
    let is_variadic = matches!(def.schema.operands, [field] if field.arity == Arity::Variadic);
    def.traits.contains(Traits::TERMINATOR) && is_variadic && def.schema.successors.is_empty()
}

#[test]
fn shape_functions_survive_any_ranks_and_lengths() {
    let cx = Rc::new(Context::new(Rc::new(Source::new("", "")), &DIALECTS, Limits::default()));
    let (types, attrs) = (types(&cx, &mut Random::new(0)), attrs(&cx, &mut Random::new(0)));
    let mut failures = Vec::new();
    for (dialect, def) in DIALECTS.iter().flat_map(|&dialect| dialect.ops().map(move |def| (dialect, def))) {
        let Some((infer, _)) = def.infer else { continue };
        let (maker, mut ir) = (Maker::new(&cx, dialect, def, &types, &attrs), Ir::new(cx.clone()));
        let mut ops: Vec<_> =
            (0..TRIALS).map(|seed| maker.op(&mut Rewriter::new(&mut ir), &mut Random::new(seed))).collect();
        ops.retain(|&op| check_inputs(op, &ir).is_ok());
        if ops.is_empty() {
            failures.push(format!("{} was never reached: add the types or attributes that it needs", def.name));
        }
        if let Some(op) =
            ops.into_iter().find(|&op| catch_unwind(AssertUnwindSafe(|| infer(op, &Query::new(&ir)))).is_err())
        {
            let properties: Vec<_> = op.named_properties(&ir).map(|(name, value)| (name, value.show(&ir))).collect();
            failures.push(format!(
                "{} panics on {} with {properties:?}",
                def.name,
                show_types(&ir, &op.operand_types(&ir))
            ));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
