//! Sorting. The standard library's sort is compiled anew for each type and key, at several kilobytes of the page's
//! download each time, so everything shares this one.

use std::cmp::Ordering;

/// For each place, the position of the item that belongs there; empty if all are in place.
#[inline(never)]
fn sorted_positions(len: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..len).all(|at| compare(at - 1, at).is_le()) {
        return Vec::new();
    }
    let mut positions: Vec<_> = (0..len).collect();
    positions.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    positions
}

#[inline(never)]
fn arrange(mut positions: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..positions.len() {
        let mut at = start;
        while positions[at] != start && positions[at] != at {
            let from = std::mem::replace(&mut positions[at], at);
            swap(at, from);
            at = from;
        }
        positions[at] = at;
    }
}

/// Stable sorts of a slice.
pub trait Order<T> {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    #[inline]
    fn order_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        if self.len() > 1 {
            let positions = sorted_positions(self.len(), &mut |a, b| compare(&self[a], &self[b]));
            arrange(positions, &mut |a, b| self.swap(a, b));
        }
    }
}

#[test]
fn agrees_with_the_standard_sort() {
    for code in 0..4usize.pow(6) {
        let mut items: Vec<_> = (0..6).map(|at| (code >> (2 * at) & 3, at)).collect();
        let mut expected = items.clone();
        expected.sort_by_key(|item| item.0);
        items.order_by_key(|item| item.0);
        assert_eq!(items, expected);
    }
}
