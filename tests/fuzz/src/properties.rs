//! What must hold of every input.

use std::rc::Rc;

use irpad_engine::check::check;
use irpad_engine::evaluate::{Model, functions};
use irpad_engine::{Options, Outcome, Program, registry};
use irpad_ir::prelude::*;
use irpad_protocol::Call;

use crate::Dice;

/// Small limits, so that reaching one is quick.
fn options(flags: &str) -> Options {
    let limits = Limits {
        integer_bits: 1 << 10,
        folded_elements: 1 << 16,
        ops: 20_000,
        steps: 200_000,
        memory_bytes: 1 << 24,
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

/// What is printed, in either form, reads back as what prints the same. Reading simplifies affine expressions further.
fn reads_back(program: &Program, options: &Options) {
    for generic in [false, true] {
        let style = PrintOptions { generic, ..PrintOptions::default() };
        let Ok(printed) = program.print(style) else { return };
        match read(&printed.text, options).and_then(|again| again.print(style)) {
            Ok(again) => assert!(
                again.text == printed.text || printed.text.contains("affine"),
                "reads back as\n{}\nfrom\n{}",
                again.text,
                printed.text
            ),
            Err(errors) => assert!(is_limit(&errors), "does not read back: {}\n{}", messages(&errors), printed.text),
        }
    }
}

fn run_all(program: Program) {
    let program = Rc::new(program);
    for function in functions(&program.ir, program.root).into_iter().take(4) {
        let mut model = Model::new(program.clone(), function);
        if model.run().is_ok() {
            _ = model.results();
        }
    }
}

/// The text is refused with a located error, or it reads back, runs, and goes through some passes. A generic pass
/// keeps it valid, unless it was warned of.
pub fn survives(text: &str, dice: &mut Dice) {
    let Ok(mut program) = read(text, &options("")) else { return };
    let is_sloppy = !program.ir.take_notices().is_empty();
    reads_back(&program, &options(""));
    run_all(program.clone());
    let is_used = |dialect: &&str| text.contains(&format!("{dialect}."));
    let (generic, special): (Vec<&PassDef>, Vec<_>) =
        registry::passes().iter().partition(|pass| pass.dialects.is_empty());
    let special: Vec<_> = special.into_iter().filter(|pass| pass.dialects.iter().any(is_used)).collect();
    for _ in 0..3 {
        let pass = match dice.below(3) {
            0 => generic.iter().find(|pass| pass.name == "canonicalize").copied(),
            1 => dice.any(generic.iter().copied()),
            _ => dice.any(special.iter().copied()),
        };
        let Some(pass) = pass else { continue };
        if let Err(errors) = program.run(&options(&format!("--{}", pass.name)).pipeline.steps[0]) {
            let is_excused = is_sloppy || !pass.dialects.is_empty() || is_limit(&errors);
            assert!(is_excused, "--{} fails: {}\n{text}", pass.name, messages(&errors));
            return;
        }
    }
    reads_back(&program, &options(""));
    run_all(program);
}

/// The program is valid, every pass keeps it so, and none changes its results.
pub fn keeps_results(text: &str, flags: &str) {
    let options = options(flags);
    let stops = match read(text, &options).and_then(|program| program.stops(&options)) {
        Ok(stops) => stops.into_iter().map(|stop| stop.1).collect::<Vec<_>>(),
        Err(errors) => return assert!(is_limit(&errors), "{flags}: {}\n{text}", messages(&errors)),
    };
    stops.iter().for_each(|stop| reads_back(stop, &options));
    if let Some(difference) = check(&stops, &Call::default(), &mut |_| {}).verdict.difference {
        panic!("{flags} changes the results at stop {}: {:?}\n{text}", difference.stop, difference.details);
    }
}
