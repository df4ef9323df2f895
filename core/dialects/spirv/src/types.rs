//! SPIR-V's types, and the parts of composites.

use std::cell::RefCell;

use irpad_eval::StoredAs;
use irpad_ir::prelude::*;

use crate::enums::*;
use crate::rules::is_scalar;
use crate::words::{parse_word, position, text};

pub static ALL: &[&ItemDef] =
    &[&ARRAY, &RUNTIME_ARRAY, &MATRIX, &STRUCT, &POINTER, &IMAGE, &SAMPLED_IMAGE, &COOP_MATRIX, &ARM_TENSOR];

const fn item(
    name: &'static str,
    parse: fn(&mut Parser) -> Result<Params>,
    print: fn(&mut Printer, &[Attr]),
) -> ItemDef {
    ItemDef { extension: Some(&StoredAs(stored_as)), ..ItemDef::new(name, ItemBody::Custom(parse, print)) }
}

// Every type but a struct has the type inside it as its first parameter.

/// The element, the length and the stride.
pub static ARRAY: ItemDef = item("spirv.array", |p| p.enclosed("<>", parse_array), print_array);
/// As an array, with a dynamic length.
pub static RUNTIME_ARRAY: ItemDef =
    item("spirv.rtarray", |p| p.enclosed("<>", |p| parse_elements(p, DYNAMIC)), print_array);
/// As an array of columns.
pub static MATRIX: ItemDef = item("spirv.matrix", |p| p.enclosed("<>", parse_matrix), print_array);
/// The name; then, unless it refers to a struct around it, the decorations, and each member's type and decorations.
pub static STRUCT: ItemDef = item("spirv.struct", |p| p.enclosed("<>", parse_struct), print_struct);
pub static POINTER: ItemDef =
    item("spirv.ptr", |p| p.enclosed("<>", |p| parse_with_words(p, &[&STORAGE_CLASS])), print_with_words);
pub static IMAGE: ItemDef = item("spirv.image", |p| p.enclosed("<>", parse_image), print_with_words);
pub static SAMPLED_IMAGE: ItemDef =
    item("spirv.sampled_image", |p| p.enclosed("<>", parse_sampled_image), print_with_words);
/// The element, the shape, the scope and the use.
pub static COOP_MATRIX: ItemDef = item("spirv.coopmatrix", |p| p.enclosed("<>", parse_coop_matrix), print_with_words);
/// The element and the shape, which is empty if it is unranked.
pub static ARM_TENSOR: ItemDef = item("spirv.arm.tensor", |p| p.enclosed("<>", parse_arm_tensor), print_with_words);

/// A type that may stand inside another.
fn parse_inner(p: &mut Parser) -> Result<Attr> {
    let (start, ty) = (p.span(), p.ty()?);
    let is_short_vector = ty.is_vector(p) && matches!(ty.shape(p), Some([2..=4])) && is_scalar(p, ty.element(p));
    if is_scalar(p, ty) || is_short_vector || as_item(p, ty).is_some() {
        return Ok(p.type_attr(ty));
    }
    let error = error!("a SPIR-V type cannot hold {}", ty.show(p)).at(p.span_since(start));
    Err(error.note("it can hold i1, i8 to i64, f16 to f64, bf16, vectors of 2 to 4 of those, and SPIR-V types"))
}

fn parse_length(p: &mut Parser) -> Result<i64> {
    match p.extents()?[..] {
        [length @ 1..=0xffff_ffff] => Ok(length),
        _ => bail!("this type needs one length, from 1 to {}, as in '4 x f32'", u32::MAX),
    }
}

fn parse_array(p: &mut Parser) -> Result<Params> {
    parse_length(p).and_then(|length| parse_elements(p, length))
}

fn parse_elements(p: &mut Parser, length: i64) -> Result<Params> {
    let (element, mut stride) = (parse_inner(p)?, 0);
    if p.eat(",") {
        stride = p.expect("stride").and_then(|()| p.expect("=")).and_then(|()| p.int_as::<u32>())?;
        ensure!(stride > 0, "a stride cannot be 0");
    }
    Ok(smallvec![element, p.i64_attr(length), p.i64_attr(stride.into())])
}

