//! Runs every `.mlir` file under `tests/files` as one test, with no shell and no LLVM.
//!
//! A file says how it is tested in `// RUN:` lines, each a pipeline of these commands:
//!
//! | Command | Meaning |
//! |---|---|
//! | `irpad ARGS` | must exit with 0 |
//! | `not irpad ARGS` | must exit with 1 or 2; any other status is a crash |
//! | `FileCheck %s [--check-prefix=X] [--check-prefixes=X,Y] [--input-file=FILE]` | see [`check`] |
//!
//! `%s` is the file, `%S` its folder, `%t` a path in a fresh folder and `%%` a percent sign. A command may have `2>&1`,
//! `< FILE` and `> FILE`. A line that ends in `\` goes on in the next `// RUN:` line.

pub mod check;
mod run;
mod script;

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Trial};

/// The `main` of a test target: tests `irpad`, the path of the command, against every file.
pub fn main(irpad: &'static str) -> ! {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let trials = mlir_files(root).into_iter().map(|path| {
        let name = path.strip_prefix(root).unwrap_or(&path).display().to_string();
        Trial::test(name, move || Ok(run::test_file(Path::new(irpad), &path)?))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit()
}

fn mlir_files(root: &Path) -> Vec<PathBuf> {
    let (mut folders, mut files) = (vec![root.to_owned()], Vec::new());
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).expect("the test folders are readable") {
            let path = entry.expect("the test folders are readable").path();
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "mlir") {
                files.push(path);
            }
        }
    }
    files.sort();
    files
}
