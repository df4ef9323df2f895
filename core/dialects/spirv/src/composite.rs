//! Making composites, and reading and replacing their parts.

use irpad_eval::{Compiler, Eval, Reg, Sign, Ty, exec, kernels, shape_of};
use irpad_ir::prelude::*;

use crate::arithmetic::computed;
use crate::attrs::I32ListAttr;
use crate::rules::*;
use crate::types::{COOP_MATRIX, length, part, part_at};

schema! {
    Construct {
        operands { constituents[]: VALUE }
        results { result: COMPOSITE }
        syntax "$constituents attr-dict `:` `(` type(operands) `)` `->` type($result)"
    }
    Extract {
        operands { composite: COMPOSITE }
        results { component: VALUE }
        properties { indices: I32ListAttr }
        syntax "$composite `` $indices attr-dict `:` type($composite)"
    }
    Insert<T: COMPOSITE> {
        operands { object: VALUE, composite: T }
        results { result: T }
        properties { indices: I32ListAttr }
        syntax "$object `,` $composite `` $indices attr-dict `:` type($object) `into` type($composite)"
    }
    ExtractDynamic<T: SHORT_VECTOR> {
        operands { vector: T, index: INTEGER }
        results { result: T.element() }
        syntax "$vector `[` $index `]` attr-dict `:` type($vector) `,` type($index)"
    }
    InsertDynamic<T: SHORT_VECTOR> {
        operands { vector: T, component: T.element(), index: INTEGER }
        results { result: T }
        syntax "$component `,` $vector `[` $index `]` attr-dict `:` type($vector) `,` type($index)"
    }
    Shuffle {
        operands { vector1: SHORT_VECTOR, vector2: SHORT_VECTOR }
        results { result: SHORT_VECTOR }
        properties { components: I32ListAttr }
        syntax "attr-dict $components $vector1 `,` $vector2 `:` type($vector1) `,` type($vector2) `->` type($result)"
    }
}

ops! {
    /// Makes a composite of its parts. A vector may also be made of shorter vectors.
    COMPOSITE_CONSTRUCT = computed("spirv.CompositeConstruct", Construct::SCHEMA, &Eval(eval_construct))
        .verify(verify_construct);
    /// A part of a composite.
    COMPOSITE_EXTRACT = computed("spirv.CompositeExtract", Extract::SCHEMA, &Eval(eval_extract))
        .infer(|op, q| Ok(smallvec![part_at(q, q.type_of(op.operand(q, 0)), &Extract(op).indices(q))?]))
        .fold(fold_extract)
        .with(&Specializable);
    /// A composite with one part replaced.
    COMPOSITE_INSERT = computed("spirv.CompositeInsert", Insert::SCHEMA, &Eval(eval_insert))
        .verify(verify_insert)
        .with(&Specializable);
    /// The element of a vector at a computed index.
    VECTOR_EXTRACT_DYNAMIC =
        computed("spirv.VectorExtractDynamic", ExtractDynamic::SCHEMA, &Eval(eval_extract_dynamic));
    /// A vector with the element at a computed index replaced.
    VECTOR_INSERT_DYNAMIC = computed("spirv.VectorInsertDynamic", InsertDynamic::SCHEMA, &Eval(eval_insert_dynamic));
    /// Picks elements of two vectors. The index 0xffffffff leaves one undefined.
    VECTOR_SHUFFLE = computed("spirv.VectorShuffle", Shuffle::SCHEMA, &Eval(eval_shuffle))
        .is(Traits::SAME_ELEMENT_TYPE)
        .verify(verify_shuffle);
}

fn verify_construct(op: Op, ir: &Ir) -> Result {
    let (ty, parts) = (op.ty(ir), op.operand_types(ir));
    let wanted = if ty.is(ir, &COOP_MATRIX) { 1 } else { length(ir, ty).unwrap_or(0) };
    ensure!(wanted != DYNAMIC, "cannot make {}, whose length is not known", ty.show(ir));
    let mut given = 0;
    for (index, &actual) in (0..wanted).zip(&parts) {
        let is_spliced = ty.is_vector(ir) && actual.is_vector(ir);
        let (actual, size) = if is_spliced { (actual.element(ir), actual.extent(ir, 0)) } else { (actual, 1) };
        expect_type(ir, &format!("constituent {index}"), actual, part(ir, ty, index)?)?;
        given += size - 1;
    }
    given += parts.len() as i64;
    ensure!(given == wanted, "needs {} for {}, but has {given}", count(wanted, "part"), ty.show(ir));
    Ok(())
}

fn verify_insert(op: Op, ir: &Ir) -> Result {
    expect_type(ir, "the new part", Insert(op).object(ir).ty(ir), part_at(ir, op.ty(ir), &Insert(op).indices(ir))?)
}

