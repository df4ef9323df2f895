//! Gather and scatter, as StableHLO defines them. Other dialects' forms are special cases.

use super::Combiner;
use super::combine::{Stepper, common_shape};
use crate::prim::Op;
use crate::view::Runs;
use crate::{Context, Dims, Indices, Result, Sign, Tensor, View, ensure, fault, for_each_index, other_axes};

/// How a tensor of indices places windows in an operand. The *windows* tensor is the result of a gather, or the
/// updates of a scatter.
#[derive(Clone, Debug)]
pub struct IndexDims {
    /// The axes of the windows tensor that lie within a window. Its others say which window.
    pub window: Dims,
    /// The axes of the operand on which a window has one element, and no axis of its own.
    pub collapsed: Dims,
    /// Axes of the operand and of the indices that go together.
    pub operand_batch: Dims,
    pub indices_batch: Dims,
    /// The axis of the operand that each component of an index is for.
    pub index_map: Dims,
    /// The axis of the indices that holds the components, or their rank if there is only one.
    pub index_vector: usize,
    /// How to read the indices.
    pub sign: Sign,
    pub bounds: Bounds,
}

/// What happens to a window that does not lie within the operand.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Bounds {
    /// A gather moves it inside. A scatter drops the part that is outside.
    Lenient,
    /// It is undefined behaviour.
    Checked,
}

/// The windows that a tensor of indices asks for.
struct Starts<'a> {
    dims: &'a IndexDims,
    rank: usize,
    /// The axes of the operand that a window has.
    spanned: Dims,
    /// Says which window.
    shape: Dims,
    /// The components of each index, one index after another.
    components: Indices,
}

impl<'a> Starts<'a> {
    fn new(cx: &Context, rank: usize, indices: &Tensor, dims: &'a IndexDims) -> Result<Self> {
        let spanned = other_axes(rank, &[&dims.collapsed[..], &dims.operand_batch].concat())?;
        other_axes(rank, &[&dims.index_map[..], &dims.operand_batch].concat())?;
        ensure!(spanned.len() == dims.window.len(), "a window has {} axes, not {}", spanned.len(), dims.window.len());
        let indices = match dims.index_vector == indices.rank() {
            true => &indices.reshape(&[indices.shape(), &[1]].concat())?,
            false => indices,
        };
        other_axes(indices.rank(), &[&dims.indices_batch[..], &[dims.index_vector]].concat())?;
        let (have, need) = (indices.shape()[dims.index_vector], dims.index_map.len());
        ensure!(have == need, "an index needs {need} components, but has {have}");
        let mut order = other_axes(indices.rank(), &[dims.index_vector])?;
        let shape = order.iter().map(|&axis| indices.shape()[axis]).collect();
        order.push(dims.index_vector);
        let components = indices.read(cx, &indices.view().transpose(&order)?)?.to_indices(cx, dims.sign)?;
        Ok(Self { dims, rank, spanned, shape, components })
    }

    /// Calls `visit` with the start of each window in the operand.
    fn for_each(&self, cx: &Context, mut visit: impl FnMut(&[i64]) -> Result<()>) -> Result<()> {
        cx.charge_each(crate::element_count(&self.shape)?, 2 + self.rank as u64)?;
        let (dims, mut start, mut components) = (self.dims, Indices::from_elem(0, self.rank), self.components.iter());
        let (start, index_map) = (&mut start[..], &dims.index_map[..]);
        let batch: Vec<_> = dims.operand_batch.iter().zip(&dims.indices_batch).collect();
        // Without batch axes, which window it is does not matter.
        let shape = if batch.is_empty() { &[self.shape.iter().product()] } else { &self.shape[..] };
        for_each_index(shape, |which| {
            index_map.iter().zip(&mut components).for_each(|(&axis, &component)| start[axis] = component);
            for &(&axis, &from) in &batch {
                start[axis] = which[from - usize::from(from > dims.index_vector)] as i64;
            }
            visit(start)
        })
    }

    /// The axes of the windows tensor: those that say which window, then those within one.
    fn grouped_axes(&self) -> Result<Dims> {
        let mut axes = other_axes(self.shape.len() + self.spanned.len(), &self.dims.window)?;
        axes.extend_from_slice(&self.dims.window);
        Ok(axes)
    }
}

