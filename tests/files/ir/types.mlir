// RUN: irpad opt %s --split-input-file --allow-unregistered-dialect | FileCheck %s

func.func private @numbers(i0, i1, si7, ui128, index, none, f4E2M1FN, f8E4M3FNUZ, f8E8M0FNU, bf16, tf32, f80, f128, complex<f16>)
func.func private @shapes(vector<f32>, vector<2x[4]xi8>, tensor<*xf32>, tensor<0x?xindex, "tag">, tensor<0xf32>, tuple<>, tuple<i1, tuple<f32>>)
func.func private @buffers(memref<*xf32, 3>, memref<2x?xf32, strided<[?, 1], offset: 5>>, memref<4xf32, affine_map<(i) -> (i)>, 0>)
func.func private @functions((i32) -> (() -> i1), () -> (), !other.thing<"a>", [1]>, !other<"raw">)
// CHECK: func.func private @numbers(i0, i1, si7, ui128, index, none, f4E2M1FN, f8E4M3FNUZ, f8E8M0FNU, bf16, tf32, f80, f128, complex<f16>)
// CHECK-NEXT: func.func private @shapes(vector<f32>, vector<2x[4]xi8>, tensor<*xf32>, tensor<0x?xindex, "tag">, tensor<0xf32>, tuple<>, tuple<i1, tuple<f32>>)
// CHECK-NEXT: func.func private @buffers(memref<*xf32, 3>, memref<2x?xf32, strided<[?, 1], offset: 5>>, memref<4xf32>)
// CHECK-NEXT: func.func private @functions((i32) -> (() -> i1), () -> (), !other.thing<"a>", [1]>, !other<"raw">)

// -----

!row = tensor<3 x f32>
#shifted = affine_map<(i)[s] -> (s + i * 2 - i)>
func.func private @aliases(!row, memref<3xf32, #shifted>)
// CHECK: #map = affine_map<(d0)[s0] -> (d0 * 2 + s0 - d0)>
// CHECK: func.func private @aliases(tensor<3xf32>, memref<3xf32, #map>)
