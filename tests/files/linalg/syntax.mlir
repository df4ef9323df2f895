// RUN: irpad opt %s | FileCheck %s
// RUN: irpad opt %s --mlir-print-op-generic | irpad opt - | FileCheck %s
// RUN: irpad opt %s --linalg-generalize-named-ops --mlir-print-local-scope | FileCheck %s --check-prefix=GENERIC

// CHECK: linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>} ins(
// GENERIC: (d0, d1, d2, d3, d4) -> (d0, d1 * 2 + d3, d4)>
// GENERIC-SAME: ["parallel", "parallel", "parallel", "reduction", "reduction"]
// GENERIC: arith.extsi
// GENERIC: arith.muli
func.func @convolve(%x: memref<1x9x2xi8>, %w: memref<3x2x5xi8>, %y: memref<1x4x5xi32>) {
  linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>}
    ins(%x, %w : memref<1x9x2xi8>, memref<3x2x5xi8>) outs(%y : memref<1x4x5xi32>)
  return
}

// CHECK: %reduced = linalg.reduce { arith.maximumf } ins(
// CHECK: %pack = linalg.pack %arg0 inner_dims_pos = [1] inner_tiles = [2] into %arg2
// GENERIC: arith.maximumf %out, %in
func.func @others(%m: tensor<3x4xf32>, %v: tensor<3xf32>, %p: tensor<3x2x2xf32>) -> (tensor<3xf32>, tensor<3x2x2xf32>) {
  %0 = linalg.reduce { arith.maximumf } ins(%m : tensor<3x4xf32>) outs(%v : tensor<3xf32>) dimensions = [1]
  %1 = linalg.pack %m inner_dims_pos = [1] inner_tiles = [2] into %p : tensor<3x4xf32> -> tensor<3x2x2xf32>
  return %0, %1 : tensor<3xf32>, tensor<3x2x2xf32>
}
