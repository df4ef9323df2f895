//! Variables, pointers into them, loads and stores.

use irpad_eval::exec::{self, Pointer, State};
use irpad_eval::{Compiler, Eval, Reg, Ty};
use irpad_ir::prelude::*;

use crate::arithmetic::computed;
use crate::attrs::{AlignmentAttr, LinkageAttr, StorageClassAttr, parse_binding, parse_i32};
use crate::constant::{CONSTANT, REFERENCE_OF, declared_type, default_reg};
use crate::enums::{MemoryAccess, STORAGE_CLASS};
use crate::rules::*;
use crate::types::{self, as_pointer, inside, part, pointer_of, pointer_type};
use crate::words::{parse_word, text};

schema! {
    Variable {
        operands { initializer[?]: ANY }
        results { pointer: POINTER }
        properties { storage_class: StorageClassAttr }
    }
    Global {
        properties {
            pointer as "type": TypeAttr,
            sym_name: SymbolNameAttr,
            initializer[?]: FlatSymbolAttr,
            location[?]: I32Attr,
            binding[?]: I32Attr,
            descriptor_set[?]: I32Attr,
            built_in[?]: StrAttr,
            linkage_attributes[?]: LinkageAttr,
        }
    }
    AddressOf {
        results { pointer: POINTER }
        properties { variable: FlatSymbolAttr }
        syntax "$variable attr-dict `:` type($pointer)"
    }
    AccessChain {
        operands { base: POINTER, indices[]: INTEGER }
        results { result: POINTER }
        syntax "$base `[` $indices `]` attr-dict `:` type($base) `,` type($indices) `->` type(results)"
    }
    PtrAccessChain {
        operands { base: POINTER, element: INTEGER, indices[]: INTEGER }
        results { result: POINTER }
        syntax "$base `[` $element ($indices^)? `]` attr-dict `:` type($base) `,` type($element) (`,` type($indices)^)?
                `->` type($result)"
    }
    Load<T: POINTER> {
        operands { ptr: T }
        results { loaded: T.map(pointee) }
        properties { memory_access[?]: MemoryAccess, alignment[?]: AlignmentAttr }
    }
    Store<T: POINTER> {
        operands { ptr: T, stored: T.map(pointee) }
        properties { memory_access[?]: MemoryAccess, alignment[?]: AlignmentAttr }
    }
    CopyMemory {
        operands { ptr: POINTER, source: POINTER }
        properties {
            memory_access[?]: MemoryAccess,
            alignment[?]: AlignmentAttr,
            source_memory_access[?]: MemoryAccess,
            source_alignment[?]: AlignmentAttr,
        }
    }
}

fn pointee(cx: &Context, pointer: Type) -> Option<Type> {
    inside(cx, pointer, &types::POINTER)
}

const fn access(name: &'static str, schema: &'static Schema, eval: &'static Eval) -> OpDef {
    OpDef::new(name, schema).syntax(parse_access, print_access).verify(verify_access).with(eval)
}

ops! {
    /// Makes a variable that lasts until the function returns.
    VARIABLE = OpDef::new("spirv.Variable", Variable::SCHEMA)
        .syntax(parse_variable, print_variable)
        .verify(verify_variable)
        .with(&Eval(eval_variable));
    /// Declares a variable of the module.
    GLOBAL = OpDef::new("spirv.GlobalVariable", Global::SCHEMA)
        .is(Traits::SYMBOL)
        .syntax(parse_global, print_global)
        .verify(verify_global)
        .verify_symbols(verify_initializer);
    /// A pointer to a variable of the module.
    ADDRESS_OF = computed("spirv.mlir.addressof", AddressOf::SCHEMA, &Eval(eval_address))
        .verify(in_function)
        .verify_symbols(verify_address)
        .names(|op, ir, name| name(op.value(ir), &format!("{}_addr", AddressOf(op).variable(ir).as_str(ir))));
    /// A pointer to a part of a composite.
    ACCESS_CHAIN = computed("spirv.AccessChain", AccessChain::SCHEMA, &Eval(eval_chain))
        .verify(verify_chain)
        .patterns(patterns![join_chains]);
    /// Steps a pointer over whole elements, and then into one.
    PTR_ACCESS_CHAIN = OpDef::new("spirv.PtrAccessChain", PtrAccessChain::SCHEMA).pure().verify(verify_chain);
    /// As spirv.PtrAccessChain, and promises to stay within the same object.
    IN_BOUNDS_CHAIN = OpDef::new("spirv.InBoundsPtrAccessChain", PtrAccessChain::SCHEMA).pure().verify(verify_chain);
    /// Reads through a pointer.
    LOAD = access("spirv.Load", Load::SCHEMA, &Eval(eval_access));
    /// Writes through a pointer.
    STORE = access("spirv.Store", Store::SCHEMA, &Eval(eval_access));
    /// Copies what the second pointer points to through the first.
    COPY_MEMORY = access("spirv.CopyMemory", CopyMemory::SCHEMA, &Eval(eval_access));
}

