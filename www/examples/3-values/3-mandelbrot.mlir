//! title: A tensor as a picture
//! pad: {"heat": true}
//! shows: Tensors: tensor<64x96xi32>
// The Tensors pane draws a tensor as a heat map. Change %limit or %corner.
func.func @main() -> tensor<64x96xi32> {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %limit = arith.constant 24 : i32
  %pixel = arith.constant 0.036 : f32
  %radius = arith.constant 2.0 : f32
  %corner = complex.constant [-2.4 : f32, -1.134 : f32] : complex<f32>
  %picture = tensor.generate {
  ^bb0(%row: index, %column: index):
    %i = arith.index_cast %row : index to i32
    %j = arith.index_cast %column : index to i32
    %down = arith.sitofp %i : i32 to f32
    %across = arith.sitofp %j : i32 to f32
    %y = arith.mulf %down, %pixel : f32
    %x = arith.mulf %across, %pixel : f32
    %offset = complex.create %x, %y : complex<f32>
    %c = complex.add %corner, %offset : complex<f32>
    %last:2 = scf.while (%z = %c, %n = %zero) : (complex<f32>, i32) -> (complex<f32>, i32) {
      %size = complex.abs %z : complex<f32>
      %inside = arith.cmpf olt, %size, %radius : f32
      %early = arith.cmpi slt, %n, %limit : i32
      %more = arith.andi %inside, %early : i1
      scf.condition(%more) %z, %n : complex<f32>, i32
    } do {
    ^bb0(%z: complex<f32>, %n: i32):
      %square = complex.mul %z, %z : complex<f32>
      %next = complex.add %square, %c : complex<f32>
      %count = arith.addi %n, %one : i32
      scf.yield %next, %count : complex<f32>, i32
    }
    tensor.yield %last#1 : i32
  } : tensor<64x96xi32>
  return %picture : tensor<64x96xi32>
}
