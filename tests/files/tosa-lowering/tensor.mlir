// RUN: irpad opt %s --tosa-to-tensor --tosa-to-arith | FileCheck %s

// CHECK-LABEL: @split
// CHECK-NOT: collapse_shape
// CHECK: tensor.expand_shape %arg0
func.func @split(%v0: tensor<6x5xf32>) -> tensor<2x3x5xf32> {
  %v1 = tosa.const_shape {values = dense<[2, 3, 5]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %r = tosa.reshape %v0, %v1 : (tensor<6x5xf32>, !tosa.shape<3>) -> tensor<2x3x5xf32>
  return %r : tensor<2x3x5xf32>
}

// CHECK-LABEL: @regroup
// CHECK: tensor.collapse_shape
// CHECK: arith.divsi
// CHECK: tensor.expand_shape
func.func @regroup(%v0: tensor<?x6xf32>) -> tensor<?x4xf32> {
  %v1 = tosa.const_shape {values = dense<[-1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.reshape %v0, %v1 : (tensor<?x6xf32>, !tosa.shape<2>) -> tensor<?x4xf32>
  return %r : tensor<?x4xf32>
}

// CHECK-LABEL: @rest
// CHECK-NOT: const_shape
// CHECK: arith.subi
// CHECK: tensor.extract_slice %arg0[2]
func.func @rest(%v0: tensor<?xf32>) -> tensor<?xf32> {
  %v1 = tosa.const_shape {values = dense<[2]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %v2 = tosa.const_shape {values = dense<[-1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %r = tosa.slice %v0, %v1, %v2 : (tensor<?xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: @join
// CHECK: arith.constant dense<1.0
// CHECK: tensor.insert_slice {{.*}}[0] [2]
// CHECK: tensor.insert_slice {{.*}}[2] [3]
func.func @join(%v0: tensor<2xf32>) -> tensor<5xf32> {
  %v1 = "tosa.const"() {values = dense<1.0> : tensor<3xf32>} : () -> tensor<3xf32>
  %r = tosa.concat %v0, %v1 {axis = 0 : i32} : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  return %r : tensor<5xf32>
}
