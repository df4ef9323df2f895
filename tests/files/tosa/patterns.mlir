// RUN: irpad opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @clamps
// CHECK-NEXT: tosa.clamp %arg0 {max_val = 6 : i8, min_val = 2 : i8}
func.func @clamps(%x: tensor<4xi8>) -> tensor<4xi8> {
  %0 = tosa.clamp %x {min_val = -3 : i8, max_val = 6 : i8} : (tensor<4xi8>) -> tensor<4xi8>
  %1 = tosa.clamp %0 {min_val = 2 : i8, max_val = 9 : i8} : (tensor<4xi8>) -> tensor<4xi8>
  return %1 : tensor<4xi8>
}

// CHECK-LABEL: @slice_of_concat
// CHECK: tosa.slice %arg1
// CHECK-NOT: tosa.concat
func.func @slice_of_concat(%a: tensor<2xf32>, %b: tensor<5xf32>) -> tensor<3xf32> {
  %three = tosa.const_shape {values = dense<3> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.concat %a, %b {axis = 0 : i32} : (tensor<2xf32>, tensor<5xf32>) -> tensor<7xf32>
  %1 = tosa.slice %0, %three, %three : (tensor<7xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

// CHECK-LABEL: @pad_into_pool
// CHECK-NEXT: tosa.max_pool2d %arg0 {{.*}} pad = array<i64: 1, 0, 0, 1>
func.func @pad_into_pool(%x: tensor<1x3x3x1xi8>) -> tensor<1x2x2x1xi8> {
  %least = "tosa.const"() {values = dense<-128> : tensor<1xi8>} : () -> tensor<1xi8>
  %by = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %0 = tosa.pad %x, %by, %least : (tensor<1x3x3x1xi8>, !tosa.shape<8>, tensor<1xi8>) -> tensor<1x4x4x1xi8>
  %1 = tosa.max_pool2d %0 {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x4x4x1xi8>) -> tensor<1x2x2x1xi8>
  return %1 : tensor<1x2x2x1xi8>
}
