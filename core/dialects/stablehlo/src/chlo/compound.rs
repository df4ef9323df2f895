//! The ops that stand for many: `top_k`, `scan` and `ragged_dot`.

use irpad_eval::Eval;
use irpad_ir::prelude::*;

use super::PrecisionsAttr;
use crate::attrs::{Ints, records};
use crate::eval::chlo as eval;
use crate::ops::{computes, contracted};
use crate::rules::*;
use crate::shape::*;
use crate::syntax::regions::{parse_scan, print_scan};
use crate::types::{ANY_VALUES, INTEGERS};

pub(crate) const RESULT_SEGMENTS: &str = "resultSegmentSizes";

records! {
    RaggedDimensions "chlo.ragged_dot" {
        lhs_batching_dimensions: Ints = "[]",
        rhs_batching_dimensions: Ints = "[]",
        lhs_contracting_dimensions: Ints = "[]",
        rhs_contracting_dimensions: Ints = "[]",
        lhs_ragged_dimensions: Ints = "[]",
        rhs_group_dimensions: Ints = "[]",
    }
}

schema! {
    TopK {
        operands { input: TENSOR }
        results { values: TENSOR, indices: TENSOR }
        properties { k: I64Attr }
        syntax "`(` $input `,` `k` `=` $k `)` attr-dict `:` type($input) `->` `(` type($values) `,` type($indices) `)`"
    }
    Scan {
        operands { inputs[]: RANKED_TENSOR, inits[]: RANKED_TENSOR }
        results { outputs_and_carries[]: RANKED_TENSOR }
        properties {
            dimension: I64Attr,
            scan_dim_size[?]: I64Attr,
            is_reverse[?]: BoolAttr = "false",
            is_associative[?]: BoolAttr,
            result_segments as "resultSegmentSizes": DenseI32ArrayAttr,
        }
        regions { body: Blocks::One }
    }
    RaggedDot {
        operands { lhs: ANY_VALUES, rhs: ANY_VALUES, group_sizes: INTEGERS }
        results { result: ANY_VALUES }
        properties { ragged_dot_dimension_numbers: RaggedDimensions<'static>, precision_config[?]: PrecisionsAttr }
    }
}

ops! {
    /// The `k` greatest elements along the last dimension, and their indices.
    TOP_K = computes("chlo.top_k", TopK::SCHEMA, top_k).names(Op::name_results_after_fields).with(&Eval(eval::top_k));
    /// Runs a region on each layer along a dimension, carrying values from one to the next.
    SCAN = OpDef::new("chlo.scan", Scan::SCHEMA)
        .recursively_pure()
        .is(Traits::ISOLATED)
        .verify_regions(verify_scan)
        .syntax(parse_scan, print_scan)
        .names(name_arguments)
        .with(&Eval(eval::scan));
    /// A `dot_general` in which one dimension of the left operand is divided into groups of given sizes.
    RAGGED_DOT = computes("chlo.ragged_dot", RaggedDot::SCHEMA, ragged_dot).with(&Eval(eval::ragged_dot));
}

fn top_k(op: Op, q: &Query) -> Result<Types> {
    let ([operand], k) = (Ranked::operands(op, q), TopK(op).k(q));
    let mut ty = operand.ty;
    at_least("", "k", &[k], 0)?;
    if operand.ty.shape(q).is_some() {
        let mut extents = operand.extents();
        let last = extents.last_mut().ok_or_else(|| error!("needs an operand of rank 1 or more, not 0"))?;
        ensure!(
            last.limit().is_none_or(|most| k <= most),
            "takes {k} elements from rows of {}",
            last.limit().unwrap_or(0)
        );
        *last = Extent::new(k);
        ty = tensor_type(q, &extents, operand.element);
    }
    gives_all("", op, q, smallvec![ty, ty.with_element(q, Type::I32)])
}

impl Scan {
    /// The results that collect what each step gives. The last values of the carries follow them.
    pub fn outputs(self, ir: &Ir) -> &[Value] {
        &self.results(ir)[..self.results(ir).len().saturating_sub(self.inits(ir).len())]
    }
}

fn name_arguments(op: Op, ir: &Ir, name: &mut dyn FnMut(Value, &str)) {
    for (position, &argument) in Scan(op).body(ir).arguments(ir).iter().enumerate() {
        name(argument, if position < Scan(op).inputs(ir).len() { "input" } else { "carry" });
    }
}

fn verify_scan(op: Op, ir: &Ir) -> Result {
    let (scan, dimension, body) = (Scan(op), Scan(op).dimension(ir), Scan(op).body(ir));
    let (outputs, inits) = (scan.outputs(ir), ir.types_of(scan.inits(ir)));
    let segments = [outputs.len() as i32, inits.len() as i32];
    ensure!(scan.result_segments(ir) == segments, "needs '{RESULT_SEGMENTS}' to be {segments:?}");
    ensure!(!scan.inputs(ir).is_empty() || !outputs.is_empty(), "needs an input or an output");
    at_least("", "scan_dim_size", scan.scan_dim_size(ir).as_slice(), 0)?;
    let mut length = scan.scan_dim_size(ir).unwrap_or(DYNAMIC);
    let mut step_types = |values: &[Value]| -> Result<Types> {
        let layer = |value: &Value| {
            let all = Ranked::new(ir, value.ty(ir));
            in_range("", "dimension", &[dimension], all.rank())?;
            same_size("", ("a scan of a length", length), ("a tensor with a length", all.size(dimension)))?;
            length = length.max(all.size(dimension));
            Ok(tensor_type(ir, &all.extents_but(&[dimension]), all.element))
        };
        values.iter().map(layer).chain(inits.iter().copied().map(Ok)).collect()
    };
    same_types("", ir, "a body that takes", &ir.types_of(body.arguments(ir)), &step_types(scan.inputs(ir))?)?;
    same_types("", ir, "a body that returns", &ir.types_of(body.yielded(ir)), &step_types(outputs)?)?;
    same_types("", ir, "last results of", &op.result_types(ir)[outputs.len()..], &inits)
}

/// What kind of dimension is divided into groups.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RaggedMode {
    /// A free one: each group of rows has its own right operand.
    Rows,
    /// A contracting one: each group has its own result.
    Contracting,
    Batch,
}

