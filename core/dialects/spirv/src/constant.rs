//! Constants, and specialization constants, which are evaluated at their defaults.

use irpad_eval::exec::State;
use irpad_eval::{Compiler, Eval, Reg, shape_of};
use irpad_ir::prelude::*;

use crate::arithmetic::computed;
use crate::attrs::{SymbolListAttr, parse_i32};
use crate::composite::construct;
use crate::rules::*;
use crate::types::{ARRAY, COOP_MATRIX, as_item, inside, length, part};

schema! {
    Constant {
        results { constant: VALUE }
        properties { literal as "value": AnyAttr }
    }
    Undef {
        results { result: VALUE }
        syntax "attr-dict `:` type($result)"
    }
    Replicate {
        results { result: COMPOSITE }
        properties { literal as "value": AnyAttr }
        syntax "` ` `[` $literal `]` `:` type($result) attr-dict"
    }
    SpecConstant {
        properties { sym_name: SymbolNameAttr, default_value: TypedAttr }
    }
    SpecComposite {
        properties { held as "type": TypeAttr, sym_name: SymbolNameAttr, constituents: SymbolListAttr }
    }
    SpecReplicate {
        properties { held as "type": TypeAttr, sym_name: SymbolNameAttr, constituent: SymbolAttr }
        syntax "$sym_name ` ` `(` $constituent `)` attr-dict `:` $held"
    }
    ReferenceOf {
        results { reference: VALUE }
        properties { spec_const: FlatSymbolAttr }
        syntax "$spec_const attr-dict `:` type($reference)"
    }
    SpecOperation {
        results { result: ANY }
        regions { body: Blocks::One }
    }
    Yield {
        operands { operand: ANY }
        syntax "attr-dict $operand `:` type($operand)"
    }
}

const fn specialization(name: &'static str, schema: &'static Schema) -> OpDef {
    OpDef::new(name, schema).is(Traits::SYMBOL).verify(in_module)
}

ops! {
    /// A scalar, a vector or an array that is known.
    CONSTANT = computed("spirv.Constant", Constant::SCHEMA, &Eval(eval_constant))
        .syntax(parse_constant, print_constant)
        .verify(|op, ir| check_literal(ir, Constant(op).literal(ir), op.ty(ir)))
        .constant(|op, ir| op.properties(ir)[0])
        .names(name_constant);
    /// A value with arbitrary contents.
    UNDEF = computed("spirv.Undef", Undef::SCHEMA, &Eval(eval_undef));
    /// A composite that repeats one constant.
    REPLICATE = computed("spirv.EXT.ConstantCompositeReplicate", Replicate::SCHEMA, &Eval(eval_replicate))
        .verify(|op, ir| replicated_type(op, ir).map(drop));
    /// Declares a scalar that can be replaced when the module is loaded.
    SPEC_CONSTANT = specialization("spirv.SpecConstant", SpecConstant::SCHEMA)
        .syntax(parse_spec_constant, print_spec_constant)
        .verify(verify_spec_constant);
    /// Declares a composite of specialization constants.
    SPEC_COMPOSITE = specialization("spirv.SpecConstantComposite", SpecComposite::SCHEMA)
        .syntax(parse_spec_composite, print_spec_composite)
        .verify_symbols(verify_constituents);
    /// Declares a composite that repeats one specialization constant.
    SPEC_REPLICATE = specialization("spirv.EXT.SpecConstantCompositeReplicate", SpecReplicate::SCHEMA)
        .verify_symbols(verify_constituents);
    /// The value of a specialization constant.
    REFERENCE_OF = computed("spirv.mlir.referenceof", ReferenceOf::SCHEMA, &Eval(eval_reference))
        .verify_symbols(verify_reference);
    /// A specialization constant that one op computes from others.
    SPEC_OPERATION = computed("spirv.SpecConstantOperation", SpecOperation::SCHEMA, &Eval(crate::control::eval_region))
        .is(Traits::KEEPS_OPS)
        .implicit_terminator(&YIELD)
        .syntax(parse_spec_operation, print_spec_operation)
        .verify(in_function)
        .verify_regions(verify_spec_operation);
    /// Gives the result of a spirv.SpecConstantOperation.
    YIELD = OpDef::new("spirv.mlir.yield", Yield::SCHEMA)
        .pure()
        .is(Traits::TERMINATOR)
        .parents(&["spirv.SpecConstantOperation"]);
}

