//! Loads and stores of whole vectors, of masked elements, and of scattered ones.

use irpad_eval::Eval;
use irpad_ir::prelude::*;
use irpad_memref::{Strided, memory_space};

use crate::eval::memory as eval;
use crate::masks::Maskable;
use crate::rules::*;
use crate::transfer::vector_type;

pub const RANKED: Rule = Rule::OneOf(&[RANKED_TENSOR, RANKED_MEMREF]);
const OFFSETS: Rule = Rule::OneOf(&[INT, INDEX]).vector().ranks(1, u8::MAX);

property! {
    AlignmentAttr: "an i64 that is a power of two", AttrSyntax::Typed(Type::I64), |cx, attr| -> i64 {
        I64Attr::get(cx, attr).filter(|&bytes| bytes > 0 && bytes.count_ones() == 1)
    }
}

// Each op calls what it moves `vector`. It is an operand of those that write.
schema! {
    Load {
        operands { base: RANKED_MEMREF, indices[]: INDEX }
        results { vector: VECTOR }
        properties { nontemporal[?]: BoolAttr = "false", alignment[?]: AlignmentAttr }
        syntax "$base `[` $indices `]` attr-dict `:` type($base) `,` type($vector)"
    }
    Store {
        operands { vector: VECTOR, base: RANKED_MEMREF, indices[]: INDEX }
        properties { nontemporal[?]: BoolAttr = "false", alignment[?]: AlignmentAttr }
        syntax "$vector `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($vector)"
    }
    MaskedLoad<T: LANES> {
        operands { base: RANKED_MEMREF, indices[]: INDEX, mask: MASK, padding: T }
        results { vector: T }
        properties { alignment[?]: AlignmentAttr }
        syntax "$base `[` $indices `]` `,` $mask `,` $padding attr-dict `:` type($base) `,` type($mask) `,`
                type($padding) `into` type($vector)"
    }
    MaskedStore {
        operands { base: RANKED_MEMREF, indices[]: INDEX, mask: MASK, vector: LANES }
        properties { alignment[?]: AlignmentAttr }
        syntax "$base `[` $indices `]` `,` $mask `,` $vector attr-dict `:` type($base) `,` type($mask) `,`
                type($vector)"
    }
    Gather<T: LANES> {
        operands { base: RANKED, indices[]: INDEX, offsets: OFFSETS, mask: MASK, padding: T }
        results { vector: T }
        properties { alignment[?]: AlignmentAttr }
        syntax "$base `[` $indices `]` `[` $offsets `]` `,` $mask `,` $padding attr-dict `:` type($base) `,`
                type($offsets) `,` type($mask) `,` type($padding) `into` type($vector)"
    }
    Scatter {
        operands { base: RANKED, indices[]: INDEX, offsets: OFFSETS, mask: MASK, vector: LANES }
        results { result[?]: RANKED_TENSOR }
        properties { alignment[?]: AlignmentAttr }
        syntax "$base `[` $indices `]` `[` $offsets `]` `,` $mask `,` $vector attr-dict `:` type($base) `,`
                type($offsets) `,` type($mask) `,` type($vector) (`->` type($result)^)?"
    }
    TypeCast {
        operands { source: MEMREF.static_shape() }
        results { result: RANKED_MEMREF }
        syntax "$source attr-dict `:` type($source) `to` type($result)"
    }
}

const fn access(name: &'static str, schema: &'static Schema, eval: &'static Eval) -> OpDef {
    crate::op(name, schema, eval).effects(effects).verify(verify_lanes)
}

