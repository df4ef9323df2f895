// RUN: irpad opt %s --tosa-to-linalg | FileCheck %s
// RUN: irpad check %s --tosa-to-linalg --entry=maybe_one

// CHECK-LABEL: @maybe_one
// CHECK: scf.if
// CHECK: tensor.cast
// CHECK: arith.subf
func.func @maybe_one(%v0: tensor<?xf32>, %v1: tensor<4xf32>) -> tensor<4xf32> {
  %r = tosa.sub %v0, %v1 : (tensor<?xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @unsigned
// CHECK: arith.maxui
func.func @unsigned(%v0: tensor<4xui8>, %v1: tensor<4xui8>) -> tensor<4xui8> {
  %r = tosa.maximum %v0, %v1 : (tensor<4xui8>, tensor<4xui8>) -> tensor<4xui8>
  return %r : tensor<4xui8>
}

// CHECK-LABEL: @between_halves
// CHECK: arith.extf
// CHECK: arith.truncf
func.func @between_halves(%v0: tensor<4xf16>) -> tensor<4xbf16> {
  %r = tosa.cast %v0 : (tensor<4xf16>) -> tensor<4xbf16>
  return %r : tensor<4xbf16>
}

// CHECK-LABEL: @wide_sum
// CHECK: linalg.reduce
// CHECK: arith.addf {{.*}} : f32
// CHECK: arith.truncf
// CHECK: tensor.expand_shape
// CHECK: tensor.cast
func.func @wide_sum(%v0: tensor<4x?xbf16>) -> tensor<?x?xbf16> {
  %r = tosa.reduce_sum %v0 {axis = 0 : i32} : (tensor<4x?xbf16>) -> tensor<?x?xbf16>
  return %r : tensor<?x?xbf16>
}

// CHECK-LABEL: @spectrum
// CHECK: math.cos
// CHECK: math.sin
func.func @spectrum(%v0: tensor<1x2x4xf32>) -> (tensor<1x2x3xf32>, tensor<1x2x3xf32>) {
  %r:2 = tosa.rfft2d %v0 : (tensor<1x2x4xf32>) -> (tensor<1x2x3xf32>, tensor<1x2x3xf32>)
  return %r#0, %r#1 : tensor<1x2x3xf32>, tensor<1x2x3xf32>
}
