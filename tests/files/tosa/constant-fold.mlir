// RUN: irpad opt %s --tosa-layerwise-constant-fold --tosa-make-broadcastable | FileCheck %s

// CHECK-LABEL: @transpose
// CHECK: [1, 3], [2, 4]
// CHECK-NOT: tosa.transpose
func.func @transpose() -> tensor<2x2xi32> {
  %v0 = "tosa.const"() {values = dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
  %r = tosa.transpose %v0 {perms = array<i32: 1, 0>} : (tensor<2x2xi32>) -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// CHECK-LABEL: @reciprocal
// CHECK: [5.000000e-01, -2.500000e-01]
func.func @reciprocal() -> tensor<2xf32> {
  %v0 = "tosa.const"() {values = dense<[2.0, -4.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %r = tosa.reciprocal %v0 : (tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// CHECK-LABEL: @product
// CHECK: dense<-24>
func.func @product() -> tensor<1xi32> {
  %v0 = "tosa.const"() {values = dense<[2, 3, -4]> : tensor<3xi32>} : () -> tensor<3xi32>
  %r = tosa.reduce_product %v0 {axis = 0 : i32} : (tensor<3xi32>) -> tensor<1xi32>
  return %r : tensor<1xi32>
}

// CHECK-LABEL: @floats_stay
// CHECK: tosa.reduce_sum
func.func @floats_stay() -> tensor<1xf32> {
  %v0 = "tosa.const"() {values = dense<[2.0, 3.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %r = tosa.reduce_sum %v0 {axis = 0 : i32} : (tensor<2xf32>) -> tensor<1xf32>
  return %r : tensor<1xf32>
}
