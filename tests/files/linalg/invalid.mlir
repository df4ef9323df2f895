// RUN: irpad opt %s --split-input-file --verify-diagnostics

func.func @f(%a: memref<2x3xf32>, %b: memref<5x4xf32>, %c: memref<2x4xf32>) {
  // expected-error @+1 {{indexes dimension 0 of operand 1 from 0 to 2, but its extent is 5}}
  linalg.matmul ins(%a, %b : memref<2x3xf32>, memref<5x4xf32>) outs(%c : memref<2x4xf32>)
  return
}

// -----

func.func @f(%a: memref<2xi32>) {
  // expected-error @+1 {{cannot compute 'sqrt' of (i32)}}
  linalg.sqrt ins(%a : memref<2xi32>) outs(%a : memref<2xi32>)
  return
}

// -----

func.func @f(%a: memref<2x3xf32>) {
  // expected-error @+1 {{needs an output of shape [3, 2], not memref<2x3xf32>}}
  linalg.transpose ins(%a : memref<2x3xf32>) outs(%a : memref<2x3xf32>) permutation = [1, 0]
  return
}

// -----

func.func @f(%a: tensor<7xf32>, %b: tensor<2x4xf32>) {
  // expected-error @+1 {{needs a padding value, since its tiles do not divide the extent 7 of dimension 0}}
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [4] into %b : tensor<7xf32> -> tensor<2x4xf32>
  return
}
