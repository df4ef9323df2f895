//! Ops with [`Traits::FUNCTION`]: the properties `sym_name` and `function_type`, perhaps `sym_visibility`, `arg_attrs`
//! and `res_attrs`, and a first region that is the body, or is empty in a declaration.

use crate::prelude::*;

pub const ARGUMENT_ATTRS: &str = "arg_attrs";
pub const RESULT_ATTRS: &str = "res_attrs";
/// The properties that [`print_header`] writes.
pub const HEADER: [&str; 5] = ["sym_name", "sym_visibility", "function_type", ARGUMENT_ATTRS, RESULT_ATTRS];

/// A dialect's check of the attributes on a function's arguments whose names start with its own.
pub struct ArgumentAttrs(pub fn(Op, &Ir, &str, Attr) -> Result);

/// The inputs and results of a function.
pub fn signature(op: Op, ir: &Ir) -> Option<(&[Type], &[Type])> {
    op.attr(ir, "function_type").filter(|_| op.has(ir, Traits::FUNCTION))?.as_type(ir)?.as_function(ir)
}

/// The entry block of a function that has a body.
pub fn body(op: Op, ir: &Ir) -> Option<Block> {
    op.regions(ir).first()?.entry(ir)
}

/// The dictionary of an argument or a result; `list` is [`ARGUMENT_ATTRS`] or [`RESULT_ATTRS`].
pub fn attrs_at(op: Op, ir: &Ir, list: &str, position: usize) -> Attr {
    op.attr(ir, list).and_then(|all| all.as_array(ir)?.get(position).copied()).unwrap_or(Attr::EMPTY_DICT)
}

/// The value of [`ARGUMENT_ATTRS`] or [`RESULT_ATTRS`], which is absent if every dictionary is empty.
pub fn attr_list(cx: &Context, dicts: impl Iterator<Item = Attr> + Clone) -> Option<Attr> {
    dicts.clone().any(|dict| dict != Attr::EMPTY_DICT).then(|| cx.array_attr(dicts))
}

/// Checks that two lists of types are equal. `what` is, say, "result"; `theirs` is "the function @f returns".
pub fn check_types(cx: &Context, what: &str, actual: &[Type], theirs: &str, expected: &[Type]) -> Result {
    ensure!(actual.len() == expected.len(), "has {}, but {theirs} {}", count(actual.len(), what), expected.len());
    for (position, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        ensure!(actual == expected, "has {} as {what} {position}, but {theirs} {}", actual.show(cx), expected.show(cx));
    }
    Ok(())
}

/// Checks a call against the function that it names.
pub fn check_call(call: Op, ir: &Ir, arguments: &[Value], callee: Op) -> Result {
    let note = |error: Diagnostic| error.note_at(callee.span(ir), "the callee is defined here");
    let (inputs, results) = signature(callee, ir).ok_or_else(|| note(error!("calls a '{}'", callee.name(ir))))?;
    check_types(ir, "argument", &ir.types_of(arguments), "the callee takes", inputs).map_err(note)?;
    check_types(ir, "result", &call.result_types(ir), "the callee returns", results).map_err(note)
}

pub(crate) fn verify(op: Op, ir: &Ir) -> Result {
    let Some((inputs, results)) = signature(op, ir) else { bail!("needs a 'function_type'") };
    for (list, what, types) in [(ARGUMENT_ATTRS, "argument", inputs), (RESULT_ATTRS, "result", results)] {
        let Some(dicts) = op.attr(ir, list).and_then(|all| all.as_array(ir)) else { continue };
        ensure!(dicts.len() == types.len(), "has {}, but '{list}' has {}", count(types.len(), what), dicts.len());
        for &(name, value) in dicts.iter().flat_map(|dict| dict.as_dict(ir).unwrap_or_default()) {
            let name = name.as_str(ir);
            ensure!(name.contains('.'), "has the {what} attribute '{name}', which needs a dialect's prefix");
            let dialect = name.split_once('.').and_then(|(prefix, _)| ir.dialect(prefix));
            if let Some(ArgumentAttrs(check)) = dialect.and_then(Dialect::interface).filter(|_| list == ARGUMENT_ATTRS)
            {
                check(op, ir, name, value)?;
            }
        }
    }
    body(op, ir)
        .map_or(Ok(()), |entry| check_types(ir, "block argument", &entry.argument_types(ir), "its type has", inputs))
}

