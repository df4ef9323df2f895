// RUN: not irpad opt %s 2>&1 | FileCheck %s
func.func @f(%x: i32) -> i32 {
  // CHECK: diagnostics.mlir:[[@LINE+4]]:8: error: {{.*}}'arith.adi'
  // CHECK-NEXT: %0 = arith.adi
  // CHECK-NEXT: ^~~~~~~~~{{$}}
  // CHECK: did you mean 'arith.addi'?
  %0 = arith.adi %x, %x : i32
  return %0 : i32
}
