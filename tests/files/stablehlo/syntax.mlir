// RUN: irpad opt %s | FileCheck %s
// RUN: irpad opt %s --mlir-print-op-generic | irpad opt | FileCheck %s

func.func @main(%x: tensor<1x4x4x2xf32>, %k: tensor<3x3x2x2xf32>, %n: tensor<i32>,
                %b: tensor<?xf32, #stablehlo.type_extensions<bounds = [5]>>) {
  // CHECK: %arg3: tensor<?xf32, #stablehlo.bounds<5>>
  // CHECK: %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  // CHECK: dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [2, 2], pad = {{\[}}[1, 0], [1, 0]]}
  %0 = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f],
      window = {pad = [[1, 0], [1, 0]], stride = [2, 2]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
      : (tensor<1x4x4x2xf32>, tensor<3x3x2x2xf32>) -> tensor<1x2x2x2xf32>
  // CHECK: stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [0, 1, 2]
  %1 = stablehlo.reduce(%0 init: %zero) applies stablehlo.add across dimensions = [0, 1, 2]
      : (tensor<1x2x2x2xf32>, tensor<f32>) -> tensor<2xf32>
  // CHECK: stablehlo.slice %1 [0:2:2] : (tensor<2xf32>) -> tensor<1xf32>
  %2 = stablehlo.slice %1 [0:2:2] : (tensor<2xf32>) -> tensor<1xf32>
  // CHECK: stablehlo.while(%iterArg = %arg2) : tensor<i32>
  %3 = stablehlo.while(%i = %n) : tensor<i32> cond {
    %c = stablehlo.compare LT, %i, %n, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %c : tensor<i1>
  } do {
    stablehlo.return %i : tensor<i32>
  }
  // CHECK: #stablehlo.gather<collapsed_slice_dims = [0], start_index_map = [0]>
  %4 = "stablehlo.gather"(%1, %n) {slice_sizes = array<i64: 1>,
      dimension_numbers = #stablehlo.gather<start_index_map = [0], collapsed_slice_dims = [0],>}
      : (tensor<2xf32>, tensor<i32>) -> tensor<f32>
  // CHECK: %values, %indices = chlo.top_k(%1, k = 1)
  %5:2 = chlo.top_k(%1, k = 1) : tensor<2xf32> -> (tensor<1xf32>, tensor<1xi32>)
  // CHECK: check.expect_close %2, %values, max_ulp_difference = 2 : tensor<1xf32>, tensor<1xf32>
  check.expect_close %2, %5#0, max_ulp_difference = 2 : tensor<1xf32>, tensor<1xf32>
  // CHECK: stablehlo.constant dense<[true, false, true]>
  %6 = stablehlo.constant dense<"0x010001"> : tensor<3xi1>
  return
}
