//! The passes that lower TOSA to linalg, arith, tensor and scf.
//!
//! Each op becomes the ops that upstream makes of it, in the same order, unused constants included. So the order of the
//! statements in this crate shows in the output.

mod driver;
mod emit;
mod to_arith;
mod to_linalg;
mod to_named;
mod to_scf;
mod to_tensor;

use irpad_ir::prelude::*;

type Run = fn(Op, &mut Rewriter, &PassOptions) -> Result;

const fn pass(name: &'static str, title: &'static str, summary: &'static str, run: Run) -> PassDef {
    PassDef { title, dialects: &["tosa"], ..PassDef::new(name, summary, run) }
}

const fn flag(name: &'static str, summary: &'static str) -> PassOption {
    PassOption::new(name, OptionKind::Flag, "false", summary)
}

pub static DIALECTS: &[&Dialect] = &[];

pub static PASSES: &[&PassDef] = &[
    &PassDef {
        options: &[
            flag("include-apply-rescale", "Lowers tosa.apply_scale too"),
            flag("use-32-bit", "Scales integers of up to 32 bits without 64-bit arithmetic"),
        ],
        ..pass("tosa-to-arith", "TosaToArithPass", "Lowers TOSA's constants to arith", to_arith::run)
    },
    &pass(
        "tosa-to-tensor",
        "TosaToTensorPass",
        "Lowers TOSA's concat, pad, reshape and slice to tensor",
        to_tensor::run,
    ),
    &pass("tosa-to-scf", "TosaToSCFPass", "Lowers TOSA's control flow and scatter to scf", to_scf::run),
    &PassDef {
        anchor: Anchor::Function,
        options: &[flag("prefer-conv2d-kernel-layout-hwcf", "Transposes the weights of a conv2d from FHWC to HWCF")],
        ..pass(
            "tosa-to-linalg-named",
            "TosaToLinalgNamed",
            "Lowers TOSA's convolutions, pools, matmul and transpose to named linalg ops",
            to_named::run,
        )
    },
    &PassDef {
        anchor: Anchor::Function,
        options: &[
            flag("aggressive-reduce-constant", "Has no effect on this pass, as upstream"),
            flag("disable-tosa-decompositions", "Has no effect on this pass, as upstream"),
        ],
        ..pass(
            "tosa-to-linalg",
            "TosaToLinalg",
            "Lowers TOSA's elementwise ops, reductions and the like to linalg.generic",
            to_linalg::run,
        )
    },
];
