// RUN: irpad run --entry=tiles %s | FileCheck %s --check-prefix=TILES
// RUN: irpad run --entry=largest %s | FileCheck %s --check-prefix=LARGEST
// RUN: irpad run --entry=softmax %s | FileCheck %s --check-prefix=SOFTMAX
// RUN: irpad run --entry=windows %s | FileCheck %s --check-prefix=WINDOWS
// RUN: not irpad run --entry=mismatch %s 2>&1 | FileCheck %s --check-prefix=MISMATCH

// TILES: [1, 2, 3]
// TILES: [4, 5, 0]
// TILES: [1, 2, 3, 4, 5]
func.func @tiles() -> (tensor<2x3xi8>, tensor<5xi8>) {
  %t = arith.constant dense<[1, 2, 3, 4, 5]> : tensor<5xi8>
  %zero = arith.constant 0 : i8
  %tiles = tensor.empty() : tensor<2x3xi8>
  %row = tensor.empty() : tensor<5xi8>
  %0 = linalg.pack %t padding_value(%zero : i8) inner_dims_pos = [0] inner_tiles = [3] into %tiles : tensor<5xi8> -> tensor<2x3xi8>
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [3] into %row : tensor<2x3xi8> -> tensor<5xi8>
  return %0, %1 : tensor<2x3xi8>, tensor<5xi8>
}

// LARGEST: = 9
// LARGEST: = 1
func.func @largest() -> (tensor<i32>, tensor<index>) {
  %t = arith.constant dense<[4, 9, 2]> : tensor<3xi32>
  %least = arith.constant dense<0> : tensor<i32>
  %first = arith.constant dense<0> : tensor<index>
  %0:2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>],
                         iterator_types = ["reduction"]}
      ins(%t : tensor<3xi32>) outs(%least, %first : tensor<i32>, tensor<index>) {
  ^bb0(%x: i32, %best: i32, %at: index):
    %i = linalg.index 0 : index
    %wins = arith.cmpi sgt, %x, %best : i32
    %1 = arith.select %wins, %x, %best : i32
    %2 = arith.select %wins, %i, %at : index
    linalg.yield %1, %2 : i32, index
  } -> (tensor<i32>, tensor<index>)
  return %0#0, %0#1 : tensor<i32>, tensor<index>
}

// SOFTMAX: [0.5, 0.5]
// SOFTMAX: [0.0, 1.0]
func.func @softmax() -> tensor<2x2xf32> {
  %t = arith.constant dense<[[3.0, 3.0], [0.0, 500.0]]> : tensor<2x2xf32>
  %0 = linalg.softmax dimension(1) ins(%t : tensor<2x2xf32>) outs(%t : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// MISMATCH: 'linalg.copy' has undefined behaviour: loop d0 runs over dimensions of the different extents [4, 3]
func.func @mismatch(%a: tensor<?xf32>, %b: tensor<3xf32>) -> tensor<3xf32> {
  %0 = linalg.copy ins(%a : tensor<?xf32>) outs(%b : tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// WINDOWS: [11, 22]
// WINDOWS: [110, 220]
// WINDOWS: [1100, 2200]
func.func @windows() -> tensor<1x3x2xi32> {
  %t = arith.constant dense<[[[1, 2], [10, 20], [100, 200], [1000, 2000]]]> : tensor<1x4x2xi32>
  %window = tensor.empty() : tensor<2xi32>
  %zeros = arith.constant dense<0> : tensor<1x3x2xi32>
  %0 = linalg.pooling_nwc_sum ins(%t, %window : tensor<1x4x2xi32>, tensor<2xi32>)
      outs(%zeros : tensor<1x3x2xi32>) -> tensor<1x3x2xi32>
  return %0 : tensor<1x3x2xi32>
}
