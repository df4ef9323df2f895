//! The syntax of the structured ops.

use irpad_base::arith::FastMath;
use irpad_ir::prelude::*;

use crate::build::{implied_body, tensor_types};
use crate::nest::{RECORDED_MAPS, element_of};
use crate::*;

const MAPS: &str = "indexing_maps";
const ITERATORS: &str = "iterator_types";
/// The properties of `linalg.generic`, in the order of its leading dictionary.
const TRAITS: [&str; 4] = ["doc", MAPS, ITERATORS, "library_call"];

fn form(draft: &Draft) -> &'static Form {
    draft.def.interface().unwrap_or(&Form::Generic)
}

/// Reads `<{...}> {...} ins(...) outs(...)`, of which each part is optional, and returns the types of the operands.
fn parse_operands(p: &mut OpParser, draft: &mut Draft) -> Result<Types> {
    if p.at("<") {
        let properties = p.enclosed("<>", Parser::dict)?;
        draft.add_attrs(p.cx, properties.as_dict(p.cx).unwrap_or_default())?;
    }
    p.attr_dict(draft)?;
    let mut all = Types::new();
    for (keyword, field) in [("ins", "inputs"), ("outs", "outputs")] {
        if p.eat(keyword) {
            p.expect("(")?;
            draft.add_operands(field, &p.operands()?);
            let types = if p.eat(":") { p.types()? } else { Types::new() };
            draft.add_types(field, &types);
            all.extend(types);
            p.expect(")")?;
        }
    }
    Ok(all)
}

fn print_operands(op: Op, ir: &Ir, p: &mut OpPrinter) {
    for (keyword, values) in [(" ins(", Structured(op).inputs(ir)), (" outs(", Structured(op).outputs(ir))] {
        if !values.is_empty() {
            p.text(keyword).values(values).text(" : ").types_of(values).text(")");
        }
    }
}

pub fn parse_generic(p: &mut OpParser, draft: &mut Draft) -> Result {
    let (cx, traits) = (p.cx, p.attr()?);
    let Some(entries) = traits.as_dict(cx) else {
        bail!("needs a dictionary of maps and iterators, not {}", traits.show(cx))
    };
    draft.add_attrs(cx, entries)?;
    if let Some(iterators) = draft.get(ITERATORS).and_then(|attr| attr.as_array(cx)) {
        let iterator = |&attr: &Attr| match attr.as_str(cx).map(|word| IteratorType::DEF.case(word)) {
            Some(Some(bits)) => Ok(IteratorType::DEF.attr(cx, bits)),
            Some(None) => {
                Err(error!("needs each iterator to be \"parallel\" or \"reduction\", not {}", attr.show(cx))
                    .at(p.span()))
            }
            None => Ok(attr),
        };
        draft.set(ITERATORS, cx.array_attr(iterators.iter().map(iterator).collect::<Result<Vec<_>>>()?));
    }
    // Without operands, a brace opens the body.
    if !p.at("{") {
        parse_operands(p, draft)?;
    }
    if p.eat("attrs") {
        p.expect("=")?;
        p.attr_dict(draft)?;
    }
    draft.add_region("body", p.region(&[])?);
    draft.add_types("tensors", &p.optional_arrow_types()?);
    Ok(())
}

pub fn print_generic(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let words = ir.array_attr(Generic(op).iterator_types(ir).iter().map(|iterator| ir.str_attr(iterator.word())));
    let entry =
        |name: &'static str| Some((name.as_bytes(), if name == ITERATORS { words } else { op.property(ir, name)? }));
    p.text(" ").dict(TRAITS.into_iter().filter_map(entry));
    print_operands(op, ir, p);
    if !op.attr_entries(ir).is_empty() {
        p.text(" attrs = ").attr_dict(op, &TRAITS);
    }
    if !Generic(op).body(ir).is_empty(ir) {
        p.text(" ").region(Generic(op).body(ir), RegionStyle::FULL);
    }
    p.optional_arrow_types(&op.result_types(ir));
}

fn add_implied_body(p: &mut OpParser, draft: &mut Draft, types: &[Type]) -> Result {
    let property = |name: &str| draft.def.schema.slot(name).and_then(|_| draft.get(name));
    let body = implied_body(&mut p.rewriter(draft.span), form(draft), types, &property);
    let name = draft.def.name;
    draft.add_region("body", body.map_err(|error| error!("'{name}' {}", error.message).at(draft.span))?);
    Ok(())
}

pub fn parse_named(p: &mut OpParser, draft: &mut Draft) -> Result {
    let lists_maps = draft.def.schema.slot(MAPS).is_some();
    if let Form::Elementwise = form(draft) {
        p.expect("kind").and_then(|()| p.expect("="))?;
        draft.set("kind", p.attr()?);
    }
    let listed = if lists_maps && p.eat(MAPS) { Some(p.expect("=").and_then(|()| p.attr())?) } else { None };
    let types = parse_operands(p, draft)?;
    p.attr_dict(draft)?;
    draft.add_types("tensors", &p.optional_arrow_types()?);
    if lists_maps {
        let maps = listed.or(draft.get(MAPS)).unwrap_or_else(|| maps::attr(p, &form(draft).default_maps(p, &types)));
        draft.set(MAPS, maps);
    }
    add_implied_body(p, draft, &types)
}

