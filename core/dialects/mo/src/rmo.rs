//! The `rmo` dialect: operations on tensors. Shape functions give builtin tensor types, which the results must fit.

use irpad_eval::kernels::{self, DotDims};
use irpad_eval::{Compiler, Eval, exec};
use irpad_ir::prelude::*;
use irpad_ir::types::{compatible_extents, element_count, show_shape};
use irpad_stablehlo::attrs::Direction;
use irpad_stablehlo::chlo::{self, Broadcasts, Decomposition};
use irpad_stablehlo::ops::{self as hlo, Pointwise};
use irpad_stablehlo::types::Class;
use irpad_stablehlo::{comparison, convert_register, evaluate_elementwise};

use crate::types::*;

schema! {
    Unary {
        operands { input: MO_TENSOR }
        results { result: MO_TENSOR }
        syntax "`(` operands `)` attr-dict `:` functional-type(operands, results)"
    }
    Binary {
        operands { lhs: MO_TENSOR, rhs: MO_TENSOR }
        results { result: MO_TENSOR }
        syntax "`(` operands `)` attr-dict `:` functional-type(operands, results)"
    }
    Select {
        operands { condition: MO_TENSOR, on_true: MO_TENSOR, on_false: MO_TENSOR }
        results { result: MO_TENSOR }
        syntax "`(` operands `)` attr-dict `:` functional-type(operands, results)"
    }
    Concat {
        operands { inputs[]: MO_TENSOR }
        results { result: MO_TENSOR }
        properties { axis: I64Attr }
        syntax "`(` operands `)` attr-dict `:` functional-type(operands, results)"
    }
    Transpose {
        operands { input: MO_TENSOR }
        results { result: MO_TENSOR }
        properties { permutation: DenseI64ArrayAttr }
        syntax "`(` operands `)` attr-dict `:` functional-type(operands, results)"
    }
}

/// The op of StableHLO or CHLO that an elementwise op is, and the direction of a comparison.
pub struct Elementwise(pub &'static OpDef, pub Option<Direction>);

impl Elementwise {
    /// The op that is applied after broadcasting.
    fn plain(&self) -> &'static OpDef {
        self.0.interface::<Broadcasts>().map_or(self.0, |broadcasts| broadcasts.0)
    }
}

const fn computes(name: &'static str, schema: &'static Schema, shape: fn(Op, &Query) -> Result<Types>) -> OpDef {
    OpDef::new(name, schema).is(Traits::NO_EFFECTS).verify(same_device).infer_with(shape, fits)
}

const fn elementwise(name: &'static str, schema: &'static Schema, meaning: &'static Elementwise) -> OpDef {
    computes(name, schema, broadcast).with(meaning).with(&Eval(evaluate))
}

macro_rules! same_as {
    ($name:literal, $schema:ident, $def:path) => {
        elementwise(concat!("rmo.", $name), $schema::SCHEMA, &Elementwise(&$def, None))
    };
    ($name:literal, $direction:ident) => {
        elementwise(
            concat!("rmo.", $name),
            Binary::SCHEMA,
            &Elementwise(&chlo::BROADCAST_COMPARE, Some(Direction::$direction)),
        )
    };
}

