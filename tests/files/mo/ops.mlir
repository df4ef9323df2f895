// RUN: irpad opt %s | irpad opt | FileCheck %s
// RUN: irpad run %s --input='[[1, 2], [3, 4], [5, 6]]' | FileCheck %s --check-prefix=VALUES
// RUN: irpad run %s --input='[[1, 2], [3, 4], [5, 6]]' --convert-mo-to-stablehlo | FileCheck %s --check-prefix=VALUES

// CHECK: mo.graph @main(%arg0: !mo.tensor<[batch, 2], si32, cpu:0>)
// CHECK-SAME: inputParams = #kgen<param.decls[]>
// CHECK: mo.chain.create()
// CHECK: rmo.greater(%{{.*}}) : {{.*}} -> !mo.tensor<[2, 2], bool>
// VALUES: 155.0, -218.0, -218.0, -308.0
mo.graph @main(%x: !mo.tensor<[batch, 2], si32, cpu:0>) -> !mo.tensor<[4], f32>
    attributes {argument_names = ["x"], inputParams = #kgen<param.decls[]>} {
  %chain = mo.chain.create()
  %bias = mo.constant {value = dense<[4, 6]> : tensor<2xi32>} : !mo.tensor<[2], si32>
  %y = rmo.add(%x, %bias) : (!mo.tensor<[batch, 2], si32, cpu:0>, !mo.tensor<[2], si32>) -> !mo.tensor<[?, 2], si32>
  %f = rmo.cast(%y) : (!mo.tensor<[?, 2], si32>) -> !mo.tensor<[?, 2], f32>
  %t = rmo.transpose(%f) {permutation = array<i64: 1, 0>} : (!mo.tensor<[?, 2], f32>) -> !mo.tensor<[2, ?], f32>
  %gram = rmo.matmul(%t, %f) : (!mo.tensor<[2, ?], f32>, !mo.tensor<[?, 2], f32>) -> !mo.tensor<[2, 2], f32>
  %limit = mo.constant {value = dense<200.0> : tensor<f32>} : !mo.tensor<[], f32>
  %large = rmo.greater(%gram, %limit) : (!mo.tensor<[2, 2], f32>, !mo.tensor<[], f32>) -> !mo.tensor<[2, 2], bool>
  %minus = rmo.negative(%gram) : (!mo.tensor<[2, 2], f32>) -> !mo.tensor<[2, 2], f32>
  %picked = rmo.select(%large, %minus, %gram)
      : (!mo.tensor<[2, 2], bool>, !mo.tensor<[2, 2], f32>, !mo.tensor<[2, 2], f32>) -> !mo.tensor<[2, 2], f32>
  %flat = rmo.reshape(%picked) : (!mo.tensor<[2, 2], f32>) -> !mo.tensor<[4], f32>
  mo.output %flat : !mo.tensor<[4], f32>
}
