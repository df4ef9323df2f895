//! Replacing ops on tensors with ops on memrefs, now that every operand is used in place.
//!
//! Until the end, a `to_tensor` stands for each buffer, so that the IR stays well typed and unknown ops keep tensors.

use irpad_base::{arith, func};
use irpad_control::scf::{self, Forall};
use irpad_ir::interfaces::{RegionBranch, function};
use irpad_ir::prelude::*;
use irpad_memref as memref;
use irpad_tensor::mixed::{self, Values};
use irpad_tensor::reassociation::groups_of;
use irpad_tensor::slice::Slice;
use irpad_tensor::{destination, tensor};

use super::globals::Globals;
use super::layouts::{self, Layouts};
use super::model::Program;
use super::{defined_tensors, is_tensor, tensor_uses};
use crate::rewrites::{cast_or_copy, copy, dynamic_extents};
use crate::*;

pub struct Bufferizer<'a, 'ir> {
    pub rw: &'a mut Rewriter<'ir>,
    pub program: &'a Program,
    pub globals: &'a mut Globals,
    pub layouts: &'a Layouts<'a>,
}

pub fn run(rw: &mut Rewriter, program: &Program, globals: &mut Globals, layouts: &Layouts, root: Op) -> Result {
    let mut ops = root.post_order(rw);
    let masks_tensors = |op: Op| op.name(rw) == "vector.mask" && op.pre_order(rw).any(|inner| has_tensors(inner, rw));
    ops.retain(|&op| has_tensors(op, rw) || masks_tensors(op));
    let (known, unknown): (Vec<_>, Vec<_>) = ops.into_iter().partition(|&op| program.knows(op, rw));
    let is_needed = |op: &Op| program.options.covers(*op, rw) && !(op.is_unused(rw) && op.has_no_effects(rw));
    if let Some(op) = unknown.into_iter().find(is_needed).filter(|_| !program.options.allows_unknown_ops) {
        return Err(op
            .error(rw, "works on tensors, and cannot be bufferized")
            .note("the option 'allow-unknown-ops' leaves such ops as they are"));
    }
    let mut bufferizer = Bufferizer { rw, program, globals, layouts };
    known.iter().for_each(|&op| bufferizer.retype_values(op));
    for op in known {
        bufferizer.rw.focus(op);
        bufferizer.replace(op).map_err(|error| op.blame(bufferizer.rw, error))?;
    }
    for op in root.pre_order(rw).filter(|op| op.is(rw, &TO_BUFFER)).collect::<Vec<_>>() {
        let Some(inner) = op.operand(rw, 0).defined_by(rw, &TO_TENSOR) else { continue };
        rw.focus(op);
        cast_or_copy(rw, inner.operand(rw, 0), op.ty(rw), program.options.alignment)
            .into_iter()
            .for_each(|buffer| rw.replace_op(op, &[buffer]));
    }
    let unused: Vec<_> = root.pre_order(rw).filter(|op| op.is(rw, &TO_TENSOR) && op.is_unused(rw)).collect();
    unused.into_iter().for_each(|op| rw.erase_op(op));
    Ok(())
}

fn has_tensors(op: Op, ir: &Ir) -> bool {
    let in_signature = |(inputs, results): (&[Type], &[Type])| inputs.iter().chain(results).any(|ty| ty.is_tensor(ir));
    tensor_uses(op, ir).next().is_some()
        || defined_tensors(op, ir).next().is_some()
        || function::signature(op, ir).is_some_and(in_signature)
}

fn returns(function: Op, ir: &Ir) -> Vec<Op> {
    function.regions(ir)[0]
        .blocks(ir)
        .filter_map(|block| block.last_op(ir))
        .filter(|end| end.is(ir, &func::RETURN))
        .collect()
}

fn set_signature(rw: &mut Rewriter, function: Op, inputs: &[Type], results: &[Type]) {
    rw.set_attr(function, "function_type", rw.type_attr(rw.function_type(inputs, results)));
}

