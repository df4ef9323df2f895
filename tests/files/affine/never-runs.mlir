// RUN: irpad opt --canonicalize %s | FileCheck %s

// The outer counter has no value at all, so neither bound of the inner loop is the smaller.
// CHECK-LABEL: @inside
// CHECK: affine.for {{.*}} to min
func.func @inside(%out: memref<f32>, %x: f32) {
  affine.for %i = 9 to 2 {
    affine.for %j = 0 to min affine_map<(i) -> (5, i)>(%i) {
      affine.store %x, %out[] : memref<f32>
    }
  }
  return
}
