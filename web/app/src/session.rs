//! Decides what to ask the engine next, and keeps its answers. Knows nothing of the browser.
//!
//! One request is under way at a time, and the next is chosen from the pad as it then is. So edits never queue up, and
//! an old answer cannot arrive after a newer one.

use std::collections::VecDeque;
use std::rc::Rc;

use irpad_protocol::*;

/// The latest answer to one kind of question. It stays on show after it has gone out of date.
pub struct Slot<Question, Answer> {
    pub latest: Option<(Rc<Question>, Rc<Answer>)>,
    /// Whether the worker, in its present state, would give this answer again.
    holds: bool,
}

impl<Question, Answer> Default for Slot<Question, Answer> {
    fn default() -> Self {
        Self { latest: None, holds: false }
    }
}

impl<Question: PartialEq, Answer> Slot<Question, Answer> {
    pub fn answer(&self) -> Option<Rc<Answer>> {
        self.latest.as_ref().map(|(_, answer)| answer.clone())
    }

    /// The answer, unless it is for an earlier state of the engine.
    pub fn current(&self) -> Option<Rc<Answer>> {
        self.answer().filter(|_| self.holds)
    }

    fn lacks(&self, question: Option<Question>) -> Option<Question> {
        question.filter(|question| !self.answers(question))
    }

    fn answers(&self, question: &Question) -> bool {
        self.holds && self.latest.as_ref().is_some_and(|(asked, _)| **asked == *question)
    }

    fn fill(&mut self, question: Question, answer: Answer) {
        *self = Self { latest: Some((Rc::new(question), Rc::new(answer))), holds: true };
    }
}

/// Why the session has stopped asking.
#[derive(Clone, Debug, PartialEq)]
pub enum Halt {
    Cancelled,
    Failed(String),
}

/// A request that the user made once, unlike those that keep the panes up to date.
pub struct Errand {
    pub request: Request,
    pub then: Box<dyn FnOnce(Report)>,
}

#[derive(Default)]
pub struct Session {
    pub catalog: Option<Rc<Catalog>>,
    pub compiled: Slot<Program, Compilation>,
    pub listed: Slot<View, Listing>,
    pub drawn: Slot<Drawing, Graph>,
    pub evaluated: Slot<Call, Evaluation>,
    pub inspected: Slot<TensorId, Result<Inspection, String>>,
    pub read: Slot<Window, Vec<Cell>>,
    pub checked: Slot<Call, Verdict>,
    /// The tensor that the user chose.
    pub tensor: Option<TensorId>,
    /// The part of a tensor that the page wants to show.
    pub window: Option<Window>,
    /// Those for a program that has since changed are dropped.
    errands: VecDeque<(Program, Errand)>,
    pub halt: Option<Halt>,
    under_way: Option<Request>,
}

impl Session {
    pub fn add(&mut self, pad: &Pad, errand: Errand) {
        self.errands.push_back((pad.program(), errand));
    }

    /// The request to send now, if any.
    pub fn start(&mut self, pad: &Pad) -> Option<&Request> {
        let program = pad.program();
        self.errands.retain(|(subject, _)| *subject == program);
        if self.under_way.is_some() || self.halt.is_some() {
            return None;
        }
        self.under_way = if self.catalog.is_none() {
            Some(Request::Catalog)
        } else if !self.compiled.answers(&program) {
            Some(Request::Compile(program))
        } else {
            let errand = || self.errands.front().map(|(_, errand)| errand.request.clone());
            let check = || self.trial(pad).filter(|call| !self.checked.answers(call)).map(Request::Check);
            self.for_panes(pad).or_else(errand).or_else(check)
        };
        self.under_way.as_ref()
    }

    fn for_panes(&self, pad: &Pad) -> Option<Request> {
        let view = View { stop: self.stop(pad)?, diff: pad.diff, generic: pad.generic, locations: pad.locations };
        let drawing = pad.graph.map(|flow| Drawing { function: pad.entry.clone(), flow });
        let value = self.tensor.filter(|tensor| matches!(tensor, TensorId::Value { .. }));
        None.or_else(|| self.listed.lacks(Some(view)).map(Request::List))
            .or_else(|| self.drawn.lacks(drawing).map(Request::Draw))
            .or_else(|| self.evaluated.lacks(self.call(pad)).map(Request::Evaluate))
            .or_else(|| self.inspected.lacks(value).map(Request::Inspect))
            .or_else(|| self.read.lacks(self.window.clone()).map(Request::Read))
    }

