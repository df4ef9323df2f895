//! Attributes that describe targets and interfaces, and the kinds of property.

use irpad_ir::prelude::*;

use crate::enums::*;
use crate::words::{case_of, parse_case, parse_word, print_quoted, text, word_of};

use AttrSyntax::{Custom, Full, Stripped};

/// `#spirv.vce<v1.0, [capabilities], [extensions]>`.
pub static VCE: ItemDef = ItemDef::new("spirv.vce", ItemBody::Custom(parse_vce, print_vce));

fn parse_vce(p: &mut Parser) -> Result<Params> {
    p.enclosed("<>", |p| {
        let mut params: Params = smallvec![parse_word(p, &VERSION)?];
        for def in [&CAPABILITY, &EXTENSION] {
            let words = p.expect(",").and_then(|()| p.list("[]", |p| parse_word(p, def)))?;
            params.push(p.array_attr(words));
        }
        Ok(params)
    })
}

fn print_vce(p: &mut Printer, params: &[Attr]) {
    let cx = p.cx;
    p.text("<").text(text(cx, params[0]));
    for list in &params[1..] {
        p.text(", [").separated(list.as_array(cx).unwrap_or_default(), |p, &word| p.text(text(cx, word))).text("]");
    }
    p.text(">");
}

pub static LINKAGE: ItemDef = ItemDef::new(
    "spirv.linkage_attributes",
    ItemBody::Struct(&[
        PropertyDef::new::<StrAttr>("linkage_name"),
        PropertyDef::new::<LinkageTypeAttr>("linkage_type"),
    ]),
);

pub static ENTRY_POINT_ABI: ItemDef = ItemDef::new(
    "spirv.entry_point_abi",
    ItemBody::Struct(&[
        PropertyDef::new::<DenseI32ArrayAttr>("workgroup_size").optional(true),
        PropertyDef::new::<I32Attr>("subgroup_size").optional(true),
        PropertyDef::new::<I32Attr>("target_width").optional(true),
    ]),
);

pub static RESOURCE_LIMITS: ItemDef = ItemDef::new(
    "spirv.resource_limits",
    ItemBody::Struct(&[
        PropertyDef::new::<I32Attr>("max_compute_shared_memory_size").default("16384"),
        PropertyDef::new::<I32Attr>("max_compute_workgroup_invocations").default("128"),
        PropertyDef::new::<ArrayAttr>("max_compute_workgroup_size").default("[128 : i32, 128 : i32, 64 : i32]"),
        PropertyDef::new::<I32Attr>("subgroup_size").default("32"),
        PropertyDef::new::<I32Attr>("min_subgroup_size").optional(true),
        PropertyDef::new::<I32Attr>("max_subgroup_size").optional(true),
    ]),
);

/// `#spirv.interface_var_abi<(set, binding), StorageClass>`, where the class may be left out.
pub static INTERFACE_VAR_ABI: ItemDef = ItemDef::new(
    "spirv.interface_var_abi",
    ItemBody::Custom(
        |p| {
            p.enclosed("<>", |p| {
                let mut params = parse_binding(p)?;
                if p.eat(",") {
                    params.push(parse_word(p, &STORAGE_CLASS)?);
                }
                Ok(params)
            })
        },
        |p, params| {
            let cx = p.cx;
            p.text("<(").separated(&params[..2], |p, &number| p.attr_without_type(number)).text(")");
            params[2..].iter().fold(p, |p, &class| p.text(", ").text(text(cx, class))).text(">");
        },
    ),
);

/// `(set, binding)`.
pub fn parse_binding(p: &mut Parser) -> Result<Params> {
    p.enclosed("()", |p| Ok(smallvec![parse_i32(p)?, p.expect(",").and_then(|()| parse_i32(p))?]))
}

pub fn parse_i32(p: &mut Parser) -> Result<Attr> {
    if p.at_number() { p.attr_of_type(Type::I32) } else { Err(p.expected("an integer")) }
}

/// `#spirv.target_env<#spirv.vce<...>, api=Vulkan, Vendor:DeviceType:id, #spirv.resource_limits<...>>`. The optional
/// parts in the middle are kept as text.
pub static TARGET_ENV: ItemDef = ItemDef::new(
    "spirv.target_env",
    ItemBody::Custom(
        |p| p.enclosed("<>", parse_target_env),
        |p, params| {
            let middle = text(p.cx, params[1]);
            p.text("<").attr(params[0]).text(middle).text(", ").attr(params[2]).text(">");
        },
    ),
);

