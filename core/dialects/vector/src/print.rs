//! `vector.print`, which writes what it writes under `mlir-runner`.

use irpad_eval::runtime::number_text;
use irpad_eval::{Compiler, Eval, Sign, Tensor, exec, sign_of};
use irpad_ir::prelude::*;

enumeration! {
    Punctuation: EnumStorage::Angled("vector.punctuation") => {
        Nothing = 0 "no_punctuation", NewLine = 1 "newline", Comma = 2 "comma", Open = 3 "open", Close = 4 "close",
    }
}

schema! {
    Print {
        operands { source[?]: Rule::OneOf(&[VECTOR, INT, INDEX, FLOAT]) }
        properties { punctuation: Punctuation = "<newline>", literal[?] as "stringLiteral": StrAttr }
        syntax "($source^ `:` type($source))? oilist(`str` $literal | `punctuation` $punctuation) attr-dict"
    }
}

ops! {
    /// Prints a number, a vector, a string or punctuation.
    PRINT = crate::op("vector.print", Print::SCHEMA, &Eval(eval))
        .effects(|_, _| smallvec![EffectKind::Write.anywhere()])
        .verify(verify);
}

fn verify(op: Op, ir: &Ir) -> Result {
    let is_plain = op.operands(ir).is_empty() && Print(op).punctuation(ir) == Punctuation::NewLine;
    ensure!(is_plain || Print(op).literal(ir).is_none(), "prints a string, so it cannot have a value or punctuation");
    Ok(())
}

fn eval(op: Op, c: &mut Compiler) -> Result {
    let (ir, print) = (c.ir, Print(op));
    let end = print.literal(ir).unwrap_or(["", "\n", ", ", "( ", " )"][print.punctuation(ir) as usize]).to_owned();
    let ty = print.source(ir).map_or(Type::NONE, |source| source.ty(ir));
    let is_unsigned = ty.element(ir) == Type::INDEX || ty.element(ir).width(ir) == Some(1);
    let (sign, is_vector) = (if is_unsigned { Sign::Unsigned } else { sign_of(ir, ty) }, ty.is_vector(ir));
    c.define_native(op, move |cx, args| {
        if let [source] = args {
            let source = source.as_tensor()?;
            print_numbers(cx, source, source.rank().max(is_vector.into()), sign)?;
        }
        cx.print(&end).map(|()| SmallVec::new())
    })
}

/// Prints the elements inside `depth` levels of brackets.
fn print_numbers(cx: &exec::Context, numbers: &Tensor, depth: usize, sign: Sign) -> exec::Result<()> {
    cx.print(&"( ".repeat(depth))?;
    let view = numbers.view();
    let rows = &view.strides()[..numbers.rank().saturating_sub(1)];
    for position in 0..numbers.len() {
        cx.charge(32)?;
        if position > 0 {
            let ended = rows.iter().rev().take_while(|&&row| position % row as usize == 0).count();
            cx.print(&format!("{}, {}", " )".repeat(ended), "( ".repeat(ended)))?;
        }
        cx.print(&number_text(&numbers.get(position)?, sign))?;
    }
    cx.print(&" )".repeat(depth))
}