/// The properties of the flags and the alignment, for the first pointer and for the second.
const ACCESSES: [[&str; 2]; 2] = [["memory_access", "alignment"], ["source_memory_access", "source_alignment"]];

/// `"Class" %pointer`.
fn parse_pointer<'a>(p: &mut OpParser<'a>, draft: &mut Draft, field: &str) -> Result<&'a str> {
    let class = text(p.cx, parse_word(p, &STORAGE_CLASS)?);
    draft.add_operands(field, &[p.operand()?]);
    Ok(class)
}

/// `["Flags", alignment]`, if it is there.
fn parse_flags(p: &mut OpParser, draft: &mut Draft, [flags, alignment]: [&str; 2]) -> Result {
    if !p.eat("[") {
        return Ok(());
    }
    let bits = p.enum_bits(MemoryAccess::DEF)?;
    draft.set(flags, MemoryAccess::DEF.attr(p, bits));
    if bits & MemoryAccess::ALIGNED.bits() != 0 {
        p.expect(",")?;
        draft.set(alignment, parse_i32(p)?);
    }
    p.expect("]")
}

fn parse_access(p: &mut OpParser, draft: &mut Draft) -> Result {
    let (class, mut source_class) = (parse_pointer(p, draft, "ptr")?, None);
    if draft.def == &STORE {
        p.expect(",")?;
        draft.add_operands("stored", &[p.operand()?]);
    } else if draft.def == &COPY_MEMORY {
        source_class = Some(p.expect(",").and_then(|()| parse_pointer(p, draft, "source"))?);
    }
    parse_flags(p, draft, ACCESSES[0])?;
    if source_class.is_some() && p.eat(",") {
        parse_flags(p, draft, ACCESSES[1])?;
    }
    p.attr_dict(draft)?;
    let ty = p.colon_type()?;
    draft.add_types("ptr", &[pointer_type(p, ty, class)]);
    source_class.into_iter().for_each(|class| draft.add_types("source", &[pointer_type(p, ty, class)]));
    p.attr_dict(draft)
}

fn flags_of(op: Op, ir: &Ir, name: &str) -> Option<MemoryAccess> {
    MemoryAccess::get(ir, op.attr(ir, name)?)
}

fn print_flags(op: Op, ir: &Ir, p: &mut OpPrinter, [flags, alignment]: [&str; 2]) {
    if let Some(flags) = flags_of(op, ir, flags) {
        write!(p, " [\"{}\"", flags.word());
        op.attr(ir, alignment).and_then(|bytes| bytes.as_i64(ir)).into_iter().for_each(|bytes| write!(p, ", {bytes}"));
        p.text("]");
    }
}

fn print_access(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let is_copy = op.is(ir, &COPY_MEMORY);
    p.text(" ").separated(op.operands(ir).iter().enumerate(), |p, (position, &operand)| {
        if is_copy || position == 0 {
            write!(p, "{}\"{}\" ", if is_copy { " " } else { "" }, pointer_of(ir, operand).1);
        }
        p.value(operand)
    });
    print_flags(op, ir, p, ACCESSES[0]);
    if is_copy {
        // One set of flags stands for both pointers.
        print_flags(op, ir, p.text(", "), ACCESSES[usize::from(flags_of(op, ir, ACCESSES[1][0]).is_some())]);
    }
    let ty = pointer_of(ir, op.operand(ir, 0)).0;
    if op.is(ir, &STORE) {
        p.text(" : ").ty(ty).attr_dict(op, ACCESSES.as_flattened());
    } else {
        p.attr_dict(op, ACCESSES.as_flattened()).text(" : ").ty(ty);
    }
}

fn verify_access(op: Op, ir: &Ir) -> Result {
    let held = pointer_of(ir, op.operand(ir, 0)).0;
    if let Some(copy) = op.cast::<CopyMemory>(ir) {
        expect_type(ir, "the pointee of its source", pointer_of(ir, copy.source(ir)).0, held)?;
    }
    for [flags, alignment] in ACCESSES {
        let is_aligned = flags_of(op, ir, flags).is_some_and(|flags| flags.contains(MemoryAccess::ALIGNED));
        ensure!(
            is_aligned == op.attr(ir, alignment).is_some(),
            "needs '{alignment}' exactly when '{flags}' has Aligned"
        );
    }
    Ok(())
}

