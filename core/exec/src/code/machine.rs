//! The interpreter: every statement in full, and calls on a stack of its own.

use std::rc::Rc;

use smallvec::smallvec;

use super::{Action, Closure, Frame, FuncId, Function, Program, Reg, Stmt};
use crate::{Context, Indices, Result, Value, Values, ensure, fault};

/// How many machines may run inside one another, through natives that call closures. Each uses the real stack.
const MAX_NESTING: u32 = 48;
/// The steps that a statement takes when it has no fast form.
const STATEMENT_COST: u64 = 12;

struct Activation<'a> {
    function: &'a Function,
    frame: Frame,
    /// The statement that is running.
    position: usize,
}

struct Machine<'a> {
    cx: &'a Context,
    program: &'a Rc<Program>,
    current: Activation<'a>,
    callers: Vec<Activation<'a>>,
    stack_bytes: usize,
}

pub(super) fn run(cx: &Context, program: &Rc<Program>, id: FuncId, mut args: Values) -> Result<Values> {
    ensure!(cx.nesting.get() < MAX_NESTING, Limit, "regions call each other more than {MAX_NESTING} deep");
    let current = Activation::new(cx, program.function(id)?, &mut args)?;
    let mut machine = Machine { cx, program, current, callers: Vec::new(), stack_bytes: 0 };
    cx.nesting.update(|depth| depth + 1);
    let results = machine.run().map_err(|fault| {
        let stack = [&machine.current].into_iter().chain(machine.callers.iter().rev());
        let stmts = stack.filter_map(|call| call.function.stmts.get(call.position));
        stmts.fold(fault, |fault, stmt| match stmt.action {
            Action::Fused(_) => fault.at(stmt.site),
            _ => fault.through(stmt.site),
        })
    });
    cx.nesting.update(|depth| depth - 1);
    machine.current.release(cx);
    results
}

impl<'a> Activation<'a> {
    fn new(cx: &Context, function: &'a Function, args: &mut [Value]) -> Result<Self> {
        function.check_arity(args.len())?;
        cx.charge(STATEMENT_COST + function.registers.initial.bytes() as u64 / 128)?;
        let mut frame = cx.spare_frames.borrow_mut().pop().unwrap_or_default();
        frame.copy_from(&function.registers.initial);
        let mut call = Self { function, frame, position: 0 };
        call.set_all(&function.params, args)?;
        Ok(call)
    }

    fn release(mut self, cx: &Context) {
        self.frame.values.clear();
        let mut spare = cx.spare_frames.borrow_mut();
        if spare.len() < 64 {
            spare.push(self.frame);
        }
    }

    fn set_all(&mut self, regs: &[Reg], values: &mut [Value]) -> Result<()> {
        ensure!(regs.len() == values.len(), "expected {} values, but got {}", regs.len(), values.len());
        let registers = &self.function.registers;
        regs.iter().zip(values).try_for_each(|(&reg, value)| self.frame.set(registers, reg, std::mem::take(value)))
    }

    /// Completes the running statement.
    fn advance(&mut self, results: &mut [Value]) -> Result<()> {
        self.set_all(&self.function.stmts[self.position].results, results)?;
        self.position += 1;
        Ok(())
    }
}

impl<'a> Machine<'a> {
    fn run(&mut self) -> Result<Values> {
        let mut args = Values::new();
        loop {
            let Activation { function, ref mut frame, ref mut position } = self.current;
            if frame.all_words_defined() {
                function.fast.run(self.cx, frame, position)?;
            }
            let stmt = function.stmts.get(*position).ok_or_else(|| fault!("the function ends without returning"))?;
            self.cx.charge(STATEMENT_COST + stmt.args.len() as u64)?;
            args.clear();
            stmt.args.iter().for_each(|&reg| args.push(frame.get(&function.registers, reg)));
            stmt.dying.iter().for_each(|reg| frame.values[reg.index()] = Value::Token);
            match stmt.action {
                Action::Jump(target) => *position = target.0 as usize,
                Action::Branch(targets) => {
                    args[0]
                        .as_tensor()?
                        .require_defined()
                        .map_err(|fault| fault!(Undefined, "{fault} to branch on"))?;
                    *position = targets[usize::from(!args[0].as_tensor()?.to_bool()?)].0 as usize;
                }
                Action::Call(Some(callee)) => self.enter(callee, &mut args)?,
                Action::Call(None) => {
                    let callee = args.remove(0);
                    let callee = callee.as_function()?;
                    ensure!(Rc::ptr_eq(&callee.program, self.program), "the callee belongs to another program");
                    args.extend(callee.captures.iter().cloned());
                    self.enter(callee.id, &mut args)?;
                }
                Action::Return => {
                    let Some(caller) = self.callers.pop() else { return Ok(args) };
                    self.stack_bytes -= self.current.frame.bytes();
                    std::mem::replace(&mut self.current, caller).release(self.cx);
                    self.current.advance(&mut args)?;
                }
                Action::Assign => self.current.advance(&mut args)?,
                _ => {
                    let mut results = self.compute(stmt, &mut args)?;
                    args.clear();
                    self.current.advance(&mut results)?;
                }
            }
        }
    }

    fn enter(&mut self, callee: FuncId, args: &mut [Value]) -> Result<()> {
        let limit = self.cx.limits().call_depth;
        ensure!(self.callers.len() < limit as usize, Limit, "calls are nested deeper than the limit of {limit}");
        let function: &'a Function = self.program.function(callee)?;
        self.stack_bytes = self.cx.reserve(self.stack_bytes + function.registers.initial.bytes(), 1)?;
        let callee = Activation::new(self.cx, function, args)?;
        self.callers.push(std::mem::replace(&mut self.current, callee));
        Ok(())
    }

    /// The results of a statement that does not transfer control.
    fn compute(&self, stmt: &Stmt, args: &mut [Value]) -> Result<Values> {
        let cx = self.cx;
        let index = |coordinates: &[Value]| -> Result<Indices> {
            coordinates.iter().map(|coordinate| coordinate.as_tensor()?.to_index()).collect()
        };
        let result = match (&stmt.action, args) {
            (Action::Prim(op), args) => {
                cx.charge(op.cost(1))?;
                op.element(&args.iter_mut().map(Value::take_tensor).collect::<Result<smallvec::SmallVec<[_; 3]>>>()?)?
            }
            (Action::Fused(fusion), args) => fusion.run(cx, args)?,
            (Action::Native(run), args) => return run(cx, args),
            (Action::Load, [Value::Memory(memory), at @ ..]) => memory.load(&index(at)?)?,
            (Action::Load, [tensor, at @ ..]) => {
                let tensor = tensor.as_tensor()?;
                tensor.element(tensor.view().position(&index(at)?)?)?
            }
            (Action::Store, [memory, element, at @ ..]) => {
                return memory.as_memory()?.store(cx, &index(at)?, element.as_tensor()?).map(|()| Values::new());
            }
            (Action::Insert, [tensor, element, at @ ..]) => {
                let mut tensor = tensor.take_tensor()?;
                tensor.set(cx, tensor.view().position(&index(at)?)?, element.as_tensor()?)?;
                tensor
            }
            (&Action::Observe(tag), [value]) => {
                cx.observe(tag, value);
                return Ok(Values::new());
            }
            (&Action::Closure(id), captures) => {
                let captures = captures.iter_mut().map(std::mem::take).collect();
                return Ok(smallvec![Value::Function(Rc::new(Closure {
                    program: self.program.clone(),
                    id,
                    captures
                }))]);
            }
            _ => return Err(fault!("the statement was not prepared to run")),
        };
        Ok(smallvec![result.into()])
    }
}
