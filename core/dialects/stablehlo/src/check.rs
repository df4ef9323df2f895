//! The `check` dialect: assertions that StableHLO's tests make about values.

use irpad_eval::Eval;
use irpad_ir::prelude::*;

use crate::eval::expectation::{Expectation, expect};
use crate::types::compatible;

pub static DIALECT: Dialect = Dialect { ops: &[OPS], ..Dialect::new("check") };

property! {
    UlpsAttr: "a ui64", AttrSyntax::Custom(parse_ulps, print_ulps), |cx, attr| -> u64 { attr.as_int(cx)?.to_u64() }
}

fn parse_ulps(p: &mut Parser) -> Result<Attr> {
    p.attr_of_type(p.cx.ty(TypeKind::Int { width: 64, sign: Signedness::Unsigned }))
}

fn print_ulps(p: &mut Printer, attr: Attr) {
    p.int(UlpsAttr::get(p.cx, attr).unwrap_or_default());
}

schema! {
    Equal<T: RANKED_TENSOR> {
        operands { actual: T, expected: T }
        syntax "$actual `,` $expected attr-dict `:` type($actual)"
    }
    EqualConstant {
        operands { actual: RANKED_TENSOR }
        properties { expected as "value": ElementsAttr }
        syntax "$actual `,` custom<Expected>($expected) attr-dict" directives [&EXPECTED]
    }
    Near<T: RANKED_TENSOR> {
        operands { actual: T, expected: T }
        properties { tolerance: F64Attr = "1.0e-4" }
        syntax "$actual `,` $expected (`,` `tolerance` `=` $tolerance^)? attr-dict `:` type($actual)"
    }
    NearConstant {
        operands { actual: RANKED_TENSOR }
        properties { expected as "value": ElementsAttr, tolerance: F64Attr = "1.0e-4" }
        syntax "$actual `,` custom<Expected>($expected) (`,` `tolerance` `=` $tolerance^)? attr-dict"
            directives [&EXPECTED]
    }
    Close {
        operands { actual: RANKED_TENSOR, expected: RANKED_TENSOR }
        properties { min_ulp_difference: UlpsAttr = "0", max_ulp_difference: UlpsAttr = "1" }
        syntax "$actual `,` $expected `` custom<Ulps>($max_ulp_difference, $min_ulp_difference) attr-dict
            `:` type($actual) `,` type($expected)" directives [&ULPS]
    }
}

/// Dense data, which gives the operand its type.
static EXPECTED: Directive = Directive {
    name: "Expected",
    parse: |p, draft, fields| {
        let value = p.attr()?;
        let ty = value.ty(p).ok_or_else(|| error!("needs dense data, not {}", value.show(p)))?;
        draft.add_types("actual", &[ty]);
        draft.set(fields[0], value);
        Ok(())
    },
    print: |op, ir, p, _| _ = p.attr(ElementsAttr::verified(ir, op.property(ir, "value"))),
};

/// `, max_ulp_difference = 3, min_ulp_difference = 1`, each unless it has its default.
static ULPS: Directive = Directive {
    name: "Ulps",
    parse: |p, draft, fields| {
        for field in fields {
            if p.peek() == *field && p.eat(",") {
                crate::syntax::expect_key(p, field)?;
                draft.set(field, parse_ulps(p)?);
            }
        }
        Ok(())
    },
    print: |op, ir, p, fields| {
        let limits = [(Close(op).max_ulp_difference(ir), 1), (Close(op).min_ulp_difference(ir), 0)];
        for (field, (ulps, _)) in fields.iter().zip(limits).filter(|(_, (ulps, default))| ulps != default) {
            write!(p, ", {field} = {ulps}");
        }
    },
};

const fn assertion(name: &'static str, schema: &'static Schema) -> OpDef {
    OpDef::new(name, schema).verify(verify).with(&Eval(evaluate))
}

ops! {
    /// Fails unless two tensors are equal.
    EXPECT_EQ = assertion("check.expect_eq", Equal::SCHEMA);
    /// Fails unless a tensor equals a constant.
    EXPECT_EQ_CONST = assertion("check.expect_eq_const", EqualConstant::SCHEMA);
    /// Fails unless two tensors differ by at most a tolerance.
    EXPECT_ALMOST_EQ = assertion("check.expect_almost_eq", Near::SCHEMA);
    /// Fails unless a tensor differs from a constant by at most a tolerance.
    EXPECT_ALMOST_EQ_CONST = assertion("check.expect_almost_eq_const", NearConstant::SCHEMA);
    /// Fails unless the greatest distance between two tensors, counted in floats, is within a range.
    EXPECT_CLOSE = assertion("check.expect_close", Close::SCHEMA);
}

fn verify(op: Op, ir: &Ir) -> Result {
    let (actual, constant) = (op.operand(ir, 0).ty(ir), op.property(ir, "value").and_then(|value| value.ty(ir)));
    let expected = constant.or(op.operands(ir).last().map(|last| last.ty(ir))).unwrap_or(actual);
    ensure!(compatible(ir, actual, expected), "compares {} with {}", actual.show(ir), expected.show(ir));
    Ok(())
}

fn evaluate(op: Op, c: &mut irpad_eval::Compiler) -> Result {
    let ir = c.ir;
    let expectation = match (op.cast::<Close>(ir), op.property(ir, "tolerance").and_then(|attr| attr.as_float(ir))) {
        (Some(close), _) => Expectation::Ulps(close.min_ulp_difference(ir), close.max_ulp_difference(ir)),
        (None, Some(tolerance)) => Expectation::Within(tolerance.to_f64()),
        (None, None) => Expectation::Equal,
    };
    let expected = match op.property(ir, "value") {
        Some(value) => c.attr(value)?,
        None => c.reg(op.operand(ir, 1)),
    };
    expect(c, op.operand(ir, 0), expected, expectation);
    Ok(())
}
