//! A diff of printed IR in which a value that was only renumbered is not a change.
//!
//! Lines are matched with their values' names left out. A matched line is still a change if it uses other values.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};
use irpad_ir::prelude::*;
use irpad_ir::print::{Mark, Printed};
use irpad_protocol::Change;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
struct Line {
    range: Range<usize>,
    /// The text without the names of values.
    skeleton: String,
    /// The op that starts here.
    op: Option<Op>,
    /// Each with whether this is its first mention.
    values: Vec<(Value, Span, bool)>,
}

fn lines(Printed { text, marks }: &Printed) -> Vec<Line> {
    let mut end = 0;
    let mut next = |line: &str| {
        end += line.len();
        end - line.len()..end
    };
    let mut lines: Vec<_> =
        text.split_inclusive('\n').map(|line| Line { range: next(line), ..Line::default() }).collect();
    let mut seen = FxHashSet::default();
    for &(mark, span) in marks {
        let at = lines.partition_point(|line| line.range.end <= span.start as usize);
        match (lines.get_mut(at), mark) {
            (Some(line), Mark::Op(op)) => line.op = Some(op),
            (Some(line), Mark::Value(value)) => line.values.push((value, span, seen.insert(value))),
            (None, _) => {}
        }
    }
    for line in &mut lines {
        let mut from = line.range.start;
        for (_, span, _) in &line.values {
            line.skeleton += text.get(from..span.start as usize).unwrap_or("");
            from = span.end as usize;
        }
        line.skeleton += text.get(from..line.range.end).unwrap_or("");
    }
    lines
}

/// Of two lines that look alike, one whose op lives on is matched only with that op's.
fn keys<'a>(
    lines: &'a [Line],
    others: &[Line],
    share_handles: bool,
) -> impl Iterator<Item = (&'a str, Option<Op>)> + use<'a> {
    let alive: FxHashSet<_> = others.iter().filter(|_| share_handles).filter_map(|line| line.op).collect();
    lines.iter().map(move |line| (line.skeleton.as_str(), line.op.filter(|op| alive.contains(op))))
}

/// `new` with the lines that it lost put back, and where those and its own new lines are. If the two `share_handles`,
/// one was made of the other by passes.
pub fn interleave(old: &Printed, mut new: Printed, share_handles: bool) -> (Printed, Vec<Change>) {
    let (before, after) = (lines(old), lines(&new));
    let mut input = InternedInput::default();
    input.update_before(keys(&before, &after, share_handles));
    input.update_after(keys(&after, &before, share_handles));
    let diff = Diff::compute(Algorithm::Myers, &input);

    let mut successors = FxHashMap::default();
    let mut is_same = |a: &Line, b: &Line| {
        let mut corresponds = |(&(was, _, was_new), &(is, _, is_new)): (&(Value, Span, bool), &(Value, Span, bool))| {
            if was_new && is_new {
                successors.insert(was, is);
            }
            successors.get(&was) == Some(&is) || (share_handles && was == is)
        };
        a.values.iter().zip(&b.values).filter(|&pair| !corresponds(pair)).count() == 0
            || old.text[a.range.clone()] == new.text[b.range.clone()]
    };

    let (mut text, mut changes, mut shifts) = (String::new(), Vec::new(), Vec::new());
    let (mut i, mut j, mut line) = (0, 0, 1);
    while i < before.len() || j < after.len() {
        let (first_i, first_j) = (i, j);
        let kept = loop {
            match (before.get(i), after.get(j)) {
                (Some(_), _) if diff.is_removed(i as u32) => i += 1,
                (_, Some(_)) if diff.is_added(j as u32) => j += 1,
                (Some(a), Some(b)) if !is_same(a, b) => (i, j) = (i + 1, j + 1),
                (_, kept) => break usize::from(kept.is_some()),
            }
        };
        let (removed, added) = ((i - first_i) as u32, (j - first_j) as u32);
        text.extend(before[first_i..i].iter().map(|line| &old.text[line.range.clone()]));
        if let Some(next) = after.get(first_j).filter(|_| removed > 0) {
            shifts.push((next.range.start as u32, (text.len() - next.range.start) as u32));
        }
        text.extend(after[first_j..j + kept].iter().map(|line| &new.text[line.range.clone()]));
        changes.extend((removed + added > 0).then_some(Change { line, removed, added }));
        (i, j, line) = (i + 1, j + 1, line + removed + added + 1);
    }
    let shifted =
        |at: u32| at + shifts[..shifts.partition_point(|shift| shift.0 <= at)].last().map_or(0, |shift| shift.1);
    for (_, span) in &mut new.marks {
        *span = Span { start: shifted(span.start), end: shifted(span.end) };
    }
    (Printed { text, marks: new.marks }, changes)
}
