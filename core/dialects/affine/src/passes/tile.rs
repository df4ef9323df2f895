//! `affine-loop-tile`.

use irpad_ir::affine::AffineConstraint;
use irpad_ir::attrs::element_bytes;
use irpad_ir::prelude::*;
use rustc_hash::FxHashMap;

use super::dependence::{accesses, is_permutable};
use crate::algebra::{constant_range, is_pure, simplify_map};
use crate::*;

pub static TILE: PassDef = PassDef {
    title: "AffineLoopTiling",
    anchor: Anchor::Op("func.func"),
    dialects: &["affine"],
    options: &[
        PassOption::new("cache-size", OptionKind::Int, "512", "The KiB that a tile should fit, when no size is given"),
        PassOption::new("separate", OptionKind::Flag, "false", "Give full tiles their own loops, under an affine.if"),
        PassOption::new("tile-size", OptionKind::Int, "0", "The iterations in a tile, for every loop"),
        PassOption::new("tile-sizes", OptionKind::Ints, "", "The iterations in a tile, for each loop of a nest"),
    ],
    ..PassDef::new("affine-loop-tile", "Splits perfect nests of affine loops into tiles", run)
};

const DEFAULT_SIZE: u64 = 4;

fn run(function: Op, rw: &mut Rewriter, options: &PassOptions) -> Result {
    let is_positive = options.int("tile-size") >= 0 && options.ints("tile-sizes").iter().all(|&size| size > 0);
    ensure!(is_positive && options.int("cache-size") >= 0, "cannot be tiled: sizes must be positive");
    let roots: Vec<_> = function.regions(rw)[0].ops(rw).filter_map(|op| op.cast::<For>(rw)).collect();
    for root in roots {
        let inner = |outer: &For| {
            outer
                .region(rw)
                .ops(rw)
                .next()
                .filter(|op| op.next(rw).is_some_and(|last| last.next(rw).is_none()))?
                .cast(rw)
        };
        let band: Vec<For> = std::iter::successors(Some(root), inner).collect();
        let is_inside = |operand: &Value| root.region(rw).defines(rw, *operand);
        let obstacle = if band.iter().any(|this| !this.results(rw).is_empty()) {
            "it carries values"
        } else if band.iter().any(|this| this.operands(rw).iter().any(is_inside)) {
            "the bounds of one loop depend on another"
        } else if !is_permutable(rw, &band) {
            "that could reorder accesses to one element"
        } else {
            let sizes = tile_sizes(rw, &band, options);
            tile(rw, &band, &sizes).ok_or_else(|| root.error(rw, "would get a step that overflows"))?;
            if options.flag("separate") {
                separate_full_tiles(rw, &band);
            }
            continue;
        };
        rw.notify(root.error(rw, format!("is not tiled, as {obstacle}")).remark());
    }
    Ok(())
}

/// The bytes in the box around the accesses to each memref.
fn footprint(ir: &Ir, root: For) -> Option<u64> {
    let mut boxes = FxHashMap::<Value, Vec<[i64; 2]>>::default();
    for access in accesses(ir, root) {
        let ty = access.memref.ty(ir);
        let bounds = boxes
            .entry(access.memref)
            .or_insert_with(|| vec![[i64::MAX, i64::MIN]; access.subscripts.map.results.len()]);
        for ((axis, subscript), [first, last]) in access.subscripts.map.results.iter().enumerate().zip(bounds) {
            // What is fixed during the nest moves the box, and does not widen it.
            let range_of =
                |value| if root.region(ir).defines(ir, value) { constant_range(ir, value) } else { [Some(0); 2] };
            let [low, high] = access.subscripts.range_with(subscript, &range_of);
            let end = Some(ty.extent(ir, axis)).filter(|&extent| extent != DYNAMIC).map(|extent| extent - 1);
            *first = (*first).min(low.unwrap_or(0).max(0));
            *last = (*last).max(high.into_iter().chain(end).min()?);
        }
    }
    boxes.iter().try_fold(0u64, |total, (memref, bounds)| {
        let element = memref.ty(ir).element(ir);
        let size =
            (element_bytes(ir, element.element(ir))? as u64).checked_mul(element.element_count(ir).unwrap_or(1))?;
        total.checked_add(
            bounds
                .iter()
                .try_fold(size, |size, [first, last]| size.checked_mul(last.abs_diff(*first).checked_add(1)?))?,
        )
    })
}

