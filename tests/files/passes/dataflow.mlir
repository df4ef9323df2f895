// RUN: irpad opt %s --sccp | FileCheck %s --check-prefix=SCCP
// RUN: irpad opt %s --remove-dead-values | FileCheck %s --check-prefix=DEAD

// DEAD-LABEL: func.func private @square(%arg0: i32) -> i32
func.func private @square(%x: i32, %ignored: i32) -> (i32, i32) {
  %0 = arith.muli %x, %x : i32
  return %0, %ignored : i32, i32
}

// The loop multiplies by one, which only an optimistic analysis sees.
// SCCP-LABEL: @steady
// SCCP: return %c1_i32
// DEAD-LABEL: @steady
// DEAD: iter_args(%{{[a-z0-9]*}} = %c1_i32) -> (i32)
func.func @steady(%n: index, %noise: i32) -> i32 {
  %one = arith.constant 1 : i32
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c1 to %n step %c1 iter_args(%a = %one, %b = %noise) -> (i32, i32) {
    %s:2 = func.call @square(%a, %b) : (i32, i32) -> (i32, i32)
    scf.yield %s#0, %s#1 : i32, i32
  }
  return %r#0 : i32
}
