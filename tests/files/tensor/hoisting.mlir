// RUN: irpad opt %s --loop-invariant-code-motion | FileCheck %s
// CHECK: tensor.extract %arg0[%c1]
// CHECK-NEXT: scf.for
// CHECK-NEXT: tensor.extract %arg0[%arg1]
func.func @main(%t: tensor<2xi8>, %at: index, %n: index, %start: i8) -> i8 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %last = scf.for %i = %zero to %n step %one iter_args(%sum = %start) -> i8 {
    %safe = tensor.extract %t[%one] : tensor<2xi8>
    %unsafe = tensor.extract %t[%at] : tensor<2xi8>
    %both = arith.addi %safe, %unsafe : i8
    scf.yield %both : i8
  }
  return %last : i8
}