fn parse_matrix(p: &mut Parser) -> Result<Params> {
    let (columns, column) = (parse_length(p)?, p.ty()?);
    ensure!((2..=4).contains(&columns), "a matrix has 2 to 4 columns, not {columns}");
    ensure!(
        column.is_vector(p) && matches!(column.shape(p), Some([2..=4])) && column.element(p).is_float(p),
        "a column of a matrix is a vector of 2 to 4 floats, not {}",
        column.show(p)
    );
    Ok(smallvec![p.type_attr(column), p.i64_attr(columns), p.i64_attr(0)])
}

fn print_array(p: &mut Printer, params: &[Attr]) {
    let [length, stride] = [params[1], params[2]].map(|number| number.as_i64(p).unwrap_or(0));
    p.text("<");
    if length != DYNAMIC {
        p.int(length).text(" x ");
    }
    p.attr(params[0]);
    if stride != 0 {
        p.text(", stride=").int(stride);
    }
    p.text(">");
}

/// A type, then a case of each enum.
fn parse_with_words(p: &mut Parser, enums: &[&ItemDef]) -> Result<Params> {
    let mut params: Params = smallvec![parse_inner(p)?];
    for def in enums {
        params.push(p.expect(",").and_then(|()| parse_word(p, def))?);
    }
    Ok(params)
}

fn print_with_words(p: &mut Printer, params: &[Attr]) {
    let cx = p.cx;
    p.text("<");
    match params.get(1).and_then(|shape| shape.as_i64_array(cx)) {
        Some([]) => p.text("*x"),
        shape => p.extents(shape.unwrap_or_default()),
    };
    p.attr(params[0]);
    params.iter().filter_map(|word| word.as_str(cx)).fold(p, |p, word| p.text(", ").text(word)).text(">");
}

fn parse_image(p: &mut Parser) -> Result<Params> {
    let enums =
        [&DIM, &IMAGE_DEPTH_INFO, &IMAGE_ARRAYED_INFO, &IMAGE_SAMPLING_INFO, &IMAGE_SAMPLER_USE_INFO, &IMAGE_FORMAT];
    parse_with_words(p, &enums)
}

fn parse_sampled_image(p: &mut Parser) -> Result<Params> {
    let image = p.ty()?;
    let Some(params) = image.params(p, &IMAGE) else { bail!("only an image can be sampled, not {}", image.show(p)) };
    let dim = text(p, params[1]);
    ensure!(!matches!(dim, "SubpassData" | "Buffer"), "an image of the kind {dim} cannot be sampled");
    Ok(smallvec![p.type_attr(image)])
}

fn parse_coop_matrix(p: &mut Parser) -> Result<Params> {
    let shape = p.extents()?;
    ensure!(
        matches!(shape[..], [0..=0xffff_ffff, 0..=0xffff_ffff]),
        "a cooperative matrix needs its rows and columns, as in '8x16xf32'"
    );
    let mut params = parse_with_words(p, &[&SCOPE, &MATRIX_USE])?;
    params.insert(1, p.i64_array_attr(&shape));
    Ok(params)
}

fn parse_arm_tensor(p: &mut Parser) -> Result<Params> {
    let is_unranked = p.eat("*") && p.eat_times();
    let shape = if is_unranked { Dims::new() } else { p.extents()? };
    ensure!(is_unranked || !shape.is_empty(), "an ARM tensor cannot have rank 0");
    ensure!(
        shape.iter().all(|&extent| extent > 0) || shape.iter().all(|&extent| extent == DYNAMIC),
        "the extents of an ARM tensor are all positive or all dynamic"
    );
    Ok(smallvec![parse_inner(p)?, p.i64_array_attr(&shape)])
}

thread_local! {
    /// The named structs whose members are being read.
    static OPEN_STRUCTS: RefCell<Vec<Attr>> = const { RefCell::new(Vec::new()) };
}

