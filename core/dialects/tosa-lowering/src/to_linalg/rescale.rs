//! `tosa.rescale`.

use irpad_tosa::schemas::Rescale;

use super::*;
use crate::driver::reinterpret;

/// A multiplier, a shift or a zero point, as the body gets it.
#[derive(Clone, Copy)]
enum Parameter {
    Outside(Value),
    /// An element of the input in this position.
    Input(usize),
}

impl Parameter {
    fn get(self, elements: &[Value]) -> Value {
        match self {
            Parameter::Outside(value) => value,
            Parameter::Input(position) => elements[position],
        }
    }
}

/// The inputs of the loop nest, with their maps.
struct Inputs {
    all: Vec<(Value, AffineMap)>,
    rank: usize,
}

impl Inputs {
    fn add(&mut self, rw: &mut Rewriter, mut tensor: Value, per_channel: bool) -> Result<Parameter> {
        if !per_channel {
            shape(rw, tensor)?;
            tensor = tensor::cast_to(rw, tensor, tensor.ty(rw).with_shape(rw, &[1]));
            tensor = rw.value(tensor::collapse(rw, tensor, &Vec::new()));
        }
        self.all.push((tensor, maps::projection(self.rank, per_channel.then(|| self.rank - 1))));
        Ok(Parameter::Input(self.all.len() - 1))
    }

    fn add_constant(&mut self, rw: &mut Rewriter, numbers: &[i64], element: Type) -> Result<Parameter> {
        if let [only] = *numbers {
            return Ok(Parameter::Outside(rw.number(element, only)));
        }
        let tensor =
            arith::constant(rw, rw.dense_ints_attr(rw.tensor_type(&[numbers.len() as i64], element), numbers)?);
        self.add(rw, tensor, true)
    }
}

pub fn rescale(l: &mut Lowering, op: Op) -> Result<Values> {
    let (view, rw) = (Rescale(op), &mut *l.rw);
    let (input, mut mode, per_channel) = (view.input(rw), view.rounding_mode(rw), view.per_channel(rw));
    ensure!(mode != RoundingMode::Inexact, "can be lowered only with SINGLE_ROUND or DOUBLE_ROUND");
    ensure!(mode == RoundingMode::Single || view.scale32(rw), "can round twice only with scale32 = true");
    let (from, to, rank) = (element(rw, input)?, element(rw, op.value(rw))?, shape(rw, input)?.len());
    let sizes = sizes_without(rw, input, None);

    let known = |value: Value| value.constant(rw)?.to_i64s(rw);
    let (mut multipliers, mut shifts) = (known(view.multiplier(rw)), known(view.shift(rw)));
    if let (Some(multipliers), Some(shifts)) = (&mut multipliers, &mut shifts) {
        // A shift of 64 or more leaves nothing, and would be poison.
        multipliers.iter_mut().zip(shifts).filter(|pair| *pair.1 > 63).for_each(|(a, b)| (*a, *b) = (0, 0));
    }
    if shifts.as_ref().is_some_and(|shifts| shifts.iter().all(|&shift| shift <= 31)) {
        mode = RoundingMode::Single;
    }
    let mut inputs = Inputs { all: vec![aligned(rw, input)], rank };
    let mut parameter = |numbers: Option<Vec<i64>>, tensor, element| match numbers {
        Some(numbers) => inputs.add_constant(rw, &numbers, element),
        None => inputs.add(rw, op.operand(rw, tensor), per_channel),
    };
    let (multiplier, shift) = (parameter(multipliers, 1, Type::I32)?, parameter(shifts, 2, Type::I8)?);
    let mut zero_point =
        |at| integer(rw, op.operand(rw, at)).is_none().then(|| inputs.add(rw, op.operand(rw, at), false)).transpose();
    let zero_points = [zero_point(3)?, zero_point(4)?];

    let (from_unsigned, to_unsigned) = (view.input_unsigned(rw), view.output_unsigned(rw));
    let (wide, declared) = (if width(rw, from) > 32 { from } else { Type::I32 }, op.ty(rw).element(rw));
    let empty = tensor::empty(rw, &sizes, declared);
    Ok(smallvec![generate(rw, &inputs.all, empty, |rw, x| {
        let widen = |rw: &mut Rewriter, value: Value, to, is_unsigned| {
            let value = reinterpret(rw, value, driver::signless(rw, value.ty(rw)));
            resize(rw, value, to, is_unsigned)
        };
        let [input_zp, output_zp] =
            [(0, from, wide, from_unsigned), (1, to, Type::I32, to_unsigned)].map(|(at, narrow, wide, is_unsigned)| {
                let mask = if is_unsigned { range(width(rw, narrow), true)[1] } else { -1 };
                match zero_points[at] {
                    Some(zero_point) => widen(rw, zero_point.get(x), wide, is_unsigned),
                    None => rw.number(wide, integer(rw, op.operand(rw, 3 + at)).unwrap_or(0) & mask),
                }
            });
        let value = widen(rw, x[0], wide, from_unsigned);
        let centred = rw.op(&arith::SUBI, &[value, input_zp]);
        let scaled = apply_scale(rw, [centred, multiplier.get(x), shift.get(x)], mode, Type::I32);
        let moved = rw.op(&arith::ADDI, &[scaled, output_zp]);
        let result = saturate(rw, moved, to, to_unsigned);
        reinterpret(rw, result, declared)
    })])
}