/// Lets a function return what it casts to its result types, where all its returns agree.
pub fn sharpen_results(rw: &mut Rewriter, function: Op) {
    let (Some((inputs, results)), ends) = (function::signature(function, rw), returns(function, rw)) else { return };
    let (inputs, mut results) = (inputs.to_vec(), results.to_vec());
    for (at, result) in results.iter_mut().enumerate() {
        let uncast = |value: Value| value.defined_by(rw, &memref::CAST).map_or(value, |cast| cast.operand(rw, 0));
        let values: Values = ends.iter().map(|end| uncast(end.operand(rw, at))).collect();
        let Some(ty) =
            values.first().map(|value| value.ty(rw)).filter(|&ty| values.iter().all(|value| value.ty(rw) == ty))
        else {
            continue;
        };
        ends.iter().zip(values).for_each(|(&end, value)| rw.set_operand(end, at, value));
        *result = ty;
    }
    set_signature(rw, function, &inputs, &results);
}

impl Bufferizer<'_, '_> {
    /// The buffer of a tensor. Any other value stands for itself.
    pub fn buffer(&mut self, value: Value) -> Value {
        if !is_tensor(self.rw, value) {
            return value;
        } else if let Some(op) = value.defined_by(self.rw, &TO_TENSOR) {
            return op.operand(self.rw, 0);
        }
        self.rw.aside(|rw| {
            match value.def(rw) {
                ValueDef::Result(op, _) => rw.go_after(op),
                ValueDef::Argument(block, _) => rw.go_to_start(block),
            }
            rw.value(TO_BUFFER.build().operand(value).result(self.layouts.of(rw, value)))
        })
    }

    fn buffers(&mut self, op: Op) -> Values {
        (0..op.operands(self.rw).len()).map(|at| self.buffer(op.operand(self.rw, at))).collect()
    }

    pub fn tensor_of(&mut self, buffer: Value, ty: Type) -> Value {
        self.rw.value(TO_TENSOR.build().operand(buffer).result(ty))
    }

    /// Replaces an op with a buffer for each result.
    fn finish(&mut self, op: Op, buffers: &[Value]) {
        let types = op.result_types(self.rw);
        let tensors: Values = buffers.iter().zip(types).map(|(&buffer, ty)| self.tensor_of(buffer, ty)).collect();
        self.rw.replace_op(op, &tensors);
    }

    pub fn allocate(&mut self, ty: Type, extents: &[Value]) -> Value {
        self.rw
            .value(memref::ALLOC.build().operands(extents).prop("alignment", self.program.options.alignment).result(ty))
    }

    fn plain_copy(&mut self, buffer: Value, space: Option<Attr>) -> Value {
        let ty = layouts::plain(self.rw, buffer.ty(self.rw), space);
        let extents = dynamic_extents(self.rw, buffer, ty);
        let new = self.allocate(ty, &extents);
        copy(self.rw, buffer, new);
        new
    }

    fn convert(&mut self, buffer: Value, ty: Type) -> Result<Value> {
        let (own, alignment) = (buffer.ty(self.rw), self.program.options.alignment);
        let buffer = match own.shape(self.rw) != ty.shape(self.rw) && memref::can_cast(self.rw, own, ty) {
            true => Some(memref::cast(self.rw, buffer, ty)),
            false => cast_or_copy(self.rw, buffer, ty, alignment),
        };
        buffer.ok_or_else(|| error!("needs a {}, but its buffer is a {}", ty.show(self.rw), own.show(self.rw)))
    }

