//! Making masks, and applying one to an op.

use irpad_eval::{Compiler, Eval, Prim, Reg, Tensor, exec, shape_of};
use irpad_ir::interfaces::function::check_types;
use irpad_ir::prelude::*;

use crate::rules::*;

/// An op that `vector.mask` can hold, and the axes of its mask.
pub struct Maskable(pub fn(Op, &Ir) -> Result<Axes>);

schema! {
    ConstantMask {
        results { result: I1.vector() }
        properties { sizes as "mask_dim_sizes": DenseI64ArrayAttr }
        syntax "$sizes attr-dict `:` type($result)"
    }
    CreateMask {
        operands { sizes[]: INDEX }
        results { result: I1.vector() }
        syntax "$sizes attr-dict `:` type($result)"
    }
    Masked {
        operands { mask: MASK, passthru[?]: ANY }
        results { outputs[]: ANY }
        regions { body: Blocks::One }
    }
}

ops! {
    /// A mask that is set in a block of these sizes, from the first element on.
    CONSTANT_MASK = crate::op("vector.constant_mask", ConstantMask::SCHEMA, &Eval(eval_block))
        .pure().verify(verify_constant);
    /// A mask that is set in a block of computed sizes, from the first element on.
    CREATE_MASK = crate::op("vector.create_mask", CreateMask::SCHEMA, &Eval(eval_block))
        .pure()
        .verify(|op, ir| check_size_count(op, ir, op.operands(ir).len()));
    /// Runs one op on only the elements that a mask has set.
    MASKED = crate::op("vector.mask", Masked::SCHEMA, &Eval(eval_masked))
        .is(Traits::RECURSIVE_EFFECTS.union(Traits::NO_REGION_ARGUMENTS))
        .implicit_terminator(&YIELD)
        .syntax(parse, print)
        .verify_regions(verify_masked);
    /// Gives the results of a vector.mask.
    YIELD = OpDef::new("vector.yield", irpad_base::func::Return::SCHEMA).returns_to(&[]);
}

fn check_size_count(op: Op, ir: &Ir, given: usize) -> Result {
    let wanted = axes(ir, op.ty(ir)).len().max(1);
    ensure!(given == wanted, "has {}, but {} needs {wanted}", count(given, "size"), op.ty(ir).show(ir));
    Ok(())
}

fn verify_constant(op: Op, ir: &Ir) -> Result {
    let sizes = ConstantMask(op).sizes(ir);
    check_size_count(op, ir, sizes.len())?;
    for (size, Axis { extent, is_scalable }) in
        sizes.iter().zip(axes(ir, op.ty(ir)).into_iter().chain([Axis::fixed(1)]))
    {
        ensure!((0..=extent).contains(size), "has the size {size} in a dimension of extent {extent}");
        ensure!(!is_scalable || [0, extent].contains(size), "needs 0 or {extent} in a scalable dimension, not {size}");
    }
    ensure!(
        !sizes.contains(&0) || sizes.iter().all(|&size| size == 0),
        "needs all sizes to be 0 if one is, not {sizes:?}"
    );
    Ok(())
}

fn parse(p: &mut OpParser, draft: &mut Draft) -> Result {
    draft.add_operands("mask", &[p.operand()?]);
    let passthru = if p.eat(",") { Some(p.operand()?) } else { None };
    let body = p.region(&[])?;
    let mut rw = p.rewriter(draft.span);
    match body.entry(&rw).and_then(|block| block.only_op(&rw)).filter(|only| !only.is(&rw, &YIELD)) {
        Some(masked) => {
            rw.go_after(masked);
            rw.create(YIELD.build().operands(masked.results(&rw)));
        }
        None => rw.ensure_terminator(body, Some(&YIELD)),
    }
    draft.add_region("body", body);
    p.attr_dict(draft)?;
    draft.add_types("mask", &[p.colon_type()?]);
    let results = if !p.eat("->") {
        Types::new()
    } else if p.at("(") {
        p.result_types()?
    } else {
        p.types()?
    };
    if let Some(passthru) = passthru {
        ensure!(!results.is_empty(), "has a value for the elements that are masked off, but no result");
        draft.add_operands("passthru", &[passthru]);
        draft.add_types("passthru", &results[..1]);
    }
    draft.add_types("results", &results);
    Ok(())
}

