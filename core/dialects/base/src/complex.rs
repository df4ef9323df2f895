//! The `complex` dialect.

use irpad_eval::{Compiler, Eval, Prim, Relation, Sign, elem_of};
use irpad_ir::prelude::*;

use crate::Computes;
use crate::arith::{self, FastMath};
use crate::computes::{operands_of, pair};

pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    attrs: &[&NUMBER],
    patterns: &[("arith.bitcast", patterns![bitcast_of_complex_bitcast])],
    constant: Some(materialize),
    ..Dialect::new("complex")
};

/// `#complex.number<:f32 1.0, 2.0>`, whose parameters are its two parts.
pub static NUMBER: ItemDef = ItemDef::new("complex.number", ItemBody::Custom(parse_number, print_number))
    .typed(|cx, parts| cx.complex_type(parts[0].ty(cx).unwrap_or(Type::F64)));

fn parse_number(p: &mut Parser) -> Result<Params> {
    p.enclosed("<>", |p| {
        let ty = p.colon_type()?;
        let format = ty.as_float(p).ok_or_else(|| error!("a complex number has float parts, not {}", ty.show(p)))?;
        let parts = [p.float(format)?, p.expect(",").and_then(|()| p.float(format))?];
        Ok(parts.into_iter().map(|part| p.float_attr(part)).collect())
    })
}

fn print_number(p: &mut Printer, parts: &[Attr]) {
    let ty = parts[0].ty(p).unwrap_or(Type::F64);
    p.text("<:").ty(ty).text(" ").separated(parts, |p, &part| p.attr_without_type(part)).text(">");
}

const OF_FLOATS: Rule =
    Rule::Test("a complex number of floats", |cx, ty| ty.as_complex(cx).is_some_and(|part| part.is_float(cx)));

fn part(cx: &Context, ty: Type) -> Option<Type> {
    ty.as_complex(cx)
}

schema! {
    Unary<T: OF_FLOATS> {
        operands { input: T }
        results { result: T }
        properties { fastmath: FastMath = "<none>" }
        syntax "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input)"
    }
    ToFloat<T: OF_FLOATS> {
        operands { input: T }
        results { result: T.map(part) }
        properties { fastmath: FastMath = "<none>" }
        syntax "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input)"
    }
    Binary<T: OF_FLOATS> {
        operands { lhs: T, rhs: T }
        results { result: T }
        properties { fastmath: FastMath = "<none>" }
        syntax "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
    }
    Equality<T: OF_FLOATS> {
        operands { lhs: T, rhs: T }
        results { result: I1 }
        syntax "$lhs `,` $rhs attr-dict `:` type($lhs)"
    }
    WholePower<T: OF_FLOATS> {
        operands { base: T, exponent: SIGNLESS_INT }
        results { result: T }
        properties { fastmath[?]: FastMath }
        syntax "$base `,` $exponent (`fastmath` `` $fastmath^)? attr-dict `:` type($result) `,` type($exponent)"
    }
    Create<T: OF_FLOATS> {
        operands { real: T.map(part), imaginary: T.map(part) }
        results { result: T }
        syntax "$real `,` $imaginary attr-dict `:` type($result)"
    }
    Constant {
        results { result: COMPLEX }
        properties { parts as "value": ArrayAttr }
        syntax "$parts attr-dict `:` type($result)"
    }
    Bitcast {
        operands { input: ANY }
        results { result: ANY }
        syntax "$input attr-dict `:` type($input) `to` type($result)"
    }
}

const fn op(name: &'static str, schema: &'static Schema, computes: &'static Computes) -> OpDef {
    computes.define(OpDef::new(name, schema)).pure()
}

const fn unary(name: &'static str, computes: &'static Computes) -> OpDef {
    op(name, Unary::SCHEMA, computes)
}

const fn projection(name: &'static str, computes: &'static Computes) -> OpDef {
    op(name, ToFloat::SCHEMA, computes).fold(fold_part).patterns(patterns![part_of_negation])
}

