//! title: Attention as a graph
//! flags: --canonicalize
//! pad: {"graph": "data"}
//! shows: Rewritten IR: stablehlo.exponential
//! shows: Tensors: tensor<16x8xf32>
// Click a node, or a value in the text, to look inside it. Try %weights as a heat map.
func.func @main(%q: tensor<16x8xf32>, %k: tensor<16x8xf32>, %v: tensor<16x8xf32>) -> tensor<16x8xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %scores = stablehlo.dot_general %q, %k, contracting_dims = [1] x [1]
      : (tensor<16x8xf32>, tensor<16x8xf32>) -> tensor<16x16xf32>
  %raised = stablehlo.exponential %scores : tensor<16x16xf32>
  %sums = stablehlo.reduce(%raised init: %zero) applies stablehlo.add across dimensions = [1]
      : (tensor<16x16xf32>, tensor<f32>) -> tensor<16xf32>
  %spread = stablehlo.broadcast_in_dim %sums, dims = [0] : (tensor<16xf32>) -> tensor<16x16xf32>
  %weights = stablehlo.divide %raised, %spread : tensor<16x16xf32>
  %mixed = stablehlo.dot_general %weights, %v, contracting_dims = [1] x [0]
      : (tensor<16x16xf32>, tensor<16x8xf32>) -> tensor<16x8xf32>
  return %mixed : tensor<16x8xf32>
}
