//! The `index` dialect. An `index` has 32 or 64 bits, by the target, so a fold must hold for both.

use irpad_eval::Sign::{Signed, Unsigned};
use irpad_eval::{Compiler, Eval, Prim, Scalar, elem_of};
use irpad_ir::prelude::*;

use crate::Computes;
use crate::arith::IntPredicate;
use crate::computes::{operands_of, pair};

pub static DIALECT: Dialect =
    Dialect { ops: &[OPS], attrs: &[Predicate::ITEM], constant: Some(materialize), ..Dialect::new("index") };

enumeration! {
    Predicate: EnumStorage::Spaced("index.cmp_predicate") => {
        Eq = 0 "eq", Ne = 1 "ne", Slt = 2 "slt", Sle = 3 "sle", Sgt = 4 "sgt", Sge = 5 "sge",
        Ult = 6 "ult", Ule = 7 "ule", Ugt = 8 "ugt", Uge = 9 "uge",
    }
}

const INT_OR_INDEX: Rule = Rule::OneOf(&[INT, INDEX]);

schema! {
    Binary {
        operands { lhs: INDEX, rhs: INDEX }
        results { result: INDEX }
        syntax "$lhs `,` $rhs attr-dict"
    }
    Cast {
        operands { input: INT_OR_INDEX }
        results { output: INT_OR_INDEX }
        syntax "$input attr-dict `:` type($input) `to` type($output)"
    }
    Compare {
        operands { lhs: INDEX, rhs: INDEX }
        results { result: I1 }
        properties { pred: Predicate }
        syntax "`` $pred `(` $lhs `,` $rhs `)` attr-dict"
    }
    SizeOf {
        results { result: INDEX }
        syntax "attr-dict"
    }
    Constant {
        results { result: INDEX }
        properties { number as "value": IndexAttr }
        syntax "attr-dict $number"
    }
    BoolConstant {
        results { result: I1 }
        properties { flag as "value": BoolAttr }
        syntax "attr-dict $flag"
    }
}

const fn division(name: &'static str, computes: &'static Computes) -> OpDef {
    computes.define(OpDef::new(name, Binary::SCHEMA)).is(Traits::NO_EFFECTS).fold(fold_binary)
}

const fn total(name: &'static str, computes: &'static Computes) -> OpDef {
    division(name, computes).pure()
}

const fn associative(name: &'static str, computes: &'static Computes) -> OpDef {
    total(name, computes).commutative().patterns(patterns![combine_constants])
}

const fn cast(name: &'static str) -> OpDef {
    OpDef::new(name, Cast::SCHEMA)
        .pure()
        .verify(verify_cast)
        .fold(fold_cast)
        .with(&Eval(|op, c| c.elementwise(op, cast_prim(op, c.ir)?)))
}

