//! Sums of products: dots, einsums and convolutions.

use irpad_eval::Eval;
use irpad_ir::prelude::*;
use irpad_quant::Quantized;

use super::dynamic::sized;
use super::{Slide, computes};
use crate::attrs::*;
use crate::eval::contraction as eval;
use crate::quantized;
use crate::rules::*;
use crate::shape::*;
use crate::syntax::layout::WINDOW;
use crate::syntax::{DOT_DIMENSIONS, PRECISION};
use crate::types::{ANY_VALUES, Class, PAIRS, VALUES};

schema! {
    DotGeneral {
        operands { lhs: VALUES, rhs: ANY_VALUES }
        results { result: ANY_VALUES }
        properties {
            dot_dimension_numbers: DotDimensions<'static>,
            precision_config[?]: PrecisionsAttr,
            algorithm[?]: DotAlgorithm<'static>,
        }
        syntax "$lhs `,` $rhs `,` custom<DotDimensions>($dot_dimension_numbers) ``
            custom<Precision>($precision_config, $algorithm) attr-dict `:` functional-type(operands, results)"
            directives [&DOT_DIMENSIONS, &PRECISION]
    }
    Dot {
        operands { lhs: VALUES, rhs: ANY_VALUES }
        results { result: ANY_VALUES }
        properties { precision_config[?]: PrecisionsAttr }
        syntax "$lhs `,` $rhs `` custom<Precision>($precision_config) attr-dict `:` functional-type(operands, results)"
            directives [&PRECISION]
    }
    Einsum {
        operands { lhs: VALUES, rhs: VALUES }
        results { result: VALUES }
        properties { einsum_config: StrAttr }
        syntax "$lhs `,` $rhs `,` `config` `=` $einsum_config attr-dict `:` functional-type(operands, results)"
    }
    UnaryEinsum {
        operands { input: VALUES }
        results { result: VALUES }
        properties { einsum_config: StrAttr }
        syntax "$input `,` `config` `=` $einsum_config attr-dict `:` functional-type(operands, results)"
    }
    Convolution {
        operands { lhs: VALUES, rhs: ANY_VALUES }
        results { result: ANY_VALUES }
        properties {
            window_strides[?]: Ints,
            padding[?]: I64DataAttr,
            lhs_dilation[?]: Ints,
            rhs_dilation[?]: Ints,
            window_reversal[?]: DenseBoolArrayAttr,
            dimension_numbers: ConvLayout<'static>,
            feature_group_count: I64Attr,
            batch_group_count: I64Attr,
            precision_config[?]: PrecisionsAttr,
        }
        syntax "`(` operands `)` `dim_numbers` `=` $dimension_numbers `,` `window` `=`
            `{` custom<Window>($window_strides, $padding, $lhs_dilation, $rhs_dilation, $window_reversal) `}`
            attr-dict `:` functional-type(operands, results)" directives [&WINDOW]
    }
    DynamicConv {
        operands { lhs: VALUES, rhs: ANY_VALUES, amounts: PAIRS }
        results { result: ANY_VALUES }
        properties {
            window_strides[?]: Ints,
            lhs_dilation[?]: Ints,
            rhs_dilation[?]: Ints,
            window_reversal[?]: DenseBoolArrayAttr,
            dimension_numbers: ConvLayout<'static>,
            feature_group_count: I64Attr,
            batch_group_count: I64Attr,
            precision_config[?]: PrecisionsAttr,
        }
    }
}

ops! {
    /// Sums products along the contracting dimensions, for each index of the batching and the other dimensions.
    DOT_GENERAL = computes("stablehlo.dot_general", DotGeneral::SCHEMA, dot_general).with(&Eval(eval::dot));
    /// The product of vectors or matrices. Deprecated for `dot_general`.
    DOT = computes("stablehlo.dot", Dot::SCHEMA, dot).with(&Eval(eval::dot));
    /// A sum of products in Einstein's notation. Deprecated for `dot_general`.
    EINSUM = OpDef::new("stablehlo.einsum", Einsum::SCHEMA).pure().with(&Eval(eval::einsum));
    /// A sum in Einstein's notation. Deprecated.
    UNARY_EINSUM = OpDef::new("stablehlo.unary_einsum", UnaryEinsum::SCHEMA).pure().with(&Eval(eval::einsum));
    /// Sums the products of a kernel with each position of a sliding window.
    CONVOLUTION = computes("stablehlo.convolution", Convolution::SCHEMA, convolution).with(&Eval(eval::convolution));
    /// A `convolution` whose padding is an operand.
    DYNAMIC_CONV = sized("stablehlo.dynamic_conv", DynamicConv::SCHEMA, convolution).with(&Eval(eval::convolution));
}

fn precisions(id: &str, op: Op, ir: &Ir) -> Result<Vec<Precision>> {
    let all = op.property(ir, "precision_config").and_then(|attr| attr.as_array(ir)).unwrap_or_default();
    require!(id, all.len() <= 2, "has {} precisions for two operands", all.len());
    Ok(all.iter().filter_map(|&attr| Precision::get(ir, attr)).collect())
}

