//! What a register can hold.

mod cells;
mod memory;
mod tensor;
mod transfer;

use std::rc::Rc;

pub(crate) use cells::Cells;
pub use memory::{Memory, Owner, Pointer};
pub(crate) use tensor::{Repr, Word, read_word};
pub use tensor::{State, Tensor};

use crate::{Closure, Fault, Result, fault};

/// A run-time value. Cloning is cheap.
#[derive(Clone, Debug, Default)]
pub enum Value {
    /// A scalar, a vector or a tensor.
    Tensor(Tensor),
    Tuple(Rc<Vec<Value>>),
    Memory(Rc<Memory>),
    Pointer(Rc<Pointer>),
    Function(Rc<Closure>),
    /// A value that holds nothing. A register whose value has moved away holds it too.
    #[default]
    Token,
}

/// The arguments or the results of a call.
pub type Values = smallvec::SmallVec<[Value; 4]>;

macro_rules! accessors {
    ($($name:ident: $variant:ident -> $type:ty, $what:literal;)*) => {$(
        #[doc = concat!("Faults unless this is ", $what, ".")]
        #[inline]
        pub fn $name(&self) -> Result<&$type> {
            match self {
                Self::$variant(inner) => Ok(inner),
                other => Err(other.mismatch($what)),
            }
        }
    )*};
}

impl Value {
    accessors! {
        as_tensor: Tensor -> Tensor, "a tensor or a scalar";
        as_tuple: Tuple -> [Value], "a tuple";
        as_memory: Memory -> Memory, "memory";
        as_pointer: Pointer -> Pointer, "a pointer";
        as_function: Function -> Closure, "a function";
    }

    /// Moves the tensor out, so that it can be updated in place.
    pub fn take_tensor(&mut self) -> Result<Tensor> {
        match std::mem::take(self) {
            Self::Tensor(tensor) => Ok(tensor),
            other => Err(other.mismatch("a tensor or a scalar")),
        }
    }

    /// [`take_tensor`](Self::take_tensor) of each.
    pub fn take_tensors(values: &mut [Self]) -> Result<Vec<Tensor>> {
        values.iter_mut().map(Self::take_tensor).collect()
    }

    #[inline]
    pub(crate) fn as_word(&self) -> Option<Word> {
        if let Self::Tensor(Tensor(Repr::Word(word))) = self { Some(*word) } else { None }
    }

    /// The shape of a tensor or of memory.
    pub fn shape(&self) -> Result<&[usize]> {
        match self {
            Self::Memory(memory) => Ok(memory.shape()),
            other => Ok(other.as_tensor()?.shape()),
        }
    }

    #[cold]
    pub(crate) fn mismatch(&self, expected: &str) -> Fault {
        let actual = match self {
            Self::Tensor(tensor) => &format!("the shape {:?} of {}", tensor.shape(), tensor.elem()),
            Self::Tuple(_) => "a tuple",
            Self::Memory(memory) => &format!("memory of {}", memory.elem()),
            Self::Pointer(_) => "a pointer",
            Self::Function(_) => "a function",
            Self::Token => "no value",
        };
        fault!("expected {expected}, but got {actual}")
    }
}

impl From<Tensor> for Value {
    fn from(tensor: Tensor) -> Self {
        Self::Tensor(tensor)
    }
}

impl From<Vec<Value>> for Value {
    fn from(fields: Vec<Value>) -> Self {
        Self::Tuple(Rc::new(fields))
    }
}

impl From<Memory> for Value {
    fn from(memory: Memory) -> Self {
        Self::Memory(Rc::new(memory))
    }
}

impl From<Pointer> for Value {
    fn from(pointer: Pointer) -> Self {
        Self::Pointer(Rc::new(pointer))
    }
}
