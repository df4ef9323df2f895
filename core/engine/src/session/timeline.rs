//! The IR at each stop of a pipeline. Stops that an edit cannot have changed are kept.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::rc::Rc;

use irpad_ir::prelude::*;
use irpad_protocol::{self as protocol, Compilation, Document, Section, Stop, flags};

use super::{Clock, Text, pasted};
use crate::reduce::reduce_own;
use crate::{Options, Outcome, Program, Step, is_dump_log, read_dump_log, sections};

#[derive(Default)]
pub struct Timeline {
    asked: protocol::Program,
    pub options: Options,
    pub stages: Vec<Stage>,
}

#[derive(Clone)]
pub struct Stage {
    pub program: Rc<Program>,
    /// What its spans point into.
    pub text: Rc<Text>,
    pub origin: Origin,
    stop: Stop,
    notices: Vec<Diagnostic>,
}

#[derive(Clone, PartialEq)]
pub enum Origin {
    /// It was read from this part of its text.
    Read(Span),
    /// This step, in the pipeline syntax, made it of the stage before.
    Pass(String),
}

impl Timeline {
    pub fn stage(&self, stop: u32) -> Result<&Stage> {
        self.stages.get(stop as usize).ok_or_else(|| error!("the pipeline does not get that far"))
    }

    pub fn compile(&mut self, asked: protocol::Program, clock: Clock, progress: &mut dyn FnMut(&str)) -> Compilation {
        let mut options = Options { allow_unregistered: true, keeps_locations: true, ..Options::default() };
        let bad_flag = options.set_all(&asked.flags).err();
        let irdl = Text::new(Document::Irdl, &*asked.irdl);
        let bad_irdl = options.define_dialects(&irdl.source).err();
        let reads_alike = (&asked.source, &asked.irdl) == (&self.asked.source, &self.asked.irdl)
            && (options.fragment, options.allow_unregistered, options.stand_ins, options.limits.steps)
                == (
                    self.options.fragment,
                    self.options.allow_unregistered,
                    self.options.stand_ins,
                    self.options.limits.steps,
                );
        let mut old = std::mem::take(&mut self.stages);
        old.retain(|stage| reads_alike && stage.text.document == Document::Source);
        let text =
            old.first().map_or_else(|| Rc::new(Text::new(Document::Source, &*asked.source)), |it| it.text.clone());

        let mut report = Compilation::default();
        let spans = sections(&text.source);
        let chosen = (asked.section as usize).min(spans.len() - 1);
        for (position, &span) in spans.iter().enumerate() {
            let mut line = Line { options: &options, clock, progress, stages: Vec::new(), report: &mut report };
            let failed = line.build(&text, span, &old).err();
            let mut stages = line.stages;
            if spans.len() > 1 {
                report.sections.push(Section { line: text.source.line_column(span.start).0, failed: failed.is_some() });
            }
            if position != chosen {
                continue;
            }
            report.failed = failed.flatten();
            if !stages.is_empty() && report.failed.is_none() && !asked.after.trim().is_empty() {
                let after = Rc::new(Text::new(Document::After, &*asked.after));
                let mut line = Line { options: &options, clock, progress, stages, report: &mut report };
                let failed = line.read(&after, after.source.span(), Some("after")).is_err();
                stages = line.stages;
                report.failed = failed.then(|| "after".into());
            }
            self.stages = stages;
        }
        if let Some(errors) = bad_irdl {
            report.diagnostics.splice(..0, errors.iter().map(|error| irdl.report(error)));
            report.failed.get_or_insert_with(|| "irdl".into());
        }
        if let Some(error) = bad_flag {
            report.diagnostics.insert(0, text.report(&error));
            report.failed.get_or_insert_with(|| "flags".into());
        }
        report.diagnostics.order_by_key(|diagnostic| diagnostic.severity);
        report.diagnostics.truncate(options.limits.diagnostics as usize);
        (self.asked, self.options) = (asked, options);
        self.sum_up(report)
    }

    /// The smallest program and pipeline that still go wrong as the latest did.
    pub fn reduce(&self, call: &protocol::Call, progress: &mut dyn FnMut(&str)) -> Result<protocol::Program> {
        let source = Source::new("", &*self.asked.source);
        ensure!(
            self.asked.after.trim().is_empty() && !is_dump_log(&source),
            "only one version of a program can be reduced"
        );
        let (spans, mut options) = (sections(&source), self.options.clone());
        let section = spans[(self.asked.section as usize).min(spans.len() - 1)];
        let reduced = reduce_own(&source.text[section.range()], &mut options, call, progress)?;
        let mut kept = flags::split(&self.asked.flags).unwrap_or_default();
        kept.retain(|flag| flag.name != "pass-pipeline" && Options::FLAGS.iter().any(|known| known.0 == flag.name));
        let flags = flags::join(&[kept, options.pass_flags()].concat()).into();
        Ok(protocol::Program { source: reduced.into(), flags, section: 0, ..self.asked.clone() })
    }

