// RUN: not irpad run %s --input='[[1], [2]]' 2>&1 | FileCheck %s

// CHECK: needs square matrices, not the shape [2, 1]
func.func @main(%matrix: tensor<?x1xf64>) -> tensor<?x1xf64> {
  %factor = stablehlo.cholesky %matrix, lower = true : tensor<?x1xf64>
  return %factor : tensor<?x1xf64>
}
