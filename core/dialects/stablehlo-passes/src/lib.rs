//! The passes of `stablehlo-opt`.

mod arguments;
pub mod build;
mod chlo;
mod dynamism;
mod evaluate;
mod folder;
mod legalize;
mod refine;
mod shape;
mod signless;
mod simplify;

pub use chlo::legalize_op as legalize_chlo_op;
use irpad_ir::prelude::*;

pub static DIALECTS: &[&Dialect] = &[];
pub static PASSES: &[&PassDef] = &[
    &SHAPE_LEGALIZE,
    &REFINE_ARGUMENTS,
    &REFINE_SHAPES,
    &CANONICALIZE_DYNAMISM,
    &CHECK_SHAPE_ASSERTIONS,
    &FOLDER,
    &SIMPLIFICATION,
    &OPTIMIZATION,
    &CONVERT_TO_SIGNLESS,
    &COMPOSITE_TO_CALL,
    &DEPRECATED_OPS,
    &CHLO_LEGALIZE,
];

type Run = fn(Op, &mut Rewriter, &PassOptions) -> Result;

const fn on_module(name: &'static str, title: &'static str, summary: &'static str, run: Run) -> PassDef {
    PassDef {
        title,
        anchor: Anchor::Op("builtin.module"),
        dialects: &["stablehlo"],
        ..PassDef::new(name, summary, run)
    }
}

const fn on_functions(name: &'static str, title: &'static str, summary: &'static str, run: Run) -> PassDef {
    PassDef { anchor: Anchor::Op("func.func"), ..on_module(name, title, summary, run) }
}

static SHAPE_LEGALIZE: PassDef = on_functions(
    "shape-legalize-to-stablehlo",
    "ShapeLegalizeToStablehloPass",
    "Computes shapes with StableHLO instead of the shape, tensor and arith dialects",
    shape::run,
);

static REFINE_ARGUMENTS: PassDef = PassDef {
    options: &[PassOption::new("types", OptionKind::Text, "", "The new type of each argument")],
    ..on_module(
        "stablehlo-refine-arguments",
        "StablehloRefineArgumentsPass",
        "Gives the arguments of the main function more precise types",
        arguments::run,
    )
};

static REFINE_SHAPES: PassDef = on_module(
    "stablehlo-refine-shapes",
    "StablehloRefineShapesPass",
    "Carries static shapes from the arguments of the main function through the program",
    refine::run,
);

static CANONICALIZE_DYNAMISM: PassDef = on_functions(
    "stablehlo-canonicalize-dynamism",
    "StablehloCanonicalizeDynamismPass",
    "Replaces dynamic ops whose sizes are constant with their static forms",
    dynamism::run,
);

static CHECK_SHAPE_ASSERTIONS: PassDef = PassDef {
    options: &[PassOption::new("enable-shape-assertions", OptionKind::Flag, "true", "Check them before removing them")],
    ..on_functions(
        "stablehlo-check-shape-assertions",
        "StablehloCheckShapeAssertionsPass",
        "Checks and removes the @shape_assertion calls of a refined program",
        legalize::check_shape_assertions,
    )
};

static FOLDER: PassDef = PassDef {
    options: folder::OPTIONS,
    ..on_functions(
        "stablehlo-aggressive-folder",
        "StablehloAggressiveFolderPass",
        "Computes the StableHLO ops whose operands are constant",
        |op, rw, options| optimize(op, rw, options, true, false),
    )
};

static SIMPLIFICATION: PassDef = PassDef {
    options: folder::OPTIONS,
    ..on_functions(
        "stablehlo-aggressive-simplification",
        "StablehloAggressiveSimplificationPass",
        "Rewrites StableHLO ops into simpler ones",
        |op, rw, options| optimize(op, rw, options, false, true),
    )
};

static OPTIMIZATION: PassDef = PassDef {
    options: folder::OPTIONS,
    ..on_functions(
        "stablehlo-target-independent-optimization",
        "StablehloTargetIndependentOptimizationPass",
        "Folds and simplifies StableHLO ops together",
        |op, rw, options| optimize(op, rw, options, true, true),
    )
};

static CONVERT_TO_SIGNLESS: PassDef = on_module(
    "stablehlo-convert-to-signless",
    "StablehloConvertToSignlessPass",
    "Replaces signed and unsigned integer types with signless ones",
    signless::run,
);

static COMPOSITE_TO_CALL: PassDef = PassDef {
    options: &[PassOption::new("except", OptionKind::Texts, "", "The names of composites to keep")],
    ..on_functions(
        "stablehlo-legalize-composite-to-call",
        "StablehloLegalizeCompositeToCallPass",
        "Replaces each composite with a call of its decomposition",
        legalize::composites,
    )
};

static DEPRECATED_OPS: PassDef = PassDef {
    options: &[PassOption::new(
        "fail-on-unused",
        OptionKind::Flag,
        "true",
        "Fail on map and rng, which nothing replaces",
    )],
    ..on_functions(
        "stablehlo-legalize-deprecated-ops",
        "StablehloLegalizeDeprecatedOpsPass",
        "Replaces deprecated ops with their successors",
        legalize::deprecated_ops,
    )
};

static CHLO_LEGALIZE: PassDef = PassDef {
    dialects: &["chlo"],
    ..on_functions(
        "chlo-legalize-to-stablehlo",
        "ChloLegalizeToStablehloPass",
        "Expresses CHLO's ops in StableHLO",
        chlo::run,
    )
};

fn optimize(function: Op, rw: &mut Rewriter, options: &PassOptions, folds: bool, simplifies: bool) -> Result {
    let policy = folder::Policy::new(options);
    let (fold, select) =
        (|op, rw: &mut Rewriter| policy.fold(op, rw), |op, rw: &mut Rewriter| policy.fold_select(op, rw));
    let mut greedy = Greedy::default();
    if folds {
        folder::FOLDED.iter().for_each(|def| _ = greedy.add_closure(Some(def), "fold_constants", &fold));
        folder::add_patterns(&mut greedy);
    }
    if simplifies {
        simplify::add_patterns(&mut greedy);
        greedy.add_closure(Some(&irpad_stablehlo::ops::SELECT), "fold_select", &select);
    }
    greedy.run(rw, function).map(drop)
}
