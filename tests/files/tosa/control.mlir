// RUN: irpad run --all %s | FileCheck %s
// RUN: irpad run --all %s --tosa-to-scf | FileCheck %s

tosa.variable @calls = dense<0> : tensor<i32>

// CHECK: @doubling result0: tensor<i32> = 128
// CHECK: @doubling result1: tensor<i32> = 7
func.func @doubling() -> (tensor<i32>, tensor<i32>) {
  %one = "tosa.const"() {values = dense<1> : tensor<i32>} : () -> tensor<i32>
  %limit = "tosa.const"() {values = dense<100> : tensor<i32>} : () -> tensor<i32>
  %0 = tosa.while_loop (%n = %one) : (tensor<i32>) -> tensor<i32> {
    %more = tosa.greater %limit, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  } do {
  ^body(%n: tensor<i32>):
    %old = tosa.variable_read @calls : tensor<i32>
    %new = tosa.add %old, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.variable_write @calls, %new : tensor<i32>
    %twice = tosa.add %n, %n : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %twice : tensor<i32>
  }
  %calls = tosa.variable_read @calls : tensor<i32>
  return %0, %calls : tensor<i32>, tensor<i32>
}

// CHECK: @branch result0: tensor<2xi32> = [3, 4]
func.func @branch() -> tensor<?xi32> {
  %no = "tosa.const"() {values = dense<false> : tensor<1xi1>} : () -> tensor<1xi1>
  %x = "tosa.const"() {values = dense<[-3, 4]> : tensor<2xi32>} : () -> tensor<2xi32>
  %0 = tosa.cond_if %no (%a = %x) : tensor<1xi1> (tensor<2xi32>) -> tensor<?xi32> {
  ^then(%a: tensor<?xi32>):
    tosa.yield %a : tensor<?xi32>
  } else {
  ^else(%a: tensor<2xi32>):
    %1 = tosa.abs %a : (tensor<2xi32>) -> tensor<2xi32>
    tosa.yield %1 : tensor<2xi32>
  }
  return %0 : tensor<?xi32>
}

// CHECK: @computed_shape result0: tensor<2xi32> = [1, 2]
func.func @computed_shape() -> tensor<?xi32> {
  %x = "tosa.const"() {values = dense<[1, 2, 3]> : tensor<3xi32>} : () -> tensor<3xi32>
  %extent = tosa.dim %x {axis = 0 : i32} : (tensor<3xi32>) -> !tosa.shape<1>
  %size = tosa.log2_ceil_shape %extent : (!tosa.shape<1>) -> !tosa.shape<1>
  %start = tosa.sub_shape %size, %size : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %0 = tosa.slice %x, %start, %size : (tensor<3xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

// The scale is 8, and the nearest that four bits hold to 5.5 is 6.
// CHECK: @blocks result0: tensor<1x1x1xf32> = {{\[\[\[}}73728.0]]]
// CHECK: @blocks result1: tensor<1x1x32xf32> = {{\[\[\[}}48.0,
func.func @blocks() -> (tensor<1x1x1xf32>, tensor<1x1x32xf32>) {
  %x = "tosa.const"() {values = dense<44.0> : tensor<1x1x32xf32>} : () -> tensor<1x1x32xf32>
  %data, %scale = tosa.cast_to_block_scaled %x {block_size = BLOCK_SIZE_32} : (tensor<1x1x32xf32>) -> (tensor<1x1x32xf4E2M1FN>, tensor<1x1x1xf8E8M0FNU>)
  %0 = tosa.matmul_t_block_scaled %data, %scale, %data, %scale {block_size = BLOCK_SIZE_32} : (tensor<1x1x32xf4E2M1FN>, tensor<1x1x1xf8E8M0FNU>, tensor<1x1x32xf4E2M1FN>, tensor<1x1x1xf8E8M0FNU>) -> tensor<1x1x1xf32>
  %1 = tosa.cast_from_block_scaled %data, %scale {block_size = BLOCK_SIZE_32} : (tensor<1x1x32xf4E2M1FN>, tensor<1x1x1xf8E8M0FNU>) -> tensor<1x1x32xf32>
  return %0, %1 : tensor<1x1x1xf32>, tensor<1x1x32xf32>
}

// CHECK: @spectrum result0: tensor<1x1x2xf32> = {{\[\[\[}}4.0, -2.0]]]
func.func @spectrum() -> tensor<1x1x2xf32> {
  %x = "tosa.const"() {values = dense<[[[1.0, 3.0]]]> : tensor<1x1x2xf32>} : () -> tensor<1x1x2xf32>
  %real, %imaginary = tosa.fft2d %x, %x {inverse = true} : (tensor<1x1x2xf32>, tensor<1x1x2xf32>) -> (tensor<1x1x2xf32>, tensor<1x1x2xf32>)
  return %real : tensor<1x1x2xf32>
}