fn print(op: Op, ir: &Ir, p: &mut OpPrinter) {
    p.text(" ").values(op.operands(ir)).text(" { ");
    Masked(op).body(ir).ops(ir).take(1).for_each(|inner| _ = p.op_after_names(inner));
    p.text(" }").attr_dict(op, &[]).text(" : ").ty(type_of(op, ir, 0));
    if !op.results(ir).is_empty() {
        p.text(" -> ").types_of(op.results(ir));
    }
}

fn verify_masked(op: Op, ir: &Ir) -> Result {
    let (body, passthru) = (Masked(op).body(ir), Masked(op).passthru(ir));
    check_types(ir, "result", &op.result_types(ir), "its region yields", &ir.types_of(body.yielded(ir)))?;
    let ops: Vec<_> = body.ops(ir).collect();
    if let Some(passthru) = passthru {
        check_types(ir, "result", &op.result_types(ir), "its fallback calls for", &[passthru.ty(ir)])?;
    }
    let inner = match ops[..] {
        [_] => return Ok(()),
        [inner, _] => inner,
        _ => bail!("can mask one op, not {}", ops.len().saturating_sub(1)),
    };
    let Some(Maskable(wanted)) = inner.interface(ir) else { bail!("cannot mask '{}'", inner.name(ir)) };
    ensure!(body.yielded(ir) == inner.results(ir), "must yield the results of the op that it masks");
    let takes_passthru = inner.is(ir, &crate::transfer::TRANSFER_READ);
    ensure!(
        passthru.is_none() || takes_passthru,
        "cannot give '{}' a value for the elements that are masked off",
        inner.name(ir)
    );
    expect_type(ir, "its mask", type_of(op, ir, 0), vector_of(ir, &wanted(inner, ir)?, Type::I1))
}

/// The mask of the `vector.mask` around an op.
pub fn region_mask(op: Op, c: &mut Compiler) -> Option<Reg> {
    let masked: Masked = op.parent_op(c.ir)?.cast(c.ir)?;
    Some(c.reg(masked.mask(c.ir)))
}

fn eval_block(op: Op, c: &mut Compiler) -> Result {
    let shape = shape_of(c.ir, op.ty(c.ir))?;
    let written = op.cast::<ConstantMask>(c.ir).map_or(Vec::new(), |mask| mask.sizes(c.ir).to_vec());
    c.define_variadic(op, move |cx, computed| {
        let computed = computed.iter().map(Tensor::to_index).collect::<exec::Result<Dims>>()?;
        let sizes = || written.iter().chain(&computed);
        let mut mask = Tensor::from(false).splat(&shape)?;
        if sizes().all(|&size| size > 0) {
            let block: exec::Dims =
                sizes().zip(&shape).map(|(&size, &extent)| size.min(extent as i64) as usize).collect();
            let set = Tensor::from(true).splat(&block)?;
            mask.write(cx, &mask.view().block(&vec![0; block.len()], &block)?, &set, &set.view())?;
        }
        Ok(mask)
    })
}

fn eval_masked(op: Op, c: &mut Compiler) -> Result {
    let mut results = c.inline(Masked(op).body(c.ir), &[])?;
    if let (&[mask, passthru], [result]) = (&c.regs(op.operands(c.ir))[..], &mut results[..]) {
        let fits = axes(c.ir, op.ty(c.ir)) == axes(c.ir, type_of(op, c.ir, 0));
        ensure!(fits, "its result does not have the shape of its mask");
        *result = c.prim(Prim::Select, &[mask, *result, passthru])?;
    }
    c.define_all(op, &results)
}
