//! Memory that has a name and lasts for the whole run.

use irpad_eval::Eval;
use irpad_ir::prelude::*;

use crate::allocation::AlignmentAttr;
use crate::eval;

property! {
    MemRefTypeAttr: "a ranked memref type", AttrSyntax::Full, |cx, attr| -> Type {
        attr.as_type(cx).filter(|&ty| RANKED_MEMREF.accepts(cx, ty))
    }
}

schema! {
    Global {
        properties {
            sym_name: SymbolNameAttr,
            sym_visibility[?]: StrAttr,
            memref_type as "type": MemRefTypeAttr,
            initial_value[?]: AnyAttr,
            constant: UnitAttr,
            alignment[?]: AlignmentAttr,
        }
        syntax "($sym_visibility^)? (`constant` $constant^)? $sym_name `:` custom<Contents>($memref_type, $initial_value) attr-dict"
        directives [&CONTENTS]
    }
    GetGlobal {
        results { result: RANKED_MEMREF.static_shape() }
        properties { symbol as "name": FlatSymbolAttr }
        syntax "$symbol `:` type($result) attr-dict"
    }
}

ops! {
    /// Defines or declares named memory.
    GLOBAL = OpDef::new("memref.global", Global::SCHEMA).is(Traits::SYMBOL).verify(verify_global);
    /// The memory of a `memref.global`.
    GET_GLOBAL = OpDef::new("memref.get_global", GetGlobal::SCHEMA).pure().verify_symbols(verify_get).with(&Eval(eval::global));
}

/// The tensor type that has the shape and elements of a memref type.
fn contents_type(cx: &Context, memref: Type) -> Result<Type> {
    let shape = memref.static_shape(cx).filter(|_| memref.is_memref(cx));
    let shape = shape.ok_or_else(|| error!("needs a statically shaped memref, not {}", memref.show(cx)))?;
    Ok(cx.tensor_type(shape, memref.element(cx)))
}

static CONTENTS: Directive = Directive {
    name: "Contents",
    parse: |p, draft, _| {
        let ty = p.ty()?;
        let contents = contents_type(p, ty).map_err(|error| error!("a global {}", error.message))?;
        draft.set("type", p.type_attr(ty));
        if p.eat("=") {
            draft.set("initial_value", if p.eat("uninitialized") { Attr::UNIT } else { p.attr_of_type(contents)? });
        }
        Ok(())
    },
    print: |op, ir, p, _| {
        p.ty(Global(op).memref_type(ir));
        match Global(op).initial_value(ir) {
            Some(Attr::UNIT) => _ = p.text(" = uninitialized"),
            Some(contents) => _ = p.text(" = ").attr_without_type(contents),
            None => {}
        }
    },
};

fn verify_global(op: Op, ir: &Ir) -> Result {
    let wanted = contents_type(ir, Global(op).memref_type(ir))?;
    let Some(initial) = Global(op).initial_value(ir).filter(|&initial| initial != Attr::UNIT) else { return Ok(()) };
    let Some(ty) = initial.ty(ir).filter(|_| initial.is_elements(ir)) else {
        bail!("starts as elements or as 'uninitialized', not as {}", initial.show(ir))
    };
    let fits = (ty.shape(ir), ty.element(ir)) == (wanted.shape(ir), wanted.element(ir));
    ensure!(fits, "needs an initial value of {}, not of {}", wanted.show(ir), ty.show(ir));
    Ok(())
}

fn verify_get(op: Op, ir: &Ir, symbols: &mut SymbolTables) -> Result {
    let target = symbols.require(ir, op, &[GetGlobal(op).symbol(ir)])?;
    let Some(global) = target.cast::<Global>(ir) else { bail!("needs a 'memref.global', not a '{}'", target.name(ir)) };
    let (actual, declared) = (op.ty(ir), global.memref_type(ir));
    ensure!(actual == declared, "has the type {}, but the global has {}", actual.show(ir), declared.show(ir));
    Ok(())
}

/// The element of a constant global that `memref` is. Without an index, only a splat has one.
pub fn constant_global_element(ir: &Ir, memref: Value, index: Option<&[i64]>) -> Option<Attr> {
    let get: GetGlobal = memref.defining_op(ir)?.cast(ir)?;
    let is_named = |op: &Op| op.symbol_name(ir) == Some(get.symbol(ir));
    let global: Global = get.nearest_symbol_table(ir)?.regions(ir).first()?.ops(ir).find(is_named)?.cast(ir)?;
    let dense = global.initial_value(ir).filter(|_| global.constant(ir))?.as_dense(ir)?;
    if dense.is_splat() {
        return Some(dense.element_attr(ir, 0));
    }
    let mut axes = index?.iter().zip(dense.ty().shape(ir)?);
    let position = axes.try_fold(0, |sum, (&at, &extent)| (0..extent).contains(&at).then(|| sum * extent + at))?;
    Some(dense.element_attr(ir, position as u64))
}
