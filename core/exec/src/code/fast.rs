//! The inner loop of scalar code. An instruction handles the common case of the statement at its position, on words
//! that are all defined. In any other case it changes nothing, and the machine runs the statement in full.

use super::{Action, Frame, Reg, Registers, Stmt, Ty};
use crate::prim::WordFn;
use crate::{Context, Elem, Prim, Result, Value};

/// The position of a register in its file.
type Slot = u32;

/// The `index` words of up to four coordinates.
#[derive(Clone, Copy)]
pub(super) struct Index {
    rank: u8,
    slots: [Slot; 4],
}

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
    Branch {
        condition: Slot,
        targets: [u32; 2],
    },
}

pub(super) fn select(stmts: &[Stmt], registers: &Registers) -> Vec<Instr> {
    stmts.iter().map(|stmt| select_one(stmt, registers).unwrap_or(Instr::Slow)).collect()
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
    /// The position that the index has in a row-major shape, if it is in bounds.
    #[inline(always)]
    fn in_shape(&self, words: &[u64], shape: &[usize]) -> Option<usize> {
        (shape.len() == usize::from(self.rank)).then_some(())?;
        shape.iter().zip(&self.slots).try_fold(0, |position, (&extent, &slot)| {
            let at = words[slot as usize];
            (at < extent as u64).then(|| position * extent + at as usize)
        })
    }

    /// The position that the index has in a view, if it is in bounds.
    #[inline(always)]
    fn in_view(&self, words: &[u64], view: &crate::View) -> Option<usize> {
        (view.shape().len() == usize::from(self.rank)).then_some(())?;
        let axes = view.shape().iter().zip(view.strides());
        axes.zip(&self.slots).try_fold(view.offset() as usize, |position, ((&extent, &stride), &slot)| {
            let at = words[slot as usize];
            (at < extent as u64).then(|| position.wrapping_add_signed(at as isize * stride))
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
        Value::Memory(memory) if memory.allocation.owner != crate::Owner::Constant => {
            memory.allocation.contents.borrow_mut().set_word(index.in_view(words, &memory.view)?, bits)
        }
        Value::Tensor(tensor) => tensor.set_word(index.in_shape(words, tensor.shape())?, bits),
        _ => None,
    }
}

/// Runs from `position` up to the first statement that needs the machine.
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
            Instr::Branch { condition, targets: [target, _] } if word!(condition) != 0 => go_to!(target),
            Instr::Branch { targets: [_, target], .. } => go_to!(target),
        }
        at += 1;
    }
    *position = at;
    cx.charge((at - paid_until) as u64)
}