ops! {
    /// Adds.
    ADD = associative("index.add", &Computes(Prim::Add));
    /// Subtracts.
    SUB = total("index.sub", &Computes(Prim::Sub));
    /// Multiplies.
    MUL = associative("index.mul", &Computes(Prim::Mul));
    /// Divides as signed, rounding toward zero.
    DIVS = division("index.divs", &Computes(Prim::DivInt(Signed)));
    /// Divides as unsigned, rounding down.
    DIVU = division("index.divu", &Computes(Prim::DivInt(Unsigned)));
    /// Divides as signed, rounding up.
    CEILDIVS = division("index.ceildivs", &Computes(Prim::CeilDiv(Signed)));
    /// Divides as unsigned, rounding up.
    CEILDIVU = division("index.ceildivu", &Computes(Prim::CeilDiv(Unsigned)));
    /// Divides as signed, rounding down.
    FLOORDIVS = division("index.floordivs", &Computes(Prim::FloorDiv));
    /// The remainder of a signed division.
    REMS = division("index.rems", &Computes(Prim::RemInt(Signed)));
    /// The remainder of an unsigned division.
    REMU = division("index.remu", &Computes(Prim::RemInt(Unsigned)));
    /// The larger, as signed.
    MAXS = associative("index.maxs", &Computes(Prim::Max(Signed)));
    /// The larger, as unsigned.
    MAXU = associative("index.maxu", &Computes(Prim::Max(Unsigned)));
    /// The smaller, as signed.
    MINS = associative("index.mins", &Computes(Prim::Min(Signed)));
    /// The smaller, as unsigned.
    MINU = associative("index.minu", &Computes(Prim::Min(Unsigned)));
    /// Shifts left.
    SHL = total("index.shl", &Computes(Prim::Shl));
    /// Shifts right, filling with the sign.
    SHRS = total("index.shrs", &Computes(Prim::Shr(Signed)));
    /// Shifts right, filling with zeros.
    SHRU = total("index.shru", &Computes(Prim::Shr(Unsigned)));
    /// Bitwise and.
    AND = associative("index.and", &Computes(Prim::And));
    /// Bitwise or.
    OR = associative("index.or", &Computes(Prim::Or));
    /// Bitwise exclusive or.
    XOR = associative("index.xor", &Computes(Prim::Xor));
    /// Casts to or from an integer, extending with the sign.
    CASTS = cast("index.casts");
    /// Casts to or from an integer, extending with zeros.
    CASTU = cast("index.castu");
    /// Compares.
    CMP = OpDef::new("index.cmp", Compare::SCHEMA)
        .pure()
        .fold(fold_compare)
        .patterns(patterns![difference_against_zero])
        .with(&Eval(|op, c| c.elementwise(op, predicate(op, c.ir).prim())));
    /// The bits of an `index`.
    SIZEOF = OpDef::new("index.sizeof", SizeOf::SCHEMA).pure().with(&Eval(eval_sizeof));
    /// A constant `index`.
    CONSTANT = OpDef::new("index.constant", Constant::SCHEMA)
        .pure()
        .constant(|op, ir| op.properties(ir)[0])
        .names(|op, ir, name| name(op.value(ir), &format!("idx{}", Constant(op).number(ir))));
    /// A constant `i1`.
    BOOL_CONSTANT = OpDef::new("index.bool.constant", BoolConstant::SCHEMA)
        .pure()
        .constant(|op, ir| op.properties(ir)[0])
        .names(|op, ir, name| name(op.value(ir), if BoolConstant(op).flag(ir) { "true" } else { "false" }));
}

fn materialize(cx: &Context, attr: Attr, ty: Type) -> Option<NewOp> {
    let def = [(Type::INDEX, &CONSTANT), (Type::I1, &BOOL_CONSTANT)].into_iter().find(|entry| entry.0 == ty)?.1;
    (attr.ty(cx) == Some(ty)).then(|| def.build().prop("value", attr))
}

const NARROW: u32 = 32;

/// The primitive on 64 bits, if on 32 it gives the low bits of that.
fn at_both_widths(prim: Prim, operands: &[&Int]) -> Option<Int> {
    let at = |width| {
        let scalars: SmallVec<[Scalar; 2]> = operands.iter().map(|value| value.sext_or_trunc(width).into()).collect();
        prim.apply(&scalars).ok()?.as_int().cloned()
    };
    let (wide, narrow) = (at(64)?, at(NARROW)?);
    (wide.sext_or_trunc(narrow.width()) == narrow).then_some(wide)
}

fn fold_binary(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let (prim, rhs) = (Computes::of(op, rw)?, known[1]?.as_int(rw)?);
    if let Some(result) = known[0].and_then(|lhs| at_both_widths(prim, &[lhs.as_int(rw)?, rhs])) {
        return Some(rw.wide_int_attr(Type::INDEX, &result).into());
    }
    match (prim, rhs.to_i64()?) {
        (Prim::Add | Prim::Sub, 0) | (Prim::Mul, 1) => Some(op.operand(rw, 0).into()),
        (Prim::Mul, 0) => Some(op.operand(rw, 1).into()),
        _ => None,
    }
}

fn combine_constants(op: Op, rw: &mut Rewriter) -> Option<()> {
    let ([inner, second], def) = (pair(op, rw), op.def(rw));
    let [value, first] = operands_of(rw, inner, def)?;
    at_both_widths(Computes::of(op, rw)?, &[second.constant(rw)?.as_int(rw)?, first.constant(rw)?.as_int(rw)?])?;
    let combined = rw.folded_value(def.build().operands(&[second, first]));
    rw.replace_with(op, def.build().operands(&[value, combined]));
    Some(())
}