/// The batching dimensions of both operands of a `dot` or a `dot_general`, then their contracting ones.
pub fn dot_dimensions(op: Op, ir: &Ir) -> [Dims; 4] {
    let Some(dims) = op.cast::<DotGeneral>(ir).map(|dot| dot.dot_dimension_numbers(ir)) else {
        let last = Ranked::new(ir, op.operand(ir, 0).ty(ir)).rank() as i64 - 1;
        return [smallvec![], smallvec![], smallvec![last], smallvec![0]];
    };
    let (lhs, rhs) = (dims.lhs_contracting_dimensions, dims.rhs_contracting_dimensions);
    [dims.lhs_batching_dimensions, dims.rhs_batching_dimensions, lhs, rhs].map(Dims::from)
}

/// Checks the dimensions of a contraction, given as by [`dot_dimensions`], and returns its shape.
pub(crate) fn contracted(lhs: Ranked, rhs: Ranked, lists: [&[i64]; 4]) -> Result<Extents> {
    const NAMES: [&str; 4] = [
        "lhs_batching_dimensions",
        "rhs_batching_dimensions",
        "lhs_contracting_dimensions",
        "rhs_contracting_dimensions",
    ];
    has_length("C1", NAMES[1], lists[1].len(), lists[0].len())?;
    has_length("C2", NAMES[3], lists[3].len(), lists[2].len())?;
    unique("C3", "lhs_batching_dimensions' and 'lhs_contracting_dimensions", &[lists[0], lists[2]])?;
    unique("C4", "rhs_batching_dimensions' and 'rhs_contracting_dimensions", &[lists[1], lists[3]])?;
    for (id, at, operand) in [("C5", 0, lhs), ("C6", 2, lhs), ("C7", 1, rhs), ("C8", 3, rhs)] {
        in_range(id, NAMES[at], lists[at], operand.rank())?;
    }
    for (id, what, at) in [("C9", "a batch on the left", 0), ("C10", "a contracted extent on the left", 2)] {
        for (&left, &right) in lists[at].iter().zip(lists[at + 1]) {
            same_size(id, (what, lhs.size(left)), ("one on the right", rhs.size(right)))?;
        }
    }
    let batch = lists[0]
        .iter()
        .zip(lists[1])
        .map(|(&left, &right)| lhs.extent(left).meet(rhs.extent(right)).unwrap_or(lhs.extent(left)));
    let free = |operand: Ranked, at: usize| operand.extents_but(&[lists[at], lists[at + 2]].concat());
    Ok(batch.chain(free(lhs, 0)).chain(free(rhs, 1)).collect())
}

fn dot_result(id: &str, op: Op, q: &Query) -> Result<Types> {
    let ([lhs, rhs], [a, b, c, d]) = (Ranked::operands(op, q), dot_dimensions(op, q));
    let element = Ranked::result(op, q).unwrap_or(lhs).element;
    gives(id, op, q, tensor_type(q, &contracted(lhs, rhs, [&a, &b, &c, &d])?, element))
}

fn dot(op: Op, q: &Query) -> Result<Types> {
    for operand in Ranked::operands::<2>(op, q) {
        ensure!(matches!(operand.rank(), 1 | 2), "multiplies vectors and matrices, not {}", operand.ty.show(q));
    }
    precisions("", op, q).and_then(|_| dot_result("", op, q))
}

fn dot_general(op: Op, q: &Query) -> Result<Types> {
    let (types, precisions) = (dot_result("C12", op, q)?, precisions("C11", op, q)?);
    let is_default = precisions.iter().all(|&precision| precision == Precision::Default);
    require!(
        "C21",
        is_default || DotGeneral(op).algorithm(q).is_none(),
        "has an algorithm, so its precision must be DEFAULT"
    );
    let [lhs, rhs] = Ranked::operands(op, q);
    quantized::product(["C14", "C17", "C18", "C19", "C20"], q, [lhs.ty, rhs.ty, types[0]])?;
    if let Some(rhs) = Quantized::of(q, rhs.ty) {
        let points = rhs.zero_points();
        require!("C15", points.iter().all(|&point| point == 0), "needs 'rhs' to have zero points of 0, not {points:?}");
        let contracted = DotGeneral(op).dot_dimension_numbers(q).rhs_contracting_dimensions;
        unique("C16", "rhs_contracting_dimensions' and 'quantization_dimension", &[contracted, rhs.axis().as_slice()])?;
    }
    Ok(types)
}

/// What a `convolution` and a `dynamic_conv` both say.
pub(crate) struct ConvAttrs<'c> {
    pub layout: ConvLayout<'c>,
    pub window: Vec<Slide>,
    pub reversal: &'c [u8],
    pub feature_groups: i64,
    pub batch_groups: i64,
}

