// RUN: irpad run %s | FileCheck %s

// No stride says which dimension of size 1 is left out, but the shape does.
// CHECK: 2
func.func @main() -> index {
  %whole = memref.alloca() : memref<1x2x1xi8>
  %any = memref.cast %whole : memref<1x2x1xi8> to memref<1x2x1xi8, strided<[?, ?, ?]>>
  %row = memref.subview %any[0, 0, 0] [1, 2, 1] [1, 1, 1] : memref<1x2x1xi8, strided<[?, ?, ?]>> to memref<1x2xi8, strided<[?, ?]>>
  %one = arith.constant 1 : index
  %length = memref.dim %row, %one : memref<1x2xi8, strided<[?, ?]>>
  return %length : index
}