    /// Turns the results and arguments of an op that stays into memrefs, before any op that hands values to them.
    fn retype_values(&mut self, op: Op) {
        let stays = op.interface::<RegionBranch>(self.rw).is_some()
            || [&func::FUNC, &func::CALL, &arith::SELECT].contains(&op.def(self.rw));
        let rw = &mut *self.rw;
        rw.go_after(op);
        for value in defined_tensors(op, rw).filter(|_| stays).collect::<Vec<_>>() {
            rw.set_loc(value.loc(rw));
            value.argument_of(rw).into_iter().for_each(|block| rw.go_to_start(block));
            let tensor = rw.create(TO_TENSOR.build().operand(value).result(value.ty(rw)));
            rw.replace_uses_if(value, tensor.value(rw), |ir, used| used.owner(ir) != tensor);
            rw.set_type(value, self.layouts.of(rw, value));
        }
    }

    /// Gives an op buffers of these types as its operands from `first` on.
    fn hand_over(&mut self, op: Op, first: usize, types: &[Type]) -> Result {
        let buffers: Values = (0..types.len()).map(|at| self.buffer(op.operand(self.rw, first + at))).collect();
        for (at, (buffer, &ty)) in buffers.into_iter().zip(types).enumerate() {
            let buffer = self.convert(buffer, ty)?;
            self.rw.set_operand(op, first + at, buffer);
        }
        Ok(())
    }

    /// For a loop or conditional, or the terminator of one.
    fn hand_on(&mut self, source: Op, op: Op) -> Result {
        let ir: &Ir = self.rw;
        let (Some(branch), Some((_, positions))) = (op.interface::<RegionBranch>(ir), source.forwarded_positions(ir))
        else {
            return Ok(());
        };
        let from = source.parent_region(ir).filter(|_| source != op).map(|region| region.position(ir));
        let types = (branch.next)(op, ir, from, &[])
            .first()
            .map(|&to| ir.types_of(branch.inputs(op, ir, to)))
            .unwrap_or_default();
        self.hand_over(source, positions.start, &types[..positions.len().min(types.len())])
    }

    fn replace(&mut self, op: Op) -> Result {
        let (cx, parent) = (self.rw.context(), op.parent_op(self.rw).unwrap_or(op));
        match op.def(self.rw).name {
            "arith.select" => self.hand_over(op, 1, &[op.ty(self.rw); 2])?,
            "bufferization.to_buffer" | "bufferization.to_tensor" | "func.return" => {}
            "bufferization.dealloc_tensor" => self.mirror(op, &memref::DEALLOC),
            "cf.br" | "cf.cond_br" | "cf.switch" => self.branch(op)?,
            "func.func" => self.function(op),
            "func.call" => {
                let inputs = self.program.callee(op).map(|callee| self.program.options.signature(callee, self.rw).0);
                self.hand_over(op, 0, &inputs.unwrap_or_default())?;
            }
            "scf.condition" | "scf.yield" | "shape.assuming_yield" => self.hand_on(op, parent)?,
            "scf.execute_region" | "scf.for" | "scf.if" | "scf.index_switch" | "scf.while" | "shape.assuming" => {
                self.hand_on(op, op)?
            }
            "scf.forall" => self.forall(Forall(op)),
            "tensor.dim" => self.mirror(op, &memref::DIM),
            "tensor.extract" => self.mirror(op, &memref::LOAD),
            "tensor.rank" => self.mirror(op, &memref::RANK),
            "tensor.insert" => {
                let buffers = self.buffers(op);
                self.rw.create(memref::STORE.build().operands(&buffers));
                self.finish(op, &buffers[1..2]);
            }
            "tensor.cast"
            | "tensor.collapse_shape"
            | "tensor.expand_shape"
            | "tensor.extract_slice"
            | "tensor.reshape" => {
                let view = self.view(op)?;
                self.finish(op, &[view]);
            }
            "tensor.insert_slice" | "tensor.parallel_insert_slice" => {
                self.rw.go_before(if op.results(self.rw).is_empty() { parent } else { op });
                let (source, dest) = (op.operand(self.rw, 0), self.buffer(op.operand(self.rw, 1)));
                let ty = layouts::slice_type(op, self.rw, dest.ty(self.rw), source.ty(self.rw));
                let ty = ty.ok_or_else(|| error!("cannot take its slice of a {}", dest.ty(self.rw).show(&cx)))?;
                let (part, source) = (memref::subview(self.rw, dest, &Slice::of(op, self.rw), ty), self.buffer(source));
                copy(self.rw, source, part);
                self.finish(op, &[dest]);
            }
            "bufferization.materialize_in_destination" => {
                let [dest, source] = [1, 0].map(|at| self.buffer(op.operand(self.rw, at)));
                copy(self.rw, source, dest);
                self.finish(op, &[dest]);
            }
            "vector.mask" => self.mask(op),
            "vector.yield" => {}
            "vector.scatter" => self.update_in_place(op, 0..1),
            "vector.gather" | "vector.transfer_read" => {
                let buffer = self.buffer(op.operand(self.rw, 0));
                self.rw.set_operand(op, 0, buffer);
            }
            "vector.transfer_write" => self.update_in_place(op, 1..2),
            _ if op.is_unused(self.rw) && [&ALLOC_TENSOR, &tensor::EMPTY].contains(&op.def(self.rw)) => {
                self.rw.erase_op(op)
            }
            "bufferization.alloc_tensor" => {
                let (view, ty) = (AllocTensor(op), self.layouts.of(self.rw, op.value(self.rw)));
                let buffer = match view.copy(self.rw).map(|copied| self.buffer(copied)) {
                    Some(copied) => self.plain_copy(copied, memref::memory_space(&cx, ty)),
                    None => self.allocate(ty, &Values::from_slice(view.extents(self.rw))),
                };
                self.finish(op, &[buffer]);
            }
            _ => match destination::init_positions(op, self.rw) {
                Some(inits) => self.update_in_place(op, inits),
                None => {
                    let buffer = self.produce(op)?;
                    self.finish(op, &[buffer]);
                }
            },
        }
        Ok(())
    }

