//! The rules of constants, and of the ops on `!tosa.shape`.

use super::*;
use crate::schemas::{Const, ConstShape};
use crate::types::{MXINT8_TYPE, shape_type};

pub fn constant(op: Op, ir: &Ir) -> Result {
    let (given, declared) = (Const(op).values(ir).ty(ir).unwrap_or(Type::NONE), op.ty(ir));
    let (element, storage) = (given.element(ir), Quantized::of(ir, declared).and_then(|ty| ty.storage));
    let is_stored = storage.is_some_and(|storage| element.as_int(ir).is_some_and(|int| int.0 == storage.width))
        || element == Type::I8 && declared.element(ir).is(ir, &MXINT8_TYPE);
    let fits =
        given.is_tensor(ir) && given.shape(ir) == declared.shape(ir) && (element == declared.element(ir) || is_stored);
    ensure!(fits, "has values of {}, but declares {}", given.show(ir), declared.show(ir));
    Ok(())
}

pub fn constant_shape(op: Op, ir: &Ir) -> Result {
    let (values, len) = (ConstShape(op).values(ir), shape_len(ir, op.ty(ir)).unwrap_or(0) as u64);
    ensure!(values.ty().rank(ir) == Some(1), "needs values of rank 1, not {}", values.ty().show(ir));
    let given = values.count();
    ensure!(given == len || (given, len) == (1, 0), "has {}, but declares a shape of {len}", count(given, "value"));
    Ok(())
}

fn gives_len(s: &mut Shapes, len: usize) -> Result {
    let declared = shape_len(s, s.output()).unwrap_or(len);
    ensure!(declared == len, "gives a shape of {}, but declares {declared}", count(len, "extent"));
    s.results.push(shape_type(s, len));
    Ok(())
}

pub fn each_extent(s: &mut Shapes) -> Result {
    let (first, last) = (s.len(0), s.len(s.op.operands(s).len() - 1));
    ensure!(first == last, "needs shapes of one length, not {first} and {last}");
    gives_len(s, first)
}

pub fn concat(s: &mut Shapes) -> Result {
    gives_len(s, (0..s.op.operands(s).len()).map(|at| s.len(at)).fold(0, usize::saturating_add))
}

pub fn dim(s: &mut Shapes) -> Result {
    s.axis(s.ty(0).rank(s))?;
    gives_len(s, 1)
}

pub fn slice(s: &mut Shapes) -> Result {
    let [start, size] = [1, 2].map(|at| s.scalar(at).and_then(|number| number.as_i64(s)));
    let size = size.unwrap_or(shape_len(s, s.output()).unwrap_or(1) as i64);
    let (start, len) = (start.unwrap_or(0), s.len(0));
    let fits = start >= 0 && size > 0 && start.saturating_add(size) <= len as i64;
    ensure!(fits, "cannot take {size} extents from position {start} of a shape of {len}");
    gives_len(s, size as usize)
}
