//! The ops that fill a new buffer.

use irpad_affine::Applied;
use irpad_base::arith;
use irpad_ir::prelude::*;
use irpad_linalg as linalg;
use irpad_memref as memref;
use irpad_tensor::mixed::{self, Index, Indices, Values};
use irpad_tensor::slice::Slice;
use irpad_tensor::tensor::{Concat, Pad};

use super::rewrite::Bufferizer;
use crate::rewrites::{copy, dynamic_extents};

/// A sum of indices: a number, one of the values, or an `affine.apply`.
fn sum(rw: &mut Rewriter, terms: &[Index]) -> Index {
    // A few terms at a time, so that no expression is deep.
    let add = |total: Index, terms: &[Index]| {
        let operands: Vec<_> = [total].iter().chain(terms).map(|term| term.to_mixed(rw)).collect();
        let symbols = operands.len() as u32;
        let expr = (1..symbols).map(AffineExpr::Symbol).fold(AffineExpr::Symbol(0), |sum, term| sum + term);
        let map = AffineMap { dims: 0, symbols, results: [expr].into_iter().collect() };
        let total = Applied::of_mixed(rw, &map, &operands).folded_apply(rw);
        Index::from_mixed(rw, total)
    };
    terms.chunks(16).fold(0.into(), add)
}

fn size(rw: &mut Rewriter, buffer: Value, at: usize) -> Index {
    match buffer.ty(rw).extent(rw, at) {
        DYNAMIC => memref::dim(rw, buffer, at).into(),
        extent => extent.into(),
    }
}

fn sizes(rw: &mut Rewriter, buffer: Value) -> Indices {
    (0..buffer.ty(rw).rank(rw).unwrap_or(0)).map(|at| size(rw, buffer, at)).collect()
}

/// Copies all of `source` to a slice of `target`.
fn copy_to(rw: &mut Rewriter, source: Value, target: Value, slice: Slice) -> Result {
    // An empty part may start at the very end, where no view can.
    if slice.shape().contains(&0) && slice.check_bounds(target.ty(rw).shape(rw).unwrap_or_default()).is_err() {
        return Ok(());
    }
    let ty = memref::subview_type(rw, target.ty(rw), &slice, &[]).ok_or_else(|| error!("has no view of its result"))?;
    let part = memref::subview(rw, target, &slice, ty);
    copy(rw, source, part);
    Ok(())
}

/// Fills a buffer with a `linalg.map` whose body gives each element.
fn fill(rw: &mut Rewriter, buffer: Value, element: impl FnOnce(&mut Rewriter) -> Option<Value>) {
    let body = rw.build_region(&[buffer.ty(rw).element(rw)], |rw, _| {
        let element = element(rw);
        rw.create(linalg::YIELD.build().operands(element.as_slice()));
    });
    rw.create(linalg::MAP.build().operand(buffer).results(&[]).region(body));
}

/// Fills a buffer with what the body of `op` yields for each index.
fn generate(rw: &mut Rewriter, op: Op, buffer: Value) {
    fill(rw, buffer, |rw| {
        let body = op.regions(rw)[0].entry(rw)?;
        let (end, index) = (
            body.last_op(rw)?,
            (0..body.arguments(rw).len()).map(|at| linalg::build::index(rw, at)).collect::<Values>(),
        );
        rw.inline_block(body, rw.cursor()?, &index);
        let element = end.operand(rw, 0);
        rw.erase_op(end);
        Some(element)
    });
}

