//! `reconcile-unrealized-casts`.

use irpad_ir::builtin::CONVERSION_CAST;
use irpad_ir::prelude::*;
use rustc_hash::FxHashSet;

pub static RECONCILE_UNREALIZED_CASTS: PassDef = PassDef {
    title: "ReconcileUnrealizedCastsPass",
    ..PassDef::new("reconcile-unrealized-casts", "Removes chains of conversion casts that end where they start", run)
};

/// How far back a chain is followed. In a graph region it may be a ring.
const LONGEST_CHAIN: usize = 256;

fn run(root: Op, rw: &mut Rewriter, _: &PassOptions) -> Result {
    let casts: Vec<_> = root.pre_order(rw).filter(|op| op.is(rw, &CONVERSION_CAST)).collect();
    for &cast in &casts {
        let Some(start) = start_of_round_trip(rw, cast) else { continue };
        (0..cast.results(rw).len()).for_each(|at| rw.replace_uses(cast.results(rw)[at], start.operand(rw, at)));
    }
    let is_needed =
        |cast: &Op| cast.results(rw).iter().flat_map(|v| v.users(rw)).any(|user| !user.is(rw, &CONVERSION_CAST));
    let (mut pending, mut live): (Vec<_>, _) =
        (casts.iter().copied().filter(is_needed).collect(), FxHashSet::default());
    while let Some(cast) = pending.pop() {
        if live.insert(cast) {
            pending.extend(cast.operands(rw).iter().filter_map(|value| value.defined_by(rw, &CONVERSION_CAST)));
        }
    }
    casts.into_iter().rev().filter(|cast| !live.contains(cast)).for_each(|cast| rw.erase_op(cast));
    Ok(())
}

/// The nearest cast, in the chain that ends with this one, whose operands have the types of this one's results.
fn start_of_round_trip(ir: &Ir, cast: Op) -> Option<Op> {
    let feeder = |op: &Op| {
        op.operands(ir).first()?.defined_by(ir, &CONVERSION_CAST).filter(|feeder| feeder.results(ir) == op.operands(ir))
    };
    let wanted = cast.result_types(ir);
    let start =
        std::iter::successors(Some(cast), feeder).take(LONGEST_CHAIN).find(|op| op.operand_types(ir) == wanted)?;
    start.operands(ir).iter().all(|value| value.defining_op(ir) != Some(cast)).then_some(start)
}
