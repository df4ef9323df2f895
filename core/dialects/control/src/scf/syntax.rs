//! The syntax of the ops that declare their regions' arguments.

use irpad_ir::prelude::*;

use super::*;

/// Reads `(%argument = %init, ...)`, adds the operands to `inits`, and returns the arguments' names.
fn parse_inits(p: &mut OpParser, draft: &mut Draft) -> Result<Operands> {
    let pairs = p.list("()", |p| Ok((p.operand()?, p.expect("=").and_then(|()| p.operand())?)))?;
    draft.add_operands("inits", &pairs.iter().map(|pair| pair.1).collect::<Operands>());
    Ok(pairs.iter().map(|pair| pair.0).collect())
}

fn typed(p: &OpParser, start: Span, names: &[Operand], types: &[Type]) -> Result<Vec<Argument>> {
    if names.len() != types.len() {
        let (values, types) = (count(names.len(), "value"), count(types.len(), "type"));
        return Err(error!("the loop carries {values}, but lists {types}").at(p.span_since(start)));
    }
    Ok(names.iter().zip(types).map(|(&name, &ty)| Argument::new(name, ty)).collect())
}

/// Reads `keyword(%argument = %init) -> (type)` if it is there, and returns the arguments.
fn parse_carried(p: &mut OpParser, draft: &mut Draft, keyword: &str) -> Result<Vec<Argument>> {
    let (mut names, mut types) = Default::default();
    if p.eat(keyword) {
        names = parse_inits(p, draft)?;
        types = p.expect("->").and_then(|()| p.result_types())?;
    }
    let types: Types = types;
    draft.add_types("inits", &types);
    draft.add_types("results", &types);
    typed(p, draft.span, &names, &types)
}

fn print_inits(p: &mut OpPrinter, prefix: &str, arguments: &[Value], inits: &[Value]) {
    if !inits.is_empty() {
        let pairs = arguments.iter().zip(inits);
        p.text(prefix).text("(").separated(pairs, |p, (&name, &init)| p.value(name).text(" = ").value(init)).text(")");
    }
}

fn print_result_list(op: Op, ir: &Ir, p: &mut OpPrinter) {
    if !op.results(ir).is_empty() {
        p.text(" -> (").types_of(op.results(ir)).text(")");
    }
}

pub(super) fn parse_for(p: &mut OpParser, draft: &mut Draft) -> Result {
    if p.eat("unsigned") {
        draft.set("is_unsigned", Attr::UNIT);
    }
    let counter = p.operand()?;
    for (before, field) in [("=", "lower"), ("to", "upper"), ("step", "step")] {
        p.expect(before)?;
        draft.add_operands(field, &[p.operand()?]);
    }
    let mut arguments = parse_carried(p, draft, "iter_args")?;
    let ty = if p.eat(":") { p.ty()? } else { Type::INDEX };
    draft.add_types("lower", &[ty]);
    arguments.insert(0, Argument::new(counter, ty));
    draft.add_region("body", p.body(&FOR, &arguments)?);
    p.attr_dict(draft)
}

pub(super) fn print_for(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let (view, ty) = (For(op), For(op).lower(ir).ty(ir));
    p.text(if view.is_unsigned(ir) { " unsigned " } else { " " }).value(view.counter(ir));
    p.text(" = ").value(view.lower(ir)).text(" to ").value(view.upper(ir)).text(" step ").value(view.step(ir));
    print_inits(p, " iter_args", view.carried(ir), view.inits(ir));
    print_result_list(op, ir, p);
    if ty != Type::INDEX {
        p.text("  : ").ty(ty);
    }
    p.text(" ").region(view.body(ir), RegionStyle::BODY.terminator(!view.inits(ir).is_empty()));
    p.attr_dict(op, &["unsignedCmp"]);
}

pub(super) fn parse_if(p: &mut OpParser, draft: &mut Draft) -> Result {
    draft.add_operands("condition", &[p.operand()?]);
    draft.add_types("results", &p.optional_arrow_types()?);
    draft.add_region("then", p.body(&IF, &[])?);
    if p.eat("else") {
        draft.add_region("otherwise", p.body(&IF, &[])?);
    }
    p.attr_dict(draft)
}

