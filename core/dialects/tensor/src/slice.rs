//! The offsets, sizes and strides of an op that names part of a tensor or memref.
//!
//! Such an op has the operand fields `offsets`, `sizes` and `strides`, and the properties `static_offsets`,
//! `static_sizes` and `static_strides`.

use irpad_ir::prelude::*;
use irpad_ir::types::show_shape;

use crate::mixed::{self, Index, Indices};

/// One flag for each dimension.
pub type DimMask = SmallVec<[bool; 8]>;

#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Slice {
    pub offsets: Indices,
    pub sizes: Indices,
    pub strides: Indices,
}

impl Slice {
    pub fn of(op: Op, ir: &Ir) -> Slice {
        let [offsets, sizes, strides] = ["offsets", "sizes", "strides"].map(|field| mixed::read(op, ir, field));
        Slice { offsets, sizes, strides }
    }

    /// A slice with strides of 1.
    pub fn dense(offsets: &[Index], sizes: &[Index]) -> Slice {
        Slice { offsets: offsets.into(), sizes: sizes.into(), strides: smallvec![Index::Static(1); sizes.len()] }
    }

    /// A slice with offsets of 0 and strides of 1.
    pub fn leading(sizes: &[Index]) -> Slice {
        Slice::dense(&vec![Index::Static(0); sizes.len()], sizes)
    }

    /// Adds the three lists to an op that has its earlier operands.
    pub fn add_to(&self, new: NewOp, cx: &Context) -> NewOp {
        let new = mixed::add(new, cx, "static_offsets", &self.offsets);
        mixed::add(mixed::add(new, cx, "static_sizes", &self.sizes), cx, "static_strides", &self.strides)
    }

    /// The static sizes, with every dimension kept.
    pub fn shape(&self) -> Dims {
        mixed::statics(&self.sizes)
    }

    /// Whether both name the same elements for certain.
    pub fn equals(&self, ir: &Ir, other: &Slice) -> bool {
        mixed::all_equal(ir, &self.offsets, &other.offsets)
            && mixed::all_equal(ir, &self.sizes, &other.sizes)
            && mixed::all_equal(ir, &self.strides, &other.strides)
    }

    /// Whether it is all of a static shape.
    pub fn covers(&self, ir: &Ir, shape: &[i64]) -> bool {
        mixed::all_are(ir, &self.offsets, 0)
            && mixed::all_are(ir, &self.strides, 1)
            && self.sizes.iter().zip(shape).all(|(size, &extent)| size.constant(ir) == Some(extent))
    }

    /// Makes static the constant operands but for negative offsets and sizes, and returns whether there was one.
    pub fn fold_constants(&mut self, ir: &Ir) -> bool {
        mixed::fold_constants(ir, &mut self.offsets, |offset| offset >= 0)
            | mixed::fold_constants(ir, &mut self.sizes, |size| size >= 0)
            | mixed::fold_constants(ir, &mut self.strides, |_| true)
    }

    /// Checks the static entries against the extents of the whole.
    pub fn check_bounds(&self, shape: &[i64]) -> Result {
        let entries = self.offsets.iter().zip(&self.sizes).zip(&self.strides).zip(shape);
        for (dim, (((&offset, &size), &stride), &extent)) in entries.enumerate() {
            let (Index::Static(offset), true) = (offset, extent != DYNAMIC) else { continue };
            ensure!(offset < extent, "starts at {offset} in dimension {dim}, whose extent is {extent}");
            if let (Index::Static(size), Index::Static(stride)) = (size, stride) {
                let last = i128::from(offset) + (i128::from(size) - 1) * i128::from(stride);
                ensure!(last < extent.into(), "reaches index {last} in dimension {dim}, whose extent is {extent}");
            }
        }
        Ok(())
    }
}

/// Checks that the lists of `op` have these lengths, and that no static offset or size is negative.
pub fn verify_lists(op: Op, ir: &Ir, lengths: [usize; 3]) -> Result {
    let lists = [
        ("offset", "offsets", "static_offsets"),
        ("size", "sizes", "static_sizes"),
        ("stride", "strides", "static_strides"),
    ];
    for ((what, field, property), len) in lists.into_iter().zip(lengths) {
        let statics = op.property(ir, property).and_then(|attr| attr.as_i64_array(ir)).unwrap_or_default();
        mixed::verify(what, len, statics, op.field(ir, field))?;
        if let Some(negative) = statics.iter().find(|&&number| what != "stride" && number < 0 && number != DYNAMIC) {
            bail!("has the {what} {negative}, but needs one of 0 or more");
        }
    }
    Ok(())
}

/// The unit dimensions that `full` loses to become `reduced`, keeping the earliest that it can. With
/// `match_dynamic`, a dynamic extent equals any other, unless that is a 1 of `full`.
pub fn rank_reduction(full: &[i64], reduced: &[i64], match_dynamic: bool) -> Option<DimMask> {
    let mut rest = reduced.iter().peekable();
    let matches =
        |extent, other| extent == other || match_dynamic && extent != 1 && (extent == DYNAMIC || other == DYNAMIC);
    let dropped = full.iter().map(|&extent| match rest.next_if(|&&other| matches(extent, other)) {
        Some(_) => Some(false),
        None => (extent == 1).then_some(true),
    });
    dropped.collect::<Option<DimMask>>().filter(|_| rest.peek().is_none())
}

/// Like [`rank_reduction`] for shapes that are known to fit, but keeping the latest dimensions that it can.
pub fn dropped_dims(full: &[i64], reduced: &[i64]) -> DimMask {
    let mut rest = reduced.iter().rev().peekable();
    let mut dropped: DimMask =
        full.iter().rev().map(|&extent| rest.next_if(|&&other| extent != 1 || other == 1).is_none()).collect();
    dropped.reverse();
    dropped
}

/// The entries whose dimension is not dropped.
pub fn kept<T: Copy>(entries: &[T], dropped: &[bool]) -> SmallVec<[T; 4]> {
    entries.iter().zip(dropped).filter(|(_, dropped)| !**dropped).map(|(&entry, _)| entry).collect()
}

/// `full` without as many of its first unit dimensions as it takes to reach `rank`.
pub fn reduce_to_rank(full: &[i64], rank: usize) -> Dims {
    let mut excess = full.len().saturating_sub(rank);
    let keeps = |&extent: &i64| {
        let drops = excess > 0 && extent == 1;
        excess -= usize::from(drops);
        !drops
    };
    full.iter().copied().filter(keeps).collect()
}

/// Checks the slice of `op`: that it lies in `whole`, and that `part` has its sizes, perhaps without some 1s.
pub fn verify(op: Op, ir: &Ir, whole: Type, part: Type) -> Result<Slice> {
    let shape = whole.shape(ir).unwrap_or_default();
    verify_lists(op, ir, [shape.len(); 3])?;
    let slice = Slice::of(op, ir);
    ensure!(
        rank_reduction(&slice.shape(), part.shape(ir).unwrap_or_default(), false).is_some(),
        "has a slice of type {}, but its sizes give the shape {}, of which only extents of 1 may be left out",
        part.show(ir),
        show_shape(&slice.shape())
    );
    same_element(ir, part, whole)?;
    slice.check_bounds(shape).map(|()| slice)
}

/// Checks that two shaped types hold the same element.
pub fn same_element(cx: &Context, a: Type, b: Type) -> Result {
    ensure!(a.element(cx) == b.element(cx), "needs one element type in {} and {}", a.show(cx), b.show(cx));
    Ok(())
}
