//! The loops of a contraction on the processor's own types.
//!
//! Every sum lives in one lane of a vector and takes its products in index order, so each way of looping gives the
//! bits of the plain loops. Vectors are small arrays, which the compiler keeps in registers.

use bytemuck::{Pod, Zeroable};

use crate::prim::half;
use crate::view::Runs;
use crate::{Context, Dims, Result, View};

pub(super) trait Number: Pod {
    /// How many products take a step.
    const PER_STEP: u64 = 64;

    /// `self + a * b`, with the product rounded.
    fn add_product(self, a: Self, b: Self) -> Self;
}

macro_rules! numbers {
    ($($lane:ty: |$sum:ident, $a:ident, $b:ident| $body:expr;)*) => {$(
        impl Number for $lane {
            #[inline(always)]
            fn add_product(self, $a: Self, $b: Self) -> Self {
                let $sum = self;
                $body
            }
        }
    )*};
}

numbers! {
    f32: |sum, a, b| sum + a * b;
    f64: |sum, a, b| sum + a * b;
    u32: |sum, a, b| sum.wrapping_add(a.wrapping_mul(b));
    u64: |sum, a, b| sum.wrapping_add(a.wrapping_mul(b));
}

/// An `f16` or a `bf16`, held in an `f32`, which has the bits to make rounding twice harmless.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Half<const BRAIN: bool>(f32);

// SAFETY: it is a transparent wrapper of an `f32`.
unsafe impl<const BRAIN: bool> Zeroable for Half<BRAIN> {}
// SAFETY: as above.
unsafe impl<const BRAIN: bool> Pod for Half<BRAIN> {}

impl<const BRAIN: bool> Number for Half<BRAIN> {
    const PER_STEP: u64 = 8;

    #[inline(always)]
    fn add_product(self, a: Self, b: Self) -> Self {
        let round = |x| if BRAIN { half::round_to_bf16(x) } else { half::round_to_f16(x) };
        Self(round(self.0 + round(a.0 * b.0)))
    }
}

/// The rows of a tile of sums. With two vectors a row, a tile and its operands just fit 16 registers.
const ROWS: usize = 4;
/// The most terms that a sum takes before it goes back to memory.
const DEPTH: usize = 256;
/// The bytes of packed columns that stay in the second-level cache.
const PACKED_BYTES: usize = 256 << 10;

/// Adds the products to `sums`, whose view is `result`. No view is empty, and all are in bounds.
/// With a `start`, that is taken for what `sums` holds. `N` lanes make two vectors, and `W` make eight.
pub(super) fn multiply<T: Number, const N: usize, const W: usize>(
    cx: &Context,
    sums: &mut [T],
    start: Option<T>,
    result: &View,
    mut operands: [(&[T], &View); 2],
) -> Result<()> {
    let (rank, space) = (result.shape().len(), operands[0].1.shape());
    let kept: Dims = (0..rank).filter(|&axis| space[axis] > 1).collect();
    if kept.last().is_some_and(|&axis| operands[1].1.strides()[axis] == 0) {
        operands.swap(0, 1);
    }
    let [(lhs, left), (rhs, right)] = operands;
    let summed: Dims = (rank..space.len()).collect();
    let terms = [left.select(&summed)?.moved_to(0), right.select(&summed)?.moved_to(0)];
    let over = |axes: &[usize]| Ok([result.select(axes)?, left.select(axes)?, right.select(axes)?]);

    // A row or a column of the result varies in one operand only.
    let [mut batch, mut rows, mut columns]: [Dims; 3] = Default::default();
    for &axis in &kept {
        match (left.strides()[axis], right.strides()[axis]) {
            (_, 0) => rows.push(axis),
            (0, _) => columns.push(axis),
            _ => batch.push(axis),
        }
    }
    let count = |axes: &[usize]| axes.iter().map(|&axis| space[axis]).product::<usize>();
    if count(&rows) < 3 || count(&columns) < 3 || left.len() < 512 * count(&batch) {
        cx.charge(left.len() as u64 / 8)?;
        stream::<T, N, W>(sums, start, lhs, rhs, &over(&kept)?, &terms);
        return Ok(());
    }
    let relative = |views: [View; 3]| views.map(|view| view.moved_to(0));
    let ([row_sums, row_lhs, _], [column_sums, _, column_rhs]) = (relative(over(&rows)?), relative(over(&columns)?));
    let mut product =
        Product::<T, N> { sums, start, lhs, rhs, rows: [row_sums, row_lhs], panels: Vec::new(), lines: Vec::new() };
    let (batches, mut block) = (over(&batch)?, Vec::new());
    let mut blocks = TermBlocks::new(&terms);
    while let Some(terms) = blocks.next() {
        let width = (PACKED_BYTES / size_of::<T>() / terms.len()).min(1024) / N * N;
        let mut columns = positions([&column_sums, &column_rhs]);
        while refill(&mut block, &mut columns, width) {
            for [to, a, b] in positions(batches.each_ref()) {
                product.pack(b, terms, &block);
                product.add_rows(to, a, terms, &block);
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
    sums: &'a mut [T],
    start: Option<T>,
    lhs: &'a [T],
    rhs: &'a [T],
    /// Where each row starts in the sums and in `lhs`.
    rows: [View; 2],
    /// A block of `rhs`: for each `N` columns, a line for each term.
    panels: Vec<[T; N]>,
    /// The rows of a tile, when `lhs` does not have them in order.
    lines: Vec<T>,
}

impl<T: Number, const N: usize> Product<'_, T, N> {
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
    fn add_rows(&mut self, to: usize, from: usize, terms: &[[usize; 2]], columns: &[[usize; 2]]) {
        let (depth, in_place, all_adjacent) = (terms.len(), consecutive(terms, 0), consecutive(columns, 0));
        self.lines.resize(if in_place { 0 } else { ROWS * depth }, T::zeroed());
        let mut rows = positions(self.rows.each_ref());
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
                    add_tile(self.sums, self.start, &starts, columns[0][0], &lines, panel);
                    continue;
                }
                let mut edge = [[T::zeroed(); N]; ROWS];
                for (line, start) in edge.iter_mut().zip(starts) {
                    line.iter_mut().zip(columns).for_each(|(slot, column)| *slot = self.sums[start + column[0]]);
                }
                add_tile(edge.as_flattened_mut(), self.start, &[0, N, 2 * N, 3 * N], 0, &lines, panel);
                for (line, start) in edge.iter().zip(starts) {
                    line.iter().zip(columns).for_each(|(&sum, column)| self.sums[start + column[0]] = sum);
                }
            }
        }
    }
}

