//! The memref type of each tensor. Where buffers of two layouts meet, the layout becomes fully dynamic.

use irpad_base::func;
use irpad_control::scf;
use irpad_ir::interfaces::RegionBranch;
use irpad_ir::interfaces::function::{self, ARGUMENT_ATTRS};
use irpad_ir::prelude::*;
use irpad_ir::rewrite::flow::transfers;
use irpad_memref::{self as memref, Strided, layout_of, memory_space};
use irpad_tensor::destination;
use irpad_tensor::reassociation::groups_of;
use irpad_tensor::slice::{self, Slice};
use rustc_hash::{FxHashMap, FxHashSet};

use super::copies::Origins;
use super::model::Program;
use super::{Options, is_tensor, owner};
use crate::AllocTensor;
use crate::ops::BUFFER_LAYOUT;

/// A row-major memref with the shape and the element of `like`.
pub fn plain(cx: &Context, like: Type, space: Option<Attr>) -> Type {
    cx.memref_type(like.shape(cx), like.element(cx), None, space)
}

fn fully_dynamic(cx: &Context, like: Type, space: Option<Attr>) -> Type {
    let layout = like.rank(cx).map(|rank| Strided { strides: smallvec![DYNAMIC; rank], offset: DYNAMIC }.attr(cx));
    cx.memref_type(like.shape(cx), like.element(cx), layout, space)
}

impl Options {
    pub fn default_space(&self, cx: &Context, tensor: Type) -> Option<Attr> {
        tensor.encoding(cx).filter(|_| self.encoding_is_space)
    }

    fn assumed(&self, cx: &Context, ty: Type, is_plain: bool) -> Type {
        let layout = if is_plain { plain } else { fully_dynamic };
        if ty.is_tensor(cx) { layout(cx, ty, self.default_space(cx, ty)) } else { ty }
    }

    /// The inputs and results that a function will have.
    pub fn signature(&self, function: Op, ir: &Ir) -> (Types, Types) {
        let (inputs, results) = function::signature(function, ir).unwrap_or_default();
        let input = |(at, &ty): (usize, &Type)| match function::attrs_at(function, ir, ARGUMENT_ATTRS, at)
            .get(ir, BUFFER_LAYOUT)
        {
            Some(layout) if ty.is_tensor(ir) && ty.rank(ir).is_some() && layout_rank(ir, layout) == ty.rank(ir) => {
                ir.memref_type(ty.shape(ir), ty.element(ir), Some(layout), self.default_space(ir, ty))
            }
            _ => self.assumed(ir, ty, self.has_plain_boundaries),
        };
        (
            inputs.iter().enumerate().map(input).collect(),
            results.iter().map(|&ty| self.assumed(ir, ty, self.has_plain_boundaries)).collect(),
        )
    }
}

fn layout_rank(cx: &Context, layout: Attr) -> Option<usize> {
    match layout.kind(cx) {
        AttrKind::Strided { strides, .. } => Some(strides.len()),
        _ => layout.as_map(cx).map(|map| map.dims as usize),
    }
}

/// The type of the view that a slicing op takes of a buffer, where the part is a `part`.
pub fn slice_type(op: Op, ir: &Ir, buffer: Type, part: Type) -> Option<Type> {
    let slice = Slice::of(op, ir);
    memref::subview_type(ir, buffer, &slice, &slice::rank_reduction(&slice.shape(), part.shape(ir)?, false)?)
}

