//! title: Too little padding for the rank
//! flags: --tosa-infer-shapes
//! shows: Diagnostics: tosa.pad
// A tensor of rank 2 needs two pairs of padding, and this has one. Shape inference
// upstream was reported to read past the end of it.
func.func @main(%image: tensor<3x3xf32>) -> tensor<?x?xf32> {
  %padding = "tosa.const"() <{value = dense<[[1, 1]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %framed = tosa.pad %image, %padding : (tensor<3x3xf32>, tensor<1x2xi32>) -> tensor<?x?xf32>
  return %framed : tensor<?x?xf32>
}
