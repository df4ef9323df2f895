//! Writing a function.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::{Action, FuncId, Function, Label, Reg, Registers, Stmt, Ty, fast, fuse, liveness, sole_prim};
use crate::kernels::fusion::{Operation, Shapes};
use crate::prim::Op;
use crate::{
    Context, Elem, Order, Prim, Relation, Result, Scalar, Sign, Site, Tensor, Value, Values, View, ensure, fault,
};

/// Appends statements to one function.
///
/// Each statement defines new registers; only a [`variable`](Self::variable) or a parameter may be
/// [`assign`](Self::assign)ed. A value moves to its last reader, so an update there happens in place.
#[derive(Default)]
pub struct Builder {
    function: Function,
    labels: u32,
    site: Site,
}

/// Registers.
impl Builder {
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets where the faults of the statements that follow are reported. Returns the site until now.
    pub fn set_site(&mut self, site: Site) -> Site {
        std::mem::replace(&mut self.site, site)
    }

    /// Adds a parameter, at any time.
    pub fn param(&mut self, ty: Ty) -> Reg {
        let reg = self.variable(ty);
        self.function.params.push(reg);
        reg
    }

    /// A register to [`assign`](Self::assign) to.
    pub fn variable(&mut self, ty: Ty) -> Reg {
        self.function.registers.add(ty)
    }

    /// A register that always holds `value`, at no cost.
    pub fn constant(&mut self, value: impl Into<Value>) -> Reg {
        self.function.registers.add_constant(value.into())
    }

    /// An element that is poison or unwritten, for a native to fill with. It is held as a tensor, since one undefined
    /// scalar keeps all the scalar code of its function off the quick path.
    pub fn blank(&mut self, elem: Elem, state: crate::State) -> Reg {
        self.compute(&[], Ty::Tensor(elem), move |_, _| Ok(Tensor::blank(elem, state)))
    }

    /// A constant scalar: `value` wrapped or rounded to `elem`.
    pub fn int(&mut self, elem: Elem, value: i64) -> Reg {
        self.constant(Tensor::from(Scalar::from_i64(elem, value)))
    }

    /// A constant scalar: `value` rounded to `elem`.
    pub fn float(&mut self, elem: Elem, value: f64) -> Reg {
        self.constant(Tensor::from(Scalar::from_f64(elem, value)))
    }

    pub fn index(&mut self, value: i64) -> Reg {
        self.constant(Tensor::from(value))
    }

    pub fn ty(&self, reg: Reg) -> Ty {
        self.function.registers.ty(reg)
    }

    /// The element type of a scalar, a tensor or memory.
    pub fn elem(&self, reg: Reg) -> Result<Elem> {
        self.ty(reg).elem().ok_or_else(|| fault!("expected a value that has elements").at(self.site))
    }

    /// Copies all of `values` at once, so the two lists may overlap. Lists that differ in length are a fault.
    pub fn assign(&mut self, variables: &[Reg], values: &[Reg]) {
        let overlaps = |i: usize| values[i + 1..].contains(&variables[i]);
        if variables.len() != values.len() || values.len() > 16 || (0..values.len()).any(overlaps) {
            return self.push(Action::Assign, values, variables);
        }
        for (&variable, &value) in variables.iter().zip(values).filter(|(variable, value)| variable != value) {
            self.push(Action::Assign, &[value], &[variable]);
        }
    }

    /// A variable that starts as `value`.
    pub fn copy(&mut self, value: Reg) -> Reg {
        self.emit(Action::Assign, &[value], self.ty(value))
    }

    /// The number of statements so far.
    pub fn mark(&self) -> usize {
        self.function.stmts.len()
    }

    /// Forgets the statements since a [`mark`](Self::mark).
    pub fn rewind(&mut self, mark: usize) {
        self.function.stmts.truncate(mark);
    }

    fn push(&mut self, action: Action, args: &[Reg], results: &[Reg]) {
        let (args, results) = (args.into(), results.into());
        self.function.stmts.push(Stmt { action, args, results, dying: SmallVec::new(), site: self.site });
    }

