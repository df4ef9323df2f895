// RUN: irpad opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @narrow_round_trip
// CHECK-NEXT: index to i8
// CHECK-NEXT: i8 to index
func.func @narrow_round_trip(%x: index) -> index {
  %0 = arith.index_cast %x : index to i8
  %1 = arith.index_cast %0 : i8 to index
  return %1 : index
}

// CHECK-LABEL: @wrapped_constants
// CHECK: arith.addi %arg0, %c-56_i8 : i8
func.func @wrapped_constants(%x: i8) -> i8 {
  %hundred = arith.constant 100 : i8
  %0 = arith.addi %x, %hundred overflow<nsw> : i8
  %1 = arith.addi %0, %hundred overflow<nsw> : i8
  return %1 : i8
}

// CHECK-LABEL: @logarithm_wraps_the_angle
// CHECK-NEXT: complex.exp
// CHECK-NEXT: complex.log
func.func @logarithm_wraps_the_angle(%z: complex<f32>) -> complex<f32> {
  %0 = complex.exp %z : complex<f32>
  %1 = complex.log %0 : complex<f32>
  return %1 : complex<f32>
}
