//! Moving elements between tensors. Moving is not using: poison and unwritten elements keep their state.

use std::rc::Rc;

use super::tensor::{Array, Form, Repr, Word};
use crate::context::ELEMENTS_PER_STEP;
use crate::kernels::copy;
use crate::view::Runs;
use crate::{Context, Result, State, Tensor, View, ensure};

impl Array {
    /// Stores every element of a splat.
    fn spread(&mut self, cx: &Context) -> Result<()> {
        if let Form::Splat(state) = self.form {
            let mut data = cx.allocate(self.len, self.size)?;
            copy::fill(data.make_mut(cx)?, &self.data);
            self.form = if state == State::Defined { Form::Dense } else { uniform_mask(cx, self.len, state)? };
            self.data = data;
        }
        Ok(())
    }

    /// Lets `change` write states, and say how many elements were undefined before and after among those it wrote.
    fn change_states(&mut self, cx: &Context, change: impl FnOnce(&mut [u8]) -> (usize, usize)) -> Result<()> {
        if matches!(self.form, Form::Dense) {
            self.form = uniform_mask(cx, self.len, State::Defined)?;
        }
        if let Form::Masked { states, undefined } = &mut self.form {
            let (before, after) = change(states.make_mut(cx)?);
            *undefined = *undefined - before + after;
        }
        if matches!(self.form, Form::Masked { undefined: 0, .. }) {
            self.form = Form::Dense;
        }
        Ok(())
    }

    fn set_state(&mut self, cx: &Context, position: usize, state: State) -> Result<()> {
        self.change_states(cx, |states| {
            let before = std::mem::replace(&mut states[position], state as u8);
            (usize::from(before != 0), usize::from(state != State::Defined))
        })
    }
}

fn uniform_mask(cx: &Context, len: usize, state: State) -> Result<Form> {
    let mut states = cx.allocate(len, 1)?;
    states.make_mut(cx)?.fill(state as u8);
    Ok(Form::Masked { states, undefined: if state == State::Defined { 0 } else { len } })
}

impl Tensor {
    /// The elements that `view` picks, in its shape.
    pub fn read(&self, cx: &Context, view: &View) -> Result<Self> {
        view.check_within(self.len())?;
        if !view.is_empty() && (self.is_splat() || view.len() == 1) {
            return self.element(view.offset() as usize)?.splat(view.shape());
        }
        if view.len() == self.len() && view.is_contiguous() {
            return self.reshape(view.shape());
        }
        let mut result = Self::overwrite(cx, self.elem(), view.shape(), |_| Ok(()))?;
        result.write(cx, &result.view(), self, view)?;
        Ok(result)
    }

    /// Copies the elements that `from` picks in `source` to where `to` puts them. In place unless a clone exists.
    pub fn write(&mut self, cx: &Context, to: &View, source: &Self, from: &View) -> Result<()> {
        self.check_elem(source)?;
        ensure!(to.shape() == from.shape(), "cannot write the shape {:?} into {:?}", from.shape(), to.shape());
        to.check_within(self.len())?;
        from.check_within(source.len())?;
        if to.is_empty() {
            return Ok(());
        }
        let from = if source.is_splat() { &View::repeat(to.shape()) } else { from };
        cx.charge(Runs::new([to, from]).remaining() as u64 + to.len() as u64 / ELEMENTS_PER_STEP)?;
        let Repr::Array(array) = &mut self.0 else {
            *self = source.element(from.offset() as usize)?;
            return Ok(());
        };
        let array = Rc::make_mut(array);
        array.spread(cx)?;
        copy::copy(array.size, array.data.make_mut(cx)?, to, source.bytes(), from);
        if matches!(array.form, Form::Dense) && source.is_defined() {
            return Ok(());
        }
        cx.charge(to.len() as u64 / 2)?;
        array.change_states(cx, |states| {
            let (mut before, mut after) = (0, 0);
            let runs = Runs::new([to, from]);
            let (len, [to_step, from_step]) = (runs.len as isize, runs.step);
            for [to, from] in runs {
                for i in 0..len {
                    let state = source.state(from.wrapping_add_signed(i * from_step)) as u8;
                    before +=
                        usize::from(std::mem::replace(&mut states[to.wrapping_add_signed(i * to_step)], state) != 0);
                    after += usize::from(state != 0);
                }
            }
            // Adding first keeps the count from going below zero when `to` visits a position twice.
            (before.saturating_sub(after), after.saturating_sub(before))
        })
    }

    /// The bytes of all the elements of a defined tensor, for updating. In place unless a clone exists.
    pub(crate) fn bytes_mut(&mut self, cx: &Context) -> Result<&mut [u8]> {
        match &mut self.0 {
            Repr::Word(word) => Ok(&mut bytemuck::bytes_of_mut(&mut word.bits)[..word.elem.bytes()]),
            Repr::Array(array) => {
                let array = Rc::make_mut(array);
                array.spread(cx)?;
                array.data.make_mut(cx)
            }
        }
    }