pub fn print_named(op: Op, ir: &Ir, p: &mut OpPrinter) {
    if let Some(kind) = op.property(ir, "kind") {
        p.text(" kind=").attr(kind);
    }
    let default = || maps::attr(ir, &Structured(op).form(ir).default_maps(ir, &op.operand_types(ir)));
    if let Some(listed) = op.property(ir, MAPS).filter(|&listed| listed != default()) {
        p.text(" indexing_maps = ").attr(listed);
    }
    let hidden: &[&str] =
        if op.def(ir).schema.slot("kind").is_some() { &[RECORDED_MAPS, MAPS, "kind"] } else { &[RECORDED_MAPS, MAPS] };
    p.attr_dict(op, hidden);
    print_operands(op, ir, p);
    p.optional_arrow_types(&op.result_types(ir));
}

/// The operands of the one op of a short body: the inputs, after the running total in a reduction.
fn payload_operands(form: &Form, arguments: &[Value]) -> Vec<Value> {
    let Some((total, inputs)) = arguments.split_last() else { return Vec::new() };
    matches!(form, Form::Reduce).then_some(total).into_iter().chain(inputs).copied().collect()
}

/// Reads `{ dialect.op {...} }`.
fn parse_payload(p: &mut OpParser) -> Result<(&'static OpDef, Attr)> {
    p.expect("{")?;
    let (span, name) = (p.span(), p.word()?);
    let def = p.op_def(name).ok_or_else(|| error!("there is no op '{name}'").at(span))?;
    let attrs = if p.at("{") { p.dict()? } else { Attr::EMPTY_DICT };
    p.expect("}").map(|()| (def, attrs))
}

/// `map`, `reduce`, `transpose` and `broadcast`, whose results follow from their outputs.
pub fn parse_plain(p: &mut OpParser, draft: &mut Draft) -> Result {
    let (form, has_own_body) = (form(draft), matches!(form(draft), Form::Map | Form::Reduce));
    let payload = if has_own_body && p.at("{") { Some(parse_payload(p)?) } else { None };
    let types = parse_operands(p, draft)?;
    draft.add_types("tensors", &tensor_types(p, &draft.types("outputs")));
    if let Some(list) = draft.def.schema.properties.first() {
        p.expect(list.name).and_then(|()| p.expect("="))?;
        draft.set(list.name, p.cx.i64_array_attr(&p.int_list()?));
    }
    p.attr_dict(draft)?;
    let body = match payload {
        _ if !has_own_body => return add_implied_body(p, draft, &types),
        Some((def, attrs)) => {
            let (cx, mut rw) = (p.cx, p.rewriter(draft.span));
            let elements: Types = types.iter().map(|&ty| element_of(cx, ty)).collect();
            rw.build_region(&elements, |rw, arguments| {
                let result = &elements[elements.len().saturating_sub(1)..];
                let op = rw.create(def.build().operands(&payload_operands(form, arguments)).results(result));
                for &(name, value) in attrs.as_dict(cx).unwrap_or_default() {
                    rw.set_attr(op, name.as_str(cx), value);
                }
                rw.create(YIELD.build().operands(op.results(rw)));
            })
        }
        None => {
            let arguments = if p.at("(") { p.list("()", |p| p.argument(true))? } else { SmallVec::new() };
            p.region(&arguments)?
        }
    };
    draft.add_region("body", body);
    Ok(())
}

/// The op that a body applies to its arguments and yields, if it does nothing else.
fn payload(op: Structured, ir: &Ir) -> Option<Op> {
    let body = op.body(ir);
    let inner = body.entry(ir)?.first_op(ir).filter(|inner| inner.next(ir) == body.terminator(ir))?;
    let is_whole = inner.is_registered(ir) && inner.regions(ir).is_empty() && inner.results(ir).len() == 1;
    let takes_arguments =
        !inner.operands(ir).is_empty() && inner.operands(ir) == payload_operands(op.form(ir), body.arguments(ir));
    (is_whole && takes_arguments && body.yielded(ir) == inner.results(ir)).then_some(inner)
}

pub fn print_plain(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let has_own_body = matches!(Structured(op).form(ir), Form::Map | Form::Reduce);
    let payload = payload(Structured(op), ir).filter(|_| has_own_body);
    if let Some(inner) = payload {
        let is_strict = inner.attr(ir, "fastmath") == Some(FastMath::NONE.attr(ir));
        p.text(" { ")
            .text(inner.name(ir))
            .full_attr_dict(inner, if is_strict { &["fastmath"] } else { &[] })
            .text(" }");
    }
    print_operands(op, ir, p);
    let list = op.named_properties(ir).next();
    if let Some((name, numbers)) = list {
        p.text(" ").text(name).text(" = ").int_list(numbers.as_i64_array(ir).unwrap_or_default()).text(" ");
    }
    p.attr_dict(op, list.map(|list| list.0).as_slice());
    if has_own_body && payload.is_none() {
        let body = Structured(op).body(ir);
        p.indented(|p| {
            p.newline().text("(").separated(body.arguments(ir), |p, &argument| p.argument(argument, Attr::EMPTY_DICT));
            p.text(") ").region(body, RegionStyle::BODY);
        });
    }
}

/// Names the arguments of the body after their operands' roles, and the results after the op.
pub fn names(op: Op, ir: &Ir, name: &mut dyn FnMut(Value, &str)) {
    let op = Structured(op);
    let (output, result) = match op.form(ir) {
        Form::Map => ("init", "mapped"),
        Form::Reduce => ("init", "reduced"),
        Form::Transpose => ("", "transposed"),
        Form::Broadcast => ("", "broadcasted"),
        _ => ("out", ""),
    };
    if let Some(&first) = op.results(ir).first().filter(|_| !result.is_empty()) {
        name(first, result);
    }
    for (position, &argument) in op.body(ir).arguments(ir).iter().enumerate().filter(|_| !output.is_empty()) {
        name(argument, if position < op.inputs(ir).len() { "in" } else { output });
    }
}
