//! Generated programs are printed as `mlir-opt-22` prints them, where that is installed.

use std::io::Write;
use std::process::{Command, Stdio};
use std::rc::Rc;

use irpad_engine::{Options, Program};
use irpad_fuzz::tensors::{self, Family};
use irpad_fuzz::{Dice, programs, seeded_bytes};
use irpad_ir::prelude::*;

const MARKER: &str = "// -----\n";

fn upstream(texts: &[String], flags: &str) -> Option<String> {
    let mut command = Command::new("mlir-opt-22");
    command.arg("--split-input-file").args(flags.split_whitespace()).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().ok()?;
    child.stdin.take().unwrap().write_all(texts.join(MARKER).as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "mlir-opt-22 {flags} refuses a program");
    Some(String::from_utf8(output.stdout).unwrap())
}

fn ours(text: &str, flags: &str) -> String {
    let (source, mut options) = (Rc::new(Source::new("input", text)), Options::default());
    options.set_all(flags).unwrap();
    Program::read_and_transform(&source, source.span(), &options).unwrap().print(options.print).unwrap().text
}

#[test]
fn output_is_that_of_upstream() {
    let generators: [fn(&mut Dice) -> String; 3] = [
        programs::generate,
        |dice| tensors::generate(Family::Tosa, dice),
        |dice| tensors::generate(Family::Linalg, dice),
    ];
    let texts: Vec<_> =
        (0..60).flat_map(|seed| generators.map(|generate| generate(&mut Dice::new(&seeded_bytes(seed))))).collect();
    for flags in ["", "--mlir-print-op-generic", "--canonicalize", "--cse"] {
        let Some(theirs) = upstream(&texts, flags) else { return eprintln!("skipped: mlir-opt-22 is not installed") };
        assert_eq!(theirs.split(MARKER).count(), texts.len());
        for (text, expected) in texts.iter().zip(theirs.split(MARKER)) {
            let actual = ours(text, flags);
            assert!(actual.trim() == expected.trim(), "'{flags}' gives\n{actual}\nnot\n{expected}\nfor\n{text}");
        }
    }
}