impl<'c> ConvAttrs<'c> {
    pub fn read(op: Op, q: &Query<'c>) -> Result<ConvAttrs<'c>> {
        let (ir, [_, kernel]) = (q.ir, Ranked::operands(op, q));
        let layout = ConvLayout::verified(ir, op.property(ir, "dimension_numbers"));
        let sizes: Dims = layout.kernel.spatial.iter().map(|&dimension| kernel.size(dimension)).collect();
        let lists = [("window_strides", "C2", "C3"), ("lhs_dilation", "C5", "C6"), ("rhs_dilation", "C7", "C8")];
        let groups = |name| I64Attr::verified(ir, op.property(ir, name));
        Ok(ConvAttrs {
            layout,
            window: Slide::read(op, ir, &sizes, lists, "C4")?,
            reversal: op.property(ir, "window_reversal").and_then(|attr| attr.as_bool_array(ir)).unwrap_or_default(),
            feature_groups: groups("feature_group_count"),
            batch_groups: groups("batch_group_count"),
        })
    }

    fn check_groups(&self, input: Ranked, kernel: Ranked) -> Result {
        let (features, batches, layout) = (self.feature_groups, self.batch_groups, self.layout);
        at_least("C21", "feature_group_count", &[features], 1)?;
        at_least("C22", "batch_group_count", &[batches], 1)?;
        require!(
            "C23",
            features == 1 || batches == 1,
            "has {features} feature groups, so it cannot have {batches} batch groups"
        );
        for (id, what, size, groups) in [
            ("C10", "a batch", input.size(layout.input.batch), batches),
            ("C11", "input features", input.size(layout.input.feature), features),
            ("C15", "output features", kernel.size(layout.kernel.batch), batches),
            ("C16", "output features", kernel.size(layout.kernel.batch), features),
        ] {
            require!(id, size == DYNAMIC || size % groups == 0, "cannot divide {what} of {size} into {groups} groups");
        }
        let each = input.extent(layout.input.feature).map(|size| size / i128::from(features))?;
        same_size("C14", ("a kernel with input features", kernel.size(layout.kernel.feature)), ("groups", each.size))
    }
}

fn convolution(op: Op, q: &Query) -> Result<Types> {
    let ([input, kernel], layout) =
        (Ranked::operands(op, q), ConvLayout::verified(q, op.property(q, "dimension_numbers")));
    let rank = input.rank();
    same_size("C1", ("an input of a rank", rank as i64), ("a kernel of a rank", kernel.rank() as i64))?;
    ensure!(rank >= 2, "needs operands of rank 2 or more, not {rank}");
    for (ids, what, layout) in [
        (["C12", "C13"], "input dimensions", layout.input),
        (["C17", "C18"], "kernel dimensions", layout.kernel),
        (["C19", "C20"], "output dimensions", layout.output),
    ] {
        let all = [&[layout.batch, layout.feature], layout.spatial].concat();
        has_length(ids[0], what, all.len(), rank)?;
        in_range(ids[1], what, &all, rank).and_then(|()| unique(ids[1], what, &[&all]))?;
    }
    let mut conv = ConvAttrs::read(op, q)?;
    if !conv.reversal.is_empty() {
        has_length("C9", "window_reversal", conv.reversal.len(), rank - 2)?;
    }
    ensure!(conv.window.iter().all(|slide| slide.size != 0), "needs a kernel that is not empty, not {}", kernel.show());
    conv.check_groups(input, kernel)?;
    precisions("C24", op, q)?;
    if let Some(&amounts) = op.operands(q).get(2) {
        let (given, known) = (Ranked::of(q, amounts), known_ints(q, amounts));
        require!(
            "C4",
            given.shape == [rank as i64 - 2, 2],
            "needs padding of shape [{}, 2], not {}",
            rank - 2,
            given.show()
        );
        for (at, slide) in conv.window.iter_mut().enumerate() {
            match known.as_ref().and_then(|known| known.get(2 * at..2 * at + 2)) {
                Some(&[low, high]) => slide.padding = [low, high],
                _ => slide.size = DYNAMIC,
            }
        }
    }
    let mut extents: Extents = smallvec![kernel.extent(layout.kernel.batch); rank];
    let batch = input.extent(layout.input.batch);
    extents[layout.output.batch as usize] = batch.map(|size| size / i128::from(conv.batch_groups))?;
    for ((&from, &to), slide) in layout.input.spatial.iter().zip(layout.output.spatial).zip(&conv.window) {
        extents[to as usize] = slide.positions(input.extent(from))?;
    }
    let result = Ranked::result(op, q).unwrap_or(input);
    if ![input, kernel].iter().any(|operand| Class::QUANTIZED.holds(q, operand.ty)) {
        same_elements("C27", q, input.ty, kernel.ty)?;
    }
    quantized::product(["C28", "C31", "C32", "C33", "C34"], q, [input.ty, kernel.ty, result.ty])?;
    for (id, ty, features) in [("C29", kernel.ty, layout.kernel.batch), ("C30", result.ty, layout.output.feature)] {
        let axis = Quantized::of(q, ty).and_then(|quantized| quantized.axis()).unwrap_or(features);
        require!(id, axis == features, "needs output features ({features}) as the quantized dimension, not {axis}");
    }
    gives("C25", op, q, tensor_type(q, &extents, result.element))
}
