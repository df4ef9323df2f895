//! Elementwise ops. An indexing map can repeat only a static extent of 1, so a dynamic one is tested when it runs.

use irpad_control::scf;

use super::*;

/// One constant for each index.
#[derive(Default)]
struct Constants(rustc_hash::FxHashMap<usize, Value>);

impl Constants {
    fn get(&mut self, rw: &mut Rewriter, index: usize) -> Value {
        *self.0.entry(index).or_insert_with(|| rw.index(index as i64))
    }

    fn dim(&mut self, rw: &mut Rewriter, tensor: Value, axis: usize) -> Value {
        let axis = self.get(rw, axis);
        rw.op(&tensor::DIM, &[tensor, axis])
    }
}

/// The extent of the result along an axis, and the operand that is known to have it.
fn target(rw: &mut Rewriter, constants: &mut Constants, inputs: &[Value], axis: usize) -> (Index, Option<Value>) {
    let extent = |input: &Value| input.ty(rw).extent(rw, axis);
    if let Some(input) = inputs.iter().find(|input| extent(input) > 1) {
        return (extent(input).into(), Some(*input));
    }
    let dynamic: Values = inputs.iter().copied().filter(|input| extent(input) == DYNAMIC).collect();
    let Some((&first, others)) = dynamic.split_first() else { return (1.into(), None) };
    let mut greatest = constants.dim(rw, first, axis);
    for &other in others {
        let extent = constants.dim(rw, other, axis);
        greatest = rw.op(&arith::MAXUI, &[greatest, extent]);
    }
    (greatest.into(), others.is_empty().then_some(first))
}

/// Repeats a tensor along an axis, if its extent there turns out to be 1.
fn stretch(rw: &mut Rewriter, constants: &mut Constants, input: Value, axis: usize, size: Index) -> Value {
    let (one, extent) = (constants.get(rw, 1), constants.dim(rw, input, axis));
    let is_one = rw.cmpi(IntPredicate::Eq, extent, one);
    let repeat = |rw: &mut Rewriter| {
        let (mut shape, ty) = (Dims::from(tensor::shape_of(rw, input)), input.ty(rw));
        shape[axis] = 1;
        let mut sizes = sizes_by(rw, &shape, |rw, other| rw.dim(input, other));
        sizes[axis] = size;
        let empty = tensor::empty(rw, &sizes, ty.element(rw));
        let map = reading(shape.len(), (0..shape.len()).map(|other| (other != axis).then_some(other)));
        let repeated = generate(rw, &[(input, map)], empty, |_, elements| elements[0]);
        smallvec![tensor::cast_to(rw, repeated, ty)]
    };
    scf::if_else(rw, is_one, repeat, |_| smallvec![input]).value(rw)
}

pub fn elementwise(l: &mut Lowering, op: Op) -> Result<Values> {
    let (def, all) = (op.def(l.rw), op.operands(l.rw).len());
    let broadcast = if def == &MUL {
        2
    } else if def == &NEGATE {
        1
    } else {
        all
    };
    let is_known = op.operands(l.rw)[broadcast..].iter().all(|&parameter| integer(l.rw, parameter).is_some());
    let mut inputs =
        (0..if is_known { broadcast } else { all }).map(|at| l.ranked(op, at)).collect::<Result<Values>>()?;
    let (declared, output, rw) = (shape(l.rw, op.value(l.rw))?, element(l.rw, op.value(l.rw))?, &mut *l.rw);
    inputs.iter().try_for_each(|&input| element(rw, input).map(|_| ()))?;
    let body = scalars::body_of(op, rw)?;

    let mut constants = Constants::default();
    let targets: Vec<_> =
        (0..declared.len()).map(|axis| target(rw, &mut constants, &inputs[..broadcast], axis)).collect();
    for input in &mut inputs[..broadcast] {
        let original = *input;
        for (axis, &(size, owner)) in targets.iter().enumerate() {
            if original.ty(rw).extent(rw, axis) == DYNAMIC && owner != Some(original) {
                *input = stretch(rw, &mut constants, *input, axis, size);
            }
        }
    }
    let empty = tensor::empty(rw, &targets.iter().map(|target| target.0).collect::<Indices>(), output);
    let read = |&input: &Value| {
        let axes = tensor::shape_of(rw, input).iter().enumerate();
        let axes = axes.map(|(axis, &extent)| (extent != 1 || declared.get(axis) == Some(&1)).then_some(axis));
        (input, reading(declared.len(), axes))
    };
    let inputs: Vec<_> = inputs.iter().map(read).collect();
    Ok(smallvec![generate(rw, &inputs, empty, |rw, elements| body.emit(rw, op, elements))])
}
