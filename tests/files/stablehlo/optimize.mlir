// RUN: irpad opt %s --stablehlo-target-independent-optimization | FileCheck %s
// RUN: irpad check %s --stablehlo-target-independent-optimization
// RUN: irpad opt %s --stablehlo-aggressive-folder=optimize-float=false | FileCheck %s --check-prefix=EXACT
// RUN: irpad opt %s --stablehlo-aggressive-simplification | FileCheck %s --check-prefix=EXACT

// CHECK-LABEL: @constants
// CHECK-DAG: dense<[4.000000e+00, 9.000000e+00]>
// CHECK-DAG: stablehlo.divide
// EXACT: stablehlo.multiply
func.func @constants() -> (tensor<2xf32>, tensor<i32>) {
  %x = stablehlo.constant dense<[2.0, 3.0]> : tensor<2xf32>
  %square = stablehlo.multiply %x, %x : tensor<2xf32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %open = stablehlo.divide %zero, %zero : tensor<i32>
  return %square, %open : tensor<2xf32>, tensor<i32>
}

// CHECK-LABEL: @layouts
// CHECK-NEXT: return %arg0
func.func @layouts(%x: tensor<2x3xi32>) -> tensor<2x3xi32> {
  %t = stablehlo.transpose %x, dims = [1, 0] : (tensor<2x3xi32>) -> tensor<3x2xi32>
  %back = stablehlo.broadcast_in_dim %t, dims = [1, 0] : (tensor<3x2xi32>) -> tensor<2x3xi32>
  %twice = stablehlo.concatenate %x, %back, dim = 0 : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<4x3xi32>
  %half = stablehlo.slice %twice [2:4, 0:3] : (tensor<4x3xi32>) -> tensor<2x3xi32>
  return %half : tensor<2x3xi32>
}

// CHECK-LABEL: @branch
// CHECK-NEXT: stablehlo.negate
// CHECK-NEXT: return
func.func @branch(%x: tensor<i32>) -> tensor<i32> {
  %beyond = stablehlo.constant dense<7> : tensor<i32>
  %y = "stablehlo.case"(%beyond) ({
    stablehlo.return %x : tensor<i32>
  }, {
    %minus = stablehlo.negate %x : tensor<i32>
    stablehlo.return %minus : tensor<i32>
  }) : (tensor<i32>) -> tensor<i32>
  return %y : tensor<i32>
}

// CHECK-LABEL: @invariant
// CHECK: stablehlo.while(%iterArg = %{{.*}}) : tensor<i8>
// CHECK: stablehlo.compare LT, %iterArg, %arg0
func.func @invariant(%limit: tensor<i8>) -> tensor<i8> {
  %one = stablehlo.constant dense<1> : tensor<i8>
  %last:2 = stablehlo.while(%end = %limit, %i = %one) : tensor<i8>, tensor<i8> cond {
    %more = stablehlo.compare LT, %i, %end : (tensor<i8>, tensor<i8>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %next = stablehlo.add %i, %one : tensor<i8>
    stablehlo.return %end, %next : tensor<i8>, tensor<i8>
  }
  return %last#1 : tensor<i8>
}

// The second result reads the first one's total, so both stay.
// CHECK-LABEL: @entangled
// CHECK: :2 = stablehlo.reduce
func.func @entangled(%x: tensor<4xi32>, %init: tensor<i32>) -> tensor<i32> {
  %r:2 = stablehlo.reduce(%x init: %init), (%x init: %init) across dimensions = [0]
      : (tensor<4xi32>, tensor<4xi32>, tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>)
    reducer(%a: tensor<i32>, %b: tensor<i32>) (%c: tensor<i32>, %d: tensor<i32>) {
    %sum = stablehlo.add %a, %b : tensor<i32>
    %most = stablehlo.maximum %a, %b : tensor<i32>
    stablehlo.return %sum, %most : tensor<i32>, tensor<i32>
  }
  return %r#1 : tensor<i32>
}
