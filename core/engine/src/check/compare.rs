//! What a run did, and how two runs differ.

use irpad_eval::Failure;
use irpad_eval::exec::{Elem, FaultKind, Scalar, State, Tensor};
use irpad_ir::prelude::*;
use irpad_protocol::Input;

use crate::evaluate::{Datum, Model};

pub const TOLERANCE: &str = "Integers are compared exactly. Floats may differ by 1e-4 of their size (or 4 ULP if that is \
                             more) plus 1e-5 of the tensor's largest element.";
const RELATIVE: f64 = 1e-4;
const OF_LARGEST: f64 = 1e-5;

pub struct Behavior {
    results: Vec<Datum>,
    /// What the run left in each argument that is a memref.
    memories: Vec<Option<Datum>>,
    printed: String,
}

impl Behavior {
    pub fn of(model: &mut Model, inputs: &[Input]) -> std::result::Result<Behavior, Failure> {
        let unsupported = |diagnostic| Failure { kind: FaultKind::Unsupported, diagnostic };
        inputs.iter().enumerate().try_for_each(|(at, input)| model.set_input(at, input)).map_err(unsupported)?;
        let (outcome, printed) = (model.run(), model.take_printed());
        outcome?;
        let memories = (0..model.parameters().len()).map(|position| model.updated_argument(position)).collect();
        Ok(Behavior { results: model.results().map_err(unsupported)?, memories, printed })
    }

    /// How a later version's run differs. What was poison or unwritten may have become anything.
    pub fn difference_from(&self, after: &Behavior) -> Option<String> {
        if self.results.len() != after.results.len() {
            return Some(format!(
                "there were {}, and now there are {}",
                count(self.results.len(), "result"),
                after.results.len()
            ));
        }
        let results = self.results.iter().zip(&after.results).enumerate().map(|(at, pair)| ("result", at, pair));
        let memories = self.memories.iter().zip(&after.memories).enumerate();
        let memories = memories.filter_map(|(at, (a, b))| Some(("argument", at, (a.as_ref()?, b.as_ref()?))));
        let found =
            results.chain(memories).find_map(|(what, at, (a, b))| Some(format!("{what} {at}{}", difference(a, b)?)));
        found.or_else(|| printed_difference(&self.printed, &after.printed))
    }
}

fn parts(scalar: &Scalar) -> Option<[f64; 2]> {
    match scalar {
        Scalar::Int(_) => None,
        Scalar::Float(value) => Some([value.to_f64(), 0.0]),
        Scalar::Complex(re, im) => Some([re.to_f64(), im.to_f64()]),
    }
}

fn is_close(a: f64, b: f64, relative: f64, absolute: f64) -> bool {
    a == b || (a.is_nan() && b.is_nan()) || (a.is_finite() && (a - b).abs() <= absolute + relative * a.abs())
}

fn difference(before: &Datum, after: &Datum) -> Option<String> {
    let (a, b) = (&before.tensor, &after.tensor);
    if a.shape() != b.shape() || a.elem() != b.elem() {
        return Some(format!(" was {}, and is now {}", before.ty, after.ty));
    }
    if a.is_defined() && b.is_defined() && a.bytes() == b.bytes() {
        return None;
    }
    let positions = 0..if a.is_splat() && b.is_splat() { a.len().min(1) } else { a.len() };
    let number = |tensor: &Tensor, at| tensor.get(at).ok().filter(|_| tensor.state(at) == State::Defined);
    let magnitudes = positions.clone().filter_map(|at| parts(&number(a, at)?)).flatten().map(f64::abs);
    let absolute = OF_LARGEST * magnitudes.filter(|size| size.is_finite()).fold(0.0, f64::max);
    let relative = match a.elem() {
        Elem::Float(format) | Elem::Complex(format) => RELATIVE.max(8.0 / 2f64.powi(format.precision() as i32)),
        Elem::Int(_) => 0.0,
    };
    let agrees = |at: usize| match (number(a, at), number(b, at)) {
        (None, _) => true,
        (Some(_), None) => false,
        (Some(x), Some(y)) => match parts(&x).zip(parts(&y)) {
            Some((x, y)) => x.into_iter().zip(y).all(|(x, y)| is_close(x, y, relative, absolute)),
            None => x.as_int() == y.as_int(),
        },
    };
    let at = positions.into_iter().find(|&at| !agrees(at))?;
    let mut rest = at;
    let mut index: Vec<_> = a.shape().iter().rev().map(|&extent| (rest % extent, rest /= extent).0).collect();
    index.reverse();
    let place = if index.is_empty() { String::new() } else { format!(", element {index:?},") };
    Some(format!("{place} was {}, and is now {}", a.element_text(at, before.sign), b.element_text(at, after.sign)))
}

fn printed_difference(before: &str, after: &str) -> Option<String> {
    let words = |line| str::split(line, |c: char| c.is_whitespace() || ",[]()".contains(c));
    let same_word = |(a, b): (&str, &str)| {
        let numbers = a.parse().ok().zip(b.parse().ok()).filter(|_| a.contains('.') || b.contains('.'));
        a == b || numbers.is_some_and(|(a, b)| is_close(a, b, RELATIVE, OF_LARGEST))
    };
    let same_line = |a, b| words(a).count() == words(b).count() && words(a).zip(words(b)).all(same_word);
    let lines = |text| str::lines(text).chain(["nothing more"]);
    lines(before)
        .zip(lines(after))
        .find(|&(a, b)| !same_line(a, b))
        .map(|(a, b)| format!("it printed '{a}', and now prints '{b}'"))
}
