//! Control flow, tuples, tokens and composites.

use irpad_eval::Eval;
use irpad_ir::interfaces::function;
use irpad_ir::prelude::*;

use super::{computes, nests};
use crate::eval::control as eval;
use crate::rules::*;
use crate::shape::least_specific;
use crate::syntax::regions::{WHILE_FITS, parse_while, print_while};
use crate::syntax::{OPTIONAL_REGIONS, PAIRWISE_TYPES, SAME_TYPE, TUPLE_TYPE};
use crate::types::*;

schema! {
    Return {
        operands { values[]: CARRIED }
        syntax "$values attr-dict (`:` type($values)^)?"
    }
    If {
        operands { pred: PREDICATE }
        results { outputs[]: CARRIED }
        regions { true_branch: Blocks::One, false_branch: Blocks::One }
    }
    Case {
        operands { choice: SCALAR_I32 }
        results { outputs[]: CARRIED }
        regions { branches[]: Blocks::One }
    }
    While {
        operands { inits[]: CARRIED }
        results { outputs[]: CARRIED }
        regions { cond: Blocks::One, body: Blocks::One }
    }
    Tuple {
        operands { fields[]: CARRIED }
        results { result: TUPLE }
        syntax "operands attr-dict `:` custom<TupleType>()" directives [&TUPLE_TYPE]
    }
    GetTupleElement {
        operands { tuple: TUPLE }
        results { result: CARRIED }
        properties { position as "index": I32Attr }
        syntax "$tuple `[` $position `]` attr-dict `:` functional-type(operands, results)"
    }
    AfterAll {
        operands { inputs[]: TOKEN }
        results { result: TOKEN }
        syntax "operands attr-dict `:` custom<SameType>()" directives [&SAME_TYPE]
    }
    CreateToken {
        results { output: TOKEN }
        syntax "attr-dict `:` type(results)"
    }
    OptimizationBarrier {
        operands { inputs[]: BARRED }
        results { outputs[]: BARRED }
        syntax "attr-dict ($inputs^ `:` custom<PairwiseTypes>()):(`(` `)`)?" directives [&PAIRWISE_TYPES]
    }
    Composite {
        operands { inputs[]: FOREIGN }
        results { outputs[]: FOREIGN }
        properties {
            label as "name": StrAttr,
            composite_attributes[?]: DictAttr = "{}",
            decomposition: FlatSymbolAttr,
            version[?]: I32Attr = "0",
        }
        regions { bodies[]: Blocks::Any }
        syntax "$label $inputs `` custom<OptionalRegions>($bodies) attr-dict `:` functional-type(operands, results)"
            directives [&OPTIONAL_REGIONS]
    }
}

const BARRED: Rule = Rule::OneOf(&[VALUES, TOKEN, TUPLE, BUFFER, FUTURE]);
/// What can be handed to code that StableHLO does not define.
pub(super) const FOREIGN: Rule = Rule::OneOf(&[TENSOR, CARRIED]);

ops! {
    /// Ends a region with its results.
    RETURN = OpDef::new("stablehlo.return", Return::SCHEMA).returns_to(&[]);
    /// Runs one of two regions.
    IF = nests("stablehlo.if", If::SCHEMA, |op, q| branches(["C1", "C2", "C3"], op, q)).with(&Eval(eval::choose));
    /// Runs the region with the given number, or the last one if there is none.
    CASE = nests("stablehlo.case", Case::SCHEMA, |op, q| branches(["C2", "C3", "C4"], op, q)).with(&Eval(eval::choose));
    /// Runs a region on its own results for as long as a condition holds.
    WHILE = nests("stablehlo.while", While::SCHEMA, repeat)
        .speculatable(|_, _| false)
        .syntax(parse_while, print_while)
        .with(&WHILE_FITS)
        .names(name_carried)
        .with(&Eval(eval::repeat));
    /// Makes a tuple.
    TUPLE_OP = computes("stablehlo.tuple", Tuple::SCHEMA, tuple).with(&Eval(eval::tuple));
    /// One field of a tuple.
    GET_TUPLE_ELEMENT =
        computes("stablehlo.get_tuple_element", GetTupleElement::SCHEMA, field).with(&Eval(eval::field));
    /// A token that comes after all the given ones.
    AFTER_ALL = OpDef::new("stablehlo.after_all", AfterAll::SCHEMA).pure().with(&Eval(eval::token));
    /// A new token. Deprecated for `after_all`.
    CREATE_TOKEN = OpDef::new("stablehlo.create_token", CreateToken::SCHEMA).pure().with(&Eval(eval::token));
    /// Hands on its operands, and keeps a compiler from moving work across it.
    OPTIMIZATION_BARRIER = computes("stablehlo.optimization_barrier", OptimizationBarrier::SCHEMA, barrier)
        .with(&Eval(eval::hand_on));
    /// A named operation that means what its decomposition, a function, does.
    COMPOSITE = OpDef::new("stablehlo.composite", Composite::SCHEMA)
        .verify_symbols(verify_composite)
        .with(&Eval(|op, c| {
            c.call_symbol(op, c.ir.symbol_attr(Composite(op).decomposition(c.ir)), op.operands(c.ir))
        }));
}

