// RUN: irpad opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @plus_zero
// CHECK: return %arg0
func.func @plus_zero(%v1: tensor<4xi32>) -> tensor<4xi32> {
  %v0 = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %r = tosa.add %v0, %v1 : (tensor<1xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// CHECK-LABEL: @broadcast_stays
// CHECK: tosa.add
func.func @broadcast_stays(%v0: tensor<1xi32>) -> tensor<4xi32> {
  %v1 = "tosa.const"() {values = dense<0> : tensor<4xi32>} : () -> tensor<4xi32>
  %r = tosa.add %v0, %v1 : (tensor<1xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// CHECK-LABEL: @splats
// CHECK: dense<11>
// CHECK-NOT: tosa.mul
func.func @splats() -> tensor<2xi32> {
  %v0 = "tosa.const"() {values = dense<7> : tensor<2xi32>} : () -> tensor<2xi32>
  %v1 = "tosa.const"() {values = dense<3> : tensor<2xi32>} : () -> tensor<2xi32>
  %v2 = "tosa.const"() {values = dense<1> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.mul %v0, %v1, %v2 : (tensor<2xi32>, tensor<2xi32>, tensor<1xi8>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// CHECK-LABEL: @by_zero
// CHECK: tosa.intdiv
func.func @by_zero() -> tensor<2xi32> {
  %v0 = "tosa.const"() {values = dense<7> : tensor<2xi32>} : () -> tensor<2xi32>
  %v1 = "tosa.const"() {values = dense<0> : tensor<2xi32>} : () -> tensor<2xi32>
  %r = tosa.intdiv %v0, %v1 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// CHECK-LABEL: @dynamic_result
// CHECK: tosa.greater
func.func @dynamic_result() -> tensor<?xi1> {
  %v0 = "tosa.const"() {values = dense<7> : tensor<2xi32>} : () -> tensor<2xi32>
  %v1 = "tosa.const"() {values = dense<3> : tensor<2xi32>} : () -> tensor<2xi32>
  %r = tosa.greater %v0, %v1 : (tensor<2xi32>, tensor<2xi32>) -> tensor<?xi1>
  return %r : tensor<?xi1>
}

// CHECK-LABEL: @even_is_true
// CHECK: dense<true>
func.func @even_is_true() -> tensor<2xi1> {
  %v0 = "tosa.const"() {values = dense<6> : tensor<2xi32>} : () -> tensor<2xi32>
  %r = tosa.cast %v0 : (tensor<2xi32>) -> tensor<2xi1>
  return %r : tensor<2xi1>
}

// CHECK-LABEL: @whole_range
// CHECK: return %arg0
func.func @whole_range(%v0: tensor<2xi8>) -> tensor<2xi8> {
  %r = tosa.clamp %v0 {min_val = -128 : i8, max_val = 127 : i8} : (tensor<2xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

// CHECK-LABEL: @clamps_nan
// CHECK: tosa.clamp
func.func @clamps_nan(%v0: tensor<2xf32>) -> tensor<2xf32> {
  %r = tosa.clamp %v0 {min_val = 0xFF800000 : f32, max_val = 0x7F800000 : f32, nan_mode = IGNORE} : (tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// CHECK-LABEL: @unit_axes
// CHECK: tosa.reshape
func.func @unit_axes(%v0: tensor<1x3x4xf32>) -> tensor<3x1x4xf32> {
  %r = tosa.transpose %v0 {perms = array<i32: 1, 0, 2>} : (tensor<1x3x4xf32>) -> tensor<3x1x4xf32>
  return %r : tensor<3x1x4xf32>
}

// CHECK-LABEL: @one_element
// CHECK: dense<6>
// CHECK-NOT: tosa.slice
func.func @one_element() -> tensor<1xi32> {
  %v0 = "tosa.const"() {values = dense<[4, 5, 6]> : tensor<3xi32>} : () -> tensor<3xi32>
  %v1 = tosa.const_shape {values = dense<[2]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %v2 = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %r = tosa.slice %v0, %v1, %v2 : (tensor<3xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
  return %r : tensor<1xi32>
}

// CHECK-LABEL: @one_input
// CHECK: tensor.cast
func.func @one_input(%v0: tensor<3xf32>) -> tensor<?xf32> {
  %r = tosa.concat %v0 {axis = 0 : i32} : (tensor<3xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}
