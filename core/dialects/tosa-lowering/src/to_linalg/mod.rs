//! `tosa-to-linalg`.

mod broadcast;
mod fourier;
mod lookups;
mod reductions;
mod rescale;
mod resize;
mod scalars;

use irpad_base::arith::{self, FloatPredicate, IntPredicate};
use irpad_ir::prelude::*;
use irpad_linalg::{build, maps};
use irpad_tensor::mixed::{Index, Indices, Values};
use irpad_tensor::tensor;
use irpad_tosa::constants::{axis, integer};
use irpad_tosa::ops::*;
use irpad_tosa::{NanMode, RoundingMode};

use crate::driver::{self, Lower, Lowering, Treatment, element, extents, is_unsigned, look_up, shape};
use crate::emit::*;

static LOWERINGS: &[(&OpDef, Lower)] = &[
    (&CAST, broadcast::elementwise),
    (&MUL, broadcast::elementwise),
    (&IDENTITY, identity),
    (&ARGMAX, reductions::argmax),
    (&REDUCE_ALL, reductions::reduce),
    (&REDUCE_ANY, reductions::reduce),
    (&REDUCE_MAX, reductions::reduce),
    (&REDUCE_MIN, reductions::reduce),
    (&REDUCE_PRODUCT, reductions::reduce),
    (&REDUCE_SUM, reductions::reduce),
    (&GATHER, lookups::gather),
    (&REVERSE, lookups::reverse),
    (&TABLE, lookups::table),
    (&TILE, lookups::tile),
    (&RESCALE, rescale::rescale),
    (&RESIZE, resize::resize),
    (&FFT2D, fourier::transform),
    (&RFFT2D, fourier::transform),
];

/// The ops that the other lowerings take afterwards.
static LEFT: [&OpDef; 10] =
    [&APPLY_SCALE, &CONST, &CONST_SHAPE, &CONCAT, &PAD, &RESHAPE, &SLICE, &COND_IF, &WHILE_LOOP, &YIELD];

pub fn run(function: Op, rw: &mut Rewriter, options: &PassOptions) -> Result {
    driver::run(function, rw, options, &|def| match def {
        def if !def.name.starts_with("tosa.") || LEFT.contains(&def) => Treatment::Keep,
        def if def.interface::<Elementwise>().is_some() => Treatment::Lower(broadcast::elementwise),
        def => look_up(LOWERINGS, def).unwrap_or(Treatment::Lower(refuse)),
    })
}

fn refuse(l: &mut Lowering, op: Op) -> Result<Values> {
    let earlier = match op.def(l.rw) {
        def if crate::to_named::lowers(def) => "--tosa-to-linalg-named",
        def if def == &TRANSPOSE_CONV2D => "--tosa-optional-decompositions and --tosa-to-linalg-named",
        def if def == &SCATTER => "--tosa-to-scf",
        _ => bail!("has no lowering to linalg"),
    };
    Err(error!("is not lowered by this pass").note(format!("run {earlier} first")))
}

fn identity(l: &mut Lowering, op: Op) -> Result<Values> {
    let (given, declared) = (op.operand(l.rw, 0).ty(l.rw), op.ty(l.rw));
    ensure!(given.is_compatible(l.rw, declared), "takes {}, but declares {}", given.show(l.rw), declared.show(l.rw));
    Ok(smallvec![l.latest(op.operand(l.rw, 0))])
}

fn pick<T>(ir: &Ir, element: Type, for_floats: T, for_integers: T) -> T {
    if element.is_float(ir) { for_floats } else { for_integers }
}

/// The op that gives the greater or the lesser of two elements of `value`, and propagates NaN.
fn extremum(ir: &Ir, value: Value, is_max: bool) -> &'static OpDef {
    let integers = if is_unsigned(ir, value) { [&arith::MINUI, &arith::MAXUI] } else { [&arith::MINSI, &arith::MAXSI] };
    pick(ir, value.ty(ir).element(ir), [&arith::MINIMUMF, &arith::MAXIMUMF], integers)[usize::from(is_max)]
}

/// Whether an op on floats passes over NaN.
fn ignores_nan(op: Op, ir: &Ir) -> bool {
    NanMode::of(op, ir) == NanMode::Ignore && op.operand(ir, 0).ty(ir).element(ir).is_float(ir)
}
