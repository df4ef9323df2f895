//! Patterns for any [`RegionBranch`] op. An *input* is a result or a region's argument that values are handed to.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::interfaces::{Point, RegionBranch};
use crate::prelude::*;

/// One way that control can go, with the op that hands on values there.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub source: Op,
    pub to: Point,
}

/// Every transfer of an op. `None` if it is no [`RegionBranch`], or if its values do not pair up.
pub fn transfers(op: Op, ir: &Ir) -> Option<SmallVec<[Transfer; 4]>> {
    let branch = op.interface::<RegionBranch>(ir)?;
    let ends = op.regions(ir).iter().enumerate().flat_map(|(at, region)| {
        let ends = region.blocks(ir).filter_map(|block| block.last_op(ir));
        ends.filter(|end| end.successors(ir).is_empty()).map(move |end| (Some(at), end))
    });
    let mut all = SmallVec::new();
    for (from, source) in [(None, op)].into_iter().chain(ends) {
        for to in (branch.next)(op, ir, from, &[]) {
            let [handed, inputs] = [source.forwarded(ir)?, branch.inputs(op, ir, to)];
            handed.iter().map(|v| v.ty(ir)).eq(inputs.iter().map(|v| v.ty(ir))).then_some(())?;
            all.push(Transfer { source, to });
        }
    }
    Some(all)
}

/// The inputs of an op, and the ops that hand values to them.
struct Flow {
    op: Op,
    branch: &'static RegionBranch,
    transfers: SmallVec<[Transfer; 4]>,
    /// Where the transfers go.
    points: Vec<Point>,
}

impl Flow {
    fn new(op: Op, ir: &Ir) -> Option<Flow> {
        let branch = op.interface::<RegionBranch>(ir)?;
        let mut points: Vec<_> = (0..op.regions(ir).len()).map(Some).chain([None]).collect();
        points.retain(|&point| !branch.inputs(op, ir, point).is_empty());
        let transfers = if points.is_empty() { None } else { transfers(op, ir) }?;
        points.retain(|&point| transfers.iter().any(|transfer| transfer.to == point));
        Some(Flow { op, branch, transfers, points })
    }

    fn inputs<'i>(&self, ir: &'i Ir, point: Point) -> &'i [Value] {
        self.branch.inputs(self.op, ir, point)
    }

    /// What the input at a position can be handed.
    fn handed(&self, ir: &Ir, point: Point, position: usize) -> SmallVec<[Value; 4]> {
        let sources = self.transfers.iter().filter(|transfer| transfer.to == point);
        sources.filter_map(|transfer| transfer.source.forwarded(ir)?.get(position).copied()).collect()
    }

    fn locate(&self, ir: &Ir, value: Value) -> Option<(Point, usize)> {
        self.points.iter().find_map(|&point| {
            let inputs = self.inputs(ir, point);
            let position = value.position(ir).checked_sub(inputs.first()?.position(ir))?;
            (inputs.get(position) == Some(&value)).then_some((point, position))
        })
    }

    /// The one value that an input always has, followed back through other inputs.
    fn only_source(&self, ir: &Ir, input: Value) -> Option<Value> {
        let (mut seen, mut source) = (FxHashSet::default(), None);
        let mut pending: SmallVec<[Value; 8]> = smallvec![input];
        while let Some(value) = pending.pop() {
            match self.locate(ir, value) {
                Some((point, position)) if seen.insert(value) => pending.extend(self.handed(ir, point, position)),
                Some(_) => {}
                None => (*source.get_or_insert(value) == value).then_some(())?,
            }
        }
        source
    }

    /// The points that one list of values goes to, with `point`, and those that share a list with them in turn.
    fn tied(&self, point: Point) -> Vec<Point> {
        let (mut tied, mut next) = (vec![point], 0);
        while let Some(&point) = tied.get(next) {
            let lists = self.transfers.chunk_by(|a, b| a.source == b.source);
            for sibling in lists.filter(|list| list.iter().any(|transfer| transfer.to == point)).flatten() {
                if !tied.contains(&sibling.to) {
                    tied.push(sibling.to);
                }
            }
            next += 1;
        }
        tied
    }
}

