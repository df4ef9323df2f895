//! Gather and scatter.

use irpad_eval::Eval;
use irpad_ir::prelude::*;

use super::dynamic::{fits_inside, sized};
use super::{computes, nests};
use crate::attrs::{GatherDimensions, Ints, ScatterDimensions};
use crate::eval::indexing as eval;
use crate::rules::*;
use crate::shape::*;
use crate::types::{EXTENTS, INTEGERS, VALUES};

schema! {
    Gather {
        operands { input: VALUES, start_indices: INTEGERS }
        results { result: VALUES }
        properties {
            dimension_numbers: GatherDimensions<'static>,
            slice_sizes: Ints,
            indices_are_sorted[?]: BoolAttr = "false",
        }
    }
    DynamicGather {
        operands { input: VALUES, start_indices: INTEGERS, slice_sizes: EXTENTS }
        results { result: VALUES }
        properties { dimension_numbers: GatherDimensions<'static>, indices_are_sorted[?]: BoolAttr = "false" }
    }
    Scatter {
        operands(Equal) { inputs[]: VALUES, scatter_indices: SCATTER_INDICES, updates[]: VALUES }
        results { outputs[]: VALUES }
        properties {
            scatter_dimension_numbers: ScatterDimensions<'static>,
            indices_are_sorted[?]: BoolAttr = "false",
            unique_indices[?]: BoolAttr = "false",
        }
        regions { update_computation: Blocks::One }
    }
    TorchIndexSelect {
        operands { input: VALUES, indices: VALUES }
        results { result: VALUES }
        properties { dim: I64Attr, batch_dims: I64Attr }
    }
}

const SCATTER_INDICES: Rule = Rule::OneOf(&[INT, INDEX]).tensor().ranked();

ops! {
    /// Reads a slice at each of many indices.
    GATHER = computes("stablehlo.gather", Gather::SCHEMA, gather).with(&Eval(eval::gather));
    /// A `gather` whose slice sizes are an operand.
    DYNAMIC_GATHER = sized("stablehlo.dynamic_gather", DynamicGather::SCHEMA, dynamic_gather).with(&Eval(eval::gather));
    /// Combines a slice of updates into the inputs at each of many indices.
    SCATTER = nests("stablehlo.scatter", Scatter::SCHEMA, scatter).with(&Eval(eval::scatter));
    /// Picks along one dimension by index. Deprecated for `gather`.
    TORCH_INDEX_SELECT = computes("stablehlo.torch_index_select", TorchIndexSelect::SCHEMA, index_select)
        .with(&Eval(eval::index_select));
}

/// The dimension numbers of a gather or a scatter, which differ only in their names and in the ids of their rules.
#[derive(Clone, Copy)]
pub(crate) struct Indexing<'c> {
    pub window: &'c [i64],
    pub collapsed: &'c [i64],
    pub operand_batch: &'c [i64],
    pub indices_batch: &'c [i64],
    pub index_map: &'c [i64],
    pub index_vector: i64,
    item: &'static ItemDef,
}

impl<'c> From<GatherDimensions<'c>> for Indexing<'c> {
    fn from(dims: GatherDimensions<'c>) -> Self {
        Indexing {
            window: dims.offset_dims,
            collapsed: dims.collapsed_slice_dims,
            operand_batch: dims.operand_batching_dims,
            indices_batch: dims.start_indices_batching_dims,
            index_map: dims.start_index_map,
            index_vector: dims.index_vector_dim,
            item: GatherDimensions::ITEM,
        }
    }
}

impl<'c> From<ScatterDimensions<'c>> for Indexing<'c> {
    fn from(dims: ScatterDimensions<'c>) -> Self {
        Indexing {
            window: dims.update_window_dims,
            collapsed: dims.inserted_window_dims,
            operand_batch: dims.input_batching_dims,
            indices_batch: dims.scatter_indices_batching_dims,
            index_map: dims.scatter_dims_to_operand_dims,
            index_vector: dims.index_vector_dim,
            item: ScatterDimensions::ITEM,
        }
    }
}

