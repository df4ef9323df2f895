//! Bytes aligned to 16, so that they can be viewed as lanes of any type.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Chunk([u8; 16]);

// SAFETY: a chunk is 16 plain bytes with no padding.
unsafe impl Zeroable for Chunk {}
// SAFETY: as above; every bit pattern is valid.
unsafe impl Pod for Chunk {}

/// Uniquely owned bytes, aligned to 16.
#[derive(Clone, Default)]
pub struct BufferMut {
    chunks: Vec<Chunk>,
    len: usize,
}

impl BufferMut {
    pub fn zeroed(len: usize) -> Self {
        Self { chunks: vec![Chunk::zeroed(); len.div_ceil(16)], len }
    }

    /// Like [`zeroed`](Self::zeroed), but `None` if the system has no such memory.
    pub fn try_zeroed(len: usize) -> Option<Self> {
        let mut chunks = Vec::new();
        chunks.try_reserve_exact(len.div_ceil(16)).ok()?;
        chunks.resize(len.div_ceil(16), Chunk::zeroed());
        Some(Self { chunks, len })
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut buffer = Self::zeroed(bytes.len());
        buffer.copy_from_slice(bytes);
        buffer
    }

    /// Makes the bytes shareable, without copying them.
    pub fn freeze(self) -> Buffer {
        Buffer(Arc::new(self))
    }
}

impl Deref for BufferMut {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.chunks)[..self.len]
    }
}

impl DerefMut for BufferMut {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.chunks)[..self.len]
    }
}

impl fmt::Debug for BufferMut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = &self[..self.len.min(32)];
        write!(f, "{} bytes {shown:02x?}{}", self.len, if shown.len() < self.len { "..." } else { "" })
    }
}

/// Immutable shared bytes, aligned to 16. Cloning is cheap; equality and hashing go by content.
#[derive(Clone, Debug, Default)]
pub struct Buffer(Arc<BufferMut>);

impl Buffer {
    pub fn from_bytes(bytes: &[u8]) -> Self {
        BufferMut::from_bytes(bytes).freeze()
    }

    /// The bytes for writing, if no clone shares them.
    #[inline]
    pub fn get_mut(&mut self) -> Option<&mut [u8]> {
        Arc::get_mut(&mut self.0).map(|bytes| &mut **bytes)
    }

    /// Whether a clone of this buffer exists.
    #[inline]
    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

impl Deref for Buffer {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl PartialEq for Buffer {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || **self == **other
    }
}

impl Eq for Buffer {}

impl Hash for Buffer {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(rustc_hash::FxBuildHasher.hash_one(&**self));
    }
}
