//! Register code: how it is built, prepared and run.

mod access;
mod builder;
mod fast;
mod frame;
mod fuse;
mod liveness;
mod machine;
mod words;

use std::fmt;
use std::rc::Rc;

pub use builder::{Builder, Loop};
pub(crate) use frame::Frame;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
pub(crate) use words::WordFunction;

use crate::kernels::fusion::{Fusion, Operation};
use crate::prim::Op;
use crate::{Context, Elem, Prim, Result, Site, Tensor, Value, Values, ensure, fault, kernels};

/// What is known of a register before the program runs.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Ty {
    /// A tensor of rank 0.
    Scalar(Elem),
    /// A tensor of any shape.
    Tensor(Elem),
    Memory(Elem),
    /// Any value.
    Other,
}

impl Ty {
    pub const BOOL: Self = Self::Scalar(Elem::BOOL);
    pub const INDEX: Self = Self::Scalar(Elem::INDEX);

    pub fn elem(self) -> Option<Elem> {
        match self {
            Self::Scalar(elem) | Self::Tensor(elem) | Self::Memory(elem) => Some(elem),
            Self::Other => None,
        }
    }
}

/// A register of the [`Builder`] that made it. A frame has two files of them: bare words, for the scalars that fit,
/// and values.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Reg(u32);

impl Reg {
    fn new(index: usize, is_word: bool) -> Self {
        Self((index as u32) << 1 | u32::from(is_word))
    }

    #[inline]
    fn is_word(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline]
    fn index(self) -> usize {
        (self.0 >> 1) as usize
    }
}

/// A place in the code of the [`Builder`] that made it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Label(u32);

/// A function of a [`Program`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct FuncId(u32);

type NativeFn = Box<dyn Fn(&Context, &mut [Value]) -> Result<Values>>;

struct Stmt {
    action: Action,
    args: SmallVec<[Reg; 4]>,
    results: SmallVec<[Reg; 4]>,
    /// The value registers among `args` whose contents nothing later reads. They move instead of being cloned.
    dying: SmallVec<[Reg; 4]>,
    site: Site,
}

enum Action {
    /// A primitive on scalars.
    Prim(Box<Op>),
    /// Work on tensors, which becomes part of a `Fused` before it runs.
    Fusible(Box<Operation>),
    Fused(Box<Fusion>),
    Native(NativeFn),
    Assign,
    Load,
    Store,
    Insert,
    Observe(u32),
    Closure(FuncId),
    /// Calls the function, or else the first argument.
    Call(Option<FuncId>),
    Return,
    /// Where a label is. Gone before the code runs, when a [`Label`] becomes the position of a statement.
    Place(Label),
    Jump(Label),
    Branch([Label; 2]),
}

impl Action {
    fn targets(&mut self) -> &mut [Label] {
        match self {
            Self::Jump(target) => std::slice::from_mut(target),
            Self::Branch(targets) => targets,
            _ => &mut [],
        }
    }

    fn ends_block(&self) -> bool {
        matches!(self, Self::Jump(_) | Self::Branch(_) | Self::Return)
    }
}

/// The registers of a function, and what they hold on entry.
#[derive(Default)]
struct Registers {
    word_types: Vec<Elem>,
    value_types: Vec<Ty>,
    initial: Frame,
}

impl Registers {
    fn ty(&self, reg: Reg) -> Ty {
        if reg.is_word() { Ty::Scalar(self.word_types[reg.index()]) } else { self.value_types[reg.index()] }
    }
}

#[derive(Default)]
struct Function {
    params: Vec<Reg>,
    registers: Registers,
    stmts: Vec<Stmt>,
    /// For each statement, its common case in a form that is quick to run.
    fast: fast::Code,
}

/// Functions that may call each other.
#[derive(Default)]
pub struct Program {
    functions: Vec<Option<Function>>,
}

impl Program {
    /// Names a function, so that it can be called before it is defined.
    pub fn declare(&mut self) -> FuncId {
        self.functions.push(None);
        FuncId(self.functions.len() as u32 - 1)
    }

    pub fn define(&mut self, id: FuncId, body: Builder) {
        self.functions[id.0 as usize] = Some(body.finish());
    }

    pub fn add(&mut self, body: Builder) -> FuncId {
        let id = self.declare();
        self.define(id, body);
        id
    }

    pub fn call(self: &Rc<Self>, cx: &Context, id: FuncId, args: impl IntoIterator<Item = Value>) -> Result<Values> {
        machine::run(cx, self, id, args.into_iter().collect())
    }

