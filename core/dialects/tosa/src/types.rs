//! The dialect's types and attributes, and which types its ops take.

use std::ops::RangeInclusive;

use irpad_eval::StoredAs;
use irpad_ir::prelude::*;
use irpad_quant::Quantized;

/// `!tosa.shape<N>`: `N` extents, known when the program is compiled.
pub static SHAPE_TYPE: ItemDef = ItemDef {
    extension: Some(&StoredAs(|ty, cx| Some(cx.tensor_type(&[shape_len(cx, ty)? as i64], Type::INDEX)))),
    ..ItemDef::new(
        "tosa.shape",
        ItemBody::Custom(parse_shape, |p, params| _ = p.text("<").attr_without_type(params[0]).text(">")),
    )
};

/// `!tosa.mxint8`: a byte that counts sixty-fourths.
pub static MXINT8_TYPE: ItemDef =
    ItemDef { extension: Some(&StoredAs(|_, _| Some(Type::I8))), ..ItemDef::new("tosa.mxint8", ItemBody::None) };

fn parse_shape(p: &mut Parser) -> Result<Params> {
    let len = p.enclosed("<>", |p| p.attr_of_type(Type::I32))?;
    let len = len.as_i64(p).filter(|&len| len >= 0);
    let len = len.ok_or_else(|| error!("the length of a shape is an integer that is not negative"))?;
    Ok(smallvec![p.i64_attr(len)])
}

pub fn shape_type(cx: &Context, len: usize) -> Type {
    cx.dialect_type(&SHAPE_TYPE, &[cx.i64_attr(len as i64)])
}

/// How many extents a `!tosa.shape` holds.
pub fn shape_len(cx: &Context, ty: Type) -> Option<usize> {
    ty.params(cx, &SHAPE_TYPE)?.first()?.as_i64(cx)?.try_into().ok()
}

enumeration! {
    /// Whether a NaN wins a comparison or is passed over.
    NanMode: EnumStorage::Angled("tosa.nan_mode") => { Propagate = 1 "PROPAGATE", Ignore = 2 "IGNORE" }
    ResizeMode: EnumStorage::Angled("tosa.resize_mode") => { Nearest = 1 "NEAREST_NEIGHBOR", Bilinear = 2 "BILINEAR" }
    RoundingMode: EnumStorage::Angled("tosa.rounding_mode") => {
        Single = 1 "SINGLE_ROUND", Inexact = 2 "INEXACT_ROUND", Double = 3 "DOUBLE_ROUND",
    }
    /// How many adjacent elements share a scale.
    BlockSize: EnumStorage::Angled("tosa.block_size") => { ThirtyTwo = 32 "BLOCK_SIZE_32" }
    Profile: EnumStorage::Angled("tosa.prof") => { None = 0 "none", Int = 1 "pro_int", Float = 2 "pro_fp" }
    Extension: EnumStorage::Angled("tosa.ext") => {
        None = 0 "none", Int16 = 1 "int16", Int4 = 2 "int4", Bf16 = 3 "bf16", Fp8E4M3 = 4 "fp8e4m3",
        Fp8E5M2 = 5 "fp8e5m2", Fft = 6 "fft", Variable = 7 "variable", ControlFlow = 8 "controlflow",
        DoubleRound = 9 "doubleround", InexactRound = 10 "inexactround", Dynamic = 11 "dynamic", Mxfp = 12 "mxfp",
        Int64 = 13 "int64", Shape = 14 "shape",
    }
    Level: EnumStorage::Angled("tosa.level") => { None = 0 "none", EightK = 1 "8k" }
    Version: EnumStorage::Angled("tosa.specification_version") => { First = 0 "1.0", Draft = 1 "1.1.draft" }
}

impl NanMode {
    /// The mode of an op. One that has none propagates.
    pub fn of(op: Op, ir: &Ir) -> NanMode {
        op.property(ir, "nan_mode").and_then(|mode| NanMode::get(ir, mode)).unwrap_or(NanMode::Propagate)
    }
}

const fn zero_point(name: &'static str) -> PropertyDef {
    PropertyDef::new::<I64Attr>(name)
}

static UNARY_QUANT: ItemDef =
    ItemDef::new("tosa.unary_quant", ItemBody::Struct(&[zero_point("input_zp"), zero_point("output_zp")]));
static CONV_QUANT: ItemDef =
    ItemDef::new("tosa.conv_quant", ItemBody::Struct(&[zero_point("input_zp"), zero_point("weight_zp")]));
static MATMUL_QUANT: ItemDef =
    ItemDef::new("tosa.matmul_quant", ItemBody::Struct(&[zero_point("a_zp"), zero_point("b_zp")]));
static PAD_QUANT: ItemDef = ItemDef::new("tosa.pad_quant", ItemBody::Struct(&[zero_point("input_zp")]));
static TARGET_ENV: ItemDef = ItemDef::new("tosa.target_env", ItemBody::Custom(parse_target, print_target));

