// RUN: irpad run %s --all | FileCheck %s

// CHECK-LABEL: @divisions
// CHECK: -3
// CHECK: -4
// CHECK: -3
// CHECK: -1
func.func @divisions() -> (i7, i7, i7, i7) {
  %a = arith.constant -7 : i7
  %b = arith.constant 2 : i7
  %0 = arith.divsi %a, %b : i7
  %1 = arith.floordivsi %a, %b : i7
  %2 = arith.ceildivsi %a, %b : i7
  %3 = arith.remsi %a, %b : i7
  return %0, %1, %2, %3 : i7, i7, i7, i7
}

// CHECK-LABEL: @wide
// CHECK: 18446744073709551616
func.func @wide() -> i200 {
  %a = arith.constant 4294967296 : i200
  %0 = arith.muli %a, %a : i200
  return %0 : i200
}

// CHECK-LABEL: @rounding
// CHECK: 256
// CHECK: [2.0, -0.0, 4.0]
func.func @rounding() -> (bf16, vector<3xf32>) {
  %a = arith.constant 256.0 : bf16
  %one = arith.constant 1.0 : bf16
  %0 = arith.addf %a, %one : bf16
  %halves = arith.constant dense<[2.5, -0.5, 3.5]> : vector<3xf32>
  %1 = math.roundeven %halves : vector<3xf32>
  return %0, %1 : bf16, vector<3xf32>
}

// CHECK-LABEL: @magnitude
// CHECK: 5.0
func.func @magnitude() -> f64 {
  %z = complex.constant [3.0, -4.0] : complex<f64>
  %0 = complex.abs %z : complex<f64>
  return %0 : f64
}
