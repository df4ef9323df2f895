//! `--fragment`: bare ops become a function.

use irpad_base::func;
use irpad_ir::prelude::*;

/// Moves the module's ops that are not symbols into `@main`. Its arguments are the undefined values, and its results
/// the unused ones, unless the ops end in a `func.return`.
pub fn wrap(ir: &mut Ir, root: Op, undefined: &[Value]) {
    let Some(module) = root.regions(ir).first().and_then(|region| region.entry(ir)) else { return };
    let ops: Vec<_> = module.ops(ir).filter(|op| !op.has(ir, Traits::SYMBOL)).collect();
    let Some(&last) = ops.last() else { return };
    let rw = &mut Rewriter::new(ir);
    rw.set_loc(ops[0].loc(rw));
    let (region, inputs) = (rw.new_region(), rw.types_of(undefined));
    let block = rw.add_block(region, None, &inputs);
    for (position, &stand_in) in undefined.iter().enumerate() {
        let argument = block.arguments(rw)[position];
        rw.set_argument_loc(argument, stand_in.loc(rw));
        rw.replace_uses(stand_in, argument);
    }
    ops.iter().for_each(|&op| rw.move_op(op, Cursor { block, before: None }));
    if !last.is(rw, &func::RETURN) {
        let unused: Vec<_> = ops.iter().flat_map(|op| op.results(rw)).copied().filter(|v| v.is_unused(rw)).collect();
        rw.create(func::RETURN.build().operands(&unused));
    }
    let ty = rw.function_type(&inputs, &rw.types_of(region.yielded(rw)));
    rw.go_to_end(module);
    rw.create(
        func::FUNC.build().prop("sym_name", rw.str_attr("main")).prop("function_type", rw.type_attr(ty)).region(region),
    );
}
