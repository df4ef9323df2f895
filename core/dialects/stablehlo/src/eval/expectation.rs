//! Comparing a tensor with the one that a test expects.

use irpad_eval::exec::{self, Float};
use irpad_eval::{Compiler, Reg, Scalar, Tensor, sign_of};
use irpad_ir::Value;

/// How near two tensors must be. Two NaNs count as equal, and the parts of complex numbers are taken one by one.
#[derive(Clone, Copy)]
pub enum Expectation {
    Equal,
    /// An absolute difference.
    Within(f64),
    /// The least and the most that the greatest distance may be, in units of the last place.
    Ulps(u64, u64),
}

/// How many floats lie between two. Nothing but itself is near an infinity or a NaN.
fn ulps_between(a: Float, b: Float) -> u64 {
    if a == b || (a.is_nan() && b.is_nan()) {
        return 0;
    }
    if !a.is_finite() || !b.is_finite() {
        return u64::MAX;
    }
    let [x, y] = [a, b].map(|float| float.abs().bits());
    u64::try_from(if a.is_negative() == b.is_negative() { x.abs_diff(y) } else { x + y }).unwrap_or(u64::MAX)
}

impl Expectation {
    /// The distance between two elements in ULPs, or 0 if they are within the tolerance.
    fn distance(self, a: &Scalar, b: &Scalar) -> u64 {
        let apart = |a: Float, b: Float| match self {
            Expectation::Within(tolerance) if (a.to_f64() - b.to_f64()).abs() <= tolerance => 0,
            _ => ulps_between(a, b),
        };
        match (a, b) {
            (&Scalar::Float(a), &Scalar::Float(b)) => apart(a, b),
            (&Scalar::Complex(a, b), &Scalar::Complex(c, d)) => apart(a, c).max(apart(b, d)),
            _ if a == b => 0,
            _ => u64::MAX,
        }
    }
}

/// The index of a row-major position.
fn index_of(tensor: &Tensor, position: usize) -> Vec<usize> {
    let view = tensor.view();
    view.strides().iter().zip(view.shape()).map(|(&step, size)| position / (step as usize).max(1) % size).collect()
}

pub fn expect(c: &mut Compiler, actual: Value, expected: Reg, expectation: Expectation) {
    let (sign, actual) = (sign_of(c.ir, actual.ty(c.ir)), c.reg(actual));
    let (least, most, wanted) = match expectation {
        Expectation::Equal => (0, 0, String::new()),
        Expectation::Within(tolerance) => (0, 0, format!("within {tolerance} of ")),
        Expectation::Ulps(least, most) => (least, most, format!("within {most} ULP of ")),
    };
    c.effect(&[actual, expected], move |cx, args| {
        let (actual, expected) = (args[0].as_tensor()?, args[1].as_tensor()?);
        let shapes = (actual.shape(), expected.shape());
        exec::ensure!(shapes.0 == shapes.1, Assertion, "the shape is {:?}, not {:?}", shapes.0, shapes.1);
        let count = if actual.is_splat() && expected.is_splat() { actual.len().min(1) } else { actual.len() };
        cx.charge_each(count, 16)?;
        let mut greatest = 0;
        for position in 0..count {
            let (a, b) = (actual.get(position)?, expected.get(position)?);
            greatest = greatest.max(expectation.distance(&a, &b));
            let (index, show) = (|| index_of(actual, position), |element: &Scalar| element.to_text(sign));
            exec::ensure!(
                greatest <= most,
                Assertion,
                "element {:?} is {}, not {wanted}{}",
                index(),
                show(&a),
                show(&b)
            );
        }
        exec::ensure!(greatest >= least, Assertion, "the greatest distance is {greatest} ULP, not {least} or more");
        Ok(())
    });
}
