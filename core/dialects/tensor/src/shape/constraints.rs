//! The passes that stay within the dialect or remove its constraints.

use irpad_control::cf;
use irpad_ir::prelude::*;

use super::*;

pub static SHAPE_TO_SHAPE: PassDef = PassDef {
    title: "ShapeToShapeLoweringPass",
    dialects: &["shape"],
    ..PassDef::new("shape-to-shape-lowering", "Writes shape.num_elements as a shape.reduce", |root, rw, _| {
        for op in root.post_order(rw).into_iter().filter(|op| op.is(rw, &NUM_ELEMENTS)).collect::<Vec<_>>() {
            rw.focus(op);
            count_by_reduction(op, rw);
        }
        Ok(())
    })
};

pub static CONVERT_CONSTRAINTS: PassDef = PassDef {
    title: "ConvertShapeConstraintsPass",
    dialects: &["shape"],
    ..PassDef::new("convert-shape-constraints", "Turns shape constraints into cf.assert", |root, rw, _| {
        let mut greedy = Greedy::default();
        greedy.add(&CSTR_BROADCASTABLE, patterns![require_test]).add(&CSTR_EQ, patterns![require_test]);
        greedy.add(&CSTR_REQUIRE, patterns![assert_requirement]).run(rw, root).map(drop)
    })
};

pub static REMOVE_CONSTRAINTS: PassDef = PassDef {
    title: "RemoveShapeConstraintsPass",
    anchor: Anchor::Op("func.func"),
    dialects: &["shape"],
    ..PassDef::new("remove-shape-constraints", "Takes constraints between shapes to hold", |root, rw, _| {
        let mut greedy = Greedy::default();
        greedy.add(&CSTR_BROADCASTABLE, patterns![take_to_hold]).add(&CSTR_EQ, patterns![take_to_hold]);
        greedy.run(rw, root).map(drop)
    })
};

fn count_by_reduction(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (shape, ty) = (op.operand(rw, 0), op.ty(rw));
    let one = rw.materialize(&DIALECT, rw.index_attr(1), ty)?;
    let extent = if shape.ty(rw).is_tensor(rw) { Type::INDEX } else { ty };
    let body = rw.build_region(&[Type::INDEX, extent, ty], |rw, arguments| {
        let product = rw.value(MUL.build().operands(&arguments[1..]).result(ty));
        rw.create(YIELD.build().operands(&[product]));
    });
    rw.replace_with(op, REDUCE.build().operand(shape).operands(&[one]).region(body));
    Some(())
}

/// A constraint between shapes is a test, and the requirement that it passes.
pub(super) fn require_test(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (test, kind) = if op.is(rw, &CSTR_EQ) { (&SHAPE_EQ, "equal") } else { (&IS_BROADCASTABLE, "broadcastable") };
    let holds = rw.value(test.build().operands(op.operands(rw)));
    rw.replace_with(
        op,
        CSTR_REQUIRE.build().operand(holds).prop("msg", rw.str_attr(format!("required {kind} shapes"))),
    );
    Some(())
}

fn assert_requirement(op: Op, rw: &mut Rewriter) -> Option<()> {
    let message = Require(op).message(rw).to_string();
    cf::assert(rw, op.operand(rw, 0), &message);
    take_to_hold(op, rw)
}

fn take_to_hold(op: Op, rw: &mut Rewriter) -> Option<()> {
    rw.replace_with(op, const_witness(true));
    Some(())
}
