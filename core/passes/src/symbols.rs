//! Who refers to each symbol, and the passes `symbol-dce` and `symbol-privatize`.

use irpad_ir::attrs::Part;
use irpad_ir::prelude::*;
use irpad_ir::symbols::Visibility;
use rustc_hash::FxHashSet;

pub static SYMBOL_DCE: PassDef = PassDef {
    title: "SymbolDCE",
    ..PassDef::new("symbol-dce", "Erases the symbols that nothing can refer to", erase_dead)
};

pub static SYMBOL_PRIVATIZE: PassDef = PassDef {
    title: "SymbolPrivatize",
    options: &[PassOption::new("exclude", OptionKind::Texts, "", "The symbols that keep their visibility")],
    ..PassDef::new("symbol-privatize", "Makes the symbols directly in the module private", privatize)
};

/// The symbol references among an op's own properties and attributes.
pub(crate) fn references(ir: &Ir, op: Op) -> SmallVec<[&[Name]; 1]> {
    let mut found = SmallVec::new();
    let attrs = Some(op.attrs(ir)).filter(|&attrs| attrs != Attr::EMPTY_DICT);
    let mut pending: SmallVec<[Attr; 8]> = op.slots(ir).iter().flatten().copied().chain(attrs).collect();
    let mut opened = FxHashSet::default();
    while let Some(attr) = pending.pop() {
        match attr.kind(ir) {
            AttrKind::Symbol(path) => found.push(&path[..]),
            kind => {
                let mut is_new = None;
                kind.for_each_part(&mut |part| {
                    if let Part::Attr(inner) = part
                        && (inner.as_symbol(ir).is_some() || *is_new.get_or_insert_with(|| opened.insert(attr)))
                    {
                        pending.push(inner);
                    }
                });
            }
        }
    }
    found
}

/// The symbol table in which the references of `user` start. An op that only might be one does not count.
fn scope(ir: &Ir, user: Op) -> Option<Op> {
    user.ancestor_with(ir, Traits::SYMBOL_TABLE).or(Some(user).filter(|op| op.has(ir, Traits::SYMBOL_TABLE)))
}

/// Calls back with each symbol that `user` itself names, the tables on the way to it included.
pub(crate) fn for_each_named(ir: &Ir, tables: &mut SymbolTables, user: Op, mut visit: impl FnMut(Op)) {
    for path in references(ir, user) {
        let Some(table) = scope(ir, user) else { return };
        (1..=path.len()).map_while(|len| tables.lookup_path(ir, table, &path[..len])).for_each(&mut visit);
    }
}

/// Whether nothing outside `root` can refer to a symbol inside it.
pub(crate) fn is_hidden(ir: &Ir, symbol: Op, root: Op) -> bool {
    let hides = |table: Op| {
        let is_unnamed = table.symbol_name(ir).is_none() || !table.has(ir, Traits::SYMBOL_TABLE);
        is_unnamed || table.visibility(ir) == Visibility::Private || table.block(ir).is_none()
    };
    match symbol.visibility(ir) {
        _ if symbol == root => false,
        Visibility::Public => false,
        Visibility::Private => true,
        Visibility::Nested => {
            let mut around = symbol.self_and_ancestors(ir).skip(1);
            around.find(|&table| table == root || hides(table)).is_some_and(hides)
        }
    }
}

fn erase_dead(root: Op, rw: &mut Rewriter, _: &PassOptions) -> Result {
    ensure!(root.has(rw, Traits::SYMBOL_TABLE), "is not a symbol table, which 'symbol-dce' needs");
    let is_optional = |op: Op| op.symbol_name(rw).is_some() && is_hidden(rw, op, root);
    let (mut tables, mut live, mut optional) = (SymbolTables::default(), FxHashSet::default(), Vec::new());
    let mut pending = vec![root];
    while let Some(op) = pending.pop() {
        if op != root {
            for_each_named(rw, &mut tables, op, |symbol| {
                if is_optional(symbol) && live.insert(symbol) {
                    pending.push(symbol);
                }
            });
        }
        for inner in op.regions(rw).iter().flat_map(|region| region.ops(rw)) {
            if op.has(rw, Traits::SYMBOL_TABLE) && is_optional(inner) {
                optional.push(inner)
            } else {
                pending.push(inner)
            }
        }
    }
    optional.into_iter().filter(|symbol| !live.contains(symbol)).for_each(|symbol| rw.erase_op(symbol));
    Ok(())
}

fn privatize(root: Op, rw: &mut Rewriter, options: &PassOptions) -> Result {
    let excluded: FxHashSet<_> = options.texts("exclude").into_iter().map(|name| rw.name(name)).collect();
    let ops = root.regions(rw).iter().flat_map(|region| region.ops(rw));
    for symbol in ops.filter(|op| op.symbol_name(rw).is_some_and(|name| !excluded.contains(&name))).collect::<Vec<_>>()
    {
        rw.set_attr(symbol, "sym_visibility", rw.str_attr("private"));
    }
    Ok(())
}