pub(crate) static ATTRS: &[&ItemDef] = &[
    NanMode::ITEM,
    ResizeMode::ITEM,
    RoundingMode::ITEM,
    BlockSize::ITEM,
    Profile::ITEM,
    Extension::ITEM,
    Level::ITEM,
    Version::ITEM,
    &UNARY_QUANT,
    &CONV_QUANT,
    &MATMUL_QUANT,
    &PAD_QUANT,
    &TARGET_ENV,
];

/// The fields of a target environment: a name, an enum, and whether there is a list of it.
static TARGET_FIELDS: [(&str, &EnumDef, bool); 4] = [
    ("specification_version", Version::DEF, false),
    ("level", Level::DEF, false),
    ("profiles", Profile::DEF, true),
    ("extensions", Extension::DEF, true),
];

fn parse_target(p: &mut Parser) -> Result<Params> {
    let mut params = Params::new();
    for (name, def, is_list) in TARGET_FIELDS {
        for token in [if params.is_empty() { "<" } else { "," }, name, "="] {
            p.expect(token)?;
        }
        let case = |p: &mut Parser| p.enum_bits(def).map(|bits| def.attr(p, bits));
        params.push(if is_list { p.cx.array_attr(p.list("[]", case)?) } else { case(p)? });
    }
    p.expect(">").map(|()| params)
}

fn print_target(p: &mut Printer, params: &[Attr]) {
    let cx = p.cx;
    p.text("<").separated(TARGET_FIELDS.iter().zip(params), |p, (&(name, def, _), &value)| {
        let word = |&attr: &Attr| case_word(cx, def, attr).unwrap_or_default().as_bytes();
        p.text(name).text(" = ");
        match value.as_array(cx) {
            Some(cases) => p.text("[").separated(cases.iter().map(word), Printer::word_or_string).text("]"),
            None => p.word_or_string(word(&value)),
        }
    });
    p.text(">");
}

/// How a case of an enum is spelled, if `attr` is one.
pub(crate) fn case_word(cx: &Context, def: &EnumDef, attr: Attr) -> Option<&'static str> {
    let bits = def.bits(cx, attr)?;
    def.cases.iter().find(|case| case.1 == bits).map(|case| case.0)
}

fn extents_attr(cx: &Context, attr: Attr, len: usize) -> Option<&[i64]> {
    attr.as_i64_array(cx).filter(|values| values.len() == len)
}

property! {
    TwoInts<'c>: "an array<i64> of 2", AttrSyntax::Full, |cx, attr| -> &'c [i64] { extents_attr(cx, attr, 2) }
    ThreeInts<'c>: "an array<i64> of 3", AttrSyntax::Full, |cx, attr| -> &'c [i64] { extents_attr(cx, attr, 3) }
    FourInts<'c>: "an array<i64> of 4", AttrSyntax::Full, |cx, attr| -> &'c [i64] { extents_attr(cx, attr, 4) }
    SixInts<'c>: "an array<i64> of 6", AttrSyntax::Full, |cx, attr| -> &'c [i64] { extents_attr(cx, attr, 6) }
    NumberAttr: "an integer or a float", AttrSyntax::Full, |cx, attr| -> Attr { attr.bits(cx).map(|_| attr) }
    IndicesAttr<'c>: "dense elements of type index", AttrSyntax::Full, |cx, attr| -> &'c Dense {
        attr.as_dense(cx).filter(|dense| dense.ty().element(cx) == Type::INDEX)
    }
    Accumulator: "one of i32, i48, f16 and f32", AttrSyntax::Full, |cx, attr| -> Type {
        attr.as_type(cx).filter(|&ty| [Type::I32, cx.int_type(48), Type::F16, Type::F32].contains(&ty))
    }
}

/// The element type, with the signless integer that stores it in place of a quantized one.
pub fn stored_element(cx: &Context, ty: Type) -> Type {
    match Quantized::of(cx, ty).and_then(|quantized| quantized.storage) {
        Some(storage) => cx.int_type(storage.width),
        None => ty.element(cx),
    }
}

fn is_int(cx: &Context, ty: Type) -> bool {
    ty.is_signless(cx) || ty.is_unsigned(cx)
}

fn is_plain(cx: &Context, ty: Type) -> bool {
    ty.is_float(cx) || is_int(cx, ty)
}

fn is_number(cx: &Context, ty: Type) -> bool {
    let is_quantized =
        || Quantized::of(cx, ty).and_then(|ty| ty.storage).is_some_and(|s| matches!(s.width, 4 | 8 | 16 | 32));
    is_plain(cx, ty) || ty.is(cx, &MXINT8_TYPE) || is_quantized()
}

fn is_block_data(cx: &Context, ty: Type) -> bool {
    use FloatFormat::*;
    ty.is(cx, &MXINT8_TYPE) || matches!(ty.as_float(cx), Some(F8E4M3FN | F8E5M2 | F4E2M1FN | F6E2M3FN | F6E3M2FN))
}

