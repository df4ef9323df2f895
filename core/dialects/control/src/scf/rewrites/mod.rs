//! The canonicalizations of each op, in the order that they are tried.

mod conditionals;
mod counted;
mod whiles;

use irpad_ir::prelude::*;
use irpad_ir::rewrite::flow::{drop_unused_inputs, forward_only_source, merge_equal_inputs};

pub(super) use conditionals::fold_if;
use conditionals::*;
use counted::*;
use whiles::*;

pub(super) const OF_FOR: &[Pattern] =
    patterns![remove_trivial_loop, forward_only_source, merge_equal_inputs, drop_unused_inputs];

pub(super) const OF_IF: &[Pattern] = patterns![
    combine_adjacent_ifs,
    combine_nested_ifs,
    propagate_condition,
    select_outside_values,
    remove_empty_else,
    inline_taken_region,
    yield_condition_itself,
    forward_only_source,
    merge_equal_inputs,
    drop_unused_inputs,
];

pub(super) const OF_WHILE: &[Pattern] = patterns![
    assume_passed_condition,
    assume_tested_comparison,
    align_passed_arguments,
    move_if_into_body,
    forward_only_source,
    merge_equal_inputs,
    drop_unused_inputs,
];

pub(super) const OF_EXECUTE_REGION: &[Pattern] =
    patterns![inline_executed_region, forward_only_source, merge_equal_inputs, drop_unused_inputs];

pub(super) const OF_INDEX_SWITCH: &[Pattern] =
    patterns![inline_taken_region, forward_only_source, merge_equal_inputs, drop_unused_inputs];

pub(super) const OF_PARALLEL: &[Pattern] = patterns![drop_trivial_parallel_dimensions, merge_nested_parallel_loops];

pub(super) const OF_FORALL: &[Pattern] =
    patterns![make_bounds_static, drop_unwritten_outputs, drop_trivial_forall_dimensions, replace_constant_counters];

/// The last op of a region's last block.
pub(super) fn end_of(region: Region, ir: &Ir) -> Option<Op> {
    region.last_block(ir)?.last_op(ir)
}

fn is_inside(ir: &Ir, op: Op, region: Region) -> bool {
    op.parent_region(ir).is_some_and(|around| region.encloses(ir, around))
}

/// Whether a region is empty or holds only its terminator.
fn does_nothing(region: Region, ir: &Ir) -> bool {
    region.entry(ir).is_none_or(|block| block.only_op(ir).is_some())
}
