//! Products: `vector.contract`, `vector.outerproduct` and `vector.fma`.

use irpad_eval::{Eval, Prim};
use irpad_ir::prelude::*;

use crate::eval::arithmetic as eval;
use crate::kind::Kind;
use crate::masks::Maskable;
use crate::rules::*;

enumeration! {
    IteratorType: EnumStorage::Angled("vector.iterator_type") => { Parallel = 0 "parallel", Reduction = 1 "reduction" }
}

property! {
    IteratorsAttr: "an array of #vector.iterator_type", AttrSyntax::Full, |cx, attr| -> Vec<IteratorType> {
        attr.as_array(cx)?.iter().map(|&item| IteratorType::get(cx, item)).collect()
    }
    MapsAttr<'c>: "an array of 3 affine maps", AttrSyntax::Full, |cx, attr| -> [&'c AffineMap; 3] {
        let [lhs, rhs, acc] = *attr.as_array(cx)? else { return None };
        Some([lhs.as_map(cx)?, rhs.as_map(cx)?, acc.as_map(cx)?])
    }
}

const FLOATS: Rule = FLOAT.vector();

schema! {
    Contract<T: ANY> {
        operands { lhs: LANES, rhs: LANES, acc: T }
        results { result: T }
        properties { indexing_maps: MapsAttr, iterator_types: IteratorsAttr, kind: Kind = "<add>" }
        syntax "custom<Traits>($indexing_maps, $iterator_types, $kind) $lhs `,` $rhs `,` $acc attr-dict `:`
                custom<Factors>() `into` type($result)" directives [&TRAITS, &FACTORS]
    }
    OuterProduct<T: LANES> {
        operands { lhs: VECTOR.ranks(1, 1), rhs: ANY, acc[?]: T }
        results { result: T }
        properties { kind: Kind = "<add>" }
    }
    Fma<T: FLOATS> {
        operands { lhs: T, rhs: T, acc: T }
        results { result: T }
        syntax "$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)"
    }
}

ops! {
    /// Multiplies elements that indexing maps pair up, and combines the products with an accumulator.
    CONTRACT = crate::op("vector.contract", Contract::SCHEMA, &Eval(eval::contract))
        .pure()
        .verify(verify_contract)
        .with(&Maskable(|op, ir| Contract(op).space(ir)));
    /// Every product of an element of one vector and one of another, or a scalar, combined with an accumulator.
    OUTER_PRODUCT = crate::op("vector.outerproduct", OuterProduct::SCHEMA, &Eval(eval::outer_product))
        .pure()
        .syntax(parse_outer_product, print_outer_product)
        .verify(verify_outer_product)
        .with(&Maskable(|op, ir| Ok(axes(ir, op.ty(ir)))));
    /// A product and a sum, rounded once.
    FMA = crate::op("vector.fma", Fma::SCHEMA, &Eval(|op, c| c.elementwise(op, Prim::Fma)))
        .pure().is(Traits::ELEMENTWISE);
}

/// A dictionary of the properties, in which the iterator types are strings.
static TRAITS: Directive = Directive {
    name: "Traits",
    parse: |p, draft, _| {
        let cx = p.cx;
        let dict = p.attr()?;
        let Some(entries) = dict.as_dict(cx) else { bail!("must start with a dictionary, not with {}", dict.show(cx)) };
        let as_enum = |&item: &Attr| {
            let bits = item.as_str(cx).and_then(|word| IteratorType::DEF.case(word));
            bits.map_or(item, |bits| IteratorType::DEF.attr(cx, bits))
        };
        let convert = |&(name, value): &NamedAttr| match value.as_array(cx) {
            Some(items) if name.as_str(cx) == "iterator_types" => (name, cx.array_attr(items.iter().map(as_enum))),
            _ => (name, value),
        };
        draft.add_attrs(cx, &entries.iter().map(convert).collect::<Vec<_>>())
    },
    print: |op, ir, p, names| {
        let words = ir.array_attr(Contract(op).iterator_types(ir).iter().map(|iterator| ir.str_attr(iterator.word())));
        let values = [op.property(ir, names[0]), Some(words), op.property(ir, names[2])];
        p.dict(names.iter().zip(values).filter_map(|(name, value)| Some((name.as_bytes(), value?))));
    },
};

/// The types of the factors. That of the accumulator may follow.
static FACTORS: Directive = Directive {
    name: "Factors",
    parse: |p, draft, _| {
        let types = p.types()?;
        ensure!(matches!(types.len(), 2 | 3), "needs the types of its 2 factors, but has {}", types.len());
        ["lhs", "rhs", "acc"].into_iter().zip(types).for_each(|(field, ty)| draft.add_types(field, &[ty]));
        Ok(())
    },
    print: |op, ir, p, _| _ = p.types_of(&op.operands(ir)[..2]),
};

