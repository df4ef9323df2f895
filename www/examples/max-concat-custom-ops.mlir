//! title: Joining two custom ops of a MAX graph
//! group: Crash reports
//! flags: --convert-mo-to-stablehlo --inline --cse
//! shows: Tensors: tensor<2x8xf32>
// Two kernels each compute GELU, x/2 * (1 + erf(x/sqrt 2)), and the graph joins their
// results. That was reported to crash Modular's compiler, though either result joined
// with itself worked. Here the rows come out alike. Try %first twice.
mo.graph @main(%x: !mo.tensor<[1, 8], f32>) -> !mo.tensor<[2, 8], f32> {
  %first = mo.custom @gelu_one(%x) : (!mo.tensor<[1, 8], f32>) -> !mo.tensor<[1, 8], f32>
  %second = mo.custom @gelu_two(%x) : (!mo.tensor<[1, 8], f32>) -> !mo.tensor<[1, 8], f32>
  %both = "rmo.concat"(%first, %second) {axis = 0 : i64, outputParamDecls = #kgen<param.decls[]>}
      : (!mo.tensor<[1, 8], f32>, !mo.tensor<[1, 8], f32>) -> !mo.tensor<[2, 8], f32>
  mo.output %both : !mo.tensor<[2, 8], f32>
}

func.func private @gelu_one(%x: tensor<1x8xf32>) -> tensor<1x8xf32> {
  %one = stablehlo.constant dense<1.0> : tensor<1x8xf32>
  %two = stablehlo.constant dense<2.0> : tensor<1x8xf32>
  %root = stablehlo.sqrt %two : tensor<1x8xf32>
  %scaled = stablehlo.divide %x, %root : tensor<1x8xf32>
  %erf = chlo.erf %scaled : tensor<1x8xf32> -> tensor<1x8xf32>
  %gate = stablehlo.add %one, %erf : tensor<1x8xf32>
  %half = stablehlo.divide %x, %two : tensor<1x8xf32>
  %y = stablehlo.multiply %half, %gate : tensor<1x8xf32>
  return %y : tensor<1x8xf32>
}

func.func private @gelu_two(%x: tensor<1x8xf32>) -> tensor<1x8xf32> {
  %one = arith.constant dense<1.0> : tensor<1x8xf32>
  %two = arith.constant dense<2.0> : tensor<1x8xf32>
  %root = math.sqrt %two : tensor<1x8xf32>
  %scaled = arith.divf %x, %root : tensor<1x8xf32>
  %erf = math.erf %scaled : tensor<1x8xf32>
  %gate = arith.addf %one, %erf : tensor<1x8xf32>
  %half = arith.divf %x, %two : tensor<1x8xf32>
  %y = arith.mulf %half, %gate : tensor<1x8xf32>
  return %y : tensor<1x8xf32>
}
