//! The ops of IRDL and their rules.

use irpad_ir::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::{BASE_OR_NAME, BODY, ENTRIES, NAMED, NamesAttr, VariadicitiesAttr, names};

pub static CONSTRAINT_TYPE: ItemDef = ItemDef::new("irdl.attribute", ItemBody::None);
pub static REGION_TYPE: ItemDef = ItemDef::new("irdl.region", ItemBody::None);

const CONSTRAINT: Rule = Rule::Item(&CONSTRAINT_TYPE);

schema! {
    Definition {
        properties { sym_name: SymbolNameAttr }
        regions { body: Blocks::One }
        syntax "$sym_name attr-dict-with-keyword custom<Body>($body)" directives [&BODY]
    }
    Parameters {
        operands { args[]: CONSTRAINT }
        properties { names: NamesAttr }
        syntax "`` custom<Named>($args, $names) attr-dict" directives [&NAMED]
    }
    Values {
        operands { args[]: CONSTRAINT }
        properties { names: NamesAttr, variadicity: VariadicitiesAttr }
        syntax "`` custom<Named>($args, $names, $variadicity) attr-dict" directives [&NAMED]
    }
    Attributes {
        operands { args[]: CONSTRAINT }
        properties { names as "attributeValueNames": NamesAttr }
        syntax "custom<Entries>($args, $names) attr-dict" directives [&ENTRIES]
    }
    Regions {
        operands { args[]: Rule::Item(&REGION_TYPE) }
        properties { names: NamesAttr }
        syntax "`` custom<Named>($args, $names) attr-dict" directives [&NAMED]
    }
    RegionRule {
        operands { arguments[]: CONSTRAINT }
        results { output: Rule::Item(&REGION_TYPE) }
        properties { blocks[?] as "numberOfBlocks": I32Attr, constrained as "constrainedArguments": UnitAttr }
        syntax "`` (`(` $arguments $constrained^ `)`)? `` (` ` `with` `size` $blocks^)? attr-dict"
    }
    Is {
        results { output: CONSTRAINT }
        properties { expected: AnyAttr }
        syntax "$expected ` ` attr-dict"
    }
    Base {
        results { output: CONSTRAINT }
        properties { base_ref[?]: SymbolAttr, base_name[?]: StrAttr }
        syntax "custom<Base>($base_ref, $base_name) ` ` attr-dict" directives [&BASE_OR_NAME]
    }
    Parametric {
        operands { args[]: CONSTRAINT }
        results { output: CONSTRAINT }
        properties { base_type: SymbolAttr }
        syntax "$base_type `<` $args `>` ` ` attr-dict"
    }
    Anything {
        results { output: CONSTRAINT }
        syntax "attr-dict"
    }
    Combination {
        operands { args[]: CONSTRAINT }
        results { output: CONSTRAINT }
        syntax "`(` $args `)` ` ` attr-dict"
    }
    Predicate {
        results { output: CONSTRAINT }
        properties { pred: StrAttr }
        syntax "$pred ` ` attr-dict"
    }
}

const DEFINITIONS: &[&str] = &["irdl.type", "irdl.attribute", "irdl.operation"];

const fn definition(name: &'static str) -> OpDef {
    OpDef::new(name, Definition::SCHEMA)
        .is(Traits::SYMBOL.union(Traits::NO_TERMINATOR).union(Traits::NO_REGION_ARGUMENTS))
        .parents(&["irdl.dialect"])
        .verify(verify_definition)
}

const fn part_of_op(name: &'static str, schema: &'static Schema) -> OpDef {
    OpDef::new(name, schema).parents(&["irdl.operation"]).verify(verify_list)
}

const fn constraint(name: &'static str, schema: &'static Schema) -> OpDef {
    OpDef::new(name, schema).parents(DEFINITIONS)
}

ops! {
    /// Defines a dialect.
    DIALECT = definition("irdl.dialect").parents(&[]).is(Traits::ISOLATED.union(Traits::SYMBOL_TABLE));
    /// Defines a type.
    TYPE = definition("irdl.type");
    /// Defines an attribute.
    ATTRIBUTE = definition("irdl.attribute");
    /// Defines an op.
    OPERATION = definition("irdl.operation").verify_regions(verify_distinct_names);
    /// Lists the parameters of a type or an attribute.
    PARAMETERS = part_of_op("irdl.parameters", Parameters::SCHEMA).parents(&["irdl.type", "irdl.attribute"]);
    /// Lists the operands of an op.
    OPERANDS = part_of_op("irdl.operands", Values::SCHEMA);
    /// Lists the results of an op.
    RESULTS = part_of_op("irdl.results", Values::SCHEMA);
    /// Lists the attributes that an op must have.
    ATTRIBUTES = part_of_op("irdl.attributes", Attributes::SCHEMA);
    /// Lists the regions of an op.
    REGIONS = part_of_op("irdl.regions", Regions::SCHEMA);
    /// Describes a region: perhaps its arguments, perhaps its number of blocks.
    REGION = part_of_op("irdl.region", RegionRule::SCHEMA).verify(verify_region);
    /// Accepts exactly one type or attribute.
    IS = constraint("irdl.is", Is::SCHEMA).pure();
    /// Accepts one kind of type or attribute, whatever its parameters.
    BASE = constraint("irdl.base", Base::SCHEMA).verify(verify_base).verify_symbols(verify_base_symbol);
    /// Accepts a type or attribute defined in IRDL whose parameters meet these constraints.
    PARAMETRIC = constraint("irdl.parametric", Parametric::SCHEMA).pure().verify_symbols(verify_base_symbol);
    /// Accepts any type or attribute, but the same one at each use.
    ANYTHING = constraint("irdl.any", Anything::SCHEMA);
    /// Accepts what at least one of the constraints accepts.
    ANY_OF = constraint("irdl.any_of", Combination::SCHEMA).verify(verify_combination);
    /// Accepts what all the constraints accept.
    ALL_OF = constraint("irdl.all_of", Combination::SCHEMA).verify(verify_combination);
    /// A constraint written in C++, which cannot be checked here.
    C_PRED = OpDef::new("irdl.c_pred", Predicate::SCHEMA);
}

