//! Shapes, and strided views of row-major elements. What many kernels call once is kept out of line, for size.

use smallvec::{SmallVec, smallvec};

use crate::{Fault, Result, ensure, fault};

/// A shape, an index or a list of axes.
pub type Dims = SmallVec<[usize; 6]>;
/// Numbers that a program computed, and that may be negative.
pub type Indices = SmallVec<[i64; 6]>;
type Strides = SmallVec<[isize; 6]>;

/// The number of elements. Fails if the extents other than 0 multiply to more than an `isize` holds.
#[inline(never)]
pub fn element_count(shape: &[usize]) -> Result<usize> {
    let product = shape.iter().try_fold(1usize, |product, &extent| product.checked_mul(extent.max(1)));
    match product.filter(|&product| product <= isize::MAX as usize) {
        Some(product) => Ok(if shape.contains(&0) { 0 } else { product }),
        None => Err(fault!(Limit, "the shape {shape:?} has more elements than the limit on memory allows")),
    }
}

/// Checks extents that a program computed.
pub fn to_shape(extents: &[i64]) -> Result<Dims> {
    ensure!(extents.iter().all(|&extent| extent >= 0), Undefined, "the shape {extents:?} has a negative extent");
    let shape = extents.iter().map(|&extent| usize::try_from(extent).ok()).collect::<Option<Dims>>();
    shape.ok_or_else(|| fault!(Limit, "the shape {extents:?} has more elements than the limit on memory allows"))
}

/// The shape that two shapes broadcast to, aligned at their last axes as in NumPy.
pub fn broadcast_shapes(a: &[usize], b: &[usize]) -> Result<Dims> {
    let (long, short) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    let mut shape = Dims::from_slice(long);
    for (extent, &other) in shape.iter_mut().rev().zip(short.iter().rev()) {
        ensure!(*extent == other || *extent == 1 || other == 1, "the shapes {a:?} and {b:?} do not broadcast");
        if *extent == 1 {
            *extent = other;
        }
    }
    Ok(shape)
}

/// The axes below `rank` that are not in `axes`. Fails if one of `axes` is out of range or repeated.
pub fn other_axes(rank: usize, axes: &[usize]) -> Result<Dims> {
    let mut named: SmallVec<[bool; 16]> = smallvec![false; rank];
    for &axis in axes {
        ensure!(axis < rank, "axis {axis} is out of range for rank {rank}");
        ensure!(!std::mem::replace(&mut named[axis], true), "axis {axis} is repeated in {axes:?}");
    }
    Ok((0..rank).filter(|&axis| !named[axis]).collect())
}

/// Calls `visit` with every index of `shape`, in row-major order.
pub fn for_each_index(shape: &[usize], mut visit: impl FnMut(&[usize]) -> Result<()>) -> Result<()> {
    let index = &mut Dims::from_elem(0, shape.len())[..];
    for _ in 0..element_count(shape)? {
        visit(index)?;
        for (coordinate, &extent) in index.iter_mut().zip(shape).rev() {
            *coordinate += 1;
            if *coordinate < extent {
                break;
            }
            *coordinate = 0;
        }
    }
    Ok(())
}

#[cold]
pub(crate) fn out_of_bounds(index: &[i64], shape: &[usize]) -> Fault {
    fault!(Undefined, "the index {index:?} is out of bounds for the shape {shape:?}")
}

/// Maps each index of a shape to a position among row-major elements: `offset + sum(index * strides)`.
///
/// Slices, transposes, broadcasts, reversals and windows are all views. No position is negative or overflows.
#[derive(PartialEq, Eq, Debug)]
pub struct View {
    offset: isize,
    shape: Dims,
    strides: Strides,
}

impl Clone for View {
    fn clone(&self) -> Self {
        self.moved_to(self.offset as usize)
    }
}

impl View {
    /// Every element of a tensor of `shape`, in order.
    #[inline(never)]
    pub fn dense(shape: &[usize]) -> Result<Self> {
        element_count(shape)?;
        Ok(Self::row_major(shape))
    }

    /// As [`dense`](Self::dense), for a shape that is known to be valid.
    pub(crate) fn row_major(shape: &[usize]) -> Self {
        let mut strides: Strides = smallvec![1; shape.len()];
        for axis in (1..shape.len()).rev() {
            strides[axis - 1] = strides[axis] * shape[axis] as isize;
        }
        Self { offset: 0, shape: Dims::from_slice(shape), strides }
    }

