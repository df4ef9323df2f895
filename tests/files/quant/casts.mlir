// RUN: irpad opt %s --canonicalize | FileCheck %s
// RUN: irpad run --all %s | FileCheck %s --check-prefix=VALUES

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
func.func @saturates() -> (tensor<3xi8>, tensor<3xf32>) {
  %x = arith.constant dense<[1.0, -2.0, 1000.0]> : tensor<3xf32>
  %q = quant.qcast %x : tensor<3xf32> to tensor<3x!half>
  %stored = quant.scast %q : tensor<3x!half> to tensor<3xi8>
  %real = quant.dcast %q : tensor<3x!half> to tensor<3xf32>
  return %stored, %real : tensor<3xi8>, tensor<3xf32>
}

!blocks = !quant.uniform<u8:f32:{0:1, 1:2}, {{1.0, 2.0:1}, {0.5, 4.0}}>

// VALUES: 200.0, 200.0, 398.0, 398.0
// VALUES: 100.0, 100.0, 800.0, 800.0
func.func @sub_channel() -> tensor<2x4xf32> {
  %stored = arith.constant dense<200> : tensor<2x4xi8>
  %q = quant.scast %stored : tensor<2x4xi8> to tensor<2x4x!blocks>
  %real = quant.dcast %q : tensor<2x4x!blocks> to tensor<2x4xf32>
  return %real : tensor<2x4xf32>
}
