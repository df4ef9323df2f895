//! title: Hoist work out of a loop
//! flags: --pass-pipeline='builtin.module(func.func(loop-invariant-code-motion))'
//! pad: {"diff": true}
//! shows: Rewritten IR: +1 −1
// The flags field takes a nested pipeline, or a whole mlir-opt command.
func.func @main(%x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %total = scf.for %i = %c0 to %c100 step %c1 iter_args(%sum = %x) -> f32 {
    %square = arith.mulf %x, %x : f32
    %next = arith.addf %sum, %square : f32
    scf.yield %next : f32
  }
  return %total : f32
}
