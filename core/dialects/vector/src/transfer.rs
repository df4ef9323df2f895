//! `vector.transfer_read` and `vector.transfer_write`.

use irpad_eval::Eval;
use irpad_ir::prelude::*;
use irpad_tensor::destination::{self, Destinations};

use crate::access::{RANKED, effects};
use crate::eval::memory as eval;
use crate::masks::Maskable;
use crate::rules::*;

property! {
    BoolListAttr: "an array of booleans", AttrSyntax::Full, |cx, attr| -> Vec<bool> {
        attr.as_array(cx)?.iter().map(|item| item.as_bool()).collect()
    }
}

schema! {
    Read<T: RANKED> {
        operands { base: T, indices[]: INDEX, padding: T.element(), mask[?]: MASK }
        results { vector: VECTOR }
        properties { permutation_map: AffineMapAttr, in_bounds: BoolListAttr }
    }
    Write {
        operands { vector: VECTOR, base: RANKED, indices[]: INDEX, mask[?]: MASK }
        results { result[?]: RANKED_TENSOR }
        properties { permutation_map: AffineMapAttr, in_bounds: BoolListAttr }
    }
}

const fn transfer(name: &'static str, schema: &'static Schema) -> OpDef {
    crate::op(name, schema, &Eval(eval::transfer))
        .syntax(parse, print)
        .verify(verify)
        .effects(effects)
        .speculatable(destination::is_on_tensors)
        .with(&Maskable(|op, ir| mask_axes(ir, vector_type(op, ir), map_of(op, ir))))
}

ops! {
    /// Reads a block of a tensor or a memref, permuted or repeated, with padding where it is out of bounds.
    TRANSFER_READ = transfer("vector.transfer_read", Read::SCHEMA);
    /// Writes a vector to a block of a tensor or a memref, except where that is out of bounds.
    TRANSFER_WRITE = transfer("vector.transfer_write", Write::SCHEMA).with(&Destinations("base"));
}

/// The type of the vector that an op reads or writes.
pub fn vector_type(op: Op, ir: &Ir) -> Type {
    op.field(ir, "vector")[0].ty(ir)
}

// The two schemas have the same properties.
pub fn map_of(op: Op, ir: &Ir) -> &AffineMap {
    Read(op).permutation_map(ir)
}

/// The map that picks the last `results` of `dims` dimensions.
fn minor_identity(dims: usize, results: usize) -> Option<AffineMap> {
    let results = (dims.checked_sub(results)?..dims).map(|dim| AffineExpr::Dim(dim as u32)).collect();
    Some(AffineMap { dims: dims as u32, symbols: 0, results })
}

/// The map that is meant if none is written.
fn implied_map(cx: &Context, base: Type, vector: Type) -> Result<AffineMap> {
    if base.rank(cx) == Some(0) && vector.shape(cx) == Some(&[1]) {
        return Ok(AffineMap { dims: 0, symbols: 0, results: vec![AffineExpr::Const(0)] });
    }
    let moved = axes(cx, vector).len().checked_sub(axes(cx, base.element(cx)).len());
    let map = moved.and_then(|moved| minor_identity(base.rank(cx)?, moved));
    map.ok_or_else(|| error!("needs a 'permutation_map' between {} and {}", base.show(cx), vector.show(cx)))
}

/// The axes of the vector that a mask has: those that are not repeated, in the order of the base's dimensions.
pub fn mask_order(map: &AffineMap) -> Vec<usize> {
    let mut moved: Vec<_> = (0..map.results.len()).filter(|&axis| map.results[axis].as_dim().is_some()).collect();
    moved.order_by_key(|&axis| map.results[axis].as_dim());
    moved
}

fn mask_axes(cx: &Context, vector: Type, map: &AffineMap) -> Result<Axes> {
    one_for_each_axis(cx, "map result", map.results.len(), vector)?;
    let all = axes(cx, vector);
    let picked: Axes = mask_order(map).into_iter().map(|axis| all[axis]).collect();
    Ok(if picked.is_empty() { smallvec![Axis::fixed(1)] } else { picked })
}

