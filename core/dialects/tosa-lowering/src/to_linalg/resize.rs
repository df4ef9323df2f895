//! `tosa.resize`. An axis of one pixel is resized to one pixel, and then repeated.

use irpad_base::arith::{ADDI, INDEX_CAST, MULF, MULI, SUBI};
use irpad_tensor::reassociation::groups_of_lengths;
use irpad_tosa::ResizeMode;
use irpad_tosa::schemas::Resize;

use super::*;
use crate::emit::resize as convert;

struct Resizing {
    input: Value,
    /// The input's height and width.
    pixels: [i64; 2],
    /// The scale, the offset and the border, in that order.
    numbers: Dims,
    is_bilinear: bool,
    is_unsigned: bool,
    output: Type,
}

pub fn resize(l: &mut Lowering, op: Op) -> Result<Values> {
    let (input, rw) = (l.ranked(op, 0)?, &mut *l.rw);
    let (from, to, output) = (shape(rw, input)?, shape(rw, op.value(rw))?, element(rw, op.value(rw))?);
    ensure!(
        ![&from[1..3], &to[1..3]].concat().contains(&DYNAMIC),
        "can be lowered only with static heights and widths"
    );
    ensure!(element(rw, input)?.is_float(rw) == output.is_float(rw), "cannot be lowered with both integers and floats");
    let numbers: Dims = [extents(rw, op, 1)?, extents(rw, op, 2)?, extents(rw, op, 3)?].concat().into();
    let reach =
        |at: usize| i128::from(to[at + 1]) * i128::from(numbers[2 * at + 1]) + i128::from(numbers[4 + at]).abs();
    let fits = (0..2).all(|at| reach(at) <= i32::MAX.into())
        && numbers.iter().chain(&from[1..3]).all(|&n| i32::try_from(n).is_ok());
    ensure!(fits, "can be lowered only if its coordinates fit 32 bits");
    let (is_bilinear, is_unsigned) = (Resize(op).mode(rw) == ResizeMode::Bilinear, is_unsigned(rw, op.operand(rw, 0)));
    let resizing = Resizing { input, pixels: [from[1], from[2]], numbers, is_bilinear, is_unsigned, output };

    let kept: Vec<usize> = (0..4).filter(|&axis| axis % 3 == 0 || from[axis] != 1).collect();
    let narrow: Dims = (0..4).map(|axis| if kept.contains(&axis) { to[axis] } else { 1 }).collect();
    let resized = if kept.len() == 2 { resizing.one_pixel(rw)? } else { resizing.sample(rw, &narrow) };
    if narrow == to {
        return Ok(smallvec![resized]);
    }
    let lengths = [1].into_iter().chain(kept.windows(2).map(|pair| pair[1] - pair[0]));
    let collapsed = rw.value(tensor::collapse(rw, resized, &groups_of_lengths(lengths)));
    let sizes = sizes_by(rw, &to, |rw, axis| rw.dim(input, axis));
    let empty = tensor::empty(rw, &sizes, output);
    Ok(smallvec![generate(rw, &[(collapsed, maps::projection(4, kept))], empty, |_, x| x[0])])
}

/// Where a pixel of the result lies along one axis of the input.
#[derive(Clone, Copy)]
struct Place {
    has_one_pixel: bool,
    last: Value,
    /// How many steps make a pixel.
    unit: Value,
    pixel: Value,
    /// The way on to the next pixel: a fraction for floats, and else a number of steps.
    beyond: Value,
}

impl Resizing {
    fn one_pixel(&self, rw: &mut Rewriter) -> Result<Value> {
        let scales = [self.numbers[0], self.numbers[2]];
        let is_scaled = self.is_bilinear && !self.output.is_float(rw);
        if self.input.ty(rw).element(rw) == self.output && (!is_scaled || scales == [1, 1]) {
            return Ok(self.input);
        }
        let (groups, shape) = (groups_of_lengths([1, 3]), shape(rw, self.input)?);
        let collapsed = rw.value(tensor::collapse(rw, self.input, &groups));
        let sizes = sizes_by(rw, &[shape[0], shape[3]], |rw, at| rw.dim(self.input, 3 * at));
        let empty = tensor::empty(rw, &sizes, self.output);
        let scaled = generate(rw, &[aligned(rw, collapsed)], empty, |rw, x| {
            let value = convert(rw, x[0], self.output, self.is_unsigned);
            scales.into_iter().filter(|_| is_scaled).fold(value, |value, scale| rw.with(&MULI, value, scale))
        });
        expand(rw, scaled, &shape, &groups).map(|expansion| rw.value(expansion))
    }

