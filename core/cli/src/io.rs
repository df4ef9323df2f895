//! Files and standard streams.

use std::io::{ErrorKind, Read, Write};
use std::rc::Rc;

use irpad_engine::Outcome;
use irpad_ir::prelude::*;

use crate::{Exit, Failure};

/// Reads a file, or standard input for `-`, but not much past the limit on input.
fn bytes(path: &str, limits: &Limits) -> std::io::Result<Vec<u8>> {
    let (mut bytes, most) = (Vec::new(), limits.input_bytes + 1);
    if path == "-" {
        std::io::stdin().take(most).read_to_end(&mut bytes)?;
    } else {
        let file = std::fs::File::open(path)?;
        bytes.reserve(file.metadata()?.len().min(most) as usize + 1);
        file.take(most).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

pub fn read_bytes(path: &str, limits: &Limits) -> Exit<Vec<u8>> {
    Ok(bytes(path, limits).map_err(|why| error!("cannot read '{path}': {why}"))?)
}

pub fn read(path: &str, limits: &Limits) -> Exit<Rc<Source>> {
    let name = if path == "-" { "<stdin>" } else { path };
    String::from_utf8(read_bytes(path, limits)?).map(|text| Rc::new(Source::new(name, text))).map_err(|invalid| {
        let (bytes, end) = (invalid.as_bytes(), invalid.utf8_error().valid_up_to());
        let error = match bytes.starts_with(b"ML\xefR") {
            true => error!("this is MLIR bytecode, and irpad reads text").note("mlir-opt prints bytecode as text"),
            false => error!("the text is not UTF-8 from here on").note("save the file as UTF-8"),
        };
        report(&Source::new(name, String::from_utf8_lossy(&bytes[..end])), &[error.at(Span::new(end, end))]);
        Failure::Reported
    })
}

/// Writes a file, or standard output for `-`. A reader that has gone away is not an error.
pub fn write(path: &str, text: impl AsRef<[u8]>) -> Exit {
    write_with(path, &|sink| sink.write_all(text.as_ref()))
}

/// Like [`write`], for text that comes in parts.
pub fn write_with(path: &str, parts: &dyn Fn(&mut dyn Write) -> std::io::Result<()>) -> Exit {
    let written = match path {
        "-" => parts(&mut std::io::stdout().lock()),
        _ => std::fs::File::create(path).and_then(|mut file| parts(&mut file)),
    };
    match written {
        Err(why) if why.kind() != ErrorKind::BrokenPipe => Err(error!("cannot write '{path}': {why}").into()),
        _ => Ok(()),
    }
}

/// Writes to standard error, where a failure has nowhere to be reported.
pub fn log(text: &str) {
    _ = std::io::stderr().write_all(text.as_bytes());
}

/// Prints diagnostics, errors first.
pub fn report(source: &Source, diagnostics: &[Diagnostic]) {
    let (errors, others): (Vec<_>, Vec<_>) = diagnostics.iter().partition(|d| d.severity == Severity::Error);
    errors.iter().chain(&others).for_each(|diagnostic| log(&diagnostic.render(source)));
}

/// The value, or else a failure whose diagnostics are printed.
pub fn reported<T>(source: &Source, outcome: Outcome<T>) -> Exit<T> {
    outcome.map_err(|diagnostics| {
        report(source, &diagnostics);
        Failure::Reported
    })
}
