// RUN: irpad opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{1 to 32 bits, not 40}}
func.func private @too_wide(!quant.uniform<i40:f32, 0.5>)

// -----

// expected-error @+1 {{but it is 9:3}}
func.func private @limits_reversed(!quant.any<i8<9:3>:f32>)

// -----

// expected-error @+1 {{a scale of f32}}
func.func private @negative_scale(!quant.uniform<i8:f32, -0.5>)

// -----

func.func @other_float(%x: f16) {
  // expected-error @+1 {{the expressed type is f32}}
  %0 = quant.qcast %x : f16 to !quant.uniform<i8:f32, 0.5>
  return
}

// -----

func.func @too_few_scales(%x: tensor<3xf32>) {
  // expected-error @+1 {{2 scales for an axis of 3}}
  %0 = quant.qcast %x : tensor<3xf32> to tensor<3x!quant.uniform<i8:f32:0, {0.5, 2.0}>>
  return
}

// -----

func.func @other_width(%x: i16) {
  // expected-error @+1 {{the storage type is i8}}
  %0 = quant.scast %x : i16 to !quant.uniform<i8:f32, 0.5>
  return
}
