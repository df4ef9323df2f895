//! The ops that apply a region to elements: reductions, windows, maps and sorts.

use irpad_eval::Eval;
use irpad_ir::prelude::*;

use super::{RETURN, nests};
use crate::attrs::{I64DataAttr, Ints};
use crate::eval::reduction as eval;
use crate::rules::*;
use crate::shape::*;
use crate::syntax::regions::{parse_reduce, print_reduce};
use crate::types::VALUES;

schema! {
    Reduce {
        operands(Equal) { inputs[]: VALUES, init_values[]: VALUES }
        results { outputs[]: VALUES }
        properties { dimensions: Ints }
        regions { body: Blocks::One }
    }
    ReduceWindow {
        operands(Equal) { inputs[]: VALUES, init_values[]: VALUES }
        results { outputs[]: VALUES }
        properties {
            window_dimensions: Ints,
            window_strides[?]: Ints,
            base_dilations[?]: Ints,
            window_dilations[?]: Ints,
            padding[?]: I64DataAttr,
        }
        regions { body: Blocks::One }
    }
    SelectAndScatter {
        operands { input: VALUES, source: VALUES, init_value: VALUES }
        results { result: VALUES }
        properties { window_dimensions[?]: Ints, window_strides[?]: Ints, padding[?]: I64DataAttr }
        regions { select: Blocks::One, scatter: Blocks::One }
    }
    Map {
        operands { inputs[]: VALUES }
        results { result: VALUES }
        properties { dimensions: Ints }
        regions { computation: Blocks::One }
    }
    Sort {
        operands { inputs[]: VALUES }
        results { outputs[]: VALUES }
        properties { dimension[?]: I64Attr = "-1", is_stable[?]: BoolAttr = "false" }
        regions { comparator: Blocks::One }
    }
}

ops! {
    /// Combines the elements along some dimensions.
    REDUCE =
        nests("stablehlo.reduce", Reduce::SCHEMA, reduce).syntax(parse_reduce, print_reduce).with(&Eval(eval::reduce));
    /// Combines the elements in each position of a sliding window.
    REDUCE_WINDOW =
        nests("stablehlo.reduce_window", ReduceWindow::SCHEMA, reduce_window).with(&Eval(eval::reduce_window));
    /// Selects an element in each position of a sliding window, and combines an element of the source into its place.
    SELECT_AND_SCATTER = nests("stablehlo.select_and_scatter", SelectAndScatter::SCHEMA, select_and_scatter)
        .with(&Eval(eval::select_and_scatter));
    /// Applies a function of scalars at each index.
    MAP = nests("stablehlo.map", Map::SCHEMA, map).with(&Eval(eval::map));
    /// Sorts tensors together along a dimension.
    SORT = nests("stablehlo.sort", Sort::SCHEMA, sort).with(&Eval(eval::sort));
}

/// A region that applies a binary op to two scalars with the elements of `ty`.
pub fn binary_region(rw: &mut Rewriter, def: &'static OpDef, ty: Type) -> Region {
    let scalar = rw.tensor_type(&[], ty.element(rw));
    rw.build_region(&[scalar, scalar], |rw, arguments| {
        let result = rw.value(def.build().operands(arguments).result(scalar));
        rw.create(RETURN.build().operand(result));
    })
}

/// How a window slides along one dimension.
#[derive(Clone, Copy)]
pub struct Slide {
    /// It may be dynamic.
    pub size: i64,
    pub stride: i64,
    pub base_dilation: i64,
    pub dilation: i64,
    pub padding: [i64; 2],
}