fn parse_struct(p: &mut Parser) -> Result<Params> {
    let word = if p.token() == Token::Word { p.advance() } else { "" };
    let name = p.str_attr(word);
    if !word.is_empty() {
        let is_open = OPEN_STRUCTS.with_borrow(|open| open.contains(&name));
        if p.at(">") {
            ensure!(is_open, "the struct '{word}' can go without its members only inside its own definition");
            return Ok(smallvec![name]);
        }
        ensure!(!is_open, "the struct '{word}' is defined again inside itself");
        p.expect(",")?;
    }
    OPEN_STRUCTS.with_borrow_mut(|open| open.push(name));
    let members = p.list("()", parse_member);
    OPEN_STRUCTS.with_borrow_mut(Vec::pop);
    let members = members?;
    let with_offset = members.iter().filter(|member| member.1).count();
    ensure!(with_offset == 0 || with_offset == members.len(), "either every member of a struct has an offset, or none");
    let decorations = if p.eat(",") { parse_decorations(p)? } else { Vec::new() };
    Ok([name, p.str_attr(decorations.join(", "))]
        .into_iter()
        .chain(members.iter().flat_map(|member| member.0))
        .collect())
}

/// The type and the text of the decorations, and whether those start with an offset.
fn parse_member(p: &mut Parser) -> Result<([Attr; 2], bool)> {
    let (ty, mut notes, mut has_offset) = (p.ty()?, Vec::new(), false);
    if p.eat("[") {
        has_offset = p.at_number();
        if has_offset {
            notes.push(p.int_as::<u32>()?.to_string());
        }
        if !p.at("]") && (!has_offset || p.eat(",")) {
            notes.extend(parse_decorations(p)?);
        }
        p.expect("]")?;
    }
    Ok(([p.type_attr(ty), p.str_attr(notes.join(", "))], has_offset))
}

/// `Name` or `Name=value`, one or more, in the order of the enum.
fn parse_decorations(p: &mut Parser) -> Result<Vec<String>> {
    let cx = p.cx;
    let mut all = p.separated(|p| {
        let (word, mut out) = (text(cx, parse_word(p, &DECORATION)?), Printer::new(cx, PrintOptions::default()));
        out.text(word);
        if p.eat("=") {
            out.text("=").attr_without_type(p.attr()?);
        }
        Ok((position(&DECORATION, word)?, out.finish()))
    })?;
    all.order_by_key(|decoration| decoration.0);
    Ok(all.into_iter().map(|decoration| decoration.1).collect())
}

fn print_struct(p: &mut Printer, params: &[Attr]) {
    let (cx, name) = (p.cx, text(p.cx, params[0]));
    p.text("<").text(name);
    if let [_, decorations, members @ ..] = params {
        p.text(if name.is_empty() { "(" } else { ", (" }).separated(members.chunks(2), |p, member| {
            match text(cx, member[1]) {
                "" => p.attr(member[0]),
                notes => p.attr(member[0]).text(" [").text(notes).text("]"),
            }
        });
        let decorations = text(cx, *decorations);
        p.text(if decorations.is_empty() { ")" } else { "), " }).text(decorations);
    }
    p.text(">");
}

/// A type of this dialect.
pub fn as_item(cx: &Context, ty: Type) -> Option<&Item> {
    let TypeKind::Dialect(item) = ty.kind(cx) else { return None };
    ALL.contains(&item.def).then_some(item)
}

/// The type that a `def` holds.
pub fn inside(cx: &Context, ty: Type, def: &ItemDef) -> Option<Type> {
    ty.params(cx, def)?.first()?.as_type(cx)
}

/// The pointee and the storage class.
pub fn as_pointer(cx: &Context, ty: Type) -> Option<(Type, &str)> {
    Some((inside(cx, ty, &POINTER)?, text(cx, ty.params(cx, &POINTER)?[1])))
}

/// The same for a value that a schema says is a pointer.
pub fn pointer_of(ir: &Ir, value: Value) -> (Type, &str) {
    as_pointer(ir, value.ty(ir)).unwrap_or((Type::NONE, ""))
}

pub fn pointer_type(cx: &Context, pointee: Type, class: &str) -> Type {
    cx.dialect_type(&POINTER, &[cx.type_attr(pointee), cx.str_attr(class)])
}

pub fn struct_type(cx: &Context, members: &[Type]) -> Type {
    let blank = cx.str_attr("");
    let members = members.iter().flat_map(|&ty| [cx.type_attr(ty), blank]);
    cx.dialect_type(&STRUCT, &[blank, blank].into_iter().chain(members).collect::<Params>())
}

/// The members of a struct, as they are written in it.
pub fn members(cx: &Context, ty: Type) -> Option<Types> {
    Some(ty.params(cx, &STRUCT)?.iter().filter_map(|member| member.as_type(cx)).collect())
}

