//! What must hold of every input.

use std::rc::Rc;

use irpad_engine::check::check;
use irpad_engine::evaluate::{Model, functions};
use irpad_engine::{Options, Outcome, Program, registry};
use irpad_ir::interfaces::function::signature;
use irpad_ir::prelude::*;
use irpad_ir::print::Printed;
use irpad_ir::verify::verify;
use irpad_protocol::{Difference, Fill};

use crate::Dice;

/// Small limits, so that reaching one is quick.
fn options(flags: &str) -> Options {
    let limits = Limits {
        integer_bits: 1 << 10,
        folded_elements: 1 << 16,
        ops: 20_000,
        steps: 20_000,
        memory_bytes: 1 << 15,
        output_bytes: 1 << 22,
        ..Limits::default()
    };
    let mut options = Options { allow_unregistered: true, limits, ..Options::default() };
    options.set_all(flags).unwrap_or_else(|error| panic!("{flags}: {}", error.message));
    options
}

fn read(text: &str, options: &Options) -> Outcome<Program> {
    let source = Rc::new(Source::new("input", text));
    let outcome = Program::read(&source, source.span(), options);
    for error in outcome.as_ref().err().into_iter().flatten() {
        assert!(error.span.is_some(), "an error has no place: {}\n{text}", error.message);
        error.render(&source);
    }
    outcome
}

fn messages(errors: &[Diagnostic]) -> String {
    errors.iter().map(|error| error.message.as_str()).collect::<Vec<_>>().join("\n")
}

fn is_limit(errors: &[Diagnostic]) -> bool {
    messages(errors).contains("limit")
}

/// What is printed, in either form, reads back as what prints the same. Reading simplifies affine expressions further,
/// and rounds a decimal float to an `f64`.
fn reads_back(program: &Program, options: &Options) {
    for generic in [false, true] {
        let style = PrintOptions { generic, ..PrintOptions::default() };
        let Ok(printed) = program.print(style) else { return };
        match read(&printed.text, options).and_then(|again| again.print(style)) {
            Ok(again) => assert!(
                again.text == printed.text || ["affine", "f80", "f128"].iter().any(|word| printed.text.contains(word)),
                "reads back as\n{}\nfrom\n{}",
                again.text,
                printed.text
            ),
            Err(errors) => assert!(is_limit(&errors), "does not read back: {}\n{}", messages(&errors), printed.text),
        }
    }
}

/// Runs the first few functions, and returns whether those are all, and each gave results.
fn run_all(program: &Rc<Program>) -> bool {
    let all = functions(&program.ir, program.root);
    let runs = |&&function: &&Op| {
        let mut model = Model::new(program.clone(), function);
        model.run().is_ok() && model.results().is_ok()
    };
    all.iter().take(4).filter(runs).count() == all.len()
}

/// The flag of a pass, now and then with other values for its options.
fn flag_of(pass: &PassDef, dice: &mut Dice) -> String {
    let setting = |option: &PassOption| {
        dice.one_in(4).then_some(())?;
        let values = match option.kind {
            // Failing is what this one is for.
            _ if option.name == "test-convergence" => return None,
            OptionKind::Flag => &["true", "false"][..],
            OptionKind::Int => &["0", "1", "2", "3", "-1", "9223372036854775807"],
            OptionKind::Ints => &["2", "1,3", "0,2,-1", "9223372036854775807"],
            OptionKind::Choice(choices) => choices,
            OptionKind::Text | OptionKind::Texts => return None,
        };
        Some(format!("{}={}", option.name, dice.pick(values)))
    };
    format!("--{}='{}'", pass.name, pass.options.iter().filter_map(setting).collect::<Vec<_>>().join(" "))
}

/// Makes the functions that nothing calls return the values that nothing uses, so that a wrong one shows.
fn return_unused(Program { ir, root }: &mut Program) {
    if root.regions(ir)[0]
        .pre_order(ir)
        .any(|op| op.name(ir).starts_with("func.c") || op.interface::<Call>(ir).is_some())
    {
        return;
    }
    for function in functions(ir, *root) {
        let Some((inputs, _)) = signature(function, ir).filter(|_| function.name(ir) == "func.func") else { continue };
        let Some(block) = function.regions(ir)[0].entry(ir).filter(|block| block.next(ir).is_none()) else { continue };
        let is_bare = |end: &Op| end.name(ir) == "func.return" && end.operands(ir).is_empty();
        let Some(end) = block.ops(ir).last().filter(is_bare) else { continue };
        let unused: Vec<_> = block.ops(ir).flat_map(|op| op.results(ir)).copied().filter(|v| v.is_unused(ir)).collect();
        let ty = ir.type_attr(ir.function_type(inputs, &ir.types_of(&unused)));
        let field = end.def(ir).schema.operands[0].name;
        let rw = &mut Rewriter::new(ir);
        rw.set_operands(end, field, &unused);
        rw.set_attr(function, "function_type", ty);
    }
}

