//! Running a compiled function, and saying where it stopped.

use std::rc::Rc;

use irpad_exec::{self as exec, Fault, FaultKind, FuncId, Program, Values};
use irpad_ir::prelude::*;

/// The most callers that an error lists.
const SHOWN_CALLERS: usize = 8;

/// A function and all that it calls, ready to run any number of times. It stays valid while its `Ir` is unchanged.
pub struct Executable {
    pub(crate) program: Rc<Program>,
    pub(crate) entry: Op,
    pub(crate) id: FuncId,
    pub(crate) sites: Vec<Op>,
    pub(crate) observed: Vec<Value>,
}

/// Why a run stopped.
#[derive(Clone, Debug)]
pub struct Failure {
    pub kind: FaultKind,
    pub diagnostic: Diagnostic,
}

/// The state for runs within `limits`.
pub fn context(limits: &Limits) -> exec::Context {
    exec::Context::new(exec::Limits { steps: limits.steps, memory: limits.memory_bytes, ..exec::Limits::default() })
}

impl Executable {
    /// Compiles a verified op whose first region is its body.
    pub fn new(ir: &Ir, function: Op) -> Self {
        Self::observing(ir, function, &|_| false)
    }

    /// As [`new`](Self::new), but a run shows each value that `is_observed` accepts to its context's
    /// [observer](exec::Context::set_observer), tagged with its position in [`observed`](Self::observed).
    pub fn observing(ir: &Ir, function: Op, is_observed: &dyn Fn(Value) -> bool) -> Self {
        crate::compiler::compile(ir, function, is_observed)
    }

    pub fn observed(&self) -> &[Value] {
        &self.observed
    }

    pub fn run(
        &self,
        ir: &Ir,
        cx: &exec::Context,
        args: impl IntoIterator<Item = exec::Value>,
    ) -> std::result::Result<Values, Failure> {
        self.program
            .call(cx, self.id, args)
            .map_err(|fault| Failure { kind: fault.kind, diagnostic: self.explain(ir, &fault) })
    }

    fn explain(&self, ir: &Ir, fault: &Fault) -> Diagnostic {
        let op = fault.site.map_or(self.entry, |site| self.sites[site as usize]);
        let mut diagnostic = op.blame(ir, error!(""));
        let name = op.name(ir);
        diagnostic.message = match fault.kind {
            FaultKind::Undefined => format!("'{name}' has undefined behaviour: {fault}"),
            FaultKind::Assertion => format!("'{name}' failed: {fault}"),
            FaultKind::Limit => format!("stopped at '{name}': {fault}"),
            FaultKind::Invalid | FaultKind::Unsupported => format!("cannot evaluate '{name}': {fault}"),
        };
        let repeats: Vec<_> = fault.stack.chunk_by(|a, b| a == b).collect();
        for sites in repeats.iter().take(SHOWN_CALLERS) {
            let times = if sites.len() > 1 { format!(", {} times over", sites.len()) } else { String::new() };
            diagnostic = diagnostic.note_at(self.sites[sites[0] as usize].span(ir), format!("called from here{times}"));
        }
        match repeats.iter().skip(SHOWN_CALLERS).map(|sites| sites.len()).sum() {
            0 => diagnostic,
            more => diagnostic.note(format!("and from {}", count(more, "more call"))),
        }
    }
}