/// The decorations, the attributes and the type of a variable.
fn parse_decorated_type(p: &mut OpParser, draft: &mut Draft) -> Result<Type> {
    let cx = p.cx;
    if p.eat("bind") {
        let numbers = parse_binding(p)?;
        draft.add_attrs(cx, &[(cx.name("descriptor_set"), numbers[0]), (cx.name("binding"), numbers[1])])?;
    }
    if p.eat("built_in") {
        draft.add_attrs(cx, &[(cx.name("built_in"), cx.str_attr(p.enclosed("()", Parser::string)?))])?;
    }
    p.attr_dict(draft)?;
    p.colon_type()
}

fn print_decorated_type(op: Op, ir: &Ir, p: &mut OpPrinter, ty: Type) {
    let mut written = vec!["storage_class", "type", "sym_name", "initializer", "built_in"];
    if let [Some(set), Some(binding)] = ["descriptor_set", "binding"].map(|name| op.attr(ir, name)?.as_i64(ir)) {
        write!(p, " bind({set}, {binding})");
        written.extend(["descriptor_set", "binding"]);
    }
    if let Some(name) = op.attr(ir, "built_in") {
        p.text(" built_in(").attr(name).text(")");
    }
    p.attr_dict(op, &written).text(" : ").ty(ty);
}

fn parse_variable(p: &mut OpParser, draft: &mut Draft) -> Result {
    let initializer = if p.eat("init") { Some(p.enclosed("()", Parser::operand)?) } else { None };
    let ty = parse_decorated_type(p, draft)?;
    let Some((held, class)) = as_pointer(p, ty) else { bail!("needs a pointer type, not {}", ty.show(p)) };
    draft.add_operands("initializer", initializer.as_slice());
    draft.add_types("initializer", initializer.map(|_| held).as_slice());
    draft.add_types("pointer", &[ty]);
    draft.set("storage_class", p.dialect_attr(&STORAGE_CLASS, &[p.str_attr(class)]));
    Ok(())
}

fn print_variable(op: Op, ir: &Ir, p: &mut OpPrinter) {
    if let Some(initializer) = Variable(op).initializer(ir) {
        p.text(" init(").value(initializer).text(")");
    }
    print_decorated_type(op, ir, p, op.ty(ir));
}

/// Whether a type is a pointer into a physical buffer, or an array of them.
pub fn is_physical(cx: &Context, ty: Type) -> bool {
    as_pointer(cx, inside(cx, ty, &types::ARRAY).unwrap_or(ty))
        .is_some_and(|pointer| pointer.1 == "PhysicalStorageBuffer")
}

fn verify_variable(op: Op, ir: &Ir) -> Result {
    let (held, class) = pointer_of(ir, op.value(ir));
    for class in [Variable(op).storage_class(ir), class] {
        ensure!(
            class == "Function",
            "needs the storage class Function, not {class}; use spirv.GlobalVariable for that"
        );
    }
    if let Some(initializer) = Variable(op).initializer(ir) {
        let is_known =
            [&CONSTANT, &REFERENCE_OF, &ADDRESS_OF].iter().any(|def| initializer.defined_by(ir, def).is_some());
        ensure!(is_known, "needs an initializer that is a constant or the address of a global variable");
        expect_type(ir, "its initializer", initializer.ty(ir), held)?;
    }
    let has = |name: &&str| op.attr(ir, name).is_some();
    if let Some(name) = ["descriptor_set", "binding", "built_in"].into_iter().find(has) {
        bail!("cannot have '{name}', which is for global variables");
    }
    ensure!(
        !is_physical(ir, held) || has(&"aliased_pointer") != has(&"restrict_pointer"),
        "holds a physical pointer, so it needs exactly one of 'aliased_pointer' and 'restrict_pointer'"
    );
    Ok(())
}

fn parse_global(p: &mut OpParser, draft: &mut Draft) -> Result {
    let cx = p.cx;
    draft.set("sym_name", cx.name_attr(p.symbol_name()?));
    if p.eat("initializer") {
        draft.set("initializer", cx.symbol_attr(p.enclosed("()", Parser::symbol_name)?));
    }
    parse_decorated_type(p, draft).map(|ty| draft.set("type", cx.type_attr(ty)))
}

fn print_global(op: Op, ir: &Ir, p: &mut OpPrinter) {
    p.text(" ").symbol_name(Global(op).sym_name(ir));
    if let Some(initializer) = op.attr(ir, "initializer") {
        p.text(" initializer(").attr(initializer).text(")");
    }
    print_decorated_type(op, ir, p, Global(op).pointer(ir));
}

