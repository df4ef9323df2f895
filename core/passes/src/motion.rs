//! Moving ops to where they run less often: out of loops, and into conditional regions.

use std::collections::VecDeque;

use irpad_ir::interfaces::{Loop, RegionBranch};
use irpad_ir::prelude::*;

pub static LOOP_INVARIANT_CODE_MOTION: PassDef = PassDef {
    title: "LoopInvariantCodeMotion",
    ..PassDef::new("loop-invariant-code-motion", "Moves ops that give the same in every iteration out of loops", hoist)
};

pub static CONTROL_FLOW_SINK: PassDef = PassDef {
    title: "ControlFlowSink",
    ..PassDef::new("control-flow-sink", "Moves ops into the only conditional region that uses them", sink)
};

fn hoist(root: Op, rw: &mut Rewriter, _: &PassOptions) -> Result {
    for op in root.post_order(rw) {
        if op.interface::<Loop>(rw).is_some() {
            op.regions(rw).to_vec().into_iter().for_each(|region| hoist_from(rw, op, region));
        }
    }
    Ok(())
}

fn hoist_from(rw: &mut Rewriter, the_loop: Op, region: Region) {
    let mut pending: VecDeque<_> = region.ops(rw).collect();
    while let Some(op) = pending.pop_front() {
        if op.parent_region(rw) == Some(region) && is_invariant(rw, op, region) {
            rw.move_before(op, the_loop);
            pending.extend(op.results(rw).iter().flat_map(|result| result.users(rw)));
        }
    }
}

/// Whether `op`, which is directly in `region`, needs nothing from there and is harmless where the loop never runs.
fn is_invariant(ir: &Ir, op: Op, region: Region) -> bool {
    let mut used = op.pre_order(ir).flat_map(|op| op.operands(ir));
    !op.has(ir, Traits::TERMINATOR)
        && used.all(|value| value.region(ir) != Some(region))
        && op.has_no_effects(ir)
        && op.is_speculatable(ir)
}

fn sink(root: Op, rw: &mut Rewriter, _: &PassOptions) -> Result {
    for op in root.post_order(rw) {
        conditional_regions(rw, op).into_iter().for_each(|region| sink_into(rw, region));
    }
    Ok(())
}

/// The regions of an op that picks one of several ways and then ends.
fn conditional_regions(ir: &Ir, op: Op) -> Vec<Region> {
    let Some(branch) = op.interface::<RegionBranch>(ir) else { return Vec::new() };
    let next = |from| (branch.next)(op, ir, from, &[]);
    let is_choice = next(None).len() > 1 && (0..op.regions(ir).len()).all(|region| next(Some(region))[..] == [None]);
    if is_choice { op.regions(ir).to_vec() } else { Vec::new() }
}

fn sink_into(rw: &mut Rewriter, region: Region) {
    let Some(entry) = region.entry(rw) else { return };
    let mut pending: Vec<_> = region.ops(rw).collect();
    while let Some(user) = pending.pop() {
        for at in 0..user.operands(rw).len() {
            let Some(op) = user.operand(rw, at).defining_op(rw).filter(|&op| can_sink(rw, op, region)) else {
                continue;
            };
            rw.move_op(op, Cursor { block: entry, before: entry.first_op(rw) });
            pending.push(op);
        }
    }
}

fn can_sink(ir: &Ir, op: Op, region: Region) -> bool {
    let is_inside = |op: Op| op.parent_region(ir).is_some_and(|around| region.encloses(ir, around));
    !is_inside(op)
        && op.results(ir).iter().flat_map(|result| result.users(ir)).all(is_inside)
        && op.has_no_effects(ir)
        && !op.regions(ir).iter().any(|own| own.encloses(ir, region))
}
