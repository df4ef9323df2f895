// RUN: irpad opt %s --one-shot-bufferize=bufferize-function-boundaries --split-input-file --verify-diagnostics

// expected-error @+1 {{needs 'bufferization.writable' to be true or false}}
func.func @f(%t: tensor<2xf32> {bufferization.writable = "yes"}) {
  return
}

// -----

func.func @f(%t: tensor<2xf32>, %m: memref<2xf32>) {
  // expected-error @+1 {{must be marked 'writable'}}
  bufferization.materialize_in_destination %t in %m : (tensor<2xf32>, memref<2xf32>) -> ()
  return
}

// -----

func.func @f(%t: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error @+1 {{works on tensors, and cannot be bufferized}}
  %0 = arith.negf %t : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

func.func @f(%n: index, %a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<2xf32> {
  %0 = scf.for %i = %n to %n step %n iter_args(%t = %a) -> tensor<2xf32> {
    // expected-error @+1 {{hands on value 0 in another buffer than the loop gave it}}
    scf.yield %b : tensor<2xf32>
  }
  return %0 : tensor<2xf32>
}

// -----

func.func @f(%t: tensor<2xf32>) -> tensor<2xf32> {
  %fixed = arith.constant dense<1.0> : tensor<2xf32>
  // expected-error @+1 {{has to use operand 1 in place, but that would write to a buffer which is read-only}}
  %0 = bufferization.materialize_in_destination %t in %fixed : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

func.func @nowhere() {
  // expected-error @+1 {{a memory space is}}
  %0 = bufferization.alloc_tensor() {memory_space} : tensor<2xi8>
  return
}
