//! Reductions and scans.

use irpad_base::arith::FastMath;
use irpad_eval::Eval;
use irpad_ir::prelude::*;

use crate::eval::arithmetic as eval;
use crate::kind::Kind;
use crate::masks::Maskable;
use crate::rules::*;

const LINE: Rule = VECTOR.ranks(0, 1);

schema! {
    Reduction<T: LINE> {
        operands { vector: T, acc[?]: T.element() }
        results { dest: T.element() }
        properties { kind: Kind, fastmath: FastMath = "<none>" }
        syntax "$kind `,` $vector (`,` $acc^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($vector) `into`
                type($dest)"
    }
    MultiReduction<T: ANY> {
        operands { source: LANES, acc: T }
        results { dest: T }
        properties { kind: Kind, dims as "reduction_dims": DenseI64ArrayAttr }
        syntax "$kind `,` $source `,` $acc attr-dict $dims `:` type($source) `to` type($dest)"
    }
    Scan<T: LANES, U: VECTOR> {
        operands { source: T, initial_value: U }
        results { dest: T, accumulated_value: U }
        properties { kind: Kind, dim as "reduction_dim": I64Attr, inclusive: BoolAttr }
        syntax "$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)"
    }
}

static BY_SOURCE: Maskable = Maskable(|op, ir| Ok(axes(ir, type_of(op, ir, 0))));

ops! {
    /// Combines the elements of a vector of rank 1, in order, and perhaps an accumulator.
    REDUCTION = crate::op("vector.reduction", Reduction::SCHEMA, &Eval(eval::reduction))
        .pure()
        .verify(|op, ir| Reduction(op).kind(ir).check(ir, op.ty(ir)))
        .with(&BY_SOURCE);
    /// Combines the elements along some dimensions, and an accumulator.
    MULTI_REDUCTION = crate::op("vector.multi_reduction", MultiReduction::SCHEMA, &Eval(eval::multi_reduction))
        .pure()
        .verify(verify_multi_reduction)
        .with(&BY_SOURCE);
    /// The running totals along a dimension, and the last of them.
    SCAN = crate::op("vector.scan", Scan::SCHEMA, &Eval(eval::scan))
        .pure()
        .verify(verify_scan)
        .names(Op::name_results_after_fields);
}

/// The axes of `source` other than `dims`.
fn kept_axes(cx: &Context, source: Type, dims: &[i64]) -> Result<Axes> {
    let mut left: Vec<_> = axes(cx, source).into_iter().map(Some).collect();
    for &dim in dims {
        let Some(axis) = usize::try_from(dim).ok().and_then(|dim| left.get_mut(dim)) else {
            bail!("reduces dimension {dim}, which {} does not have", source.show(cx))
        };
        ensure!(axis.take().is_some(), "reduces dimension {dim} twice");
    }
    Ok(left.into_iter().flatten().collect())
}

fn verify_multi_reduction(op: Op, ir: &Ir) -> Result {
    let (source, reduction) = (type_of(op, ir, 0), MultiReduction(op));
    let kept = kept_axes(ir, source, reduction.dims(ir))?;
    expect_type(ir, "its result", op.ty(ir), vector_or_scalar(ir, &kept, source.element(ir)))?;
    reduction.kind(ir).check(ir, source.element(ir)).map_err(Diagnostic::warning)
}

fn verify_scan(op: Op, ir: &Ir) -> Result {
    let (source, scan) = (type_of(op, ir, 0), Scan(op));
    let row = vector_of(ir, &kept_axes(ir, source, &[scan.dim(ir)])?, source.element(ir));
    expect_type(ir, "its initial value", type_of(op, ir, 1), row)?;
    scan.kind(ir).check(ir, source.element(ir))
}