impl Contract {
    /// The iterator of each dimension of an operand.
    pub fn iterators_of(self, ir: &Ir, operand: usize) -> Result<Vec<usize>> {
        let (map, total) = (self.indexing_maps(ir)[operand], self.iterator_types(ir).len());
        ensure!(
            map.symbols == 0 && map.dims as usize == total,
            "needs indexing map {operand} to have {} and no symbols",
            count(total, "dimension")
        );
        one_for_each_axis(ir, &format!("map {operand} result"), map.results.len(), type_of(*self, ir, operand))?;
        let mut is_used = vec![false; total];
        let iterator = |result: &AffineExpr| {
            result.as_dim().map(|dim| dim as usize).filter(|&dim| !std::mem::replace(&mut is_used[dim], true))
        };
        let iterators: Option<_> = map.results.iter().map(iterator).collect();
        iterators.ok_or_else(|| error!("needs the results of indexing map {operand} to be distinct dimensions"))
    }

    /// The axis of each iterator.
    pub fn space(self, ir: &Ir) -> Result<Axes> {
        let mut space: Vec<Option<Axis>> = vec![None; self.iterator_types(ir).len()];
        for operand in 0..3 {
            for (iterator, axis) in
                self.iterators_of(ir, operand)?.into_iter().zip(axes(ir, type_of(*self, ir, operand)))
            {
                let known = if operand < 2 { Some(*space[iterator].get_or_insert(axis)) } else { space[iterator] };
                let (extent, other) = (axis.extent, known.map_or(axis.extent, |known| known.extent));
                ensure!(
                    extent == other,
                    "gives d{iterator} the extent {other}, but in operand {operand} it has {extent}"
                );
            }
        }
        let known =
            |(iterator, axis): (usize, Option<Axis>)| axis.ok_or_else(|| error!("uses d{iterator} in neither factor"));
        space.into_iter().enumerate().map(known).collect()
    }
}

fn verify_contract(op: Op, ir: &Ir) -> Result {
    let (contract, element, result) = (Contract(op), type_of(op, ir, 0).element(ir), op.ty(ir));
    expect_type(ir, "the elements on the right", type_of(op, ir, 1).element(ir), element)?;
    ensure!(!element.is_int(ir) || element.is_signless(ir), "needs signless integers, not {}", element.show(ir));
    ensure!(result.rank(ir) != Some(0), "needs a scalar result, not {}", result.show(ir));
    let mut users = vec![[false; 3]; contract.space(ir)?.len()];
    for operand in [0, 1, 2] {
        contract.iterators_of(ir, operand)?.into_iter().for_each(|iterator| users[iterator][operand] = true);
    }
    let iterators = contract.iterator_types(ir);
    let is_shared_sum =
        |(&iterator, users): (_, &[bool; 3])| iterator == IteratorType::Reduction && users[0] && users[1];
    ensure!(iterators.iter().zip(&users).any(is_shared_sum), "needs a reduction dimension that both factors have");
    contract.kind(ir).check(ir, lane(ir, result))?;
    let is_misplaced = |(&iterator, users): (_, &[bool; 3])| (iterator == IteratorType::Parallel) != users[2];
    match iterators.iter().zip(&users).position(is_misplaced) {
        Some(dim) => Err(error!("needs d{dim} in its result exactly if it is parallel").warning()),
        None => Ok(()),
    }
}

fn outer_product_type(cx: &Context, lhs: Type, rhs: Type) -> Type {
    vector_of(cx, &[axes(cx, lhs), axes(cx, rhs)].concat(), lhs.element(cx))
}

fn parse_outer_product(p: &mut OpParser, draft: &mut Draft) -> Result {
    let operands = p.operands()?;
    p.attr_dict(draft)?;
    let types = p.expect(":").and_then(|()| p.types())?;
    let ([lhs, rhs, acc @ ..], &[left, right]) = (&operands[..], &types[..]) else {
        bail!("needs 2 factors and their 2 types")
    };
    ensure!(left.is_vector(p), "needs a vector as its first factor, not {}", left.show(p));
    for (field, operand, ty) in [("lhs", lhs, left), ("rhs", rhs, right)] {
        draft.add_operands(field, &[*operand]);
        draft.add_types(field, &[ty]);
    }
    draft.add_operands("acc", acc);
    draft.add_types("result", &[outer_product_type(p, left, right)]);
    Ok(())
}

fn print_outer_product(op: Op, ir: &Ir, p: &mut OpPrinter) {
    p.text(" ").values(op.operands(ir));
    if OuterProduct(op).acc(ir).is_some() {
        p.full_attr_dict(op, &[]);
    }
    p.text(" : ").types_of(&op.operands(ir)[..2]);
}

fn verify_outer_product(op: Op, ir: &Ir) -> Result {
    let (lhs, rhs) = (type_of(op, ir, 0), type_of(op, ir, 1));
    expect_type(ir, "the elements on the right", lane(ir, rhs), lhs.element(ir))?;
    ensure!(rhs.rank(ir).is_none_or(|rank| rank == 1), "needs a scalar or a vector of rank 1, not {}", rhs.show(ir));
    let is_lopsided = lhs.is_scalable(ir) && rhs.is_vector(ir) && !rhs.is_scalable(ir);
    ensure!(!is_lopsided, "has a scalable first factor, so {} must be scalable too", rhs.show(ir));
    expect_type(ir, "its result", op.ty(ir), outer_product_type(ir, lhs, rhs))?;
    OuterProduct(op).kind(ir).check(ir, lhs.element(ir))
}
