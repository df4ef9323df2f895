// RUN: irpad opt %s | irpad opt | FileCheck %s

// CHECK: @any(!quant.any<i8>, !quant.any<u4<1:9>:f32>)
func.func private @any(!quant.any<i8>, !quant.any<u4<1:9>:f32>)

// CHECK: @calibrated(!quant.calibrated<f32<-2.500000e-01:4.000000e+00>>)
func.func private @calibrated(!quant.calibrated<f32<-0.25:4.0>>)

// Limits that use all of the storage, and a zero point of 0, are left out.
// CHECK: @per_tensor(!quant.uniform<i8:f32, 5.000000e-01>, !quant.uniform<u8<1:254>:f16, 2.500000e-01:7>)
func.func private @per_tensor(!quant.uniform<i8<-128:127>:f32, 0.5:0>, !quant.uniform<u8<1:254>:f16, 0.25:7>)

// CHECK: @per_axis(tensor<3x2x!quant.uniform<i8:f32:1, {5.000000e-01:-3,2.000000e+00}>>)
func.func private @per_axis(tensor<3x2x!quant.uniform<i8:f32:1, {0.5:-3, 2.0}>>)

// CHECK: !quant.uniform<i4:f32:{0:1, 1:2}, {{\{\{}}1.000000e+00, 2.000000e+00:1}, {3.000000e+00, 4.000000e+00}}>
func.func private @sub_channel(tensor<2x4x!quant.uniform<i4:f32:{0:1, 1:2}, {{1.0, 2.0:1}, {3.0, 4.0}}>>)
