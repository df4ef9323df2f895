//! The outer loops of a contraction: what is packed, and in which order the tiles are visited.

use bytemuck::Pod;

use super::products::{Loops, ROWS, Stream};
use crate::view::Runs;
use crate::{Context, Dims, Result, View};

/// The most terms that a sum takes before it goes back to memory.
const DEPTH: usize = 256;
/// The bytes of packed columns that stay in the second-level cache.
const PACKED_BYTES: usize = 256 << 10;

/// The axes of a contraction by their roles. Each array has views of the sums and of the operands, in that order.
struct Plan {
    /// Whether the operands trade places.
    is_swapped: bool,
    /// Over the axes that are summed.
    terms: [View; 2],
    /// Over the axes that are neither rows nor columns.
    batches: [View; 3],
    /// The rows in the sums and the first operand, and the columns in the sums and the second. `None` where too little
    /// is reused to be worth packing, as in a product with a vector or a depthwise convolution.
    matrix: Option<[[View; 2]; 2]>,
}

impl Plan {
    #[inline(never)]
    fn new(result: &View, left: &View, right: &View) -> Result<Self> {
        let (rank, space) = (result.shape().len(), left.shape());
        let kept: Dims = (0..rank).filter(|&axis| space[axis] > 1).collect();
        let is_swapped = kept.last().is_some_and(|&axis| right.strides()[axis] == 0);
        let (left, right) = if is_swapped { (right, left) } else { (left, right) };

        // A row or a column of the result varies in one operand only.
        let mut roles: [Dims; 3] = Default::default();
        for &axis in &kept {
            roles[[right, left].iter().position(|view| view.strides()[axis] == 0).unwrap_or(2)].push(axis);
        }
        let ([rows, columns, batch], summed) = (&roles, &(rank..space.len()).collect::<Dims>());
        let count = |axes: &[usize]| axes.iter().map(|&axis| space[axis]).product::<usize>();
        let is_packed = count(rows) >= 3 && count(columns) >= 3 && left.len() >= 512 * count(batch);
        let outer = if is_packed { batch } else { &kept };
        let matrix = || Ok([relative([result, left], rows)?, relative([result, right], columns)?]);
        Ok(Self {
            is_swapped,
            terms: relative([left, right], summed)?,
            batches: [result.select(outer)?, left.select(outer)?, right.select(outer)?],
            matrix: is_packed.then(matrix).transpose()?,
        })
    }
}

/// Some axes of two views, from position 0.
#[inline(never)]
fn relative([a, b]: [&View; 2], axes: &[usize]) -> Result<[View; 2]> {
    Ok([a.select(axes)?.moved_to(0), b.select(axes)?.moved_to(0)])
}

/// Adds the products to `sums`, whose view is `result`. No view is empty, and all are in bounds.
/// With a `start`, that is taken for what `sums` holds.
pub(super) fn multiply<T: Pod, const N: usize>(
    cx: &Context,
    loops: &Loops<T, N>,
    (sums, result): (&mut [T], &View),
    start: Option<T>,
    [(lhs, left), (rhs, right)]: [(&[T], &View); 2],
) -> Result<()> {
    let plan = Plan::new(result, left, right)?;
    let (lhs, rhs) = if plan.is_swapped { (rhs, lhs) } else { (lhs, rhs) };
    cx.charge(if plan.matrix.is_some() { 0 } else { left.len() as u64 / 8 })?;
    let mut product = Product { loops, sums, start, lhs, rhs, panels: Vec::new(), lines: Vec::new() };
    let (mut blocks, mut block) = (TermBlocks::new(&plan.terms), Vec::new());
    while let Some(terms) = blocks.next() {
        if let Some([rows, columns]) = &plan.matrix {
            let width = (PACKED_BYTES / size_of::<T>() / terms.len()).min(1024) / N * N;
            let mut columns = positions(columns.each_ref());
            while refill(&mut block, &mut columns, width) {
                for [to, a, b] in positions(plan.batches.each_ref()) {
                    product.pack(b, terms, &block);
                    product.add_rows(rows, [to, a], terms, &block);
                }
            }
        } else {
            let runs = Runs::new(plan.batches.each_ref());
            let (len, steps) = (runs.len, [runs.step[1], runs.step[2]]);
            for [to, a, b] in runs {
                let stream = Stream { start: product.start, lhs, rhs, terms, starts: [a, b], steps };
                (loops.stream)(&stream, &mut product.sums[to..][..len]);
            }
        }
        product.start = None;
    }
    Ok(())
}

/// The positions of views of one shape, together. They wrap, so a view may be relative to another's position.
fn positions<const V: usize>(views: [&View; V]) -> impl Iterator<Item = [usize; V]> + use<V> {
    let runs = Runs::new(views);
    let (len, steps) = (runs.len as isize, runs.step);
    runs.flat_map(move |starts| {
        (0..len).map(move |i| std::array::from_fn(|v| starts[v].wrapping_add_signed(i * steps[v])))
    })
}

#[inline(never)]
fn refill<I>(block: &mut Vec<I>, items: &mut impl Iterator<Item = I>, count: usize) -> bool {
    block.clear();
    block.extend(items.take(count));
    !block.is_empty()
}

