// RUN: irpad opt %s | FileCheck %s
// RUN: irpad opt %s --mlir-print-op-generic | irpad opt - | FileCheck %s

func.func @f(%t: tensor<6x?xf32>, %n: index, %x: f32, %at: tensor<5x1xindex>) {
  // CHECK: %extracted_slice = tensor.extract_slice %arg0[1, %arg1] [1, 3] [1, 2] : tensor<6x?xf32> to tensor<3xf32>
  %row = tensor.extract_slice %t[1, %n] [1, 3] [1, 2] : tensor<6x?xf32> to tensor<3xf32>
  // CHECK: tensor.expand_shape %arg0 {{.*}} output_shape [2, 3, %arg1] : tensor<6x?xf32> into tensor<2x3x?xf32>
  %split = tensor.expand_shape %t [[0, 1], [2]] output_shape [2, 3, %n] : tensor<6x?xf32> into tensor<2x3x?xf32>
  // CHECK: %padded = tensor.pad %extracted_slice nofold low[%arg1] high[2] {
  %padded = tensor.pad %row nofold low[%n] high[2] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<3xf32> to tensor<?xf32>
  // CHECK: %gather = tensor.gather %extracted_slice[%arg3] gather_dims([0]) unique :
  %picked = tensor.gather %row[%at] gather_dims([0]) unique : (tensor<3xf32>, tensor<5x1xindex>) -> tensor<5xf32>
  // CHECK: %splat = tensor.splat %arg2[%arg1] : tensor<?xf32>
  %all = tensor.splat %x[%n] : tensor<?xf32>
  return
}
