//! Makes definitions of verified IRDL.

use irpad_ir::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::constraints::{Constraint, Id, spell};
use crate::defined::{self, Entry, RegionRule, Rules};
use crate::ops::{self, Definition};
use crate::syntax::{Variadicity, names, variadicities};

/// The dialects that are defined inside `root`. Definitions are `'static`, so their memory is never freed: load a
/// text once and keep the result.
pub fn load(ir: &Ir, root: Op) -> Result<Vec<&'static Dialect>> {
    let dialects: Vec<_> = root.pre_order(ir).filter(|op| op.is(ir, &ops::DIALECT)).collect();
    let mut loader =
        Loader { ir, symbols: SymbolTables::default(), bases: crate::base::known_names(ir).into_iter().collect() };
    let mut taken: FxHashSet<_> = ir.dialects().iter().map(|dialect| dialect.name).collect();
    for &dialect in &dialects {
        let name = ops::bare_name(dialect, ir);
        if !taken.insert(name) {
            return Err(dialect.error(ir, format!("defines '{name}', but there is already such a dialect")));
        }
        loader.bases.extend(children(dialect, ir).filter_map(|op| base_name(op, ir)));
    }
    let read = |&dialect: &Op| {
        let definitions = children(dialect, ir).filter(|op| op.cast::<Definition>(ir).is_some());
        definitions.map(|op| Ok((op, loader.rules(op)?))).collect()
    };
    let all: Vec<_> = dialects.iter().map(read).collect::<Result<_>>()?;
    Ok(dialects.into_iter().zip(all).map(|(dialect, definitions)| define(ir, dialect, definitions)).collect())
}

fn children(op: Op, ir: &Ir) -> impl Iterator<Item = Op> {
    Definition(op).body(ir).ops(ir)
}

fn full_name(definition: Op, ir: &Ir) -> String {
    let dialect = definition.parent_op(ir).map_or("", |dialect| ops::bare_name(dialect, ir));
    format!("{dialect}.{}", ops::bare_name(definition, ir))
}

/// `!dialect.name` or `#dialect.name`, if the op defines a type or an attribute.
fn base_name(op: Op, ir: &Ir) -> Option<String> {
    let (_, sigil) = [(&ops::TYPE, '!'), (&ops::ATTRIBUTE, '#')].into_iter().find(|(def, _)| op.is(ir, def))?;
    Some(format!("{sigil}{}", full_name(op, ir)))
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn define(ir: &Ir, dialect: Op, definitions: Vec<(Op, Rules)>) -> &'static Dialect {
    let (mut operations, mut types, mut attrs) = (Vec::new(), Vec::new(), Vec::new());
    for (op, rules) in definitions {
        let (name, rules) = (&*full_name(op, ir).leak(), leak(rules));
        if op.is(ir, &ops::OPERATION) {
            operations.push(leak(defined::op(name, rules)));
        } else if op.is(ir, &ops::TYPE) {
            types.push(leak(defined::item(name, rules)));
        } else if op.is(ir, &ops::ATTRIBUTE) {
            attrs.push(leak(defined::item(name, rules)));
        }
    }
    let empty = Dialect::new(ops::bare_name(dialect, ir).to_owned().leak());
    leak(Dialect { ops: leak([&*operations.leak()]), types: types.leak(), attrs: attrs.leak(), ..empty })
}

struct Loader<'a> {
    ir: &'a Ir,
    symbols: SymbolTables,
    /// The names that `irdl.base` may give.
    bases: FxHashSet<String>,
}

/// The position of each constraint of a definition.
#[derive(Default)]
struct Ids(FxHashMap<Value, Id>);

impl Ids {
    fn of(&self, values: &[Value]) -> Result<Vec<Id>> {
        let ids: Option<_> = values.iter().map(|value| self.0.get(value).copied()).collect();
        ids.ok_or_else(|| error!("can use only the IRDL constraints of its own definition"))
    }
}

impl Loader<'_> {
    fn rules(&mut self, definition: Op) -> Result<Rules> {
        let (mut rules, mut ids) = (Rules::default(), Ids::default());
        for op in children(definition, self.ir) {
            self.add(op, &mut rules, &mut ids).map_err(|error| op.blame(self.ir, error))?;
        }
        Ok(rules)
    }

    fn add(&mut self, op: Op, rules: &mut Rules, ids: &mut Ids) -> Result {
        let ir = self.ir;
        match op.name(ir) {
            "irdl.parameters" => rules.parameters = entries(op, ir, ids)?,
            "irdl.operands" => rules.operands = entries(op, ir, ids)?,
            "irdl.results" => rules.results = entries(op, ir, ids)?,
            "irdl.attributes" => rules.attributes = entries(op, ir, ids)?,
            "irdl.regions" => rules.regions = regions(op, ir, ids)?,
            "irdl.region" => {}
            _ => {
                rules.constraints.push(self.constraint(op, ids.of(op.operands(ir))?)?);
                ids.0.insert(op.value(ir), rules.constraints.len() - 1);
            }
        }
        Ok(())
    }

    fn constraint(&mut self, op: Op, inner: Vec<Id>) -> Result<Constraint> {
        let ir = self.ir;
        Ok(match op.name(ir) {
            "irdl.any" => Constraint::Any,
            "irdl.is" => Constraint::Is(spell(ir, ops::Is(op).expected(ir))),
            "irdl.any_of" => Constraint::AnyOf(inner),
            "irdl.all_of" => Constraint::AllOf(inner),
            "irdl.c_pred" => Constraint::Predicate(ops::Predicate(op).pred(ir).into()),
            "irdl.base" => Constraint::Base(self.base(op)?, None),
            "irdl.parametric" => Constraint::Base(self.base(op)?, Some(inner)),
            _ => bail!("has no meaning in a definition"),
        })
    }

    fn base(&mut self, op: Op) -> Result<String> {
        let ir = self.ir;
        if let Some(name) = ops::referenced(op, ir, &mut self.symbols)?.and_then(|target| base_name(target, ir)) {
            return Ok(name);
        }
        let name = ops::Base(op).base_name(ir).unwrap_or_default();
        ensure!(self.bases.contains(name), "names '{name}', which no dialect defines");
        Ok(name.into())
    }
}

fn entries(list: Op, ir: &Ir, ids: &Ids) -> Result<Vec<Entry>> {
    let variadicities = variadicities(list, ir).into_iter().chain(std::iter::repeat(Variadicity::Single));
    let all = names(list, ir).into_iter().zip(ids.of(list.operands(ir))?).zip(variadicities);
    Ok(all.map(|((name, constraint), variadicity)| Entry { name: name.into(), constraint, variadicity }).collect())
}

fn regions(list: Op, ir: &Ir, ids: &Ids) -> Result<Vec<RegionRule>> {
    let rule = |(name, value): (&str, &Value)| {
        let Some(region) = value.defined_by(ir, &ops::REGION).map(ops::RegionRule) else {
            bail!("needs '{name}' to come from an 'irdl.region'")
        };
        let arguments = region.constrained(ir).then(|| ids.of(region.arguments(ir))).transpose()?;
        Ok(RegionRule { name: name.into(), arguments, blocks: region.blocks(ir) })
    };
    names(list, ir).into_iter().zip(list.operands(ir)).map(rule).collect()
}
