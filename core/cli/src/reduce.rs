//! `irpad reduce`.

use std::io::{IsTerminal, Read, Seek, Write};
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use irpad_engine::reduce::{Symptom, reduce, reduce_own};
use irpad_ir::prelude::*;
use irpad_protocol::flags;
use wait_timeout::ChildExt;

use crate::arguments::{Arguments, Command};
use crate::{Exit, io};

pub static COMMAND: Command = Command {
    name: "reduce",
    usage: "[PASSES] FILE",
    summary: "Shrinks the IR and the passes while the same error, or a difference in results, remains.",
    flags: &[
        ("o", "FILE", "Write the result here"),
        ("test", "COMMAND", "Keep how this command fails instead; it gets a file as its last argument"),
        ("entry", "NAME", "The function to run"),
        ("input", "FILE.npy|LITERAL", "Its next argument"),
    ],
    most_files: 1,
    run,
};

/// How a command ends: its status, and for status 1, its first error. `None` if it runs out of time.
fn ending(
    command: &[String],
    text: &str,
    patience: Duration,
) -> std::io::Result<Option<(ExitStatus, Option<Symptom>)>> {
    let (mut input, mut log) = (tempfile::Builder::new().suffix(".mlir").tempfile()?, tempfile::tempfile()?);
    input.write_all(text.as_bytes())?;
    let mut process = std::process::Command::new(&command[0]);
    process.args(&command[1..]).arg(input.path()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(log.try_clone()?);
    let mut child = process.spawn()?;
    let Some(status) = child.wait_timeout(patience)? else {
        return child.kill().and_then(|()| child.wait()).map(|_| None);
    };
    let mut said = Vec::new();
    log.rewind().and_then(|()| log.take(1 << 20).read_to_end(&mut said))?;
    let said = String::from_utf8_lossy(&said);
    let error = said.lines().find_map(|line| line.split_once("error: ")).filter(|_| status.code() == Some(1));
    Ok(Some((status, error.map(|(_, message)| Symptom::error(message)))))
}

fn run(arguments: &Arguments) -> Exit {
    let (mut options, source) = (arguments.options.clone(), io::read(arguments.file(), &arguments.options.limits)?);
    let is_watched = std::io::stderr().is_terminal();
    let progress = &mut |news: &str| _ = is_watched.then(|| io::log(&format!("\r\x1b[K{news}")));
    let reduced = match arguments.value("test") {
        Some(_) if !options.pipeline.steps.is_empty() => {
            return Err(error!("with --test, passes go in its command").into());
        }
        Some(line) => {
            let command =
                shlex::split(line).filter(|words| !words.is_empty()).ok_or_else(|| error!("--test needs a command"))?;
            let start = Instant::now();
            let first = ending(&command, &source.text, Duration::from_secs(600));
            let first =
                first.map_err(|why| error!("cannot run '{}': {why}", command[0]))?.filter(|ending| !ending.0.success());
            let patience = 10 * start.elapsed() + Duration::from_secs(2);
            options.allow_unregistered = true;
            let test = &mut |text: &str, _: &_| ending(&command, text, patience).is_ok_and(|ending| ending == first);
            first
                .as_ref()
                .map(|_| reduce(&source.text, &mut options, test, progress))
                .ok_or_else(|| error!("there is nothing to reduce: the command does not fail on this"))
        }
        None => reduce_own(&source.text, &mut options, &crate::check::call(arguments)?, progress),
    };
    progress("");
    let reduced = io::reported(&source, reduced.map_err(|error| vec![error.at(Span::default())]))?;
    let passes = flags::join(&options.pass_flags());
    let header = if passes.is_empty() { String::new() } else { format!("// RUN: irpad opt {passes} %s\n") };
    io::write(arguments.value("o").unwrap_or("-"), header + &reduced)
}
