// The command fails as long as the file has the op that it looks for.
// RUN: irpad reduce --test='sh -c "! grep -q arith.xori $0"' %s | FileCheck %s
// CHECK: func.func @main(%arg0: i32, %arg1: i32) {
// CHECK-NEXT: %0 = arith.{{x}}ori %arg0, %arg1 : i32
// CHECK-NEXT: return
func.func @main(%a: i32, %b: i32) -> i32 {
  %0 = arith.addi %a, %b : i32
  %1 = arith.xori %0, %b : i32
  %2 = arith.muli %1, %0 : i32
  return %2 : i32
}
