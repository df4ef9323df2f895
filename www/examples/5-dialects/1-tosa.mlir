//! title: TOSA: infer shapes
//! flags: --tosa-infer-shapes
//! pad: {"diff": true}
//! shows: Rewritten IR: -> tensor<4x1xf32>
// The result types start unknown, and the pass works them out.
func.func @main(%x: tensor<4x6xf32>, %bias: tensor<1x6xf32>) -> tensor<?x?xf32> {
  %moved = tosa.add %x, %bias : (tensor<4x6xf32>, tensor<1x6xf32>) -> tensor<?x?xf32>
  %gate = tosa.sigmoid %moved : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %sums = tosa.reduce_sum %gate {axis = 1 : i32} : (tensor<?x?xf32>) -> tensor<?x?xf32>
  return %sums : tensor<?x?xf32>
}
