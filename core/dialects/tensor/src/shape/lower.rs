//! `convert-shape-to-std`: shape ops on tensors and indices become `arith`, `tensor` and `scf`.

use irpad_base::arith::{self, IntPredicate, index_constant};
use irpad_control::scf;
use irpad_ir::prelude::*;

use super::rules::can_be_error;
use super::*;
use crate::mixed::Values;
use crate::slice::Slice;
use crate::tensor;

pub static CONVERT_TO_STD: PassDef = PassDef {
    title: "ConvertShapeToStandardPass",
    anchor: Anchor::Op("builtin.module"),
    dialects: &["shape"],
    ..PassDef::new(
        "convert-shape-to-std",
        "Lowers shape ops on tensors and indices to arith, tensor and scf",
        |root, rw, _| {
            let is_shape_op = |op: &Op| op.dialect(rw).is_some_and(|dialect| std::ptr::eq(dialect, &DIALECT));
            root.pre_order(rw).filter(is_shape_op).collect::<Vec<_>>().into_iter().for_each(|op| legalize(op, rw));
            Ok(())
        },
    )
};

/// Replaces an op with what it folds to, or else with its lowering. One that has neither stays.
fn legalize(op: Op, rw: &mut Rewriter) {
    if op.is_erased(rw) || op.is(rw, &CSTR_REQUIRE) {
        return;
    }
    rw.focus(op);
    if let Some(values) = folded(op, rw).or_else(|| lowered(op, rw)) {
        rw.replace_op(op, &values);
    }
}

/// A fold counts only if its constants need no op of this dialect that has to stay.
fn folded(op: Op, rw: &mut Rewriter) -> Option<Values> {
    op.def(rw).constant.is_none().then_some(())?;
    let known: Vec<_> = op.operands(rw).iter().map(|&operand| original_constant(rw, operand)).collect();
    let Fold::To(results) = rw.fold(op, &known)? else { return None };
    let is_builtin =
        |(mixed, ty): (&Mixed, Type)| mixed.as_value().is_some() || !matches!(ty.kind(rw), TypeKind::Dialect(_));
    results.iter().zip(op.result_types(rw)).all(is_builtin).then_some(())?;
    let values = rw.materialize_fold(op, &results)?;
    let lower = |value: Value| {
        let constant = value.defined_by(rw, &CONST_SHAPE).filter(|_| value.is_unused(rw));
        constant.and_then(|constant| lower_now(constant, rw)).unwrap_or(value)
    };
    Some(values.into_iter().map(lower).collect())
}

/// The constant that a value is, or was before it was lowered.
fn original_constant(ir: &Ir, value: Value) -> Option<Attr> {
    value.constant(ir).or_else(|| {
        let list = tensor::cast_source(ir, value)?.defined_by(ir, &tensor::FROM_ELEMENTS)?;
        extents_attr(ir, &list.operands(ir).iter().map(|extent| extent.constant_i64(ir)).collect::<Option<Dims>>()?)
    })
}

/// Lowers an op with one result that was just created.
fn lower_now(op: Op, rw: &mut Rewriter) -> Option<Value> {
    let values = lowered(op, rw)?;
    rw.replace_op(op, &values);
    values.first().copied()
}

