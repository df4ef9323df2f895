//! Moving the elements of a vector to and from a tensor or memory, at run time.

use irpad_eval::exec::{Context, Dims, Indices, Result, Tensor, Value, View, for_each_index};

/// A vector on its way to or from a base, which is a tensor or memory.
pub struct Move<'a> {
    pub cx: &'a Context,
    pub base: &'a mut Value,
    /// For a read, it starts as what the elements that are left out become.
    pub vector: Tensor,
    pub is_write: bool,
}

impl Move<'_> {
    pub fn base_view(&self) -> Result<View> {
        Ok(if let Value::Memory(memory) = &*self.base { memory.view().clone() } else { self.base.as_tensor()?.view() })
    }

    /// Moves between two views of one shape.
    fn block(&mut self, in_base: View, in_vector: &View) -> Result<()> {
        let (cx, is_whole) = (self.cx, in_vector.shape() == self.vector.shape());
        let part = match (&mut *self.base, self.is_write) {
            (Value::Memory(memory), true) => {
                return memory.with_view(in_base).write(cx, &self.vector.read(cx, in_vector)?);
            }
            (Value::Tensor(tensor), true) => return tensor.write(cx, &in_base, &self.vector, in_vector),
            (Value::Memory(memory), false) => memory.with_view(in_base).read(cx)?,
            (base, _) => base.as_tensor()?.read(cx, &in_base)?,
        };
        if is_whole {
            self.vector = part;
            return Ok(());
        }
        self.vector.write(cx, in_vector, &part, &part.view())
    }

    /// Moves the element at a row-major position of the vector.
    pub fn element(&mut self, index: &[i64], lane: usize) -> Result<()> {
        let cx = self.cx;
        cx.charge(4)?;
        match (&mut *self.base, self.is_write) {
            (Value::Memory(memory), true) => memory.store(cx, index, &self.vector.element(lane)?),
            (Value::Tensor(tensor), true) => {
                tensor.set(cx, tensor.view().position(index)?, &self.vector.element(lane)?)
            }
            (Value::Memory(memory), false) => self.vector.set(cx, lane, &memory.peek(index)?),
            (base, _) => {
                let tensor = base.as_tensor()?;
                self.vector.set(cx, lane, &tensor.element(tensor.view().position(index)?)?)
            }
        }
    }
}

/// How one axis of a vector lies in the base.
#[derive(Clone, Copy)]
pub enum Placement {
    Repeated,
    /// Along this axis, and inside its bounds.
    Inside(usize),
    /// Along this axis, as far as it goes.
    Clipped(usize),
}

impl Placement {
    fn axis(self) -> Option<usize> {
        if let Placement::Inside(axis) | Placement::Clipped(axis) = self { Some(axis) } else { None }
    }
}

/// Moves a block of the base that begins at `starts`. A mask has the shape of the vector.
pub fn move_window(
    work: &mut Move,
    placements: &[Placement],
    mut starts: Indices,
    mask: Option<&Tensor>,
) -> Result<()> {
    let (base, lanes) = (work.base_view()?, work.vector.view());
    starts.resize(base.shape().len(), 0);
    let clip = |(&placement, &extent): (&Placement, &usize)| match placement {
        Placement::Clipped(axis) => {
            (base.shape()[axis] as i64).saturating_sub(starts[axis]).clamp(0, extent as i64) as usize
        }
        _ => extent,
    };
    let shape: Dims = placements.iter().zip(lanes.shape()).map(clip).collect();
    if shape.contains(&0) {
        return Ok(());
    }
    let in_vector = lanes.block(&Indices::from_elem(0, shape.len()), &shape)?;
    let moved = || placements.iter().enumerate().filter_map(|(own, placement)| Some((own, placement.axis()?)));
    let Some(mask) = mask else {
        let mut sizes = Dims::from_elem(1, starts.len());
        moved().for_each(|(own, axis)| sizes[axis] = shape[own]);
        let (own, axes): (Dims, Dims) = moved().unzip();
        return work.block(base.block(&starts, &sizes)?.select(&axes)?.broadcast(&shape, &own)?, &in_vector);
    };
    work.cx.charge_each(in_vector.len(), 1)?;
    let mut positions = in_vector.positions();
    for_each_index(&shape, |offsets| {
        let lane = positions.next().unwrap_or_default();
        if !mask.element(lane)?.to_bool()? {
            return Ok(());
        }
        let mut index = starts.clone();
        moved().for_each(|(own, axis)| index[axis] = index[axis].saturating_add(offsets[own] as i64));
        work.element(&index, lane)
    })
}
