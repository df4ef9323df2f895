//! `tosa-infer-shapes`: carries shapes forward through a function.

use irpad_ir::prelude::*;
use irpad_ir::types::compatible_shapes;

use crate::ops::{COND_IF, WHILE_LOOP};
use crate::rules::control::either;
use crate::schemas::{If, While};

/// Ops of other dialects whose result does not follow the shape of their operand.
const INDIFFERENT: [&str; 4] = ["tensor.dim", "tensor.extract", "tensor.rank", "shape.shape_of"];

struct Inference<'r, 'i> {
    rw: &'r mut Rewriter<'i>,
    /// Each change of a type, in order, with the type before it.
    changes: Vec<(Value, Type)>,
    /// A loop's body is visited until its types settle, so loops in loops multiply the visits.
    visits_left: u64,
}

pub fn run(function: Op, rw: &mut Rewriter, _: &PassOptions) -> Result {
    let visits_left = (function.pre_order(rw).count() as u64 + 1024) * 256;
    let mut inference = Inference { rw, changes: Vec::new(), visits_left };
    function.regions(inference.rw).to_vec().into_iter().try_for_each(|region| inference.region(region))?;
    let mut seen = rustc_hash::FxHashSet::default();
    for (value, old) in inference.changes.into_iter().filter(|change| seen.insert(change.0)) {
        restore_for_others(rw, value, old);
    }
    Ok(())
}

/// Gives the users that may depend on the old type of a value a cast to it.
fn restore_for_others(rw: &mut Rewriter, value: Value, old: Type) {
    let adapts = |user: Op| user.name(rw).starts_with("tosa.") || INDIFFERENT.contains(&user.name(rw));
    let uses: Vec<Use> = value.uses(rw).filter(|used| !adapts(used.owner(rw))).collect();
    match (value.defining_op(rw), value.argument_of(rw)) {
        _ if uses.is_empty() || value.ty(rw) == old => return,
        (Some(op), _) => rw.go_after(op),
        (_, block) => block.into_iter().for_each(|block| rw.go_to_start(block)),
    }
    rw.set_loc(value.loc(rw));
    let cast = rw.value(irpad_tensor::tensor::CAST.build().operand(value).result(old));
    uses.into_iter().for_each(|used| rw.set_use(used, cast));
}

impl Inference<'_, '_> {
    fn set_type(&mut self, value: Value, ty: Type) {
        if value.ty(self.rw) != ty {
            self.changes.push((value, value.ty(self.rw)));
            self.rw.set_type(value, ty);
        }
    }

    /// Adds what `known` says of a value's shape, unless its type contradicts that.
    fn refine(&mut self, value: Value, known: Type) {
        let ty = value.ty(self.rw);
        let Some(known) = known.shape(self.rw).filter(|_| known != ty) else { return };
        let own = ty.shape(self.rw).unwrap_or(known);
        if compatible_shapes(own, known) {
            let shape: Dims = own.iter().zip(known).map(|(&own, &known)| own.max(known)).collect();
            self.set_type(value, ty.with_shape(self.rw, &shape));
        }
    }

    fn region(&mut self, region: Region) -> Result {
        for op in region.ops(self.rw).collect::<Vec<_>>() {
            self.visits_left = self
                .visits_left
                .checked_sub(1)
                .ok_or_else(|| op.error(self.rw, "is in too many loops for its shape to be inferred"))?;
            if op.is(self.rw, &COND_IF) {
                let inputs = self.rw.types_of(If(op).input_list(self.rw));
                self.branches(op, &inputs, Self::refine)?;
            } else if op.is(self.rw, &WHILE_LOOP) {
                let carried = self.carried_types(While(op))?;
                self.branches(op, &carried, Self::set_type)?;
            }
            // An op that the new shapes make invalid is left to the verifier.
            let Some((infer, _)) = op.def(self.rw).infer.filter(|_| op.name(self.rw).starts_with("tosa.")) else {
                continue;
            };
            if irpad_ir::verify::check_inputs(op, self.rw).is_ok() {
                let inferred = infer(op, &Query::new(self.rw)).unwrap_or_default();
                SmallVec::<[Value; 2]>::from_slice(op.results(self.rw))
                    .into_iter()
                    .zip(inferred)
                    .for_each(|(result, ty)| self.refine(result, ty));
            }
        }
        Ok(())
    }

    fn enter(&mut self, region: Region, types: &[Type], apply: fn(&mut Self, Value, Type)) -> Result {
        region.arguments(self.rw).to_vec().into_iter().zip(types).for_each(|(argument, &ty)| apply(self, argument, ty));
        self.region(region)
    }

    fn branches(&mut self, op: Op, types: &[Type], apply: fn(&mut Self, Value, Type)) -> Result {
        op.regions(self.rw).to_vec().into_iter().try_for_each(|region| self.enter(region, types, apply))
    }

    /// The most precise types that hold in every iteration, found by trying the body and undoing that.
    fn carried_types(&mut self, op: While) -> Result<Types> {
        let (body, mut types) = (op.body_graph(self.rw), op.operand_types(self.rw));
        loop {
            let mark = self.changes.len();
            self.enter(body, &types, Self::set_type)?;
            let next = body.yielded(self.rw).iter().zip(&types);
            let wider: Types = next.map(|(next, &ty)| either(self.rw, ty, next.ty(self.rw))).collect();
            self.changes.drain(mark..).rev().for_each(|(value, old)| self.rw.set_type(value, old));
            if std::mem::replace(&mut types, wider) == types {
                return Ok(types);
            }
        }
    }
}
