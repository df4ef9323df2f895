//! The inner loop of scalar code. An instruction handles the common case of the statement at its position, on words
//! that are all defined. In any other case it changes nothing, and the machine runs the statement in full.

use super::{Action, Frame, Reg, Registers, Stmt, Ty};
use crate::prim::WordFn;
use crate::{Context, Elem, Owner, Prim, Result, Value, View};

/// The position of a register in its file.
type Slot = u32;

/// The `index` words of up to four coordinates.
#[derive(Clone, Copy)]
pub(super) struct Index {
    rank: u8,
    slots: [Slot; 4],
}

#[repr(u8)]
pub(super) enum Instr {
    Slow,
    Move {
        to: Slot,
        from: Slot,
    },
    MoveValue {
        to: Slot,
        from: Slot,
    },
    Word {
        function: WordFn,
        to: Slot,
        args: [Slot; 3],
    },
    AddI64 {
        to: Slot,
        args: [Slot; 2],
    },
    AddF32 {
        to: Slot,
        args: [Slot; 2],
    },
    MulF32 {
        to: Slot,
        args: [Slot; 2],
    },
    Load {
        to: Slot,
        from: Slot,
        index: Index,
    },
    Store {
        memory: Slot,
        element: Slot,
        index: Index,
    },
    /// Updates a tensor that dies here, and moves it to `to`.
    Insert {
        to: Slot,
        tensor: Slot,
        element: Slot,
        index: Index,
    },
    Jump(u32),
    /// The four statements with which [`end_loop`](super::Builder::end_loop) steps an `index`.
    Repeat {
        counter: Slot,
        end: Slot,
        step: Slot,
        targets: [u32; 2],
    },
    Branch {
        condition: Slot,
        targets: [u32; 2],
    },
}

pub(super) fn select(stmts: &[Stmt], registers: &Registers) -> Vec<Instr> {
    let select = |at: usize| select_repeat(&stmts[at..]).or_else(|| select_one(&stmts[at], registers));
    (0..stmts.len()).map(|at| select(at).unwrap_or(Instr::Slow)).collect()
}

/// Only `end_loop` writes a primitive's result over its operand, and nothing else reads its temporaries.
fn select_repeat(stmts: &[Stmt]) -> Option<Instr> {
    let [left, _, add @ Stmt { action: Action::Prim(op), .. }, Stmt { action: Action::Branch(targets), .. }, ..] =
        stmts
    else {
        return None;
    };
    (op.output == Elem::I64 && add.results[0] == add.args[0]).then(|| {
        let [counter, end, step] = [add.args[0], left.args[0], add.args[1]].map(|reg| reg.index() as Slot);
        Instr::Repeat { counter, end, step, targets: targets.map(|target| target.0) }
    })
}

fn select_one(stmt: &Stmt, registers: &Registers) -> Option<Instr> {
    let word = |reg: Reg| reg.is_word().then_some(reg.index() as Slot);
    let value = |reg: Reg| (!reg.is_word()).then_some(reg.index() as Slot);
    let index = |coordinates: &[Reg]| {
        let mut slots = [0; 4];
        for (at, &reg) in coordinates.iter().enumerate() {
            *slots.get_mut(at)? = word(reg).filter(|_| registers.ty(reg) == Ty::INDEX)?;
        }
        Some(Index { rank: coordinates.len() as u8, slots })
    };
    let element_of =
        |element: Reg, whole: Reg| word(element).filter(|_| registers.ty(element).elem() == registers.ty(whole).elem());
    Some(match (&stmt.action, &stmt.args[..], &stmt.results[..]) {
        (Action::Assign, &[from], &[to]) if registers.ty(from) == registers.ty(to) => match stmt.dying[..] {
            [] => Instr::Move { to: word(to)?, from: word(from)? },
            _ => Instr::MoveValue { to: value(to)?, from: value(from)? },
        },
        (Action::Prim(op), args, &[to]) => {
            let arg = |at: usize| word(args[at.min(args.len() - 1)]);
            let (to, args) = (word(to)?, [arg(0)?, arg(1)?]);
            match (op.prim, op.output) {
                (Prim::Add, Elem::I64) => Instr::AddI64 { to, args },
                (Prim::Add, Elem::F32) => Instr::AddF32 { to, args },
                (Prim::Mul, Elem::F32) => Instr::MulF32 { to, args },
                _ => Instr::Word { function: op.word_fn(), to, args: [args[0], args[1], arg(2)?] },
            }
        }
        (Action::Load, &[from, ref at @ ..], &[to]) => {
            Instr::Load { to: word(to)?, from: value(from)?, index: index(at)? }
        }
        (Action::Store, &[memory, element, ref at @ ..], _) => {
            Instr::Store { memory: value(memory)?, element: element_of(element, memory)?, index: index(at)? }
        }
        (Action::Insert, &[tensor, element, ref at @ ..], &[to]) if stmt.dying.contains(&tensor) => Instr::Insert {
            to: value(to)?,
            tensor: value(tensor)?,
            element: element_of(element, tensor)?,
            index: index(at)?,
        },
        (Action::Jump(target), ..) => Instr::Jump(target.0),
        (Action::Branch(targets), &[condition], _) if registers.ty(condition) == Ty::BOOL => {
            Instr::Branch { condition: word(condition)?, targets: targets.map(|target| target.0) }
        }
        _ => return None,
    })
}