    /// Puts a scalar at a row-major position. In place unless a clone exists.
    pub fn set(&mut self, cx: &Context, position: usize, element: &Self) -> Result<()> {
        if let Repr::Word(Word { bits, elem, state: State::Defined }) = element.0
            && elem == self.elem()
            && self.set_word(position, bits).is_some()
        {
            return Ok(());
        }
        self.check_elem(element)?;
        self.check_position(position)?;
        ensure!(element.len() == 1, "expected one element, but got the shape {:?}", element.shape());
        let Repr::Array(array) = &mut self.0 else {
            *self = element.element(0)?;
            return Ok(());
        };
        let array = Rc::make_mut(array);
        array.spread(cx)?;
        array.data.make_mut(cx)?[position * array.size..][..array.size].copy_from_slice(element.bytes());
        if matches!(array.form, Form::Dense) && element.is_defined() {
            return Ok(());
        }
        array.set_state(cx, position, element.state(0))
    }

    /// The common case of [`set`](Self::set), for the bits of a defined element of this tensor's type.
    /// In any other it does nothing, and returns `None`.
    #[inline(always)]
    pub(crate) fn set_word(&mut self, position: usize, bits: u64) -> Option<()> {
        let array = match &mut self.0 {
            Repr::Array(array) => array,
            Repr::Word(word) => return (position == 0).then(|| (word.bits, word.state) = (bits, State::Defined)),
        };
        let array = Rc::get_mut(array).filter(|array| position < array.len)?;
        let bytes = array.data.get_mut()?;
        match &mut array.form {
            Form::Dense => {}
            Form::Masked { states, undefined: undefined @ 2.. } => {
                *undefined -= usize::from(std::mem::take(&mut states.get_mut()?[position]) != 0);
            }
            _ => return None,
        }
        match array.size {
            8 => bytes.as_chunks_mut().0[position] = bits.to_le_bytes(),
            4 => bytes.as_chunks_mut().0[position] = (bits as u32).to_le_bytes(),
            2 => bytes.as_chunks_mut().0[position] = (bits as u16).to_le_bytes(),
            _ => bytes[position] = bits as u8,
        }
        Some(())
    }

    /// Broadcasts as NumPy does.
    pub fn broadcast_to(&self, cx: &Context, shape: &[usize]) -> Result<Self> {
        if self.shape() == shape { Ok(self.clone()) } else { self.read(cx, &self.view().broadcast_to(shape)?) }
    }

    /// The elements at row-major `positions`, arranged in `shape`.
    pub fn take(&self, cx: &Context, positions: &[usize], shape: &[usize]) -> Result<Self> {
        ensure!(crate::element_count(shape)? == positions.len(), "{} elements cannot fill {shape:?}", positions.len());
        positions.iter().try_for_each(|&position| self.check_position(position))?;
        self.pick(cx, positions, &View::repeat(&[]), shape)
    }

    /// What `window` picks when it is moved to each of `offsets`, arranged in `shape`. All of it is in bounds.
    pub(crate) fn pick(&self, cx: &Context, offsets: &[usize], window: &View, shape: &[usize]) -> Result<Self> {
        if self.is_splat() && !offsets.is_empty() {
            return self.element(0)?.splat(shape);
        }
        cx.reserve(window.len(), 8)?;
        cx.charge_each(offsets.len(), Runs::new([window]).remaining() as u64)?;
        if self.is_defined() {
            return Self::overwrite(cx, self.elem(), shape, |bytes| {
                copy::pick(self.elem().bytes(), bytes, self.bytes(), offsets, window);
                Ok(())
            });
        }
        let inner: Vec<_> = window.positions().collect();
        Self::from_fn(cx, self.elem(), shape, |at| self.element(offsets[at / inner.len()] + inner[at % inner.len()]))
    }

    /// This tensor with zero in place of each poison or unwritten element.
    pub fn zero_undefined(&self, cx: &Context) -> Result<Self> {
        let size = self.elem().bytes();
        if self.is_defined() {
            return Ok(self.clone());
        }
        Self::build(cx, self.elem(), self.shape(), |bytes| {
            let pairs = bytes.chunks_exact_mut(size).zip(self.bytes().chunks_exact(size)).enumerate();
            pairs
                .filter(|&(at, _)| self.state(at) == State::Defined)
                .for_each(|(_, (to, from))| to.copy_from_slice(from));
            Ok(())
        })
    }

    fn check_elem(&self, source: &Self) -> Result<()> {
        ensure!(self.elem() == source.elem(), "cannot put elements of {} among {}", source.elem(), self.elem());
        Ok(())
    }
}