fn is_block_scale(cx: &Context, ty: Type) -> bool {
    ty.as_float(cx) == Some(FloatFormat::F8E8M0FNU)
}

fn is_index(_: &Context, ty: Type) -> bool {
    ty == Type::I32 || ty == Type::I64
}

type Test = fn(&Context, Type) -> bool;

/// Whether this is an unranked tensor, or one of these ranks with no extent of zero.
fn is_tensor(cx: &Context, ty: Type, ranks: RangeInclusive<usize>, element: Test) -> bool {
    ty.is_tensor(cx)
        && element(cx, ty.element(cx))
        && ty.shape(cx).is_none_or(|shape| ranks.contains(&shape.len()) && !shape.contains(&0))
}

fn is_single(cx: &Context, ty: Type, element: Test) -> bool {
    is_tensor(cx, ty, 1..=1, element) && ty.shape(cx).is_none_or(|shape| shape == [1])
}

fn is_scalable(cx: &Context, ty: Type, element: Test) -> bool {
    let is_vector = ty.is_vector(cx) && ty.rank(cx) != Some(0) && element(cx, ty.element(cx));
    is_vector || element(cx, ty) || is_tensor(cx, ty, ANY_RANK, element)
}

const ANY_RANK: RangeInclusive<usize> = 0..=usize::MAX;
const SOME_AXIS: RangeInclusive<usize> = 1..=usize::MAX;

macro_rules! tensors {
    ($($name:ident: $what:literal, $ranks:expr, $element:expr;)+) => {$(
        pub(crate) const $name: Rule =
            Rule::Test(concat!("a non-empty tensor of ", $what), |cx, ty| is_tensor(cx, ty, $ranks, $element));
    )+};
}

tensors! {
    NUMBERS: "numbers", ANY_RANK, is_number;
    BOOLS: "i1", ANY_RANK, |_, ty| ty == Type::I1;
    FLOATS: "floats", ANY_RANK, |cx, ty| ty.is_float(cx);
    WIDE_INTS: "i32 or i64", ANY_RANK, is_index;
    WITH_AXES: "numbers of rank 1 or more", SOME_AXIS, is_number;
    RANK_1: "numbers of rank 1", 1..=1, is_number;
    RANK_3: "numbers of rank 3", 3..=3, is_number;
    RANK_4: "numbers of rank 4", 4..=4, is_number;
    RANK_5: "numbers of rank 5", 5..=5, is_number;
    FLOATS_3: "floats of rank 3", 3..=3, |cx, ty| ty.is_float(cx);
    BLOCK_DATA: "microscaling numbers of rank 1 or more", SOME_AXIS, is_block_data;
    BLOCK_DATA_3: "microscaling numbers of rank 3", 3..=3, is_block_data;
    BLOCK_SCALES: "f8E8M0FNU of rank 1 or more", SOME_AXIS, is_block_scale;
    BLOCK_SCALES_3: "f8E8M0FNU of rank 3", 3..=3, is_block_scale;
}

pub(crate) const INDICES: Rule = Rule::Test("a non-empty tensor of i32 or i64 of rank 2", |cx, ty| {
    is_tensor(cx, ty, 2..=2, if ty.rank(cx).is_some() { is_index } else { is_number })
});
pub(crate) const ONE_NUMBER: Rule = Rule::Test("a tensor<1x...> of a number", |cx, ty| is_single(cx, ty, is_number));
pub(crate) const ZERO_POINT: Rule =
    Rule::Test("a tensor<1x...> of an integer or float", |cx, ty| is_single(cx, ty, is_plain));
pub(crate) const ONE_I8: Rule = Rule::Test("tensor<1xi8>", |cx, ty| is_single(cx, ty, |_, ty| ty == Type::I8));
pub(crate) const ONE_I32: Rule = Rule::Test("tensor<1xi32>", |cx, ty| is_single(cx, ty, |_, ty| ty == Type::I32));
pub(crate) const MULTIPLIERS: Rule = Rule::OneOf(&[I16, I32]).tensor().ranks(1, 1);
pub(crate) const SHIFTS: Rule = I8.tensor().ranks(1, 1);
pub(crate) const INT_LIKE: Rule =
    Rule::Test("an integer, alone or in a vector or tensor", |cx, ty| is_scalable(cx, ty, is_int));
pub(crate) const I8_LIKE: Rule =
    Rule::Test("an i8, alone or in a vector or tensor", |cx, ty| is_scalable(cx, ty, |_, ty| ty == Type::I8));
pub(crate) const SHAPE: Rule = Rule::Item(&SHAPE_TYPE);
pub(crate) const SHAPE_2: Rule = Rule::Built(|cx| shape_type(cx, 2));
pub(crate) const SHAPE_4: Rule = Rule::Built(|cx| shape_type(cx, 4));