fn verify_cast(op: Op, ir: &Ir) -> Result {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.ty(ir));
    let crosses = (from == Type::INDEX) != (to == Type::INDEX);
    ensure!(crosses, "casts between index and an integer, not from {} to {}", from.show(ir), to.show(ir));
    Ok(())
}

fn cast_prim(op: Op, ir: &Ir) -> Result<Prim> {
    Ok(Prim::Convert(if op.is(ir, &CASTS) { Signed } else { Unsigned }, elem_of(ir, op.ty(ir))?))
}

fn fold_cast(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let (prim, input, ty) = (cast_prim(op, rw).ok()?, known[0]?.as_int(rw)?, op.ty(rw));
    let converted = || prim.apply(&[input.clone().into()]).ok()?.as_int().cloned();
    let result = if ty == Type::INDEX { converted() } else { at_both_widths(prim, &[input]) };
    Some(rw.wide_int_attr(ty, &result?).into())
}

fn predicate(op: Op, ir: &Ir) -> IntPredicate {
    IntPredicate::from_bits(Compare(op).pred(ir).bits()).unwrap_or(IntPredicate::Eq)
}

/// The answer of a comparison with a constant, for every value that a minimum or maximum with a constant can have.
fn compare_extremum(op: Op, ir: &Ir, limit: &Int) -> Option<bool> {
    let extremum = op.operand(ir, 0).defining_op(ir)?.cast::<Binary>(ir)?;
    let prim @ (Prim::Min(sign) | Prim::Max(sign)) = Computes::of(*extremum, ir)? else { return None };
    let Prim::Compare(relation, reading) = predicate(op, ir).prim() else { return None };
    let (bound, signed) = (extremum.rhs(ir).constant(ir)?.as_int(ir)?, sign.is_signed());
    let is_equality = matches!(predicate(op, ir), IntPredicate::Eq | IntPredicate::Ne);
    let reading = if is_equality { signed } else { reading.is_signed() };
    let at = |width| {
        let far = if prim == Prim::Min(sign) { Int::min_value(width, signed) } else { Int::max_value(width, signed) };
        let ends = [far, bound.sext_or_trunc(width)];
        (reading == signed || ends[0].is_negative() == ends[1].is_negative()).then_some(())?;
        let [a, b] = ends.map(|end| end.compare(&limit.sext_or_trunc(width), reading));
        let answer = relation.holds(Some(a));
        (answer == relation.holds(Some(b)) && (a == b || !is_equality)).then_some(answer)
    };
    at(64).filter(|&answer| at(NARROW) == Some(answer))
}

fn fold_compare(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    let ([lhs, rhs], predicate) = ([known[0], known[1]].map(|attr| attr?.as_int(rw)), predicate(op, rw));
    let constant = || at_both_widths(predicate.prim(), &[lhs?, rhs?]).map(|flag| !flag.is_zero());
    let same = (op.operand(rw, 0) == op.operand(rw, 1)).then(|| predicate.holds_of_equals());
    constant().or_else(|| compare_extremum(op, rw, rhs?)).or(same).map(|answer| Attr::bool(answer).into())
}

/// `a - b == 0` is `a == b`. The orderings do not carry over, as the difference can wrap.
fn difference_against_zero(op: Op, rw: &mut Rewriter) -> Option<()> {
    matches!(Compare(op).pred(rw), Predicate::Eq | Predicate::Ne).then_some(())?;
    let [lhs, rhs] = pair(op, rw);
    let difference =
        |value, zero: Value| operands_of::<2>(rw, value, &SUB).filter(|_| zero.constant_i64(rw) == Some(0));
    let operands = difference(lhs, rhs).or_else(|| difference(rhs, lhs).map(|[a, b]| [b, a]))?;
    rw.replace_with(op, CMP.build().operands(&operands).prop("pred", op.property(rw, "pred")));
    Some(())
}

fn eval_sizeof(op: Op, c: &mut Compiler) -> Result {
    let bits = c.index(64);
    c.define(op, bits)
}
