//! Symbols, and looking them up.

use rustc_hash::FxHashMap;

use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Visibility {
    Public,
    Private,
    Nested,
}

impl Op {
    /// Whether the ops directly inside are all functions and other symbols, which share no value. Work on such a module
    /// can go one function at a time.
    pub(crate) fn holds_only_symbols(self, ir: &Ir) -> bool {
        let stands_alone = |op: Op| {
            let is_closed = op.has(ir, Traits::ISOLATED) || op.regions(ir).is_empty();
            op.has(ir, Traits::SYMBOL) && is_closed && op.operands(ir).is_empty() && op.results(ir).is_empty()
        };
        self.has(ir, Traits::SYMBOL_TABLE)
            && self.regions(ir).iter().flat_map(|region| region.ops(ir)).all(stands_alone)
    }

    /// The name that it has in the symbol table around it.
    pub fn symbol_name(self, ir: &Ir) -> Option<Name> {
        self.attr(ir, "sym_name")?.as_name(ir)
    }

    pub fn visibility(self, ir: &Ir) -> Visibility {
        match self.attr(ir, "sym_visibility").and_then(|attr| attr.as_str(ir)) {
            Some("private") => Visibility::Private,
            Some("nested") => Visibility::Nested,
            _ => Visibility::Public,
        }
    }

    /// This op if it is a symbol table, else the nearest one around it. An unregistered op with one region could be
    /// one, so there the search fails.
    pub fn nearest_symbol_table(self, ir: &Ir) -> Option<Op> {
        let is_opaque = |op: &Op| op.regions(ir).len() == 1 && !op.is_registered(ir) && op.dialect(ir).is_none();
        self.self_and_ancestors(ir).take_while(|op| !is_opaque(op)).find(|op| op.has(ir, Traits::SYMBOL_TABLE))
    }
}

/// An index of each symbol table that was asked about. It goes stale when symbols are added or renamed.
#[derive(Default)]
pub struct SymbolTables {
    tables: FxHashMap<Op, FxHashMap<Name, Op>>,
}

impl SymbolTables {
    /// The first op of that name directly in `table`.
    pub fn lookup(&mut self, ir: &Ir, table: Op, name: Name) -> Option<Op> {
        let index = self.tables.entry(table).or_insert_with(|| {
            let ops = table.regions(ir).iter().filter_map(|region| region.entry(ir)).flat_map(|b| b.ops_backward(ir));
            ops.filter_map(|op| Some((op.symbol_name(ir)?, op))).collect()
        });
        index.get(&name).copied().filter(|op| !op.is_erased(ir))
    }

    /// Follows `@a::@b` down from `table`.
    pub fn lookup_path(&mut self, ir: &Ir, table: Op, path: &[Name]) -> Option<Op> {
        path.iter().try_fold(table, |table, &name| {
            self.lookup(ir, Some(table).filter(|op| op.has(ir, Traits::SYMBOL_TABLE))?, name)
        })
    }

    /// The op that a reference in `user` names.
    pub fn resolve(&mut self, ir: &Ir, user: Op, path: &[Name]) -> Option<Op> {
        self.lookup_path(ir, user.nearest_symbol_table(ir)?, path)
    }

    /// Like [`SymbolTables::resolve`], with an error to return from a `verify_symbols` hook.
    pub fn require(&mut self, ir: &Ir, user: Op, path: &[Name]) -> Result<Op> {
        self.resolve(ir, user, path).ok_or_else(|| {
            let written: Vec<_> = path.iter().map(|name| name.as_str(ir)).collect();
            let known = user.nearest_symbol_table(ir).and_then(|table| self.tables.get(&table));
            let known = known.into_iter().flat_map(|index| index.keys()).map(|name| name.as_str(ir));
            let error = error!("refers to @{}, which is not defined", written.join("::@"));
            match error.clone().suggest(&written.join("::"), known).suggestion.as_ref() {
                Some(near) => error.note(format!("there is a symbol @{near}")),
                None => error,
            }
        })
    }

    /// Drops the index of a table whose symbols changed.
    pub fn forget(&mut self, table: Op) {
        self.tables.remove(&table);
    }
}
