//! The ops that are not just a formula.

use irpad_ir::prelude::*;
use irpad_tensor::destination::Destinations;

use crate::schemas::*;
use crate::{Form, nest, pack, syntax, verify};

/// A structured op in the syntax of the named ones.
pub(crate) const fn structured(name: &'static str, schema: &'static Schema, form: &'static Form) -> OpDef {
    OpDef::new(name, schema)
        .is(Traits::RECURSIVE_EFFECTS.union(Traits::SINGLE_BLOCK))
        .effects(nest::effects)
        .speculatable(nest::is_speculatable)
        .syntax(syntax::parse_named, syntax::print_named)
        .verify(verify::form)
        .verify_regions(verify::structure)
        .with(form)
        .with(&Destinations("outputs"))
}

const fn plain(name: &'static str, schema: &'static Schema, form: &'static Form) -> OpDef {
    structured(name, schema, form).syntax(syntax::parse_plain, syntax::print_plain).names(syntax::names)
}

const fn relayout(name: &'static str, schema: &'static Schema, result: &'static str) -> OpDef {
    OpDef::new(name, schema)
        .is(Traits::NO_EFFECTS)
        .speculatable(pack::is_speculatable)
        .result_name(result)
        .verify(pack::verify)
        .with(&Destinations("dest"))
}

const fn winograd(name: &'static str) -> OpDef {
    OpDef::new(name, Winograd::SCHEMA).verify(verify::winograd).with(&Destinations("output"))
}

fn softmax_effects(op: Op, ir: &Ir) -> Effects {
    let (input, output) = (Softmax(op).input(ir), Softmax(op).output(ir));
    let all = [(EffectKind::Read, input), (EffectKind::Read, output), (EffectKind::Write, output)];
    all.into_iter().filter(|(_, value)| value.ty(ir).is_memref(ir)).map(|(kind, memory)| kind.on(memory)).collect()
}

ops! {
    /// Repeats its input along new dimensions.
    BROADCAST = plain("linalg.broadcast", Broadcast::SCHEMA, &Form::Broadcast);
    /// Adds to its output the sums of products that its indexing maps describe.
    CONTRACT = structured("linalg.contract", Product::SCHEMA, &Form::Product(None));
    /// Applies a function of the given kind to each element, through optional indexing maps.
    ELEMENTWISE = structured("linalg.elementwise", Elementwise::SCHEMA, &Form::Elementwise);
    /// A loop nest: indexing maps pick an element of each operand, and the body computes those of the outputs.
    GENERIC = structured("linalg.generic", Generic::SCHEMA, &Form::Generic)
        .syntax(syntax::parse_generic, syntax::print_generic)
        .names(syntax::names);
    /// The counter of one loop of the op around it.
    LOOP_INDEX = OpDef::new("linalg.index", LoopIndex::SCHEMA).pure().verify(verify::index);
    /// Applies its body to the elements of inputs of one shape.
    MAP = plain("linalg.map", Map::SCHEMA, &Form::Map);
    /// Cuts dimensions into tiles, which become the innermost dimensions.
    PACK = relayout("linalg.pack", Pack::SCHEMA, "pack");
    /// Combines the elements along some dimensions with its body.
    REDUCE = plain("linalg.reduce", Reduce::SCHEMA, &Form::Reduce);
    /// Exponentials, scaled to sum to 1 along one dimension.
    SOFTMAX = OpDef::new("linalg.softmax", Softmax::SCHEMA)
        .effects(softmax_effects)
        .verify(verify::softmax)
        .with(&Destinations("output"));
    /// Permutes dimensions.
    TRANSPOSE = plain("linalg.transpose", Transpose::SCHEMA, &Form::Transpose);
    /// Joins the tiles that `linalg.pack` cuts.
    UNPACK = relayout("linalg.unpack", Unpack::SCHEMA, "unpack");
    /// Takes the filter of a convolution to the Winograd domain.
    WINOGRAD_FILTER_TRANSFORM = winograd("linalg.winograd_filter_transform");
    /// Takes the input of a convolution to the Winograd domain, tile by tile.
    WINOGRAD_INPUT_TRANSFORM = winograd("linalg.winograd_input_transform");
    /// Brings the tiles of a convolution back from the Winograd domain.
    WINOGRAD_OUTPUT_TRANSFORM = winograd("linalg.winograd_output_transform");
    /// Gives the new element of each output.
    YIELD = OpDef::new("linalg.yield", Yield::SCHEMA).returns_to(&[]).verify(verify::yields);
}