fn lowered(op: Op, rw: &mut Rewriter) -> Option<Values> {
    let operands = Values::from_slice(op.operands(rw));
    if op.is(rw, &CONST_SIZE) {
        // Its users still want a size, unless all of them fold.
        let index = index_constant(rw, ConstSize(op).size(rw));
        let users: Vec<_> = op.value(rw).users(rw).filter(|user| user.is(rw, &SIZE_TO_INDEX)).collect();
        users.into_iter().for_each(|user| rw.aside(|rw| legalize(user, rw)));
        if op.is_unused(rw) {
            rw.erase_op(op);
        } else {
            rw.erase_op(index.defining_op(rw)?);
        }
        return None;
    }
    let mut types = op.operand_types(rw).into_iter().chain(op.result_types(rw));
    (!types.any(|ty| can_be_error(rw, ty))).then_some(())?;
    let value = match op.name(rw).strip_prefix("shape.")? {
        "add" => binary(rw, &arith::ADDI, operands[0], operands[1]),
        "mul" => binary(rw, &arith::MULI, operands[0], operands[1]),
        "any" => operands
            .first()
            .copied()
            .filter(|first| first.ty(rw).is_compatible(rw, op.ty(rw)))
            .map(|first| tensor::cast_to(rw, first, op.ty(rw)))?,
        "broadcast" if !operands.is_empty() => broadcast(rw, &operands, op.ty(rw)),
        "const_shape" => {
            let extents: Values =
                ConstShape(op).shape(rw).to_i64s(rw)?.into_iter().map(|extent| index_constant(rw, extent)).collect();
            extent_tensor(rw, &extents, op.ty(rw))
        }
        "cstr_broadcastable" | "cstr_eq" => {
            let next = op.next(rw)?;
            super::constraints::require_test(op, rw);
            legalize(next.prev(rw)?.prev(rw)?, rw);
            return None;
        }
        "dim" if operands[0].ty(rw).is_tensor(rw) => {
            let shape = rw.create(SHAPE_OF.build().operand(operands[0]));
            lower_now(shape, rw);
            dim(rw, operands[0], operands[1])?
        }
        "get_extent" => match shaped_source(rw, operands[0]) {
            Some(source) => dim(rw, source, operands[1])?,
            None => extent(rw, operands[0], operands[1]),
        },
        "is_broadcastable" => is_broadcastable(rw, &operands),
        "rank" => {
            let zero = index_constant(rw, 0);
            dim(rw, operands[0], zero)?
        }
        "reduce" => return reduce(Reduce(op), rw),
        "shape_eq" => shape_eq(rw, &operands),
        "shape_of" if operands[0].ty(rw).is_tensor(rw) => shape_of(rw, operands[0], op.ty(rw)),
        "split_at" => return Some(split_at(op, rw, operands[0], operands[1])),
        "to_extent_tensor" if operands[0].ty(rw).is_compatible(rw, op.ty(rw)) => cast(rw, operands[0], op.ty(rw)),
        _ => return None,
    };
    Some(smallvec![value])
}

/// The tensor that a lowered `shape.shape_of` was of, if its extents ask for it.
fn shaped_source(ir: &Ir, shape: Value) -> Option<Value> {
    let maker = tensor::cast_source(ir, shape).unwrap_or(shape).defining_op(ir)?;
    let asked = |extent: &Value| Some(tensor::Dim(extent.defined_by(ir, &tensor::DIM)?));
    if maker.is(ir, &tensor::GENERATE) {
        let (body, source) =
            (maker.regions(ir)[0], maker.operands(ir).first()?.defined_by(ir, &tensor::RANK)?.operand(ir, 0));
        let dim = asked(body.yielded(ir).first()?)?;
        return (dim.source(ir) == source && body.arguments(ir) == [dim.index(ir)]).then_some(source);
    }
    let extents = Some(maker.operands(ir)).filter(|_| maker.is(ir, &tensor::FROM_ELEMENTS))?;
    let source = extents.iter().find_map(asked)?.source(ir);
    let is_own = |(at, (value, &extent)): (usize, (&Value, &i64))| match asked(value) {
        Some(dim) => dim.source(ir) == source && dim.index(ir).constant_i64(ir) == Some(at as i64),
        None => value.constant_i64(ir) == Some(extent),
    };
    let shape = source.ty(ir).shape(ir).filter(|shape| shape.len() == extents.len())?;
    extents.iter().zip(shape).enumerate().all(is_own).then_some(source)
}

fn binary(rw: &mut Rewriter, def: &'static OpDef, lhs: Value, rhs: Value) -> Value {
    rw.value(def.build().operands(&[lhs, rhs]))
}

fn compare(rw: &mut Rewriter, predicate: IntPredicate, lhs: Value, rhs: Value) -> Value {
    rw.value(arith::cmpi(rw, predicate, lhs, rhs))
}

fn select(rw: &mut Rewriter, condition: Value, when_true: Value, when_false: Value) -> Value {
    rw.value(arith::SELECT.build().operands(&[condition, when_true, when_false]))
}

fn cast(rw: &mut Rewriter, value: Value, ty: Type) -> Value {
    rw.value(tensor::CAST.build().operand(value).result(ty))
}

