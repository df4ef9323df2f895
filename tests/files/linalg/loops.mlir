// Each function runs on a kernel or on whole tensors, and must give what its loops give.
// RUN: irpad opt %s --convert-linalg-to-loops | FileCheck %s
// RUN: irpad opt %s --convert-linalg-to-affine-loops | FileCheck %s --check-prefix=AFFINE
// RUN: irpad opt %s --convert-linalg-to-parallel-loops | FileCheck %s --check-prefix=PARALLEL
// RUN: irpad check %s --convert-linalg-to-loops --entry=product
// RUN: irpad check %s --convert-linalg-to-affine-loops --entry=windows
// RUN: irpad check %s --convert-linalg-to-parallel-loops --entry=indexed
// RUN: irpad check %s --convert-linalg-to-loops --entry=aliased

// CHECK-LABEL: @product
// CHECK: scf.for
// CHECK-NEXT: scf.for
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.load
// AFFINE: affine.for %{{.*}} = 0 to 5
// PARALLEL: scf.parallel (%{{.*}}, %{{.*}}) =
// PARALLEL-NEXT: scf.for
func.func @product(%a: memref<?x3xf32>, %b: memref<3x5xf32>, %c: memref<?x5xf32>) {
  linalg.matmul ins(%a, %b : memref<?x3xf32>, memref<3x5xf32>) outs(%c : memref<?x5xf32>)
  return
}

// CHECK-LABEL: @windows
// CHECK: affine.apply
func.func @windows(%x: memref<?x7x7x2xi8>, %w: memref<2x3x2x3xi8>, %y: memref<?x3x3x3xi32>, %zero: i32,
                   %window: memref<2x2xi32>, %z: memref<?x2x2x3xi32>) {
  linalg.conv_2d_nhwc_hwcf_q {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
    ins(%x, %w, %zero, %zero : memref<?x7x7x2xi8>, memref<2x3x2x3xi8>, i32, i32) outs(%y : memref<?x3x3x3xi32>)
  linalg.pooling_nhwc_max ins(%y, %window : memref<?x3x3x3xi32>, memref<2x2xi32>) outs(%z : memref<?x2x2x3xi32>)
  return
}

func.func @indexed(%v: memref<3xindex>, %m: memref<?x3xindex>, %sums: memref<1x3xindex>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (2 - i)>, affine_map<(i, j) -> (j, i)>],
                  iterator_types = ["parallel", "parallel"]} ins(%v : memref<3xindex>) outs(%m : memref<?x3xindex>) {
  ^bb0(%x: index, %old: index):
    %j = linalg.index 1 : index
    %0 = arith.muli %x, %j : index
    %1 = arith.subi %0, %old : index
    linalg.yield %1 : index
  }
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (0, j)>],
                  iterator_types = ["reduction", "parallel"]} ins(%m : memref<?x3xindex>) outs(%sums : memref<1x3xindex>) {
  ^bb0(%x: index, %sum: index):
    %0 = arith.addi %x, %sum : index
    linalg.yield %0 : index
  }
  return
}

// Later iterations read what earlier ones wrote.
func.func @aliased(%m: memref<3x3xi32>) {
  linalg.matmul ins(%m, %m : memref<3x3xi32>, memref<3x3xi32>) outs(%m : memref<3x3xi32>)
  return
}
