//! Tensors. A scalar is a tensor of rank 0.

use std::fmt;
use std::rc::Rc;

use irpad_numeric::{Buffer, BufferMut};

use crate::context::Storage;
use crate::kernels::{copy, elementwise};
use crate::{
    Context, Dims, Elem, Fault, Indices, Lane, Prim, Result, Scalar, Sign, View, element_count, ensure, fault, to_shape,
};

/// Whether an element has a value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum State {
    Defined,
    /// Computing with it gives poison; deciding anything by it is undefined behaviour.
    Poison,
    /// It may be moved, but computing with it is undefined behaviour.
    Unwritten,
}

impl State {
    #[inline]
    pub(super) fn from_byte(byte: u8) -> Self {
        match byte {
            0 => Self::Defined,
            1 => Self::Poison,
            _ => Self::Unwritten,
        }
    }

    /// The fault of needing the value of an element in this state.
    #[cold]
    pub(crate) fn used(self) -> Fault {
        match self {
            Self::Unwritten => fault!(Undefined, "this uses an element that was never written"),
            _ => fault!(Undefined, "this needs a defined value, but got poison"),
        }
    }
}

/// Immutable elements in row-major order. Cloning is cheap, and an update copies only if a clone exists.
#[derive(Clone)]
pub struct Tensor(pub(crate) Repr);

/// A tensor is a `Word` exactly when it has rank 0 and its element fits one.
#[derive(Clone)]
pub(crate) enum Repr {
    Word(Word),
    Array(Rc<Array>),
}

#[derive(Clone, Copy)]
pub(crate) struct Word {
    /// Zero-extended.
    pub bits: u64,
    pub elem: Elem,
    pub state: State,
}

#[derive(Clone)]
pub(crate) struct Array {
    pub(super) elem: Elem,
    /// `elem.bytes()`.
    pub(super) size: usize,
    pub(super) shape: Dims,
    pub(super) len: usize,
    pub(super) data: Storage,
    pub(super) form: Form,
}

#[derive(Clone)]
pub(super) enum Form {
    /// One stored element stands for all.
    Splat(State),
    Dense,
    /// Dense, with a [`State`] byte for each element, of which `undefined` are not zero.
    Masked {
        states: Storage,
        undefined: usize,
    },
}

/// `None` if the element is out of bounds, or wider than a word.
#[inline(always)]
pub(crate) fn read_word(bytes: &[u8], size: usize, position: usize) -> Option<u64> {
    if size == 4 {
        return Some(u32::from_le_bytes(*bytes.as_chunks().0.get(position)?).into());
    }
    Some(match size {
        8 => u64::from_le_bytes(*bytes.as_chunks().0.get(position)?),
        2 => u16::from_le_bytes(*bytes.as_chunks().0.get(position)?).into(),
        1 => (*bytes.get(position)?).into(),
        _ => return None,
    })
}

impl Array {
    #[inline]
    fn state(&self, position: usize) -> State {
        match &self.form {
            Form::Dense => State::Defined,
            Form::Splat(state) => *state,
            Form::Masked { states, .. } => State::from_byte(states[position]),
        }
    }

    /// The element at a position in bounds, if it fits a word.
    #[inline]
    pub(crate) fn word(&self, position: usize) -> Option<Word> {
        let stored = if matches!(self.form, Form::Splat(_)) { 0 } else { position };
        Some(Word { bits: read_word(&self.data, self.size, stored)?, elem: self.elem, state: self.state(position) })
    }

    #[inline(never)]
    fn word_if_defined(&self, position: usize) -> Option<u64> {
        let word = (position < self.len).then(|| self.word(position))??;
        (word.state == State::Defined).then_some(word.bits)
    }
}

/// Construction.
impl Tensor {
    #[inline(never)]
    pub(super) fn assemble(elem: Elem, shape: &[usize], len: usize, data: Storage, form: Form) -> Self {
        let form = if len == 0 && matches!(form, Form::Splat(_)) { Form::Splat(State::Defined) } else { form };
        let array = Array { elem, size: elem.bytes(), shape: Dims::from_slice(shape), len, data, form };
        match shape.is_empty().then(|| array.word(0)).flatten() {
            Some(word) => Self(Repr::Word(word)),
            None => Self(Repr::Array(Rc::new(array))),
        }
    }