fn check_name(name: &str) -> Result {
    ensure!(!name.is_empty(), "has an empty name");
    if let Some(wrong) = name.chars().find(|c| !matches!(c, 'a'..='z' | '0'..='9' | '_')) {
        bail!("has '{wrong}' in the name '{name}', which can hold only small letters, digits and underscores");
    }
    ensure!(
        !name.starts_with('_') && !name.contains("__"),
        "has the name '{name}', but an underscore must follow a letter or a digit"
    );
    Ok(())
}

/// The name of a definition, without the `!` or `#` that it may start with.
pub fn bare_name(op: Op, ir: &Ir) -> &str {
    let name = Definition(op).sym_name(ir).as_str(ir);
    let sigil = [(&TYPE, '!'), (&ATTRIBUTE, '#')].into_iter().find(|(def, _)| op.is(ir, def));
    sigil.and_then(|(_, sigil)| name.strip_prefix(sigil)).unwrap_or(name)
}

fn verify_definition(op: Op, ir: &Ir) -> Result {
    check_name(bare_name(op, ir))?;
    let starts_with_digit = bare_name(op, ir).starts_with(|c: char| c.is_ascii_digit());
    ensure!(!(starts_with_digit && op.is(ir, &DIALECT)), "cannot have a name that starts with a digit");
    for list in [&PARAMETERS, &OPERANDS, &RESULTS, &ATTRIBUTES, &REGIONS] {
        if let Some(second) = Definition(op).body(ir).ops(ir).filter(|inner| inner.is(ir, list)).nth(1) {
            return Err(error!("can hold only one '{}'", list.name).note_at(second.span(ir), "this is the second"));
        }
    }
    Ok(())
}

fn verify_list(op: Op, ir: &Ir) -> Result {
    let (names, constraints) = (names(op, ir), count(op.operands(ir).len(), "constraint"));
    ensure!(names.len() == op.operands(ir).len(), "has {constraints}, but {}", count(names.len(), "name"));
    if let Some(given) = op.cast::<Values>(ir).map(|values| values.variadicity(ir).len()) {
        ensure!(given == names.len(), "has {constraints}, but 'variadicity' lists {given}");
    }
    if op.is(ir, &ATTRIBUTES) {
        return Ok(());
    }
    let mut seen = FxHashSet::default();
    for name in names {
        check_name(name)?;
        ensure!(seen.insert(name), "uses the name '{name}' twice");
    }
    Ok(())
}

fn verify_distinct_names(op: Op, ir: &Ir) -> Result {
    let mut owners = FxHashMap::default();
    for list in Definition(op).body(ir).ops(ir).filter(|op| [&OPERANDS, &RESULTS, &REGIONS].contains(&op.def(ir))) {
        for name in names(list, ir) {
            if let Some(other) = owners.insert(name, list.name(ir)) {
                bail!("uses the name '{name}' in both '{other}' and '{}'", list.name(ir));
            }
        }
    }
    Ok(())
}

fn verify_region(op: Op, ir: &Ir) -> Result {
    let blocks = RegionRule(op).blocks(ir).unwrap_or(1);
    ensure!(blocks >= 1, "needs a size of 1 block or more, not {blocks}");
    Ok(())
}

fn verify_combination(op: Op, ir: &Ir) -> Result {
    ensure!(!op.operands(ir).is_empty(), "needs at least one constraint");
    Ok(())
}

fn verify_base(op: Op, ir: &Ir) -> Result {
    match (Base(op).base_ref(ir), Base(op).base_name(ir)) {
        (Some(_), None) => Ok(()),
        (None, Some(name)) if name.starts_with(['!', '#']) => Ok(()),
        (None, Some(name)) => bail!("needs a name that starts with '!' or '#', not \"{name}\""),
        _ => bail!("needs either a symbol or a name"),
    }
}

/// The definition that an `irdl.base` or `irdl.parametric` refers to, if it has a symbol. Paths start at the
/// dialect's name.
pub fn referenced(op: Op, ir: &Ir, symbols: &mut SymbolTables) -> Result<Option<Op>> {
    let Some(path) = op.properties(ir)[0].and_then(|attr| attr.as_symbol(ir)) else { return Ok(None) };
    let dialect = op.self_and_ancestors(ir).find(|op| op.is(ir, &DIALECT));
    let target = symbols.require(ir, dialect.and_then(|dialect| dialect.parent_op(ir)).unwrap_or(op), path)?;
    let is_item = target.is(ir, &TYPE) || target.is(ir, &ATTRIBUTE);
    ensure!(is_item, "must refer to an 'irdl.type' or 'irdl.attribute', not to '{}'", target.name(ir));
    Ok(Some(target))
}

fn verify_base_symbol(op: Op, ir: &Ir, symbols: &mut SymbolTables) -> Result {
    referenced(op, ir, symbols).map(drop)
}
