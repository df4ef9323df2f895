//! Answers the page's [`Request`]s. It keeps the IR after each pass, the listing on show and the latest evaluation.

mod diff;
mod graph;
mod listing;
mod lit;
mod navigate;
mod pasted;
mod tensors;
mod text;
mod timeline;

use irpad_ir::prelude::*;
use irpad_protocol::{Catalog, OpInfo, OptionInfo, PassInfo, Report, Request};
use listing::Listing;
use tensors::Run;
pub use text::Text;
use timeline::Timeline;

use crate::registry;

/// The time in milliseconds. WebAssembly has no clock of its own.
pub type Clock = fn() -> f64;

pub struct Session {
    clock: Clock,
    timeline: Timeline,
    listing: Option<Listing>,
    run: Option<Run>,
}

impl Session {
    pub fn new(clock: Clock) -> Session {
        Session { clock, timeline: Timeline::default(), listing: None, run: None }
    }

    /// Long work tells `progress` how far it has got.
    pub fn handle(&mut self, request: Request, progress: &mut dyn FnMut(&str)) -> Report {
        self.answer(request, progress).unwrap_or_else(|error| Report::Refused(error.message.clone()))
    }

    fn answer(&mut self, request: Request, progress: &mut dyn FnMut(&str)) -> Result<Report> {
        let Session { clock, timeline, listing, run } = self;
        let unlisted = || error!("nothing is listed");
        let unevaluated = || error!("nothing has been evaluated");
        Ok(match request {
            Request::Catalog => Report::Catalog(catalog()),
            Request::Compile(program) => {
                (*listing, *run) = (None, None);
                Report::Compilation(timeline.compile(program, *clock, progress))
            }
            Request::List(view) => Report::Listing(listing.insert(Listing::new(timeline, view)?).report()),
            Request::Describe(position) => {
                Report::Description(navigate::describe(timeline, listing.as_ref(), run.as_mut(), position))
            }
            Request::Draw(drawing) => Report::Graph(graph::draw(listing.as_ref().ok_or_else(unlisted)?, &drawing)),
            Request::WriteTest(command) => Report::Test(lit::write(timeline, &command)?),
            Request::Evaluate(call) => {
                *run = None;
                let (evaluation, new) = Run::new(timeline, call, *clock)?;
                *run = new;
                Report::Evaluation(evaluation)
            }
            Request::Inspect(tensor) => {
                Report::Inspection(run.as_mut().ok_or_else(unevaluated)?.inspect(timeline, tensor)?)
            }
            Request::Read(window) => Report::Cells(
                run.as_mut().ok_or_else(unevaluated)?.datum(timeline, window.tensor)?.cells(&window.ranges)?,
            ),
            Request::Export(tensor) => {
                Report::Npy(run.as_mut().ok_or_else(unevaluated)?.export(timeline, tensor)?.into())
            }
            Request::FindNan => Report::Nan(run.as_mut().ok_or_else(unevaluated)?.find_nan(timeline)?),
            Request::Check(call) => {
                let stops: Vec<_> = timeline.stages.iter().map(|stage| stage.program.clone()).collect();
                Report::Verdict(crate::check::check(&stops, &call, progress).verdict)
            }
            Request::Reduce(call) => Report::Reduced(timeline.reduce(&call, progress)?),
        })
    }
}

pub fn catalog() -> Catalog {
    let option = |option: &PassOption| OptionInfo {
        name: option.name.into(),
        summary: option.summary.into(),
        default: option.default.into(),
    };
    let pass = |pass: &&PassDef| PassInfo {
        name: pass.name.into(),
        summary: pass.summary.into(),
        options: pass.options.iter().map(option).collect(),
        dialects: pass.dialects.iter().map(|&dialect| dialect.into()).collect(),
    };
    let defs = registry::DIALECTS.iter().flat_map(|dialect| dialect.ops()).chain(irpad_ir::builtin::DIALECT.ops());
    let mut ops: Vec<_> = defs.map(|def| OpInfo { name: def.name.into(), summary: def.summary.into() }).collect();
    ops.order_by(|a, b| a.name.cmp(&b.name));
    Catalog { passes: registry::passes().iter().map(pass).collect(), ops }
}