/// The innermost loop of a product.
#[inline(never)]
fn add_tile<T: Number, const N: usize>(
    sums: &mut [T],
    start: Option<T>,
    starts: &[usize; ROWS],
    column: usize,
    lines: &[&[T]; ROWS],
    panel: &[[T; N]],
) {
    let mut tile = [[start.unwrap_or(T::zeroed()); N]; ROWS];
    if start.is_none() {
        for row in 0..ROWS {
            tile[row].copy_from_slice(&sums[starts[row] + column..][..N]);
        }
    }
    let [a, b, c, d] = lines.map(|line| &line[..panel.len()]);
    for (term, factors) in panel.iter().enumerate() {
        for (line, by) in tile.iter_mut().zip([a[term], b[term], c[term], d[term]]) {
            for lane in 0..N {
                line[lane] = line[lane].add_product(by, factors[lane]);
            }
        }
    }
    for row in 0..ROWS {
        sums[starts[row] + column..][..N].copy_from_slice(&tile[row]);
    }
}

/// Advances neighbouring sums together, reading both operands in place. It suits what reuses too little to be worth
/// packing: a product with a vector, or a depthwise convolution.
fn stream<T: Number, const N: usize, const W: usize>(
    sums: &mut [T],
    mut start: Option<T>,
    lhs: &[T],
    rhs: &[T],
    kept: &[View; 3],
    terms: &[View; 2],
) {
    let mut blocks = TermBlocks::new(terms);
    while let Some(terms) = blocks.next() {
        let runs = Runs::new(kept.each_ref());
        let (len, [_, left_step, right_step]) = (runs.len, runs.step);
        for [to, a, b] in runs {
            let mut run = Stream { start, lhs, rhs, terms, starts: [a, b], steps: [left_step, right_step] };
            let mut sums = &mut sums[to..][..len];
            if matches!(run.steps, [0 | 1, 1]) {
                sums = run.add_adjacent::<W>(sums);
                sums = run.add_adjacent::<N>(sums);
            }
            if !sums.is_empty() {
                let rest = run.add_strided::<4>(sums);
                run.add_strided::<1>(rest);
            }
        }
        start = None;
    }
}

struct Stream<'a, T> {
    start: Option<T>,
    lhs: &'a [T],
    rhs: &'a [T],
    terms: &'a [[usize; 2]],
    /// Where the next sum's operands are, and how far apart those of neighbouring sums.
    starts: [usize; 2],
    steps: [isize; 2],
}

impl<T: Number> Stream<'_, T> {
    /// Handles groups of `L` sums, and returns the rest. `factors` reads one term of each from both operands.
    #[inline(always)]
    fn add<'s, const L: usize>(
        &mut self,
        sums: &'s mut [T],
        factors: impl Fn(usize, usize) -> [[T; L]; 2],
    ) -> &'s mut [T] {
        let (groups, rest) = sums.as_chunks_mut::<L>();
        for group in groups {
            let mut totals = self.start.map_or(*group, |start| [start; L]);
            for term in self.terms {
                let [a, b] = factors(self.starts[0].wrapping_add(term[0]), self.starts[1].wrapping_add(term[1]));
                for lane in 0..L {
                    totals[lane] = totals[lane].add_product(a[lane], b[lane]);
                }
            }
            *group = totals;
            self.starts = [0, 1].map(|v| self.starts[v].wrapping_add_signed(self.steps[v].wrapping_mul(L as isize)));
        }
        rest
    }

    #[inline(never)]
    fn add_adjacent<'s, const L: usize>(&mut self, sums: &'s mut [T]) -> &'s mut [T] {
        let (lhs, rhs) = (self.lhs, self.rhs);
        let read = |operand: &[T], at: usize| operand[at..][..L].as_chunks::<L>().0[0];
        match self.steps[0] {
            0 => self.add(sums, |a, b| [[lhs[a]; L], read(rhs, b)]),
            _ => self.add(sums, |a, b| [read(lhs, a), read(rhs, b)]),
        }
    }

    #[inline(never)]
    fn add_strided<'s, const L: usize>(&mut self, sums: &'s mut [T]) -> &'s mut [T] {
        let (lhs, rhs, steps) = (self.lhs, self.rhs, self.steps);
        let read = |operand: &[T], at: usize, step: isize| -> [T; L] {
            std::array::from_fn(|lane| operand[at.wrapping_add_signed(lane as isize * step)])
        };
        self.add(sums, |a, b| [read(lhs, a, steps[0]), read(rhs, b, steps[1])])
    }
}