    /// Replaces an op with one of the memref dialect that has the same operands and results.
    fn mirror(&mut self, op: Op, def: &'static OpDef) {
        let buffers = self.buffers(op);
        self.rw.replace_with(op, def.build().operands(&buffers));
    }

    /// Replaces an op with itself on memrefs, where it has no results.
    fn update_in_place(&mut self, op: Op, inits: std::ops::Range<usize>) {
        let buffers = self.buffers(op);
        let mut new = op.rebuild(self.rw).without_operands().operands(&buffers).results(&[]);
        for region in op.regions(self.rw).to_vec() {
            new = new.region(self.rw.take_region(region));
        }
        let updated: Values =
            inits.filter(|&at| is_tensor(self.rw, op.operand(self.rw, at))).map(|at| buffers[at]).collect();
        self.rw.create(new);
        self.finish(op, &updated);
    }

    fn branch(&mut self, op: Op) -> Result {
        let Some(branch) = op.interface::<Branch>(self.rw) else { return Ok(()) };
        for (at, block) in op.successors(self.rw).to_vec().into_iter().enumerate() {
            if block.parent_op(self.rw).is_some_and(|parent| self.program.knows(parent, self.rw)) {
                self.hand_over(op, (branch.operands)(op, self.rw, at).1.start, &block.argument_types(self.rw))?;
            }
        }
        Ok(())
    }

    fn function(&mut self, op: Op) {
        let (inputs, results) = self.program.options.signature(op, self.rw);
        for end in returns(op, self.rw) {
            self.rw.focus(end);
            for used in tensor_uses(end, self.rw).collect::<Vec<_>>() {
                let buffer = self
                    .rw
                    .value(TO_BUFFER.build().operand(used.value(self.rw)).result(results[used.position(self.rw)]));
                self.rw.set_use(used, buffer);
            }
        }
        set_signature(self.rw, op, &inputs, &results);
    }

