//! The `irpad` command: a thin shell over `irpad-engine`.

mod arguments;
mod check;
mod expectations;
mod help;
mod io;
mod link;
mod opt;
mod reduce;
mod run;

use std::process::ExitCode;

use arguments::Command;
use irpad_ir::Diagnostic;

#[rustfmt::skip]
static COMMANDS: &[&Command] = &[
    &opt::COMMAND,
    &run::COMMAND,
    &check::COMMAND,
    &reduce::COMMAND,
    &link::COMMAND,
];

/// Why a command stopped.
enum Failure {
    /// The input is at fault, and the diagnostics were printed: status 1.
    Reported,
    /// The command line is at fault: status 2.
    Usage(Diagnostic),
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Failure {
        Failure::Usage(error)
    }
}

type Exit<T = ()> = Result<T, Failure>;

fn dispatch(words: &[String]) -> Exit {
    let name = words.first().map_or("", String::as_str);
    let command = COMMANDS.iter().copied().find(|command| command.name == name);
    let asks_for = |flag: &str| words.iter().any(|word| word.starts_with('-') && word.trim_start_matches('-') == flag);
    match command {
        _ if asks_for("help") || asks_for("h") || name == "help" => io::write("-", help::text(command)),
        _ if asks_for("version") => io::write("-", concat!("irpad ", env!("CARGO_PKG_VERSION"), "\n")),
        Some(command) => (command.run)(&command.arguments(&words[1..])?.with_irdl()?),
        None if name.is_empty() => Err(irpad_ir::error!("a command is missing").into()),
        None => {
            Err(irpad_ir::error!("there is no command '{name}'").suggest(name, COMMANDS.iter().map(|c| c.name)).into())
        }
    }
}

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into()).collect();
    match dispatch(&words) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Reported) => ExitCode::from(1),
        Err(Failure::Usage(error)) => {
            let hint =
                error.suggestion.as_ref().map_or("see 'irpad --help'".into(), |near| format!("did you mean '{near}'?"));
            io::log(&format!("irpad: error: {}; {hint}\n", error.message));
            ExitCode::from(2)
        }
    }
}
