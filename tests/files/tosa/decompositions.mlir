// RUN: irpad opt %s --tosa-optional-decompositions | FileCheck %s
// RUN: irpad check %s --tosa-optional-decompositions --entry=one_pixel

// CHECK-LABEL: @one_pixel
// CHECK: tosa.pad
// CHECK: tosa.mul
// CHECK: tosa.add
func.func @one_pixel(%v0: tensor<1x2x2x3xi8>, %v1: tensor<1x1x3x2xi8>, %v2: tensor<6xi32>) -> tensor<1x3x3x6xi32> {
  %v3 = "tosa.const"() {values = dense<4> : tensor<1xi8>} : () -> tensor<1xi8>
  %v4 = "tosa.const"() {values = dense<-1> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.depthwise_conv2d %v0, %v1, %v2, %v3, %v4 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 1>, stride = array<i64: 1, 1>} : (tensor<1x2x2x3xi8>, tensor<1x1x3x2xi8>, tensor<6xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x3x6xi32>
  return %r : tensor<1x3x3x6xi32>
}

// CHECK-LABEL: @strided
// CHECK: tosa.conv2d {{.*}} -> tensor<1x3x3x12xf32>
// CHECK: tosa.slice
func.func @strided(%v0: tensor<1x2x2x1xf32>, %v1: tensor<3x3x3x1xf32>, %v2: tensor<3xf32>) -> tensor<1x5x5x3xf32> {
  %v3 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %v4 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %r = tosa.transpose_conv2d %v0, %v1, %v2, %v3, %v4 {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x2x2x1xf32>, tensor<3x3x3x1xf32>, tensor<3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x5x5x3xf32>
  return %r : tensor<1x5x5x3xf32>
}

// CHECK-LABEL: @dynamic_stays
// CHECK: tosa.transpose_conv2d
func.func @dynamic_stays(%v0: tensor<?x2x2x1xf32>, %v1: tensor<3x3x3x1xf32>, %v2: tensor<3xf32>) -> tensor<?x4x4x3xf32> {
  %v3 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %v4 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %r = tosa.transpose_conv2d %v0, %v1, %v2, %v3, %v4 {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<?x2x2x1xf32>, tensor<3x3x3x1xf32>, tensor<3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x4x4x3xf32>
  return %r : tensor<?x4x4x3xf32>
}
