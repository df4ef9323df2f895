// RUN: irpad opt %s --tosa-to-linalg --split-input-file --verify-diagnostics

func.func @unranked(%v0: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @+1 {{cannot be lowered with the unranked type}}
  %r = tosa.exp %v0 : (tensor<*xf32>) -> tensor<*xf32>
  return %r : tensor<*xf32>
}

// -----

func.func @integers(%v0: tensor<2xi32>) -> tensor<2xi32> {
  // expected-error @+1 {{cannot be lowered with elements of i32}}
  %r = tosa.tanh %v0 : (tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

func.func @named(%v0: tensor<1x2x3xf32>, %v1: tensor<1x3x4xf32>) -> tensor<1x2x4xf32> {
  %v2 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %v3 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  // expected-error @+1 {{is not lowered by this pass}}
  %r = tosa.matmul %v0, %v1, %v2, %v3 : (tensor<1x2x3xf32>, tensor<1x3x4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x4xf32>
  return %r : tensor<1x2x4xf32>
}