    fn function(&self, id: FuncId) -> Result<&Function> {
        self.functions.get(id.0 as usize).and_then(Option::as_ref).ok_or_else(|| fault!("the callee has no body"))
    }
}

/// A function as a value, with the values that follow the arguments of each call.
pub struct Closure {
    program: Rc<Program>,
    id: FuncId,
    captures: Values,
}

impl Closure {
    pub fn call(&self, cx: &Context, args: impl IntoIterator<Item = Value>) -> Result<Values> {
        self.program.call(cx, self.id, args.into_iter().chain(self.captures.iter().cloned()))
    }

    /// As [`call`](Self::call), where every argument and result is a tensor.
    pub fn call_tensors(&self, cx: &Context, args: impl IntoIterator<Item = Tensor>) -> Result<Vec<Tensor>> {
        self.call(cx, args.into_iter().map(Value::from))?.iter_mut().map(Value::take_tensor).collect()
    }

    /// Calls a function that gives one `i1`.
    pub fn test(&self, cx: &Context, args: impl IntoIterator<Item = Tensor>) -> Result<bool> {
        match &self.call(cx, args.into_iter().map(Value::from))?[..] {
            [result] => result.as_tensor()?.to_bool(),
            results => Err(fault!("expected one result, but got {}", results.len())),
        }
    }

    /// As [`Builder::as_prim`].
    pub fn as_prim(&self) -> Option<Prim> {
        let function = self.program.function(self.id).ok().filter(|_| self.captures.is_empty())?;
        sole_prim(&function.params, &function.stmts)
    }

    /// The position of the parameter that the function returns, if it does nothing else.
    pub(crate) fn as_projection(&self) -> Option<usize> {
        let function = self.program.function(self.id).ok()?;
        let [Stmt { action: Action::Return, args, .. }] = &function.stmts[..] else { return None };
        function.params.iter().position(|&param| args[..] == [param])
    }

    /// Runs a function of scalars on all the elements of `args` at once, if it is made of primitives alone.
    /// A result that depends on no argument is a scalar.
    pub(crate) fn call_elementwise(&self, cx: &Context, args: &[Tensor]) -> Result<Option<Vec<Tensor>>> {
        let function = self.program.function(self.id)?;
        let Some((end @ Stmt { action: Action::Return, .. }, body)) = function.stmts.split_last() else {
            return Ok(None);
        };
        let scalars_only = function.params.iter().all(|&param| matches!(function.registers.ty(param), Ty::Scalar(_)));
        if !scalars_only || !body.iter().all(|stmt| matches!(stmt.action, Action::Prim(_))) {
            return Ok(None);
        }
        function.check_arity(args.len() + self.captures.len())?;
        let given = args.iter().cloned().map(Value::from).chain(self.captures.iter().cloned());
        let mut values: FxHashMap<Reg, Value> = function.params.iter().copied().zip(given).collect();
        let read = |values: &FxHashMap<Reg, Value>, regs: &[Reg]| -> Result<Vec<Tensor>> {
            let constant = |reg| function.registers.initial.get(&function.registers, reg);
            regs.iter().map(|&reg| values.get(&reg).cloned().unwrap_or_else(|| constant(reg)).take_tensor()).collect()
        };
        for stmt in body {
            if let Action::Prim(op) = &stmt.action {
                let operands = read(&values, &stmt.args)?;
                let result = kernels::elementwise(cx, op.prim, &operands.iter().collect::<Vec<_>>());
                values.insert(stmt.results[0], result.map_err(|fault| fault.at(stmt.site))?.into());
            }
        }
        read(&values, &end.args).map(Some)
    }
}

impl Function {
    fn check_arity(&self, given: usize) -> Result<()> {
        ensure!(given == self.params.len(), "the function takes {} arguments, but got {given}", self.params.len());
        Ok(())
    }
}

fn sole_prim(params: &[Reg], stmts: &[Stmt]) -> Option<Prim> {
    let [first @ Stmt { action: Action::Prim(op), .. }, end @ Stmt { action: Action::Return, .. }] = stmts else {
        return None;
    };
    let swapped = op.prim.is_commutative() && first.args.iter().rev().eq(params);
    (end.args == first.results && (first.args[..] == *params || swapped)).then_some(op.prim)
}

impl fmt::Debug for Closure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.id.fmt(f)
    }
}