fn verify_global(op: Op, ir: &Ir) -> Result {
    in_module(op, ir)?;
    let ty = Global(op).pointer(ir);
    let Some((_, class)) = as_pointer(ir, ty) else { bail!("needs a pointer type, not {}", ty.show(ir)) };
    ensure!(!matches!(class, "Generic" | "Function"), "cannot have the storage class {class}");
    Ok(())
}

fn verify_initializer(op: Op, ir: &Ir, symbols: &mut SymbolTables) -> Result {
    let Some(name) = Global(op).initializer(ir) else { return Ok(()) };
    declared_type(symbols.require(ir, op, &[name])?, ir).map(drop)
}

/// The global variable that `user` names.
pub fn named_global(user: Op, ir: &Ir, path: &[Name], symbols: &mut SymbolTables) -> Result<Global> {
    let target = symbols.require(ir, user, path)?;
    target.cast(ir).ok_or_else(|| error!("must refer to a 'spirv.GlobalVariable', not to '{}'", target.name(ir)))
}

fn verify_address(op: Op, ir: &Ir, symbols: &mut SymbolTables) -> Result {
    expect_type(ir, "its result", op.ty(ir), named_global(op, ir, &[AddressOf(op).variable(ir)], symbols)?.pointer(ir))
}

fn verify_chain(op: Op, ir: &Ir) -> Result {
    let (mut ty, class) = pointer_of(ir, op.operand(ir, 0));
    ensure!(op.operands(ir).len() > 1, "needs at least one index");
    for index in op.field(ir, "indices") {
        let known = index.defined_by(ir, &CONSTANT).and_then(|_| index.constant_i64(ir));
        ensure!(known.is_some() || !ty.is(ir, &types::STRUCT), "needs a spirv.Constant to index into {}", ty.show(ir));
        ty = part(ir, ty, known.unwrap_or(0))?;
    }
    expect_type(ir, "its result", op.ty(ir), pointer_type(ir, ty, class))
}

fn join_chains(op: Op, rw: &mut Rewriter) -> Option<()> {
    let outer = op.operand(rw, 0).defined_by(rw, &ACCESS_CHAIN).filter(|&outer| outer != op)?;
    rw.replace_with(op, ACCESS_CHAIN.build().operands(outer.operands(rw)).operands(AccessChain(op).indices(rw)));
    Some(())
}

fn unwritten(c: &mut Compiler, ty: Type) -> Result<Reg> {
    let value = crate::eval::blank(c.ir, ty, State::Unwritten)?;
    Ok(c.compute(&[], Ty::Other, move |_, _| Ok(value.clone())))
}

fn eval_variable(op: Op, c: &mut Compiler) -> Result {
    let initial = match Variable(op).initializer(c.ir) {
        Some(initializer) => c.reg(initializer),
        None => unwritten(c, pointer_of(c.ir, op.value(c.ir)).0)?,
    };
    let pointer = c.compute(&[initial], Ty::Other, |_, args| Ok(Pointer::new(args[0].clone())));
    c.define(op, pointer)
}

fn eval_address(op: Op, c: &mut Compiler) -> Result {
    let (ir, held) = (c.ir, pointer_of(c.ir, op.value(c.ir)).0);
    let global = c.resolve(op, ir.symbol_attr(AddressOf(op).variable(ir)))?;
    let initial = match global.attr(ir, "initializer") {
        Some(symbol) => {
            let given = declared_type(c.resolve(global, symbol)?, ir)?;
            ensure!(given == held, "a variable of {} is initialized with {}", held.show(ir), given.show(ir));
            default_reg(c, global, symbol, 0)?
        }
        None => unwritten(c, held)?,
    };
    let key = c.global_key(global);
    let pointer =
        c.compute(&[initial], Ty::Other, move |cx, args| cx.global(key, || Ok(Pointer::new(args[0].clone()).into())));
    c.define(op, pointer)
}

fn eval_chain(op: Op, c: &mut Compiler) -> Result {
    c.define_native(op, |_, args| {
        let indices = args[1..].iter().map(|index| index.as_tensor()?.to_index()).collect::<exec::Result<Dims>>()?;
        Ok(smallvec![args[0].as_pointer()?.access(&indices).into()])
    })
}

fn eval_access(op: Op, c: &mut Compiler) -> Result {
    let is_copy = op.is(c.ir, &COPY_MEMORY);
    c.define_native(op, move |cx, args| {
        let pointer = args[0].as_pointer()?;
        let Some(source) = args.get(1) else { return Ok(smallvec![pointer.load(cx)?]) };
        let value = if is_copy { source.as_pointer()?.load(cx)? } else { source.clone() };
        pointer.store(cx, value).map(|()| SmallVec::new())
    })
}
