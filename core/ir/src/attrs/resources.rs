//! The `{-# ... #-}` section of a file.

use std::cell::Ref;

use rustc_hash::FxHashMap;

use crate::prelude::*;

/// The data behind a `dense_resource`.
#[derive(Clone)]
pub struct Blob {
    pub alignment: u32,
    pub data: Buffer,
}

#[derive(Clone)]
pub enum ExternalValue {
    Bool(bool),
    String(Name),
    Blob(Blob),
}

/// One group under `external_resources`, such as `mlir_reproducer`.
pub struct ExternalGroup {
    pub name: Name,
    pub entries: Vec<(Name, ExternalValue)>,
}

#[derive(Default)]
pub struct Resources {
    pub(crate) blobs: FxHashMap<Name, Blob>,
    pub external: Vec<ExternalGroup>,
}

impl Context {
    pub fn resources(&self) -> Ref<'_, Resources> {
        self.resources.borrow()
    }

    /// The entries of one group under `external_resources`.
    pub fn external_resources(&self, group: &str) -> Vec<(Name, ExternalValue)> {
        let resources = self.resources();
        resources
            .external
            .iter()
            .filter(|all| all.name.as_str(self) == group)
            .flat_map(|all| all.entries.clone())
            .collect()
    }

    pub fn blob(&self, key: Name) -> Option<Blob> {
        self.resources().blobs.get(&key).cloned()
    }

    /// Stores a blob under `key`, or under `key_1`, `key_2`, ... if that is taken.
    pub fn add_blob(&self, key: &str, blob: Blob) -> Name {
        let mut name = self.name(key);
        let mut resources = self.resources.borrow_mut();
        for suffix in 1.. {
            if !resources.blobs.contains_key(&name) {
                break;
            }
            name = self.name(format!("{key}_{suffix}"));
        }
        resources.blobs.insert(name, blob);
        name
    }
}
