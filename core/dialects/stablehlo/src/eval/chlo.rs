//! CHLO's ops. A function is computed by the formula that it is legalized to.

use irpad_eval::exec::{self, View};
use irpad_eval::{Compiler, Elem, Prim, Reg, Relation, Scalar, Sign, Tensor, elem_of, kernels, sign_of};
use irpad_ir::prelude::*;

use super::contraction::{define_product, dot_dims};
use super::elementwise::{clamp_registers, comparison, convert_register, plain_prim};
use super::{axes, refuse_quantized, size};
use crate::attrs::{ComparisonType, Direction};
use crate::chlo::formula::{Formula, Step};
use crate::chlo::{self, Broadcasts, ConstantLike, Decomposition, RaggedDot, RaggedMode, Scan, TopK};
use crate::ops;

/// Applies an elementwise op of StableHLO or CHLO, whose first operand has this element. The operands broadcast.
pub fn apply(c: &mut Compiler, def: &'static OpDef, operands: &[Reg], element: Type) -> Result<Reg> {
    let ir = c.ir;
    let Some(decomposition) = def.interface::<Decomposition>() else {
        let prim = plain_prim(ir, def, element).ok_or_else(|| error!("'{}' is no primitive", def.name))?;
        return Ok(c.prim_broadcast(prim, operands)?);
    };
    let (nodes, result) = Formula::trace(ir, decomposition, element)?;
    let mut regs: Vec<Reg> = Vec::new();
    for node in &nodes {
        let args: SmallVec<[Reg; 3]> = node.args.iter().map(|&at| regs[at]).collect();
        let from = node.args.first().map_or(element, |&at| nodes[at].element);
        regs.push(match node.step {
            Step::Input(position) => operands[position.min(operands.len() - 1)],
            Step::Constant(ref value) => c.constant(Tensor::from(value.clone())),
            Step::Compare(direction) => c.prim_broadcast(comparison(ir, direction, None, from), &args)?,
            Step::Op(def) if def == &ops::CONVERT => convert_register(c, args[0], from, node.element)?,
            Step::Op(def) if def == &ops::CLAMP => clamp_registers(c, [args[0], args[1], args[2]], Sign::Signed)?,
            Step::Op(def) if def == &ops::BITCAST_CONVERT => {
                c.prim(Prim::Bitcast(elem_of(ir, node.element)?), &args)?
            }
            Step::Op(def) => apply(c, def, &args, from)?,
        });
    }
    Ok(regs[result])
}

pub fn function(op: Op, c: &mut Compiler) -> Result {
    let ir = c.ir;
    refuse_quantized(op, ir)?;
    let operands = c.regs(op.operands(ir));
    let result = apply(c, op.def(ir), &operands, op.operand(ir, 0).ty(ir).element(ir))?;
    c.define(op, result)
}

pub fn broadcasting(op: Op, c: &mut Compiler) -> Result {
    let ir = c.ir;
    refuse_quantized(op, ir)?;
    let (mut operands, element) = (c.regs(op.operands(ir)), op.operand(ir, 0).ty(ir).element(ir));
    if let Some((position, dimensions, rank)) = chlo::explicit_broadcast(op, ir) {
        let dimensions = axes(dimensions);
        operands[position] = c.view(operands[position], move |view| {
            let extent =
                |axis| dimensions.iter().zip(view.shape()).find(|pair| *pair.0 == axis).map_or(1, |pair| *pair.1);
            view.broadcast(&(0..rank).map(extent).collect::<exec::Dims>(), &dimensions)
        })?;
    }
    let result = match (chlo::comparison_of(op, ir), op.interface::<Broadcasts>(ir)) {
        (Some((direction, kind)), _) => c.prim_broadcast(comparison(ir, direction, kind, element), &operands)?,
        (None, Some(Broadcasts(def))) => apply(c, def, &operands, element)?,
        (None, None) => bail!("it does not say what it broadcasts"),
    };
    c.expect_type(result, op.ty(ir));
    c.define(op, result)
}

pub fn constant_like(op: Op, c: &mut Compiler) -> Result {
    let value = Tensor::from(ConstantLike(op).number(c.ir).ok_or_else(|| error!("its value is no number"))?);
    c.define_kernel(op, move |_, [like]| value.splat(like.shape()))
}

pub fn top_k(op: Op, c: &mut Compiler) -> Result {
    greatest(op, c, Some(TopK(op).k(c.ir)))
}

/// The `k` greatest elements of each row and their indices. Without a `k`, it is the second operand.
pub(super) fn greatest(op: Op, c: &mut Compiler, k: Option<i64>) -> Result {
    let before = comparison(c.ir, Direction::Gt, Some(ComparisonType::TotalOrder), op.operand(c.ir, 0).ty(c.ir));
    ensure!(op.results(c.ir).len() == 2, "it computes 2 results, not {}", op.results(c.ir).len());
    c.define_native(op, move |cx, args| {
        let (input, k) = (args[0].as_tensor()?, k.map_or_else(|| args[1].as_tensor()?.to_index(), Ok)?);
        let last = input.rank().checked_sub(1).ok_or_else(|| exec::fault!("a scalar has no rows"))?;
        let indices = kernels::iota(cx, Elem::I32, input.shape(), last)?;
        let mut sizes = exec::Dims::from(input.shape());
        sizes[last] = size(k);
        let first = input.view().block(&vec![0; input.rank()], &sizes)?;
        let sorted = kernels::sort_by_key(cx, &[input.clone(), indices], last, before)?;
        sorted.iter().map(|all| Ok(all.read(cx, &first)?.into())).collect()
    })
}