fn dim(rw: &mut Rewriter, source: Value, index: Value) -> Option<Value> {
    (source.ty(rw).rank(rw) != Some(0)).then(|| binary(rw, &tensor::DIM, source, index))
}

fn extent(rw: &mut Rewriter, shape: Value, index: Value) -> Value {
    rw.value(tensor::EXTRACT.build().operand(shape).operands(&[index]))
}

fn extent_tensor(rw: &mut Rewriter, extents: &[Value], ty: Type) -> Value {
    let list =
        rw.value(tensor::FROM_ELEMENTS.build().operands(extents).result(extent_tensor_type(rw, extents.len() as i64)));
    cast(rw, list, ty)
}

/// An extent tensor of type `ty` with `rank` extents, each of which `body` computes from its position.
fn generate(rw: &mut Rewriter, rank: Value, ty: Type, body: impl FnOnce(&mut Rewriter, Value) -> Value) -> Value {
    let body = rw.build_region(&[Type::INDEX], |rw, index| {
        let extent = body(rw, index[0]);
        rw.create(tensor::YIELD.build().operand(extent));
    });
    let shape =
        rw.value(tensor::GENERATE.build().operands(&[rank]).result(extent_tensor_type(rw, DYNAMIC)).region(body));
    tensor::cast_to(rw, shape, ty)
}

fn shape_of(rw: &mut Rewriter, source: Value, ty: Type) -> Value {
    let Some(shape) = source.ty(rw).shape(rw).map(Dims::from) else {
        let rank = rw.value(tensor::RANK.build().operand(source));
        return generate(rw, rank, ty, |rw, index| binary(rw, &tensor::DIM, source, index));
    };
    let extent = |(at, extent): (i64, i64)| {
        let constant = index_constant(rw, if extent == DYNAMIC { at } else { extent });
        if extent == DYNAMIC { binary(rw, &tensor::DIM, source, constant) } else { constant }
    };
    let extents: Values = (0..).zip(shape).map(extent).collect();
    extent_tensor(rw, &extents, ty)
}

/// Shapes that are lined up at their last extents.
struct Aligned {
    rank: Value,
    /// Each shape, and how many extents it is short of `rank`.
    shapes: Vec<(Value, Value)>,
}

impl Aligned {
    fn new(rw: &mut Rewriter, shapes: &[Value], zero: Value) -> Aligned {
        let ranks: Values = shapes.iter().map(|&shape| binary(rw, &tensor::DIM, shape, zero)).collect();
        let rank = ranks.iter().copied().reduce(|most, next| binary(rw, &arith::MAXUI, next, most)).unwrap_or(zero);
        let shapes =
            shapes.iter().zip(ranks).map(|(&shape, own)| (shape, binary(rw, &arith::SUBI, rank, own))).collect();
        Aligned { rank, shapes }
    }

    /// Folds `step` over the extents at `index`, of the shapes that reach so far.
    fn fold(
        &self,
        rw: &mut Rewriter,
        index: Value,
        start: Value,
        step: &dyn Fn(&mut Rewriter, Value, Value) -> Value,
    ) -> Value {
        self.shapes.iter().fold(start, |total, &(shape, short)| {
            let is_outside = compare(rw, IntPredicate::Ult, index, short);
            let inside = |rw: &mut Rewriter| {
                let own_index = binary(rw, &arith::SUBI, index, short);
                let extent = extent(rw, shape, own_index);
                smallvec![step(rw, total, extent)]
            };
            scf::if_else(rw, is_outside, |_| smallvec![total], inside).value(rw)
        })
    }

    fn broadcast_extent(&self, rw: &mut Rewriter, index: Value) -> Value {
        let one = index_constant(rw, 1);
        self.fold(rw, index, one, &|rw, total, extent| {
            let is_one = compare(rw, IntPredicate::Eq, extent, one);
            select(rw, is_one, total, extent)
        })
    }
}

fn broadcast(rw: &mut Rewriter, shapes: &[Value], ty: Type) -> Value {
    let zero = index_constant(rw, 0);
    let aligned = Aligned::new(rw, shapes, zero);
    generate(rw, aligned.rank, ty, |rw, index| aligned.broadcast_extent(rw, index))
}