    fn emit(&mut self, action: Action, args: &[Reg], ty: Ty) -> Reg {
        let result = self.variable(ty);
        self.push(action, args, &[result]);
        result
    }

    fn emit_many(&mut self, action: Action, args: &[Reg], types: &[Ty]) -> Vec<Reg> {
        let results: Vec<_> = types.iter().map(|&ty| self.variable(ty)).collect();
        self.push(action, args, &results);
        results
    }
}

/// Computing.
impl Builder {
    /// A primitive on each element. The operands have one shape when it runs, except that rank 0 repeats.
    pub fn prim(&mut self, prim: Prim, operands: &[Reg]) -> Result<Reg> {
        self.elementwise(prim, operands, Shapes::Equal)
    }

    /// As [`prim`](Self::prim), but the operands broadcast as in NumPy.
    pub fn prim_broadcast(&mut self, prim: Prim, operands: &[Reg]) -> Result<Reg> {
        self.elementwise(prim, operands, Shapes::Broadcast)
    }

    /// [`Prim::Convert`], unless `operand` already has the type.
    pub fn convert(&mut self, operand: Reg, sign: Sign, to: Elem) -> Result<Reg> {
        if self.elem(operand)? == to { Ok(operand) } else { self.prim(Prim::Convert(sign, to), &[operand]) }
    }

    fn op(&self, prim: Prim, operands: &[Reg]) -> Result<Op> {
        let inputs = operands.iter().map(|&operand| self.elem(operand)).collect::<Result<SmallVec<[_; 3]>>>()?;
        Op::new(prim, &inputs).map_err(|fault| fault.at(self.site))
    }

    fn elementwise(&mut self, prim: Prim, operands: &[Reg], shapes: Shapes) -> Result<Reg> {
        let op = self.op(prim, operands)?;
        let elem = op.output;
        Ok(if operands.iter().all(|&operand| matches!(self.ty(operand), Ty::Scalar(_))) {
            self.emit(Action::Prim(op.into()), operands, Ty::Scalar(elem))
        } else {
            self.emit(Action::Fusible(Operation::Prim(op, shapes).into()), operands, Ty::Tensor(elem))
        })
    }

    /// A broadcast, slice, transpose or reversal of a tensor: `pick` turns a view of all of it into that of the
    /// result, using the methods of [`View`] alone. A primitive reads through it without a copy.
    pub fn view(&mut self, tensor: Reg, pick: impl Fn(&View) -> Result<View> + 'static) -> Result<Reg> {
        let ty = Ty::Tensor(self.elem(tensor)?);
        Ok(self.emit(Action::Fusible(Operation::View(Rc::new(pick)).into()), &[tensor], ty))
    }

    /// Combines the elements along `axes`, starting from `init`: a scalar, or a tensor of the result's shape.
    pub fn reduce(&mut self, prim: Prim, tensor: Reg, init: Reg, axes: &[usize], order: Order) -> Result<Reg> {
        let op = self.op(prim, &[init, tensor])?;
        let elem = self.elem(init)?;
        ensure!(op.output == elem, "the primitive {prim:?} cannot reduce elements of {elem}");
        Ok(self.emit(
            Action::Fusible(Operation::Reduce(op, axes.into(), order).into()),
            &[tensor, init],
            Ty::Tensor(elem),
        ))
    }

    /// The element of a tensor or of memory at an index, whose coordinates are signed integer scalars.
    /// Loading from unwritten memory is a fault; an unwritten element of a tensor only moves.
    pub fn load(&mut self, from: Reg, index: &[Reg]) -> Result<Reg> {
        let ty = Ty::Scalar(self.elem(from)?);
        Ok(self.emit(Action::Load, &[&[from], index].concat(), ty))
    }

    pub fn store(&mut self, memory: Reg, index: &[Reg], element: Reg) {
        self.push(Action::Store, &[&[memory, element], index].concat(), &[]);
    }

