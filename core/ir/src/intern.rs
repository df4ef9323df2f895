//! An append-only set that hands out indices through a shared reference.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash};

use elsa::FrozenVec;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// How large a type or attribute is as a tree. Sharing makes the tree exponentially larger than its storage.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub depth: u32,
    pub parts: u32,
}

impl Extent {
    pub const LEAF: Extent = Extent { depth: 1, parts: 1 };

    pub fn include(&mut self, child: Extent) {
        self.depth = self.depth.max(child.depth.saturating_add(1));
        self.parts = self.parts.saturating_add(child.parts);
    }
}

pub(crate) struct Interner<T> {
    entries: FrozenVec<Box<(T, Extent)>>,
    /// Hash and index. The hash is kept because rehashing a large constant is slow.
    table: RefCell<HashTable<(u64, u32)>>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Interner { entries: FrozenVec::new(), table: RefCell::default() }
    }
}

impl<T> Interner<T> {
    #[inline]
    pub fn get(&self, index: usize) -> &T {
        &self.entries[index].0
    }

    pub fn extent(&self, index: usize) -> Extent {
        self.entries[index].1
    }

    /// The index of the entry that `key` describes, made by `make` if it is new.
    pub fn intern_with<K: Hash>(
        &self,
        key: K,
        same: impl Fn(&T, &K) -> bool,
        make: impl FnOnce(K) -> (T, Extent),
    ) -> usize {
        let hash = FxBuildHasher.hash_one(&key);
        let matches = |&(h, index): &(u64, u32)| h == hash && same(self.get(index as usize), &key);
        if let Some(&(_, index)) = self.table.borrow().find(hash, matches) {
            return index as usize;
        }
        let index = self.entries.len();
        self.entries.push(Box::new(make(key)));
        self.table.borrow_mut().insert_unique(hash, (hash, index as u32), |entry| entry.0);
        index
    }
}

impl<T: Hash + Eq> Interner<T> {
    pub fn intern(&self, value: T, measure: impl FnOnce(&T) -> Extent) -> usize {
        self.intern_with(value, T::eq, |value| {
            let extent = measure(&value);
            (value, extent)
        })
    }
}
