//! Canonicalization keeps the value of small integer expressions, for every input of 1 to 4 bits.

use std::rc::Rc;

use irpad_engine::evaluate::Model;
use irpad_engine::exec::{Sign, Tensor};
use irpad_engine::{Options, Program};
use irpad_fuzz::programs::{INTEGER_OPS, PREDICATES};
use irpad_ir::Source;

/// The result on each pair of inputs; `None` where it is undefined or poison.
fn table(program: &Rc<Program>, width: u32) -> Vec<Option<String>> {
    let mut model = Model::of_entry(program.clone(), None).unwrap();
    let result = |pair: i64| {
        model.set_tensor(0, &Tensor::from(pair >> width), Sign::Unsigned).unwrap();
        model.set_tensor(1, &Tensor::from(pair % (1 << width)), Sign::Unsigned).unwrap();
        model.run().ok()?;
        let tensor = model.results().unwrap().remove(0).tensor;
        tensor.is_defined().then(|| tensor.element_text(0, Sign::Signed))
    };
    (0..1 << (2 * width)).map(result).collect()
}

/// Returns whether the pass changed anything.
fn check(width: u32, body: &str, result: &str) -> bool {
    let text = format!("func.func @main(%x: T, %y: T) -> {result} {{\n{body}\nreturn %r : {result}\n}}");
    let source = Rc::new(Source::new("input", text.replace('T', &format!("i{width}"))));
    let mut options = Options::default();
    options.set("canonicalize", None).unwrap();
    let stops = Program::read(&source, source.span(), &options).unwrap().stops(&options).unwrap();
    let (before, after) = (&stops[0].1, &stops[1].1);
    for (pair, (old, new)) in table(before, width).into_iter().zip(table(after, width)).enumerate() {
        assert!(old.is_none() || old == new, "inputs {pair:#b} gave {old:?}, and now {new:?}, in\n{}", source.text);
    }
    !Rc::ptr_eq(before, after)
}

fn constants(width: u32) -> Vec<String> {
    (0..1 << width).map(|value| format!("%c = arith.constant {value} : T")).collect()
}

#[test]
fn one_op_with_any_constant() {
    let binary = INTEGER_OPS.iter().map(|op| (format!("arith.{op}"), "T"));
    let mut changed = 0;
    for (op, result) in binary.chain(PREDICATES.iter().map(|predicate| (format!("arith.cmpi {predicate},"), "i1"))) {
        for (width, constant) in (1..=4).flat_map(|width| constants(width).into_iter().map(move |line| (width, line))) {
            for operands in ["%x, %c", "%c, %x", "%c, %c", "%x, %x"] {
                changed += usize::from(check(width, &format!("{constant}\n%r = {op} {operands} : T"), result));
            }
        }
    }
    assert!(changed > 1000);
}

#[test]
fn two_ops_that_share_an_operand() {
    let mut changed = 0;
    for (first, second) in INTEGER_OPS.iter().flat_map(|first| INTEGER_OPS.iter().map(move |second| (first, second))) {
        for (width, operands) in
            (1..=4).flat_map(|width| ["%t, %x", "%t, %y", "%x, %t", "%y, %t"].map(|it| (width, it)))
        {
            changed += usize::from(check(
                width,
                &format!("%t = arith.{first} %x, %y : T\n%r = arith.{second} {operands} : T"),
                "T",
            ));
        }
    }
    assert!(changed > 20);
}
