//! `linalg-fuse-elementwise-ops`.

use irpad_affine::{self as affine, Applied};
use irpad_base::arith;
use irpad_ir::prelude::*;
use irpad_tensor::mixed::Values;
use irpad_tensor::tensor;

use super::{clone_body, expansion, operands, replace};
use crate::maps::{self, Positions};
use crate::{GENERIC, Nest, PACK, Structured, UNPACK, build, pack, rewrites};

pub fn run(root: Op, rw: &mut Rewriter, _: &PassOptions) -> Result {
    let mut greedy = Greedy::default();
    greedy.top_down = true;
    greedy.add(
        &GENERIC,
        patterns![
            fuse_producer,
            operands::filled_inputs,
            operands::constant_input,
            operands::unread_outputs,
            operands::needless_operands,
            operands::unused_accumulations
        ],
    );
    greedy.add(&tensor::EXPAND_SHAPE, patterns![expansion::expand_of_result]);
    greedy.add(&tensor::PAD, patterns![expansion::pad_of_collapse]);
    greedy.add(&tensor::EXPAND_SHAPE, patterns![expansion::expand_of_collapse]);
    for def in [&affine::APPLY, &tensor::EXPAND_SHAPE, &tensor::COLLAPSE_SHAPE] {
        greedy.add(def, def.patterns);
    }
    greedy.add(&tensor::CAST, patterns![rewrites::cast_of_result]);
    greedy.add(&PACK, patterns![pack::rewrites::operand_casts]).add(&UNPACK, patterns![pack::rewrites::operand_casts]);
    for def in crate::DIALECT.ops().filter(|def| def.interface::<crate::Form>().is_some()) {
        greedy.add(def, patterns![expansion::collapsed_input]);
        greedy.add(def, if *def == GENERIC { patterns![rewrites::identity] } else { &[] });
        greedy.add(def, patterns![rewrites::no_iterations, rewrites::share_static_extents, transpose_constant]);
    }
    greedy.run(rw, root).map(drop)
}

/// Whether the results of an op have one use between them.
pub fn has_one_use(op: Op, ir: &Ir) -> bool {
    op.results(ir).iter().flat_map(|result| result.uses(ir)).take(2).count() == 1
}

fn fuse_producer(op: Op, rw: &mut Rewriter) -> Option<()> {
    (0..Structured(op).inputs(rw).len()).find_map(|position| fuse(Structured(op), rw, position))
}

/// The outputs of the producer that the fused op still needs: for their elements, or for the sizes of loops.
fn kept_outputs(ir: &Ir, producer: Structured, own: &Nest, others: &Nest, position: usize) -> Positions {
    let (inputs, loops) = (producer.inputs(ir).len(), own.loops().max(others.loops()));
    let consumer_maps = others.maps.iter().enumerate().filter(|(at, _)| *at != position).map(|(_, map)| map);
    let is_needed = |&output: &usize| {
        let rest = own.maps[..inputs].iter().chain(&own.maps[output + 1..]).chain(consumer_maps.clone());
        producer.reads(ir, output) || maps::sources(loops, rest).is_none()
    };
    (inputs..own.maps.len()).filter(is_needed).collect()
}

