// RUN: irpad opt %s --cse | FileCheck %s

// CHECK-LABEL: @commuted
// CHECK-NEXT: %0 = arith.muli
// CHECK-NEXT: return %0, %0
func.func @commuted(%a: i32, %b: i32) -> (i32, i32) {
  %0 = arith.muli %a, %b : i32
  %1 = arith.muli %b, %a : i32
  return %0, %1 : i32, i32
}

// CHECK-LABEL: @reads
// CHECK-NEXT: %0 = memref.load
// CHECK-NEXT: memref.store %0
// CHECK-NEXT: %1 = memref.load
// CHECK-NEXT: return %0, %1
func.func @reads(%m: memref<i32>, %other: memref<i32>) -> (i32, i32) {
  %0 = memref.load %m[] : memref<i32>
  %1 = memref.load %m[] : memref<i32>
  memref.store %1, %other[] : memref<i32>
  %2 = memref.load %m[] : memref<i32>
  return %0, %2 : i32, i32
}

// CHECK-LABEL: @siblings
// CHECK: arith.subi
// CHECK: arith.subi
func.func @siblings(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^left, ^right
^left:
  %0 = arith.subi %a, %b : i32
  return %0 : i32
^right:
  %1 = arith.subi %a, %b : i32
  return %1 : i32
}
