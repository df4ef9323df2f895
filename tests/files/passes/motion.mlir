// RUN: irpad opt %s --loop-invariant-code-motion | FileCheck %s --check-prefix=HOIST
// RUN: irpad opt %s --control-flow-sink | FileCheck %s --check-prefix=SINK

// The remainder may divide by zero, and the loop may not run.
// HOIST-LABEL: @hoist
// HOIST-NEXT: arith.muli
// HOIST-NEXT: scf.for
// HOIST-NEXT: arith.remsi
// HOIST-NEXT: memref.load
func.func @hoist(%n: index, %step: index, %a: i32, %m: memref<i32>) {
  scf.for %i = %step to %n step %step {
    %0 = arith.muli %a, %a : i32
    %1 = arith.remsi %0, %a : i32
    %2 = memref.load %m[] : memref<i32>
    memref.store %1, %m[] : memref<i32>
  }
  return
}

// SINK-LABEL: @sink
// SINK-NEXT: arith.addi
// SINK-NEXT: scf.if
// SINK-NEXT: arith.muli
func.func @sink(%c: i1, %a: i32) -> i32 {
  %both = arith.addi %a, %a : i32
  %one = arith.muli %both, %a : i32
  %r = scf.if %c -> i32 {
    scf.yield %one : i32
  } else {
    scf.yield %both : i32
  }
  return %r : i32
}