/// Computes an input inside the op that reads it.
fn fuse(consumer: Structured, rw: &mut Rewriter, position: usize) -> Option<()> {
    let fused = consumer.operand(rw, position);
    let producer =
        Structured(fused.defined_by(rw, &GENERIC).filter(|&op| has_one_use(op, rw) && op.has_no_effects(rw))?);
    let (own, mut nest, own_inputs) = (producer.nest(rw), consumer.nest(rw), producer.inputs(rw).len());
    let result_map = Some(&own.maps[own_inputs + fused.position(rw)])
        .filter(|map| own.is_parallel() && maps::is_permutation(map))?;
    let own_loops = maps::compose(&maps::inverse(result_map)?, &nest.maps[position]);
    let kept = kept_outputs(rw, producer, &own, &nest, position);

    // The operands of the fused op, each as the op that has it now and its position there.
    let (inputs, all) = (consumer.inputs(rw).len(), consumer.operands(rw).len());
    let of = |op: Structured| move |position: usize| (op, position);
    let new_inputs: Vec<_> = (0..position)
        .map(of(consumer))
        .chain((0..own_inputs).map(of(producer)))
        .chain((position + 1..inputs).map(of(consumer)))
        .collect();
    let new_outputs: Vec<_> = kept.iter().copied().map(of(producer)).chain((inputs..all).map(of(consumer))).collect();
    let origins = [&new_inputs[..], &new_outputs].concat();
    let map = |&(op, at): &(Structured, usize)| {
        if op == producer { maps::compose(&own.maps[at], &own_loops) } else { nest.maps[at].clone() }
    };
    nest.maps = origins.iter().map(map).collect();
    let operands: Values = origins.iter().map(|&(op, at)| op.operand(rw, at)).collect();
    crate::verify::bounds(rw, &nest, &rw.types_of(&operands)).ok()?;
    let covering = origins.iter().zip(&nest.maps).filter(|((op, at), _)| *op != producer || *at < own_inputs);
    (nest.is_parallel() || maps::sources(nest.loops(), covering.map(|(_, map)| map)).is_some()).then_some(())?;
    // An output that is read must be updated once for each element, as it was.
    (kept.iter().all(|&output| !producer.reads(rw, output)) || maps::is_permutation(&own_loops)).then_some(())?;

    let (inputs, outputs) = operands.split_at(new_inputs.len());
    let new = build::generic(rw, inputs, outputs, &nest, |rw, elements| {
        let arguments: Values = origins.iter().map(|&(op, at)| op.body(rw).arguments(rw)[at]).collect();
        let (mut mapping, indices) = (Mapping::new(&arguments, elements), producer.index_ops(rw));
        let counters: Values =
            (0..nest.loops()).filter(|_| !indices.is_empty()).map(|dim| build::index(rw, dim)).collect();
        for index in indices {
            let counter =
                Applied::of(vec![own_loops.results[index.dim(rw) as usize].clone()], &counters, &[]).apply(rw);
            rw.replace_op(*index, &[counter]);
        }
        let produced = move_body(rw, producer.body(rw), &mapping);
        mapping.values.insert(consumer.body(rw).arguments(rw)[position], produced[fused.position(rw)]);
        let consumed = clone_body(rw, consumer.body(rw), &mut mapping);
        kept.iter().map(|output| produced[output - own_inputs]).chain(consumed).collect()
    });
    replace(rw, *consumer, new)?;
    rw.erase_op(*producer);
    Some(())
}

/// Moves the ops of a body but its terminator to the cursor, and returns what it yields. Copying them instead would
/// make a long chain create its first ops over and over.
fn move_body(rw: &mut Rewriter, body: Region, arguments: &Mapping) -> Values {
    for argument in body.arguments(rw).to_vec().into_iter().filter(|argument| arguments.values.contains_key(argument)) {
        rw.replace_uses(argument, arguments.get(argument));
    }
    if let Some(cursor) = rw.cursor() {
        let ops: Vec<_> = body.ops(rw).filter(|op| !op.has(rw, Traits::TERMINATOR)).collect();
        ops.into_iter().for_each(|op| rw.move_op(op, cursor));
    }
    body.yielded(rw).into()
}

/// An op that only permutes the dimensions of a constant is a constant.
fn transpose_constant(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (op, body) = (Structured(op), Structured(op).body(rw));
    let (&[input], &[result]) = (op.inputs(rw), op.results(rw)) else { return None };
    let (cx, nest) = (rw.context(), op.nest(rw));
    let dense = input.constant(rw)?.as_dense(&cx).filter(|_| input.has_one_use(rw))?;
    let copies = body.entry(rw)?.only_op(rw).is_some() && body.yielded(rw) == &body.arguments(rw)[..1];
    let is_number = input.ty(rw).element(rw).width(rw).is_some();
    (copies && is_number && nest.is_parallel() && nest.maps.iter().all(maps::is_permutation)).then_some(())?;

    let (from, to) = (input.ty(rw).static_shape(&cx)?, result.ty(rw).static_shape(&cx)?);
    let axes = maps::picked_dims(&maps::compose(&nest.maps[1], &maps::inverse(&nest.maps[0])?))?;
    let stride = |&axis: &usize| irpad_ir::types::element_count(&from[axis + 1..]);
    let strides: Vec<u64> = axes.iter().map(stride).collect::<Option<_>>()?;
    let source_of = |position: u64| {
        let step = |(rest, total): (u64, u64), (&extent, stride): (&i64, &u64)| {
            (rest / extent as u64, total + rest % extent as u64 * stride)
        };
        to.iter().zip(&strides).rev().fold((position, 0), step).1
    };
    let constant = arith::constant(rw, dense.gather(&cx, result.ty(rw), source_of)?);
    rw.replace_op(*op, &[constant]);
    Some(())
}
