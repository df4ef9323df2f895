// RUN: irpad opt %s --tosa-infer-shapes | FileCheck %s

// CHECK-LABEL: @chain
func.func @chain(%x: tensor<2x6xf32>) -> tensor<*xf32> {
  %shape = tosa.const_shape {values = dense<[-1, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // CHECK: tosa.reshape {{.*}} -> tensor<4x3xf32>
  %0 = tosa.reshape %x, %shape : (tensor<2x6xf32>, !tosa.shape<2>) -> tensor<*xf32>
  %1 = tosa.reduce_sum %0 {axis = 1 : i32} : (tensor<*xf32>) -> tensor<*xf32>
  // CHECK: tensor.cast {{.*}} : tensor<4x1xf32> to tensor<*xf32>
  return %1 : tensor<*xf32>
}

// CHECK-LABEL: @branches
// CHECK: tosa.cond_if {{.*}} -> tensor<2x?xf32>
func.func @branches(%c: tensor<i1>, %a: tensor<2x3xf32>, %b: tensor<2x5xf32>) {
  %0 = tosa.cond_if %c : tensor<i1> -> tensor<*xf32> {
    tosa.yield %a : tensor<2x3xf32>
  } else {
    tosa.yield %b : tensor<2x5xf32>
  }
  return
}

// CHECK-LABEL: @grows
// CHECK: tosa.while_loop {{.*}} -> tensor<?x3xf32>
func.func @grows(%c: tensor<i1>, %x: tensor<2x3xf32>) {
  %0 = tosa.while_loop (%a = %x) : (tensor<2x3xf32>) -> tensor<*xf32> {
    tosa.yield %c : tensor<i1>
  } do {
  ^body(%a: tensor<*xf32>):
    %1 = tosa.concat %a, %x {axis = 0 : i32} : (tensor<*xf32>, tensor<2x3xf32>) -> tensor<*xf32>
    tosa.yield %1 : tensor<*xf32>
  }
  return
}

// The body may never run, so its shape is not the result's.
// CHECK-LABEL: @never_entered
// CHECK: tosa.while_loop {{.*}} -> tensor<?xf32>
func.func @never_entered(%c: tensor<i1>, %x: tensor<?xf32>, %y: tensor<4xf32>) {
  %0 = tosa.while_loop (%a = %x) : (tensor<?xf32>) -> tensor<*xf32> {
    tosa.yield %c : tensor<i1>
  } do {
  ^body(%a: tensor<*xf32>):
    tosa.yield %y : tensor<4xf32>
  }
  return
}