ops! {
    /// Adds element by element.
    ADD = same_as!("add", Binary, chlo::BROADCAST_ADD);
    /// Subtracts element by element.
    SUB = same_as!("sub", Binary, chlo::BROADCAST_SUBTRACT);
    /// Multiplies element by element.
    MUL = same_as!("mul", Binary, chlo::BROADCAST_MULTIPLY);
    /// Divides element by element. Integers round toward zero.
    DIV = same_as!("div", Binary, chlo::BROADCAST_DIVIDE);
    /// Raises each element to a power.
    POW = same_as!("pow", Binary, chlo::BROADCAST_POWER);
    /// The greater of each pair of elements.
    MAX = same_as!("max", Binary, chlo::BROADCAST_MAXIMUM);
    /// The lesser of each pair of elements.
    MIN = same_as!("min", Binary, chlo::BROADCAST_MINIMUM);
    /// Bitwise *and*.
    AND = same_as!("and", Binary, chlo::BROADCAST_AND);
    /// Bitwise *or*.
    OR = same_as!("or", Binary, chlo::BROADCAST_OR);
    /// Bitwise exclusive *or*.
    XOR = same_as!("xor", Binary, chlo::BROADCAST_XOR);
    /// Whether the elements of each pair are equal.
    EQUAL = same_as!("equal", Eq);
    /// Whether the elements of each pair differ.
    NOT_EQUAL = same_as!("not_equal", Ne);
    /// Whether the first of each pair of elements is the greater.
    GREATER = same_as!("greater", Gt);
    /// Whether the first of each pair of elements is at least the second.
    GREATER_EQUAL = same_as!("greater_equal", Ge);
    /// Picks each element from one of two tensors.
    SELECT = same_as!("select", Select, chlo::BROADCAST_SELECT);
    /// The magnitude of each element.
    ABS = same_as!("abs", Unary, hlo::ABS);
    /// Negates each element.
    NEGATIVE = same_as!("negative", Unary, hlo::NEGATE);
    /// Flips each bit.
    NOT = same_as!("not", Unary, hlo::NOT);
    /// Rounds each element down.
    FLOOR = same_as!("floor", Unary, hlo::FLOOR);
    /// e to the power of each element.
    EXP = same_as!("exp", Unary, hlo::EXPONENTIAL);
    /// The natural logarithm of each element.
    LOG = same_as!("log", Unary, hlo::LOG);
    /// The square root of each element.
    SQRT = same_as!("sqrt", Unary, hlo::SQRT);
    /// `1 / sqrt(x)`.
    RSQRT = same_as!("rsqrt", Unary, hlo::RSQRT);
    /// The sine of each element.
    SIN = same_as!("sin", Unary, hlo::SINE);
    /// The cosine of each element.
    COS = same_as!("cos", Unary, hlo::COSINE);
    /// The hyperbolic tangent of each element.
    TANH = same_as!("tanh", Unary, hlo::TANH);
    /// `1 / (1 + exp(-x))`.
    SIGMOID = same_as!("sigmoid", Unary, hlo::LOGISTIC);
    /// The error function.
    ERF = same_as!("erf", Unary, chlo::ERF);
    /// Converts each element to another type.
    CAST = computes("rmo.cast", Unary::SCHEMA, cast).with(&Eval(|op, c| {
        let ([input], from, to) = (c.operands(op), element(c.ir, op.operand(c.ir, 0)), element(c.ir, op.value(c.ir)));
        convert_register(c, input, from, to).and_then(|result| c.define(op, result))
    }));
    /// Joins tensors along an axis, which counts from the end if it is negative.
    CONCAT = computes("rmo.concat", Concat::SCHEMA, concat).with(&Eval(|op, c| {
        let axis = Concat(op).dimension(c.ir) as usize;
        c.define_variadic(op, move |cx, parts| kernels::concat(cx, &parts, axis))
    }));
    /// The product of matrices, or of batches of them. One matrix on the right serves a whole batch.
    MATMUL = computes("rmo.matmul", Binary::SCHEMA, matmul).with(&Eval(|op, c| {
        let [lhs_batch, rhs_batch, lhs_contracting, rhs_contracting] =
            product_dimensions(op, c.ir).map(|list| axes(&list));
        let dims = DotDims { lhs_batch, rhs_batch, lhs_contracting, rhs_contracting };
        c.define_kernel(op, move |cx, [lhs, rhs]| kernels::dot_general(cx, &lhs, &rhs, &dims))
    }));
    /// The same elements in the same order, under the static shape of the result.
    RESHAPE = computes("rmo.reshape", Unary::SCHEMA, reshape).with(&Eval(|op, c| {
        let shape = irpad_eval::shape_of(c.ir, op.ty(c.ir))?;
        c.define_kernel(op, move |_, [input]| input.reshape(&shape))
    }));
    /// Permutes the dimensions.
    TRANSPOSE = computes("rmo.transpose", Transpose::SCHEMA, transpose).with(&Eval(|op, c| {
        let permutation = axes(Transpose(op).permutation(c.ir));
        c.define_view(op, move |view| view.transpose(&permutation))
    }));
}

