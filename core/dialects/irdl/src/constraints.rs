//! Constraints as plain data, and matching types and attributes against them.

use irpad_ir::prelude::*;

use crate::base;

/// A position in a definition's list of constraints.
pub type Id = usize;

/// It outlives the context that it was read in, so it holds no handles.
pub enum Constraint {
    Any,
    /// The attribute, as [`spell`] gives it.
    Is(String),
    /// A name such as `!builtin.integer`, and perhaps constraints on the parameters.
    Base(String, Option<Vec<Id>>),
    AnyOf(Vec<Id>),
    AllOf(Vec<Id>),
    Predicate(String),
}

pub fn spell(cx: &Context, attr: Attr) -> String {
    let mut printer = Printer::new(cx, PrintOptions::default());
    printer.attr(attr);
    printer.finish()
}

/// Why a match failed.
enum Miss {
    /// The constraint, and what it refused.
    Refused(Id, Attr),
    /// There is no verdict.
    Undecided(Diagnostic),
}

/// Matches the parts of one op, type or attribute. Each constraint is also a variable: it stands for the first thing
/// that it accepts.
pub struct Matcher<'a> {
    cx: &'a Context,
    constraints: &'a [Constraint],
    bound: Vec<Option<Attr>>,
    /// The variables in the order of their binding, to undo those of an alternative that fails.
    trail: Vec<Id>,
    /// Shared alternatives could otherwise take exponential time.
    steps_left: usize,
}

impl<'a> Matcher<'a> {
    pub fn new(cx: &'a Context, constraints: &'a [Constraint]) -> Matcher<'a> {
        let (bound, steps_left) = (vec![None; constraints.len()], 1000 + 100 * constraints.len());
        Matcher { cx, constraints, bound, trail: Vec::new(), steps_left }
    }

    /// `what` is, say, "the operand 'lhs'".
    pub fn check(&mut self, id: Id, attr: Attr, what: std::fmt::Arguments) -> Result {
        match self.attempt(id, attr, 0) {
            Ok(()) => Ok(()),
            Err(Miss::Undecided(why)) => bail!("cannot have {what} checked: {}", why.message),
            Err(Miss::Refused(id, refused)) => {
                let (wanted, whole) = (self.describe(id, 0), attr.show(self.cx));
                ensure!(refused != attr, "needs {what} to be {wanted}, not {whole}");
                bail!("has {whole} as {what}, in which {} should be {wanted}", refused.show(self.cx))
            }
        }
    }

    fn attempt(&mut self, id: Id, attr: Attr, depth: u32) -> std::result::Result<(), Miss> {
        let verdict = |holds: bool| if holds { Ok(()) } else { Err(Miss::Refused(id, attr)) };
        if let Some(bound) = self.bound[id] {
            return verdict(bound == attr);
        }
        if depth > self.cx.limits.nesting || self.steps_left == 0 {
            return Err(Miss::Undecided(error!("its constraints are too deep or have too many alternatives")));
        }
        self.steps_left -= 1;
        match &self.constraints[id] {
            Constraint::Any => {}
            Constraint::Is(expected) => verdict(*expected == spell(self.cx, attr))?,
            Constraint::Base(name, inner) => {
                let parameters = base::parameters(self.cx, attr, name).ok_or(Miss::Refused(id, attr))?;
                verdict(inner.as_ref().is_none_or(|inner| inner.len() == parameters.len()))?;
                for (&inner, &parameter) in inner.iter().flatten().zip(parameters) {
                    self.attempt(inner, parameter, depth + 1)?;
                }
            }
            Constraint::AnyOf(choices) => verdict(self.any_of(choices, attr, depth + 1)?)?,
            Constraint::AllOf(all) => all.iter().try_for_each(|&inner| self.attempt(inner, attr, depth + 1))?,
            Constraint::Predicate(code) => {
                return Err(Miss::Undecided(error!("it is impossible to run the C++ predicate \"{code}\" here")));
            }
        }
        self.bound[id] = Some(attr);
        self.trail.push(id);
        Ok(())
    }

    fn any_of(&mut self, choices: &[Id], attr: Attr, depth: u32) -> std::result::Result<bool, Miss> {
        let (before, mut undecided) = (self.trail.len(), None);
        for &choice in choices {
            match self.attempt(choice, attr, depth) {
                Ok(()) => return Ok(true),
                Err(Miss::Refused(..)) => {}
                Err(miss) => undecided = Some(miss),
            }
            self.trail.drain(before..).for_each(|id| self.bound[id] = None);
        }
        undecided.map_or(Ok(false), Err)
    }

    fn describe(&self, id: Id, depth: u32) -> String {
        const SHOWN: usize = 6;
        let list = |ids: &[Id], separator: &str| {
            let shown = ids.iter().take(if depth < 3 { SHOWN } else { 0 });
            let mut parts: Vec<_> = shown.map(|&id| self.describe(id, depth + 1)).collect();
            parts.extend((parts.len() < ids.len()).then(|| "...".into()));
            parts.join(separator)
        };
        match (&self.constraints[id], self.bound[id]) {
            (Constraint::Is(text), _) => text.clone(),
            (_, Some(bound)) if depth == 0 => format!("{}, as the same constraint was before", bound.show(self.cx)),
            (_, Some(bound)) => bound.show(self.cx),
            (Constraint::Any, _) => "anything".into(),
            (Constraint::Base(name, None), _) => format!("a {name}"),
            (Constraint::Base(name, Some(inner)), _) => format!("{name}<{}>", list(inner, ", ")),
            (Constraint::AnyOf(choices), _) => list(choices, " or "),
            (Constraint::AllOf(all), _) => list(all, " and "),
            (Constraint::Predicate(code), _) => format!("\"{code}\""),
        }
    }
}
