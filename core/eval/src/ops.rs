//! The usual shapes of a hook: take an op's operands, compute, and define its results.

use irpad_exec::{self as exec, Prim, Reg, Tensor, Ty, Values};
use irpad_ir::prelude::*;
use irpad_ir::types::{compatible_shapes, show_shape};

use crate::types::extents_of;
use crate::{Compiler, elem_of, sign_of};

impl Compiler<'_> {
    /// The registers of the first `N` operands, which the op's schema promises.
    pub fn operands<const N: usize>(&mut self, op: Op) -> [Reg; N] {
        std::array::from_fn(|position| self.reg(op.operand(self.ir, position)))
    }

    /// Makes `reg` the op's only result.
    pub fn define(&mut self, op: Op, reg: Reg) -> Result {
        self.define_all(op, &[reg])
    }

    /// Makes `regs` the op's results. Where an operand's shape is dynamic, a run checks that they fit their types.
    pub fn define_all(&mut self, op: Op, regs: &[Reg]) -> Result {
        let (ir, results, operands) = (self.ir, op.results(self.ir), op.operands(self.ir));
        ensure!(regs.len() == results.len(), "it computes {}, not {}", count(regs.len(), "result"), results.len());
        let extents = |value: &Value| extents_of(ir, value.ty(ir));
        let is_dynamic =
            operands.iter().any(|operand| extents(operand).is_none_or(|extents| extents.contains(&DYNAMIC)));
        for (position, (&result, &(mut reg))) in results.iter().zip(regs).enumerate() {
            let (declared, actual) = (self.ty_of(result), self.ty(reg));
            if let (Some(declared), Some(actual)) = (declared.elem(), actual.elem()) {
                ensure!(declared == actual, "it computes elements of {actual}, but declares {declared}");
            }
            let is_passed_on = || {
                [operands.first(), operands.get(position)]
                    .into_iter()
                    .flatten()
                    .any(|from| extents(from) == extents(&result))
            };
            if is_dynamic && !is_passed_on() {
                self.expect_type(reg, result.ty(ir));
            }
            let narrows = matches!((declared, actual), (Ty::Scalar(_), Ty::Tensor(_))) && !self.is_vectorised(op);
            if narrows || (actual == Ty::Other && declared != Ty::Other) {
                let variable = self.variable(declared);
                self.assign(&[variable], &[reg]);
                reg = variable;
            }
            self.bind(result, reg);
        }
        Ok(())
    }

    /// Whether an op on scalars is given tensors; see [`inline`](Self::inline).
    fn is_vectorised(&mut self, op: Op) -> bool {
        op.operands(self.ir).iter().any(|&operand| {
            let reg = self.reg(operand);
            matches!((self.ty_of(operand), self.ty(reg)), (Ty::Scalar(_), Ty::Tensor(_)))
        })
    }

    /// Makes a run check that a tensor or memory has the rank and the static extents of `ty`.
    pub fn expect_type(&mut self, reg: Reg, ty: Type) {
        let Some(declared) = extents_of(self.ir, ty).filter(|_| matches!(self.ty(reg), Ty::Tensor(_) | Ty::Memory(_)))
        else {
            return;
        };
        self.effect(&[reg], move |_, args| {
            let actual: Dims = args[0].shape()?.iter().map(|&extent| extent as i64).collect();
            let show = show_shape;
            exec::ensure!(
                compatible_shapes(&actual, &declared),
                Undefined,
                "the shape is {}, but the type says {}",
                show(&actual),
                show(&declared)
            );
            Ok(())
        });
    }

    /// The op is one primitive of all its operands, which have one shape or rank 0.
    pub fn elementwise(&mut self, op: Op, prim: Prim) -> Result {
        let operands = self.regs(op.operands(self.ir));
        let result = self.prim(prim, &operands)?;
        self.define(op, result)
    }

    /// The op is one primitive of all its operands, which broadcast as in NumPy.
    pub fn elementwise_broadcast(&mut self, op: Op, prim: Prim) -> Result {
        let operands = self.regs(op.operands(self.ir));
        let result = self.prim_broadcast(prim, &operands)?;
        self.define(op, result)
    }

    /// The op gives its first operand, which must fit the result's type.
    pub fn identity(&mut self, op: Op) -> Result {
        let [operand] = self.operands(op);
        self.define(op, operand)
    }

    /// The op is a [`view`](exec::Builder::view) of its first operand.
    pub fn define_view(&mut self, op: Op, pick: impl Fn(&exec::View) -> exec::Result<exec::View> + 'static) -> Result {
        let [operand] = self.operands(op);
        let result = self.view(operand, pick)?;
        self.define(op, result)
    }

    /// The op is a [`kernel`](exec::Builder::kernel) of its first `N` operands.
    pub fn define_kernel<const N: usize>(
        &mut self,
        op: Op,
        run: impl Fn(&exec::Context, [Tensor; N]) -> exec::Result<Tensor> + 'static,
    ) -> Result {
        let (operands, ty) = (self.operands(op), self.ty_of(op.value(self.ir)));
        let result = self.kernel(operands, ty, run);
        self.define(op, result)
    }

    /// The op is a kernel of all its operands.
    pub fn define_variadic(
        &mut self,
        op: Op,
        run: impl Fn(&exec::Context, Vec<Tensor>) -> exec::Result<Tensor> + 'static,
    ) -> Result {
        let (operands, ty) = (self.regs(op.operands(self.ir)), self.ty_of(op.value(self.ir)));
        let result = self.kernel_variadic(&operands, ty, run);
        self.define(op, result)
    }

    /// The op is a [`native`](exec::Builder::native) of all its operands, followed by a closure for each region.
    pub fn define_native(
        &mut self,
        op: Op,
        run: impl Fn(&exec::Context, &mut [exec::Value]) -> exec::Result<Values> + 'static,
    ) -> Result {
        let ir = self.ir;
        let (mut args, types) = (self.regs(op.operands(ir)), self.tys_of(op.results(ir)));
        args.extend(op.regions(ir).iter().map(|&region| self.region_closure(region)));
        let results = self.native(&args, &types, run);
        self.define_all(op, &results)
    }

    /// Each operand becomes the result in its position. Integers are converted; nothing else can change.
    pub(crate) fn conversion_cast(&mut self, op: Op) -> Result {
        let ir = self.ir;
        ensure!(op.operands(ir).len() == op.results(ir).len(), "it does not pair each operand with one result");
        let mut results = Vec::new();
        for (&from, &to) in op.operands(ir).iter().zip(op.results(ir)) {
            let reg = self.reg(from);
            let is_memory = |value| matches!(self.ty_of(value), Ty::Memory(_));
            let elems = [from, to].map(|value| self.ty_of(value).elem());
            let result = match (elems, [is_memory(from), is_memory(to)]) {
                ([a, b], [c, d]) if a == b && c == d => reg,
                ([Some(exec::Elem::Int(_)), Some(exec::Elem::Int(_))], [false, false]) => {
                    self.convert(reg, sign_of(ir, from.ty(ir)), elem_of(ir, to.ty(ir))?)?
                }
                _ => bail!("there is no conversion from {} to {}", from.ty(ir).show(ir), to.ty(ir).show(ir)),
            };
            results.push(self.regroup(result, from.ty(ir), to.ty(ir))?);
        }
        self.define_all(op, &results)
    }

    /// Reshapes between two static shapes that differ.
    fn regroup(&mut self, reg: Reg, from: Type, to: Type) -> Result<Reg> {
        let ty = crate::ty_of(self.ir, to);
        Ok(match (crate::shape_of(self.ir, from), crate::shape_of(self.ir, to)) {
            (Ok(old), Ok(new)) if old != new => self.kernel([reg], ty, move |_, [tensor]| tensor.reshape(&new)),
            _ => reg,
        })
    }
}
