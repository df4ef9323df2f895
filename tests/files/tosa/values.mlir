// Each op on constants, before and after lowering.
// RUN: irpad run --all %s | FileCheck %s
// RUN: irpad run --all %s --tosa-optional-decompositions --tosa-to-scf --tosa-to-linalg-named --tosa-to-linalg --tosa-to-tensor --tosa-to-arith=include-apply-rescale | FileCheck %s
// RUN: irpad run --all %s --tosa-optional-decompositions --tosa-to-scf --tosa-to-linalg-named --tosa-to-linalg --tosa-to-arith="include-apply-rescale use-32-bit" | FileCheck %s

// CHECK: @rounded_shift result0: tensor<3xi8> = [4, -3, 5]
func.func @rounded_shift() -> tensor<3xi8> {
  %v0 = "tosa.const"() {values = dense<[7, -7, 5]> : tensor<3xi8>} : () -> tensor<3xi8>
  %v1 = "tosa.const"() {values = dense<[1, 1, 0]> : tensor<3xi8>} : () -> tensor<3xi8>
  %r = tosa.arithmetic_right_shift %v0, %v1 {round = true} : (tensor<3xi8>, tensor<3xi8>) -> tensor<3xi8>
  return %r : tensor<3xi8>
}

// CHECK: @shifted_product result0: tensor<2xi32> = [11, -10]
func.func @shifted_product() -> tensor<2xi32> {
  %v0 = "tosa.const"() {values = dense<[7, -7]> : tensor<2xi32>} : () -> tensor<2xi32>
  %v1 = "tosa.const"() {values = dense<[3, 3]> : tensor<2xi32>} : () -> tensor<2xi32>
  %v2 = "tosa.const"() {values = dense<1> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.mul %v0, %v1, %v2 : (tensor<2xi32>, tensor<2xi32>, tensor<1xi8>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// CHECK: @negate result0: tensor<2xi8> = [127, 20]
func.func @negate() -> tensor<2xi8> {
  %v0 = "tosa.const"() {values = dense<[-100, 20]> : tensor<2xi8>} : () -> tensor<2xi8>
  %v1 = "tosa.const"() {values = dense<10> : tensor<1xi8>} : () -> tensor<1xi8>
  %v2 = "tosa.const"() {values = dense<30> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.negate %v0, %v1, %v2 : (tensor<2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

// CHECK: @to_bytes result0: tensor<4xi8> = [2, 4, -128, 127]
func.func @to_bytes() -> tensor<4xi8> {
  %v0 = "tosa.const"() {values = dense<[2.5, 3.5, -900.0, 300.0]> : tensor<4xf32>} : () -> tensor<4xf32>
  %r = tosa.cast %v0 : (tensor<4xf32>) -> tensor<4xi8>
  return %r : tensor<4xi8>
}

// CHECK: @to_unsigned result0: tensor<3xui8> = [0, 200, 255]
func.func @to_unsigned() -> tensor<3xui8> {
  %v0 = "tosa.const"() {values = dense<[-4.0, 200.0, 300.0]> : tensor<3xf32>} : () -> tensor<3xf32>
  %r = tosa.cast %v0 : (tensor<3xf32>) -> tensor<3xui8>
  return %r : tensor<3xui8>
}

// CHECK: @from_unsigned result0: tensor<2xi32> = [200, 1]
func.func @from_unsigned() -> tensor<2xi32> {
  %v0 = "tosa.const"() {values = dense<[200, 1]> : tensor<2xui8>} : () -> tensor<2xui8>
  %r = tosa.cast %v0 : (tensor<2xui8>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// CHECK: @rescale result0: tensor<3xi8> = [13, -17, 127]
func.func @rescale() -> tensor<3xi8> {
  %v0 = "tosa.const"() {values = dense<[11, -9, 127]> : tensor<3xi8>} : () -> tensor<3xi8>
  %v1 = "tosa.const"() {values = dense<1610612736> : tensor<1xi32>} : () -> tensor<1xi32>
  %v2 = "tosa.const"() {values = dense<30> : tensor<1xi8>} : () -> tensor<1xi8>
  %v3 = "tosa.const"() {values = dense<1> : tensor<1xi8>} : () -> tensor<1xi8>
  %v4 = "tosa.const"() {values = dense<-2> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.rescale %v0, %v1, %v2, %v3, %v4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<3xi8>
  return %r : tensor<3xi8>
}

// CHECK: @table result0: tensor<2xi32> = [384, 384]
func.func @table() -> tensor<2xi32> {
  %v0 = "tosa.const"() {values = dense<[-32768, 64]> : tensor<2xi16>} : () -> tensor<2xi16>
  %v1 = "tosa.const"() {values = dense<3> : tensor<513xi16>} : () -> tensor<513xi16>
  %r = tosa.table %v0, %v1 : (tensor<2xi16>, tensor<513xi16>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// CHECK: @first_nan result0: tensor<i32> = 1
func.func @first_nan() -> tensor<i32> {
  %v0 = "tosa.const"() {values = dense<[1.0, 0x7FC00000, 9.0, 0x7FC00000]> : tensor<4xf32>} : () -> tensor<4xf32>
  %r = tosa.argmax %v0 {axis = 0 : i32} : (tensor<4xf32>) -> tensor<i32>
  return %r : tensor<i32>
}

// CHECK: @past_nan result0: tensor<1xf32> = [2.0]
func.func @past_nan() -> tensor<1xf32> {
  %v0 = "tosa.const"() {values = dense<[4.0, 0x7FC00000, 2.0]> : tensor<3xf32>} : () -> tensor<3xf32>
  %r = tosa.reduce_min %v0 {axis = 0 : i32, nan_mode = IGNORE} : (tensor<3xf32>) -> tensor<1xf32>
  return %r : tensor<1xf32>
}

// CHECK: @tile result0: tensor<6xi32> = [1, 2, 1, 2, 1, 2]
func.func @tile() -> tensor<6xi32> {
  %v0 = "tosa.const"() {values = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %v1 = tosa.const_shape {values = dense<[3]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %r = tosa.tile %v0, %v1 : (tensor<2xi32>, !tosa.shape<1>) -> tensor<6xi32>
  return %r : tensor<6xi32>
}

// CHECK: @reverse result0: tensor<3xi32> = [3, 2, 1]
func.func @reverse() -> tensor<3xi32> {
  %v0 = "tosa.const"() {values = dense<[1, 2, 3]> : tensor<3xi32>} : () -> tensor<3xi32>
  %r = tosa.reverse %v0 {axis = 0 : i32} : (tensor<3xi32>) -> tensor<3xi32>
  return %r : tensor<3xi32>
}

// CHECK: @rest result0: tensor<3xi32> = [2, 3, 4]
func.func @rest() -> tensor<3xi32> {
  %v0 = "tosa.const"() {values = dense<[1, 2, 3, 4]> : tensor<4xi32>} : () -> tensor<4xi32>
  %v1 = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %v2 = tosa.const_shape {values = dense<[-1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %r = tosa.slice %v0, %v1, %v2 : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<3xi32>
  return %r : tensor<3xi32>
}

// CHECK: @pad result0: tensor<5xi32> = [9, 1, 2, 9, 9]
func.func @pad() -> tensor<5xi32> {
  %v0 = "tosa.const"() {values = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %v1 = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %v2 = "tosa.const"() {values = dense<9> : tensor<1xi32>} : () -> tensor<1xi32>
  %r = tosa.pad %v0, %v1, %v2 : (tensor<2xi32>, !tosa.shape<2>, tensor<1xi32>) -> tensor<5xi32>
  return %r : tensor<5xi32>
}