    pub fn new(offset: i64, shape: &[usize], strides: &[i64]) -> Result<Self> {
        ensure!(shape.len() == strides.len(), "the shape {shape:?} needs {} strides, not {strides:?}", shape.len());
        let (mut low, mut high) = (i128::from(offset), i128::from(offset));
        if element_count(shape)? > 0 {
            for (&extent, &stride) in shape.iter().zip(strides) {
                *(if stride < 0 { &mut low } else { &mut high }) += (extent as i128 - 1) * i128::from(stride);
            }
        }
        ensure!(
            low >= 0 && high < isize::MAX as i128,
            Undefined,
            "offset {offset} and strides {strides:?} put the shape {shape:?} out of bounds"
        );
        Ok(Self {
            offset: offset as isize,
            shape: shape.into(),
            strides: strides.iter().map(|&s| s as isize).collect(),
        })
    }

    pub fn offset(&self) -> isize {
        self.offset
    }

    #[inline]
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    #[inline]
    pub fn strides(&self) -> &[isize] {
        &self.strides
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn is_empty(&self) -> bool {
        self.shape.contains(&0)
    }

    /// Fails unless every position is below `len`.
    #[inline(never)]
    pub fn check_within(&self, len: usize) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let last =
            self.offset + self.axes().map(|(extent, stride)| (extent as isize - 1) * stride.max(0)).sum::<isize>();
        ensure!((last as usize) < len, Undefined, "the access reaches element {last}, but there are only {len}");
        Ok(())
    }

    /// Whether the positions are consecutive.
    pub fn is_contiguous(&self) -> bool {
        let mut expected = 1;
        self.axes()
            .rev()
            .filter(|&(extent, _)| extent != 1)
            .all(|(extent, stride)| stride == std::mem::replace(&mut expected, stride.wrapping_mul(extent as isize)))
    }

    pub(crate) fn axes(&self) -> impl DoubleEndedIterator<Item = (usize, isize)> {
        self.shape.iter().copied().zip(self.strides.iter().copied())
    }

    /// The position of an index that a program computed.
    pub fn position(&self, index: &[i64]) -> Result<usize> {
        let inside = |(&at, &extent): (&i64, &usize)| (at as u64) < extent as u64;
        if index.len() != self.shape.len() || !index.iter().zip(&self.shape).all(inside) {
            return Err(out_of_bounds(index, &self.shape));
        }
        Ok((self.offset + index.iter().zip(&self.strides).map(|(&at, stride)| at as isize * stride).sum::<isize>())
            as usize)
    }

    /// The position of each index, in row-major order.
    pub fn positions(&self) -> impl Iterator<Item = usize> + use<> {
        let runs = Runs::new([self]);
        let (len, [step]) = (runs.len, runs.step);
        runs.flat_map(move |[start]| (0..len).map(move |i| start.wrapping_add_signed(i as isize * step)))
    }

    /// The given axes in the given order, with the others held at index 0. With every axis, a transpose.
    pub fn select(&self, axes: &[usize]) -> Result<Self> {
        let dropped = other_axes(self.shape.len(), axes)?;
        let shape: Dims = axes.iter().map(|&axis| self.shape[axis]).collect();
        if dropped.iter().any(|&axis| self.shape[axis] == 0) {
            // An empty view promises nothing about its strides.
            return Ok(Self::repeat(&shape));
        }
        Ok(Self { offset: self.offset, shape, strides: axes.iter().map(|&axis| self.strides[axis]).collect() })
    }

    /// Position 0 at every index of a valid shape.
    #[inline(never)]
    pub(crate) fn repeat(shape: &[usize]) -> Self {
        Self { offset: 0, shape: Dims::from_slice(shape), strides: smallvec![0; shape.len()] }
    }

    /// Axis `i` of the result is axis `permutation[i]` of this view.
    #[inline(never)]
    pub fn transpose(&self, permutation: &[usize]) -> Result<Self> {
        let rank = self.shape.len();
        ensure!(permutation.len() == rank, "the permutation {permutation:?} does not have the operand's rank, {rank}");
        self.select(permutation)
    }

