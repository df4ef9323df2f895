//! The `ub` dialect: poison, and code that is never reached.

use irpad_eval::{Compiler, Eval, Tensor, elem_of, exec, shape_of};
use irpad_ir::interfaces::Placeholder;
use irpad_ir::prelude::*;

pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    attrs: &[&POISON_ATTR],
    constant: Some(materialize),
    interfaces: &[&Placeholder(&POISON)],
    ..Dialect::new("ub")
};

static POISON_ATTR: ItemDef = ItemDef::new("ub.poison", ItemBody::None);

property! {
    PoisonAttr: "#ub.poison", AttrSyntax::Full, |cx, attr| -> Attr { is_poison(cx, attr).then_some(attr) }
}

schema! {
    Poison {
        results { result: ANY }
        properties { kind as "value": PoisonAttr = "#ub.poison" }
        syntax "attr-dict (`<` $kind^ `>`)? `:` type($result)"
    }
    Unreachable { syntax "attr-dict" }
}

ops! {
    /// A value that must not be used for anything that has an effect.
    POISON = OpDef::new("ub.poison", Poison::SCHEMA).pure().constant(|op, ir| Some(Poison(op).kind(ir))).with(&Eval(eval_poison));
    /// Ends a block that is never run.
    UNREACHABLE = OpDef::new("ub.unreachable", Unreachable::SCHEMA).is(Traits::TERMINATOR).with(&Eval(eval_unreachable));
}

pub fn poison(cx: &Context) -> Attr {
    cx.dialect_attr(&POISON_ATTR, &[])
}

pub fn is_poison(cx: &Context, attr: Attr) -> bool {
    attr.is(cx, &POISON_ATTR)
}

/// `ub.poison`, if that is what the attribute stands for.
pub fn materialize(cx: &Context, attr: Attr, _: Type) -> Option<NewOp> {
    is_poison(cx, attr).then(|| POISON.build())
}

fn eval_poison(op: Op, c: &mut Compiler) -> Result {
    let ty = op.ty(c.ir);
    ensure!(!ty.is_memref(c.ir), "a memref cannot be poison");
    let (elem, shape) = (elem_of(c.ir, ty)?, shape_of(c.ir, ty)?);
    c.define_kernel(op, move |run, []| Tensor::blank(elem, exec::State::Poison).broadcast_to(run, &shape))
}

fn eval_unreachable(_: Op, c: &mut Compiler) -> Result {
    c.effect(&[], |_, _| Err(exec::fault!(Undefined, "the run reached it")));
    Ok(())
}