/// How many parts a composite has: [`DYNAMIC`] if its type does not say.
pub fn length(cx: &Context, ty: Type) -> Option<i64> {
    if ty.is_vector(cx) {
        return Some(ty.extent(cx, 0));
    }
    let Item { def, params } = as_item(cx, ty)?;
    match def.name {
        "spirv.array" | "spirv.rtarray" | "spirv.matrix" => params[1].as_i64(cx),
        "spirv.struct" => Some((params.len() as i64 - 1) / 2),
        "spirv.coopmatrix" => Some(DYNAMIC),
        "spirv.arm.tensor" => {
            let shape = params[1].as_i64_array(cx).filter(|shape| !shape.is_empty());
            Some(shape.and_then(|shape| irpad_ir::types::element_count(shape)?.try_into().ok()).unwrap_or(DYNAMIC))
        }
        _ => None,
    }
}

/// The type of a part of a composite. Only a struct's depends on the index, which is checked only there.
pub fn part(cx: &Context, ty: Type, index: i64) -> Result<Type> {
    let Some(length) = length(cx, ty) else { bail!("cannot index into {}, which is not a composite", ty.show(cx)) };
    let Some(Item { def, params }) = as_item(cx, ty) else { return Ok(ty.element(cx)) };
    if *def != &STRUCT {
        return Ok(params[0].as_type(cx).unwrap_or(Type::NONE));
    }
    ensure!((0..length).contains(&index), "has the index {index}, but {} has {}", ty.show(cx), count(length, "member"));
    let member = params[2 + 2 * index as usize].as_type(cx).unwrap_or(Type::NONE);
    Ok(if text(cx, params[0]).is_empty() { member } else { unfold(cx, member, (params[0], ty), &mut Vec::new()) })
}

/// A member of the named struct `outer` as it is written on its own: with the definition in place of a reference to
/// that struct, and with a reference in place of a definition that is `open` around it.
fn unfold(cx: &Context, ty: Type, outer: (Attr, Type), open: &mut Vec<Attr>) -> Type {
    let Some(Item { def, params }) = as_item(cx, ty) else { return ty };
    let name = Some(params[0]).filter(|&name| *def == &STRUCT && !text(cx, name).is_empty());
    match name {
        Some(name) if open.contains(&name) => return cx.dialect_type(def, &[name]),
        Some(name) if name == outer.0 && params.len() == 1 && ty != outer.1 => return unfold(cx, outer.1, outer, open),
        _ => {}
    }
    let depth = open.len();
    open.extend(name);
    let inner = |param: &Attr| param.as_type(cx).map_or(*param, |ty| cx.type_attr(unfold(cx, ty, outer, open)));
    let params: Params = params.iter().map(inner).collect();
    open.truncate(depth);
    cx.dialect_type(def, &params)
}

/// The type that literal indices lead to.
pub fn part_at(cx: &Context, ty: Type, indices: &[i64]) -> Result<Type> {
    ensure!(!indices.is_empty(), "needs at least one index");
    indices.iter().try_fold(ty, |ty, &index| {
        let length = length(cx, ty).filter(|&length| length != DYNAMIC).unwrap_or(i64::MAX);
        ensure!((0..length).contains(&index), "has the index {index}, which is out of bounds for {}", ty.show(cx));
        part(cx, ty, index)
    })
}

/// Arrays of numbers and matrices are tensors, and structs and other arrays are tuples.
fn stored_as(ty: Type, cx: &Context) -> Option<Type> {
    const LONGEST_TUPLE: i64 = 1 << 16;
    if let Some(members) = members(cx, ty) {
        return Some(cx.tuple_type(&members));
    }
    let element_of = |&ty: &Type| [&ARRAY, &RUNTIME_ARRAY, &MATRIX].into_iter().find_map(|def| inside(cx, ty, def));
    let (element, length) = (element_of(&ty)?, length(cx, ty)?);
    if as_item(cx, std::iter::successors(Some(element), element_of).last()?).is_none() {
        return Some(cx.tensor_type(&[length], element));
    }
    (1..=LONGEST_TUPLE).contains(&length).then(|| cx.tuple_type(&vec![element; length as usize]))
}
