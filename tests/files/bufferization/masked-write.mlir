// RUN: irpad check --one-shot-bufferize %s | FileCheck %s

// CHECK: No difference
func.func @main(%row: tensor<3xf32>, %lanes: vector<4xf32>) -> tensor<3xf32> {
  %start = arith.constant 0 : index
  %first = vector.constant_mask [2] : vector<4xi1>
  %new = vector.mask %first {
    vector.transfer_write %lanes, %row[%start] : vector<4xf32>, tensor<3xf32>
  } : vector<4xi1> -> tensor<3xf32>
  return %new : tensor<3xf32>
}