fn tile_sizes(ir: &Ir, band: &[For], options: &PassOptions) -> Vec<u64> {
    let (listed, cache) = (options.ints("tile-sizes"), (options.int("cache-size") as u64).saturating_mul(1024));
    let mut sizes = vec![DEFAULT_SIZE; band.len()];
    if options.int("tile-size") > 0 || !listed.is_empty() {
        sizes.iter_mut().zip(listed).for_each(|(size, given)| *size = given as u64);
        return if options.int("tile-size") > 0 { vec![options.int("tile-size") as u64; band.len()] } else { sizes };
    }
    match (cache, footprint(ir, band[0])) {
        (0, _) => sizes.fill(1),
        (_, Some(bytes)) => {
            let excess = bytes.div_ceil(cache).max(1);
            let side = (excess as f64).powf(1.0 / band.len() as f64) as u64;
            sizes.fill(side);
            sizes[band.len() - 1] = (excess / side.saturating_pow(band.len() as u32 - 1)).max(1);
        }
        (_, None) => {}
    }
    // A size that divides the trip count needs no `min`.
    let divide = |(size, this): (u64, &For)| match this.trip_count(ir) {
        Some(trips @ 1..) => {
            (1..=size.min(trips / 2).min(1 << 20)).rev().find(|&size| trips.is_multiple_of(size)).unwrap_or(1)
        }
        _ => size,
    };
    sizes.into_iter().zip(band).map(divide).collect()
}

/// Puts loops over tiles around the band, which then runs over the points of one tile.
fn tile(rw: &mut Rewriter, band: &[For], sizes: &[u64]) -> Option<()> {
    let mut spans = Vec::new();
    for (this, &size) in band.iter().zip(sizes) {
        spans.push(this.step(rw).checked_mul(size.try_into().ok()?)?);
    }
    rw.focus(*band[0]);
    let mut bounds = Vec::new();
    for ((this, &size), span) in band.iter().zip(sizes).zip(spans) {
        let (lower, mut upper) = (this.lower(rw), this.upper(rw));
        let tiles = build_for(rw, [&lower, &upper], span, &[], |_, _, _| Vec::new());
        rw.go_to_start(tiles.region(rw).entry(rw)?);
        let start = Applied::of(vec![AffineExpr::Dim(0)], &[tiles.counter(rw)], &[]);
        match this.trip_count(rw) {
            Some(trips) if trips < size => {
                upper = start.with_results(vec![AffineExpr::Dim(0) + trips as i64 * this.step(rw)])
            }
            _ if this.trip_count_divisor(rw).is_multiple_of(size) => {
                upper = start.with_results(vec![AffineExpr::Dim(0) + span])
            }
            _ => {
                let end = upper.add_input(tiles.counter(rw), false) + span;
                upper.map.results.insert(0, end);
            }
        }
        bounds.push([start, upper]);
    }
    rw.move_op(*band[0], rw.cursor()?);
    for (this, [lower, upper]) in band.iter().zip(bounds) {
        this.set_lower(rw, &lower);
        this.set_upper(rw, &upper);
        rw.set_attrs(**this, Attr::EMPTY_DICT);
    }
    Some(())
}

/// Runs a copy of the point loops without their `min` where the whole tile is within bounds.
fn separate_full_tiles(rw: &mut Rewriter, points: &[For]) {
    let mut slack = Applied::of(Vec::new(), &[], &[]);
    for this in points {
        let ends = slack.import(&this.upper(rw));
        slack.map.results.extend(ends[1..].iter().map(|end| end.clone() - ends[0].clone()));
    }
    if points.iter().any(|this| this.step(rw) != 1) || !slack.map.results.iter().all(is_pure) {
        return rw.notify(
            points[0]
                .error(rw, "keeps full and partial tiles together: that needs steps of 1 and affine bounds")
                .remark(),
        );
    }
    let always_holds = slack.map.results.is_empty();
    slack.map.results.extend(always_holds.then_some(0.into()));
    slack.canonicalize(rw);
    let AffineMap { dims, symbols, results } = simplify_map(&slack.map);
    let constraints = results.into_iter().map(|expr| AffineConstraint { expr, is_equality: always_holds }).collect();
    let set = rw.attr(AttrKind::IntegerSet(IntegerSet { dims, symbols, constraints }));
    rw.focus(*points[0]);
    let full = rw.build_region(&[], |rw, _| {
        let mut mapping = Mapping::default();
        rw.clone_op(*points[0], &mut mapping);
        for copy in
            points.iter().filter_map(|this| For::of_counter(rw, mapping.get(this.counter(rw)))).collect::<Vec<_>>()
        {
            let mut upper = copy.upper(rw);
            upper.map.results.truncate(1);
            upper.canonicalize(rw);
            copy.set_upper(rw, &upper);
        }
        rw.create(YIELD.build());
    });
    let partial = rw.build_region(&[], |rw, _| _ = rw.create(YIELD.build()));
    rw.create(IF.build().operands(&slack.operands).prop("condition", set).region(full).region(partial));
    partial.terminator(rw).into_iter().for_each(|end| rw.move_before(*points[0], end));
}