impl Bufferizer<'_, '_> {
    /// A buffer with the contents of the op's result.
    pub fn produce(&mut self, op: Op) -> Result<Value> {
        let (ty, operands) = (self.layouts.of(self.rw, op.value(self.rw)), Values::from_slice(op.operands(self.rw)));
        Ok(match op.def(self.rw).name {
            "arith.constant" => {
                let (contents, alignment) = (arith::Constant(op).contents(self.rw), self.program.options.alignment);
                let name = self
                    .globals
                    .get(self.rw, op, ty, contents, alignment)
                    .ok_or_else(|| error!("is in no symbol table"))?;
                self.rw.value(memref::GET_GLOBAL.build().prop("name", self.rw.symbol_attr(name)).result(ty))
            }
            "tensor.concat" => self.concat(Concat(op), ty)?,
            "tensor.empty" => self.allocate(ty, &operands),
            "tensor.from_elements" => self.store_elements(ty, &operands),
            "tensor.generate" => {
                let buffer = self.allocate(ty, &operands);
                generate(self.rw, op, buffer);
                buffer
            }
            "tensor.pad" => self.pad(Pad(op), ty)?,
            "tensor.splat" => {
                let buffer = self.allocate(ty, &operands[1..]);
                fill(self.rw, buffer, |_| Some(operands[0]));
                buffer
            }
            _ => bail!("cannot be bufferized with these operands"),
        })
    }

    fn store_elements(&mut self, ty: Type, elements: &[Value]) -> Value {
        let (buffer, shape) = (self.allocate(ty, &[]), Dims::from(ty.shape(self.rw).unwrap_or_default()));
        let longest = shape.iter().copied().max().filter(|_| !elements.is_empty()).unwrap_or(0);
        let numbers: Values = (0..longest).map(|number| arith::index_constant(self.rw, number)).collect();
        for (mut position, &element) in elements.iter().enumerate() {
            let mut index: Values = smallvec![element; shape.len()];
            for (coordinate, &extent) in index.iter_mut().zip(&shape).rev() {
                (*coordinate, position) = (numbers[position % extent as usize], position / extent as usize);
            }
            self.rw.create(memref::STORE.build().operand(element).operand(buffer).operands(&index));
        }
        buffer
    }

    /// A buffer whose dynamic extents are what `extent` gives.
    fn allocate_with(&mut self, ty: Type, mut extent: impl FnMut(&mut Rewriter, usize) -> Index) -> Value {
        let dynamic: Vec<_> =
            (0..ty.rank(self.rw).unwrap_or(0)).filter(|&at| ty.extent(self.rw, at) == DYNAMIC).collect();
        let extents: Values = dynamic.into_iter().map(|at| extent(self.rw, at).materialize(self.rw)).collect();
        self.allocate(ty, &extents)
    }

    fn pad(&mut self, op: Pad, ty: Type) -> Result<Value> {
        let (source, [low, high]) = (self.buffer(op.source(self.rw)), op.paddings(self.rw));
        let cut = low.iter().chain(&high).filter_map(|amount| amount.constant(self.rw)).find(|&amount| amount < 0);
        ensure!(cut.is_none(), "cannot be bufferized with a padding of {}, which is negative", cut.unwrap_or(0));
        let buffer = self.allocate_with(ty, |rw, at| {
            let own = size(rw, source, at);
            sum(rw, &[own, low[at], high[at]])
        });
        if !(mixed::all_are(self.rw, &low, 0) && mixed::all_are(self.rw, &high, 0)) {
            generate(self.rw, *op, buffer);
        }
        let slice = Slice::dense(&low, &sizes(self.rw, source));
        copy_to(self.rw, source, buffer, slice).map(|_| buffer)
    }

    fn concat(&mut self, op: Concat, ty: Type) -> Result<Value> {
        let (axis, inputs) = (op.dim(self.rw) as usize, op.operands(self.rw).to_vec());
        let inputs: Values = inputs.into_iter().map(|input| self.buffer(input)).collect();
        let buffer = self.allocate_with(ty, |rw, at| {
            let sizes: Indices = inputs
                .iter()
                .take(if at == axis { inputs.len() } else { 1 })
                .map(|&input| size(rw, input, at))
                .collect();
            sum(rw, &sizes)
        });
        let extents = dynamic_extents(self.rw, buffer, ty);
        let mut sizes = mixed::merge(ty.shape(self.rw).unwrap_or_default(), &extents);
        let mut offsets: Indices = smallvec![0.into(); sizes.len()];
        for input in inputs {
            sizes[axis] = size(self.rw, input, axis);
            copy_to(self.rw, input, buffer, Slice::dense(&offsets, &sizes))?;
            offsets[axis] = sum(self.rw, &[offsets[axis], sizes[axis]]);
        }
        Ok(buffer)
    }
}
