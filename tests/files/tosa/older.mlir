// RUN: irpad opt %s 2>&1 | FileCheck %s --check-prefix=NOTE
// RUN: irpad opt %s | irpad opt | FileCheck %s

// NOTE: remark: this is the TOSA of LLVM 21 or before
// NOTE-NOT: remark

// CHECK-LABEL: @attributes_become_operands
func.func @attributes_become_operands(%x: tensor<2x6xf32>) -> tensor<5x3xf32> {
  // CHECK: tosa.const_shape {{.*}}dense<[3, 4]>
  %0 = tosa.reshape %x {new_shape = array<i64: 3, 4>} : (tensor<2x6xf32>) -> tensor<3x4xf32>
  %perms = "tosa.const"() {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  // CHECK: tosa.transpose {{.*}} {perms = array<i32: 1, 0>}
  %1 = tosa.transpose %0, %perms : (tensor<3x4xf32>, tensor<2xi32>) -> tensor<4x3xf32>
  %by = "tosa.const"() {value = dense<[[0, 1], [0, 0]]> : tensor<2x2xi64>} : () -> tensor<2x2xi64>
  // CHECK: tosa.pad {{.*}} : (tensor<4x3xf32>, !tosa.shape<4>, tensor<1xf32>)
  %2 = tosa.pad %1, %by : (tensor<4x3xf32>, tensor<2x2xi64>) -> tensor<5x3xf32>
  return %2 : tensor<5x3xf32>
}

// CHECK-LABEL: @integers
func.func @integers(%x: tensor<4xi8>, %n: tensor<4xi32>) {
  // CHECK: tosa.clamp %arg0 {max_val = 127 : i8, min_val = 0 : i8}
  %0 = tosa.clamp %x {min_int = 0 : i64, max_int = 2147483647 : i64, min_fp = 0.0 : f32, max_fp = 1.0 : f32} : (tensor<4xi8>) -> tensor<4xi8>
  // CHECK: dense<5> : tensor<1xi8>
  // CHECK: dense<-6> : tensor<1xi8>
  // CHECK: tosa.negate
  %1 = tosa.negate %x {quantization_info = #tosa.unary_quant<input_zp = 5, output_zp = -6>} : (tensor<4xi8>) -> tensor<4xi8>
  // CHECK: tosa.rescale {{.*}} rounding_mode = DOUBLE_ROUND
  %2 = tosa.rescale %n {double_round = true, input_zp = 0 : i32, output_zp = 1 : i32, multiplier = array<i32: 99>, shift = array<i8: 40>, per_channel = false, scale32 = true} : (tensor<4xi32>) -> tensor<4xi8>
  // CHECK: tosa.intdiv
  %3 = tosa.int_div %n, %n : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  // CHECK: tosa.maximum {{.*}} {nan_mode = IGNORE}
  %4 = tosa.maximum %n, %3 {nan_mode = "IGNORE"} : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @lower_rank
// CHECK: tosa.reshape %arg1, {{.*}} -> tensor<1x3xf32>
func.func @lower_rank(%x: tensor<2x3xf32>, %y: tensor<3xf32>) -> tensor<2x3xf32> {
  %0 = tosa.add %x, %y : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// The window never reaches the last row of padding, nor the last column of the input.
// CHECK-LABEL: @window_stops_short
// CHECK: tosa.slice {{.*}} -> tensor<1x8x7x1xf32>
// CHECK: tosa.conv2d {{.*}} {acc_type = f32, {{.*}} pad = array<i64: 1, 0, 0, 0>
func.func @window_stops_short(%x: tensor<1x8x8x1xf32>, %w: tensor<2x3x3x1xf32>, %b: tensor<2xf32>) -> tensor<1x4x3x2xf32> {
  %0 = tosa.conv2d %x, %w, %b {dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x8x8x1xf32>, tensor<2x3x3x1xf32>, tensor<2xf32>) -> tensor<1x4x3x2xf32>
  return %0 : tensor<1x4x3x2xf32>
}

// CHECK-LABEL: @dense_layer
// CHECK: tosa.conv2d {{.*}} -> tensor<?x1x1x5xf32>
// CHECK: tosa.reshape {{.*}} -> tensor<?x5xf32>
func.func @dense_layer(%x: tensor<?x3xf32>, %w: tensor<5x3xf32>, %b: tensor<5xf32>) -> tensor<?x5xf32> {
  %0 = tosa.fully_connected %x, %w, %b : (tensor<?x3xf32>, tensor<5x3xf32>, tensor<5xf32>) -> tensor<?x5xf32>
  return %0 : tensor<?x5xf32>
}

// CHECK-LABEL: @untyped_condition
// CHECK: tosa.cond_if %arg0 : tensor<i1> -> tensor<f32>
func.func @untyped_condition(%c: tensor<i1>, %x: tensor<f32>) {
  %0 = tosa.cond_if %c -> (tensor<f32>) {
    tosa.yield %x : tensor<f32>
  } else {
    tosa.yield %x : tensor<f32>
  }
  return
}
