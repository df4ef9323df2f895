//! Reshapes that group adjacent dimensions: `collapse_shape` and `expand_shape`, of tensors and of memrefs.
//!
//! Such an op has its source as the first operand, and the property `reassociation`. An expansion also has the list
//! `output_shape`.

use irpad_ir::prelude::*;
use irpad_ir::types::{element_count, show_shape};

use crate::mixed;

/// For each dimension of the collapsed shape, its dimensions in the expanded one.
pub type Groups = Vec<SmallVec<[usize; 4]>>;

property! {
    /// `[[0, 1], [2]]`. A negative number reads as one that no shape has.
    ReassociationAttr: "an array of arrays of i64", AttrSyntax::Full, |cx, attr| -> Groups {
        let position = |dim: i64| dim.try_into().unwrap_or(usize::MAX);
        let dims = |group| Some(I64ListAttr::get(cx, group)?.into_iter().map(position).collect());
        attr.as_array(cx)?.iter().map(|&group| dims(group)).collect()
    }
}

pub fn groups_of(op: Op, ir: &Ir) -> Groups {
    op.property(ir, "reassociation").and_then(|attr| ReassociationAttr::get(ir, attr)).unwrap_or_default()
}

pub fn groups_attr(cx: &Context, groups: &Groups) -> Attr {
    cx.array_attr(groups.iter().map(|group| cx.array_attr(group.iter().map(|&dim| cx.i64_attr(dim as i64)))))
}

/// Consecutive groups of these lengths.
pub fn groups_of_lengths(lengths: impl IntoIterator<Item = usize>) -> Groups {
    let mut end = 0;
    let group = |len| {
        end += len;
        (end - len..end).collect()
    };
    lengths.into_iter().map(group).collect()
}

/// The product of extents; dynamic if one of them is, or if it overflows.
pub fn product(extents: impl IntoIterator<Item = i64>) -> i64 {
    let times = |total: i64, extent| if extent == DYNAMIC { None } else { total.checked_mul(extent) };
    extents.into_iter().try_fold(1, times).unwrap_or(DYNAMIC)
}

pub fn collapsed_shape(expanded: &[i64], groups: &Groups) -> Dims {
    groups.iter().map(|group| product(group.iter().map(|&dim| expanded.get(dim).copied().unwrap_or(DYNAMIC)))).collect()
}

/// Checks that the groups list each expanded dimension once and in order, and give exactly the collapsed shape.
pub fn verify(expanded: &[i64], collapsed: &[i64], groups: &Groups) -> Result {
    let (high, low) = (expanded.len(), collapsed.len());
    ensure!(high >= low, "has an expanded rank of {high}, which is below its collapsed rank of {low}");
    ensure!(groups.len() == low, "has {} of dimensions for a collapsed rank of {low}", count(groups.len(), "group"));
    if groups.is_empty() {
        if let Some(elements) = element_count(expanded).filter(|&elements| elements != 1) {
            bail!(
                "reshapes between {} of shape {} and the 1 element of rank 0",
                count(elements, "element"),
                show_shape(expanded)
            );
        }
        return Ok(());
    }
    ensure!(groups.iter().all(|group| !group.is_empty()), "has an empty group of dimensions");
    ensure!(
        groups.iter().flatten().copied().eq(0..high),
        "needs its groups to list the dimensions 0 to {} in order",
        high - 1
    );
    let expected = collapsed_shape(expanded, groups);
    ensure!(
        *expected == *collapsed,
        "has the collapsed shape {}, but the groups of {} give {}",
        show_shape(collapsed),
        show_shape(expanded),
        show_shape(&expected)
    );
    Ok(())
}

/// Checks the `output_shape` of an expansion against its result.
pub fn verify_output_shape(op: Op, ir: &Ir) -> Result {
    let shape = op.ty(ir).shape(ir).unwrap_or_default();
    let statics = op.property(ir, "static_output_shape").and_then(|attr| attr.as_i64_array(ir)).unwrap_or_default();
    mixed::verify("output extent", shape.len(), statics, op.field(ir, "output_shape"))?;
    let fits =
        statics.iter().zip(shape).all(|(&given, &extent)| given == DYNAMIC || extent == DYNAMIC || given == extent);
    if !fits {
        let (given, shape) = (show_shape(statics), show_shape(shape));
        return Err(error!("has the output shape {given}, but a result of shape {shape}").warning());
    }
    Ok(())
}

/// The groups of two collapses in a row: `fine` over the highest rank, then `coarse` over what that leaves.
pub fn compose(fine: &Groups, coarse: &Groups) -> Groups {
    coarse.iter().map(|group| group.iter().filter_map(|&dim| fine.get(dim)).flatten().copied().collect()).collect()
}

/// The groups that collapse `source` to `target`, which has a lower rank, if the shapes alone decide them.
pub fn infer(source: &[i64], target: &[i64]) -> Option<Groups> {
    if source.len() <= target.len() {
        return None;
    }
    if target.is_empty() {
        return source.iter().all(|&extent| extent == 1 || extent == DYNAMIC).then(Vec::new);
    }
    let forward = group_lengths(source, target)?;
    let reversed = |shape: &[i64]| shape.iter().rev().copied().collect::<Dims>();
    let backward = group_lengths(&reversed(source), &reversed(target))?;
    // The two readings may only disagree on where the extents of 1 go.
    let (mut ahead, mut behind) = (0, 0);
    for (first, second) in forward.iter().zip(backward.iter().rev()) {
        (ahead, behind) = (ahead + first, behind + second);
        if source[ahead.min(behind)..ahead.max(behind)].iter().any(|&extent| extent != 1) {
            return None;
        }
    }
    Some(groups_of_lengths(forward))
}

/// Matches `source` against `target` from the left. A dynamic extent takes what the next static one passes over.
fn group_lengths(source: &[i64], target: &[i64]) -> Option<Vec<usize>> {
    let mut ends: Vec<usize> = Vec::new();
    for (dim, &extent) in target.iter().enumerate() {
        let start = ends.last().copied().unwrap_or(0);
        let end = if extent == DYNAMIC {
            start + source.get(start..)?.iter().position(|&extent| extent == DYNAMIC)? + 1
        } else {
            let run_from = |first: usize| {
                let mut totals = source[first..].iter().scan(1, |total, &next| {
                    *total = product([*total, next]);
                    (*total != DYNAMIC).then_some(*total)
                });
                Some((first, first + totals.position(|total| total == extent)? + 1))
            };
            let follows_dynamic = dim > 0 && target[dim - 1] == DYNAMIC;
            let (first, end) =
                (start..source.len()).take(if follows_dynamic { usize::MAX } else { 1 }).find_map(run_from)?;
            if let Some(previous) = ends.last_mut() {
                *previous = first;
            }
            end
        };
        ends.push(end);
    }
    let last = ends.last_mut()?;
    if target.last() != Some(&DYNAMIC) && source[*last..].iter().any(|&extent| extent != 1) {
        return None;
    }
    *last = source.len();
    Some(ends.iter().scan(0, |start, &end| Some(end - std::mem::replace(start, end))).collect())
}
