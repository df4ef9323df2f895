// RUN: irpad opt %s --tosa-to-linalg-named | FileCheck %s
// RUN: irpad opt %s --tosa-to-linalg-named=prefer-conv2d-kernel-layout-hwcf | FileCheck %s --check-prefix=HWCF

// HWCF: linalg.transpose {{.*}} permutation = [1, 2, 3, 0]
// HWCF: linalg.conv_2d_nhwc_hwcf_q

// CHECK-LABEL: @quantized
// CHECK: arith.divui
// CHECK: tensor.pad
// CHECK: linalg.conv_2d_nhwc_fhwc_q
func.func @quantized(%v0: tensor<1x?x4x2xi8>, %v1: tensor<5x3x3x2xi8>, %v2: tensor<5xi32>) -> tensor<1x?x2x5xi32> {
  %v3 = "tosa.const"() {values = dense<-3> : tensor<1xi8>} : () -> tensor<1xi8>
  %v4 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.conv2d %v0, %v1, %v2, %v3, %v4 {acc_type = i32, dilation = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 1, 1, 0, 0>} : (tensor<1x?x4x2xi8>, tensor<5x3x3x2xi8>, tensor<5xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x?x2x5xi32>
  return %r : tensor<1x?x2x5xi32>
}

// CHECK-LABEL: @half
// CHECK: linalg.depthwise_conv_2d_nhwc_hwcm
// CHECK: tosa.cast
// CHECK: tensor.collapse_shape
func.func @half(%v0: tensor<1x4x4x2xf16>, %v1: tensor<2x2x2x3xf16>, %v2: tensor<6xf16>) -> tensor<1x3x3x6xf16> {
  %v3 = "tosa.const"() {values = dense<0.0> : tensor<1xf16>} : () -> tensor<1xf16>
  %v4 = "tosa.const"() {values = dense<0.0> : tensor<1xf16>} : () -> tensor<1xf16>
  %r = tosa.depthwise_conv2d %v0, %v1, %v2, %v3, %v4 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x2xf16>, tensor<2x2x2x3xf16>, tensor<6xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<1x3x3x6xf16>
  return %r : tensor<1x3x3x6xf16>
}

// CHECK-LABEL: @unsigned
// CHECK: to tensor<1x4x4x1xi8>
// CHECK: linalg.pooling_nhwc_max_unsigned
// CHECK: to tensor<1x2x2x1xui8>
func.func @unsigned(%v0: tensor<1x4x4x1xui8>) -> tensor<1x2x2x1xui8> {
  %r = tosa.max_pool2d %v0 {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x4x4x1xui8>) -> tensor<1x2x2x1xui8>
  return %r : tensor<1x2x2x1xui8>
}

// CHECK-LABEL: @batch
// CHECK: tensor.dim
// CHECK: linalg.batch_matmul
func.func @batch(%v0: tensor<?x2x3xf32>, %v1: tensor<?x3x4xf32>) -> tensor<?x2x4xf32> {
  %v2 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %v3 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %r = tosa.matmul %v0, %v1, %v2, %v3 : (tensor<?x2x3xf32>, tensor<?x3x4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x2x4xf32>
  return %r : tensor<?x2x4xf32>
}
