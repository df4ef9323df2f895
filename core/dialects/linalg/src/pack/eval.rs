//! What `pack` and `unpack` compute: a padding, a reshape and a transposition, or their inverses.

use irpad_eval::kernels::{self, Padding};
use irpad_eval::{Compiler, Tensor, exec};
use irpad_ir::prelude::*;
use irpad_tensor::{mixed, sweep};

use super::Tiling;
use crate::maps::{self, Positions};

/// The sizes of one run.
struct Layout {
    /// The plain shape, rounded up to whole tiles.
    padded: exec::Dims,
    /// The same with each tiled dimension split into a count and a tile.
    split: exec::Dims,
    /// The axis of `split` behind each packed one.
    axes: Positions,
}

impl Layout {
    /// `args` has the dynamic tiles.
    fn new(tiling: &Tiling, plain: &Tensor, packed: &Tensor, args: &[exec::Value]) -> exec::Result<Layout> {
        let tiles = sweep::resolve(&mixed::statics(&tiling.tiles), &mut args.iter())?;
        exec::ensure!(tiles.iter().all(|&tile| tile > 0), Undefined, "the tiles {tiles:?} are not all positive");
        exec::ensure!(plain.rank() == tiling.outer.len(), Unsupported, "its elements are not scalars");
        let extents: Dims = plain.shape().iter().map(|&extent| extent as i64).collect();
        let expected = exec::to_shape(&tiling.packed_shape(&extents, &tiles))?;
        exec::ensure!(
            *expected == *packed.shape(),
            Undefined,
            "the packed shape is {:?}, but the tiles give {expected:?}",
            packed.shape()
        );

        let (places, rank) = (maps::invert(&tiling.outer), plain.rank());
        let mut layout =
            Layout { padded: exec::Dims::new(), split: exec::Dims::new(), axes: smallvec![0; expected.len()] };
        for (dim, &place) in places.iter().enumerate() {
            let tile = tiling.tiled.iter().position(|&tiled| tiled == dim).map(|at| rank + at);
            layout.padded.push(exec::element_count(&[expected[place], tile.map_or(1, |axis| expected[axis])])?);
            for axis in [place].into_iter().chain(tile) {
                layout.axes[axis] = layout.split.len();
                layout.split.push(expected[axis]);
            }
        }
        Ok(layout)
    }
}

pub fn pack(op: Op, c: &mut Compiler) -> Result {
    let (tiling, has_padding) = (Tiling::of(op, c.ir)?, super::padding(op, c.ir).is_some());
    c.define_native(op, move |cx, args| {
        let mut plain = args[0].take_tensor()?;
        let layout = Layout::new(&tiling, &plain, args[1].as_tensor()?, &args[2 + usize::from(has_padding)..])?;
        if *layout.padded != *plain.shape() {
            exec::ensure!(
                has_padding,
                Undefined,
                "its tiles do not divide the shape {:?}, and it has no padding value",
                plain.shape()
            );
            let end =
                |(&padded, &extent): (&usize, &usize)| Padding { low: 0, high: (padded - extent) as i64, interior: 0 };
            plain = kernels::pad(
                cx,
                &plain,
                args[2].as_tensor()?,
                &layout.padded.iter().zip(plain.shape()).map(end).collect::<Vec<_>>(),
            )?;
        }
        let split = plain.reshape(&layout.split)?;
        Ok(smallvec![split.read(cx, &split.view().transpose(&layout.axes)?)?.into()])
    })
}

pub fn unpack(op: Op, c: &mut Compiler) -> Result {
    let tiling = Tiling::of(op, c.ir)?;
    c.define_native(op, move |cx, args| {
        let (packed, plain) = (args[0].as_tensor()?, args[1].as_tensor()?);
        let layout = Layout::new(&tiling, plain, packed, &args[2..])?;
        let padded = packed.read(cx, &packed.view().untranspose(&layout.axes)?)?.reshape(&layout.padded)?;
        Ok(smallvec![padded.read(cx, &padded.view().block(&vec![0; plain.rank()], plain.shape())?)?.into()])
    })
}
