//! Whether versions of a program give the same results. This finds differences; it never proves that there are none.

mod compare;
mod trials;

use std::rc::Rc;

use irpad_eval::exec::FaultKind;
use irpad_ir::prelude::*;
use irpad_ir::symbols::Visibility;
use irpad_protocol::{Call, Difference, Input, Verdict};

use crate::Program;
use crate::evaluate::{Model, choose_entry, function_name, functions};
use compare::Behavior;

/// Further inputs are tried until the runs have taken this many steps.
const BUDGET: u64 = 100_000_000;
/// An edge value may make a loop endless, so a run may take only so many times the steps of the first, or the floor.
const STEP_FACTOR: u64 = 8;
const STEP_FLOOR: u64 = 1_000_000;

/// What a check found, and where in the text of the stop that it blames.
pub struct Finding {
    pub verdict: Verdict,
    pub span: Option<Span>,
    /// Why nothing could be compared, if that is so.
    pub obstacle: Option<Diagnostic>,
}

/// One function, as each stop has it.
struct Versions {
    name: String,
    models: Vec<(usize, Model)>,
    steps: u64,
    obstacle: Option<Diagnostic>,
}

enum Outcome {
    /// Fewer than two versions gave results.
    Silent,
    Same,
    Differs(usize, String),
}

impl Versions {
    fn new(stops: &[Rc<Program>], name: String) -> Versions {
        let mut versions = Versions { name, models: Vec::new(), steps: 0, obstacle: None };
        for (stop, program) in stops.iter().enumerate() {
            // An unchanged stop is run only if there is no other to compare with.
            let is_repeat = stop > 0 && Rc::ptr_eq(program, &stops[stop - 1]) && stop + 1 < stops.len();
            match Model::of_entry(program.clone(), Some(&versions.name)) {
                Ok(model) => versions.models.extend((!is_repeat).then_some((stop, model))),
                Err(error) => _ = versions.obstacle.get_or_insert(error),
            }
        }
        versions
    }

    fn try_inputs(&mut self, inputs: &[Input]) -> Outcome {
        let (mut previous, mut outcome) = (None::<Behavior>, Outcome::Silent);
        for (stop, model) in &mut self.models {
            let behavior = Behavior::of(model, inputs);
            self.steps = self.steps.saturating_add(model.context().steps_taken() + 1000);
            match (behavior, &previous) {
                (Ok(behavior), Some(before)) => match before.difference_from(&behavior) {
                    Some(how) => return Outcome::Differs(*stop, how),
                    None => (previous, outcome) = (Some(behavior), Outcome::Same),
                },
                (Ok(behavior), None) => previous = Some(behavior),
                (Err(failure), before) => {
                    let is_its_own =
                        matches!(failure.kind, FaultKind::Undefined | FaultKind::Assertion | FaultKind::Invalid);
                    if is_its_own && before.is_some() {
                        return Outcome::Differs(
                            *stop,
                            format!("it ran before, and now stops: {}", failure.diagnostic.message),
                        );
                    }
                    self.obstacle.get_or_insert(failure.diagnostic);
                    // Anything may follow from a run that was undefined.
                    if is_its_own {
                        break;
                    }
                }
            }
        }
        outcome
    }

    /// How many inputs were compared, and the first difference.
    fn search(&mut self, given: &[Input], progress: &mut dyn FnMut(&str)) -> (u32, Option<Difference>) {
        let Some((_, first)) = self.models.first() else { return (0, None) };
        let (all, mut compared) = (trials::inputs(first, given), 0);
        for (number, inputs) in all.iter().enumerate() {
            progress(&format!("@{}: input {} of {}", self.name, number + 1, all.len()));
            match self.try_inputs(inputs) {
                Outcome::Silent => {}
                Outcome::Same => compared += 1,
                Outcome::Differs(stop, how) => return (compared + 1, Some(self.shrink(inputs.clone(), stop, how))),
            }
            for (_, model) in self.models.iter_mut().filter(|_| number == 0) {
                model.limit_steps(model.context().steps_taken().saturating_mul(STEP_FACTOR).max(STEP_FLOOR));
            }
            if self.steps > BUDGET && number >= 2 {
                break;
            }
        }
        (compared, None)
    }

    /// Makes each input simpler while the same stop differs.
    fn shrink(&mut self, mut inputs: Vec<Input>, stop: usize, mut how: String) -> Difference {
        for position in 0..inputs.len() {
            let end = self.steps.saturating_add(BUDGET / inputs.len() as u64);
            for simpler in trials::simpler(&inputs[position]) {
                let old = std::mem::replace(&mut inputs[position], simpler);
                match if self.steps < end { self.try_inputs(&inputs) } else { Outcome::Silent } {
                    Outcome::Differs(at, found) if at == stop => {
                        how = found;
                        break;
                    }
                    _ => inputs[position] = old,
                }
            }
        }
        let arguments =
            inputs.iter().enumerate().map(|(at, input)| format!("argument {at}: {}", trials::describe(input)));
        Difference { stop: stop as u32, details: arguments.chain([how]).collect(), entry: self.name.clone(), inputs }
    }
}

/// The entry, or else every public function.
fn entries(Program { ir, root }: &Program, entry: Option<&str>) -> Result<Vec<String>> {
    let public = functions(ir, *root).into_iter().filter(|op| op.visibility(ir) == Visibility::Public);
    let chosen = match (choose_entry(ir, *root, entry), public.collect::<Vec<_>>()) {
        (Err(_), public) if entry.is_none() && !public.is_empty() => public,
        (chosen, _) => vec![chosen?],
    };
    Ok(chosen.into_iter().map(|function| function_name(ir, function)).collect())
}

/// Runs every stop on the same inputs, those of `call` first, and finds the first stop that differs from the one before.
pub fn check(stops: &[Rc<Program>], call: &Call, progress: &mut dyn FnMut(&str)) -> Finding {
    let mut finding = Finding { verdict: Verdict::default(), span: None, obstacle: None };
    let names = match stops {
        [first, _, ..] => entries(first, call.entry.as_deref()),
        _ => Err(error!("there is only one version: give passes, another version, or a log of dumps")),
    };
    for name in names.map_err(|error| finding.obstacle = Some(error)).unwrap_or_default() {
        let mut versions = Versions::new(stops, name);
        let (compared, difference) = versions.search(&call.inputs, progress);
        finding.verdict.compared += compared;
        finding.obstacle = finding.obstacle.or(versions.obstacle);
        if let Some(difference) = difference {
            let blamed = versions.models.iter().find(|(stop, _)| *stop == difference.stop as usize);
            finding.span = blamed.map(|(_, model)| model.function().span(model.ir()));
            finding.verdict.difference = Some(difference);
            break;
        }
    }
    let (tried, why) =
        (count(finding.verdict.compared, "input"), finding.obstacle.as_ref().map(|error| &error.message));
    finding.verdict.summary = match (&finding.verdict.difference, finding.verdict.compared, why) {
        (Some(difference), ..) => format!("@{} gives another result, found after trying {tried}", difference.entry),
        (None, 0, why) => format!("Nothing could be compared: {}", why.map_or("no run gave a result", |why| why)),
        (None, _, None) => format!("No difference on {tried}, which is no proof. {}", compare::TOLERANCE),
        (None, _, Some(why)) => {
            format!(
                "No difference on {tried}, which is no proof. {} Some runs gave no result: {why}",
                compare::TOLERANCE
            )
        }
    };
    finding.obstacle = finding.obstacle.filter(|_| finding.verdict.compared == 0);
    finding
}
