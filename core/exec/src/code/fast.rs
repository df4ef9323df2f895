//! The inner loop of scalar code. An instruction handles the common case of the statement at its position, on words
//! that are all defined. In any other case it changes nothing, and the machine runs the statement in full.

use rustc_hash::FxHashMap;

use super::access::{Access, Elements, MAX_RANK, with_windows};
use super::{Action, Frame, Reg, Registers, Stmt, Ty};
use crate::prim::{Op, WordFn};
use crate::{Context, Elem, Prim, Result};

/// The position of a register in its file.
pub(super) type Slot = u32;

#[rustfmt::skip]
#[repr(u8)]
enum Instr {
    Slow,
    Move { to: Slot, from: Slot },
    MoveValue { to: Slot, from: Slot },
    Word { function: WordFn, to: Slot, args: [Slot; 3] },
    Op { op: Box<Op>, cost: i32, to: Slot, args: [Slot; 3] },
    AddI64 { to: Slot, args: [Slot; 2] },
    MulI64 { to: Slot, args: [Slot; 2] },
    AddF32 { to: Slot, args: [Slot; 2] },
    MulF32 { to: Slot, args: [Slot; 2] },
    Load { to: Slot, from: Access },
    Store { element: Slot, to: Access },
    /// Updates a tensor that dies here, and moves it to `result`.
    Insert { result: Slot, element: Slot, to: Access },
    Jump(u32),
    Branch { condition: Slot, targets: [u32; 2] },
    /// The four statements with which [`end_loop`](super::Builder::end_loop) steps an `index`.
    Repeat { counter: Slot, end: Slot, step: Slot, targets: [u32; 2] },
}

#[derive(Default)]
pub(super) struct Code {
    /// One for each statement.
    instrs: Vec<Instr>,
    /// The value registers that are loaded from or stored to.
    accessed: Vec<Slot>,
}

struct Selector<'a> {
    registers: &'a Registers,
    accessed: Vec<Slot>,
    windows: FxHashMap<Slot, u32>,
}

fn word(reg: Reg) -> Option<Slot> {
    reg.is_word().then_some(reg.index() as Slot)
}

fn value(reg: Reg) -> Option<Slot> {
    (!reg.is_word()).then_some(reg.index() as Slot)
}

impl Selector<'_> {
    /// Only `end_loop` writes a primitive's result over its operand, and nothing else reads its temporaries.
    fn repeat(stmts: &[Stmt]) -> Option<Instr> {
        let [left, _, add, branch, ..] = stmts else { return None };
        let (Action::Prim(op), Action::Branch(targets)) = (&add.action, &branch.action) else { return None };
        (op.output == Elem::I64 && add.results[0] == add.args[0]).then(|| {
            let [counter, end, step] = [add.args[0], left.args[0], add.args[1]].map(|reg| reg.index() as Slot);
            Instr::Repeat { counter, end, step, targets: targets.map(|target| target.0) }
        })
    }

    fn access(&mut self, whole: Reg, index: &[Reg], element: Reg) -> Option<Access> {
        let (registers, value, mut coordinates) = (self.registers, value(whole)?, [0; MAX_RANK]);
        (registers.ty(element).elem() == registers.ty(whole).elem()).then_some(())?;
        for (at, &reg) in index.iter().enumerate() {
            *coordinates.get_mut(at)? = word(reg).filter(|_| registers.ty(reg) == Ty::INDEX)?;
        }
        let window = *self.windows.entry(value).or_insert_with(|| {
            self.accessed.push(value);
            self.accessed.len() as u32 - 1
        });
        Some(Access { value, window, rank: index.len() as u32, coordinates })
    }

    fn prim(op: &Op, args: &[Reg], to: Slot) -> Option<Instr> {
        let arg = |at: usize| word(args[at.min(args.len() - 1)]);
        let (args, all) = ([arg(0)?, arg(1)?], [arg(0)?, arg(1)?, arg(2)?]);
        Some(match (op.prim, op.output, op.word_fn()) {
            (Prim::Add, Elem::I64, _) => Instr::AddI64 { to, args },
            (Prim::Mul, Elem::I64, _) => Instr::MulI64 { to, args },
            (Prim::Add, Elem::F32, _) => Instr::AddF32 { to, args },
            (Prim::Mul, Elem::F32, _) => Instr::MulF32 { to, args },
            (.., Some(function)) => Instr::Word { function, to, args: all },
            (.., None) => Instr::Op { op: op.clone().into(), cost: 4 + op.cost(1) as i32, to, args: all },
        })
    }

    fn statement(&mut self, stmt: &Stmt) -> Option<Instr> {
        let ty = |reg| self.registers.ty(reg);
        Some(match (&stmt.action, &stmt.args[..], &stmt.results[..]) {
            (Action::Assign, &[from], &[to]) if ty(from) == ty(to) => match stmt.dying[..] {
                [] => Instr::Move { to: word(to)?, from: word(from)? },
                _ => Instr::MoveValue { to: value(to)?, from: value(from)? },
            },
            (Action::Prim(op), args, &[to]) => Self::prim(op, args, word(to)?)?,
            (Action::Load, &[from, ref at @ ..], &[to]) => {
                Instr::Load { to: word(to)?, from: self.access(from, at, to)? }
            }
            (Action::Store, &[memory, element, ref at @ ..], _) if matches!(ty(memory), Ty::Memory(_)) => {
                Instr::Store { element: word(element)?, to: self.access(memory, at, element)? }
            }
            (Action::Insert, &[tensor, element, ref at @ ..], &[result]) if stmt.dying.contains(&tensor) => {
                Instr::Insert { result: value(result)?, element: word(element)?, to: self.access(tensor, at, element)? }
            }
            (Action::Jump(target), ..) => Instr::Jump(target.0),
            (Action::Branch(targets), &[condition], _) if ty(condition) == Ty::BOOL => {
                Instr::Branch { condition: word(condition)?, targets: targets.map(|target| target.0) }
            }
            _ => return None,
        })
    }
}

