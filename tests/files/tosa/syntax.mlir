// RUN: irpad opt %s | irpad opt | FileCheck %s
// RUN: irpad opt %s --mlir-print-op-generic | irpad opt | FileCheck %s

// CHECK: tosa.variable @total = dense<0> : tensor<2xi32>
tosa.variable @total = dense<0> : tensor<2xi32>
// CHECK: tosa.variable @spare : tensor<?x3xf16>
tosa.variable @spare : tensor<?x3xf16>

// CHECK-LABEL: @enums
func.func @enums(%x: tensor<4xf32>) attributes {
  // CHECK-SAME: #tosa.target_env<specification_version = "1.1.draft", level = "8k", profiles = [pro_fp], extensions = [fft, int4]>
  target = #tosa.target_env<specification_version = "1.1.draft", level = "8k", profiles = [pro_fp], extensions = [fft, int4]>
} {
  // CHECK: tosa.minimum %arg0, %arg0 : (
  %0 = tosa.minimum %x, %x {nan_mode = PROPAGATE} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  // CHECK: tosa.reduce_max %arg0 {axis = 0 : i32, nan_mode = IGNORE}
  %1 = tosa.reduce_max %x {nan_mode = #tosa.nan_mode<IGNORE>, axis = 0 : i32} : (tensor<4xf32>) -> tensor<1xf32>
  return
}

// CHECK-LABEL: @regions
func.func @regions(%c: tensor<i1>, %x: tensor<2xi32>) -> tensor<2xi32> {
  // CHECK: tosa.cond_if %arg0 (%arg2 = %arg1) : tensor<i1> (tensor<2xi32>) -> tensor<2xi32> {
  %0 = tosa.cond_if %c (%a = %x) : tensor<i1> (tensor<2xi32>) -> tensor<2xi32> {
  ^then(%a: tensor<2xi32>):
    tosa.yield %a : tensor<2xi32>
  } else {
  ^else(%a: tensor<2xi32>):
    // CHECK: tosa.variable_read @total : tensor<2xi32>
    %kept = tosa.variable_read @total : tensor<2xi32>
    tosa.yield %kept : tensor<2xi32>
  }
  // CHECK: tosa.while_loop (%arg2 = %0) : (tensor<2xi32>) -> tensor<2xi32> {
  %1 = tosa.while_loop (%a = %0) : (tensor<2xi32>) -> tensor<2xi32> {
    tosa.yield %c : tensor<i1>
  // CHECK: } do {
  } do {
  ^body(%a: tensor<2xi32>):
    // CHECK: tosa.variable_write @total, %arg2 : tensor<2xi32>
    tosa.variable_write @total, %a : tensor<2xi32>
    tosa.yield %a : tensor<2xi32>
  }
  return %1 : tensor<2xi32>
}

// CHECK-LABEL: @two_results
func.func @two_results(%x: tensor<1x2x4xf32>) {
  // CHECK: %output_real, %output_imag = tosa.rfft2d %arg0 : (
  %0:2 = tosa.rfft2d %x {local_bound = false} : (tensor<1x2x4xf32>) -> (tensor<1x2x3xf32>, tensor<1x2x3xf32>)
  return
}
