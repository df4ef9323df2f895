//! The inputs that a check tries, and simpler ones for a counterexample.

use irpad_eval::exec::{Elem, Random};
use irpad_eval::{elem_of, sign_of};
use irpad_ir::prelude::*;
use irpad_protocol::{Fill, Input};

use crate::evaluate::Model;

const SEEDS: u32 = 3;
/// Inputs in which each argument gets a value of its own.
const MIXTURES: usize = 48;

/// The values at which rewrites tend to go wrong.
fn edge_values(cx: &Context, ty: Type) -> Vec<String> {
    match elem_of(cx, ty) {
        Ok(Elem::Int(width)) => {
            let small = [0, 1, -1, 2, 7, -8, 300, -70_000].map(|value| Int::from_i64(width, value));
            let all = small.into_iter().chain([Int::signed_min(width), Int::signed_max(width)]);
            all.map(|value| value.to_decimal(sign_of(cx, ty).is_signed())).collect()
        }
        Ok(Elem::Float(format)) => {
            let largest = Float::largest(format, false).to_f64();
            let numbers = [0.0, -0.0, 1.0, -1.0, 0.5, largest, -largest].map(|value| format!("{value:e}"));
            numbers.into_iter().chain(["nan", "inf", "-inf"].map(Into::into)).collect()
        }
        _ => Vec::new(),
    }
}

/// The given inputs, then other seeds, then edge values: alike in all arguments, and mixed.
pub fn inputs(model: &Model, given: &[Input]) -> Vec<Vec<Input>> {
    let ir = model.ir();
    let edges: Vec<_> = model.parameters().iter().map(|value| edge_values(ir, value.ty(ir))).collect();
    let first: Vec<_> = (0..edges.len()).map(|at| given.get(at).cloned().unwrap_or_default()).collect();
    let with = |fill: &mut dyn FnMut(usize) -> Option<Fill>| {
        let input = |(at, old): (usize, &Input)| {
            fill(at).map_or_else(|| old.clone(), |fill| Input { fill, extents: old.extents.clone() })
        };
        first.iter().enumerate().map(input).collect::<Vec<_>>()
    };
    let edge = |at: usize, which: usize| edges[at].get(which).map(|text| Fill::Literal(text.clone()));
    let (mut all, mut random) = (vec![first.clone()], Random::new(0));
    all.extend((1..SEEDS).map(|seed| with(&mut |_| Some(Fill::Seed(seed)))));
    all.extend((0..10).map(|which| with(&mut |at| edge(at, which))));
    all.extend((0..MIXTURES).map(|_| with(&mut |at| edge(at, random.below(13) as usize))));
    let mut distinct = Vec::new();
    all.into_iter().for_each(|inputs| distinct.extend((!distinct.contains(&inputs)).then_some(inputs)));
    distinct
}

/// Inputs that are simpler than this one, the simplest first.
pub fn simpler(input: &Input) -> Vec<Input> {
    let mut fills = vec![Fill::Zeros, Fill::Ones];
    if let Fill::Literal(text) = &input.fill
        && let Ok(number) = text.parse::<i128>()
    {
        let powers = (0..127).map(|bit| 1i128 << bit).take_while(|&power| power.unsigned_abs() < number.unsigned_abs());
        fills.extend(powers.flat_map(|power| [power, -power]).map(|value| Fill::Literal(value.to_string())));
        fills.truncate(if number.unsigned_abs() <= 1 { 0 } else { fills.len() });
    }
    fills
        .into_iter()
        .take_while(|fill| *fill != input.fill)
        .map(|fill| Input { fill, extents: input.extents.clone() })
        .collect()
}

pub fn describe(input: &Input) -> String {
    match &input.fill {
        Fill::Seed(seed) => format!("the values of seed {seed}"),
        Fill::Zeros => "0".into(),
        Fill::Ones => "1".into(),
        Fill::Iota => "0, 1, 2 and so on".into(),
        Fill::Literal(text) => text.clone(),
        Fill::Npy(_) => "the given file".into(),
    }
}
