//! Indexing maps as strided views.

use irpad_eval::exec::{self, View};
use irpad_ir::affine::AffineOp;
use irpad_ir::prelude::*;

/// One index as a constant, and a multiple of each loop's counter.
#[derive(Clone)]
struct Linear {
    constant: i64,
    factors: Dims,
}

impl Linear {
    fn add(&mut self, expr: &AffineExpr, times: i64) -> Option<()> {
        let (total, amount) = match *expr {
            AffineExpr::Const(number) => (&mut self.constant, number.checked_mul(times)?),
            AffineExpr::Dim(dim) => (self.factors.get_mut(dim as usize)?, times),
            _ => {
                if let Some((lhs, rhs)) = expr.split(AffineOp::Add) {
                    return self.add(lhs, times).and_then(|()| self.add(rhs, times));
                }
                let (term, factor) = expr.split_const(AffineOp::Mul)?;
                return self.add(term, times.checked_mul(factor)?);
            }
        };
        total.checked_add(amount).map(|sum| *total = sum)
    }
}

/// A map without divisions or remainders.
#[derive(Clone)]
pub struct Access(Vec<Linear>);

impl Access {
    pub fn of(map: &AffineMap) -> Option<Access> {
        let linear = |expr| {
            let mut index = Linear { constant: 0, factors: smallvec![0; map.dims as usize] };
            index.add(expr, 1).map(|()| index)
        };
        map.results.iter().map(linear).collect::<Option<_>>().map(Access)
    }

    /// The elements of `operand` that the iterations pick, with one axis for each of `loops`. `sizes` has the trip
    /// count of every loop of the nest.
    pub fn view(&self, operand: &View, sizes: &[usize], loops: &[usize]) -> exec::Result<View> {
        let shape: exec::Dims = loops.iter().map(|&dim| sizes[dim]).collect();
        let (mut offset, mut strides): (i64, Dims) = (operand.offset() as i64, smallvec![0; loops.len()]);
        if shape.contains(&0) {
            return View::new(0, &shape, &strides);
        }
        for (axis, ((index, &extent), &stride)) in self.0.iter().zip(operand.shape()).zip(operand.strides()).enumerate()
        {
            let mut ends = [i128::from(index.constant); 2];
            for (total, &dim) in strides.iter_mut().zip(loops).filter(|(_, dim)| sizes[**dim] > 1) {
                let (factor, end) = (index.factors[dim], &mut ends[usize::from(index.factors[dim] > 0)]);
                *end = end.saturating_add(i128::from(factor) * (sizes[dim] as i128 - 1));
                *total = total.wrapping_add(factor.wrapping_mul(stride as i64));
            }
            let [low, high] = ends;
            exec::ensure!(
                low >= 0 && high < extent as i128,
                Undefined,
                "its loops index dimension {axis} of an operand from {low} to {high}, but the extent is {extent}"
            );
            offset += index.constant * stride as i64;
        }
        View::new(offset, &shape, &strides)
    }
}
