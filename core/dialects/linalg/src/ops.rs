//! The ops that are not just a formula.

use irpad_eval::Eval;
use irpad_ir::prelude::*;
use irpad_memref::fold_operand_casts;
use irpad_tensor::destination::Destinations;
use irpad_tensor::tensor::absorb_operand_casts;

use crate::rewrites::{self, fill};
use crate::schemas::*;
use crate::{Form, eval, nest, pack, syntax, verify};

/// The canonicalizations of every structured op, which come before an op's own.
pub(crate) fn any_structured(op: Op, rw: &mut Rewriter) -> Option<()> {
    [rewrites::no_iterations, rewrites::share_static_extents, rewrites::operand_casts]
        .iter()
        .find_map(|apply| apply(op, rw))
}

const TRANSPOSE_PATTERNS: &[Pattern] =
    patterns![any_structured, fill::fill_moved, rewrites::transpose_of_transpose, rewrites::transpose_of_broadcast];

const PACK_PATTERNS: &[Pattern] = patterns![
    pack::rewrites::operand_casts,
    fill::pack_of_fill,
    pack::rewrites::round_trip,
    pack::rewrites::needless_padding,
    pack::rewrites::untiled_extents,
];

const UNPACK_PATTERNS: &[Pattern] = patterns![
    pack::rewrites::operand_casts,
    pack::rewrites::round_trip,
    pack::rewrites::updated_destination,
    pack::rewrites::slice_of_unpack,
    pack::rewrites::untiled_extents,
];

/// A structured op in the syntax of the named ones.
pub(crate) const fn structured(name: &'static str, schema: &'static Schema, form: &'static Form) -> OpDef {
    OpDef::new(name, schema)
        .is(Traits::RECURSIVE_EFFECTS.union(Traits::SINGLE_BLOCK))
        .effects(nest::effects)
        .speculatable(nest::is_speculatable)
        .syntax(syntax::parse_named, syntax::print_named)
        .verify(verify::form)
        .verify_regions(verify::structure)
        .fold(fold_operand_casts)
        .patterns(patterns![any_structured])
        .with(&Eval(eval::structured))
        .with(form)
        .with(&Destinations("outputs"))
}

const fn plain(name: &'static str, schema: &'static Schema, form: &'static Form) -> OpDef {
    structured(name, schema, form)
        .syntax(syntax::parse_plain, syntax::print_plain)
        .names(syntax::names)
        .fold(|_, _, _| None)
}

const fn relayout(name: &'static str, schema: &'static Schema, result: &'static str) -> OpDef {
    OpDef::new(name, schema)
        .is(Traits::NO_EFFECTS)
        .speculatable(pack::is_speculatable)
        .result_name(result)
        .verify(pack::verify)
        .fold(pack::rewrites::fold_splat)
        .with(&Destinations("dest"))
}

const fn winograd(name: &'static str) -> OpDef {
    OpDef::new(name, Winograd::SCHEMA)
        .verify(verify::winograd)
        .patterns(patterns![absorb_operand_casts])
        .with(&Destinations("output"))
}

fn softmax_effects(op: Op, ir: &Ir) -> Effects {
    let (input, output) = (Softmax(op).input(ir), Softmax(op).output(ir));
    let all = [(EffectKind::Read, input), (EffectKind::Read, output), (EffectKind::Write, output)];
    all.into_iter().filter(|(_, value)| value.ty(ir).is_memref(ir)).map(|(kind, memory)| kind.on(memory)).collect()
}

ops! {
    /// Repeats its input along new dimensions.
    BROADCAST = plain("linalg.broadcast", Broadcast::SCHEMA, &Form::Broadcast)
        .patterns(patterns![any_structured, rewrites::identity, rewrites::broadcast_of_broadcast]);
    /// Adds to its output the sums of products that its indexing maps describe.
    CONTRACT = structured("linalg.contract", Product::SCHEMA, &Form::Product(None));
    /// Applies a function of the given kind to each element, through optional indexing maps.
    ELEMENTWISE = structured("linalg.elementwise", Elementwise::SCHEMA, &Form::Elementwise);
    /// A loop nest: indexing maps pick an element of each operand, and the body computes those of the outputs.
    GENERIC = structured("linalg.generic", Generic::SCHEMA, &Form::Generic)
        .syntax(syntax::parse_generic, syntax::print_generic)
        .names(syntax::names)
        .patterns(patterns![any_structured, rewrites::identity]);
    /// The counter of one loop of the op around it.
    LOOP_INDEX = OpDef::new("linalg.index", LoopIndex::SCHEMA).pure().verify(verify::index)
        .fold(rewrites::fold_index)
        .with(&Eval(eval::index));
    /// Applies its body to the elements of inputs of one shape.
    MAP = plain("linalg.map", Map::SCHEMA, &Form::Map);
    /// Cuts dimensions into tiles, which become the innermost dimensions.
    PACK = relayout("linalg.pack", Pack::SCHEMA, "pack")
        .patterns(PACK_PATTERNS)
        .with(&Eval(pack::eval::pack));
    /// Combines the elements along some dimensions with its body.
    REDUCE = plain("linalg.reduce", Reduce::SCHEMA, &Form::Reduce);
    /// Exponentials, scaled to sum to 1 along one dimension.
    SOFTMAX = OpDef::new("linalg.softmax", Softmax::SCHEMA)
        .effects(softmax_effects)
        .verify(verify::softmax)
        .with(&Destinations("output"))
        .fold(fold_operand_casts)
        .patterns(patterns![absorb_operand_casts])
        .with(&Eval(eval::softmax));
    /// Permutes dimensions.
    TRANSPOSE = plain("linalg.transpose", Transpose::SCHEMA, &Form::Transpose)
        .fold(rewrites::fold_transpose)
        .patterns(TRANSPOSE_PATTERNS);
    /// Joins the tiles that `linalg.pack` cuts.
    UNPACK = relayout("linalg.unpack", Unpack::SCHEMA, "unpack")
        .patterns(UNPACK_PATTERNS)
        .with(&Eval(pack::eval::unpack));
    /// Takes the filter of a convolution to the Winograd domain.
    WINOGRAD_FILTER_TRANSFORM = winograd("linalg.winograd_filter_transform");
    /// Takes the input of a convolution to the Winograd domain, tile by tile.
    WINOGRAD_INPUT_TRANSFORM = winograd("linalg.winograd_input_transform");
    /// Brings the tiles of a convolution back from the Winograd domain.
    WINOGRAD_OUTPUT_TRANSFORM = winograd("linalg.winograd_output_transform");
    /// Gives the new element of each output.
    YIELD = OpDef::new("linalg.yield", Yield::SCHEMA).returns_to(&[]).verify(verify::yields);
}
