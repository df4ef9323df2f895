//! `linalg.pack` and `linalg.unpack`: cutting dimensions into tiles, and joining them again.

pub mod eval;
pub mod rewrites;

use irpad_ir::prelude::*;
use irpad_ir::types::{compatible_shapes, show_shape};
use irpad_tensor::mixed::{self, Index, Indices};
use irpad_tensor::slice::same_element;
use irpad_tensor::tensor::shape_of;

use crate::maps::{self, Positions};
use crate::{PACK, Pack};

/// How a packed tensor is laid out: the dimensions of the plain one in some order, then one for each tile.
#[derive(Clone, PartialEq, Eq)]
pub struct Tiling {
    /// The plain dimension behind each outer one.
    pub outer: Positions,
    /// The plain dimension behind each tile.
    pub tiled: Positions,
    pub tiles: Indices,
}

fn numbers<'i>(op: Op, ir: &'i Ir, name: &str) -> &'i [i64] {
    op.property(ir, name).and_then(|attr| attr.as_i64_array(ir)).unwrap_or_default()
}

/// The plain and the packed operand.
fn sides(op: Op, ir: &Ir) -> [Value; 2] {
    if op.is(ir, &PACK) { [0, 1] } else { [1, 0] }.map(|at| op.operand(ir, at))
}

fn padding(op: Op, ir: &Ir) -> Option<Value> {
    op.cast::<Pack>(ir)?.padding(ir)
}

impl Tiling {
    pub fn of(op: Op, ir: &Ir) -> Result<Tiling> {
        let rank = shape_of(ir, sides(op, ir)[0]).len();
        let (order, tiled) = (numbers(op, ir, "outer_dims_perm"), numbers(op, ir, "inner_dims_pos"));
        let outer = if order.is_empty() { Some((0..rank).collect()) } else { maps::distinct_positions(order, rank) };
        mixed::verify("tile", tiled.len(), numbers(op, ir, "static_inner_tiles"), op.field(ir, "inner_tiles"))?;
        Ok(Tiling {
            outer: outer
                .filter(|outer| outer.len() == rank)
                .ok_or_else(|| error!("needs a permutation of {}, not {order:?}", count(rank, "dimension")))?,
            tiled: maps::distinct_positions(tiled, rank)
                .ok_or_else(|| error!("needs to tile distinct dimensions below {rank}, not {tiled:?}"))?,
            tiles: mixed::read(op, ir, "inner_tiles"),
        })
    }

    /// The packed shape of a plain one, with tiles of these sizes.
    pub fn packed_shape(&self, plain: &[i64], tiles: &[i64]) -> Dims {
        let mut counts = Dims::from(plain);
        for (&dim, &tile) in self.tiled.iter().zip(tiles) {
            let is_known = counts[dim] != DYNAMIC && tile > 0;
            counts[dim] = if is_known { (counts[dim] as u64).div_ceil(tile as u64) as i64 } else { DYNAMIC };
        }
        self.outer.iter().map(|&dim| counts[dim]).chain(tiles.iter().copied()).collect()
    }

    /// The first dimension whose tiles are known not to fill it evenly.
    fn ragged_dim(&self, ir: &Ir, plain: &[i64], packed: &[i64]) -> Option<usize> {
        let places = maps::invert(&self.outer);
        let is_ragged = |(dim, tile): &(&usize, &Index)| {
            let divisor = tile.constant(ir).unwrap_or(packed[places[**dim]]);
            plain[**dim] != DYNAMIC && divisor > 0 && plain[**dim] % divisor != 0
        };
        self.tiled.iter().zip(&self.tiles).find(is_ragged).map(|(&dim, _)| dim)
    }
}

pub fn verify(op: Op, ir: &Ir) -> Result {
    let (tiling, [plain, packed]) = (Tiling::of(op, ir)?, sides(op, ir));
    let (tiles, actual) = (mixed::statics(&tiling.tiles), shape_of(ir, packed));
    ensure!(
        tiles.iter().all(|&tile| tile > 0 || tile == DYNAMIC),
        "needs tiles of 1 or more, not {}",
        show_shape(&tiles)
    );
    let expected = tiling.packed_shape(shape_of(ir, plain), &tiles);
    let fits = compatible_shapes(&expected, actual) && actual.ends_with(&tiles);
    ensure!(fits, "has the packed shape {}, but its tiles give {}", show_shape(actual), show_shape(&expected));
    let element = plain.ty(ir).element(ir);
    if let Some(ty) = padding(op, ir).map(|padding| padding.ty(ir)) {
        ensure!(ty == element, "pads elements of type {} with {}", element.show(ir), ty.show(ir));
    } else if let Some(dim) = tiling.ragged_dim(ir, shape_of(ir, plain), actual).filter(|_| op.is(ir, &PACK)) {
        bail!(
            "needs a padding value, since its tiles do not divide the extent {} of dimension {dim}",
            shape_of(ir, plain)[dim]
        );
    }
    same_element(ir, plain.ty(ir), packed.ty(ir)).map_err(Diagnostic::warning)
}

/// With a padding value any tile fits; otherwise all sizes have to be known.
pub fn is_speculatable(op: Op, ir: &Ir) -> bool {
    padding(op, ir).is_some() || sides(op, ir)[1].ty(ir).static_shape(ir).is_some()
}