/// The view of one index along an axis, without that axis.
fn layer(tensor: &Tensor, axis: usize, index: usize) -> exec::Result<View> {
    let (mut starts, mut sizes) = (vec![0; tensor.rank()], tensor.shape().to_vec());
    let others = exec::other_axes(tensor.rank(), &[axis])?;
    (starts[axis], sizes[axis]) = (index as i64, 1);
    tensor.view().block(&starts, &sizes)?.select(&others)
}

/// Joins tensors of one shape along a new axis.
fn stack(cx: &exec::Context, layers: &[Tensor], axis: usize) -> exec::Result<Tensor> {
    let thicken = |layer: &Tensor| {
        let (before, after) = layer.shape().split_at(axis.min(layer.rank()));
        layer.reshape(&[before, &[1], after].concat())
    };
    kernels::concat(cx, &layers.iter().map(thicken).collect::<exec::Result<Vec<_>>>()?, axis)
}

pub fn scan(op: Op, c: &mut Compiler) -> Result {
    let (ir, scan) = (c.ir, Scan(op));
    let (inputs, axis, is_reverse) = (scan.inputs(ir).len(), size(scan.dimension(ir)), scan.is_reverse(ir));
    let empty = |output: &Value| {
        let shape: Dims = output.ty(ir).shape(ir).unwrap_or_default().iter().map(|&extent| extent.max(0)).collect();
        Ok(Tensor::from(Scalar::from_i64(elem_of(ir, output.ty(ir))?, 0)).splat(&exec::to_shape(&shape)?)?)
    };
    let empties = scan.outputs(ir).iter().map(empty).collect::<Result<Vec<_>>>()?;
    let given = scan.scan_dim_size(ir).or(scan.outputs(ir).first().map(|output| output.ty(ir).extent(ir, axis)));
    ensure!(inputs > 0 || given != Some(DYNAMIC), "it has no input, so it needs 'scan_dim_size'");
    super::reduction::define_combined(op, c, &|_| None, move |cx, mut rows, body| {
        let (mut carried, mut outputs) = (rows.split_off(inputs), vec![Vec::new(); empties.len()]);
        let length = rows.first().map_or(Ok(size(given.unwrap_or(0))), |first| first.dim(axis as i64))?;
        for step in 0..length {
            let index = if is_reverse { length - 1 - step } else { step };
            let layers =
                rows.iter().map(|all| all.read(cx, &layer(all, axis, index)?)).collect::<exec::Result<Vec<_>>>()?;
            cx.charge(16)?;
            cx.reserve(step * outputs.len(), size_of::<Tensor>())?;
            let mut results = body[0].call_tensors(cx, layers.into_iter().chain(carried))?.into_iter();
            outputs.iter_mut().zip(results.by_ref()).for_each(|(all, next)| all.push(next));
            carried = results.collect();
        }
        if is_reverse {
            outputs.iter_mut().for_each(|layers| layers.reverse());
        }
        let join =
            |(layers, empty): (&Vec<_>, &Tensor)| if length == 0 { Ok(empty.clone()) } else { stack(cx, layers, axis) };
        outputs.iter().zip(&empties).map(join).chain(carried.into_iter().map(Ok)).collect()
    })
}

/// One dot for each group, of the left operand with zeros in place of the other groups.
pub fn ragged_dot(op: Op, c: &mut Compiler) -> Result {
    let (ir, ragged) = (c.ir, RaggedDot(op));
    let (mode, lists, prefix) = (ragged.mode(ir), ragged.group_dot(ir), axes(&ragged.group_prefix(ir)));
    let (dims, numbers) = (dot_dims(lists.each_ref().map(|list| &list[..])), ragged.ragged_dot_dimension_numbers(ir));
    let (along, group_axis) =
        (size(numbers.lhs_ragged_dimensions[0]), numbers.rhs_group_dimensions.first().map(|&at| size(at)));
    let widen = Prim::Convert(sign_of(ir, ragged.group_sizes(ir).ty(ir)), Elem::I64);
    define_product(op, c, move |cx, operands| {
        let (lhs, rhs, apply) = (&operands[0], &operands[1], |prim, of: &[&Tensor]| kernels::elementwise(cx, prim, of));
        if mode == RaggedMode::Batch {
            return kernels::dot_general(cx, lhs, rhs, &dims);
        }
        let (sizes, zero) = (apply(widen, &[&operands[2]])?, Tensor::from(Scalar::from_i64(lhs.elem(), 0)));
        let (index, mut start, mut parts) =
            (kernels::iota(cx, Elem::I64, lhs.shape(), along)?, Tensor::from(0i64), vec![]);
        for group in 0..sizes.dim(prefix.len() as i64)? {
            cx.charge(64)?;
            let length = sizes.read(cx, &layer(&sizes, prefix.len(), group)?.broadcast(lhs.shape(), &prefix)?)?;
            let end = apply(Prim::Add, &[&start, &length])?;
            let test =
                |relation, limit| kernels::elementwise(cx, Prim::Compare(relation, Sign::Signed), &[&index, limit]);
            let is_inside = apply(Prim::And, &[&test(Relation::GE, &start)?, &test(Relation::LT, &end)?])?;
            let factor = group_axis.map_or(Ok(rhs.clone()), |axis| rhs.read(cx, &layer(rhs, axis, group)?))?;
            let product = kernels::dot_general(cx, &apply(Prim::Select, &[&is_inside, lhs, &zero])?, &factor, &dims)?;
            match parts.first_mut().filter(|_| mode == RaggedMode::Rows) {
                Some(sum) => *sum = apply(Prim::Add, &[sum, &product])?,
                None => parts.push(product),
            }
            start = end;
        }
        if mode == RaggedMode::Rows {
            parts.pop().ok_or_else(|| exec::fault!("there is no group"))
        } else {
            stack(cx, &parts, 0)
        }
    })
}
