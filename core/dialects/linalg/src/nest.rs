//! The loop nest that a structured op stands for.

use irpad_ir::prelude::*;
use irpad_tensor::destination;

use crate::Body;
use crate::maps::{self, projection};
use crate::schemas::*;

/// The attribute in which upstream caches the maps of a named op. It shows in the generic form.
pub const RECORDED_MAPS: &str = "linalg.memoized_indexing_maps";

/// The interface of a structured op: where its indexing maps come from, and the body that its name implies.
///
/// A formula such as `"nwfxc n(wx)c xcf nwf"` names the loops, then gives the indices of each shaped operand. A pair
/// in brackets is a sliding window: the first loop times a stride, plus the second times a dilation.
pub enum Form {
    Generic,
    Map,
    Reduce,
    Transpose,
    Broadcast,
    /// Every operand has the indices of the output, or is a scalar.
    Pointwise(Body),
    /// The same, unless the op lists its maps.
    Elementwise,
    Fixed(&'static str, Body),
    /// A sum of products, by this formula unless the op lists its maps. Without a formula, it has to.
    Product(Option<&'static str>),
}

/// One map for each operand, and one iterator for each loop.
#[derive(Clone, PartialEq, Eq)]
pub struct Nest {
    pub maps: Vec<AffineMap>,
    pub iterators: SmallVec<[IteratorType; 8]>,
}

/// The number of indices of an operand. A vector counts as one element.
pub fn rank_of(cx: &Context, ty: Type) -> usize {
    shape_of(cx, ty).len()
}

pub fn shape_of(cx: &Context, ty: Type) -> &[i64] {
    ty.shape(cx).filter(|_| !ty.is_vector(cx)).unwrap_or_default()
}

/// The type that an operand has in the body.
pub fn element_of(cx: &Context, ty: Type) -> Type {
    if ty.is_vector(cx) { ty } else { ty.element(cx) }
}

/// The maps of a formula. `window` gives the stride and the dilation of each pair in brackets.
pub fn formula_maps(formula: &str, window: &dyn Fn(usize) -> [i64; 2]) -> Vec<AffineMap> {
    let (loops, operands) = formula.split_once(' ').unwrap_or_default();
    let dim = |letter: Option<char>| AffineExpr::Dim(letter.and_then(|letter| loops.find(letter)).unwrap_or(0) as u32);
    let map = |indices: &str| {
        let (mut letters, mut results, mut windows) = (indices.chars().filter(|&letter| letter != ')'), Vec::new(), 0);
        while let Some(letter) = letters.next() {
            results.push(if letter == '(' {
                let [stride, dilation] = window(windows);
                windows += 1;
                dim(letters.next()) * stride + dim(letters.next()) * dilation
            } else {
                dim(Some(letter))
            });
        }
        maps::of_exprs(loops.len(), results)
    };
    operands.split(' ').map(map).collect()
}

impl Form {
    /// The maps that an op has unless it lists others, given the types of its operands.
    pub fn default_maps(&self, cx: &Context, types: &[Type]) -> Vec<AffineMap> {
        let rank = types.last().map_or(0, |&ty| rank_of(cx, ty));
        match self {
            Form::Product(Some(formula)) => formula_maps(formula, &|_| [1, 1]),
            Form::Pointwise(_) => {
                types.iter().map(|&ty| projection(rank, 0..if rank_of(cx, ty) == 0 { 0 } else { rank })).collect()
            }
            Form::Elementwise | Form::Map => vec![AffineMap::identity(rank); types.len()],
            _ => Vec::new(),
        }
    }

    fn maps(&self, op: Op, ir: &Ir) -> Vec<AffineMap> {
        if let Some(listed) = op.property(ir, "indexing_maps").and_then(|attr| attr.as_array(ir)) {
            return listed.iter().filter_map(|map| map.as_map(ir).cloned()).collect();
        }
        let types = op.operand_types(ir);
        let [first, last] = [types.first(), types.last()].map(|ty| ty.map_or(0, |&ty| rank_of(ir, ty)));
        let listed = || op.properties(ir)[0].and_then(|attr| attr.as_i64_array(ir)).unwrap_or_default();
        let unlisted = |rank: usize| projection(rank, (0..rank).filter(|&dim| !listed().contains(&(dim as i64))));
        match self {
            Form::Reduce => {
                [vec![AffineMap::identity(first); types.len() / 2], vec![unlisted(first); types.len() / 2]].concat()
            }
            Form::Broadcast => vec![unlisted(last), AffineMap::identity(last)],
            Form::Transpose => {
                let permutation = maps::distinct_positions(listed(), listed().len()).unwrap_or_default();
                vec![projection(last, maps::invert(&permutation)), AffineMap::identity(last)]
            }
            Form::Fixed(formula, body) => {
                let entry = |name, at: usize| {
                    let dense = op.property(ir, name)?.as_dense(ir).filter(|dense| (at as u64) < dense.count())?;
                    dense.element_attr(ir, at as u64).as_i64(ir)
                };
                let mut all =
                    formula_maps(formula, &|at| ["strides", "dilations"].map(|name| entry(name, at).unwrap_or(1)));
                let (inputs, scalar) = (all.len() - 1, projection(all[0].dims as usize, []));
                all.splice(inputs..inputs, vec![scalar; body.arity() - inputs]);
                all
            }
            _ => self.default_maps(ir, &types),
        }
    }
}

impl Nest {
    /// A nest whose loops are all parallel.
    pub fn parallel(maps: Vec<AffineMap>) -> Nest {
        let loops = maps.first().map_or(0, |map| map.dims as usize);
        Nest { maps, iterators: smallvec![IteratorType::Parallel; loops] }
    }

    /// A nest that reduces over the loops that the last map does not use.
    pub fn inferred(maps: Vec<AffineMap>) -> Nest {
        let iterator =
            |output, dim| if maps::uses_dim(output, dim) { IteratorType::Parallel } else { IteratorType::Reduction };
        let iterators =
            maps.last().iter().flat_map(|output| (0..output.dims as usize).map(|dim| iterator(output, dim))).collect();
        Nest { maps, iterators }
    }

    pub fn of(op: Op, ir: &Ir) -> Option<Nest> {
        Structured::of(op, ir).map(|op| op.nest(ir))
    }

    pub fn loops(&self) -> usize {
        self.iterators.len()
    }

    pub fn is_parallel(&self) -> bool {
        !self.iterators.contains(&IteratorType::Reduction)
    }

    /// For each loop, the first operand and dimension that it runs over.
    pub fn sources(&self) -> Option<Vec<(usize, usize)>> {
        maps::sources(self.loops(), &self.maps)
    }

    /// The trip count of each loop as its source has it, given the types of the operands.
    pub fn static_sizes(&self, cx: &Context, types: &[Type]) -> Option<Dims> {
        Some(self.sources()?.into_iter().map(|(operand, axis)| types[operand].extent(cx, axis)).collect())
    }
}

/// An op that has a [`Form`]. Its operands are its inputs, then its outputs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Structured(pub Op);

impl std::ops::Deref for Structured {
    type Target = Op;

    fn deref(&self) -> &Op {
        &self.0
    }
}

impl Structured {
    pub fn of(op: Op, ir: &Ir) -> Option<Structured> {
        op.interface::<Form>(ir).map(|_| Structured(op))
    }

    pub fn form(self, ir: &Ir) -> &'static Form {
        self.interface(ir).unwrap_or(&Form::Generic)
    }

    pub fn nest(self, ir: &Ir) -> Nest {
        let maps = self.form(ir).maps(self.0, ir);
        match self.form(ir) {
            Form::Generic => Nest { maps, iterators: Generic(self.0).iterator_types(ir) },
            Form::Elementwise => {
                let rank = self.outputs(ir).first().map_or(0, |output| rank_of(ir, output.ty(ir)));
                Nest { maps, iterators: smallvec![IteratorType::Parallel; rank] }
            }
            _ => Nest::inferred(maps),
        }
    }

    pub fn inputs(self, ir: &Ir) -> &[Value] {
        self.operand_field(ir, 0)
    }

    pub fn outputs(self, ir: &Ir) -> &[Value] {
        self.operand_field(ir, 1)
    }

    pub fn body(self, ir: &Ir) -> Region {
        self.regions(ir)[0]
    }

    /// Whether the body reads the element of the operand at `position`.
    pub fn reads(self, ir: &Ir, position: usize) -> bool {
        self.body(ir).arguments(ir).get(position).is_some_and(|argument| !argument.is_unused(ir))
    }

    /// The `linalg.index` ops of its own loops.
    pub fn index_ops(self, ir: &Ir) -> Vec<LoopIndex> {
        self.body(ir).ops(ir).filter_map(|op| op.cast(ir)).collect()
    }

    pub fn is_on_tensors(self, ir: &Ir) -> bool {
        destination::is_on_tensors(self.0, ir)
    }
}

/// Gives a named op with a fixed formula the attribute that upstream would.
pub fn record_maps(op: Op, rw: &mut Rewriter) -> Result {
    if let Some(form @ Form::Fixed(..)) = op.interface::<Form>(rw)
        && op.attr(rw, RECORDED_MAPS).is_none()
    {
        rw.set_attr(op, RECORDED_MAPS, maps::attr(rw, &form.maps(op, rw)));
    }
    Ok(())
}

pub fn effects(op: Op, ir: &Ir) -> Effects {
    let (op, mut effects) = (Structured(op), Effects::new());
    for (position, &memory) in op.operands(ir).iter().enumerate().filter(|(_, operand)| operand.ty(ir).is_memref(ir)) {
        let is_output = position >= op.inputs(ir).len();
        effects.extend((!is_output || op.reads(ir, position)).then(|| EffectKind::Read.on(memory)));
        effects.extend(is_output.then(|| EffectKind::Write.on(memory)));
    }
    effects
}

pub fn is_speculatable(op: Op, ir: &Ir) -> bool {
    destination::is_on_tensors(op, ir) && Structured(op).body(ir).ops(ir).all(|inner| inner.is_speculatable(ir))
}
