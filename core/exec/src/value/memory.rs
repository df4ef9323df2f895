//! Mutable, checked memory.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::{Context, Elem, Result, State, Tensor, Value, View, ensure, fault};

/// Who owns a [`Memory`], which decides what may be done to it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Owner {
    /// The program, which may free it.
    Heap,
    /// A stack frame, a global or the caller: it cannot be freed.
    Fixed,
    /// It cannot be freed or written.
    Constant,
}

/// A strided view of a mutable allocation, as a `memref` is. Clones and other views share the allocation.
#[derive(Clone, Debug)]
pub struct Memory {
    pub(crate) allocation: Rc<Allocation>,
    pub(crate) view: View,
}

#[derive(Debug)]
pub(crate) struct Allocation {
    /// Has no elements once freed.
    pub contents: RefCell<Tensor>,
    pub owner: Owner,
    freed: Cell<bool>,
}

impl Memory {
    /// A row-major allocation that starts as `contents`, which may be unwritten. It is copied on the first write.
    pub fn new(contents: Tensor, owner: Owner) -> Self {
        let view = contents.view();
        Self {
            allocation: Rc::new(Allocation { contents: RefCell::new(contents), owner, freed: Cell::new(false) }),
            view,
        }
    }

    pub fn elem(&self) -> Elem {
        self.allocation.contents.borrow().elem()
    }

    pub fn shape(&self) -> &[usize] {
        self.view.shape()
    }

    pub fn view(&self) -> &View {
        &self.view
    }

    /// Another view of the same allocation. Its bounds are checked when it is accessed.
    pub fn with_view(&self, view: View) -> Self {
        Self { allocation: self.allocation.clone(), view }
    }

    pub fn shares_allocation(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.allocation, &other.allocation)
    }

    /// Faults if the element was never written.
    pub fn load(&self, index: &[i64]) -> Result<Tensor> {
        let element = self.peek(index)?;
        ensure!(
            element.state(0) != State::Unwritten,
            Undefined,
            "the element at {index:?} is read before it is written"
        );
        Ok(element)
    }

    /// The element at `index`, whatever its state.
    pub fn peek(&self, index: &[i64]) -> Result<Tensor> {
        self.check_alive()?;
        self.allocation.contents.borrow().element(self.view.position(index)?)
    }

    pub fn store(&self, cx: &Context, index: &[i64], element: &Tensor) -> Result<()> {
        self.check_writable()?;
        self.allocation.contents.borrow_mut().set(cx, self.view.position(index)?, element)
    }

    /// What the view holds now. Unwritten elements stay so.
    pub fn read(&self, cx: &Context) -> Result<Tensor> {
        self.check_alive()?;
        self.allocation.contents.borrow().read(cx, &self.view)
    }

    /// Overwrites the view with a tensor of its shape.
    pub fn write(&self, cx: &Context, source: &Tensor) -> Result<()> {
        self.check_writable()?;
        let mut contents = self.allocation.contents.borrow_mut();
        let whole = self.view.offset() == 0 && self.view.len() == contents.len() && self.view.is_contiguous();
        if whole && source.shape() == self.shape() && source.elem() == contents.elem() {
            *contents = source.clone();
            return Ok(());
        }
        contents.write(cx, &self.view, source, &source.view())
    }

    pub fn free(&self) -> Result<()> {
        ensure!(
            self.allocation.owner == Owner::Heap,
            Undefined,
            "this frees memory that was not allocated on the heap"
        );
        self.expire()
    }

    /// Ends the allocation's life whoever owns it, as leaving a scope does.
    pub fn expire(&self) -> Result<()> {
        ensure!(!self.allocation.freed.replace(true), Undefined, "this frees memory that was already freed");
        self.allocation.contents.replace(Tensor::blank(self.elem(), State::Unwritten).splat(&[0])?);
        Ok(())
    }

    fn check_alive(&self) -> Result<()> {
        ensure!(!self.allocation.freed.get(), Undefined, "this uses memory after it was freed");
        Ok(())
    }

    fn check_writable(&self) -> Result<()> {
        ensure!(self.allocation.owner != Owner::Constant, Undefined, "this writes to constant memory");
        self.check_alive()
    }
}

/// Points to a mutable variable that holds any value, or to a part of one: a field of a tuple, or what remains of a
/// tensor when its first axis is indexed.
#[derive(Clone, Debug)]
pub struct Pointer {
    variable: Rc<RefCell<Value>>,
    path: Vec<i64>,
}

impl Pointer {
    /// A new variable. Its tensors may be unwritten.
    pub fn new(initial: Value) -> Self {
        Self { variable: Rc::new(RefCell::new(initial)), path: Vec::new() }
    }

    /// Points further in. The indices are checked when the pointer is accessed.
    pub fn access(&self, indices: &[i64]) -> Self {
        Self { variable: self.variable.clone(), path: [&self.path, indices].concat() }
    }

    /// Unwritten elements stay so, and fault when they are used.
    pub fn load(&self, cx: &Context) -> Result<Value> {
        self.variable.borrow().part(cx, &self.path)
    }

    pub fn store(&self, cx: &Context, value: Value) -> Result<()> {
        self.variable.borrow_mut().set_part(cx, &self.path, value)
    }
}

/// The view of what remains of `tensor` when its first axes are indexed by `path`.
fn inner_view(tensor: &Tensor, path: &[i64]) -> Result<View> {
    let outer = tensor.view().select(&(0..path.len()).collect::<Vec<_>>())?;
    let shape = &tensor.shape()[path.len()..];
    let strides: Vec<_> = tensor.view().strides()[path.len()..].iter().map(|&stride| stride as i64).collect();
    View::new(outer.position(path)? as i64, shape, &strides)
}

fn field_position(fields: &[Value], index: i64) -> Result<usize> {
    let position = usize::try_from(index).ok().filter(|&position| position < fields.len());
    position.ok_or_else(|| fault!(Undefined, "the index {index} is out of bounds for {} fields", fields.len()))
}

impl Value {
    /// Follows `path` through the fields of tuples, and then through the first axes of a tensor.
    pub fn part(&self, cx: &Context, mut path: &[i64]) -> Result<Self> {
        let mut value = self;
        while let (Self::Tuple(fields), [index, rest @ ..]) = (value, path) {
            (value, path) = (&fields[field_position(fields, *index)?], rest);
        }
        if path.is_empty() {
            return Ok(value.clone());
        }
        let tensor = value.as_tensor()?;
        Ok(tensor.read(cx, &inner_view(tensor, path)?)?.into())
    }

    /// Replaces what [`part`](Self::part) would give.
    pub fn set_part(&mut self, cx: &Context, mut path: &[i64], part: Self) -> Result<()> {
        let mut value = self;
        while let [index, rest @ ..] = path {
            match value {
                Self::Tuple(fields) => {
                    let position = field_position(fields, *index)?;
                    (value, path) = (&mut Rc::make_mut(fields)[position], rest);
                }
                Self::Tensor(tensor) => {
                    let part = part.as_tensor()?;
                    return tensor.write(cx, &inner_view(tensor, path)?, part, &part.view());
                }
                other => return Err(other.mismatch("a tuple or a tensor")),
            }
        }
        *value = part;
        Ok(())
    }
}
