//! Ops whose elements are found elsewhere in an operand.

use irpad_base::arith::{ADDI, INDEX_CAST, SUBI};
use irpad_tensor::reassociation::product;

use super::*;

pub fn gather(l: &mut Lowering, op: Op) -> Result<Values> {
    let (values, rows, rw) = (l.ranked(op, 0)?, l.ranked(op, 1)?, &mut *l.rw);
    let sizes: Indices =
        [values, rows, values].into_iter().zip(0..).map(|(from, axis)| tensor::size(rw, from, axis)).collect();
    let empty = tensor::empty(rw, &sizes, values.ty(rw).element(rw));
    Ok(smallvec![generate(rw, &[(rows, maps::projection(3, 0..2))], empty, |rw, x| {
        let position = [build::index(rw, 0), rw.convert(&INDEX_CAST, x[0], Type::INDEX), build::index(rw, 2)];
        rw.extract(values, &position)
    })])
}

pub fn reverse(l: &mut Lowering, op: Op) -> Result<Values> {
    let (input, axis, rw) = (l.ranked(op, 0)?, axis(op, l.rw), &mut *l.rw);
    let (sizes, extent) = (sizes_without(rw, input, None), rw.dim(input, axis));
    let empty = tensor::empty(rw, &sizes, input.ty(rw).element(rw));
    Ok(smallvec![generate(rw, &[], empty, |rw, _| {
        let source = |at| {
            let here = build::index(rw, at);
            let last = (at == axis).then(|| rw.with(&SUBI, extent, 1));
            last.map_or(here, |last| rw.op(&SUBI, &[last, here]))
        };
        let position: Values = (0..sizes.len()).map(source).collect();
        rw.extract(input, &position)
    })])
}

/// Gives each axis another before it that counts the copies, and leaves merging them to a `tosa.reshape`.
pub fn tile(l: &mut Lowering, op: Op) -> Result<Values> {
    let (input, multiples, rw) = (op.operand(l.rw, 0), extents(l.rw, op, 1)?, &mut *l.rw);
    let (shape, declared) = (shape(rw, input)?, shape(rw, op.value(rw))?);
    let (mut pairs, mut merged) = (Dims::new(), Dims::new());
    for ((&multiple, &extent), &declared) in multiples.iter().zip(&shape).zip(&declared) {
        let implied = if declared == DYNAMIC || extent == DYNAMIC { DYNAMIC } else { declared / extent };
        let multiple = if multiple == -1 { implied } else { multiple };
        pairs.extend([multiple, extent]);
        merged.push(if declared == DYNAMIC { product([multiple, extent]) } else { declared });
    }
    let sizes = sizes_by(rw, &pairs, |rw, at| rw.dim(input, at / 2));
    let (empty, map) = (
        tensor::empty(rw, &sizes, input.ty(rw).element(rw)),
        maps::projection(pairs.len(), (1..pairs.len()).step_by(2)),
    );
    let copies = generate(rw, &[(input, map)], empty, |_, x| x[0]);
    if irpad_tensor::mixed::dynamic_count(&merged) > 1 {
        let groups = irpad_tensor::reassociation::groups_of_lengths(shape.iter().map(|_| 2));
        return Ok(smallvec![rw.value(tensor::collapse(rw, copies, &groups))]);
    }
    let target = if irpad_tensor::mixed::dynamic_count(&declared) > 1 { merged } else { declared };
    Ok(smallvec![irpad_tosa::constants::reshape(rw, copies, &target)])
}

pub fn table(l: &mut Lowering, op: Op) -> Result<Values> {
    let (input, table, rw) = (l.ranked(op, 0)?, l.ranked(op, 1)?, &mut *l.rw);
    let types = [element(rw, input)?, element(rw, table)?, element(rw, op.value(rw))?];
    let look_up = match types {
        [Type::I8, Type::I8, Type::I8] => entry,
        [Type::I16, Type::I16, Type::I32] => interpolated,
        _ => bail!("can be lowered only for (i8, i8, i8) or (i16, i16, i32), not for {}", show_types(rw, &types)),
    };
    let sizes = sizes_by(rw, &shape(rw, op.value(rw))?, |rw, axis| rw.dim(input, axis));
    let empty = tensor::empty(rw, &sizes, types[2]);
    Ok(smallvec![generate(rw, &[aligned(rw, input)], empty, |rw, x| look_up(rw, table, x[0]))])
}

fn entry(rw: &mut Rewriter, table: Value, key: Value) -> Value {
    let key = rw.convert(&INDEX_CAST, key, Type::INDEX);
    let position = rw.with(&ADDI, key, 128);
    rw.extract(table, &[position])
}

/// The high 9 bits of the key pick two entries, and the low 7 weigh them.
fn interpolated(rw: &mut Rewriter, table: Value, key: Value) -> Value {
    let key = resize(rw, key, Type::I32, false);
    let [offset, seven, one, mask] = [32768, 7, 1, 127].map(|number| rw.number(Type::I32, number));
    let key = rw.op(&ADDI, &[key, offset]);
    let (before, fraction) = (rw.op(&arith::SHRUI, &[key, seven]), rw.op(&arith::ANDI, &[key, mask]));
    let positions =
        [before, rw.op(&ADDI, &[before, one])].map(|position| rw.convert(&INDEX_CAST, position, Type::INDEX));
    let [base, next] =
        positions.map(|position| rw.extract(table, &[position])).map(|entry| resize(rw, entry, Type::I32, false));
    let (whole, slope) = (rw.op(&arith::SHLI, &[base, seven]), rw.op(&SUBI, &[next, base]));
    let rest = rw.op(&arith::MULI, &[slope, fraction]);
    rw.op(&ADDI, &[whole, rest])
}
