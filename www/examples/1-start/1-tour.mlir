//! title: A first look
//! flags: --inline --canonicalize --cse
//! shows: Rewritten IR: math.tanh
//! shows: Tensors: tensor<16x8xf32>
// Edit anything: the other panes follow as you type.
// Hover over a value to see what it holds, or click it.
!tile = tensor<16x8xf32>

func.func private @affine(%x: !tile, %scale: !tile, %bias: !tile) -> !tile {
  %scaled = arith.mulf %x, %scale : !tile
  %moved = arith.addf %scaled, %bias : !tile
  return %moved : !tile
}

func.func @main(%x: !tile, %bias: !tile) -> !tile {
  %one = arith.constant dense<1.0> : !tile
  %a = call @affine(%x, %one, %bias) : (!tile, !tile, !tile) -> !tile
  %b = arith.addf %x, %bias : !tile
  %gate = math.tanh %a : !tile
  %y = arith.mulf %gate, %b : !tile
  return %y : !tile
}
