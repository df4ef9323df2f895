//! The `func` dialect: functions and calls.

use irpad_eval::{Compiler, Eval};
use irpad_ir::interfaces::function;
use irpad_ir::prelude::*;
use irpad_ir::symbols::Visibility;

pub static DIALECT: Dialect = Dialect { ops: &[OPS], constant: Some(materialize), ..Dialect::new("func") };

schema! {
    Func {
        properties {
            sym_name: SymbolNameAttr,
            function_type: FunctionTypeAttr,
            sym_visibility[?]: StrAttr,
            arg_attrs[?]: DictArrayAttr,
            res_attrs[?]: DictArrayAttr,
            no_inline: UnitAttr,
        }
        regions { body: Blocks::Any }
    }
    /// A terminator that hands on any values. Other dialects' terminators share it.
    Return {
        operands { values[]: ANY }
        syntax "attr-dict ($values^ `:` type($values))?"
    }
    DirectCall {
        operands { arguments[]: ANY }
        results { outputs[]: ANY }
        properties { callee: FlatSymbolAttr, arg_attrs[?]: DictArrayAttr, res_attrs[?]: DictArrayAttr, no_inline: UnitAttr }
        syntax "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, results)"
    }
    IndirectCall {
        operands { callee: FUNCTION, arguments[]: ANY }
        results { outputs[]: ANY }
        properties { arg_attrs[?]: DictArrayAttr, res_attrs[?]: DictArrayAttr }
        syntax "$callee `(` $arguments `)` attr-dict `:` custom<CalleeType>()" directives [&CALLEE_TYPE]
    }
    FunctionConstant {
        results { result: ANY }
        properties { symbol as "value": FlatSymbolAttr }
        syntax "attr-dict $symbol `:` type($result)"
    }
}

static CALLEE_TYPE: Directive = Directive {
    name: "CalleeType",
    parse: |p, draft, _| {
        let (inputs, results) = p.function_type()?;
        draft.add_types("callee", &[p.cx.function_type(&inputs, &results)]);
        draft.add_types("arguments", &inputs);
        draft.add_types("results", &results);
        Ok(())
    },
    print: |op, ir, p, _| _ = p.ty(IndirectCall(op).callee(ir).ty(ir)),
};

/// What every function-like op is.
pub const FUNCTION_TRAITS: Traits = Traits::FUNCTION.union(Traits::SYMBOL).union(Traits::ISOLATED);

ops! {
    /// Defines a function, or declares one if it has no body.
    FUNC = OpDef::new("func.func", Func::SCHEMA)
        .is(FUNCTION_TRAITS.union(Traits::AFFINE_SCOPE).union(Traits::ALLOCATION_SCOPE))
        .default_dialect("func")
        .syntax(function::parse, function::print)
        .verify(verify_func);
    /// Ends a function with its results.
    RETURN = OpDef::new("func.return", Return::SCHEMA).returns_to(&["func.func"]).verify(verify_return);
    /// Calls a function by its name.
    CALL = OpDef::new("func.call", DirectCall::SCHEMA)
        .verify_symbols(verify_call)
        .with(&Call { callee: |op, ir| ir.symbol_attr(DirectCall(op).callee(ir)).into(), arguments: "arguments" });
    /// Calls a function value.
    CALL_INDIRECT = OpDef::new("func.call_indirect", IndirectCall::SCHEMA)
        .verify(verify_indirect_call)
        .patterns(patterns![call_known_function_directly])
        .with(&Call { callee: |op, ir| IndirectCall(op).callee(ir).into(), arguments: "arguments" });
    /// A function as a value.
    CONSTANT = OpDef::new("func.constant", FunctionConstant::SCHEMA)
        .pure()
        .constant(|op, ir| op.properties(ir)[0])
        .result_name("f")
        .with(&Eval(eval_constant))
        .verify_symbols(verify_constant);
}

fn materialize(cx: &Context, attr: Attr, ty: Type) -> Option<NewOp> {
    attr.as_flat_symbol(cx).and(ty.as_function(cx)).map(|_| CONSTANT.build().prop("value", attr))
}

fn verify_func(op: Op, ir: &Ir) -> Result {
    let is_public = op.visibility(ir) == Visibility::Public;
    ensure!(!is_public || !Func(op).body(ir).is_empty(ir), "has no body, so it must be declared 'private'");
    Ok(())
}

/// Checks the operands of a terminator against the results of the function around it.
pub fn verify_return(op: Op, ir: &Ir) -> Result {
    let Some((parent, (_, results))) = op.parent_op(ir).and_then(|f| Some((f, function::signature(f, ir)?))) else {
        bail!("must be directly inside a function")
    };
    function::check_types(ir, "operand", &op.operand_types(ir), "the function returns", results)
        .map_err(|error| error.note_at(parent.span(ir), "the function is defined here"))
}

/// The `func.func` that `user` names.
fn named_function(user: Op, ir: &Ir, name: Name, symbols: &mut SymbolTables) -> Result<Func> {
    let target = symbols.require(ir, user, &[name])?;
    target.cast(ir).ok_or_else(|| error!("needs a 'func.func', but @{} is a '{}'", name.as_str(ir), target.name(ir)))
}

fn verify_call(op: Op, ir: &Ir, symbols: &mut SymbolTables) -> Result {
    function::check_call(op, ir, op.operands(ir), *named_function(op, ir, DirectCall(op).callee(ir), symbols)?)
}

fn verify_indirect_call(op: Op, ir: &Ir) -> Result {
    let call = IndirectCall(op);
    let (inputs, results) = call.callee(ir).ty(ir).as_function(ir).unwrap_or_default();
    function::check_types(ir, "argument", &ir.types_of(call.arguments(ir)), "the callee takes", inputs)?;
    function::check_types(ir, "result", &op.result_types(ir), "the callee returns", results)
}

fn verify_constant(op: Op, ir: &Ir, symbols: &mut SymbolTables) -> Result {
    let (inputs, results) = named_function(op, ir, FunctionConstant(op).symbol(ir), symbols)?.function_type(ir);
    let ty = ir.function_type(inputs, results);
    ensure!(op.ty(ir) == ty, "has the type {}, but the function has {}", op.ty(ir).show(ir), ty.show(ir));
    Ok(())
}

fn call_known_function_directly(op: Op, rw: &mut Rewriter) -> Option<()> {
    let call = IndirectCall(op);
    let callee = call.callee(rw).constant(rw).filter(|attr| attr.as_flat_symbol(rw).is_some())?;
    rw.replace_with(op, CALL.build().operands(call.arguments(rw)).prop("callee", callee));
    Some(())
}

fn eval_constant(op: Op, c: &mut Compiler) -> Result {
    let target = c.resolve(op, c.ir.symbol_attr(FunctionConstant(op).symbol(c.ir)))?;
    let function = c.function(target);
    let closure = c.closure(function, &[]);
    c.define(op, closure)
}
