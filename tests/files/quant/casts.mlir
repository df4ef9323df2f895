// RUN: irpad opt %s --canonicalize | FileCheck %s
// RUN: irpad run %s | FileCheck %s --check-prefix=VALUES

!half = !quant.uniform<i8:f32, 0.5:10>

// CHECK-LABEL: @storage_and_back
// CHECK-NEXT: return %arg0
func.func @storage_and_back(%x: i8) -> i8 {
  %0 = quant.scast %x : i8 to !half
  %1 = quant.scast %0 : !half to i8
  return %1 : i8
}

// CHECK-LABEL: @real_and_back
// CHECK-NEXT: return %arg0
func.func @real_and_back(%x: !half) -> !half {
  %0 = quant.dcast %x : !half to f32
  %1 = quant.qcast %0 : f32 to !half
  return %1 : !half
}

// VALUES: [12, 6, 127]
// VALUES: [1.0, -2.0, 58.5]
func.func @main() -> (tensor<3xi8>, tensor<3xf32>) {
  %x = arith.constant dense<[1.0, -2.0, 1000.0]> : tensor<3xf32>
  %q = quant.qcast %x : tensor<3xf32> to tensor<3x!half>
  %stored = quant.scast %q : tensor<3x!half> to tensor<3xi8>
  %real = quant.dcast %q : tensor<3x!half> to tensor<3xf32>
  return %stored, %real : tensor<3xi8>, tensor<3xf32>
}
