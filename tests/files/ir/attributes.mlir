// RUN: irpad opt %s --split-input-file --allow-unregistered-dialect | FileCheck %s

"t.numbers"() {a = 255 : i8, b = 0xFF : ui8, c = 340282366920938463463374607431768211455 : ui128, d = 0.1, e = 0.1 : f32, f = 0x7FC00000 : f32, g = 1.0e-40 : f32, h = 448.0 : f8E4M3FN, i = -0.0 : bf16, j = 1.5 : f128, k} : () -> ()
// CHECK: "t.numbers"() {a = -1 : i8, b = 255 : ui8, c = 340282366920938463463374607431768211455 : ui128, d = 1.000000e-01 : f64, e = 1.000000e-01 : f32, f = 0x7FC00000 : f32, g = 9.999940e-41 : f32, h = 4.480000e+02 : f8E4M3FN, i = -0.000000e+00 : bf16, j = 1.500000e+00 : f128, k} : () -> ()

// -----

"t.text"() {"not a word" = "tab\t quote\" é\00", s = @a::@"b c", t = [i32, {z, a = true}], u = distinct[7]<1 : i8>} : () -> ()
// CHECK: #distinct = distinct[0]<1 : i8>
// CHECK: "t.text"() {"not a word" = "tab\09 quote\22 \C3\A9\00", s = @a::@"b c", t = [i32, {a = true, z}], u = #distinct} : () -> ()

// -----

"t.elements"() {a = dense<[[1, 1], [1, 1]]> : tensor<2x2xi4>, b = dense<"0x0100FFFF"> : vector<2xi16>, c = dense<[(1.0, 2.0), (0.5, -1.0)]> : tensor<2xcomplex<f32>>, d = dense<> : tensor<0x3xf32>, e = sparse<[[0, 1]], [9]> : tensor<2x2xi32>, f = array<i1: true, false>, g = array<f64>} : () -> ()
// CHECK{LITERAL}: "t.elements"() {a = dense<1> : tensor<2x2xi4>, b = dense<[1, -1]> : vector<2xi16>, c = dense<[(1.000000e+00,2.000000e+00), (5.000000e-01,-1.000000e+00)]> : tensor<2xcomplex<f32>>, d = dense<> : tensor<0x3xf32>, e = sparse<[[0, 1]], 9> : tensor<2x2xi32>, f = array<i1: true, false>, g = array<f64>} : () -> ()

// -----

"t.affine"() {m = affine_map<(a, b)[n] -> (a - b * 2 + 3, (a * 4) floordiv 2, b mod 1, -(a ceildiv n))>, s = affine_set<(a)[n] : (a >= n, a <= 9, a == 2)>} : () -> ()
// CHECK: #map = affine_map<(d0, d1)[s0] -> (d0 - d1 * 2 + 3, d0 * 2, 0, -(d0 ceildiv s0))>
// CHECK-NEXT: #set = affine_set<(d0)[s0] : (d0 - s0 >= 0, -d0 + 9 >= 0, d0 - 2 == 0)>
// CHECK: "t.affine"() {m = #map, s = #set} : () -> ()

// -----

"t.weights"() {w = dense_resource<blob> : tensor<2xi16>} : () -> ()
{-# dialect_resources: { builtin: { blob: "0x0200000001000200" } } #-}
// CHECK: "t.weights"() {w = dense_resource<blob> : tensor<2xi16>} : () -> ()
// CHECK-NEXT: }
// CHECK: {-#
// CHECK-NEXT: dialect_resources: {
// CHECK-NEXT: builtin: {
// CHECK-NEXT: blob: "0x0200000001000200"
// CHECK-NEXT: }
// CHECK: #-}