/// Whether the `which`th positions of `pairs` follow one another.
fn consecutive(pairs: &[[usize; 2]], which: usize) -> bool {
    pairs.windows(2).all(|pair| pair[1][which] == pair[0][which].wrapping_add(1))
}

/// Where the terms of a sum are in each operand, a block at a time. A block ends with a long run of the first operand,
/// which can then be read in place.
struct TermBlocks {
    runs: Runs<2>,
    start: [usize; 2],
    left: usize,
    block: Vec<[usize; 2]>,
}

impl TermBlocks {
    fn new(terms: &[View; 2]) -> Self {
        let block = Vec::with_capacity(DEPTH.min(terms[0].len()));
        Self { runs: Runs::new(terms.each_ref()), start: [0; 2], left: 0, block }
    }

    #[inline(never)]
    fn next(&mut self) -> Option<&[[usize; 2]]> {
        let (len, steps) = (self.runs.len, self.runs.step);
        self.block.clear();
        while self.block.len() < DEPTH && (self.block.is_empty() || len < 64 || steps[0] != 1) {
            if self.left == 0 {
                let Some(start) = self.runs.next() else { break };
                (self.start, self.left) = (start, len);
            }
            let count = self.left.div_ceil(self.left.div_ceil(DEPTH)).min(DEPTH - self.block.len());
            let moved =
                |by: usize| [0, 1].map(|v| self.start[v].wrapping_add_signed(steps[v].wrapping_mul(by as isize)));
            self.block.extend((0..count).map(moved));
            (self.start, self.left) = (moved(count), self.left - count);
        }
        (!self.block.is_empty()).then_some(&self.block)
    }
}

/// A matrix product whose rows, columns and terms may each span several axes.
struct Product<'a, T, const N: usize> {
    loops: &'a Loops<T, N>,
    sums: &'a mut [T],
    start: Option<T>,
    lhs: &'a [T],
    rhs: &'a [T],
    /// A block of `rhs`: for each `N` columns, a line for each term.
    panels: Vec<[T; N]>,
    /// The rows of a tile, when `lhs` does not have them in order.
    lines: Vec<T>,
}

impl<T: Pod, const N: usize> Product<'_, T, N> {
    fn pack(&mut self, start: usize, terms: &[[usize; 2]], columns: &[[usize; 2]]) {
        self.panels.resize(columns.len().div_ceil(N) * terms.len(), [T::zeroed(); N]);
        for (panel, columns) in self.panels.chunks_exact_mut(terms.len()).zip(columns.chunks(N)) {
            let starts = terms.iter().map(|term| start.wrapping_add(term[1]));
            if columns.len() == N && consecutive(columns, 1) {
                for (line, at) in panel.iter_mut().zip(starts) {
                    line.copy_from_slice(&self.rhs[at.wrapping_add(columns[0][1])..][..N]);
                }
            } else {
                let offsets: [usize; N] = std::array::from_fn(|lane| columns[lane.min(columns.len() - 1)][1]);
                for (line, at) in panel.iter_mut().zip(starts) {
                    *line = std::array::from_fn(|lane| self.rhs[at.wrapping_add(offsets[lane])]);
                }
            }
        }
    }

    /// Adds the products of every row with the packed columns.
    fn add_rows(&mut self, rows: &[View; 2], [to, from]: [usize; 2], terms: &[[usize; 2]], columns: &[[usize; 2]]) {
        let (depth, in_place, all_adjacent) = (terms.len(), consecutive(terms, 0), consecutive(columns, 0));
        self.lines.resize(if in_place { 0 } else { ROWS * depth }, T::zeroed());
        let mut rows = positions(rows.each_ref());
        while let Some(first) = rows.next() {
            // A short tile repeats a row, whose sums are then stored twice.
            let tile =
                [first, rows.next().unwrap_or(first), rows.next().unwrap_or(first), rows.next().unwrap_or(first)];
            for (line, row) in self.lines.chunks_exact_mut(depth).zip(tile) {
                let start = from.wrapping_add(row[1]);
                line.iter_mut().zip(terms).for_each(|(slot, term)| *slot = self.lhs[start.wrapping_add(term[0])]);
            }
            let lines = std::array::from_fn(|row| match in_place {
                true => &self.lhs[from.wrapping_add(tile[row][1]).wrapping_add(terms[0][0])..][..depth],
                false => &self.lines[row * depth..][..depth],
            });
            let starts = tile.map(|row| to + row[0]);
            for (panel, columns) in self.panels.chunks_exact(depth).zip(columns.chunks(N)) {
                if columns.len() == N && (all_adjacent || consecutive(columns, 0)) {
                    (self.loops.tile)(self.sums, self.start, &starts, columns[0][0], &lines, panel);
                    continue;
                }
                let mut edge = [[T::zeroed(); N]; ROWS];
                for (line, start) in edge.iter_mut().zip(starts) {
                    line.iter_mut().zip(columns).for_each(|(slot, column)| *slot = self.sums[start + column[0]]);
                }
                (self.loops.tile)(edge.as_flattened_mut(), self.start, &[0, N, 2 * N, 3 * N], 0, &lines, panel);
                for (line, start) in edge.iter().zip(starts) {
                    line.iter().zip(columns).for_each(|(&sum, column)| self.sums[start + column[0]] = sum);
                }
            }
        }
    }
}
