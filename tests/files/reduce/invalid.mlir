// RUN: irpad reduce --cse --canonicalize %s | FileCheck %s
// CHECK-NOT: {{RUN|helper|arith.addi|arith.muli}}
// CHECK: sym_name = "main"
// CHECK-NEXT: ^bb0(%arg0: i32):
// CHECK-NEXT: "arith.extsi"(%arg0) : (i32) -> i32
// CHECK-NEXT: "func.return"() : () -> ()

// RUN: not irpad reduce %S/../check/narrowing.mlir 2>&1 | FileCheck %s --check-prefix=SOUND
// SOUND: there is nothing to reduce
func.func private @helper(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32
  return %0 : i32
}

func.func @main(%a: i32, %unused: f32) -> i32 {
  %0 = arith.addi %a, %a : i32
  %1 = call @helper(%0) : (i32) -> i32
  %2 = "arith.extsi"(%1) : (i32) -> i32
  %3 = arith.muli %2, %0 : i32
  return %3 : i32
}
