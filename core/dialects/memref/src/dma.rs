//! Copies that run beside the program.

use irpad_ir::interfaces::EffectKind::{Read, Write};
use irpad_ir::prelude::*;

use crate::access::check_indices;
use crate::fold_operand_casts;

schema! {
    /// The ranks of the memrefs say how the operands divide.
    DmaStart { operands { all[]: ANY } }
    DmaWait {
        operands { tag: RANKED_MEMREF, indices[]: INDEX, length: INDEX }
        syntax "$tag `[` $indices `]` `,` $length attr-dict `:` type($tag)"
    }
}

ops! {
    /// Starts a copy between two memrefs.
    DMA_START = OpDef::new("memref.dma_start", DmaStart::SCHEMA)
        .syntax(parse, print)
        .verify(|op, ir| Parts::of(op, ir).map(drop))
        .effects(|op, ir| {
            let memrefs = Parts::of(op, ir).into_iter().flat_map(|parts| parts.places);
            memrefs.zip([Read, Write, Read]).map(|(place, kind)| kind.on(place[0])).collect()
        })
        .fold(fold_operand_casts);
    /// Waits for a copy to end.
    DMA_WAIT = OpDef::new("memref.dma_wait", DmaWait::SCHEMA)
        .verify(|op, ir| check_indices(ir, DmaWait(op).tag(ir), DmaWait(op).indices(ir)))
        .fold(fold_operand_casts);
}

struct Parts<'a> {
    /// The source, the target and the tag: each a memref and then its subscripts.
    places: [&'a [Value]; 3],
    length: Value,
    strides: &'a [Value],
}

impl Parts<'_> {
    fn of(op: Op, ir: &Ir) -> Result<Parts<'_>> {
        let (source, rest) = place(ir, "source", op.operands(ir))?;
        let (target, rest) = place(ir, "target", rest)?;
        let Some((&length, rest)) = rest.split_first() else { bail!("needs the number of elements") };
        let (tag, strides) = place(ir, "tag", rest)?;
        ensure!(matches!(strides.len(), 0 | 2), "ends with two operands about strides or none, not {}", strides.len());
        let mut numbers = [&source[1..], &target[1..], &[length], &tag[1..], strides].concat().into_iter();
        if let Some(wrong) = numbers.find(|number| number.ty(ir) != Type::INDEX) {
            bail!("needs subscripts, lengths and strides of type index, not {}", wrong.ty(ir).show(ir));
        }
        Ok(Parts { places: [source, target, tag], length, strides })
    }
}

fn place<'a>(ir: &Ir, what: &str, operands: &'a [Value]) -> Result<(&'a [Value], &'a [Value])> {
    let rank = operands.first().map(|memref| memref.ty(ir)).filter(|ty| ty.is_memref(ir)).and_then(|ty| ty.rank(ir));
    let rank = rank.ok_or_else(|| error!("needs a ranked memref as its {what}"))?;
    operands.split_at_checked(1 + rank).ok_or_else(|| error!("needs {} for its {what}", count(rank, "subscript")))
}

fn parse(p: &mut OpParser, draft: &mut Draft) -> Result {
    let parts = p.separated(|p| Ok((p.operand()?, if p.at("[") { Some(p.operand_list("[]")?) } else { None })))?;
    p.attr_dict(draft)?;
    p.expect(":")?;
    let types = p.types()?;
    let is_place: Vec<_> = parts.iter().map(|(_, subscripts)| subscripts.is_some()).collect();
    ensure!(
        matches!(is_place[..], [true, true, false, true] | [true, true, false, true, false, false]),
        "a transfer names a source, a target, a length, a tag, and two operands about strides or none"
    );
    ensure!(types.len() == 3, "a transfer has the types of its 3 memrefs, not {}", count(types.len(), "type"));
    let mut types = types.into_iter();
    for (first, subscripts) in parts {
        draft.add_operands("all", &[first]);
        draft.add_types("all", &[subscripts.as_ref().and_then(|_| types.next()).unwrap_or(Type::INDEX)]);
        let subscripts = subscripts.unwrap_or_default();
        draft.add_operands("all", &subscripts);
        draft.add_types("all", &vec![Type::INDEX; subscripts.len()]);
    }
    Ok(())
}

fn print(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let Ok(Parts { places, length, strides }) = Parts::of(op, ir) else { return };
    for (position, place) in places.into_iter().enumerate() {
        if position == 2 {
            p.text(", ").value(length);
        }
        p.text(if position == 0 { " " } else { ", " }).value(place[0]).text("[").values(&place[1..]).text("]");
    }
    strides.iter().for_each(|&stride| _ = p.text(", ").value(stride));
    p.attr_dict(op, &[]).text(" : ").types_of(&places.map(|place| place[0]));
}