    /// `tensor` with one element replaced.
    pub fn insert(&mut self, tensor: Reg, index: &[Reg], element: Reg) -> Reg {
        self.emit(Action::Insert, &[&[tensor, element], index].concat(), self.ty(tensor))
    }

    /// Runs Rust code, which gives a value for each of `results`. It may take its arguments, and may call those that
    /// are [`closure`](Self::closure)s. It pays for its own loops with [`Context::charge`].
    pub fn native(
        &mut self,
        args: &[Reg],
        results: &[Ty],
        run: impl Fn(&Context, &mut [Value]) -> Result<Values> + 'static,
    ) -> Vec<Reg> {
        self.emit_many(Action::Native(Box::new(run)), args, results)
    }

    /// [`native`](Self::native) with one result.
    pub fn compute<R: Into<Value>>(
        &mut self,
        args: &[Reg],
        result: Ty,
        run: impl Fn(&Context, &mut [Value]) -> Result<R> + 'static,
    ) -> Reg {
        self.emit(Action::Native(Box::new(move |cx, args| Ok(smallvec![run(cx, args)?.into()]))), args, result)
    }

    /// [`native`](Self::native) with no result.
    pub fn effect(&mut self, args: &[Reg], run: impl Fn(&Context, &mut [Value]) -> Result<()> + 'static) {
        self.native(args, &[], move |cx, args| run(cx, args).map(|()| Values::new()));
    }

    /// [`native`](Self::native) from a fixed number of tensors to one.
    pub fn kernel<const N: usize>(
        &mut self,
        args: [Reg; N],
        result: Ty,
        run: impl Fn(&Context, [Tensor; N]) -> Result<Tensor> + 'static,
    ) -> Reg {
        self.kernel_variadic(&args, result, move |cx, tensors| {
            run(cx, tensors.try_into().map_err(|_| fault!("expected {N} operands"))?)
        })
    }

    /// [`native`](Self::native) from any number of tensors to one.
    pub fn kernel_variadic(
        &mut self,
        args: &[Reg],
        result: Ty,
        run: impl Fn(&Context, Vec<Tensor>) -> Result<Tensor> + 'static,
    ) -> Reg {
        self.compute(args, result, move |cx, args| run(cx, Value::take_tensors(args)?))
    }

    /// Shows `value` to the [observer](Context::set_observer).
    pub fn observe(&mut self, tag: u32, value: Reg) {
        self.push(Action::Observe(tag), &[value], &[]);
    }
}

/// Control.
impl Builder {
    /// A label to [`place`](Self::place) once.
    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    /// Puts `label` here. The code before falls through to it.
    pub fn place(&mut self, label: Label) {
        self.push(Action::Place(label), &[], &[]);
    }

    pub fn jump(&mut self, target: Label) {
        self.push(Action::Jump(target), &[], &[]);
    }

    /// The condition is one integer. Poison is a fault.
    pub fn branch(&mut self, condition: Reg, if_true: Label, if_false: Label) {
        self.push(Action::Branch([if_true, if_false]), &[condition], &[]);
    }

    /// Jumps if `condition` is `expected`, and otherwise goes on.
    pub fn jump_if(&mut self, condition: Reg, expected: bool, target: Label) {
        let next = self.label();
        if expected {
            self.branch(condition, target, next)
        } else {
            self.branch(condition, next, target)
        }
        self.place(next);
    }

    /// Starts `for counter in (start..end).step_by(step)`, whose body lasts until [`end_loop`](Self::end_loop).
    /// The counter never wraps. A step that is not positive is a fault, unless the loop is empty.
    pub fn begin_loop(&mut self, [start, end, step]: [Reg; 3], sign: Sign) -> Result<Loop> {
        let (counter, body, exit) = (self.copy(start), self.label(), self.label());
        let runs = self.prim(Prim::Compare(Relation::LT, sign), &[start, end])?;
        self.jump_if(runs, false, exit);
        let zero = self.int(self.elem(step)?, 0);
        let advances = self.prim(Prim::Compare(Relation::GT, sign), &[step, zero])?;
        self.jump_if(advances, true, body);
        self.effect(&[step], |_, args| {
            Err(fault!(Undefined, "the step of a loop must be positive, but it is {}", args[0].as_tensor()?.get(0)?))
        });
        self.place(body);
        Ok(Loop { counter, end, step, body, exit })
    }