pub fn materialize(cx: &Context, attr: Attr, ty: Type) -> Option<NewOp> {
    let is_valid = VALUE.accepts(cx, ty) && check_literal(cx, attr, ty).is_ok();
    is_valid
        .then(|| CONSTANT.build().prop("value", attr).result(ty))
        .or_else(|| irpad_base::ub::materialize(cx, attr, ty))
}

pub fn constant(rw: &mut Rewriter, attr: Attr, ty: Type) -> Value {
    rw.value(CONSTANT.build().prop("value", attr).result(ty))
}

fn parse_constant(p: &mut OpParser, draft: &mut Draft) -> Result {
    let literal = p.attr()?;
    let ty = literal.ty(p).filter(|&ty| ty != Type::NONE && !ty.is_tensor(p)).map_or_else(|| p.colon_type(), Ok)?;
    draft.set("value", literal);
    draft.add_types("constant", &[ty]);
    Ok(())
}

fn print_constant(op: Op, ir: &Ir, p: &mut OpPrinter) {
    p.text(" ").attr(Constant(op).literal(ir));
    if op.ty(ir).is(ir, &ARRAY) {
        p.text(" : ").ty(op.ty(ir));
    }
}

fn name_constant(op: Op, ir: &Ir, name: &mut dyn FnMut(Value, &str)) {
    let (literal, ty) = (Constant(op).literal(ir), op.ty(ir));
    let text = match literal.as_int(ir) {
        Some(bit) if bit.width() == 1 => bit.is_one().to_string(),
        Some(number) => format!("cst{}_{}", number.to_decimal(!ty.is_unsigned(ir)), ty.show(ir)),
        None if ty.is_float(ir) => format!("cst_{}", ty.show(ir)),
        None if ty.is_vector(ir) => format!("cst_vec_{}x{}", ty.extent(ir, 0), ty.element(ir).show(ir)),
        None => "cst".into(),
    };
    name(op.value(ir), &text);
}

fn check_literal(cx: &Context, literal: Attr, ty: Type) -> Result {
    let element = inside(cx, ty, &ARRAY);
    if let Some(items) = literal.as_array(cx) {
        let Some(element) = element else {
            bail!("has a list of values, so it needs an array type, not {}", ty.show(cx))
        };
        ensure!(length(cx, ty) == Some(items.len() as i64), "has {} for {}", count(items.len(), "value"), ty.show(cx));
        return items.iter().try_for_each(|&item| check_literal(cx, item, element));
    }
    let is_numeric = matches!(
        literal.kind(cx),
        AttrKind::Int(..) | AttrKind::Float(..) | AttrKind::Dense(_) | AttrKind::Sparse { .. }
    );
    let Some(own) = literal.ty(cx).filter(|_| is_numeric) else { bail!("cannot have {} as a value", literal.show(cx)) };
    if element.is_none() || !own.is_shaped(cx) {
        return expect_type(cx, "its type", ty, own);
    }
    let (mut innermost, mut total) = (ty, 1u64);
    while let Some((element, length)) = inside(cx, innermost, &ARRAY).zip(length(cx, innermost)) {
        (innermost, total) = (element, total.saturating_mul(length as u64));
    }
    expect_type(cx, "the innermost elements of its type", innermost, own.element(cx))?;
    let given = own.element_count(cx).unwrap_or(0);
    ensure!(given == total, "has {}, but {} holds {total}", count(given, "value"), ty.show(cx));
    Ok(())
}

/// The type of the value that is repeated, at whichever depth it fits.
fn replicated_type(op: Op, ir: &Ir) -> Result<Type> {
    let literal = Replicate(op).literal(ir);
    let mut parts =
        std::iter::successors(Some(op.ty(ir)), |&ty| part(ir, ty, 0).ok()).take(ir.limits.nesting as usize).skip(1);
    let missing = || error!("repeats {}, but {} has no part of that type", literal.show(ir), op.ty(ir).show(ir));
    parts.find(|&ty| check_literal(ir, literal, ty).is_ok()).ok_or_else(missing)
}

fn parse_spec_constant(p: &mut OpParser, draft: &mut Draft) -> Result {
    let cx = p.cx;
    draft.set("sym_name", cx.name_attr(p.symbol_name()?));
    if p.eat("spec_id") {
        draft.add_attrs(cx, &[(cx.name("spec_id"), p.enclosed("()", parse_i32)?)])?;
    }
    p.expect("=")?;
    draft.set("default_value", p.attr()?);
    Ok(())
}

