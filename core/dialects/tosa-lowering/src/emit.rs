//! Shorthand for creating the scalar ops, empty tensors and loop nests that every lowering needs.

use std::cmp::Ordering;

use irpad_base::arith::{self, FloatPredicate, IntPredicate};
use irpad_ir::prelude::*;
use irpad_linalg::{IteratorType, Nest, build, maps};
use irpad_tensor::mixed::{Index, Indices};
use irpad_tensor::reassociation::Groups;
use irpad_tensor::tensor;
use irpad_tosa::RoundingMode;

/// Each method creates one op at the cursor, after the constants that it names, and folds nothing.
pub trait Emit {
    fn op(&mut self, def: &'static OpDef, operands: &[Value]) -> Value;
    fn convert(&mut self, def: &'static OpDef, value: Value, to: Type) -> Value;
    fn number(&mut self, ty: Type, number: i64) -> Value;
    fn real(&mut self, ty: Type, number: f64) -> Value;
    fn index(&mut self, number: i64) -> Value;
    /// An op on a value and a new constant of its type.
    fn with(&mut self, def: &'static OpDef, value: Value, number: i64) -> Value;
    fn cmpi(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value;
    fn cmpf(&mut self, predicate: FloatPredicate, a: Value, b: Value) -> Value;
    fn select(&mut self, condition: Value, on_true: Value, on_false: Value) -> Value;
    fn dim(&mut self, tensor: Value, axis: usize) -> Value;
    fn extract(&mut self, tensor: Value, position: &[Value]) -> Value;
}

impl Emit for Rewriter<'_> {
    fn op(&mut self, def: &'static OpDef, operands: &[Value]) -> Value {
        self.value(def.build().operands(operands))
    }

    fn convert(&mut self, def: &'static OpDef, value: Value, to: Type) -> Value {
        self.value(def.build().operand(value).result(value.ty(self).with_element(self, to)))
    }

    fn number(&mut self, ty: Type, number: i64) -> Value {
        self.value(arith::CONSTANT.build().prop("value", self.number_attr(ty, number)).result(ty))
    }

    fn real(&mut self, ty: Type, number: f64) -> Value {
        let format = ty.as_float(self).unwrap_or(FloatFormat::F64);
        arith::constant(self, self.float_attr(Float::from_f64(format, number)))
    }

    fn index(&mut self, number: i64) -> Value {
        arith::index_constant(self, number)
    }

    fn with(&mut self, def: &'static OpDef, value: Value, number: i64) -> Value {
        let number = self.number(value.ty(self), number);
        self.op(def, &[value, number])
    }

    fn cmpi(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        self.value(arith::cmpi(self, predicate, a, b))
    }

    fn cmpf(&mut self, predicate: FloatPredicate, a: Value, b: Value) -> Value {
        self.value(arith::cmpf(self, predicate, a, b))
    }

    fn select(&mut self, condition: Value, on_true: Value, on_false: Value) -> Value {
        self.value(arith::SELECT.build().operands(&[condition, on_true, on_false]).result(on_true.ty(self)))
    }

    fn dim(&mut self, tensor: Value, axis: usize) -> Value {
        let axis = self.index(axis as i64);
        self.op(&tensor::DIM, &[tensor, axis])
    }

    fn extract(&mut self, tensor: Value, position: &[Value]) -> Value {
        self.value(tensor::EXTRACT.build().operand(tensor).operands(position))
    }
}

pub fn width(cx: &Context, ty: Type) -> u32 {
    ty.element(cx).width(cx).unwrap_or(0)
}

/// A number in another type of its kind. An integer is extended by its sign unless it `is_unsigned`.
pub fn resize(rw: &mut Rewriter, value: Value, to: Type, is_unsigned: bool) -> Value {
    let from = value.ty(rw).element(rw);
    let def = match (width(rw, from).cmp(&width(rw, to)), to.is_float(rw)) {
        _ if from == to => return value,
        (Ordering::Less, true) => &arith::EXTF,
        (Ordering::Less, false) if is_unsigned => &arith::EXTUI,
        (Ordering::Less, false) => &arith::EXTSI,
        (Ordering::Equal, true) => {
            let wide = rw.convert(&arith::EXTF, value, Type::F32);
            return rw.convert(&arith::TRUNCF, wide, to);
        }
        (_, true) => &arith::TRUNCF,
        (_, false) => &arith::TRUNCI,
    };
    rw.convert(def, value, to)
}

/// The least and the greatest integer of up to 64 bits, as bits.
pub fn range(width: u32, is_unsigned: bool) -> [i64; 2] {
    let unused = 64 - width.clamp(1, 64);
    if is_unsigned { [0, (u64::MAX >> unused) as i64] } else { [i64::MIN >> unused, i64::MAX >> unused] }
}

pub fn clamp(rw: &mut Rewriter, value: Value, [low, high]: [Value; 2], is_unsigned: bool) -> Value {
    let [max, min] = if is_unsigned { [&arith::MAXUI, &arith::MINUI] } else { [&arith::MAXSI, &arith::MINSI] };
    let raised = rw.op(max, &[low, value]);
    rw.op(min, &[high, raised])
}

/// Narrows a signed integer, clamping it to what `to` holds.
pub fn saturate(rw: &mut Rewriter, value: Value, to: Type, is_unsigned: bool) -> Value {
    let (ty, narrow) = (value.ty(rw), width(rw, to));
    let limits = if narrow < width(rw, ty) { range(narrow, is_unsigned) } else { range(width(rw, ty), false) };
    let limits = if is_unsigned { [0, limits[1]] } else { limits }.map(|limit| rw.number(ty, limit));
    let clamped = clamp(rw, value, limits, false);
    resize(rw, clamped, to, false)
}

/// What a search for the greatest or the least element starts from. As upstream, it is finite.
pub fn loser(cx: &Context, element: Type, is_max: bool, is_unsigned: bool) -> Attr {
    match element.as_float(cx).map(irpad_tosa::largest) {
        Some(largest) => cx.float_attr(if is_max { largest.neg() } else { largest }),
        None => cx.int_attr(element, range(width(cx, element), is_unsigned)[usize::from(!is_max)]),
    }
}

pub fn is_nan(rw: &mut Rewriter, value: Value) -> Value {
    rw.cmpf(FloatPredicate::Uno, value, value)
}

pub fn apply_scale(rw: &mut Rewriter, operands: [Value; 3], mode: RoundingMode, to: Type) -> Value {
    rw.value(irpad_tosa::ops::APPLY_SCALE.build().operands(&operands).prop("rounding_mode", mode.attr(rw)).result(to))
}

/// The extents of `shape`, with `compute` for each dynamic one.
pub fn sizes_by(rw: &mut Rewriter, shape: &[i64], mut compute: impl FnMut(&mut Rewriter, usize) -> Value) -> Indices {
    let size =
        |(axis, &extent): (usize, &i64)| if extent == DYNAMIC { compute(rw, axis).into() } else { extent.into() };
    shape.iter().enumerate().map(size).collect()
}

/// The extents of a tensor, without one axis if that is given.
pub fn sizes_without(rw: &mut Rewriter, tensor: Value, dropped: Option<usize>) -> Indices {
    let shape = Dims::from(tensor::shape_of(rw, tensor));
    let axes: Vec<usize> = (0..shape.len()).filter(|&axis| Some(axis) != dropped).collect();
    sizes_by(rw, &axes.iter().map(|&axis| shape[axis]).collect::<Dims>(), |rw, at| rw.dim(tensor, axes[at]))
}

/// An empty tensor, then a constant, then a `linalg.fill` of the one with the other.
pub fn filled(rw: &mut Rewriter, sizes: &[Index], number: Attr) -> Value {
    let empty = tensor::empty(rw, sizes, number.ty(rw).unwrap_or(Type::NONE));
    let number = arith::constant(rw, number);
    build::fill(rw, number, empty).value(rw)
}

/// As [`filled`], after the constant.
pub fn filled_with(rw: &mut Rewriter, sizes: &[Index], number: Value) -> Value {
    let empty = tensor::empty(rw, sizes, number.ty(rw));
    build::fill(rw, number, empty).value(rw)
}

/// A small number of an integer or float type.
pub fn number_attr(cx: &Context, element: Type, number: i64) -> Attr {
    match element.as_float(cx) {
        Some(format) => cx.float_attr(Float::from_f64(format, number as f64)),
        None => cx.int_attr(element, number),
    }
}

/// Loops of which those that `reduces` picks are reductions.
pub fn nest(maps: Vec<AffineMap>, reduces: impl Fn(usize) -> bool) -> Nest {
    let loops = 0..maps.first().map_or(0, |map| map.dims as usize);
    let iterators = loops.map(|at| if reduces(at) { IteratorType::Reduction } else { IteratorType::Parallel });
    Nest { iterators: iterators.collect(), maps: maps.into_iter().collect() }
}

/// A `linalg.generic` that computes each element of `output` from one of each input, which is read through a map.
pub fn generate(
    rw: &mut Rewriter,
    inputs: &[(Value, AffineMap)],
    output: Value,
    body: impl FnOnce(&mut Rewriter, &[Value]) -> Value,
) -> Value {
    let (values, mut maps): (Vec<_>, Vec<_>) = inputs.iter().cloned().unzip();
    maps.push(AffineMap::identity(tensor::shape_of(rw, output).len()));
    let body = |rw: &mut Rewriter, elements: &[Value]| smallvec![body(rw, &elements[..inputs.len()])];
    build::generic(rw, &values, &[output], &nest(maps, |_| false), body).value(rw)
}

/// A tensor, to be read at the indices of the result.
pub fn aligned(ir: &Ir, tensor: Value) -> (Value, AffineMap) {
    (tensor, AffineMap::identity(tensor::shape_of(ir, tensor).len()))
}

/// The map that reads each axis at one of `loops`, or at 0 if it is repeated.
pub fn reading(loops: usize, axes: impl IntoIterator<Item = Option<usize>>) -> AffineMap {
    maps::of_exprs(
        loops,
        axes.into_iter().map(|axis| axis.map_or(AffineExpr::Const(0), |axis| AffineExpr::Dim(axis as u32))),
    )
}

/// Describes a `tensor.expand_shape`, after the arithmetic for its dynamic extents.
pub fn expand(rw: &mut Rewriter, source: Value, shape: &[i64], groups: &Groups) -> Result<NewOp> {
    let sizes = tensor::expanded_sizes(rw, source, shape, groups);
    let sizes = sizes.ok_or_else(|| error!("cannot be lowered, as two of its extents would be unknown"))?;
    Ok(tensor::expand(rw, source, source.ty(rw).with_shape(rw, shape), groups, &sizes))
}