    /// Takes the answer to the request under way.
    pub fn finish(&mut self, report: Report) {
        let Some(request) = self.under_way.take() else { return };
        match (request, report) {
            (_, Report::Catalog(catalog)) => self.catalog = Some(Rc::new(catalog)),
            (Request::Compile(program), Report::Compilation(compilation)) => {
                self.forget();
                self.compiled.fill(program, compilation);
            }
            (Request::List(view), Report::Listing(listing)) => {
                self.drawn.holds = false;
                self.listed.fill(view, listing);
            }
            (Request::Draw(drawing), Report::Graph(graph)) => self.drawn.fill(drawing, graph),
            (Request::Evaluate(call), Report::Evaluation(evaluation)) => {
                (self.inspected.holds, self.read.holds) = (false, false);
                self.evaluated.fill(call, evaluation);
            }
            (Request::Inspect(tensor), Report::Inspection(inspection)) => self.inspected.fill(tensor, Ok(inspection)),
            (Request::Inspect(tensor), Report::Refused(reason)) => self.inspected.fill(tensor, Err(reason)),
            (Request::Read(window), Report::Cells(cells)) => self.read.fill(window, cells),
            // The window was chosen for an earlier evaluation, and the page is about to choose another.
            (Request::Read(window), _) => self.read.fill(window, Vec::new()),
            (Request::Check(call), Report::Verdict(verdict)) => self.checked.fill(call, verdict),
            (
                Request::Compile(_) | Request::List(_) | Request::Draw(_) | Request::Evaluate(_) | Request::Check(_),
                report,
            ) => {
                let reason = if let Report::Refused(reason) = report { reason } else { "it lost the thread".into() };
                self.abandon(Some(Halt::Failed(reason)));
            }
            (request, report) => {
                if let Some((_, errand)) = self.errands.pop_front_if(|(_, errand)| errand.request == request) {
                    (errand.then)(report);
                }
            }
        }
    }

    /// Starts over, because the worker is being replaced. A halt lasts until it is cleared.
    pub fn abandon(&mut self, halt: Option<Halt>) {
        self.forget();
        self.errands.clear();
        (self.under_way, self.halt) = (None, halt);
    }

    fn forget(&mut self) {
        (self.compiled.holds, self.listed.holds, self.drawn.holds, self.evaluated.holds) = Default::default();
        (self.inspected.holds, self.read.holds, self.checked.holds) = Default::default();
    }

    pub fn is_busy(&self) -> bool {
        self.under_way.is_some()
    }

