//! A verified program, and the passes on it.

use std::rc::Rc;

use irpad_ir::attrs::ExternalValue;
use irpad_ir::parse::{Parsed, parse_file};
use irpad_ir::prelude::*;
use irpad_ir::print::{Printed, print_op};
use irpad_ir::verify::verify;
use irpad_passes::{Applied, Pipeline, Step};

use crate::{Options, fragment, registry};

/// A value, or every diagnostic that there was: at least one error, after any warnings.
pub type Outcome<T> = std::result::Result<T, Vec<Diagnostic>>;

/// Verified IR. A clone is a snapshot. Warnings wait in [`Context::take_notices`].
#[derive(Clone)]
pub struct Program {
    pub ir: Ir,
    pub root: Op,
}

/// The parts of a text between `// -----` markers.
pub fn sections(source: &Source) -> Vec<Span> {
    const MARKER: &str = "// -----";
    // The header of an IR dump starts in the same way.
    let is_marker = |&(at, _): &(usize, &str)| !source.text[at + MARKER.len()..].starts_with(['/', '-']);
    let (mut start, mut spans) = (0, Vec::new());
    for (at, _) in source.text.match_indices(MARKER).filter(is_marker) {
        spans.push(Span::new(start, at));
        start = at + MARKER.len();
    }
    spans.push(Span::new(start, source.text.len()));
    spans
}

fn after_notices(cx: &Context, errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
    [cx.take_notices(), errors].concat()
}

impl Program {
    /// A context with every dialect, for reading the source.
    pub(crate) fn context(source: &Rc<Source>, options: &Options) -> Outcome<Rc<Context>> {
        let limit = options.limits.input_bytes;
        if source.text.len() as u64 > limit {
            return Err(vec![error!("the input passes the limit of {limit} bytes").at(Span::default())]);
        }
        let dialects = [&registry::DIALECTS[..], &options.dialects].concat();
        let mut cx = Context::new(source.clone(), &dialects, options.limits.clone());
        cx.allow_unregistered = options.allow_unregistered;
        cx.stand_ins = options.stand_ins;
        cx.combines_locations = options.keeps_locations || options.print.debug_info;
        Ok(Rc::new(cx))
    }

    /// Parses and verifies a stretch of the source.
    pub fn read(source: &Rc<Source>, span: Span, options: &Options) -> Outcome<Program> {
        let cx = Program::context(source, options)?;
        let read = parse_file(&cx, span, options.fragment).and_then(|Parsed { mut ir, root, undefined }| {
            if options.fragment {
                fragment::wrap(&mut ir, root, &undefined);
            }
            verify(&ir, root).map(|()| Program { ir, root })
        });
        read.map_err(|errors| after_notices(&cx, errors))
    }

    /// The passes that the options ask for, after those of a crash reproducer if they ask for that.
    pub fn pipeline(&self, options: &Options) -> Outcome<Pipeline> {
        let mut pipeline = Pipeline::default();
        if options.run_reproducer {
            let text = &self.ir.source().text;
            let place = text.rfind("pipeline").map_or(Span::default(), |at| Span::new(at, at + "pipeline".len()));
            let added = self.reproducer_pipeline().and_then(|text| pipeline.add_anchored(registry::passes(), &text));
            added.map_err(|error| vec![error.at(place)])?;
        }
        pipeline.steps.extend(options.pipeline.steps.iter().cloned());
        Ok(pipeline)
    }

    fn reproducer_pipeline(&self) -> Result<String> {
        let ir = &self.ir;
        let entries = ir.external_resources("mlir_reproducer");
        match entries.iter().find(|entry| entry.0.as_str(ir) == "pipeline") {
            Some((_, ExternalValue::String(text))) => Ok(text.as_str(ir).into()),
            _ => bail!("--run-reproducer needs a 'pipeline' under 'mlir_reproducer' in the file's external resources"),
        }
    }

    /// Runs one pass. After an error, the program is not to be used.
    pub fn run(&mut self, step: &Step) -> Outcome<Applied> {
        step.run(&mut self.ir, self.root).map_err(|errors| after_notices(&self.ir, errors))
    }

    /// This program, and what each pass that the options ask for makes of it, with the pass's name.
    pub fn stops(self, options: &Options) -> Outcome<Vec<(Option<&'static str>, Rc<Program>)>> {
        let (steps, mut latest) = (self.pipeline(options)?.steps, Rc::new(self));
        let mut stops = vec![(None, latest.clone())];
        for step in &steps {
            let mut next = Program::clone(&latest);
            next.run(step)?;
            if next.ir.revision() != latest.ir.revision() {
                latest = Rc::new(next);
            }
            stops.push((Some(step.pass().name), latest.clone()));
        }
        Ok(stops)
    }

    /// Reads a program and runs the passes that the options ask for.
    pub fn read_and_transform(source: &Rc<Source>, span: Span, options: &Options) -> Outcome<Program> {
        let mut program = Program::read(source, span, options)?;
        program.pipeline(options)?.steps.iter().try_for_each(|step| program.run(step).map(drop))?;
        Ok(program)
    }

    pub fn print(&self, options: PrintOptions) -> Outcome<Printed> {
        print_op(&self.ir, self.root, options).map_err(|error| after_notices(&self.ir, vec![error]))
    }
}
