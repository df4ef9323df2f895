// RUN: irpad opt %s --mlir-print-op-generic | irpad opt | FileCheck %s
// RUN: irpad opt %s --canonicalize | FileCheck %s --check-prefix=FOLD
// RUN: irpad run --all %s | FileCheck %s --check-prefix=VALUE

// CHECK-LABEL: @round_trip
// CHECK: bufferization.alloc_tensor(%c2) size_hint=%c2 : tensor<?xi32>
// CHECK: bufferization.materialize_in_destination %{{.*}} in writable %
// CHECK: bufferization.dealloc (%{{.*}}, %{{.*}} : memref<2xi32>, memref<2xi32>) if (%true, %true) retain (%
// FOLD-LABEL: @round_trip
// FOLD-NOT: alloc_tensor(%
// VALUE: @round_trip result0: tensor<2xi32> = [4, 9]
// VALUE: result1: i1 = true
func.func @round_trip() -> (tensor<2xi32>, i1, tensor<?xi32>) {
  %c2 = arith.constant 2 : index
  %true = arith.constant true
  %data = arith.constant dense<[4, 9]> : tensor<2xi32>
  %blank = bufferization.alloc_tensor(%c2) size_hint=%c2 : tensor<?xi32>
  %filled = bufferization.materialize_in_destination %data in %blank : (tensor<2xi32>, tensor<?xi32>) -> tensor<?xi32>
  %first = memref.alloc() : memref<2xi32>
  bufferization.materialize_in_destination %data in writable %first : (tensor<2xi32>, memref<2xi32>) -> ()
  %second = bufferization.clone %first : memref<2xi32> to memref<2xi32>
  %owned = bufferization.dealloc (%first, %second : memref<2xi32>, memref<2xi32>) if (%true, %true) retain (%second : memref<2xi32>)
  %back = bufferization.to_tensor %second restrict : memref<2xi32> to tensor<2xi32>
  return %back, %owned, %filled : tensor<2xi32>, i1, tensor<?xi32>
}

// FOLD-LABEL: @load
// FOLD-NEXT: tensor.extract %arg0[%arg1]
func.func @load(%t: tensor<4xf32>, %i: index) -> f32 {
  %m = bufferization.to_buffer %t read_only : tensor<4xf32> to memref<4xf32>
  %x = memref.load %m[%i] : memref<4xf32>
  return %x : f32
}

// FOLD-LABEL: @freed_source
// FOLD-NEXT: return %arg0
func.func @freed_source(%m: memref<4xf32>) -> memref<4xf32> {
  %copy = bufferization.clone %m : memref<4xf32> to memref<4xf32>
  memref.dealloc %m : memref<4xf32>
  return %copy : memref<4xf32>
}
