//! Generators of IR, and the properties that irpad must keep on whatever they make.
//!
//! Each function here is a target: it makes an input of any bytes, and panics if a property fails. `./x fuzz` gives
//! them to libFuzzer, and the tests give them seeded bytes.

mod dice;
pub mod mutation;
pub mod ops;
pub mod programs;
pub mod properties;
pub mod tensors;

pub use dice::{Dice, seeded_bytes};
use irpad_engine::{Options, exec};
use irpad_protocol::link;

/// Any text as IR, and its first line as flags. The rest is also mutated token by token.
pub fn text(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let first_line = text.lines().next().unwrap_or("");
    _ = Options::default().set_all(first_line);
    _ = irpad_protocol::flags::implied(&text).map(|flags| Options::default().set_all(&flags));
    let random = seeded_bytes(bytes.iter().fold(0u64, |hash, &byte| hash.wrapping_mul(31) ^ u64::from(byte)));
    let dice = &mut Dice::new(&random);
    properties::survives(&text, dice);
    properties::survives(&mutation::mutate(&text, dice), dice);
}

/// Any bytes as a link, and as a `.npy` file. What is accepted is written and read again unchanged.
pub fn files(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    if let Ok(pad) = link::decode(&text) {
        assert_eq!(link::decode(&link::encode(&pad).unwrap()).unwrap(), pad);
    }
    let run = &exec::Context::new(exec::Limits { memory: 1 << 26, ..exec::Limits::default() });
    if let Ok((tensor, sign)) = exec::npy::read(run, bytes) {
        let (again, _) = exec::npy::read(run, &exec::npy::write(run, &tensor, sign).unwrap()).unwrap();
        assert_eq!((again.shape(), again.elem()), (tensor.shape(), tensor.elem()));
        assert_eq!(again.dense(run).unwrap().bytes(), tensor.dense(run).unwrap().bytes());
    }
}

/// Valid and nearly valid ops of every dialect, made from their definitions.
pub fn definitions(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    properties::survives(&ops::generate(dice), dice);
}

/// A well-typed program, and flags for some passes that apply to it.
pub fn program_and_flags(dice: &mut Dice) -> (String, String) {
    let family = tensors::Family::ALL.get(dice.below(5));
    let passes = family.map_or(programs::PASSES, |family| family.passes());
    let flags: Vec<_> = (0..1 + dice.below(4)).map(|_| *dice.pick(passes)).collect();
    let text = match family {
        Some(&family) => tensors::generate(family, dice),
        None => programs::generate(dice),
    };
    (text, flags.join(" "))
}

/// Well-typed programs under random pipelines, which must keep them valid and keep their results.
pub fn pipelines(bytes: &[u8]) {
    let (text, flags) = program_and_flags(&mut Dice::new(bytes));
    properties::keeps_results(&text, &flags);
}
