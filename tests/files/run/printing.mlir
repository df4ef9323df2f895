// RUN: irpad run %s | FileCheck %s

func.func private @printMemrefF32(tensor<2x2x2xf32>)
func.func private @printF64(f64)
func.func private @printU64(i64)
func.func private @printComma()
func.func private @printNewline()

func.func @main() -> tensor<2000x2xi8> {
  // CHECK: Unranked Memref base@ = 0x0 rank = 3 offset = 0 sizes = [2, 2, 2] strides = [4, 2, 1] data =
  // CHECK-NEXT: [1, 2.5],
  // CHECK-NEXT: [1e+07, 1e-05]],
  // CHECK-NEXT: [123457, inf],
  // CHECK-NEXT: [-0, 0.0001]]]
  %t = arith.constant dense<[[[1.0, 2.5], [1.0e7, 1.0e-5]], [[123456.7, 0x7F800000], [-0.0, 0.0001]]]> : tensor<2x2x2xf32>
  call @printMemrefF32(%t) : (tensor<2x2x2xf32>) -> ()

  // CHECK-NEXT: 1.23457, 18446744073709551615
  %x = arith.constant 1.23456789 : f64
  %n = arith.constant -1 : i64
  call @printF64(%x) : (f64) -> ()
  call @printComma() : () -> ()
  call @printU64(%n) : (i64) -> ()
  call @printNewline() : () -> ()

  // A large result shows only its edges.
  // CHECK-NEXT: result0: tensor<2000x2xi8> =
  // CHECK-NEXT: [7, 7],
  // CHECK-NEXT: [7, 7],
  // CHECK-NEXT: [7, 7],
  // CHECK-NEXT: ...,
  %large = arith.constant dense<7> : tensor<2000x2xi8>
  return %large : tensor<2000x2xi8>
}
