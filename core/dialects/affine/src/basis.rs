//! `affine.linearize_index` and `affine.delinearize_index`: coordinates in a mixed radix.
//!
//! The basis has an extent for each coordinate, but may leave out the first.

use irpad_base::arith;
use irpad_ir::prelude::*;

use crate::*;

/// An extent, or `None` for a first one that is left out.
pub(crate) type Extent = Option<Mixed>;

fn written_basis(op: Op, ir: &Ir) -> Vec<Mixed> {
    let mut dynamic = op.field(ir, "dynamic_basis").iter();
    let extents = op.property(ir, "static_basis").and_then(|attr| attr.as_i64_array(ir)).unwrap_or_default();
    extents
        .iter()
        .filter_map(|&n| if n == DYNAMIC { dynamic.next().map(|&v| v.into()) } else { Some(ir.index_attr(n).into()) })
        .collect()
}

/// One extent for each coordinate.
pub(crate) fn extents(op: Op, ir: &Ir) -> Vec<Extent> {
    let written = written_basis(op, ir);
    let missing = op.field(ir, "coordinates").len().saturating_sub(written.len());
    std::iter::repeat_n(None, missing).chain(written.into_iter().map(Some)).collect()
}

fn split(ir: &Ir, extents: &[Extent]) -> (Vec<Value>, Attr) {
    let numbers = extents
        .iter()
        .flatten()
        .map(|e| if e.as_value().is_some() { DYNAMIC } else { e.constant_i64(ir).unwrap_or(1) });
    (
        extents.iter().flatten().filter_map(|extent| extent.as_value()).collect(),
        ir.i64_array_attr(&numbers.collect::<Dims>()),
    )
}

fn linearize(ir: &Ir, coordinates: &[Value], extents: &[Extent], disjoint: bool) -> NewOp {
    let (dynamic, numbers) = split(ir, extents);
    let new = LINEARIZE_INDEX.build().operands(coordinates).operands(&dynamic).prop("static_basis", numbers);
    new.prop("disjoint", if disjoint { Attr::UNIT } else { Attr::FALSE })
}

fn delinearize(rw: &mut Rewriter, linear: Value, extents: &[Extent]) -> Vec<Value> {
    let (dynamic, numbers) = split(rw, extents);
    let new = DELINEARIZE_INDEX.build().operand(linear).operands(&dynamic).prop("static_basis", numbers);
    rw.create(new.results(&vec![Type::INDEX; extents.len()])).results(rw).to_vec()
}

pub static BASIS: Directive = Directive {
    name: "Basis",
    parse: |p, draft, _| {
        let extent = |p: &mut OpParser| match p.token() {
            Token::Value => {
                p.operand().map(|operand| draft.add_operands("dynamic_basis", &[operand])).map(|()| DYNAMIC)
            }
            _ => p.int(),
        };
        let numbers = p.list("()", extent)?;
        draft.set("static_basis", p.i64_array_attr(&numbers));
        Ok(())
    },
    print: |op, ir, p, _| {
        p.text("(").separated(written_basis(op, ir), |p, extent| match extent {
            Mixed::Value(value) => p.value(value),
            Mixed::Attr(number) => p.attr_without_type(number),
        });
        p.text(")");
    },
};

pub static DISJOINT: Directive = Directive {
    name: "Disjoint",
    parse: |p, draft, _| {
        draft.set("disjoint", if p.eat("disjoint") { Attr::UNIT } else { Attr::FALSE });
        Ok(())
    },
    print: |_, _, p, _| _ = p.text("disjoint"),
};

pub fn verify(op: Op, ir: &Ir) -> Result {
    let numbers = op.property(ir, "static_basis").and_then(|attr| attr.as_i64_array(ir)).unwrap_or_default();
    let (coordinates, dynamic) = (op.field(ir, "coordinates").len(), op.field(ir, "dynamic_basis").len());
    let fits = coordinates == numbers.len() || coordinates == numbers.len() + 1;
    ensure!(
        fits,
        "has {}, so its basis cannot have {}",
        count(coordinates, "coordinate"),
        count(numbers.len(), "extent")
    );
    let marked = numbers.iter().filter(|&&extent| extent == DYNAMIC).count();
    ensure!(
        marked == dynamic,
        "has {} in its basis, but {}",
        count(marked, "dynamic extent"),
        count(dynamic, "operand")
    );
    let is_positive = |&extent: &i64| extent > 0 || extent == DYNAMIC;
    ensure!(op.is(ir, &LINEARIZE_INDEX) || numbers.iter().all(is_positive), "needs positive extents in its basis");
    Ok(())
}

fn constant(ir: &Ir, extent: Extent) -> Option<i64> {
    extent?.constant_i64(ir)
}

