//! `irpad check`.

use std::rc::Rc;

use irpad_engine::check::check;
use irpad_engine::{Program, is_dump_log, read_dump_log};
use irpad_ir::prelude::*;
use irpad_protocol::Call;

use crate::arguments::{Arguments, Command};
use crate::{Exit, Failure, io};

pub static COMMAND: Command = Command {
    name: "check",
    usage: "[PASSES] FILE [AFTER]",
    summary: "Tests whether the passes, or AFTER, or the stages of a log of dumps, change the results.",
    flags: &[
        ("entry", "NAME", "The function to compare; by default main, else every public one"),
        ("input", "FILE.npy|LITERAL", "The next argument of the first input that is tried"),
    ],
    most_files: 2,
    run,
};

/// The entry and the inputs that the flags ask for.
pub fn call(arguments: &Arguments) -> Exit<Call> {
    Ok(Call { stop: 0, entry: arguments.value("entry").map(Into::into), inputs: crate::run::inputs(arguments)? })
}

fn run(arguments: &Arguments) -> Exit {
    let (options, source) = (&arguments.options, io::read(arguments.file(), &arguments.options.limits)?);
    let mut stops = match is_dump_log(&source) {
        true => io::reported(&source, read_dump_log(&source, options))?,
        false => vec![(None, io::reported(&source, Program::read(&source, source.span(), options))?)],
    };
    let last = stops.pop().ok_or_else(|| error!("the log has no IR"))?;
    let mut stops: Vec<_> = stops.into_iter().map(|(pass, program)| (pass, Rc::new(program))).collect();
    let transformed = io::reported(&source, last.1.stops(options))?;
    stops.extend(transformed.into_iter().map(|(pass, program)| (pass.map(Into::into).or(last.0.clone()), program)));
    if let Some(path) = arguments.files.get(1) {
        let after = io::read(path, &options.limits)?;
        stops.push((None, Rc::new(io::reported(&after, Program::read(&after, after.span(), options))?)));
    }
    if stops.len() < 2 {
        return Err(error!("there is only one version: give passes, a second file, or a log of dumps").into());
    }
    let programs: Vec<_> = stops.iter().map(|stop| stop.1.clone()).collect();
    let finding = check(&programs, &call(arguments)?, &mut |_| {});
    let summary = &finding.verdict.summary;
    match (&finding.verdict.difference, finding.obstacle) {
        (Some(difference), _) => {
            let (pass, program) = &stops[difference.stop as usize];
            let culprit = pass.as_ref().map_or("in this version".into(), |pass| format!("after the pass '{pass}'"));
            let error = error!("{culprit}, {summary}").at(finding.span.unwrap_or_default());
            io::report(program.ir.source(), &[difference.details.iter().fold(error, |error, line| error.note(line))]);
        }
        (None, Some(obstacle)) => {
            io::report(&source, &[obstacle.at(Span::default()).note("so nothing could be compared")])
        }
        (None, None) => return io::write("-", format!("{summary}\n")),
    }
    Err(Failure::Reported)
}
