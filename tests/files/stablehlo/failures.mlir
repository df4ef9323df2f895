// RUN: not irpad run %s --entry=near 2>&1 | FileCheck %s --check-prefix=NEAR
// RUN: not irpad run %s --entry=unknown 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: not irpad run %s --entry=quantized 2>&1 | FileCheck %s --check-prefix=QUANTIZED

func.func @near() {
  %a = stablehlo.constant dense<[1.0, 0x3F800004]> : tensor<2xf32>
  %b = stablehlo.constant dense<1.0> : tensor<2xf32>
  // NEAR: element [1] is {{.*}}, not within 3 ULP of 1.0
  stablehlo.custom_call @check.expect_close(%a, %b) {has_side_effect = true} : (tensor<2xf32>, tensor<2xf32>) -> ()
  return
}

func.func @unknown(%x: tensor<f32>) -> tensor<f32> {
  // UNKNOWN: cannot evaluate 'stablehlo.custom_call': irpad knows no target @mystery
  %y = stablehlo.custom_call @mystery(%x) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}

!q = tensor<2x!quant.uniform<i8:f32, 0.5>>
func.func @quantized(%x: !q) -> !q {
  // QUANTIZED: no arithmetic on quantized types
  %y = stablehlo.multiply %x, %x : !q
  return %y : !q
}
