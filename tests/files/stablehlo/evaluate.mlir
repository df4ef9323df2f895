// Each function checks its own results, before and after the passes that must keep them.
// RUN: irpad run --all %s
// RUN: irpad run --all %s --chlo-legalize-to-stablehlo --stablehlo-legalize-deprecated-ops
// RUN: irpad run --all %s --stablehlo-target-independent-optimization
// RUN: irpad run --all %s --stablehlo-convert-to-signless

func.func @integers() {
  %a = stablehlo.constant dense<[200, 7]> : tensor<2xui8>
  %b = stablehlo.constant dense<[3, 0]> : tensor<2xui8>
  %quotient = stablehlo.divide %a, %b : tensor<2xui8>
  check.expect_eq_const %quotient, dense<[66, 255]> : tensor<2xui8>
  %high = chlo.mulhi %a, %a : tensor<2xui8>, tensor<2xui8> -> tensor<2xui8>
  check.expect_eq_const %high, dense<[156, 0]> : tensor<2xui8>
  %floats = stablehlo.constant dense<[300.0, -0.5, 0x7FC00000]> : tensor<3xf32>
  %bytes = stablehlo.convert %floats : (tensor<3xf32>) -> tensor<3xi8>
  check.expect_eq_const %bytes, dense<[127, 0, 0]> : tensor<3xi8>
  return
}

func.func @products() {
  %m = stablehlo.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %square = stablehlo.dot %m, %m : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  check.expect_eq_const %square, dense<[[7.0, 10.0], [15.0, 22.0]]> : tensor<2x2xf32>
  %trace = stablehlo.unary_einsum %m, config = "ii->" : (tensor<2x2xf32>) -> tensor<f32>
  check.expect_eq_const %trace, dense<5.0> : tensor<f32>
  %spd = stablehlo.constant dense<[[4.0, 2.0], [2.0, 10.0]]> : tensor<2x2xf32>
  %l = stablehlo.cholesky %spd, lower = true : tensor<2x2xf32>
  check.expect_eq_const %l, dense<[[2.0, 0.0], [1.0, 3.0]]> : tensor<2x2xf32>
  %x = "stablehlo.triangular_solve"(%l, %spd) {left_side = true, lower = true, unit_diagonal = false,
      transpose_a = #stablehlo<transpose NO_TRANSPOSE>} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  check.expect_eq_const %x, dense<[[2.0, 1.0], [0.0, 3.0]]> : tensor<2x2xf32>
  return
}

func.func @groups() {
  %rows = stablehlo.constant dense<[[1], [2], [3]]> : tensor<3x1xi32>
  %weights = stablehlo.constant dense<[[[10]], [[100]]]> : tensor<2x1x1xi32>
  %sizes = stablehlo.constant dense<[1, 2]> : tensor<2xi64>
  %y = "chlo.ragged_dot"(%rows, %weights, %sizes) {ragged_dot_dimension_numbers = #chlo.ragged_dot<
      lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0],
      rhs_group_dimensions = [0]>} : (tensor<3x1xi32>, tensor<2x1x1xi32>, tensor<2xi64>) -> tensor<3x1xi32>
  check.expect_eq_const %y, dense<[[10], [200], [300]]> : tensor<3x1xi32>
  return
}

func.func @scans() {
  %x = stablehlo.constant dense<[1, 5, 3]> : tensor<3xi32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %sums, %total = chlo.scan(%x) inits(%zero) dimension=0 attributes {is_reverse = true} {
  ^bb0(%next: tensor<i32>, %sum: tensor<i32>):
    %new = stablehlo.add %next, %sum : tensor<i32>
    stablehlo.return %new, %new : tensor<i32>, tensor<i32>
  } : (tensor<3xi32>, tensor<i32>) -> (tensor<3xi32>, tensor<i32>)
  check.expect_eq_const %sums, dense<[9, 8, 3]> : tensor<3xi32>
  %reduced = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0]
      : (tensor<3xi32>, tensor<i32>) -> tensor<i32>
  check.expect_eq %total, %reduced : tensor<i32>
  %values, %indices = chlo.top_k(%x, k = 2) : tensor<3xi32> -> (tensor<2xi32>, tensor<2xi32>)
  check.expect_eq_const %indices, dense<[1, 2]> : tensor<2xi32>
  %picked = "stablehlo.torch_index_select"(%x, %indices) {dim = 0, batch_dims = 0}
      : (tensor<3xi32>, tensor<2xi32>) -> tensor<2xi32>
  check.expect_eq %picked, %values : tensor<2xi32>
  return
}

func.func @functions() {
  %x = stablehlo.constant dense<[0.5, 5.0]> : tensor<2xf64>
  %lgamma = chlo.lgamma %x : tensor<2xf64> -> tensor<2xf64>
  check.expect_almost_eq_const %lgamma, dense<[0.5723649429247, 3.1780538303479]> : tensor<2xf64>, tolerance = 1.0e-12
  %erf = chlo.erf %x : tensor<2xf64> -> tensor<2xf64>
  %back = chlo.erf_inv %erf : tensor<2xf64> -> tensor<2xf64>
  check.expect_almost_eq %back, %x : tensor<2xf64>
  %z = stablehlo.constant dense<(0.3, -0.7)> : tensor<complex<f64>>
  %angle = chlo.asin %z : tensor<complex<f64>> -> tensor<complex<f64>>
  %sine = stablehlo.sine %angle : tensor<complex<f64>>
  check.expect_close %sine, %z, max_ulp_difference = 8 : tensor<complex<f64>>, tensor<complex<f64>>
  return
}

func.func @dynamic() {
  %shape = stablehlo.constant dense<[2, 3]> : tensor<2xi64>
  %columns = stablehlo.dynamic_iota %shape, dim = 1 : (tensor<2xi64>) -> tensor<?x?xi32>
  %offsets = stablehlo.constant dense<[[10], [20]]> : tensor<2x1xi32>
  %sum = chlo.broadcast_add %columns, %offsets : (tensor<?x?xi32>, tensor<2x1xi32>) -> tensor<2x3xi32>
  check.expect_eq_const %sum, dense<[[10, 11, 12], [20, 21, 22]]> : tensor<2x3xi32>
  return
}

// The first block of Threefry-2x32 for a key and a counter of zero.
func.func @random_bits() {
  %state = stablehlo.constant dense<0> : tensor<2xui64>
  %next, %bits = stablehlo.rng_bit_generator %state, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<2xui32>)
  check.expect_eq_const %bits, dense<[0x6B200159, 0x99BA4EFE]> : tensor<2xui32>
  check.expect_eq_const %next, dense<[0, 1]> : tensor<2xui64>
  return
}
