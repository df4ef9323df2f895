//! The syntax of the ops that declare their regions' arguments in their own way: `reduce`, `while` and `chlo.scan`.

use irpad_ir::prelude::*;
use irpad_ir::print::FitsSyntax;

use super::expect_key;
use crate::chlo::{RESULT_SEGMENTS, Scan};
use crate::ops::{self, Pointwise, Reduce};

fn parse_signature(p: &mut OpParser, draft: &mut Draft) -> Result<(Types, Types)> {
    let (inputs, results) = p.expect(":").and_then(|()| p.function_type())?;
    draft.add_types("operands", &inputs);
    draft.add_types("results", &results);
    Ok((inputs, results))
}

/// Whether `reduce` can write a body that only applies this op as `applies`.
fn can_be_applied(def: &OpDef) -> bool {
    def.name.starts_with("stablehlo.") && def.interface::<Pointwise>().is_some_and(|rule| rule.commutes)
}

pub fn parse_reduce(p: &mut OpParser, draft: &mut Draft) -> Result {
    let pairs = p.separated(|p| {
        let input = p.expect("(").and_then(|()| p.operand())?;
        let init = p.expect("init").and_then(|()| p.expect(":")).and_then(|()| p.operand())?;
        p.expect(")").map(|()| [input, init])
    })?;
    for (at, field) in ["inputs", "init_values"].into_iter().enumerate() {
        draft.add_operands(field, &pairs.iter().map(|pair| pair[at]).collect::<Operands>());
    }
    let applied = p.eat("applies").then(|| {
        let def = p.op_def(p.spelling()).filter(|def| can_be_applied(def));
        def.ok_or_else(|| p.expected("a commutative binary op of StableHLO")).inspect(|_| _ = p.advance())
    });
    let applied = applied.transpose()?;
    p.expect("across").and_then(|()| expect_key(p, "dimensions"))?;
    draft.set("dimensions", p.cx.i64_array_attr(&p.int_list()?));
    p.attr_dict(draft)?;
    let (inputs, _) = parse_signature(p, draft)?;
    let body = match (applied, inputs.first()) {
        (Some(def), Some(input)) => ops::binary_region(&mut p.rewriter(draft.span), def, *input),
        _ => {
            p.expect("reducer")?;
            let mut pairs = Vec::new();
            while p.at("(") {
                pairs.push(p.list("()", |p| p.argument(false))?);
            }
            ensure!(pairs.iter().all(|pair| pair.len() == 2), "needs the arguments of its reducer in pairs");
            p.region(&[0, 1].iter().flat_map(|&at| pairs.iter().map(move |pair| pair[at])).collect::<Vec<_>>())?
        }
    };
    draft.add_region("body", body);
    Ok(())
}

/// The op that the body applies to its arguments, if it does nothing else.
fn applied_op(reduce: Reduce, ir: &Ir) -> Option<Op> {
    let body = reduce.body(ir);
    let inner = body.entry(ir)?.first_op(ir).filter(|inner| can_be_applied(inner.def(ir)))?;
    let scalar = ir.tensor_type(&[], reduce.inputs(ir).first()?.ty(ir).element(ir));
    let is_plain =
        inner.next(ir).is_some_and(|next| next.is(ir, &ops::RETURN) && next.operands(ir) == inner.results(ir))
            && inner.operands(ir) == body.arguments(ir)
            && inner.operands(ir).iter().chain(inner.results(ir)).all(|value| value.ty(ir) == scalar);
    is_plain.then_some(inner)
}

pub fn print_reduce(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let reduce = Reduce(op);
    let pairs = reduce.inputs(ir).iter().zip(reduce.init_values(ir));
    p.separated(pairs, |p, (&input, &init)| p.text("(").value(input).text(" init: ").value(init).text(")"));
    let applied = applied_op(reduce, ir);
    if let Some(inner) = applied {
        p.text(" applies ").text(inner.name(ir));
    }
    p.text(" across dimensions = ").int_list(reduce.dimensions(ir));
    p.attr_dict(op, &["dimensions"]).text(" : ").signature(op);
    if applied.is_none() {
        let arguments = reduce.body(ir).arguments(ir);
        p.newline().text(" reducer");
        for (&total, &next) in arguments.iter().zip(&arguments[arguments.len() / 2..]) {
            p.text("(").separated([total, next], |p, argument| p.argument(argument, Attr::EMPTY_DICT)).text(") ");
        }
        p.text(" ").region(reduce.body(ir), RegionStyle::BODY);
    }
}

pub fn parse_while(p: &mut OpParser, draft: &mut Draft) -> Result {
    let pairs = p.list("()", |p| Ok((p.operand()?, p.expect("=").and_then(|()| p.operand())?)))?;
    let types = if pairs.is_empty() { Types::new() } else { p.expect(":").and_then(|()| p.types())? };
    draft.add_operands("operands", &pairs.iter().map(|pair| pair.1).collect::<Operands>());
    draft.add_types("operands", &types);
    draft.add_types("results", &types);
    p.attr_dict_with_keyword(draft)?;
    let arguments: Vec<_> = pairs.iter().zip(types).map(|(pair, ty)| Argument::new(pair.0, ty)).collect();
    for (keyword, field) in [("cond", "cond"), ("do", "body")] {
        draft.add_region(field, p.expect(keyword).and_then(|()| p.region(&arguments))?);
    }
    Ok(())
}

/// The syntax writes one type for an operand, its two arguments and its result, which need only be compatible.
pub static WHILE_FITS: FitsSyntax = FitsSyntax(|op, ir| {
    let mut lists = op.regions(ir).iter().map(|region| region.arguments(ir)).chain([op.results(ir)]);
    lists.all(|values| ir.types_of(values) == op.operand_types(ir))
});

pub fn print_while(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let (cond, body) = (ops::While(op).cond(ir), ops::While(op).body(ir));
    let pairs = body.arguments(ir).iter().zip(op.operands(ir));
    p.text("(").separated(pairs, |p, (&argument, &init)| p.value(argument).text(" = ").value(init)).text(")");
    if !op.operands(ir).is_empty() {
        p.text(" : ").types_of(op.operands(ir));
    }
    p.attr_dict_with_keyword(op, &[]).newline().text("cond ").region(cond, RegionStyle::BODY);
    p.text(" do ").region(body, RegionStyle::BODY);
}

pub fn parse_scan(p: &mut OpParser, draft: &mut Draft) -> Result {
    draft.add_operands("inputs", &p.operand_list("()")?);
    let inits = p.expect("inits").and_then(|()| p.operand_list("()"))?;
    draft.add_operands("inits", &inits);
    expect_key(p, "dimension")?;
    draft.set("dimension", p.cx.i64_attr(p.int()?));
    p.attr_dict_with_keyword(draft)?;
    draft.add_region("body", p.region(&[])?);
    let (_, results) = parse_signature(p, draft)?;
    let sizes = [results.len().saturating_sub(inits.len()), inits.len()];
    draft.set(RESULT_SEGMENTS, p.i32_array_attr(&sizes.map(|size| size as i32)));
    Ok(())
}

pub fn print_scan(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let scan = Scan(op);
    p.text("(").values(scan.inputs(ir)).text(") inits (").values(scan.inits(ir));
    p.text(") dimension=")
        .int(scan.dimension(ir))
        .text(" ")
        .attr_dict_with_keyword(op, &["dimension", RESULT_SEGMENTS]);
    p.text(" ").region(scan.body(ir), RegionStyle::FULL).text(" : ").signature(op);
}