impl Indexing<'_> {
    /// Checks the dimension numbers. Each rule is given with its id for a gather, then for a scatter.
    fn check(self, operand: Ranked, indices: Ranked) -> Result {
        let id = |gather, scatter| if self.item == GatherDimensions::ITEM { gather } else { scatter };
        let name = |at: usize| if let ItemBody::Struct(fields) = self.item.body { fields[at].name } else { "" };
        let both = |a, b| format!("{}' and '{}", name(a), name(b));
        let (rank, named) = (operand.rank(), self.window.len() + self.collapsed.len() + self.operand_batch.len());
        let (window, collapsed, batch) = (name(0), name(1), name(2));
        require!(
            id("C1", "C2"),
            named == rank,
            "has an operand of rank {rank}, but {named} dimensions in '{window}', '{collapsed}' and '{batch}'"
        );
        in_range(id("C2", "C22"), name(5), &[self.index_vector], indices.rank() + 1)?;
        let components = if self.index_vector == indices.rank() as i64 { 1 } else { indices.size(self.index_vector) };
        if components != DYNAMIC {
            has_length(id("C3", "C19"), name(4), self.index_map.len(), components.try_into().unwrap_or(usize::MAX))?;
        }
        unique(id("C4", "C7"), window, &[self.window])?;
        sorted(id("C4", "C7"), window, self.window)?;
        let windows_rank = indices.extents_but(&[self.index_vector]).len() + self.window.len();
        in_range(id("C5", "C8"), window, self.window, windows_rank)?;
        unique(id("C6", "C9"), &both(1, 2), &[self.collapsed, self.operand_batch])?;
        sorted(id("C7", "C10"), collapsed, self.collapsed)?;
        in_range(id("C8", "C11"), collapsed, self.collapsed, rank)?;
        sorted(id("C10", "C12"), batch, self.operand_batch)?;
        in_range(id("C11", "C13"), batch, self.operand_batch, rank)?;
        unique(id("C13", "C14"), name(3), &[self.indices_batch])?;
        in_range(id("C14", "C15"), name(3), self.indices_batch, indices.rank())?;
        unique(id("C15", "C16"), &both(3, 5), &[self.indices_batch, &[self.index_vector]])?;
        has_length(id("C16", "C17"), name(3), self.indices_batch.len(), self.operand_batch.len())?;
        for (&of_operand, &of_indices) in self.operand_batch.iter().zip(self.indices_batch) {
            let (a, b) = (operand.size(of_operand), indices.size(of_indices));
            same_size(id("C17", "C18"), ("an operand with a batch", a), ("indices with a batch", b))?;
        }
        unique(id("C18", "C20"), &both(4, 2), &[self.index_map, self.operand_batch])?;
        in_range(id("C19", "C21"), name(4), self.index_map, rank)
    }

    /// The dimensions of the operand along which a window has one element.
    fn flat(self) -> Dims {
        self.collapsed.iter().chain(self.operand_batch).copied().collect()
    }
}

fn gathered(op: Op, q: &Query, dims: Indexing, sizes: Option<&[i64]>) -> Result<Types> {
    let [operand, indices] = Ranked::operands(op, q);
    dims.check(operand, indices)?;
    if let Some(sizes) = sizes {
        has_length("C20", "slice_sizes", sizes.len(), operand.rank())?;
        at_least("C21", "slice_sizes", sizes, 0)?;
        fits_inside("C21", "slice_sizes", sizes, operand)?;
        for (id, flat) in [("C9", dims.collapsed), ("C12", dims.operand_batch)] {
            for (&dimension, size) in flat.iter().map(|dimension| (dimension, sizes[*dimension as usize])) {
                require!(id, size <= 1, "drops dimension {dimension}, so its slice size is at most 1, not {size}");
            }
        }
    }
    let mut batch = indices.extents_but(&[dims.index_vector]).into_iter();
    let mut window = other_dimensions(operand.rank(), &dims.flat()).into_iter();
    let extent = |dimension: usize| match dims.window.binary_search(&(dimension as i64)) {
        Ok(_) => window.next().zip(sizes).map(|(from, sizes)| Extent::new(sizes[from as usize])),
        Err(_) => batch.next(),
    };
    let rank = indices.extents_but(&[dims.index_vector]).len() + dims.window.len();
    let extents: Extents = (0..rank).map(extent).map(|extent| extent.unwrap_or(Extent::UNKNOWN)).collect();
    gives("C22", op, q, tensor_type(q, &extents, operand.element))
}

