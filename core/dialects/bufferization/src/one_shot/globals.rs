//! The constant `memref.global` ops that hold the contents of constant tensors.

use irpad_ir::prelude::*;
use irpad_memref::{GLOBAL, Global};
use rustc_hash::{FxHashMap, FxHashSet};

/// What one symbol table has.
#[derive(Default)]
struct Table {
    /// By type, contents and alignment.
    globals: FxHashMap<(Type, Attr, Option<Attr>), Name>,
    names: FxHashSet<Name>,
    /// For each stem, the next number to try after it.
    suffixes: FxHashMap<String, usize>,
}

#[derive(Default)]
pub struct Globals(FxHashMap<Op, Table>);

impl Globals {
    /// The name of a global with these contents in the symbol table around `user`, where it is added if it is new.
    pub fn get(
        &mut self,
        rw: &mut Rewriter,
        user: Op,
        ty: Type,
        contents: Attr,
        alignment: Option<Attr>,
    ) -> Option<Name> {
        let owner = user.ancestor_with(rw, Traits::SYMBOL_TABLE)?;
        let block = owner.regions(rw).first()?.entry(rw)?;
        let table = self.0.entry(owner).or_insert_with(|| {
            let constants =
                block.ops_backward(rw).filter_map(|op| op.cast::<Global>(rw)).filter(|global| global.constant(rw));
            let entry = |global: Global| {
                Some((
                    (global.memref_type(rw), global.initial_value(rw)?, global.attr(rw, "alignment")),
                    global.sym_name(rw),
                ))
            };
            let names = block.ops(rw).filter_map(|op| op.symbol_name(rw)).collect();
            Table { globals: constants.filter_map(entry).collect(), names, ..Table::default() }
        });
        if let Some(&name) = table.globals.get(&(ty, contents, alignment)) {
            return Some(name);
        }
        let extents: Vec<_> = ty.shape(rw)?.iter().map(i64::to_string).collect();
        let stem = format!("__constant_{}x{}", extents.join("x"), ty.element(rw).show(rw));
        let (mut name, suffix) = (rw.name(&stem), table.suffixes.entry(stem.clone()).or_default());
        while !table.names.insert(name) {
            name = rw.name(format!("{stem}_{suffix}"));
            *suffix += 1;
        }
        table.globals.insert((ty, contents, alignment), name);
        let new = GLOBAL.build().prop("sym_name", rw.name_attr(name)).prop("sym_visibility", rw.str_attr("private"));
        let new = new.prop("type", rw.type_attr(ty)).prop("initial_value", contents).prop("constant", Attr::UNIT);
        rw.aside(|rw| {
            rw.go_to_start(block);
            rw.create(new.prop("alignment", alignment));
        });
        Some(name)
    }
}
