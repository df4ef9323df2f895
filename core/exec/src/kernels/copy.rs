//! Strided copies of bytes, specialised by the width of an element.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use crate::view::{Cursor, Runs};
use crate::{Tensor, View};

/// Evaluates `$typed` with `$lane` as the unsigned integer of `$size` bytes, or `$wide` if there is none.
macro_rules! by_size {
    ($size:expr, $lane:ident => $typed:expr, _ => $wide:expr) => {
        by_size!(@ $size, $lane, $typed, $wide, 1 u8, 2 u16, 4 u32, 8 u64)
    };
    (@ $size:expr, $lane:ident, $typed:expr, $wide:expr, $($bytes:literal $type:ty),*) => {
        match $size {
            $($bytes => { type $lane = $type; $typed })*
            _ => $wide,
        }
    };
}

/// Copies the elements of `size` bytes that `from` picks in `source` to where `to` puts them in `target`.
/// The views have one shape, and are in bounds.
pub(crate) fn copy(size: usize, target: &mut [u8], to: &View, source: &[u8], from: &View) {
    by_size!(
        size,
        T => copy_lanes::<T>(cast_slice_mut(target), cast_slice(source), Runs::new([to, from])),
        _ => for (to, from) in to.positions().zip(from.positions()) {
            target[to * size..][..size].copy_from_slice(&source[from * size..][..size]);
        }
    )
}

/// Fills `target` with the next elements that `cursor` picks in `source`.
pub(crate) fn gather(size: usize, target: &mut [u8], source: &[u8], cursor: &mut Cursor) {
    by_size!(
        size,
        T => gather_lanes::<T>(cast_slice_mut(target), cast_slice(source), cursor),
        _ => for element in target.chunks_exact_mut(size) {
            element.copy_from_slice(&source[cursor.advance(1).0 * size..][..size]);
        }
    )
}

/// Fills `target` with copies of one element.
pub(crate) fn fill(target: &mut [u8], element: &[u8]) {
    by_size!(
        element.len(),
        T => cast_slice_mut::<u8, T>(target).fill(bytemuck::pod_read_unaligned(element)),
        _ => target.chunks_exact_mut(element.len()).for_each(|slot| slot.copy_from_slice(element))
    )
}

/// Fills `target` with every element of a defined tensor.
pub(crate) fn spread(target: &mut [u8], tensor: &Tensor) {
    if tensor.is_splat() { fill(target, tensor.bytes()) } else { target.copy_from_slice(tensor.bytes()) }
}

/// Fills `target` with what `window` picks in `source` when it is moved to each of `offsets`.
pub(crate) fn pick(size: usize, target: &mut [u8], source: &[u8], offsets: &[usize], window: &View) {
    let runs = Runs::new([window]);
    let (len, starts): (_, Vec<_>) = match runs.step {
        [1] => (runs.len, runs.map(|[start]| start).collect()),
        _ => (1, window.positions().collect()),
    };
    let starts = offsets.iter().flat_map(|offset| starts.iter().map(move |start| offset + start));
    by_size!(
        if len == 1 { size } else { 0 },
        T => {
            let source = cast_slice::<u8, T>(source);
            cast_slice_mut::<u8, T>(target).iter_mut().zip(starts).for_each(|(slot, at)| *slot = source[at]);
        },
        _ => for (run, at) in target.chunks_exact_mut(len * size).zip(starts) {
            run.copy_from_slice(&source[at * size..][..len * size]);
        }
    )
}

fn gather_lanes<T: Pod>(mut target: &mut [T], source: &[T], cursor: &mut Cursor) {
    while !target.is_empty() {
        let (start, count) = cursor.advance(target.len());
        let (run, rest) = target.split_at_mut(count);
        read_run(run, source, start, cursor.step());
        target = rest;
    }
}

#[inline(never)]
fn read_run<T: Pod>(run: &mut [T], source: &[T], start: usize, step: isize) {
    match step {
        0 => run.fill(source[start]),
        1 if run.len() >= 16 => run.copy_from_slice(&source[start..][..run.len()]),
        _ => run.iter_mut().zip(0..).for_each(|(slot, i)| *slot = source[start.wrapping_add_signed(i * step)]),
    }
}

fn copy_lanes<T: Pod>(target: &mut [T], source: &[T], mut runs: Runs<2>) {
    let (len, [to_step, from_step]) = (runs.len, runs.step);
    if to_step != 1 {
        for [to, from] in runs {
            for i in 0..len as isize {
                target[to.wrapping_add_signed(i * to_step)] = source[from.wrapping_add_signed(i * from_step)];
            }
        }
    } else if from_step > 1
        && len >= BLOCK
        && let Some((rows, [to_stride, _])) = runs.take_axis(|[to, from]| to > 0 && from == 1)
    {
        for [to, from] in runs {
            transpose(&mut target[to..], to_stride as usize, &source[from..], from_step as usize, rows, len);
        }
    } else {
        for [to, from] in runs {
            read_run(&mut target[to..][..len], source, from, from_step);
        }
    }
}

/// The side of the squares in which a transpose moves, so that it reads and writes whole cache lines.
const BLOCK: usize = 16;

/// `target[row * to_stride + column] = source[column * from_stride + row]`.
fn transpose<T: Pod>(
    target: &mut [T],
    to_stride: usize,
    source: &[T],
    from_stride: usize,
    rows: usize,
    columns: usize,
) {
    let mut square = [[T::zeroed(); BLOCK]; BLOCK];
    for first_column in (0..columns).step_by(4 * BLOCK) {
        for row in (0..rows).step_by(BLOCK) {
            for column in (first_column..columns.min(first_column + 4 * BLOCK)).step_by(BLOCK) {
                let (height, width) = (BLOCK.min(rows - row), BLOCK.min(columns - column));
                let (target, source) = (&mut target[row * to_stride + column..], &source[column * from_stride + row..]);
                if (height, width) != (BLOCK, BLOCK) {
                    (0..height)
                        .for_each(|i| read_run(&mut target[i * to_stride..][..width], source, i, from_stride as isize));
                    continue;
                }
                for (j, line) in square.iter_mut().enumerate() {
                    line.copy_from_slice(&source[j * from_stride..][..BLOCK]);
                }
                for i in 0..BLOCK {
                    for (slot, line) in target[i * to_stride..][..BLOCK].iter_mut().zip(&square) {
                        *slot = line[i];
                    }
                }
            }
        }
    }
}