pub(super) fn print_if(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let (view, style) = (If(op), RegionStyle::BODY.terminator(!op.results(ir).is_empty()));
    p.text(" ").value(view.condition(ir));
    print_result_list(op, ir, p);
    p.text(" ").region(view.then(ir), style);
    if !view.otherwise(ir).is_empty(ir) {
        p.text(" else ").region(view.otherwise(ir), style);
    }
    p.attr_dict(op, &[]);
}

pub(super) fn parse_while(p: &mut OpParser, draft: &mut Draft) -> Result {
    let names = if p.at("(") { parse_inits(p, draft)? } else { Operands::new() };
    p.expect(":")?;
    let (start, (inputs, results)) = (p.span(), p.function_type()?);
    let arguments = typed(p, start, &names, &inputs)?;
    draft.add_types("inits", &inputs);
    draft.add_types("results", &results);
    draft.add_region("before", p.region(&arguments)?);
    p.expect("do")?;
    draft.add_region("after", p.region(&[])?);
    p.attr_dict_with_keyword(draft)
}

pub(super) fn print_while(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let view = While(op);
    print_inits(p, " ", view.before(ir).arguments(ir), view.inits(ir));
    p.text(" : ").signature(op).text(" ").region(view.before(ir), RegionStyle::BODY);
    p.text(" do ").region(view.after(ir), RegionStyle::FULL).attr_dict_with_keyword(op, &[]);
}

pub(super) fn parse_execute_region(p: &mut OpParser, draft: &mut Draft) -> Result {
    draft.add_types("results", &p.optional_arrow_types()?);
    if p.eat("no_inline") {
        draft.set("no_inline", Attr::UNIT);
    }
    draft.add_region("body", p.region(&[])?);
    p.attr_dict(draft)
}

pub(super) fn print_execute_region(op: Op, ir: &Ir, p: &mut OpPrinter) {
    p.optional_arrow_types(&op.result_types(ir)).text(if ExecuteRegion(op).no_inline(ir) {
        " no_inline "
    } else {
        " "
    });
    p.region(ExecuteRegion(op).body(ir), RegionStyle::BODY).attr_dict(op, &["no_inline"]);
}

pub(super) fn parse_index_switch(p: &mut OpParser, draft: &mut Draft) -> Result {
    draft.add_operands("flag", &[p.operand()?]);
    p.attr_dict(draft)?;
    draft.add_types("results", &if p.eat("->") { p.types()? } else { Types::new() });
    let mut cases = Vec::new();
    while p.eat("case") {
        cases.push(p.int()?);
        draft.add_region("bodies", p.region(&[])?);
    }
    draft.set("cases", p.i64_array_attr(&cases));
    p.expect("default")?;
    draft.add_region("default", p.body(&INDEX_SWITCH, &[])?);
    Ok(())
}

pub(super) fn print_index_switch(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let view = IndexSwitch(op);
    p.text(" ").value(view.flag(ir)).attr_dict(op, &["cases"]);
    if !op.results(ir).is_empty() {
        p.text(" -> ").types_of(op.results(ir));
    }
    p.text(" ");
    for (&case, &body) in view.cases(ir).iter().zip(view.bodies(ir)) {
        p.newline().text("case ").int(case).text(" ").region(body, RegionStyle::BODY);
    }
    let says_more = |end: Op| !end.operands(ir).is_empty() || !end.attr_entries(ir).is_empty();
    let style = RegionStyle::FULL.terminator(view.default(ir).terminator(ir).is_some_and(says_more));
    p.newline().text("default ").region(view.default(ir), style);
}

fn parse_counters(p: &mut OpParser) -> Result<Vec<Argument>> {
    Ok(p.operand_list("()")?.into_iter().map(|name| Argument::new(name, Type::INDEX)).collect())
}

pub(super) fn parse_parallel(p: &mut OpParser, draft: &mut Draft) -> Result {
    let counters = parse_counters(p)?;
    for (before, field) in [("=", "lower"), ("to", "upper"), ("step", "step")] {
        p.expect(before)?;
        let (start, bounds) = (p.span(), p.operand_list("()")?);
        if bounds.len() != counters.len() {
            let error = error!("the loop has {}, but this list has {}", count(counters.len(), "counter"), bounds.len());
            return Err(error.at(p.span_since(start)));
        }
        draft.add_operands(field, &bounds);
    }
    if p.eat("init") {
        draft.add_operands("inits", &p.operand_list("()")?);
    }
    let types = p.optional_arrow_types()?;
    draft.add_types("inits", &types);
    draft.add_types("results", &types);
    draft.add_region("body", p.body(&PARALLEL, &counters)?);
    p.attr_dict(draft)
}

