//! The loops of a contraction on the processor's own types.

use bytemuck::Pod;

use crate::view::Runs;
use crate::{Context, Dims, Result, View};

pub(super) trait Number: Pod {
    /// `self + a * b`, with the product rounded.
    fn add_product(self, a: Self, b: Self) -> Self;
}

macro_rules! numbers {
    ($($lane:ty: |$sum:ident, $a:ident, $b:ident| $body:expr;)*) => {$(
        impl Number for $lane {
            #[inline(always)]
            fn add_product(self, $a: Self, $b: Self) -> Self {
                let $sum = self;
                $body
            }
        }
    )*};
}

numbers! {
    f32: |sum, a, b| sum + a * b;
    f64: |sum, a, b| sum + a * b;
    u32: |sum, a, b| sum.wrapping_add(a.wrapping_mul(b));
    u64: |sum, a, b| sum.wrapping_add(a.wrapping_mul(b));
}

/// Adds the products to `sums`, whose view is `result`. No view is empty, and all are in bounds.
pub(super) fn multiply<T: Number>(
    cx: &Context,
    sums: &mut [T],
    result: &View,
    operands: [(&[T], &View); 2],
) -> Result<()> {
    let [(lhs, left), (rhs, right)] = operands;
    cx.charge(left.len() as u64 / 4)?;
    let result = result.broadcast(left.shape(), &(0..result.shape().len()).collect::<Dims>())?;
    let runs = Runs::new([&result, left, right]);
    let (len, steps) = (runs.len as isize, runs.step);
    for starts in runs {
        for i in 0..len {
            let [to, a, b] = std::array::from_fn(|n| starts[n].wrapping_add_signed(i * steps[n]));
            sums[to] = sums[to].add_product(lhs[a], rhs[b]);
        }
    }
    Ok(())
}
