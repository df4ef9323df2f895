//! `strip-debuginfo`.

use irpad_ir::prelude::*;

pub static STRIP_DEBUGINFO: PassDef =
    PassDef { title: "StripDebugInfo", ..PassDef::new("strip-debuginfo", "Makes every location unknown", run) };

fn run(root: Op, rw: &mut Rewriter, _: &PassOptions) -> Result {
    for op in root.post_order(rw) {
        rw.set_op_loc(op, op.loc(rw).unknown());
        let blocks = op.regions(rw).iter().flat_map(|region| region.blocks(rw));
        for argument in blocks.flat_map(|block| block.arguments(rw)).copied().collect::<Vec<_>>() {
            rw.set_argument_loc(argument, argument.loc(rw).unknown());
        }
    }
    Ok(())
}
