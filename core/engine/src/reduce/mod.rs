//! Shrinks a program and its pipeline while something wrong with them remains.

mod edits;

use std::rc::Rc;

use irpad_ir::parse::parse_file;
use irpad_ir::prelude::*;
use irpad_ir::print::print_op;
use irpad_ir::verify::verify;
use irpad_protocol::Call;

use crate::evaluate::Model;
use crate::{Options, Program, check};

/// Whether a text, read and transformed by these options, still shows the fault.
pub type Test<'a> = &'a mut dyn FnMut(&str, &Options) -> bool;

/// What is wrong with a program.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Symptom {
    /// An error of reading it, of a pass, or of running it: the message without its numbers, which are often positions.
    Error(String),
    /// A pass changes its results.
    Difference,
}

impl Symptom {
    pub fn error(message: &str) -> Symptom {
        Symptom::Error(message.replace(|c: char| c.is_ascii_digit(), ""))
    }

    /// The first thing that goes wrong. With `runs`, that includes running the program.
    pub fn of(text: &str, options: &Options, call: &Call, runs: bool) -> Option<Symptom> {
        let source = Rc::new(Source::new("input", text));
        let stops = match Program::read(&source, source.span(), options).and_then(|program| program.stops(options)) {
            Ok(stops) => stops.into_iter().map(|stop| stop.1).collect::<Vec<_>>(),
            Err(all) => {
                return all
                    .iter()
                    .find(|one| one.severity == Severity::Error)
                    .map(|error| Symptom::error(&error.message));
            }
        };
        if runs && check::check(&stops, call, &mut |_| {}).verdict.difference.is_some() {
            return Some(Symptom::Difference);
        }
        let mut model = Model::of_entry(stops.last().filter(|_| runs)?.clone(), call.entry.as_deref()).ok()?;
        call.inputs.iter().enumerate().try_for_each(|(position, input)| model.set_input(position, input)).ok()?;
        model.run().err().map(|failure| Symptom::error(&failure.diagnostic.message))
    }
}

/// Reduces while what irpad itself finds wrong remains. The options lose the passes that are not needed.
pub fn reduce_own(text: &str, options: &mut Options, call: &Call, progress: &mut dyn FnMut(&str)) -> Result<String> {
    let before_running = Symptom::of(text, options, call, false);
    let (runs, symptom) = (before_running.is_none(), before_running.or_else(|| Symptom::of(text, options, call, true)));
    ensure!(symptom.is_some(), "there is nothing to reduce: no error, and no pass that changes the results");
    Ok(reduce(text, options, &mut |text, options| Symptom::of(text, options, call, runs) == symptom, progress))
}

/// Offers ever smaller stretches of `len` things for removal, from the end. `remove` says whether it took one.
fn bisect(len: usize, mut remove: impl FnMut(std::ops::Range<usize>) -> bool) -> bool {
    let mut changed = false;
    for size in std::iter::successors(Some(len.max(1)), |&size| (size > 1).then(|| size.div_ceil(2))) {
        (0..len).step_by(size).rev().for_each(|start| changed |= remove(start..len.min(start + size)));
    }
    changed
}

/// The things that are left when as many as possible are gone and `passes` still holds of the rest.
fn fewest<T: Clone>(things: &[T], mut passes: impl FnMut(&[T]) -> bool) -> Vec<T> {
    let mut kept = vec![true; things.len()];
    let select = |kept: &[bool]| {
        things.iter().zip(kept).filter(|entry| *entry.1).map(|entry| entry.0.clone()).collect::<Vec<_>>()
    };
    bisect(things.len(), |range| {
        let mut fewer = kept.clone();
        fewer[range].fill(false);
        let is_better = fewer != kept && passes(&select(&fewer));
        kept = if is_better { fewer } else { std::mem::take(&mut kept) };
        is_better
    });
    select(&kept)
}

/// In the custom form if the IR is valid, and otherwise in the generic form, which needs no rule to hold.
fn print(ir: &Ir, root: Op) -> Option<String> {
    let generic = verify(&ir.clone(), root).is_err();
    print_op(ir, root, PrintOptions { generic, ..PrintOptions::default() }).ok().map(|printed| printed.text)
}

/// Reduces while `test` holds, as it must of the text itself.
pub fn reduce(text: &str, options: &mut Options, test: Test, progress: &mut dyn FnMut(&str)) -> String {
    let mut text = text.to_owned();
    loop {
        let (steps, before) = (options.pipeline.steps.clone(), text.len());
        options.pipeline.steps = fewest(&steps, |steps| {
            let mut fewer = options.clone();
            fewer.pipeline.steps = steps.to_vec();
            test(&text, &fewer)
        });
        let mut passes = |text: &str| {
            let holds = test(text, options);
            if holds {
                progress(&format!(
                    "{}, {}",
                    count(text.lines().count(), "line"),
                    count(options.pipeline.steps.len(), "pipeline step")
                ));
            }
            holds
        };
        text = reduce_ir(&text, options, &mut passes).unwrap_or_else(|| {
            fewest(&text.lines().collect::<Vec<_>>(), |lines| passes(&(lines.join("\n") + "\n"))).join("\n") + "\n"
        });
        if text.len() >= before {
            return text;
        }
    }
}

/// `None` if the text does not parse, or loses the fault when it is printed again.
fn reduce_ir(text: &str, options: &Options, passes: &mut dyn FnMut(&str) -> bool) -> Option<String> {
    let source = Rc::new(Source::new("input", text));
    let parsed = parse_file(&Program::context(&source, options).ok()?, source.span(), false).ok()?;
    let (mut ir, root) = (parsed.ir, parsed.root);
    let mut best = print(&ir, root).filter(|text| passes(text))?;
    for edit in edits::ALL {
        let ops: Vec<_> = Walk::inside(root).ops(&ir).filter(|&op| (edit.applies)(op, &ir)).collect();
        bisect(ops.len(), |range| {
            let mut smaller = ir.clone();
            let rw = &mut Rewriter::new(&mut smaller);
            ops[range].iter().rev().for_each(|&op| _ = (!op.is_erased(rw)).then(|| (edit.apply)(op, rw)));
            let is_sound = rw.check().is_ok() && smaller.revision() != ir.revision();
            let found = is_sound.then(|| print(&smaller, root)).flatten().filter(|text| *text != best && passes(text));
            found.map(|text| (ir, best) = (smaller, text)).is_some()
        });
    }
    Some(best)
}
