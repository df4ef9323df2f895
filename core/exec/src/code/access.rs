//! The loads and stores of scalar code: through the values in the registers, or, in a loop that has run for a while,
//! through [`Window`]s onto them, which skip the way there.

use rustc_hash::FxHashMap;

use super::fast::Slot;
use crate::value::Cells;
use crate::{Memory, Owner, Value, View};

pub(super) const MAX_RANK: usize = 6;

/// An element of a tensor or of memory.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub value: Slot,
    /// The position of `value` among the registers that its function accesses.
    pub window: u32,
    pub rank: u32,
    /// Words of type `index`.
    pub coordinates: [Slot; MAX_RANK],
}

impl Access {
    /// The element's position, if it is in bounds. `axis` gives an extent and a stride. Unrolled, as it is most of a load.
    #[inline(always)]
    fn position(
        &self,
        words: &[u64],
        rank: usize,
        offset: usize,
        axis: impl Fn(usize) -> (usize, isize),
    ) -> Option<usize> {
        let step = |position: usize, nth: usize| {
            let (at, (extent, stride)) = (*words.get(*self.coordinates.get(nth)? as usize)?, axis(nth));
            (at < extent as u64).then(|| position.wrapping_add_signed(at as isize * stride))
        };
        (rank == self.rank as usize).then_some(())?;
        if rank < 2 {
            return if rank == 1 { step(offset, 0) } else { Some(offset) };
        }
        (2..rank).try_fold(step(step(offset, 0)?, 1)?, step)
    }

    #[inline(always)]
    fn in_view(&self, words: &[u64], view: &View) -> Option<usize> {
        let (shape, strides) = (view.shape(), view.strides());
        self.position(words, shape.len(), view.offset() as usize, |nth| (shape[nth], strides[nth]))
    }

    #[inline(always)]
    fn in_shape(&self, words: &[u64], shape: &[usize]) -> Option<usize> {
        self.position(words, shape.len(), 0, |nth| {
            (shape[nth], shape[nth + 1..].iter().fold(1, |all, &n| all * n as isize))
        })
    }
}

/// Each method gives `None`, having changed nothing, where the machine is needed.
pub(super) trait Elements {
    fn load(&self, words: &[u64], access: &Access) -> Option<u64>;
    fn store(&mut self, words: &[u64], access: &Access, bits: u64) -> Option<()>;
    /// The value registers, unless they are borrowed.
    fn values(&mut self) -> Option<&mut [Value]>;
}

impl Elements for [Value] {
    #[inline(always)]
    fn load(&self, words: &[u64], access: &Access) -> Option<u64> {
        match &self[access.value as usize] {
            Value::Memory(memory) => {
                memory.allocation.contents.borrow().defined_word(access.in_view(words, &memory.view)?)
            }
            Value::Tensor(tensor) => tensor.defined_word(access.in_shape(words, tensor.shape())?),
            _ => None,
        }
    }

    #[inline(always)]
    fn store(&mut self, words: &[u64], access: &Access, bits: u64) -> Option<()> {
        match &mut self[access.value as usize] {
            Value::Memory(memory) if memory.allocation.owner != Owner::Constant => {
                memory.allocation.contents.borrow_mut().set_word(access.in_view(words, &memory.view)?, bits)
            }
            Value::Tensor(tensor) => tensor.set_word(access.in_shape(words, tensor.shape())?, bits),
            _ => None,
        }
    }

    #[inline(always)]
    fn values(&mut self) -> Option<&mut [Value]> {
        Some(self)
    }
}

pub(super) struct Window<'a> {
    cells: Cells<'a>,
    offset: usize,
    rank: usize,
    axes: [(usize, isize); MAX_RANK],
}

impl<'a> Window<'a> {
    fn new(cells: Cells<'a>, view: &View) -> Self {
        let mut axes = [(0, 0); MAX_RANK];
        axes.iter_mut().zip(view.axes()).for_each(|(slot, axis)| *slot = axis);
        Self { cells, offset: view.offset() as usize, rank: view.shape().len(), axes }
    }

    #[inline(always)]
    fn position(&self, words: &[u64], access: &Access) -> Option<usize> {
        access.position(words, self.rank, self.offset, |nth| self.axes[nth])
    }
}

impl Elements for [Window<'_>] {
    #[inline(always)]
    fn load(&self, words: &[u64], access: &Access) -> Option<u64> {
        let window = self.get(access.window as usize)?;
        window.cells.get(window.position(words, access)?)
    }

    #[inline(always)]
    fn store(&mut self, words: &[u64], access: &Access, bits: u64) -> Option<()> {
        let window = self.get(access.window as usize)?;
        window.cells.set(window.position(words, access)?, bits)
    }

    #[inline(always)]
    fn values(&mut self) -> Option<&mut [Value]> {
        None
    }
}

/// Calls `run` with a window onto each of the `accessed` registers. Views of one allocation share one borrow of it.
pub(super) fn with_windows(values: &[Value], accessed: &[Slot], run: impl FnOnce(&mut [Window])) {
    let values = || accessed.iter().map(|&slot| &values[slot as usize]);
    let key = |memory: &Memory| std::rc::Rc::as_ptr(&memory.allocation);
    let mut borrows = Vec::new();
    for value in values() {
        if let Value::Memory(memory) = value {
            let contents = memory.allocation.contents.try_borrow_mut().ok();
            borrows.extend(contents.map(|contents| (key(memory), memory.allocation.owner, contents)));
        }
    }
    let mut cells = FxHashMap::default();
    for (key, owner, contents) in &mut borrows {
        cells.insert(*key, if *owner == Owner::Constant { Cells::reading(contents) } else { Cells::writing(contents) });
    }
    let mut windows = Vec::with_capacity(accessed.len());
    windows.extend(values().map(|value| match value {
        Value::Memory(memory) => Window::new(cells.get(&key(memory)).copied().unwrap_or(Cells::NONE), &memory.view),
        Value::Tensor(tensor) => Window::new(Cells::reading(tensor), &tensor.view()),
        _ => Window::new(Cells::NONE, &View::repeat(&[])),
    }));
    run(&mut windows);
}
