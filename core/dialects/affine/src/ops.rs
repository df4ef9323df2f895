//! The ops.

use irpad_base::arith::AtomicKind;
use irpad_base::func::Return;
use irpad_eval::Eval;
use irpad_ir::interfaces::EffectKind::{Read, Write};
use irpad_ir::interfaces::{Forwards, Loop, RegionBranch};
use irpad_ir::prelude::*;
use irpad_memref::LocalityAttr;

use crate::{Applied, basis, eval, folds, loops, rules, syntax};

const SOME_VECTOR: Rule = VECTOR.ranks(1, u8::MAX);

property! {
    ReductionsAttr: "an array of reduction kinds", AttrSyntax::Full, |cx, attr| -> Vec<AtomicKind> {
        attr.as_array(cx)?.iter().map(|&kind| AtomicKind::get(cx, kind)).collect()
    }
    GroupsAttr: "dense i32 counts", AttrSyntax::Full, |cx, attr| -> Vec<i64> {
        attr.as_dense(cx).filter(|dense| dense.ty().element(cx) == Type::I32)?.to_i64s(cx)
    }
    /// The generic form writes it bare when it is set, and as `false` when it is not.
    SwitchAttr: "a unit attribute or false", AttrSyntax::Full, |_, attr| -> bool {
        attr.as_bool().or((attr == Attr::UNIT).then_some(true))
    }
}

schema! {
    /// `affine.apply`, `affine.min` and `affine.max`.
    MapOp {
        operands { indices[]: INDEX }
        results { result: INDEX }
        properties { map: AffineMapAttr }
    }
    For {
        operands { lower_operands[]: INDEX, upper_operands[]: INDEX, inits[]: ANY }
        results { outputs[]: ANY }
        properties { lower_map as "lowerBoundMap": AffineMapAttr, upper_map as "upperBoundMap": AffineMapAttr, step: IndexAttr }
        regions { region: Blocks::One }
    }
    If {
        operands { indices[]: ANY }
        results { outputs[]: ANY }
        properties { condition: IntegerSetAttr }
        regions { then_region: Blocks::One, else_region: Blocks::AtMostOne }
    }
    Parallel {
        operands { indices[]: INDEX }
        results { outputs[]: ANY }
        properties {
            reductions: ReductionsAttr,
            lower_map as "lowerBoundsMap": AffineMapAttr,
            lower_groups as "lowerBoundsGroups": GroupsAttr,
            upper_map as "upperBoundsMap": AffineMapAttr,
            upper_groups as "upperBoundsGroups": GroupsAttr,
            steps: I64ListAttr,
        }
        regions { region: Blocks::One }
    }
    Load<T: RANKED_MEMREF> {
        operands { memref: T, indices[]: INDEX }
        results { result: T.element() }
        properties { map: AffineMapAttr }
        syntax "$memref `` custom<Subscripts>($indices, $map) attr-dict `:` type($memref)" directives [&syntax::SUBSCRIPTS]
    }
    Store<T: RANKED_MEMREF> {
        operands { stored: T.element(), memref: T, indices[]: INDEX }
        properties { map: AffineMapAttr }
        syntax "$stored `,` $memref `` custom<Subscripts>($indices, $map) attr-dict `:` type($memref)"
        directives [&syntax::SUBSCRIPTS]
    }
    VectorLoad {
        operands { memref: RANKED_MEMREF, indices[]: INDEX }
        results { result: SOME_VECTOR }
        properties { map: AffineMapAttr }
        syntax "$memref `` custom<Subscripts>($indices, $map) attr-dict `:` type($memref) `,` type($result)"
        directives [&syntax::SUBSCRIPTS]
    }
    VectorStore {
        operands { stored: SOME_VECTOR, memref: RANKED_MEMREF, indices[]: INDEX }
        properties { map: AffineMapAttr }
        syntax "$stored `,` $memref `` custom<Subscripts>($indices, $map) attr-dict `:` type($memref) `,` type($stored)"
        directives [&syntax::SUBSCRIPTS]
    }
    Prefetch {
        operands { memref: RANKED_MEMREF, indices[]: INDEX }
        properties {
            is_write as "isWrite": BoolAttr,
            locality as "localityHint": LocalityAttr,
            is_data as "isDataCache": BoolAttr,
            map: AffineMapAttr,
        }
        syntax "$memref `` custom<Subscripts>($indices, $map) `,` custom<PrefetchHints>($is_write, $locality, $is_data)
                attr-dict `:` type($memref)"
        directives [&syntax::SUBSCRIPTS, &irpad_memref::PREFETCH_HINTS]
    }
    /// The maps are discardable attributes, and say how the operands divide.
    Dma { operands { all[]: ANY } }
    Delinearize {
        operands { linear: INDEX, dynamic_basis[]: INDEX }
        results { coordinates[]: INDEX }
        properties { static_basis: DenseI64ArrayAttr }
        syntax "$linear `into` custom<Basis>($dynamic_basis, $static_basis) attr-dict `:` type($coordinates)"
        directives [&basis::BASIS]
    }
    Linearize {
        operands { coordinates[]: INDEX, dynamic_basis[]: INDEX }
        results { linear: INDEX }
        properties { static_basis: DenseI64ArrayAttr, disjoint: SwitchAttr = "false" }
        syntax "(custom<Disjoint>($disjoint)^)? ` ` `[` $coordinates `]` `by` custom<Basis>($dynamic_basis, $static_basis)
                attr-dict `:` type($linear)"
        directives [&basis::BASIS, &basis::DISJOINT]
    }
}

