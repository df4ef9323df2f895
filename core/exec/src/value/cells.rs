//! A tensor's elements, borrowed for a loop that reads and writes them one by one.

use std::cell::Cell;
use std::rc::Rc;

use bytemuck::{cast_slice, cast_slice_mut};

use super::tensor::{Array, Form, Repr};
use crate::Tensor;

#[derive(Clone, Copy)]
enum Lanes<'a> {
    None,
    Read8(&'a [u8]),
    Read16(&'a [u16]),
    Read32(&'a [u32]),
    Read64(&'a [u64]),
    Write8(&'a [Cell<u8>]),
    Write16(&'a [Cell<u16>]),
    Write32(&'a [Cell<u32>]),
    Write64(&'a [Cell<u64>]),
}

/// Copies of it may alias. An access gives `None`, having changed nothing, wherever it needs more than a plain move.
#[derive(Clone, Copy)]
pub(crate) struct Cells<'a> {
    lanes: Lanes<'a>,
    /// The state of each element and the number that are undefined, if there are any.
    mask: Option<(&'a [Cell<u8>], &'a Cell<usize>)>,
}

fn cells<T: bytemuck::Pod>(bytes: &mut [u8]) -> &[Cell<T>] {
    Cell::from_mut(cast_slice_mut(bytes)).as_slice_of_cells()
}

impl Array {
    fn is_unique(&self) -> bool {
        match &self.form {
            Form::Splat(_) => false,
            Form::Dense => !self.data.is_shared(),
            Form::Masked { states, .. } => !self.data.is_shared() && !states.is_shared(),
        }
    }
}

impl<'a> Cells<'a> {
    pub const NONE: Self = Self { lanes: Lanes::None, mask: None };

    pub fn reading(tensor: &'a Tensor) -> Self {
        let Repr::Array(array) = &tensor.0 else { return Self::NONE };
        let lanes = match (&array.form, array.size) {
            (Form::Dense, 1) => Lanes::Read8(&array.data),
            (Form::Dense, 2) => Lanes::Read16(cast_slice(&array.data)),
            (Form::Dense, 4) => Lanes::Read32(cast_slice(&array.data)),
            (Form::Dense, 8) => Lanes::Read64(cast_slice(&array.data)),
            _ => Lanes::None,
        };
        Self { lanes, mask: None }
    }

    /// Only reading, if a write would have to copy.
    pub fn writing(tensor: &'a mut Tensor) -> Self {
        if !matches!(&tensor.0, Repr::Array(array) if Rc::strong_count(array) == 1 && array.is_unique()) {
            return Self::reading(tensor);
        }
        let Repr::Array(array) = &mut tensor.0 else { return Self::NONE };
        let Array { size, data, form, .. } = Rc::make_mut(array);
        let lanes = match (data.get_mut(), size) {
            (Some(bytes), 1) => Lanes::Write8(cells(bytes)),
            (Some(bytes), 2) => Lanes::Write16(cells(bytes)),
            (Some(bytes), 4) => Lanes::Write32(cells(bytes)),
            (Some(bytes), 8) => Lanes::Write64(cells(bytes)),
            _ => Lanes::None,
        };
        let Form::Masked { states, undefined } = form else { return Self { lanes, mask: None } };
        Self { lanes, mask: Some((cells(states.get_mut().unwrap_or_default()), Cell::from_mut(undefined))) }
    }

    #[inline(always)]
    pub fn get(&self, position: usize) -> Option<u64> {
        if let Some((states, _)) = self.mask {
            (states.get(position)?.get() == 0).then_some(())?;
        }
        Some(match self.lanes {
            Lanes::None => return None,
            Lanes::Read8(lanes) => (*lanes.get(position)?).into(),
            Lanes::Read16(lanes) => (*lanes.get(position)?).into(),
            Lanes::Read32(lanes) => (*lanes.get(position)?).into(),
            Lanes::Read64(lanes) => *lanes.get(position)?,
            Lanes::Write8(lanes) => lanes.get(position)?.get().into(),
            Lanes::Write16(lanes) => lanes.get(position)?.get().into(),
            Lanes::Write32(lanes) => lanes.get(position)?.get().into(),
            Lanes::Write64(lanes) => lanes.get(position)?.get(),
        })
    }

    #[inline(always)]
    pub fn set(&self, position: usize, bits: u64) -> Option<()> {
        // The write that leaves no element undefined also drops the mask.
        self.mask.is_none_or(|(_, undefined)| undefined.get() > 1).then_some(())?;
        match self.lanes {
            Lanes::Write8(lanes) => lanes.get(position)?.set(bits as u8),
            Lanes::Write16(lanes) => lanes.get(position)?.set(bits as u16),
            Lanes::Write32(lanes) => lanes.get(position)?.set(bits as u32),
            Lanes::Write64(lanes) => lanes.get(position)?.set(bits),
            _ => return None,
        }
        if let Some((states, undefined)) = self.mask {
            undefined.update(|count| count - usize::from(states[position].take() != 0));
        }
        Some(())
    }
}