    /// Undoes a [`transpose`](Self::transpose) by the same permutation.
    pub fn untranspose(&self, permutation: &[usize]) -> Result<Self> {
        let mut inverse: Dims = (0..permutation.len()).collect();
        other_axes(permutation.len(), permutation)?;
        permutation.iter().enumerate().for_each(|(from, &to)| inverse[to] = from);
        self.transpose(&inverse)
    }

    /// The same steps from another first position, which the caller knows to be valid.
    #[inline(never)]
    pub(crate) fn moved_to(&self, offset: usize) -> Self {
        Self {
            offset: offset as isize,
            shape: Dims::from_slice(&self.shape),
            strides: Strides::from_slice(&self.strides),
        }
    }

    /// Whether consecutive elements lie along an axis other than the last.
    pub(crate) fn is_transposed(&self) -> bool {
        let mut strides = self.axes().rev().filter(|&(extent, _)| extent > 1).map(|(_, stride)| stride);
        strides.next().is_some_and(|last| last > 1) && strides.any(|stride| stride == 1)
    }

    /// Axis `i` of this view becomes axis `axes[i]` of `shape`. Extents of 1 and the other axes repeat.
    pub fn broadcast(&self, shape: &[usize], axes: &[usize]) -> Result<Self> {
        element_count(shape)?;
        other_axes(shape.len(), axes)?;
        let fits = |(&extent, &axis): (&usize, &usize)| extent == 1 || extent == shape[axis];
        ensure!(
            axes.len() == self.shape.len() && self.shape.iter().zip(axes).all(fits),
            "the shape {:?} does not broadcast to {shape:?} along the axes {axes:?}",
            self.shape
        );
        let mut view = Self { offset: self.offset, ..Self::repeat(shape) };
        for ((extent, stride), &axis) in self.axes().zip(axes) {
            view.strides[axis] = if extent == 1 { 0 } else { stride };
        }
        Ok(view)
    }

    /// Broadcasts as NumPy does, aligning the last axes.
    #[inline(never)]
    pub fn broadcast_to(&self, shape: &[usize]) -> Result<Self> {
        self.broadcast(shape, &(shape.len().saturating_sub(self.shape.len())..shape.len()).collect::<Dims>())
    }

    /// On each axis, `sizes` elements from `starts` on, `steps` apart. Steps may be negative.
    pub fn slice(&self, starts: &[i64], sizes: &[usize], steps: &[i64]) -> Result<Self> {
        let rank = self.shape.len();
        ensure!(
            [starts.len(), sizes.len(), steps.len()] == [rank; 3],
            "a slice of rank {rank} cannot start at {starts:?} with sizes {sizes:?} and strides {steps:?}"
        );
        element_count(sizes)?;
        let mut view = Self { offset: self.offset, shape: sizes.into(), strides: self.strides.clone() };
        for (axis, (extent, stride)) in self.axes().enumerate() {
            let first = i128::from(starts[axis]);
            let last = first + (sizes[axis] as i128 - 1) * i128::from(steps[axis]);
            let inside = |at| (0..extent as i128).contains(&at);
            ensure!(
                if sizes[axis] == 0 { inside(first) || first == extent as i128 } else { inside(first) && inside(last) },
                Undefined,
                "the slice at {starts:?} with sizes {sizes:?} and strides {steps:?} is out of bounds for the shape {:?}",
                self.shape
            );
            // These wrap only where the result is never used: in an empty view, or on an axis of one element.
            view.offset = view.offset.wrapping_add(stride.wrapping_mul(starts[axis] as isize));
            view.strides[axis] = stride.wrapping_mul(steps[axis] as isize);
        }
        Ok(view)
    }

    /// A slice with steps of 1.
    #[inline(never)]
    pub fn block(&self, starts: &[i64], sizes: &[usize]) -> Result<Self> {
        self.slice(starts, sizes, &Indices::from_elem(1, self.shape.len()))
    }

    /// A [`block`](Self::block) whose start is moved as little as keeps it in bounds.
    pub fn clamped_block(&self, starts: &[i64], sizes: &[usize]) -> Result<Self> {
        let mut starts = Indices::from_slice(starts);
        for ((start, &size), &extent) in starts.iter_mut().zip(sizes).zip(&self.shape) {
            *start = (*start).clamp(0, extent.saturating_sub(size) as i64);
        }
        self.block(&starts, sizes)
    }

