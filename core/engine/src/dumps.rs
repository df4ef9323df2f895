//! Logs of `--mlir-print-ir-after-all`, as a list of programs.

use std::rc::Rc;

use irpad_ir::builtin::MODULE;
use irpad_ir::parse::parse_into;
use irpad_ir::prelude::*;
use irpad_ir::verify::verify;

use crate::{Options, Outcome, Program};

const HEADER: &str = "// -----// IR Dump ";

struct Dump<'t> {
    /// The pass that made this; none for a dump from before a pass.
    after: Option<&'t str>,
    span: Span,
}

fn dumps(source: &Source) -> Vec<Dump<'_>> {
    let text = &source.text;
    let starts: Vec<_> = text.match_indices(HEADER).map(|found| found.0).chain([text.len()]).collect();
    let dump = |pair: &[usize]| {
        let part = &text[pair[0] + HEADER.len()..pair[1]];
        let title = part.lines().next().unwrap_or("").strip_prefix("After ");
        let flag = |title| str::split_once(title, '(').and_then(|(_, rest)| rest.split_once(')')).map(|parts| parts.0);
        // The tool's own output may follow the last dump.
        let closing = ["\n}\n\n", "\n}\r\n\r\n"].into_iter().find_map(|end| part.find(end)).map(|at| at + 2);
        let length = closing.filter(|&at| !part[at..].trim_start().starts_with("{-#")).unwrap_or(part.len());
        let after = title.map(|title| flag(title).unwrap_or_else(|| title.split(' ').next().unwrap_or(title)));
        Dump { after, span: Span::new(pair[0], pair[0] + HEADER.len() + length) }
    };
    starts.windows(2).map(dump).collect()
}

/// Whether a text has the dumps of several passes.
pub fn is_dump_log(source: &Source) -> bool {
    source.text.match_indices(HEADER).nth(1).is_some()
}

/// Puts the symbols of a dump, such as one function, in place of those of the same name.
fn splice(ir: &mut Ir, module: Op, dump: Op) {
    let rw = &mut Rewriter::new(ir);
    let Some(block) = module.regions(rw)[0].entry(rw) else { return };
    for op in dump.regions(rw)[0].ops(rw).collect::<Vec<_>>() {
        let old = block.ops(rw).find(|old| old.symbol_name(rw) == op.symbol_name(rw));
        rw.move_op(op, Cursor { block, before: old });
        old.into_iter().for_each(|old| rw.erase_op(old));
    }
}

/// The whole program at each stage of a log, with the pass that made it. Until the log has shown every function that
/// is called, there is no stage.
pub fn read_dump_log(source: &Rc<Source>, options: &Options) -> Outcome<Vec<(Option<String>, Program)>> {
    let (all, mut ir) = (dumps(source), Ir::new(Program::context(source, options)?));
    let (mut root, mut stages, mut errors) = (None, Vec::<(Option<String>, Program)>::new(), Vec::new());
    for (position, dump) in all.iter().enumerate() {
        let parsed = parse_into(ir, dump.span, false)?;
        ir = parsed.ir;
        let is_whole = !parsed.root.span(&ir).range().is_empty() && parsed.root.is(&ir, &MODULE);
        match root {
            Some(module) if !is_whole => splice(&mut ir, module, parsed.root),
            _ => root = Some(parsed.root),
        }
        // A pass on functions dumps one after another.
        let goes_on = !is_whole && all.get(position + 1).is_some_and(|next| next.after == dump.after);
        if goes_on || (dump.after.is_none() && !stages.is_empty()) {
            continue;
        }
        let program = Program { ir: ir.clone(), root: root.unwrap_or(parsed.root) };
        match verify(&program.ir, program.root) {
            Ok(()) => stages.push((dump.after.map(Into::into), program)),
            Err(found) if is_whole || !stages.is_empty() => return Err(found),
            Err(found) => errors = found,
        }
    }
    if stages.is_empty() { Err(errors) } else { Ok(stages) }
}
