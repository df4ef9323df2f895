// RUN: irpad opt %s --canonicalize | FileCheck %s
// RUN: irpad check --canonicalize %s --entry=pads
// RUN: irpad check --canonicalize %s --entry=reshapes

// CHECK-LABEL: @constant_sizes
// CHECK-NEXT: tensor.extract_slice %arg0[0, 2] [1, 5] [1, 1] : tensor<3x9xf32> to tensor<5xf32>
// CHECK-NEXT: tensor.cast
func.func @constant_sizes(%t: tensor<3x9xf32>) -> tensor<?xf32> {
  %two = arith.constant 2 : index
  %five = arith.constant 5 : index
  %0 = tensor.extract_slice %t[0, %two] [1, %five] [1, 1] : tensor<3x9xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @reshapes
// CHECK-NEXT: tensor.collapse_shape %arg0 {{.*}} : tensor<2x3x5xf32> into tensor<6x5xf32>
// CHECK-NEXT: return
func.func @reshapes(%t: tensor<2x3x5xf32>) -> tensor<6x5xf32> {
  %0 = tensor.collapse_shape %t [[0, 1, 2]] : tensor<2x3x5xf32> into tensor<30xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [6, 5] : tensor<30xf32> into tensor<6x5xf32>
  return %1 : tensor<6x5xf32>
}

// CHECK-LABEL: @pads
// CHECK: tensor.pad %arg0 low[3] high[1]
// CHECK-NOT: tensor.pad
func.func @pads(%t: tensor<4xf32>, %x: f32) -> tensor<8xf32> {
  %0 = tensor.pad %t low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<6xf32>
  %1 = tensor.pad %0 low[2] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<6xf32> to tensor<8xf32>
  return %1 : tensor<8xf32>
}

// A pad that shifts its elements keeps the type, but is no identity.
// CHECK-LABEL: @shift
// CHECK: tensor.pad
func.func @shift(%t: tensor<4xf32>, %x: f32) -> tensor<4xf32> {
  %0 = tensor.pad %t low[1] high[-1] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

// The cast that the folded extent leaves dead does not come between the constants.
// CHECK-LABEL: @extents
// CHECK-NEXT: arith.constant 0
// CHECK-NEXT: arith.constant 7
func.func @extents(%t: tensor<?x7xi8>) -> (index, index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %0 = tensor.cast %t : tensor<?x7xi8> to tensor<?x?xi8>
  %columns = tensor.dim %0, %one : tensor<?x?xi8>
  %rows = tensor.dim %0, %zero : tensor<?x?xi8>
  return %rows, %columns : index, index
}
