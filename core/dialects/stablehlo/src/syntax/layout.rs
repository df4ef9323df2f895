//! The layouts and the window of a convolution.

use irpad_ir::prelude::*;

use super::expect_key;

/// Which dimension of a tensor is which. For the kernel, `batch` is its output features and `feature` its input ones.
#[derive(Clone, Copy)]
pub struct Layout<'c> {
    pub batch: i64,
    pub feature: i64,
    pub spatial: &'c [i64],
}

/// `[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]`.
#[derive(Clone, Copy)]
pub struct ConvLayout<'c> {
    pub input: Layout<'c>,
    pub kernel: Layout<'c>,
    pub output: Layout<'c>,
}

/// It holds a list for each tensor: the batch dimension, the feature dimension, then the spatial ones.
pub static CONV: ItemDef = ItemDef::new(
    "stablehlo.conv",
    ItemBody::Custom(
        |p| p.enclosed("<>", |p| if p.eat("raw") { parse_fields(p) } else { parse_layouts(p) }),
        |p, params| _ = print_layouts(p.text("<"), params).text(">"),
    ),
);

impl Property for ConvLayout<'_> {
    type Value<'c> = ConvLayout<'c>;

    const KIND: PropertyKind = PropertyKind::new::<Self>(
        "a #stablehlo.conv",
        AttrSyntax::Custom(
            |p| Ok(p.cx.dialect_attr(&CONV, &parse_layouts(p)?)),
            |p, attr| _ = print_layouts(p, attr.params(p.cx, &CONV).unwrap_or_default()),
        ),
    );

    fn get(cx: &Context, attr: Attr) -> Option<ConvLayout<'_>> {
        let layout = |at: usize| match attr.params(cx, &CONV)?.get(at)?.as_i64_array(cx)? {
            &[batch, feature, ref spatial @ ..] => Some(Layout { batch, feature, spatial }),
            _ => None,
        };
        Some(ConvLayout { input: layout(0)?, kernel: layout(1)?, output: layout(2)? })
    }
}

/// For each tensor, what comes before its layout, and the letters of its first two dimensions.
const PARTS: [(&str, [&str; 2]); 3] = [("", ["b", "f"]), ("x", ["o", "i"]), ("->", ["b", "f"])];

const FIELDS: [[&str; 3]; 3] = [
    ["input_batch_dimension", "input_feature_dimension", "input_spatial_dimensions"],
    ["kernel_output_feature_dimension", "kernel_input_feature_dimension", "kernel_spatial_dimensions"],
    ["output_batch_dimension", "output_feature_dimension", "output_spatial_dimensions"],
];

fn parse_layouts(p: &mut Parser) -> Result<Params> {
    let mut params = Params::new();
    for (separator, letters) in PARTS {
        if !separator.is_empty() {
            p.expect(separator)?;
        }
        let span = p.span();
        let roles = p.list("[]", |p| match letters.iter().position(|letter| p.at(letter)) {
            Some(role) => p.expect(letters[role]).map(|()| Some(role as u64)),
            None if p.eat("?") => Ok(None),
            None if p.at_number() => Ok(Some(u64::from(p.int_as::<u32>()?) + 2)),
            None => {
                Err(p.expected(&format!("'{}', '{}' or the number of a spatial dimension", letters[0], letters[1])))
            }
        })?;
        let mut found: Vec<_> = roles.into_iter().zip(0..).filter_map(|(role, at)| Some((role?, at))).collect();
        found.order();
        if found.len() < 2 || !found.iter().map(|entry| entry.0).eq(0..found.len() as u64) {
            let [a, b] = letters;
            return Err(error!("a layout has '{a}', '{b}' and the numbers from 0 on, once each").at(p.span_since(span)));
        }
        params.push(p.i64_array_attr(&found.iter().map(|entry| entry.1).collect::<Dims>()));
    }
    Ok(params)
}

