// A run that was already undefined proves nothing.
// RUN: not irpad check --canonicalize %s 2>&1 | FileCheck %s
// CHECK: error: 'arith.divui' has undefined behaviour
// CHECK: note: so nothing could be compared
func.func @main(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %q = arith.divui %x, %zero : i32
  return %q : i32
}
