//! title: Reduce an error to its core
//! flags: --inline --cse
//! shows: Diagnostics: tensor.collapse_shape
// Press Reduce: everything that the error does not need goes away.
func.func private @square(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = arith.mulf %x, %x : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

func.func @main(%x: tensor<2x3xf32>) -> tensor<5xf32> {
  %a = call @square(%x) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %b = math.exp %a : tensor<2x3xf32>
  %c = arith.subf %b, %x : tensor<2x3xf32>
  %flat = tensor.collapse_shape %c [[0, 1]] : tensor<2x3xf32> into tensor<5xf32>
  %d = math.tanh %flat : tensor<5xf32>
  %e = arith.addf %d, %flat : tensor<5xf32>
  return %e : tensor<5xf32>
}
