//! Creating linalg ops. Each has a result for each output that is a tensor.

use irpad_ir::prelude::*;
use irpad_tensor::mixed::Values;

use crate::nest::{element_of, record_maps};
use crate::*;

pub(crate) fn tensor_types(cx: &Context, types: &[Type]) -> Types {
    types.iter().copied().filter(|ty| ty.is_tensor(cx)).collect()
}

fn structured(def: &'static OpDef, ir: &Ir, inputs: &[Value], outputs: &[Value]) -> NewOp {
    def.build().operands(inputs).operands(outputs).results(&tensor_types(ir, &ir.types_of(outputs)))
}

/// A region with an element of each operand, which yields what `body` returns.
pub fn region(rw: &mut Rewriter, operands: &[Value], body: impl FnOnce(&mut Rewriter, &[Value]) -> Values) -> Region {
    let elements: Types = operands.iter().map(|operand| element_of(rw, operand.ty(rw))).collect();
    rw.build_region(&elements, |rw, arguments| {
        let yielded = body(rw, arguments);
        rw.create(YIELD.build().operands(&yielded));
    })
}

/// Describes a `linalg.generic` without its body.
pub fn generic_op(ir: &Ir, inputs: &[Value], outputs: &[Value], nest: &Nest) -> NewOp {
    let iterators = ir.array_attr(nest.iterators.iter().map(|iterator| iterator.attr(ir)));
    structured(&GENERIC, ir, inputs, outputs)
        .prop("indexing_maps", maps::attr(ir, &nest.maps))
        .prop("iterator_types", iterators)
}

/// A `linalg.generic`. `body` gets an element of each input and of each output.
pub fn generic(
    rw: &mut Rewriter,
    inputs: &[Value],
    outputs: &[Value],
    nest: &Nest,
    body: impl FnOnce(&mut Rewriter, &[Value]) -> Values,
) -> Op {
    let body = region(rw, &[inputs, outputs].concat(), body);
    rw.create(generic_op(rw, inputs, outputs, nest).region(body))
}

/// The region that the name and the properties of an op imply.
pub(crate) fn implied_body(
    rw: &mut Rewriter,
    form: &Form,
    types: &[Type],
    property: &dyn Fn(&str) -> Option<Attr>,
) -> Result<Region> {
    let body = match *form {
        Form::Pointwise(body) | Form::Fixed(_, body) => body,
        Form::Product(_) => Body::MultiplyAdd,
        Form::Transpose | Form::Broadcast => Body::Copy,
        _ => Body::Apply(
            property("kind")
                .and_then(|kind| Function::get(rw, kind))
                .ok_or_else(|| error!("needs a 'kind' of #linalg.elementwise_kind"))?,
        ),
    };
    let how = property("cast").and_then(|cast| Conversion::get(rw, cast));
    body.build(rw, types, how.unwrap_or(Conversion::Signed))
}

/// An op whose name implies its body, such as [`MATMUL`] or [`CONV_2D_NHWC_HWCF`], with properties such as `strides`.
/// If its operands do not suit the body, the pass fails.
pub fn named(
    rw: &mut Rewriter,
    def: &'static OpDef,
    inputs: &[Value],
    output: Value,
    properties: &[(&str, Attr)],
) -> Op {
    let (form, types) = (def.interface().unwrap_or(&Form::Generic), rw.types_of(&[inputs, &[output]].concat()));
    let mut new = structured(def, rw, inputs, &[output]);
    if def.schema.slot("indexing_maps").is_some() {
        new = new.prop("indexing_maps", maps::attr(rw, &form.default_maps(rw, &types)));
    }
    let new = properties.iter().fold(new, |new, &(name, value)| new.prop(name, value));
    let property = |name: &str| properties.iter().find(|entry| entry.0 == name).map(|entry| entry.1);
    let (op, outcome) = match implied_body(rw, form, &types, &property) {
        Ok(body) => {
            let op = rw.create(new.region(body));
            (op, record_maps(op, rw))
        }
        Err(error) => (rw.create(new), Err(error)),
    };
    if let Err(error) = outcome {
        rw.fail(op.blame(rw, error));
    }
    op
}

pub fn fill(rw: &mut Rewriter, value: Value, output: Value) -> Op {
    named(rw, &FILL, &[value], output, &[])
}

pub fn transpose(rw: &mut Rewriter, input: Value, output: Value, permutation: &[i64]) -> Op {
    named(rw, &TRANSPOSE, &[input], output, &[("permutation", rw.i64_array_attr(permutation))])
}

/// A `linalg.broadcast`, which adds `dimensions`.
pub fn broadcast(rw: &mut Rewriter, input: Value, output: Value, dimensions: &[i64]) -> Op {
    named(rw, &BROADCAST, &[input], output, &[("dimensions", rw.i64_array_attr(dimensions))])
}

pub fn map(
    rw: &mut Rewriter,
    inputs: &[Value],
    output: Value,
    body: impl FnOnce(&mut Rewriter, &[Value]) -> Values,
) -> Op {
    let body = region(rw, &[inputs, &[output]].concat(), body);
    rw.create(structured(&MAP, rw, inputs, &[output]).region(body))
}

pub fn reduce(
    rw: &mut Rewriter,
    inputs: &[Value],
    outputs: &[Value],
    dimensions: &[i64],
    body: impl FnOnce(&mut Rewriter, &[Value]) -> Values,
) -> Op {
    let body = region(rw, &[inputs, outputs].concat(), body);
    rw.create(structured(&REDUCE, rw, inputs, outputs).prop("dimensions", rw.i64_array_attr(dimensions)).region(body))
}

/// A `linalg.index`.
pub fn index(rw: &mut Rewriter, dim: usize) -> Value {
    rw.value(LOOP_INDEX.build().prop("dim", rw.i64_attr(dim as i64)))
}