fn parse(p: &mut OpParser, draft: &mut Draft) -> Result {
    let (cx, is_write) = (p.cx, draft.def == &TRANSFER_WRITE);
    if is_write {
        draft.add_operands("vector", &[p.operand()?]);
        p.expect(",")?;
    }
    draft.add_operands("base", &[p.operand()?]);
    draft.add_operands("indices", &p.operand_list("[]")?);
    if !is_write {
        p.expect(",")?;
        draft.add_operands("padding", &[p.operand()?]);
    }
    let mask = if p.eat(",") { Some(p.operand()?) } else { None };
    p.attr_dict(draft)?;
    let types = p.expect(":").and_then(|()| p.types())?;
    let [first, second] = types[..] else { bail!("needs 2 types, but has {}", types.len()) };
    let (base, vector) = if is_write { (second, first) } else { (first, second) };
    ensure!(RANKED.accepts(cx, base), "needs a ranked tensor or memref, not {}", base.show(cx));
    ensure!(vector.is_vector(cx), "needs a vector, not {}", vector.show(cx));
    draft.add_types("base", &[base]);
    draft.add_types("vector", &[vector]);
    if is_write && base.is_tensor(cx) {
        draft.add_types("result", &[base]);
    }
    let map =
        draft.get("permutation_map").map_or_else(|| implied_map(cx, base, vector).map(|map| cx.map_attr(map)), Ok)?;
    draft.set("permutation_map", map);
    let Some(map) = map.as_map(cx) else { bail!("needs 'permutation_map' to be an affine map, not {}", map.show(cx)) };
    if draft.get("in_bounds").is_none() {
        draft.set("in_bounds", cx.array_attr(map.results.iter().map(|_| Attr::FALSE)));
    }
    if let Some(mask) = mask {
        draft.add_operands("mask", &[mask]);
        draft.add_types("mask", &[vector_of(cx, &mask_axes(cx, vector, map)?, Type::I1)]);
    }
    Ok(())
}

fn print(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let (indices, operands, map) = (op.field_positions(ir, "indices"), op.operands(ir), map_of(op, ir));
    p.text(" ").values(&operands[..indices.start]).text("[").values(&operands[indices.clone()]).text("]");
    operands[indices.end..].iter().for_each(|&operand| _ = p.text(", ").value(operand));
    let is_implied = minor_identity(map.dims as usize, map.results.len()).as_ref() == Some(map);
    let is_unchecked = !Read(op).in_bounds(ir).contains(&true);
    p.attr_dict(op, &[if is_implied { "permutation_map" } else { "" }, if is_unchecked { "in_bounds" } else { "" }]);
    p.text(" : ").types_of(&operands[..indices.start]);
    if op.is(ir, &TRANSFER_READ) {
        p.text(", ").ty(op.ty(ir));
    }
}

fn verify(op: Op, ir: &Ir) -> Result {
    let (base, vector, map) = (op.field(ir, "base")[0].ty(ir), vector_type(op, ir), map_of(op, ir));
    let (element, is_write) = (base.element(ir), op.is(ir, &TRANSFER_WRITE));
    one_for_each_axis(ir, "subscript", op.field(ir, "indices").len(), base)?;
    ensure!(op.attr(ir, "masked").is_none(), "has the attribute 'masked', which 'in_bounds' has replaced");
    let (moved, unit) = (row_bits(ir, vector), row_bits(ir, element));
    ensure!(
        moved.checked_rem(unit).unwrap_or(0) == 0,
        "moves rows of {moved} bits, which is no multiple of the {unit} of {}",
        element.show(ir)
    );
    ensure!(
        map.results.len() + axes(ir, element).len() == axes(ir, vector).len(),
        "has a map with {} for {} in elements of {}",
        count(map.results.len(), "result"),
        vector.show(ir),
        element.show(ir)
    );
    ensure!(map.symbols == 0, "cannot have symbols in its map");
    one_for_each_axis(ir, "map dimension", map.dims as usize, base)?;
    let mut is_used = vec![false; map.dims as usize];
    for (position, result) in map.results.iter().enumerate() {
        match *result {
            AffineExpr::Dim(dim) => {
                ensure!(!std::mem::replace(&mut is_used[dim as usize], true), "has d{dim} twice in its map")
            }
            AffineExpr::Const(0) if !is_write => {}
            _ => bail!("needs result {position} of its map to be a dimension{}", if is_write { "" } else { " or 0" }),
        }
    }
    let (flags, wanted) = (Read(op).in_bounds(ir).len(), map.results.len());
    ensure!(
        flags == wanted,
        "has {} in 'in_bounds', but its map has {}",
        count(flags, "flag"),
        count(wanted, "result")
    );
    if let [mask] = op.field(ir, "mask") {
        expect_type(ir, "its mask", mask.ty(ir), vector_of(ir, &mask_axes(ir, vector, map)?, Type::I1))?;
    }
    if is_write { destination::verify(op, ir) } else { Ok(()) }
}
