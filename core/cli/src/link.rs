//! `irpad link`.

use irpad_ir::prelude::*;
use irpad_protocol::flags::{self, Flag};
use irpad_protocol::{Pad, link};

use crate::arguments::{Arguments, Command};
use crate::{Exit, io};

pub static COMMAND: Command = Command {
    name: "link",
    usage: "[PASSES] --base=URL [FILE|-] [AFTER]",
    summary: "Prints a link that opens the IR and the passes in the playground.",
    flags: &[
        ("base", "URL", "The playground's address"),
        ("entry", "NAME", "The function to run"),
        ("input", "FILE.npy|LITERAL", "Its next argument"),
        ("o", "FILE", "Write a .irpad file in place of a link, which has no limit on its length"),
        ("decode", "URL|FILE", "Print the IR of a link or a .irpad file, with its flags as a RUN line"),
    ],
    most_files: 2,
    run,
};

fn run(arguments: &Arguments) -> Exit {
    if let Some(link) = arguments.value("decode") {
        return decode(link, &arguments.options.limits);
    }
    let (base, file) = (arguments.value("base"), arguments.value("o"));
    if base.is_none() && file.is_none() {
        return Err(error!("'link' needs --base, -o or --decode").into());
    }
    let read = |path: &str| io::read(path, &arguments.options.limits);
    let source = read(arguments.file())?;
    let kept = arguments.engine_flags.iter().filter(|flag| flag.0 != "irdl-file");
    let flags: Vec<_> = kept.cloned().map(|(name, value)| Flag { name, value }).collect();
    let pad = Pad {
        source: source.text.as_str().into(),
        after: arguments
            .files
            .get(1)
            .map(|path| read(path))
            .transpose()?
            .map_or("".into(), |it| it.text.as_str().into()),
        irdl: arguments.irdl.as_ref().map_or("", |irdl| &irdl.text).into(),
        flags: flags::join(&flags).into(),
        entry: arguments.value("entry").map(Into::into),
        inputs: crate::run::inputs(arguments)?.into(),
        check: arguments.files.len() == 2,
        ..Pad::default()
    };
    let fragment = io::reported(&source, link::encode(&pad).map_err(|why| vec![error!("{why}")]))?;
    match (file, base.and_then(|base| base.split('#').next())) {
        (Some(file), _) => io::write(file, fragment),
        (_, Some(base)) if fragment.len() <= link::MAX_LENGTH => io::write("-", format!("{base}#{fragment}\n")),
        _ => {
            let error =
                error!("the link would have {} characters, and the limit is {}", fragment.len(), link::MAX_LENGTH);
            io::reported(&source, Err(vec![error.note("-o pad.irpad writes a file that the playground opens")]))
        }
    }
}

fn decode(link: &str, limits: &Limits) -> Exit {
    let source = if link.ends_with(".irpad") { io::read(link, limits)? } else { Source::new("<link>", link).into() };
    let pad = io::reported(&source, link::decode(&source.text).map_err(|why| vec![error!("{why}")]))?;
    let mut text = String::new();
    if !pad.flags.is_empty() && flags::implied(&pad.source).as_deref() != Some(&pad.flags) {
        text = format!("// RUN: irpad opt {} %s\n", pad.flags.replace('\n', " "));
    }
    text += &pad.source;
    for (name, other) in [("After", &pad.after), ("IRDL", &pad.irdl)].into_iter().filter(|tab| !tab.1.is_empty()) {
        text += &format!("\n// -----\n// The {name} tab:\n{other}");
    }
    io::write("-", text)
}