impl Code {
    pub fn select(stmts: &[Stmt], registers: &Registers) -> Self {
        let mut selector = Selector { registers, accessed: Vec::new(), windows: FxHashMap::default() };
        let select = |at: usize| {
            Selector::repeat(&stmts[at..]).or_else(|| selector.statement(&stmts[at])).unwrap_or(Instr::Slow)
        };
        Self { instrs: (0..stmts.len()).map(select).collect(), accessed: selector.accessed }
    }

    /// Runs from `position` up to the first statement that needs the machine.
    #[inline]
    pub fn run(&self, cx: &Context, frame: &mut Frame, position: &mut usize) -> Result<()> {
        // Windows are worth their making after this many steps. In them, the budget is checked after the second number.
        let (warm, long) = (256 + 16 * self.accessed.len().min(1 << 20) as i32, 1 << 20);
        loop {
            let left = execute(&self.instrs, &mut frame.words, &mut frame.values[..], position, warm);
            cx.charge((warm - left) as u64)?;
            if left >= 0 {
                return Ok(());
            }
            let mut left = long;
            with_windows(&frame.values, &self.accessed, |windows| {
                left = execute(&self.instrs, &mut frame.words, windows, position, long);
            });
            cx.charge((long - left) as u64)?;
        }
    }
}

/// Runs until a statement needs more than `elements` can do, or a jump takes `fuel` below zero. Returns what is left.
#[inline(never)]
fn execute<E: Elements + ?Sized>(
    code: &[Instr],
    words: &mut [u64],
    elements: &mut E,
    position: &mut usize,
    fuel: i32,
) -> i32 {
    // Each statement costs one. The fuel is `limit - at`, so that only a jump has to count.
    let (mut at, mut limit) = (*position, fuel.wrapping_add(*position as i32));
    let single = |bits: u64| f32::from_bits(bits as u32);
    macro_rules! or_leave {
        ($attempt:expr) => {
            match $attempt {
                Some(done) => done,
                None => break,
            }
        };
    }
    macro_rules! word {
        ($slot:expr) => {
            words[$slot as usize]
        };
    }
    macro_rules! go_to {
        ($target:expr) => {{
            let fuel = limit.wrapping_sub(at as i32) - 1;
            (at, limit) = ($target as usize, fuel.wrapping_add($target as i32));
            if fuel < 0 { break } else { continue }
        }};
    }
    while let Some(instr) = code.get(at) {
        match *instr {
            Instr::Slow => break,
            Instr::Move { to, from } => word!(to) = word!(from),
            Instr::MoveValue { to, from } => {
                let values = or_leave!(elements.values());
                values[to as usize] = std::mem::take(&mut values[from as usize]);
            }
            Instr::Word { function, to, args: [a, b, c] } => {
                word!(to) = or_leave!(function(word!(a), word!(b), word!(c)))
            }
            Instr::Op { ref op, cost, to, args } => {
                word!(to) = or_leave!(op.word(args.map(|slot| word!(slot))));
                limit = limit.wrapping_sub(cost);
                go_to!(at + 1)
            }
            Instr::AddI64 { to, args: [a, b] } => word!(to) = word!(a).wrapping_add(word!(b)),
            Instr::MulI64 { to, args: [a, b] } => word!(to) = word!(a).wrapping_mul(word!(b)),
            Instr::AddF32 { to, args: [a, b] } => word!(to) = (single(word!(a)) + single(word!(b))).to_bits().into(),
            Instr::MulF32 { to, args: [a, b] } => word!(to) = (single(word!(a)) * single(word!(b))).to_bits().into(),
            Instr::Load { to, ref from } => word!(to) = or_leave!(elements.load(words, from)),
            Instr::Store { element, ref to } => or_leave!(elements.store(words, to, word!(element))),
            Instr::Insert { result, element, ref to } => {
                or_leave!(elements.store(words, to, word!(element)));
                let values = or_leave!(elements.values());
                values[result as usize] = std::mem::take(&mut values[to.value as usize]);
            }
            Instr::Jump(target) => go_to!(target),
            Instr::Branch { condition, targets: [target, _] } if word!(condition) != 0 => go_to!(target),
            Instr::Branch { targets: [_, target], .. } => go_to!(target),
            Instr::Repeat { counter, end, step, targets: [body, exit] } => {
                let (now, step) = (word!(counter), word!(step));
                word!(counter) = now.wrapping_add(step);
                if word!(end).wrapping_sub(now) > step { go_to!(body) } else { go_to!(exit) }
            }
        }
        at += 1;
    }
    *position = at;
    limit.wrapping_sub(at as i32)
}
