//! Reductions and products.

use irpad_eval::exec::{self, Dims};
use irpad_eval::{Compiler, Elem, Order, Prim, Reg, Sign, Ty, elem_of, kernels, shape_of};
use irpad_ir::prelude::*;

use crate::contraction::{Contract, OuterProduct};
use crate::kind::Kind;
use crate::masks::region_mask;
use crate::reductions::{MultiReduction, Reduction, Scan};

/// Combines `init` and those `elements` along `axes` that are not masked off, as the op's result.
fn reduce(
    op: Op,
    c: &mut Compiler,
    kind: Kind,
    [mut elements, init]: [Reg; 2],
    mask: Option<Reg>,
    axes: &[usize],
) -> Result {
    if let Some(mask) = mask {
        let neutral = kind.neutral(c, c.elem(elements)?);
        elements = c.prim(Prim::Select, &[mask, elements, neutral])?;
    }
    let result = match axes {
        [] => c.prim(kind.prim(), &[init, elements])?,
        _ => c.reduce(kind.prim(), elements, init, axes, Order::Index)?,
    };
    c.define(op, result)
}

pub fn reduction(op: Op, c: &mut Compiler) -> Result {
    let (kind, [vector], mask) = (Reduction(op).kind(c.ir), c.operands(op), region_mask(op, c));
    let elem = c.elem(vector)?;
    let init = match Reduction(op).acc(c.ir) {
        Some(acc) => c.reg(acc),
        None if kind == Kind::Add => c.int(elem, 0),
        None => kind.neutral(c, elem),
    };
    let axes: &[usize] = if c.ty(vector) == Ty::Scalar(elem) { &[] } else { &[0] };
    reduce(op, c, kind, [vector, init], mask, axes)
}

pub fn multi_reduction(op: Op, c: &mut Compiler) -> Result {
    let (operands, mask, mut axes) =
        (c.operands(op), region_mask(op, c), exec::to_shape(MultiReduction(op).dims(c.ir))?);
    axes.order();
    reduce(op, c, MultiReduction(op).kind(c.ir), operands, mask, &axes)
}

pub fn scan(op: Op, c: &mut Compiler) -> Result {
    let (ir, scan) = (c.ir, Scan(op));
    let (prim, axis, is_inclusive) = (scan.kind(ir).prim(), scan.dim(ir) as usize, scan.inclusive(ir));
    c.define_native(op, move |cx, args| {
        let (source, mut total) = (args[0].take_tensor()?, args[1].take_tensor()?);
        let (mut totals, mut sizes) = (source.clone(), Dims::from(source.shape()));
        let (length, others) = (std::mem::replace(&mut sizes[axis], 1), exec::other_axes(source.rank(), &[axis])?);
        let row = |at: usize| {
            let starts: Vec<_> = (0..sizes.len()).map(|dim| if dim == axis { at as i64 } else { 0 }).collect();
            source.view().block(&starts, &sizes)?.select(&others)
        };
        cx.charge_each(length, 16)?;
        for at in 0..length {
            match (at, is_inclusive) {
                (0, true) => total = source.read(cx, &row(0)?)?,
                (0, false) => {}
                _ => {
                    total = kernels::elementwise(
                        cx,
                        prim,
                        &[&total, &source.read(cx, &row(at - usize::from(!is_inclusive))?)?],
                    )?
                }
            }
            totals.write(cx, &row(at)?, &total, &total.view())?;
        }
        Ok(smallvec![totals.into(), total.into()])
    })
}

pub fn contract(op: Op, c: &mut Compiler) -> Result {
    let (ir, contract) = (c.ir, Contract(op));
    let (space, kind, elem) = (contract.space(ir)?, contract.kind(ir), elem_of(ir, op.ty(ir))?);
    // The work has the axes of the result, then those that are reduced.
    let mut order = contract.iterators_of(ir, 2)?;
    let kept = order.len();
    order.extend(exec::other_axes(space.len(), &order)?);
    let shape = exec::to_shape(&order.iter().map(|&iterator| space[iterator].extent).collect::<Vec<_>>())?;
    let mut places = Dims::from_elem(0, order.len());
    order.iter().enumerate().for_each(|(place, &iterator)| places[iterator] = place);
    let spread = |iterators: Vec<usize>| {
        let (shape, axes) = (shape.clone(), iterators.into_iter().map(|iterator| places[iterator]).collect::<Dims>());
        move |all: &exec::View| all.broadcast(&shape, &axes)
    };
    let (left, right) = (spread(contract.iterators_of(ir, 0)?), spread(contract.iterators_of(ir, 1)?));
    let ([lhs, rhs, acc], mask) = (c.operands(op), region_mask(op, c));
    let (lhs, rhs) = (c.convert(lhs, Sign::Signed, elem)?, c.convert(rhs, Sign::Signed, elem)?);
    if kind == Kind::Add && mask.is_none() && elem != Elem::BOOL {
        let ty = c.ty(acc);
        let result = c.kernel([lhs, rhs, acc], ty, move |cx, [lhs, rhs, acc]| {
            kernels::contract(cx, &acc, (&lhs, &left(&lhs.view())?), (&rhs, &right(&rhs.view())?))
        });
        return c.define(op, result);
    }
    let factors = [c.view(lhs, left)?, c.view(rhs, right)?];
    let mask = mask.map(|mask| c.view(mask, spread((0..space.len()).collect()))).transpose()?;
    let products = c.prim(Prim::Mul, &factors)?;
    reduce(op, c, kind, [products, acc], mask, &(kept..space.len()).collect::<Dims>())
}

pub fn outer_product(op: Op, c: &mut Compiler) -> Result {
    let ([lhs, mut rhs], kind, shape) = (c.operands(op), OuterProduct(op).kind(c.ir), shape_of(c.ir, op.ty(c.ir))?);
    let along = |axis: usize| {
        let shape = shape.clone();
        move |all: &exec::View| all.broadcast(&shape, &[axis])
    };
    let lhs = c.view(lhs, along(0))?;
    if shape.len() == 2 {
        rhs = c.view(rhs, along(1))?;
    }
    let acc = OuterProduct(op).acc(c.ir).map(|acc| c.reg(acc));
    let mut result = match acc {
        Some(acc) if kind == Kind::Add && matches!(c.elem(acc)?, Elem::Float(_)) => {
            c.prim(Prim::Fma, &[lhs, rhs, acc])?
        }
        _ => {
            let products = c.prim(Prim::Mul, &[lhs, rhs])?;
            acc.map_or(Ok(products), |acc| c.prim(kind.prim(), &[products, acc]))?
        }
    };
    if let (Some(mask), Some(acc)) = (region_mask(op, c), acc) {
        result = c.prim(Prim::Select, &[mask, result, acc])?;
    }
    c.define(op, result)
}