/// For each axis of an operand, the last start of a window that lies inside it, and the stride.
struct Room(Vec<(i64, usize)>);

impl Room {
    fn new(whole: &View, sizes: &[usize]) -> Self {
        let axis =
            |((extent, stride), &size): ((usize, isize), _)| (extent.saturating_sub(size) as i64, stride as usize);
        Self(whole.axes().zip(sizes).map(axis).collect())
    }

    /// The position of a window that has been moved inside, and whether it was there already.
    #[inline]
    fn place(&self, start: &[i64]) -> (usize, bool) {
        start.iter().zip(&self.0).fold((0, true), |(offset, fits), (&at, &(last, stride))| {
            let inside = at.min(last).max(0);
            (offset + inside as usize * stride, fits && inside == at)
        })
    }
}

fn outside(start: &[i64], sizes: &[usize], shape: &[usize]) -> crate::Fault {
    fault!(Undefined, "the window at {start:?} with sizes {sizes:?} is out of bounds for the shape {shape:?}")
}

/// Reads a window of `sizes`, which has the operand's rank, at each index.
pub fn gather(cx: &Context, operand: &Tensor, indices: &Tensor, sizes: &[usize], dims: &IndexDims) -> Result<Tensor> {
    let (starts, whole) = (Starts::new(cx, operand.rank(), indices, dims)?, operand.view());
    ensure!(sizes.len() == operand.rank(), "the sizes {sizes:?} do not have the operand's rank, {}", operand.rank());
    let mut window_sizes = Dims::from_elem(1, sizes.len());
    starts.spanned.iter().for_each(|&axis| window_sizes[axis] = sizes[axis]);
    let shape: Dims = starts.shape.iter().copied().chain(starts.spanned.iter().map(|&axis| sizes[axis])).collect();

    let grouped = if shape.contains(&0) {
        Tensor::build(cx, operand.elem(), &shape, |_| Ok(()))?
    } else {
        let window = whole.block(&Indices::from_elem(0, sizes.len()), &window_sizes)?;
        let mut offsets = Vec::with_capacity(cx.reserve(crate::element_count(&starts.shape)?, 8)? / 8);
        let room = Room::new(&whole, &window_sizes);
        starts.for_each(cx, |start| {
            let (offset, fits) = room.place(start);
            offsets.push(offset);
            let is_allowed = fits || dims.bounds == Bounds::Lenient;
            if is_allowed { Ok(()) } else { Err(outside(start, &window_sizes, operand.shape())) }
        })?;
        operand.pick(cx, &offsets, &window, &shape)?
    };
    grouped.read(cx, &grouped.view().untranspose(&starts.grouped_axes()?)?)
}

/// How one window of defined updates goes into a defined operand, as runs of adjacent elements.
struct RunUpdate {
    /// `None` replaces.
    op: Option<Op>,
    /// Where each run starts in the operand's window and in the updates'.
    starts: Vec<[usize; 2]>,
    len: usize,
}

impl RunUpdate {
    fn new(combiner: Combiner, operands: &[Tensor], updates: &[Tensor], windows: [&View; 2]) -> Option<Self> {
        let ([operand], [update], runs) = (operands, updates, Runs::new(windows)) else { return None };
        let is_plain = operand.is_defined() && update.is_defined() && !update.is_splat();
        (is_plain && operand.elem() == update.elem() && runs.step == [1, 1]).then_some(())?;
        let op = match combiner {
            Combiner::Replace => None,
            Combiner::Prim(prim) => Some(Op::new(prim, &[operand.elem(); 2]).ok().filter(Op::has_reducer)?),
            Combiner::Function(_) => return None,
        };
        Some(Self { op, len: runs.len, starts: runs.collect() })
    }