impl MapOp {
    /// The `map` and the `indices` of any op that has those fields, as loads and stores do.
    pub fn applied(self, ir: &Ir) -> Applied {
        let map = self.0.property(ir, "map").and_then(|map| map.as_map(ir));
        map.map_or_else(|| Applied::of(Vec::new(), &[], &[]), |map| Applied::new(map, self.0.field(ir, "indices")))
    }
}

impl If {
    /// The expression of each constraint.
    pub fn applied(self, ir: &Ir) -> Applied {
        let IntegerSet { dims, symbols, ref constraints } = *self.condition(ir);
        let results = constraints.iter().map(|constraint| constraint.expr.clone()).collect();
        Applied { map: AffineMap { dims, symbols, results }, operands: self.indices(ir).to_vec() }
    }
}

const fn extremum(name: &'static str) -> OpDef {
    OpDef::new(name, MapOp::SCHEMA)
        .pure()
        .syntax(syntax::parse_map_op, syntax::print_map_op)
        .verify(rules::extremum)
        .with(&Eval(eval::map_op))
        .fold(folds::extremum)
        .patterns(patterns![
            folds::only_result,
            folds::drop_repeats,
            folds::merge_extrema,
            folds::compose,
            folds::sort_results
        ])
}

const fn access(name: &'static str, schema: &'static Schema) -> OpDef {
    OpDef::new(name, schema).verify(rules::access).patterns(patterns![folds::compose])
}

const fn load(name: &'static str, schema: &'static Schema) -> OpDef {
    access(name, schema).effects(|op, ir| smallvec![Read.on(op.operand(ir, 0))]).with(&Eval(eval::load))
}

const fn store(name: &'static str, schema: &'static Schema) -> OpDef {
    access(name, schema).effects(|op, ir| smallvec![Write.on(op.operand(ir, 1))]).with(&Eval(eval::store))
}

const fn structured(name: &'static str, schema: &'static Schema) -> OpDef {
    OpDef::new(name, schema).recursively_pure().implicit_terminator(&YIELD)
}

