//! The registers of one call.

use super::{Reg, Registers, Ty};
use crate::value::{Repr, Word};
use crate::{Result, State, Tensor, Value};

#[derive(Default)]
pub(crate) struct Frame {
    pub(super) words: Vec<u64>,
    states: Vec<State>,
    /// How many of `states` are not `Defined`. While there are none, words need no checks.
    undefined: usize,
    pub(super) values: Vec<Value>,
}

impl Frame {
    pub(super) fn push_word(&mut self, bits: u64, state: State) -> Reg {
        self.words.push(bits);
        self.states.push(state);
        self.undefined += usize::from(state != State::Defined);
        Reg::new(self.words.len() - 1, true)
    }

    pub(super) fn push_value(&mut self, value: Value) -> Reg {
        self.values.push(value);
        Reg::new(self.values.len() - 1, false)
    }

    /// Becomes a copy of `other`, without allocating if it was once as large.
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.words.clone_from(&other.words);
        self.states.clone_from(&other.states);
        self.undefined = other.undefined;
        self.values.clone_from(&other.values);
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + 9 * self.words.len() + size_of_val(&self.values[..])
    }

    #[inline]
    pub(super) fn all_words_defined(&self) -> bool {
        self.undefined == 0
    }

    #[inline]
    pub(super) fn get(&self, registers: &Registers, reg: Reg) -> Value {
        let at = reg.index();
        if !reg.is_word() {
            return self.values[at].clone();
        }
        Tensor(Repr::Word(Word { bits: self.words[at], elem: registers.word_types[at], state: self.states[at] })).into()
    }

    /// Faults if the value does not have the register's type.
    #[inline]
    pub(super) fn set(&mut self, registers: &Registers, reg: Reg, value: Value) -> Result<()> {
        let (at, ty) = (reg.index(), registers.ty(reg));
        let fits = match (ty, &value) {
            (Ty::Scalar(elem), Value::Tensor(tensor)) => tensor.elem() == elem && tensor.rank() == 0,
            (Ty::Tensor(elem), Value::Tensor(tensor)) => tensor.elem() == elem,
            (Ty::Memory(elem), Value::Memory(memory)) => memory.elem() == elem,
            _ => ty == Ty::Other,
        };
        match value.as_word() {
            _ if !fits => return Err(value.mismatch(&describe(ty))),
            Some(word) if reg.is_word() => {
                self.words[at] = word.bits;
                self.undefined += usize::from(word.state != State::Defined);
                self.undefined -= usize::from(std::mem::replace(&mut self.states[at], word.state) != State::Defined);
            }
            _ => self.values[at] = value,
        }
        Ok(())
    }
}

#[cold]
fn describe(ty: Ty) -> String {
    match ty {
        Ty::Scalar(elem) => format!("a scalar of {elem}"),
        Ty::Tensor(elem) => format!("a tensor of {elem}"),
        Ty::Memory(elem) => format!("memory of {elem}"),
        Ty::Other => "any value".into(),
    }
}
