//! The passes from TOSA to TOSA.

mod constant_fold;
mod decompose;
mod infer_shapes;
mod reduce_transposes;

use irpad_ir::prelude::*;

type Run = fn(Op, &mut Rewriter, &PassOptions) -> Result;

const fn pass(name: &'static str, title: &'static str, summary: &'static str, run: Run) -> PassDef {
    PassDef { title, anchor: Anchor::Op("func.func"), dialects: &["tosa"], ..PassDef::new(name, summary, run) }
}

pub static PASSES: &[&PassDef] = &[
    &pass(
        "tosa-infer-shapes",
        "TosaInferShapesPass",
        "Carries static shapes forward through TOSA ops",
        infer_shapes::run,
    ),
    &PassDef {
        options: &[PassOption::new(
            "aggressive-reduce-constant",
            OptionKind::Flag,
            "false",
            "Folds the reduction of a constant that has other users too",
        )],
        ..pass(
            "tosa-layerwise-constant-fold",
            "TosaLayerwiseConstantFoldPass",
            "Folds transposes, reciprocals and reductions of whole constants",
            constant_fold::run,
        )
    },
    &pass(
        "tosa-optional-decompositions",
        "TosaOptionalDecompositionsPass",
        "Rewrites transposed convolutions, and depthwise ones of one pixel, with simpler ops",
        decompose::run,
    ),
    &pass(
        "tosa-reduce-transposes",
        "TosaReduceTransposes",
        "Moves transposes up through elementwise ops until they cancel",
        reduce_transposes::run,
    ),
    // Ranks are made equal on reading, which leaves this pass only the folding that upstream's does on the way.
    &pass(
        "tosa-make-broadcastable",
        "TosaMakeBroadcastablePass",
        "Folds the reshapes that give the operands of older TOSA ops one rank",
        |function, rw, _| Greedy::default().run(rw, function).map(|_| ()),
    ),
];
