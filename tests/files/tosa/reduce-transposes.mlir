// RUN: irpad opt %s --tosa-reduce-transposes | FileCheck %s
// RUN: irpad check %s --tosa-reduce-transposes --entry=cancel

// CHECK-LABEL: @cancel
// CHECK-NOT: tosa.transpose
// CHECK: tensor<3x1xf32>
// CHECK-NOT: tosa.transpose
// CHECK: return
func.func @cancel(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %bias = "tosa.const"() {values = dense<[[1.0, 2.0, 3.0]]> : tensor<1x3xf32>} : () -> tensor<1x3xf32>
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<3x2xf32>) -> tensor<2x3xf32>
  %1 = tosa.add %0, %bias : (tensor<2x3xf32>, tensor<1x3xf32>) -> tensor<2x3xf32>
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return %2 : tensor<3x2xf32>
}

// The exponential is needed the other way round too, so it would be computed twice.
// CHECK-LABEL: @shared
// CHECK-NEXT: tosa.transpose
// CHECK-NEXT: tosa.exp
// CHECK-NEXT: tosa.transpose
func.func @shared(%x: tensor<3x2xf32>) -> (tensor<3x2xf32>, tensor<2x3xf32>) {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<3x2xf32>) -> tensor<2x3xf32>
  %1 = tosa.exp %0 : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return %2, %1 : tensor<3x2xf32>, tensor<2x3xf32>
}