/// The form that can also say what is wrong: `input_batch_dimension = 0, ...`.
fn parse_fields(p: &mut Parser) -> Result<Params> {
    let mut values: [[Option<Dims>; 3]; 3] = Default::default();
    while !p.at(">") {
        let at = FIELDS.as_flattened().iter().position(|name| p.at(name)).filter(|at| values[at / 3][at % 3].is_none());
        let at = at.ok_or_else(|| p.expected("a field of a convolution's layout that was not given yet"))?;
        expect_key(p, FIELDS[at / 3][at % 3])?;
        values[at / 3][at % 3] = Some(if at % 3 == 2 { p.int_list()? } else { smallvec![p.int()?] });
        if !p.eat(",") {
            break;
        }
    }
    let join = |[batch, feature, spatial]: [Option<Dims>; 3]| {
        let or_zero = |list: Option<Dims>| list.unwrap_or(smallvec![0]);
        p.i64_array_attr(&[or_zero(batch), or_zero(feature), spatial.unwrap_or_default()].concat())
    };
    Ok(values.map(join).into_iter().collect())
}

fn print_layouts<'p, 'a>(p: &'p mut Printer<'a>, params: &[Attr]) -> &'p mut Printer<'a> {
    let lists: Vec<_> = params.iter().filter_map(|param| param.as_i64_array(p.cx)).collect();
    let roles = |list: &&[i64]| {
        let mut roles: Vec<_> = (0..list.len()).collect();
        roles.order_by_key(|&role| list[role]);
        roles.iter().map(|&role| list[role]).eq(0..list.len() as i64).then_some(roles)
    };
    let Some(layouts) = lists.iter().map(roles).collect::<Option<Vec<_>>>() else {
        return p.text("raw ").separated(lists.iter().zip(FIELDS), |p, (list, [batch, feature, spatial])| {
            write!(p, "{batch} = {}, {feature} = {}, {spatial} = ", list[0], list[1]);
            p.int_list(&list[2..])
        });
    };
    for (roles, (separator, letters)) in layouts.into_iter().zip(PARTS) {
        p.text(separator).text("[");
        p.separated(roles, |p, role| if role < 2 { p.text(letters[role]) } else { p.int(role - 2) }).text("]");
    }
    p
}

/// The keys of a window, in the order of the properties that [`WINDOW`] is given.
const KEYS: [&str; 5] = ["stride", "pad", "lhs_dilate", "rhs_dilate", "reverse"];

/// `stride = [2], pad = [[1, 1]], lhs_dilate = [1], rhs_dilate = [1], reverse = [false]`, each if it is there.
pub static WINDOW: Directive = Directive { name: "Window", parse: parse_window, print: print_window };

fn parse_window(p: &mut OpParser, draft: &mut Draft, fields: &[&'static str]) -> Result {
    while !p.at("}") {
        let at = KEYS.iter().position(|key| p.at(key)).filter(|&at| draft.get(fields[at]).is_none());
        let at = at.ok_or_else(|| p.expected("stride, pad, lhs_dilate, rhs_dilate or reverse, once each"))?;
        expect_key(p, KEYS[at])?;
        let value = match KEYS[at] {
            "pad" => {
                let (span, pairs) = (p.span(), p.list("[]", |p| p.int_list())?);
                if let Some(other) = pairs.iter().find(|pair| pair.len() != 2) {
                    return Err(error!("needs 2 numbers for each dimension in 'pad', not {}", other.len()).at(span));
                }
                p.dense_ints_attr(p.tensor_type(&[pairs.len() as i64, 2], Type::I64), &pairs.concat())?
            }
            "reverse" => {
                let flags = p.list("[]", |p| Ok(p.eat("true") || (!p.eat("false") && p.int()? != 0)))?;
                p.bool_array_attr(&flags)
            }
            _ => p.cx.i64_array_attr(&p.int_list()?),
        };
        draft.set(fields[at], value);
        if !p.eat(",") {
            break;
        }
    }
    Ok(())
}

fn print_window(op: Op, ir: &Ir, p: &mut OpPrinter, fields: &[&'static str]) {
    let given = KEYS.iter().zip(fields).filter_map(|(&key, field)| Some((key, op.property(ir, field)?)));
    p.separated(given, |p, (key, attr)| {
        let numbers = attr.to_i64s(ir).unwrap_or_default();
        p.text(key).text(" = [");
        match key {
            "pad" => p.separated(numbers.chunks(2), |p, pair| p.int_list(pair)),
            "reverse" => p.separated(numbers, |p, flag| p.text(if flag == 0 { "false" } else { "true" })),
            _ => p.separated(numbers, |p, number| p.int(number)),
        }
        .text("]")
    });
}
