//! Computes a chain of primitives a tile at a time, so that what lies between them stays in the cache.

use irpad_numeric::BufferMut;
use smallvec::SmallVec;

use super::copy;
use crate::prim::chain::{self, GROUP, Link};
use crate::prim::{Memo, Op};
use crate::view::Cursor;
use crate::{Context, Result, Tensor, View};

/// The most elements in a tile. Long sums are cut into tiles, so this is part of their results.
pub(super) const TILE: usize = 1024;

/// Keeps neighbouring buffers from lying a whole page apart, which makes a processor take loads for recent stores.
const STAGGER: usize = 576;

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
    /// Steps of float arithmetic, each read only by the next: where the running value starts, and what happens to it.
    Chain(usize, Vec<(Link, usize)>),
    /// A step that is now part of a later chain.
    Absorbed,
}

impl Kind<'_> {
    fn is_computed(&self) -> bool {
        matches!(self, Self::Step(..) | Self::Chain(..))
    }

    fn args(&self) -> SmallVec<[usize; 16]> {
        match self {
            Self::Step(op, args) => args[..op.inputs.len()].into(),
            Self::Chain(first, links) => links.iter().map(|link| link.1).chain([*first]).collect(),
            _ => SmallVec::new(),
        }
    }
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
    /// Whether only chains read it. They need just one group of a tile whose elements are all the same.
    for_chains: bool,
    /// Whether the current tile is such a group.
    repeats: bool,
    memo: Memo,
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
        let memo = if let Kind::Step(op, _) = kind { op.memo(self.len) } else { Memo::new() };
        self.streams.push(Stream { kind, size, borrowed: None, buffer: 0, for_chains: false, repeats: false, memo });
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

    /// Pays for `count` elements, and gets ready to compute them.
    pub fn prepare(&mut self, count: usize) -> Result<()> {
        let mut readers: SmallVec<[u8; 64]> = SmallVec::from_elem(0, self.streams.len());
        for stream in &self.streams {
            if let Kind::Step(op, args) = stream.kind {
                self.cx.charge(op.cost(count).max(1))?;
                args[..op.inputs.len()].iter().for_each(|&arg| readers[arg] = readers[arg].saturating_add(1));
            }
        }
        self.link_chains(&readers);
        self.assign_buffers(count.min(TILE))
    }

    fn link_chains(&mut self, readers: &[u8]) {
        self.streams.iter_mut().zip(readers).for_each(|(stream, &readers)| stream.for_chains = readers > 0);
        for at in 0..self.streams.len() {
            let Kind::Step(op, args @ [a, b, _]) = self.streams[at].kind else { continue };
            let Some(link) = Link::of(op.prim, op.output) else {
                args.iter().for_each(|&arg| self.streams[arg].for_chains = false);
                continue;
            };
            let extends = |arg: usize| readers[arg] == 1 && matches!(self.streams[arg].kind, Kind::Chain(..));
            let (running, next) = if !extends(a) && extends(b) { (b, (link.swapped(), a)) } else { (a, (link, b)) };
            let taken = extends(running).then(|| std::mem::replace(&mut self.streams[running].kind, Kind::Absorbed));
            let (first, mut links) =
                if let Some(Kind::Chain(first, links)) = taken { (first, links) } else { (a, Vec::new()) };
            links.push(next);
            self.streams[at].kind = Kind::Chain(first, links);
        }
    }

    /// Makes room for tiles of `count` elements. A step reuses the buffer of one that nothing reads any more.
    fn assign_buffers(&mut self, count: usize) -> Result<()> {
        let mut last_reader: SmallVec<[usize; 32]> = SmallVec::from_elem(0, self.streams.len());
        for (at, stream) in self.streams.iter().enumerate() {
            stream.kind.args().into_iter().for_each(|arg| last_reader[arg] = at);
        }
        let (mut used, mut free) = (0, SmallVec::<[usize; 16]>::new());
        for at in 0..self.streams.len() {
            let stream = &mut self.streams[at];
            if matches!(stream.kind, Kind::Direct(_) | Kind::Absorbed) {
                continue;
            }
            let reused = stream.kind.is_computed().then(|| free.pop()).flatten();
            stream.buffer = reused.unwrap_or(used);
            used += usize::from(reused.is_none());
            self.buffers.resize_with(self.buffers.len().max(used), BufferMut::default);
            let buffer = &mut self.buffers[stream.buffer];
            if buffer.len() < count.saturating_mul(stream.size) {
                *buffer = BufferMut::zeroed(self.cx.reserve(count * used, stream.size)? / used + STAGGER);
            }
            if let Kind::Constant(element) = stream.kind {
                stream.repeats = stream.for_chains;
                copy::fill(needed(&mut buffer[..count * stream.size], stream.repeats), element);
            }
            for arg in stream.kind.args() {
                if self.streams[arg].kind.is_computed() && last_reader[arg] == at {
                    last_reader[arg] = 0;
                    free.push(self.streams[arg].buffer);
                }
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

    /// Computes the current tile of a step or a chain. `None` if an element may be undefined.
    fn compute(&self, stream: usize, out: &mut [u8], count: usize) -> Option<()> {
        match &self.streams[stream].kind {
            Kind::Step(op, args) => {
                op.tile_with(&self.streams[stream].memo, out, args.map(|arg| self.tile(arg, count)))
            }
            Kind::Chain(first, links) => {
                let mask = |arg: usize| if self.streams[arg].repeats { 0 } else { usize::MAX };
                let operand = |arg| chain::Operand { bytes: self.tile(arg, count), mask: mask(arg) };
                let links: SmallVec<[_; 8]> = links.iter().map(|&(link, arg)| (link, operand(arg))).collect();
                chain::run(self.streams[stream].size, out, operand(*first), &links);
                Some(())
            }
            _ => None,
        }
    }

    /// Advances the first `streams` streams. `None` if an element may be undefined.
    fn advance(&mut self, streams: usize, count: usize) -> Option<()> {
        for at in 0..streams {
            let stream = &mut self.streams[at];
            let (size, slot) = (stream.size, stream.buffer);
            match &mut stream.kind {
                Kind::Direct(bytes) => stream.borrowed = Some(&bytes[self.done * size..][..count * size]),
                Kind::Constant(_) | Kind::Absorbed => {}
                Kind::Strided(strided) => {
                    let buffer = &mut self.buffers[slot][..count * size];
                    stream.repeats =
                        stream.for_chains && strided.cursor.step() == 0 && strided.cursor.left_in_run() >= count;
                    if stream.repeats {
                        copy::fill(
                            needed(buffer, true),
                            &strided.bytes[strided.cursor.advance(count).0 * size..][..size],
                        );
                        strided.buffered = (0, 0);
                    } else {
                        stream.borrowed = strided.next(buffer, size, self.done);
                    }
                }
                Kind::Step(..) | Kind::Chain(..) => {
                    let mut buffer = std::mem::take(&mut self.buffers[slot]);
                    let defined = self.compute(at, &mut buffer[..count * size], count);
                    self.buffers[slot] = buffer;
                    defined?;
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
        self.advance(last, count)?;
        self.compute(last, out, count)
    }
}

/// The part of a tile that must be filled.
fn needed(tile: &mut [u8], repeats: bool) -> &mut [u8] {
    let len = if repeats { tile.len().min(GROUP) } else { tile.len() };
    &mut tile[..len]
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
        self.buffers.retain(|buffer| buffer.len() <= 16 * TILE + STAGGER);
        self.cx.spare_tiles.set(std::mem::take(&mut self.buffers));
    }
}
