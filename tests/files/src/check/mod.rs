//! A checker for the part of FileCheck's language that the tests use.
//!
//! Checks begin a `//` comment: `CHECK`, `CHECK-NEXT`, `-SAME`, `-NOT`, `-DAG`, `-LABEL`, `-EMPTY` and `-COUNT-n`, each
//! with an optional `{LITERAL}`. Patterns may hold `{{regex}}`, `[[NAME:regex]]`, `[[NAME]]` and `[[@LINE+n]]`. Other
//! double brackets, as in `dense<[[1, 2]]>`, are text. Runs of spaces count as one.

mod directive;
mod pattern;
#[cfg(test)]
mod tests;

use std::ops::Range;

use directive::{Directive, Kind};
use pattern::Variables;

/// Checks `input` against the lines of `source` that have one of `prefixes`.
pub fn check(source: &str, prefixes: &[&str], input: &str) -> Result<(), String> {
    let directives = directive::parse(source, prefixes)?;
    if input.is_empty() {
        return Err("the input of FileCheck is empty".into());
    }
    let mut checker = Checker { input: &pattern::squeeze(input), variables: Variables::new() };
    let mut start = 0;
    // Labels are found first, and each confines the checks before it.
    for section in directives.split_inclusive(|directive| directive.kind == Kind::Label) {
        let end = match section.last() {
            Some(label) if label.kind == Kind::Label => checker.require(label, start..checker.input.len())?.end,
            _ => checker.input.len(),
        };
        checker.section(section, start..end)?;
        start = end;
    }
    Ok(())
}

struct Checker<'a> {
    input: &'a str,
    variables: Variables,
}

impl Checker<'_> {
    fn section(&mut self, directives: &[Directive], Range { mut start, end }: Range<usize>) -> Result<(), String> {
        let mut forbidden: &[Directive] = &[];
        for group in directives.chunk_by(|a, b| a.kind == b.kind && matches!(a.kind, Kind::Dag | Kind::Not)) {
            let found = match group[0].kind {
                Kind::Not => {
                    forbidden = group;
                    continue;
                }
                Kind::Dag => self.in_any_order(group, start..end)?,
                _ => self.in_order(&group[0], start..end)?,
            };
            self.forbid(std::mem::take(&mut forbidden), start..found.start)?;
            start = found.end;
        }
        self.forbid(forbidden, start..end)
    }

    fn in_order(&mut self, directive: &Directive, range: Range<usize>) -> Result<Range<usize>, String> {
        if directive.kind == Kind::Empty {
            let next_line = self.input[range.clone()].find('\n').map(|at| range.start + at + 1);
            let empty = next_line.filter(|&at| self.input[at..].chars().next().is_none_or(|c| c == '\n'));
            return empty.map(|at| at..at).ok_or_else(|| self.failure(directive, "the line is not empty", range.start));
        }
        let mut found = self.require(directive, range.clone())?;
        let lines_skipped = self.input[range.start..found.start].matches('\n').count();
        match directive.kind {
            Kind::Next if lines_skipped != 1 => return Err(self.failure(directive, "not the next line", range.start)),
            Kind::Same if lines_skipped != 0 => return Err(self.failure(directive, "not the same line", range.start)),
            Kind::Count(count) => {
                for _ in 1..count {
                    found.end = self.require(directive, found.end..range.end)?.end;
                }
            }
            _ => {}
        }
        Ok(found)
    }

    /// Finds a match for each directive that overlaps no other, and returns the range that holds them all.
    fn in_any_order(&mut self, directives: &[Directive], range: Range<usize>) -> Result<Range<usize>, String> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        for directive in directives {
            let mut found = self.require(directive, range.clone())?;
            while let Some(other) = taken.iter().find(|other| other.start < found.end && found.start < other.end) {
                found = self.require(directive, other.end..range.end)?;
            }
            taken.push(found);
        }
        Ok(taken.into_iter().fold(range.end..range.start, |all, one| all.start.min(one.start)..all.end.max(one.end)))
    }

    fn forbid(&mut self, directives: &[Directive], range: Range<usize>) -> Result<(), String> {
        for directive in directives {
            if let Some(found) = self.find(directive, range.clone())? {
                return Err(self.failure(directive, "found what must not be there", found.start));
            }
        }
        Ok(())
    }

    fn require(&mut self, directive: &Directive, range: Range<usize>) -> Result<Range<usize>, String> {
        self.find(directive, range.clone())?.ok_or_else(|| self.failure(directive, "no match", range.start))
    }

    fn find(&mut self, directive: &Directive, range: Range<usize>) -> Result<Option<Range<usize>>, String> {
        let found = directive.pattern.find(self.input, range.clone(), &mut self.variables);
        found.map_err(|problem| self.failure(directive, &problem, range.start))
    }

    /// A message that shows the input around `offset`.
    fn failure(&self, directive: &Directive, problem: &str, offset: usize) -> String {
        let here = self.input[..offset].matches('\n').count();
        let mut message =
            format!("line {}: {}\n{problem}; the input, from the marked line on:\n", directive.line, directive.text);
        for (index, line) in self.input.lines().enumerate().skip(here.saturating_sub(3)).take(24) {
            message += &format!("{} {:>4} | {line:.300}\n", if index == here { '>' } else { ' ' }, index + 1);
        }
        message
    }
}