    /// Borrows a buffer of all the elements, or of one for a splat, each in the form of [`irpad_numeric::lane_bytes`].
    pub fn from_buffer(elem: Elem, shape: &[usize], buffer: Buffer) -> Result<Self> {
        let (len, bytes) = (element_count(shape)?, buffer.len());
        let splat = bytes == elem.bytes();
        ensure!(
            splat || len.checked_mul(elem.bytes()) == Some(bytes),
            "{bytes} bytes are not {len} elements of {elem}"
        );
        let form = if splat { Form::Splat(State::Defined) } else { Form::Dense };
        Ok(Self::assemble(elem, shape, len, Storage::borrowed(buffer), form))
    }

    pub fn from_lanes<T: Lane>(shape: &[usize], lanes: &[T]) -> Result<Self> {
        Self::from_buffer(T::ELEM, shape, Buffer::from_bytes(bytemuck::cast_slice(lanes)))
    }

    /// A tensor of rank 1 of `index` elements.
    pub fn from_indices(values: &[i64]) -> Self {
        let data = Storage::borrowed(Buffer::from_bytes(bytemuck::cast_slice(values)));
        Self::assemble(Elem::INDEX, &[values.len()], values.len(), data, Form::Dense)
    }

    /// Lets `write` fill in the bytes of all the elements, which start as zero.
    pub fn build(
        cx: &Context,
        elem: Elem,
        shape: &[usize],
        write: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<Self> {
        Self::overwrite(cx, elem, shape, |bytes| {
            bytes.fill(0);
            write(bytes)
        })
    }

    /// As [`build`](Self::build), but the bytes start as anything.
    pub(crate) fn overwrite(
        cx: &Context,
        elem: Elem,
        shape: &[usize],
        write: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<Self> {
        let len = element_count(shape)?;
        let mut data = cx.allocate(len, elem.bytes())?;
        write(data.make_mut(cx)?)?;
        Ok(Self::assemble(elem, shape, len, data, Form::Dense))
    }

    /// Asks `element` for the scalar at each row-major position.
    pub fn from_fn(
        cx: &Context,
        elem: Elem,
        shape: &[usize],
        mut element: impl FnMut(usize) -> Result<Self>,
    ) -> Result<Self> {
        let mut tensor = Self::overwrite(cx, elem, shape, |_| Ok(()))?;
        cx.charge(8 * tensor.len() as u64)?;
        for position in 0..tensor.len() {
            tensor.set(cx, position, &element(position)?)?;
        }
        Ok(tensor)
    }

    /// A scalar with no bit set, or without a value.
    #[inline(never)]
    pub fn blank(elem: Elem, state: State) -> Self {
        Self::from_element(elem, state, |_| ())
    }

    fn from_element(elem: Elem, state: State, write: impl FnOnce(&mut [u8])) -> Self {
        if elem.is_word() {
            let mut bytes = [0; 8];
            write(&mut bytes[..elem.bytes()]);
            return Self(Repr::Word(Word { bits: u64::from_le_bytes(bytes), elem, state }));
        }
        let mut bytes = BufferMut::zeroed(elem.bytes());
        write(&mut bytes);
        Self::assemble(elem, &[], 1, Storage::borrowed(bytes.freeze()), Form::Splat(state))
    }

    /// This tensor's only element at every index of `shape`, stored once.
    pub fn splat(&self, shape: &[usize]) -> Result<Self> {
        ensure!(self.len() == 1, "only one element can be repeated, but the shape is {:?}", self.shape());
        if shape.is_empty() {
            return self.element(0);
        }
        let data = Storage::borrowed(Buffer::from_bytes(self.bytes()));
        Ok(Self::assemble(self.elem(), shape, element_count(shape)?, data, Form::Splat(self.state(0))))
    }

    /// The same elements in another shape, without a copy.
    pub fn reshape(&self, shape: &[usize]) -> Result<Self> {
        let (from, len, new_len) = (self.shape(), self.len(), element_count(shape)?);
        ensure!(len == new_len, "cannot reshape the {len} elements of {from:?} into the {new_len} of {shape:?}");
        match &self.0 {
            _ if from == shape => Ok(self.clone()),
            Repr::Word(_) => self.splat(shape),
            Repr::Array(array) => Ok(Self::assemble(array.elem, shape, len, array.data.clone(), array.form.clone())),
        }
    }
}

/// Reading.
impl Tensor {
    #[inline]
    pub fn elem(&self) -> Elem {
        match &self.0 {
            Repr::Word(word) => word.elem,
            Repr::Array(array) => array.elem,
        }
    }

    #[inline]
    pub fn shape(&self) -> &[usize] {
        match &self.0 {
            Repr::Word(_) => &[],
            Repr::Array(array) => &array.shape,
        }
    }

    pub fn rank(&self) -> usize {
        self.shape().len()
    }

    /// The extent of an axis that a program computed.
    pub fn dim(&self, axis: i64) -> Result<usize> {
        let extent = usize::try_from(axis).ok().and_then(|axis| self.shape().get(axis));
        extent.copied().ok_or_else(|| fault!(Undefined, "axis {axis} is out of range for the shape {:?}", self.shape()))
    }

    #[inline]
    pub fn len(&self) -> usize {
        match &self.0 {
            Repr::Word(_) => 1,
            Repr::Array(array) => array.len,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// All the elements in order; the start of every other view of this tensor.
    pub fn view(&self) -> View {
        View::row_major(self.shape())
    }

    /// Whether one stored element stands for all.
    pub fn is_splat(&self) -> bool {
        match &self.0 {
            Repr::Word(_) => true,
            Repr::Array(array) => matches!(array.form, Form::Splat(_)),
        }
    }

    /// Whether no element is poison or unwritten.
    pub fn is_defined(&self) -> bool {
        match &self.0 {
            Repr::Word(word) => word.state == State::Defined,
            Repr::Array(array) => matches!(array.form, Form::Dense | Form::Splat(State::Defined)),
        }
    }

    /// The state of the element at a row-major position. One out of bounds is unwritten.
    pub fn state(&self, position: usize) -> State {
        match &self.0 {
            _ if position >= self.len() => State::Unwritten,
            Repr::Word(word) => word.state,
            Repr::Array(array) => array.state(position),
        }
    }

    /// Faults if an element is poison or unwritten.
    pub fn require_defined(&self) -> Result<()> {
        if self.is_defined() {
            return Ok(());
        }
        let mut states = (0..self.len()).map(|position| self.state(position));
        states.find(|&state| state != State::Defined).map_or(Ok(()), |state| Err(state.used()))
    }

    /// The stored bytes: of one element for a splat, and arbitrary where an element is undefined.
    /// After [`dense`](Self::dense), neither is the case.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        match &self.0 {
            Repr::Word(word) => &bytemuck::bytes_of(&word.bits)[..word.elem.bytes()],
            Repr::Array(array) => &array.data,
        }
    }

    /// [`bytes`](Self::bytes) as machine numbers. Fails unless `T` is the element type.
    pub fn lanes<T: Lane>(&self) -> Result<&[T]> {
        ensure!(self.elem() == T::ELEM, "expected elements of {}, but got {}", T::ELEM, self.elem());
        Ok(bytemuck::cast_slice(self.bytes()))
    }

    /// This tensor with every element stored. Faults if one is poison or unwritten.
    pub fn dense(&self, cx: &Context) -> Result<Self> {
        self.require_defined()?;
        if !self.is_splat() || self.len() == 1 {
            return Ok(self.clone());
        }
        Self::overwrite(cx, self.elem(), self.shape(), |bytes| {
            copy::fill(bytes, self.bytes());
            Ok(())
        })
    }

    pub(super) fn check_position(&self, position: usize) -> Result<()> {
        ensure!(position < self.len(), Undefined, "there is no element {position} in the shape {:?}", self.shape());
        Ok(())
    }

    fn element_bytes(&self, position: usize) -> &[u8] {
        let size = self.elem().bytes();
        if self.is_splat() { self.bytes() } else { &self.bytes()[position * size..][..size] }
    }

    /// Moves out the element at a row-major position, whatever its state, as a scalar.
    pub fn element(&self, position: usize) -> Result<Self> {
        self.check_position(position)?;
        let Repr::Array(array) = &self.0 else { return Ok(self.clone()) };
        Ok(match array.word(position) {
            Some(word) => Self(Repr::Word(word)),
            None => Self::from_element(array.elem, array.state(position), |out| {
                out.copy_from_slice(self.element_bytes(position))
            }),
        })
    }

    /// The bits of an element, if it is in bounds, defined and fits a word.
    #[inline(always)]
    pub(crate) fn defined_word(&self, position: usize) -> Option<u64> {
        let array = match &self.0 {
            Repr::Array(array) => array,
            Repr::Word(word) => return (position == 0 && word.state == State::Defined).then_some(word.bits),
        };
        match &array.form {
            Form::Dense => read_word(&array.data, array.size, position),
            _ => array.word_if_defined(position),
        }
    }

    /// The value at a row-major position. Faults if it is poison or unwritten.
    pub fn get(&self, position: usize) -> Result<Scalar> {
        self.check_position(position)?;
        match self.state(position) {
            State::Defined => Ok(Scalar::from_bytes(self.elem(), self.element_bytes(position))),
            state => Err(state.used()),
        }
    }

    /// The integer at a row-major position, clamped to the range of `i64`.
    pub fn index_at(&self, position: usize, sign: Sign) -> Result<i64> {
        let Elem::Int(width) = self.elem() else { return Err(fault!("expected integers, but got {}", self.elem())) };
        if let Some(bits) = self.defined_word(position) {
            let unused = (64 - width) % 64;
            return Ok(if sign.is_signed() {
                (bits << unused) as i64 >> unused
            } else {
                bits.min(i64::MAX as u64) as i64
            });
        }
        let value = self.get(position)?;
        let value = value.as_int().map(|value| value.ext_or_trunc(width + 1, sign.is_signed()));
        Ok(value.map_or(0, |value| value.to_i64().unwrap_or(if value.is_negative() { i64::MIN } else { i64::MAX })))
    }

    /// Every element, as [`index_at`](Self::index_at) reads it.
    pub fn to_indices(&self, cx: &Context, sign: Sign) -> Result<Indices> {
        cx.reserve(self.len(), 8)?;
        cx.charge(self.len() as u64)?;
        if self.len() > 64 && matches!((self.elem(), sign), (Elem::Int(..64), _) | (Elem::I64, Sign::Signed)) {
            let wide = elementwise(cx, Prim::Convert(sign, Elem::I64), &[&self.dense(cx)?])?;
            return Ok(Indices::from_slice(wide.lanes()?));
        }
        (0..self.len()).map(|position| self.index_at(position, sign)).collect()
    }

    /// The elements as the extents of a shape.
    pub fn to_shape(&self, cx: &Context) -> Result<Dims> {
        const MAX_RANK: usize = 1 << 16;
        ensure!(self.len() <= MAX_RANK, Limit, "a shape has {} extents, but the limit is {MAX_RANK}", self.len());
        to_shape(&self.to_indices(cx, Sign::Signed)?)
    }

    /// The only element, as a signed integer.
    pub fn to_index(&self) -> Result<i64> {
        ensure!(self.len() == 1, "expected one element, but got the shape {:?}", self.shape());
        self.index_at(0, Sign::Signed)
    }

    /// Whether the only element, an integer, is other than zero.
    pub fn to_bool(&self) -> Result<bool> {
        Ok(self.to_index()? != 0)
    }

    /// The element at a row-major position as text: its value, `poison` or `unwritten`.
    pub fn element_text(&self, position: usize, sign: Sign) -> String {
        match self.get(position) {
            Ok(value) => value.to_text(sign),
            Err(_) if self.state(position) == State::Poison => "poison".into(),
            Err(_) => "unwritten".into(),
        }
    }
}

impl From<Scalar> for Tensor {
    fn from(value: Scalar) -> Self {
        Self::from_element(value.elem(), State::Defined, |out| value.write_bytes(out))
    }
}

impl<T: Lane> From<T> for Tensor {
    fn from(value: T) -> Self {
        Self::from_element(T::ELEM, State::Defined, |out| out.copy_from_slice(bytemuck::bytes_of(&value)))
    }
}

impl From<bool> for Tensor {
    fn from(value: bool) -> Self {
        Self(Repr::Word(Word { bits: value.into(), elem: Elem::BOOL, state: State::Defined }))
    }
}

/// The first elements and the type, as in `[1, 2, poison] : 3xi32`.
impl fmt::Display for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 32;
        let elements: Vec<_> = (0..self.len().min(SHOWN)).map(|at| self.element_text(at, Sign::Signed)).collect();
        let (elements, more) = (elements.join(", "), if self.len() > SHOWN { ", ..." } else { "" });
        if self.rank() == 0 { write!(f, "{elements} : ") } else { write!(f, "[{elements}{more}] : ") }?;
        self.shape().iter().try_for_each(|extent| write!(f, "{extent}x"))?;
        write!(f, "{}", self.elem())
    }
}

impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
