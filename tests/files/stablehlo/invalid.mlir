// RUN: irpad opt %s --split-input-file --verify-diagnostics

func.func @f(%x: tensor<2xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{(constraint C1)}}
  %0 = stablehlo.add %x, %y : (tensor<2xf32>, tensor<3xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @f(%x: tensor<2xi32>) {
  // expected-error @+1 {{needs float or complex}}
  %0 = stablehlo.sine %x : tensor<2xi32>
  return
}

// -----
func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{has a contracted extent on the left of 3, but one on the right of 2 (constraint C10)}}
  %0 = stablehlo.dot_general %x, %x, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----
func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{has 1 twice in 'permutation'}}
  %0 = stablehlo.transpose %x, dims = [1, 1] : (tensor<2x3xf32>) -> tensor<3x3xf32>
  return
}

// -----
func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{takes 1:9 of dimension 0}}
  %0 = stablehlo.slice %x [1:9] : (tensor<4xf32>) -> tensor<8xf32>
  return
}

// -----
func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{has 4 elements, but gives 6}}
  %0 = stablehlo.reshape %x : (tensor<4xf32>) -> tensor<2x3xf32>
  return
}

// -----
func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{takes 5 elements from rows of 4}}
  %0:2 = chlo.top_k(%x, k = 5) : tensor<4xf32> -> (tensor<5xf32>, tensor<5xi32>)
  return
}

// -----
// expected-error @+1 {{dimension 0 is static}}
func.func private @f(tensor<2xf32, #stablehlo.bounds<4>>)

// -----
func.func @f(%x: tensor<2xf32>) {
  // expected-warning @+1 {{not f32}}
  %0 = chlo.broadcast_shift_left %x, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}