ops! {
    /// The distance from zero.
    ABS = op("complex.abs", ToFloat::SCHEMA, &Computes(Prim::Abs));
    /// Adds.
    ADD = op("complex.add", Binary::SCHEMA, &Computes(Prim::Add)).fold(fold_add);
    /// The angle from the positive real axis.
    ANGLE = op("complex.angle", ToFloat::SCHEMA, &Computes(Prim::Angle));
    /// The inverse tangent of a quotient.
    ATAN2 = op("complex.atan2", Binary::SCHEMA, &Computes(Prim::Atan2));
    /// The same bits as a complex number, or from one.
    BITCAST = OpDef::new("complex.bitcast", Bitcast::SCHEMA)
        .pure()
        .is(Traits::CAST)
        .verify(verify_bitcast)
        .patterns(patterns![merge_bitcasts])
        .with(&Eval(|op, c| c.elementwise(op, Prim::Bitcast(elem_of(c.ir, op.ty(c.ir))?))));
    /// Negates the imaginary part.
    CONJ = unary("complex.conj", &Computes(Prim::Conj)).is(Traits::INVOLUTION);
    /// A constant, from its real and imaginary parts.
    CONSTANT = OpDef::new("complex.constant", Constant::SCHEMA)
        .pure()
        .constant(|op, ir| op.properties(ir)[0])
        .verify(|op, ir| check_parts(ir, Constant(op).parts(ir), op.ty(ir)))
        .result_name("cst");
    /// The cosine.
    COS = unary("complex.cos", &Computes(Prim::Cos));
    /// Joins a real and an imaginary part.
    CREATE = op("complex.create", Create::SCHEMA, &Computes(Prim::MakeComplex)).fold(fold_create);
    /// Divides.
    DIV = op("complex.div", Binary::SCHEMA, &Computes(Prim::Div)).fold(fold_by_one);
    /// Whether both parts are equal.
    EQ = op("complex.eq", Equality::SCHEMA, &Computes(Prim::Compare(Relation::EQ, Sign::Signed)));
    /// e to a power.
    EXP = unary("complex.exp", &Computes(Prim::Exp)).fold(|op, _, rw| operands_of(rw, op.operand(rw, 0), &LOG).map(|[z]| z.into()));
    /// e to a power, minus 1.
    EXPM1 = unary("complex.expm1", &Computes(Prim::Expm1));
    /// The imaginary part.
    IM = projection("complex.im", &Computes(Prim::Imag));
    /// The natural logarithm.
    LOG = unary("complex.log", &Computes(Prim::Log));
    /// The natural logarithm of one more than the operand.
    LOG1P = unary("complex.log1p", &Computes(Prim::Log1p));
    /// Multiplies.
    MUL = op("complex.mul", Binary::SCHEMA, &Computes(Prim::Mul)).fold(fold_by_one);
    /// Negates.
    NEG = unary("complex.neg", &Computes(Prim::Neg)).is(Traits::INVOLUTION);
    /// Whether either part differs.
    NEQ = op("complex.neq", Equality::SCHEMA, &Computes(Prim::Compare(Relation::NE, Sign::Signed)));
    /// A complex power.
    POW = op("complex.pow", Binary::SCHEMA, &Computes(Prim::Pow));
    /// An integer power.
    POWI = OpDef::new("complex.powi", WholePower::SCHEMA).pure().with(&Eval(eval_powi));
    /// The real part.
    RE = projection("complex.re", &Computes(Prim::Real));
    /// One over the square root.
    RSQRT = unary("complex.rsqrt", &Computes(Prim::Rsqrt));
    /// The number divided by its distance from zero.
    SIGN = unary("complex.sign", &Computes(Prim::Signum));
    /// The sine.
    SIN = unary("complex.sin", &Computes(Prim::Sin));
    /// The square root.
    SQRT = unary("complex.sqrt", &Computes(Prim::Sqrt));
    /// Subtracts.
    SUB = op("complex.sub", Binary::SCHEMA, &Computes(Prim::Sub)).fold(fold_sub);
    /// The tangent.
    TAN = unary("complex.tan", &Computes(Prim::Tan));
    /// The hyperbolic tangent.
    TANH = unary("complex.tanh", &Computes(Prim::Tanh));
}

/// `complex.constant` for a pair of parts, and otherwise what `arith` has.
pub fn materialize(cx: &Context, attr: Attr, ty: Type) -> Option<NewOp> {
    match attr.as_array(cx) {
        Some(parts) => check_parts(cx, parts, ty).ok().map(|()| CONSTANT.build().prop("value", attr)),
        None => arith::materialize(cx, attr, ty),
    }
}

