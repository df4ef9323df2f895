//! The hooks of ops, types and attributes that were defined in IRDL.

use irpad_ir::def::{Arity, Field, SEGMENT_SIZES};
use irpad_ir::prelude::*;

use crate::constraints::{Constraint, Id, Matcher};
use crate::syntax::Variadicity;

/// One entry of a list such as `irdl.operands`.
pub struct Entry {
    pub name: String,
    pub constraint: Id,
    pub variadicity: Variadicity,
}

pub struct RegionRule {
    pub name: String,
    pub arguments: Option<Vec<Id>>,
    pub blocks: Option<i64>,
}

/// What one definition asks for.
#[derive(Default)]
pub struct Rules {
    pub constraints: Vec<Constraint>,
    pub parameters: Vec<Entry>,
    pub operands: Vec<Entry>,
    pub results: Vec<Entry>,
    pub attributes: Vec<Entry>,
    pub regions: Vec<RegionRule>,
}

static UNCONSTRAINED: Schema = Schema {
    operands: &[Field { name: "operands", arity: Arity::Variadic, rule: ANY }],
    results: &[Field { name: "results", arity: Arity::Variadic, rule: ANY }],
    regions: &[Field { name: "regions", arity: Arity::Variadic, rule: Blocks::Any }],
    successors: &[Field { name: "successors", arity: Arity::Variadic, rule: () }],
    ..Schema::EMPTY
};

pub fn op(name: &'static str, rules: &'static Rules) -> OpDef {
    OpDef::new(name, &UNCONSTRAINED).summary("Defined in IRDL.").verify(verify_op).with(rules)
}

pub fn item(name: &'static str, rules: &'static Rules) -> ItemDef {
    let body = ItemBody::Custom(
        |p| if p.at("<") { p.list("<>", Parser::attr) } else { Ok(Params::new()) },
        |p, parameters| {
            if !parameters.is_empty() {
                p.text("<").separated(parameters, |p, &parameter| p.attr(parameter)).text(">");
            }
        },
    );
    ItemDef { extension: Some(rules), ..ItemDef::new(name, body).verify(verify_item) }
}

fn verify_item(cx: &Context, item: &Item) -> Result {
    let rules = item.def.extension.and_then(|rules| (rules as &dyn std::any::Any).downcast_ref::<Rules>());
    let check = |rules: &Rules| {
        let (wanted, given) = (rules.parameters.len(), item.params.len());
        ensure!(wanted == given, "needs {}, but has {given}", count(wanted, "parameter"));
        let mut matcher = Matcher::new(cx, &rules.constraints);
        rules.parameters.iter().zip(&item.params).try_for_each(|(entry, &parameter)| {
            matcher.check(entry.constraint, parameter, format_args!("the parameter '{}'", entry.name))
        })
    };
    rules.map_or(Ok(()), check).map_err(|error| error!("'{}' {}", item.def.name, error.message))
}

fn verify_op(op: Op, ir: &Ir) -> Result {
    let Some(rules) = op.interface::<Rules>(ir) else { return Ok(()) };
    let mut matcher = Matcher::new(ir, &rules.constraints);
    for Entry { name, constraint, .. } in &rules.attributes {
        let attr = op.attr(ir, name).ok_or_else(|| error!("needs the attribute '{name}'"))?;
        matcher.check(*constraint, attr, format_args!("the attribute '{name}'"))?;
    }
    for (what, segments, entries, values) in [
        ("operand", SEGMENT_SIZES, &rules.operands, op.operands(ir)),
        ("result", "resultSegmentSizes", &rules.results, op.results(ir)),
    ] {
        let sizes = match entries.iter().filter(|entry| entry.variadicity != Variadicity::Single).count() {
            0 | 1 => implied_sizes(entries, values.len(), what)?,
            _ => given_sizes(op, ir, segments, entries, values.len())?,
        };
        let owners = entries.iter().zip(sizes).flat_map(|(entry, size)| std::iter::repeat_n(entry, size));
        for (Entry { name, constraint, .. }, value) in owners.zip(values) {
            matcher.check(*constraint, ir.type_attr(value.ty(ir)), format_args!("the {what} '{name}'"))?;
        }
    }
    let (wanted, given) = (rules.regions.len(), op.regions(ir).len());
    ensure!(wanted == given, "needs {}, but has {given}", count(wanted, "region"));
    rules
        .regions
        .iter()
        .zip(op.regions(ir))
        .try_for_each(|(rule, &region)| check_region(ir, &mut matcher, rule, region))
}

/// How many values each entry has, when at most one can vary.
fn implied_sizes(entries: &[Entry], len: usize, what: &str) -> Result<Vec<usize>> {
    let varying = entries.iter().map(|entry| entry.variadicity).find(|&given| given != Variadicity::Single);
    let fixed = entries.len() - usize::from(varying.is_some());
    match varying {
        None => ensure!(len == fixed, "needs {}, but has {len}", count(fixed, what)),
        Some(Variadicity::Optional) => {
            ensure!(len == fixed || len == fixed + 1, "needs {fixed} or {}, but has {len}", count(fixed + 1, what));
        }
        Some(_) => ensure!(len >= fixed, "needs at least {}, but has {len}", count(fixed, what)),
    }
    Ok(entries.iter().map(|entry| if entry.variadicity == Variadicity::Single { 1 } else { len - fixed }).collect())
}

/// How many values each entry has, by the attribute `segments`.
fn given_sizes(op: Op, ir: &Ir, segments: &str, entries: &[Entry], len: usize) -> Result<Vec<usize>> {
    let sizes = op.attr(ir, segments).and_then(|sizes| sizes.as_i32_array(ir));
    let Some(sizes) = sizes.filter(|sizes| sizes.len() == entries.len()) else {
        bail!("needs '{segments}' to be an array<i32> of {} sizes", entries.len())
    };
    for (Entry { name, variadicity, .. }, size) in entries.iter().zip(sizes) {
        let allowed = match variadicity {
            Variadicity::Single => 1..=1,
            Variadicity::Optional => 0..=1,
            Variadicity::Variadic => 0..=i32::MAX,
        };
        ensure!(
            allowed.contains(size),
            "cannot have {} for '{name}', which is {}",
            count(size, "value"),
            variadicity.word()
        );
    }
    let total: i64 = sizes.iter().map(|&size| i64::from(size)).sum();
    ensure!(total == len as i64, "has {}, but '{segments}' adds up to {total}", count(len, "value"));
    Ok(sizes.iter().map(|&size| size as usize).collect())
}

fn check_region(ir: &Ir, matcher: &mut Matcher, rule: &RegionRule, region: Region) -> Result {
    let (name, blocks, given) = (&rule.name, region.blocks(ir).count() as i64, region.arguments(ir));
    let wanted = rule.blocks.unwrap_or(blocks);
    ensure!(wanted == blocks, "needs {} in the region '{name}', but has {blocks}", count(wanted, "block"));
    let Some(wanted) = &rule.arguments else { return Ok(()) };
    let needed = count(wanted.len(), "argument");
    ensure!(wanted.len() == given.len(), "needs {needed} in the region '{name}', but has {}", given.len());
    wanted.iter().zip(given).enumerate().try_for_each(|(position, (&constraint, argument))| {
        let ty = ir.type_attr(argument.ty(ir));
        matcher.check(constraint, ty, format_args!("argument {position} of the region '{name}'"))
    })
}
