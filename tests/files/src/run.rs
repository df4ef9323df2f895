//! Carries out a file's pipelines. Stages run one after another, and talk through files in a temporary folder.

use std::error::Error;
use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{process, thread};

use crate::check;
use crate::script::{self, Command, Paths, Pipeline};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A command that takes longer than this has hung.
const PATIENCE: Duration = Duration::from_secs(120);

pub fn test_file(irpad: &Path, file: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let paths = Paths {
        file: file.display().to_string(),
        folder: file.parent().unwrap_or(file).display().to_string(),
        temporary: scratch.path().join("t").display().to_string(),
    };
    for pipeline in script::parse(&read_text(file)?, &paths)? {
        run_pipeline(irpad, &pipeline, scratch.path()).map_err(|error| format!("RUN: {}\n{error}", pipeline.text))?;
    }
    Ok(())
}

fn read_text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn run_pipeline(irpad: &Path, pipeline: &Pipeline, scratch: &Path) -> Result<()> {
    let mut piped = Vec::new();
    for command in &pipeline.commands {
        if let Some(path) = &command.stdin {
            piped = fs::read(path)?;
        }
        piped = match command.program.as_str() {
            "irpad" => spawn(irpad, command, &piped, scratch)?,
            "FileCheck" if !command.must_fail => file_check(&command.arguments, &piped).map(|()| Vec::new())?,
            _ => return Err("a command must be `irpad`, `not irpad` or `FileCheck`".into()),
        };
        if let Some(path) = &command.stdout {
            fs::write(path, std::mem::take(&mut piped))?;
        }
    }
    Ok(())
}

/// Runs `program`, judges its exit status and returns its output.
fn spawn(program: &Path, command: &Command, input: &[u8], scratch: &Path) -> Result<Vec<u8>> {
    let [stdin, stdout, stderr] = ["stdin", "stdout", "stderr"].map(|name| scratch.join(name));
    fs::write(&stdin, input)?;
    let out = File::create(&stdout)?;
    let err = if command.merge_stderr { out.try_clone()? } else { File::create(&stderr)? };
    let mut process = process::Command::new(program);
    let mut child = process.args(&command.arguments).stdin(File::open(&stdin)?).stdout(out).stderr(err).spawn()?;
    let start = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if start.elapsed() > PATIENCE {
            child.kill()?;
            child.wait()?;
            return Err(format!("irpad did not end within {PATIENCE:?}").into());
        }
        thread::sleep(Duration::from_millis(1));
    };
    let problem = match (status.code(), command.must_fail) {
        (Some(0), false) | (Some(1 | 2), true) => return Ok(fs::read(stdout)?),
        (Some(0), true) => "succeeded, but should have failed",
        (Some(1 | 2), false) => "failed",
        _ => "crashed",
    };
    let messages = read_text(if command.merge_stderr { &stdout } else { &stderr })?;
    Err(format!("irpad {problem} ({status})\n{messages}").into())
}

fn file_check(arguments: &[String], piped: &[u8]) -> Result<()> {
    let (mut prefixes, mut checks) = (Vec::new(), None);
    let mut input = String::from_utf8_lossy(piped).into_owned();
    for argument in arguments {
        match argument.trim_start_matches('-').split_once('=') {
            _ if !argument.starts_with('-') => checks = Some(read_text(Path::new(argument))?),
            Some(("check-prefix" | "check-prefixes", names)) => prefixes.extend(names.split(',')),
            Some(("input-file", path)) => input = read_text(Path::new(path))?,
            _ => return Err(format!("FileCheck has no option `{argument}`").into()),
        }
    }
    if prefixes.is_empty() {
        prefixes.push("CHECK");
    }
    Ok(check::check(&checks.ok_or("FileCheck needs the file with the checks")?, &prefixes, &input)?)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// Tests `source` with `sh` in the place of irpad.
    fn test(source: &str) -> std::result::Result<(), String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, source).unwrap();
        test_file(Path::new("sh"), file.path()).map_err(|error| error.to_string())
    }

    #[test]
    fn only_a_clean_failure_satisfies_not() {
        assert_eq!(test("// RUN: not irpad -c 'exit 1'\n// RUN: not irpad -c 'exit 2'"), Ok(()));
        assert!(test("// RUN: not irpad -c 'exit 0'").unwrap_err().contains("should have failed"));
        assert!(test("// RUN: not irpad -c 'exit 101'").unwrap_err().contains("crashed"));
        assert!(test("// RUN: irpad -c 'exit 1' | irpad -c 'exit 0'").unwrap_err().contains("failed"));
    }

    #[test]
    fn output_flows_through_pipes_and_files() {
        let checks = "// RUN: irpad -c cat < %t | FileCheck %s --check-prefix=A\n// A: out\n// A-NEXT: err";
        assert_eq!(test(&format!("// RUN: irpad -c 'echo out; echo err >&2' 2>&1 > %t\n{checks}")), Ok(()));
        assert!(test(&format!("// RUN: irpad -c 'echo out; echo err >&2' > %t\n{checks}")).is_err());
    }
}
