// RUN: irpad opt %s --affine-loop-tile=tile-size=2 2>&1 | FileCheck %s
// CHECK: remark: 'affine.for' is not tiled, as that could reorder accesses to one element
// CHECK-NOT: step
func.func @skewed(%m: memref<9x9xf32>) {
  affine.for %i = 1 to 8 {
    affine.for %j = 1 to 8 {
      %x = affine.load %m[%i - 1, %j + 1] : memref<9x9xf32>
      affine.store %x, %m[%i, %j] : memref<9x9xf32>
    }
  }
  return
}
