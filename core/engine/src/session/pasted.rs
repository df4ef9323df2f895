//! What to say about text that people paste, when it cannot be read.

use irpad_ir::prelude::*;
use irpad_protocol::{self as protocol, Remedy};

use super::Text;
use crate::{Options, Program};

/// A longer text is not read a second time to see whether it is a fragment.
const LONGEST_FRAGMENT: usize = 100_000;

/// The errors of reading `span`, or something more helpful.
pub fn explain(text: &Text, span: Span, options: &Options, errors: &[Diagnostic]) -> Vec<protocol::Diagnostic> {
    let part = text.slice(span);
    let error = errors.iter().find(|error| error.severity == Severity::Error);
    if let Some(foreign) = foreign(part) {
        return vec![text.report(&foreign.at(error.and_then(|error| error.span).unwrap_or_default()))];
    }
    let mut reports: Vec<_> = errors.iter().map(|error| text.report(error)).collect();
    let is_at_value = error.and_then(|error| error.span).is_some_and(|span| text.slice(span).starts_with('%'));
    let is_fragment = || Program::read(&text.source, span, &Options { fragment: true, ..options.clone() }).is_ok();
    if let Some(first) = reports.first_mut().filter(|_| is_at_value && part.len() <= LONGEST_FRAGMENT && is_fragment())
    {
        first.remedy = Some(Remedy { label: "Treat undefined values as arguments".into(), flag: "--fragment".into() });
    }
    reports
}

/// What the text is, if it is plainly not IR.
fn foreign(text: &str) -> Option<Diagnostic> {
    let is_in_trace =
        |line: &str| ["Stack dump", "PLEASE submit a bug report", "#0 0x"].iter().any(|it| line.starts_with(it));
    let first = text.trim_start().get(..2).filter(|&magic| magic == "ML").map(|_| &text.trim_start()[2..]);
    if first.is_some_and(|rest| rest.starts_with("\u{fffd}R") || rest.starts_with("ïR")) {
        Some(error!("this is MLIR bytecode, and irpad reads text").note("mlir-opt prints bytecode as text"))
    } else if text.lines().map(str::trim_start).any(is_in_trace) {
        let advice =
            "paste the IR that the tool was given; --mlir-pass-pipeline-crash-reproducer=FILE makes it save that";
        Some(error!("this is a stack trace, not IR").note(advice))
    } else {
        None
    }
}

/// Offers stand-ins if an evaluation stopped, at `span`, for want of a constant's data.
pub fn stand_ins(Program { ir, root }: &Program, span: Option<Span>) -> Option<Remedy> {
    let mut blamed = root.pre_order(ir).filter(|op| Some(op.span(ir)) == span);
    let lacks_data =
        blamed.any(|op| op.properties(ir).iter().flatten().any(|attr| attr.missing_resource(ir).is_some()));
    lacks_data.then(|| Remedy { label: "Use seeded stand-ins".into(), flag: "--stand-ins".into() })
}
