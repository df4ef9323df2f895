// RUN: irpad run %s --allow-unregistered-dialect --entry=casts --input=-2 | FileCheck %s --check-prefix=CASTS
// RUN: not irpad run %s --allow-unregistered-dialect --entry=foreign 2>&1 | FileCheck %s

// CASTS: result0: index = -2
// CASTS-NEXT: result1: ui8 = 254
func.func @casts(%x: i8) -> (index, ui8) {
  %0 = builtin.unrealized_conversion_cast %x : i8 to index
  %1 = builtin.unrealized_conversion_cast %x : i8 to ui8
  return %0, %1 : index, ui8
}

func.func @foreign() -> i32 {
  // CHECK: unknown.mlir:[[@LINE+1]]:{{[0-9]+}}: error: cannot evaluate 'other.op': its dialect is not known
  %0 = "other.op"() : () -> i32
  %1 = arith.addi %0, %0 : i32
  return %1 : i32
}