fn axes(dimensions: &[i64]) -> exec::Dims {
    dimensions.iter().map(|&dimension| dimension as usize).collect()
}

fn element(ir: &Ir, value: Value) -> Type {
    tensor_of(ir, value).element(ir)
}

fn same_device(op: Op, ir: &Ir) -> Result {
    let types = op.operands(ir).iter().chain(op.results(ir)).map(|value| value.ty(ir));
    let mut placed = types.filter(|&ty| device(ir, ty).is_some());
    let Some(first) = placed.next() else { return Ok(()) };
    let other = placed.find(|&ty| device(ir, ty) != device(ir, first));
    other.map_or(Ok(()), |other| Err(error!("needs one device, but has {} and {}", first.show(ir), other.show(ir))))
}

/// The one element type of some values.
fn common_element(ir: &Ir, values: &[Value]) -> Result<Type> {
    let first = element(ir, *values.first().ok_or_else(|| error!("needs at least one input"))?);
    let other = values.iter().map(|&value| element(ir, value)).find(|&other| other != first);
    other.map_or(Ok(first), |other| {
        Err(error!("needs one element type, but has {} and {}", first.show(ir), other.show(ir)))
    })
}

/// Ends a shape function: checks the declared result.
fn gives(op: Op, ir: &Ir, shape: &[i64], element: Type) -> Result<Types> {
    let (ty, declared) = (ir.tensor_type(shape, element), declared(op, ir)?.ty(ir));
    ensure!(
        fits(ir, ty, declared),
        "gives {} of {}, but declares {}",
        show_shape(shape),
        element.show(ir),
        declared.show(ir)
    );
    Ok(smallvec![ty])
}

fn declared(op: Op, ir: &Ir) -> Result<Value> {
    op.results(ir).first().copied().ok_or_else(|| error!("needs its result type written out"))
}

fn broadcast(op: Op, q: &Query) -> Result<Types> {
    let (operands, is_select) = (op.operands(q), op.is(q, &SELECT));
    let meaning = op.interface::<Elementwise>(q).ok_or_else(|| error!("is not elementwise"))?;
    let (number, plain) = (common_element(q, &operands[usize::from(is_select)..])?, meaning.plain());
    let first = element(q, operands[0]);
    ensure!(!is_select || first == Type::I1, "needs a condition of bool, not {}", first.show(q));
    let accepts = plain
        .interface::<Pointwise>()
        .map(|rule| rule.accepts)
        .or(plain.interface::<Decomposition>().map(|rule| rule.accepts));
    (accepts.unwrap_or(Class::PLAIN) & (Class::BITS | Class::FLOAT)).check(q, number)?;
    let rank = operands.iter().map(|&operand| shape_of(q, operand).len()).max().unwrap_or(0);
    let mut shape: Dims = smallvec![1; rank];
    for &operand in operands {
        for (known, &extent) in
            shape.iter_mut().rev().zip(shape_of(q, operand).iter().rev()).filter(|pair| *pair.1 != 1)
        {
            ensure!(
                *known == 1 || compatible_extents(*known, extent),
                "cannot broadcast the extents {known} and {extent} together"
            );
            *known = if *known == 1 { extent } else { extent.max(*known) };
        }
    }
    gives(op, q, &shape, if meaning.1.is_some() { Type::I1 } else { number })
}

fn evaluate(op: Op, c: &mut Compiler) -> Result {
    let (ir, operands) = (c.ir, c.regs(op.operands(c.ir)));
    let (meaning, number) = (
        op.interface::<Elementwise>(ir).ok_or_else(|| error!("it is not elementwise"))?,
        element(ir, op.operand(ir, 0)),
    );
    let result = match meaning.1 {
        Some(direction) => c.prim_broadcast(comparison(ir, direction, None, number), &operands)?,
        None => evaluate_elementwise(c, meaning.plain(), &operands, number)?,
    };
    c.define(op, result)
}

