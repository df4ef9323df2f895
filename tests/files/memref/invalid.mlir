// RUN: irpad opt %s --split-input-file --verify-diagnostics

func.func @f(%n: index) {
  // expected-error @+1 {{is given 1 size, but memref<?x?xf32> has 2 dynamic extents}}
  %0 = memref.alloc(%n) : memref<?x?xf32>
  return
}

// -----

func.func @f(%m: memref<8x8xf32>) {
  // expected-error @+1 {{has the layout of memref<2x2xf32, strided<[8, 1], offset: 9>>}}
  %0 = memref.subview %m[1, 1] [2, 2] [1, 1] : memref<8x8xf32> to memref<2x2xf32>
  return
}

// -----

func.func @f(%m: memref<2x2xf32, strided<[8, 1]>>) {
  // expected-error @+1 {{not contiguous}}
  %0 = memref.collapse_shape %m [[0, 1]] : memref<2x2xf32, strided<[8, 1]>> into memref<4xf32, strided<[1]>>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{cannot cast memref<4xf32> to memref<5xf32>}}
  %0 = memref.cast %m : memref<4xf32> to memref<5xf32>
  return
}