pub(super) fn print_parallel(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let view = Parallel(op);
    p.text(" (").values(view.body(ir).arguments(ir)).text(") = (").values(view.lower(ir));
    p.text(") to (").values(view.upper(ir)).text(") step (").values(view.step(ir)).text(")");
    if !view.inits(ir).is_empty() {
        p.text(" init (").values(view.inits(ir)).text(")");
    }
    p.optional_arrow_types(&op.result_types(ir)).text(" ").region(view.body(ir), RegionStyle::BODY).attr_dict(op, &[]);
}

/// Reads `(%a, 4)` into one of [`FORALL_BOUNDS`].
fn parse_bounds(p: &mut OpParser, draft: &mut Draft, (field, property): (&str, &str)) -> Result {
    let numbers = p.list("()", |p| {
        if p.at_number() {
            return p.int();
        }
        draft.add_operands(field, &[p.operand()?]);
        Ok(DYNAMIC)
    })?;
    draft.set(property, p.i64_array_attr(&numbers));
    Ok(())
}

pub(super) fn parse_forall(p: &mut OpParser, draft: &mut Draft) -> Result {
    let (mut arguments, [lower, upper, step]) = (parse_counters(p)?, FORALL_BOUNDS);
    if p.eat("in") {
        parse_bounds(p, draft, upper)?;
        draft.set(lower.1, p.i64_array_attr(&vec![0; arguments.len()]));
        draft.set(step.1, p.i64_array_attr(&vec![1; arguments.len()]));
    } else {
        for (before, bounds) in [("=", lower), ("to", upper), ("step", step)] {
            p.expect(before)?;
            parse_bounds(p, draft, bounds)?;
        }
    }
    arguments.extend(parse_carried(p, draft, "shared_outs")?);
    let (start, body) = (p.span(), p.region(&arguments)?);
    let mut rw = p.rewriter(start);
    rw.ensure_terminator(body, None);
    if let Some(block) =
        body.last_block(&rw).filter(|block| block.last_op(&rw).is_none_or(|op| !op.has(&rw, Traits::TERMINATOR)))
    {
        let writes = rw.build_region(&[], |_, _| ());
        rw.go_to_end(block);
        rw.create(IN_PARALLEL.build().region(writes));
    }
    draft.add_region("body", body);
    p.attr_dict(draft)
}

pub(super) fn print_forall(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let view = Forall(op);
    let [lower, upper, step] = view.bounds(ir);
    let all = |bounds: &[Mixed], number| bounds.iter().all(|bound| bound.constant_i64(ir) == Some(number));
    let lists: &[_] = match all(&lower, 0) && all(&step, 1) {
        true => &[(") in (", &upper)],
        false => &[(") = (", &lower), (") to (", &upper), (") step (", &step)],
    };
    p.text(" (").values(&view.body(ir).arguments(ir)[..view.rank(ir)]);
    for &(before, bounds) in lists {
        p.text(before).separated(bounds, |p, &bound| match bound {
            Mixed::Value(value) => p.value(value),
            Mixed::Attr(number) => p.attr_without_type(number),
        });
    }
    p.text(")");
    print_inits(p, " shared_outs", view.shared(ir), view.inits(ir));
    print_result_list(op, ir, p);
    p.text(" ").region(view.body(ir), RegionStyle::BODY.terminator(!op.results(ir).is_empty()));
    p.attr_dict(op, &FORALL_BOUNDS.map(|bounds| bounds.1));
}

pub(super) fn parse_in_parallel(p: &mut OpParser, draft: &mut Draft) -> Result {
    draft.add_region("body", p.body(&IN_PARALLEL, &[])?);
    p.attr_dict(draft)
}

pub(super) fn print_in_parallel(op: Op, ir: &Ir, p: &mut OpPrinter) {
    p.text(" ").region(InParallel(op).body(ir), RegionStyle::BODY).attr_dict(op, &[]);
}
