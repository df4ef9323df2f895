//! `irpad run`.

use std::path::Path;
use std::rc::Rc;

use irpad_engine::evaluate::{Datum, Model, choose_entry, function_name, self_contained_functions};
use irpad_engine::{Program, exec::State};
use irpad_ir::prelude::*;
use irpad_protocol::{Fill, Input};

use crate::arguments::{Arguments, Command};
use crate::{Exit, Failure, io};

pub static COMMAND: Command = Command {
    name: "run",
    usage: "[PASSES] [FILE|-]",
    summary: "Runs the passes, then a function, and prints its results.",
    flags: &[
        ("entry", "NAME", "The function to run; by default main, else the only public one"),
        ("all", "", "Run every public function that takes no arguments"),
        ("input", "FILE.npy|LITERAL", "The next argument; those without one get seeded values"),
        ("seed", "N", "The seed of those values, 0 by default"),
        ("output-dir", "DIR", "Write the results here, as result0.npy, result1.npy and so on"),
    ],
    most_files: 1,
    run,
};

/// What the `--input` flags ask for.
pub fn inputs(arguments: &Arguments) -> Exit<Vec<Input>> {
    let fill = |text: &str| match text.ends_with(".npy") {
        true => io::read_bytes(text, &arguments.options.limits).map(|bytes| Fill::Npy(bytes.into())),
        false => Ok(Fill::Literal(text.into())),
    };
    arguments.values("input").map(|text| Ok(Input { fill: fill(text)?, extents: Vec::new() })).collect()
}

fn run(arguments: &Arguments) -> Exit {
    let (all, directory) = (arguments.switch("all")?, arguments.value("output-dir"));
    if let Some(flag) = ["entry", "input", "output-dir"].into_iter().find(|flag| all && arguments.value(flag).is_some())
    {
        return Err(error!("--all cannot go with --{flag}").into());
    }
    let seed =
        arguments.value("seed").map_or(Ok(0), str::parse).map_err(|_| error!("--seed takes a number below 2^32"))?;
    let (mut inputs, source) = (inputs(arguments)?, io::read(arguments.file(), &arguments.options.limits)?);
    let program =
        Rc::new(io::reported(&source, Program::read_and_transform(&source, source.span(), &arguments.options))?);
    let ir = &program.ir;
    let functions = match all {
        true => self_contained_functions(ir, program.root),
        false => vec![io::reported(
            &source,
            choose_entry(ir, program.root, arguments.value("entry")).map_err(|error| vec![error]),
        )?],
    };
    let mut diagnostics = ir.take_notices();
    if functions.is_empty() {
        diagnostics.push(error!("there is no public function without arguments to run").at(program.root.span(ir)));
    }
    for function in functions {
        let mut model = Model::new(program.clone(), function);
        inputs
            .resize(inputs.len().max(model.parameters().len()), Input { fill: Fill::Seed(seed), extents: Vec::new() });
        let outcome = call(&mut model, &inputs);
        io::write("-", model.take_printed())?;
        let prefix = if all { format!("@{} ", function_name(ir, function)) } else { String::new() };
        match (outcome, directory) {
            (Ok(results), Some(directory)) => diagnostics.extend(save(&model, &results, Path::new(directory))?),
            (Ok(results), None) => io::write("-", show(&prefix, &results))?,
            (Err(error), _) => diagnostics.push(error),
        }
    }
    io::report(&source, &diagnostics);
    if diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
        Err(Failure::Reported)
    } else {
        Ok(())
    }
}

fn call(model: &mut Model, inputs: &[Input]) -> Result<Vec<Datum>> {
    inputs.iter().enumerate().try_for_each(|(position, input)| model.set_input(position, input))?;
    model.run().map_err(|failure| failure.diagnostic)?;
    model.results()
}

fn show(prefix: &str, results: &[Datum]) -> String {
    let line = |(position, result): (usize, &Datum)| {
        let text = result.text();
        format!("{prefix}result{position}: {} ={}{text}\n", result.ty, if text.contains('\n') { '\n' } else { ' ' })
    };
    results.iter().enumerate().map(line).collect()
}

/// Writes the files, and returns what there is to say about them.
fn save(model: &Model, results: &[Datum], directory: &Path) -> Exit<Vec<Diagnostic>> {
    std::fs::create_dir_all(directory).map_err(|why| error!("cannot make '{}': {why}", directory.display()))?;
    let mut diagnostics = Vec::new();
    for (position, result) in results.iter().enumerate() {
        match result.to_npy(model.context()) {
            Ok(file) => io::write(&directory.join(format!("result{position}.npy")).to_string_lossy(), file)?,
            Err(why) => diagnostics.push(error!("result {position} cannot be written: {}", why.message)),
        }
        for (state, word) in [(State::Poison, "poison"), (State::Unwritten, "unwritten")] {
            if let found @ 1.. = result.count(state) {
                let elements = count(found, &format!("{word} element"));
                diagnostics.push(error!("result {position} has {elements}, written as zero").warning());
            }
        }
    }
    Ok(diagnostics.into_iter().map(|diagnostic| diagnostic.at(model.function().span(model.ir()))).collect())
}
