//! `tosa-reduce-transposes`: moves transposes up through elementwise ops, to where they cancel or fold.
//!
//! For each permutation, the ops that lead to its transposes get transposed twins. A transpose is then replaced by its
//! input's twin if that leaves the original ops dead, so nothing is ever computed twice.

use irpad_ir::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::constants::{extents, new_const, new_shape};
use crate::ops::{CONST, Elementwise, MUL, NEGATE, RESHAPE, TRANSPOSE};
use crate::schemas::Transpose;

/// The operands that a transpose moves up to. Shifts and zero points are left alone.
fn sources(op: Op, ir: &Ir) -> &[Value] {
    match op.def(ir) {
        def if def == &MUL => &op.operands(ir)[..2],
        def if def == &NEGATE => &op.operands(ir)[..1],
        def if def.interface::<Elementwise>().is_some() => op.operands(ir),
        _ => &[],
    }
}

/// The transposes with one permutation.
#[derive(Default)]
struct Group {
    /// The transposed twin of each value that was tried.
    twins: FxHashMap<Value, Option<Value>>,
    candidates: Vec<Op>,
}

pub fn run(function: Op, rw: &mut Rewriter, _: &PassOptions) -> Result {
    if function.regions(rw).iter().any(|region| region.only_block(rw).is_none()) {
        return Ok(());
    }
    let mut groups = FxHashMap::<Vec<usize>, Group>::default();
    let (mut movable, mut found) = (FxHashSet::default(), Vec::new());
    for op in function.post_order(rw) {
        let is_end = [&TRANSPOSE, &RESHAPE, &CONST].contains(&op.def(rw));
        let passes = !sources(op, rw).is_empty() && sources(op, rw).iter().all(|source| movable.contains(source));
        if !(is_end || passes) || op.ty(rw).rank(rw).is_none() {
            continue;
        }
        movable.insert(op.value(rw));
        let Some(transpose) = op.cast::<Transpose>(rw).filter(|op| movable.contains(&op.input(rw))) else { continue };
        let permutation = transpose.permutation(rw);
        if !permutation.is_sorted() {
            let group = groups.entry(permutation.clone()).or_default();
            if let Some(twin) =
                group.twin(rw, transpose.input(rw), &permutation).filter(|twin| twin.ty(rw) == op.ty(rw))
            {
                group.candidates.push(op);
                found.push((op, twin));
            }
        }
    }
    let worthwhile: FxHashSet<Op> = groups.values().flat_map(|group| group.worthwhile(rw)).collect();
    for (op, twin) in found.into_iter().rev().filter(|entry| worthwhile.contains(&entry.0)) {
        rw.replace_op(op, &[twin]);
    }
    for op in function.post_order(rw).into_iter().rev() {
        if op != function && !op.is_erased(rw) && op.is_dead(rw) {
            rw.erase_op(op);
        }
    }
    Ok(())
}

impl Group {
    fn twin(&mut self, rw: &mut Rewriter, root: Value, permutation: &[usize]) -> Option<Value> {
        let mut pending = vec![root];
        while let Some(&value) = pending.last() {
            let op = value.defining_op(rw)?;
            if let Some(&source) = sources(op, rw).iter().find(|source| !self.twins.contains_key(source)) {
                pending.push(source);
                continue;
            }
            if !self.twins.contains_key(&value) {
                let twin = self.create_twin(rw, op, permutation);
                self.twins.insert(value, twin);
            }
            pending.pop();
        }
        self.twins[&root]
    }

    fn create_twin(&self, rw: &mut Rewriter, op: Op, permutation: &[usize]) -> Option<Value> {
        let permute = |extents: &[i64]| {
            (extents.len() == permutation.len())
                .then(|| permutation.iter().map(|&axis| extents[axis]).collect::<Dims>())
        };
        let shape = permute(op.ty(rw).shape(rw)?)?;
        let ty = op.ty(rw).with_shape(rw, &shape);
        rw.focus(op);
        rw.go_after(op);
        if let Some(inner) = op.cast::<Transpose>(rw) {
            let first = inner.permutation(rw);
            return permutation.iter().map(|&axis| first[axis]).is_sorted().then(|| inner.input(rw));
        }
        if op.is(rw, &RESHAPE) {
            // A vector that is laid along one axis can be laid along another.
            let input = op.operand(rw, 0);
            (input.ty(rw).rank(rw) == Some(1) && shape.iter().filter(|&&extent| extent != 1).count() <= 1)
                .then_some(())?;
            let shape = permute(&extents(rw, op.operand(rw, 1))?)?;
            let operands = [input, new_shape(rw, &shape)];
            return Some(rw.value(RESHAPE.build().operands(&operands).result(ty)));
        }
        if op.is(rw, &CONST) {
            let values = op.value(rw).constant(rw)?;
            let stored = values.as_dense(rw)?.ty().with_shape(rw, &shape);
            let values = irpad_eval::fold::tensors(rw, &[Some(values)], stored, |cx, tensors| {
                tensors[0].read(cx, &tensors[0].view().transpose(permutation)?)
            })?;
            return Some(new_const(rw, ty, Some(values)));
        }
        let mut operands = op.operands(rw).to_vec();
        for (operand, source) in operands.iter_mut().zip(sources(op, rw)) {
            *operand = self.twins[source]?;
        }
        Some(rw.value(op.rebuild(rw).without_operands().operands(&operands).result(ty)))
    }

    /// The candidates that no other op shares anything but constants with. Giving up one makes its ops such others.
    fn worthwhile(&self, ir: &Ir) -> FxHashSet<Op> {
        let defining = |values: &[Value]| values.iter().filter_map(|value| value.defining_op(ir)).collect::<Vec<_>>();
        let mut kept: FxHashSet<Op> = self.candidates.iter().copied().collect();
        let Some(perms) = self.candidates.first().map(|&op| Transpose(op).perms(ir)) else { return kept };
        // For each op that leads to a candidate, how many of its uses still do.
        let mut leads = FxHashMap::<Op, usize>::default();
        let mut pending: Vec<Op> = self.candidates.iter().flat_map(|op| defining(op.operands(ir))).collect();
        while let Some(op) = pending.pop() {
            if *leads.entry(op).and_modify(|uses| *uses += 1).or_insert(1) == 1 {
                pending.extend(defining(sources(op, ir)));
            }
        }
        let is_other =
            |user: Op| user.cast::<Transpose>(ir).map_or(!leads.contains_key(&user), |user| user.perms(ir) != perms);
        let mut needed: Vec<Op> = leads.keys().copied().filter(|op| op.value(ir).users(ir).any(is_other)).collect();
        let mut seen = FxHashSet::default();
        while let Some(op) = needed.pop() {
            if op.is(ir, &CONST) || !leads.contains_key(&op) || !seen.insert(op) {
                continue;
            }
            for user in op.value(ir).users(ir) {
                if kept.remove(&user) {
                    pending.push(op);
                } else if sources(user, ir).contains(&op.value(ir)) {
                    needed.push(user);
                }
            }
            while let Some(released) = pending.pop() {
                if leads.get_mut(&released).is_some_and(|uses| std::mem::replace(uses, *uses - 1) == 1) {
                    pending.extend(defining(sources(released, ir)));
                    needed.extend(defining(sources(released, ir)));
                }
            }
        }
        kept
    }
}