fn fold_constant_extents(op: Op, rw: &mut Rewriter) -> Option<Fold> {
    let old = extents(op, rw);
    let known = |extent: &Extent| constant(rw, *extent).filter(|&n| n > 0).map(|n| rw.index_attr(n).into());
    let new: Vec<_> = old.iter().map(|extent| known(extent).or(*extent)).collect();
    (new != old).then_some(())?;
    let (dynamic, numbers) = split(rw, &new);
    rw.set_operands(op, "dynamic_basis", &dynamic);
    rw.set_attr(op, "static_basis", numbers);
    Some(Fold::InPlace)
}

pub fn fold_delinearize(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    fold_constant_extents(op, rw).or_else(|| {
        let extents = extents(op, rw);
        if extents.len() == 1 {
            return Some(op.operand(rw, 0).into());
        }
        let (mut rest, mut coordinates) = (known[0]?.as_i64(rw)?, SmallVec::new());
        for &extent in extents.get(1..)?.iter().rev() {
            let extent = constant(rw, extent).filter(|&extent| extent > 0)?;
            coordinates.insert(0, rw.index_attr(rest.rem_euclid(extent)).into());
            rest = rest.div_euclid(extent);
        }
        coordinates.insert(0, rw.index_attr(rest).into());
        Some(Fold::To(coordinates))
    })
}

pub fn fold_linearize(op: Op, known: Known, rw: &mut Rewriter) -> Option<Fold> {
    fold_constant_extents(op, rw).or_else(|| {
        if let &[only] = Linearize(op).coordinates(rw) {
            return Some(only.into());
        }
        let mut steps = known.iter().zip(extents(op, rw)).enumerate();
        let linear = steps.try_fold(0i64, |sum, (at, (coordinate, extent))| {
            sum.checked_mul(if at == 0 { 1 } else { constant(rw, extent)? })?.checked_add((*coordinate)?.as_i64(rw)?)
        });
        Some(rw.index_attr(linear?).into())
    })
}

/// The disjoint `affine.linearize_index` whose result `op` splits: its coordinates and extents.
fn disjoint_source(op: Op, ir: &Ir) -> Option<(Vec<Value>, Vec<Extent>)> {
    let source = op.operand(ir, 0).defining_op(ir)?.cast::<Linearize>(ir).filter(|source| source.disjoint(ir))?;
    Some((source.coordinates(ir).to_vec(), extents(*source, ir)))
}

/// Coordinates that are joined and split again by the same last extents stay as they are.
pub fn cancel_common_tail(op: Op, rw: &mut Rewriter) -> Option<()> {
    let ((coordinates, joined_by), split_by) = (disjoint_source(op, rw)?, extents(op, rw));
    let common = joined_by.iter().rev().zip(split_by.iter().rev()).take_while(|(a, b)| a.is_some() && a == b).count();
    let (head, tail) = coordinates.split_at(coordinates.len() - common);
    let mut results = Vec::new();
    if common == 0 || (common == split_by.len() && !head.is_empty()) {
        return None;
    } else if common < split_by.len() {
        let linear = rw.value(linearize(rw, head, &joined_by[..head.len()], true));
        results = delinearize(rw, linear, &split_by[..split_by.len() - common]);
    }
    rw.replace_op(op, &[&results, tail].concat());
    Some(())
}

pub fn drop_unit_coordinates(op: Op, rw: &mut Rewriter) -> Option<()> {
    let extents = extents(op, rw);
    let is_unit: Vec<_> = extents.iter().map(|&extent| constant(rw, extent) == Some(1)).collect();
    is_unit.contains(&true).then_some(())?;
    let zero = arith::index_constant(rw, 0);
    let kept: Vec<_> =
        extents.iter().zip(&is_unit).filter_map(|(&extent, &is_unit)| (!is_unit).then_some(extent)).collect();
    let mut others = if kept.is_empty() { Vec::new() } else { delinearize(rw, op.operand(rw, 0), &kept) }.into_iter();
    let results: Vec<_> =
        is_unit.iter().map(|&is_unit| if is_unit { zero } else { others.next().unwrap_or(zero) }).collect();
    rw.replace_op(op, &results);
    Some(())
}

/// If the last extents that split an index make up the last one that joined it, they split that coordinate alone.
pub fn split_last_coordinate(op: Op, rw: &mut Rewriter) -> Option<()> {
    let ((coordinates, joined_by), split_by) = (disjoint_source(op, rw)?, extents(op, rw));
    let (target, (&last, head)) = (constant(rw, *joined_by.last()?)?, coordinates.split_last()?);
    let mut products = split_by.iter().rev().scan(1i64, |product, &extent| {
        *product = product.checked_mul(constant(rw, extent)?)?;
        Some(*product)
    });
    let taken = products.position(|product| product == target).map(|at| at + 1).filter(|&taken| taken > 1)?;
    let (outer, inner) = split_by.split_at(split_by.len() - taken);
    let mut results = Vec::new();
    if !outer.is_empty() {
        let linear = rw.value(linearize(rw, head, &joined_by[..head.len()], true));
        results = delinearize(rw, linear, outer);
    }
    results.extend(delinearize(rw, last, inner));
    rw.replace_op(op, &results);
    Some(())
}