/// Gives the uses of an input that always has one value from outside to that value.
pub fn forward_only_source(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (flow, before) = (Flow::new(op, rw)?, rw.revision());
    for &point in &flow.points {
        for input in SmallVec::<[Value; 4]>::from_slice(flow.inputs(rw, point)) {
            let is_outside = |source: &Value| source.block(rw).and_then(|block| block.parent_op(rw)) != Some(op);
            let source = (!input.is_unused(rw)).then(|| flow.only_source(rw, input)).flatten().filter(is_outside);
            source.into_iter().for_each(|source| rw.replace_uses(input, source));
        }
    }
    (rw.revision() != before).then_some(())
}

/// Gives the uses of an input to an earlier one beside it that is always handed the same.
pub fn merge_equal_inputs(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (flow, before) = (Flow::new(op, rw)?, rw.revision());
    for &point in &flow.points {
        let mut firsts = FxHashMap::default();
        for (position, input) in SmallVec::<[Value; 4]>::from_slice(flow.inputs(rw, point)).into_iter().enumerate() {
            let first = *firsts.entry(flow.handed(rw, point, position)).or_insert(input);
            if first != input {
                rw.replace_uses(input, first);
            }
        }
    }
    (rw.revision() != before).then_some(())
}

/// Removes the unused inputs, where what is handed to them goes to no used one.
pub fn drop_unused_inputs(op: Op, rw: &mut Rewriter) -> Option<()> {
    let flow = Flow::new(op, rw)?;
    let is_kept = |&point: &Point| {
        let tied = flow.tied(point);
        let is_used = |at: usize| tied.iter().any(|&other| !flow.inputs(rw, other)[at].is_unused(rw));
        (point, (0..flow.inputs(rw, point).len()).map(is_used).collect::<Vec<_>>())
    };
    let kept: Vec<_> = flow.points.iter().map(is_kept).filter(|each| each.1.contains(&false)).collect();
    (!kept.is_empty()).then_some(())?;
    let retained = |values: &[Value], kept: &[bool]| -> Vec<Value> {
        values.iter().zip(kept).filter_map(|(&value, is_kept)| is_kept.then_some(value)).collect()
    };
    let (own_arguments, mut done) = ((flow.branch.own_arguments)(op, rw), FxHashSet::default());
    for (point, kept) in &kept {
        for transfer in flow.transfers.iter().filter(|transfer| transfer.to == *point && done.insert(transfer.source)) {
            let (field, positions) = transfer.source.forwarded_positions(rw)?;
            let handed = retained(&transfer.source.operands(rw)[positions.clone()], kept);
            rw.splice_operands(transfer.source, field, positions, &handed);
        }
    }
    for (point, kept) in &kept {
        if let Some(region) = *point {
            let is_kept = |at: usize| at.checked_sub(own_arguments).is_none_or(|at| kept[at]);
            rw.retain_arguments(op.regions(rw)[region].entry(rw)?, is_kept);
        } else {
            rw.retain_results(op, kept);
        }
    }
    Some(())
}

impl Rewriter<'_> {
    /// Replaces a registered op with one that has its regions and only some of its results. The rest must be unused.
    pub fn retain_results(&mut self, op: Op, kept: &[bool]) -> Op {
        let results: Vec<_> = op.results(self).iter().zip(kept).filter(|each| *each.1).map(|each| *each.0).collect();
        let new = op.rebuild(self).results(&self.types_of(&results));
        let new = (0..op.regions(self).len()).fold(new, |new, _| new.region(self.new_region()));
        self.focus(op);
        let new = self.create(new);
        (0..op.regions(self).len()).for_each(|at| self.move_blocks(op.regions(self)[at], new.regions(self)[at], None));
        results.into_iter().enumerate().for_each(|(at, result)| self.replace_uses(result, new.results(self)[at]));
        self.erase_op(op);
        new
    }
}