fn is_broadcastable(rw: &mut Rewriter, shapes: &[Value]) -> Value {
    let [zero, one] = [0, 1].map(|number| index_constant(rw, number));
    let aligned = Aligned::new(rw, shapes, zero);
    let start = arith::constant(rw, Attr::TRUE);
    let each = |rw: &mut Rewriter, index, so_far: &[Value]| {
        let common = aligned.broadcast_extent(rw, index);
        smallvec![aligned.fold(rw, index, so_far[0], &|rw, so_far, extent| {
            let [is_one, is_common] = [one, common].map(|other| compare(rw, IntPredicate::Eq, extent, other));
            let fits = binary(rw, &arith::ORI, is_one, is_common);
            binary(rw, &arith::ANDI, so_far, fits)
        })]
    };
    scf::for_loop(rw, [zero, aligned.rank, one], &[start], each).value(rw)
}

fn shape_eq(rw: &mut Rewriter, shapes: &[Value]) -> Value {
    let &[first, _, ..] = shapes else { return arith::constant(rw, Attr::TRUE) };
    let zero = index_constant(rw, 0);
    let rank = binary(rw, &tensor::DIM, first, zero);
    let mut all = None;
    for &other in &shapes[1..] {
        let other_rank = binary(rw, &tensor::DIM, other, zero);
        let same_rank = compare(rw, IntPredicate::Eq, rank, other_rank);
        let same_extents = |rw: &mut Rewriter| {
            let (one, start) = (index_constant(rw, 1), arith::constant(rw, Attr::TRUE));
            let each = |rw: &mut Rewriter, index, so_far: &[Value]| {
                let [a, b] = [first, other].map(|shape| extent(rw, shape, index));
                let same = compare(rw, IntPredicate::Eq, a, b);
                smallvec![binary(rw, &arith::ANDI, so_far[0], same)]
            };
            smallvec![scf::for_loop(rw, [zero, rank, one], &[start], each).value(rw)]
        };
        let same =
            scf::if_else(rw, same_rank, same_extents, |rw| smallvec![arith::constant(rw, Attr::FALSE)]).value(rw);
        all = Some(all.map_or(same, |all| binary(rw, &arith::ANDI, all, same)));
    }
    all.unwrap_or(first)
}

fn split_at(op: Op, rw: &mut Rewriter, shape: Value, position: Value) -> Values {
    let (zero, types) = (index_constant(rw, 0), op.result_types(rw));
    let rank = binary(rw, &tensor::DIM, shape, zero);
    let from_end = binary(rw, &arith::ADDI, position, rank);
    let is_negative = compare(rw, IntPredicate::Slt, position, zero);
    let (point, one) = (select(rw, is_negative, from_end, position), index_constant(rw, 1));
    let part = |rw: &mut Rewriter, offset: Value, size: Value, ty| {
        let slice =
            Slice { offsets: smallvec![offset.into()], sizes: smallvec![size.into()], strides: smallvec![one.into()] };
        let part = tensor::extract_slice(rw, shape, &slice, None);
        tensor::cast_to(rw, part, ty)
    };
    let head = part(rw, zero, point, types[0]);
    let rest = binary(rw, &arith::SUBI, rank, point);
    smallvec![head, part(rw, point, rest, types[1])]
}

fn reduce(op: Reduce, rw: &mut Rewriter) -> Option<Values> {
    let (shape, inits, body) = (op.shape(rw), Values::from_slice(op.inits(rw)), op.body(rw));
    let (block, end) = (body.entry(rw)?, body.terminator(rw)?);
    let [zero, one] = [0, 1].map(|number| index_constant(rw, number));
    let rank = binary(rw, &tensor::DIM, shape, zero);
    let each = |rw: &mut Rewriter, index, carried: &[Value]| {
        let extent = extent(rw, shape, index);
        if let Some(cursor) = rw.cursor() {
            rw.inline_block(block, cursor, &[&[index, extent], carried].concat());
        }
        let yielded = end.operands(rw).into();
        rw.erase_op(end);
        yielded
    };
    Some(scf::for_loop(rw, [zero, rank, one], &inits, each).results(rw).into())
}
