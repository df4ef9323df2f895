//! title: Simplify StableHLO
//! flags: --inline --stablehlo-legalize-deprecated-ops --stablehlo-aggressive-simplification --cse
//! pad: {"check": true, "diff": true, "stop": 3}
//! shows: Rewritten IR: +1 −3
//! shows: Verdict: No difference
// Self-attention, as a front end might write it.
!tokens = tensor<16x8xf32>
!scores = tensor<16x16xf32>

func.func private @softmax(%x: !scores) -> !scores {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %raised = stablehlo.exponential %x : !scores
  %sums = stablehlo.reduce(%raised init: %zero) applies stablehlo.add
      across dimensions = [1] : (!scores, tensor<f32>) -> tensor<16xf32>
  %spread = stablehlo.broadcast_in_dim %sums, dims = [0]
      : (tensor<16xf32>) -> !scores
  %y = stablehlo.divide %raised, %spread : !scores
  return %y : !scores
}

func.func @main(%x: !tokens, %values: !tokens) -> !tokens {
  %heat = stablehlo.constant dense<1.0> : !scores
  %keys = stablehlo.transpose %x, dims = [1, 0] : (!tokens) -> tensor<8x16xf32>
  %scores = stablehlo.dot %x, %keys : (!tokens, tensor<8x16xf32>) -> !scores
  %scaled = stablehlo.multiply %scores, %heat : !scores
  %weights = call @softmax(%scaled) : (!scores) -> !scores
  %mixed = stablehlo.dot %weights, %values : (!scores, !tokens) -> !tokens
  return %mixed : !tokens
}
