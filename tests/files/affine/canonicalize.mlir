// RUN: irpad opt %s --split-input-file --canonicalize | FileCheck %s

func.func @composes(%m: memref<64xf32>, %x: f32) {
  %c3 = arith.constant 3 : index
  affine.for %i = 0 to %c3 {
    %scaled = affine.apply affine_map<(a)[s] -> (a * 8 + s)>(%i)[%c3]
    affine.store %x, %m[%scaled floordiv 8 + %scaled] : memref<64xf32>
  }
  return
}
// CHECK: func.func @composes(%arg0: memref<64xf32>, %arg1: f32) {
// CHECK-NEXT: affine.for %arg2 = 0 to 3 {
// CHECK-NEXT: affine.store %arg1, %arg0[%arg2 * 9 + 3] : memref<64xf32>
// CHECK-NEXT: }
// CHECK-NEXT: return
// CHECK-NEXT: }

// -----

func.func @extrema(%a: index, %b: index) -> (index, index) {
  %inner = affine.min affine_map<()[s] -> (s, 10)>()[%a]
  %outer = affine.min affine_map<()[s, t] -> (t + 1, s, t + 1)>()[%inner, %b]
  %rounded = affine.apply affine_map<()[s, t] -> ((s - s mod t) mod t)>()[%a, %b]
  return %outer, %rounded : index, index
}
// CHECK: #map = affine_map<()[s0, s1] -> (10, s1, s0 + 1)>
// CHECK: func.func @extrema(%arg0: index, %arg1: index) -> (index, index) {
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %0 = affine.min #map()[%arg1, %arg0]
// CHECK-NEXT: return %0, %c0 : index, index
// CHECK-NEXT: }

// -----

func.func @split_and_joined(%i: index) -> index {
  %parts:3 = affine.delinearize_index %i into (2, 3, 5) : index, index, index
  %same = affine.linearize_index [%parts#0, %parts#1, %parts#2] by (2, 3, 5) : index
  return %same : index
}
// CHECK: func.func @split_and_joined(%arg0: index) -> index {
// CHECK-NEXT: return %arg0 : index
// CHECK-NEXT: }
