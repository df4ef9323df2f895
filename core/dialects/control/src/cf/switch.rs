//! `cf.switch`.

use std::ops::Range;

use irpad_eval::{Compiler, Prim, Relation, Sign};
use irpad_ir::prelude::*;

use super::{Edge, SWITCH, Switch};

/// A value of the flag, and where it leads.
pub type Case = (Int, Edge);

pub(super) static BRANCH: Branch = Branch {
    operands,
    resized: Some(|op, rw, successor, size| {
        let Some(case) = successor.checked_sub(1) else { return };
        let mut sizes = Switch(op).sizes(rw).to_vec();
        sizes[case] = size as i32;
        rw.set_attr(op, "sizes", rw.i32_array_attr(&sizes));
    }),
    taken: |op, ir, known| {
        let flag = (*known.first()?)?.as_int(ir)?;
        Some(Switch(op).case_values(ir).position(|value| value == *flag).map_or(0, |case| case + 1))
    },
};

fn operands(op: Op, ir: &Ir, successor: usize) -> (&'static str, Range<usize>) {
    let Some(case) = successor.checked_sub(1) else { return ("default_arguments", op.operand_range(ir, 1)) };
    let (all, sizes) = (op.operand_range(ir, 2), Switch(op).sizes(ir));
    let before = if all.is_empty() { 0 } else { sizes.iter().take(case).map(|&size| size as usize).sum() };
    let start = all.start + before;
    ("case_arguments", start..start + sizes.get(case).map_or(0, |&size| size as usize))
}

impl Switch {
    pub fn case_values(self, ir: &Ir) -> impl Iterator<Item = Int> {
        self.values(ir).into_iter().flat_map(|values| (0..values.count()).map(|at| values.int_at(at)))
    }

    pub fn cases(self, ir: &Ir) -> Vec<Case> {
        let mut rest = self.case_arguments(ir);
        let edges = self
            .targets(ir)
            .iter()
            .zip(self.sizes(ir))
            .map(|(&target, &size)| Edge::new(target, rest.split_off(..size as usize).unwrap_or_default()));
        self.case_values(ir).zip(edges).collect()
    }
}

/// The property `case_values`, which is absent without cases.
fn values_attr(cx: &Context, flag: Type, values: impl ExactSizeIterator<Item = Int>) -> Result<Option<Attr>> {
    if values.len() == 0 {
        return Ok(None);
    }
    Ok(Some(Dense::from_bits(cx, cx.vector_type(&[values.len() as i64], flag), values)?.intern(cx)))
}

pub fn switch(ir: &Ir, flag: Value, default: &Edge, cases: &[Case]) -> Result<NewOp> {
    let arguments: Vec<_> = cases.iter().flat_map(|case| case.1.arguments.iter().copied()).collect();
    let sizes: Vec<_> = cases.iter().map(|case| case.1.arguments.len() as i32).collect();
    let new = SWITCH.build().operand(flag).operands(&default.arguments).operands(&arguments).successor(default.target);
    let new = cases.iter().fold(new, |new, case| new.successor(case.1.target));
    let values = values_attr(ir, flag.ty(ir), cases.iter().map(|case| case.0.clone()))?;
    Ok(new.prop("values", values).prop("sizes", ir.i32_array_attr(&sizes)))
}

pub(super) fn verify(op: Op, ir: &Ir) -> Result {
    let switch = Switch(op);
    let (targets, sizes, flag) = (switch.targets(ir).len(), switch.sizes(ir), switch.flag(ir).ty(ir));
    let values = switch.values(ir).map_or(0, Dense::count);
    ensure!(values == targets as u64, "has {}, but {}", count(values, "case value"), count(targets, "case successor"));
    if let Some(element) = switch.values(ir).map(|values| values.ty().element(ir)) {
        ensure!(element == flag, "has a flag of {}, but case values of {}", flag.show(ir), element.show(ir));
    }
    ensure!(sizes.len() == targets, "has {}, but 'case_operand_segments' has {}", count(targets, "case"), sizes.len());
    ensure!(sizes.iter().all(|&size| size >= 0), "has a negative size in 'case_operand_segments'");
    let (listed, given) = (sizes.iter().map(|&size| size as u64).sum::<u64>(), switch.case_arguments(ir).len());
    ensure!(
        listed == given as u64,
        "has {}, but 'case_operand_segments' adds up to {listed}",
        count(given, "case operand")
    );
    Ok(())
}

