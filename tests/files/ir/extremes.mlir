// RUN: irpad opt %s --split-input-file --verify-diagnostics | irpad opt --split-input-file | FileCheck %s

// CHECK: affine_map<(d0) -> (d0 - 9223372036854775808, -9223372036854775808)>
func.func private @least() attributes {map = affine_map<(i) -> (i - 9223372036854775807 - 1, -9223372036854775807 - 1)>}

// -----

// CHECK: 0x4D932C05
func.func private @scale(tensor<1x1x!quant.uniform<i8:f32:{0:1, 1:1}, {{308641952.0}}>>)

// -----

func.func @yields_nothing() -> tensor<1xi8> {
  // expected-error @+1 {{needs 1 operand, but has 0}}
  %0 = tensor.generate {
  ^bb0(%i: index):
  } : tensor<1xi8>
  return %0 : tensor<1xi8>
}
