//! title: Dynamic shapes and slices
//! pad: {"inputs": [{"fill": "iota", "extents": [3, 5]}]}
//! shows: Tensors: tensor<3x2x5x4xi32>
// The Tensors pane sets each ? of an argument, and slices a tensor of any rank.
func.func @main(%x: tensor<?x2x?x4xi32>) -> tensor<?x2x?x4xi32> {
  %square = arith.muli %x, %x : tensor<?x2x?x4xi32>
  return %square : tensor<?x2x?x4xi32>
}
