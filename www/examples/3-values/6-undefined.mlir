//! title: Undefined behaviour is an error
//! pad: {"inputs": [{"fill": "iota"}, {"fill": {"literal": "4"}}]}
//! shows: Diagnostics: out of bounds
// Compiled code would read whatever lies past the end. Make arg1 smaller.
func.func @main(%table: tensor<4xf32>, %at: index) -> f32 {
  %entry = tensor.extract %table[%at] : tensor<4xf32>
  return %entry : f32
}