    fn sample(&self, rw: &mut Rewriter, shape: &[i64]) -> Value {
        let sizes = sizes_by(rw, shape, |rw, axis| rw.dim(self.input, axis));
        let (empty, is_float) = (tensor::empty(rw, &sizes, self.output), self.output.is_float(rw));
        generate(rw, &[], empty, |rw, _| {
            let [batch, y, x, channel] = [0, 1, 2, 3].map(|axis| build::index(rw, axis));
            let (zero, nothing) = (rw.number(Type::I32, 0), rw.number(self.output, 0));
            let lasts = self.pixels.map(|pixels| rw.number(Type::I32, pixels - 1));
            let here = [y, x].map(|index| rw.convert(&INDEX_CAST, index, Type::I32));
            let numbers: Values = self.numbers.iter().map(|&number| rw.number(Type::I32, number)).collect();
            let places = [0, 1].map(|at| {
                let (has_one_pixel, unit) = (self.pixels[at] == 1, numbers[2 * at]);
                let mut place = Place {
                    has_one_pixel,
                    last: lasts[at],
                    unit,
                    pixel: zero,
                    beyond: if is_float { nothing } else { zero },
                };
                if !has_one_pixel {
                    let steps = rw.op(&MULI, &[here[at], numbers[2 * at + 1]]);
                    let steps = rw.op(&ADDI, &[steps, numbers[4 + at]]);
                    (place.pixel, place.beyond) = self.split(rw, steps, unit, self.numbers[4 + at] < 0);
                }
                place
            });
            let one = rw.number(Type::I32, 1);
            let read = |rw: &mut Rewriter, y, x| rw.extract(self.input, &[batch, y, x, channel]);
            if !self.is_bilinear {
                let [y, x] = places.map(|place| nearest(rw, place, [zero, one]));
                let value = read(rw, y, x);
                return convert(rw, value, self.output, self.is_unsigned);
            }
            let [ys, xs] = places.map(|place| {
                let pixels = [place.pixel, rw.op(&ADDI, &[place.pixel, one])];
                pixels
                    .map(|pixel| clamp(rw, pixel, [zero, place.last], false))
                    .map(|pixel| rw.convert(&INDEX_CAST, pixel, Type::INDEX))
            });
            let corners = ys.map(|y| xs.map(|x| read(rw, y, x)));
            let corners = corners.map(|row| row.map(|corner| convert(rw, corner, self.output, self.is_unsigned)));
            self.interpolate(rw, corners, places)
        })
    }

    /// Divides a number of steps into whole pixels and the rest.
    fn split(&self, rw: &mut Rewriter, steps: Value, unit: Value, may_be_negative: bool) -> (Value, Value) {
        if self.output.is_float(rw) {
            let (pixel, rest) = (rw.op(&arith::FLOORDIVSI, &[steps, unit]), rw.op(&arith::REMSI, &[steps, unit]));
            let parts = [rw.convert(&arith::SITOFP, rest, self.output), rw.convert(&arith::UITOFP, unit, self.output)];
            return (pixel, rw.op(&arith::DIVF, &parts));
        }
        // Rounding toward zero would extrapolate before the first pixel.
        let pixel =
            rw.op(if may_be_negative && self.is_bilinear { &arith::FLOORDIVSI } else { &arith::DIVSI }, &[steps, unit]);
        let whole = rw.op(&MULI, &[pixel, unit]);
        (pixel, rw.op(&SUBI, &[steps, whole]))
    }

    fn interpolate(&self, rw: &mut Rewriter, corners: [[Value; 2]; 2], [mut y, mut x]: [Place; 2]) -> Value {
        let is_float = self.output.is_float(rw);
        if is_float {
            x.unit = rw.real(self.output, 1.0);
            y.unit = x.unit;
        } else {
            [x.beyond, y.beyond, y.unit, x.unit] =
                [x.beyond, y.beyond, y.unit, x.unit].map(|n| convert(rw, n, self.output, false));
        }
        let [sub, mul, add] = if is_float { [&arith::SUBF, &MULF, &arith::ADDF] } else { [&SUBI, &MULI, &ADDI] };
        let mut blend = |[before, after]: [Value; 2], place: Place| {
            if place.has_one_pixel {
                return if is_float { before } else { rw.op(mul, &[before, place.unit]) };
            }
            let rest = rw.op(sub, &[place.unit, place.beyond]);
            let terms = [rw.op(mul, &[before, rest]), rw.op(mul, &[after, place.beyond])];
            rw.op(add, &terms)
        };
        let rows = corners.map(|row| blend(row, x));
        blend(rows, y)
    }
}

fn nearest(rw: &mut Rewriter, place: Place, [zero, one]: [Value; 2]) -> Value {
    if place.has_one_pixel {
        return rw.index(0);
    }
    let is_next = if place.beyond.ty(rw).is_float(rw) {
        let half = rw.real(place.beyond.ty(rw), 0.5);
        rw.cmpf(FloatPredicate::Oge, place.beyond, half)
    } else {
        let twice = rw.op(&arith::SHLI, &[place.beyond, one]);
        rw.cmpi(IntPredicate::Sge, twice, place.unit)
    };
    let step = rw.select(is_next, one, zero);
    let pixel = rw.op(&ADDI, &[place.pixel, step]);
    let pixel = clamp(rw, pixel, [zero, place.last], false);
    rw.convert(&INDEX_CAST, pixel, Type::INDEX)
}
