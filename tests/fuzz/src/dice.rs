//! Choices that bytes decide, so that a small change of the bytes is a small change of what is generated.

use arbitrary::Unstructured;
use irpad_engine::exec::Random;

/// Once the bytes run out, every choice is the first.
pub struct Dice<'a>(Unstructured<'a>);

impl<'a> Dice<'a> {
    pub fn new(bytes: &'a [u8]) -> Dice<'a> {
        Dice(Unstructured::new(bytes))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.choose_index(bound).unwrap_or(0)
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    pub fn pick<'t, T>(&mut self, items: &'t [T]) -> &'t T {
        &items[self.below(items.len())]
    }

    /// One of the items, if there is any.
    pub fn any<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut all: Vec<_> = items.into_iter().collect();
        (!all.is_empty()).then(|| all.swap_remove(self.below(all.len())))
    }
}

pub fn seeded_bytes(seed: u64) -> Vec<u8> {
    let mut random = Random::new(seed);
    (0..128).flat_map(|_| random.next_u64().to_le_bytes()).collect()
}