/// A list of a window that may be left out: its property, the id of the rule on its length, and that on its values.
pub(super) type WindowList = (&'static str, &'static str, &'static str);

impl Slide {
    /// Reads and checks a window. `lists` are the strides, the base dilations and the window's dilations.
    pub(super) fn read(op: Op, ir: &Ir, sizes: &[i64], lists: [WindowList; 3], padding: &str) -> Result<Vec<Slide>> {
        let [strides, bases, dilations] = lists.map(|(name, length_id, value_id)| -> Result<&[i64]> {
            let list = op.property(ir, name).and_then(|attr| attr.as_i64_array(ir)).unwrap_or_default();
            has_length(length_id, name, if list.is_empty() { sizes.len() } else { list.len() }, sizes.len())?;
            at_least(value_id, name, list, 1).map(|()| list)
        });
        let (strides, bases, dilations) = (strides?, bases?, dilations?);
        let mut pairs = Vec::new();
        if let Some(data) = op.property(ir, "padding").and_then(|attr| attr.as_dense(ir)) {
            let (given, rank) = (Ranked::new(ir, data.ty()), sizes.len() as i64);
            let fits = given.shape == [rank, 2] || given.shape == [0, 2];
            require!(padding, fits, "needs 'padding' of shape [{rank}, 2], not {}", given.show());
            pairs = data.to_i64s(ir).unwrap_or_default();
        }
        let or = |list: &[i64], at: usize, default| list.get(at).copied().unwrap_or(default);
        let slide = |(at, &size)| Slide {
            size,
            stride: or(strides, at, 1),
            base_dilation: or(bases, at, 1),
            dilation: or(dilations, at, 1),
            padding: [or(&pairs, 2 * at, 0), or(&pairs, 2 * at + 1, 0)],
        };
        Ok(sizes.iter().enumerate().map(slide).collect())
    }

    /// How many positions the window has along an extent.
    pub(super) fn positions(self, base: Extent) -> Result<Extent> {
        let dilated = |size: i128, by: i64| if size == 0 { 0 } else { (size - 1) * i128::from(by) + 1 };
        if self.size == DYNAMIC {
            return Ok(Extent::UNKNOWN);
        }
        base.map(|size| {
            let room = dilated(size, self.base_dilation) + i128::from(self.padding[0]) + i128::from(self.padding[1]);
            let span = dilated(self.size.into(), self.dilation);
            if room == 0 || span > room { 0 } else { (room - span) / i128::from(self.stride) + 1 }
        })
    }
}

fn all_positions(window: &[Slide], base: &[Extent]) -> Result<Extents> {
    window.iter().zip(base).map(|(slide, &extent)| slide.positions(extent)).collect()
}

/// The window of a `reduce_window` or a `select_and_scatter`.
pub(crate) fn window_of(op: Op, ir: &Ir) -> Result<Vec<Slide>> {
    let sizes = op.property(ir, "window_dimensions").and_then(|attr| attr.as_i64_array(ir)).unwrap_or_default();
    has_length("C4", "window_dimensions", sizes.len(), Ranked::new(ir, op.operand(ir, 0).ty(ir)).rank())?;
    at_least("C5", "window_dimensions", sizes, 1)?;
    let lists = [("window_strides", "C6", "C7"), ("base_dilations", "C8", "C9"), ("window_dilations", "C10", "C11")];
    Slide::read(op, ir, sizes, lists, if op.is(ir, &REDUCE_WINDOW) { "C12" } else { "C8" })
}

fn reduce(op: Op, q: &Query) -> Result<Types> {
    let (reduce, dimensions) = (Reduce(op), Reduce(op).dimensions(q));
    let inputs = types_of(q, reduce.inputs(q));
    require!("C3", !inputs.is_empty(), "needs at least one input and its initial value");
    common_shape("C1", q, &inputs)?;
    let first = Ranked::new(q, inputs[0]);
    in_range("C4", "dimensions", dimensions, first.rank())?;
    unique("C5", "dimensions", &[dimensions])?;
    let kept = first.extents_but(dimensions);
    let elements = reducer("C6", q, reduce.body(q), &inputs, &types_of(q, reduce.init_values(q)), &sizes(&kept))?;
    gives_all("C7", op, q, elements.iter().map(|&element| tensor_type(q, &kept, element)).collect())
}

fn reduce_window(op: Op, q: &Query) -> Result<Types> {
    let reduce = ReduceWindow(op);
    let (inputs, inits) = (types_of(q, reduce.inputs(q)), types_of(q, reduce.init_values(q)));
    require!("C1", !inputs.is_empty(), "needs at least one input and its initial value");
    common_shape("C2", q, &inputs)?;
    let window = window_of(op, q)?;
    let elements = reducer("C13", q, reduce.body(q), &inputs, &inits, reduce.window_dimensions(q))?;
    let result =
        |(&input, element)| Ok(tensor_type(q, &all_positions(&window, &Ranked::new(q, input).extents())?, element));
    gives_all("C15", op, q, inputs.iter().zip(elements).map(result).collect::<Result<_>>()?)
}

fn select_and_scatter(op: Op, q: &Query) -> Result<Types> {
    let ([operand, source, init], view) = (Ranked::operands(op, q), SelectAndScatter(op));
    takes_scalars("C9", q, "a selection that takes", view.select(q), [operand.ty; 2].into_iter())?;
    decides("C9", q, "a selection that returns", view.select(q))?;
    let elements = reducer("C10", q, view.scatter(q), &[source.ty], &[init.ty], &[])?;
    let positions = all_positions(&window_of(op, q)?, &operand.extents())?;
    same_elements("C1", q, operand.ty, source.ty)?;
    same_types("C2", q, "a source of", &[source.ty], &[tensor_type(q, &positions, source.element)])?;
    gives("C11", op, q, operand.ty.with_element(q, elements[0]))
}

fn map(op: Op, q: &Query) -> Result<Types> {
    let (inputs, dimensions, body) = (types_of(q, op.operands(q)), Map(op).dimensions(q), Map(op).computation(q));
    let shape = common_shape("C1", q, &inputs)?;
    takes_scalars("C4", q, "a computation that takes", body, inputs.iter().copied())?;
    let returned = q.types_of(body.yielded(q));
    let is_scalar = matches!(returned[..], [ty] if ty.is_tensor(q) && ty.rank(q) == Some(0));
    require!("C4", is_scalar, "needs a computation that returns one scalar, not {}", show_types(q, &returned));
    let lists_all = dimensions.iter().copied().eq(0..shape.len() as i64);
    require!(
        "C3",
        lists_all,
        "needs all its {} in order in 'dimensions', not {dimensions:?}",
        count(shape.len(), "dimension")
    );
    gives("C1", op, q, tensor_type(q, &shape, returned[0].element(q)))
}

fn sort(op: Op, q: &Query) -> Result<Types> {
    let (inputs, dimension, comparator) = (types_of(q, op.operands(q)), Sort(op).dimension(q), Sort(op).comparator(q));
    require!("C1", !inputs.is_empty(), "needs at least one input");
    let rank = common_shape("C3", q, &inputs)?.len() as i64;
    require!("C4", (-rank..rank).contains(&dimension), "sorts along dimension {dimension}, outside [-{rank}, {rank})");
    takes_scalars("C5", q, "a comparator that takes", comparator, inputs.iter().flat_map(|&input| [input; 2]))?;
    decides("C5", q, "a comparator that returns", comparator)?;
    gives_all("C2", op, q, inputs)
}