    fn apply(&self, cx: &Context, operand: &mut Tensor, corner: usize, updates: &Tensor, first: usize) -> Result<()> {
        cx.charge_each(self.starts.len(), 2 + self.len as u64 / 16)?;
        let (size, target, source) = (updates.elem().bytes(), operand.bytes_mut(cx)?, updates.bytes());
        for [to, from] in &self.starts {
            let totals = &mut target[(corner + to) * size..][..self.len * size];
            let run = &source[(first + from) * size..][..self.len * size];
            match &self.op {
                Some(op) => _ = op.accumulate(totals, run, &mut []),
                None => totals.copy_from_slice(run),
            }
        }
        Ok(())
    }
}

/// Combines each window of `updates` into `operands`, in the order of the indices.
pub fn scatter(
    cx: &Context,
    mut operands: Vec<Tensor>,
    indices: &Tensor,
    updates: &[Tensor],
    dims: &IndexDims,
    combiner: Combiner,
) -> Result<Vec<Tensor>> {
    ensure!(operands.len() == updates.len(), "{} operands need as many updates, not {}", operands.len(), updates.len());
    let whole = View::dense(common_shape(&operands)?)?;
    let starts = Starts::new(cx, whole.shape().len(), indices, dims)?;
    let grouped = View::dense(common_shape(updates)?)?.transpose(&starts.grouped_axes()?)?;
    let (counts, extents) = grouped.shape().split_at(starts.shape.len());
    ensure!(
        counts == &starts.shape[..],
        "the updates are for {counts:?} windows, but the indices for {:?}",
        starts.shape
    );
    if grouped.is_empty() {
        return Ok(operands);
    }
    let mut sizes = Dims::from_elem(1, starts.rank);
    starts.spanned.iter().zip(extents).for_each(|(&axis, &extent)| sizes[axis] = extent);
    let mut firsts = grouped.select(&(0..counts.len()).collect::<Dims>())?.positions();
    let window =
        grouped.select(&(counts.len()..grouped.shape().len()).collect::<Dims>())?.broadcast(&sizes, &starts.spanned)?;

    // A window that lies inside is updated in place: a run at a time where there is a loop for that, and otherwise an
    // element at a time if it is small. `places` are relative to its first element.
    let corner = whole.block(&Indices::from_elem(0, sizes.len()), &sizes).ok();
    let in_runs = corner.as_ref().and_then(|corner| RunUpdate::new(combiner, &operands, updates, [corner, &window]));
    let small = corner.filter(|corner| corner.len() <= 32);
    let places: Option<Vec<_>> = small.map(|corner| corner.positions().zip(window.positions()).collect());
    let (mut stepper, room) = (Stepper::new(combiner, &operands, updates), Room::new(&whole, &sizes));

    starts.for_each(cx, |start| {
        let (first, (corner, fits)) = (firsts.next().unwrap_or_default(), room.place(start));
        if fits && let Some(update) = &in_runs {
            return update.apply(cx, &mut operands[0], corner, &updates[0], first);
        }
        if fits && let Some(places) = &places {
            return places
                .iter()
                .try_for_each(|(to, from)| stepper.step(cx, &mut operands, corner + to, updates, first + from));
        }
        let (mut inside, mut skipped, mut kept) = (Indices::new(), Indices::new(), Dims::new());
        for ((&at, &size), &extent) in start.iter().zip(&sizes).zip(whole.shape()) {
            let (low, high) = (at.clamp(0, extent as i64), at.saturating_add(size as i64).clamp(0, extent as i64));
            inside.push(low);
            skipped.push(low.saturating_sub(at));
            kept.push((high - low) as usize);
        }
        if kept != sizes && dims.bounds == Bounds::Checked {
            return Err(outside(start, &sizes, whole.shape()));
        }
        if kept.contains(&0) {
            return Ok(());
        }
        cx.charge(32)?;
        let (to, from) = (whole.block(&inside, &kept)?, window.moved_to(first).block(&skipped, &kept)?);
        let read =
            |tensors: &[Tensor], view| tensors.iter().map(|tensor| tensor.read(cx, view)).collect::<Result<Vec<_>>>();
        let old = if matches!(combiner, Combiner::Replace) { Vec::new() } else { read(&operands, &to)? };
        for (operand, new) in operands.iter_mut().zip(combiner.apply(cx, old, read(updates, &from)?)?) {
            operand.write(cx, &to, &new, &new.view())?;
        }
        Ok(())
    })?;
    Ok(operands)
}
