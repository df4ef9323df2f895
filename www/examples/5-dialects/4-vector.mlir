//! title: Vector: printed output
//! shows: Tensors: ( 4, 3, 2, 1 )
// What a program prints appears under its tensors.
func.func @main() -> i32 {
  %v = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %reversed = vector.shuffle %v, %v [3, 2, 1, 0] : vector<4xi32>, vector<4xi32>
  vector.print %reversed : vector<4xi32>
  %sum = vector.reduction <add>, %v : vector<4xi32> into i32
  return %sum : i32
}