ops! {
    /// The value of an affine expression.
    APPLY = OpDef::new("affine.apply", MapOp::SCHEMA)
        .pure()
        .syntax(syntax::parse_map_op, syntax::print_map_op)
        .verify(rules::apply)
        .with(&Eval(eval::map_op))
        .fold(folds::apply)
        .patterns(patterns![folds::compose]);
    /// The smallest of several affine expressions.
    MIN = extremum("affine.min");
    /// The largest of several affine expressions.
    MAX = extremum("affine.max");
    /// A loop between affine bounds, with a constant step.
    FOR = structured("affine.for", For::SCHEMA)
        .is(Traits::ALLOCATION_SCOPE)
        .syntax(syntax::parse_for, syntax::print_for)
        .verify(rules::for_loop)
        .speculatable(|op, ir| For(op).step(ir) == 1)
        .with(&Loop)
        .with(&Forwards("inits"))
        .with(&RegionBranch { next: loops::next_points, own_arguments: |_, _| 1 })
        .with(&Eval(eval::for_loop))
        .fold(loops::fold_for);
    /// Runs one region or the other, by affine constraints.
    IF = structured("affine.if", If::SCHEMA)
        .is(Traits::NO_REGION_ARGUMENTS)
        .syntax(syntax::parse_if, syntax::print_if)
        .verify(rules::conditional)
        .with(&RegionBranch::new(|op, ir, from, _| match from {
            None => smallvec![Some(0), (!If(op).else_region(ir).is_empty(ir)).then_some(1)],
            Some(_) => smallvec![None],
        }))
        .with(&Eval(eval::conditional))
        .fold(folds::conditional)
        .patterns(patterns![folds::drop_empty_else, folds::decide_condition]);
    /// A nest of loops whose iterations may run in any order.
    PARALLEL = structured("affine.parallel", Parallel::SCHEMA)
        .is(Traits::ALLOCATION_SCOPE)
        .syntax(syntax::parse_parallel, syntax::print_parallel)
        .verify(rules::parallel)
        .with(&Loop)
        .with(&Eval(eval::parallel))
        .fold(loops::fold_parallel);
    /// Ends the body of an affine loop or conditional.
    YIELD = OpDef::new("affine.yield", Return::SCHEMA)
        .returns_to(&["affine.for", "affine.if", "affine.parallel"])
        .verify(rules::yielded);
    /// Reads an element at affine subscripts.
    LOAD = load("affine.load", Load::SCHEMA).fold(folds::load);
    /// Writes an element at affine subscripts.
    STORE = store("affine.store", Store::SCHEMA).fold(irpad_memref::fold_operand_casts);
    /// Reads a block of elements as a vector.
    VECTOR_LOAD = load("affine.vector_load", VectorLoad::SCHEMA);
    /// Writes a vector to a block of elements.
    VECTOR_STORE = store("affine.vector_store", VectorStore::SCHEMA);
    /// Hints that an element will be needed.
    PREFETCH = access("affine.prefetch", Prefetch::SCHEMA).fold(irpad_memref::fold_operand_casts).with(&Eval(|_, _| Ok(())));
    /// Starts a copy between two memrefs.
    DMA_START = OpDef::new("affine.dma_start", Dma::SCHEMA)
        .syntax(syntax::parse_dma, syntax::print_dma)
        .verify(rules::dma)
        .fold(irpad_memref::fold_operand_casts);
    /// Waits for a copy to end.
    DMA_WAIT = OpDef::new("affine.dma_wait", Dma::SCHEMA)
        .syntax(syntax::parse_dma, syntax::print_dma)
        .verify(rules::dma)
        .fold(irpad_memref::fold_operand_casts);
    /// Splits an index into coordinates.
    DELINEARIZE_INDEX = OpDef::new("affine.delinearize_index", Delinearize::SCHEMA)
        .pure()
        .verify(basis::verify)
        .with(&Eval(eval::delinearize))
        .fold(basis::fold_delinearize)
        .patterns(patterns![basis::cancel_common_tail, basis::drop_unit_coordinates, basis::split_last_coordinate]);
    /// Joins coordinates into an index.
    LINEARIZE_INDEX = OpDef::new("affine.linearize_index", Linearize::SCHEMA)
        .pure()
        .verify(basis::verify)
        .with(&Eval(eval::linearize))
        .fold(basis::fold_linearize)
        .patterns(patterns![basis::merge_split_coordinates, basis::drop_leading_zero, basis::drop_unit_extents]);
}

/// A memref with its subscripts.
pub(crate) type Place = (Value, Applied);

impl Dma {
    pub(crate) fn map_names(def: &OpDef) -> &'static [&'static str] {
        if def == &DMA_START { &["src_map", "dst_map", "tag_map"] } else { &["tag_map"] }
    }

    /// The memrefs, and the operands after them: the number of elements, and perhaps two about strides.
    pub(crate) fn parts(self, ir: &Ir) -> Result<(Vec<Place>, &[Value])> {
        let (mut places, mut rest) = (Vec::new(), self.operands(ir));
        for name in Dma::map_names(self.def(ir)) {
            let map = self.attr(ir, name).and_then(|map| map.as_map(ir));
            let map = map.ok_or_else(|| error!("needs the affine map '{name}'"))?;
            let (own, later) =
                rest.split_at_checked(1 + map.inputs()).ok_or_else(|| error!("has too few operands for '{name}'"))?;
            places.push((own[0], Applied::new(map, &own[1..])));
            rest = later;
        }
        Ok((places, rest))
    }
}
