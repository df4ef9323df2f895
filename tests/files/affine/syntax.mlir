// RUN: irpad opt %s | FileCheck %s

func.func @all(%m: memref<?x16xf32>, %n: index, %x: f32) -> f32 {
  %sum = affine.for %i = max affine_map<()[s] -> (0, s - 4)>()[%n] to %n step 2 iter_args(%acc = %x) -> (f32) {
    %row:2 = affine.delinearize_index %i into (4) : index, index
    %flat = affine.linearize_index disjoint [%row#1, %row#0] by (4, %n) : index
    %picked = affine.if affine_set<(a)[s] : (s - a - 2 >= 0)>(%i)[%n] -> f32 {
      %read = affine.load %m[%i + symbol(%n) - 1, %flat mod 16] : memref<?x16xf32>
      affine.yield %read : f32
    } else {
      affine.yield %acc : f32
    }
    affine.yield %picked : f32
  }
  %top = affine.parallel (%i, %j) = (0, 0) to (min(symbol(%n), 8), 16) step (1, 4) reduce ("maximumf") -> f32 {
    %block = affine.vector_load %m[%i, %j] : memref<?x16xf32>, vector<4xf32>
    affine.vector_store %block, %m[0, %j] : memref<?x16xf32>, vector<4xf32>
    affine.prefetch %m[%i + 1, %j], read, locality<3>, data : memref<?x16xf32>
    affine.yield %sum : f32
  }
  return %top : f32
}
// CHECK: #map = affine_map<()[s0] -> (0, s0 - 4)>
// CHECK-NEXT: #set = affine_set<(d0)[s0] : (-d0 + s0 - 2 >= 0)>
// CHECK: func.func @all(%arg0: memref<?x16xf32>, %arg1: index, %arg2: f32) -> f32 {
// CHECK-NEXT: %0 = affine.for %arg3 = max #map()[%arg1] to %arg1 step 2 iter_args(%arg4 = %arg2) -> (f32) {
// CHECK-NEXT: %2:2 = affine.delinearize_index %arg3 into (4) : index, index
// CHECK-NEXT: %3 = affine.linearize_index disjoint [%2#1, %2#0] by (4, %arg1) : index
// CHECK-NEXT: %4 = affine.if #set(%arg3)[%arg1] -> f32 {
// CHECK-NEXT: %5 = affine.load %arg0[%arg3 + symbol(%arg1) - 1, %3 mod 16] : memref<?x16xf32>
// CHECK-NEXT: affine.yield %5 : f32
// CHECK-NEXT: } else {
// CHECK-NEXT: affine.yield %arg4 : f32
// CHECK-NEXT: }
// CHECK-NEXT: affine.yield %4 : f32
// CHECK-NEXT: }
// CHECK-NEXT: %1 = affine.parallel (%arg3, %arg4) = (0, 0) to (min(symbol(%arg1), 8), 16) step (1, 4) reduce ("maximumf") -> (f32) {
// CHECK-NEXT: %2 = affine.vector_load %arg0[%arg3, %arg4] : memref<?x16xf32>, vector<4xf32>
// CHECK-NEXT: affine.vector_store %2, %arg0[0, %arg4] : memref<?x16xf32>, vector<4xf32>
// CHECK-NEXT: affine.prefetch %arg0[%arg3 + 1, %arg4], read, locality<3>, data : memref<?x16xf32>
// CHECK-NEXT: affine.yield %0 : f32
// CHECK-NEXT: }
// CHECK-NEXT: return %1 : f32
// CHECK-NEXT: }
