// Edit anything: the other panes follow as you type.
func.func @main(%x: tensor<16x8xf32>, %bias: tensor<16x8xf32>) -> tensor<16x8xf32> {
  %one = arith.constant dense<1.0> : tensor<16x8xf32>
  %same = arith.mulf %x, %one : tensor<16x8xf32>
  %a = arith.addf %same, %bias : tensor<16x8xf32>
  %b = arith.addf %x, %bias : tensor<16x8xf32>
  %y = math.tanh %a : tensor<16x8xf32>
  %z = arith.mulf %y, %b : tensor<16x8xf32>
  return %z : tensor<16x8xf32>
}