    /// What the engine is doing, in a word or two.
    pub fn activity(&self) -> Option<&'static str> {
        Some(match self.under_way.as_ref()? {
            Request::Catalog => "Loading the engine",
            Request::Compile(_) => "Compiling",
            Request::List(_) | Request::WriteTest(_) => "Printing",
            Request::Draw(_) => "Drawing",
            Request::Evaluate(_) | Request::Inspect(_) | Request::FindNan => "Evaluating",
            Request::Describe(_) | Request::Read(_) | Request::Export(_) => "Reading",
            Request::Check(_) => "Checking",
            Request::Reduce(_) => "Reducing",
        })
    }

    /// Whether the pad has moved on from the request under way.
    pub fn is_obsolete(&self, pad: &Pad) -> bool {
        match &self.under_way {
            None | Some(Request::Catalog) => false,
            Some(Request::Compile(program)) => pad.program() != *program,
            Some(Request::Evaluate(call)) if self.call(pad).as_ref() != Some(call) => true,
            Some(Request::Check(call)) if self.trial(pad).as_ref() != Some(call) => true,
            Some(_) => !self.has_compiled(pad),
        }
    }

    /// Whether the latest compilation is of the pad's text, so that its spans point into it.
    pub fn has_compiled(&self, pad: &Pad) -> bool {
        self.compiled.latest.as_ref().is_some_and(|(program, _)| pad.program() == **program)
    }

    /// The stop on show; none if the input is invalid.
    pub fn stop(&self, pad: &Pad) -> Option<u32> {
        let last = (self.compiled.answer()?.stops.len() as u32).checked_sub(1)?;
        Some(pad.stop.map_or(last, |stop| stop.min(last)))
    }

    fn call(&self, pad: &Pad) -> Option<Call> {
        Some(Call { stop: self.stop(pad)?, ..pad.call() })
    }

    /// What a check starts from, if one is wanted and possible.
    fn trial(&self, pad: &Pad) -> Option<Call> {
        self.stop(pad).filter(|_| pad.check).map(|_| pad.call())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pad(source: &str) -> Pad {
        Pad { source: source.into(), ..Pad::default() }
    }

    fn answer(request: &Request) -> Report {
        let stop = Stop::default();
        match request {
            Request::Catalog => Report::Catalog(Catalog::default()),
            Request::Compile(program) if &*program.source == "invalid" => Report::Compilation(Compilation::default()),
            Request::Compile(_) => Report::Compilation(Compilation { stops: vec![stop], ..Compilation::default() }),
            Request::List(_) => Report::Listing(Listing::default()),
            Request::Evaluate(_) => Report::Evaluation(Evaluation::default()),
            Request::Check(_) => Report::Verdict(Verdict::default()),
            _ => Report::Refused("no such tensor".into()),
        }
    }

    /// Answers until nothing more is asked, and returns what was.
    fn settle(session: &mut Session, pad: &Pad) -> Vec<&'static str> {
        std::iter::from_fn(|| {
            let report = answer(session.start(pad)?);
            let activity = session.activity();
            session.finish(report);
            activity
        })
        .collect()
    }

    fn settled(pad: &Pad) -> Session {
        let mut session = Session::default();
        settle(&mut session, pad);
        session
    }

    #[test]
    fn asks_only_for_what_an_edit_changed() {
        let mut pad = pad("a");
        let mut session = settled(&pad);
        pad.set_input(1, Input { fill: Fill::Ones, extents: vec![] });
        assert_eq!(settle(&mut session, &pad), ["Evaluating"]);
        pad.generic = true;
        assert_eq!(settle(&mut session, &pad), ["Printing"]);
        pad.flags = "--cse".into();
        assert_eq!(settle(&mut session, &pad), ["Compiling", "Printing", "Evaluating"]);
        pad.check = true;
        assert_eq!(settle(&mut session, &pad), ["Checking"]);
    }

    #[test]
    fn an_errand_for_an_older_text_is_never_answered() {
        let mut session = settled(&pad("a"));
        let answers = Rc::new(std::cell::Cell::new(0));
        for edited in ["a", "b"] {
            let answers = answers.clone();
            session.add(
                &pad("a"),
                Errand { request: Request::FindNan, then: Box::new(move |_| answers.update(|n| n + 1)) },
            );
            let report = answer(session.start(&pad("a")).unwrap());
            assert_eq!(session.start(&pad(edited)), None);
            session.finish(report);
        }
        assert_eq!(answers.get(), 1);
    }

    #[test]
    fn edits_made_while_busy_become_one_request() {
        let mut session = settled(&pad("a"));
        let report = answer(session.start(&pad("ab")).unwrap());
        assert_eq!(session.start(&pad("abc")), None);
        assert!(session.is_obsolete(&pad("abc")));
        session.finish(report);
        assert!(!session.has_compiled(&pad("abcd")));
        assert_eq!(session.start(&pad("abcd")), Some(&Request::Compile(pad("abcd").program())));
    }

    #[test]
    fn invalid_input_keeps_the_last_listing() {
        let mut session = settled(&pad("a"));
        assert_eq!(settle(&mut session, &pad("invalid")), ["Compiling"]);
        assert!(session.listed.answer().is_some() && session.evaluated.current().is_none());
    }

    #[test]
    fn a_new_worker_is_told_everything_again_once_the_halt_is_cleared() {
        let mut session = settled(&pad("a"));
        session.abandon(Some(Halt::Cancelled));
        assert_eq!(session.start(&pad("a")), None);
        session.halt = None;
        assert_eq!(settle(&mut session, &pad("a")), ["Compiling", "Printing", "Evaluating"]);
    }

    #[test]
    fn a_refused_window_is_not_asked_for_again() {
        let mut session = settled(&pad("a"));
        session.window = Some(Window { tensor: TensorId::Result(0), ranges: vec![] });
        assert_eq!(settle(&mut session, &pad("a")), ["Reading"]);
    }
}
