//! title: Find the first NaN
//! shows: Tensors: NaN16
// Some results are NaN. "Find the first NaN" jumps to the op that is to blame.
func.func @main() -> tensor<4x8xf32> {
  %x = tensor.generate {
  ^bb0(%row: index, %column: index):
    %n = arith.index_cast %column : index to i32
    %value = arith.sitofp %n : i32 to f32
    tensor.yield %value : f32
  } : tensor<4x8xf32>
  %mean = arith.constant dense<3.5> : tensor<4x8xf32>
  %centred = arith.subf %x, %mean : tensor<4x8xf32>
  %root = math.sqrt %centred : tensor<4x8xf32>
  %y = arith.addf %root, %x : tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}