fn cast(op: Op, q: &Query) -> Result<Types> {
    gives(op, q, shape_of(q, op.operand(q, 0)), element(q, declared(op, q)?))
}

impl Concat {
    /// The axis, counted from the start.
    pub fn dimension(self, ir: &Ir) -> i64 {
        self.axis(ir) + if self.axis(ir) < 0 { shape_of(ir, self.operand(ir, 0)).len() as i64 } else { 0 }
    }
}

fn concat(op: Op, q: &Query) -> Result<Types> {
    let (number, first) = (common_element(q, op.operands(q))?, shape_of(q, op.operand(q, 0)));
    let (axis, rank, mut shape) = (Concat(op).dimension(q), first.len() as i64, Dims::from(first));
    ensure!((0..rank).contains(&axis), "joins along the axis {}, outside [-{rank}, {rank})", Concat(op).axis(q));
    for next in op.operands(q)[1..].iter().map(|&part| shape_of(q, part)) {
        let agrees = |(at, (&a, &b)): (i64, (&i64, &i64))| at == axis || compatible_extents(a, b);
        let lines_up = next.len() == shape.len() && (0..).zip(shape.iter().zip(next)).all(agrees);
        ensure!(
            lines_up,
            "joins {} and {}, which may differ only along the axis {axis}",
            show_shape(first),
            show_shape(next)
        );
        for (at, (known, &extent)) in (0..).zip(shape.iter_mut().zip(next)) {
            *known = match (*known, extent) {
                _ if at != axis => extent.max(*known),
                (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
                (a, b) => {
                    a.checked_add(b).ok_or_else(|| error!("would have an extent of {a} + {b}, which is too large"))?
                }
            };
        }
    }
    gives(op, q, &shape, number)
}

/// The batching dimensions of both operands of a `matmul`, then the contracting ones.
pub fn product_dimensions(op: Op, ir: &Ir) -> [Dims; 4] {
    let [left, right] = [0, 1].map(|at| shape_of(ir, op.operand(ir, at)).len() as i64);
    [(0..right - 2).collect(), (0..right - 2).collect(), smallvec![left - 1], smallvec![right - 2]]
}

fn matmul(op: Op, q: &Query) -> Result<Types> {
    let (number, [lhs, rhs]) = (common_element(q, op.operands(q))?, [0, 1].map(|at| shape_of(q, op.operand(q, at))));
    let mismatch = || error!("cannot multiply the shapes {} and {}", show_shape(lhs), show_shape(rhs));
    let ([left @ .., rows, inner], [right @ .., height, columns]) = (lhs, rhs) else { return Err(mismatch()) };
    if !compatible_extents(*inner, *height) || !(right.is_empty() || irpad_ir::types::compatible_shapes(left, right)) {
        return Err(mismatch());
    }
    let batch = left.iter().enumerate().map(|(at, &extent)| extent.max(right.get(at).copied().unwrap_or(DYNAMIC)));
    gives(op, q, &batch.chain([*rows, *columns]).collect::<Dims>(), number)
}

fn reshape(op: Op, q: &Query) -> Result<Types> {
    let (from, to) = (shape_of(q, op.operand(q, 0)), shape_of(q, declared(op, q)?));
    ensure!(!to.contains(&DYNAMIC), "needs a result of a static shape, not {}", show_shape(to));
    let keeps_count = from.contains(&DYNAMIC) || element_count(from) == element_count(to);
    ensure!(keeps_count, "cannot give the elements of {} the shape {}", show_shape(from), show_shape(to));
    gives(op, q, to, element(q, op.operand(q, 0)))
}

fn transpose(op: Op, q: &Query) -> Result<Types> {
    let (shape, permutation) = (shape_of(q, op.operand(q, 0)), Transpose(op).permutation(q));
    let mut sorted = permutation.to_vec();
    sorted.order();
    ensure!(
        sorted.into_iter().eq(0..shape.len() as i64),
        "needs a permutation of {}, not {permutation:?}",
        count(shape.len(), "dimension")
    );
    gives(op, q, &permutation.iter().map(|&from| shape[from as usize]).collect::<Dims>(), element(q, op.operand(q, 0)))
}
