// RUN: irpad run --entry=moves %s | FileCheck %s
// RUN: irpad run --entry=generated %s | FileCheck %s --check-prefix=GENERATED
// RUN: not irpad run --entry=uneven %s 2>&1 | FileCheck %s --check-prefix=UNEVEN

// CHECK: [50, 30, 10]
// CHECK: [10, 50, 30, 10, 50]
// CHECK: [0, 1, 50, 30, 10, 5]
// CHECK: [50, 10]
func.func @moves() -> (tensor<3xindex>, tensor<5xindex>, tensor<6xindex>, tensor<2xindex>) {
  %t = arith.constant dense<[10, 20, 30, 40, 50]> : tensor<5xindex>
  %back = tensor.extract_slice %t[4] [3] [-2] : tensor<5xindex> to tensor<3xindex>
  %patched = tensor.insert_slice %back into %t[1] [3] [1] : tensor<3xindex> into tensor<5xindex>
  %framed = tensor.pad %back low[2] high[1] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<3xindex> to tensor<6xindex>
  %at = arith.constant dense<[[4], [0]]> : tensor<2x1xi32>
  %picked = tensor.gather %t[%at] gather_dims([0]) : (tensor<5xindex>, tensor<2x1xi32>) -> tensor<2xindex>
  return %back, %patched, %framed, %picked : tensor<3xindex>, tensor<5xindex>, tensor<6xindex>, tensor<2xindex>
}

// GENERATED: [7, 6, 5]
func.func @generated() -> tensor<?xi8> {
  %t = arith.constant dense<[5, 6, 7]> : tensor<3xi8>
  %two = arith.constant 2 : index
  %three = arith.constant 3 : index
  %0 = tensor.generate %three {
  ^bb0(%i: index):
    %j = arith.subi %two, %i : index
    %x = tensor.extract %t[%j] : tensor<3xi8>
    tensor.yield %x : i8
  } : tensor<?xi8>
  return %0 : tensor<?xi8>
}

// UNEVEN: 'tensor.expand_shape' has undefined behaviour: an extent of 4 does not split into [1, 3]
func.func @uneven(%t: tensor<?xf32>) -> tensor<?x3xf32> {
  %one = arith.constant 1 : index
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [%one, 3] : tensor<?xf32> into tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}
