//! Computes a chain of primitives a tile at a time, so that what lies between them stays in the cache.

use irpad_numeric::BufferMut;
use smallvec::SmallVec;

use super::copy;
use crate::prim::Op;
use crate::view::Cursor;
use crate::{Context, Result, Tensor, View};

/// The most elements in a tile. Long sums are cut into tiles, so this is part of their results.
pub(super) const TILE: usize = 1024;

/// A tensor, or the elements that a view picks in it.
#[derive(Clone)]
pub(super) struct Source {
    pub tensor: Tensor,
    pub view: Option<View>,
}

impl From<Tensor> for Source {
    fn from(tensor: Tensor) -> Self {
        Self { tensor, view: None }
    }
}

impl Source {
    pub fn shape(&self) -> &[usize] {
        self.view.as_ref().map_or(self.tensor.shape(), View::shape)
    }

    pub fn view(&self) -> View {
        self.view.clone().unwrap_or_else(|| self.tensor.view())
    }

    pub fn read(&self, cx: &Context) -> Result<Tensor> {
        self.view.as_ref().map_or_else(|| Ok(self.tensor.clone()), |view| self.tensor.read(cx, view))
    }
}

enum Kind<'a> {
    /// Consecutive elements, used where they are.
    Direct(&'a [u8]),
    /// One element, repeated.
    Constant(&'a [u8]),
    Strided(Box<Strided<'a>>),
    Step(&'a Op, [usize; 3]),
}

struct Strided<'a> {
    bytes: &'a [u8],
    cursor: Cursor,
    /// The elements repeat after this many.
    period: usize,
    /// Where in the period the buffered elements start, and how many there are.
    buffered: (usize, usize),
}

struct Stream<'a> {
    kind: Kind<'a>,
    size: usize,
    /// The current tile, unless it is in `buffer`.
    borrowed: Option<&'a [u8]>,
    buffer: usize,
}

/// Streams of defined elements of one shape, each a source or a primitive of earlier ones. The last is the result.
pub(super) struct Tiles<'a> {
    cx: &'a Context,
    shape: &'a [usize],
    len: usize,
    streams: Vec<Stream<'a>>,
    buffers: Vec<BufferMut>,
    done: usize,
}

impl<'a> Tiles<'a> {
    /// The shape is valid.
    pub fn new(cx: &'a Context, shape: &'a [usize]) -> Self {
        let (streams, buffers) = (Vec::with_capacity(16), cx.spare_tiles.take());
        Self { cx, shape, len: shape.iter().product(), streams, buffers, done: 0 }
    }

