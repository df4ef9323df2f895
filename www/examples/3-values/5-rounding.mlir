//! title: What small floats lose
//! pad: {"inputs": [{"fill": {"literal": "[0.1, 1.0, 3.14159, 300.0, 70000.0]"}}]}
//! shows: Tensors: 3.140625
// Every float format is rounded exactly. Compare the three results with the argument.
func.func @main(%x: tensor<5xf32>) -> (tensor<5xf32>, tensor<5xf16>, tensor<5xf8E4M3FN>) {
  %brain = arith.truncf %x : tensor<5xf32> to tensor<5xbf16>
  %back = arith.extf %brain : tensor<5xbf16> to tensor<5xf32>
  %half = arith.truncf %x : tensor<5xf32> to tensor<5xf16>
  %byte = arith.truncf %x : tensor<5xf32> to tensor<5xf8E4M3FN>
  return %back, %half, %byte : tensor<5xf32>, tensor<5xf16>, tensor<5xf8E4M3FN>
}
