//! The innermost loops of a contraction, for each type of number.
//!
//! Every sum lives in one lane of a vector and takes its products in index order, so each way of looping gives the
//! bits of the plain loops. Vectors are small arrays, which the compiler keeps in registers.

use bytemuck::{Pod, Zeroable, cast, cast_slice, cast_slice_mut};
use wide::f64x2;

use crate::prim::half;

/// The rows of a tile of sums. With two vectors a row, a tile and its operands just fit 16 registers.
pub(super) const ROWS: usize = 4;

/// The loops for one type of number. They take it as the bits `B`, so that the code around them serves every type of
/// that width. `N` lanes make two vectors.
pub(super) struct Loops<B, const N: usize> {
    /// How many products take a step.
    pub per_step: u64,
    pub tile: fn(&mut [B], Option<B>, &[usize; ROWS], usize, &[&[B]; ROWS], &[[B; N]]),
    pub stream: fn(&Stream<B>, &mut [B]),
}

pub(super) const F32: Loops<u32, 8> = loops::<_, f32, _, 32>(64);
pub(super) const F64: Loops<u64, 4> = loops::<_, f64, _, 16>(64);
pub(super) const I32: Loops<u32, 8> = loops::<_, u32, _, 32>(64);
pub(super) const I64: Loops<u64, 4> = loops::<_, u64, _, 4>(64);
/// These two are held in an `f32`.
pub(super) const F16: Loops<u32, 8> = loops::<_, Half<false>, _, 8>(8);
pub(super) const BF16: Loops<u32, 8> = loops::<_, Half<true>, _, 8>(8);

/// `W` sums stream together where they are adjacent.
const fn loops<B: Pod, T: Number, const N: usize, const W: usize>(per_step: u64) -> Loops<B, N> {
    Loops {
        per_step,
        tile: |sums, start, starts, column, lines, panel| {
            let (lines, panel) = (lines.map(cast_slice), cast_slice(panel.as_flattened()).as_chunks().0);
            add_tile::<T, N>(cast_slice_mut(sums), start.map(cast), starts, column, &lines, panel);
        },
        stream: |&Stream { start, lhs, rhs, terms, starts, steps }, sums| {
            let (start, lhs, rhs) = (start.map(cast), cast_slice(lhs), cast_slice(rhs));
            let (mut run, mut sums) = (Stream::<T> { start, lhs, rhs, terms, starts, steps }, cast_slice_mut(sums));
            if matches!(steps, [0 | 1, 1]) {
                sums = run.add_adjacent::<W>(sums);
                sums = run.add_adjacent::<N>(sums);
            }
            if !sums.is_empty() {
                let rest = run.add_strided::<4>(sums);
                run.add_strided::<1>(rest);
            }
        },
    }
}

pub(super) trait Number: Pod {
    /// `self + a * b`, with the product rounded.
    fn add_product(self, a: Self, b: Self) -> Self;

    #[inline(always)]
    fn add_products<const N: usize>(sums: &mut [Self; N], by: Self, factors: &[Self; N]) {
        for lane in 0..N {
            sums[lane] = sums[lane].add_product(by, factors[lane]);
        }
    }
}

impl Number for f64 {
    #[inline(always)]
    fn add_product(self, a: Self, b: Self) -> Self {
        self + a * b
    }

    /// For WebAssembly, the compiler does not make vectors of two lanes by itself.
    #[inline(always)]
    fn add_products<const N: usize>(sums: &mut [Self; N], by: Self, factors: &[Self; N]) {
        for (pair, &factors) in sums.as_chunks_mut().0.iter_mut().zip(factors.as_chunks().0) {
            *pair = (f64x2::from_array(*pair) + f64x2::splat(by) * f64x2::from_array(factors)).to_array();
        }
    }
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
    u32: |sum, a, b| sum.wrapping_add(a.wrapping_mul(b));
    u64: |sum, a, b| sum.wrapping_add(a.wrapping_mul(b));
}

/// An `f16` or a `bf16`, held in an `f32`, which has the bits to make rounding twice harmless.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Half<const BRAIN: bool>(f32);

// SAFETY: it is a transparent wrapper of an `f32`.
unsafe impl<const BRAIN: bool> Zeroable for Half<BRAIN> {}
// SAFETY: as above.
unsafe impl<const BRAIN: bool> Pod for Half<BRAIN> {}

impl<const BRAIN: bool> Number for Half<BRAIN> {
    #[inline(always)]
    fn add_product(self, a: Self, b: Self) -> Self {
        let round = |x| if BRAIN { half::round_to_bf16(x) } else { half::round_to_f16(x) };
        Self(round(self.0 + round(a.0 * b.0)))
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
            T::add_products(line, by, factors);
        }
    }
    for row in 0..ROWS {
        sums[starts[row] + column..][..N].copy_from_slice(&tile[row]);
    }
}

/// Neighbouring sums that advance together, reading both operands in place.
pub(super) struct Stream<'a, T> {
    pub start: Option<T>,
    pub lhs: &'a [T],
    pub rhs: &'a [T],
    pub terms: &'a [[usize; 2]],
    /// Where the next sum's operands are, and how far apart those of neighbouring sums.
    pub starts: [usize; 2],
    pub steps: [isize; 2],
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
