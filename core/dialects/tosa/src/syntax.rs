//! The custom syntax. The parsers take what older versions wrote too, and leave it to `upgrade`.

use irpad_ir::prelude::*;

use crate::schemas::{If, Variable, While};
use crate::types::{BlockSize, NanMode, ResizeMode, RoundingMode, case_word};

/// The enum that a property holds.
pub(crate) fn enum_of(property: &PropertyDef) -> Option<&'static EnumDef> {
    if let AttrSyntax::Enum(def) = property.kind.syntax { Some(def) } else { None }
}

/// Adds operands without dividing them between fields, since an older op may have another number of them.
fn add_operands(draft: &mut Draft, operands: &[Operand], types: &[Type]) -> Result {
    let given = || count(operands.len(), "operand");
    ensure!(operands.len() == types.len(), "has {}, but {}", given(), count(types.len(), "type"));
    match draft.def.schema.operands.first() {
        Some(field) => draft.add_operands(field.name, operands),
        None => ensure!(operands.is_empty(), "cannot take {}", given()),
    }
    draft.add_types("operands", types);
    Ok(())
}

/// `operands {attributes} : (types) -> types`, where an enum is a bare word.
pub fn parse(p: &mut OpParser, draft: &mut Draft) -> Result {
    let operands = p.operands()?;
    if p.at("{") {
        let schema = draft.def.schema;
        let entries = p.dict_entries(|p, name| {
            match schema.slot(name.as_str(p)).and_then(|slot| enum_of(schema.properties.get(slot)?)) {
                Some(def) if p.token() == Token::Word => p.enum_bits(def).map(|bits| def.attr(p, bits)),
                _ => p.attr(),
            }
        })?;
        draft.add_attrs(p, &entries)?;
    }
    p.expect(":")?;
    let (inputs, results) = p.function_type()?;
    draft.add_types("results", &results);
    add_operands(draft, &operands, &inputs)
}

pub fn print(op: Op, ir: &Ir, p: &mut OpPrinter) {
    p.text(" ").values(op.operands(ir));
    if op.def(ir).schema.properties.iter().any(|property| enum_of(property).is_some()) {
        print_with_bare_enums(op, ir, p);
    } else {
        p.attr_dict(op, &[]);
    }
    p.text(" : ").signature(op);
}

fn print_with_bare_enums(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let default = ("nan_mode", NanMode::Propagate.attr(ir));
    let mut entries: Vec<(&str, Attr)> = op.named_properties(ir).filter(|&entry| entry != default).collect();
    entries.extend(op.attr_entries(ir).iter().map(|&(name, value)| (name.as_str(ir), value)));
    if entries.is_empty() {
        return;
    }
    entries.order_by_key(|entry| entry.0);
    let enums = [NanMode::DEF, ResizeMode::DEF, RoundingMode::DEF, BlockSize::DEF];
    p.text(" {").separated(entries, |p, (name, value)| {
        p.word_or_string(name.as_bytes());
        let is_property = op.def(ir).schema.slot(name).is_some();
        match enums.iter().find_map(|def| case_word(ir, def, value)).filter(|_| is_property) {
            Some(word) => p.text(" = ").text(word),
            None => p.text(" = ").attr(value),
        }
    });
    p.text("}");
}

pub fn parse_yield(p: &mut OpParser, draft: &mut Draft) -> Result {
    let operands = p.operands()?;
    p.attr_dict(draft)?;
    let types = if p.eat(":") && p.at_type() { p.types()? } else { Types::new() };
    add_operands(draft, &operands, &types)
}

pub fn print_yield(op: Op, ir: &Ir, p: &mut OpPrinter) {
    p.text(" ").values(op.operands(ir)).attr_dict(op, &[]).text(" : ").types_of(op.operands(ir));
}

/// `(%argument = %initial, ...)`, if it is there.
fn assignments(p: &mut OpParser) -> Result<(Vec<Operand>, Vec<Operand>)> {
    if !p.at("(") {
        return Ok(Default::default());
    }
    let assignment = |p: &mut OpParser| Ok((p.operand()?, p.expect("=").and_then(|()| p.operand())?));
    Ok(p.list("()", assignment)?.into_iter().unzip())
}

