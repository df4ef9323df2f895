// RUN: irpad opt %s --split-input-file --canonicalize | FileCheck %s

func.func @constants_become_static() -> (memref<?xf32, strided<[?], offset: ?>>, index) {
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  %c0 = arith.constant 0 : index
  %m = memref.alloc(%c9) : memref<?xf32>
  %part = memref.subview %m[%c2] [%c2] [%c2] : memref<?xf32> to memref<?xf32, strided<[?], offset: ?>>
  %n = memref.dim %part, %c0 : memref<?xf32, strided<[?], offset: ?>>
  return %part, %n : memref<?xf32, strided<[?], offset: ?>>, index
}
// CHECK: func.func @constants_become_static() -> (memref<?xf32, strided<[?], offset: ?>>, index) {
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: %alloc = memref.alloc() : memref<9xf32>
// CHECK-NEXT: %subview = memref.subview %alloc[2] [2] [2] : memref<9xf32> to memref<2xf32, strided<[2], offset: 2>>
// CHECK-NEXT: %cast = memref.cast %subview : memref<2xf32, strided<[2], offset: 2>> to memref<?xf32, strided<[?], offset: ?>>
// CHECK-NEXT: return %cast, %c2 : memref<?xf32, strided<[?], offset: ?>>, index
// CHECK-NEXT: }

// -----

func.func @never_read(%x: f32, %m: memref<2xf32>) {
  %cell = memref.alloc() : memref<f32>
  memref.store %x, %cell[] : memref<f32>
  memref.dealloc %cell : memref<f32>
  memref.copy %m, %m : memref<2xf32> to memref<2xf32>
  return
}
// CHECK: func.func @never_read(%arg0: f32, %arg1: memref<2xf32>) {
// CHECK-NEXT: return
// CHECK-NEXT: }

// -----

func.func @taken_apart_and_put_together(%m: memref<3x5xf32>) -> memref<3x5xf32, strided<[?, ?], offset: ?>> {
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m : memref<3x5xf32> -> memref<f32>, index, index, index, index, index
  %same = memref.reinterpret_cast %base to offset: [%offset], sizes: [3, 5], strides: [%strides#0, %strides#1] : memref<f32> to memref<3x5xf32, strided<[?, ?], offset: ?>>
  return %same : memref<3x5xf32, strided<[?, ?], offset: ?>>
}
// CHECK: func.func @taken_apart_and_put_together(%arg0: memref<3x5xf32>) -> memref<3x5xf32, strided<[?, ?], offset: ?>> {
// CHECK-NEXT: %cast = memref.cast %arg0 : memref<3x5xf32> to memref<3x5xf32, strided<[?, ?], offset: ?>>
// CHECK-NEXT: return %cast : memref<3x5xf32, strided<[?, ?], offset: ?>>
// CHECK-NEXT: }

// -----

func.func @reshapes(%m: memref<2x3x4xf32>) -> memref<24xf32> {
  %a = memref.collapse_shape %m [[0, 1], [2]] : memref<2x3x4xf32> into memref<6x4xf32>
  %b = memref.expand_shape %a [[0], [1, 2]] output_shape [6, 2, 2] : memref<6x4xf32> into memref<6x2x2xf32>
  %c = memref.collapse_shape %b [[0, 1, 2]] : memref<6x2x2xf32> into memref<24xf32>
  return %c : memref<24xf32>
}
// CHECK: func.func @reshapes(%arg0: memref<2x3x4xf32>) -> memref<24xf32> {
// CHECK-NEXT{LITERAL}: %collapse_shape = memref.collapse_shape %arg0 [[0, 1, 2]] : memref<2x3x4xf32> into memref<24xf32>
// CHECK-NEXT: return %collapse_shape : memref<24xf32>
// CHECK-NEXT: }