fn verify_shuffle(op: Op, ir: &Ir) -> Result {
    let (components, wanted) = (Shuffle(op).components(ir), op.ty(ir).extent(ir, 0));
    ensure!(
        components.len() as i64 == wanted,
        "has {}, but its result has {wanted}",
        count(components.len(), "component")
    );
    let total = op.operand_types(ir).iter().map(|ty| ty.extent(ir, 0)).sum();
    match components.iter().find(|&index| !(-1..total).contains(index)) {
        Some(index) => bail!("picks component {index}, but its operands have {total}"),
        None => Ok(()),
    }
}

fn fold_extract(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    /// Keeps long chains of inserts linear.
    const DEEPEST_SEARCH: usize = 256;
    let (indices, mut source) = (Extract(op).indices(rw), Extract(op).composite(rw));
    for _ in 0..DEEPEST_SEARCH {
        let Some(insert) = source.defined_by(rw, &COMPOSITE_INSERT).map(Insert) else { break };
        let written = insert.indices(rw);
        if written.iter().zip(&indices).all(|(a, b)| a == b) {
            return (written == indices).then(|| insert.object(rw).into());
        }
        source = insert.composite(rw);
    }
    if let (Some(construct), &[index]) = (source.defined_by(rw, &COMPOSITE_CONSTRUCT), &indices[..])
        && length(rw, source.ty(rw)) == Some(construct.operands(rw).len() as i64)
    {
        return Some(construct.operand(rw, index as usize).into());
    }
    constant_part(rw, known[0]?, &indices).map(Fold::from)
}

fn constant_part(cx: &Context, mut attr: Attr, mut indices: &[i64]) -> Option<Attr> {
    while let (Some(items), [index, rest @ ..]) = (attr.as_array(cx), indices) {
        (attr, indices) = (*items.get(*index as usize)?, rest);
    }
    let &[index] = indices else { return indices.is_empty().then_some(attr) };
    let dense = attr.as_dense(cx).filter(|dense| dense.ty().is_vector(cx) && (index as u64) < dense.count())?;
    Some(dense.element_attr(cx, index as u64))
}

/// A composite of type `ty` that is made of `parts`.
pub fn construct(c: &mut Compiler, parts: &[Reg], ty: Type) -> Result<Reg> {
    let held @ Ty::Tensor(_) = irpad_eval::ty_of(c.ir, ty) else {
        ensure!(irpad_eval::stored_type(c.ir, ty) != ty, "there is no arithmetic on {}", ty.show(c.ir));
        return Ok(crate::eval::tuple(c, parts));
    };
    let shape = shape_of(c.ir, ty)?;
    Ok(c.kernel_variadic(parts, held, move |cx, parts| {
        let flat = parts.iter().map(|part| part.reshape(&[part.len()])).collect::<exec::Result<Vec<_>>>()?;
        kernels::concat(cx, &flat, 0)?.reshape(&shape)
    }))
}

fn eval_construct(op: Op, c: &mut Compiler) -> Result {
    let parts = c.regs(op.operands(c.ir));
    let result = construct(c, &parts, op.ty(c.ir))?;
    c.define(op, result)
}

fn eval_extract(op: Op, c: &mut Compiler) -> Result {
    let path = Extract(op).indices(c.ir);
    c.define_native(op, move |cx, args| Ok(smallvec![args[0].part(cx, &path)?]))
}

fn eval_insert(op: Op, c: &mut Compiler) -> Result {
    let path = Insert(op).indices(c.ir);
    c.define_native(op, move |cx, args| {
        let mut composite = std::mem::take(&mut args[1]);
        composite.set_part(cx, &path, args[0].clone()).map(|()| smallvec![composite])
    })
}

fn eval_extract_dynamic(op: Op, c: &mut Compiler) -> Result {
    let [vector, index] = c.operands(op);
    let index = c.convert(index, Sign::Signed, exec::Elem::INDEX)?;
    let result = c.load(vector, &[index])?;
    c.define(op, result)
}

fn eval_insert_dynamic(op: Op, c: &mut Compiler) -> Result {
    let [vector, component, index] = c.operands(op);
    let index = c.convert(index, Sign::Signed, exec::Elem::INDEX)?;
    let result = c.insert(vector, &[index], component);
    c.define(op, result)
}

fn eval_shuffle(op: Op, c: &mut Compiler) -> Result {
    let positions: Vec<_> = Shuffle(op).components(c.ir).iter().map(|&index| (index + 1) as usize).collect();
    c.define_kernel(op, move |cx, [first, second]| {
        let undefined = exec::Tensor::blank(first.elem(), exec::State::Poison).reshape(&[1])?;
        kernels::concat(cx, &[undefined, first, second], 0)?.take(cx, &positions, &[positions.len()])
    })
}
