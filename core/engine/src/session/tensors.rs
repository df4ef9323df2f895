//! The latest evaluation, and the tensors that the page asks it for.

use irpad_ir::prelude::*;
use irpad_protocol::{self as protocol, Call, Evaluation, Inspection, Summary, TensorId, View};

use super::listing::Listing;
use super::navigate::{all_values, written_name};
use super::timeline::{Origin, Timeline};
use super::{Clock, pasted};
use crate::Program;
use crate::evaluate::{Datum, Model, choose_entry, evaluate, function_name, functions};

/// A run that took longer, in milliseconds, is not repeated for a hover.
const QUICK: f64 = 100.0;

pub struct Run {
    call: Call,
    model: Model,
    is_quick: bool,
    /// What was asked for lately, the latest last: the tensor on show, and one under the pointer.
    recent: Vec<(TensorId, Datum)>,
}

/// The function of that name. An edit may have removed it, or left several to choose from, and then any will do.
pub fn entry(Program { ir, root }: &Program, name: Option<&str>) -> Option<Op> {
    let chosen = choose_entry(ir, *root, name).or_else(|_| choose_entry(ir, *root, None));
    chosen.ok().or_else(|| functions(ir, *root).first().copied())
}

impl Run {
    /// There is no run if there is no function.
    pub fn new(timeline: &Timeline, mut call: Call, clock: Clock) -> Result<(Evaluation, Option<Run>)> {
        let stage = timeline.stage(call.stop)?;
        let Some(function) = entry(&stage.program, call.entry.as_deref()) else { return Ok(Default::default()) };
        call.entry = Some(function_name(&stage.program.ir, function));
        let (mut evaluation, errors, model) = evaluate(stage.program.clone(), &call, &clock);
        let report = |error: &Diagnostic| protocol::Diagnostic {
            remedy: pasted::stand_ins(&stage.program, error.span),
            ..stage.text.report(error)
        };
        evaluation.diagnostics = errors.iter().map(report).collect();
        if let Some(model) = model.as_ref().filter(|_| errors.is_empty()) {
            evaluation.updated = (0..model.parameters().len()).filter_map(|position| change(model, position)).collect();
        }
        let is_quick = evaluation.milliseconds <= QUICK;
        Ok((evaluation, model.map(|model| Run { call, model, is_quick, recent: Vec::new() })))
    }

    pub fn datum(&mut self, timeline: &Timeline, tensor: TensorId) -> Result<Datum> {
        let datum = match self.recent.iter().position(|recent| recent.0 == tensor) {
            Some(at) => self.recent.remove(at).1,
            None => self.fetch(timeline, tensor)?,
        };
        self.recent.drain(..self.recent.len().saturating_sub(1));
        self.recent.push((tensor, datum.clone()));
        Ok(datum)
    }

    fn fetch(&mut self, timeline: &Timeline, tensor: TensorId) -> Result<Datum> {
        let missing = || error!("there is no such tensor");
        match tensor {
            TensorId::Argument(position) => self.model.input(position as usize).ok_or_else(missing),
            TensorId::Updated(position) => self.model.updated_argument(position as usize).ok_or_else(missing),
            TensorId::Result(position) => self.model.results()?.into_iter().nth(position as usize).ok_or_else(missing),
            TensorId::Value { stop, index } if stop == self.call.stop => {
                self.model.trace(value(timeline, stop, index)?)
            }
            TensorId::Value { stop, index } => {
                let mut model = Model::of_entry(timeline.stage(stop)?.program.clone(), self.call.entry.as_deref())?;
                for (position, input) in self.call.inputs.iter().enumerate().take(model.parameters().len()) {
                    model.set_input(position, input)?;
                }
                model.trace(value(timeline, stop, index)?)
            }
        }
    }

    pub fn inspect(&mut self, timeline: &Timeline, tensor: TensorId) -> Result<Inspection> {
        let summary = self.datum(timeline, tensor)?.summary()?;
        let name = match tensor {
            TensorId::Argument(position) => format!("arg{position}"),
            TensorId::Updated(position) => format!("arg{position}-after"),
            TensorId::Result(position) => format!("result{position}"),
            TensorId::Value { stop, index } => name(timeline, stop, value(timeline, stop, index)?)?,
        };
        Ok(Inspection { name, summary })
    }

    /// A few lines about a value, unless they would take long.
    pub fn glance(&mut self, timeline: &Timeline, tensor: TensorId) -> Vec<String> {
        if !self.is_quick {
            return Vec::new();
        }
        let summary = match self.datum(timeline, tensor).and_then(|datum| datum.summary()) {
            Ok(summary) => summary,
            Err(why) => return vec![why.message.clone()],
        };
        let mut lines = vec![format!("= {}", summary.preview)];
        if !summary.shape.is_empty() {
            let range = summary.statistics.map(|of| format!(", from {} to {}", of.min as f32, of.max as f32));
            let nan = (summary.nan > 0).then(|| format!(", {} NaN", summary.nan));
            lines.push(format!("shape {:?}{}{}", summary.shape, range.unwrap_or_default(), nan.unwrap_or_default()));
        }
        lines
    }

    pub fn export(&mut self, timeline: &Timeline, tensor: TensorId) -> Result<Vec<u8>> {
        self.datum(timeline, tensor)?.to_npy(&irpad_eval::context(&timeline.options.limits))
    }

    pub fn find_nan(&mut self, timeline: &Timeline) -> Result<protocol::Origin> {
        let value = self.model.first_nan()?.ok_or_else(|| error!("no value of this run holds a NaN"))?;
        let span = Some(value.loc(self.model.ir()).span).filter(|span| !span.range().is_empty());
        let (stop, text) = (self.call.stop, &timeline.stage(self.call.stop)?.text);
        let tensor = TensorId::Value { stop, index: value.index() as u32 };
        Ok(protocol::Origin { tensor, span: span.map(|span| text.locate(span)) })
    }
}

/// What the latest run left in an argument, if that is not what it was given.
fn change(model: &Model, position: usize) -> Option<(u32, Summary)> {
    let (after, before) = (model.updated_argument(position)?, model.input(position)?);
    let is_same =
        after.tensor.is_defined() && after.to_npy(model.context()).ok() == before.to_npy(model.context()).ok();
    if is_same { None } else { Some((position as u32, after.summary().ok()?)) }
}

fn value(timeline: &Timeline, stop: u32, index: u32) -> Result<Value> {
    let found = all_values(&timeline.stage(stop)?.program).find(|value| value.index() == index as usize);
    found.ok_or_else(|| error!("the value is gone"))
}

/// As the user wrote it, at a stop that they wrote, and otherwise as it is printed.
fn name(timeline: &Timeline, stop: u32, value: Value) -> Result<String> {
    let stage = timeline.stage(stop)?;
    let written =
        written_name(&stage.program.ir, &stage.text, value).filter(|_| matches!(stage.origin, Origin::Read(_)));
    if let Some(name) = written {
        return Ok(name);
    }
    let listing = Listing::new(timeline, View { stop, ..View::default() })?;
    let mention = listing.values().filter(|mention| mention.0 == value).last();
    Ok(mention.map_or("value", |mention| listing.text.slice(mention.1)).into())
}