/// Reads `private @name(%a: i32 {...}) -> (f32 {...})`, and returns the arguments if they have names.
pub fn parse_header(p: &mut OpParser, draft: &mut Draft) -> Result<Vec<Argument>> {
    let cx = p.cx;
    let mut entries = Vec::new();
    if matches!(p.spelling(), "public" | "private" | "nested") {
        entries.push(("sym_visibility", Some(cx.str_attr(p.advance()))));
    }
    entries.push(("sym_name", Some(cx.name_attr(p.symbol_name()?))));
    let is_named = p.peek().starts_with('%');
    let arguments =
        p.list("()", |p| if is_named { p.argument(true) } else { p.argument_after_colon(p.span(), true) })?;
    let results = match p.eat("->") {
        true if p.at("(") => p.list("()", |p| Ok((p.ty()?, if p.at("{") { p.dict()? } else { Attr::EMPTY_DICT })))?,
        true => smallvec![(p.ty()?, Attr::EMPTY_DICT)],
        false => SmallVec::new(),
    };
    let inputs: Types = arguments.iter().map(|argument| argument.ty).collect();
    let ty = cx.function_type(&inputs, &results.iter().map(|result| result.0).collect::<Types>());
    entries.push(("function_type", Some(cx.type_attr(ty))));
    entries.push((ARGUMENT_ATTRS, attr_list(cx, arguments.iter().map(|argument| argument.attrs))));
    entries.push((RESULT_ATTRS, attr_list(cx, results.iter().map(|result| result.1))));
    draft.add_attrs(
        cx,
        &entries.into_iter().filter_map(|(name, value)| Some((cx.name(name), value?))).collect::<Vec<_>>(),
    )?;
    Ok(if is_named { arguments.into_vec() } else { Vec::new() })
}

/// Reads what follows the header: `attributes {...}` and the body, each if it is there.
pub fn parse_body(p: &mut OpParser, draft: &mut Draft, arguments: &[Argument]) -> Result {
    let (start, had_visibility) = (p.span(), draft.get("sym_visibility").is_some());
    p.attr_dict_with_keyword(draft)?;
    if !had_visibility && draft.get("sym_visibility").is_some() {
        return Err(error!("a function's visibility is a keyword before its name, not an attribute").at(start));
    }
    if p.at("{") {
        let (open, region) = (p.span(), p.region(arguments)?);
        if region.is_empty(p.ir()) {
            return Err(error!("a function's body cannot be empty; a declaration has no braces").at(open));
        }
        draft.add_region(draft.def.schema.regions[0].name, region);
    }
    Ok(())
}

pub fn parse(p: &mut OpParser, draft: &mut Draft) -> Result {
    let arguments = parse_header(p, draft)?;
    parse_body(p, draft, &arguments)
}

pub fn print_header(op: Op, ir: &Ir, p: &mut OpPrinter) {
    if let Some(visibility) = op.attr(ir, "sym_visibility").and_then(|attr| attr.as_str(ir)) {
        p.text(" ").text(visibility);
    }
    print_signature(op, ir, p);
}

/// The header without the visibility.
pub fn print_signature(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let (inputs, results) = signature(op, ir).unwrap_or_default();
    op.symbol_name(ir).iter().fold(p.text(" "), |p, &name| p.symbol_name(name));
    p.text("(").separated(inputs.iter().enumerate(), |p, (position, &ty)| {
        let attrs = attrs_at(op, ir, ARGUMENT_ATTRS, position);
        match body(op, ir) {
            Some(entry) => p.argument(entry.arguments(ir)[position], attrs),
            None => p.ty(ty).optional_dict(attrs),
        }
    });
    p.text(")");
    let attrs = |position| attrs_at(op, ir, RESULT_ATTRS, position);
    if results.len() > 1 || attrs(0) != Attr::EMPTY_DICT {
        p.text(" -> (")
            .separated(results.iter().enumerate(), |p, (at, &ty)| p.ty(ty).optional_dict(attrs(at)))
            .text(")");
    } else {
        p.optional_arrow_types(results);
    }
}

/// Writes the attributes but those named, and the body.
pub fn print_body(op: Op, ir: &Ir, p: &mut OpPrinter, except: &[&str]) {
    p.attr_dict_with_keyword(op, except);
    if body(op, ir).is_some() {
        p.text(" ").region(op.regions(ir)[0], RegionStyle::BODY);
    }
}

pub fn print(op: Op, ir: &Ir, p: &mut OpPrinter) {
    print_header(op, ir, p);
    print_body(op, ir, p, &HEADER);
}