    fn sum_up(&self, mut report: Compilation) -> Compilation {
        report.stops = self.stages.iter().map(|stage| stage.stop.clone()).collect();
        if let Some(Program { ir, root }) = self.stages.last().map(|stage| &*stage.program) {
            let dialects: BTreeSet<_> = root.pre_order(ir).filter_map(|op| Some(op.dialect(ir)?.name)).collect();
            report.dialects = dialects.into_iter().map(Into::into).collect();
            report.unregistered = root.pre_order(ir).any(|op| op.dialect(ir).is_none());
        }
        report
    }
}

/// The stages of one section, as they are made.
struct Line<'a> {
    options: &'a Options,
    clock: Clock,
    progress: &'a mut dyn FnMut(&str),
    stages: Vec<Stage>,
    report: &'a mut Compilation,
}

/// The pass that failed; none if the input did.
type Failed = Option<String>;

impl Line<'_> {
    /// Reads a section and runs the passes, but takes as many stages from `old` as it can.
    fn build(&mut self, text: &Rc<Text>, span: Span, old: &[Stage]) -> std::result::Result<(), Failed> {
        if is_dump_log(&text.source) {
            let stages = read_dump_log(&text.source, self.options);
            let mut before = None;
            for (pass, program) in self.unwrap(text, stages, None)? {
                let printed = program.print(Default::default()).ok().map(|printed| printed.text);
                let changed = printed.is_none() || printed != before;
                let stop = Stop { pass: pass.filter(|_| !self.stages.is_empty()), changed, ..Stop::default() };
                before = printed;
                self.add(Rc::new(program), text.clone(), Origin::Read(Span::default()), stop);
            }
            return self.options.pipeline.steps.iter().try_for_each(|step| self.run(step));
        }
        let mut old = old.iter();
        let mut reusable = |origin: Origin| {
            let stage = old.next().filter(|stage| stage.origin == origin).cloned();
            if stage.is_none() {
                old = [].iter();
            }
            stage
        };
        match reusable(Origin::Read(span)) {
            Some(stage) => self.push(stage),
            None => self.read(text, span, None)?,
        }
        let pipeline = self.stages[0].program.pipeline(self.options);
        for step in self.unwrap(text, pipeline, Some("reproducer"))?.steps {
            match reusable(Origin::Pass(step.text())) {
                Some(stage) => self.push(stage),
                None => self.run(&step)?,
            }
        }
        Ok(())
    }

    fn read(&mut self, text: &Rc<Text>, span: Span, name: Option<&str>) -> std::result::Result<(), Failed> {
        let start = (self.clock)();
        let program = Program::read(&text.source, span, self.options).map_err(|errors| {
            self.report.diagnostics.extend(pasted::explain(text, span, self.options, &errors));
            name.map(Into::into)
        })?;
        let milliseconds = Some((self.clock)() - start);
        let stop = Stop { pass: name.map(Into::into), milliseconds, changed: true, ..Stop::default() };
        self.add(Rc::new(program), text.clone(), Origin::Read(span), stop);
        Ok(())
    }

    fn run(&mut self, step: &Step) -> std::result::Result<(), Failed> {
        let (name, last) = (step.pass().name, self.stages.len() - 1);
        (self.progress)(name);
        let (before, text) = (self.stages[last].program.clone(), self.stages[last].text.clone());
        let mut program = Program::clone(&before);
        // What this pass said the last time that it ran went with that stage.
        program.ir.remember_only(self.stages.iter().flat_map(|stage| &stage.notices));
        let start = (self.clock)();
        let applied = program.run(step);
        let milliseconds = Some((self.clock)() - start);
        let mut applied = self.unwrap(&text, applied, Some(name))?;
        applied.order_by_key(|&(_, count)| Reverse(count));
        let patterns = applied.into_iter().map(|(name, count)| (name.into(), count)).collect();
        let changed = program.ir.revision() != before.ir.revision();
        let stop = Stop { pass: Some(name.into()), milliseconds, changed, patterns, ..Stop::default() };
        self.add(if changed { Rc::new(program) } else { before }, text, Origin::Pass(step.text()), stop);
        Ok(())
    }

    fn unwrap<T>(&mut self, text: &Text, outcome: Outcome<T>, name: Option<&str>) -> std::result::Result<T, Failed> {
        outcome.map_err(|errors| {
            self.report.diagnostics.extend(errors.iter().map(|error| text.report(error)));
            name.map(Into::into)
        })
    }

    fn add(&mut self, program: Rc<Program>, text: Rc<Text>, origin: Origin, stop: Stop) {
        let (ops, notices) = (program.root.pre_order(&program.ir).count() as u32, program.ir.take_notices());
        self.push(Stage { program, text, origin, stop: Stop { ops, ..stop }, notices });
    }

    fn push(&mut self, stage: Stage) {
        self.report.diagnostics.extend(stage.notices.iter().map(|notice| stage.text.report(notice)));
        self.stages.push(stage);
    }
}