impl Index {
    /// Folds each axis and its coordinate into a position, if all are in bounds. Unrolled, as it is most of a load.
    #[inline(always)]
    fn fold(
        &self,
        words: &[u64],
        shape: &[usize],
        start: usize,
        next: impl Fn(usize, usize, usize) -> usize,
    ) -> Option<usize> {
        let step = |position: usize, axis: usize| {
            let at = *words.get(self.slots[axis] as usize)?;
            (at < shape[axis] as u64).then(|| next(position, axis, at as usize))
        };
        match (self.rank, shape.len()) {
            (2, 2) => step(step(start, 0)?, 1),
            (1, 1) => step(start, 0),
            (rank, len) if usize::from(rank) == len => (0..len).try_fold(start, step),
            _ => None,
        }
    }

    #[inline(always)]
    fn in_shape(&self, words: &[u64], shape: &[usize]) -> Option<usize> {
        self.fold(words, shape, 0, |position, axis, at| position * shape[axis] + at)
    }

    #[inline(always)]
    fn in_view(&self, words: &[u64], view: &View) -> Option<usize> {
        let (start, strides) = (view.offset() as usize, view.strides());
        self.fold(words, view.shape(), start, |position, axis, at| {
            position.wrapping_add_signed(at as isize * strides[axis])
        })
    }
}

#[inline(always)]
fn load(words: &[u64], from: &Value, index: &Index) -> Option<u64> {
    match from {
        Value::Memory(memory) => memory.allocation.contents.borrow().defined_word(index.in_view(words, &memory.view)?),
        Value::Tensor(tensor) => tensor.defined_word(index.in_shape(words, tensor.shape())?),
        _ => None,
    }
}

#[inline(always)]
fn store(words: &[u64], into: &mut Value, index: &Index, bits: u64) -> Option<()> {
    match into {
        Value::Memory(memory) if memory.allocation.owner != Owner::Constant => {
            memory.allocation.contents.borrow_mut().set_word(index.in_view(words, &memory.view)?, bits)
        }
        Value::Tensor(tensor) => tensor.set_word(index.in_shape(words, tensor.shape())?, bits),
        _ => None,
    }
}

/// Runs from `position` up to the first statement that needs the machine.
#[inline(never)]
pub(super) fn run(cx: &Context, code: &[Instr], frame: &mut Frame, position: &mut usize) -> Result<()> {
    let (words, values) = (&mut frame.words[..], &mut frame.values[..]);
    let (mut at, mut paid_until) = (*position, *position);
    let single = |bits: u64| f32::from_bits(bits as u32);
    macro_rules! word {
        ($slot:expr) => {
            words[$slot as usize]
        };
    }
    macro_rules! or_leave {
        ($attempt:expr) => {
            match $attempt {
                Some(done) => done,
                None => break,
            }
        };
    }
    macro_rules! go_to {
        ($target:expr) => {{
            *position = at;
            cx.charge((at + 1 - paid_until) as u64)?;
            at = $target as usize;
            paid_until = at;
            continue;
        }};
    }
    while let Some(instr) = code.get(at) {
        match *instr {
            Instr::Slow => break,
            Instr::Move { to, from } => word!(to) = word!(from),
            Instr::MoveValue { to, from } => values[to as usize] = std::mem::take(&mut values[from as usize]),
            Instr::Word { function, to, args: [a, b, c] } => {
                word!(to) = or_leave!(function(word!(a), word!(b), word!(c)))
            }
            Instr::AddI64 { to, args: [a, b] } => word!(to) = word!(a).wrapping_add(word!(b)),
            Instr::AddF32 { to, args: [a, b] } => word!(to) = (single(word!(a)) + single(word!(b))).to_bits().into(),
            Instr::MulF32 { to, args: [a, b] } => word!(to) = (single(word!(a)) * single(word!(b))).to_bits().into(),
            Instr::Load { to, from, ref index } => word!(to) = or_leave!(load(words, &values[from as usize], index)),
            Instr::Store { memory, element, ref index } => {
                or_leave!(store(words, &mut values[memory as usize], index, word!(element)));
            }
            Instr::Insert { to, tensor, element, ref index } => {
                or_leave!(store(words, &mut values[tensor as usize], index, word!(element)));
                values[to as usize] = std::mem::take(&mut values[tensor as usize]);
            }
            Instr::Jump(target) => go_to!(target),
            Instr::Repeat { counter, end, step, targets: [body, exit] } => {
                let (now, step) = (word!(counter), word!(step));
                word!(counter) = now.wrapping_add(step);
                if word!(end).wrapping_sub(now) > step { go_to!(body) } else { go_to!(exit) }
            }
            Instr::Branch { condition, targets: [target, _] } if word!(condition) != 0 => go_to!(target),
            Instr::Branch { targets: [_, target], .. } => go_to!(target),
        }
        at += 1;
    }
    *position = at;
    cx.charge((at - paid_until) as u64)
}
