//! The `builtin` dialect's two ops.

use crate::prelude::*;

pub static DIALECT: Dialect = Dialect { ops: &[OPS], ..Dialect::new("builtin") };

schema! {
    Module {
        properties { sym_name[?]: SymbolNameAttr, sym_visibility[?]: StrAttr }
        regions { body: Blocks::One }
        syntax "($sym_name^)? attr-dict-with-keyword $body"
    }
    ConversionCast {
        operands { inputs[]: ANY }
        results { outputs[]: ANY }
        syntax "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict"
    }
}

const CONTAINER: Traits = Traits::ISOLATED
    .union(Traits::SYMBOL)
    .union(Traits::SYMBOL_TABLE)
    .union(Traits::GRAPH_REGIONS)
    .union(Traits::SINGLE_BLOCK)
    .union(Traits::NO_TERMINATOR)
    .union(Traits::NO_REGION_ARGUMENTS)
    .union(Traits::AFFINE_SCOPE);

ops! {
    /// Holds functions and other symbols.
    MODULE = OpDef::new("builtin.module", Module::SCHEMA).is(CONTAINER).default_dialect("builtin").verify(verify_module);
    /// Stands between two type systems while a conversion is under way.
    CONVERSION_CAST = OpDef::new("builtin.unrealized_conversion_cast", ConversionCast::SCHEMA)
        .pure()
        .verify(verify_cast)
        .fold(fold_cast);
}

fn verify_module(op: Op, ir: &Ir) -> Result {
    for (name, _) in op.attr_entries(ir) {
        ensure!(
            name.as_str(ir).contains('.'),
            "has the attribute '{}', which needs a dialect's prefix",
            name.as_str(ir)
        );
    }
    Ok(())
}

fn verify_cast(op: Op, ir: &Ir) -> Result {
    ensure!(!op.results(ir).is_empty(), "needs at least one result");
    Ok(())
}

fn fold_cast(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let (inputs, wanted) = (op.operands(rw), op.result_types(rw));
    if rw.types_of(inputs) == wanted {
        return Some(Fold::values(inputs));
    }
    let inner = inputs.first()?.defined_by(rw, &CONVERSION_CAST)?;
    (inner.results(rw) == inputs && inner.operand_types(rw) == wanted).then(|| Fold::values(inner.operands(rw)))
}
