//! Variadicities, and the syntax that format strings cannot express.

use irpad_ir::prelude::*;

enumeration! {
    /// How many operands or results a name stands for.
    Variadicity: EnumStorage::Spaced("irdl.variadicity") => {
        Single = 0 "single", Optional = 1 "optional", Variadic = 2 "variadic",
    }
}

pub static VARIADICITIES: ItemDef = ItemDef::new(
    "irdl.variadicity_array",
    ItemBody::Custom(
        |p| p.list("[]", |p| p.property(Variadicity::KIND.syntax)),
        |p, items| _ = p.text("[").separated(items, |p, &item| p.property(Variadicity::KIND.syntax, item)).text("]"),
    ),
);

property! {
    VariadicitiesAttr: "a #irdl.variadicity_array", AttrSyntax::Full, |cx, attr| -> Vec<Variadicity> {
        attr.params(cx, &VARIADICITIES)?.iter().map(|&item| Variadicity::get(cx, item)).collect()
    }
    NamesAttr<'c>: "an array of strings", AttrSyntax::Full, |cx, attr| -> Vec<&'c str> {
        attr.as_array(cx)?.iter().map(|name| name.as_str(cx)).collect()
    }
}

/// A region of one block, which is left out if it is empty.
pub static BODY: Directive = Directive {
    name: "Body",
    parse: |p, draft, _| {
        let region = if p.at("{") { p.region(&[])? } else { p.rewriter(draft.span).new_region() };
        if region.is_empty(p.ir()) {
            p.rewriter(draft.span).add_block(region, None, &[]);
        }
        draft.add_region("body", region);
        Ok(())
    },
    print: |op, ir, p, _| {
        if op.regions(ir)[0].ops(ir).next().is_some() {
            p.region(op.regions(ir)[0], RegionStyle::FULL);
        }
    },
};

/// `(a: %0, b: optional %1)`. The variadicities are allowed if there is a third field for them.
pub static NAMED: Directive = Directive {
    name: "Named",
    parse: |p, draft, fields| {
        let cx = p.cx;
        let mut variadicities = Params::new();
        let names = p.list("()", |p| {
            let name = cx.str_attr(p.take(Token::Word, "a name and a colon")?);
            p.expect(":")?;
            let is_given = fields.len() == 3 && p.token() == Token::Word;
            variadicities.push(if is_given {
                p.property(Variadicity::KIND.syntax)?
            } else {
                Variadicity::Single.attr(cx)
            });
            draft.add_operands("args", &[p.operand()?]);
            Ok(name)
        })?;
        draft.set("names", cx.array_attr(names));
        if let Some(field) = fields.get(2) {
            draft.set(field, cx.dialect_attr(&VARIADICITIES, &variadicities));
        }
        Ok(())
    },
    print: |op, ir, p, _| {
        let variadicities = variadicities(op, ir);
        p.text("(").separated(names(op, ir).into_iter().zip(op.operands(ir)).enumerate(), |p, (at, (name, &value))| {
            p.text(name).text(": ");
            if let Some(given) = variadicities.get(at).filter(|&&given| given != Variadicity::Single) {
                p.text(&given.word()).text(" ");
            }
            p.value(value)
        });
        p.text(")");
    },
};

/// `{"a" = %0, "b" = %1}`, or nothing.
pub static ENTRIES: Directive = Directive {
    name: "Entries",
    parse: |p, draft, _| {
        let entry = |p: &mut OpParser| {
            let name = p.attr()?;
            p.expect("=")?;
            draft.add_operands("args", &[p.operand()?]);
            Ok(name)
        };
        let names = if p.at("{") { p.list("{}", entry)? } else { Params::new() };
        draft.set("names", p.array_attr(names));
        Ok(())
    },
    print: |op, ir, p, _| {
        if !op.operands(ir).is_empty() {
            p.text("{").separated(names(op, ir).into_iter().zip(op.operands(ir)), |p, (name, &value)| {
                p.string(name.as_bytes());
                p.text(" = ").value(value)
            });
            p.text("}");
        }
    },
};

/// A symbol or a string.
pub static BASE_OR_NAME: Directive = Directive {
    name: "Base",
    parse: |p, draft, fields| {
        for (field, token) in fields.iter().zip([Token::Symbol, Token::String]) {
            if p.token() == token {
                draft.set(field, p.attr()?);
            }
        }
        Ok(())
    },
    print: |op, ir, p, _| op.properties(ir).iter().flatten().for_each(|&attr| _ = p.attr(attr)),
};

/// The names that a list op gives to its operands.
pub fn names(op: Op, ir: &Ir) -> Vec<&str> {
    op.property(ir, "names").and_then(|names| NamesAttr::get(ir, names)).unwrap_or_default()
}

/// Empty for a list op that has none.
pub fn variadicities(op: Op, ir: &Ir) -> Vec<Variadicity> {
    op.attr(ir, "variadicity").and_then(|all| VariadicitiesAttr::get(ir, all)).unwrap_or_default()
}