/// Reads `: ^block(%a : i32)`, and returns the number of operands.
fn parse_edge(p: &mut OpParser, draft: &mut Draft, successors: &str, operands: &str) -> Result<i32> {
    p.expect(":")?;
    draft.add_successor(successors, p.successor()?);
    if !p.eat("(") {
        return Ok(0);
    }
    let (start, arguments) = (p.span(), p.operands()?);
    let types = p.expect(":").and_then(|()| p.types())?;
    if types.len() != arguments.len() {
        let (values, types) = (count(arguments.len(), "value"), count(types.len(), "type"));
        return Err(error!("this successor gets {values}, but {types}").at(p.span_since(start)));
    }
    draft.add_operands(operands, &arguments);
    draft.add_types(operands, &types);
    p.expect(")").map(|()| types.len() as i32)
}

pub(super) fn parse(p: &mut OpParser, draft: &mut Draft) -> Result {
    draft.add_operands("flag", &[p.operand()?]);
    let (start, flag) = (p.span(), p.colon_type()?);
    if !flag.is_int(p) {
        return Err(error!("the flag must be an integer, not {}", flag.show(p)).at(p.span_since(start)));
    }
    draft.add_types("flag", &[flag]);
    [",", "["].into_iter().try_for_each(|text| p.expect(text))?;
    if !p.eat("default") {
        return Err(error!("expected the 'default' successor first, found '{}'", p.spelling()).at(p.span()));
    }
    parse_edge(p, draft, "default", "default_arguments")?;
    let (mut values, mut sizes) = (Vec::new(), Vec::new());
    while p.eat(",") {
        // A value is printed without a sign, so a wide one may not fit an i64.
        let is_wide = flag.width(p) >= Type::I64.width(p) && p.at_number();
        let value = if is_wide { p.attr_of_type(flag)? } else { p.int().map(|value| p.int_attr(flag, value))? };
        values.extend(value.as_int(p).cloned());
        sizes.push(parse_edge(p, draft, "targets", "case_arguments")?);
    }
    p.expect("]")?;
    values_attr(p, flag, values.into_iter())?.into_iter().for_each(|values| draft.set("values", values));
    draft.set("sizes", p.i32_array_attr(&sizes));
    p.attr_dict(draft)
}

fn print_edge(p: &mut OpPrinter, edge: &Edge) {
    p.text(": ").successor(edge.target);
    if !edge.arguments.is_empty() {
        p.text("(").values(&edge.arguments).text(" : ").types_of(&edge.arguments).text(")");
    }
}

pub(super) fn print(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let (flag, cases) = (Switch(op).flag(ir), Switch(op).cases(ir));
    p.text(" ").value(flag).text(" : ").ty(flag.ty(ir)).text(", [").newline().text("  default");
    print_edge(p, &Edge::of(op, ir, 0));
    for (value, edge) in &cases {
        p.text(",").newline().text("  ").text(&value.to_decimal(false));
        print_edge(p, edge);
    }
    if !cases.is_empty() {
        p.newline();
    }
    p.text("]").attr_dict(op, &[op.def(ir).schema.properties[0].name, "case_operand_segments"]);
}

pub(super) fn eval(op: Op, c: &mut Compiler) -> Result {
    let (ir, [flag]) = (c.ir, c.operands(op));
    for (case, value) in Switch(op).case_values(ir).enumerate() {
        let (value, next) = (c.attr(ir.wide_int_attr(op.operand(ir, 0).ty(ir), &value))?, c.label());
        let matches = c.prim(Prim::Compare(Relation::EQ, Sign::Signed), &[flag, value])?;
        c.jump_if(matches, false, next);
        c.go_to_successor(op, case + 1)?;
        c.place(next);
    }
    c.go_to_successor(op, 0)
}
