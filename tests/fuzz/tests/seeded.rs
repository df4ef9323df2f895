//! A short run of each target, the same every time.

use std::path::Path;

use irpad_engine::exec::{Context, Limits, Sign, Tensor, npy};
use irpad_fuzz::{Dice, mutation, properties, seeded_bytes};
use irpad_protocol::{Pad, link};

/// The parts of every `.mlir` file in a folder, and in those inside it.
fn samples(folder: &Path) -> Vec<String> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let parts = |path: &Path| std::fs::read_to_string(path).unwrap().split("// -----\n").map(Into::into).collect();
    let is_ir = |path: &Path| path.extension().is_some_and(|extension| extension == "mlir");
    paths
        .iter()
        .flat_map(|path| {
            if path.is_dir() {
                samples(path)
            } else if is_ir(path) {
                parts(path)
            } else {
                vec![]
            }
        })
        .collect()
}

#[test]
fn mutated_tests_survive() {
    let samples = samples(Path::new("../files"));
    assert!(samples.len() > 50);
    for (seed, sample) in (0..3000).zip(samples.iter().cycle()) {
        let code: String = sample.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//")).collect();
        let bytes = seeded_bytes(seed);
        let dice = &mut Dice::new(&bytes);
        properties::survives(&mutation::mutate(&code, dice), dice);
    }
}

#[test]
fn ops_made_from_their_definitions_survive() {
    (0..4000).for_each(|seed| irpad_fuzz::definitions(&seeded_bytes(seed)));
}

#[test]
fn passes_keep_results() {
    (0..400).for_each(|seed| irpad_fuzz::pipelines(&seeded_bytes(seed)));
}

#[test]
fn damaged_files_survive() {
    let link = link::encode(&Pad { source: "module {}".into(), ..Pad::default() }).unwrap().into_bytes();
    let array = npy::write(&Context::new(Limits::default()), &Tensor::from_indices(&[1, 2]), Sign::Signed).unwrap();
    for file in [link, array] {
        for at in 0..file.len() {
            irpad_fuzz::files(&file[..at]);
            for byte in [0, b'0', b'9', b'(', b'A', 0xFF] {
                irpad_fuzz::files(&[&file[..at], &[byte], &file[at + 1..]].concat());
            }
        }
    }
}
