// RUN: irpad opt %s --split-input-file | FileCheck %s

memref.global "private" constant @table : memref<2xi16> = dense<[3, 5]> {alignment = 8}
memref.global @scratch : memref<4xf32> = uninitialized
func.func @views(%m: memref<6x?xf32>, %i: index, %bytes: memref<64xi8>, %extents: memref<2xi32>) {
  %table = memref.get_global @table : memref<2xi16>
  %row = memref.subview %m[2, %i] [1, 3] [1, 2] : memref<6x?xf32> to memref<3xf32, strided<[2], offset: ?>>
  %flipped = memref.transpose %m (a, b) -> (b, a) : memref<6x?xf32> to memref<?x6xf32, strided<[1, ?]>>
  %split = memref.expand_shape %m [[0, 1], [2]] output_shape [2, 3, %i] : memref<6x?xf32> into memref<2x3x?xf32>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<6x?xf32> into memref<?xf32>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %flat : memref<?xf32> -> memref<f32>, index, index, index
  %again = memref.reinterpret_cast %base to offset: [1], sizes: [%size], strides: [1] : memref<f32> to memref<?xf32, strided<[1], offset: 1>>
  %words = memref.view %bytes[%i][%i] : memref<64xi8> to memref<?xi32>
  %any = memref.reshape %flat(%extents) : (memref<?xf32>, memref<2xi32>) -> memref<?x?xf32>
  %far = memref.memory_space_cast %flat : memref<?xf32> to memref<?xf32, 1>
  return
}
// CHECK: memref.global "private" constant @table : memref<2xi16> = dense<[3, 5]> {alignment = 8 : i64}
// CHECK-NEXT: memref.global @scratch : memref<4xf32> = uninitialized
// CHECK-NEXT: func.func @views(%arg0: memref<6x?xf32>, %arg1: index, %arg2: memref<64xi8>, %arg3: memref<2xi32>) {
// CHECK-NEXT: %0 = memref.get_global @table : memref<2xi16>
// CHECK-NEXT: %subview = memref.subview %arg0[2, %arg1] [1, 3] [1, 2] : memref<6x?xf32> to memref<3xf32, strided<[2], offset: ?>>
// CHECK-NEXT: %transpose = memref.transpose %arg0 (d0, d1) -> (d1, d0) : memref<6x?xf32> to memref<?x6xf32, strided<[1, ?]>>
// CHECK-NEXT{LITERAL}: %expand_shape = memref.expand_shape %arg0 [[0, 1], [2]] output_shape [2, 3, %arg1] : memref<6x?xf32> into memref<2x3x?xf32>
// CHECK-NEXT{LITERAL}: %collapse_shape = memref.collapse_shape %arg0 [[0, 1]] : memref<6x?xf32> into memref<?xf32>
// CHECK-NEXT: %base_buffer, %offset, %sizes, %strides = memref.extract_strided_metadata %collapse_shape : memref<?xf32> -> memref<f32>, index, index, index
// CHECK-NEXT: %reinterpret_cast = memref.reinterpret_cast %base_buffer to offset: [1], sizes: [%sizes], strides: [1] : memref<f32> to memref<?xf32, strided<[1], offset: 1>>
// CHECK-NEXT: %view = memref.view %arg2[%arg1][%arg1] : memref<64xi8> to memref<?xi32>
// CHECK-NEXT: %reshape = memref.reshape %collapse_shape(%arg3) : (memref<?xf32>, memref<2xi32>) -> memref<?x?xf32>
// CHECK-NEXT: %memspacecast = memref.memory_space_cast %collapse_shape : memref<?xf32> to memref<?xf32, 1>
// CHECK-NEXT: return
// CHECK-NEXT: }

// -----

func.func @accesses(%m: memref<8xi32>, %i: index, %x: i32, %tag: memref<i32>) -> i32 {
  %old = memref.atomic_rmw maxs %x, %m[%i] : (i32, memref<8xi32>) -> i32
  %older = memref.generic_atomic_rmw %m[%i] : memref<8xi32> {
  ^bb0(%now: i32):
    memref.atomic_yield %now : i32
  }
  memref.prefetch %m[%i], write, locality<2>, data : memref<8xi32>
  %scoped = memref.alloca_scope -> (i32) {
    %near = memref.alloca(%i) {alignment = 16} : memref<?xi32>
    memref.dma_start %m[%i], %near[%i], %i, %tag[] : memref<8xi32>, memref<?xi32>, memref<i32>
    memref.dma_wait %tag[], %i : memref<i32>
    %read = memref.load %near[%i] {nontemporal = true} : memref<?xi32>
    memref.alloca_scope.return %read : i32
  }
  return %scoped : i32
}
// CHECK: func.func @accesses(%arg0: memref<8xi32>, %arg1: index, %arg2: i32, %arg3: memref<i32>) -> i32 {
// CHECK-NEXT: %0 = memref.atomic_rmw maxs %arg2, %arg0[%arg1] : (i32, memref<8xi32>) -> i32
// CHECK-NEXT: %1 = memref.generic_atomic_rmw %arg0[%arg1] : memref<8xi32> {
// CHECK-NEXT: ^bb0(%arg4: i32):
// CHECK-NEXT: memref.atomic_yield %arg4 : i32
// CHECK-NEXT: }
// CHECK-NEXT: memref.prefetch %arg0[%arg1], write, locality<2>, data : memref<8xi32>
// CHECK-NEXT: %2 = memref.alloca_scope  -> (i32) {
// CHECK-NEXT: %alloca = memref.alloca(%arg1) {alignment = 16 : i64} : memref<?xi32>
// CHECK-NEXT: memref.dma_start %arg0[%arg1], %alloca[%arg1], %arg1, %arg3[] : memref<8xi32>, memref<?xi32>, memref<i32>
// CHECK-NEXT: memref.dma_wait %arg3[], %arg1 : memref<i32>
// CHECK-NEXT: %3 = memref.load %alloca[%arg1] {nontemporal = true} : memref<?xi32>
// CHECK-NEXT: memref.alloca_scope.return %3 : i32
// CHECK-NEXT: }
// CHECK-NEXT: return %2 : i32
// CHECK-NEXT: }