fn print_spec_constant(op: Op, ir: &Ir, p: &mut OpPrinter) {
    p.text(" ").symbol_name(SpecConstant(op).sym_name(ir));
    if let Some(id) = op.attr(ir, "spec_id").and_then(|id| id.as_i64(ir)) {
        write!(p, " spec_id({id})");
    }
    p.text(" = ").attr(SpecConstant(op).default_value(ir));
}

fn verify_spec_constant(op: Op, ir: &Ir) -> Result {
    in_module(op, ir)?;
    let (id, value) =
        (op.attr(ir, "spec_id").and_then(|id| id.as_i64(ir)).unwrap_or(0), SpecConstant(op).default_value(ir));
    ensure!(id >= 0, "needs a 'spec_id' of 0 or more, not {id}");
    let is_valid = value.bits(ir).and(value.ty(ir)).is_some_and(|ty| is_scalar(ir, ty));
    ensure!(is_valid, "needs a default that is a SPIR-V scalar, not {}", value.show(ir));
    Ok(())
}

fn parse_spec_composite(p: &mut OpParser, draft: &mut Draft) -> Result {
    let cx = p.cx;
    draft.set("sym_name", cx.name_attr(p.symbol_name()?));
    draft.set("constituents", cx.array_attr(p.list("()", |p| Ok(cx.symbol_attr(p.symbol_name()?)))?));
    draft.set("type", cx.type_attr(p.colon_type()?));
    Ok(())
}

fn print_spec_composite(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let composite = SpecComposite(op);
    p.text(" ").symbol_name(composite.sym_name(ir));
    p.text(" (").separated(composite.constituents(ir), |p, &symbol| p.attr(symbol)).text(") : ").ty(composite.held(ir));
}

/// The type of the specialization constant that an op declares.
pub fn declared_type(op: Op, ir: &Ir) -> Result<Type> {
    let ty = match op.name(ir) {
        _ if op.is(ir, &SPEC_CONSTANT) => SpecConstant(op).default_value(ir).ty(ir),
        _ if op.is(ir, &SPEC_COMPOSITE) || op.is(ir, &SPEC_REPLICATE) => {
            op.properties(ir)[0].and_then(|ty| ty.as_type(ir))
        }
        name => bail!("must refer to a specialization constant, not to '{name}'"),
    };
    Ok(ty.unwrap_or(Type::NONE))
}

/// The symbols that a composite specialization constant lists, or the one that it repeats.
fn constituents(op: Op, ir: &Ir) -> Params {
    op.properties(ir)[2].map_or(Params::new(), |listed| listed.as_array(ir).map_or(smallvec![listed], Into::into))
}

fn verify_constituents(op: Op, ir: &Ir, symbols: &mut SymbolTables) -> Result {
    let (ty, listed) = (declared_type(op, ir)?, constituents(op, ir));
    ensure!(COMPOSITE.accepts(ir, ty), "needs a composite type, not {}", ty.show(ir));
    if op.is(ir, &SPEC_COMPOSITE) {
        ensure!(!ty.is(ir, &COOP_MATRIX), "cannot be a cooperative matrix");
        ensure!(
            length(ir, ty) == Some(listed.len() as i64),
            "has {} for {}",
            count(listed.len(), "constituent"),
            ty.show(ir)
        );
    }
    for (index, symbol) in (0..).zip(listed) {
        let actual = declared_type(symbols.require(ir, op, symbol.as_symbol(ir).unwrap_or_default())?, ir)?;
        expect_type(ir, &symbol.show(ir), actual, part(ir, ty, index)?)?;
    }
    Ok(())
}

fn verify_reference(op: Op, ir: &Ir, symbols: &mut SymbolTables) -> Result {
    let declared = declared_type(symbols.require(ir, op, &[ReferenceOf(op).spec_const(ir)])?, ir)?;
    expect_type(ir, "its result", op.ty(ir), declared)
}