fn name_carried(op: Op, ir: &Ir, name: &mut dyn FnMut(Value, &str)) {
    op.regions(ir).iter().flat_map(|region| region.arguments(ir)).for_each(|&argument| name(argument, "iterArg"));
}

/// `ids` are the constraints on the branches' arguments, on their results, and on the op's results.
fn branches(ids: [&str; 3], op: Op, q: &Query) -> Result<Types> {
    require!("C1", !op.regions(q).is_empty(), "needs at least one branch");
    let first = types_of(q, op.regions(q)[0].yielded(q));
    let mut types = first.clone();
    for (position, branch) in op.regions(q).iter().enumerate() {
        let (arguments, returned) = (branch.arguments(q).len(), types_of(q, branch.yielded(q)));
        require!(ids[0], arguments == 0, "has {} in branch {position}, but passes none", count(arguments, "argument"));
        same_types(ids[1], q, "every branch to return", &returned, &first)?;
        types.iter_mut().zip(returned).for_each(|(known, ty)| *known = least_specific(q, *known, ty));
    }
    gives_all(ids[2], op, q, types)
}

fn repeat(op: Op, q: &Query) -> Result<Types> {
    let (carried, cond, body) = (types_of(q, op.operands(q)), While(op).cond(q), While(op).body(q));
    same_types("C1", q, "a condition that takes", &q.types_of(cond.arguments(q)), &carried)?;
    decides("C1", q, "a condition that returns", cond)?;
    same_types("C2", q, "a body that takes", &q.types_of(body.arguments(q)), &carried)?;
    same_types("C2", q, "a body that returns", &q.types_of(body.yielded(q)), &carried)?;
    gives_all("C3", op, q, carried)
}

fn tuple(op: Op, q: &Query) -> Result<Types> {
    gives("C1", op, q, q.tuple_type(&types_of(q, op.operands(q))))
}

fn field(op: Op, q: &Query) -> Result<Types> {
    let (fields, position) =
        (q.type_of(op.operand(q, 0)).as_tuple(q).unwrap_or_default(), GetTupleElement(op).position(q));
    in_range("C1", "index", &[position], fields.len())?;
    gives("C2", op, q, fields[position as usize])
}

fn barrier(op: Op, q: &Query) -> Result<Types> {
    gives_all("C1", op, q, types_of(q, op.operands(q)))
}

fn verify_composite(op: Op, ir: &Ir, symbols: &mut SymbolTables) -> Result {
    let name = Composite(op).label(ir);
    let is_word = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "_$-".contains(c));
    let is_namespaced =
        name.contains('.') && name.split('.').all(is_word) && !name.starts_with(|c: char| c.is_ascii_digit());
    require!("C1", is_namespaced, "needs a name with a namespace, such as \"my.op\", not \"{name}\"");
    let callee = under("C2", symbols.require(ir, op, &[Composite(op).decomposition(ir)]))?;
    let takes_them = function::signature(callee, ir).is_some_and(|(inputs, _)| inputs == &op.operand_types(ir)[..]);
    under(if takes_them { "C4" } else { "C3" }, function::check_call(op, ir, op.operands(ir), callee))
}