/// The type of the result of a `tensor.cast`, `collapse_shape`, `expand_shape` or `extract_slice`, given the operand's.
/// `None` if there is no such view of that buffer.
pub fn view_type(op: Op, ir: &Ir, source: Type) -> Option<Type> {
    let (ty, space) = (op.ty(ir), memory_space(ir, source));
    match op.name(ir) {
        "tensor.cast" if source.rank(ir).is_none() || ty.rank(ir).is_none() => Some(fully_dynamic(ir, ty, space)),
        "tensor.cast" => Some(ir.memref_type(ty.shape(ir), ty.element(ir), layout_of(ir, source), space)),
        "tensor.collapse_shape" => {
            let groups = groups_of(op, ir);
            let only_drops_ones =
                groups.iter().all(|group| group.iter().filter(|&&at| source.extent(ir, at) != 1).count() <= 1);
            (only_drops_ones || memref::is_surely_collapsible(ir, source, &groups))
                .then(|| memref::collapsed_type(ir, source, &groups))?
        }
        "tensor.expand_shape" => memref::expanded_type(ir, source, ty.shape(ir)?, &groups_of(op, ir)),
        _ => slice_type(op, ir, source, ty),
    }
}

pub struct Layouts<'a> {
    program: &'a Program,
    types: FxHashMap<Value, Type>,
    changed: bool,
}

pub fn infer<'a>(ir: &Ir, program: &'a Program, root: Op, origins: &Origins) -> Result<Layouts<'a>> {
    let mut layouts = Layouts { program, types: FxHashMap::default(), changed: true };
    while std::mem::take(&mut layouts.changed) {
        layouts.visit(ir, root, origins)?;
    }
    Ok(layouts)
}

