// RUN: irpad opt %s --canonicalize | FileCheck %s
// RUN: irpad opt %s --convert-elementwise-to-linalg --linalg-fuse-elementwise-ops | FileCheck %s --check-prefix=FUSE
// RUN: irpad check %s --canonicalize --entry=transposes
// RUN: irpad check %s --convert-elementwise-to-linalg --linalg-fuse-elementwise-ops --entry=chain

// CHECK-LABEL: @transposes
// CHECK: linalg.transpose ins(%arg0 {{.*}} permutation = [2, 1, 0]
// CHECK-NOT: linalg.transpose
func.func @transposes(%t: tensor<2x3x5xf32>) -> tensor<5x3x2xf32> {
  %a = tensor.empty() : tensor<3x5x2xf32>
  %b = tensor.empty() : tensor<5x3x2xf32>
  %0 = linalg.transpose ins(%t : tensor<2x3x5xf32>) outs(%a : tensor<3x5x2xf32>) permutation = [1, 2, 0]
  %1 = linalg.transpose ins(%0 : tensor<3x5x2xf32>) outs(%b : tensor<5x3x2xf32>) permutation = [1, 0, 2]
  return %1 : tensor<5x3x2xf32>
}

// CHECK-LABEL: @filled
// CHECK-NEXT: return %arg1
func.func @filled(%t: tensor<?xf32>, %x: f32, %i: index) -> f32 {
  %0 = linalg.fill ins(%x : f32) outs(%t : tensor<?xf32>) -> tensor<?xf32>
  %1 = tensor.extract %0[%i] : tensor<?xf32>
  return %1 : f32
}

// CHECK-LABEL: @shared_extent
// CHECK: linalg.exp {{.*}} -> tensor<4xf32>
func.func @shared_extent(%a: tensor<4xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.exp ins(%a : tensor<4xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// FUSE-LABEL: @chain
// FUSE: linalg.generic
// FUSE-NEXT: ^bb0
// FUSE-NEXT: arith.addf
// FUSE-NEXT: arith.mulf
// FUSE-NEXT: math.tanh
// FUSE-NEXT: linalg.yield
// FUSE-NOT: linalg.generic
func.func @chain(%a: tensor<2x3xf32>, %b: tensor<2x3xf32>) -> tensor<6xf32> {
  %half = arith.constant dense<0.5> : tensor<6xf32>
  %0 = arith.addf %a, %b : tensor<2x3xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %2 = arith.mulf %1, %half : tensor<6xf32>
  %3 = math.tanh %2 : tensor<6xf32>
  return %3 : tensor<6xf32>
}
