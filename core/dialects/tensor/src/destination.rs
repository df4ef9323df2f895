//! Destination-passing style: an op updates some of its operands, its inits.
//!
//! A memref init is written in place. A tensor init has a result of the same type, which is its updated copy.

use std::ops::Range;

use irpad_ir::prelude::*;

/// The interface of such an op: the name of the operand field that holds its inits.
pub struct Destinations(pub &'static str);

/// The positions of the inits among all operands, if `op` has the interface.
pub fn init_positions(op: Op, ir: &Ir) -> Option<Range<usize>> {
    Some(op.field_positions(ir, op.interface::<Destinations>(ir)?.0))
}

pub fn inits(op: Op, ir: &Ir) -> &[Value] {
    &op.operands(ir)[init_positions(op, ir).unwrap_or_default()]
}

/// The init that a result is the update of.
pub fn tied_init(result: Value, ir: &Ir) -> Option<Value> {
    inits(result.defining_op(ir)?, ir).get(result.position(ir)).copied()
}

/// The result that updates the operand at `position`.
pub fn tied_result(op: Op, ir: &Ir, position: usize) -> Option<Value> {
    op.results(ir).get(init_positions(op, ir)?.position(|init| init == position)?).copied()
}

/// Whether it has a tensor operand and no memref.
pub fn is_on_tensors(op: Op, ir: &Ir) -> bool {
    let types = op.operand_types(ir);
    types.iter().any(|ty| ty.is_tensor(ir)) && !types.iter().any(|ty| ty.is_memref(ir))
}

/// Whether it has a memref operand and no tensor.
pub fn is_on_memrefs(op: Op, ir: &Ir) -> bool {
    let types = op.operand_types(ir);
    types.iter().any(|ty| ty.is_memref(ir)) && !types.iter().any(|ty| ty.is_tensor(ir))
}

/// Checks that each init is a tensor or a memref, and that the results have the types of the tensors.
pub fn verify(op: Op, ir: &Ir) -> Result {
    let mut types = ir.types_of(inits(op, ir));
    if let Some(ty) = types.iter().find(|ty| !ty.is_tensor(ir) && !ty.is_memref(ir)) {
        bail!("needs each destination to be a tensor or a memref, not {}", ty.show(ir));
    }
    types.retain(|ty| ty.is_tensor(ir));
    let results = op.result_types(ir);
    ensure!(
        results == types,
        "has the results {}, but its tensor destinations are {}",
        show_types(ir, &results),
        show_types(ir, &types)
    );
    Ok(())
}