impl Layouts<'_> {
    pub fn of(&self, ir: &Ir, value: Value) -> Type {
        let options = &self.program.options;
        self.types.get(&value).copied().unwrap_or_else(|| options.assumed(ir, value.ty(ir), options.has_plain_unknowns))
    }

    /// `None` for a value that has not been reached yet.
    fn so_far(&self, ir: &Ir, value: Value) -> Option<Type> {
        let is_pending =
            !self.types.contains_key(&value) && owner(ir, value).is_some_and(|op| self.program.knows(op, ir));
        (!is_pending).then(|| self.of(ir, value))
    }

    /// Gives `value` the type that covers those of `sources`. That of an argument only widens, so the search ends.
    fn merge(&mut self, ir: &Ir, value: Value, sources: impl IntoIterator<Item = Value>) -> Result {
        let earlier = self.types.get(&value).copied();
        let sources = sources.into_iter().filter_map(|source| self.so_far(ir, source));
        let mut types = sources.chain(earlier.filter(|_| value.defining_op(ir).is_none()));
        let Some(first) = types.next() else { return Ok(()) };
        let (space, mut merged) = (memory_space(ir, first), first);
        for ty in types.filter(|&ty| ty != first) {
            if memory_space(ir, ty) != space {
                let error =
                    error!("would get buffers of different memory spaces: {} and {}", first.show(ir), ty.show(ir));
                return Err(owner(ir, value).into_iter().fold(error, |error, op| op.blame(ir, error)));
            }
            merged = fully_dynamic(ir, value.ty(ir), space);
        }
        self.types.insert(value, merged);
        self.changed |= earlier != Some(merged) && value.defining_op(ir).is_none() && earlier.is_some();
        Ok(())
    }

    /// Merges what the terminators of an op, and the op itself, hand to its arguments or its results.
    fn merge_handed(&mut self, ir: &Ir, op: Op, wanted: impl Fn(Option<usize>) -> bool) -> Result {
        let (Some(branch), Some(all)) = (op.interface::<RegionBranch>(ir), transfers(op, ir)) else { return Ok(()) };
        for point in (0..op.regions(ir).len()).map(Some).chain([None]).filter(|&point| wanted(point)) {
            for (at, &input) in branch.inputs(op, ir, point).iter().enumerate().filter(|each| is_tensor(ir, *each.1)) {
                let sources = all.iter().filter(|transfer| transfer.to == point);
                self.merge(ir, input, sources.filter_map(|transfer| transfer.source.forwarded(ir)?.get(at).copied()))?;
            }
        }
        Ok(())
    }

    fn merge_passed(&mut self, ir: &Ir, block: Block) -> Result {
        let mut tensors = block.arguments(ir).iter().enumerate().filter(|each| is_tensor(ir, *each.1));
        tensors.try_for_each(|(at, &argument)| {
            self.merge(
                ir,
                argument,
                block.incoming(ir).filter_map(|(branch, edge)| branch.successor_operands(ir, edge)?.get(at).copied()),
            )
        })
    }

    fn visit(&mut self, ir: &Ir, op: Op, origins: &Origins) -> Result {
        let is_known = self.program.knows(op, ir);
        if is_known && op.is(ir, &func::FUNC) {
            self.types
                .extend(op.regions(ir)[0].arguments(ir).iter().copied().zip(self.program.options.signature(op, ir).0));
        } else if let Some(op) = op.cast::<scf::Forall>(ir).filter(|_| is_known) {
            let inits: Types = op.inits(ir).iter().map(|&init| self.of(ir, init)).collect();
            self.types.extend(op.shared(ir).iter().chain(op.results(ir)).copied().zip(inits.iter().copied().cycle()));
        }
        for (at, region) in op.regions(ir).iter().enumerate() {
            if is_known {
                self.merge_handed(ir, op, |point| point == Some(at))?;
            }
            let reachable = region.reachable_post_order(ir);
            let reached: FxHashSet<_> = reachable.iter().copied().collect();
            for block in reachable.into_iter().rev().chain(region.blocks(ir).filter(|block| !reached.contains(block))) {
                if is_known {
                    self.merge_passed(ir, block)?;
                }
                block.ops(ir).try_for_each(|inner| self.visit(ir, inner, origins))?;
            }
            region.blocks(ir).filter(|_| is_known).try_for_each(|block| self.merge_passed(ir, block))?;
        }
        if !is_known {
            return Ok(());
        } else if op.interface::<RegionBranch>(ir).is_some() {
            return self.merge_handed(ir, op, |_| true);
        }
        for &result in op.results(ir).iter().filter(|&&result| is_tensor(ir, result)) {
            match op.name(ir) {
                "arith.select" => self.merge(ir, result, op.operands(ir)[1..].iter().copied())?,
                "scf.forall" => {}
                "vector.mask" => {
                    self.merge(ir, result, op.regions(ir)[0].yielded(ir).get(result.position(ir)).copied())?
                }
                _ => _ = self.types.insert(result, self.result_type(ir, op, result, origins)),
            }
        }
        Ok(())
    }

    fn result_type(&self, ir: &Ir, op: Op, result: Value, origins: &Origins) -> Type {
        let (options, ty) = (&self.program.options, result.ty(ir));
        let space_of = |value: Value| memory_space(ir, self.of(ir, value));
        let plain_like_operand = || plain(ir, ty, space_of(op.operand(ir, 0)));
        match op.name(ir) {
            "bufferization.alloc_tensor" => {
                let like = AllocTensor(op).copy(ir).or(origins.get(&op).copied());
                plain(
                    ir,
                    ty,
                    AllocTensor(op).memory_space(ir).or_else(|| like.map_or(options.default_space(ir, ty), space_of)),
                )
            }
            "bufferization.to_tensor" => op.operand(ir, 0).ty(ir),
            "func.call" => {
                self.program.callee(op).map_or(ty, |callee| options.signature(callee, ir).1[result.position(ir)])
            }
            "tensor.cast" | "tensor.collapse_shape" | "tensor.expand_shape" | "tensor.extract_slice" => {
                view_type(op, ir, self.of(ir, op.operand(ir, 0))).unwrap_or_else(plain_like_operand)
            }
            "vector.scatter" => self.of(ir, op.operand(ir, 0)),
            "tensor.pad" | "tensor.reshape" => plain_like_operand(),
            "tensor.insert" | "tensor.insert_slice" | "vector.transfer_write" => self.of(ir, op.operand(ir, 1)),
            _ => destination::tied_init(result, ir)
                .map_or_else(|| plain(ir, ty, options.default_space(ir, ty)), |init| self.of(ir, init)),
        }
    }
}