fn product(rw: &mut Rewriter, extents: &[Extent]) -> Extent {
    let factors: Vec<_> = extents.iter().copied().collect::<Option<_>>()?;
    let mut applied = Applied::of(Vec::new(), &[], &[]);
    let factor = |factor: &Mixed| {
        factor.constant_i64(rw).map(AffineExpr::from).or_else(|| Some(applied.add_input(factor.as_value()?, true)))
    };
    let total = factors.iter().filter_map(factor).fold(AffineExpr::Const(1), |total, factor| total * factor);
    let constant = total.as_const().map(|n| rw.index_attr(n).into());
    constant.or_else(|| Some(applied.with_results(vec![total]).apply(rw).into()))
}

fn is_static(extents: &[Extent]) -> bool {
    extents.iter().flatten().all(|extent| extent.as_value().is_none())
}

/// Consecutive coordinates of one split that are joined again by the same extents are one coordinate.
pub fn merge_split_coordinates(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (coordinates, joined_by, disjoint) =
        (Linearize(op).coordinates(rw).to_vec(), extents(op, rw), Linearize(op).disjoint(rw));
    let run_at = |start: usize| {
        let source = coordinates[start].defined_by(rw, &DELINEARIZE_INDEX)?;
        let (first, split_by) = (coordinates[start].position(rw), extents(source, rw));
        let pairs = (coordinates[start..].iter().zip(&joined_by[start..]))
            .zip(source.results(rw)[first..].iter().zip(&split_by[first..]));
        let length = 1 + pairs.skip(1).take_while(|(ours, theirs)| ours == theirs).count();
        let is_known_to_fit = disjoint && split_by[first].is_none();
        let starts_alike = joined_by[start] == split_by[first] || (start == 0 && first == 0) || is_known_to_fit;
        // With a dynamic extent, the split is made anew just before `op`, so it must have no earlier user.
        let is_later = |user: Op| {
            op.block(rw).and_then(|block| block.ancestor_of(rw, user)).is_some_and(|user| !user.is_before(rw, op))
        };
        let can_move = is_static(&joined_by[start..start + length])
            || length == split_by.len()
            || source.results(rw).iter().flat_map(|part| part.users(rw)).all(is_later);
        (starts_alike && length > 1 && can_move).then_some((start, length, source, first, split_by))
    };
    let (start, length, source, first, mut split_by) = (0..coordinates.len()).find_map(run_at)?;
    let (mut coordinates, mut joined_by) = (coordinates.clone(), joined_by.clone());
    let size = product(rw, &joined_by[start..start + length]);
    let (mut merged, mut renamed) = (source.operand(rw, 0), Vec::new());
    if length < split_by.len() {
        if is_static(&joined_by[start..start + length]) {
            rw.go_before(source);
        }
        split_by.splice(first..first + length, [size]);
        renamed = delinearize(rw, merged, &split_by);
        merged = renamed[first];
        renamed.splice(first..=first, delinearize(rw, merged, &joined_by[start..start + length]));
        rw.go_before(op);
    }
    coordinates.splice(start..start + length, [merged]);
    joined_by.splice(start..start + length, [size]);
    rw.replace_with(op, linearize(rw, &coordinates, &joined_by, disjoint));
    if !renamed.is_empty() {
        rw.replace_op(source, &renamed);
    }
    Some(())
}

pub fn drop_leading_zero(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (first, rest) = Linearize(op).coordinates(rw).split_first()?;
    (first.constant_i64(rw) == Some(0) && !rest.is_empty()).then_some(())?;
    rw.replace_with(op, linearize(rw, rest, &extents(op, rw)[1..], Linearize(op).disjoint(rw)));
    Some(())
}

pub fn drop_unit_extents(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (old, disjoint) = (Linearize(op).coordinates(rw), Linearize(op).disjoint(rw));
    let is_zero = |&(coordinate, extent): &(Value, Extent)| {
        constant(rw, extent) == Some(1) && (disjoint || coordinate.constant_i64(rw) == Some(0))
    };
    let (coordinates, kept): (Vec<_>, Vec<_>) =
        old.iter().copied().zip(extents(op, rw)).filter(|pair| !is_zero(pair)).unzip();
    (coordinates.len() < old.len()).then_some(())?;
    let new = if coordinates.is_empty() {
        arith::CONSTANT.build().prop("value", rw.index_attr(0))
    } else {
        linearize(rw, &coordinates, &kept, disjoint)
    };
    rw.replace_with(op, new);
    Some(())
}
