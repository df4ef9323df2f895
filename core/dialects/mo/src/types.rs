//! `!mo.tensor`, `!mo.chain` and `#kgen<param.decls[]>`.

use irpad_eval::{StoredAs, stored_type};
use irpad_ir::prelude::*;
use irpad_stablehlo::types::Class;

pub const MO_TENSOR: Rule = Rule::Item(&TENSOR_TYPE);
pub const CHAIN: Rule = Rule::Item(&CHAIN_TYPE);

/// Orders the ops that have effects. It holds nothing.
pub static CHAIN_TYPE: ItemDef = ItemDef::new("mo.chain", ItemBody::None);

/// `!mo.tensor<[batch, 8], f32, cpu:0>`. Its parameters are the extents, the element, and a device's kind and number if
/// it has one. An extent is a number, or a name for one that only a run knows.
pub static TENSOR_TYPE: ItemDef =
    ItemDef { extension: Some(&StoredAs(as_builtin)), ..ItemDef::new("mo.tensor", ItemBody::Custom(parse, print)) };

/// The parameters that a graph or an op declares. No report shows one, so the list is always empty.
pub static DECLARATIONS: ItemDef = ItemDef::new(
    "kgen.param.decls",
    ItemBody::Custom(|p| p.enclosed("[]", |_| Ok(Params::new())), |p, _| _ = p.text("[]")),
);

fn parse_extent(p: &mut Parser) -> Result<Attr> {
    if p.spelling().starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
        return Ok(p.cx.str_attr(p.word()?));
    }
    let extent = p.int_or_dynamic()?;
    ensure!(extent >= 0 || extent == DYNAMIC, "an extent cannot be negative, but one is {extent}");
    Ok(p.i64_attr(extent))
}

fn parse(p: &mut Parser) -> Result<Params> {
    p.enclosed("<>", |p| {
        let extents = p.list("[]", parse_extent)?;
        p.expect(",")?;
        let element = if p.eat("bool") { Type::I1 } else { p.ty()? };
        let is_number = !element.is_shaped(p) && (Class::BITS | Class::FLOAT).holds(p, signless(p, element));
        ensure!(is_number, "a !mo.tensor holds booleans, integers or floats, not {}", element.show(p));
        let mut params: Params = smallvec![p.array_attr(extents), p.type_attr(element)];
        if p.eat(",") {
            params.extend([p.cx.str_attr(p.word()?), p.cx.i64_attr(p.expect(":").and_then(|()| p.int())?)]);
        }
        Ok(params)
    })
}

fn print(p: &mut Printer, params: &[Attr]) {
    let cx = p.cx;
    p.text("<[").separated(params[0].as_array(cx).unwrap_or_default(), |p, extent| match extent.as_str(cx) {
        Some(name) => p.text(name),
        None => p.int_or_dynamic(extent.as_i64(cx).unwrap_or(DYNAMIC)),
    });
    p.text("], ");
    if params[1].as_type(cx) == Some(Type::I1) {
        p.text("bool")
    } else {
        p.attr(params[1])
    };
    if let [kind, number] = params[2..] {
        write!(p, ", {}:{}", kind.as_str(cx).unwrap_or_default(), number.as_i64(cx).unwrap_or_default());
    }
    p.text(">");
}

/// StableHLO's signed integers are signless.
fn signless(cx: &Context, element: Type) -> Type {
    if let Some((width, Signedness::Signed)) = element.as_int(cx) { cx.int_type(width) } else { element }
}

fn as_builtin(ty: Type, cx: &Context) -> Option<Type> {
    let params = ty.params(cx, &TENSOR_TYPE)?;
    let shape: Dims = params[0].as_array(cx)?.iter().map(|extent| extent.as_i64(cx).unwrap_or(DYNAMIC)).collect();
    Some(cx.tensor_type(&shape, signless(cx, params[1].as_type(cx)?)))
}

/// The builtin tensor type that a value has, or has after lowering.
pub fn tensor_of(ir: &Ir, value: Value) -> Type {
    stored_type(ir, value.ty(ir))
}

pub fn shape_of(ir: &Ir, value: Value) -> &[i64] {
    tensor_of(ir, value).shape(ir).unwrap_or_default()
}

/// A device's kind and number, if the type says where it lives.
pub fn device(cx: &Context, ty: Type) -> Option<&[Attr]> {
    ty.params(cx, &TENSOR_TYPE).map(|params| &params[2..]).filter(|device| !device.is_empty())
}

/// Whether a value could have both types, leaving devices aside.
pub fn fits(cx: &Context, a: Type, b: Type) -> bool {
    irpad_stablehlo::types::compatible(cx, stored_type(cx, a), stored_type(cx, b))
}