    pub fn shape(&self) -> &'a [usize] {
        self.shape
    }

    fn push(&mut self, kind: Kind<'a>, size: usize) -> usize {
        self.streams.push(Stream { kind, size, borrowed: None, buffer: 0 });
        self.streams.len() - 1
    }

    /// Adds a source that broadcasts to the shape.
    pub fn source(&mut self, source: &'a Source) -> Result<usize> {
        let (bytes, size) = (source.tensor.bytes(), source.tensor.elem().bytes());
        let kind = if source.tensor.is_splat() {
            Kind::Constant(bytes)
        } else if source.view.is_none() && source.tensor.len() == self.len {
            Kind::Direct(bytes)
        } else {
            let view = source.view().broadcast_to(self.shape)?;
            view.check_within(source.tensor.len())?;
            let axes = view.shape().iter().zip(view.strides());
            let period = axes.skip_while(|&(&extent, &stride)| stride == 0 || extent == 1).map(|axis| axis.0).product();
            let cursor = Cursor::new(&view);
            self.cx.charge((self.len / cursor.run_len().clamp(1, 16)) as u64)?;
            Kind::Strided(Box::new(Strided { bytes, cursor, period, buffered: (0, 0) }))
        };
        Ok(self.push(kind, size))
    }

    pub fn step(&mut self, op: &'a Op, args: [usize; 3]) -> usize {
        self.push(Kind::Step(op, args), op.output.bytes())
    }

    /// Whether every element of the result is the same.
    pub fn is_uniform(&self) -> bool {
        self.streams.iter().all(|stream| matches!(stream.kind, Kind::Constant(_) | Kind::Step(..)))
    }

    /// Pays for `count` elements, and makes room for their tiles. A step reuses the buffer of a finished one.
    pub fn prepare(&mut self, count: usize) -> Result<()> {
        let mut last_reader: SmallVec<[usize; 32]> = SmallVec::from_elem(0, self.streams.len());
        for (at, stream) in self.streams.iter().enumerate() {
            if let Kind::Step(op, args) = stream.kind {
                self.cx.charge(1 + op.cost(count))?;
                args.iter().for_each(|&arg| last_reader[arg] = at);
            }
        }
        let (mut used, mut free) = (0, SmallVec::<[usize; 16]>::new());
        for at in 0..self.streams.len() {
            let stream = &mut self.streams[at];
            let reused = match stream.kind {
                Kind::Direct(_) => continue,
                Kind::Step(..) => free.pop(),
                _ => None,
            };
            stream.buffer = reused.unwrap_or(used);
            used += usize::from(reused.is_none());
            self.buffers.resize_with(self.buffers.len().max(used), BufferMut::default);
            let (buffer, count) = (&mut self.buffers[stream.buffer], count.min(TILE));
            if buffer.len() < count.saturating_mul(stream.size) {
                *buffer = BufferMut::zeroed(self.cx.reserve(count * used, stream.size)? / used);
            }
            match stream.kind {
                Kind::Constant(element) => copy::fill(&mut buffer[..count * stream.size], element),
                Kind::Step(_, args) => {
                    for arg in args {
                        if matches!(self.streams[arg].kind, Kind::Step(..)) && last_reader[arg] == at {
                            last_reader[arg] = 0;
                            free.push(self.streams[arg].buffer);
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A length for the next tile that keeps it in step with the rows of the sources.
    pub fn natural_len(&self) -> usize {
        let rows = self.streams.iter().filter_map(|stream| match &stream.kind {
            Kind::Strided(strided) => Some(strided.cursor.run_len()),
            _ => None,
        });
        let len = match rows.min().unwrap_or(TILE).max(1) {
            row @ ..=TILE => TILE / row * row,
            row => TILE.min(row - self.done % row),
        };
        len.min(self.len - self.done)
    }

    fn tile(&self, stream: usize, count: usize) -> &[u8] {
        let stream = &self.streams[stream];
        stream.borrowed.unwrap_or_else(|| &self.buffers[stream.buffer][..count * stream.size])
    }

    /// Advances the first `streams` streams. `None` if an element may be undefined.
    fn advance(&mut self, streams: usize, count: usize) -> Option<()> {
        for at in 0..streams {
            let stream = &mut self.streams[at];
            let (size, slot) = (stream.size, stream.buffer);
            match &mut stream.kind {
                Kind::Direct(bytes) => stream.borrowed = Some(&bytes[self.done * size..][..count * size]),
                Kind::Constant(_) => {}
                Kind::Strided(strided) => {
                    stream.borrowed = strided.next(&mut self.buffers[slot][..count * size], size, self.done);
                }
                &mut Kind::Step(op, args) => {
                    let mut buffer = std::mem::take(&mut self.buffers[slot]);
                    let defined = op.tile(&mut buffer[..count * size], args.map(|arg| self.tile(arg, count)));
                    self.buffers[slot] = buffer;
                    defined.then_some(())?;
                }
            }
        }
        self.done += count;
        Some(())
    }

    /// The next `count` elements of the result, at most a tile. `None` if one of them may be undefined.
    pub fn next(&mut self, count: usize) -> Option<&[u8]> {
        self.advance(self.streams.len(), count)?;
        Some(self.tile(self.streams.len() - 1, count))
    }

    /// As [`next`](Self::next), into `out`, where the result is a step.
    pub fn next_into(&mut self, out: &mut [u8], count: usize) -> Option<()> {
        let last = self.streams.len() - 1;
        let Kind::Step(op, args) = self.streams[last].kind else { return None };
        self.advance(last, count)?;
        op.tile(out, args.map(|arg| self.tile(arg, count))).then_some(())
    }
}

impl<'a> Strided<'a> {
    /// Borrows the next elements if they are consecutive, and otherwise leaves them in `buffer`.
    fn next(&mut self, buffer: &mut [u8], size: usize, done: usize) -> Option<&'a [u8]> {
        let (count, phase) = (buffer.len() / size, done % self.period);
        if self.buffered.0 == phase && self.buffered.1 >= count && count.is_multiple_of(self.period) {
            // Whole periods leave the cursor where it is.
            return None;
        }
        if self.cursor.step() == 1 && self.cursor.left_in_run() >= count {
            return Some(&self.bytes[self.cursor.advance(count).0 * size..][..buffer.len()]);
        }
        copy::gather(size, buffer, self.bytes, &mut self.cursor);
        self.buffered = (phase, count);
        None
    }
}

impl Drop for Tiles<'_> {
    fn drop(&mut self) {
        self.buffers.retain(|buffer| buffer.len() <= 16 * TILE);
        self.cx.spare_tiles.set(std::mem::take(&mut self.buffers));
    }
}