impl RaggedDot {
    pub fn mode(self, ir: &Ir) -> RaggedMode {
        let dims = self.ragged_dot_dimension_numbers(ir);
        let is_in = |list: &[i64]| dims.lhs_ragged_dimensions.iter().any(|ragged| list.contains(ragged));
        match (is_in(dims.lhs_batching_dimensions), is_in(dims.lhs_contracting_dimensions)) {
            (true, _) => RaggedMode::Batch,
            (_, true) => RaggedMode::Contracting,
            _ => RaggedMode::Rows,
        }
    }

    /// The dimensions of the left operand that the group sizes vary along, before their last.
    pub fn group_prefix(self, ir: &Ir) -> Dims {
        let (dims, [lhs, _, sizes]) = (self.ragged_dot_dimension_numbers(ir), Ranked::operands(*self, &Query::new(ir)));
        let (batch, contracting) = (dims.lhs_batching_dimensions, dims.lhs_contracting_dimensions);
        let next = match self.mode(ir) {
            RaggedMode::Rows => other_dimensions(lhs.rank(), &[batch, contracting].concat()),
            _ => contracting.into(),
        };
        let is_before = |dimension: &i64| sizes.rank() > 1 && !dims.lhs_ragged_dimensions.contains(dimension);
        batch.iter().copied().chain(next).take_while(is_before).collect()
    }

    /// The batching and the contracting dimensions of the dot of one group, whose right operand has no group dimension.
    pub fn group_dot(self, ir: &Ir) -> [Dims; 4] {
        let dims = self.ragged_dot_dimension_numbers(ir);
        let group = dims.rhs_group_dimensions.first();
        let shifted =
            |list: &[i64]| list.iter().map(|at| at - i64::from(group.is_some_and(|group| at > group))).collect();
        let (batch, contracting) = (shifted(dims.rhs_batching_dimensions), shifted(dims.rhs_contracting_dimensions));
        [dims.lhs_batching_dimensions.into(), batch, dims.lhs_contracting_dimensions.into(), contracting]
    }
}

fn ragged_dot(op: Op, q: &Query) -> Result<Types> {
    let ([lhs, rhs, sizes], ragged) = (Ranked::operands(op, q), RaggedDot(op));
    let (dims, mode) = (ragged.ragged_dot_dimension_numbers(q), ragged.mode(q));
    let (group, taken) = (dims.rhs_group_dimensions, [dims.rhs_batching_dimensions, dims.rhs_contracting_dimensions]);
    contracted(lhs, rhs, [dims.lhs_batching_dimensions, taken[0], dims.lhs_contracting_dimensions, taken[1]])?;
    has_length("", "lhs_ragged_dimensions", dims.lhs_ragged_dimensions.len(), 1)?;
    in_range("", "lhs_ragged_dimensions", dims.lhs_ragged_dimensions, lhs.rank())?;
    has_length("", "rhs_group_dimensions", group.len(), usize::from(mode == RaggedMode::Rows))?;
    in_range("", "rhs_group_dimensions", group, rhs.rank())?;
    unique(
        "",
        "rhs_group_dimensions' and 'rhs_batching_dimensions' or 'rhs_contracting_dimensions",
        &[group, taken[0], taken[1]],
    )?;
    let prefix = ragged.group_prefix(q);
    same_size("", ("group sizes of a rank", sizes.rank() as i64), ("needs them of a rank", prefix.len() as i64 + 1))?;
    for (&dimension, &size) in prefix.iter().zip(sizes.shape) {
        same_size("", ("group sizes with an extent", size), ("a left operand with an extent", lhs.size(dimension)))?;
    }
    let groups = sizes.extent(prefix.len() as i64);
    group
        .iter()
        .try_for_each(|&at| same_size("", ("a group count", groups.size), ("a group dimension", rhs.size(at))))?;
    let each = Ranked::new(q, tensor_type(q, &rhs.extents_but(group), rhs.element));
    let mut extents = contracted(lhs, each, ragged.group_dot(q).each_ref().map(|list| &list[..]))?;
    if mode == RaggedMode::Contracting {
        extents.insert(0, groups);
    }
    gives("", op, q, tensor_type(q, &extents, Ranked::result(op, q).unwrap_or(lhs).element))
}
