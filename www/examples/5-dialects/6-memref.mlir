//! title: Memref: a function that works in place
//! flags: --affine-loop-unroll=unroll-factor=5 --canonicalize
//! pad: {"inputs": [{"fill": "iota"}]}
//! shows: Tensors: arg0-after
// Running sums. Tensors lists what the call leaves in its argument.
// Every access is checked: start the loop at 0 to read before the buffer.
func.func @main(%sums: memref<6xi32>) {
  affine.for %i = 1 to 6 {
    %before = affine.load %sums[%i - 1] : memref<6xi32>
    %here = affine.load %sums[%i] : memref<6xi32>
    %sum = arith.addi %before, %here : i32
    affine.store %sum, %sums[%i] : memref<6xi32>
  }
  return
}
