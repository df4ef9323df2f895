// Filling an empty tensor takes a few steps for each element.
// RUN: irpad run %s --max-steps=100000 | FileCheck %s
// CHECK: 9997, 9998, 9999]
func.func @main() -> tensor<10000xindex> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %end = arith.constant 10000 : index
  %empty = tensor.empty() : tensor<10000xindex>
  %full = scf.for %i = %zero to %end step %one iter_args(%so_far = %empty) -> tensor<10000xindex> {
    %next = tensor.insert %i into %so_far[%i] : tensor<10000xindex>
    scf.yield %next : tensor<10000xindex>
  }
  return %full : tensor<10000xindex>
}