fn parse_target_env(p: &mut Parser) -> Result<Params> {
    let (cx, triple, mut middle) = (p.cx, p.attr()?, String::new());
    let known =
        |p: &mut Parser, def| parse_word(p, def).map(|word| Some(text(cx, word)).filter(|&word| word != "Unknown"));
    p.expect(",")?;
    if p.eat("api") {
        p.expect("=")?;
        middle.extend(known(p, &CLIENT_API)?.map(|api| format!(", api={api}")));
        p.expect(",")?;
    }
    if p.token() == Token::Word {
        let vendor = known(p, &VENDOR)?;
        let device = if p.eat(":") { known(p, &DEVICE_TYPE)? } else { None };
        let id = if p.eat(":") { format!(":{}", p.int_as::<u32>()?) } else { String::new() };
        let device = device.map_or(String::new(), |device| format!(":{device}{id}"));
        middle.extend(vendor.map(|vendor| format!(", {vendor}{device}")));
        p.expect(",")?;
    }
    let limits = p.attr()?;
    ensure!(
        triple.is(cx, &VCE) && limits.is(cx, &RESOURCE_LIMITS),
        "a target starts with a #spirv.vce and ends with a #spirv.resource_limits"
    );
    Ok(smallvec![triple, cx.str_attr(middle), limits])
}

pub fn verify_discardable(_: Op, ir: &Ir, name: &str, value: Attr) -> Result {
    let Some(def) = [&ENTRY_POINT_ABI, &TARGET_ENV].into_iter().find(|def| def.name == name) else {
        bail!("has the attribute '{name}', but an op can have only 'spirv.entry_point_abi' and 'spirv.target_env'")
    };
    ensure!(value.is(ir, def), "needs '{name}' to be a #{name}, not {}", value.show(ir));
    Ok(())
}

fn print_bare(p: &mut Printer, attr: Attr) {
    p.text(word_of(p.cx, attr));
}

property! {
    AddressingModelAttr<'c>: "a #spirv.addressing_model", Custom(|p| parse_case(p, &ADDRESSING_MODEL), print_bare),
        |cx, attr| -> &'c str { case_of(cx, attr, &ADDRESSING_MODEL) }
    MemoryModelAttr<'c>: "a #spirv.memory_model", Custom(|p| parse_case(p, &MEMORY_MODEL), print_bare),
        |cx, attr| -> &'c str { case_of(cx, attr, &MEMORY_MODEL) }
    ExecutionModelAttr<'c>: "a #spirv.execution_model", Custom(|p| parse_case(p, &EXECUTION_MODEL), print_quoted),
        |cx, attr| -> &'c str { case_of(cx, attr, &EXECUTION_MODEL) }
    ExecutionModeAttr<'c>: "a #spirv.execution_mode", Custom(|p| parse_case(p, &EXECUTION_MODE), print_quoted),
        |cx, attr| -> &'c str { case_of(cx, attr, &EXECUTION_MODE) }
    StorageClassAttr<'c>: "a #spirv.storage_class", Full, |cx, attr| -> &'c str { case_of(cx, attr, &STORAGE_CLASS) }
    LinkageTypeAttr<'c>: "a #spirv.linkage_type", Stripped(&LINKAGE_TYPE),
        |cx, attr| -> &'c str { case_of(cx, attr, &LINKAGE_TYPE) }
    /// Reads as its linkage type.
    LinkageAttr<'c>: "a #spirv.linkage_attributes", Full,
        |cx, attr| -> &'c str { Some(word_of(cx, attr.params(cx, &LINKAGE)?[1])) }
    VceAttr: "a #spirv.vce", Full, |cx, attr| -> Attr { attr.is(cx, &VCE).then_some(attr) }
    I32ListAttr: "an array of i32", Full, |cx, attr| -> Dims {
        attr.as_array(cx)?.iter().map(|&item| I32Attr::get(cx, item)).collect()
    }
    SymbolListAttr<'c>: "an array of symbols", Full, |cx, attr| -> &'c [Attr] { array_of::<SymbolAttr>(cx, attr) }
    AlignmentAttr: "an i32 that is a power of two", Full, |cx, attr| -> i64 {
        I32Attr::get(cx, attr).filter(|&bytes| bytes > 0 && bytes.count_ones() == 1)
    }
}