fn gather(op: Op, q: &Query) -> Result<Types> {
    gathered(op, q, Gather(op).dimension_numbers(q).into(), Some(Gather(op).slice_sizes(q)))
}

fn dynamic_gather(op: Op, q: &Query) -> Result<Types> {
    let [operand, _, sizes] = Ranked::operands(op, q);
    same_size("C20", ("slice sizes of a length", sizes.size(0)), ("an operand of a rank", operand.rank() as i64))?;
    gathered(op, q, DynamicGather(op).dimension_numbers(q).into(), known_ints(q, op.operand(q, 2)).as_deref())
}

fn scatter(op: Op, q: &Query) -> Result<Types> {
    let scatter = Scatter(op);
    let (inputs, updates) = (types_of(q, scatter.inputs(q)), types_of(q, scatter.updates(q)));
    require!("C5", !inputs.is_empty(), "needs at least one input and its update");
    common_shape("C1", q, &inputs)?;
    common_shape("C3", q, &updates)?;
    let (operand, update) = (Ranked::new(q, inputs[0]), Ranked::new(q, updates[0]));
    let (indices, dims) = (Ranked::of(q, scatter.scatter_indices(q)), scatter.scatter_dimension_numbers(q).into());
    Indexing::check(dims, operand, indices)?;
    let batch = indices.extents_but(&[dims.index_vector]);
    let rank = (batch.len() + dims.window.len()) as i64;
    same_size("C4", ("updates of a rank", update.rank() as i64), ("indices and windows of a rank", rank))?;
    for (given, wanted) in update.extents_but(dims.window).iter().zip(batch) {
        same_size("C4", ("updates with an extent", given.size), ("indices with an extent", wanted.size))?;
    }
    for (&dimension, most) in dims.window.iter().zip(operand.extents_but(&dims.flat())) {
        let (size, most) = (update.size(dimension), most.known().unwrap_or(i64::MAX));
        require!(
            "C4",
            size <= most,
            "has windows of {size} in dimension {dimension} of its updates, for an input of {most}"
        );
    }
    let scalars: Types = updates.iter().map(|update| q.tensor_type(&[], update.element(q))).collect();
    let elements = reducer("C23", q, scatter.update_computation(q), &inputs, &scalars, &[])?;
    gives_all(
        "C24",
        op,
        q,
        inputs.iter().zip(elements).map(|(input, element)| input.with_element(q, element)).collect(),
    )
}

/// Nothing is checked: the op was never specified.
fn index_select(op: Op, q: &Query) -> Result<Types> {
    Ok(smallvec![Ranked::result(op, q)?.ty])
}

/// The dimension that a `torch_index_select` picks along, its number of batch dimensions, and its operands' ranks.
pub fn select_dimensions(op: TorchIndexSelect, ir: &Ir) -> Result<(usize, usize, [usize; 2])> {
    let ranks = [op.input(ir), op.indices(ir)].map(|value| Ranked::new(ir, value.ty(ir)).rank() as i64);
    let from_end = |at: i64, rank: i64| if at < 0 { at + rank } else { at };
    let (dimension, batch) = (from_end(op.dim(ir), ranks[0]), from_end(op.batch_dims(ir), ranks[1]));
    let fits = (0..=ranks[1]).contains(&batch) && (batch..ranks[0]).contains(&dimension);
    ensure!(fits, "it cannot pick along dimension {dimension} after {batch} batch dimensions, for the ranks {ranks:?}");
    Ok((dimension as usize, batch as usize, ranks.map(|rank| rank as usize)))
}
