//! title: A shape that depends on data
//! flags: --shape-legalize-to-stablehlo
//! pad: {"inputs": [{"fill": "iota"}, {"fill": {"literal": "3"}}]}
//! shows: Diagnostics: tensor.extract
//! shows: Tensors: tensor<3x4xf32>
// The pass cannot legalize an extent that is read from a tensor's data. StableHLO's own
// crashes; here it fails at the op, and the stop before it still runs.
func.func @main(%flat: tensor<12xf32>, %rows: tensor<i64>) -> tensor<?x4xf32> {
  %columns = arith.constant 4 : i64
  %count = tensor.extract %rows[] : tensor<i64>
  %shape = tensor.from_elements %count, %columns : tensor<2xi64>
  %table = stablehlo.dynamic_reshape %flat, %shape : (tensor<12xf32>, tensor<2xi64>) -> tensor<?x4xf32>
  return %table : tensor<?x4xf32>
}