    pub fn reverse(&self, axes: &[usize]) -> Result<Self> {
        other_axes(self.shape.len(), axes)?;
        let mut view = self.clone();
        for &axis in axes.iter().filter(|&&axis| !self.is_empty() && self.shape[axis] > 1) {
            view.offset += (self.shape[axis] as isize - 1) * self.strides[axis];
            view.strides[axis] = -self.strides[axis];
        }
        Ok(view)
    }
}

struct Axis<const N: usize> {
    extent: usize,
    index: usize,
    strides: [isize; N],
}

/// Walks `N` views of one shape together, yielding where each starts its next run: `len` elements, `step` apart.
/// Axes are merged where all the views allow it, so that runs are long.
pub(crate) struct Runs<const N: usize> {
    pub len: usize,
    pub step: [isize; N],
    outer: SmallVec<[Axis<N>; 4]>,
    next: [isize; N],
    left: usize,
}

impl<const N: usize> Runs<N> {
    #[inline(never)]
    pub fn new(views: [&View; N]) -> Self {
        let mut outer = SmallVec::<[Axis<N>; 4]>::new();
        for (axis, &extent) in views[0].shape.iter().enumerate().filter(|&(_, &extent)| extent != 1) {
            let strides = views.map(|view| view.strides[axis]);
            match outer.last_mut() {
                Some(last) if last.strides == strides.map(|stride| stride.wrapping_mul(extent as isize)) => {
                    *last = Axis { extent: last.extent * extent, index: 0, strides };
                }
                _ => outer.push(Axis { extent, index: 0, strides }),
            }
        }
        let (len, step) = outer.pop().map_or((1, [1; N]), |inner| (inner.extent, inner.strides));
        let left = if len == 0 { 0 } else { outer.iter().map(|axis| axis.extent).product() };
        Self { len, step, outer, next: views.map(|view| view.offset), left }
    }

    /// Stops walking an outer axis whose strides `wanted` accepts, and returns its extent and strides.
    pub fn take_axis(&mut self, wanted: impl Fn([isize; N]) -> bool) -> Option<(usize, [isize; N])> {
        let found = self.outer.iter().rposition(|axis| axis.extent > 0 && wanted(axis.strides))?;
        let axis = self.outer.remove(found);
        self.left /= axis.extent;
        Some((axis.extent, axis.strides))
    }

    pub fn remaining(&self) -> usize {
        self.left
    }
}

impl<const N: usize> Iterator for Runs<N> {
    type Item = [usize; N];

    #[inline]
    fn next(&mut self) -> Option<[usize; N]> {
        self.left = self.left.checked_sub(1)?;
        let starts = self.next.map(|start| start as usize);
        for axis in self.outer.iter_mut().rev() {
            axis.index += 1;
            let carries = axis.index == axis.extent;
            let moved = if carries { 1 - std::mem::take(&mut axis.index) as isize } else { 1 };
            for (next, stride) in self.next.iter_mut().zip(axis.strides) {
                *next += moved * stride;
            }
            if !carries {
                break;
            }
        }
        Some(starts)
    }
}

/// Walks one view in pieces of any length.
pub(crate) struct Cursor {
    runs: Runs<1>,
    position: usize,
    left_in_run: usize,
}

impl Cursor {
    pub fn new(view: &View) -> Self {
        Self { runs: Runs::new([view]), position: 0, left_in_run: 0 }
    }

    pub fn run_len(&self) -> usize {
        self.runs.len
    }

    pub fn step(&self) -> isize {
        self.runs.step[0]
    }

    /// How many elements the next [`advance`](Self::advance) can give.
    pub fn left_in_run(&self) -> usize {
        if self.left_in_run == 0 { self.runs.len } else { self.left_in_run }
    }

    /// Moves over at most `limit` elements of one run, and returns the first position and the count.
    #[inline]
    pub fn advance(&mut self, limit: usize) -> (usize, usize) {
        if self.left_in_run == 0 {
            [self.position] = self.runs.next().unwrap_or_default();
            self.left_in_run = self.runs.len;
        }
        let (start, count) = (self.position, limit.min(self.left_in_run));
        self.left_in_run -= count;
        self.position = start.wrapping_add_signed(self.step().wrapping_mul(count as isize));
        (start, count)
    }
}