fn print_assignments(ir: &Ir, p: &mut OpPrinter, region: Region, inputs: &[Value]) {
    if !inputs.is_empty() {
        let pairs = region.arguments(ir).iter().zip(inputs);
        p.text(" (").separated(pairs, |p, (&argument, &input)| p.value(argument).text(" = ").value(input)).text(")");
    }
}

pub fn parse_if(p: &mut OpParser, draft: &mut Draft) -> Result {
    let (condition, (_, mut operands)) = (p.operand()?, assignments(p)?);
    let condition_type = if operands.is_empty() && !p.at(":") {
        crate::upgrade::announce(p, draft.span);
        p.type_of(condition).unwrap_or(p.tensor_type(&[], Type::I1))
    } else {
        p.colon_type()?
    };
    let (mut types, results) = if p.at("(") { p.function_type()? } else { (Types::new(), p.optional_arrow_types()?) };
    operands.insert(0, condition);
    types.insert(0, condition_type);
    add_operands(draft, &operands, &types)?;
    draft.add_types("results", &results);
    draft.add_region("then_graph", p.region(&[])?);
    if p.eat("else") {
        draft.add_region("else_graph", p.region(&[])?);
    }
    p.attr_dict(draft)
}

pub fn print_if(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let (view, inputs) = (If(op), If(op).input_list(ir));
    p.text(" ").value(view.condition(ir));
    print_assignments(ir, p, view.then_graph(ir), inputs);
    p.text(" : ").ty(view.condition(ir).ty(ir));
    if !inputs.is_empty() {
        p.text(" (").types_of(inputs).text(")");
    }
    p.text(" -> ").result_types(&op.result_types(ir)).text(" ").region(view.then_graph(ir), RegionStyle::FULL);
    p.text(" else ").region(view.else_graph(ir), RegionStyle::FULL).attr_dict(op, &[]);
}

pub fn parse_while(p: &mut OpParser, draft: &mut Draft) -> Result {
    let (names, operands) = assignments(p)?;
    p.expect(":")?;
    let (inputs, results) = p.function_type()?;
    add_operands(draft, &operands, &inputs)?;
    draft.add_types("results", &results);
    let arguments: Vec<_> = names.into_iter().zip(inputs).map(|(name, ty)| Argument::new(name, ty)).collect();
    draft.add_region("cond_graph", p.region(&arguments)?);
    p.expect("do")?;
    draft.add_region("body_graph", p.region(&[])?);
    p.attr_dict_with_keyword(draft)
}

pub fn print_while(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let view = While(op);
    print_assignments(ir, p, view.cond_graph(ir), op.operands(ir));
    p.text(" : ").signature(op).text(" ").region(view.cond_graph(ir), RegionStyle::BODY);
    p.text(" do ").region(view.body_graph(ir), RegionStyle::FULL).attr_dict_with_keyword(op, &[]);
}

/// The `var_shape` of a variable that holds `ty`.
pub(crate) fn variable_shape(cx: &Context, ty: Type) -> Result<Attr> {
    let shape = ty.shape(cx).ok_or_else(|| error!("needs a ranked type, not {}", ty.show(cx)))?;
    let shape: Dims = shape.iter().map(|&extent| extent.max(-1)).collect();
    cx.dense_ints_attr(cx.tensor_type(&[shape.len() as i64], Type::INDEX), &shape)
}

pub fn parse_variable(p: &mut OpParser, draft: &mut Draft) -> Result {
    let name = p.symbol_name()?;
    draft.set("sym_name", p.name_attr(name));
    p.attr_dict(draft)?;
    let ty = if p.eat("=") {
        let value = p.attr()?;
        draft.set("initial_value", value);
        value.ty(p).ok_or_else(|| error!("needs a tensor for its initial value, not {}", value.show(p)))?
    } else {
        p.colon_type()?
    };
    draft.set("var_shape", variable_shape(p, ty)?);
    draft.set("type", p.type_attr(ty.element(p)));
    Ok(())
}

pub fn print_variable(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let variable = Variable(op);
    p.text(" ").symbol_name(variable.sym_name(ir)).attr_dict(op, &["sym_name", "var_shape", "type", "initial_value"]);
    match variable.initial_value(ir) {
        Some(value) => p.text(" = ").attr(value),
        None => p.text(" : ").ty(variable.tensor_type(ir).unwrap_or(Type::NONE)),
    };
}
