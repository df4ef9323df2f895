//! Modules, functions and entry points.

use irpad_base::func::FUNCTION_TRAITS;
use irpad_ir::interfaces::function;
use irpad_ir::prelude::*;
use rustc_hash::FxHashSet;

use crate::attrs::*;
use crate::enums::FunctionControl;
use crate::memory::{is_physical, named_global};
use crate::rules::in_module;
use crate::types::as_pointer;
use crate::words::word_of;

schema! {
    Module {
        properties {
            addressing_model: AddressingModelAttr,
            memory_model: MemoryModelAttr,
            vce_triple[?]: VceAttr,
            sym_name[?]: SymbolNameAttr,
        }
        regions { body: Blocks::One }
        syntax "($sym_name^)? $addressing_model $memory_model (`requires` $vce_triple^)? attr-dict-with-keyword
                custom<Body>($body)" directives [&BODY]
    }
    Func {
        properties {
            function_type: FunctionTypeAttr,
            arg_attrs[?]: DictArrayAttr,
            res_attrs[?]: DictArrayAttr,
            sym_name: SymbolNameAttr,
            function_control: FunctionControl,
            linkage_attributes[?]: LinkageAttr,
        }
        regions { body: Blocks::Any }
    }
    EntryPoint {
        properties {
            execution_model: ExecutionModelAttr,
            function as "fn": FlatSymbolAttr,
            variables as "interface": SymbolListAttr,
        }
        syntax "$execution_model $function `` custom<Rest>($variables)" directives [&REST]
    }
    ExecutionMode {
        properties { function as "fn": FlatSymbolAttr, execution_mode: ExecutionModeAttr, values: I32ListAttr }
        syntax "$function $execution_mode `` custom<Rest>($values)" directives [&REST]
    }
}

static BODY: Directive = Directive {
    name: "Body",
    parse: |p, draft, _| {
        let region = p.region(&[])?;
        if region.is_empty(p.ir()) {
            p.rewriter(draft.span).add_block(region, None, &[]);
        }
        draft.add_region("body", region);
        Ok(())
    },
    print: |op, ir, p, _| _ = p.region(Module(op).body(ir), RegionStyle::FULL),
};

/// The items of an array, each after a comma.
static REST: Directive = Directive {
    name: "Rest",
    parse: |p, draft, fields| {
        let items = if p.eat(",") {
            p.separated(|p| if p.at_number() { parse_i32(p) } else { p.attr() })?
        } else {
            Params::new()
        };
        draft.set(fields[0], p.array_attr(items));
        Ok(())
    },
    print: |op, ir, p, fields| {
        let items = op.property(ir, fields[0]).and_then(|items| items.as_array(ir)).unwrap_or_default();
        items.iter().for_each(|&item| _ = p.text(", ").attr_without_type(item));
    },
};

ops! {
    /// A SPIR-V module, with its addressing and memory models.
    MODULE = OpDef::new("spirv.module", Module::SCHEMA)
        .is(Traits::ISOLATED.union(Traits::SYMBOL).union(Traits::SYMBOL_TABLE))
        .is(Traits::NO_TERMINATOR.union(Traits::NO_REGION_ARGUMENTS).union(Traits::SINGLE_BLOCK))
        .verify_regions(verify_module);
    /// Defines a function with at most one result, or imports one.
    FUNC = OpDef::new("spirv.func", Func::SCHEMA)
        .is(FUNCTION_TRAITS.union(Traits::ALLOCATION_SCOPE))
        .syntax(parse_func, print_func)
        .verify(verify_func);
    /// Declares a function as a shader or a kernel, with the global variables of its interface.
    ENTRY_POINT = OpDef::new("spirv.EntryPoint", EntryPoint::SCHEMA)
        .verify(in_module).verify_symbols(verify_entry_point);
    /// Says how an entry point is run.
    EXECUTION_MODE = OpDef::new("spirv.ExecutionMode", ExecutionMode::SCHEMA).verify(in_module);
}

fn parse_func(p: &mut OpParser, draft: &mut Draft) -> Result {
    let arguments = function::parse_header(p, draft)?;
    if p.token() != Token::String {
        return Err(p.expected("the function's control in quotes, such as \"None\""));
    }
    draft.set("function_control", FunctionControl::DEF.attr(p.cx, p.enum_bits(FunctionControl::DEF)?));
    function::parse_body(p, draft, &arguments)
}

fn print_func(op: Op, ir: &Ir, p: &mut OpPrinter) {
    function::print_signature(op, ir, p);
    write!(p, " \"{}\"", Func(op).function_control(ir).word());
    function::print_body(op, ir, p, &["sym_name", "function_type", "arg_attrs", "res_attrs", "function_control"]);
}

fn verify_func(op: Op, ir: &Ir) -> Result {
    in_module(op, ir)?;
    let (inputs, results) = Func(op).function_type(ir);
    ensure!(results.len() <= 1, "can have at most 1 result, not {}", results.len());
    for (position, &ty) in inputs.iter().enumerate() {
        let allowed = match as_pointer(ir, ty) {
            Some((held, _)) if as_pointer(ir, held).is_some() && is_physical(ir, held) => {
                ["AliasedPointer", "RestrictPointer"]
            }
            Some((held, _)) if is_physical(ir, held) || is_physical(ir, ty) => ["Aliased", "Restrict"],
            _ => continue,
        };
        let decoration = function::attrs_at(op, ir, function::ARGUMENT_ATTRS, position).get(ir, "spirv.decoration");
        ensure!(
            decoration.is_some_and(|decoration| allowed.contains(&word_of(ir, decoration))),
            "needs the 'spirv.decoration' {} on argument {position}, which leads to a physical buffer",
            allowed.join(" or ")
        );
    }
    Ok(())
}

fn verify_module(module: Op, ir: &Ir) -> Result {
    let own = |op: Op| match op.name(ir).starts_with("spirv.") {
        true => Ok(()),
        false => Err(op.error(ir, "cannot be in a 'spirv.module', which holds only SPIR-V ops")),
    };
    let mut entry_points = FxHashSet::default();
    for op in Module(module).body(ir).ops(ir) {
        own(op)?;
        if let Some(entry) = op.cast::<EntryPoint>(ir) {
            let (model, name) = (entry.execution_model(ir), entry.function(ir));
            if !entry_points.insert((model, name)) {
                return Err(op.error(ir, format!("declares @{} for {model} a second time", name.as_str(ir))));
            }
        } else if let Some(func) = op.cast::<Func>(ir) {
            if func.body(ir).is_empty(ir) && func.linkage_attributes(ir) != Some("Import") {
                return Err(op.error(ir, "has no body, so it needs 'linkage_attributes' of the type Import"));
            }
            func.body(ir).ops(ir).try_for_each(own)?;
        }
    }
    Ok(())
}

fn verify_entry_point(op: Op, ir: &Ir, symbols: &mut SymbolTables) -> Result {
    let function = symbols.require(ir, op, &[EntryPoint(op).function(ir)])?;
    ensure!(function.is(ir, &FUNC), "must refer to a 'spirv.func', not to '{}'", function.name(ir));
    let mut variables = EntryPoint(op).variables(ir).iter().filter_map(|symbol| symbol.as_symbol(ir));
    variables.try_for_each(|path| named_global(op, ir, path, symbols).map(drop))
}