    pub fn end_loop(&mut self, Loop { counter, end, step, body, exit }: Loop) -> Result<()> {
        // The distance to the end is exact as an unsigned number.
        let left = self.prim(Prim::Sub, &[end, counter])?;
        let again = self.prim(Prim::Compare(Relation::GT, Sign::Unsigned), &[left, step])?;
        let add = self.op(Prim::Add, &[counter, step])?;
        self.push(Action::Prim(add.into()), &[counter, step], &[counter]);
        self.branch(again, body, exit);
        self.place(exit);
        Ok(())
    }

    pub fn ret(&mut self, values: &[Reg]) {
        self.push(Action::Return, values, &[]);
    }

    pub fn call(&mut self, callee: FuncId, args: &[Reg], results: &[Ty]) -> Vec<Reg> {
        self.emit_many(Action::Call(Some(callee)), args, results)
    }

    /// Calls a [`closure`](Self::closure).
    pub fn call_indirect(&mut self, callee: Reg, args: &[Reg], results: &[Ty]) -> Vec<Reg> {
        self.emit_many(Action::Call(None), &[&[callee], args].concat(), results)
    }

    /// A [`Closure`](crate::Closure), whose last parameters are bound to `captures`.
    pub fn closure(&mut self, function: FuncId, captures: &[Reg]) -> Reg {
        self.emit(Action::Closure(function), captures, Ty::Other)
    }

    /// The primitive that the function returns of its scalar parameters, in order, if it does nothing else.
    pub fn as_prim(&self) -> Option<Prim> {
        sole_prim(&self.function.params, &self.function.stmts)
    }

    pub(super) fn finish(self) -> Function {
        let Function { params, registers, stmts, .. } = self.function;
        let mut stmts = fuse::fuse(stmts, &registers);
        liveness::mark_dying(&mut stmts, registers.value_types.len(), self.labels as usize);
        resolve_labels(&mut stmts, self.labels as usize);
        let fast = fast::Code::select(&stmts, &registers);
        Function { params, registers, stmts, fast }
    }
}

/// A counted loop that is being built.
#[must_use]
pub struct Loop {
    /// Only meaningful in the body.
    pub counter: Reg,
    end: Reg,
    step: Reg,
    body: Label,
    exit: Label,
}

/// Removes the places, and makes each label the position of its statement.
fn resolve_labels(stmts: &mut Vec<Stmt>, labels: usize) {
    let (mut positions, mut next) = (vec![u32::MAX; labels], 0);
    stmts.retain(|stmt| match stmt.action {
        Action::Place(label) => {
            positions[label.0 as usize] = next;
            false
        }
        _ => {
            next += 1;
            true
        }
    });
    for target in stmts.iter_mut().flat_map(|stmt| stmt.action.targets()) {
        target.0 = positions[target.0 as usize];
    }
}

impl Registers {
    fn add(&mut self, ty: Ty) -> Reg {
        match ty {
            Ty::Scalar(elem) if elem.is_word() => {
                self.word_types.push(elem);
                self.initial.push_word(0, crate::State::Defined)
            }
            _ => {
                self.value_types.push(ty);
                self.initial.push_value(Value::Token)
            }
        }
    }

    fn add_constant(&mut self, value: Value) -> Reg {
        if let Some(word) = value.as_word() {
            self.word_types.push(word.elem);
            return self.initial.push_word(word.bits, word.state);
        }
        self.value_types.push(match &value {
            Value::Tensor(tensor) if tensor.rank() == 0 => Ty::Scalar(tensor.elem()),
            Value::Tensor(tensor) => Ty::Tensor(tensor.elem()),
            Value::Memory(memory) => Ty::Memory(memory.elem()),
            _ => Ty::Other,
        });
        self.initial.push_value(value)
    }
}
