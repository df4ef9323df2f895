// RUN: irpad opt %s --split-input-file --canonicalize | FileCheck %s

func.func @integers(%x: i8, %y: i8) -> (i8, i8, i8, i1) {
  %three = arith.constant 3 : i8
  %big = arith.constant 127 : i8
  %a = arith.addi %three, %x : i8
  %b = arith.addi %a, %big : i8
  %c = arith.xori %x, %y : i8
  %d = arith.xori %c, %y : i8
  %e = arith.ceildivsi %big, %three : i8
  %f = arith.cmpi slt, %three, %x : i8
  return %b, %d, %e, %f : i8, i8, i8, i1
}
// CHECK: func.func @integers(%arg0: i8, %arg1: i8) -> (i8, i8, i8, i1) {
// CHECK-NEXT: %c43_i8 = arith.constant 43 : i8
// CHECK-NEXT: %c3_i8 = arith.constant 3 : i8
// CHECK-NEXT: %c-126_i8 = arith.constant -126 : i8
// CHECK-NEXT: %0 = arith.addi %arg0, %c-126_i8 : i8
// CHECK-NEXT: %1 = arith.cmpi sgt, %arg0, %c3_i8 : i8
// CHECK-NEXT: return %0, %arg0, %c43_i8, %1 : i8, i8, i8, i1
// CHECK-NEXT: }

// -----

func.func @floats(%x: f32) -> (f32, f32, f16, tensor<2xf32>) {
  %zero = arith.constant 0.0 : f32
  %minus_zero = arith.constant -0.0 : f32
  %kept = arith.addf %x, %zero : f32
  %gone = arith.addf %x, %minus_zero : f32
  %half = arith.constant 0.5 : f32
  %narrow = arith.truncf %half : f32 to f16
  %squares = arith.constant dense<[4.0, 9.0]> : tensor<2xf32>
  %roots = math.sqrt %squares : tensor<2xf32>
  return %kept, %gone, %narrow, %roots : f32, f32, f16, tensor<2xf32>
}
// CHECK: func.func @floats(%arg0: f32) -> (f32, f32, f16, tensor<2xf32>) {
// CHECK-NEXT: %cst = arith.constant dense<[2.000000e+00, 3.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %cst_0 = arith.constant 5.000000e-01 : f16
// CHECK-NEXT: %cst_1 = arith.constant 0.000000e+00 : f32
// CHECK-NEXT: %0 = arith.addf %arg0, %cst_1 : f32
// CHECK-NEXT: return %0, %arg0, %cst_0, %cst : f32, f32, f16, tensor<2xf32>
// CHECK-NEXT: }

// -----

func.func @undefined_is_not_folded() -> (i32, index) {
  %zero = arith.constant 0 : i32
  %least = arith.constant -2147483648 : i32
  %a = arith.divsi %least, %zero : i32
  // The answer depends on the width of an index.
  %wide = index.constant 4294967296
  %two = index.constant 2
  %b = index.divu %wide, %two
  return %a, %b : i32, index
}
// CHECK: func.func @undefined_is_not_folded() -> (i32, index) {
// CHECK-NEXT: %idx2 = index.constant 2
// CHECK-NEXT: %idx4294967296 = index.constant 4294967296
// CHECK-NEXT: %c0_i32 = arith.constant 0 : i32
// CHECK-NEXT: %c-2147483648_i32 = arith.constant -2147483648 : i32
// CHECK-NEXT: %0 = arith.divsi %c-2147483648_i32, %c0_i32 : i32
// CHECK-NEXT: %1 = index.divu %idx4294967296, %idx2
// CHECK-NEXT: return %0, %1 : i32, index
// CHECK-NEXT: }

// -----

func.func @parts(%re: f32, %im: f32, %c: i1) -> (f32, f32) {
  %z = complex.create %re, %im : complex<f32>
  %a = complex.im %z : complex<f32>
  %poison = ub.poison : f32
  %b = arith.select %c, %poison, %re : f32
  return %a, %b : f32, f32
}
// CHECK: func.func @parts(%arg0: f32, %arg1: f32, %arg2: i1) -> (f32, f32) {
// CHECK-NEXT: return %arg1, %arg0 : f32, f32
// CHECK-NEXT: }
