//! The rules on casts and `arith.select` that a schema cannot state.

use irpad_ir::prelude::*;

use super::Select;

/// The element types that a cast goes from and to, once their containers are known to agree.
fn cast_elements(op: Op, ir: &Ir) -> Result<(Type, Type)> {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.ty(ir));
    let agree = from.is_memref(ir) == to.is_memref(ir) && from.shape_is_compatible(ir, to);
    ensure!(
        agree && (!from.is_tensor(ir) || from.shape(ir) == to.shape(ir)),
        "cannot change the shape from {} to {}",
        from.show(ir),
        to.show(ir)
    );
    ensure!(
        from.encoding(ir) == to.encoding(ir),
        "cannot change the encoding from {} to {}",
        from.show(ir),
        to.show(ir)
    );
    Ok((from.element(ir), to.element(ir)))
}

pub fn same_container(op: Op, ir: &Ir) -> Result {
    cast_elements(op, ir).map(drop)
}

fn widths(op: Op, ir: &Ir, wanted: std::cmp::Ordering, word: &str) -> Result {
    let (from, to) = cast_elements(op, ir)?;
    ensure!(
        to.width(ir).cmp(&from.width(ir)) == wanted,
        "needs a result {word} {}, not {}",
        from.show(ir),
        to.show(ir)
    );
    Ok(())
}

pub fn widens(op: Op, ir: &Ir) -> Result {
    widths(op, ir, std::cmp::Ordering::Greater, "wider than")
}

pub fn narrows(op: Op, ir: &Ir) -> Result {
    widths(op, ir, std::cmp::Ordering::Less, "narrower than")
}

pub fn keeps_width(op: Op, ir: &Ir) -> Result {
    widths(op, ir, std::cmp::Ordering::Equal, "as wide as")
}

pub fn crosses_index(op: Op, ir: &Ir) -> Result {
    let (from, to) = cast_elements(op, ir)?;
    let crosses = (from == Type::INDEX) != (to == Type::INDEX);
    ensure!(crosses, "casts between index and an integer, not from {} to {}", from.show(ir), to.show(ir));
    Ok(())
}

pub fn select(op: Op, ir: &Ir) -> Result {
    let (condition, wanted) = (Select(op).condition(ir).ty(ir), op.ty(ir).with_element(ir, Type::I1));
    ensure!(
        condition == Type::I1 || (condition == wanted && !wanted.is_memref(ir)),
        "needs a condition of i1, or of its result's shape, not {}",
        condition.show(ir)
    );
    Ok(())
}

/// `i32`, or `vector<2xi1>, vector<2xi32>` when the condition is not a scalar.
pub static SELECT_TYPES: Directive = Directive {
    name: "SelectTypes",
    parse: |p, draft, _| {
        let first = p.ty()?;
        let (condition, result) = if p.eat(",") { (first, p.ty()?) } else { (Type::I1, first) };
        draft.add_types("condition", &[condition]);
        draft.add_types("result", &[result]);
        Ok(())
    },
    print: |op, ir, p, _| {
        let condition = Select(op).condition(ir).ty(ir);
        if condition != Type::I1 { p.ty(condition).text(", ") } else { p }.ty(op.ty(ir));
    },
};