fn parse_spec_operation(p: &mut OpParser, draft: &mut Draft) -> Result {
    p.expect("wraps")?;
    if p.token() != Token::String {
        return Err(p.expected("an op in the generic form"));
    }
    let inner = p.op_after_names()?;
    let &[result] = inner.results(p.ir()) else { bail!("must wrap an op with one result") };
    let region = p.rewriter(draft.span).build_region(&[], |rw, _| {
        let end = rw.create(YIELD.build().operand(result));
        rw.move_before(inner, end);
    });
    draft.add_region("body", region);
    draft.add_types("result", &[result.ty(p.ir())]);
    p.attr_dict(draft)
}

fn print_spec_operation(op: Op, ir: &Ir, p: &mut OpPrinter) {
    if let Some(inner) = SpecOperation(op).body(ir).ops(ir).next() {
        write!(p, " wraps \"{}\"", inner.name(ir));
        p.generic_op(inner);
    }
}

fn verify_spec_operation(op: Op, ir: &Ir) -> Result {
    let ops: Vec<_> = SpecOperation(op).body(ir).ops(ir).collect();
    let [inner, end] = ops[..] else { bail!("must hold one op and its yield, but holds {}", count(ops.len(), "op")) };
    ensure!(inner.interface::<Specializable>(ir).is_some(), "cannot wrap '{}'", inner.name(ir));
    ensure!(end.operands(ir) == inner.results(ir), "must yield the result of the op that it wraps");
    for (position, value) in inner.operands(ir).iter().enumerate() {
        let is_known =
            [&CONSTANT, &REFERENCE_OF, &SPEC_OPERATION].iter().any(|def| value.defined_by(ir, def).is_some());
        ensure!(is_known, "needs operand {position} of its op to be a constant or a specialization constant");
    }
    expect_type(ir, "its result", op.ty(ir), inner.ty(ir))
}

fn literal_reg(c: &mut Compiler, literal: Attr, ty: Type) -> Result<Reg> {
    let ir = c.ir;
    if let Some(items) = literal.as_array(ir) {
        let element = part(ir, ty, 0)?;
        let parts = items.iter().map(|&item| literal_reg(c, item, element)).collect::<Result<Vec<_>>>()?;
        return construct(c, &parts, ty);
    }
    let numbers = c.attr(literal)?;
    if as_item(ir, ty).is_some() { construct(c, &[numbers], ty) } else { Ok(numbers) }
}

fn eval_constant(op: Op, c: &mut Compiler) -> Result {
    let result = literal_reg(c, Constant(op).literal(c.ir), op.ty(c.ir))?;
    c.define(op, result)
}

fn eval_undef(op: Op, c: &mut Compiler) -> Result {
    let value = crate::eval::blank(c.ir, op.ty(c.ir), State::Poison)?;
    c.define_native(op, move |_, _| Ok(smallvec![value.clone()]))
}

/// Fills a composite of numbers with copies of a part.
fn repeat(c: &mut Compiler, part: Reg, ty: Type) -> Result<Reg> {
    irpad_eval::elem_of(c.ir, ty)?;
    let (shape, held) = (shape_of(c.ir, ty)?, irpad_eval::ty_of(c.ir, ty));
    Ok(c.kernel([part], held, move |cx, [part]| part.broadcast_to(cx, &shape)))
}

fn eval_replicate(op: Op, c: &mut Compiler) -> Result {
    let part = literal_reg(c, Replicate(op).literal(c.ir), replicated_type(op, c.ir)?)?;
    let result = repeat(c, part, op.ty(c.ir))?;
    c.define(op, result)
}

/// The default of the specialization constant that `user` names.
pub fn default_reg(c: &mut Compiler, user: Op, symbol: Attr, depth: u32) -> Result<Reg> {
    let (ir, op) = (c.ir, c.resolve(user, symbol)?);
    let ty = declared_type(op, ir)?;
    if op.is(ir, &SPEC_CONSTANT) {
        return c.attr(SpecConstant(op).default_value(ir));
    }
    ensure!(depth < ir.limits.nesting && c.mark() < ir.limits.ops as usize, "its constants are too deep or too many");
    let parts = constituents(op, ir)
        .into_iter()
        .map(|symbol| default_reg(c, op, symbol, depth + 1))
        .collect::<Result<Vec<_>>>()?;
    if op.is(ir, &SPEC_REPLICATE) { repeat(c, parts[0], ty) } else { construct(c, &parts, ty) }
}

fn eval_reference(op: Op, c: &mut Compiler) -> Result {
    let result = default_reg(c, op, c.ir.symbol_attr(ReferenceOf(op).spec_const(c.ir)), 0)?;
    c.define(op, result)
}
