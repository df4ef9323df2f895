// RUN: not irpad run %s --entry=sum 2>&1 | FileCheck %s --check-prefix=SUM
// RUN: not irpad run %s --entry=shift 2>&1 | FileCheck %s --check-prefix=SHIFT
// RUN: not irpad run %s --entry=scale 2>&1 | FileCheck %s --check-prefix=SCALE
// RUN: not irpad run %s --entry=twice 2>&1 | FileCheck %s --check-prefix=TWICE
// RUN: not irpad run %s --entry=table 2>&1 | FileCheck %s --check-prefix=TABLE
// RUN: not irpad run %s --entry=sloppy 2>&1 | FileCheck %s --check-prefix=SLOPPY

// SUM: a sum must be from -2147483648 to 2147483647, but is 2147483648
func.func @sum() -> tensor<2xi32> {
  %v0 = "tosa.const"() {values = dense<[1, 2147483647]> : tensor<2xi32>} : () -> tensor<2xi32>
  %v1 = "tosa.const"() {values = dense<[1, 1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %r = tosa.add %v0, %v1 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// SHIFT: a shift must be from 0 to 7, but is 8
func.func @shift() -> tensor<2xi8> {
  %v0 = "tosa.const"() {values = dense<[1, 2]> : tensor<2xi8>} : () -> tensor<2xi8>
  %v1 = "tosa.const"() {values = dense<[1, 8]> : tensor<2xi8>} : () -> tensor<2xi8>
  %r = tosa.logical_left_shift %v0, %v1 : (tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

// SCALE: must fit as many bits as its shift, but is 5000
func.func @scale() -> tensor<1xi32> {
  %v0 = "tosa.const"() {values = dense<5000> : tensor<1xi32>} : () -> tensor<1xi32>
  %v1 = "tosa.const"() {values = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %v2 = "tosa.const"() {values = dense<10> : tensor<1xi8>} : () -> tensor<1xi8>
  %v3 = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %v4 = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %r = tosa.rescale %v0, %v1, %v2, %v3, %v4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  return %r : tensor<1xi32>
}

// TWICE: row 1 is written twice
func.func @twice() -> tensor<1x3x1xi32> {
  %v0 = "tosa.const"() {values = dense<0> : tensor<1x3x1xi32>} : () -> tensor<1x3x1xi32>
  %v1 = "tosa.const"() {values = dense<1> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
  %v2 = "tosa.const"() {values = dense<4> : tensor<1x2x1xi32>} : () -> tensor<1x2x1xi32>
  %r = tosa.scatter %v0, %v1, %v2 : (tensor<1x3x1xi32>, tensor<1x2xi32>, tensor<1x2x1xi32>) -> tensor<1x3x1xi32>
  return %r : tensor<1x3x1xi32>
}

// TABLE: the table needs 256 entries
func.func @table() -> tensor<2xi8> {
  %v0 = "tosa.const"() {values = dense<1> : tensor<2xi8>} : () -> tensor<2xi8>
  %v1 = "tosa.const"() {values = dense<1> : tensor<9xi8>} : () -> tensor<9xi8>
  %r = tosa.table %v0, %v1 : (tensor<2xi8>, tensor<9xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

// SLOPPY: cannot evaluate 'tosa.matmul'
func.func @sloppy() -> tensor<1x2x5xf32> {
  %v0 = "tosa.const"() {values = dense<1.0> : tensor<1x2x3xf32>} : () -> tensor<1x2x3xf32>
  %v1 = "tosa.const"() {values = dense<1.0> : tensor<1x3x4xf32>} : () -> tensor<1x3x4xf32>
  %v2 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %v3 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %r = tosa.matmul %v0, %v1, %v2, %v3 : (tensor<1x2x3xf32>, tensor<1x3x4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x5xf32>
  return %r : tensor<1x2x5xf32>
}