    /// A `vector.mask` may hold only the op that it masks, so whatever that op has come to need moves out.
    fn mask(&mut self, op: Op) {
        let (body, rw) = (op.regions(self.rw)[0], &mut *self.rw);
        let others: Vec<_> = body.ops(rw).filter(|inner| !inner.name(rw).starts_with("vector.")).collect();
        // A tensor of the buffer is taken once that has been written.
        let next = op.next(rw).unwrap_or(op);
        for inner in others {
            let is_result = inner
                .results(rw)
                .iter()
                .flat_map(|value| value.users(rw))
                .any(|user| Some(user) == body.terminator(rw));
            rw.move_before(inner, if is_result { next } else { op });
        }
        let Some(end) = body.terminator(rw) else { return };
        let (mut kept, mut yielded) = (Vec::new(), Values::new());
        for (at, value) in end.operands(rw).to_vec().into_iter().enumerate() {
            kept.push(!is_tensor(rw, value));
            if kept[at] { yielded.push(value) } else { rw.replace_uses(op.results(rw)[at], value) }
        }
        rw.splice_operands(end, "", 0..kept.len(), &yielded);
        rw.retain_results(op, &kept);
    }

    fn forall(&mut self, op: Forall) {
        let buffers: Values = op.inits(self.rw).to_vec().into_iter().map(|init| self.buffer(init)).collect();
        let Some(body) = op.body(self.rw).entry(self.rw) else { return };
        self.rw.go_to_start(body);
        for (shared, &buffer) in op.shared(self.rw).to_vec().into_iter().zip(&buffers) {
            let tensor = self.tensor_of(buffer, shared.ty(self.rw));
            self.rw.replace_uses(shared, tensor);
        }
        let rank = op.rank(self.rw);
        self.rw.retain_arguments(body, |at| at < rank);
        self.rw.go_before(*op);
        let new = scf::forall(self.rw, &op.bounds(self.rw), &[]).prop("mapping", op.property(self.rw, "mapping"));
        let new = new.attrs(op.attrs(self.rw)).region(self.rw.take_region(op.regions(self.rw)[0]));
        self.rw.create(new);
        self.finish(*op, &buffers);
    }

    /// The view of its operand's buffer that an op stands for, or of a copy if that buffer's layout has no such view.
    fn view(&mut self, op: Op) -> Result<Value> {
        let mut buffers = self.buffers(op);
        let (own, is_reshape) = (buffers[0].ty(self.rw), op.is(self.rw, &tensor::RESHAPE));
        let space = memref::memory_space(self.rw, own);
        let view_type = |ir: &Ir, source: Type| match is_reshape {
            true => memref::layout_of(ir, source).is_none().then(|| layouts::plain(ir, op.ty(ir), space)),
            false => layouts::view_type(op, ir, source),
        };
        if view_type(self.rw, own).is_none() {
            buffers[0] = self.plain_copy(buffers[0], space);
        }
        let (rw, source) = (&mut *self.rw, buffers[0]);
        let ty = view_type(rw, source.ty(rw)).ok_or_else(|| error!("has no view of a {}", own.show(rw)))?;
        let groups = || irpad_tensor::reassociation::groups_attr(rw, &groups_of(op, rw));
        let new = match op.name(rw) {
            "tensor.cast" if ty == own => return Ok(source),
            "tensor.cast" => memref::CAST.build().operand(source),
            "tensor.collapse_shape" => memref::COLLAPSE_SHAPE.build().operand(source).prop("reassociation", groups()),
            "tensor.expand_shape" => {
                let new = memref::EXPAND_SHAPE.build().operand(source).prop("reassociation", groups());
                mixed::add(new, rw, "static_output_shape", &mixed::read(op, rw, "output_shape"))
            }
            "tensor.extract_slice" => Slice::of(op, rw).add_to(memref::SUBVIEW.build().operand(source), rw),
            _ => memref::RESHAPE.build().operands(&buffers),
        };
        Ok(rw.value(new.result(ty)))
    }
}
