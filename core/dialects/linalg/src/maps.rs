//! Indexing maps: affine maps from loops to indices, without symbols.

use irpad_ir::prelude::*;

pub type Positions = SmallVec<[usize; 6]>;

/// The map that picks these of `loops` dimensions.
pub fn projection(loops: usize, picked: impl IntoIterator<Item = usize>) -> AffineMap {
    of_exprs(loops, picked.into_iter().map(|dim| AffineExpr::Dim(dim as u32)))
}

pub fn of_exprs(loops: usize, results: impl IntoIterator<Item = AffineExpr>) -> AffineMap {
    AffineMap { dims: loops as u32, symbols: 0, results: results.into_iter().collect() }
}

/// The dimension that each result is, if each is one and none repeats.
pub fn picked_dims(map: &AffineMap) -> Option<Positions> {
    let mut seen = vec![false; map.dims as usize];
    let fresh = |expr: &AffineExpr| {
        let dim = expr.as_dim()? as usize;
        (!std::mem::replace(seen.get_mut(dim)?, true)).then_some(dim)
    };
    map.results.iter().map(fresh).collect()
}

pub fn is_permutation(map: &AffineMap) -> bool {
    map.results.len() == map.dims as usize && picked_dims(map).is_some()
}

/// Whether a dimension occurs in any result.
pub fn uses_dim(map: &AffineMap, dim: usize) -> bool {
    let mut is_used = false;
    map.results.iter().for_each(|expr| expr.for_each_leaf(&mut |leaf| is_used |= leaf.as_dim() == Some(dim as u32)));
    is_used
}

/// For each of `loops` dimensions, the first of the maps and of its results that is just that dimension.
pub fn sources<'m>(loops: usize, maps: impl IntoIterator<Item = &'m AffineMap>) -> Option<Vec<(usize, usize)>> {
    let mut found = vec![None; loops];
    for (operand, map) in maps.into_iter().enumerate() {
        for (axis, expr) in map.results.iter().enumerate() {
            if let Some(slot) = expr.as_dim().and_then(|dim| found.get_mut(dim as usize)) {
                slot.get_or_insert((operand, axis));
            }
        }
    }
    found.into_iter().collect()
}

/// The map from results back to dimensions, if every dimension is a result.
pub fn inverse(map: &AffineMap) -> Option<AffineMap> {
    Some(projection(map.results.len(), sources(map.dims as usize, [map])?.into_iter().map(|(_, axis)| axis)))
}

/// `outer` applied to the results of `inner`.
pub fn compose(outer: &AffineMap, inner: &AffineMap) -> AffineMap {
    of_exprs(inner.dims as usize, outer.results.iter().map(|expr| expr.replace(&inner.results, &[])))
}

/// The numbers as positions, if each is below `rank` and none repeats.
pub fn distinct_positions(numbers: &[i64], rank: usize) -> Option<Positions> {
    picked_dims(&projection(rank, numbers.iter().map(|&number| u32::try_from(number).unwrap_or(u32::MAX) as usize)))
}

/// Entry `i` is the position of `i` in a permutation.
pub fn invert(permutation: &[usize]) -> Positions {
    let mut inverse: Positions = smallvec![0; permutation.len()];
    permutation.iter().enumerate().for_each(|(at, &entry)| inverse[entry] = at);
    inverse
}

pub fn attr(cx: &Context, maps: &[AffineMap]) -> Attr {
    cx.array_attr(maps.iter().map(|map| cx.map_attr(map.clone())))
}