fn check_parts(cx: &Context, parts: &[Attr], ty: Type) -> Result {
    ensure!(parts.len() == 2, "needs a real and an imaginary part, but has {}", count(parts.len(), "part"));
    for part in parts {
        let fits = part.bits(cx).is_some() && part.ty(cx) == ty.as_complex(cx);
        ensure!(fits, "has the part {}, which does not belong in {}", part.show(cx), ty.show(cx));
    }
    Ok(())
}

fn verify_bitcast(op: Op, ir: &Ir) -> Result {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.ty(ir));
    let bits = |ty: Type| {
        ty.as_complex(ir).map_or(ty.width(ir).filter(|_| ty != Type::INDEX), |part| Some(2 * part.width(ir)?))
    };
    let is_valid = from == to || (from.is_complex(ir) != to.is_complex(ir) && bits(from) == bits(to));
    ensure!(
        is_valid,
        "casts between a complex number and an integer or float as wide, not from {} to {}",
        from.show(ir),
        to.show(ir)
    );
    Ok(())
}

fn merge_bitcasts(op: Op, rw: &mut Rewriter) -> Option<()> {
    let source =
        [&BITCAST, &arith::BITCAST].into_iter().find_map(|def| operands_of::<1>(rw, op.operand(rw, 0), def))?[0];
    let def = match [source.ty(rw), op.ty(rw)].map(|ty| ty.is_complex(rw)) {
        [false, false] => &arith::BITCAST,
        [true, true] if source.ty(rw) != op.ty(rw) => return None,
        _ => &BITCAST,
    };
    rw.replace_with(op, def.build().operand(source));
    Some(())
}

/// Canonicalizes the `arith.bitcast` of a `complex.bitcast`.
fn bitcast_of_complex_bitcast(op: Op, rw: &mut Rewriter) -> Option<()> {
    op.operand(rw, 0).defined_by(rw, &BITCAST).and_then(|_| merge_bitcasts(op, rw))
}

fn is_constant(ir: &Ir, value: Value, real: f64) -> bool {
    let parts = value.constant(ir).and_then(|attr| attr.as_array(ir)).unwrap_or_default();
    parts.iter().map(|part| part.as_float(ir).map(|part| part.to_f64())).eq([Some(real), Some(0.0)])
}

fn fold_add(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let [lhs, rhs] = pair(op, rw);
    let undone = |a, b| operands_of(rw, a, &SUB).filter(|&[_, taken]| taken == b).map(|[from, _]| from);
    undone(lhs, rhs).or_else(|| undone(rhs, lhs)).or(is_constant(rw, rhs, 0.0).then_some(lhs)).map(Fold::from)
}

fn fold_sub(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let [lhs, rhs] = pair(op, rw);
    let undone = operands_of(rw, lhs, &ADD).filter(|&[_, added]| added == rhs).map(|[to, _]| to);
    undone.or(is_constant(rw, rhs, 0.0).then_some(lhs)).map(Fold::from)
}

fn fold_by_one(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    is_constant(rw, op.operand(rw, 1), 1.0).then(|| op.operand(rw, 0).into())
}

fn fold_create(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let ([of_real], [of_imaginary]) =
        (operands_of(rw, op.operand(rw, 0), &RE)?, operands_of(rw, op.operand(rw, 1), &IM)?);
    (of_real == of_imaginary).then(|| of_real.into())
}

fn fold_part(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let which = usize::from(op.is(rw, &IM));
    let constant = known[0].and_then(|attr| attr.as_array(rw)?.get(which).copied());
    constant.map(Fold::from).or_else(|| Some(operands_of::<2>(rw, op.operand(rw, 0), &CREATE)?[which].into()))
}

fn part_of_negation(op: Op, rw: &mut Rewriter) -> Option<()> {
    let [negated] = operands_of(rw, op.operand(rw, 0), &NEG)?;
    let part = operands_of::<2>(rw, negated, &CREATE)?[usize::from(op.is(rw, &IM))];
    rw.replace_with(op, arith::NEGF.build().operand(part));
    Some(())
}

fn eval_powi(op: Op, c: &mut Compiler) -> Result {
    let ([base, exponent], elem) = (c.operands(op), elem_of(c.ir, op.ty(c.ir))?);
    let exponent = c.convert(exponent, Sign::Signed, elem)?;
    let power = c.prim(Prim::Pow, &[base, exponent])?;
    c.define(op, power)
}
