//! The passes.

mod elementwise;
mod expansion;
mod fusion;
mod loops;
mod operands;

use irpad_ir::prelude::*;

use crate::{GENERIC, Structured, build};

const fn pass(
    name: &'static str,
    title: &'static str,
    summary: &'static str,
    run: fn(Op, &mut Rewriter, &PassOptions) -> Result,
) -> PassDef {
    PassDef { title, dialects: &["linalg"], ..PassDef::new(name, summary, run) }
}

pub static PASSES: &[&PassDef] = &[
    &PassDef {
        dialects: &["tensor"],
        ..pass(
            "convert-elementwise-to-linalg",
            "ConvertElementwiseToLinalgPass",
            "Writes arith and math ops on tensors as linalg.generic",
            elementwise::run,
        )
    },
    &pass(
        "convert-linalg-to-affine-loops",
        "ConvertLinalgToAffineLoopsPass",
        "Lowers linalg ops on memrefs to affine.for",
        |root, rw, _| loops::run(root, rw, loops::Loops::Affine),
    ),
    &pass(
        "convert-linalg-to-loops",
        "ConvertLinalgToLoopsPass",
        "Lowers linalg ops on memrefs to scf.for",
        |root, rw, _| loops::run(root, rw, loops::Loops::Sequential),
    ),
    &pass(
        "convert-linalg-to-parallel-loops",
        "ConvertLinalgToParallelLoopsPass",
        "Lowers linalg ops on memrefs to scf.parallel and scf.for",
        |root, rw, _| loops::run(root, rw, loops::Loops::Parallel),
    ),
    &pass(
        "linalg-fuse-elementwise-ops",
        "LinalgElementwiseOpFusionPass",
        "Merges elementwise linalg.generic ops into their users",
        fusion::run,
    ),
    &pass(
        "linalg-generalize-named-ops",
        "LinalgGeneralizeNamedOpsPass",
        "Writes named linalg ops as linalg.generic",
        |root, rw, _| Greedy::default().add_for_any(patterns![generalize]).run(rw, root).map(drop),
    ),
];

fn generalize(op: Op, rw: &mut Rewriter) -> Option<()> {
    let named = Structured::of(op, rw).filter(|op| !op.is(rw, &GENERIC))?;
    let body = rw.take_region(named.body(rw));
    let generic = rw.create(build::generic_op(rw, named.inputs(rw), named.outputs(rw), &named.nest(rw)).region(body));
    replace(rw, op, generic)
}

fn replace(rw: &mut Rewriter, op: Op, new: Op) -> Option<()> {
    let results = new.results(rw).to_vec();
    rw.replace_op(op, &results[results.len() - op.results(rw).len()..]);
    Some(())
}

/// Copies the ops of a body but its terminator and those that `mapping` already has, and returns what it yields.
fn clone_body(rw: &mut Rewriter, body: Region, mapping: &mut Mapping) -> SmallVec<[Value; 4]> {
    let is_mapped = |op: Op| op.results(rw).first().is_some_and(|result| mapping.values.contains_key(result));
    for op in body.ops(rw).filter(|&op| !op.has(rw, Traits::TERMINATOR) && !is_mapped(op)).collect::<Vec<_>>() {
        rw.clone_op(op, mapping);
    }
    mapping.get_all(body.yielded(rw))
}
