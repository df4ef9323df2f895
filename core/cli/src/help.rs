//! `--help`.

use irpad_engine::{Options, registry};

use crate::COMMANDS;
use crate::arguments::Command;

fn row(indent: usize, left: &str, right: &str) -> String {
    let width = 48 - indent;
    format!("{:indent$}{left:<width$} {right}\n", "")
}

fn flag_rows(flags: &[(&str, &str, &str)]) -> String {
    let left = |name: &str, value: &str| match (name.len(), value) {
        (_, "") => format!("--{name}"),
        (1, _) => format!("-{name} {value}"),
        _ => format!("--{name}={value}"),
    };
    flags.iter().map(|&(name, value, summary)| row(2, &left(name, value), summary)).collect()
}

/// The help for one command, or for all.
pub fn text(only: Option<&Command>) -> String {
    let mut text = String::new();
    for command in COMMANDS.iter().filter(|command| only.is_none_or(|only| only.name == command.name)) {
        text +=
            &format!("irpad {} {}\n  {}\n{}\n", command.name, command.usage, command.summary, flag_rows(command.flags));
    }
    text += &format!(
        "Flags of every command:\n{}\nPasses, with options as in --pass='a=1 b':\n",
        flag_rows(Options::FLAGS)
    );
    for pass in registry::passes() {
        text += &row(2, &format!("--{}", pass.name), pass.summary);
        text.extend(
            pass.options.iter().map(|option| row(6, &format!("{}={}", option.name, option.default), option.summary)),
        );
    }
    text
}
