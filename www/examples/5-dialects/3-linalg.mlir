//! title: Linalg: what a matmul stands for
//! flags: --linalg-generalize-named-ops
//! shows: Rewritten IR: linalg.generic
//! shows: Tensors: tensor<8x6xf32>
// A named op is a loop nest with indexing maps. The pass spells it out.
func.func @main(%a: tensor<8x4xf32>, %b: tensor<4x6xf32>) -> tensor<8x6xf32> {
  %zeros = arith.constant dense<0.0> : tensor<8x6xf32>
  %c = linalg.matmul ins(%a, %b : tensor<8x4xf32>, tensor<4x6xf32>)
                     outs(%zeros : tensor<8x6xf32>) -> tensor<8x6xf32>
  return %c : tensor<8x6xf32>
}