ops! {
    /// Reads adjacent elements of a memref.
    LOAD = access("vector.load", Load::SCHEMA, &Eval(eval::adjacent)).verify(verify_whole);
    /// Writes adjacent elements of a memref.
    STORE = access("vector.store", Store::SCHEMA, &Eval(eval::adjacent)).verify(verify_whole);
    /// Reads those adjacent elements that a mask has set.
    MASKED_LOAD = access("vector.maskedload", MaskedLoad::SCHEMA, &Eval(eval::adjacent));
    /// Writes those adjacent elements that a mask has set.
    MASKED_STORE = access("vector.maskedstore", MaskedStore::SCHEMA, &Eval(eval::adjacent));
    /// Reads the next element of a memref for each that a mask has set.
    EXPAND_LOAD = access("vector.expandload", MaskedLoad::SCHEMA, &Eval(eval::scattered)).verify(verify_packed);
    /// Writes the elements that a mask has set next to each other.
    COMPRESS_STORE = access("vector.compressstore", MaskedStore::SCHEMA, &Eval(eval::scattered)).verify(verify_packed);
    /// Reads elements at a vector of offsets.
    GATHER = access("vector.gather", Gather::SCHEMA, &Eval(eval::scattered))
        .with(&Maskable(|op, ir| Ok(axes(ir, op.ty(ir)))));
    /// Writes elements at a vector of offsets, in order.
    SCATTER = access("vector.scatter", Scatter::SCHEMA, &Eval(eval::scattered)).verify(verify_scatter);
    /// The same memory, with its last dimensions as vectors.
    TYPE_CAST = crate::op("vector.type_cast", TypeCast::SCHEMA, &Eval(|op, c| c.identity(op)))
        .pure().verify(verify_type_cast);
}

pub fn is_write(op: Op, ir: &Ir) -> bool {
    op.def(ir).schema.operand_index("vector").is_some()
}

pub fn effects(op: Op, ir: &Ir) -> Effects {
    let kind = if is_write(op, ir) { EffectKind::Write } else { EffectKind::Read };
    op.field(ir, "base").iter().filter(|base| base.ty(ir).is_memref(ir)).map(|&base| kind.on(base)).collect()
}

fn base_type(op: Op, ir: &Ir) -> Type {
    op.field(ir, "base")[0].ty(ir)
}

fn verify_whole(op: Op, ir: &Ir) -> Result {
    let (base, vector) = (base_type(op, ir), vector_type(op, ir));
    let is_single = vector.element_count(ir) == Some(1) && !vector.is_scalable(ir);
    let is_adjacent =
        Strided::of(ir, base).is_some_and(|layout| layout.strides.last().is_none_or(|&stride| stride == 1));
    ensure!(is_single || is_adjacent, "needs the last stride of {} to be 1", base.show(ir));
    if base.element(ir).is_vector(ir) {
        one_for_each_axis(ir, "subscript", op.field(ir, "indices").len(), base)?;
        return expect_type(ir, "the vector", vector, base.element(ir));
    }
    ensure!(vector.rank(ir) <= base.rank(ir), "cannot fit {} into the rank of {}", vector.show(ir), base.show(ir));
    verify_lanes(op, ir)
}

fn verify_lanes(op: Op, ir: &Ir) -> Result {
    let (base, vector) = (base_type(op, ir), vector_type(op, ir));
    one_for_each_axis(ir, "subscript", op.field(ir, "indices").len(), base)?;
    expect_type(ir, "the elements of the vector", vector.element(ir), base.element(ir))?;
    for field in ["mask", "offsets"] {
        for ty in ir.types_of(op.field(ir, field)) {
            ensure!(
                ty.shape(ir) == vector.shape(ir),
                "needs its {field} in the shape of {}, not {}",
                vector.show(ir),
                ty.show(ir)
            );
        }
    }
    Ok(())
}

fn verify_packed(op: Op, ir: &Ir) -> Result {
    let mask = op.field(ir, "mask")[0].ty(ir);
    ensure!(!mask.is_scalable(ir), "cannot take the scalable mask {}", mask.show(ir));
    verify_lanes(op, ir)
}

fn verify_scatter(op: Op, ir: &Ir) -> Result {
    verify_lanes(op, ir)?;
    let updated: Types = Some(base_type(op, ir)).filter(|base| base.is_tensor(ir)).into_iter().collect();
    irpad_ir::interfaces::function::check_types(ir, "result", &op.result_types(ir), "its base calls for", &updated)
}

fn verify_type_cast(op: Op, ir: &Ir) -> Result {
    let (from, to) = (type_of(op, ir, 0), op.ty(ir));
    for ty in [from, to] {
        let is_dense = Strided::of(ir, ty) == ty.shape(ir).map(Strided::dense);
        ensure!(is_dense, "needs a row-major layout without gaps, not {}", ty.show(ir));
    }
    ensure!(memory_space(ir, from) == memory_space(ir, to), "cannot change the memory space");
    let flat = |ty: Type| (irpad_eval::extents_of(ir, ty), lane(ir, ty.element(ir)));
    ensure!(
        flat(from) == flat(to),
        "needs the same numbers in the same shape in {} and {}",
        from.show(ir),
        to.show(ir)
    );
    Ok(())
}