/// Whether a difference needs an infinite, undefined or huge float. The rewrites of TOSA and StableHLO, such as `x * 0`
/// to `0`, take there to be none.
fn needs_extreme_floats(difference: &Difference) -> bool {
    let is_extreme = |text: &str| text.parse::<f64>().is_ok_and(|number| !number.is_finite() || number.abs() > 1e30);
    difference.inputs.iter().any(|input| matches!(&input.fill, Fill::Literal(text) if is_extreme(text)))
}

pub fn assert_same_results(stops: &[Rc<Program>], flags: &str, text: &str) {
    let is_exact = !text.contains("tosa.") && !text.contains("hlo.");
    let found = check(stops, &irpad_protocol::Call::default(), &mut |_| {}).verdict.difference;
    if let Some(difference) = found.filter(|difference| is_exact || !needs_extreme_floats(difference)) {
        panic!("{flags} changes the results at stop {}: {:?}\n{text}", difference.stop, difference.details);
    }
}

/// The text is refused with a located error, or it reads back, runs, and goes through some passes. Unless it was
/// warned of, each keeps it valid; only a pass for certain dialects may refuse it.
pub fn survives(text: &str, dice: &mut Dice) {
    goes_through_passes(text, dice, |[_, after], _, _| _ = run_all(after));
}

/// Like [`survives`], and gives `inspect` each change to IR that was not warned of, with the flag and the old text.
pub fn goes_through_passes(text: &str, dice: &mut Dice, inspect: fn(&[Rc<Program>; 2], &str, &str)) {
    let Ok(mut program) = read(text, &options("")) else { return };
    let is_sloppy = !program.ir.take_notices().is_empty();
    reads_back(&program, &options(""));
    let mut widened = program.clone();
    return_unused(&mut widened);
    if !is_sloppy && !dice.one_in(4) && verify(&widened.ir, widened.root).is_ok() {
        program = widened;
    }
    let (generic, special): (Vec<&PassDef>, Vec<_>) =
        registry::passes().iter().partition(|pass| pass.dialects.is_empty());
    let mut program = Rc::new(program);
    run_all(&program);
    for _ in 0..4 {
        let Ok(Printed { text, .. }) = program.print(PrintOptions::default()) else { return };
        let is_used = |dialect: &&str| text.contains(&format!("{dialect}."));
        let pass = match dice.below(5) {
            0 => generic.iter().find(|pass| pass.name == "canonicalize").copied(),
            1 => dice.any(generic.iter().copied()),
            _ => dice.any(special.iter().copied().filter(|pass| pass.dialects.iter().any(is_used))),
        };
        let Some(pass) = pass else { continue };
        let (flag, mut next) = (flag_of(pass, dice), Program::clone(&program));
        if let Err(errors) = next.run(&options(&flag).pipeline.steps[0]) {
            // A lowering or an inference may bring out why the program cannot run. So may a fold, where rules read
            // constant operands.
            let is_invalid = format!("{errors:?}").contains("made of it");
            let reads_constants =
                ["'stablehlo.", "'chlo.", "'tosa."].iter().any(|op| messages(&errors).starts_with(op));
            let is_refusal = match is_invalid {
                true => (reads_constants || !pass.dialects.is_empty()) && !run_all(&program),
                false => !pass.dialects.is_empty(),
            };
            assert!(is_sloppy || is_refusal || is_limit(&errors), "{flag} fails: {}\n{text}", messages(&errors));
        } else if next.ir.revision() != program.ir.revision() {
            let before = std::mem::replace(&mut program, Rc::new(next));
            reads_back(&program, &options(""));
            match is_sloppy {
                true => _ = run_all(&program),
                false => inspect(&[before, program.clone()], &flag, &text),
            }
        }
    }
}

/// The program is valid, every pass keeps it so, and none changes its results.
pub fn keeps_results(text: &str, flags: &str) {
    let options = options(flags);
    let stops = match read(text, &options).and_then(|program| program.stops(&options)) {
        Ok(stops) => stops.into_iter().map(|stop| stop.1).collect::<Vec<_>>(),
        Err(errors) => return assert!(is_limit(&errors), "{flags}: {}\n{text}", messages(&errors)),
    };
    stops.iter().for_each(|stop| reads_back(stop, &options));
    assert_same_results(&stops, flags, text);
}
