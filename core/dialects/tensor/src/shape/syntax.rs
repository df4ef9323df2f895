//! The syntax that format strings cannot express.

use irpad_ir::prelude::*;

use super::extents_attr;
use super::schemas::*;

pub fn parse_const_shape(p: &mut OpParser, draft: &mut Draft) -> Result {
    p.attr_dict(draft)?;
    let extents = p.int_list()?;
    draft.set("shape", extents_attr(p, &extents).ok_or_else(|| error!("has too many extents"))?);
    draft.add_types("result", &[p.colon_type()?]);
    Ok(())
}

pub fn print_const_shape(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let extents = ConstShape(op).shape(ir).to_i64s(ir).unwrap_or_default();
    p.text(" ").attr_dict(op, &["shape"]).int_list(&extents).text(" : ").ty(op.ty(ir));
}

pub fn parse_reduce(p: &mut OpParser, draft: &mut Draft) -> Result {
    let operands = p.operand_list("()")?;
    let Some((shape, inits)) = operands.split_first() else { bail!("needs a shape as its first operand") };
    draft.add_operands("shape", &[*shape]);
    draft.add_operands("inits", inits);
    draft.add_types("shape", &[p.colon_type()?]);
    let results = p.optional_arrow_types()?;
    draft.add_types("inits", &results);
    draft.add_types("outputs", &results);
    draft.add_region("body", p.region(&[])?);
    p.attr_dict(draft)
}

pub fn print_reduce(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let reduce = Reduce(op);
    p.text("(").values(op.operands(ir)).text(") : ").ty(reduce.shape(ir).ty(ir));
    p.optional_arrow_types(&op.result_types(ir))
        .text(" ")
        .region(reduce.body(ir), RegionStyle::FULL)
        .attr_dict(op, &[]);
}

pub fn parse_assuming(p: &mut OpParser, draft: &mut Draft) -> Result {
    draft.add_operands("witness", &[p.operand()?]);
    draft.add_types("outputs", &p.optional_arrow_types()?);
    draft.add_region("body", p.body(draft.def, &[])?);
    p.attr_dict(draft)
}

pub fn print_assuming(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let (assuming, results) = (Assuming(op), op.results(ir));
    p.text(" ").value(assuming.witness(ir));
    if !results.is_empty() {
        p.text(" -> (").types_of(results).text(")");
    }
    p.text(" ").region(assuming.body(ir), RegionStyle::BODY.terminator(!results.is_empty())).attr_dict(op, &[]);
}

pub fn parse_library(p: &mut OpParser, draft: &mut Draft) -> Result {
    draft.set("sym_name", p.cx.name_attr(p.symbol_name()?));
    p.attr_dict_with_keyword(draft)?;
    draft.add_region("body", p.region(&[])?);
    p.expect("mapping")?;
    draft.set("mapping", p.attr()?);
    Ok(())
}

pub fn print_library(op: Op, ir: &Ir, p: &mut OpPrinter) {
    p.text(" ").symbol_name(Library(op).sym_name(ir)).attr_dict_with_keyword(op, &["sym_name", "mapping"]);
    p.text(" ").region(Library(op).body(ir), RegionStyle::BODY).text(" mapping ").attr(Library(op).mapping(ir));
}
